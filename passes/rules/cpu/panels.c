/* Pads a product to whole tiles, and packs its operands so that a tile reads them contiguously. */
#include "passes/rules/cpu/panels.h"

#include "ir/fold.h"
#include "ir/query.h"

/* Of a transposed operand: the terms that are read together, and the rows. More rows than the L1
 * cache has ways may evict each other. */
enum { MOST_RUN = 256, MOST_UNROLLED_RUN = 16, MOST_GATHERED_ROWS = 8 };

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
        if (!has_plain_indices(b->reads.items[i]) &&
            (pads || (is_packed(b, t, i) && !t->columns_slide)))
            plan_add_stage(p, DO(p->s, reindex, block, LIST(STR("read"), INT(i))));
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
            plan_add_stage(p, producers.items[i]);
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

void lay_out_accumulators(Schedule *s, Value block, const Tiling *t)
{
    const Block *b = block_of(s, block);
    const Region output = b->writes.items[0];
    if (stride_along(first_cell(s->arena, output), b->axes.items[t->column].var) == STRIDE_ONE)
        return;
    const int column = dimension_of(s, block, output, t->column);
    const Exprs params = index_params(s->arena, b, output.ranges.count);
    Exprs results = {0};
    EACH (i, params)
        if (i != column)
            PUSH(s->arena, results, params.items[i]);
    PUSH(s->arena, results, params.items[column]);
    DO(s, transform_layout, block, LIST(STR("write"), INT(0)), index_map_value(s, params, results));
}

/* [..., terms, column, ...]  =>  [..., column // width, terms, column % width]
 * The terms of one dot product go last of all. Each of `blocks` is kept in one run. */
static Value panel_layout(Schedule *s, const Block *block, const Tiling *t, TermBlock blocks,
                          Region read, Exprs params)
{
    Arena *arena = s->arena;
    int column = 0;
    const Expr *depth = NULL, *cut = NULL;
    const Exprs axes = block_vars(arena, block);
    Exprs results = {0}, first_terms = {0}, terms = {0};
    EACH (i, params) {
        const int axis = exprs_find(axes, read.ranges.items[i].min);
        if (t->dot.intrinsic && axis == axes.count - 1)
            depth = params.items[i];
        else if (axis >= 0 && axis == t->first_term)
            PUSH(arena, first_terms, params.items[i]);
        else if (axis >= 0 && axis == blocks.axis && t->first_term >= 0)
            PUSH(arena, terms,
                 expr_op_int(arena, OP_FLOORMOD, cut = params.items[i], blocks.size.integer));
        else if (axis >= 0 && block->axes.items[axis].kind == AXIS_REDUCE)
            PUSH(arena, terms, params.items[i]);
        else if (axis == t->column)
            column = i;
        else
            PUSH(arena, results, params.items[i]);
    }
    PUSH(arena, results, expr_op_int(arena, OP_FLOORDIV, params.items[column], tile_width(t)));
    if (cut)
        PUSH(arena, results, expr_op_int(arena, OP_FLOORDIV, cut, blocks.size.integer));
    PUSH_ALL(arena, results, first_terms);
    PUSH_ALL(arena, results, terms);
    if (depth)
        PUSH(arena, results, expr_op_int(arena, OP_FLOORDIV, depth, DOT_TERMS));
    PUSH(arena, results, expr_op_int(arena, OP_FLOORMOD, params.items[column], tile_width(t)));
    if (depth)
        PUSH(arena, results, expr_op_int(arena, OP_FLOORMOD, depth, DOT_TERMS));
    return index_map_value(s, params, results);
}

/* Vectors of columns innermost. If the terms are contiguous in the source, a run of them goes
 * around each vector, so that it uses up the cache lines, or the packed words, that it loads. */
