/* winograd: a convolution by minimal filtering (Toom and Cook; Lavin and Gray, 2016).
 *
 * Along each axis, `tile` outputs of a filter of `taps` need only tile + taps - 1 products, one for
 * each point at which the filter is evaluated as a polynomial. The last point is infinity. The
 * others are equally spaced around 0 and dyadic, so every constant is exact. */
#include "ir/fold.h"
#include "ir/query.h"
#include "ir/subst.h"
#include "passes/primitives/convolution.h"
#include "passes/primitives/staged_sum.h"
#include "passes/schedule/scope.h"

#include <math.h>

typedef struct {
    const Expr *pixel, *tap, *tile, *point; /* variables that stand for dimensions */
    int taps, points;
} Window;

typedef struct {
    Schedule *s;
    StagedSum sum;
    int tile;
    LIST_OF(Window) windows;
} Winograd;

/* Points */

/* These gave the least error on random data. */
static double spacing(Window w)
{
    return w.points > 4 ? 0.75 : 1;
}

static double middle(Window w)
{
    return (w.points - 2) / 2.0;
}

static double point_at(Window w, int point)
{
    return spacing(w) * (point - middle(w));
}

/* The polynomial whose roots are all finite points but one, from its constant term up. */
static void vanishing_polynomial(Window w, int except, double *coefficients)
{
    for (int power = 0; power < w.points; power++)
        coefficients[power] = power == 0;
    for (int root = 0; root < w.points - 1; root++)
        for (int power = w.points - 1; power >= 0 && root != except; power--)
            coefficients[power] =
                (power ? coefficients[power - 1] : 0) - point_at(w, root) * coefficients[power];
}

/* Its value at the point that it leaves out; 1 for infinity. */
static double divisor_at(Window w, int point)
{
    double product = 1;
    for (int root = 0; root < w.points - 1 && point < w.points - 1; root++)
        product *= root == point ? 1 : point_at(w, point) - point_at(w, root);
    return product;
}

/* Expressions */

static const Expr *number(const Winograd *g, double value)
{
    return expr_float(g->s->arena, g->sum.dtype, value);
}

/* The sum of factors[i] times `value` with `var` at first + i. */
static const Expr *combination(const Winograd *g, const double *factors, int count,
                               const Expr *value, const Expr *var, const Expr *first)
{
    Arena *arena = g->s->arena;
    const Expr *sum = NULL;
    for (int i = count - 1; i >= 0; i--) {
        const double factor = sum ? fabs(factors[i]) : factors[i];
        if (factor == 0)
            continue;
        const Expr *term = expr_subst_var(arena, value, var, expr_op_int(arena, OP_ADD, first, i));
        if (factor != 1)
            term = expr_mul(arena, term, number(g, factor));
        sum = sum ? expr_op(arena, factors[i] < 0 ? OP_SUB : OP_ADD, sum, term) : term;
    }
    return sum;
}

/* values[index]; one of them remains once the index's loop is unrolled. */
static const Expr *pick(Arena *arena, const Expr *index, Exprs values)
{
    const Expr *picked = LAST(values);
    for (int i = values.count - 2; i >= 0; i--)
        picked = expr_select(arena, expr_op_int(arena, OP_EQ, index, i), values.items[i], picked);
    return picked;
}

static const Expr *index_of(Arena *arena, const Expr *var, int value)
{
    return expr_int(arena, var->dtype, value);
}

static const Expr *spread_pixels(const Winograd *g, Window w, const Expr *cell)
{
    Arena *arena = g->s->arena;
    Exprs rows = {0};
    for (int point = 0; point < w.points; point++) {
        double factors[MOST_WINOGRAD_POINTS];
        vanishing_polynomial(w, point, factors);
        PUSH(arena, rows,
             combination(g, factors, w.points, cell, w.pixel,
                         expr_op_int(arena, OP_MUL, w.tile, g->tile)));
    }
    return pick(arena, w.point, rows);
}

