/* Proofs about products and quotients of sizes, against trying every point at small sizes. */
#include "ir/analysis/premises.h"
#include "ir/evaluate.h"
#include "ir/print/print.h"
#include "parser/tvmscript/read.h"
#include "tests/unit/suite.h"

static const struct {
    const char *name, *extent; /* none for a size */
} variables[] = {{"n", NULL}, {"m", NULL}, {"p", "n"}, {"q", "m"}, {"f", "n * m * 2"}};
enum { VARIABLE_COUNT = COUNT_OF(variables), LARGEST_SIZE = 3, CLAIMS = 60 };

typedef struct {
    IntEvaluator base;
    Arena *arena;
    Names names;
    Premises premises;
    int64_t values[VARIABLE_COUNT];
} World;

static int64_t var_value(IntEvaluator *evaluator, const Expr *var)
{
    const World *w = (const World *)evaluator;
    return w->values[exprs_find(w->names.vars, var)];
}

static const Expr *parse(World *w, const char *text)
{
    return read_expr(w->arena, text, &w->names, NULL);
}

static World world_new(void)
{
    World w = {{var_value, .fuel = INT64_MAX}, .arena = arena_new()};
    Domain loops = {0};
    Exprs facts = {0};
    for (int i = 0; i < VARIABLE_COUNT; i++) {
        const Expr *var = expr_var(w.arena, variables[i].name, DT_INT32);
        PUSH(w.arena, w.names.vars, var);
        if (variables[i].extent)
            PUSH(w.arena, loops,
                 (VarRange){var, range_from_zero(w.arena, parse(&w, variables[i].extent))});
        else
            PUSH(w.arena, facts, expr_op_int(w.arena, OP_GE, var, 1));
    }
    w.premises = premises_new(w.arena, loops, facts);
    return w;
}

static bool always_holds(World *w, const Expr *claim, int variable)
{
    if (variable == VARIABLE_COUNT)
        return int_evaluate(&w->base, claim) && !w->base.failed;
    const int loop = domain_find(w->premises.domain, w->names.vars.items[variable]);
    const int64_t end = loop < 0
                            ? LARGEST_SIZE + 1
                            : int_evaluate(&w->base, w->premises.domain.items[loop].range.extent);
    for (w->values[variable] = loop < 0; w->values[variable] < end; w->values[variable]++)
        if (!always_holds(w, claim, variable + 1))
            return false;
    return true;
}

static const struct {
    const char *claim;
    bool is_true;
} claims[] = {
    {"(p * m + q) // m % n == p", true},
    {"(q // m + p) % n == p", true},
    {"f // m // n == f // (m * n)", true},
    {"(f * m + q) // m // n // 2 == (f * m + q) // (m * n * 2)", true},
    {"f // (m * 2) * m + f % (m * 2) // 2 == f // 2", true},
    {"f // m < n * 2", true},
    {"f % (m * 2) // 2 < m", true},
    {"p * 4 + f % 4 < n * 4", true},
    {"(f * (m + 1) + q) % (m * 4 + 4) // (m + 1) == f % 4", true},
    {"f // (m + 1) // (n + 1) == f // ((n * 2 + 2) * (m + 1)) * 2 + f // (m + 1) // (n + 1) % 2",
     true},
    {"(f * (m + 1) + q) // (m * 2 + 1) == f // 2", false},
    {"p * 4 + f % 5 < n * 4", false},
    {"f % (m * 2 + 1) // 2 < m", false},
    {"f // m < n", false},
    {"(p * m + q) // n == p", false},
    {"f % n == f % (n * 2)", false},
};

START_TEST(proves_what_reshapes_need)
{
    World w = world_new();
    const Expr *claim = parse(&w, claims[_i].claim);
    ck_assert_int_eq(always_holds(&w, claim, 0), claims[_i].is_true);
    ck_assert_int_eq(premises_imply(w.premises, claim), claims[_i].is_true);
    arena_free(w.arena);
}
END_TEST

static const Expr *random_index(World *w, uint64_t *state, int depth)
{
    static const char *const leaves[] = {"p", "q", "f", "1", "m", "n"};
    static const char *const scales[] = {"n",     "m",     "2",         "n * m",
                                         "m * 2", "n + 1", "n * 2 + 2", "(n + 1) * (m * 2 - 1)"};
    static const Op ops[] = {OP_ADD, OP_ADD, OP_SUB, OP_MUL, OP_FLOORDIV, OP_FLOORDIV, OP_FLOORMOD};
    if (!depth)
        return parse(w, leaves[random_between(state, 0, COUNT_OF(leaves) - 1)]);
    const Op op = ops[random_between(state, 0, COUNT_OF(ops) - 1)];
    const Expr *left = random_index(w, state, depth - 1);
    return expr_binary(w->arena, op, left,
                       op <= OP_SUB
                           ? random_index(w, state, depth / 2)
                           : parse(w, scales[random_between(state, 0, COUNT_OF(scales) - 1)]));
}

START_TEST(proves_nothing_false)
{
    World w = world_new();
    uint64_t state = (uint64_t)_i + 1;
    int proved = 0;
    for (int n = 0; n < CLAIMS; n++) {
        const Expr *a = random_index(&w, &state, 4), *b = random_index(&w, &state, 2);
        const Expr *claim = expr_binary(w.arena, n % 4 ? (n % 2 ? OP_LE : OP_LT) : OP_EQ, a, b);
        ck_assert(always_holds(&w, expr_eq(w.arena, a, cancel_digits(w.premises.an, a)), 0));
        ck_assert_msg(always_holds(&w, expr_eq(w.arena, a, cancel_sizes(w.premises.an, a)), 0),
                      "%s", expr_text(w.arena, a));
        const bool is_proved = premises_imply(w.premises, claim);
        ck_assert_msg(!is_proved || always_holds(&w, claim, 0), "%s", expr_text(w.arena, claim));
        proved += is_proved;
    }
    ck_assert_int_gt(proved, 0);
    arena_free(w.arena);
}
END_TEST

START_TEST(follows_the_guard_of_a_tail)
{
    World w = world_new();
    const Premises p = premises_assuming(w.premises, parse(&w, "f * 4 + 3 < n * m"));
    ck_assert(holds_plainly(p.an, p.conditions, parse(&w, "(f * 4 + 3) // m < n")));
    ck_assert(!premises_imply(p, parse(&w, "(f * 4 + 3) // m < n - 1")));
    premises_restore(w.premises);
    ck_assert(is_refuted(p.an, (Exprs){0}, parse(&w, "f * 4 + 3 < n * m")));
    ck_assert(!is_refuted(p.an, p.conditions, parse(&w, "f * 4 + 3 < n * m")));
    arena_free(w.arena);
}
END_TEST

void add_premises_tests(TCase *tests)
{
    tcase_add_loop_test(tests, proves_what_reshapes_need, 0, COUNT_OF(claims));
    tcase_add_loop_test(tests, proves_nothing_false, 0, 16);
    tcase_add_test(tests, follows_the_guard_of_a_tail);
}
