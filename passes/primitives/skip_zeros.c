/* skip_zeros: a transposed convolution, which TVM writes as an ordinary one over an image with
 * zeros around and between its pixels. A new stage multiplies each real pixel by each tap, and the
 * block adds up those products that land on its output (known as col2im).
 *
 * The taps of that stage count from the end of the window, which undoes TVM's flip of the filter:
 * pixel i and tap t land on the output stride * i + t - shift. */
#include "ir/fold.h"
#include "ir/query.h"
#include "ir/subst.h"
#include "passes/primitives/convolution.h"
#include "passes/primitives/staged_sum.h"
#include "passes/schedule/scope.h"

enum { MOST_PRODUCTS = 32 }; /* of one output; they are written out */

/* Along one window, the image is zero but at first + stride * input. */
typedef struct {
    const Expr *pixel, *tap;
    VarRange inputs;
    int64_t first, stride, taps;
} Lattice;
typedef LIST_OF(Lattice) Lattices;

/* What must hold where the value is not zero. */
static Exprs nonzero_conditions(Arena *arena, const Expr *value)
{
    Exprs conditions = {0};
    for (; expr_is_choice(value); value = choice_arm(value, true)) {
        const Expr *otherwise = choice_arm(value, false);
        if (otherwise->kind != EXPR_FLOAT || otherwise->real != 0)
            break;
        expr_conjuncts(arena, choice_condition(value), &conditions);
    }
    return conditions;
}

/* The simplifier leaves some tests against symbolic sizes that can be proved. */
static const Expr *past_sure_choices(Analyzer *an, const Expr *value)
{
    value = simplify(an, value);
    while (expr_is_choice(value) && can_prove(an, choice_condition(value)))
        value = choice_arm(value, true);
    return value;
}

/* Reads `(pixel + c) % stride == rest`, with constants for all three. */
static bool read_stride(Analyzer *an, const Expr *test, const Expr *pixel, Congruence *lattice)
{
    if (!expr_is_op(test, OP_EQ) || !expr_is_op(test->a, OP_FLOORMOD) || test->b->kind != EXPR_INT)
        return false;
    const int64_t stride = test->a->b->kind == EXPR_INT ? test->a->b->value : 0;
    const Expr *offset = simplify(an, expr_sub(analyzer_arena(an), test->a->a, pixel));
    if (stride <= 1 || stride > INT32_MAX || offset->kind != EXPR_INT)
        return false;
    *lattice =
        (Congruence){stride, floor_mod(test->b->value, stride) - floor_mod(offset->value, stride)};
    return true;
}

/* Narrows [*start, *end) by a comparison of the pixel with what uses none of `axes`. */
static void read_bound(Analyzer *an, const Expr *test, const Expr *pixel, Exprs axes,
                       int64_t *start, const Expr **end)
{
    Arena *arena = analyzer_arena(an);
    if (test->kind != EXPR_BINARY || test->op < OP_LT || test->op > OP_GE || test->holds ||
        !dtype_is_index(test->a->dtype))
        return;
    const bool rises = test->op == OP_LT || test->op == OP_LE;
    const Expr *slack =
        expr_op_int(arena, OP_SUB,
                    rises ? expr_sub(arena, test->b, test->a) : expr_sub(arena, test->a, test->b),
                    test->op == OP_LT || test->op == OP_GT); /* is not negative */
    const Expr *lowest = simplify(an, expr_sub(arena, pixel, slack));
    const Expr *highest = simplify(an, expr_add(arena, pixel, slack));
    if (lowest->kind == EXPR_INT && lowest->value <= INT32_MAX)
        *start = int_max(*start, lowest->value);
    else if (!expr_uses_any(highest, axes))
        *end = simplify(an, expr_min(arena, *end, expr_op_int(arena, OP_ADD, highest, 1)));
}

static Lattice find_lattice(Schedule *s, const Stmt *block, const Convolution *c, int window)
{
    Arena *arena = s->arena;
    Analyzer *an = sch_analyzer(s);
    const VarRange pixels = c->pixels.items[window], taps = c->taps.items[window];
    if (!dtype_is_index(pixels.var->dtype) || pixels.var->dtype.bits < 32)
        refuse(s, NODES(block), "axis %s of {0} is %s, which may wrap around", pixels.var->name,
               DTYPE_NAME(pixels.var->dtype));
    const Exprs conditions = nonzero_conditions(arena, c->image);
    Congruence steps = {1, 0};
    int64_t start = 0;
    const Expr *end = expr_op_int(arena, OP_ADD, pixels.range.extent, taps.range.extent->value - 1);
    EACH (i, conditions)
        if (expr_uses(conditions.items[i], pixels.var) &&
            !read_stride(an, conditions.items[i], pixels.var, &steps))
            read_bound(an, conditions.items[i], pixels.var, block_vars(arena, block->block), &start,
                       &end);
    const int64_t stride = steps.coefficient, first = start + floor_mod(steps.base - start, stride);
    const Expr *count = simplify(
        an, expr_convert(arena, pixels.var->dtype,
                         expr_op_int(arena, OP_FLOORDIV,
                                     expr_op_int(arena, OP_ADD, end, stride - 1 - first), stride)));
    if (!can_prove(an, expr_op_int(arena, OP_GE, count, count->kind == EXPR_INT)))
        refuse(s, NODES(block), "the image of {0} may have no pixel along %s", pixels.var->name);
    return (Lattice){
        pixels.var, taps.var, dimension(arena, expr_var(arena, "input", pixels.var->dtype), count),
        first,      stride,   taps.range.extent->value};
}

static int64_t taps_on_output(Lattice l)
{
    return (l.taps - 1) / l.stride + 1;
}

