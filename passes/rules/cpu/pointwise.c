/* A convolution whose window is one pixel is a matmul over all the pixels. With the image's axes
 * joined, its tiles run on from one line to the next, however short the lines are. So is any other
 * once its windows are copied, which on a tiny image costs less than packing the filter. */
#include "passes/rules/cpu/panels.h"

#include "ir/fold.h"
#include "ir/query.h"

enum { PANEL_PIXELS = 16, MOST_COPIED_PIXELS = 64 };

/* The long spatial axes that only this read has, if they end the output; none of `except`. */
static AxisSet pixel_axes(const Block *block, int read, AxisSet except)
{
    AxisSet own = region_axes(block, block->reads.items[read]) & ~except & static_axes(block) &
                  axes_of_kind(block, AXIS_SPATIAL);
    EACH (i, block->reads)
        if (i != read)
            own &= ~region_axes(block, block->reads.items[i]);
    AxisSet pixels = 0;
    for (int axis = last_long_axis(block, AXIS_SPATIAL); axis >= 0 && axes_include(own, axis);
         axis--)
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

static Value joining_map(Schedule *s, const Block *block, AxisSet pixels)
{
    const Exprs params = index_params(s->arena, block, block->axes.count);
    Exprs results = {0};
    EACH (i, params)
        if (i && axes_include(pixels, i - 1) && axes_include(pixels, i))
            LAST(results) = expr_add(
                s->arena, expr_op_int(s->arena, OP_MUL, LAST(results), axis_size(block, i)),
                params.items[i]);
        else
            PUSH(s->arena, results, params.items[i]);
    return index_map_value(s, params, results);
}

void join_pixels(Plan *p, Value block)
{
    Schedule *s = p->s;
    const Block *b = block_of(s, block);
    EACH (i, b->reads) {
        const AxisSet windows = window_axes(b, b->reads.items[i]);
        const AxisSet pixels =
            pixel_axes(b, i, windows && repays_copying_windows(p, b, i) ? 0 : windows);
        if (axes_count(pixels) < 2 || plan_is_constant(p, b->reads.items[i].buffer))
            continue;
        DO(s, transform_block_layout, block, joining_map(s, b, pixels));
        plan_add_stage(p, DO(s, reindex, block, LIST(STR("read"), INT(i))));
        plan_add_stage(p, DO(s, reindex, block, LIST(STR("write"), INT(0))));
        return;
    }
}
