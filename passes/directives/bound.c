/* bound, align_bounds and align_extent: another interval for the loop of one axis. */
#include "ir/analysis/premises.h"
#include "ir/query.h"
#include "ir/subst.h"
#include "passes/directives/common.h"

/* An axis whose value is `start` plus the variable of a loop that no other axis uses. */
typedef struct {
    const Stmt *block, *loop;
    const Buffer *buffer;
    int index; /* among the block's axes */
    Range computed;
} BoundedAxis;

static int axis_of_dimension(Schedule *s, const Stmt *block, int dim)
{
    const Region written = block->block->writes.items[0];
    const Range range = written.ranges.items[dim];
    const int index = exprs_find(block_vars(s->arena, block->block), range.min);
    if (index < 0 || !expr_is_int(range.extent, 1))
        refuse(s, NODES(block), "index %d of %s is not an axis of {0}", dim,
               region_text(s->arena, written));
    return index;
}

static bool find_own_loop(Schedule *s, BoundedAxis *axis)
{
    Arena *arena = s->arena;
    const Axes axes = axis->block->block->axes;
    const Expr *value = axes.items[axis->index].value;
    const Stmts loops = sch_loops(s, axis->block);
    for (int i = loops.count - 1; i >= 0; i--) {
        const Stmt *loop = loops.items[i];
        if (loop->loop.body != (i + 1 < loops.count ? loops.items[i + 1] : axis->block))
            break;
        if (!expr_uses(value, loop->loop.var))
            continue;
        if (axis->loop)
            return false;
        axis->loop = loop;
    }
    if (!axis->loop || axis->loop->loop.step)
        return false;
    const Loop *loop = &axis->loop->loop;
    EACH (i, axes)
        if (i != axis->index && expr_uses(axes.items[i].value, loop->var))
            return false;
    EACH (i, loops)
        if (expr_uses(loops.items[i]->loop.min, loop->var) ||
            expr_uses(loops.items[i]->loop.extent, loop->var))
            return false;
    const Expr *start = expr_add(arena, expr_sub(arena, value, loop->var), loop->min);
    axis->computed = (Range){simplify(sch_analyzer(s), start), loop->extent};
    return !expr_uses(axis->computed.min, loop->var);
}

static BoundedAxis bounded_axis(Schedule *s, const Stmt *block, const Buffer *buffer, int64_t dim)
{
    BoundedAxis axis = {.block = block,
                        .buffer = buffer,
                        .index = axis_of_dimension(s, block, buffer_axis(s, buffer, dim))};
    require_unpinned(s, block);
    if (!find_own_loop(s, &axis))
        refuse(s, NODES(block), "the axis %s of {0} has no single loop of its own",
               block->block->axes.items[axis.index].var->name);
    return axis;
}

static bool can_fail(Schedule *s, Domain domain, const Expr *given, const Expr *condition)
{
    Exprs conditions = func_facts(s->arena, s->state.func);
    PUSH(s->arena, conditions, given);
    PUSH(s->arena, conditions, expr_not(s->arena, condition));
    return solve(s->arena, domain, conditions).answer != ANSWER_NEVER;
}

/* The loops around the block, outermost first, with the axis's own over `own`. */
static Domain loops_around(Schedule *s, const BoundedAxis *axis, Range own)
{
    Domain loops = {0};
    const Stmts path = sch_path(s, axis->block);
    EACH (i, path)
        if (path.items[i]->kind == STMT_FOR)
            PUSH(s->arena, loops,
                 (VarRange){path.items[i]->loop.var,
                            path.items[i] == axis->loop ? own : loop_range(path.items[i])});
    return loops;
}

