/* How the accesses of a block move along its axes, which decides what runs in vectors. */
#include "passes/rules/cpu/contiguity.h"

#include "ir/fold.h"
#include "ir/query.h"
#include "passes/rewrite/nest.h"

/* Addresses that lie a multiple of a way apart compete for the same few places in the cache. */
enum { L1_WAY_BYTES = 4096, LINE_BYTES = 64 };

/* Whether the index is the axis plus an offset. */
static bool follows(const Expr *index, const Expr *axis)
{
    if (index->kind == EXPR_CAST && dtype_is_index(index->a->dtype))
        return follows(index->a, axis);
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

/* With casts on its variables only, so that none stands between the digits of one. */
static const Expr *computed_in(Arena *arena, DType dtype, const Expr *index)
{
    if (index->kind == EXPR_CAST && dtype_is_index(index->a->dtype))
        return computed_in(arena, dtype, index->a);
    return index->kind == EXPR_BINARY
               ? expr_op(arena, index->op, computed_in(arena, dtype, index->a),
                         computed_in(arena, dtype, index->b))
               : expr_convert(arena, dtype, index);
}

/* Where a cell lies in its buffer. A reshape takes indices apart that this puts together again. */
static const Expr *cell_offset(Analyzer *an, const Expr *cell)
{
    Arena *arena = analyzer_arena(an);
    const Expr *offset = cell->args.items[0];
    for (int i = 1; i < cell->args.count; i++)
        offset = expr_add(arena, expr_mul(arena, offset, cell->buffer->shape.items[i]),
                          cell->args.items[i]);
    return simplify(an, computed_in(arena, offset->dtype, offset));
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
    return cells.count > 0;
}

/* The offsets that move far along an axis, and the constants by which they divide it. */
typedef struct {
    Analyzer *an;
    const Expr *var;
    int64_t size;
    Exprs offsets;
    Ints divisors;
} Digits;

/* False unless every far access is a reshaped one. */
static bool find_digits(Arena *arena, const Block *block, int axis, Digits *d)
{
    const Exprs cells = accessed_cells(arena, block);
    *d = (Digits){analyzer_of_axes(arena, block), block->axes.items[axis].var,
                  .size = axis_size(block, axis)};
    if (d->size <= 1)
        return false;
    EACH (i, cells) {
        if (stride_along(cells.items[i], d->var) != STRIDE_FAR)
            continue;
        if (!is_reshaped(cells.items[i]))
            return false;
        PUSH(arena, d->offsets, cell_offset(d->an, cells.items[i]));
        const Exprs parts =
            find_subexprs(arena, LAST(d->offsets), (NodeQuery){.kinds = KIND(EXPR_BINARY)});
        EACH (j, parts)
            if (expr_is_division(parts.items[j]) && expr_uses(parts.items[j]->a, d->var))
                PUSH(arena, d->divisors, int_max(static_size(parts.items[j]->b), 1));
    }
    return cells.count > 0;
}

/* With the axis split by `factor`: whether no offset moves far along the inner or the outer part.
 */
static bool is_dense_after_split(const Digits *d, int64_t factor, bool along_inner)
{
    Arena *arena = analyzer_arena(d->an);
    const DType dtype = d->var->dtype;
    const Expr *outer = expr_var(arena, "outer", dtype), *inner = expr_var(arena, "inner", dtype);
    analyzer_bind(d->an, outer, range_from_zero(arena, expr_int(arena, dtype, d->size / factor)));
    analyzer_bind(d->an, inner, range_from_zero(arena, expr_int(arena, dtype, factor)));
    const Expr *split = expr_add(arena, expr_op_int(arena, OP_MUL, outer, factor), inner);
    EACH (i, d->offsets)
        if (stride_of_offset(
                simplify(d->an, expr_subst_var(arena, d->offsets.items[i], d->var, split)),
                along_inner ? inner : outer) == STRIDE_FAR)
            return false;
    return true;
}

int64_t dense_run_along(Arena *arena, const Block *block, int axis)
{
    Digits d;
    if (!find_digits(arena, block, axis, &d))
        return 1;
    int64_t run = d.size;
    EACH (i, d.divisors)
        run = int_gcd(run, d.divisors.items[i]);
    return is_dense_after_split(&d, run, true) ? run : 1;
}

int64_t phases_along(Arena *arena, const Block *block, int axis)
{
    Digits d;
    if (!find_digits(arena, block, axis, &d) || !d.divisors.count)
        return 1;
    const int64_t phases = d.divisors.items[0];
    return phases < d.size && is_dense_after_split(&d, phases, false) ? phases : 1;
}

/* Whether the axes `first` to `last` could be one, along which the cell stays or moves by one. */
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

/* The loads of a plain block's values, and the variables outside them, as in a padding's test. */
static Exprs value_operands(Arena *arena, const Block *block)
{
    const NodeQuery query = {KIND(EXPR_VAR) | KIND(EXPR_LOAD), .outermost = true};
    const Stmts parts = stmt_parts(arena, block->body);
    Exprs operands = {0};
    EACH (i, parts) {
        const Stmt *part = parts.items[i];
        const Exprs own = find_subexprs(
            arena, part->kind == STMT_STORE ? part->store.value : part->bind.value, query);
        PUSH_ALL(arena, operands, own);
    }
    return operands;
}

static bool needs_more_axes(int64_t size, int64_t lanes)
{
    enum { LONG_RUN_VECTORS = 16 };
    return size > 0 && size % lanes != 0 && size < LONG_RUN_VECTORS * lanes;
}

int first_joint_axis(Arena *arena, const Block *block, int inner, int64_t lanes)
{
    const Axis *axes = block->axes.items;
    int64_t size = axis_size(block, inner);
    if (inner == 0 || !needs_more_axes(size, lanes))
        return inner;
    const Exprs cells = accessed_cells(arena, block);
    if (!cells.count)
        return inner;
    const Exprs operands = value_operands(arena, block);
    if (exprs_find(operands, axes[inner].var) >= 0)
        return inner;
    Analyzer *an = analyzer_of_axes(arena, block);
    int first = inner;
    for (; first > 0 && needs_more_axes(size, lanes); first--) {
        const int64_t outer = axis_size(block, first - 1);
        if (outer <= 1 || outer > LONGEST_JOINT_ROW / size ||
            axes[first - 1].kind != axes[inner].kind ||
            exprs_find(operands, axes[first - 1].var) >= 0)
            break;
        EACH (i, cells)
            if (!is_dense_over(an, block, cells.items[i], first - 1, inner))
                return first;
        size *= outer;
    }
    return first;
}

static bool index_uses_axis(Arena *arena, const Block *block, const Expr *index, int axis)
{
    const Expr *var = block->axes.items[axis].var;
    return expr_uses(index, var) &&
           (!expr_has(index, expr_is_division) ||
            expr_uses(simplify(analyzer_of_axes(arena, block), index), var));
}

int64_t rows_in_one_set(Arena *arena, const Block *block, Region read, int axis, int64_t rows)
{
    int64_t stride = read.buffer->dtype.bits / 8;
    for (int i = read.ranges.count - 1;
         i >= 0 && !index_uses_axis(arena, block, read.ranges.items[i].min, axis); i--)
        stride = size_product(stride, static_size(read.buffer->shape.items[i]));
    int64_t count = 1;
    for (int64_t row = 1; row < rows && stride >= LINE_BYTES; row++) {
        const int64_t offset = row * (stride % L1_WAY_BYTES) % L1_WAY_BYTES;
        count += int_min(offset, L1_WAY_BYTES - offset) < LINE_BYTES;
    }
    return count;
}
