/* The model counts cycles on a core that starts two multiply-adds and two loads in each. */
#include "passes/rules/cpu/tiling.h"

#include "ir/query.h"

#include <math.h>

enum {
    FEWEST_ROWS = 4,      /* with fewer, packing costs as much as the product */
    MOST_ROWS = 14,       /* each needs an address, too */
    MULTIPLY_LATENCY = 5, /* cycles, with one to spare */
    SPARE_L1_WAYS = 6,
    STACKED_BITS = 1024 * 8,
    FEWEST_BLOCKED_TERMS = 96, /* with fewer, loading and storing the tile shows */
    MOST_STREAMING_ROWS = 16,
    STREAMS = 8,       /* rows of an operand that the hardware prefetches side by side */
    GROUP_VECTORS = 8, /* the least width of a group of panels, so that it reuses the rows */
};
static const double VECTOR_COPY = 3, SCALAR_COPY = 1, LINE_FETCH = 4; /* cycles */

static bool divides_axis(int64_t tile, const Block *block, int axis)
{
    const int64_t size = axis_size(block, axis);
    return tile == 1 || (size != SYMBOLIC && size % tile == 0);
}

RowTail row_tail(const Block *block, const Tiling *t)
{
    if (divides_axis(t->rows.integer, block, t->row))
        return TAIL_NONE;
    return t->rows_slide && axis_size(block, t->row) > t->rows.integer ? TAIL_SHORTER : TAIL_PADDED;
}

LineCut cut_line(int64_t line, int64_t rows)
{
    const int64_t rest = line % rows;
    if (!rest || rest * 2 > rows || rest + 1 == rows)
        return (LineCut){line / rows, {rest, 0}};
    return (LineCut){line / rows - 1, {(rows + rest + 1) / 2, (rows + rest) / 2}};
}

bool pads_columns(const Block *block, const Tiling *t)
{
    return !divides_axis(tile_width(t), block, t->column);
}

static int last_in(const Block *block, AxisSet set)
{
    int axis = block->axes.count - 1;
    while (axis >= 0 && !axes_include(set, axis))
        axis--;
    return axis;
}

/* The spatial axes that one read uses and another does not. */
static AxisSet own_axes(const Block *block, int read, int other)
{
    return region_axes(block, block->reads.items[read]) &
           ~region_axes(block, block->reads.items[other]) & axes_of_kind(block, AXIS_SPATIAL);
}

/* The last reduce axis, if neighbouring rows read the same cells along it. Were it innermost, LLVM
 * would unroll it and keep those cells in registers, at the expense of the tile. */
static int overlapping_term(const Plan *p, const Block *block, Region read, int row)
{
    const int term = last_long_axis(block, AXIS_REDUCE);
    for (int i = 0; term >= 0 && row >= 0 && i < read.ranges.count; i++) {
        const Expr *index = read.ranges.items[i].min;
        if (expr_uses(index, block->axes.items[row].var) &&
            expr_uses(index, block->axes.items[term].var) &&
            static_size(read.buffer->shape.items[i]) <
                size_product(expected_size(p, block, row), expected_size(p, block, term)))
            return term;
    }
    return -1;
}

static Tiling orient(Plan *p, const Block *block, int packed, int other)
{
    const Region rows = block->reads.items[other];
    Tiling t = {packed,
                other,
                .column = last_in(block, own_axes(block, packed, other)),
                .row_axes = own_axes(block, other, packed),
                .rows_slide = is_sliding_window(block, rows),
                .is_constant = plan_is_constant(p, block->reads.items[packed].buffer),
                .lanes = plan_lanes(p, block),
                .rows = INT(1),
                .vectors = INT(1)};
    t.row = last_in(block, t.row_axes);
    t.first_term = overlapping_term(p, block, rows, t.row);
    t.rows_overlap = t.first_term >= 0;
    if ((p->keeps_order || term_guard(block)) &&
        t.rows_overlap) { /* a tile runs down the image, where none overlap */
        const int down = last_in(block, t.row_axes & axes_before(t.row));
        t.row = down >= 0 && expected_size(p, block, down) >= FEWEST_ROWS ? down : t.row;
        t.first_term = -1;
    }
    if (t.column >= 0 && dtype_is_float(block->writes.items[0].buffer->dtype) &&
        divides_axis(FEWEST_LANES, block, t.column) && axis_size(block, t.column) < t.lanes)
        t.lanes = power_dividing(axis_size(block, t.column), t.lanes);
    const AxisSet shared =
        region_axes(block, block->reads.items[packed]) & axes_of_kind(block, AXIS_SPATIAL);
    const int last = last_in(block, shared);
    if (t.column >= 0 || last < 0)
        return t;
    const int64_t group = run_length(first_cell(p->s->arena, rows), block->axes.items[last].var);
    if (group % FEWEST_LANES == 0 && divides_axis(group, block, last)) {
        t.column = last;
        t.group = group;
        t.lanes = power_dividing(group, t.lanes);
    }
    return t;
}