/* Whether the products of an output are sooner counted by its pixels than by its taps. */
static bool has_few_inputs(Lattice l)
{
    const Expr *inputs = l.inputs.range.extent;
    return inputs->kind == EXPR_INT && inputs->value < taps_on_output(l);
}

static int64_t products_on_output(Lattice l)
{
    return has_few_inputs(l) ? l.inputs.range.extent->value : taps_on_output(l);
}

/* One product of an output along a window: where it is, and whether there is such a one. */
typedef struct {
    const Expr *input, *tap, *exists;
} Landing;

static Landing landing(Arena *arena, Lattice l, int64_t nth)
{
    const int64_t shift = l.taps - 1 - l.first, skipped = nth * l.stride;
    const Expr *shifted = expr_op_int(arena, OP_ADD, l.pixel, shift);
    const Expr *start = expr_int(arena, l.pixel->dtype, skipped - shift);
    if (has_few_inputs(l))
        return (Landing){
            expr_int(arena, l.pixel->dtype, nth), expr_op_int(arena, OP_SUB, shifted, skipped),
            range_holds(arena, (Range){start, expr_int(arena, start->dtype, l.taps)}, l.pixel)};
    const Expr *phase = expr_op_int(arena, OP_FLOORMOD, shifted, l.stride);
    const Range reach = {start, expr_op_int(arena, OP_MUL, l.inputs.range.extent, l.stride)};
    return (Landing){
        expr_op_int(arena, OP_SUB, expr_op_int(arena, OP_FLOORDIV, shifted, l.stride), nth),
        expr_op_int(arena, OP_ADD, phase, skipped),
        expr_and(arena, range_holds(arena, reach, l.pixel),
                 expr_op_int(arena, OP_LT, phase, int_min(l.taps - skipped, l.stride)))};
}

/* The sum of the products in `cell` that land on the output, along these windows. */
static const Expr *landed_products(Analyzer *an, Lattices windows, const Expr *cell)
{
    Arena *arena = analyzer_arena(an);
    if (!windows.count)
        return cell;
    const Lattice l = windows.items[0];
    const Expr *line = landed_products(an, SLICE(Lattices, windows, 1, windows.count), cell);
    const Expr *sum = NULL;
    for (int64_t nth = 0; nth < products_on_output(l); nth++) {
        const Landing at = landing(arena, l, nth);
        Subst place = {0};
        subst_add_retyped(arena, &place, l.inputs.var, simplify(an, at.input));
        subst_add_retyped(arena, &place, l.tap, simplify(an, at.tap));
        const Expr *term =
            expr_if_then_else(arena, simplify(an, at.exists), expr_subst(arena, line, &place),
                              expr_constant(arena, cell->dtype, 0));
        sum = sum ? expr_add(arena, sum, term) : term;
    }
    return sum;
}

/* The block's spatial axes, with inputs for its pixels. The taps stand beside the pixels, on the
 * side of the outputs, so that each of the two operands has neighbouring axes. */
static Domain product_dimensions(Arena *arena, const Block *block, const Convolution *c,
                                 Lattices windows)
{
    Domain dimensions = {0};
    bool has_taps = false, follows_output = false;
    EACH (i, block->axes) {
        const Axis axis = block->axes.items[i];
        const int window = domain_find(c->pixels, axis.var);
        if (window == 0 && follows_output) {
            PUSH_ALL(arena, dimensions, c->taps);
            has_taps = true;
        }
        follows_output |= domain_find(c->outputs, axis.var) >= 0;
        if (axis.kind == AXIS_SPATIAL)
            PUSH(arena, dimensions,
                 window < 0 ? (VarRange){axis.var, axis.domain} : windows.items[window].inputs);
        if (window == windows.count - 1 && !has_taps)
            PUSH_ALL(arena, dimensions, c->taps);
    }
    return dimensions;
}

Value prim_skip_zeros(Schedule *s, Value *arg)
{
    Arena *arena = s->arena;
    const Stmt *block = sch_stmt(s, arg[0]);
    const Convolution c = require_convolution(s, block, 1);
    if (!nonzero_conditions(arena, c.image).count)
        refuse(s, NODES(block),
               "{0} chooses no zeros for its image; inline what pads or dilates it");
    Lattices windows = {0};
    Subst real = {0}, reversed = {0};
    int64_t products = 1;
    EACH (i, c.pixels) {
        const Lattice l = find_lattice(s, block, &c, i);
        PUSH(arena, windows, l);
        if (products_on_output(l) > MOST_PRODUCTS / products)
            refuse(s, NODES(block), "more than %d pixels reach an output of {0}", MOST_PRODUCTS);
        products *= products_on_output(l);
        subst_add(arena, &real, l.pixel,
                  expr_op_int(arena, OP_ADD, expr_op_int(arena, OP_MUL, l.inputs.var, l.stride),
                              l.first));
        subst_add(arena, &reversed, l.tap,
                  expr_sub(arena, expr_int(arena, l.tap->dtype, l.taps - 1), l.tap));
    }

    const Domain dimensions = product_dimensions(arena, block->block, &c, windows);
    Analyzer *an = sch_analyzer(s);
    analyzer_bind_domain(an, domain_join(arena, dimensions, c.pixels));
    StagedSum sum = {s, block, c.image->dtype, .stages = {0}};
    const Expr *product = expr_mul(arena, past_sure_choices(an, expr_subst(arena, c.image, &real)),
                                   simplify(an, expr_subst(arena, c.filter, &reversed)));
    const Expr *total =
        landed_products(an, windows, add_stage(&sum, "product", dimensions, c.channels, product));
    finish_sum(&sum, c.start, total);
    return sum.stages.items[0];
}
