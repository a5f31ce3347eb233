/* A block's init becomes an `if`: it runs when every reduce axis is at the start of its domain. */
#include "passes/lower/passes.h"

typedef struct {
    Rewriter base;
    bool marks_reductions;
} InitLowerer;

static const Stmt *lower_init(Rewriter *r, const Stmt *s)
{
    Arena *arena = r->arena;
    s = s->holds & HAS_BLOCK ? stmt_map(r, s) : s;
    if (s->kind != STMT_BLOCK || !s->block->init)
        return s;
    Block block = *s->block;
    const Expr *is_first = expr_bool(arena, true);
    EACH (i, block.axes) {
        const Axis axis = block.axes.items[i];
        if (axis.kind == AXIS_REDUCE)
            is_first = expr_and(arena, is_first, expr_eq(arena, axis.var, axis.domain.min));
    }
    block.body = stmt_seq(arena, STMTS(stmt_if(arena, is_first, block.init, NULL), block.body));
    if (((InitLowerer *)r)->marks_reductions) {
        Stmt mark = *stmt_marked(arena, ATTR_REDUCTION, is_first, block.body);
        mark.offset = s->offset;
        block.body = stmt_new(arena, mark);
    }
    block.init = NULL;
    return stmt_with_block(arena, s, block);
}

const Stmt *lower_inits(Lowering *l, const Stmt *body)
{
    return lower_init(&(InitLowerer){{l->arena, .stmt = lower_init}, is_for_gpu(l)}.base, body);
}
