/* The validator: the one judge of whether steps keep a function's result.
 *
 * Silence means proved, for all sizes and inputs. A fault has a counterexample. All else is a doubt
 * or an assumption, and so is any construct that the proofs do not model. */
#ifndef PASSES_VALIDATE_VALIDATE_H
#define PASSES_VALIDATE_VALIDATE_H

#include "passes/validate/finding.h"
#include "targets/intrinsics/intrinsics.h"

/* What a step says of its rewrite: an old loop variable or axis as an expression of new ones, or an
 * old buffer's successor. Claims only guide the proofs; a false one proves nothing. */
typedef struct {
    const void *old, *new;
} Claim;
typedef LIST_OF(Claim) Claims;

typedef struct {
    const Func *func;
    bool is_trusted; /* its step was asked to change the result, as unsafe_set_dtype is */
    bool is_rebuilt; /* its step made all blocks anew, so no one proof should span that step */
} FuncVersion;

typedef struct {
    LIST_OF(FuncVersion) versions; /* the first is taken to be right */
    Claims claims;
    Strings intrinsics; /* those that the steps used */
    const Intrinsics *own_intrinsics;
    bool is_final;          /* no step follows, so what is half done is a finding */
    bool will_be_protected; /* from repeats in place, as the output of our own steps is */
    bool wants_proof_only;  /* so no step is blamed, and no counterexample sought */
} History;

/* Of the last version, but for the findings that the first has too. They live in `arena`. */
Findings validate(Arena *arena, const History *history);

/* All the findings about a function as it stands. */
Findings validate_alone(Arena *arena, const Func *func);

/* A temporary whose values may be needed after the iteration in which TVM keeps them. */
typedef struct {
    const Buffer *buffer;
    Stmts loops; /* around its uses, outermost first */
    int depth;   /* so many of them may be around its allocation */
} Outliving;
typedef LIST_OF(Outliving) Outlivings;
Outlivings find_outliving(Arena *arena, const Func *func);

/* declarations.c: what keeps a function from being read; and blocks that touch more than they
 * declare. */
Findings find_malformed(Arena *arena, const Func *func);
Findings find_unreadable(Arena *arena, const Func *func); /* by trying, which takes longer */
Findings find_undeclared(Arena *arena, const Func *func);

/* maxima.c: `tree`, a part of `func`, with `exp(min(0, x - m))` for each `exp(x - m)` in which m is
 * proved to be a maximum that takes in x, as in a softmax. Only a NaN among its operands can
 * make the clamp change a number. */
const Stmt *clamp_nonpositive_exponents(Arena *arena, const Func *func, const Stmt *tree);

/* miscompiled.c: the stores that TVM may build in the memory of an input, though they store a cell
 * twice. */
Stmts stores_repeated_in_place(Arena *arena, const Func *func);

/* unreduced.c: TVM stores the result of a reduction across threads under the conditions of its
 * T.where that have no reduce loop, but only if there are several. This gives such a block's thread
 * loop, of the `loops` around it; else NULL. */
const Stmt *threads_that_drop_guard(const Block *block, Stmts loops);

#endif
