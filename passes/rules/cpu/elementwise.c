/* A spatial stage: parallel outside, vectors inside; in square tiles if it transposes. */
#include "passes/rules/cpu/plan.h"

enum { MOST_TINY = 16, SIDE = 16, FEWEST_TILED_ROWS = 64, JOINT_PLANES = 8, AMPLE_POINTS = 64 };
enum { FEWEST_TILES_ALONG = 8, HALF_THE_WAYS = 4 };

/* Whether so many rows of the region, along the axis, evict each other from the L1 cache. */
static bool rows_collide(const Plan *p, const Block *block, Region region, int axis, int64_t rows)
{
    return rows_in_one_set(p->s->arena, block, region, axis, rows) > HALF_THE_WAYS;
}

/* The axis along which the largest input is contiguous, if that is not `inner` and a cache line
 * would not last from one of its steps to the next; or -1. */
static int transposed_axis(Plan *p, const Block *block, int inner)
{
    Arena *arena = p->s->arena;
    if (!block->reads.count || expected_size(p, block, inner) < FEWEST_LANES)
        return -1;
    const Region input = largest_read(p, block);
    const Expr *cell = first_cell(arena, input);
    if (stride_in_block(arena, block, cell, inner) != STRIDE_FAR)
        return -1;
    const int64_t lasting_rows =
        rows_collide(p, block, input, inner, SIDE) ? SIDE / 2 : FEWEST_TILED_ROWS - 1;
    for (int axis = 0; axis < inner; axis++)
        if (axis_size(block, axis) != 1 && stride_in_block(arena, block, cell, axis) == STRIDE_ONE)
            return expected_points(p, block, ALL_AXES & ~axes_before(axis + 1)) > lasting_rows
                       ? axis
                       : -1;
    return -1;
}

typedef struct {
    int64_t width, height; /* the rows of the input, and of the output */
} Tile;

/* Where the input's rows would evict each other, fewer are read at once, and for longer. Where the
 * output's would, each is written for longer, as far as the input allows. Where both would, a tile
 * leaves few cache lines half used. */
static Tile usual_tile(const Plan *p, const Block *block, int across, int inner)
{
    const Region input = largest_read(p, block), output = block->writes.items[0];
    if (rows_collide(p, block, input, inner, SIDE))
        return rows_collide(p, block, output, across, SIDE / 2)    ? (Tile){SIDE, SIDE}
               : rows_collide(p, block, output, across, SIDE * 4L) ? (Tile){SIDE / 2, SIDE}
                                                                   : (Tile){SIDE / 2, SIDE * 4L};
    if (rows_collide(p, block, output, across, SIDE))
        return rows_collide(p, block, input, inner, SIDE * 4L) ? (Tile){SIDE * 2L, SIDE / 2}
                                                               : (Tile){SIDE * 4L, SIDE * 2L};
    const bool is_large = int_min(axis_size(block, inner), axis_size(block, across)) >=
                          2L * SIDE * FEWEST_TILES_ALONG;
    return is_large && !rows_collide(p, block, input, inner, SIDE * 2L)
               ? (Tile){SIDE * 2L, SIDE * 2L}
               : (Tile){SIDE, SIDE};
}

/* LLVM spills registers where it gathers more than SIDE lanes at once. */
static void vectorize_tile_row(Plan *p, Value block, Value row)
{
    Schedule *s = p->s;
    const int64_t width = loop_size(s, row), lanes = plan_lanes(p, block_of(s, block));
    if (width > SIDE && width % lanes == 0) {
        const Value *vectors = SPLIT(s, row, NONE, INT(lanes));
        DO(s, unroll, vectors[0]);
        row = vectors[1];
    }
    vectorize_or_unroll(s, block, row);
}

/* Each cache line of the input is used up while it is in the cache. The last tile of a row may have
 * a guard, and is then set apart. */
static void transpose_in_tiles(Plan *p, Value block, int across, int inner)
{
    Schedule *s = p->s;
    const Block *b = block_of(s, block);
    const Values loops = loops_of(s, block);
    const int64_t size = axis_size(b, inner);
    const Tile usual = usual_tile(p, b, across, inner);
    const Value width = CHOOSE(s, p->run, int_min(usual.width, expected_size(p, b, inner)),
                               SIDE / 4, SIDE / 2, SIDE, SIDE * 2L, SIDE * 4L);
    const Value height = CHOOSE(s, p->run, int_min(usual.height, expected_size(p, b, across)),
                                SIDE / 4, SIDE / 2, SIDE, SIDE * 2L, SIDE * 4L);
    const Value *columns = SPLIT(s, loops.items[inner], NONE, width);
    const Value *rows = SPLIT(s, loops.items[across], NONE, height);
    Values outer = SLICE(Values, loops, 0, inner);
    UNSHARE(s->arena, outer);
    outer.items[across] = rows[0];
    reorder_loops(s, values_join(s, outer, VALUES(columns[0], rows[1], columns[1])));
    const bool has_tail = size == SYMBOLIC || size % width.integer != 0;
    if (size == SYMBOLIC || expected_points(p, b, ALL_AXES) >= PARALLEL_WORK)
        run_in_parallel(p, values_join(s, outer, VALUES(has_tail ? ABSENT : columns[0])));
    vectorize_tile_row(p, block, columns[1]);
    if (has_tail)
        separate_last_step(p, columns[0]);
}

