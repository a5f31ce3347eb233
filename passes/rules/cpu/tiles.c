/* A product in register tiles: a few rows by a few vectors of columns, accumulated over all terms.
 *
 *     parallel over batches and groups of panels
 *         pack the group: the column operand, one contiguous panel for each tile's columns
 *         for each tile of rows, for each panel
 *             for each term: tile += broadcast(row operand) * panel
 *             store the tile, through the epilogue
 *
 * The group stays in the L2 cache and the tile's rows in L1. In a convolution the rows are pixels
 * and the columns output channels. */
#include "passes/rules/cpu/plan.h"

#include "ir/fold.h"
#include "ir/query.h"
#include "passes/schedule/scope.h"

enum {
    FEWEST_ROWS = 4, /* with fewer, packing costs as much as the product */
    MOST_VECTORS = 4,
    MOST_ROWS = 14, /* each needs an address, too */
    WANTED_TASKS = 16,
    TASK_ROWS = 256,     /* the fewest that repay packing a panel again */
    MULTIPLY_LATENCY = 4 /* cycles, with two multiply-adds in each */
};

typedef struct {
    Value block;
    int row, column;  /* axes */
    int packed;       /* which read has the columns */
    AxisSet row_axes; /* the spatial axes that it does not use */
    int64_t lanes;
    bool rows_slide;     /* they are a window on their buffer */
    Value rows, vectors; /* of a tile */
} Tiling;

static const Expr *without_casts(const Expr *e)
{
    while (e->kind == EXPR_CAST)
        e = e->a;
    return e;
}

bool is_product(const Block *block)
{
    if (!block->init || block->body->kind != STMT_STORE || block->reads.count != 2 ||
        block->writes.count != 1 || block->axes.count > 64)
        return false;
    const Expr *sum = block->body->store.value;
    if (!expr_is_op(sum, OP_ADD))
        return false;
    const Expr *product = without_casts(sum->b);
    const Buffer *first = block->reads.items[0].buffer;
    return expr_is_op(product, OP_MUL) &&
           (first == block->reads.items[1].buffer ||
            expr_uses_buffer(product->a, first) != expr_uses_buffer(product->b, first));
}

static int last_in(const Block *block, AxisSet set)
{
    int axis = block->axes.count - 1;
    while (axis >= 0 && !axes_include(set, axis))
        axis--;
    return axis;
}

static Tiling choose_axes(Plan *p, Value block)
{
    const Stmt *node = sch_stmt(p->s, block);
    const Block *b = node->block;
    AxisSet spatial = 0;
    EACH (i, b->axes)
        if (b->axes.items[i].kind == AXIS_SPATIAL &&
            !expr_is_int(b->axes.items[i].domain.extent, 1))
            spatial |= (AxisSet)1 << i;
    const AxisSet used[] = {region_axes(b, b->reads.items[0]), region_axes(b, b->reads.items[1])};
    const AxisSet own[] = {used[0] & ~used[1] & spatial, used[1] & ~used[0] & spatial};
    const bool slides[] = {is_sliding_window(b, b->reads.items[0]),
                           is_sliding_window(b, b->reads.items[1])};
    Tiling t = {block, .packed = slides[0] != slides[1] ? slides[0]
                                                        : last_in(b, own[1]) > last_in(b, own[0])};
    t.column = last_in(b, own[t.packed]);
    t.row = last_in(b, own[!t.packed]);
    t.row_axes = own[!t.packed];
    int64_t rows = 1;
    EACH (i, b->axes)
        if (axes_include(t.row_axes, i))
            rows = size_product(rows, expected_size(node, i));
    if (t.column < 0 || slides[t.packed] || rows < FEWEST_ROWS)
        refuse(p->s, NODES(node), "{0} has too few rows or columns to fill a tile");
    t.lanes = plan_lanes(p, b->writes.items[0].buffer->dtype);
    t.rows_slide = slides[!t.packed];
    return t;
}

static int64_t tiles_in(int64_t size, int64_t tile)
{
    return (size - 1) / tile + 1;
}

static bool divides_axis(int64_t tile, const Block *block, int axis)
{
    const int64_t size = static_size(block->axes.items[axis].domain.extent);
    return tile == 1 || (size != SYMBOLIC && size % tile == 0);
}

