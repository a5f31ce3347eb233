/* Iterator maps, intervals and index maps: their forms, and their claims against enumeration. */
#include "ir/analysis/regions.h"
#include "ir/arith/index_map.h"
#include "ir/arith/iter_map.h"
#include "ir/base/map.h"
#include "ir/print/print.h"
#include "ir/query.h"
#include "ir/subst.h"
#include "parser/tvmscript/read.h"
#include "tests/unit/suite.h"

static const char *list_text(Arena *arena, Exprs list)
{
    const char *text = "";
    EACH (i, list)
        text = arena_printf(arena, "%s%s%s", text, i ? ", " : "", expr_text(arena, list.items[i]));
    return text;
}

/* A lambda's parameters range up to `extents`, which like its results may mention the size n. */
typedef struct {
    Arena *arena;
    Analyzer *an;
    Names names;
    IndexMap map;
    Ranges ranges;
    Domain domain;
} Example;

static Example read_example(const char *lambda, const char *extents)
{
    Arena *arena = arena_new();
    Example x = {.arena = arena, .an = analyzer_new(arena)};
    PUSH(arena, x.names.vars, expr_var(arena, "n", DT_INT32));
    analyzer_assume(x.an, expr_op_int(arena, OP_GE, x.names.vars.items[0], 0));
    Lambda map, sizes;
    read_lambda(arena, lambda, (LambdaParams){0}, &x.names, NULL, &map);
    read_lambda(arena, arena_printf(arena, "lambda: (%s,)", extents), (LambdaParams){0}, &x.names,
                NULL, &sizes);
    x.map = (IndexMap){map.params, map.results, NULL};
    EACH (i, sizes.results)
        PUSH(arena, x.ranges, range_from_zero(arena, sizes.results.items[i]));
    x.domain = domain_of(arena, map.params, x.ranges);
    PUSH_ALL(arena, x.names.vars, map.params);
    return x;
}

static const struct {
    const char *lambda, *extents, *predicate, *want; /* NULL if they are no bijective map */
} normal_forms[] = {
    {"lambda i, j: j + 4 * i", "3, 4", "True", "i * 4 + j"},
    {"lambda f: (f // 4 // 3, f // 4 % 3, f % 4)", "24", "True", "f // 12, f % 12 // 4, f % 4"},
    {"lambda f: f // 4 * 4 + f % 4", "16", "True", "f"},
    {"lambda f: (f // n, f % n)", "n * 8", "True", "f // n, f % n"},
    {"lambda f: (f // (n * 4 + 4), f % (n * 4 + 4) // (n + 1), f % (n + 1))", "n * (n + 1) * 4",
     "True", "f // (n * 4 + 4), f % (n * 4 + 4) // (n + 1), f % (n + 1)"},
    {"lambda i, j: ((j + i * 4) // 7, (j + i * 4) % 7)", "4, 4", "i * 4 + j < 14",
     "(i * 4 + j) // 7, (i * 4 + j) % 7"},
    {"lambda i, j, k: k * 14 + (i * 4 + j)", "4, 4, 2", "i * 4 + j < 14", "k * 14 + (i * 4 + j)"},
    {"lambda i, j, k: k * 14 + (i * 4 + j)", "4, 4, 2", "True", NULL},
    {"lambda i, j: i * 5 + j", "3, 4", "True", NULL},
    {"lambda i, j: (i, i)", "3, 1", "True", NULL},
    {"lambda f: (f // 4, f % 4)", "14", "True", NULL},
    {"lambda i, j: i * j", "3, 4", "True", NULL},
};

START_TEST(finds_the_normal_form)
{
    Example x = read_example(normal_forms[_i].lambda, normal_forms[_i].extents);
    const Expr *predicate = read_expr(x.arena, normal_forms[_i].predicate, &x.names, NULL);
    ck_assert_int_eq(iter_map_holds(x.an, x.map.results, x.domain, predicate, ITER_MAP_BIJECTIVE),
                     normal_forms[_i].want != NULL);
    if (normal_forms[_i].want)
        ck_assert_str_eq(list_text(x.arena, iter_map_simplify(x.an, x.map.results, x.domain,
                                                              predicate, ITER_MAP_BIJECTIVE, true)),
                         normal_forms[_i].want);
    arena_free(x.arena);
}
END_TEST

static const struct {
    const char *lambda, *extents;
    Injectivity want;
} injectivities[] = {
    {"lambda i: (i // 4, i % 4)", "n", MAP_INJECTIVE},
    {"lambda i, j: (i + j, j)", "n, n", MAP_INJECTIVE},
    {"lambda i, j: (i, j ^ i % 8)", "64, 8", MAP_INJECTIVE},
    {"lambda i, j: (i, j ^ i % 8)", "n, 8", MAP_UNDECIDED},
    {"lambda i: i // 4 * 3 + i % 4", "16", MAP_COLLIDES},
    {"lambda i, j: (i % 2, j)", "n, 100000", MAP_COLLIDES},
};