static bool keeps_groups_apart(const Tiling *t, int64_t vectors)
{
    return t->group % (vectors * t->lanes) == 0;
}

bool fits_registers(const Cpu *cpu, int64_t rows, int64_t vectors, bool widens)
{
    const int64_t operands = widens ? 2 * (vectors + 2) : vectors + 1;
    return rows <= MOST_ROWS && rows * vectors + operands <= cpu->registers;
}

bool tile_fits_stack(const Cpu *cpu, const Tiling *t)
{
    return t->rows.integer * t->vectors.integer * cpu->vector_bits < STACKED_BITS;
}

/* Cycles for one term of one tile. The vectors come from the L2 cache. */
static double step_cycles(int64_t rows, int64_t vectors)
{
    const double loads = (double)(rows + vectors) / 1.5, multiplies = (double)(rows * vectors) / 2;
    return fmax(fmax(multiplies, loads), MULTIPLY_LATENCY) + loads / 5 + (double)vectors / 4;
}

double line_cycles(LineCut cut, int64_t rows, int64_t vectors)
{
    double cycles = step_cycles(rows, vectors) * (double)cut.whole;
    for (int i = 0; i < COUNT_OF(cut.shorter) && cut.shorter[i]; i++)
        cycles += step_cycles(cut.shorter[i], vectors);
    return cycles;
}

/* Whether the rows of a tile evict each other from the L1 cache. */
static bool rows_collide(Arena *arena, const Block *block, const Tiling *t)
{
    return rows_in_one_set(arena, block, block->reads.items[t->other], t->row, t->rows.integer) >
           SPARE_L1_WAYS;
}

/* Whether each term takes the rows from another cache line, as in a transposed operand. */
static bool rows_jump(Arena *arena, const Block *block, const Tiling *t)
{
    return !t->rows_slide &&
           stride_in_block(arena, block, first_cell(arena, block->reads.items[t->other]), t->row) ==
               STRIDE_ONE;
}

/* A region that a copy fills is judged by the copy's source. */
static bool is_contiguous(Plan *p, const Block *block, Region region, int axis)
{
    Arena *arena = p->s->arena;
    const Expr *cell = first_cell(arena, region), *var = block->axes.items[axis].var;
    const Value producer = plan_producer(p, region.buffer);
    const Block *copy = is_present(producer) ? block_of(p->s, producer) : NULL;
    const int dimension = exprs_find(cell->args, var);
    if (!copy || dimension < 0 || copy->body->kind != STMT_STORE ||
        copy->body->store.value->kind != EXPR_LOAD)
        return stride_in_block(arena, block, cell, axis) == STRIDE_ONE;
    const int own = exprs_find(block_vars(arena, copy), copy->body->store.indices.items[dimension]);
    return own >= 0 && stride_in_block(arena, copy, copy->body->store.value, own) == STRIDE_ONE;
}

/* What the cost model needs of an orientation, whatever the size of the tile. */
typedef struct {
    bool rows_jump;
    bool prepares_rows;  /* a stage fills their buffer, padded or not */
    bool has_plain_rows; /* or else pad_einsum needs a copy of them */
    bool copies_rows_in_scalars;
    bool packs_in_vectors, stores_in_vectors;
} Traffic;

