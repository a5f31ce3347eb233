/* Windows on planes whose rows are too short for vectors, or strided; and interpolations. Each lane
 * takes a plane of its own, which costs a transposing copy of the input and another of the output.
 *
 *     parallel over stacks of as many planes as a vector has lanes
 *         interleave the inputs' planes, through their padding
 *         for each few pixels, for each term: sums += weights * input, in vectors
 *         store the planes apart, through the epilogue */
#include "passes/rules/cpu/plan.h"

#include "ir/fold.h"
#include "ir/query.h"

/* The dimension of the region that the channel indexes, alone but for axes of one iteration. */
static int channel_dimension(Schedule *s, Value block, Region region, int channel)
{
    const Block *b = block_of(s, block);
    const AxisSet long_axes = axes_of_kind(b, AXIS_SPATIAL) | axes_of_kind(b, AXIS_REDUCE);
    EACH (i, region.ranges)
        if ((index_axes(b, region.ranges.items[i].min) & long_axes) == (AxisSet)1 << channel &&
            static_size(region.buffer->shape.items[i]) == axis_size(b, channel))
            return i;
    refuse(s, NODES(sch_stmt(s, block)), "%s lacks a plane for each of {0}", region.buffer->name);
}

/* [..., channel, ...]  =>  [..., channel // lanes, ..., channel % lanes] */
static void interleave_planes(Schedule *s, Value block, int dimension, int64_t lanes)
{
    const Block *b = block_of(s, block);
    const Exprs params = index_params(s->arena, b, b->writes.items[0].ranges.count);
    Exprs results = {0};
    EACH (i, params)
        PUSH(s->arena, results,
             i == dimension ? expr_op_int(s->arena, OP_FLOORDIV, params.items[i], lanes)
                            : params.items[i]);
    PUSH(s->arena, results, expr_op_int(s->arena, OP_FLOORMOD, params.items[dimension], lanes));
    DO(s, transform_layout, block, LIST(STR("write"), INT(0)), index_map_value(s, params, results));
}

static int64_t stack_height(const Plan *p, const Block *block)
{
    return int_min(plan_lanes(p, block), MOST_PLANES);
}

static void interleave_operand(Plan *p, Value block, int read, int channel, Value task)
{
    Schedule *s = p->s;
    const Block *b = block_of(s, block);
    const Region region = b->reads.items[read];
    const int dimension = channel_dimension(s, block, region, channel);
    const bool is_constant = plan_is_constant(p, region.buffer);
    const Value copy = DO(s, cache_read, block, INT(read), SCOPE(SCOPE_GLOBAL), LIST(block));
    plan_absorb_inputs(p, copy, NULL);
    if (is_constant)
        DO(s, annotate, copy, STR(ANNOTATION_PREPACK), BOOL(true));
    else
        produce_at(s, copy, task);
    interleave_planes(s, copy, dimension, stack_height(p, b));
    if (is_constant)
        return;
    const Values loops = loops_from(s, copy, dimension - region.ranges.count);
    reorder_loops(s, values_join(s, SLICE(Values, loops, 1, loops.count), VALUES(loops.items[0])));
    vectorize_or_unroll(s, copy, loops.items[0]);
}

/* Compilers make shuffles of a plain loop over the pixels, with the planes written out. */
void store_planes_apart(Schedule *s, Value writer, int channel)
{
    const Values loops = loops_from(s, writer, channel - block_of(s, writer)->axes.count);
    const Values pixels = SLICE(Values, loops, 1, loops.count);
    /* A guard on the lines must stay outside that loop. */
    const bool has_guard = !expr_is_int(block_of(s, writer)->predicate, 1);
    reorder_loops(s, values_join(s, has_guard ? pixels : VALUES(fuse_if_several(s, pixels)),
                                 VALUES(loops.items[0])));
    DO(s, unroll, loops.items[0]);
}

/* Interleaves the block's results, has the writer store them apart, and shares out the stacks. */
static void finish_stacks(Plan *p, Value block, const Block *original, int channel, Value writer,
                          Value task)
{
    Schedule *s = p->s;
    const int dimension = channel_dimension(s, block, original->writes.items[0], channel);
    interleave_planes(s, block, dimension, stack_height(p, original));
    store_planes_apart(s, writer, dimension);
    if (expected_points(p, original, ALL_AXES) >= PARALLEL_WORK)
        DO(s, parallel, task);
}

/* Of the largest input; or SYMBOLIC. */
static int64_t plane_cells(const Plan *p, const Block *block, int channel)
{
    const Region input = largest_read(p, block);
    int64_t cells = 1;
    for (int i = input.ranges.count - 1;
         i >= 0 && !axes_include(index_axes(block, input.ranges.items[i].min), channel); i--)
        cells = size_product(cells, static_size(input.buffer->shape.items[i]));
    return cells;
}

