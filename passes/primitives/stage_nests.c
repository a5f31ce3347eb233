/* The box that a store fills, and the nest that fills it in one go. */
#include "passes/primitives/staging.h"

#include "ir/analysis/coverage.h"
#include "ir/analysis/regions.h"
#include "ir/query.h"
#include "ir/visit.h"
#include "passes/rewrite/edit.h"

Analyzer *staging_analyzer(const Staging *g, Domain box)
{
    return premises_new(g->s->arena, box, g->facts).an;
}

/* Boxes */

static bool is_fixed(const Access *store, const Expr *end)
{
    return end && !expr_uses_domain(end, store->domain) && !expr_reads_memory(end);
}

/* A guard that trims a tail may be too intricate for intervals, but the buffer ends there too. */
static Interval span_of(const Staging *g, Analyzer *an, const Access *store, int dimension)
{
    Arena *arena = g->s->arena;
    VarIntervals loops = domain_intervals(arena, store->domain);
    EACH (i, store->guards)
        loops = intervals_where(an, loops, store->guards.items[i], true);
    Interval span = interval_eval(an, store->indices.items[dimension], loops);
    if (dimension < store->buffer->shape.count && store->guards.count > g->facts.count &&
        span.max) {
        const Expr *last = expr_op_int(arena, OP_SUB, store->buffer->shape.items[dimension], 1);
        span.max = can_prove(an, expr_ge(arena, span.max, last)) ? last : span.max;
    }
    return span;
}

bool find_hull(const Staging *g, AccessRefs stores, Exprs cell, Domain *box)
{
    Arena *arena = g->s->arena;
    Analyzer *an = staging_analyzer(g, (Domain){0});
    EACH (d, cell) {
        Interval hull = INTERVAL_EMPTY;
        EACH (i, stores) {
            const Interval span = span_of(g, an, stores.items[i], d);
            if (!is_fixed(stores.items[i], span.min) || !is_fixed(stores.items[i], span.max))
                return false;
            hull = interval_union(an, hull, span);
        }
        const Range range = interval_cover(an, hull, (Range){0});
        const DType dtype = cell.items[d]->dtype;
        if (!range.min)
            return false;
        PUSH(arena, *box,
             (VarRange){cell.items[d],
                        {expr_convert(arena, dtype, range.min),
                         expr_convert(arena, dtype, range.extent)}});
    }
    return true;
}

bool find_box(const Staging *g, const Definition *d, Domain *box)
{
    Arena *arena = g->s->arena;
    const int rank = d->store->indices.count;
    Access point = *d->store;
    PUSH_ALL(arena, point.indices, d->context);
    Domain hull = {0};
    Exprs conditions = {0};
    if (!find_hull(g, LIST_LITERAL(AccessRefs, const Access *, &point), d->params, &hull) ||
        !cover_conditions(arena, &point, 0, d->params, &conditions))
        return false;
    for (int depth = 0; depth <= point.domain.count; depth++)
        EACH (i, d->context)
            if (domain_first_used(point.domain, d->context.items[i]) == depth)
                PUSH(arena, *box, hull.items[rank + i]);
    PUSH_ALL(arena, *box, SLICE(Domain, hull, 0, rank));
    return premises_imply_all(premises_new(arena, hull, g->facts), conditions);
}

/* Grids */

/* Axes that count from 0, for the points of a box. */
typedef struct {
    Domain axes;
    Exprs places; /* each axis, over the box's variables */
    Subst by_axes;
} Grid;

typedef struct {
    Rewriter base;
    Analyzer *an;
} IndexSimplifier;

/* The conditions under which a store reaches a cell may divide by -1, which TVM cannot build. */
static const Expr *as_negation(Rewriter *r, const Expr *e)
{
    e = expr_map(r, e);
    if (!expr_is_division(e) || !expr_is_int(e->b, -1))
        return e;
    return e->op == OP_DIV || e->op == OP_FLOORDIV ? expr_negate(r->arena, e->a)
                                                   : expr_int(r->arena, e->dtype, 0);
}

static const Expr *simplify_indices(Rewriter *r, const Expr *e)
{
    if (dtype_is_index(e->dtype) && !(e->holds & (HAS_LOAD | HAS_CALL)))
        return simplify(((IndexSimplifier *)r)->an,
                        as_negation(&(Rewriter){r->arena, .expr = as_negation}, e));
    return expr_map(r, e);
}

static const Expr *on_grid(const Staging *g, const Grid *grid, const Expr *e)
{
    IndexSimplifier simplifier = {{g->s->arena, .expr = simplify_indices},
                                  staging_analyzer(g, grid->axes)};
    return rewrite_expr(&simplifier.base, expr_subst(g->s->arena, e, &grid->by_axes));
}