static Traffic traffic_of(Plan *p, const Block *block, const Tiling *t)
{
    const Region rows = block->reads.items[t->other];
    return (Traffic){
        .rows_jump = rows_jump(p->s->arena, block, t),
        .prepares_rows = !t->rows_slide && is_present(plan_producer(p, rows.buffer)),
        .has_plain_rows = t->rows_slide || has_plain_indices(rows),
        .copies_rows_in_scalars = t->rows_slide || is_contiguous(p, block, rows, t->row),
        .packs_in_vectors = is_contiguous(p, block, block->reads.items[t->packed], t->column),
        .stores_in_vectors = is_contiguous(p, block, block->writes.items[0], t->column),
    };
}

/* Cycles to copy one element, walking along the columns. */
static double copy_cycles(const Block *block, const Tiling *t, bool in_vectors)
{
    if (!in_vectors)
        return SCALAR_COPY;
    return VECTOR_COPY * (pads_columns(block, t) ? 2 : 1) / (double)t->lanes;
}

/* A long signal is one line of an image. Its inputs leave the cache before the next group of panels
 * reads them. If it ends in a shorter tile it is summed whole, so its sums leave the cache too. */
static double long_line_cycles(const Plan *p, const Block *block, const Tiling *t, Traffic traffic,
                               double outputs, double cycles)
{
    const int64_t l2_bits = (int64_t)p->cpu.l2_kib * 1024 * 8;
    if (!t->rows_slide || axis_size(block, t->row) <= l2_bits / p->cpu.vector_bits / 8)
        return cycles;
    if (row_tail(block, t) == TAIL_SHORTER)
        return cycles * 1.15 + 2 * copy_cycles(block, t, traffic.stores_in_vectors) * outputs;
    const int64_t weights =
        expected_points(p, block, region_axes(block, block->reads.items[t->packed]));
    return weights > l2_bits / 2 / 32 ? cycles * 1.15 : cycles;
}

/* Cycles for one batch. */
static double tiling_cycles(Plan *p, const Block *block, const Tiling *t, Traffic traffic)
{
    const int64_t height = t->rows.integer, vectors = t->vectors.integer;
    const int64_t line = expected_size(p, block, t->row);
    const int64_t across = expected_size(p, block, t->column);
    const double terms = (double)expected_points(p, block, axes_of_kind(block, AXIS_REDUCE));
    const double rows = (double)expected_points(p, block, t->row_axes);
    const double columns =
        t->group ? (double)across
                 : (double)expected_points(p, block, own_axes(block, t->packed, t->other));
    const double panels = columns / (double)across * (double)ceil_quotient(across, tile_width(t));
    const RowTail tail = row_tail(block, t);
    const bool pads = pads_columns(block, t) || tail == TAIL_PADDED;
    if ((t->streams && pads_columns(block, t)) ||
        (pads && (t->columns_slide || t->group || term_guard(block))))
        return INFINITY;

    const LineCut cut =
        tail == TAIL_SHORTER ? cut_line(line, height) : (LineCut){ceil_quotient(line, height), {0}};
    double per_line = line_cycles(cut, height, vectors);
    if (traffic.rows_jump)
        per_line += LINE_FETCH * (double)ceil_quotient(line, height);
    double cycles = per_line * rows / (double)line * panels * terms;
    if (rows_collide(p->s->arena, block, t))
        cycles *= 1.3;
    if (t->columns_slide) /* its loads straddle cache lines */
        cycles *= 1.12;
    cycles = long_line_cycles(p, block, t, traffic, rows * columns, cycles);
    if (tail != TAIL_NONE)
        cycles *= 1.01;
    if (tail == TAIL_PADDED || traffic.prepares_rows || (pads && !traffic.has_plain_rows))
        cycles +=
            rows * terms *
            (traffic.copies_rows_in_scalars ? SCALAR_COPY : 2 * VECTOR_COPY / (double)t->lanes);
    if (!t->is_constant && !t->columns_slide)
        cycles += panels * (double)tile_width(t) * terms *
                  copy_cycles(block, t, traffic.packs_in_vectors);
    if (!t->rows_slide && !tile_fits_stack(&p->cpu, t))
        cycles += rows * columns * VECTOR_COPY / (double)t->lanes;
    return cycles + rows * columns * copy_cycles(block, t, traffic.stores_in_vectors);
}

