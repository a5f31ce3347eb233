/* Compares the instances of a block before and after a step, as writes to a buffer of marks. */
#include "passes/rewrite/instances.h"

#include "ir/analysis/reducer.h"
#include "ir/analysis/regions.h"
#include "ir/arith/iter_map.h"
#include "ir/query.h"
#include "ir/subst.h"
#include "passes/rewrite/nest.h"

const Buffer *instance_marks(Arena *arena, const Block *block)
{
    Buffer marks = {.name = "instance", .dtype = DT_INT32};
    EACH (i, block->axes)
        PUSH(arena, marks.shape, block->axes.items[i].domain.extent);
    return buffer_new(arena, marks);
}

/* A store, at each instance, to the given cell; the accesses then show that cell by the loops. */
static Access probe(Arena *arena, const Func *func, const Stmt *block, const Buffer *buffer,
                    Exprs cell)
{
    const Block fields = {.name = block->block->name,
                          .axes = block->block->axes,
                          .predicate = block->block->predicate,
                          .body = stmt_store(arena, buffer, cell, expr_int(arena, DT_INT32, 0))};
    const Stmt *body =
        stmt_replace(arena, func->body, block, stmt_with_block(arena, block, fields));
    return footprint_of(arena, (Stmts){0}, body, buffer).list.items[0];
}

Access instance_access(Arena *arena, const Func *func, const Stmt *block, const Buffer *marks)
{
    const Axes axes = block->block->axes;
    Exprs cell = {0};
    EACH (i, axes)
        PUSH(arena, cell, expr_sub(arena, axes.items[i].var, axes.items[i].domain.min));
    return probe(arena, func, block, marks, cell);
}

Solution instance_missing(Arena *arena, Access some, Access all)
{
    some.is_write = false;
    some.order = all.order + 1;
    some.lifetime = all.lifetime = 0;
    /* As strangers in one function, so that sharing a loop puts no order between them. */
    detach_loops(arena, &all, 0);
    return read_uncovered(arena, &some, (Accesses){&all, 1, 0}, 0);
}

static bool is_plain_loop_over(const Stmt *loop, Axis axis)
{
    return loop->loop.var == axis.value && loop->loop.min == axis.domain.min &&
           loop->loop.extent == axis.domain.extent && !loop->loop.step;
}

static bool has_plain_loops(const Block *block, Stmts loops)
{
    if (loops.count != block->axes.count || !expr_is_int(block->predicate, 1))
        return false;
    EACH (i, loops)
        if (!is_plain_loop_over(loops.items[i], block->axes.items[i]))
            return false;
    return true;
}

static bool is_an_axis_extent(const Block *block, const Expr *extent)
{
    EACH (i, block->axes)
        if (block->axes.items[i].domain.extent == extent)
            return true;
    return false;
}

bool runs_every_instance(Schedule *s, const Stmt *block, unsigned kinds)
{
    Arena *arena = s->arena;
    const Block *b = block->block;
    const Stmts loops = sch_loops(s, block);
    if (has_plain_loops(b, loops))
        return true;
    Domain domain = {0};
    EACH (i, loops) {
        const Expr *extent = loops.items[i]->loop.extent;
        if (loops.items[i]->loop.step || (extent->kind == EXPR_INT && extent->value <= 0) ||
            (extent->depth > 1 && !is_an_axis_extent(b, extent) &&
             !can_prove(nest_analyzer(s, &(Nest){.block = block}),
                        expr_op_int(arena, OP_GT, extent, 0))))
            return false;
        PUSH(arena, domain, (VarRange){loops.items[i]->loop.var, loop_range(loops.items[i])});
    }
    Exprs conditions = {0};
    expr_conjuncts(arena, b->predicate, &conditions);
    EACH (i, conditions)
        if (!expr_uses_domain(conditions.items[i], domain))
            return false;
    Region values = {0};
    Intervals domains = {0};
    EACH (i, b->axes) {
        const Axis axis = b->axes.items[i];
        if (!(kinds & 1U << axis.kind))
            continue;
        PUSH(arena, values.ranges, (Range){axis.value, expr_int(arena, axis.value->dtype, 1)});
        PUSH(arena, domains, interval_of_range(arena, axis.domain));
    }
    Analyzer *an = sch_analyzer(s);
    const Intervals reached = region_lower_bound(an, values, domain, b->predicate);
    EACH (i, reached)
        if (!interval_contains(an, reached.items[i], domains.items[i]))
            return false;
    return true;
}

static bool is_allocated_within(const Access *access, const Stmt *block)
{
    return buffers_find(block->block->allocs, access->buffer) >= 0;
}

