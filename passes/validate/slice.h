/* The part of a function that steps have changed. */
#ifndef PASSES_VALIDATE_SLICE_H
#define PASSES_VALIDATE_SLICE_H

#include "ir/stmt.h"

/* Replaces both by smaller functions that are equivalent only if the whole ones are; false if there
 * is nothing to cut off. */
bool slice_changes(Arena *arena, const Func **old, const Func **new);

/* The two differ only in the kinds of their loops, loops of one idle iteration, new blocks around
 * old bodies, and what they declare or annotate: nothing that counts if all runs in order. */
bool runs_alike(Arena *arena, const Stmt *a, const Stmt *b);

#endif
