/* The stages of a function on a CPU: their sizes, and what is left to do. */
#include "passes/rules/cpu/plan.h"

#include "passes/primitives/rfactor.h"
#include "passes/primitives/transform_layout.h"
#include "passes/schedule/scope.h"

static bool is_stage(Schedule *s, Value block)
{
    const Stmt *node = sch_stmt(s, block);
    const Block *b = node->block;
    return b->writes.count && has_own_loops(s, node) && !(b->body->holds & HAS_BLOCK) &&
           !(s->state.is_restaged && has_variables(b->body)) &&
           !strchr(stage_kinds(s, block), 'O') && (!b->init || is_reduction_block(s, node));
}

/* set_estimate speaks of a dimension of one block's output; every axis of that extent gains. */
static void note_estimates(Plan *p, const Stmt *block)
{
    if (!block->annotations.count || block->block->writes.count != 1)
        return;
    const Exprs shape = block->block->writes.items[0].buffer->shape;
    EACH (i, shape) {
        const Attr *note =
            attrs_find(block->annotations, text_numbered(p->s->arena, "halide.estimate.", i));
        Estimate estimate = {shape.items[i], 0};
        if (note && note->kind == ATTR_ARRAY && note->array.count == 2 &&
            attr_as_int(note->array.items[1], &estimate.size))
            PUSH(p->s->arena, p->estimates, estimate);
    }
}

static void add_block(Plan *p, Value block)
{
    Schedule *s = p->s;
    const ScheduleState before = s->state;
    put_axes_in_order(s, block);
    if (is_stage(s, block) && s->state.doubts == before.doubts) {
        plan_add_stage(p, block);
        return;
    }
    sch_restore(s, before);
    PUSH(s->arena, p->irregular, block);
}

static Plan with_blocks(Plan p)
{
    const Values all = top_blocks(p.s);
    EACH (i, all) {
        const Stmt *block = sch_stmt(p.s, all.items[i]);
        note_estimates(&p, block);
        p.keeps_order |= attrs_find(block->annotations, ANNOTATION_IN_ORDER) != NULL;
        add_block(&p, all.items[i]);
    }
    return p;
}

static bool is_regular(const Plan *p)
{
    EACH (i, p->stages.list) {
        const Stmt *block = sch_stmt(p->s, p->stages.list.items[i]);
        if (block->block->init ? block->block->body->kind == STMT_IF
                               : !is_complete_block(p->s, block))
            return false;
    }
    return !p->irregular.count;
}

Plan plan_open(Schedule *s, const RuleRun *run)
{
    Plan p = {s, run, .band = NULL};
    const char *name = target_string(s->target, "mcpu");
    if (!cpu_of_target(s->target, &p.cpu))
        sch_warn(s, "unknown-cpu", NO_NODES,
                 "the CPU '%s' is not in the table, so tiles are for %d registers of %d bits%s",
                 name, p.cpu.registers, p.cpu.vector_bits,
                 text_suggestion(s->arena, name, cpu_names(s->arena)));
    const bool is_bare = has_bare_loops(s->arena, s->state.func);
    if (is_bare)
        restage(s, run);
    const ScheduleState written = s->state;
    Plan found = with_blocks(p);
    if (!is_bare && !is_regular(&found)) {
        sch_restore(s, written);
        restage(s, run);
        found = with_blocks(p);
    }
    if (found.keeps_order && s->fast_math) {
        DO(s, allow_regrouping, NONE);
        found.keeps_order = false;
    }
    return found;
}

void plan_add_stage(Plan *p, Value block)
{
    handle_set_add(p->s->arena, &p->stages, block);
}

bool plan_is_pending(const Plan *p, Value block)
{
    return handle_set_has(p->stages, block) && !handle_set_has(p->done, block) &&
           sch_is_alive(p->s, block);
}

void plan_mark_done(Plan *p, Value block)
{
    handle_set_add(p->s->arena, &p->done, block);
}

