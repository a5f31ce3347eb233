/* A product in register tiles: a few rows by a few vectors of columns, accumulated over the terms.
 *
 *     parallel over batches and groups of panels
 *         for each block of terms
 *             pack the group: the column operand, one contiguous panel for each tile's columns
 *             for each tile of rows, for each panel
 *                 for each term: tile += broadcast(row operand) * panel
 *         store the tiles, through the epilogue; each at once, if there is only one block
 *
 * The group stays in the L2 cache and the tile's rows in L1. Where the groups are too few to share
 * out, all are packed first, and the tasks are bands of rows. */
#include "passes/rules/cpu/panels.h"

enum {
    TASK_STEPS = 16384, /* vector multiply-adds that dwarf the cost of starting a task */
    MOST_UNROLLED_TERMS = 4,
    FEWEST_TERMS_IN_RUN = 16,
    AMPLE_TERMS_IN_RUN = 128,
    LONGEST_BURST_BITS = 16 * 512, /* prefetched at once */
    STREAM_BITS = 4096 * 8,        /* a run that the hardware prefetches well */
};

/* The block's loops, from the outside in. */
typedef struct {
    Values tasks;
    TermBlock blocks;
    Value term_block; /* or ABSENT */
    Values row_tiles;
    Value panel;
    Value line; /* all rows along the last axis, where they are yet to be cut into tiles */
    Values terms;
    Value row, vector, lane;
    Value depth;         /* the terms of one dot product, or ABSENT */
    bool has_all_panels; /* in one group */
    bool packs_first;
    bool unrolls_terms; /* the last of them */
} TileLoops;

/* How many bands to make of a loop over rows, whose iterations each take `steps`. */
static Value choose_bands(Plan *p, int64_t size, int64_t steps, int64_t missing)
{
    int64_t bands = missing;
    while (bands < 4 * missing && bands < size && size % bands != 0)
        bands++;
    const int64_t affordable = size_product(size, steps) / TASK_STEPS;
    if (size % bands != 0 && steps >= TASK_STEPS)
        bands = size;
    return choose_divisor(p, size, bands < affordable ? bands : affordable, WANTED_TASKS);
}

static int64_t term_count(const Plan *p, const Block *block)
{
    return expected_points(p, block, axes_of_kind(block, AXIS_REDUCE));
}

/* The panels that fill half the L2 cache; or a run of an operand that is read in place. */
static int64_t fitting_panels(const Plan *p, const Tiling *t, int64_t terms)
{
    const int64_t bits = t->vectors.integer * p->cpu.vector_bits;
    return t->streams ? STREAM_BITS / bits
                      : (int64_t)p->cpu.l2_kib * 1024 / 2 / size_product(terms, bits / 8);
}

/* Makes tasks of groups of panels. Returns the number of tasks. */
static int64_t group_panels(Plan *p, const Block *original, const Tiling *t, int64_t terms,
                            TileLoops *l)
{
    Schedule *s = p->s;
    const int64_t across = expected_size(p, original, t->column);
    const int64_t panels = ceil_quotient(across, tile_width(t)), known = loop_size(s, l->panel);
    const int64_t batches =
        expected_points(p, original, axes_of_kind(original, AXIS_SPATIAL) & ~t->row_axes) / across;
    const int64_t fitting = fitting_panels(p, t, terms);
    const int64_t spare = size_product(batches, panels) / FEWEST_TASKS;

    /* Then the rows are read only once, and can be stored whole. */
    const int64_t row_tiles = expected_points(p, original, t->row_axes) / t->rows.integer;
    l->has_all_panels =
        p->band || ((known != SYMBOLIC || batches >= FEWEST_TASKS) && panels <= fitting &&
                    l->row_tiles.count && !is_present(l->term_block) &&
                    size_product(batches, row_tiles) >= WANTED_TASKS &&
                    (pads_columns(original, t) || spare >= panels || spare < 2));
    if (l->has_all_panels)
        return batches;

    /* A convolution's block of terms fills its share of the L1 cache with one panel. */
    const bool is_blocked = is_present(l->term_block);
    const int64_t most = t->streams || (is_blocked && !t->rows_slide) ? fitting
                         : is_blocked && t->rows_overlap              ? 1
                                                         : int_min(fitting, int_max(spare, 1));
    int64_t usual = divisor_up_to(known, most);
    if (usual * 3 <= most) /* a group that is somewhat too large beats one that is far too small */
        usual = divisor_up_to(known, t->streams ? known : most * 2);
    const Value group = choose_divisor(p, known, usual, int_max(usual, WANTED_TASKS));
    const Value *groups = SPLIT(s, l->panel, NONE, group);
    PUSH(s->arena, l->tasks, groups[0]);
    l->panel = groups[1];
    return size_product(batches, ceil_quotient(panels, group.integer));
}