/* The block's predicate over the new loop, with the bounds of the axis's domain stated afresh. */
static const Expr *new_predicate(Schedule *s, const BoundedAxis *axis, const Expr *value,
                                 Domain loops)
{
    Arena *arena = s->arena;
    const Loop *loop = &axis->loop->loop;
    const Range domain = axis->block->block->axes.items[axis->index].domain;
    const Expr *old_var = simplify(
        sch_analyzer(s), expr_add(arena, expr_sub(arena, value, axis->computed.min), loop->min));
    const Expr *in_domain = range_holds(arena, domain, value);
    const Expr *predicate = expr_bool(arena, true);
    Exprs bounds = {0}, conjuncts = {0};
    expr_conjuncts(arena, in_domain, &bounds);
    expr_conjuncts(arena, axis->block->block->predicate, &conjuncts);
    EACH (i, bounds)
        if (can_fail(s, loops, predicate, bounds.items[i]))
            predicate = expr_and(arena, predicate, bounds.items[i]);
    EACH (i, conjuncts) {
        const Expr *conjunct = expr_subst_var(arena, conjuncts.items[i], loop->var, old_var);
        if (!expr_uses(conjuncts.items[i], loop->var) || can_fail(s, loops, in_domain, conjunct))
            predicate = expr_and(arena, predicate, conjunct);
    }
    return predicate;
}

static void replace_loop(Schedule *s, const BoundedAxis *axis, Range interval)
{
    Arena *arena = s->arena;
    Loop loop = axis->loop->loop;
    loop.min = expr_int(arena, loop.var->dtype, 0);
    loop.extent = expr_convert(arena, loop.var->dtype, interval.extent);
    const Domain loops = loops_around(s, axis, (Range){loop.min, loop.extent});
    Block block = *axis->block->block;
    UNSHARE(arena, block.axes);
    block.axes.items[axis->index].value =
        interval.min->kind == EXPR_INT
            ? simplify(sch_analyzer(s), expr_add(arena, loop.var, interval.min))
            : expr_add(arena, interval.min, loop.var);
    block.predicate = new_predicate(s, axis, block.axes.items[axis->index].value, loops);
    loop.body =
        stmt_replace(arena, loop.body, axis->block, stmt_with_block(arena, axis->block, block));
    sch_replace(s, axis->loop, stmt_with_loop(arena, axis->loop, loop));
}

static void compute_interval(Schedule *s, const BoundedAxis *axis, Range interval)
{
    Analyzer *an = sch_analyzer(s);
    interval = (Range){simplify(an, interval.min), simplify(an, interval.extent)};
    if (can_prove_equal(an, interval.min, axis->computed.min) &&
        can_prove_equal(an, interval.extent, axis->computed.extent))
        return;
    replace_loop(s, axis, interval);
    const Stmt *block = sch_current(s, axis->block);
    const Expr *is_new =
        expr_not(s->arena, range_holds(s->arena, axis->computed,
                                       block->block->axes.items[axis->index].value));
    const Exprs loads = invalid_loads(s, block, is_new);
    EACH (i, loads)
        if (!stmt_really_writes(block, loads.items[i]->buffer))
            refuse_unsafe(
                s, NODES(block),
                "{0} would compute more, and %s could then go outside the valid data of %s",
                expr_text(s->arena, loads.items[i]), loads.items[i]->buffer->name);
}

static void assert_size(Schedule *s, const Expr *size, const Expr *value)
{
    Arena *arena = s->arena;
    Stmt check = {.kind = STMT_ASSERT,
                  .assertion = {expr_eq(arena, size, value), "RuntimeError", {0}}};
    const Exprs facts = func_facts(s->arena, s->state.func);
    if (exprs_find(facts, check.assertion.condition) >= 0)
        return;
    EACH (i, facts)
        if (solve(arena, (Domain){0}, EXPRS(facts.items[i], check.assertion.condition)).answer ==
            ANSWER_NEVER)
            refuse(s, NO_NODES, "%s cannot be %lld, for the function asserts that %s", size->name,
                   (long long)value->value, expr_text(arena, facts.items[i]));
    PUSH(arena, check.assertion.message,
         arena_printf(arena, "%s must be %lld", size->name, (long long)value->value));
    const Stmt *root = sch_root(s);
    sch_replace(s, root,
                stmt_with_body(arena, root,
                               stmt_seq(arena, STMTS(stmt_new(arena, check), root->block->body))));
}

