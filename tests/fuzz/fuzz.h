/* What the fuzzers share. Each aborts when a promise of its reader is broken. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "ir/base/diag.h"

/* An endless loop would take seconds to meet the real limit under the sanitizers. */
enum { FUZZ_OPERATIONS = 100000 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* NULL for bytes that the command line would not pass on to a reader. */
const Source *fuzz_source(Arena *arena, const char *name, const uint8_t *data, size_t size);

_Noreturn void fuzz_fail(const char *promise, const char *evidence);

/* A reader that failed has given an error, and every message points into its source. */
void fuzz_check_diags(const Diags *diags, bool succeeded);

/* Reads a recipe or a trace, by the extension of `name`; converts it; applies it to a kernel. */
void fuzz_script(const char *name, const uint8_t *data, size_t size);

#endif
