/* Compiled with CASES and DEVICE as the names of a file of emitted cases and of their device. */
#include "tests/soak/built/batch.h"

#define TIRSCHED_CODE_SIZE 16
#define TIRSCHED_TEXT_SIZE 4000
#include "cli/native/driver/reports.inl"

#define ADD_CASE(seed)                                                                             \
    __attribute__((constructor)) static void add_##seed(void)                                      \
    {                                                                                              \
        static Case own = {#seed, entry_##seed, NULL};                                             \
        own.next = batch.cases;                                                                    \
        batch.cases = &own;                                                                        \
    }

/* The interpreter rounds each product, and the external functions are never reached. */
#ifdef FOR_opencl
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#define PREAMBLE                                                                                   \
    "#pragma OPENCL FP_CONTRACT OFF\n#define next_value() 0\n#define transform(x) (x)\n"           \
    "#define update(x) 0\n"
#define clCreateProgramWithSource(context, count, source, lengths, error)                          \
    clCreateProgramWithSource(context, 2, (const char *[]){PREAMBLE, *(source)}, lengths, error)
#elif defined FOR_cuda
#define next_value() 0
#define transform(x) (x)
#define update(x) 0
#endif

#include CASES
#include DEVICE

Batch batch = {tirsched_open,        tirsched_upload,      tirsched_download,
               tirsched_report.code, tirsched_report.text, NULL};
