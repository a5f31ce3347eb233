/* A product in register tiles: a few rows by a few vectors of columns, accumulated over all terms.
 *
 *     parallel over batches and groups of panels
 *         pack the group: the column operand, one contiguous panel for each tile's columns
 *         for each tile of rows, for each panel
 *             for each term: tile += broadcast(row operand) * panel
 *             store the tile, through the epilogue
 *
 * The group stays in the L2 cache and the tile's rows in L1. Where the groups are too few to share
 * out, all are packed first, and the tasks are bands of rows. */
#include "passes/rules/cpu/tiling.h"

#include "ir/fold.h"
#include "passes/schedule/scope.h"

enum {
    TASK_STEPS = 16384,   /* vector multiply-adds that dwarf the cost of starting a task */
    MOST_PACKED_RUN = 16, /* terms that are read together from a transposed operand */
};

/* The block's loops, from the outside in. */
typedef struct {
    Values tasks, row_tiles;
    Value panel;
    Value line; /* all rows along the last axis, where they are yet to be cut into tiles */
    Values terms;
    Value row, vector, lane;
    bool has_all_panels; /* in one group */
    bool packs_first;
    bool unrolls_terms; /* the last of them */
} TileLoops;

static bool is_plain(Region region)
{
    EACH (i, region.ranges)
        if (region.ranges.items[i].min->kind != EXPR_VAR)
            return false;
    return true;
}

/* The main operand on the side of the columns, and any like it: its scales, for one. */
static bool is_packed(const Block *block, const Tiling *t, int read)
{
    const AxisSet axes = region_axes(block, block->reads.items[read]);
    return read == t->packed ||
           (read != t->other && axes_include(axes, t->column) && !(axes & t->row_axes) &&
            (axes & axes_of_kind(block, AXIS_REDUCE)));
}

/* Lets the axes index the packed operands directly; and the others, where pad_einsum needs it. */
static void make_operands_plain(Plan *p, Value block, const Tiling *t, bool pads)
{
    const Block *b = block_of(p->s, block);
    EACH (i, b->reads)
        if (!is_plain(b->reads.items[i]) && (pads || is_packed(b, t, i)))
            PUSH(p->s->arena, p->pending, DO(p->s, reindex, block, LIST(STR("read"), INT(i))));
}

/* Gives the block whole tiles, and returns the block that copies its output back. */
static Value pad_to_tiles(Plan *p, Value block, const Tiling *t)
{
    Schedule *s = p->s;
    const Block *b = block_of(s, block);
    Values multiples = {0};
    EACH (i, b->axes)
        PUSH(s->arena, multiples,
             INT(i == t->row && row_tail(b, t) == TAIL_PADDED ? t->rows.integer
                 : i == t->column                             ? tile_width(t)
                                                              : 1));
    DO(s, pad_einsum, block, LIST_FROM(multiples));
    const Values producers = DO(s, get_producers, block).list;
    EACH (i, producers)
        if (regions_find(b->reads, block_of(s, producers.items[i])->writes.items[0].buffer) < 0)
            PUSH(s->arena, p->pending, producers.items[i]);
    return DO(s, get_consumers, block).list.items[0];
}

/* The dimension of `region` that the axis indexes. */
static int dimension_of(Schedule *s, Value block, Region region, int axis)
{
    EACH (i, region.ranges)
        if (region.ranges.items[i].min == block_of(s, block)->axes.items[axis].var)
            return i;
    refuse(s, NODES(sch_stmt(s, block)), "no dimension of %s is a plain axis of {0}",
           region.buffer->name);
}

static Exprs index_params(Arena *arena, Region region)
{
    Exprs params = {0};
    EACH (i, region.ranges)
        PUSH(arena, params,
             expr_var(arena, text_numbered(arena, "i", i), region.ranges.items[i].min->dtype));
    return params;
}

/* Moves the columns of the accumulators last, so that their vectors are contiguous. */
static void lay_out_accumulators(Schedule *s, Value block, const Tiling *t)
{
    const Block *b = block_of(s, block);
    const Region output = b->writes.items[0];
    if (stride_along(first_cell(s->arena, output), b->axes.items[t->column].var) == STRIDE_ONE)
        return;
    const int column = dimension_of(s, block, output, t->column);
    const Exprs params = index_params(s->arena, output);
    Exprs results = {0};
    EACH (i, params)
        if (i != column)
            PUSH(s->arena, results, params.items[i]);
    PUSH(s->arena, results, params.items[column]);
    DO(s, transform_layout, block, LIST(STR("write"), INT(0)), index_map_value(s, params, results));
}

