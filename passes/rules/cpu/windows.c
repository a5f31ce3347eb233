/* Reductions in which each output has a few terms of its own: depthwise convolutions, poolings.
 * Each output, or each few vectors of them, is accumulated in registers and stored once. */
#include "passes/rules/cpu/plan.h"

#include "ir/query.h"
#include "passes/schedule/scope.h"

enum {
    MOST_UNROLLED_TERMS = 64,
    FEWEST_CHANNELS = 8,        /* that are worth a vector of their own */
    MOST_OVERLAPPED_TERMS = 16, /* past these, a CPU no longer overlaps one sum with the next */
};

static AxisSet sliding_axes(const Block *block)
{
    AxisSet sliding = 0;
    EACH (i, block->reads)
        sliding |= window_axes(block, block->reads.items[i]);
    return sliding;
}

/* A depthwise convolution that is written as a grouped one adds a reduce axis of one term to its
 * channel, which makes no window. */
int count_plane_axes(const Block *block, int inner)
{
    const AxisSet sliding = sliding_axes(block);
    int planes = inner;
    while (sliding & axes_before(planes))
        planes--;
    return planes;
}

bool has_long_window(const Plan *p, const Block *block)
{
    return has_sliding_window(block) &&
           expected_points(p, block, axes_of_kind(block, AXIS_REDUCE)) > MOST_OVERLAPPED_TERMS;
}

/* One loop over stacks of planes that fill half the L1 cache. With less, loads would stall on the
 * stores that have just padded the input. */
static Value stack_planes(Plan *p, const Block *block, Values planes)
{
    Schedule *s = p->s;
    int last = planes.count - 1;
    while (loop_size(s, planes.items[last]) == 1)
        last--;
    const int64_t cells =
        expected_points(p, block, axes_of_kind(block, AXIS_SPATIAL) & ~axes_before(planes.count));
    const int64_t fitting = (int64_t)p->cpu.l1_kib * 1024 / 2 / (int64_t)sizeof(float) / cells;
    const Value height = choose_divisor(p, loop_size(s, planes.items[last]), fitting, WANTED_TASKS);
    const Value stacks =
        height.integer > 1 ? SPLIT(s, planes.items[last], NONE, height)[0] : planes.items[last];
    return fuse_if_several(s, values_join(s, SLICE(Values, planes, 0, last), VALUES(stacks)));
}

/* Pads or prepares each input a few planes at a time, so that it is still in the cache. */
static void produce_inputs_at(Plan *p, Value block, Value plane)
{
    Schedule *s = p->s;
    const Regions reads = block_of(s, block)->reads;
    EACH (i, reads) {
        const Value producer = plan_producer(p, reads.items[i].buffer);
        if (!is_present(producer) || !is_sliding_window(block_of(s, block), reads.items[i]) ||
            !TRY(s, compute_at, producer, plane, BOOL(true)))
            continue;
        plan_mark_done(p, producer);
        schedule_last_axis(p, producer);
    }
}

/* Whether it has windows, and none slides along the last axis. */
static bool has_channels_last(const Block *block, int inner)
{
    const AxisSet sliding = sliding_axes(block);
    return sliding && !axes_include(sliding, inner);
}

/* With the channels last, a window's pixel is inside the image for all lanes or for none, and that
 * test costs less than a padded copy. */
static void inline_paddings(Plan *p, Value block)
{
    Schedule *s = p->s;
    const Block *b = block_of(s, block);
    EACH (i, b->reads) {
        const Value producer = plan_producer(p, b->reads.items[i].buffer);
        if (!is_present(producer) || !is_sliding_window(b, b->reads.items[i]) ||
            sch_consumers(s, sch_stmt(s, producer)).count != 1)
            continue;
        const Block *pad = block_of(s, producer);
        Ints cuts = {0};
        if (count_branches(s->arena, pad) == 1 && pad->reads.count == 1 &&
            !has_slow_arithmetic(pad) && !branches_along(s->arena, pad, pad->axes.count - 1, &cuts))
            TRY(s, compute_inline, producer);
    }
}

/* How many neighbouring outputs to take at once. With 1 and unrolled terms, LLVM vectorises the
 * loop over the outputs, which it does better than TVM for strides and odd lengths. */
static Value choose_width(Plan *p, const Block *block, int inner, bool unrolls_terms)
{
    const int64_t size = axis_size(block, inner), lanes = plan_lanes(p, block);
    const int64_t most = MOST_VECTORS * lanes;
    const bool is_dense = is_dense_along(p->s->arena, block, inner);
    int64_t width = power_dividing(size, most);
    const int64_t narrowest =
        has_channels_last(block, inner) ? int_min(lanes, FEWEST_CHANNELS) : lanes;
    if (!is_dense || (unrolls_terms && width < narrowest))
        width = 1;
    /* LLVM leaves a strided row scalar if it is shorter than a vector. */
    if (unrolls_terms && has_sliding_window(block) && !is_dense && size >= FEWEST_LANES &&
        size < lanes)
        width = size;
    if (has_long_window(p, block) && size >= lanes && size <= (is_dense ? most : 2 * lanes))
        width = size;
    Ints widths = {0};
    for (int64_t other = 1; other <= size && other <= 2 * most; other++)
        if (size % other == 0)
            PUSH(p->s->arena, widths, other);
    return rule_choose(p->s, p->run, width, widths);
}

/* How many rows to take at once, so that enough long sums run side by side. */
static Value choose_height(Plan *p, const Block *block, int inner, int64_t width)
{
    const int64_t lanes = plan_lanes(p, block);
    if (width < lanes || !has_long_window(p, block))
        return INT(1);
    const int64_t pieces = width / lanes + __builtin_popcountll((uint64_t)(width % lanes));
    return choose_divisor(p, axis_size(block, inner - 1), WANTED_SUMS / pieces, WANTED_SUMS);
}