/* Whether the copies are repaid: the windows overlap, and they are long or the rows short. */
static bool repays_copies(Plan *p, const Block *block, int channel, int inner)
{
    const Region input = largest_read(p, block);
    const int64_t row = axis_size(block, inner), height = stack_height(p, block);
    const int64_t cells = plane_cells(p, block, channel);
    if (!axes_include(window_axes(block, input), inner) || cells == SYMBOLIC ||
        size_product(cells, height * (int64_t)sizeof(float)) > (int64_t)p->cpu.l2_kib * 1024 ||
        expected_points(p, block, ALL_AXES & ~axes_before(channel + 1)) <= cells)
        return false;
    const bool is_short =
        row < (is_dense_along(p->s->arena, block, inner) ? height : 2 * height) && row != height;
    return CHOOSE(p->s, p->run, is_short || has_long_window(p, block), false, true).integer;
}

void schedule_channels(Plan *p, Value block)
{
    Schedule *s = p->s;
    const Stmt *node = sch_stmt(s, block);
    const Block *b = node->block;
    const int inner = last_output_axis(s, block);
    if (!has_sliding_window(b) || !has_vector_types(b))
        refuse(s, NODES(node), "{0} is not one reduction over windows");
    const int channel = count_plane_axes(b, inner) - 1;
    const int64_t height = stack_height(p, b);
    if (channel < 0 ||
        axes_count(static_axes(b) & ~axes_before(channel)) != b->axes.count - channel ||
        axis_size(b, channel) % height != 0 || !repays_copies(p, b, channel, inner))
        refuse(s, NODES(node), "{0} is better taken by rows than across its planes");

    const Values loops = loops_of(s, block);
    const Values terms = loops_of_kind(s, loops, stage_kinds(s, block), 'R');
    const Value writer = DO(s, cache_write, block, INT(0), SCOPE(SCOPE_GLOBAL));
    plan_absorb_epilogue(p, writer);
    const Value *stacks = SPLIT(s, loops.items[channel], NONE, INT(height));
    const Value *pixels = SPLIT(s, loops.items[inner], NONE,
                                choose_divisor(p, axis_size(b, inner), WANTED_SUMS, WANTED_SUMS));
    const Values lines =
        values_join(s, SLICE(Values, loops, channel + 1, inner), VALUES(pixels[0]));
    reorder_loops(s, values_join(s, values_join(s, lines, terms), VALUES(pixels[1], stacks[1])));
    const Value task =
        fuse_if_several(s, values_join(s, SLICE(Values, loops, 0, channel), VALUES(stacks[0])));
    EACH (i, b->reads)
        if (axes_include(region_axes(b, b->reads.items[i]), channel))
            interleave_operand(p, block, i, channel, task);
    consume_at(s, writer, task);
    finish_stacks(p, block, b, channel, writer, task);
    vectorize_or_unroll(s, block, stacks[1]);
    DO(s, unroll, pixels[1]);
    plan_hoist_init(p, block, terms.items[0]);
}

/* An interpolation blends several loads for each output, which planes in the lanes do at once. */
void schedule_interpolation(Plan *p, Value block)
{
    Schedule *s = p->s;
    const Stmt *node = sch_stmt(s, block);
    const Block *b = node->block;
    const int inner = last_long_axis(b, AXIS_SPATIAL);
    const int channel =
        interpolates_rows(s->arena, b) ? __builtin_ctzll(resampled_axes(s->arena, b)) - 1 : -1;
    if (channel < 0 || !has_vector_types(b) ||
        axes_count(static_axes(b) & ~axes_before(channel)) != b->axes.count - channel ||
        axis_size(b, channel) % stack_height(p, b) != 0)
        refuse(s, NODES(node), "{0} is no interpolation within stacks of planes");
    const int64_t cells = plane_cells(p, b, channel), height = stack_height(p, b);
    if (cells == SYMBOLIC || expected_points(p, b, ALL_AXES & ~axes_before(channel + 1)) <= cells)
        refuse(s, NODES(node), "the planes of {0} do not repay a copy");

    const Values loops = loops_of(s, block);
    const Value writer = DO(s, cache_write, block, INT(0), SCOPE(SCOPE_GLOBAL));
    plan_absorb_epilogue(p, writer);
    const Value *stacks = SPLIT(s, loops.items[channel], NONE, INT(height));
    const Values pixels = SLICE(Values, loops, channel + 1, loops.count);
    reorder_loops(s, values_join(s, pixels, VALUES(stacks[1])));
    const Value task =
        fuse_if_several(s, values_join(s, SLICE(Values, loops, 0, channel), VALUES(stacks[0])));
    interleave_operand(p, block, 0, channel, task);
    consume_at(s, writer, inner > channel + 1 ? loops.items[inner - 1] : task);
    finish_stacks(p, block, b, channel, writer, task);
    vectorize_or_unroll(s, block, stacks[1]);
}