static bool fits_registers(const Cpu *cpu, int64_t rows, int64_t vectors)
{
    return rows * vectors + vectors + 1 <= cpu->registers;
}

/* Cycles for one term of all the tiles. */
static double tiling_cost(const Stmt *node, const Tiling *t, int64_t rows, int64_t vectors)
{
    const double loads = (double)(rows + vectors) / 1.5, multiplies = (double)(rows * vectors) / 2;
    double cycles = multiplies > loads ? multiplies : loads;
    cycles =
        (cycles > MULTIPLY_LATENCY ? cycles : MULTIPLY_LATENCY) + loads / 5 + (double)vectors / 4;
    /* A padded copy of the rows is shared by all columns; one of a window is made cell by cell. */
    if (!divides_axis(rows, node->block, t->row))
        cycles *= 1.02 + (double)(t->rows_slide ? 4 * t->lanes : 2) /
                             (double)expected_size(node, t->column);
    if (!divides_axis(vectors * t->lanes, node->block, t->column))
        cycles *= 1.05;
    return cycles * (double)tiles_in(expected_size(node, t->row), rows) *
           (double)tiles_in(expected_size(node, t->column), vectors * t->lanes);
}

static void choose_tile(Plan *p, Tiling *t)
{
    Schedule *s = p->s;
    const Stmt *node = sch_stmt(s, t->block);
    int64_t best_rows = 1, best_vectors = 1;
    Ints widths = {0}, heights = {0};
    for (int64_t vectors = 1; vectors <= MOST_VECTORS; vectors++) {
        PUSH(s->arena, widths, vectors);
        for (int64_t rows = 1; rows <= MOST_ROWS && fits_registers(&p->cpu, rows, vectors); rows++)
            if (tiling_cost(node, t, rows, vectors) <
                tiling_cost(node, t, best_rows, best_vectors)) {
                best_rows = rows;
                best_vectors = vectors;
            }
    }
    t->vectors = rule_choose(s, p->run, best_vectors, widths);
    for (int64_t rows = 2; rows <= MOST_ROWS && fits_registers(&p->cpu, rows, t->vectors.integer);
         rows++)
        PUSH(s->arena, heights, rows);
    t->rows = rule_choose(s, p->run, best_rows, heights);
}

static bool is_plain(Region region)
{
    EACH (i, region.ranges)
        if (region.ranges.items[i].min->kind != EXPR_VAR)
            return false;
    return true;
}

/* Gives the block whole tiles. Returns the block that stores its output, or ABSENT if it has them.
 */
