/* Strides, contiguous runs and branches of a block along each axis, which decide what vectorises.
 */
#include "passes/rules/cpu/access_patterns.h"

#include "ir/fold.h"
#include "ir/query.h"
#include "ir/visit.h"
#include "passes/rewrite/nest.h"
#include "targets/approximations.h"

int64_t ceil_quotient(int64_t size, int64_t part)
{
    return (size - 1) / part + 1;
}

int64_t power_dividing(int64_t size, int64_t limit)
{
    int64_t power = 1;
    while (size > 0 && 2 * power <= limit && size % (2 * power) == 0)
        power *= 2;
    return power;
}

int64_t divisor_up_to(int64_t size, int64_t limit)
{
    for (int64_t divisor = size < limit ? size : limit; divisor > 1; divisor--)
        if (size % divisor == 0)
            return divisor;
    return 1;
}

int64_t axis_size(const Block *block, int axis)
{
    return static_size(block->axes.items[axis].domain.extent);
}

AxisSet axes_of_kind(const Block *block, AxisKind kind)
{
    AxisSet axes = 0;
    for (int i = 0; i < block->axes.count && i < 64; i++)
        if (block->axes.items[i].kind == kind && axis_size(block, i) != 1)
            axes |= (AxisSet)1 << i;
    return axes;
}

int last_long_axis(const Block *block, AxisKind kind)
{
    int axis = block->axes.count - 1;
    while (axis >= 0 && (block->axes.items[axis].kind != kind || axis_size(block, axis) == 1))
        axis--;
    return axis;
}

/* Whether the index is the axis plus an offset. */
static bool follows(const Expr *index, const Expr *axis)
{
    if (expr_is_op(index, OP_ADD) && !expr_uses(index->a, axis))
        return follows(index->b, axis);
    if ((expr_is_op(index, OP_ADD) || expr_is_op(index, OP_SUB)) && !expr_uses(index->b, axis))
        return follows(index->a, axis);
    return index == axis;
}

Stride stride_along(const Expr *cell, const Expr *axis)
{
    int last = cell->args.count - 1;
    while (last > 0 && expr_is_int(cell->buffer->shape.items[last], 1))
        last--;
    Stride stride = STRIDE_ZERO;
    EACH (i, cell->args) {
        if (!expr_uses(cell->args.items[i], axis))
            continue;
        if (i != last || !follows(cell->args.items[i], axis))
            return STRIDE_FAR;
        stride = STRIDE_ONE;
    }
    return stride;
}

const Expr *first_cell(Arena *arena, Region region)
{
    Exprs indices = {0};
    EACH (i, region.ranges)
        PUSH(arena, indices, region.ranges.items[i].min);
    return expr_load(arena, region.buffer, indices);
}

/* Where a cell lies in its buffer. A reshape takes indices apart that this puts together again. */
static const Expr *cell_offset(Analyzer *an, const Expr *cell)
{
    Arena *arena = analyzer_arena(an);
    const Expr *offset = cell->args.items[0];
    for (int i = 1; i < cell->args.count; i++)
        offset = expr_add(arena, expr_mul(arena, offset, cell->buffer->shape.items[i]),
                          cell->args.items[i]);
    return simplify(an, offset);
}

/* False for gathered cells, and for those of a buffer with strides of its own. */
static bool has_plain_offset(const Expr *cell)
{
    EACH (i, cell->args)
        if (cell->args.items[i]->holds & (HAS_LOAD | HAS_CALL))
            return false;
    return cell->args.count && !cell->buffer->strides.count;
}

static bool is_reshaped(const Expr *cell)
{
    return has_plain_offset(cell) && expr_has(cell, expr_is_division);
}

static Analyzer *analyzer_of_axes(Arena *arena, const Block *block)
{
    Analyzer *an = analyzer_new(arena);
    analyzer_bind_domain(an, axis_domain(arena, block));
    return an;
}

static Stride stride_of_offset(const Expr *offset, const Expr *axis)
{
    return !expr_uses(offset, axis) ? STRIDE_ZERO : follows(offset, axis) ? STRIDE_ONE : STRIDE_FAR;
}

