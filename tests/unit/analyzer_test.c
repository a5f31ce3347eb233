/* The analyzer: the forms that it gives, what it proves, and, by enumeration, that all of it is
 * true. */
#include "ir/arith/analyzer.h"
#include "ir/print/print.h"
#include "parser/tvmscript/read.h"
#include "tests/unit/suite.h"

/* x and y are free, n and m are sizes, and the rest are loop variables. */
static const struct {
    const char *name, *extent;
} variables[] = {{"x", NULL}, {"y", NULL}, {"n", NULL}, {"m", NULL},    {"i", "4"},
                 {"j", "6"},  {"p", "n"},  {"q", "m"},  {"f", "n * m"}, {"t", "(n + 3) // 4"}};
enum { VARIABLE_COUNT = COUNT_OF(variables), FIRST_SIZE = 2 };

typedef struct {
    Arena *arena;
    Analyzer *an;
    Names names;
    uint64_t random;
    int64_t values[VARIABLE_COUNT];
    bool is_undefined; /* an evaluation divided by zero, or left int32 */
} World;

static const Expr *parse(World *w, const char *text)
{
    return read_expr(w->arena, text, &w->names, NULL);
}

static World world_new(uint64_t seed)
{
    World w = {.arena = arena_new(), .random = seed};
    w.an = analyzer_new(w.arena);
    for (int i = 0; i < VARIABLE_COUNT; i++) {
        PUSH(w.arena, w.names.vars, expr_var(w.arena, variables[i].name, DT_INT32));
        if (variables[i].extent)
            analyzer_bind(w.an, LAST(w.names.vars),
                          range_from_zero(w.arena, parse(&w, variables[i].extent)));
    }
    analyzer_assume(w.an, parse(&w, "0 <= n and 0 <= m"));
    return w;
}

static const struct {
    const char *input, *want;
} forms[] = {
    {"x + y * 4", "y * 4 + x"},
    {"3 - x + y - i * 2 - 5", "y - x - i * 2 - 2"},
    {"x // 4 * 4 + y + x % 4", "x + y"},
    {"x // 8 * 8 + x % 8 // 2 * 2", "x // 2 * 2"},
    {"x // 4 % 2", "x % 8 // 4"},
    {"x * 6 // 4", "x * 6 // 4"},
    {"(x * 8 + y) // 4", "x * 2 + y // 4"},
    {"(x * 4 + i) // 8", "x // 2"},
    {"(x * 4 + i) % 8", "x % 2 * 4 + i"},
    {"(x - 1) % 4", "(x + 3) % 4"},
    {"(x // 4 + 3) // 2", "(x + 12) // 8"},
    {"(x + 3) // 4 - x // 4", "(x % 4 + 3) // 4"},
    {"(n + 31) // 32 * 32 - n", "31 - (n + 31) % 32"},
    {"(n * m * 4096 + 1023) // 1024", "n * m * 4"},
    {"x * 3 + y - (x * 3 + y) // 8 * 8", "(x * 3 + y) % 8"},
    {"x * 4 * n", "x * n * 4"},
    {"x * n + y * n", "(x + y) * n"},
    {"n * m * 4 // (n * 2)", "m * 2"},
    {"(x * n + y) // n", "x + y // n"},
    {"f // n * n + f % n", "f"},
    {"T.min(x + 3, y + 3)", "T.min(x, y) + 3"},
    {"T.min(x + 4, n) - x", "T.min(4, n - x)"},
    {"T.max(i, 3)", "3"},
    {"x + 1 <= y", "x < y"},
    {"x - 1 >= 0 and x - 1 < 8", "1 <= x and x < 9"},
    {"x * 4 + i < 16", "x < 4"},
    {"x * 4 + i < 18", "x * 4 + i < 18"},
    {"x // 4 == 2 and x % 4 == 1", "x == 9"},
    {"not (x < y or i == 1)", "y <= x and i != 1"},
    {"T.Select(x < 3, T.min(x, 5), T.max(x, 1))", "x"},
    {"T.Cast(\"int64\", x * 8 + y)", "T.Cast(\"int64\", x) * T.int64(8) + T.Cast(\"int64\", y)"},
    /* The constants would not fit. */
    {"x * 65536 * 65536", "x * 65536 * 65536"},
    {"x // 65536 // 65536", "x // 65536 // 65536"},
    /* Floats round, and may be NaN. */
    {"T.Cast(\"float32\", x + 1 - 1) + T.float32(1.0) - T.float32(1.0)",
     "T.Cast(\"float32\", x) + T.float32(1.0) - T.float32(1.0)"},
    {"not T.Cast(\"float32\", x) < T.float32(1.0)", "not T.Cast(\"float32\", x) < T.float32(1.0)"},
};

START_TEST(gives_the_expected_form)
{
    World w = world_new(0);
    ck_assert_str_eq(expr_text(w.arena, simplify(w.an, parse(&w, forms[_i].input))),
                     forms[_i].want);
    arena_free(w.arena);
}
END_TEST

