/* The solver, meetings and covers on random nests, against listing every execution. */
#include "ir/analysis/dependence.h"
#include "ir/analysis/enumerate.h"
#include "ir/analysis/uncovered.h"
#include "ir/base/text.h"
#include "parser/module/module.h"
#include "tests/unit/suite.h"

enum { NESTS = 60, LOOPS = 2, CELL = LOOPS };

#define FORMAT(...) arena_printf(arena, __VA_ARGS__)

static const char *random_index(Arena *arena, uint64_t *state, int depth)
{
    const int64_t form = random_between(state, 0, depth ? 8 : 1);
    if (form <= 1)
        return form ? "i" : "j";
    const char *a = random_index(arena, state, depth - 1),
               *b = random_index(arena, state, depth - 1);
    const int c = (int)random_between(state, 2, 4);
    switch (form) {
    case 2:
        return FORMAT("(%s // %d)", a, c);
    case 3:
        return FORMAT("(%s %% %d)", a, c);
    case 4:
        return FORMAT("T.min(%s, %s + 1)", a, b);
    case 5:
        return FORMAT("T.Select(%s < %d, %s, %d)", a, c, b, c);
    case 6:
        return FORMAT("(%s + %d)", a, c - 1);
    default:
        return FORMAT("(%s * %d + %s)", a, c, b);
    }
}

static const char *random_guard(Arena *arena, uint64_t *state)
{
    static const char *const relations[] = {"<", "!=", ">=", "=="};
    const char *index = random_index(arena, state, 1);
    const char *relation = relations[random_between(state, 0, 3)];
    return FORMAT("%s %s %d", index, relation, (int)random_between(state, 1, 4));
}

/* A write and then a read of one buffer, in two loops and under a guard each. */
typedef struct {
    Access write, read;
    Points writes, reads;
} Pair;

static Pair random_pair(Arena *arena, uint64_t *state)
{
    const char *written = random_index(arena, state, 2);
    const char *read = random_between(state, 0, 2) ? random_index(arena, state, 2) : written;
    const char *first = random_guard(arena, state), *second = random_guard(arena, state);
    const char *text = FORMAT("@T.prim_func\ndef f(A: T.Buffer((999,), 'int32')):\n"
                              " for i, j in T.grid(%d, 4):\n"
                              "  if %s:\n   A[%s] = 1\n  if %s:\n   T.evaluate(A[%s])\n",
                              (int)random_between(state, 2, 6), first, written, second, read);
    const Accesses all =
        footprint_of(arena, (Stmts){0}, read_func(arena, text, NULL)->body, NULL).list;
    ck_assert_int_eq(all.count, 2);
    Pair pair = {.write = all.items[0], .read = all.items[1]};
    ck_assert(access_points(arena, &pair.write, (Exprs){0}, NULL, &pair.writes));
    ck_assert(access_points(arena, &pair.read, (Exprs){0}, NULL, &pair.reads));
    return pair;
}

static void solves(Arena *arena, const Pair *pair)
{
    for (int cell = 0; cell < 6; cell++) {
        const Solution found = access_solve(
            arena, &pair->write, expr_op_int(arena, OP_EQ, pair->write.indices.items[0], cell));
        bool exists = false, is_example = false;
        EACH (w, pair->writes) {
            const Point point = pair->writes.items[w];
            exists |= point[CELL] == cell;
            is_example |= point[CELL] == cell &&
                          point[0] == solution_value(&found, pair->write.domain.items[0].var) &&
                          point[1] == solution_value(&found, pair->write.domain.items[1].var);
        }
        ck_assert_int_eq(found.answer, exists ? ANSWER_EXAMPLE : ANSWER_NEVER);
        ck_assert_int_eq(is_example, exists);
    }
}

static void finds_meetings(Arena *arena, const Pair *pair)
{
    for (int loop = 0; loop < LOOPS; loop++) {
        bool crosses = false;
        EACH (w, pair->writes)
            EACH (r, pair->reads) {
                const Point a = pair->writes.items[w], b = pair->reads.items[r];
                crosses |= a[CELL] == b[CELL] && a[loop] != b[loop] && (!loop || a[0] == b[0]);
            }
        const Expr *var = pair->write.domain.items[loop].var;
        Dependence *m = dependence_new(arena, &pair->write, &pair->read, loop);
        ck_assert(!(crosses && dependence_agrees(m, var)));
        ck_assert_int_eq(
            dependence_solve(m, expr_op(arena, OP_NE, var, dependence_in_b(m, var))).answer,
            crosses ? ANSWER_EXAMPLE : ANSWER_NEVER);
    }
}

static void finds_uncovered_reads(Arena *arena, const Pair *pair)
{
    bool is_uncovered = false;
    EACH (r, pair->reads) {
        bool is_preceded = false;
        EACH (w, pair->writes) {
            const Point a = pair->writes.items[w], b = pair->reads.items[r];
            is_preceded |= a[CELL] == b[CELL] && (a[0] < b[0] || (a[0] == b[0] && a[1] <= b[1]));
        }
        is_uncovered |= !is_preceded;
    }
    const Accesses writes = LIST_LITERAL(Accesses, Access, pair->write);
    ck_assert_int_eq(read_uncovered(arena, &pair->read, writes, 0).answer,
                     is_uncovered ? ANSWER_EXAMPLE : ANSWER_NEVER);
}

static void (*const properties[])(Arena *, const Pair *) = {solves, finds_meetings,
                                                            finds_uncovered_reads};

START_TEST(agrees_with_enumeration)
{
    uint64_t state = (uint64_t)_i + 1;
    for (int n = 0; n < NESTS; n++) {
        Arena *arena = arena_new();
        const Pair pair = random_pair(arena, &state);
        properties[_i % COUNT_OF(properties)](arena, &pair);
        arena_free(arena);
    }
}
END_TEST

static const struct {
    const char *condition;
    Answer answer;
} symbolic[] = {
    {"i < n and n <= i", ANSWER_NEVER},
    {"i < n and (n + 3) // 4 * 4 <= i", ANSWER_NEVER},
    {"i * n == 6", ANSWER_EXAMPLE},
    {"i * n == 7919 * 3 and 100 < n", ANSWER_UNDECIDED},
    {"A[i] == 3", ANSWER_DATA},
    {"i * i == 36", ANSWER_EXAMPLE},
    {"i * T.min(i, 3) == 10", ANSWER_NEVER},
};

START_TEST(says_what_it_cannot_know)
{
    Arena *arena = arena_new();
    const char *text = FORMAT("@T.prim_func\ndef f(A: T.Buffer((8,), 'int32'), n: T.int32):\n"
                              " for i in range(8):\n  if %s:\n   A[0] = 1\n",
                              symbolic[_i].condition);
    const Accesses all =
        footprint_of(arena, (Stmts){0}, read_func(arena, text, NULL)->body, NULL).list;
    ck_assert_int_eq(access_solve(arena, &LAST(all), expr_bool(arena, true)).answer,
                     symbolic[_i].answer);
    arena_free(arena);
}
END_TEST

void add_dependence_tests(TCase *tests)
{
    tcase_add_loop_test(tests, agrees_with_enumeration, 0, 4 * COUNT_OF(properties));
    tcase_add_loop_test(tests, says_what_it_cannot_know, 0, COUNT_OF(symbolic));
}
