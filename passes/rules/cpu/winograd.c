/* A convolution by the step `winograd`, in bands of its image so that the temporaries stay small.
 *
 *     transform the filter, into panels
 *     for each band of tiles
 *         for each stack of channels: interleave its planes, and transform them
 *         for each point, for each panel: a product in register tiles
 *         for each stack of outputs: transform it back, and store it through the epilogue */
#include "passes/rules/cpu/winograd.h"

#include "ir/fold.h"

typedef struct {
    Value filter, image;
    Values spreads; /* one for each window, in the order in which they run */
    Value product;
    Values gathers;
    Value writer;
} Stages;

static Stages stages_of(Values made, Value writer, int windows)
{
    return (Stages){made.items[0],
                    made.items[1],
                    SLICE(Values, made, 2, 2 + windows),
                    made.items[2 + windows],
                    SLICE(Values, made, 3 + windows, made.count),
                    writer};
}

/* Layouts */

/* Appends the band of a tile, and its place in the band. */
static void add_banded_tile(Arena *arena, const WinogradTiling *t, const Expr *const *tiles,
                            Exprs *indices)
{
    const Expr *place = expr_op_int(arena, OP_FLOORMOD, tiles[0], t->lines);
    for (int i = 1; i < t->windows; i++)
        place = expr_add(arena, expr_op_int(arena, OP_MUL, place, t->tiles.items[i]), tiles[i]);
    PUSH(arena, *indices, expr_op_int(arena, OP_FLOORDIV, tiles[0], t->lines));
    PUSH(arena, *indices, place);
}

/* [points..., rest..., channel]  =>  [points..., channel // width, rest..., channel % width] */
static void stack_channels(Schedule *s, const WinogradTiling *t, Value block, int64_t width,
                           bool has_tiles)
{
    Arena *arena = s->arena;
    const Block *b = block_of(s, block);
    const Exprs params = index_params(arena, b, b->writes.items[0].ranges.count);
    const int tiles = params.count - 1 - (has_tiles ? t->windows : 0);
    Exprs results = {0};
    PUSH_ALL(arena, results, SLICE(Exprs, params, 0, t->windows));
    PUSH(arena, results, expr_op_int(arena, OP_FLOORDIV, LAST(params), width));
    PUSH_ALL(arena, results, SLICE(Exprs, params, t->windows, tiles));
    if (has_tiles)
        add_banded_tile(arena, t, &params.items[tiles], &results);
    PUSH(arena, results, expr_op_int(arena, OP_FLOORMOD, LAST(params), width));
    DO(s, transform_layout, block, LIST(STR("write"), INT(0)), index_map_value(s, params, results));
}

/* [points..., batches..., tiles..., output, channel]
 *     =>  [batches..., band, points..., output, tile in the band, channel] */
static void put_product_in_bands(Schedule *s, const WinogradTiling *t, Value product)
{
    Arena *arena = s->arena;
    const Block *b = block_of(s, product);
    const Exprs params = index_params(arena, b, b->axes.count);
    const int tiles = t->windows + t->batches;
    Exprs results = {0}, banded = {0};
    add_banded_tile(arena, t, &params.items[tiles], &banded);
    PUSH_ALL(arena, results, SLICE(Exprs, params, t->windows, tiles));
    PUSH(arena, results, banded.items[0]);
    PUSH_ALL(arena, results, SLICE(Exprs, params, 0, t->windows));
    PUSH_ALL(arena, results, EXPRS(params.items[params.count - 2], banded.items[1], LAST(params)));
    DO(s, transform_block_layout, product, index_map_value(s, params, results));
}

/* Transforms */

static Values own_loops(Schedule *s, Value block)
{
    return loops_from(s, block, -block_of(s, block)->axes.count);
}

static Values with_split(Schedule *s, Values loops, int position, Value factor)
{
    const Value *parts = SPLIT(s, loops.items[position], NONE, factor);
    return values_join(
        s, values_join(s, SLICE(Values, loops, 0, position), VALUES(parts[0], parts[1])),
        SLICE(Values, loops, position + 1, loops.count));
}

/* The block's own loops, led by a new one over the stacks of its last axis. */
static Values loops_in_stacks(Schedule *s, Value block, int64_t stack)
{
    const Values loops = own_loops(s, block);
    const Value *parts = SPLIT(s, LAST(loops), NONE, INT(stack));
    const Values order =
        values_join(s, values_join(s, VALUES(parts[0]), SLICE(Values, loops, 0, loops.count - 1)),
                    VALUES(parts[1]));
    reorder_loops(s, order);
    return order;
}

/* Writes out the `count` loops from `first` on, around vectors of the last loop. Their iterations
 * share their loads, and each keeps one case of the transform. */
static void unroll_cases(Schedule *s, Value block, Values loops, int first, int count)
{
    const Values cases = SLICE(Values, loops, first, first + count);
    const Values others = values_join(s, SLICE(Values, loops, 0, first),
                                      SLICE(Values, loops, first + count, loops.count - 1));
    reorder_loops(s, values_join(s, values_join(s, others, cases), VALUES(LAST(loops))));
    EACH (i, cases)
        DO(s, unroll, cases.items[i]);
    vectorize_or_unroll(s, block, LAST(loops));
}

static void schedule_filter(Plan *p, const WinogradTiling *t, Value filter)
{
    Schedule *s = p->s;
    const int64_t width = t->vectors.integer * t->lanes;
    if (t->is_constant) {
        DO(s, annotate, filter, STR(ANNOTATION_PREPACK), BOOL(true));
    } else {
        plan_absorb_inputs(p, filter, NULL);
        const Values loops = loops_in_stacks(s, filter, width);
        unroll_cases(s, filter, with_split(s, loops, loops.count - 1, INT(t->lanes)), 1,
                     t->windows);
        run_in_parallel(p, VALUES(loops.items[0]));
    }
    stack_channels(s, t, filter, width, false);
}

