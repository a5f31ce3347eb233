/* What an expression stands for at a point of the walk: over the block's axes, or over the loops.
 */
#include "ir/analysis/walk.h"

#include "ir/query.h"

static const Expr *fold_again(Rewriter *r, const Expr *e)
{
    if (e->kind == EXPR_BINARY && e->op <= OP_FLOORMOD && dtype_is_index(e->dtype))
        return expr_op(r->arena, e->op, fold_again(r, e->a), fold_again(r, e->b));
    return e->depth == 1 ? e : expr_map(r, e);
}

typedef struct {
    Rewriter base;
    Walk *w;
    int form;
} LoadResolver;

/* It has a cell for each iteration of the loops around it. */
static const Expr *walk_unknown(Walk *w, const char *name, DType dtype)
{
    const Exprs vars = access_loop_vars(w->arena, &w->at.around);
    return expr_load(w->arena, buffer_new(w->arena, (Buffer){name, dtype, .shape = vars}), vars);
}

/* One for each load of a statement. */
static const Expr *unknown_for(Walk *w, const Expr *load)
{
    const Access *around = &w->at.around;
    Map *own = map_get(&w->unknowns, around->stmt);
    if (!own)
        map_put(w->arena, &w->unknowns, around->stmt, own = NEW(w->arena, Map));
    if (!map_get(own, load))
        map_put(w->arena, own, load, walk_unknown(w, load->buffer->name, load->dtype));
    return map_get(own, load);
}

static const Expr *resolve_loads(Rewriter *r, const Expr *e)
{
    const LoadResolver *resolver = (const LoadResolver *)r;
    Walk *w = resolver->w;
    if (!(e->holds & HAS_LOAD))
        return e;
    const Values *values = resolver->form == OVER_AXES ? &w->at.over_axes : &w->at.over_loops;
    const int scalar = exprs_find(values->scalars, e);
    if (scalar >= 0)
        return values->scalar_values.items[scalar];
    e = expr_map(r, e);
    if (e->kind != EXPR_LOAD)
        return e;
    const Buffer *buffer = e->buffer;
    Exprs indices = e->args;
    const bool is_exact = views_resolve(r->arena, w->at.views[resolver->form], &buffer, &indices);
    if (resolver->form == OVER_LOOPS && map_get(&w->written, buffer))
        return unknown_for(w, e);
    return is_exact && buffer != e->buffer ? expr_load(r->arena, buffer, indices) : e;
}

/* The values of names are resolved already, so over loops they go in last. */
const Expr *walk_resolve(Walk *w, const Expr *e, int form)
{
    const Values *values = form == OVER_AXES ? &w->at.over_axes : &w->at.over_loops;
    const bool has_unit_loop = e->mentions & w->at.unit_loops;
    if (form == OVER_AXES) /* so that a load is spelled as its access's cell is */
        e = expr_subst(w->arena, e, &values->vars);
    if (e->holds & HAS_LOAD && (values->scalars.count || w->at.views[form].count ||
                                (form == OVER_LOOPS && w->written.count)))
        e = resolve_loads(&(LoadResolver){{.arena = w->arena, .expr = resolve_loads}, w, form}.base,
                          e);
    if (form == OVER_AXES)
        return e;
    e = expr_subst(w->arena, e, &values->vars);
    if (has_unit_loop && !dtype_is_float(e->dtype))
        e = fold_again(&(Rewriter){.arena = w->arena, .expr = fold_again}, e);
    return e;
}

Range walk_resolve_range(Walk *w, Range range, int form)
{
    return (Range){walk_resolve(w, range.min, form), walk_resolve(w, range.extent, form)};
}

/* Names that each use the last one twice double at every line. Past a size, the value is unknown.
 */
void walk_resolve_value(Walk *w, const char *name, const Expr *value, const Expr *forms[2])
{
    forms[OVER_AXES] = walk_resolve(w, value, OVER_AXES);
    forms[OVER_LOOPS] = walk_resolve(w, value, OVER_LOOPS);
    if (forms[OVER_LOOPS]->size > value->size + MAX_VALUE_NODES)
        forms[OVER_AXES] = forms[OVER_LOOPS] = walk_unknown(w, name, value->dtype);
}

void walk_define(Walk *w, const Expr *var, const Expr *value)
{
    const Expr *values[2];
    walk_resolve_value(w, var->name, value, values);
    subst_add(w->arena, &w->at.over_axes.vars, var, values[OVER_AXES]);
    subst_add(w->arena, &w->at.over_loops.vars, var, values[OVER_LOOPS]);
}