/* That of the innermost loop behind a variable of the store, or behind an index of its cell. */
static const char *loop_name(Arena *arena, StagePlace place, const Expr *var)
{
    const int at = exprs_find(place.indices, var);
    const Subst bindings = access_bindings(arena, place.store);
    const Expr *index = at < 0 ? expr_subst(arena, var, &bindings) : place.store->indices.items[at];
    for (int i = place.store->domain.count - 1; i >= 0; i--)
        if (expr_uses(index, place.store->domain.items[i].var))
            return place.store->domain.items[i].var->name;
    return var->name;
}

static void add_axis(Arena *arena, Grid *grid, StagePlace place, VarRange own)
{
    const Expr *axis = expr_var(arena, loop_name(arena, place, own.var), own.var->dtype);
    const Expr *extent = expr_convert(arena, axis->dtype, own.range.extent);
    PUSH(arena, grid->axes, (VarRange){axis, range_from_zero(arena, extent)});
    PUSH(arena, grid->places, expr_sub(arena, own.var, own.range.min));
    subst_add(arena, &grid->by_axes, own.var, expr_add(arena, axis, own.range.min));
}

/* One that divides the axis in `value`, and into which its extent goes evenly; or NULL. */
static const Expr *radix_of(const Staging *g, const Grid *grid, VarRange axis, const Expr *value)
{
    const Exprs parts = find_subexprs(
        g->s->arena, value, (NodeQuery){KIND(EXPR_BINARY), .mentions = axis.var->mentions});
    EACH (i, parts) {
        const Expr *e = parts.items[i];
        if ((e->op == OP_FLOORDIV || e->op == OP_FLOORMOD) && e->a == axis.var &&
            e->b != axis.range.extent && !expr_uses_domain(e->b, grid->axes) &&
            !expr_reads_memory(e->b) && !expr_is_int(e->b, 1) &&
            can_prove_divisible(staging_analyzer(g, (Domain){0}), axis.range.extent, e->b))
            return e->b;
    }
    return NULL;
}

static void split_axis(const Staging *g, Grid *grid, int at, const Expr *radix)
{
    Arena *arena = g->s->arena;
    const VarRange whole = grid->axes.items[at];
    const Expr *whole_place = grid->places.items[at];
    const Expr *high = expr_var_with_suffix(arena, whole.var, "_0"),
               *low = expr_var_with_suffix(arena, whole.var, "_1");
    const Expr *count =
        simplify(staging_analyzer(g, (Domain){0}), expr_floordiv(arena, whole.range.extent, radix));
    Grid split = {.axes = {0}};
    EACH (i, grid->axes) {
        if (i == at) {
            PUSH(arena, split.axes, (VarRange){high, range_from_zero(arena, count)});
            PUSH(arena, split.places, expr_floordiv(arena, whole_place, radix));
        }
        PUSH(arena, split.axes,
             i == at ? (VarRange){low, range_from_zero(arena, radix)} : grid->axes.items[i]);
        PUSH(arena, split.places,
             i == at ? expr_floormod(arena, whole_place, radix) : grid->places.items[i]);
    }
    const Subst digits = subst_of(arena, EXPRS(whole.var),
                                  EXPRS(expr_add(arena, expr_mul(arena, high, radix), low)));
    split.by_axes =
        subst_of(arena, grid->by_axes.vars, exprs_subst(arena, grid->by_axes.values, &digits));
    *grid = split;
}

static bool joins_loops(const Access *store)
{
    EACH (i, store->indices) {
        const int outer = domain_first_used(store->domain, store->indices.items[i]);
        if (outer < store->domain.count &&
            expr_uses_domain(store->indices.items[i],
                             SLICE(Domain, store->domain, outer + 1, store->domain.count)))
            return true;
    }
    return false;
}

/* An axis for each dimension that has several points. Where the store has joined loops in one
 * index, as in C[i * n + j], and the value needs them apart, each gets one. True if that is so. */
static bool find_grid(const Staging *g, StagePlace place, const Expr *value, Grid *grid)
{
    Arena *arena = g->s->arena;
    EACH (i, place.box)
        if (expr_is_int(place.box.items[i].range.extent, 1))
            subst_add(arena, &grid->by_axes, place.box.items[i].var, place.box.items[i].range.min);
        else
            add_axis(arena, grid, place, place.box.items[i]);
    const int whole = grid->axes.count;
    for (int i = 0; i < grid->axes.count && joins_loops(place.store); i++) {
        const Expr *radix = radix_of(g, grid, grid->axes.items[i], on_grid(g, grid, value));
        if (radix)
            split_axis(g, grid, i--, radix);
    }
    return grid->axes.count > whole;
}

/* Nests */