typedef struct {
    Plan plan;
    void (*how)(Plan *, Value);
    Value block;
} Attempt;

static void require_no_doubts_since(Schedule *s, const ScheduleState *before)
{
    if (s->state.doubts + s->state.warnings.count > before->doubts + before->warnings.count)
        refuse(s, NO_NODES, "a step rests on an assumption");
}

/* No step could judge partial results that a guard leaves unset, so they are started on trial. */
static void try_guarded_parts(Schedule *s, const ScheduleState *before)
{
    const ScheduleState unfinished = s->state;
    finish_partial_results(s);
    s->state.doubts = unfinished.doubts;
    sch_require_harmless_since(s, before);
    require_no_doubts_since(s, before);
    sch_restore(s, unfinished);
}

static void run_attempt(Schedule *s, void *context)
{
    Attempt *attempt = context;
    const ScheduleState before = s->state;
    attempt->how(&attempt->plan, attempt->block);
    require_no_doubts_since(s, &before);
    if (s->scrutiny >= SCRUTINY_HARMLESS && s->state.has_guarded_parts && !before.has_guarded_parts)
        try_guarded_parts(s, &before);
    plan_mark_done(&attempt->plan, attempt->block);
}

bool plan_try(Plan *p, void (*how)(Plan *, Value), Value block)
{
    Attempt attempt = {*p, how, block};
    if (!sch_try(p->s, run_attempt, &attempt))
        return false;
    *p = attempt.plan;
    return true;
}

static void schedule_reduction(Plan *p, Value block)
{
    void (*const ways[])(Plan *, Value) = {schedule_total,   schedule_rows,       schedule_own_rows,
                                           schedule_columns, schedule_joint_rows, schedule_channels,
                                           schedule_windows};
    for (int i = 0; i < COUNT_OF(ways) && !plan_try(p, ways[i], block); i++)
        ;
}

static bool schedule_map(Plan *p, Value block)
{
    return (interpolates_rows(p->s->arena, block_of(p->s, block)) &&
            plan_try(p, schedule_interpolation, block)) ||
           plan_try(p, schedule_elementwise, block);
}

void plan_defer(Plan *p, LastSteps steps)
{
    UNSHARE(p->s->arena, steps.sizes);
    PUSH(p->s->arena, p->last_steps, steps);
}

static void hoist_init(Plan *p, const LastSteps *steps)
{
    DO(p->s, decompose_reduction, steps->block, steps->loop);
}

void plan_hoist_init(Plan *p, Value block, Value loop)
{
    plan_defer(p, (LastSteps){hoist_init, block, loop, .sizes = {0}});
}

typedef enum { OTHER_STEP, PLAIN_HOIST, GUARDED_HOIST } Urgency;

static Urgency urgency(const Plan *p, const LastSteps *steps)
{
    if (steps->take != hoist_init)
        return OTHER_STEP;
    return is_present(p->guarded_hoist) && steps->block.id == p->guarded_hoist.id ? GUARDED_HOIST
                                                                                  : PLAIN_HOIST;
}

void plan_hoist_guarded_now(Plan *p)
{
    for (int i = p->last_steps.count - 1; i >= 0 && is_present(p->guarded_hoist); i--)
        if (urgency(p, &p->last_steps.items[i]) == GUARDED_HOIST) {
            hoist_init(p, &p->last_steps.items[i]);
            REMOVE(p->s->arena, p->last_steps, i);
            break;
        }
    p->guarded_hoist = ABSENT;
}

typedef struct {
    Plan *plan;
    const LastSteps *steps;
} LastAttempt;

static void take_without_doubts(Schedule *s, void *context)
{
    const LastAttempt *attempt = context;
    const ScheduleState before = s->state;
    attempt->steps->take(attempt->plan, attempt->steps);
    require_no_doubts_since(s, &before);
}

