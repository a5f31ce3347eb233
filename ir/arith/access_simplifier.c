/* A rewriter that tells an analyzer of each loop, axis and condition as it enters them. */
#include "ir/arith/access_simplifier.h"

#include "ir/arith/iter_map.h"

static void enter_range(ScopedRewriter *r, const Expr *var, Range range)
{
    PUSH(r->base.arena, r->iters, (VarRange){var, range});
    analyzer_bind(r->an, var, range);
}

/* The result is the condition to go back to. */
static const Expr *enter_branch(ScopedRewriter *r, const Expr *condition, bool truth)
{
    Arena *arena = r->base.arena;
    const Expr *outside = r->condition;
    if (expr_uses_domain(condition, r->iters)) {
        if (!truth)
            condition = simplify(r->an, expr_not(arena, condition));
        r->condition = outside ? expr_and(arena, outside, condition) : condition;
    }
    return outside;
}

static const Stmt *map_branch(ScopedRewriter *r, const Stmt *branch, const Expr *condition,
                              bool truth)
{
    if (!branch)
        return NULL;
    const Expr *outside = enter_branch(r, condition, truth);
    branch = rewrite_stmt(&r->base, branch);
    r->condition = outside;
    return branch;
}

static const Stmt *map_if(ScopedRewriter *r, const Stmt *s)
{
    Stmt copy = *s;
    copy.branch.condition = rewrite_expr(&r->base, s->branch.condition);
    copy.branch.then = map_branch(r, s->branch.then, copy.branch.condition, true);
    copy.branch.otherwise = map_branch(r, s->branch.otherwise, copy.branch.condition, false);
    const bool same = copy.branch.condition == s->branch.condition &&
                      copy.branch.then == s->branch.then &&
                      copy.branch.otherwise == s->branch.otherwise;
    return same ? s : stmt_new(r->base.arena, copy);
}

const Stmt *scoped_stmt_map(ScopedRewriter *r, const Stmt *s)
{
    if (s->kind == STMT_IF)
        return map_if(r, s);
    const int mark = analyzer_mark(r->an), depth = r->iters.count;
    if (s->kind == STMT_FOR)
        enter_range(r, s->loop.var, loop_range(s));
    else if (s->kind == STMT_BLOCK)
        EACH (i, s->block->axes)
            enter_range(r, s->block->axes.items[i].var, s->block->axes.items[i].domain);
    s = stmt_map(&r->base, s);
    TRUNCATE(r->iters, depth);
    analyzer_restore(r->an, mark);
    return s;
}

const Expr *scoped_expr_map(ScopedRewriter *r, const Expr *e)
{
    if (!expr_is_call(e, BUILTIN_IF_THEN_ELSE))
        return expr_map(&r->base, e);
    const Expr *args[3] = {rewrite_expr(&r->base, e->args.items[0])};
    const Expr *outside = enter_branch(r, args[0], true);
    args[1] = rewrite_expr(&r->base, e->args.items[1]);
    /* As in TVM, the other value is simplified without any condition on the iterators. */
    r->condition = r->condition == outside ? outside : NULL;
    args[2] = rewrite_expr(&r->base, e->args.items[2]);
    r->condition = outside;
    return expr_call(r->base.arena, e->dtype, e->builtin, (Exprs){args, 3, 0});
}

static bool are_leaves(Exprs indices)
{
    EACH (i, indices)
        if (indices.items[i]->depth > 1)
            return false;
    return true;
}

Exprs scoped_simplify_indices(ScopedRewriter *r, Exprs indices)
{
    if (are_leaves(indices))
        return indices;
    Exprs simpler =
        iter_map_simplify(r->an, indices, r->iters, r->condition, ITER_MAP_SURJECTIVE, true);
    if (simpler.items != indices.items)
        EACH (i, indices)
            if (indices.items[i]->kind == EXPR_VAR)
                simpler.items[i] = indices.items[i];
    return simpler;
}

static const Expr *simplify_loads(Rewriter *base, const Expr *e)
{
    ScopedRewriter *r = (ScopedRewriter *)base;
    if (!(e->holds & HAS_LOAD))
        return e;
    e = scoped_expr_map(r, e);
    if (e->kind != EXPR_LOAD || are_leaves(e->args))
        return e;
    return expr_load(base->arena, e->buffer, scoped_simplify_indices(r, e->args));
}

static Regions simplify_regions(ScopedRewriter *r, Regions regions)
{
    Arena *arena = r->base.arena;
    UNSHARE(arena, regions);
    EACH (i, regions) {
        Ranges *ranges = &regions.items[i].ranges;
        Exprs corner = {NEW_ARRAY(arena, const Expr *, ranges->count), ranges->count, 0};
        EACH (d, corner)
            corner.items[d] = ranges->items[d].min;
        corner = scoped_simplify_indices(r, corner);
        UNSHARE(arena, *ranges);
        EACH (d, corner)
            ranges->items[d] = (Range){corner.items[d], simplify(r->an, ranges->items[d].extent)};
    }
    return regions;
}

static const Stmt *simplify_block(ScopedRewriter *r, const Stmt *s)
{
    const int mark = analyzer_mark(r->an), depth = r->iters.count;
    Block block = *s->block;
    EACH (i, block.axes)
        enter_range(r, block.axes.items[i].var, block.axes.items[i].domain);
    block.reads = simplify_regions(r, block.reads);
    block.writes = simplify_regions(r, block.writes);
    block.init = block.init ? rewrite_stmt(&r->base, block.init) : NULL;
    block.body = rewrite_stmt(&r->base, block.body);
    TRUNCATE(r->iters, depth);
    analyzer_restore(r->an, mark);
    return stmt_with_block(r->base.arena, s, block);
}

static const Stmt *simplify_stores(Rewriter *base, const Stmt *s)
{
    ScopedRewriter *r = (ScopedRewriter *)base;
    if (s->kind == STMT_BLOCK)
        return simplify_block(r, s);
    s = scoped_stmt_map(r, s);
    if (s->kind != STMT_STORE || are_leaves(s->store.indices))
        return s;
    Stmt copy = *s;
    copy.store.indices = scoped_simplify_indices(r, s->store.indices);
    return stmt_new(base->arena, copy);
}

const Stmt *simplify_accesses(Analyzer *an, const Stmt *tree)
{
    ScopedRewriter r = {
        .base = {.arena = analyzer_arena(an), .stmt = simplify_stores, .expr = simplify_loads},
        .an = an};
    return rewrite_stmt(&r.base, tree);
}