static Tiling with_best_tile(Plan *p, const Block *block, Tiling t)
{
    const int64_t height = p->band ? p->band->height.integer : 0;
    const Traffic traffic = traffic_of(p, block, &t);
    Tiling best = t;
    best.cycles = INFINITY;
    for (int64_t vectors = 1; vectors <= MOST_VECTORS; vectors++)
        for (int64_t rows = 1; keeps_groups_apart(&t, vectors) &&
                               fits_registers(&p->cpu, rows, vectors, t.dot.widens);
             rows++) {
            t.rows = INT(rows);
            t.vectors = INT(vectors);
            t.cycles = tiling_cycles(p, block, &t, traffic);
            if (t.cycles < best.cycles && (!height || rows == height))
                best = t;
        }
    return best;
}

/* The largest read in one factor of the product; the others are scales and the like. */
static int main_operand(const Plan *p, const Block *block, const Expr *factor)
{
    int largest = -1;
    int64_t most = 0;
    EACH (i, block->reads) {
        const int64_t points = expected_points(p, block, region_axes(block, block->reads.items[i]));
        if (expr_uses_buffer(factor, block->reads.items[i].buffer) && points > most) {
            largest = i;
            most = points;
        }
    }
    return largest;
}

/* The usual way packs weights: what does not slide, or else what has the output's last axis. */
static Tiling orient_as_usual(Plan *p, const Block *block, int a, int b)
{
    const bool a_slides = is_sliding_window(block, block->reads.items[a]);
    const bool packs_b =
        a_slides != is_sliding_window(block, block->reads.items[b])
            ? a_slides
            : last_in(block, own_axes(block, b, a)) > last_in(block, own_axes(block, a, b));
    return packs_b ? orient(p, block, b, a) : orient(p, block, a, b);
}

static bool can_stream(Plan *p, const Block *block, const Tiling *t)
{
    const Region operand = block->reads.items[t->packed];
    const int term = last_long_axis(block, AXIS_REDUCE);
    return !t->rows_slide && !t->is_constant && axis_size(block, t->row) != SYMBOLIC &&
           expected_points(p, block, t->row_axes) <= MOST_STREAMING_ROWS &&
           divides_axis(t->lanes, block, t->column) && term >= 0 &&
           divides_axis(STREAMS / 2, block, term) &&
           !is_present(plan_producer(p, operand.buffer)) &&
           stride_along(first_cell(p->s->arena, operand), block->axes.items[t->column].var) ==
               STRIDE_ONE;
}

static Tiling choose_tile(Plan *p, const Block *block, Tiling t)
{
    const bool has_height = p->band && is_present(p->band->height);
    Ints widths = {0}, heights = {0};
    for (int64_t vectors = 1; vectors <= MOST_VECTORS; vectors++)
        if (keeps_groups_apart(&t, vectors) &&
            (packs_columns(&t) || divides_axis(vectors * t.lanes, block, t.column)))
            PUSH(p->s->arena, widths, vectors);
    t.vectors = rule_choose(p->s, p->run, t.vectors.integer, widths);
    for (int64_t rows = 2; fits_registers(&p->cpu, rows, t.vectors.integer, t.dot.widens); rows++)
        PUSH(p->s->arena, heights, rows);
    t.rows = has_height ? p->band->height : rule_choose(p->s, p->run, t.rows.integer, heights);
    if (p->band)
        p->band->height = t.rows;
    return t;
}

/* With rows and columns exchanged. The windows of a convolution are then packed, or read in place
 * if their pixels are neighbours and fill whole tiles. */
static Tiling turned_tiling(Plan *p, const Block *block, const Tiling *usual)
{
    Tiling t = orient(p, block, usual->other, usual->packed);
    const Tiling packed = with_best_tile(p, block, t);
    t.columns_slide = usual->rows_slide && t.column >= 0 &&
                      stride_along(first_cell(p->s->arena, block->reads.items[t.packed]),
                                   block->axes.items[t.column].var) == STRIDE_ONE;
    if (!t.columns_slide)
        return packed;
    t = with_best_tile(p, block, t);
    return !isinf(t.cycles) && CHOOSE(p->s, p->run, t.cycles < packed.cycles, false, true).integer
               ? t
               : packed;
}