Stride stride_in_block(Arena *arena, const Block *block, const Expr *cell, int axis)
{
    const Expr *var = block->axes.items[axis].var;
    const Stride written = stride_along(cell, var);
    return written != STRIDE_FAR || !is_reshaped(cell)
               ? written
               : stride_of_offset(cell_offset(analyzer_of_axes(arena, block), cell), var);
}

/* All that a block of plain stores and lets accesses; or none. */
static Exprs accessed_cells(Arena *arena, const Block *block)
{
    const Stmts parts = stmt_parts(arena, block->body);
    Exprs cells = stmt_loads(arena, block->body);
    EACH (i, parts) {
        const Stmt *part = parts.items[i];
        if ((part->kind != STMT_STORE && part->kind != STMT_BIND) || (part->holds & HAS_EFFECT))
            return (Exprs){0};
        if (part->kind == STMT_STORE)
            PUSH(arena, cells, expr_load(arena, part->store.buffer, part->store.indices));
    }
    return cells;
}

bool is_dense_along(Arena *arena, const Block *block, int axis)
{
    const Exprs cells = accessed_cells(arena, block);
    EACH (i, cells)
        if (stride_in_block(arena, block, cells.items[i], axis) == STRIDE_FAR)
            return false;
    return cells.count > 0 && block->body->kind == STMT_STORE;
}

int64_t dense_run_along(Arena *arena, const Block *block, int axis)
{
    const Expr *var = block->axes.items[axis].var;
    const Exprs cells = accessed_cells(arena, block);
    Analyzer *an = analyzer_of_axes(arena, block);
    int64_t run = axis_size(block, axis);
    if (run == SYMBOLIC || !cells.count)
        return 1;
    Exprs offsets = {0};
    EACH (i, cells) {
        if (stride_along(cells.items[i], var) != STRIDE_FAR)
            continue;
        if (!is_reshaped(cells.items[i]))
            return 1;
        PUSH(arena, offsets, cell_offset(an, cells.items[i]));
        const Exprs parts =
            find_subexprs(arena, LAST(offsets), (NodeQuery){.kinds = KIND(EXPR_BINARY)});
        EACH (j, parts)
            if (expr_is_division(parts.items[j]) && expr_uses(parts.items[j]->a, var))
                run = int_gcd(run, int_max(static_size(parts.items[j]->b), 1));
    }
    const Expr *outer = expr_var(arena, "outer", var->dtype),
               *inner = expr_var(arena, "inner", var->dtype);
    analyzer_bind(
        an, outer,
        range_from_zero(arena, expr_int(arena, var->dtype, axis_size(block, axis) / run)));
    analyzer_bind(an, inner, range_from_zero(arena, expr_int(arena, var->dtype, run)));
    const Expr *split = expr_add(arena, expr_op_int(arena, OP_MUL, outer, run), inner);
    EACH (i, offsets)
        if (stride_of_offset(simplify(an, expr_subst_var(arena, offsets.items[i], var, split)),
                             inner) == STRIDE_FAR)
            return 1;
    return run;
}

/* Whether the axes from `first` to `last` could be one, along which the cell stays or moves by one.
 */
static bool is_dense_over(Analyzer *an, const Block *block, const Expr *cell, int first, int last)
{
    Arena *arena = analyzer_arena(an);
    const Expr *joint = expr_var(arena, "joint", block->axes.items[last].var->dtype);
    Subst parts = {0};
    int64_t size = 1;
    for (int axis = last; axis >= first; size *= axis_size(block, axis--))
        subst_add_retyped(arena, &parts, block->axes.items[axis].var,
                          expr_op_int(arena, OP_FLOORMOD,
                                      expr_op_int(arena, OP_FLOORDIV, joint, size),
                                      axis_size(block, axis)));
    analyzer_bind(an, joint, range_from_zero(arena, expr_int(arena, joint->dtype, size)));
    return !cell->args.count || (has_plain_offset(cell) &&
                                 stride_of_offset(cell_offset(an, expr_subst(arena, cell, &parts)),
                                                  joint) != STRIDE_FAR);
}