/* [..., terms, column, ...]  =>  [..., column // width, terms, column % width] */
static Value panel_layout(Schedule *s, const Block *block, const Tiling *t, Region read, int column)
{
    Arena *arena = s->arena;
    const Exprs params = index_params(arena, read);
    const Exprs axes = block_vars(arena, block);
    Exprs results = {0}, first_terms = {0}, terms = {0};
    EACH (i, params) {
        const int axis = exprs_find(axes, read.ranges.items[i].min);
        if (axis >= 0 && axis == t->first_term)
            PUSH(arena, first_terms, params.items[i]);
        else if (axis >= 0 && block->axes.items[axis].kind == AXIS_REDUCE)
            PUSH(arena, terms, params.items[i]);
        else if (i != column)
            PUSH(arena, results, params.items[i]);
    }
    PUSH(arena, results, expr_op_int(arena, OP_FLOORDIV, params.items[column], tile_width(t)));
    PUSH_ALL(arena, results, first_terms);
    PUSH_ALL(arena, results, terms);
    PUSH(arena, results, expr_op_int(arena, OP_FLOORMOD, params.items[column], tile_width(t)));
    return index_map_value(s, params, results);
}

/* Fills the panels, in `task`, or before all tasks if that is ABSENT. The columns go innermost. */
static void pack_panels(Plan *p, Value block, const Tiling *t, Value pack, Value task,
                        bool has_all_panels)
{
    Schedule *s = p->s;
    const Regions reads = block_of(s, block)->reads;
    const Region read = reads.items[regions_find(reads, block_of(s, pack)->writes.items[0].buffer)];
    const int column = dimension_of(s, block, read, t->column), rank = read.ranges.count;
    const Block *filler = block_of(s, pack);
    const int64_t packing = column == rank - 1 ? 1 : packing_along(s->arena, filler, rank - 1);
    const bool is_padded = branches_along(s->arena, filler, column, &(Ints){0});
    if (is_present(task))
        produce_at(s, pack, task);
    DO(s, transform_layout, pack, LIST(STR("write"), INT(0)),
       panel_layout(s, block_of(s, block), t, read, column));

    const Values loops = loops_from(s, pack, -rank);
    const Value *panels = SPLIT(s, loops.items[column], NONE, INT(tile_width(t)));
    Values outer = values_join(s, SLICE(Values, loops, 0, column), VALUES(panels[0]));
    outer = values_join(s, outer, SLICE(Values, loops, column + 1, rank));
    const int64_t count = loop_size(s, panels[0]);
    const bool cuts_last = is_padded && has_all_panels && count > 1;
    if (cuts_last)
        cut_loop_last(p, panels[0], INTS(count - 1));
    if (is_padded && !cuts_last) {
        reorder_loops(s, values_join(s, outer, VALUES(panels[1])));
    } else {
        const Value *vectors = SPLIT(s, panels[1], NONE, INT(t->lanes));
        /* Unrolled, the terms of one packed word share its load. */
        const int64_t run =
            column == rank - 1
                ? 1
                : divisor_up_to(loop_size(s, LAST(outer)), packing > 1 ? packing : MOST_PACKED_RUN);
        Value within = ABSENT;
        if (run > 1) {
            const Value *runs = SPLIT(s, LAST(outer), NONE, INT(run));
            LAST(outer) = runs[0];
            within = runs[1];
        }
        reorder_loops(s, values_join(s, outer, VALUES(vectors[0], within, vectors[1])));
        if (run > 1 && packing > 1 && run <= MOST_PACKED_RUN)
            DO(s, unroll, within);
        vectorize_or_unroll(s, pack, vectors[1]);
    }
    if (!is_present(task) && expected_points(p, filler, ALL_AXES) >= PARALLEL_WORK * t->lanes)
        run_in_parallel(p, SLICE(Values, outer, 0, column + 1));
}

/* Stores each finished tile in the order of the output. Under a guard the loops stay plain, since
 * LLVM then masks them. */
static void store_tiles(Plan *p, Value writer, Value tile, bool is_guarded)
{
    Schedule *s = p->s;
    consume_at(s, writer, tile);
    const Block *b = block_of(s, writer);
    const int inner = last_long_axis(b, AXIS_SPATIAL);
    if (inner >= 0 && !is_guarded)
        schedule_inner_loop(p, writer, inner, loop_at(s, writer, inner - b->axes.count));
}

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