START_TEST(decides_injectivity)
{
    Example x = read_example(injectivities[_i].lambda, injectivities[_i].extents);
    Exprs first, second;
    ck_assert_int_eq(index_map_injectivity(x.an, &x.map, x.ranges, &first, &second),
                     injectivities[_i].want);
    if (injectivities[_i].want == MAP_COLLIDES) {
        ck_assert(!exprs_equal(first, second));
        ck_assert(exprs_equal(index_map_apply(x.an, &x.map, first),
                              index_map_apply(x.an, &x.map, second)));
    }
    arena_free(x.arena);
}
END_TEST

START_TEST(sorts_a_sum_by_scale)
{
    Example x = read_example("lambda i, j, k: j // 8 + k * 4 * n + i * n + 5", "4, 64, 2");
    const IterSum sum = iter_sum_normalize(x.an, x.map.results.items[0], x.domain);
    ck_assert_str_eq(expr_text(x.arena, iter_sum_expr(x.an, sum)),
                     "k * (n * 4) + i * n + j // 8 + 5");
    arena_free(x.arena);
}
END_TEST

/* Random maps: loops are split and fused as a schedule would, and then the indices are disturbed.
 */
typedef struct {
    Arena *arena;
    uint64_t seed;
    Domain domain;
    Exprs indices;
    const Expr *predicate;
} Sample;

static int pick(Sample *x, int low, int high)
{
    return (int)random_between(&x->seed, low, high);
}

static const Expr *new_loop(Sample *x, int64_t extent)
{
    const Expr *var =
        expr_var(x->arena, text_numbered(x->arena, "x", (int)x->arena->last_serial), DT_INT32);
    PUSH(x->arena, x->domain,
         (VarRange){var, range_from_zero(x->arena, expr_int(x->arena, DT_INT32, extent))});
    return var;
}

static VarRange take_loop(Sample *x)
{
    VarRange *place = &x->domain.items[pick(x, 0, x->domain.count - 1)];
    const VarRange loop = *place;
    *place = LAST(x->domain);
    TRUNCATE(x->domain, x->domain.count - 1);
    return loop;
}

static void replace_loop(Sample *x, const Expr *var, const Expr *value)
{
    EACH (i, x->indices)
        x->indices.items[i] = expr_subst_var(x->arena, x->indices.items[i], var, value);
    x->predicate = expr_subst_var(x->arena, x->predicate, var, value);
}

static void split_or_fuse(Sample *x)
{
    Arena *arena = x->arena;
    const VarRange a = take_loop(x);
    if (x->domain.count && pick(x, 0, 1)) {
        const VarRange b = take_loop(x);
        const Expr *fused = new_loop(x, a.range.extent->value * b.range.extent->value);
        replace_loop(x, a.var, expr_floordiv(arena, fused, b.range.extent));
        replace_loop(x, b.var, expr_floormod(arena, fused, b.range.extent));
        return;
    }
    const int factor = pick(x, 1, 3);
    const Expr *outer = new_loop(x, (a.range.extent->value + factor - 1) / factor);
    const Expr *value =
        expr_add(arena, expr_op_int(arena, OP_MUL, outer, factor), new_loop(x, factor));
    replace_loop(x, a.var, value);
    if (a.range.extent->value % factor)
        x->predicate = expr_and(arena, expr_lt(arena, value, a.range.extent), x->predicate);
}

static void disturb(Sample *x)
{
    static const Op ops[] = {OP_ADD, OP_SUB, OP_MUL, OP_FLOORDIV, OP_FLOORMOD};
    Arena *arena = x->arena;
    const int position = pick(x, 0, x->indices.count - 1), by = pick(x, 1, 4),
              kind = pick(x, 0, 10);
    const Expr *index = x->indices.items[position];
    if (kind < COUNT_OF(ops)) {
        index = expr_op_int(arena, ops[kind], index, by);
    } else if (kind <= 6) {
        PUSH(arena, x->indices, expr_op_int(arena, OP_FLOORMOD, index, by));
        index = expr_op_int(arena, OP_FLOORDIV, index, by);
    } else if (kind == 7) {
        index = expr_sub(arena, expr_int(arena, DT_INT32, by), index);
    } else if (kind == 8) {
        x->predicate =
            expr_and(arena, x->predicate, expr_op_int(arena, by % 2 ? OP_GE : OP_LT, index, by));
    } else if (position < x->indices.count - 1) {
        if (kind == 9)
            index = expr_add(arena, expr_op_int(arena, OP_MUL, index, by), LAST(x->indices));
        TRUNCATE(x->indices, x->indices.count - 1);
    }
    x->indices.items[position] = index;
}

