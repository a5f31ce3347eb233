/* What precedes the kernels in a program that tirsched builds: the hooks of a GPU's runtime. It
 * includes nothing, since a header's macros might be the names of a kernel's variables. */
static struct {
    char code[TIRSCHED_CODE_SIZE], text[TIRSCHED_TEXT_SIZE];
} tirsched_report;
#define TIR_REPORT(kind, ...)                                                                      \
    (__builtin_snprintf(tirsched_report.code, sizeof tirsched_report.code, kind),                  \
     __builtin_snprintf(tirsched_report.text, sizeof tirsched_report.text, __VA_ARGS__))

const char *tirsched_build_options;
#define TIR_BUILD_OPTIONS tirsched_build_options
struct _cl_event **tirsched_next_event(void);
#define TIR_EVENT tirsched_next_event()