Tiling choose_tiling(Plan *p, Value block)
{
    const Stmt *node = sch_stmt(p->s, block);
    const Block *b = node->block;
    const Factors factors = product_factors(p->s->arena, b);
    const int left = main_operand(p, b, factors.a), right = main_operand(p, b, factors.b);
    if (left < 0 || right < 0)
        refuse(p->s, NODES(node), "a factor of {0} reads nothing");
    Tiling usual = orient_as_usual(p, b, left, right);
    if (usual.column < 0 || is_sliding_window(b, b->reads.items[usual.packed]) ||
        expected_points(p, b, usual.row_axes) < FEWEST_ROWS)
        refuse(p->s, NODES(node), "{0} has too few rows or columns to fill a tile");
    if (p->band && (axes_count(usual.row_axes) != 1 || usual.rows_slide))
        refuse(p->s, NODES(node), "the rows of {0} make no bands");
    const Expr *guard = term_guard(b);
    if (guard && expr_uses(guard, b->axes.items[usual.column].var))
        refuse(p->s, NODES(node), "the columns of {0} do not take the same terms");
    usual.dot = guard ? (DotProduct){0} : dot_product_for(p, b, &usual);
    usual.streams = !p->band && !usual.dot.intrinsic && can_stream(p, b, &usual) &&
                    CHOOSE(p->s, p->run, true, false, true).integer;
    usual = with_best_tile(p, b, usual);
    if (isinf(usual.cycles) && guard)
        refuse(p->s, NODES(node), "{0} skips terms, so it cannot be padded to whole tiles");
    /* Rows of unknown number may be few, and would then leave most lanes empty. */
    if (axis_size(b, usual.row) == SYMBOLIC || usual.group || usual.streams ||
        usual.dot.intrinsic || p->band || guard)
        return choose_tile(p, b, usual);
    const Tiling turned = turned_tiling(p, b, &usual);
    const bool is_cheaper = turned.cycles < usual.cycles;
    return choose_tile(p, b,
                       CHOOSE(p->s, p->run, is_cheaper, false, true).integer ? turned : usual);
}

/* The windows of a convolution come back to each line of the image, so its block is for the L1
 * cache. That costs a pass over the outputs for each block, which must then stay in L2. */
static int64_t most_terms(const Plan *p, const Block *block, const Tiling *t, int64_t terms)
{
    const int64_t vector_bytes = p->cpu.vector_bits / 8,
                  term_bytes = t->vectors.integer * vector_bytes;
    const int64_t l1 = (int64_t)p->cpu.l1_kib * 1024, l2 = (int64_t)p->cpu.l2_kib * 1024;
    if (t->streams)
        return STREAMS;
    if (t->rows_overlap && size_product(terms, term_bytes) > l1 &&
        size_product(expected_points(p, block, t->row_axes), term_bytes) <= l2 / 8)
        return int_max(l1 / 3 / term_bytes, FEWEST_BLOCKED_TERMS);
    return l2 / 2 / (GROUP_VECTORS * vector_bytes);
}

TermBlock choose_term_block(Plan *p, const Block *block, const Tiling *t)
{
    const AxisSet axes = axes_of_kind(block, AXIS_REDUCE);
    const TermBlock whole = {-1, ABSENT,
                             expected_points(p, block, axes) / (t->dot.intrinsic ? DOT_TERMS : 1)};
    const int axis = axes ? __builtin_ctzll(axes) : -1;
    if (axis < 0 || axis == t->first_term || axis_size(block, axis) == SYMBOLIC || p->band ||
        t->dot.intrinsic)
        return whole;
    const int64_t size = axis_size(block, axis), inner = whole.terms / size;
    const int64_t most = most_terms(p, block, t, whole.terms) / inner;
    const int64_t below = divisor_up_to(size, most), near = divisor_up_to(size, most * 2);
    const int64_t least = t->streams ? STREAMS / 2 : FEWEST_BLOCKED_TERMS / 2;
    /* A sum that only just exceeds the cache, or has no fitting divisor, stays whole. */
    const int64_t usual = size <= most * 3 / 2     ? size
                          : below * inner >= least ? below
                          : near * inner >= least  ? near
                                                   : size;
    Ints sizes = {0};
    for (int64_t other = size; other * inner >= least && p->run->tuning;
         other = other > 1 ? divisor_up_to(size, other / 2) : 0)
        PUSH(p->s->arena, sizes, other);
    const Value chosen = rule_choose(p->s, p->run, usual, sizes.count > 1 ? sizes : (Ints){0});
    return chosen.integer == size ? whole : (TermBlock){axis, chosen, chosen.integer * inner};
}