/* Multiplies the tasks by cutting the outermost loop over rows into bands. */
static void band_rows(Plan *p, const Block *original, const Tiling *t, TileLoops *l, int64_t tasks)
{
    Schedule *s = p->s;
    Value band = l->row_tiles.items[0], rest = ABSENT;
    const int64_t size = loop_size(s, band);
    if (size == SYMBOLIC) {
        /* Any split would need a guard, so each iteration is a band, if it is long enough. */
        if (size_product(term_count(p, original), t->rows.integer * t->vectors.integer) <
            TASK_STEPS / 4)
            return;
    } else {
        const int64_t steps = expected_points(p, original, ALL_AXES) / t->lanes / tasks / size;
        const Value bands = choose_bands(p, size, steps, ceil_quotient(WANTED_TASKS, tasks));
        if (bands.integer == 1)
            return;
        const Value *parts = SPLIT(s, band, bands, NONE);
        band = parts[0];
        rest = parts[1];
    }
    PUSH(s->arena, l->tasks, band);
    l->row_tiles = values_join(s, VALUES(rest), SLICE(Values, l->row_tiles, 1, l->row_tiles.count));
    l->packs_first = true;
}

static TileLoops split_loops(Plan *p, Value block, const Block *original, const Tiling *t)
{
    Schedule *s = p->s;
    const Values loops = loops_of(s, block);
    const TermBlock blocks = choose_term_block(p, original, t);
    TileLoops l = {.blocks = blocks, .panel = ABSENT};
    EACH (i, loops) {
        if (i == blocks.axis) {
            const Value *parts = SPLIT(s, loops.items[i], NONE, blocks.size);
            l.term_block = parts[0];
            PUSH(s->arena, l.terms, parts[1]);
        } else if (i == t->first_term) {
            l.terms = values_join(s, VALUES(loops.items[i]), l.terms);
        } else if (original->axes.items[i].kind == AXIS_REDUCE) {
            PUSH(s->arena, l.terms, loops.items[i]);
        } else if (i == t->row && row_tail(original, t) == TAIL_SHORTER) {
            l.line = loops.items[i];
        } else if (i == t->row) {
            const Value *parts = SPLIT(s, loops.items[i], NONE, t->rows);
            PUSH(s->arena, l.row_tiles, parts[0]);
            l.row = parts[1];
        } else if (axes_include(t->row_axes, i)) {
            PUSH(s->arena, l.row_tiles, loops.items[i]);
        } else if (i != t->column) {
            PUSH(s->arena, l.tasks, loops.items[i]);
        }
    }
    if (!l.terms.count)
        refuse(s, NODES(sch_stmt(s, block)), "{0} has no reduce axis");
    if (t->dot.intrinsic) {
        const Value *parts = SPLIT(s, LAST(l.terms), NONE, INT(DOT_TERMS));
        LAST(l.terms) = parts[0];
        l.depth = parts[1];
    }
    const Value *column = SPLIT(s, loops.items[t->column], NONE, t->vectors, INT(t->lanes));
    l.panel = column[0];
    l.vector = column[1];
    l.lane = column[2];
    const int64_t tasks = group_panels(p, original, t, blocks.terms, &l);
    if (p->band)
        l.packs_first = p->band->packs_first = tasks < FEWEST_TASKS;
    else if (l.row_tiles.count && tasks > 0 && !is_present(l.term_block) &&
             (tasks < FEWEST_TASKS || p->run->tuning))
        band_rows(p, original, t, &l, tasks);

    const Value unrolled = choose_divisor(p, loop_size(s, LAST(l.terms)), 1, MOST_UNROLLED_TERMS);
    if (unrolled.integer > 1) {
        const Value *parts = SPLIT(s, LAST(l.terms), NONE, unrolled);
        LAST(l.terms) = parts[0];
        PUSH(s->arena, l.terms, parts[1]);
        l.unrolls_terms = true;
    }
    return l;
}

