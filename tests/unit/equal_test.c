#include "ir/equal.h"
#include "parser/module/module.h"
#include "tests/unit/suite.h"

#define IN_BLOCK(header, body)                                                                     \
    "for i in range(4):\n  with T.sblock('b'):\n   v = T.axis.spatial(4, i)\n   " header           \
    "\n   " body

static const struct {
    const char *first, *second;
    bool are_equal;
} cases[] = {
    {"for i in range(4): A[i] = 0", "for j in T.serial(0, 4): A[j] = 0  # note", true},
    {"for i, j in T.grid(4, 4): A[i] = j", "for j, i in T.grid(4, 4): A[j] = i", true},
    {"for i, j in T.grid(4, 4): A[i] = j", "for i, j in T.grid(4, 4): A[j] = i", false},
    {"for i, j in T.grid(4, 4): A[i] = i", "for i, j in T.grid(4, 4): A[i] = j", false},
    {"for i in range(4): A[i] = 0", "for i in T.parallel(4): A[i] = 0", false},
    {"for i in range(4): A[i] = 0", "for i in range(0, 4, 2): A[i] = 0", false},
    {"for i in range(4): A[i] = 0", "for i in range(1, 5): A[i] = 0", false},
    {"for i in range(4): A[i] = 0", "for i in range(T.int64(4)): A[i] = 0", false},
    {"for i in T.thread_binding(4, 'threadIdx.x'): A[i] = 0",
     "for i in T.thread_binding(4, 'threadIdx.y'): A[i] = 0", false},
    {"A[0] = B[0]", "B[0] = A[0]", false},
    {"A[0] = n + 1", "A[0] = 1 + n", false},
    {"T.evaluate(T.float32('nan'))", "T.evaluate(T.float32('nan'))", true},
    {"T.evaluate(T.float32(0.0))", "T.evaluate(T.float32(-0.0))", false},
    {"T.evaluate(T.exp(T.float32(n)))", "T.evaluate(T.log(T.float32(n)))", false},
    {"if n > 0: A[0] = 0", "while n > 0: A[0] = 0", false},
    {"X = T.alloc_buffer((2,))\n X[0] = 0", "Y = T.alloc_buffer((2,))\n Y[0] = 0", true},
    {"X = T.alloc_buffer((2,))\n X[0] = 0", "X = T.alloc_shared((2,))\n X[0] = 0", false},
    {"T.func_attr({'a': 1, 'b': True})\n A[0] = 0",
     "T.func_attr({'b': T.bool(True), 'a': 1})\n A[0] = 0", true},
    {"T.func_attr({'a': 1})\n A[0] = 0", "T.func_attr({'a': True})\n A[0] = 0", false},
    {"T.func_attr({'a': [1, 2]})\n A[0] = 0", "T.func_attr({'a': [1, 3]})\n A[0] = 0", false},
    {"A[0] = 0", "T.func_attr({'a': 1})\n A[0] = 0", false},
    {IN_BLOCK("", "A[v] = B[v]"), IN_BLOCK("T.reads(B[v:v + 1])", "A[v] = B[v]"), true},
    {IN_BLOCK("", "A[v] = B[v]"), IN_BLOCK("T.reads(B[0:4])", "A[v] = B[v]"), false},
    {IN_BLOCK("", "A[v] = 0"), IN_BLOCK("T.where(i < n)", "A[v] = 0"), false},
    {IN_BLOCK("", "A[v] = 0"), IN_BLOCK("T.sblock_attr({'k': 1})", "A[v] = 0"), false},
};

static const Func *function_of(Arena *arena, const char *body)
{
    return read_func(
        arena,
        arena_printf(arena,
                     "@T.prim_func(s_tir=True)\n"
                     "def f(A: T.Buffer(8, 'int32'), B: T.Buffer(8, 'int32'), n: T.int32):\n %s\n",
                     body),
        NULL);
}

START_TEST(compares_across_arenas_in_both_directions)
{
    Arena *left = arena_new(), *right = arena_new();
    const Func *first = function_of(left, cases[_i].first),
               *second = function_of(right, cases[_i].second);
    ck_assert(func_equal(left, first, second) == cases[_i].are_equal);
    ck_assert(func_equal(left, second, first) == cases[_i].are_equal);
    ck_assert(func_equal(left, first, function_of(right, cases[_i].first)));
    arena_free(left);
    arena_free(right);
}
END_TEST

void add_equal_tests(TCase *tests)
{
    tcase_add_loop_test(tests, compares_across_arenas_in_both_directions, 0, COUNT_OF(cases));
}