static void pack_in_vectors(Schedule *s, Value pack, Values outer, Value columns, int64_t lanes,
                            int inner_terms)
{
    const Block *filler = block_of(s, pack);
    const int64_t packing = packing_along(s->arena, filler, filler->axes.count - 1);
    const Value *vectors = SPLIT(s, columns, NONE, INT(lanes));
    Values within = {0};
    UNSHARE(s->arena, outer);
    for (int64_t room = packing > 1 ? packing : MOST_RUN; within.count < inner_terms && room > 1;) {
        const int64_t size = loop_size(s, LAST(outer)), run = divisor_up_to(size, room);
        Value part = LAST(outer);
        if (run == size) {
            TRUNCATE(outer, outer.count - 1);
        } else {
            const Value *runs = SPLIT(s, part, NONE, INT(run));
            LAST(outer) = runs[0];
            part = runs[1];
        }
        within = values_join(s, VALUES(part), within);
        room = run == size ? room / run : 1;
    }
    reorder_loops(s, values_join(s, values_join(s, outer, VALUES(vectors[0])),
                                 values_join(s, within, VALUES(vectors[1]))));
    if (within.count && packing > 1 && packing <= MOST_UNROLLED_RUN)
        DO(s, unroll, LAST(within));
    vectorize_or_unroll(s, pack, vectors[1]);
}

/* Compilers make shuffles of a plain loop over the columns, with its few terms written out. */
static void interleave_terms(Schedule *s, Values outer, Value columns, Value depth)
{
    const Value *parts = SPLIT(s, depth, NONE, INT(DOT_TERMS));
    UNSHARE(s->arena, outer);
    EACH (i, outer)
        if (outer.items[i].id == depth.id)
            outer.items[i] = parts[0];
    reorder_loops(s, values_join(s, outer, VALUES(columns, parts[1])));
    DO(s, unroll, parts[1]);
}

static Stride source_stride(Plan *p, const Block *filler, int axis)
{
    Arena *arena = p->s->arena;
    return filler->reads.count
               ? stride_in_block(arena, filler, first_cell(arena, largest_read(p, filler)), axis)
               : STRIDE_ZERO;
}

/* Whether each column comes from a row of its own, one whole element at a time. */
static bool gathers_columns(Plan *p, const Block *filler, int column)
{
    Arena *arena = p->s->arena;
    if (!filler->reads.count || packing_along(arena, filler, filler->axes.count - 1) != 1)
        return false;
    const Region source = largest_read(p, filler);
    return source.ranges.count &&
           !expr_uses(LAST(source.ranges).min, filler->axes.items[column].var) &&
           source_stride(p, filler, column) == STRIDE_FAR;
}

void pack_panels(Plan *p, Value block, const Tiling *t, TermBlock blocks, Value pack, Value task,
                 bool has_all_panels)
{
    Schedule *s = p->s;
    const Block *filler = block_of(s, pack), *product = block_of(s, block);
    const int index = regions_find(product->reads, filler->writes.items[0].buffer);
    const Region read = product->reads.items[index];
    const int rank = read.ranges.count;
    const int column = dimension_of(s, block, read, t->column);
    const int depth = t->dot.intrinsic ? dimension_of(s, block, read, product->axes.count - 1) : -1;
    const bool is_hoisted = filler->reads.count == 1 &&
                            plan_is_constant(p, filler->reads.items[0].buffer) &&
                            dtype_equal(filler->reads.items[0].buffer->dtype, read.buffer->dtype);
    if (is_hoisted)
        DO(s, annotate, pack, STR(ANNOTATION_PREPACK), BOOL(true));
    else if (is_present(task))
        produce_at(s, pack, task);
    DO(s, transform_layout, pack, LIST(STR("write"), INT(0)),
       panel_layout(s, product, t, is_hoisted ? blocks : (TermBlock){.axis = -1}, read,
                    index_params(s->arena, filler, rank)));

    if (is_hoisted)
        return;

    const Values loops = loops_from(s, pack, -rank);
    Values before = SLICE(Values, loops, 0, column), after = SLICE(Values, loops, column + 1, rank);
    /* The source is read in its own order. */
    if (source_stride(p, filler, column) == STRIDE_ONE &&
        source_stride(p, filler, rank - 1) == STRIDE_FAR) {
        before = values_join(s, before, after);
        after = (Values){0};
        reorder_loops(s, values_join(s, before, VALUES(loops.items[column])));
    }
    const Value *panels = SPLIT(s, loops.items[column], NONE, INT(tile_width(t)));
    const Values around = values_join(s, before, VALUES(panels[0]));
    const Values outer = values_join(s, around, after);
    const bool is_parallel =
        !is_present(task) && expected_points(p, filler, ALL_AXES) >= PARALLEL_WORK * t->lanes;
    const int64_t count = loop_size(s, panels[0]);
    const bool gathers = after.count && gathers_columns(p, filler, column);
    int64_t lanes = gathers ? int_min(t->lanes, MOST_GATHERED_ROWS) : t->lanes;
    /* Padding that starts with a vector is tested once for all its lanes. */
    Ints cuts;
    bool is_padded = branches_along(s->arena, filler, column, &cuts);
    if (is_padded && gathers && cuts.count == 1 && cuts.items[0] % FEWEST_LANES == 0 &&
        !has_all_panels)
        lanes = power_dividing(cuts.items[0], lanes);
    is_padded &= !(cuts.count == 1 && cuts.items[0] % lanes == 0);
    const bool cuts_last = is_padded && has_all_panels && !is_parallel && count > 1;
    if (cuts_last)
        cut_loop_last(p, panels[0], INTS(count - 1));
    if (t->dot.intrinsic)
        interleave_terms(s, outer, panels[1], loops.items[depth]);
    else if (is_padded && !cuts_last && !gathers)
        reorder_loops(s, values_join(s, outer, VALUES(panels[1])));
    else
        pack_in_vectors(s, pack, outer, panels[1], lanes, after.count);
    if (is_parallel)
        run_in_parallel(p, t->dot.intrinsic ? VALUES(loop_at(s, pack, 0)) : around);
}