/* The loop runs as often as before, so other blocks may share it. */
static void fix_size(Schedule *s, const Stmt *block, Axis axis, const Expr *value)
{
    assert_size(s, axis.domain.extent, value);
    const Stmts loops = sch_loops(s, block);
    EACH (i, loops) {
        Loop loop = loops.items[i]->loop;
        if (loop.var != axis.value || (loop.extent != axis.domain.extent && loop.extent != value))
            continue;
        if (loop.extent != value) {
            loop.extent = value;
            sch_replace(s, loops.items[i], stmt_with_loop(s->arena, loops.items[i], loop));
        }
        return;
    }
    refuse(s, NODES(block), "the axis %s of {0} has no single loop over its size %s",
           axis.var->name, axis.domain.extent->name);
}

static void bound_parameter(Schedule *s, const Stmt *block, const Buffer *buffer, const Value *arg)
{
    const int index = axis_of_dimension(s, block, buffer_axis(s, buffer, arg[1].integer));
    const Range domain = block->block->axes.items[index].domain;
    const bool is_size = exprs_find(func_symbols(s->arena, s->state.func), domain.extent) >= 0;
    if ((arg[2].kind == V_INT && !expr_is_int(domain.min, arg[2].integer)) ||
        (!is_size && !expr_is_int(domain.extent, arg[3].integer)))
        refuse(s, NODES(block),
               "%s is a parameter, so the bound must be the whole axis of {0}: min %s, extent %s",
               buffer->name, expr_text(s->arena, domain.min), expr_text(s->arena, domain.extent));
    require_unpinned(s, block);
    if (is_size)
        fix_size(s, block, block->block->axes.items[index],
                 fitting_int(s, "extent", arg[3].integer, domain.extent));
}

Value prim_bound(Schedule *s, Value *arg)
{
    const Stmt *block = sch_stmt(s, arg[0]);
    const Buffer *buffer = only_output(s, block);
    require_positive(s, "extent", arg[3].integer);
    if (func_has_param(s->state.func, buffer)) {
        bound_parameter(s, block, buffer, arg);
        return NONE;
    }
    const BoundedAxis axis = bounded_axis(s, block, buffer, arg[1].integer);
    const Expr *var = axis.loop->loop.var;
    compute_interval(s, &axis,
                     (Range){arg[2].kind == V_INT ? fitting_int(s, "min", arg[2].integer, var)
                                                  : axis.computed.min,
                             fitting_int(s, "extent", arg[3].integer, var)});
    return NONE;
}

static const Expr *round_up(Arena *arena, const Expr *e, const Expr *modulus)
{
    return expr_mul(arena, expr_ceildiv(arena, e, modulus), modulus);
}

Value prim_align_bounds(Schedule *s, Value *arg)
{
    Arena *arena = s->arena;
    const Stmt *block = sch_stmt(s, arg[0]);
    const BoundedAxis axis = bounded_axis(s, block, stored_output(s, block), arg[1].integer);
    require_positive(s, "modulus", arg[2].integer);
    const Expr *modulus = fitting_int(s, "modulus", arg[2].integer, axis.loop->loop.var);
    const int64_t remainder = floor_mod(arg[3].integer, modulus->value);
    const Expr *excess = simplify(
        sch_analyzer(s),
        expr_floormod(arena, expr_op_int(arena, OP_SUB, axis.computed.min, remainder), modulus));
    compute_interval(
        s, &axis,
        (Range){expr_sub(arena, axis.computed.min, excess),
                round_up(arena, expr_add(arena, excess, axis.computed.extent), modulus)});
    return NONE;
}

Value prim_align_extent(Schedule *s, Value *arg)
{
    const Stmt *block = sch_stmt(s, arg[0]);
    const BoundedAxis axis = bounded_axis(s, block, stored_output(s, block), arg[1].integer);
    require_positive(s, "modulus", arg[2].integer);
    const Expr *modulus = fitting_int(s, "modulus", arg[2].integer, axis.loop->loop.var);
    compute_interval(s, &axis,
                     (Range){axis.computed.min, round_up(s->arena, axis.computed.extent, modulus)});
    return NONE;
}
