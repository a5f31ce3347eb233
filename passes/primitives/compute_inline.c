/* compute_inline: each load of a block's buffer becomes the expression that the block stored. */
#include "ir/arith/iter_map.h"
#include "ir/subst.h"
#include "ir/visit.h"
#include "passes/rewrite/consumer_fusion.h"
#include "passes/rewrite/edit.h"

/* The buffer's contents, as `value` of the variables `indices`. */
typedef struct {
    Rewriter base;
    const Buffer *buffer;
    Exprs indices;
    const Expr *value;
} Definition;

static bool indexes_by_axes(const Block *block, Exprs indices)
{
    if (indices.count != block->axes.count)
        return false;
    EACH (i, indices) {
        const Axis *axis = &block->axes.items[i];
        const bool is_zero =
            expr_is_int(axis->domain.min, 0) && expr_is_int(axis->domain.extent, 1);
        if (indices.items[i] != axis->var && !(is_zero && expr_is_int(indices.items[i], 0)))
            return false;
    }
    return true;
}

static void define(Schedule *s, const Stmt *block, Definition *definition)
{
    Arena *arena = s->arena;
    const Block *b = block->block;
    const Exprs indices = b->body->store.indices;
    definition->value = b->body->store.value;
    if (indexes_by_axes(b, indices)) {
        definition->indices = block_vars(arena, b);
        return;
    }
    Analyzer *an = sch_analyzer(s);
    const Domain domain = axis_domain(arena, b);
    IterMap map;
    if (!iter_map_detect(an, indices, domain, NULL, ITER_MAP_BIJECTIVE, false, &map))
        refuse(s, NODES(block),
               "the indices that {0} stores to do not determine its axes one to one");
    EACH (i, indices)
        PUSH(arena, definition->indices, expr_var(arena, "index", indices.items[i]->dtype));
    const Expr *padding;
    const Exprs inverse = iter_map_invert(an, map.indices, domain, definition->indices, &padding);
    Subst axes = {0};
    EACH (i, domain) {
        const Range range = domain.items[i].range;
        const bool is_fixed = !inverse.items[i] || expr_is_int(range.extent, 1);
        subst_add(arena, &axes, domain.items[i].var, is_fixed ? range.min : inverse.items[i]);
    }
    definition->value = expr_subst(arena, definition->value, &axes);
}

static const Expr *inline_expr(Rewriter *r, const Expr *e)
{
    const Definition *definition = (const Definition *)r;
    if (!mentions_meet(e->mentions, definition->buffer->mention) ||
        is_address_in(e, definition->buffer))
        return e;
    e = expr_map(r, e);
    if (e->kind != EXPR_LOAD || e->buffer != definition->buffer ||
        !dtype_equal(e->dtype, definition->value->dtype))
        return e;
    Subst at = {0};
    EACH (i, e->args)
        subst_add_retyped(r->arena, &at, definition->indices.items[i], e->args.items[i]);
    return replace_axes(r->arena, definition->value, &at);
}

static const Stmt *inline_stmt(Rewriter *r, const Stmt *s)
{
    const Mentions *wanted = &((const Definition *)r)->buffer->mention;
    return s->mentions & *wanted ? stmt_map_mentioning(r, s, wanted) : s;
}

Value prim_compute_inline(Schedule *s, Value *arg)
{
    const Stmt *block = sch_stmt(s, arg[0]);
    const Stmt *scope = require_stage_pipeline(s, block);
    if (block->block->writes.count != 1)
        refuse(s, NODES(block), "{0} must write exactly one buffer, but writes %d",
               block->block->writes.count);
    require_complete_block(s, block);
    require_not_output_block(s, block);
    require_single_store(s, block);
    const Buffer *buffer = block->block->body->store.buffer;
    if (buffer != block->block->writes.items[0].buffer)
        refuse_unsafe(s, NODES(block), "{0} stores to %s, which it does not declare", buffer->name);
    Definition definition = {{s->arena, .stmt = inline_stmt, .expr = inline_expr},
                             .buffer = buffer};
    define(s, block, &definition);

    sch_remove_leaf(s, block);
    scope = sch_current(s, scope);
    sch_replace(s, scope, without_buffer(s, stmt_map(&definition.base, scope), buffer));
    return NONE;
}