static const struct {
    const char *claim;
    bool holds;
} claims[] = {
    {"p < n", true},
    {"p + 1 < n", false},
    {"(n + 31) // 32 * 32 >= n", true},
    {"f // m < n", true},
    {"f // m < m", false},
    {"f % m < m", true},
    {"p * m + q < n * m", true},
    {"p * m + q + 1 < n * m", false},
    {"t * 4 + i < (n + 3) // 4 * 4", true},
    {"t * 4 < n", true},
    {"t * 4 + i < n", false},
    {"(p * m + q) // m == p", true},
    {"(p * m + q) % m == q", true},
    {"(f * 4 + i) // (m * 4) < n", true},
    {"f % (m * 6) // 6 < m", true},
    {"T.min(p + 4, n) - p >= 1", true},
    {"T.max(p - 1, 0) < n", true},
    {"(n + 1) * (m + 1) == n * m + n + m + 1", true},
    {"x < y or y < x + 1", true},
    {"x * x < 0", false},
    {"n > 0", false},
};

START_TEST(proves_only_what_holds)
{
    World w = world_new(0);
    ck_assert_msg(can_prove(w.an, parse(&w, claims[_i].claim)) == claims[_i].holds, "%s",
                  claims[_i].claim);
    arena_free(w.arena);
}
END_TEST

START_TEST(forgets_what_followed_a_mark)
{
    World w = world_new(0);
    const Expr *claim = parse(&w, "(x * 3 + y) // 16 < n");
    const int mark = analyzer_mark(w.an);
    ck_assert(!can_prove(w.an, claim));
    analyzer_assume(w.an, parse(&w, "x * 3 + y < n * 16"));
    ck_assert(can_prove(w.an, claim));
    analyzer_restore(w.an, mark);
    ck_assert(!can_prove(w.an, claim));
    analyzer_bind(w.an, parse(&w, "x"), (Range){parse(&w, "y + 2"), parse(&w, "1")});
    ck_assert_ptr_eq(simplify(w.an, parse(&w, "x - y")), parse(&w, "2"));
    arena_free(w.arena);
}
END_TEST

START_TEST(finds_divisors)
{
    World w = world_new(0);
    ck_assert(can_prove_divisible(w.an, parse(&w, "n * m * 8 + n * 4"), parse(&w, "n * 2")));
    ck_assert(can_prove_divisible(w.an, parse(&w, "(x * 2 + 2) * (y * 2)"), parse(&w, "4")));
    ck_assert(can_prove_divisible(w.an, parse(&w, "n * m + n - m - 1"), parse(&w, "n - 1")));
    ck_assert_ptr_eq(exact_quotient(w.an, parse(&w, "n * 24 + 24"), parse(&w, "n * 3 + 3")),
                     parse(&w, "8"));
    ck_assert(!can_prove_divisible(w.an, parse(&w, "n * 24 + 23"), parse(&w, "n * 3 + 3")));
    ck_assert(!can_prove_divisible(w.an, parse(&w, "n * m + 1"), parse(&w, "n")));
    ck_assert(!can_prove_divisible(w.an, parse(&w, "n"), parse(&w, "0")));
    arena_free(w.arena);
}
END_TEST

static int64_t apply(World *w, Op op, int64_t a, int64_t b)
{
    if (op >= OP_DIV && op <= OP_FLOORMOD && b == 0) {
        w->is_undefined = true;
        return 0;
    }
    const int64_t divisor = b ? b : 1;
    const int64_t results[] = {[OP_ADD] = a + b,
                               [OP_SUB] = a - b,
                               [OP_MUL] = a * b,
                               [OP_DIV] = a / divisor,
                               [OP_MOD] = a % divisor,
                               [OP_FLOORDIV] = floor_div(a, divisor),
                               [OP_FLOORMOD] = floor_mod(a, divisor),
                               [OP_MIN] = (a < b ? a : b),
                               [OP_MAX] = (a > b ? a : b),
                               [OP_EQ] = a == b,
                               [OP_NE] = a != b,
                               [OP_LT] = (a < b),
                               [OP_LE] = a <= b,
                               [OP_GT] = (a > b),
                               [OP_GE] = a >= b,
                               [OP_AND] = a && b,
                               [OP_OR] = a || b};
    if (dtype_holds(DT_INT32, results[op]))
        return results[op];
    w->is_undefined = true;
    return 0;
}

static int64_t evaluate(World *w, const Expr *e)
{
    if (e->kind == EXPR_INT)
        return e->value;
    if (e->kind == EXPR_VAR)
        return w->values[exprs_find(w->names.vars, e)];
    const int64_t a = evaluate(w, e->a);
    if (e->kind == EXPR_NOT)
        return !a;
    if (e->kind == EXPR_SELECT)
        return evaluate(w, a ? e->b : e->c);
    return apply(w, e->op, a, evaluate(w, e->b));
}

static int pick(World *w, int count)
{
    return (int)random_between(&w->random, 0, count - 1);
}

