/* Walking and rewriting. These functions alone know the children of each node.
 *
 * Embed a Visitor or a Rewriter as the first member of your own state. A callback handles the cases
 * it cares about and calls *_walk or *_map for the rest; a NULL callback does only that. */
#ifndef IR_VISIT_H
#define IR_VISIT_H

#include "ir/stmt.h"

typedef struct Visitor Visitor;
struct Visitor {
    void (*stmt)(Visitor *, const Stmt *);
    void (*expr)(Visitor *, const Expr *); /* if NULL, expressions are not entered at all */
};

void visit_stmt(Visitor *v, const Stmt *s); /* the node itself, through the callback */
void expr_walk(Visitor *v, const Expr *e);  /* its children */
/* Its children, in source order; those of a block include its axes and declared regions. */
void stmt_walk(Visitor *v, const Stmt *s);
/* The same for a search. It may pass over children that mention nothing of `*wanted`, which the
 * visitor may extend as it goes; so a long sequence costs little more than its parts that matter.
 */
void stmt_walk_mentioning(Visitor *v, const Stmt *s, const Mentions *wanted);

/* A map returns the same node when no child changed, so `==` detects progress. It folds nothing,
 * but converts operands whose types came to differ. Variables are not mapped where they are bound.
 */
typedef struct Rewriter Rewriter;
struct Rewriter {
    Arena *arena;
    const Stmt *(*stmt)(Rewriter *,
                        const Stmt *); /* may return NULL to drop a part of a sequence */
    const Expr *(*expr)(Rewriter *,
                        const Expr *); /* if NULL, like `buffer`, expressions are kept */
    const Buffer *(*buffer)(Rewriter *, const Buffer *); /* at every use and declaration */
};

const Stmt *rewrite_stmt(Rewriter *r, const Stmt *s); /* the node itself, through the callback */
const Expr *rewrite_expr(Rewriter *r, const Expr *e);
const Stmt *stmt_map(Rewriter *r, const Stmt *s); /* its children */
const Stmt *stmt_map_mentioning(Rewriter *r, const Stmt *s, const Mentions *wanted);
const Expr *expr_map(Rewriter *r, const Expr *e);
Exprs exprs_map(Rewriter *r, Exprs list);
Range range_map(Rewriter *r, Range range);
Region region_map(Rewriter *r, Region region);
Regions regions_map(Rewriter *r, Regions list);

#endif