/* All but the hoisting of an init only add speed, and are left out if they lack a proof. */
static void take_surely(Plan *p, const LastSteps *steps)
{
    if (steps->take == hoist_init)
        hoist_init(p, steps);
    else
        sch_try(p->s, take_without_doubts, &(LastAttempt){p, steps});
}

static void take_last_steps(Plan *p)
{
    for (int level = GUARDED_HOIST; level >= OTHER_STEP; level--)
        EACH (i, p->last_steps)
            if ((int)urgency(p, &p->last_steps.items[i]) == level)
                take_surely(p, &p->last_steps.items[i]);
}

void plan_finish(Plan *p)
{
    Schedule *s = p->s;
    const Values stages = p->stages.list;
    EACH (i, stages)
        if (plan_is_pending(p, stages.items[i]) && !stage_is_spatial(s, stages.items[i]))
            schedule_reduction(p, stages.items[i]);
    const Values rest = p->stages.list;
    EACH (i, rest) {
        const Value block = rest.items[i];
        if (plan_is_pending(p, block) && !(stage_is_spatial(s, block) && schedule_map(p, block)))
            plan_try(p, schedule_irregular, block);
    }
    EACH (i, p->irregular)
        plan_try(p, schedule_irregular, p->irregular.items[i]);
    take_last_steps(p);
    require_modest_stages(p);
}

int64_t plan_lanes(const Plan *p, const Block *block)
{
    const int bits = block->writes.count ? block->writes.items[0].buffer->dtype.bits : 0;
    return p->cpu.vector_bits / (bits > 32 ? 64 : 32);
}

int64_t expected_size(const Plan *p, const Block *block, int axis)
{
    int64_t size = axis_size(block, axis);
    EACH (i, p->estimates)
        if (size == SYMBOLIC &&
            p->estimates.items[i].extent == block->axes.items[axis].domain.extent)
            size = p->estimates.items[i].size;
    return size < 0 ? GUESSED_SIZE : size ? size : 1;
}

int64_t expected_points(const Plan *p, const Block *block, AxisSet axes)
{
    int64_t points = 1;
    EACH (i, block->axes)
        if (axes_include(axes, i))
            points = size_product(points, expected_size(p, block, i));
    return points;
}

Region largest_read(const Plan *p, const Block *block)
{
    Region largest = block->reads.items[0];
    EACH (i, block->reads)
        if (expected_points(p, block, region_axes(block, block->reads.items[i])) >
            expected_points(p, block, region_axes(block, largest)))
            largest = block->reads.items[i];
    return largest;
}

Value choose_divisor(Plan *p, int64_t size, int64_t limit, int64_t tuning_limit)
{
    Ints divisors = {0};
    for (int64_t divisor = 1; divisor <= tuning_limit && divisor <= size; divisor++)
        if (size % divisor == 0)
            PUSH(p->s->arena, divisors, divisor);
    return rule_choose(p->s, p->run, divisor_up_to(size, limit),
                       divisors.count > 1 ? divisors : (Ints){0});
}

Exprs index_params(Arena *arena, const Block *block, int rank)
{
    Exprs params = {0};
    for (int i = 0; i < rank; i++)
        PUSH(arena, params,
             expr_var(arena, text_numbered(arena, "i", i), lambda_index_type(block)));
    return params;
}

bool plan_is_constant(const Plan *p, const Buffer *operand)
{
    Schedule *s = p->s;
    const Func *func = s->state.func;
    bool is_listed = false;
    for (int i = 0; s->prepacks && i < func->params.count; i++)
        is_listed |= func->params.items[i].buffer == operand && func_lists_constant(func, i);
    EACH (i, operand->shape)
        is_listed &= operand->shape.items[i]->kind == EXPR_INT;
    return is_listed && !scope_writers(s, sch_root(s), operand).count &&
           scope_readers(s, sch_root(s), operand).count == 1;
}
