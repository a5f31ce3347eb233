/* The factors of a sum of products get stages of their own, as in TVM's operators: the rules tile
 * only a product of plain loads well. */
#include "passes/primitives/staging.h"

#include "ir/analysis/coverage.h"
#include "ir/arith/iter_map.h"
#include "ir/query.h"
#include "ir/visit.h"

static Domain axes_in(Arena *arena, const Expr *e, Domain axes)
{
    Exprs vars = {0};
    Domain used = {0};
    expr_collect_vars(arena, e, &vars);
    EACH (i, vars)
        if (domain_find(axes, vars.items[i]) >= 0)
            PUSH(arena, used, axes.items[domain_find(axes, vars.items[i])]);
    return used;
}

static bool is_window(const Staging *g, const Expr *load, Domain axes)
{
    return !iter_map_holds(staging_analyzer(g, (Domain){0}), load->args,
                           axes_in(g->s->arena, load, axes), NULL, ITER_MAP_BIJECTIVE);
}

static const Expr *add_operand(Staging *g, const Access *store, const Buffer *source, Domain box,
                               const Expr *value)
{
    Access namesake = *store;
    namesake.buffer = source;
    namesake.block = namesake.stmt = NULL;
    return add_map_nest(g, (StagePlace){&namesake, .box = box}, value);
}

typedef struct {
    Rewriter base;
    Exprs indices, names;
    Domain axes;
} Renamer;

static const Expr *by_indices(Rewriter *r, const Expr *e)
{
    const Renamer *n = (const Renamer *)r;
    return dtype_is_index(e->dtype) && !expr_reads_memory(e)
               ? expr_in_terms_of(r->arena, e, n->indices, n->names, n->axes)
               : expr_map(r, e);
}

/* Such as a padding: a factor that depends only on the cell that its window loads. */
static const Expr *as_image(Staging *g, const Access *store, const Expr *factor, const Expr *load,
                            Domain axes)
{
    Arena *arena = g->s->arena;
    Analyzer *an = staging_analyzer(g, (Domain){0});
    Renamer renamer = {{arena, .expr = by_indices}, .axes = axes};
    Domain box = {0};
    EACH (i, load->args) {
        const Expr *index = load->args.items[i];
        const int outer = domain_first_used(axes, index);
        if (outer == axes.count)
            continue;
        const Range range = interval_cover(an, interval_of_expr(an, index, axes), (Range){0});
        if (!range.min || expr_reads_memory(index))
            return factor;
        PUSH(arena, box,
             (VarRange){expr_var(arena, axes.items[outer].var->name, index->dtype), range});
        PUSH(arena, renamer.indices, index);
        PUSH(arena, renamer.names, LAST(box).var);
    }
    const Expr *value = by_indices(&renamer.base, factor);
    if (expr_uses_domain(value, axes))
        return factor;
    const Subst back = subst_of(arena, renamer.names, renamer.indices);
    return expr_subst(arena, add_operand(g, store, load->buffer, box, value), &back);
}

static const Expr *as_operand(Staging *g, const Access *store, const Expr *factor, Domain axes,
                              int spatial)
{
    Arena *arena = g->s->arena;
    Exprs loads = {0};
    expr_collect_loads(arena, factor, &loads);
    const bool is_load = without_casts(factor)->kind == EXPR_LOAD;
    bool is_shared = false, is_plain = is_load, slides = false;
    for (int i = 0; i < spatial; i++)
        is_shared |= !expr_uses(factor, axes.items[i].var);
    EACH (i, loads) {
        slides |= is_window(g, loads.items[i], axes);
        EACH (k, loads.items[i]->args)
            is_plain &= loads.items[i]->args.items[k]->depth == 1;
    }
    if (!is_shared || is_plain || !loads.count || (slides && (is_load || loads.count > 1)))
        return factor;
    return slides ? as_image(g, store, factor, loads.items[0], axes)
                  : add_operand(g, store, loads.items[0]->buffer, axes_in(arena, factor, axes),
                                factor);
}

const Expr *with_staged_operands(Staging *g, const Access *store, const Expr *update, Domain axes,
                                 int spatial)
{
    Arena *arena = g->s->arena;
    const Expr *sum = state_part(arena, update->dtype, 0);
    if ((!expr_is_op(update, OP_ADD) && !expr_is_op(update, OP_SUB)) || update->a != sum)
        return update;
    const Expr *term = update->b;
    if (!expr_is_op(term, OP_MUL) || expr_replace(arena, term, EXPRS(sum), EXPRS(update)) != term)
        return update;
    const Expr *left = as_operand(g, store, term->a, axes, spatial),
               *right = as_operand(g, store, term->b, axes, spatial);
    return expr_binary(arena, update->op, sum, expr_binary(arena, OP_MUL, left, right));
}
