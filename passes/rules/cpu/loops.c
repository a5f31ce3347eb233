/* What to do with one loop: run it in parallel, in vectors, unrolled, or in parts.
 *
 * TVM runs a vector loop that has a guard lane by lane. So an extent that no vector divides keeps a
 * plain innermost loop, which LLVM vectorises with a tail of its own. */
#include "passes/rules/cpu/plan.h"

#include "ir/query.h"

enum {
    MOST_CUTS = 8,
    MOST_PHASES = 8,           /* that LLVM interleaves */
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
 * LLVM; but that keeps a short one in scalars, which gets vectors that divide the whole. Returns
 * the loop over the whole steps. */
static Value cut_into_vectors(Schedule *s, Value loop, int64_t width)
{
    const int64_t size = loop_size(s, loop), unit = power_dividing(size, width);
    if (unit < FEWEST_LANES || size % width >= width / 2) {
        const Value *parts =
            DO(s, loop_partition, loop, LIST(INT(size - size % width), NONE)).list.items;
        const Value *steps = SPLIT(s, parts[0], NONE, INT(width));
        TRY(s, vectorize, steps[1]);
        return steps[0];
    }
    const Value units = SPLIT(s, loop, NONE, INT(unit))[0];
    const Values parts =
        DO(s, loop_partition, units, LIST(INT((size - size % width) / unit), NONE)).list;
    const Value *steps = SPLIT(s, parts.items[0], NONE, INT(width / unit));
    EACH (i, parts) {
        const Value around = i ? parts.items[i] : steps[1];
        const Value lanes = loop_at(s, DO(s, get_child_blocks, around).list.items[0], -1);
        TRY(s, vectorize, i ? lanes : FUSE(s, around, lanes));
    }
    return steps[0];
}

static void vectorize_in_parts(Plan *p, const LastSteps *steps)
{
    Schedule *s = p->s;
    if (sch_is_alive(s, steps->loop) && sch_stmt(s, steps->loop)->loop.kind == LOOP_SERIAL)
        cut_into_vectors(s, steps->loop, steps->sizes.items[0]);
}

static void share_out_in_parts(Plan *p, const LastSteps *steps)
{
    TRY(p->s, parallel, cut_into_vectors(p->s, steps->loop, steps->sizes.items[0]));
}

static int64_t choose_step(Plan *p, const Block *block)
{
    return plan_lanes(p, block) *
           CHOOSE(p->s, p->run, MOST_VECTORS, 1, 2, MOST_VECTORS, 2L * MOST_VECTORS).integer;
}

static bool stores_booleans(const Stmt *s)
{
    return s->kind == STMT_STORE && s->store.value->dtype.code == TYPE_BOOL;
}

static bool suits_vectors(const Block *block)
{
    return has_vector_types(block) && !stmt_has(block->body, stores_booleans, NULL);
}

bool run_as_one_row(Plan *p, Value block, int inner)
{
    Schedule *s = p->s;
    const Block *b = block_of(s, block);
    Ints cuts;
    if (!suits_vectors(b) || !is_dense_along(s->arena, b, inner) ||
        branches_along(s->arena, b, inner, &cuts))
        return false;
    /* Of three fused loops, the indices do not always simplify to one. */
    const int first =
        (int)int_max(first_joint_axis(s->arena, b, inner, LONGEST_JOINT_ROW), inner - 1);
    if (expected_points(p, b, axes_before(first)) > 1)
        return false;
    const Value row = fuse_if_several(s, SLICE(Values, loops_of(s, block), first, inner + 1));
    const int64_t width = choose_step(p, b);
    if (loop_size(s, row) % width != 0) {
        plan_defer(p, (LastSteps){share_out_in_parts, block, row, .sizes = INTS(width)});
        return true;
    }
    const Value *steps = SPLIT(s, row, NONE, INT(width));
    DO(s, parallel, steps[0]);
    TRY(s, vectorize, steps[1]);
    return true;
}

static InnerLoop schedule_dense_loop(Plan *p, Value block, int axis, Value loop)
{
    Schedule *s = p->s;
    const Block *b = block_of(s, block);
    const int64_t size = loop_size(s, loop), lanes = plan_lanes(p, b);
    if (size > 1 && size <= MOST_VECTORS * lanes)
        return TRY(s, vectorize, loop) ? (InnerLoop){ABSENT, true} : (InnerLoop){loop, false};
    const int64_t most = choose_step(p, b), width = power_dividing(size, most);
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

/* Writes out the rows that a loop takes by turns. Compilers make vectors of the plain loop around
 * them, and shuffles of their stores. A step in which a test flips, or the row ends, runs apart. */
static InnerLoop unroll_phases(Plan *p, const Block *block, Value loop, int64_t phases, Ints cuts)
{
    Schedule *s = p->s;
    const int64_t size = loop_size(s, loop);
    PUSH(s->arena, cuts, size);
    Ints steps = {0};
    EACH (i, cuts)
        for (int64_t step = cuts.items[i] / phases; step <= ceil_quotient(cuts.items[i], phases);
             step++)
            if (step > (steps.count ? LAST(steps) : 0) && step * phases < size)
                PUSH(s->arena, steps, step);
    const Value *parts = SPLIT(s, loop, NONE, INT(phases));
    DO(s, unroll, parts[1]);
    /* LLVM would unroll a short loop, and with AVX-512 then scatter along the one around it. */
    if (!steps.count && size / phases <= 2 * plan_lanes(p, block) &&
        (block->reads.count == 1 || p->cpu.vector_bits >= 512) && TRY(s, vectorize, parts[0]))
        return (InnerLoop){ABSENT, true};
    cut_at_branches(p, parts[0], steps);
    return (InnerLoop){parts[0], false};
}

InnerLoop schedule_inner_loop(Plan *p, Value block, int axis, Value loop)
{
    Schedule *s = p->s;
    const Block *b = block_of(s, block);
    const int64_t size = loop_size(s, loop);
    Ints cuts;
    const bool branches = branches_along(s->arena, b, axis, &cuts);
    const int64_t phases =
        size == axis_size(b, axis) && suits_vectors(b) ? phases_along(s->arena, b, axis) : 1;
    if (phases > 1 && phases <= MOST_PHASES && packing_along(s->arena, b, axis) < MOST_PHASES &&
        size / phases >= (has_library_call(b) ? plan_lanes(p, b) / 2 : FEWEST_LANES))
        return unroll_phases(p, b, loop, phases, cuts);
    if (branches) {
        if (cuts.count && size > LAST(cuts))
            cut_at_branches(p, loop, cuts);
        return (InnerLoop){loop, false};
    }
    if (!suits_vectors(b))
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
