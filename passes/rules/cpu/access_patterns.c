/* These read the block as it is written; contiguity.c simplifies its indices first. */
#include "passes/rules/cpu/access_patterns.h"

#include "ir/analysis/reducer.h"
#include "ir/query.h"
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

bool has_plain_indices(Region region)
{
    EACH (i, region.ranges)
        if (region.ranges.items[i].min->kind != EXPR_VAR)
            return false;
    return true;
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

AxisSet window_axes(const Block *block, Region read)
{
    const AxisSet terms = axes_of_kind(block, AXIS_REDUCE);
    AxisSet axes = 0;
    EACH (i, read.ranges) {
        const AxisSet used = index_axes(block, read.ranges.items[i].min);
        if (used & terms)
            axes |= used;
    }
    return axes;
}

static bool is_real(const Expr *e)
{
    return dtype_is_float(e->dtype);
}

AxisSet resampled_axes(Arena *arena, const Block *block)
{
    AxisSet axes = 0;
    const Exprs loads = stmt_loads(arena, block->body);
    EACH (i, loads)
        EACH (j, loads.items[i]->args) {
            const Expr *index = loads.items[i]->args.items[j];
            if (expr_has(index, is_real))
                axes |= index_axes(block, index);
        }
    return axes;
}

bool interpolates_rows(Arena *arena, const Block *block)
{
    const int inner = last_long_axis(block, AXIS_SPATIAL);
    return inner >= 0 && block->reads.count == 1 && block->body->holds & HAS_CALL &&
           axes_include(resampled_axes(arena, block), inner) &&
           stmt_loads(arena, block->body).count > 1;
}

const Expr *term_guard(const Block *block)
{
    const Stmt *body = block->body;
    if (body->kind != STMT_STORE || !expr_is_call(body->store.value, BUILTIN_IF_THEN_ELSE))
        return NULL;
    const Expr *const *parts = body->store.value->args.items;
    const bool keeps_cell = parts[2]->kind == EXPR_LOAD && parts[2]->buffer == body->store.buffer &&
                            exprs_equal(parts[2]->args, body->store.indices);
    return keeps_cell && !expr_reads_memory(parts[0]) ? parts[0] : NULL;
}

/* What one iteration adds to the block's one cell, or otherwise combines with it; or NULL. */
static const Expr *reduced_term(Arena *arena, const Block *block)
{
    if (!block->init || block->body->kind != STMT_STORE || block->reads.count < 2 ||
        block->writes.count != 1 || block->axes.count > 64 ||
        regions_find(block->reads, block->writes.items[0].buffer) >= 0)
        return NULL;
    const Expr *value = block->body->store.value, *term;
    Op op;
    if (term_guard(block))
        value = value->args.items[1];
    if (value->kind == EXPR_BINARY && value->a->kind == EXPR_LOAD &&
        value->a->buffer == block->body->store.buffer)
        return value->b;
    return reducer_split_store(arena, block->body, &op, &term) ? term : NULL;
}

static bool has_separate_factors(const Block *block, const Expr *product)
{
    EACH (i, block->reads) {
        const Buffer *operand = block->reads.items[i].buffer;
        if (expr_uses_buffer(product->a, operand) && expr_uses_buffer(product->b, operand))
            return false;
    }
    return true;
}

/* The two loads of a cheap term, if one has rows and the other columns, as in a distance. */
static Factors crossed_loads(Arena *arena, const Block *block, const Expr *term)
{
    Exprs loads = {0};
    expr_collect_loads(arena, term, &loads);
    if (loads.count != 2 || loads.items[0]->buffer == loads.items[1]->buffer ||
        term->holds & HAS_CALL || has_slow_division(block))
        return (Factors){0};
    const AxisSet a = index_axes(block, loads.items[0]), b = index_axes(block, loads.items[1]);
    const AxisSet spatial = axes_of_kind(block, AXIS_SPATIAL);
    return a & b & ~spatial && a & ~b & spatial && b & ~a & spatial
               ? (Factors){loads.items[0], loads.items[1]}
               : (Factors){0};
}

Factors product_factors(Arena *arena, const Block *block)
{
    const Expr *term = reduced_term(arena, block);
    if (!term)
        return (Factors){0};
    const Expr *product = without_casts(term);
    if (expr_is_op(product, OP_MUL) && has_separate_factors(block, product))
        return (Factors){product->a, product->b};
    return crossed_loads(arena, block, term);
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

static bool divides_by_position(const Expr *e)
{
    return expr_is_division(e) && e->b->mentions && !(e->b->holds & HAS_LOAD);
}

bool has_positional_divisor(const Block *block)
{
    return stmt_has(block->body, NULL, divides_by_position);
}

static bool is_library_call(const Expr *e)
{
    return e->kind == EXPR_LET || has_approximation(e);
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

static Exprs branch_conditions(Arena *arena, const Block *block)
{
    const Exprs calls =
        find_exprs(arena, block->body, (NodeQuery){KIND(EXPR_CALL), .holds = HAS_CALL});
    Exprs conditions = {0};
    EACH (i, calls)
        if (calls.items[i]->builtin == BUILTIN_IF_THEN_ELSE)
            PUSH(arena, conditions, calls.items[i]->args.items[0]);
    return conditions;
}

int count_branches(Arena *arena, const Block *block)
{
    return branch_conditions(arena, block).count;
}

bool branches_along(Arena *arena, const Block *block, int axis, Ints *cuts)
{
    AxisCuts b = {block->axes.items[axis].var, arena, axis_size(block, axis), {0}};
    const Exprs conditions = branch_conditions(arena, block);
    bool branches = false;
    EACH (i, conditions)
        if (expr_uses(conditions.items[i], b.axis)) {
            branches = true;
            collect_cuts(&b, conditions.items[i]);
        }
    *cuts = b.cuts;
    return branches;
}
