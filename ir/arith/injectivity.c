/* Whether an index map is one-to-one: by the digits that it uses; failing that by solving for one
 * parameter after another; failing that by trying its points. */
#include "ir/arith/index_map.h"

#include "ir/arith/iter_map.h"
#include "ir/query.h"
#include "ir/subst.h"
#include "ir/visit.h"

#include <string.h>

enum {
    MOST_POINTS_TRIED = 1 << 16,
    TRIED_SIZE = 37, /* stands for a symbolic size; a prime shares no tile with a constant */
};

static bool has_nonzero_steps(Analyzer *an, IterSums indices)
{
    EACH (i, indices)
        if (indices.items[i].splits.count) {
            const Bounds step = const_bounds(an, indices.items[i].splits.items[0].scale);
            if (step.min <= 0 && step.max >= 0)
                return false;
        }
    return true;
}

static bool determines(Analyzer *an, Exprs results, Domain unknown)
{
    IterMap map;
    return iter_map_detect(an, results, unknown, NULL, ITER_MAP_UNCHECKED, true, &map) &&
           map.injective && has_nonzero_steps(an, map.indices);
}

/* (i + j, j): the second result gives j, and then the first gives i. */
static bool solves_in_turn(Analyzer *an, Exprs results, Domain unknown)
{
    Arena *arena = analyzer_arena(an);
    EACH (solved, unknown) {
        Domain others = SLICE(Domain, unknown, 0, solved);
        PUSH_ALL(arena, others, SLICE(Domain, unknown, solved + 1, unknown.count));
        Exprs own = {0};
        EACH (i, results)
            if (!expr_uses_domain(results.items[i], others))
                PUSH(arena, own, results.items[i]);
        if (determines(an, own, SLICE(Domain, unknown, solved, solved + 1)))
            return others.count == 0 || determines(an, results, others) ||
                   solves_in_turn(an, results, others);
    }
    return false;
}

/* A box of constant size, walked by the number of each point. */
typedef struct {
    Exprs params, results;
    Ints mins, extents;
    int64_t points;
    bool is_whole; /* else it is a corner of the domain, or one instance of its sizes */
} Trial;

static bool plan_trial(Analyzer *an, const IndexMap *map, Ranges ranges, Trial *trial)
{
    Arena *arena = analyzer_arena(an);
    Exprs vars = {0};
    EACH (i, ranges) {
        expr_collect_vars(arena, ranges.items[i].min, &vars);
        expr_collect_vars(arena, ranges.items[i].extent, &vars);
    }
    EACH (i, map->results)
        expr_collect_vars(arena, map->results.items[i], &vars);
    Subst sizes = {0};
    EACH (i, vars)
        if (exprs_find(map->params, vars.items[i]) < 0)
            subst_add(arena, &sizes, vars.items[i],
                      expr_constant(arena, vars.items[i]->dtype, TRIED_SIZE));
    *trial = (Trial){.params = map->params,
                     .results = exprs_subst(arena, map->results, &sizes),
                     .is_whole = sizes.vars.count == 0};
    double points = 1;
    EACH (i, ranges) {
        const Range range = range_subst(arena, ranges.items[i], &sizes);
        const Expr *min = simplify(an, range.min), *extent = simplify(an, range.extent);
        if (min->kind != EXPR_INT || extent->kind != EXPR_INT || extent->value <= 0)
            return false;
        PUSH(arena, trial->mins, min->value);
        PUSH(arena, trial->extents, extent->value);
        points *= (double)extent->value;
    }
    while (points > MOST_POINTS_TRIED) {
        int64_t *longest = trial->extents.items;
        EACH (i, trial->extents)
            if (trial->extents.items[i] > *longest)
                longest = &trial->extents.items[i];
        points /= (double)*longest;
        *longest = *longest / 2;
        points *= (double)*longest;
        trial->is_whole = false;
    }
    trial->points = 1;
    EACH (i, trial->extents)
        trial->points *= trial->extents.items[i];
    return true;
}