static Sample new_sample(Arena *arena, uint64_t seed)
{
    Sample x = {.arena = arena, .seed = seed, .predicate = expr_bool(arena, true)};
    for (int i = pick(&x, 1, 2); i > 0; i--) {
        const Expr *var = new_loop(&x, pick(&x, 1, 8));
        PUSH(arena, x.indices, var);
    }
    for (int i = pick(&x, 0, 3); i > 0; i--)
        split_or_fuse(&x);
    for (int i = pick(&x, 0, 3); i > 0; i--)
        disturb(&x);
    return x;
}

static int64_t value_at(Arena *arena, const Expr *e, Domain domain, const int64_t *point)
{
    if (e->kind == EXPR_VAR)
        return point[domain_find(domain, e)];
    if (e->kind == EXPR_INT)
        return e->value;
    if (e->kind == EXPR_NOT)
        return !value_at(arena, e->a, domain, point);
    return expr_op(arena, e->op, expr_int(arena, e->a->dtype, value_at(arena, e->a, domain, point)),
                   expr_int(arena, e->b->dtype, value_at(arena, e->b, domain, point)))
        ->value;
}

enum { MAX_RANK = 8, SAMPLES = 5000 };

/* Steps `point`, which starts as zeros, through a box at the origin; false after the last. */
static bool advance(Domain domain, int64_t *point)
{
    for (int i = domain.count - 1; i >= 0; i--) {
        if (++point[i] < domain.items[i].range.extent->value)
            return true;
        point[i] = 0;
    }
    return false;
}

/* Check's own assertions write to a pipe each time that they pass. */
#define EXPECT(x, claim)                                                                           \
    do {                                                                                           \
        if (!(claim))                                                                              \
            ck_abort_msg("%s: %s where %s", #claim, list_text((x)->arena, (x)->indices),           \
                         expr_text((x)->arena, (x)->predicate));                                   \
    } while (0)

typedef struct {
    int64_t iterations, tuples;
} Census;

/* Counts the distinct index tuples, checking each against the normal form and the bounds. */
static Census take_census(const Sample *x, Exprs normal, Intervals bounds)
{
    Arena *arena = x->arena;
    Census census = {0};
    Map seen = {0};
    int64_t point[MAX_RANK] = {0};
    do {
        if (!value_at(arena, x->predicate, x->domain, point))
            continue;
        uint64_t code = 1;
        EACH (i, x->indices) {
            const int64_t value = value_at(arena, x->indices.items[i], x->domain, point);
            EXPECT(x, value_at(arena, normal.items[i], x->domain, point) == value);
            EXPECT(x, interval_is_bounded(bounds.items[i]));
            EXPECT(x, value_at(arena, bounds.items[i].min, x->domain, point) <= value);
            EXPECT(x, value_at(arena, bounds.items[i].max, x->domain, point) >= value);
            code = code * 4099 + (uint64_t)value;
        }
        const Expr *key = expr_int(arena, DT_INT64, (int64_t)code);
        census.iterations++;
        census.tuples += !map_get(&seen, key);
        map_put(arena, &seen, key, key);
    } while (advance(x->domain, point));
    return census;
}

static int64_t volume(Analyzer *an, Intervals box)
{
    int64_t cells = 1;
    EACH (i, box) {
        const int64_t extent =
            box.items[i].empty ? 0 : interval_cover(an, box.items[i], (Range){0}).extent->value;
        cells *= extent > 0 ? extent : 0;
    }
    return cells;
}

START_TEST(claims_hold_by_enumeration)
{
    int bijective = 0, filled = 0;
    for (uint64_t seed = 1; seed <= SAMPLES; seed++) {
        Arena *arena = arena_new();
        Analyzer *an = analyzer_new(arena);
        const Sample x = new_sample(arena, seed);
        const Region region = region_point(arena, NULL, x.indices);
        const Exprs normal =
            iter_map_simplify(an, x.indices, x.domain, x.predicate, ITER_MAP_UNCHECKED, seed % 2);
        const Census census =
            take_census(&x, normal, region_upper_bound(an, region, x.domain, x.predicate));
        const int64_t promised = volume(an, region_lower_bound(an, region, x.domain, x.predicate));
        EXPECT(&x, promised == 0 || promised == census.tuples);
        IterMap map;
        if (iter_map_detect(an, x.indices, x.domain, x.predicate, ITER_MAP_UNCHECKED, true, &map) &&
            map.injective)
            EXPECT(&x, census.tuples == census.iterations);
        if (iter_map_holds(an, x.indices, x.domain, x.predicate, ITER_MAP_BIJECTIVE)) {
            EXPECT(&x, census.tuples == census.iterations);
            bijective++;
        }
        filled += promised > 0;
        arena_free(arena);
    }
    ck_assert_int_gt(bijective, SAMPLES / 3);
    ck_assert_int_gt(filled, SAMPLES / 3);
}
END_TEST