/* A copy of one cell, whose indices need no division or rounding. */
static bool is_mere_copy(const Stmt *body)
{
    if (body->kind != STMT_STORE || body->store.value->kind != EXPR_LOAD)
        return false;
    const Exprs indices = body->store.value->args;
    EACH (i, indices)
        if (expr_is_op(indices.items[i], OP_FLOORDIV) ||
            expr_is_op(indices.items[i], OP_FLOORMOD) ||
            (indices.items[i]->holds & (HAS_LOAD | HAS_CALL)))
            return false;
    return true;
}

static void produce_rows_at(Plan *p, Value stage, Value row_tile)
{
    Schedule *s = p->s;
    if (!sch_is_alive(s, stage) || !TRY(s, compute_at, stage, row_tile, BOOL(true)))
        return;
    plan_mark_done(p, stage);
    schedule_last_axis(p, stage);
}

void prepare_rows(Plan *p, const Buffer *rows, Value row_tile)
{
    for (Value stage = plan_producer(p, rows); is_present(stage); stage = plan_producer(p, rows)) {
        const Stmt *body = block_of(p->s, stage)->body;
        if (!is_mere_copy(body) || !TRY(p->s, compute_inline, stage)) {
            plan_inline_into(p, stage);
            if (is_present(row_tile))
                produce_rows_at(p, stage, row_tile);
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
                           : DO(s, cache_read, block, INT(index), SCOPE(SCOPE_GLOBAL), LIST(block));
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

Copies make_copies(Plan *p, Value block, const Tiling *t, bool is_scores)
{
    Schedule *s = p->s;
    const Block *original = block_of(s, block);
    const bool pads = pads_columns(original, t) || row_tail(original, t) == TAIL_PADDED;
    make_operands_plain(p, block, t, pads);
    const Value unpadder = pads ? pad_to_tiles(p, block, t) : ABSENT;
    Copies copies = {.keeps_padding = is_scores && pads_columns(original, t) &&
                                      TRY(s, compute_inline, unpadder)};
    copies.writer = pads && !copies.keeps_padding
                        ? unpadder
                        : DO(s, cache_write, block, INT(0), SCOPE(SCOPE_GLOBAL));
    if (!copies.keeps_padding)
        plan_absorb_epilogue(p, copies.writer);
    EACH (i, original->reads) {
        if (is_packed(original, t, i) && packs_columns(t))
            PUSH(s->arena, copies.packers, make_packer(p, block, original, t, i));
        else
            PUSH(s->arena, copies.unpacked, block_of(s, block)->reads.items[i].buffer);
    }
    return copies;
}