/* Unrolls the innermost `count` of the terms. */
static void unroll_terms(Schedule *s, Values terms, int64_t count)
{
    EACH (i, terms)
        if (i >= terms.count - count && loop_size(s, terms.items[i]) > 1)
            DO(s, unroll, terms.items[i]);
}

static Value choose_unrolled_terms(Plan *p, Values terms)
{
    Ints counts = {0};
    PUSH(p->s->arena, counts, 0);
    int64_t product = 1;
    for (int i = terms.count - 1; i >= 0; i--) {
        product = size_product(product, loop_size(p->s, terms.items[i]));
        if (product != SYMBOLIC && product <= MOST_UNROLLED_TERMS)
            PUSH(p->s->arena, counts, terms.count - i);
    }
    return rule_choose(p->s, p->run, LAST(counts), counts);
}

/* Whether the epilogue is costly, and fills its steps only if its rows are joined; or would end in
 * scalars, as LLVM's loops over strided rows always do. */
static bool needs_whole_planes(Plan *p, const Block *writer, bool is_strided)
{
    const int inner = last_long_axis(writer, AXIS_SPATIAL);
    return has_slow_arithmetic(writer) && (first_joined_axis(p, writer, inner) < inner ||
                                           (is_strided && has_library_call(writer)));
}

/* Whether the channels are last, and those of one window would leave the L1 cache before the next
 * window reads them. A few vectors of them then go along a whole line. */
static bool has_many_channels(const Plan *p, const Block *block, int inner)
{
    const int64_t cells =
        expected_points(p, block, axes_of_kind(block, AXIS_REDUCE) | (AxisSet)1 << inner);
    return has_channels_last(block, inner) && axes_include(sliding_axes(block), inner - 1) &&
           (block->reads.count > 1 || has_long_window(p, block)) &&
           cells > (int64_t)p->cpu.l1_kib * 1024 / 4 / (int64_t)sizeof(float);
}

int last_output_axis(Schedule *s, Value block)
{
    const Stmt *node = sch_stmt(s, block);
    const Block *b = node->block;
    const int inner = last_long_axis(b, AXIS_SPATIAL);
    const char *kinds = stage_kinds(s, block);
    if (inner < 0 || !b->init || b->writes.count != 1 || !strchr(kinds, 'R'))
        refuse(s, NODES(node), "{0} is not one reduction with several outputs");
    if (strspn(kinds, "S") <= (size_t)inner)
        refuse(s, NODES(node), "{0} has a reduce loop outside a spatial one");
    return inner;
}

void schedule_windows(Plan *p, Value block)
{
    Schedule *s = p->s;
    const Block *b = block_of(s, block);
    const int inner = last_output_axis(s, block);
    const Values loops = loops_of(s, block);
    const Values terms = loops_of_kind(s, loops, stage_kinds(s, block), 'R');
    const int64_t unrolled = choose_unrolled_terms(p, terms).integer;
    const Value width = choose_width(p, b, inner, unrolled == terms.count);
    const int planes = count_plane_axes(b, inner);
    const Value height = planes < inner ? choose_height(p, b, inner, width.integer) : INT(1);

    const Value writer = DO(s, cache_write, block, INT(0), SCOPE(SCOPE_GLOBAL));
    plan_absorb_epilogue(p, writer);
    Value tile = loops.items[inner], vector = ABSENT;
    if (width.integer > 1) {
        const Value *parts = SPLIT(s, tile, NONE, width);
        tile = parts[0];
        vector = parts[1];
        reorder_loops(s, values_join(s, terms, VALUES(vector)));
    }
    if (is_present(vector) && inner > 1 && height.integer == 1 && has_many_channels(p, b, inner)) {
        REORDER(s, tile, loops.items[inner - 1]);
        const Value pixel = loops.items[inner - 1];
        loops.items[inner - 1] = tile;
        tile = pixel;
    }
    if (height.integer > 1) {
        const Value *rows = SPLIT(s, loops.items[inner - 1], NONE, height);
        loops.items[inner - 1] = rows[0];
        reorder_loops(s, values_join(s, values_join(s, VALUES(tile), terms), VALUES(rows[1])));
        DO(s, unroll, rows[1]);
    }

    const bool has_planes = expected_points(p, b, axes_before(planes)) > 1;
    const bool has_rows = expected_points(p, b, axes_before(inner)) > 1;
    const Values outer = SLICE(Values, loops, 0, has_planes ? planes : inner);
    const Value task =
        has_planes ? stack_planes(p, b, outer)
                   : fuse_if_several(s, has_rows ? outer : values_join(s, outer, VALUES(tile)));
    /* LLVM takes a choice between vectors of an odd length through memory. */
    if (is_present(vector) && is_power_of_two(width.integer) && has_channels_last(b, inner))
        inline_paddings(p, block);
    if (has_planes)
        produce_inputs_at(p, block, task);
    const bool stores_planes =
        has_planes &&
        needs_whole_planes(p, block_of(s, writer),
                           !is_present(vector) && !is_dense_along(s->arena, b, inner));
    consume_at(s, writer, has_rows && !stores_planes ? tile : task);
    if (expected_points(p, b, ALL_AXES) >= PARALLEL_WORK || !is_present(vector))
        DO(s, parallel, task);
    if (is_present(vector))
        vectorize_or_unroll(s, block, vector);
    if (stores_planes)
        schedule_last_axis(p, writer);
    else if (is_present(vector))
        vectorize_or_unroll(s, writer, loop_at(s, writer, inner - block_of(s, writer)->axes.count));
    unroll_terms(s, terms, unrolled);
    plan_hoist_init(p, block, terms.items[0]);
}
