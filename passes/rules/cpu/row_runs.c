/* Which stages can share one loop over their rows. */
#include "passes/rules/cpu/plan.h"

#include "ir/query.h"
#include "ir/sequence.h"
#include "passes/schedule/scope.h"

/* Merging checks each pair of stages, so a longer run of them is taken in parts. */
enum { LONGEST_RUN = 16 };

static const Stmt *outermost_nest(Schedule *s, const Stmt *block)
{
    const Stmts path = sch_path(s, block);
    return path.count > 1 ? path.items[1] : block;
}

bool can_merge_nests(Schedule *s, Values blocks)
{
    const Stmt *body = stmt_body(sch_root(s));
    Stmts nests = {0};
    int last = -1;
    for (int i = 0; i < blocks.count && blocks.count > 1; i++) {
        PUSH(s->arena, nests, outermost_nest(s, sch_stmt(s, blocks.items[i])));
        const int previous = last;
        if ((last = seq_find(body, LAST(nests))) <= previous)
            return false;
    }
    for (int i = 0; i + 1 < nests.count; i++) {
        const Stmts inner =
            find_stmts(s->arena, nests.items[i], (NodeQuery){KIND(STMT_BLOCK), .outermost = true});
        EACH (j, inner) {
            const Stmts consumers = sch_consumers(s, inner.items[j]);
            EACH (k, consumers) {
                const Stmt *nest = outermost_nest(s, consumers.items[k]);
                if (stmts_find(nests, nest) < 0 && seq_find(body, nest) < last)
                    return false;
            }
        }
    }
    return true;
}

bool works_on_rows(Plan *p, Value stage, Exprs rows)
{
    const Exprs own = leading_extents(p->s, stage);
    if (!stage_is_spatial(p->s, stage))
        return exprs_equal(own, rows) && reduces_along_rows(p, stage);
    return own.count >= rows.count && exprs_equal(SLICE(Exprs, own, 0, rows.count), rows) &&
           !resampled_axes(p->s->arena, block_of(p->s, stage)); /* which shares work between rows */
}

/* The pending stages that work on these rows, next to the one at `place` in one direction. */
static Values neighbours_on_rows(Plan *p, Exprs rows, int place, int direction, int most)
{
    const Values all = p->stages.list;
    Values found = {0};
    for (int i = place + direction, passed = 0;
         i >= 0 && i < all.count && found.count < most && passed < LONGEST_RUN; i += direction) {
        if (!plan_is_pending(p, all.items[i]))
            passed += sch_is_alive(p->s, all.items[i]);
        else if (works_on_rows(p, all.items[i], rows))
            PUSH(p->s->arena, found, all.items[i]);
        else
            break;
    }
    return found;
}

/* The variable of the long axis with that rank, or NULL. */
static const Expr *long_axis(const Block *block, int rank)
{
    EACH (i, block->axes)
        if (!expr_is_int(block->axes.items[i].domain.extent, 1) && rank-- == 0)
            return block->axes.items[i].var;
    return NULL;
}

/* Whether a load needs other rows of the writer than the reader's own, as a transposition does. */
static bool crosses_rows(Arena *arena, const Block *writer, const Block *reader, const Expr *load,
                         int row_axes)
{
    const int at = regions_find(writer->writes, load->buffer);
    if (at < 0)
        return false;
    const Exprs cell = first_cell(arena, writer->writes.items[at])->args;
    for (int rank = 0; rank < row_axes; rank++) {
        const int dimension = exprs_find(cell, long_axis(writer, rank));
        if (dimension >= 0 && load->args.items[dimension] != long_axis(reader, rank))
            return true;
    }
    return false;
}

static bool can_share_rows(Schedule *s, Values stages, int row_axes)
{
    for (int i = 1; i < stages.count; i++) {
        const Block *reader = block_of(s, stages.items[i]);
        const Exprs loads = stmt_loads(s->arena, reader->body);
        for (int k = 0; k < i; k++) {
            const Block *writer = block_of(s, stages.items[k]);
            EACH (j, loads)
                if (crosses_rows(s->arena, writer, reader, loads.items[j], row_axes))
                    return false;
        }
    }
    return can_merge_nests(s, stages);
}

Values stages_on_rows(Plan *p, Value reduction)
{
    Schedule *s = p->s;
    const Exprs rows = leading_extents(s, reduction);
    const int place = handle_set_find(p->stages, reduction.id);
    const Values before = neighbours_on_rows(p, rows, place, -1, LONGEST_RUN - 1);
    const Values after = neighbours_on_rows(p, rows, place, 1, LONGEST_RUN - 1 - before.count);
    Values all = {0};
    for (int i = before.count - 1; i >= 0; i--)
        PUSH(s->arena, all, before.items[i]);
    PUSH(s->arena, all, reduction);
    all = values_join(s, all, after);
    if (can_share_rows(s, all, rows.count))
        return all;
    int start = before.count, end = start + 1;
    while (start > 0 && can_share_rows(s, SLICE(Values, all, start - 1, end), rows.count))
        start--;
    while (end < all.count && can_share_rows(s, SLICE(Values, all, start, end + 1), rows.count))
        end++;
    return SLICE(Values, all, start, end);
}
