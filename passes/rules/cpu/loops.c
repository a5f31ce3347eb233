/* What to do with one loop: run it in parallel, in vectors, unrolled, or in parts.
 *
 * TVM runs a vector loop that has a guard lane by lane. So an extent that no vector divides keeps a
 * plain innermost loop, which LLVM vectorises with a tail of its own. */
#include "passes/rules/cpu/plan.h"

#include "ir/query.h"

enum {
    MOST_CUTS = 8,
    MOST_HOISTED_BRANCHES = 2, /* that compilers move out of a loop, so that it can be vectorised */
};

Value fuse_if_several(Schedule *s, Values loops)
{
    return loops.count == 1 ? loops.items[0] : fuse_loops(s, loops);
}

bool run_in_parallel(Plan *p, Values loops)
{
    Values rest = loops;
    while (rest.count && loop_size(p->s, rest.items[0]) == 1)
        rest = SLICE(Values, rest, 1, rest.count);
    return rest.count && TRY(p->s, parallel, fuse_if_several(p->s, rest));
}

void vectorize_or_unroll(Schedule *s, Value block, Value loop)
{
    if (!has_vector_types(block_of(s, block)) || !TRY(s, vectorize, loop))
        DO(s, unroll, loop);
}

void cut_loop(Plan *p, Value loop, Ints lengths)
{
    Schedule *s = p->s;
    if (!sch_is_alive(s, loop) || sch_stmt(s, loop)->loop.kind != LOOP_SERIAL)
        return;
    Values sizes = {0};
    EACH (i, lengths)
        PUSH(s->arena, sizes, INT(lengths.items[i]));
    PUSH(s->arena, sizes, NONE);
    /* Where the cut loop is itself an axis, TVM narrows that axis, and runs an init in each part.
     */
    const ScheduleState before = s->state;
    Value parts;
    if (!sch_try_do(s, I_split, VALUES(loop, LIST(NONE, INT(1))), &parts) ||
        !TRY(s, loop_partition, parts.list.items[0], LIST_FROM(sizes)))
        sch_restore(s, before);
}

static void take_cut(Plan *p, const LastSteps *steps)
{
    cut_loop(p, steps->loop, steps->sizes);
}

void cut_loop_last(Plan *p, Value loop, Ints sizes)
{
    plan_defer(p, (LastSteps){take_cut, ABSENT, loop, .sizes = sizes});
}

/* TVM follows the hint only on a loop of unknown length. */
void separate_last_step(Plan *p, Value steps)
{
    Schedule *s = p->s;
    const int64_t count = loop_size(s, steps);
    if (count == SYMBOLIC)
        DO(s, annotate, steps, STR("pragma_loop_partition_hint"), INT(1));
    else if (count > 1)
        cut_loop_last(p, steps, INTS(count - 1));
}

static void cut_at_branches(Plan *p, Value loop, Ints cuts)
{
    Ints sizes = {0};
    EACH (i, cuts)
        PUSH(p->s->arena, sizes, cuts.items[i] - (i ? cuts.items[i - 1] : 0));
    if (cuts.count && cuts.count <= MOST_CUTS)
        cut_loop_last(p, loop, sizes);
}

/* Steps of several vectors. TVM vectorises no loop that starts after 0, so the rest is left to
 * LLVM; but that keeps a short one in scalars, which gets vectors that divide the whole. */
static void vectorize_in_parts(Plan *p, const LastSteps *steps)
{
    Schedule *s = p->s;
    if (!sch_is_alive(s, steps->loop) || sch_stmt(s, steps->loop)->loop.kind != LOOP_SERIAL)
        return;
    const int64_t width = steps->sizes.items[0], size = loop_size(s, steps->loop);
    const int64_t unit = power_dividing(size, width);
    if (unit < FEWEST_LANES || size % width >= width / 2) {
        const Value *parts =
            DO(s, loop_partition, steps->loop, LIST(INT(size - size % width), NONE)).list.items;
        TRY(s, vectorize, SPLIT(s, parts[0], NONE, INT(width))[1]);
        return;
    }
    const Value units = SPLIT(s, steps->loop, NONE, INT(unit))[0];
    const Values parts =
        DO(s, loop_partition, units, LIST(INT((size - size % width) / unit), NONE)).list;
    EACH (i, parts) {
        const Value lanes = loop_at(s, DO(s, get_child_blocks, parts.items[i]).list.items[0], -1);
        TRY(s, vectorize,
            i ? lanes : FUSE(s, SPLIT(s, parts.items[0], NONE, INT(width / unit))[1], lanes));
    }
}

