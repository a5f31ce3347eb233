#include "parser/module/module.h"
#include "passes/tune/hash.h"
#include "passes/tune/line_scanner.h"
#include "passes/tune/search.h"
#include "tests/unit/suite.h"

#include <math.h>

#define IN_BLOCK(name, header, body)                                                               \
    "for i in range(4):\n  with T.sblock('" name "'):\n   v = T.axis.spatial(4, i)\n   " header    \
    "\n   " body

static const struct {
    const char *first, *second;
    bool are_equal;
} pairs[] = {
    {"for i, j in T.grid(4, 4): A[i] = j", "for j, i in T.grid(4, 4): A[j] = i", true},
    {"for i, j in T.grid(4, 4): A[i] = j", "for i, j in T.grid(4, 4): A[j] = i", false},
    {"for i in range(4): A[i] = 0\n for i in range(4): B[i] = 0",
     "for i in range(4): A[i] = 0\n for j in range(4): B[j] = 0", true},
    {"for i in range(4):\n  A[0] = 0\n  B[0] = 0", "for i in range(4):\n  A[0] = 0\n B[0] = 0",
     false},
    {"if n > 0:\n  A[0] = 0\n  B[0] = 0", "if n > 0:\n  A[0] = 0\n else:\n  B[0] = 0", false},
    {"for i in range(4): A[i] = 0", "for i in T.parallel(4): A[i] = 0", false},
    {"for i in T.thread_binding(4, 'threadIdx.x'): A[i] = 0",
     "for i in T.thread_binding(4, 'threadIdx.y'): A[i] = 0", false},
    {"A[0] = B[0]", "B[0] = A[0]", false},
    {"A[0] = n + 1", "A[0] = n - 1", false},
    {"T.evaluate(T.exp(T.float32(n)))", "T.evaluate(T.log(T.float32(n)))", false},
    {"T.evaluate(T.float32(0.5))", "T.evaluate(T.float32(0.25))", false},
    {"X = T.alloc_buffer((2,))\n X[0] = 0", "Y = T.alloc_buffer((2,))\n Y[0] = 0", true},
    {"X = T.alloc_buffer((2,))\n X[0] = 0", "X = T.alloc_shared((2,))\n X[0] = 0", false},
    {"A[0] = 0", "T.func_attr({'op_pattern': 1})\n A[0] = 0", true},
    {IN_BLOCK("b", "", "A[v] = B[v]"), IN_BLOCK("c", "T.reads(B[0:4])", "A[v] = B[v]"), true},
    {IN_BLOCK("b", "", "A[v] = 0"), IN_BLOCK("b", "T.where(i < n)", "A[v] = 0"), false},
    {IN_BLOCK("b", "T.sblock_attr({'k': 1, 'l': 2})", "A[v] = 0"),
     IN_BLOCK("b", "T.sblock_attr({'l': 2, 'k': 1})", "A[v] = 0"), true},
    {IN_BLOCK("b", "T.sblock_attr({'k': 1})", "A[v] = 0"),
     IN_BLOCK("b", "T.sblock_attr({'k': 2})", "A[v] = 0"), false},
};

static uint64_t hash_of(Arena *arena, const char *body)
{
    return func_hash(read_func(
        arena,
        arena_printf(arena,
                     "@T.prim_func(s_tir=True)\n"
                     "def f(A: T.Buffer(8, 'int32'), B: T.Buffer(8, 'int32'), n: T.int32):\n %s\n",
                     body),
        NULL));
}

START_TEST(hash_ignores_names_and_little_else)
{
    Arena *arena = arena_new();
    ck_assert((hash_of(arena, pairs[_i].first) == hash_of(arena, pairs[_i].second)) ==
              pairs[_i].are_equal);
    arena_free(arena);
}
END_TEST

/* Databases hold these hashes. This pins the kinds of node that testdata/database/version-1 lacks.
 */
START_TEST(hash_never_changes)
{
    Arena *arena = arena_new();
    const char *body =
        "assert n > 0, 'empty'\n X = T.alloc_buffer((4,), 'int32')\n"
        " for i in T.unroll(2, annotations={'k': ['a', 1.5]}):\n"
        "  X[0:4] = T.Broadcast(T.Select(not n == 1 or n < i, T.max(n, 2) // 3, ~n), 4)\n"
        " while A[0] < n:\n  if B[0] != 0:\n   A[0] = X[1] << 1\n  else:\n   break";
    ck_assert_str_eq(hash_digits(arena, hash_of(arena, body)), "eac1ba1f9b689789");
    arena_free(arena);
}
END_TEST