/* Groups the panels, and if that leaves too few tasks also cuts the rows into bands. */
static void choose_tasks(Plan *p, const Block *original, const Tiling *t, TileLoops *l,
                         Value panels)
{
    Schedule *s = p->s;
    const AxisSet reduced = axes_of_kind(original, AXIS_REDUCE);
    const int64_t terms = expected_points(p, original, reduced);
    const int64_t across = expected_size(p, original, t->column);
    const int64_t panel_count = ceil_quotient(across, tile_width(t));
    const int64_t batches =
        expected_points(p, original, axes_of_kind(original, AXIS_SPATIAL) & ~t->row_axes) / across;
    const int64_t panel_bytes = size_product(terms, t->vectors.integer * p->cpu.vector_bits / 8);
    const int64_t fitting = (int64_t)p->cpu.l2_kib * 1024 / 2 / panel_bytes;
    const int64_t spare = size_product(batches, panel_count) / (WANTED_TASKS / 2);

    /* Whole rows can be stored without a guard. */
    const int64_t row_tiles = expected_points(p, original, t->row_axes) / t->rows.integer;
    l->has_all_panels = pads_columns(original, t) && loop_size(s, panels) != SYMBOLIC &&
                        panel_count <= fitting && l->row_tiles.count &&
                        size_product(batches, row_tiles) >= WANTED_TASKS;
    int64_t group = panel_count;
    l->panel = panels;
    if (!l->has_all_panels) {
        const Value size = choose_divisor(p, loop_size(s, panels),
                                          fitting < spare ? fitting : spare, WANTED_TASKS);
        const Value *groups = SPLIT(s, panels, NONE, size);
        PUSH(s->arena, l->tasks, groups[0]);
        l->panel = groups[1];
        group = size.integer;
    }

    const int64_t tasks = size_product(batches, ceil_quotient(panel_count, group));
    if (!l->row_tiles.count || (tasks >= WANTED_TASKS / 2 && !p->run->tuning))
        return;
    const int64_t size = loop_size(s, l->row_tiles.items[0]);
    const int64_t task_steps = expected_points(p, original, ALL_AXES) / t->lanes / tasks;
    Value band = ABSENT;
    if (size == SYMBOLIC) {
        if (size_product(terms, t->rows.integer * t->vectors.integer * group) < TASK_STEPS / 4)
            return;
        band = l->row_tiles.items[0];
        l->row_tiles.items[0] = ABSENT;
    } else {
        const Value bands =
            choose_bands(p, size, task_steps / size, ceil_quotient(WANTED_TASKS, tasks));
        if (bands.integer == 1)
            return;
        const Value *parts = SPLIT(s, l->row_tiles.items[0], bands, NONE);
        band = parts[0];
        l->row_tiles.items[0] = parts[1];
    }
    PUSH(s->arena, l->tasks, band);
    l->packs_first = true;
}

