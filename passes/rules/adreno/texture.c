/* Recognises the maps and paddings of the Adreno rules, and gives each output vector a thread. */
#include "passes/rules/adreno/texture.h"

#include "ir/query.h"
#include "passes/schedule/scope.h"

int innermost_loop_of(Schedule *s, Value block, Region region)
{
    const Stmt *node = sch_stmt(s, block);
    const Expr *index = region.ranges.count ? LAST(region.ranges).min : NULL;
    if (index && expr_is_op(index, OP_FLOORMOD) && index->b->kind == EXPR_INT)
        index = index->a;
    const int axis = index ? exprs_find(block_vars(s->arena, node->block), index) : -1;
    const Stmts loops = sch_loops(s, node);
    for (int i = 0; axis >= 0 && i < loops.count; i++)
        if (loops.items[i]->loop.var == node->block->axes.items[axis].value)
            return i;
    refuse(s, NODES(node), "no loop of {0} runs along the innermost dimension of %s",
           region.buffer->name);
}

static bool is_branch(const Stmt *stmt)
{
    return stmt->kind == STMT_IF;
}

bool is_conditional(const Stmt *block)
{
    return stmt_has(block->block->body, is_branch, expr_is_choice);
}

bool is_unary_map(Schedule *s, Value block)
{
    const Block *b = block_of(s, block);
    return b->reads.count == 1 && b->writes.count == 1 && stage_is_spatial(s, block);
}

bool is_padding(Schedule *s, Value block)
{
    const Block *b = block_of(s, block);
    return is_unary_map(s, block) && is_conditional(sch_stmt(s, block)) &&
           b->reads.items[0].ranges.count == b->writes.items[0].ranges.count;
}

void map_output_vectors(Schedule *s, Value block)
{
    const Stmt *node = sch_stmt(s, block);
    char *kinds = arena_strdup(s->arena, stage_kinds(s, block));
    if (node->block->writes.count == 0 || strchr(kinds, 'O') || !is_trivial_binding(s, node))
        refuse(s, NODES(node), "{0} is not a plain nest of spatial and reduce loops");
    const int innermost = innermost_loop_of(s, block, node->block->writes.items[0]);
    kinds[innermost] = 'V';

    const Values loops = loops_of(s, block), spatial = loops_of_kind(s, loops, kinds, 'S');
    const Value lanes = loops.items[innermost];
    reorder_loops(s, values_join(s, values_join(s, spatial, VALUES(lanes)),
                                 loops_of_kind(s, loops, kinds, 'R')));
    spread_over_grid(s, fuse_loops(s, spatial), INT(gpu_max_threads(s->target)));
    DO(s, vectorize, lanes);
}

static bool inline_into_neighbour(Schedule *s, Value block)
{
    if (!stage_is_spatial(s, block) || is_padding(s, block))
        return false;
    const Stmt *node = sch_stmt(s, block);
    if (sch_consumers(s, node).count == 1)
        return TRY(s, compute_inline, block);
    const Stmts producers = sch_producers(s, node);
    return producers.count == 1 && sch_consumers(s, producers.items[0]).count == 1 &&
           (!follows_reduction(s, block) && TRY(s, reverse_compute_inline, block));
}

void inline_or_map(Schedule *s, Values blocks)
{
    Values remaining = {0};
    EACH (i, blocks)
        if (!inline_into_neighbour(s, blocks.items[i]))
            PUSH(s->arena, remaining, blocks.items[i]);
    EACH (i, remaining)
        map_output_vectors(s, remaining.items[i]);
}
