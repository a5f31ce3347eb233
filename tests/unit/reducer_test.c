/* What counts as a reducer, and that the combiner found is the update again. */
#include "ir/analysis/reducer.h"
#include "ir/print/print.h"
#include "parser/module/module.h"
#include "tests/unit/suite.h"

#define PAIR(index, value)                                                                         \
    "i: T.let[T.int32] = " index "\n v: T.let[T.float32] = " value "\n I[0] = i\n S[0] = v"
#define LARGER "T.Select(S[0] > A[k], S[0], A[k])"

static const struct {
    const char *update;
    const char *term; /* the last one; NULL if the update is no reducer */
    bool order_matters;
} cases[] = {
    {"S[0] = S[0] + A[k]", "A[k]", false},
    {"S[0] = A[k] * S[0]", "A[k]", false},
    {"S[0] = A[k] + S[0] + A[0]", "A[k] + A[0]", false},
    {"S[0] = T.max(A[k], S[0])", "A[k]", false},
    {"I[0] = I[0] ^ k", "k", false},
    {"S[0] = A[k] - S[0]", NULL, false},
    {"S[0] = S[0] * 0.5 + A[k]", NULL, false},
    {"S[0] = S[0] + S[1]", NULL, false},
    {"S[0] = S[0] / A[k]", NULL, false},
    {"I[I[0]] = I[I[0]] + 1", NULL, false},
    {PAIR("I[0] + k", "S[0] + A[k]"), "A[k]", false},
    {PAIR("I[0] + k", "S[0] + T.Cast('float32', I[0])"), NULL, false},
    {PAIR("T.Select(S[0] > A[k], I[0], k)", LARGER), "A[k]", true},
    {PAIR("T.Select(A[k] > S[0], k, I[0])", LARGER), "A[k]", true},
    {PAIR("T.Select(S[0] > A[k] or S[0] == A[k] and I[0] < k, I[0], k)", LARGER), "A[k]", false},
    {PAIR("T.Select(S[0] < A[k], I[0], k)", LARGER), NULL, false},
};

START_TEST(recognises_reducers)
{
    Arena *arena = arena_new();
    const char *text =
        arena_printf(arena,
                     "@T.prim_func\ndef f(A: T.Buffer((8,), 'float32'), k: T.int32, "
                     "S: T.Buffer((2,), 'float32'), I: T.Buffer((2,), 'int32')):\n %s\n",
                     cases[_i].update);
    Reducer reducer;
    const bool found = reducer_recognise(arena, read_func(arena, text, NULL)->body, &reducer);
    ck_assert_int_eq(found, cases[_i].term != NULL);
    if (found) {
        ck_assert_str_eq(expr_text(arena, LAST(reducer.terms)), cases[_i].term);
        ck_assert_int_eq(reducer.order_matters, cases[_i].order_matters);
    }
    arena_free(arena);
}
END_TEST

void add_reducer_tests(TCase *tests)
{
    tcase_add_loop_test(tests, recognises_reducers, 0, COUNT_OF(cases));
}
