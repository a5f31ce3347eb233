/* `verify` on built code. */
#ifndef CLI_NATIVE_COMPARE_H
#define CLI_NATIVE_COMPARE_H

#include "cli/kernels.h"
#include "ir/interp/verify.h"

/* Each side is printed already, with the function to call first. */
typedef struct {
    Kernels sides[2];
    VerifyOptions options;
    Verdict verdict;
} NativePair;
typedef LIST_OF(NativePair) NativePairs;

/* Sets each verdict. False after adding an error: from a compiler, a crash or a time-out. */
bool compare_built(Cli *cli, NativePairs pairs);

#endif
