/* Rewriting a tree with the loops, axes and conditions around each access in view, so that its
 * indices can be put in the iterator maps' normal form. */
#ifndef IR_ARITH_ACCESS_SIMPLIFIER_H
#define IR_ARITH_ACCESS_SIMPLIFIER_H

#include "ir/arith/interval.h"
#include "ir/visit.h"

/* Its callbacks call scoped_*_map where those of a plain Rewriter call *_map. */
typedef struct {
    Rewriter base;
    Analyzer *an;
    Domain iters;
    const Expr *condition; /* NULL outside any */
} ScopedRewriter;

const Stmt *scoped_stmt_map(ScopedRewriter *r, const Stmt *s);
const Expr *scoped_expr_map(ScopedRewriter *r, const Expr *e);

/* An index that is a lone variable stays, even if it has one value. */
Exprs scoped_simplify_indices(ScopedRewriter *r, Exprs indices);

/* `tree` with the indices of all its loads, stores and declared regions simplified. */
const Stmt *simplify_accesses(Analyzer *an, const Stmt *tree);

#endif
