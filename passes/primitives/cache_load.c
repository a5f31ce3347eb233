/* cache_load: one load of a block gets a copy of its buffer, where cache_read would redirect all.
 *
 *     C[i, j] += A[i, k] * A[j, k]   =>   A_copy = A;  C[i, j] += A[i, k] * A_copy[j, k] */
#include "ir/analysis/regions.h"
#include "ir/query.h"
#include "ir/visit.h"
#include "passes/rewrite/copy_nest.h"
#include "passes/schedule/scope.h"

typedef struct {
    Rewriter base;
    const Expr *from, *to;
} Redirection;

static const Expr *redirect(Rewriter *r, const Expr *e)
{
    const Redirection *d = (const Redirection *)r;
    return e == d->from ? d->to : e->holds & HAS_LOAD ? expr_map(r, e) : e;
}

Value prim_cache_load(Schedule *s, Value *arg)
{
    Arena *arena = s->arena;
    const Stmt *block = sch_stmt(s, arg[0]), *scope = require_stage_pipeline(s, block);
    Block fields = *block->block;
    if (fields.body->holds & HAS_BLOCK || fields.matches.count || fields.allocs.count)
        refuse(s, NODES(block), "{0} holds blocks, matches or allocations");
    const Exprs loads = stmt_loads(arena, fields.body);
    if (arg[1].integer < 0 || arg[1].integer >= loads.count)
        refuse(s, NODES(block), "{0} has %d different loads", loads.count);
    const Expr *load = loads.items[arg[1].integer];
    const Buffer *buffer = load->buffer;
    if (regions_find(fields.reads, buffer) < 0 || regions_find(fields.writes, buffer) >= 0)
        refuse(s, NODES(block), "{0} must declare that it only reads %s", buffer->name);

    const Buffer *copy =
        buffer_reshaped(arena, buffer,
                        (Buffer){text_concat(arena, buffer->name, "_copy"), buffer->dtype,
                                 buffer->shape, .scope = buffer->scope});
    CopyNest nest = {0};
    Exprs cell = {0};
    EACH (i, buffer->shape)
        PUSH(arena, cell,
             copy_add_axis(arena, &nest, "ax", range_from_zero(arena, buffer->shape.items[i])));
    const Stmt *stage = copy_store(arena, &nest, copy->name, expr_load(arena, copy, cell),
                                   expr_load(arena, buffer, cell));
    Redirection redirection = {{arena, .expr = redirect}, load, expr_load(arena, copy, load->args)};
    fields.body = rewrite_stmt(&redirection.base, fields.body);
    Regions writes;
    block_infer_regions(arena, &fields, &fields.reads, &writes);

    ScopeEdit edit = {0};
    PUSH(arena, edit.allocs, copy);
    edit_insert(s, &edit, point_before(s, scope, block), stage);
    edit_replace(s, &edit, block, stmt_with_block(arena, block, fields));
    edit_apply(s, scope, &edit);
    return copy_handle(stage);
}