/* A part of a line has the loops: rows, terms, vectors; and lanes, unless it is tensorized. */
static Value tile_part(Schedule *s, Value part, int64_t rows, bool has_lanes)
{
    const Value block = DO(s, get_child_blocks, part).list.items[0];
    const Values loops = loops_of(s, block);
    const Values terms =
        SLICE(Values, loops, values_find(loops, part) + 1, loops.count - 1 - has_lanes);
    const Value row = loop_size(s, part) > rows ? SPLIT(s, part, NONE, INT(rows))[1] : part;
    reorder_loops(s, values_join(s, terms, VALUES(row)));
    DO(s, unroll, row);
    if (block_of(s, block)->init)
        DO(s, decompose_reduction, block, terms.items[0]);
    return terms.items[0];
}

Value cut_into_tiles(Schedule *s, Value line, int64_t rows, bool has_lanes)
{
    const LineCut cut = cut_line(loop_size(s, line), rows);
    if (!cut.shorter[0])
        return tile_part(s, line, rows, has_lanes);
    Values sizes = {0};
    if (cut.whole)
        PUSH(s->arena, sizes, INT(cut.whole * rows));
    if (cut.shorter[1])
        PUSH(s->arena, sizes, INT(cut.shorter[0]));
    PUSH(s->arena, sizes, NONE);
    const Values parts = DO(s, loop_partition, line, LIST_FROM(sizes)).list;
    const Value terms = tile_part(s, parts.items[0], rows, has_lanes);
    for (int i = 1; i < parts.count; i++)
        tile_part(s, parts.items[i], rows, has_lanes);
    return terms;
}

static void cut_line_into_tiles(Plan *p, const LastSteps *steps)
{
    cut_into_tiles(p->s, steps->loop, steps->sizes.items[0], is_present(steps->inner));
}

void prefetch_weights(Plan *p, const LastSteps *steps)
{
    Schedule *s = p->s;
    const Value packer = steps->block;
    if (sch_is_alive(s, steps->loop) && sch_is_alive(s, steps->inner) && sch_is_alive(s, packer) &&
        attrs_find(sch_stmt(s, packer)->annotations, ANNOTATION_PREPACK) &&
        loop_size(s, steps->loop) > 1)
        TRY(s, prefetch_over, STR(block_of(s, packer)->writes.items[0].buffer->name), steps->loop,
            steps->inner);
}

/* The loop whose iterations give the hints. A long burst of them would stall, so a tile that has
 * many gives them between runs of its terms; but TVM stores a large tile after each run. */
static Value hinting_loop(Plan *p, const Block *original, const Tiling *t, TileLoops *l)
{
    const int64_t row_tiles =
        ceil_quotient(expected_points(p, original, t->row_axes), t->rows.integer);
    const int64_t term_bits = t->vectors.integer * p->cpu.vector_bits;
    const int64_t longest = size_product(row_tiles, LONGEST_BURST_BITS) / term_bits;
    const int64_t size = loop_size(p->s, l->terms.items[0]);
    if (is_present(l->line) || size < 2 || l->blocks.terms <= longest)
        return l->panel;
    const int64_t wanted = int_max(longest / 4, int_min(longest, AMPLE_TERMS_IN_RUN));
    const int64_t within = int_max(l->blocks.terms / size, 1);
    const int64_t run = divisor_up_to(size, int_max(wanted / within, 1));
    if (run * within < FEWEST_TERMS_IN_RUN)
        return l->panel;
    if (run > 1)
        l->terms.items[0] = SPLIT(p->s, l->terms.items[0], NONE, INT(run))[0];
    return l->terms.items[0];
}

