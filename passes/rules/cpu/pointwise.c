/* A convolution whose window is one pixel is a matmul over all the pixels. With the image's axes
 * joined, its tiles run on from one line to the next, however short the lines are. So is any other
 * once its windows are copied, which on a tiny image costs less than packing the filter. The
 * groups of a convolution make a batch of such products. */
#include "passes/rules/cpu/panels.h"

#include "ir/fold.h"
#include "ir/query.h"

enum { PANEL_PIXELS = 16, MOST_COPIED_PIXELS = 64, AMPLE_PIXELS = 128 };

/* Three digits of an index do not join again once vectors have been cut from the last. */
static bool can_join_another(const Block *block, AxisSet pixels)
{
    if (axes_count(pixels) < 2)
        return true;
    const int64_t line = axis_size(block, last_long_axis(block, AXIS_SPATIAL));
    return line % FEWEST_LANES != 0 &&
           size_product(line, axis_size(block, __builtin_ctzll(pixels))) < AMPLE_PIXELS;
}

/* The long spatial axes that only this read has, if they end the output; none of `except`. */
static AxisSet pixel_axes(const Block *block, int read, AxisSet except)
{
    AxisSet own = region_axes(block, block->reads.items[read]) & ~except & static_axes(block) &
                  axes_of_kind(block, AXIS_SPATIAL);
    EACH (i, block->reads)
        if (i != read)
            own &= ~region_axes(block, block->reads.items[i]);
    AxisSet pixels = 0;
    for (int axis = last_long_axis(block, AXIS_SPATIAL);
         axis >= 0 && axes_include(own, axis) && can_join_another(block, pixels); axis--)
        pixels |= (AxisSet)1 << axis;
    return pixels;
}

/* Whether the pixels fill whole panels, and are fewer than the filters that every call would pack.
 */
static bool repays_copying_windows(const Plan *p, const Block *block, int read)
{
    const AxisSet filters =
        axes_of_kind(block, AXIS_SPATIAL) & ~region_axes(block, block->reads.items[read]);
    const int64_t pixels = expected_points(p, block, pixel_axes(block, read, 0));
    EACH (i, block->reads)
        if (plan_is_constant(p, block->reads.items[i].buffer))
            return false;
    return pixels % PANEL_PIXELS == 0 && pixels <= MOST_COPIED_PIXELS &&
           expected_points(p, block, ~filters & axes_of_kind(block, AXIS_SPATIAL)) <=
               expected_points(p, block, filters);
}

Value joining_map(Schedule *s, const Block *block, AxisSet axes, int rank)
{
    const Exprs params = index_params(s->arena, block, rank);
    Exprs results = {0};
    EACH (i, params)
        if (i && axes_include(axes, i - 1) && axes_include(axes, i))
            LAST(results) = expr_add(
                s->arena, expr_op_int(s->arena, OP_MUL, LAST(results), axis_size(block, i)),
                params.items[i]);
        else
            PUSH(s->arena, results, params.items[i]);
    return index_map_value(s, params, results);
}

/* If the read is an image of which each group of filters has its own channels: makes an axis of the
 * groups, which is then a batch. Windows on constant sizes need none if their groups fill vectors.
 */
static bool separate_groups(Plan *p, Value block, int read)
{
    Schedule *s = p->s;
    const Block *b = block_of(s, block);
    const Region image = b->reads.items[read];
    const AxisSet sliding = window_axes(b, image) & axes_of_kind(b, AXIS_SPATIAL);
    int axis = -1;
    int64_t group = 1;
    while (group == 1 && ++axis < b->axes.count)
        if (axes_include(sliding, axis))
            group = run_length(first_cell(s->arena, image), b->axes.items[axis].var);
    if (group == 1 || axis_size(b, axis) < group || axis_size(b, axis) % group != 0 ||
        (axes_count(sliding) > 1 && group % FEWEST_LANES == 0 && !(sliding & ~static_axes(b))))
        return false;
    const Exprs params = index_params(s->arena, b, b->axes.count);
    Exprs results = {0};
    PUSH_ALL(s->arena, results, SLICE(Exprs, params, 0, axis));
    PUSH(s->arena, results, expr_op_int(s->arena, OP_FLOORDIV, params.items[axis], group));
    PUSH(s->arena, results, expr_op_int(s->arena, OP_FLOORMOD, params.items[axis], group));
    PUSH_ALL(s->arena, results, SLICE(Exprs, params, axis + 1, params.count));
    DO(s, transform_block_layout, block, index_map_value(s, params, results));
    return true;
}

static bool join_pixels(Plan *p, Value block, int read)
{
    Schedule *s = p->s;
    const Block *b = block_of(s, block);
    const AxisSet windows = window_axes(b, b->reads.items[read]);
    const AxisSet pixels =
        pixel_axes(b, read, windows && repays_copying_windows(p, b, read) ? 0 : windows);
    if (axes_count(pixels) < 2 || plan_is_constant(p, b->reads.items[read].buffer))
        return false;
    DO(s, transform_block_layout, block, joining_map(s, b, pixels, b->axes.count));
    return true;
}

void recast_as_matmul(Plan *p, Value block)
{
    Schedule *s = p->s;
    EACH (i, block_of(s, block)->reads) {
        const bool is_grouped = separate_groups(p, block, i);
        const bool is_joined = join_pixels(p, block, i);
        if (!is_grouped && !is_joined)
            continue;
        const Value image = DO(s, reindex, block, LIST(STR("read"), INT(i)));
        if (is_joined)
            plan_add_stage(p, image);
        else /* which leaves its indices simplified, and free of the filter within a group */
            DO(s, compute_inline, image);
        /* The filter of a transposed convolution has the group in its channel, like a window. */
        for (int j = 0; is_grouped && j < block_of(s, block)->reads.count; j++)
            if (j != i && is_sliding_window(block_of(s, block), block_of(s, block)->reads.items[j]))
                plan_add_stage(p, DO(s, reindex, block, LIST(STR("read"), INT(j))));
        plan_add_stage(p, DO(s, reindex, block, LIST(STR("write"), INT(0))));
        return;
    }
}
