/* Follows what the steps claim about old names, and checks a map between two sets of points. */
#include "passes/validate/proof.h"

#include "ir/analysis/coverage.h"
#include "ir/query.h"

typedef struct {
    const Proof *proof;
    const Subst *known;
    bool found_any;
} Lookup;

/* Only a later claim can speak of what an earlier one made. A variable of which nothing is known
 * had one value, most likely. */
static const Expr *value_after(Lookup *l, const Expr *var, int first_claim)
{
    Arena *arena = l->proof->arena;
    const Expr *value = subst_find(l->known, var);
    l->found_any |= value != NULL;
    for (int i = first_claim; !value && i < l->proof->claims.count; i++) {
        const Claim claim = l->proof->claims.items[i];
        if (claim.old != var)
            continue;
        Lookup inner = {l->proof, l->known, false};
        Exprs vars = {0};
        Subst values = {0};
        expr_collect_vars(arena, claim.new, &vars);
        EACH (k, vars)
            subst_add(arena, &values, vars.items[k], value_after(&inner, vars.items[k], i + 1));
        value = inner.found_any ? expr_subst(arena, claim.new, &values) : NULL;
        l->found_any |= inner.found_any;
    }
    if (!value && exprs_find(func_symbols(arena, l->proof->new->program->func), var) >= 0)
        return var;
    return value ? value : expr_int(arena, var->dtype, 0);
}

const Expr *claimed_value(const Proof *proof, const Expr *var, const Subst *known)
{
    Lookup lookup = {proof, known, false};
    const Expr *value = value_after(&lookup, var, 0);
    return lookup.found_any ? value : NULL;
}

const Buffer *claimed_buffer(Claims claims, const Program *new, const Buffer *old)
{
    for (int i = 0; i < claims.count && !usage_of(new, old); i++)
        if (claims.items[i].old == old)
            old = claims.items[i].new;
    return old;
}

static bool is_injective(Arena *arena, const Access *map, int level)
{
    Dependence *m = dependence_new(arena, map, map, level);
    Exprs vars = {0};
    for (int i = level; i < map->domain.count; i++)
        PUSH(arena, vars, map->domain.items[i].var);
    return dependence_is_impossible(m, dependence_differs(m, vars));
}

bool is_bijection(Premises p, Pieces pieces, Domain to, Exprs conditions)
{
    Arena *arena = analyzer_arena(p.an);
    Exprs point = {0};
    Subst fresh = {0};
    Domain points = {0};
    EACH (i, to) {
        PUSH(arena, point, expr_var_with_suffix(arena, to.items[i].var, ""));
        PUSH(arena, points, (VarRange){LAST(point), range_subst(arena, to.items[i].range, &fresh)});
        subst_add(arena, &fresh, to.items[i].var, LAST(point));
    }
    Access *maps = NEW_ARRAY(arena, Access, pieces.count);
    const Expr *in_any = expr_bool(arena, false);
    EACH (i, pieces) {
        Access *map = &maps[i];
        *map = (Access){
            .domain = p.domain, .indices = pieces.items[i].witness, .guards = p.conditions};
        PUSH_ALL(arena, map->domain, pieces.items[i].from);
        PUSH_ALL(arena, map->guards, pieces.items[i].conditions);
        Exprs covered = {0};
        if (!is_injective(arena, map, p.domain.count) ||
            !cover_conditions(arena, map, p.domain.count, point, &covered))
            return false;
        for (int k = 0; k < i; k++)
            if (!dependence_is_impossible(dependence_new(arena, &maps[k], map, p.domain.count),
                                          NULL))
                return false;
        const Expr *in_this = expr_bool(arena, true);
        EACH (k, covered)
            in_this = expr_and(arena, in_this, covered.items[k]);
        in_any = expr_or(arena, in_any, in_this);
    }
    const bool is_onto =
        premises_imply(premises_with(p, points, exprs_subst(arena, conditions, &fresh)), in_any);
    premises_restore(p);
    return is_onto;
}