/* Each cell of the image is padding, or else maps back to a point of the domain and forth to
 * itself. */
static void check_inverse(const Sample *x, const IndexMap *inverse, const Expr *padding,
                          Ranges image)
{
    Arena *arena = x->arena;
    const Domain outputs = domain_of(arena, inverse->params, image);
    int64_t offset[MAX_RANK] = {0}, cell[MAX_RANK], point[MAX_RANK], points = 1;
    EACH (i, x->domain)
        points *= x->domain.items[i].range.extent->value;
    do {
        EACH (i, image)
            cell[i] = image.items[i].min->value + offset[i];
        if (value_at(arena, padding, outputs, cell))
            continue;
        points--;
        EACH (i, x->domain) {
            point[i] = value_at(arena, inverse->results.items[i], outputs, cell);
            EXPECT(x, point[i] >= 0 && point[i] < x->domain.items[i].range.extent->value);
        }
        EACH (i, image)
            EXPECT(x, value_at(arena, x->indices.items[i], x->domain, point) == cell[i]);
    } while (advance(outputs, offset));
    EXPECT(x, points == 0);
}

START_TEST(inverses_hold_by_enumeration)
{
    int padded = 0;
    for (uint64_t seed = 1; seed <= SAMPLES; seed++) {
        Arena *arena = arena_new();
        Analyzer *an = analyzer_new(arena);
        const Sample x = new_sample(arena, seed);
        IndexMap map = {.results = x.indices};
        Ranges ranges = {0};
        EACH (i, x.domain) {
            PUSH(arena, map.params, x.domain.items[i].var);
            PUSH(arena, ranges, x.domain.items[i].range);
        }
        const Expr *padding;
        const IndexMap *inverse = index_map_padded_inverse(an, &map, ranges, &padding);
        if (inverse)
            check_inverse(&x, inverse, padding, index_map_ranges(an, &map, ranges));
        padded += inverse && padding->kind != EXPR_INT;
        arena_free(arena);
    }
    ck_assert_int_gt(padded, SAMPLES / 50);
}
END_TEST

static void check_division(const Sample *x, const Subspaces *parts, Exprs inner)
{
    Arena *arena = x->arena;
    int64_t point[MAX_RANK] = {0};
    do {
        const bool runs = value_at(arena, x->predicate, x->domain, point);
        EXPECT(x, runs == value_at(arena,
                                   expr_and(arena, parts->outer_predicate, parts->inner_predicate),
                                   x->domain, point));
        for (int i = 0; runs && i < x->indices.count; i++) {
            const IterDivision part = parts->indices.items[i];
            const Expr *whole =
                expr_add(arena, expr_mul(arena, part.outer, part.inner_extent), part.inner);
            EXPECT(x, !expr_uses_any(part.outer, inner));
            EXPECT(x, value_at(arena, whole, x->domain, point) ==
                          value_at(arena, x->indices.items[i], x->domain, point));
        }
    } while (advance(x->domain, point));
}

START_TEST(divisions_hold_by_enumeration)
{
    int divided = 0;
    for (uint64_t seed = 1; seed <= SAMPLES; seed++) {
        Arena *arena = arena_new();
        const Sample x = new_sample(arena, seed);
        Exprs inner = {0};
        PUSH(arena, inner, LAST(x.domain).var);
        Subspaces parts;
        if (iter_map_divide(analyzer_new(arena), x.indices, x.domain, inner, x.predicate,
                            ITER_MAP_SURJECTIVE, false, &parts)) {
            check_division(&x, &parts, inner);
            divided++;
        }
        arena_free(arena);
    }
    ck_assert_int_gt(divided, SAMPLES / 4);
}
END_TEST

void add_iter_map_tests(TCase *tests)
{
    tcase_add_loop_test(tests, finds_the_normal_form, 0, COUNT_OF(normal_forms));
    tcase_add_loop_test(tests, decides_injectivity, 0, COUNT_OF(injectivities));
    tcase_add_test(tests, sorts_a_sum_by_scale);
    tcase_add_test(tests, claims_hold_by_enumeration);
    tcase_add_test(tests, inverses_hold_by_enumeration);
    tcase_add_test(tests, divisions_hold_by_enumeration);
}
