/* The part of a function that steps have changed. */
#ifndef PASSES_VALIDATE_SLICE_H
#define PASSES_VALIDATE_SLICE_H

#include "ir/stmt.h"

/* Replaces both by smaller functions that are equivalent only if the whole ones are; false if there
 * is nothing to cut off. */
bool slice_changes(Arena *arena, const Func **old, const Func **new);

#endif