typedef struct {
    Visitor base;
    const Expr *axis;
    bool is_found;
} AxisSearch;

static void search_outside_indices(Visitor *v, const Expr *e)
{
    AxisSearch *search = (AxisSearch *)v;
    search->is_found |= e == search->axis;
    if (e->kind != EXPR_LOAD)
        expr_walk(v, e);
}

/* As a padding's test does, or the count of a pooling's window. */
static bool computes_with_axis(Arena *arena, const Block *block, int axis)
{
    AxisSearch search = {{.expr = search_outside_indices}, .axis = block->axes.items[axis].var};
    const Stmts parts = stmt_parts(arena, block->body);
    EACH (i, parts)
        search_outside_indices(&search.base, parts.items[i]->kind == STMT_STORE
                                                 ? parts.items[i]->store.value
                                                 : parts.items[i]->bind.value);
    return search.is_found;
}

int first_joint_axis(Arena *arena, const Block *block, int inner, int64_t lanes)
{
    enum { LONG_RUN_VECTORS = 16, LONGEST_RUN = 1 << 24 };
    int64_t size = axis_size(block, inner);
    int first = inner;
    while (size > 0 && size % lanes != 0 && size < LONG_RUN_VECTORS * lanes && first > 0) {
        const int64_t outer = axis_size(block, first - 1);
        const Exprs cells = accessed_cells(arena, block);
        if (!cells.count || computes_with_axis(arena, block, first) ||
            computes_with_axis(arena, block, first - 1) || outer <= 1 ||
            outer > LONGEST_RUN / size ||
            block->axes.items[first - 1].kind != block->axes.items[inner].kind)
            break;
        Analyzer *an = analyzer_of_axes(arena, block);
        EACH (i, cells)
            if (!is_dense_over(an, block, cells.items[i], first - 1, inner))
                return first;
        size *= outer;
        first--;
    }
    return first;
}

/* 0 for an index that does not use the axis. */
static int64_t index_run(const Expr *index, const Expr *axis)
{
    if (!expr_uses(index, axis))
        return 0;
    if (index->kind != EXPR_BINARY)
        return 1;
    if (index->op == OP_FLOORDIV && index->a == axis && static_size(index->b) > 0)
        return index->b->value;
    return int_gcd(index_run(index->a, axis), index_run(index->b, axis));
}

int64_t run_length(const Expr *cell, const Expr *axis)
{
    int64_t run = 0;
    EACH (i, cell->args)
        run = int_gcd(run, index_run(cell->args.items[i], axis));
    return run ? run : 1;
}

int64_t packing_along(Arena *arena, const Block *block, int axis)
{
    const Exprs loads = stmt_loads(arena, block->body);
    int64_t least = 1;
    EACH (i, loads) {
        const int64_t run = run_length(loads.items[i], block->axes.items[axis].var);
        if (run > 1 && (least == 1 || run < least))
            least = run;
    }
    return least;
}

static bool index_uses_axis(Arena *arena, const Block *block, const Expr *index, int axis)
{
    const Expr *var = block->axes.items[axis].var;
    return expr_uses(index, var) &&
           (!expr_has(index, expr_is_division) ||
            expr_uses(simplify(analyzer_of_axes(arena, block), index), var));
}

int64_t way_stride(Arena *arena, const Block *block, Region read, int axis)
{
    int64_t stride = read.buffer->dtype.bits / 8;
    for (int i = read.ranges.count - 1;
         i >= 0 && !index_uses_axis(arena, block, read.ranges.items[i].min, axis); i--)
        stride = size_product(stride, static_size(read.buffer->shape.items[i]));
    return power_dividing(stride, L1_WAY_BYTES);
}

bool is_sliding_window(const Block *block, Region read)
{
    EACH (i, read.ranges) {
        unsigned kinds = 0;
        EACH (j, block->axes)
            if (expr_uses(read.ranges.items[i].min, block->axes.items[j].var))
                kinds |= 1U << block->axes.items[j].kind;
        if (kinds == (1U << AXIS_SPATIAL | 1U << AXIS_REDUCE))
            return true;
    }
    return false;
}