/* An index that is computed in floats costs more than its load, so several planes share it. False
 * if there are none. */
static bool resample_planes_together(Plan *p, Value block, int inner)
{
    Schedule *s = p->s;
    const Block *b = block_of(s, block);
    const AxisSet resampled = resampled_axes(s->arena, b);
    if (!axes_include(resampled, inner))
        return false;
    for (int axis = inner - 1; axis >= 0; axis--) {
        const int64_t planes = divisor_up_to(axis_size(b, axis), JOINT_PLANES);
        if (axes_include(resampled, axis) || planes == 1)
            continue;
        Values loops = loops_of(s, block);
        const Value *parts =
            SPLIT(s, loops.items[axis], NONE,
                  choose_divisor(p, axis_size(b, axis), planes, 2L * JOINT_PLANES));
        UNSHARE(s->arena, loops);
        loops.items[axis] = parts[0];
        reorder_loops(s, values_join(s, SLICE(Values, loops, axis, loops.count), VALUES(parts[1])));
        run_in_parallel(p, SLICE(Values, loops, 0, inner));
        DO(s, unroll, parts[1]);
        return true;
    }
    return false;
}

/* How many of the first `count` loops to fuse. Each iteration divides by the extents of the inner
 * ones, which takes as long as a few points, or dozens for a symbolic extent. */
static int count_fused_loops(const Plan *p, const Block *block, int count)
{
    for (; count > 1; count--) {
        const AxisSet symbolic = axes_before(count) & ~static_axes(block);
        const int last = symbolic ? 63 - __builtin_clzll(symbolic) : 0;
        const bool is_slow = expected_points(p, block, axes_before(last)) > 1;
        const bool can_spare = (is_slow && last < count - 1) ||
                               expected_points(p, block, axes_before(count - 1)) >= WANTED_TASKS;
        if (!can_spare || expected_points(p, block, ALL_AXES & ~axes_before(count)) >=
                              (is_slow ? AMPLE_POINTS : MOST_TINY))
            break;
    }
    return count;
}

void schedule_elementwise(Plan *p, Value block)
{
    Schedule *s = p->s;
    const Block *b = block_of(s, block);
    const int inner = last_long_axis(b, AXIS_SPATIAL);
    if (inner < 0 || resample_planes_together(p, block, inner))
        return;
    const int across = transposed_axis(p, b, inner);
    if (across >= 0) {
        transpose_in_tiles(p, block, across, inner);
        return;
    }

    const int64_t work = expected_points(p, b, ALL_AXES);
    const bool is_static = axes_count(static_axes(b)) == b->axes.count;
    if (is_static && work >= PARALLEL_WORK && has_library_call(b) &&
        axis_size(b, inner) % (MOST_VECTORS * plan_lanes(p, b)) != 0 &&
        run_as_one_row(p, block, inner))
        return;
    const Values loops = loops_of(s, block);
    const int first = first_joint_axis(s->arena, b, inner, plan_lanes(p, b));
    const InnerLoop done = schedule_inner_loop(
        p, block, inner, fuse_if_several(s, SLICE(Values, loops, first, inner + 1)));
    const bool is_sideline = p->done.list.count && work < PARALLEL_WORK / WANTED_TASKS;
    if (is_static && work < PARALLEL_WORK && (done.is_vector || is_sideline))
        return;
    if (is_static && work <= MOST_TINY && has_vector_types(b) && TRY(s, vectorize, done.rest))
        return;
    const int fused = count_fused_loops(p, b, first);
    const bool is_parallel = expected_points(p, b, axes_before(first)) > 1
                                 ? run_in_parallel(p, SLICE(Values, loops, 0, fused))
                                 : is_present(done.rest) && TRY(s, parallel, done.rest);
    if (!is_parallel && !done.is_vector)
        refuse(s, NODES(sch_stmt(s, block)), "the loops of {0} cannot run in parallel");
}