bool keeps_to_own_cells(Arena *arena, const Stmt *block, Accesses accesses)
{
    const Axes axes = block->block->axes;
    EACH (i, accesses) {
        const Access *write = &accesses.items[i];
        if (!write->is_write || is_allocated_within(write, block))
            continue;
        if (write->is_opaque || write->block->id != block->id)
            return false;
        EACH (a, axes)
            if (axes.items[a].kind != AXIS_REDUCE && !expr_is_int(axes.items[a].domain.extent, 1) &&
                exprs_find(write->spelled->args, axes.items[a].var) < 0)
                return false;
        const Accesses same = accesses_to(arena, accesses, write->buffer);
        EACH (j, same)
            if (same.items[j].spelled != write->spelled)
                return false;
    }
    return true;
}

static Exprs reduce_vars(Arena *arena, const Block *block)
{
    Exprs vars = {0};
    EACH (i, block->axes)
        if (block->axes.items[i].kind == AXIS_REDUCE &&
            !expr_is_int(block->axes.items[i].domain.extent, 1))
            PUSH(arena, vars, block->axes.items[i].var);
    return vars;
}

/* The axes among `vars`, in the order of the loops that they are bound to; false unless each is
 * bound to one. */
static bool in_loop_order(Schedule *s, const Stmt *block, Exprs vars, Exprs *ordered)
{
    const Stmts loops = sch_loops(s, block);
    const Axes axes = block->block->axes;
    EACH (i, loops)
        EACH (a, axes)
            if (axes.items[a].value == loops.items[i]->loop.var &&
                exprs_find(vars, axes.items[a].var) >= 0)
                PUSH(s->arena, *ordered, axes.items[a].var);
    return ordered->count == vars.count;
}

/* Among `vars`, the new order is the old one. */
static bool keeps_order_of(Schedule *s, const Stmt *block, Exprs vars, Exprs order)
{
    Exprs old = {0}, kept = {0};
    EACH (i, order)
        if (expr_uses_any(order.items[i], vars))
            PUSH(s->arena, kept, order.items[i]);
    return in_loop_order(s, block, vars, &old) && exprs_equal(old, kept);
}

static bool keeps_whole_order(Schedule *s, const Stmt *block, Exprs order)
{
    const Axes axes = block->block->axes;
    Exprs vars = {0};
    EACH (i, axes)
        if (!expr_is_int(axes.items[i].domain.extent, 1))
            PUSH(s->arena, vars, axes.items[i].var);
    return keeps_order_of(s, block, vars, order);
}

static bool commutes(Arena *arena, const Stmt *block)
{
    Reducer reducer;
    return block && reducer_recognise(arena, block->block->body, &reducer) &&
           !reducer.order_matters;
}

/* All of `values` are 0 where the loops and the axes start; none is ever negative, so that point
 * comes first. */
static bool starts_together(Schedule *s, const Stmt *block, Exprs order)
{
    Arena *arena = s->arena;
    const Stmts loops = sch_loops(s, block);
    const Axes axes = block->block->axes;
    const Exprs reduced = reduce_vars(arena, block->block);
    Subst start = {0};
    EACH (i, loops) {
        const Loop *loop = &loops.items[i]->loop;
        if (binds_axis_kind(block->block, loop->var, AXIS_SPATIAL) &&
            binds_axis_kind(block->block, loop->var, AXIS_REDUCE) && !expr_is_int(loop->extent, 1))
            return false; /* each cell starts at another point of this loop */
        subst_add(arena, &start, loop->var, loop->min);
    }
    EACH (i, axes) {
        subst_add(arena, &start, axes.items[i].var, axes.items[i].domain.min);
        if (exprs_find(reduced, axes.items[i].var) >= 0)
            PUSH(arena, order, axes.items[i].value);
    }
    Analyzer *an = analyzer_new(arena);
    EACH (i, order)
        if ((i >= order.count - reduced.count || expr_uses_any(order.items[i], reduced)) &&
            !expr_is_int(simplify(an, expr_subst(arena, order.items[i], &start)), 0))
            return false;
    return true;
}

static Exprs as_seen_by_b(Arena *arena, Dependence *m, Exprs list)
{
    Exprs seen = {0};
    EACH (i, list)
        PUSH(arena, seen, dependence_in_b(m, list.items[i]));
    return seen;
}

