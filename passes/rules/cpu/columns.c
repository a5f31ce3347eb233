/* A long reduction down the columns of its input: a vector times a matrix, a sum over axis 0.
 *
 *     parallel over batches and strips of columns
 *         for each few terms, for each of a few rows, for each vector of the strip
 *             output += those terms
 *
 * The input is read once, in long runs, while the strip of the output stays in the L1 cache. */
#include "passes/rules/cpu/plan.h"

enum {
    FEWEST_TERMS = 16,
    JOINT_TERMS = 4,
    MOST_JOINT_ROWS = 8,
    STRIP_BYTES = 2048, /* a run that the hardware prefetches well */
};

/* Sorts the loops of a block into those outside the terms and those inside. */
typedef struct {
    Values batches, terms, rows;
} Roles;

static Roles assign_roles(Plan *p, const Block *block, Values loops, int inner)
{
    const AxisSet rows =
        axes_of_kind(block, AXIS_SPATIAL) & ~region_axes(block, largest_read(p, block));
    const bool joins_rows = expected_points(p, block, rows) <= MOST_JOINT_ROWS;
    Roles roles = {{0}, {0}, {0}};
    EACH (i, loops) {
        if (block->axes.items[i].kind == AXIS_REDUCE)
            PUSH(p->s->arena, roles.terms, loops.items[i]);
        else if (joins_rows && axes_include(rows, i))
            PUSH(p->s->arena, roles.rows, loops.items[i]);
        else if (i != inner)
            PUSH(p->s->arena, roles.batches, loops.items[i]);
    }
    return roles;
}

/* A whole number of vectors that divides the row, if one is near the wanted size. */
static Value choose_strip(Plan *p, int64_t size, int64_t lanes, int64_t wanted)
{
    Ints strips = {0};
    for (int64_t strip = lanes; strip <= 2 * wanted && strip < 2 * size; strip *= 2)
        PUSH(p->s->arena, strips, strip);
    int64_t strip = size % lanes ? 1 : divisor_up_to(size / lanes, 2 * wanted / lanes) * lanes;
    if (strip < wanted / 2)
        strip = wanted;
    return rule_choose(p->s, p->run, size <= 2 * wanted ? size : strip, strips);
}

/* The strips before the last have no guard left once they are a loop of their own. */
static void separate_last_strip(Plan *p, const LastSteps *steps)
{
    Schedule *s = p->s;
    const Value whole =
        DO(s, loop_partition, steps->loop, LIST(INT(loop_size(s, steps->loop) - 1), NONE))
            .list.items[0];
    TRY(s, parallel, whole);
}

void schedule_columns(Plan *p, Value block)
{
    Schedule *s = p->s;
    const Stmt *node = sch_stmt(s, block);
    const Block *b = node->block;
    const int inner = last_long_axis(b, AXIS_SPATIAL);
    if (inner < 0 || !b->init || !b->reads.count || has_sliding_window(b) ||
        expected_points(p, b, axes_of_kind(b, AXIS_REDUCE)) < FEWEST_TERMS ||
        !is_dense_along(s->arena, b, inner))
        refuse(s, NODES(node), "{0} does not reduce down long columns");
    const Values loops = loops_of(s, block);
    Roles roles = assign_roles(p, b, loops, inner);
    const int64_t size = axis_size(b, inner), lanes = plan_lanes(p, b);
    const bool has_batches = expected_points(p, b, axes_before(inner)) > MOST_JOINT_ROWS;

    Value column = loops.items[inner], strips = ABSENT;
    const int64_t wanted = STRIP_BYTES * 8 / p->cpu.vector_bits * lanes;
    const Value strip = size == SYMBOLIC ? INT(wanted) : choose_strip(p, size, lanes, wanted);
    if (size == SYMBOLIC ? !has_batches
                         : strip.integer < size && (size % strip.integer == 0 || !has_batches)) {
        const Value *parts = SPLIT(s, column, NONE, strip);
        strips = parts[0];
        column = parts[1];
    }
    const bool is_guarded = !expr_is_int(block_of(s, block)->predicate, 1);
    Value vectors = ABSENT;
    const int64_t length = loop_size(s, column);
    const bool is_vector =
        !is_guarded && length != SYMBOLIC &&
        (length % lanes == 0 || (length > 1 && power_dividing(length, lanes) == length));
    if (is_vector && length > lanes) {
        const Value *parts = SPLIT(s, column, NONE, INT(power_dividing(length, 4 * lanes)));
        vectors = parts[0];
        column = parts[1];
    }
    Value joint = ABSENT;
    const Value count =
        choose_divisor(p, loop_size(s, LAST(roles.terms)), JOINT_TERMS, 2 * JOINT_TERMS);
    if (count.integer > 1) {
        const Value *parts = SPLIT(s, LAST(roles.terms), NONE, count);
        LAST(roles.terms) = parts[0];
        joint = parts[1];
    }

    const Values outer = values_join(s, roles.batches, VALUES(strips));
    const Values inside = is_vector ? VALUES(vectors, joint, column) : VALUES(column, joint);
    reorder_loops(
        s, values_join(s, values_join(s, values_join(s, outer, roles.terms), roles.rows), inside));
    if (is_present(joint))
        DO(s, unroll, joint);
    if (is_vector)
        vectorize_or_unroll(s, block, column);
    if (is_guarded && size != SYMBOLIC)
        plan_defer(p, (LastSteps){separate_last_strip, block, strips, {0}});
    else if (!is_vector || expected_points(p, b, ALL_AXES) >= PARALLEL_WORK * lanes)
        run_in_parallel(p, outer);
    if (!(is_guarded && size != SYMBOLIC))
        plan_hoist_init(p, block, roles.terms.items[0]);
}
