/* A temporary that is indexed modulo its extent is a ring. The proofs take its indices without the
 * modulo, which is right as long as no store comes around to a cell that is still needed. */
#include "passes/validate/dataflow.h"

#include "ir/query.h"

static bool wraps(const Access *access, int dim)
{
    const Expr *index = access->cell.items[dim], *size = access->buffer->shape.items[dim];
    return expr_is_op(index, OP_FLOORMOD) && size->kind == EXPR_INT &&
           expr_is_int(index->b, size->value);
}

/* `B[v % 4]` is a ring; `B[v // 4, v % 4]` is a layout. */
static bool is_ring(Arena *arena, const Usage *usage, int dim)
{
    EACH (i, usage->all)
        if (!wraps(usage->all.items[i], dim))
            return false;
    if (usage->is_param || usage->is_irregular || !usage->writes.count)
        return false;
    const Exprs cell = usage->writes.items[0]->cell;
    Exprs vars = {0};
    expr_collect_vars(arena, cell.items[dim], &vars);
    EACH (d, cell)
        if (d != dim && expr_uses_any(cell.items[d], vars))
            return false;
    return true;
}

static void unwrap_ring(Dataflow *f, const Usage *usage, int dim)
{
    const Accesses all = f->program->footprint.list;
    if (f->unwrapped == all.items)
        f->unwrapped = arena_copy(f->arena, all.items, sizeof *all.items * (size_t)all.count);
    EACH (i, usage->all) {
        Access *access = &f->unwrapped[usage->all.items[i]->order];
        const Subst bindings = access_bindings(f->arena, access);
        UNSHARE(f->arena, access->cell);
        UNSHARE(f->arena, access->indices);
        access->cell.items[dim] = access->cell.items[dim]->a;
        access->indices.items[dim] = expr_subst(f->arena, access->cell.items[dim], &bindings);
    }
}

void unwrap_rings(Dataflow *f)
{
    EACH (i, f->program->usages) {
        const Usage *usage = f->program->usages.items[i];
        EACH (d, usage->cell)
            if (!map_get(f->stateful, usage->buffer) && is_ring(f->arena, usage, d))
                unwrap_ring(f, usage, d);
    }
}

bool is_unwrapped(const Dataflow *f, const Access *access, int dim)
{
    return access->stmt && access->cell.items[dim] !=
                               f->program->footprint.list.items[access->order].cell.items[dim];
}

/* `first` runs before `second`, at a position that is `gap` or more ahead of it, if `*condition`.
 */
static Dependence *leading_by(Dataflow *f, const Access *first, const Access *second, int depth,
                              int dim, int64_t gap, const Expr **condition)
{
    Access *sides = arena_copy(f->arena, (Access[]){*first, *second}, 2 * sizeof *sides);
    for (int side = 0; side < 2; side++) {
        UNSHARE(f->arena, sides[side].indices);
        EACH (d, first->indices)
            if (is_unwrapped(f, first, d))
                sides[side].indices.items[d] = expr_int(f->arena, DT_INT32, 0);
    }
    Dependence *m = dependence_new(f->arena, &sides[0], &sides[1], depth);
    const Expr *lead = expr_sub(f->arena, first->indices.items[dim],
                                dependence_in_b(m, second->indices.items[dim]));
    *condition = expr_and(f->arena, expr_op_int(f->arena, gap > 0 ? OP_GE : OP_LE, lead, gap),
                          dependence_runs_first(m, 0, access_shared_loops(first, second)));
    return m;
}

static bool may_lead_by(Dataflow *f, const Access *first, const Access *second, int depth, int dim,
                        int64_t gap)
{
    const Expr *condition;
    Dependence *m = leading_by(f, first, second, depth, dim, gap, &condition);
    return !dependence_is_impossible(m, condition);
}

const char *describe_lap(Dataflow *f, const Usage *usage)
{
    EACH (i, usage->all)
        EACH (d, usage->cell) {
            const Access *read = &f->unwrapped[usage->all.items[i]->order];
            if (read->is_write || !is_unwrapped(f, read, d))
                continue;
            const int64_t size = usage->buffer->shape.items[d]->value;
            const Expr *laps;
            Dependence *m = leading_by(f, &f->unwrapped[usage->writes.items[0]->order], read,
                                       usage->depth, d, size, &laps);
            const Expr *lead =
                expr_sub(f->arena, f->unwrapped[usage->writes.items[0]->order].indices.items[d],
                         dependence_in_b(m, read->indices.items[d]));
            const Solution solution = dependence_solve(
                m, expr_and(f->arena, laps, expr_op_int(f->arena, OP_EQ, lead, size)));
            if (solution.answer == ANSWER_EXAMPLE)
                return arena_printf(
                    f->arena, "the live window of %s exceeds %lld along axis %d: %s",
                    usage->buffer->name, (long long)size, d, dependence_text(m, &solution));
        }
    return NULL;
}

/* No store laps the cell before it is read: none is a whole ring ahead of a later read, and none a
 * whole ring behind an earlier store. The ring may turn either way. */
bool ring_fits(Dataflow *f, const Access *read, const Usage *usage, int depth, int dim)
{
    for (int sign = 1; sign >= -1; sign -= 2) {
        const int64_t lap = sign * usage->buffer->shape.items[dim]->value;
        bool fits = true;
        EACH (i, usage->writes) {
            const Access *write = &f->unwrapped[usage->writes.items[i]->order];
            fits = fits && access_shared_loops(write, read) >= depth &&
                   !may_lead_by(f, write, read, depth, dim, lap);
            EACH (j, usage->writes)
                fits = fits && !may_lead_by(f, write, &f->unwrapped[usage->writes.items[j]->order],
                                            depth, dim, lap);
        }
        if (fits)
            return true;
    }
    return false;
}