static Value pad_to_tiles(Plan *p, const Tiling *t, bool *pads_columns)
{
    Schedule *s = p->s;
    const Block *b = block_of(s, t->block);
    const int64_t width = t->vectors.integer * t->lanes;
    const bool pads_rows = !divides_axis(t->rows.integer, b, t->row);
    *pads_columns = !divides_axis(width, b, t->column);
    for (int i = 0; i < 2; i++)
        if (!is_plain(b->reads.items[i]) && (i == t->packed || pads_rows || *pads_columns))
            PUSH(s->arena, p->pending, DO(s, reindex, t->block, LIST(STR("read"), INT(i))));
    if (!pads_rows && !*pads_columns)
        return ABSENT;

    Values multiples = {0};
    EACH (i, b->axes)
        PUSH(s->arena, multiples,
             INT(i == t->row && pads_rows          ? t->rows.integer
                 : i == t->column && *pads_columns ? width
                                                   : 1));
    DO(s, pad_einsum, t->block, LIST_FROM(multiples));
    const Values producers = DO(s, get_producers, t->block).list;
    EACH (i, producers)
        if (!values_include(p->pending, producers.items[i]) &&
            stage_is_spatial(s, producers.items[i]) &&
            !values_include(p->irregular, producers.items[i]))
            PUSH(s->arena, p->pending, producers.items[i]);
    DO(s, set_scope, t->block, INT(0), STR("local"));
    return DO(s, get_consumers, t->block).list.items[0];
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

/* [..., terms, column, ...]  =>  [..., column // width, terms, ..., column % width] */
static Value panel_layout(Schedule *s, const Tiling *t, int column)
{
    Arena *arena = s->arena;
    const Block *b = block_of(s, t->block);
    const Region read = b->reads.items[t->packed];
    const Exprs axes = block_vars(arena, b);
    Exprs params = {0}, results = {0}, terms = {0};
    EACH (i, read.ranges) {
        const Expr *index = read.ranges.items[i].min;
        PUSH(arena, params, expr_var(arena, arena_printf(arena, "i%d", i), index->dtype));
        const int axis = exprs_find(axes, index);
        if (axis >= 0 && b->axes.items[axis].kind == AXIS_REDUCE)
            PUSH(arena, terms, LAST(params));
        else if (i != column)
            PUSH(arena, results, LAST(params));
    }
    const int64_t width = t->vectors.integer * t->lanes;
    PUSH(arena, results, expr_op_int(arena, OP_FLOORDIV, params.items[column], width));
    PUSH_ALL(arena, results, terms);
    PUSH(arena, results, expr_op_int(arena, OP_FLOORMOD, params.items[column], width));
    return index_map_value(s, params, results);
}

/* Moves `loop` innermost among `loops`, as vectors and lanes, which are unrolled unless `is_dense`.
 */
static void finish_columns(Schedule *s, const Tiling *t, Value block, Values others, Value loop,
                           bool is_dense)
{
    const Value *parts = SPLIT(s, loop, NONE, INT(t->lanes));
    if (others.count)
        reorder_loops(s, values_join(s, others, VALUES(parts[0], parts[1])));
    DO(s, unroll, parts[0]);
    if (is_dense)
        vectorize_or_unroll(s, block, parts[1]);
    else
        DO(s, unroll, parts[1]);
}

static void pack_at(Plan *p, const Tiling *t, Value pack, Value task, bool is_padded)
{
    Schedule *s = p->s;
    const Region read = block_of(s, t->block)->reads.items[t->packed];
    const int column = dimension_of(s, t->block, read, t->column);
    produce_at(s, pack, task);
    DO(s, transform_layout, pack, LIST(STR("write"), INT(0)), panel_layout(s, t, column));
    const Values loops = loops_from(s, pack, -read.ranges.count);
    const Value *parts = SPLIT(s, loops.items[column], NONE, INT(t->vectors.integer * t->lanes));
    finish_columns(s, t, pack, SLICE(Values, loops, column + 1, loops.count), parts[1], !is_padded);
}

static void store_at(Plan *p, const Tiling *t, Value writer, Value tile, int column, int rank)
{
    Schedule *s = p->s;
    consume_at(s, writer, tile);
    const Values loops = loops_from(s, writer, -rank);
    if (loop_size(s, loops.items[column]) == SYMBOLIC)
        return;
    finish_columns(s, t, writer, SLICE(Values, loops, column + 1, loops.count), loops.items[column],
                   true);
    EACH (i, loops)
        if (i != column && loop_size(s, loops.items[i]) > 1)
            DO(s, unroll, loops.items[i]);
}

/* A divisor of the loop's extent: the largest up to `limit`, or any of them while tuning. */
static Value choose_divisor(Plan *p, Value loop, int64_t limit, int64_t tuning_limit)
{
    const int64_t size = loop_size(p->s, loop);
    Ints divisors = {0};
    for (int64_t divisor = 1; divisor <= tuning_limit && divisor <= size; divisor++)
        if (size % divisor == 0)
            PUSH(p->s->arena, divisors, divisor);
    return rule_choose(p->s, p->run, divisor_up_to(size, limit), divisors);
}

/* The block's loops, from the outside in. */
typedef struct {
    Values tasks, row_tiles;
    Value panel;
    Values terms;
    Value row, vector, lane;
    bool unrolls_terms; /* the last of them */
} TileLoops;

static TileLoops split_loops(Plan *p, const Tiling *t, const Stmt *original)
{
    Schedule *s = p->s;
    const Values loops = loops_of(s, t->block);
    TileLoops l = {.panel = ABSENT};
    int64_t tasks = 1, rows = 1, panel_bytes = t->vectors.integer * p->cpu.vector_bits / 8;
    EACH (i, loops) {
        const int64_t size = expected_size(original, i);
        if (original->block->axes.items[i].kind == AXIS_REDUCE) {
            PUSH(s->arena, l.terms, loops.items[i]);
            panel_bytes = size_product(panel_bytes, size);
        } else if (axes_include(t->row_axes, i)) {
            const Value *parts = i == t->row ? SPLIT(s, loops.items[i], NONE, t->rows) : NULL;
            PUSH(s->arena, l.row_tiles, parts ? parts[0] : loops.items[i]);
            l.row = parts ? parts[1] : l.row;
            rows = size_product(rows, size);
        } else if (i != t->column) {
            PUSH(s->arena, l.tasks, loops.items[i]);
            tasks = size_product(tasks, size);
        }
    }
    const Value *column = SPLIT(s, loops.items[t->column], NONE, t->vectors, INT(t->lanes));
    l.vector = column[1];
    l.lane = column[2];

    const int64_t panels =
        tiles_in(expected_size(original, t->column), t->vectors.integer * t->lanes);
    const int64_t fitting = (int64_t)p->cpu.l2_kib * 1024 / 2 / panel_bytes;
    const int64_t spare = size_product(tasks, panels) / WANTED_TASKS;
    const Value group = choose_divisor(p, column[0], fitting < spare ? fitting : spare, 16);
    const Value *groups = SPLIT(s, column[0], NONE, group);
    PUSH(s->arena, l.tasks, groups[0]);
    l.panel = groups[1];

    const int64_t missing =
        tiles_in(WANTED_TASKS, size_product(tasks, tiles_in(panels, group.integer)));
    const int64_t affordable = rows / TASK_ROWS;
    const Value bands =
        choose_divisor(p, l.row_tiles.items[0], missing < affordable ? missing : affordable, 4);
    if (bands.integer > 1) {
        const Value *parts = SPLIT(s, l.row_tiles.items[0], bands, NONE);
        PUSH(s->arena, l.tasks, parts[0]);
        l.row_tiles.items[0] = parts[1];
    }
    const Value unrolled = choose_divisor(p, LAST(l.terms), 1, 4);
    if (unrolled.integer > 1) {
        const Value *parts = SPLIT(s, LAST(l.terms), NONE, unrolled);
        LAST(l.terms) = parts[0];
        PUSH(s->arena, l.terms, parts[1]);
        l.unrolls_terms = true;
    }
    return l;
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

void schedule_tiles(Plan *p, Value block)
{
    Schedule *s = p->s;
    const Stmt *original = sch_stmt(s, block);
    Tiling t = choose_axes(p, block);
    choose_tile(p, &t);
    const Region output = original->block->writes.items[0];
    const int output_column = dimension_of(s, block, output, t.column);

    bool pads_columns;
    Value writer = pad_to_tiles(p, &t, &pads_columns);
    if (!is_present(writer))
        writer = DO(s, cache_write, block, INT(0), STR("local"));
    plan_absorb_epilogue(p, writer);
    const Regions reads = block_of(s, block)->reads;
    const Value pack = pads_columns ? plan_producer(p, reads.items[t.packed].buffer)
                                    : DO(s, cache_read, block, INT(t.packed), STR("global"));
    plan_mark_done(p, pack);
    plan_absorb_inputs(p, pack, NULL);

    const TileLoops l = split_loops(p, &t, original);
    Values order = values_join(s, values_join(s, l.tasks, l.row_tiles), VALUES(l.panel));
    reorder_loops(s,
                  values_join(s, values_join(s, order, l.terms), VALUES(l.row, l.vector, l.lane)));
    const Value task = fuse_if_several(s, l.tasks);
    pack_at(p, &t, pack, task, pads_columns);
    store_at(p, &t, writer, l.panel, output_column, output.ranges.count);
    prepare_rows(p, reads.items[!t.packed].buffer);

    if (expected_work(original) >= PARALLEL_WORK * t.lanes)
        DO(s, parallel, task);
    if (l.unrolls_terms)
        DO(s, unroll, LAST(l.terms));
    DO(s, unroll, l.row);
    DO(s, unroll, l.vector);
    vectorize_or_unroll(s, block, l.lane);
    DO(s, decompose_reduction, block, l.terms.items[0]);
}
