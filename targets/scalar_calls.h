#ifndef TARGETS_SCALAR_CALLS_H
#define TARGETS_SCALAR_CALLS_H

#include "targets/target.h"

/* Adds a note if calls such as exp are likely to take over a third of the function's time on a CPU.
 * `target` may be NULL. */
void note_scalar_calls(const Func *func, const Target *target, Diags *diags);

#endif
