/* The stages run over whole domains before the block, so they see none of its loops. */
#include "passes/primitives/staged_sum.h"

#include "ir/analysis/regions.h"
#include "ir/fold.h"
#include "ir/subst.h"
#include "passes/rewrite/copy_nest.h"
#include "passes/rewrite/edit.h"

const Expr *add_stage(StagedSum *sum, const char *role, Domain dimensions, Domain terms,
                      const Expr *value)
{
    Schedule *s = sum->s;
    Arena *arena = s->arena;
    const char *name = arena_printf(arena, "%s_%s", sum->block->block->name, role);
    Buffer fields = {.name = name, .dtype = sum->dtype};
    const Domain all = domain_join(arena, dimensions, terms);
    CopyNest nest = {0};
    Subst axes = {0};
    Exprs indices = {0};
    EACH (i, all) {
        const VarRange dimension = all.items[i];
        subst_add(arena, &axes, dimension.var,
                  copy_add_axis(arena, &nest, "ax",
                                range_from_zero(arena, expr_convert(arena, dimension.var->dtype,
                                                                    dimension.range.extent))));
        if (i >= dimensions.count) {
            LAST(nest.axes).kind = AXIS_REDUCE;
            continue;
        }
        PUSH(arena, fields.shape, LAST(nest.axes).domain.extent);
        PUSH(arena, indices, dimension.var);
    }
    const Buffer *buffer = buffer_new(arena, fields);
    const Expr *cell = expr_load(arena, buffer, indices);
    const Exprs own = exprs_subst(arena, indices, &axes);
    value = expr_subst(arena, terms.count ? expr_add(arena, cell, value) : value, &axes);
    Block block = {name, nest.axes, .body = stmt_store(arena, buffer, own, value),
                   .init = terms.count
                               ? stmt_store(arena, buffer, own, expr_constant(arena, sum->dtype, 0))
                               : NULL};
    block_infer_regions(arena, &block, &block.reads, &block.writes);
    const Stmt *stage = stmt_block(arena, block);
    PUSH(arena, sum->stages, sch_handle(stage));
    PUSH(arena, sum->edit.allocs, buffer);
    edit_insert(s, &sum->edit, point_before(s, sch_scope(s, sum->block), sum->block),
                nest_loops(arena, nest.loops, stage));
    return cell;
}

/* The block under its spatial loops alone, storing `value`. */
static const Stmt *final_nest(Schedule *s, const Stmt *block, const Expr *value)
{
    Arena *arena = s->arena;
    const Stmts loops = sch_loops(s, block);
    const Axes axes = block->block->axes;
    const Stmt *store = block->block->body;
    Block fields = {block->block->name,
                    .body = stmt_store(arena, store->store.buffer, store->store.indices, value),
                    .predicate = block->block->predicate};
    EACH (i, axes)
        if (axes.items[i].kind == AXIS_SPATIAL)
            PUSH(arena, fields.axes, axes.items[i]);
    block_infer_regions(arena, &fields, &fields.reads, &fields.writes);
    const Stmt *nest = stmt_with_block(arena, block, fields);
    for (int i = axes.count - 1; i >= 0; i--)
        if (axes.items[i].kind == AXIS_SPATIAL)
            nest = stmt_with_body(arena, loops.items[i], nest);
    return nest;
}

void finish_sum(StagedSum *sum, const Expr *start, const Expr *total)
{
    Schedule *s = sum->s;
    const bool starts_at_zero = start->kind == EXPR_FLOAT && start->real == 0;
    edit_replace(
        s, &sum->edit, top_nest(s, sum->block),
        final_nest(s, sum->block, starts_at_zero ? total : expr_add(s->arena, start, total)));
    edit_apply(s, sch_scope(s, sum->block), &sum->edit);
    s->state.is_step_trusted = true;
}
