/* Comparing the Python that tirsched only copies, such as Relax functions. */
#ifndef CLI_SAME_PYTHON_H
#define CLI_SAME_PYTHON_H

#include "ir/base/diag.h"

/* A text that is the same for two pieces of code that differ only in what a formatter changes. It
 * is empty for a docstring. */
const char *python_fingerprint(Arena *arena, Span code);

#endif