static const Expr *new_temporary(Staging *g, const Access *namesake, DType dtype, const Grid *grid)
{
    Buffer fields = {.name = namesake->buffer->name, .dtype = dtype};
    Analyzer *an = staging_analyzer(g, (Domain){0});
    EACH (i, grid->axes) { /* a loop may have a negative extent, but a buffer may not */
        const Expr *extent = grid->axes.items[i].range.extent;
        PUSH(g->s->arena, fields.shape,
             can_prove(an, expr_op_int(g->s->arena, OP_GE, extent, 0))
                 ? extent
                 : expr_op_int(g->s->arena, OP_MAX, extent, 1));
    }
    PUSH(g->s->arena, g->allocs, buffer_new(g->s->arena, fields));
    if (namesake->stmt) /* not an operand */
        PUSH(g->s->arena, g->versions, (Claim){namesake->buffer, LAST(g->allocs)});
    return expr_load(g->s->arena, LAST(g->allocs), grid->places);
}

/* With `at_once`, no value sees another's store. */
static const Stmt *stores_of(Arena *arena, Exprs cells, Exprs values, bool at_once)
{
    Stmts lets = {0}, stores = {0};
    EACH (i, cells) {
        const Expr *cell = cells.items[i], *value = values.items[i];
        if (at_once && cells.count > 1) {
            value = axis_for_loop(arena, cell->buffer->name, value->dtype);
            PUSH(arena, lets, stmt_new(arena, (Stmt){STMT_BIND, .bind = {value, values.items[i]}}));
        }
        PUSH(arena, stores, stmt_store(arena, cell->buffer, cell->args, value));
    }
    PUSH_ALL(arena, lets, stores);
    return stmt_seq(arena, lets);
}

/* The statements of `block` are over `axes`, of which those from `spatial` on count terms. */
static void add_nest(Staging *g, const Access *store, Block block, Domain axes, int spatial,
                     bool keeps_order)
{
    Arena *arena = g->s->arena;
    const Stmt *origin = store->block && !is_root_block(store->block) ? store->block : NULL;
    Domain loops = {0};
    Subst named = {0};
    EACH (i, axes) {
        const VarRange own = axes.items[i];
        const Expr *axis = axis_for_loop(arena, own.var->name, own.var->dtype);
        PUSH(arena, loops, (VarRange){expr_var_with_suffix(arena, own.var, ""), own.range});
        PUSH(arena, block.axes,
             (Axis){axis, i < spatial ? AXIS_SPATIAL : AXIS_REDUCE, own.range, LAST(loops).var});
        subst_add(arena, &named, own.var, axis);
    }
    block.name = origin ? origin->block->name : store->buffer->name;
    block.body = stmt_subst(arena, block.body, &named);
    block.init = block.init ? stmt_subst(arena, block.init, &named) : NULL;
    block_infer_regions(arena, &block, &block.reads, &block.writes);
    Attrs notes = origin ? origin->annotations : (Attrs){0};
    if (keeps_order)
        notes = attrs_with(arena, notes, ANNOTATION_IN_ORDER, attr_bool(arena, true));
    PUSH(arena, g->nests,
         nest_loops(arena, loops, stmt_with_annotations(arena, stmt_block(arena, block), notes)));
}

const Expr *add_map_nest(Staging *g, StagePlace place, const Expr *value)
{
    Grid grid = {.axes = {0}};
    find_grid(g, place, value, &grid);
    const Expr *cell = place.cell ? place.cell : new_temporary(g, place.store, value->dtype, &grid);
    const Stmt *body = stores_of(g->s->arena, EXPRS(on_grid(g, &grid, cell)),
                                 EXPRS(on_grid(g, &grid, value)), false);
    add_nest(g, place.store, (Block){.body = body}, grid.axes, grid.axes.count, false);
    return cell;
}

Exprs add_fold_nest(Staging *g, StagePlace place, AccessRefs stores, const Fold *fold,
                    Exprs updates)
{
    Arena *arena = g->s->arena;
    Grid grid = {.axes = {0}};
    const bool is_split = find_grid(g, place, updates.items[0], &grid);
    const int spatial = grid.axes.count;
    Exprs cells = {0}, own = {0}, parts = {0}, starts = {0}, values = {0};
    EACH (i, updates) {
        const DType dtype = updates.items[i]->dtype;
        PUSH(arena, cells,
             place.cell && !is_split ? place.cell
                                     : new_temporary(g, stores.items[i], dtype, &grid));
        PUSH(arena, own, on_grid(g, &grid, LAST(cells)));
        PUSH(arena, parts, state_part(arena, dtype, i));
        PUSH(arena, starts, on_grid(g, &grid, fold->starts.items[i]));
    }
    EACH (i, fold->terms)
        add_axis(arena, &grid, place, fold->terms.items[i]);
    EACH (i, updates) {
        const Expr *update = with_staged_operands(
            g, place.store, on_grid(g, &grid, updates.items[i]), grid.axes, spatial);
        PUSH(arena, values, expr_replace(arena, on_grid(g, &grid, update), parts, own));
    }
    add_nest(g, place.store,
             (Block){.init = stores_of(arena, own, starts, false),
                     .body = stores_of(arena, own, values, true)},
             grid.axes, spatial, !fold->commutes);
    if (place.cell && is_split)
        cells.items[0] = add_map_nest(g, place, cells.items[0]);
    return cells;
}