static void plan_prefetch(Plan *p, const Block *original, const Tiling *t, TileLoops *l,
                          Value packer)
{
    const bool by_blocks = is_present(l->term_block) && loop_size(p->s, l->panel) == 1;
    plan_defer(p, (LastSteps){prefetch_weights, packer, by_blocks ? l->term_block : LAST(l->tasks),
                              .inner = hinting_loop(p, original, t, l)});
}

/* Whether the sums for one line of an image stay in the L1 cache until all are done. */
static bool line_fits(const Plan *p, const Block *original, const Tiling *t, const TileLoops *l)
{
    const int64_t panels = loop_size(p->s, l->panel);
    const int64_t vectors =
        size_product(size_product(axis_size(original, t->row), panels), t->vectors.integer);
    return vectors != SYMBOLIC &&
           vectors <= (int64_t)p->cpu.l1_kib * 1024 / 2 * 8 / p->cpu.vector_bits;
}

static void store_each_tile(Plan *p, const TileLoops *l, Value writer)
{
    consume_at(p->s, writer, l->panel);
    schedule_last_axis(p, writer);
}

/* Whether a tile should be summed in a buffer of its own, and then join its row. Compilers keep it
 * out of registers among rows of unknown length, and store it needlessly on the heap. */
static bool sums_tile_apart(const Plan *p, const Block *original, const Tiling *t)
{
    return !t->dot.intrinsic &&
           (axis_size(original, t->column) == SYMBOLIC || tile_fits_stack(&p->cpu, t));
}

/* Whether the writer's short rows would run on along the columns, which are yet to be moved last in
 * the accumulators. */
static bool joins_columns(const Plan *p, const Block *writer, const Tiling *t)
{
    const int inner = last_long_axis(writer, AXIS_SPATIAL);
    return inner > t->column && axis_size(writer, inner) < plan_lanes(p, writer) &&
           first_joined_axis(p, writer, inner) <= t->column;
}

/* Stores finished tiles in the order of the output: each at once, by rows, or by tasks. Whole rows
 * need no guard between lanes, which costs much where stores have no masks; in them more vectors of
 * a costly epilogue overlap; and a line of an image, or a task, fills the vectors of a transposing
 * store. Where a guard differs by lane the loops stay plain, since LLVM then masks them. */
static void store_tiles(Plan *p, Value block, const Block *original, const Tiling *t,
                        const TileLoops *l, Value writer)
{
    Schedule *s = p->s;
    const bool transposes = t->column != last_long_axis(original, AXIS_SPATIAL);
    const bool splits_vector =
        !transposes && pads_columns(original, t) && axis_size(original, t->column) % t->lanes != 0;
    const bool spares_guard = splits_vector && l->has_all_panels && p->cpu.vector_bits < 512;
    const bool has_lines =
        transposes && t->rows_slide && l->row_tiles.count > 1 && line_fits(p, original, t, l);
    const bool is_blocked = is_present(l->term_block);
    const bool stores_task = transposes && !t->rows_slide && !l->has_all_panels &&
                             has_slow_arithmetic(block_of(s, writer));
    const bool stores_rows =
        l->row_tiles.count && !is_present(l->line) && !is_blocked && !stores_task &&
        CHOOSE(s, p->run, spares_guard || has_lines || has_library_call(block_of(s, writer)), false,
               true)
            .integer;
    consume_at(s, writer,
               is_blocked || stores_task ? LAST(l->tasks)
               : stores_rows             ? l->row_tiles.items[l->row_tiles.count - 1 - has_lines]
                                         : l->panel);
    /* A load that is wider than the tile's stores would stall. */
    const bool is_narrow = !t->group && t->lanes < plan_lanes(p, original);
    if (transposes ? joins_columns(p, block_of(s, writer), t) : is_narrow)
        vectorize_or_unroll(s, writer, loop_at(s, writer, -1));
    else if (!splits_vector || (stores_rows && l->has_all_panels))
        schedule_last_axis(p, writer);
    if (!stores_rows || transposes)
        return;
    if (l->has_all_panels && axis_size(original, t->column) == SYMBOLIC)
        separate_last_step(p, loop_at(s, writer, -1));
    if (sums_tile_apart(p, original, t))
        store_each_tile(p, l, DO(s, cache_write, block, INT(0), SCOPE(SCOPE_GLOBAL)));
}