static TileLoops split_loops(Plan *p, Value block, const Block *original, const Tiling *t)
{
    Schedule *s = p->s;
    const Values loops = loops_of(s, block);
    TileLoops l = {.panel = ABSENT};
    EACH (i, loops) {
        if (i == t->first_term) {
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
    const Value *column = SPLIT(s, loops.items[t->column], NONE, t->vectors, INT(t->lanes));
    l.vector = column[1];
    l.lane = column[2];
    choose_tasks(p, original, t, &l, column[0]);

    const Value unrolled = choose_divisor(p, loop_size(s, LAST(l.terms)), 1, 4);
    if (unrolled.integer > 1) {
        const Value *parts = SPLIT(s, LAST(l.terms), NONE, unrolled);
        LAST(l.terms) = parts[0];
        PUSH(s->arena, l.terms, parts[1]);
        l.unrolls_terms = true;
    }
    return l;
}

/* A part of a line has the loops: rows, terms, vectors, lanes. */
static void tile_part(Schedule *s, Value part, int64_t rows)
{
    const Value block = block_in_part(s, part);
    const Values loops = loops_of(s, block), terms = SLICE(Values, loops, 1, loops.count - 2);
    const Value row = loop_size(s, part) > rows ? SPLIT(s, part, NONE, INT(rows))[1] : part;
    reorder_loops(s, values_join(s, terms, VALUES(row)));
    DO(s, unroll, row);
    DO(s, decompose_reduction, block, terms.items[0]);
}

static void cut_line_into_tiles(Plan *p, const LastSteps *steps)
{
    Schedule *s = p->s;
    const int64_t rows = steps->sizes.items[0], size = loop_size(s, steps->loop);
    const Values parts =
        DO(s, loop_partition, steps->loop, LIST(INT(size - size % rows), NONE)).list;
    EACH (i, parts)
        tile_part(s, parts.items[i], rows);
}

/* A copy of one cell, whose indices need no division. */
static bool is_mere_copy(const Stmt *body)
{
    if (body->kind != STMT_STORE || body->store.value->kind != EXPR_LOAD)
        return false;
    const Exprs indices = body->store.value->args;
    EACH (i, indices)
        if (expr_is_op(indices.items[i], OP_FLOORDIV) ||
            expr_is_op(indices.items[i], OP_FLOORMOD) || (indices.items[i]->holds & HAS_LOAD))
            return false;
    return true;
}

/* Rows are read in place, past mere copies; any other stage that makes them takes in its inputs. */
static void prepare_rows(Plan *p, const Buffer *rows)
{
    for (Value stage = plan_producer(p, rows); is_present(stage); stage = plan_producer(p, rows)) {
        const Stmt *body = block_of(p->s, stage)->body;
        if (!is_mere_copy(body) || !TRY(p->s, compute_inline, stage)) {
            plan_inline(p);
            return;
        }
        rows = body->store.value->buffer;
    }
}

/* The block that fills the packed operand, having taken in the stages that feed it. */
static Value make_packer(Plan *p, Value block, const Block *original, const Tiling *t, int index)
{
    Schedule *s = p->s;
    const Value pack = pads_columns(original, t)
                           ? plan_producer(p, block_of(s, block)->reads.items[index].buffer)
                           : DO(s, cache_read, block, INT(index), STR("global"));
    if (!is_present(pack))
        refuse(s, NODES(sch_stmt(s, block)), "no stage pads the columns of {0}");
    plan_mark_done(p, pack);
    /* Overlapping windows would repeat the work of whatever pads the image. */
    const Region read = original->reads.items[index];
    const Value padder = plan_producer(p, read.buffer);
    const bool repeats = is_sliding_window(original, read) && is_present(padder) &&
                         !is_mere_copy(block_of(s, padder)->body);
    plan_absorb_inputs(p, pack, repeats ? read.buffer : NULL);
    return pack;
}

void schedule_tiles(Plan *p, Value block)
{
    Schedule *s = p->s;
    const Block *original = block_of(s, block);
    const Tiling t = choose_tiling(p, block);
    const bool pads = pads_columns(original, &t) || row_tail(original, &t) == TAIL_PADDED;
    make_operands_plain(p, block, &t, pads);
    const Value writer =
        pads ? pad_to_tiles(p, block, &t) : DO(s, cache_write, block, INT(0), STR("global"));
    plan_absorb_epilogue(p, writer);
    Values packers = {0};
    EACH (i, original->reads)
        if (is_packed(original, &t, i))
            PUSH(s->arena, packers, make_packer(p, block, original, &t, i));
    const Regions operands = block_of(s, block)->reads;

    const TileLoops l = split_loops(p, block, original, &t);
    Values order = values_join(s, values_join(s, l.tasks, l.row_tiles), VALUES(l.panel, l.line));
    order = values_join(s, values_join(s, order, l.terms), VALUES(l.row, l.vector, l.lane));
    reorder_loops(s, order);
    const Value task = l.tasks.count ? LAST(l.tasks) : ABSENT;
    EACH (i, packers)
        pack_panels(p, block, &t, packers.items[i], l.packs_first ? ABSENT : task,
                    l.has_all_panels);
    const Values bands = values_join(s, VALUES(task), l.row_tiles);
    store_tiles(p, writer, l.has_all_panels ? LAST(bands) : l.panel,
                pads_columns(original, &t) && !l.has_all_panels);
    lay_out_accumulators(s, block, &t);
    EACH (i, original->reads)
        if (!is_packed(original, &t, i))
            prepare_rows(p, operands.items[i].buffer);

    if (expected_points(p, original, ALL_AXES) >= PARALLEL_WORK * t.lanes)
        run_in_parallel(p, l.tasks);
    if (l.unrolls_terms)
        DO(s, unroll, LAST(l.terms));
    DO(s, unroll, l.vector);
    vectorize_or_unroll(s, block, l.lane);
    if (is_present(l.line)) {
        plan_defer(p, (LastSteps){cut_line_into_tiles, block, l.line, INTS(t.rows.integer)});
    } else {
        DO(s, unroll, l.row);
        plan_hoist_init(p, block, l.terms.items[0]);
    }
}
