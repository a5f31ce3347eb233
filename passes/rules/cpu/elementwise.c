/* A spatial stage: parallel outside, vectors inside; in square tiles if it transposes. */
#include "passes/rules/cpu/plan.h"

enum { MOST_TINY = 16, SIDE = 16, FEWEST_TILED_ROWS = 64 };

/* The axis along which the largest input is contiguous, if that is not `inner`; or -1. */
static int transposed_axis(Plan *p, const Block *block, int inner)
{
    if (!block->reads.count || axis_size(block, inner) < FEWEST_TILED_ROWS)
        return -1;
    const Expr *cell = first_cell(p->s->arena, largest_read(p, block));
    if (stride_along(cell, block->axes.items[inner].var) != STRIDE_FAR)
        return -1;
    for (int axis = 0; axis < inner; axis++)
        if (axis_size(block, axis) != 1 &&
            stride_along(cell, block->axes.items[axis].var) == STRIDE_ONE)
            return axis;
    return -1;
}

/* Each cache line of the input is used up while it is in the cache. Where its rows would evict each
 * other, fewer are read at once, and for longer. The last tile of a row may have a guard, and is
 * then set apart. */
static void transpose_in_tiles(Plan *p, Value block, int across, int inner)
{
    Schedule *s = p->s;
    const Block *b = block_of(s, block);
    const Values loops = loops_of(s, block);
    const int64_t size = axis_size(b, inner);
    const bool collides = way_stride(b, largest_read(p, b), inner) >= L1_WAY_BYTES / 2;
    const Value width =
        CHOOSE(s, p->run, collides ? SIDE / 2 : SIDE, SIDE / 4, SIDE / 2, SIDE, SIDE * 2L);
    const Value height =
        CHOOSE(s, p->run, int_min(collides ? SIDE * 4 : SIDE, expected_size(p, b, across)),
               SIDE / 4, SIDE / 2, SIDE, SIDE * 2L, SIDE * 4L);
    const Value *columns = SPLIT(s, loops.items[inner], NONE, width);
    const Value *rows = SPLIT(s, loops.items[across], NONE, height);
    Values outer = SLICE(Values, loops, 0, inner);
    UNSHARE(s->arena, outer);
    outer.items[across] = rows[0];
    reorder_loops(s, values_join(s, outer, VALUES(columns[0], rows[1], columns[1])));
    if (expected_points(p, b, ALL_AXES) >= PARALLEL_WORK)
        run_in_parallel(p,
                        values_join(s, outer, VALUES(size % width.integer ? ABSENT : columns[0])));
    vectorize_or_unroll(s, block, columns[1]);
    if (size % width.integer)
        cut_loop_last(p, columns[0], INTS(size / width.integer));
}

void schedule_elementwise(Plan *p, Value block)
{
    Schedule *s = p->s;
    const Block *b = block_of(s, block);
    const int inner = last_long_axis(b, AXIS_SPATIAL);
    if (inner < 0)
        return;
    const int across = transposed_axis(p, b, inner);
    if (across >= 0) {
        transpose_in_tiles(p, block, across, inner);
        return;
    }

    const int64_t work = expected_points(p, b, ALL_AXES);
    const bool is_static = axes_count(static_axes(b)) == b->axes.count;
    const Values loops = loops_of(s, block);
    const InnerLoop done = schedule_inner_loop(p, block, inner, loops.items[inner]);
    if (is_static && work < PARALLEL_WORK && done.is_vector)
        return;
    if (is_static && work <= MOST_TINY && has_vector_types(b) && TRY(s, vectorize, done.rest))
        return;
    const bool is_parallel = expected_points(p, b, axes_before(inner)) > 1
                                 ? run_in_parallel(p, SLICE(Values, loops, 0, inner))
                                 : is_present(done.rest) && TRY(s, parallel, done.rest);
    if (!is_parallel && !done.is_vector)
        refuse(s, NODES(sch_stmt(s, block)), "the loops of {0} cannot run in parallel");
}