static const Expr *gather_pixels(const Winograd *g, Window w, const Expr *cell)
{
    Arena *arena = g->s->arena;
    cell = expr_subst_var(arena, cell, w.tile, expr_op_int(arena, OP_FLOORDIV, w.pixel, g->tile));
    double factors[MOST_WINOGRAD_POINTS] = {0};
    Exprs rows = {0};
    for (int power = 0; power < g->tile; power++) {
        for (int point = 0; point < w.points - 1; point++)
            factors[point] = power ? factors[point] * point_at(w, point) : 1;
        factors[w.points - 1] = power == g->tile - 1;
        PUSH(arena, rows,
             combination(g, factors, w.points, cell, w.point, index_of(arena, w.point, 0)));
    }
    return pick(arena, expr_op_int(arena, OP_FLOORMOD, w.pixel, g->tile), rows);
}

/* One expression of the filter, by Horner's rule, so that its stage can be packed ahead. */
static const Expr *spread_taps(const Winograd *g, const Expr *filter)
{
    Arena *arena = g->s->arena;
    const Expr *divisor = number(g, 1);
    EACH (i, g->windows) {
        const Window w = g->windows.items[i];
        const Expr *x = expr_mul(
            arena,
            expr_sub(arena, expr_convert(arena, g->sum.dtype, w.point), number(g, middle(w))),
            number(g, spacing(w)));
        const Expr *leading =
            expr_subst_var(arena, filter, w.tap, index_of(arena, w.tap, w.taps - 1));
        const Expr *value = leading;
        for (int tap = w.taps - 2; tap >= 0; tap--)
            value = expr_add(arena, expr_mul(arena, value, x),
                             expr_subst_var(arena, filter, w.tap, index_of(arena, w.tap, tap)));
        filter =
            expr_select(arena, expr_op_int(arena, OP_LT, w.point, w.points - 1), value, leading);
        Exprs divisors = {0};
        for (int point = 0; point < w.points; point++)
            PUSH(arena, divisors, number(g, divisor_at(w, point)));
        divisor = expr_mul(arena, divisor, pick(arena, w.point, divisors));
    }
    return expr_mul(arena, filter, expr_op(arena, OP_DIV, number(g, 1), divisor));
}

/* Stages */

/* The dimensions of the stages, for each window. */
typedef struct {
    Domain points, tiles;
    Domain inputs, outputs; /* the pixels of whole tiles */
} Grid;

static void require_room(const Winograd *g, VarRange pixels, int64_t taps)
{
    if (taps > MOST_WINOGRAD_POINTS + 1 - g->tile)
        refuse(g->s, NODES(g->sum.block),
               "a tile of %d under a window of %lld needs more than %d points, which would "
               "lose too much precision",
               g->tile, (long long)taps, MOST_WINOGRAD_POINTS);
    const Expr *extent = pixels.range.extent;
    int64_t reach;
    if (extent->kind == EXPR_INT &&
        (__builtin_add_overflow(extent->value, MOST_WINOGRAD_POINTS, &reach) ||
         !dtype_holds(extent->dtype, reach)))
        refuse(g->s, NODES(g->sum.block), "padding axis %s to whole tiles overflows %s",
               pixels.var->name, DTYPE_NAME(extent->dtype));
}

static Grid add_windows(Winograd *g, const Convolution *c)
{
    Arena *arena = g->s->arena;
    Grid grid = {.points = {0}};
    EACH (i, c->pixels) {
        const Expr *pixel = c->pixels.items[i].var;
        const int64_t taps = c->taps.items[i].range.extent->value;
        require_room(g, c->pixels.items[i], taps);
        const Window w = {pixel,
                          c->taps.items[i].var,
                          expr_var(arena, "tile", pixel->dtype),
                          expr_var(arena, "point", pixel->dtype),
                          (int)taps,
                          g->tile + (int)taps - 1};
        const Expr *tiles =
            simplify(sch_analyzer(g->s), expr_ceildiv(arena, c->pixels.items[i].range.extent,
                                                      index_of(arena, pixel, g->tile)));
        const Expr *whole = expr_op_int(arena, OP_MUL, tiles, g->tile);
        PUSH(arena, g->windows, w);
        PUSH(arena, grid.points, dimension(arena, w.point, index_of(arena, pixel, w.points)));
        PUSH(arena, grid.tiles, dimension(arena, w.tile, tiles));
        PUSH(arena, grid.inputs,
             dimension(arena, pixel, expr_op_int(arena, OP_ADD, whole, taps - 1)));
        PUSH(arena, grid.outputs, dimension(arena, pixel, whole));
    }
    return grid;
}

