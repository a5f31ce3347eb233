/* A convolution whose window is one pixel is a matmul over all the pixels. With the image's axes
 * joined, its tiles run on from one line to the next, however short the lines are. */
#include "passes/rules/cpu/panels.h"

#include "ir/fold.h"
#include "ir/query.h"

/* The long spatial axes that only this read has, if they end the output and have no window. */
static AxisSet pixel_axes(const Block *block, int read)
{
    const Region image = block->reads.items[read];
    AxisSet own = region_axes(block, image) & ~window_axes(block, image) & static_axes(block) &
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
        const AxisSet pixels = pixel_axes(b, i);
        if (axes_count(pixels) < 2 || plan_is_constant(p, b->reads.items[i].buffer))
            continue;
        DO(s, transform_block_layout, block, joining_map(s, b, pixels));
        plan_add_stage(p, DO(s, reindex, block, LIST(STR("read"), INT(i))));
        plan_add_stage(p, DO(s, reindex, block, LIST(STR("write"), INT(0))));
        return;
    }
}