/* Places the packing, the stores and the stages that make the rows. */
static void place_copies(Plan *p, Value block, const Block *original, const Tiling *t,
                         const TileLoops *l, const Copies *copies)
{
    Schedule *s = p->s;
    const Value task = l->tasks.count ? LAST(l->tasks) : ABSENT;
    const bool is_blocked = is_present(l->term_block);
    EACH (i, copies->packers)
        pack_panels(p, block, t, l->blocks, copies->packers.items[i],
                    l->packs_first ? ABSENT
                    : is_blocked   ? l->term_block
                                   : task,
                    l->has_all_panels);
    if (copies->keeps_padding)
        store_each_tile(p, l, copies->writer);
    else
        store_tiles(p, block, original, t, l, copies->writer);
    lay_out_accumulators(s, block, t);
    const Values bands = values_join(s, VALUES(task), l->row_tiles);
    const bool overlaps =
        t->columns_slide || (t->rows_slide && row_tail(original, t) != TAIL_PADDED);
    EACH (i, copies->unpacked)
        prepare_rows(p, copies->unpacked.items[i],
                     l->has_all_panels && !overlaps ? LAST(bands) : ABSENT);
}

void schedule_tiles(Plan *p, Value block)
{
    Schedule *s = p->s;
    if (!p->band)
        recast_as_matmul(p, block);
    const Block *original = block_of(s, block);
    const bool is_scores = p->band && !is_present(p->band->height);
    const Tiling t = choose_tiling(p, block);
    const Copies copies = make_copies(p, block, &t, is_scores);
    TileLoops l = split_loops(p, block, original, &t);
    Values order = values_join(s, values_join(s, l.tasks, VALUES(l.term_block)), l.row_tiles);
    order = values_join(s, values_join(s, order, VALUES(l.panel, l.line)), l.terms);
    reorder_loops(s, values_join(s, order, VALUES(l.row, l.vector, l.lane, l.depth)));
    place_copies(p, block, original, &t, &l, &copies);

    if (t.is_constant && !l.has_all_panels && !l.packs_first && copies.packers.count)
        plan_prefetch(p, original, &t, &l, copies.packers.items[0]);
    if (p->band)
        band_add_nest(p, l.tasks, l.row_tiles.items[0]);
    else if (expected_points(p, original, ALL_AXES) >= PARALLEL_WORK * t.lanes)
        run_in_parallel(p, l.tasks);
    if (l.unrolls_terms)
        DO(s, unroll, LAST(l.terms));
    DO(s, unroll, l.vector);
    if (t.dot.intrinsic) {
        block = DO(s, blockize, l.lane);
        DO(s, tensorize, block, STR(t.dot.intrinsic));
    } else {
        vectorize_or_unroll(s, block, l.lane);
    }
    if (is_present(l.term_block) || !is_present(l.line))
        plan_hoist_init(p, block, is_present(l.term_block) ? l.term_block : l.terms.items[0]);
    if (is_present(l.line))
        plan_defer(p, (LastSteps){cut_line_into_tiles, block, l.line, .sizes = INTS(t.rows.integer),
                                  .inner = t.dot.intrinsic ? ABSENT : l.lane});
    else
        DO(s, unroll, l.row);
}