/* Those of a stage in which the first `count` windows are in points and tiles. */
static Domain dimensions_at(Arena *arena, const Grid *grid, int count, Domain batches,
                            Domain pixels, Domain channels)
{
    Domain all = domain_join(arena, SLICE(Domain, grid->points, 0, count), batches);
    all = domain_join(arena, all, SLICE(Domain, grid->tiles, 0, count));
    all = domain_join(arena, all, SLICE(Domain, pixels, count, pixels.count));
    return domain_join(arena, all, channels);
}

/* The image's tiles at all points, by way of a copy that has whole tiles. */
static const Expr *spread_image(Winograd *g, const Convolution *c, const Grid *grid)
{
    Arena *arena = g->s->arena;
    const Expr *inside = expr_bool(arena, true);
    EACH (i, c->pixels) {
        const Expr *end = expr_op_int(arena, OP_ADD, c->pixels.items[i].range.extent,
                                      g->windows.items[i].taps - 1);
        if (!can_prove_equal(sch_analyzer(g->s), end, grid->inputs.items[i].range.extent))
            inside = expr_and(arena, inside, expr_lt(arena, c->pixels.items[i].var, end));
    }
    const Domain channels =
        domain_used_by(arena, c->image, domain_join(arena, c->outputs, c->channels));
    const Expr *cell = add_stage(
        &g->sum, "image", dimensions_at(arena, grid, 0, c->batches, grid->inputs, channels),
        (Domain){0}, expr_if_then_else(arena, inside, c->image, number(g, 0)));
    EACH (i, g->windows)
        cell = add_stage(&g->sum, text_numbered(arena, "spread", i),
                         dimensions_at(arena, grid, i + 1, c->batches, grid->inputs, channels),
                         (Domain){0}, spread_pixels(g, g->windows.items[i], cell));
    return cell;
}

Value prim_winograd(Schedule *s, Value *arg)
{
    Arena *arena = s->arena;
    const Stmt *block = sch_stmt(s, arg[0]);
    const Convolution c = require_dense_convolution(s, block);
    if (arg[1].integer < 2 || arg[1].integer >= MOST_WINOGRAD_POINTS)
        refuse(s, NODES(block), "a tile must have 2 to %d outputs along each axis, not %lld",
               MOST_WINOGRAD_POINTS - 1, (long long)arg[1].integer);
    Winograd g = {
        s, {s, block, c.image->dtype, .stages = {0}}, (int)arg[1].integer, .windows = {0}};
    const Grid grid = add_windows(&g, &c);
    const int count = g.windows.count;

    const Domain weights =
        domain_used_by(arena, c.filter, domain_join(arena, c.channels, c.outputs));
    const Expr *filter = add_stage(&g.sum, "filter", domain_join(arena, grid.points, weights),
                                   (Domain){0}, spread_taps(&g, c.filter));
    const Expr *image = spread_image(&g, &c, &grid);
    const Expr *cell = add_stage(
        &g.sum, "product", dimensions_at(arena, &grid, count, c.batches, grid.outputs, c.outputs),
        c.channels, expr_mul(arena, image, filter));
    for (int i = count - 1; i >= 0; i--)
        cell = add_stage(&g.sum, text_numbered(arena, "gather", i),
                         dimensions_at(arena, &grid, i, c.batches, grid.outputs, c.outputs),
                         (Domain){0}, gather_pixels(&g, g.windows.items[i], cell));

    finish_sum(&g.sum, c.start, cell);
    return LIST_FROM(g.sum.stages);
}