static const Expr *random_constant(World *w)
{
    static const int constants[] = {-4, -1, 0, 1, 1, 2, 2, 2, 3, 4, 4, 4, 6, 8, 8, 12, 16, 24};
    return expr_int(w->arena, DT_INT32, constants[pick(w, COUNT_OF(constants))]);
}

static const Expr *random_condition(World *w, int depth, Exprs *seen);

/* Parts recur, so that terms cancel and digits meet. */
static const Expr *random_index(World *w, int depth, Exprs *seen)
{
    static const Op ops[] = {OP_ADD,      OP_ADD,      OP_ADD,      OP_ADD,      OP_SUB,
                             OP_SUB,      OP_MUL,      OP_MUL,      OP_MUL,      OP_FLOORDIV,
                             OP_FLOORDIV, OP_FLOORDIV, OP_FLOORMOD, OP_FLOORMOD, OP_MIN,
                             OP_MAX,      OP_DIV,      OP_MOD};
    if (seen->count && pick(w, 4) == 0)
        return seen->items[pick(w, seen->count)];
    const Expr *e = w->names.vars.items[pick(w, VARIABLE_COUNT)];
    if (depth > 0 && pick(w, 8)) {
        const Op op = ops[pick(w, COUNT_OF(ops))];
        const bool by_constant = pick(w, 4) < (op >= OP_MUL && op <= OP_FLOORMOD ? 3 : 1);
        const Expr *a = pick(w, 12) ? random_index(w, depth - 1, seen) : random_constant(w);
        const Expr *b = by_constant ? random_constant(w) : random_index(w, depth - 1, seen);
        e = pick(w, 30) ? expr_binary(w->arena, op, a, b)
                        : expr_select(w->arena, random_condition(w, 1, seen), a, b);
    }
    PUSH(w->arena, *seen, e);
    return e;
}

static const Expr *random_condition(World *w, int depth, Exprs *seen)
{
    const int choice = depth > 1 ? pick(w, 10) : 0;
    if (choice == 9)
        return expr_unary(w->arena, EXPR_NOT, random_condition(w, depth - 1, seen));
    const Expr *(*operand)(World *, int, Exprs *) = choice > 6 ? random_condition : random_index;
    const Expr *a = operand(w, depth - 1, seen);
    const Expr *b = choice <= 6 && pick(w, 2) ? random_constant(w) : operand(w, depth - 1, seen);
    return expr_binary(w->arena, choice > 6 ? OP_AND + pick(w, 2) : OP_EQ + pick(w, 6), a, b);
}

static void draw_point(World *w)
{
    for (int i = 0; i < VARIABLE_COUNT; i++) {
        Range range;
        if (analyzer_range(w->an, w->names.vars.items[i], &range))
            w->values[i] = pick(w, (int)evaluate(w, range.extent));
        else
            w->values[i] = i < FIRST_SIZE ? pick(w, 41) - 20 : 1 + pick(w, 9);
    }
    w->is_undefined = false;
}

static void check_at_points(World *w, const Expr *e, const Expr *premise)
{
    const Expr *simple = simplify(w->an, e);
    const Bounds bounds = const_bounds(w->an, e);
    const Congruence known = congruence(w->an, e);
    const bool is_proved = e->dtype.code == TYPE_BOOL && can_prove(w->an, e);
    for (int point = 0; point < 24; point++) {
        draw_point(w);
        const int64_t value = evaluate(w, e);
        if (!evaluate(w, premise) || w->is_undefined)
            continue;
        const int64_t offset = value - known.base, got = evaluate(w, simple);
        if ((got != value && !w->is_undefined) || value < bounds.min || value > bounds.max ||
            (known.coefficient ? offset % known.coefficient : offset) != 0 || (is_proved && !value))
            ck_abort_msg("%s, given %s: simplified to %s, proved %d", expr_text(w->arena, e),
                         expr_text(w->arena, premise), expr_text(w->arena, simple), is_proved);
    }
}

START_TEST(is_true_at_every_point)
{
    World w = world_new((uint64_t)_i + 1);
    for (int round = 0; round < 1500; round++) {
        Exprs seen = {0};
        const int mark = analyzer_mark(w.an);
        const Expr *premise = round % 3 ? expr_bool(w.arena, true) : random_condition(&w, 3, &seen);
        analyzer_assume(w.an, premise);
        const int depth = 2 + pick(&w, 3);
        check_at_points(&w, (round % 2 ? random_condition : random_index)(&w, depth, &seen),
                        premise);
        analyzer_restore(w.an, mark);
    }
    arena_free(w.arena);
}
END_TEST

void add_analyzer_tests(TCase *tests)
{
    tcase_add_loop_test(tests, gives_the_expected_form, 0, COUNT_OF(forms));
    tcase_add_loop_test(tests, proves_only_what_holds, 0, COUNT_OF(claims));
    tcase_add_test(tests, forgets_what_followed_a_mark);
    tcase_add_test(tests, finds_divisors);
    tcase_add_loop_test(tests, is_true_at_every_point, 0, 16);
}