static void add_random_json(Text *out, uint64_t *seed, int depth)
{
    static const char *const parts[] = {"a", "]", "{", ",", "\\\"", "\\\\", " "};
    const int64_t kind = random_between(seed, 0, depth ? 4 : 1);
    text_add(out, kind == 0 ? "-1.5" : kind == 1 ? "\"" : kind == 2 ? "{" : "[");
    for (int64_t i = 0, count = kind ? random_between(seed, 0, 4) : 0; i < count; i++) {
        text_add(out, kind == 1 ? parts[random_between(seed, 0, COUNT_OF(parts) - 1)]
                      : i       ? ", "
                                : "");
        text_add(out, kind == 2 ? "\"k\":" : "");
        if (kind > 1)
            add_random_json(out, seed, depth - 1);
    }
    text_add(out, kind == 0 ? "" : kind == 1 ? "\"" : kind == 2 ? "}" : "]");
}

static LineScanner scanner_of(Arena *arena, const char *line)
{
    LineScanner scanner = {.source = source_of_text(arena, line)};
    ck_assert(scan_next_line(&scanner));
    return scanner;
}

START_TEST(scanner_finds_values_from_both_ends_and_no_torn_one)
{
    uint64_t seed = 1;
    Arena *arena = arena_new();
    for (int round = 0; round < 300; round++) {
        Text value = {.arena = arena};
        add_random_json(&value, &seed, 3);
        const char *text = text_string(&value);
        LineScanner scanner = scanner_of(arena, arena_printf(arena, "%s , 0, %s\r", text, text));
        const Span first = scan_value(&scanner), last = scan_last_value(&scanner);
        ck_assert(!scanner.has_failed);
        ck_assert_str_eq(arena_strndup(arena, span_start(first), first.length), text);
        ck_assert_str_eq(arena_strndup(arena, span_start(last), last.length), text);
        for (size_t length = 1; *text != '-' && length < value.length; length++) {
            scanner = scanner_of(arena, arena_strndup(arena, text, length));
            scan_value(&scanner);
            ck_assert(scanner.has_failed);
        }
    }
    arena_free(arena);
}
END_TEST

static Ints ints_of(Arena *arena, Ints list)
{
    UNSHARE(arena, list);
    return list;
}

static Draws choices(Arena *arena, int count, Ints options)
{
    Draws draws = {0};
    for (int i = 0; i < count; i++)
        PUSH(arena, draws,
             (Draw){(uint32_t)i, .values = ints_of(arena, LIST_LITERAL(Ints, int64_t, 1)),
                    .options = options});
    return draws;
}

/* A bowl around {2, 4, 8, 16, 32}, among 32,768 points. */
static double bowl(Draws point)
{
    double time = 1;
    EACH (i, point)
        time *= 1 + 0.1 * fabs(log2((double)point.items[i].values.items[0]) - (i + 1));
    return time;
}

START_TEST(search_finds_the_bottom_of_a_bowl)
{
    Search search = {arena_new(), .random = (uint64_t)_i << 32};
    const Draws start =
        choices(search.arena, 5, LIST_LITERAL(Ints, int64_t, 1, 2, 4, 8, 16, 32, 64, 128));
    search_add(&search, start, bowl(start));
    while (search.samples.items[0].cost > 0 && search.samples.count < 120) {
        const Points points = search_propose(&search, search.arena, 8);
        EACH (i, points)
            search_add(&search, points.items[i], bowl(points.items[i]));
    }
    ck_assert_double_eq(search.samples.items[0].cost, 0);
    arena_free(search.arena);
}
END_TEST

/* 12 has 15 ordered factorisations into three whose last is at most 4. */
START_TEST(search_uses_up_a_space_without_repeating_or_leaving_it)
{
    Search search = {.arena = arena_new()};
    Draws start = choices(search.arena, 1, LIST_LITERAL(Ints, int64_t, 1, 0));
    PUSH(search.arena, start,
         (Draw){1, .values = ints_of(search.arena, LIST_LITERAL(Ints, int64_t, 12, 1, 1)),
                .innermost = 4});
    search_add(&search, start, 1);
    for (Points points; (points = search_propose(&search, search.arena, 8)).count;)
        EACH (i, points) {
            const int64_t *factors = points.items[i].items[1].values.items;
            ck_assert_int_eq(factors[0] * factors[1] * factors[2], 12);
            ck_assert_int_le(factors[2], 4);
            search_add(&search, points.items[i], i % 3 ? 2 : INFINITY);
        }
    ck_assert_int_eq(search.samples.count, 30);
    arena_free(search.arena);
}
END_TEST

void add_tune_tests(TCase *tests)
{
    tcase_add_loop_test(tests, hash_ignores_names_and_little_else, 0, COUNT_OF(pairs));
    tcase_add_test(tests, hash_never_changes);
    tcase_add_test(tests, scanner_finds_values_from_both_ends_and_no_torn_one);
    tcase_add_loop_test(tests, search_finds_the_bottom_of_a_bowl, 0, 5);
    tcase_add_test(tests, search_uses_up_a_space_without_repeating_or_leaving_it);
}
