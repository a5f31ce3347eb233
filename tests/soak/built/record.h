/* What the interpreter made of a case, for its emitted code to be held to. The file SEED.bin holds,
 * for each run and each parameter in turn, a Record, its cells before, and its cells after. */
#ifndef TESTS_SOAK_BUILT_RECORD_H
#define TESTS_SOAK_BUILT_RECORD_H

#include "ir/interp/number.h"

typedef struct {
    DType dtype;
    bool is_last; /* of its run */
    bool is_buffer;
    int64_t count;   /* of cells */
    double roundoff; /* of the narrowest float that went into it */
} Record;

#endif