void require_order_free(Schedule *s, const Stmt *block, Exprs order, const char *problem)
{
    Arena *arena = s->arena;
    if (keeps_whole_order(s, block, order))
        return;
    const Accesses accesses = sch_footprint(s, block).list;
    if (keeps_to_own_cells(arena, block, accesses) &&
        (keeps_order_of(s, block, reduce_vars(arena, block->block), order) ||
         (commutes(arena, block) && starts_together(s, block, order))))
        return;

    const Buffer *places =
        buffer_new(arena, (Buffer){.name = "order", .dtype = DT_INT32, .shape = order});
    const Access instance = probe(arena, s->state.func, block, places, order);
    Exprs old = loop_vars(arena, sch_loops(s, block));
    /* Loops outside the outermost reduce loop may repeat whole reductions, but only with the same
     * result. */
    int shared = instance.loops.count - old.count;
    if (keeps_to_own_cells(arena, block, accesses))
        for (const Stmts loops = sch_loops(s, block);
             old.count &&
             !(loop_axis_kinds(s->arena, loops.items[loops.count - old.count]) & 1U << AXIS_REDUCE);
             shared++)
            old = SLICE(Exprs, old, 1, old.count);
    EACH (i, accesses)
        EACH (j, accesses) {
            const Access *a = &accesses.items[i], *b = &accesses.items[j];
            if (a->buffer != b->buffer || !(a->is_write || b->is_write) ||
                a->lifetime >= instance.loops.count + (instance.loops.count == 0) ||
                (!a->in_init && !b->in_init && a->spelled == b->spelled && a->block == b->block &&
                 a->block && a->block->block->init && commutes(arena, a->block)))
                continue;
            Dependence *m = dependence_new(arena, a, b, shared);
            require_no_dependence(
                s, m,
                expr_and(arena, lexically_before(arena, old, as_seen_by_b(arena, m, old)),
                         lexically_before(arena, as_seen_by_b(arena, m, instance.indices),
                                          instance.indices)),
                problem);
        }
}

/* Whether one run of these loops, the innermost around the block, comes to an instance twice. */
static bool reruns_within(Schedule *s, const Stmt *block, Stmts loops)
{
    Arena *arena = s->arena;
    const Access instance =
        instance_access(arena, s->state.func, block, instance_marks(arena, block->block));
    Dependence *m = dependence_new(arena, &instance, &instance, instance.loops.count - loops.count);
    const Exprs vars = loop_vars(arena, loops);
    return dependence_solve(m, lexically_before(arena, vars, as_seen_by_b(arena, m, vars)))
               .answer >= ANSWER_DATA;
}

void require_terms_once(Schedule *s, const Stmt *block, const char *problem)
{
    Arena *arena = s->arena;
    const Block *b = block->block;
    const Stmts loops = sch_loops(s, block);
    Domain inner = {0};
    EACH (i, loops) {
        bool reduces = false;
        EACH (a, b->axes)
            reduces = reduces || (b->axes.items[a].kind == AXIS_REDUCE &&
                                  expr_uses(b->axes.items[a].value, loops.items[i]->loop.var));
        if (reduces || inner.count)
            PUSH(arena, inner, (VarRange){loops.items[i]->loop.var, loop_range(loops.items[i])});
    }
    IterMap map;
    if (!inner.count || has_plain_loops(b, loops) ||
        (iter_map_detect(sch_analyzer(s), block_values(arena, b), inner, NULL, ITER_MAP_UNCHECKED,
                         true, &map) &&
         map.injective))
        return;
    if (reruns_within(s, block, SLICE(Stmts, loops, loops.count - inner.count, loops.count)))
        refuse_unsafe(s, NODES(block),
                      "%s: {0} would add some of its terms another number of times", problem);
}

void require_no_harmful_rerun(Schedule *s, const Stmt *block, Accesses own, const char *problem)
{
    const Stmts loops = sch_loops(s, block);
    if (has_plain_loops(block->block, loops))
        return;
    const Buffers outputs = accesses_written(s->arena, own);
    const int outer = loops_down_to(s, sch_scope(s, block));
    EACH (i, own) {
        const Access *read = &own.items[i];
        if (read->is_write || read->is_opaque || buffers_find(outputs, read->buffer) < 0)
            continue;
        int afresh = outer + loops.count;
        const Access sized = with_positive_sizes(s, *read);
        while (afresh > outer &&
               read_uncovered(s->arena, &sized, own, afresh).answer >= ANSWER_DATA)
            afresh--;
        if (reruns_within(s, block, SLICE(Stmts, loops, afresh - outer, loops.count)))
            refuse_unsafe(s, NODES(block),
                          "%s: %s builds on what an earlier run left there, so it matters how "
                          "often each instance runs",
                          problem, access_text(s->arena, read));
    }
}