bool has_sliding_window(const Block *block)
{
    EACH (i, block->reads)
        if (is_sliding_window(block, block->reads.items[i]))
            return true;
    return false;
}

const Expr *product_term(const Block *block)
{
    if (!block->init || block->body->kind != STMT_STORE || block->reads.count < 2 ||
        block->writes.count != 1 || block->axes.count > 64)
        return NULL;
    const Expr *sum = block->body->store.value;
    if (!expr_is_op(sum, OP_ADD))
        return NULL;
    const Expr *product = without_casts(sum->b);
    if (!expr_is_op(product, OP_MUL))
        return NULL;
    EACH (i, block->reads) {
        const Buffer *operand = block->reads.items[i].buffer;
        if (expr_uses_buffer(product->a, operand) == expr_uses_buffer(product->b, operand))
            return NULL;
    }
    return product;
}

static bool has_narrow_type(const Expr *e)
{
    return e->dtype.code > TYPE_BFLOAT || (dtype_is_integer(e->dtype) && e->dtype.bits < 8);
}

bool has_vector_types(const Block *block)
{
    return !stmt_has(block->body, NULL, has_narrow_type);
}

static bool is_slow_division(const Expr *e)
{
    return expr_is_division(e) && (dtype_is_float(e->dtype) || e->b->kind != EXPR_INT);
}

bool has_slow_division(const Block *block)
{
    return stmt_has(block->body, NULL, is_slow_division);
}

static bool is_library_call(const Expr *e)
{
    return e->kind == EXPR_LET || (e->kind == EXPR_CALL && has_approximation(e->builtin));
}

bool has_library_call(const Block *block)
{
    return block->body->holds & HAS_CALL && stmt_has(block->body, NULL, is_library_call);
}

typedef struct {
    const Expr *axis;
    Arena *arena;
    int64_t size;
    Ints cuts;
} AxisCuts;

static void add_cut(AxisCuts *b, int64_t cut)
{
    int at = 0;
    while (at < b->cuts.count && b->cuts.items[at] < cut)
        at++;
    if (cut <= 0 || cut >= b->size || (at < b->cuts.count && b->cuts.items[at] == cut))
        return;
    PUSH(b->arena, b->cuts, cut);
    for (int i = b->cuts.count - 1; i > at; i--)
        b->cuts.items[i] = b->cuts.items[i - 1];
    b->cuts.items[at] = cut;
}

static void collect_cuts(AxisCuts *b, const Expr *test)
{
    if (expr_is_op(test, OP_AND) || expr_is_op(test, OP_OR)) {
        collect_cuts(b, test->a);
        collect_cuts(b, test->b);
    } else if (test->kind == EXPR_BINARY && test->op >= OP_LT && test->op <= OP_GE) {
        const bool is_left = test->a == b->axis;
        const int64_t bound = static_size(is_left ? test->b : test->a);
        /* `axis < n` and `axis >= n` flip at n; the other two at n + 1. */
        const bool flips_at_bound = (test->op == OP_LT || test->op == OP_GE) == is_left;
        if ((is_left || test->b == b->axis) && bound != SYMBOLIC && bound < b->size)
            add_cut(b, bound + !flips_at_bound);
    }
}

bool branches_along(Arena *arena, const Block *block, int axis, Ints *cuts)
{
    AxisCuts b = {block->axes.items[axis].var, arena, axis_size(block, axis), {0}};
    const Exprs calls =
        find_exprs(arena, block->body, (NodeQuery){KIND(EXPR_CALL), .holds = HAS_CALL});
    bool branches = false;
    EACH (i, calls)
        if (calls.items[i]->builtin == BUILTIN_IF_THEN_ELSE &&
            expr_uses(calls.items[i]->args.items[0], b.axis)) {
            branches = true;
            collect_cuts(&b, calls.items[i]->args.items[0]);
        }
    *cuts = b.cuts;
    return branches;
}
