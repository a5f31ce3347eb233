/* Loops. A counter runs from 0, and the variable is a linear function of it, which makes a start, a
 * step and the reverse order free.
 *
 * A loop over threads is an ordinary loop unless its iterations exchange data; then it forks.
 * Within a loop over some axis, another over the same axis starts no threads: each does its own
 * share. In built code, all such loops have the extent of the launch. */
#include "ir/interp/compiler.h"

#include "ir/query.h"

#include <math.h>

typedef struct {
    const Stmt *stmt;
    int axis;           /* the thread axis that it opens, or -1 */
    bool is_concurrent; /* its iterations may run in any order */
    bool forks;
    Operand first, step; /* of the variable */
    Operand count;
} Plan;

static Operand ceildiv(Compiler *c, Operand a, Operand b)
{
    const Operand padded = operand_add(c, operand_add(c, a, b, 1), CONSTANT(1), -1);
    return compile_binary(c, OP_FLOORDIV, DT_INT64, padded, b);
}

static Operand multiply_add(Compiler *c, Operand a, Operand b, Operand addend)
{
    return compile_multiply_add(c, DT_INT64, a, b, addend);
}

static Plan plan_loop(Compiler *c, const Stmt *s)
{
    const Loop *loop = &s->loop;
    Plan plan = {.stmt = s, .axis = thread_axis(s), .step = CONSTANT(1)};
    plan.first = compile_expr(c, loop->min, 0);
    const Expr *launched =
        plan.axis >= 0 && s->kind == STMT_FOR ? c->place.launch[plan.axis] : NULL;
    plan.count = compile_expr(c, launched ? launched : loop->extent, 0);
    if (loop->step) {
        plan.step = compile_expr(c, loop->step, 0);
        plan.count = ceildiv(c, plan.count, plan.step);
    }
    if (plan.axis >= 0 && c->place.axes[plan.axis].is_open) {
        const OpenAxis outer = c->place.axes[plan.axis];
        const bool same = is_constant(plan.count) && is_constant(outer.extent) &&
                          plan.count.constant == outer.extent.constant;
        plan.first = multiply_add(c, outer.coordinate, plan.step, plan.first);
        plan.count =
            same ? CONSTANT(1)
                 : ceildiv(c, operand_add(c, plan.count, outer.coordinate, -1), outer.extent);
        plan.step = multiply_add(c, plan.step, outer.extent, CONSTANT(0));
        plan.axis = -1;
    } else if (operand_reached(c, plan.count).max <= 1) {
        plan.axis = -1;
    } else {
        plan.is_concurrent = loop->kind != LOOP_SERIAL && loop->kind != LOOP_UNROLLED &&
                             !(plan.axis >= FIRST_THREAD_AXIS && reduces_across(s));
    }
    return plan;
}

static void set_axis(Compiler *c, int axis, Operand coordinate)
{
    const int reg = in_register(c, coordinate);
    emit_code(c, (Instruction){I_SET_AXIS, .a = reg, .imm = axis});
}

/* Where threads interleave, the clock does not tell iterations apart. */
static Watch *start_watch(Compiler *c, const Plan *plan)
{
    if (!plan->is_concurrent || !c->mode.reversed || c->place.may_yield)
        return NULL;
    Watch *watch = NEW(c->arena, Watch);
    const bool is_virtual = plan->stmt->loop.kind == LOOP_THREAD;
    *watch = (Watch){.loop = plan->stmt,
                     .exempt = plan->axis >= 0 ? REACH_THREAD
                               : is_virtual    ? REACH_BLOCK
                                               : REACH_GLOBAL,
                     .outer = c->place.watch};
    emit_code(c, (Instruction){I_WATCH_LOOP, .watch = watch});
    c->place.watch = watch;
    return watch;
}

static void bind_iteration(Compiler *c, const Plan *plan, Operand counter)
{
    if (plan->is_concurrent && c->mode.reversed)
        counter = operand_add(c, operand_add(c, plan->count, CONSTANT(1), -1), counter, -1);
    enter_loop(c, plan->stmt, counter, CONSTANT(0));
    bind_scalar(c, plan->stmt->loop.var, multiply_add(c, counter, plan->step, plan->first));
    if (plan->axis >= 0) {
        c->place.axes[plan->axis] = (OpenAxis){true, counter, plan->count};
        set_axis(c, plan->axis, counter);
    }
}

void yield_if_needed(Compiler *c)
{
    if (c->place.may_yield)
        emit_code(c, (Instruction){.op = I_YIELD});
}

