/* Follows what the steps claim about old names, and checks a map between two sets of points. */
#include "passes/validate/proof.h"

#include "ir/analysis/coverage.h"
#include "ir/query.h"

ClaimIndex claims_index(Arena *arena, Claims claims)
{
    ClaimIndex index = {claims, .next = NEW_ARRAY(arena, const Claim *, claims.count)};
    for (int i = claims.count - 1; i >= 0; i--) {
        index.next[i] = map_get(&index.first, claims.items[i].old);
        map_put(arena, &index.first, claims.items[i].old, &claims.items[i]);
    }
    return index;
}

/* The first claim about `old` that comes after `last`, which may be NULL. */
static const Claim *claim_after(const ClaimIndex *claims, const void *old, const Claim *last)
{
    const Claim *claim = map_get(&claims->first, old);
    while (claim && last && claim <= last)
        claim = claims->next[claim - claims->list.items];
    return claim;
}

typedef struct {
    const Proof *proof;
    const Subst *known;
    bool found_any;
} Lookup;

/* Only a later claim can speak of what an earlier one made. A variable of which nothing is known
 * had one value, most likely. */
static const Expr *value_after(Lookup *l, const Expr *var, const Claim *claim)
{
    Arena *arena = l->proof->arena;
    const Expr *value = subst_find(l->known, var);
    l->found_any |= value != NULL;
    while (!value && (claim = claim_after(l->proof->claims, var, claim))) {
        Lookup inner = {l->proof, l->known, false};
        Exprs vars = {0};
        Subst values = {0};
        expr_collect_vars(arena, claim->new, &vars);
        EACH (k, vars)
            subst_add(arena, &values, vars.items[k], value_after(&inner, vars.items[k], claim));
        value = inner.found_any ? expr_subst(arena, claim->new, &values) : NULL;
        l->found_any |= inner.found_any;
    }
    if (!value && exprs_find(l->proof->symbols, var) >= 0)
        return var;
    return value ? value : expr_int(arena, var->dtype, 0);
}

const Expr *claimed_value(const Proof *proof, const Expr *var, const Subst *known)
{
    Lookup lookup = {proof, known, false};
    const Expr *value = value_after(&lookup, var, NULL);
    return lookup.found_any ? value : NULL;
}

const Buffer *claimed_buffer(const ClaimIndex *claims, const Program *new, const Buffer *old)
{
    for (const Claim *claim = NULL;
         !usage_of(new, old) && (claim = claim_after(claims, old, claim));)
        old = claim->new;
    return old;
}

bool is_claimed_version(const ClaimIndex *claims, const Program *new, const Buffer *old,
                        const Buffer *version)
{
    for (const Claim *claim = NULL; (claim = claim_after(claims, old, claim));)
        if (claimed_buffer(claims, new, claim->new) == version)
            return true;
    return false;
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
        const Expr *in_this = expr_conjunction(arena, covered);
        in_any = expr_or(arena, in_any, in_this);
    }
    const bool is_onto =
        premises_imply(premises_with(p, points, exprs_subst(arena, conditions, &fresh)), in_any);
    premises_restore(p);
    return is_onto;
}