static void locate(const Trial *trial, int64_t number, int64_t *point)
{
    for (int i = trial->extents.count - 1; i >= 0; i--) {
        point[i] = trial->mins.items[i] + number % trial->extents.items[i];
        number /= trial->extents.items[i];
    }
}

static Exprs point_exprs(Arena *arena, const Trial *trial, int64_t number)
{
    int64_t *point = NEW_ARRAY(arena, int64_t, trial->params.count);
    locate(trial, number, point);
    Exprs exprs = {0};
    EACH (i, trial->params)
        PUSH(arena, exprs, expr_int(arena, trial->params.items[i]->dtype, point[i]));
    return exprs;
}

typedef struct {
    Rewriter base;
    Exprs params;
    const int64_t *point;
} AtPoint;

static const Expr *fold_at_point(Rewriter *r, const Expr *e)
{
    const AtPoint *at = (const AtPoint *)r;
    if (e->kind == EXPR_VAR)
        return expr_int(r->arena, e->dtype, at->point[exprs_find(at->params, e)]);
    if (e->kind == EXPR_BINARY)
        return expr_op(r->arena, e->op, fold_at_point(r, e->a), fold_at_point(r, e->b));
    if (e->kind == EXPR_CAST)
        return expr_convert(r->arena, e->dtype, fold_at_point(r, e->a));
    const Expr *condition = e->kind == EXPR_SELECT ? fold_at_point(r, e->a) : e;
    if (e->kind == EXPR_SELECT && condition->kind == EXPR_INT)
        return fold_at_point(r, condition->value ? e->b : e->c);
    return e;
}

static Injectivity try_points(Arena *arena, const Trial *trial, Exprs *first, Exprs *second)
{
    const size_t rank = (size_t)trial->results.count, slots = 2 * (size_t)trial->points + 1;
    int64_t *point = NEW_ARRAY(arena, int64_t, trial->params.count);
    int64_t *images = NEW_ARRAY(arena, int64_t, rank * (size_t)trial->points);
    int32_t *table = NEW_ARRAY(arena, int32_t, slots); /* 1 + the number of a point */
    AtPoint at = {{.arena = arena}, trial->params, point};
    for (int32_t number = 0; number < trial->points; number++) {
        locate(trial, number, point);
        int64_t *image = images + rank * (size_t)number;
        uint64_t hash = 0;
        EACH (i, trial->results) {
            const Expr *value = fold_at_point(&at.base, trial->results.items[i]);
            if (value->kind != EXPR_INT)
                return MAP_UNDECIDED;
            image[i] = value->value;
            hash = (hash + (uint64_t)image[i]) * 0x9e3779b97f4a7c15u;
            hash ^= hash >> 29;
        }
        size_t slot = hash % slots;
        for (; table[slot]; slot = (slot + 1) % slots)
            if (memcmp(image, images + rank * (size_t)(table[slot] - 1), rank * sizeof *image) ==
                0) {
                *first = point_exprs(arena, trial, table[slot] - 1);
                *second = point_exprs(arena, trial, number);
                return MAP_COLLIDES;
            }
        table[slot] = number + 1;
    }
    return trial->is_whole ? MAP_INJECTIVE : MAP_UNDECIDED;
}

Injectivity index_map_injectivity(Analyzer *an, const IndexMap *map, Ranges ranges, Exprs *first,
                                  Exprs *second)
{
    Arena *arena = analyzer_arena(an);
    const Domain domain = domain_of(arena, map->params, ranges);
    if (determines(an, map->results, domain) || solves_in_turn(an, map->results, domain))
        return MAP_INJECTIVE;
    Trial trial;
    return plan_trial(an, map, ranges, &trial) ? try_points(arena, &trial, first, second)
                                               : MAP_UNDECIDED;
}