static InnerLoop schedule_dense_loop(Plan *p, Value block, int axis, Value loop)
{
    Schedule *s = p->s;
    const Block *b = block_of(s, block);
    const int64_t size = loop_size(s, loop), lanes = plan_lanes(p, b);
    if (size > 1 && size <= MOST_VECTORS * lanes)
        return TRY(s, vectorize, loop) ? (InnerLoop){ABSENT, true} : (InnerLoop){loop, false};
    const int64_t most =
        lanes * CHOOSE(s, p->run, MOST_VECTORS, 1, 2, MOST_VECTORS, 2L * MOST_VECTORS).integer;
    const int64_t width = power_dividing(size, most);
    /* The long chains of operations in a call overlap only if several vectors stand side by side.
     */
    if (width < most && size > most && has_library_call(b) &&
        expected_points(p, b, axes_before(axis)) > 1) {
        plan_defer(p, (LastSteps){vectorize_in_parts, block, loop, .sizes = INTS(most)});
        return (InnerLoop){loop, false};
    }
    if (width < lanes && size > most && count_branches(s->arena, b) > MOST_HOISTED_BRANCHES) {
        plan_defer(p, (LastSteps){vectorize_in_parts, block, loop,
                                  .sizes = INTS(power_dividing(size - size % lanes, most))});
        return (InnerLoop){loop, false};
    }
    if (width < lanes)
        return (InnerLoop){loop, false};
    const Value *parts = SPLIT(s, loop, NONE, INT(width));
    return (InnerLoop){parts[0], TRY(s, vectorize, parts[1])};
}

static bool stores_booleans(const Stmt *s)
{
    return s->kind == STMT_STORE && s->store.value->dtype.code == TYPE_BOOL;
}

InnerLoop schedule_inner_loop(Plan *p, Value block, int axis, Value loop)
{
    Schedule *s = p->s;
    const Block *b = block_of(s, block);
    const int64_t size = loop_size(s, loop);
    Ints cuts;
    if (branches_along(s->arena, b, axis, &cuts)) {
        if (cuts.count && size > LAST(cuts))
            cut_at_branches(p, loop, cuts);
        return (InnerLoop){loop, false};
    }
    if (!has_vector_types(b) || stmt_has(b->body, stores_booleans, NULL))
        return (InnerLoop){loop, false};
    if (is_dense_along(s->arena, b, axis))
        return schedule_dense_loop(p, block, axis, loop);
    const int64_t run = size == axis_size(b, axis) ? dense_run_along(s->arena, b, axis) : 1;
    if (run < FEWEST_LANES || run == size)
        return (InnerLoop){loop, false};
    const Value *runs = SPLIT(s, loop, NONE, INT(run));
    return (InnerLoop){runs[0], schedule_dense_loop(p, block, axis, runs[1]).is_vector};
}

int first_joined_axis(const Plan *p, const Block *block, int axis)
{
    return first_joint_axis(p->s->arena, block, axis,
                            plan_lanes(p, block) * (has_library_call(block) ? MOST_VECTORS : 1));
}

Value join_inner_loops(Plan *p, Value block, int axis, Values loops)
{
    const Block *b = block_of(p->s, block);
    const int first = first_joined_axis(p, b, axis);
    const int end = loops.count - (b->axes.count - 1 - axis);
    int count = 1;
    while (count <= axis - first && count < end &&
           loop_size(p->s, loops.items[end - count]) == axis_size(b, axis + 1 - count))
        count++;
    return fuse_if_several(p->s, SLICE(Values, loops, end - count, end));
}

void schedule_last_axis(Plan *p, Value block)
{
    const Block *b = block_of(p->s, block);
    const int inner = last_long_axis(b, AXIS_SPATIAL);
    if (inner >= 0)
        schedule_inner_loop(p, block, inner,
                            join_inner_loops(p, block, inner, loops_of(p->s, block)));
}