/* The passes run a line of tiles at a time. Returns the loop over the stacks. */
static Value schedule_spreads(Plan *p, const WinogradTiling *t, const Stages *stages, Value band)
{
    Schedule *s = p->s;
    const Value last = LAST(stages->spreads);
    produce_at(s, last, band);
    const Values loops = loops_in_stacks(s, last, t->stack);
    const int line = 1 + t->windows + t->batches;
    const Values points = SLICE(Values, loops, 1, 1 + t->windows);
    reorder_loops(s, values_join(s, SLICE(Values, loops, 1 + t->windows, line + 1), points));
    for (int i = t->windows - 2; i >= 0; i--)
        produce_at(s, stages->spreads.items[i], loops.items[line]);
    produce_at(s, stages->image, loops.items[0]);

    vectorize_or_unroll(s, stages->image, loop_at(s, stages->image, -1));
    for (int i = 0; i < t->windows - 1; i++)
        unroll_cases(s, stages->spreads.items[i], own_loops(s, stages->spreads.items[i]), i, 1);
    unroll_cases(s, last, values_join(s, points, SLICE(Values, loops, line + 1, loops.count)),
                 t->windows - 1, 1);
    stack_channels(s, t, last, t->stack, true);
    return loops.items[0];
}

static void store_stack(Schedule *s, Value writer, const Buffer *stack)
{
    const Block *b = block_of(s, writer);
    const Region read = b->reads.items[regions_find(b->reads, stack)];
    const int channel = exprs_find(block_vars(s->arena, b), LAST(read.ranges).min);
    if (channel < 0 || channel == b->axes.count - 1)
        vectorize_or_unroll(s, writer, loop_at(s, writer, -1));
    else
        store_planes_apart(s, writer, channel);
}

static Value schedule_gathers(Plan *p, const WinogradTiling *t, const Stages *stages, Value band)
{
    Schedule *s = p->s;
    const Value last = LAST(stages->gathers);
    EACH (i, stages->gathers)
        consume_at(s, stages->gathers.items[i], band);
    const int line = 1 + t->batches;
    const Values loops = with_split(s, loops_in_stacks(s, last, t->stack), line, t->tile);
    consume_at(s, stages->writer, loops.items[0]);
    for (int i = t->windows - 2; i >= 0; i--)
        produce_at(s, stages->gathers.items[i], loops.items[line]);

    for (int window = 1; window < t->windows; window++) {
        const Value gather = stages->gathers.items[t->windows - 1 - window];
        const int pixels = 2 * window + t->batches; /* after the points and tiles that are left */
        unroll_cases(s, gather, with_split(s, own_loops(s, gather), pixels, t->tile), pixels + 1,
                     1);
    }
    unroll_cases(s, last, SLICE(Values, loops, line + 1, loops.count), 0, 1);
    store_stack(s, stages->writer, block_of(s, last)->writes.items[0].buffer);
    return loops.items[0];
}

/* The product */

/* The next panel of a constant filter arrives while the first tiles use this one. */
static void finish_product(Plan *p, const LastSteps *steps)
{
    const Value terms = cut_into_tiles(p->s, steps->inner, steps->sizes.items[0], true);
    prefetch_weights(p, &(LastSteps){.block = steps->block, .loop = steps->loop, .inner = terms});
}

void schedule_winograd(Plan *p, Value block)
{
    Schedule *s = p->s;
    drop_unit_axes(s, block);
    const WinogradTiling t = choose_winograd_tiling(p, block);
    const Stages stages = stages_of(DO(s, winograd, block, t.tile).list, block, t.windows);
    plan_absorb_inputs(p, stages.image, NULL);
    plan_absorb_epilogue(p, stages.writer);
    schedule_filter(p, &t, stages.filter);

    put_product_in_bands(s, &t, stages.product);
    const Values loops = loops_of(s, stages.product);
    const Values outer = SLICE(Values, loops, 0, t.batches + 1);
    const Values points = SLICE(Values, loops, outer.count, outer.count + t.windows);
    const Value *columns = SPLIT(s, loops.items[loops.count - 3], NONE, t.vectors, INT(t.lanes));
    const Value line = loops.items[loops.count - 2];
    const Value *terms = SPLIT(s, LAST(loops), NONE, INT(t.stack));
    REORDER(s, line, terms[0], terms[1], columns[1], columns[2]);
    const bool has_many_bands =
        expected_points(p, block_of(s, stages.product), axes_before(outer.count)) >= FEWEST_TASKS;
    const Value band = fuse_if_several(s, outer);
    const Value inputs = schedule_spreads(p, &t, &stages, band);
    const Value outputs = schedule_gathers(p, &t, &stages, band);
    stack_channels(s, &t, stages.product, t.vectors.integer * t.lanes, true);

    const Value panels = fuse_loops(s, values_join(s, points, VALUES(columns[0])));
    const Values tasks = has_many_bands ? VALUES(band) : VALUES(inputs, panels, outputs);
    EACH (i, tasks)
        run_in_parallel(p, VALUES(tasks.items[i]));
    DO(s, unroll, columns[1]);
    vectorize_or_unroll(s, stages.product, columns[2]);
    plan_defer(p, (LastSteps){finish_product, stages.filter, panels, .sizes = INTS(t.rows.integer),
                              .inner = line});
}