void count_iterations(Compiler *c, Reached count)
{
    c->place.trips *= fmax(count.min, 0);
    c->program->least_iterations += c->place.trips;
    c->place.most_trips *= count.max < CELL_LIMIT ? fmax(count.max, 0) : 1;
    c->program->most_iterations += c->place.most_trips;
}

static void compile_planned(Compiler *c, const Plan *plan, const Stmt *body)
{
    const Reached count = operand_reached(c, plan->count);
    const int top = new_label(c), end = c->place.break_label = new_label(c);
    const int next = c->place.continue_label = new_label(c), limit = in_register(c, plan->count);
    if (plan->forks)
        c->place.in_team = c->place.may_yield = true;
    Watch *watch = start_watch(c, plan);
    c->program->is_concurrent |= plan->is_concurrent;
    count_iterations(c, count);
    const VectorLoop *vector = plan->is_concurrent ? open_vector_loop(c, plan->stmt) : NULL;

    open_level(c);
    const Operand counter = new_register(c, reached_between(0, fmax(count.max - 1, 0)),
                                         operand_sources(c, plan->count));
    const int reg = in_register(c, counter);
    emit_code(c, (Instruction){plan->forks ? I_FORK : I_LOOP, reg, limit, .target = end});
    emit_label(c, top);
    if (watch)
        emit_code(c, (Instruction){I_WATCH_ITERATION, .watch = watch});
    bind_iteration(c, plan, counter);
    if (plan->forks)
        c->place.break_label = next;
    compile_stmt(c, body);
    emit_label(c, next);
    if (vector)
        close_lane(c, vector);
    if (!plan->forks)
        yield_if_needed(c);
    emit_code(c, (Instruction){plan->forks ? I_END : I_NEXT, reg, limit, .target = top});
    close_level(c);
    emit_label(c, end);
    if (vector)
        close_vector_loop(c, vector);
    if (plan->axis >= 0)
        set_axis(c, plan->axis, CONSTANT(-1));
}

/* A launch is a set, so in a directly nested one the block axes may come after the thread axes. */
static const Stmt *with_block_axis_first(Compiler *c, const Stmt *s)
{
    if (thread_axis(s) < FIRST_THREAD_AXIS)
        return s;
    const Stmt *inner = with_block_axis_first(c, s->loop.body);
    const int axis = thread_axis(inner);
    if (axis < 0 || axis >= FIRST_THREAD_AXIS || expr_uses(inner->loop.extent, s->loop.var) ||
        expr_uses(inner->loop.min, s->loop.var))
        return s;
    Stmt threads = *s, blocks = *inner;
    threads.loop.body = inner->loop.body;
    blocks.loop.body = stmt_new(c->arena, threads);
    return stmt_new(c->arena, blocks);
}

void compile_loop(Compiler *c, const Stmt *loop)
{
    if (compile_pipeline(c, loop))
        return;
    loop = with_block_axis_first(c, loop);
    const Expr *var = loop->loop.var;
    const int axis = thread_axis(loop);
    const bool launches = axis >= 0 && !c->place.in_kernel;
    if (launches) {
        emit_code(c, (Instruction){.op = I_NEW_KERNEL});
        c->place.in_kernel = true;
        if (!c->mode.as_written)
            choose_launch(c, loop);
    }
    if (axis >= 0)
        PUSH(c->arena, c->axis_vars[axis], var);
    const Operands *hidden = map_get(&c->variables, var);
    Plan plan = plan_loop(c, loop);
    plan.forks = plan.axis >= FIRST_THREAD_AXIS && count_exchanges(c, loop->loop.body) > 1;
    if (is_constant(plan.count) && plan.count.constant == 1 && loop->loop.kind == LOOP_THREAD) {
        bind_iteration(c, &plan, CONSTANT(0));
        compile_stmt(c, loop->loop.body);
    } else {
        compile_planned(c, &plan, loop->loop.body);
    }
    map_put(c->arena, &c->variables, var, hidden);
    if (launches)
        emit_code(c, (Instruction){.op = I_END_KERNEL});
}

void compile_while(Compiler *c, const Stmt *loop)
{
    const int top = new_label(c), end = c->place.break_label = new_label(c);
    const int next = c->place.continue_label = new_label(c), one = in_register(c, CONSTANT(1));
    c->place.trips = 0;
    open_level(c);
    emit_label(c, top);
    const int unused = in_register(c, new_register(c, ANY_VALUE, 0));
    emit_code(c, (Instruction){I_LOOP, unused, one, .target = end}); /* pays for the iteration */
    compile_jump_unless(c, loop->branch.condition, end);
    compile_stmt(c, loop->branch.then);
    emit_label(c, next);
    yield_if_needed(c);
    emit_code(c, (Instruction){I_JUMP, .target = top});
    close_level(c);
    emit_label(c, end);
}
