/* Tensor intrinsics: pairs of a description, in plain loops, and an implementation of it.
 * Wherever a `const Intrinsics *` is taken, NULL stands for the built-in ones alone. */
#ifndef TARGETS_INTRINSICS_INTRINSICS_H
#define TARGETS_INTRINSICS_INTRINSICS_H

#include "ir/stmt.h"

/* The user's own, which hide built-in ones of the same name. Safe to share between threads. */
typedef struct Intrinsics Intrinsics;

/* The two functions take the same buffers, and the body of each is one block. */
typedef struct {
    const Func *desc, *impl;
} Intrinsic;

/* Reads the pairs of PrimFuncs NAME_desc and NAME_impl, and adds them to `earlier`. `source` must
 * outlive the result. NULL, with a message, if a function is unreadable or lacks its partner. */
const Intrinsics *intrinsics_read(Arena *arena, const Source *source, const Intrinsics *earlier,
                                  Diags *diags);

/* NULL, with a message, if the two functions do not go together. */
const Intrinsics *intrinsics_add(Arena *arena, const Intrinsics *earlier, const char *name,
                                 Intrinsic functions, Diags *diags);

Strings intrinsic_names(Arena *arena, const Intrinsics *own);

/* Builds a fresh copy of the intrinsic in `arena`; false if none has that name. */
bool intrinsic_find(Arena *arena, const Intrinsics *own, const char *name, Intrinsic *intrinsic);

/* Only that half, of one that exists. */
const Func *intrinsic_implementation(Arena *arena, const Intrinsics *own, const char *name);

/* What the implementation of an existing intrinsic does. That is its description, except for matrix
 * operands that the hardware transposes. */
const Func *intrinsic_meaning(Arena *arena, const Intrinsics *own, const char *name);

/* `block` with the body of `func`, which is either half of an intrinsic, and with its parameters
 * matched to `operands`. Indices are widened to the type of the operands'. */
const Stmt *intrinsic_apply(Arena *arena, const Func *func, Regions operands, const Stmt *block);

/* `func` with each block that holds a known implementation running its meaning instead. */
const Func *intrinsics_describe(Arena *arena, const Intrinsics *own, const Func *func);

const Func *intrinsics_describe_named(Arena *arena, const Intrinsics *own, Strings names,
                                      const Func *func);

#endif
