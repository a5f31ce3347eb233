/* The interpreter: its numbers against C's, and its verdicts on small pairs of kernels. */
#include "ir/interp/number.h"
#include "ir/interp/verify.h"
#include "parser/module/module.h"
#include "tests/unit/suite.h"

#include <math.h>
#include <string.h>

START_TEST(rounds_as_the_hardware_does)
{
    uint64_t state = 1;
    for (int i = 0; i < 20000; i++) {
        const double value = ldexp((double)random_between(&state, -(1 << 26), 1 << 26),
                                   (int)random_between(&state, -180, 110));
        const float single = (float)value;
        uint32_t bits;
        memcpy(&bits, &single, sizeof bits);
        if (float_round(value, float_format(DT_FLOAT32)) != single ||
            float_to_bits(value, DT_FLOAT32) != bits || float_from_bits(bits, DT_FLOAT32) != single)
            ck_abort_msg("%a", value);
    }
}
END_TEST

START_TEST(every_float16_survives_a_round_trip)
{
    for (uint64_t bits = 0; bits < 1 << 16; bits++) {
        const double value = float_from_bits(bits, DT_FLOAT16);
        if (!isnan(value) && float_to_bits(value, DT_FLOAT16) != bits)
            ck_abort_msg("%a", value);
    }
    ck_assert(float_from_bits(0x3c01, DT_FLOAT16) == 1 + 0x1p-10);
    ck_assert(float_round(2049, float_format(DT_FLOAT16)) == 2048);
    ck_assert(isinf(float_round(65520, float_format(DT_FLOAT16))));
}
END_TEST

static Verdict verify_bodies(Arena *arena, const char *params, const char *before,
                             const char *after, VerifyOptions options)
{
    const char *bodies[] = {before, after};
    const Func *funcs[2];
    for (int i = 0; i < 2; i++)
        funcs[i] = read_func(
            arena,
            arena_printf(
                arena,
                "n = TypeVar('n')\nm = TypeVar('m')\n@T.prim_func(s_tir=True)\ndef f(%s):\n%s\n",
                params, bodies[i]),
            NULL);
    options.budget = 1000000;
    return verify_funcs(arena, funcs[0], funcs[1], &options);
}

/* `x` is 7, but not known to be until the function runs. */
static const struct {
    const char *expr, *value;
} values[] = {
    {"(0 - x) // 2", "-4"},
    {"(0 - x) % 3", "2"},
    {"T.truncdiv(0 - x, 2)", "-3"},
    {"T.truncmod(0 - x, x - 4)", "-1"},
    {"x * 1000000000", "-1589934592"},
    {"T.Cast('int32', T.Cast('int8', x * 20))", "-116"},
    {"T.Cast('int32', T.Cast('uint8', 0 - x) >> T.uint8(1))", "124"},
    {"T.Cast('int32', T.Cast('uint64', 0 - x) > T.uint64(1))", "1"},
    {"(x << 3 | 1) ^ ~x & 12", "49"},
    {"T.Cast('int32', T.Cast('float16', x * 293))", "2052"},
    {"T.Cast('int32', T.Cast('float32', x) * -0.5)", "-3"},
    {"T.reinterpret('int32', T.Cast('float32', x))", "1088421888"},
    {"T.Cast('int32', T.ceil(T.log2(T.Cast('float64', x))))", "3"},
    {"T.clz(x) + T.popcount(x)", "32"},
    {"T.q_multiply_shift(x, 1073741824, 31, 1)", "7"},
    {"T.if_then_else(x < 7 and 1 // (x - 7) == 0, 1, 2)", "2"},
    {"T.Shuffle([T.Ramp(x, 2, 4)], [3])", "13"},
};

START_TEST(computes_the_value)
{
    Arena *arena = arena_new();
    const char *computed =
        arena_printf(arena, " Y[0] = 7\n x: T.let[T.int32] = Y[0]\n Y[0] = %s", values[_i].expr);
    const Verdict verdict =
        verify_bodies(arena, "Y: T.Buffer((1,), 'int32')", computed,
                      arena_printf(arena, " Y[0] = %s", values[_i].value), (VerifyOptions){0});
    ck_assert_msg(verdict.outcome == VERIFY_SAME, "%s: %s", values[_i].expr, verdict.message);
    arena_free(arena);
}
END_TEST

#define FLOATS "A: T.Buffer((8,)), B: T.Buffer((8,))"
#define HALVES "A: T.Buffer((2048,), 'float16'), B: T.Buffer((1,), 'float16')"
#define COPY " for i in range(8):\n  B[i] = A[i]"
#define MIRROR " for i in range(8):\n  B[i] = A[7 - i]"
#define SUM(count, index) " B[0] = 0.0\n for i in range(" count "):\n  B[0] += A[" index "]"
#define THREADS(var, tag) "for " var " in T.thread_binding(8, thread='" tag "'):\n"
#define STAGED(scope, tag, index)                                                                  \
    " S = T.sblock_alloc_buffer((8,), scope='" scope                                               \
    "')\n " THREADS("t", tag) "  S[t] = A[t]\n  B[t] = S[" index "]"

typedef struct {
    const char *params, *before, *after, *code;
} Pair;

static const Pair pairs[] = {
    {FLOATS, COPY, " for i in T.serial(2, 18, step=2):\n  B[i // 2 - 1] = A[i // 2 - 1]", "same"},
    {FLOATS, COPY, " for i in range(7):\n  B[i] = A[i]", "different"},
    {FLOATS, COPY, " for i in range(8):\n  B[i] = A[i] * 1.00001", "different"},
    {FLOATS, COPY, " for i in range(9):\n  B[i] = A[i % 8]", "out-of-bounds"},
    {FLOATS, COPY, " for i in range(2):\n  B[T.Ramp(i * 4, 1, 4)] = A[T.Ramp(i * 4, 1, 4)]",
     "same"},
    {FLOATS, COPY,
     " i: T.int32 = 0\n while True:\n  B[i] = A[i]\n  i = i + 1\n  if i == 8:\n   break", "same"},
    {FLOATS, COPY,
     " V = T.decl_buffer((2, 4), data=A.data)\n for i in range(8):\n  B[i] = V[i // 4, i % 4]",
     "same"},
    {FLOATS, COPY, " while A[0] == A[0]:\n  B[0] = 0.0", "budget"},
    {FLOATS, COPY, " T.call_extern('int32', 'copy', A.data, B.data)", "opaque"},
    {FLOATS, " B[8] = 0.0", " B[8] = 0.0", "out-of-bounds"},
    /* Garbage counts only if it is used. */
    {FLOATS, " B[0] = 0.0", " S = T.alloc_buffer((2,))\n S[0] = S[1]\n B[0] = 0.0", "same"},
    {FLOATS, " B[0] = 0.0",
     " S = T.alloc_buffer((2,))\n B[0] = T.Select(S[1] < 0.0, 1.0, 0.0)\n B[0] += T.Select(S[1] >= "
     "0.0, 1.0, 0.0)",
     "unwritten"},
    /* A lost update shows in no order, but is a race. */
    {FLOATS, SUM("8", "i"), " B[0] = 0.0\n for i in T.parallel(8):\n  B[0] += A[i]", "race"},
    {FLOATS, " B[0] = A[7]", " for i in T.vectorized(8):\n  B[0] = A[i]", "race"},
    {FLOATS, COPY, STAGED("local", "threadIdx.x", "t"), "same"},
    {FLOATS, MIRROR, STAGED("shared", "threadIdx.x", "7 - t"), "same"},
    {FLOATS, COPY,
     " S = T.sblock_alloc_buffer((1,), scope='local')\n " THREADS("b", "blockIdx.x") "  " THREADS(
         "t", "threadIdx.x") "   S[0] = A[t]\n  " THREADS("u", "threadIdx.x") "   B[u] = S[0]",
     "same"},
    {FLOATS, MIRROR,
     " S = T.sblock_alloc_buffer((8,), scope='local')\n " THREADS("b", "blockIdx.x") "  " THREADS(
         "t", "threadIdx.x") "   S[t] = A[t]\n  " THREADS("u", "threadIdx.x") "   B[u] = S[7 - u]",
     "foreign-memory"},
    {FLOATS, SUM("8", "i"),
     " t = T.launch_thread('threadIdx.x', 8)\n S = T.alloc_buffer((8,), scope='shared')\n S[t] = "
     "A[t]\n"
     " for s in range(3):\n  T.tvm_storage_sync('shared')\n  if t < 4 >> s:\n   S[t] += S[t + (4 "
     ">> s)]\n if t == 0:\n  B[0] = S[0]",
     "same"},
    {FLOATS, SUM("8", "i"),
     " t = T.launch_thread('threadIdx.x', 8)\n R = T.alloc_buffer((1,), scope='local')\n"
     " with T.attr(T.comm_reducer(lambda x, y: x + y, [T.float32(0)]), 'reduce_scope', 0):\n"
     "  T.tvm_thread_allreduce(T.uint32(1), A[t], True, R[0], t)\n B[0] = R[0]",
     "same"},
    /* The order of a long float16 sum is free, and yet one missing term shows. */
    {HALVES, SUM("2048", "i"), SUM("2048", "2047 - i"), "same"},
    {HALVES, SUM("2048", "i"), SUM("2047", "2047 - i"), "different"},
    {FLOATS, " B[0] = A[0] + A[1]", " B[0] = T.Cast('float32', T.Cast('float16', A[0] + A[1]))",
     "different"},
    /* Indices from data stay in range. */
    {FLOATS ", X: T.Buffer((8,), 'int32')", " for i in range(8):\n  B[i] = A[X[i] * 2 + 1]",
     " for i in T.parallel(8):\n  B[i] = A[X[i] + X[i] + 1]", "same"},
    {FLOATS ", X: T.Buffer((8,), 'int32')", " for i in range(8):\n  B[i] = A[X[i]]",
     " for i in range(8):\n  B[i] = A[X[i] % 6]", "different"},
    {FLOATS ", n: T.int32", " B[0] = A[n % 8]", " B[0] = A[T.min(n, 7)]", "different"},
};

#define TABLE FLOATS ", X: T.Buffer((8,), 'int32')"
#define WORDS(type) "A: T.Buffer((8,), '" type "'), B: T.Buffer((8,), '" type "')"
#define SIZED "A: T.Buffer((n,)), B: T.Buffer((n,))"
#define MAP(value) " for i in range(8):\n  B[i] = " value
#define MAP_N(value) " for i in range(n):\n  B[i] = " value
#define LANES(value) " for i in T.vectorized(8):\n  B[i] = " value
#define SQUARES(count, index)                                                                      \
    " B[0] = 0.0\n for i in range(" count "):\n  B[0] += A[" index "] * A[" index "]"
#define THROUGH(type, value) "T.Cast('float32', T.Cast('" type "', " value "))"

/* Only unusual inputs or sizes, or a close comparison, tell most of these apart. */
static const Pair near_misses[] = {
    {FLOATS, MAP("T.min(T.max(A[i], 0.0), 6.0)"), MAP("T.max(A[i], 0.0)"), "different"},
    {FLOATS, MAP("T.min(A[i] * 0.01, 6.0)"), MAP("A[i] * 0.01"), "different"},
    {FLOATS, MAP("T.max(A[i] * A[i], 1e-9)"), MAP("A[i] * A[i]"), "different"},
    {FLOATS, MAP("T.Select(A[i] > 0.7, A[i], 0.0)"), MAP("T.Select(A[i] >= 0.7, A[i], 0.0)"),
     "different"},
    {WORDS("int32"), MAP("T.Select(A[i] == 5000, 0, A[i])"), MAP("A[i]"), "different"},
    {WORDS("float16"), MAP("T.Select(A[i] > T.float16(30), A[i], T.float16(0))"),
     MAP("T.Select(A[i] > T.float16(31), A[i], T.float16(0))"), "different"},
    {WORDS("int32"), MAP("A[i] >> 12 & 15"), MAP("A[i] >> 16 & 15"), "different"},
    {WORDS("uint64"), MAP("A[i] >> T.uint64(40)"), MAP("A[i] >> T.uint64(48)"), "different"},
    {TABLE, MAP("T.if_then_else(X[i] >= 0, A[X[i]], 0.0)"), MAP("A[X[i]]"), "out-of-bounds"},
    {TABLE, MAP("T.if_then_else(X[i] != -100, A[X[i]], 0.0)"), MAP("A[X[i]]"), "out-of-bounds"},
    {SIZED ", X: T.Buffer((n,), 'int32')", MAP_N("T.if_then_else(X[i] < n, A[X[i]], 0.0)"),
     MAP_N("A[X[i]]"), "out-of-bounds"},
    {SIZED, MAP_N("A[i]"), MAP_N("T.Select(n == 1000, 0.0, A[i])"), "different"},
    {SIZED, MAP_N("A[i]"), MAP_N("A[i % 512]"), "different"},
    {SIZED, MAP_N("A[i]"), MAP_N("A[T.Cast('int64', T.Cast('uint8', i))]"), "different"},
    {SIZED, MAP_N("A[i]"),
     " for i, j in T.grid(16, 32):\n  if i * 32 + j < n:\n   B[i * 32 + j] = A[i * 32 + j]",
     "different"},
    {"A: T.Buffer((n, m)), B: T.Buffer((1,))", " B[0] = 0.0",
     " B[0] = T.Select(n < 2 and m > n, 1.0, 0.0)", "different"},
    {FLOATS ", k: T.int32", " B[0] = A[T.max(k, 0) % 8]", " B[0] = A[k % 8]", "different"},
    /* The float16 sum stops growing long before its last term. */
    {"A: T.Buffer((16384,), 'float16'), B: T.Buffer((1,), 'float16')", SQUARES("16384", "i"),
     SQUARES("16383", "i"), "different"},
    {HALVES, SQUARES("2048", "i"), SQUARES("2048", "2047 - i"), "same"},
    {HALVES, SQUARES("2048", "i"),
     " s: T.float32 = 0.0\n for i in range(2048):\n  s += T.Cast('float32', A[i] * A[i])\n B[0] = "
     "T.Cast('float16', s)",
     "same"},
    {WORDS("float16"), MAP("A[i] / T.float16(3)"), MAP("A[i] * T.float16(0.33333)"), "same"},
    {FLOATS, MAP(THROUGH("float8_e5m2", "A[i]")), MAP("A[i]"), "different"},
    {FLOATS, MAP(THROUGH("float16", "A[i]") " + A[7 - i]"),
     MAP(THROUGH("float16", "A[i]") " + A[7 - i] * 1.0001"), "different"},
    {FLOATS ", C: T.Buffer((1,), 'bfloat16')",
     " C[0] = T.Cast('bfloat16', A[0])\n" MAP("A[i] + A[0]"),
     " C[0] = T.Cast('bfloat16', A[0])\n" MAP(THROUGH("float16", "A[i] + A[0]")), "different"},
    /* Nothing is left of these sums but rounding errors. */
    {FLOATS, MAP("A[i] / 3.0 + A[0] / 7.0 - A[i] / 3.0 - A[0] / 7.0"),
     MAP("A[i] / 3.0 + A[0] / 7.0 - A[0] / 7.0 - A[i] / 3.0"), "same"},
    {FLOATS, MAP("T.if_then_else(i < 7, A[i + 1], 0.0)"), MAP("T.Select(i < 7, A[i + 1], 0.0)"),
     "same"},
    {FLOATS, LANES("T.if_then_else(i < 7, A[i + 1], 0.0)"), LANES("T.Select(i < 7, A[i + 1], 0.0)"),
     "out-of-bounds"},
    {FLOATS, COPY,
     " for i in T.vectorized(9):\n  if i < 8:\n   B[i] = T.Select(i < 8, A[i], A[i + 8])", "same"},
    {FLOATS, COPY,
     " B[T.Ramp(0, 1, 8)] = T.Select(T.Ramp(0, 1, 8) < 8, A[T.Ramp(0, 1, 8)], A[T.Ramp(1, 1, 8)])",
     "out-of-bounds"},
};

#define TEMPORARY " S = T.sblock_alloc_buffer((8,))\n"
#define PIPELINE(count, stages, order)                                                             \
    "T.serial(" count ", annotations={'software_pipeline_stage': " stages                          \
    ", 'software_pipeline_order': " order "}):\n"
#define CHAIN(loop) TEMPORARY " for i in " loop "  S[0] = B[i]\n  B[i + 1] = S[0] + A[i]"
#define NESTED(stages, order)                                                                      \
    TEMPORARY                                                                                      \
    " U = T.sblock_alloc_buffer((1,))\n for i in " PIPELINE(                                       \
        "2", stages, order) "  for j in range(4):\n   S[j] = A[i * 4 + j]\n  for j "               \
                            "in " PIPELINE("4", "[0, 1]",                                          \
                                           "[0, 1]") "   U[0] = S[j]\n   B[i * 4 + j] = U[0]"
#define DECLARED(written)                                                                          \
    TEMPORARY " for i in range(2):\n  for j in range(4):\n   with T.sblock('S'):\n    "            \
              "T.reads(A[i * 4 + j])\n    T.writes(S[" written                                     \
              "])\n    S[j] = A[i * 4 + j]\n  for j in range(4):\n   with T.sblock('B'):\n    "    \
              "T.reads(S[0])\n    T.writes(B[i * 4 + j])\n    B[i * 4 + j] = S[j]"
#define FETCH(threads)                                                                             \
    " S = T.sblock_alloc_buffer((8,), scope='shared')\n " THREADS(                                 \
        "t", "threadIdx.x") "  for k in range(8 // " threads                                       \
                            "):\n   for u in T.thread_binding(" threads                            \
                            ", thread='threadIdx.x'):\n    S[k * " threads                         \
                            " + u] = A[k * " threads " + u]\n  B[t] = S[7 - t]"

/* All of these are the same as they are written; the code is for built code. */
static const Pair built[] = {
    {FLOATS, MAP("A[i // 2 * 2]"),
     TEMPORARY " for i in range(8):\n  S[i] = A[i]\n  B[i] = S[i // 2 * 2]", "lost-cells"},
    {FLOATS, MAP("A[i // 2 * 2]"),
     TEMPORARY " for i in range(8):\n  S[i] = A[i]\n" MAP("S[i // 2 * 2]"), "same"},
    {FLOATS, COPY, TEMPORARY " for i in range(8):\n  S[i] = A[i]\n  S[0] = S[0]\n  B[i] = S[i]",
     "same"},
    {FLOATS, COPY, DECLARED("0"), "undeclared-region"},
    {FLOATS, COPY, DECLARED("0:4"), "same"},
    {FLOATS, COPY, TEMPORARY " for i in T.vectorized(8):\n  S[i] = A[i]\n  B[i] = S[i]",
     "vector-temporary"},
    {FLOATS, COPY, " for i in T.vectorized(8):\n  x: T.float32 = A[i]\n  B[i] = x",
     "vector-temporary"},
    {FLOATS, COPY,
     TEMPORARY " for i in T.vectorized(9):\n  if i < 8:\n   S[i] = A[i]\n   B[i] = S[i]", "same"},
    {FLOATS, COPY,
     TEMPORARY
     " for i in T.vectorized(9):\n  if i < 8:\n   S[i] = A[i]\n  if i < 8:\n   B[i] = S[i]",
     "vector-temporary"},
    {FLOATS, MAP("A[i // 4]"),
     TEMPORARY " for i in range(2):\n  for j in T.vectorized(4):\n   S[j] = A[(i * 4 + j) // 4]\n  "
               " B[i * 4 + j] = S[j]",
     "same"},
    {FLOATS, MIRROR, FETCH("8"), "same"},
    {FLOATS, MIRROR, FETCH("4"), "different"},
    {FLOATS, COPY,
     TEMPORARY " for i in " PIPELINE("8", "[0, 3]", "[0, 1]") "  S[0] = A[i]\n  B[i] = S[0]",
     "same"},
    {SIZED, MAP_N("A[i]"),
     TEMPORARY " for i in " PIPELINE("n", "[0, 2]", "[1, 0]") "  S[0] = A[i]\n  B[i] = S[0]",
     "same"},
    {FLOATS, COPY,
     " for i in " PIPELINE("8", "[0, 1]",
                           "[0, 1]") "  with T.sblock('body'):\n   S = "
                                     "T.sblock_alloc_buffer((1,))\n   S[0] = A[i]\n   B[i] = S[0]",
     "same"},
    {FLOATS, CHAIN("range(7):\n"), CHAIN(PIPELINE("7", "[0, 1]", "[0, 1]")), "different"},
    {FLOATS, CHAIN("range(7):\n"), CHAIN(PIPELINE("7", "[0, 1]", "[1, 0]")), "same"},
    {FLOATS, COPY, NESTED("[0, 0, 1, 1]", "[0, 2, 1, 3]"), "same"},
    {FLOATS, COPY, NESTED("[0, 1, 1, 1]", "[0, 2, 1, 3]"), "unwritten"},
};

#define SCATTER(kind, cell) " for i in T." kind "(m):\n  if X[i] != -1:\n   B[" cell "] = A[i]"
#define ROWS(kind) " for i in T." kind "(4):\n  for j in range(4):\n   B[X[i, j], j] = A[i, j]"
#define PAGES "A: T.Buffer((m,)), B: T.Buffer((n, 4)), X: T.Buffer((m,), 'int32')"

/* All of these race if indices repeat; the code is for distinct ones. */
static const Pair scatters[] = {
    {PAGES, SCATTER("serial", "X[i] // 4, X[i] % 4"), SCATTER("parallel", "X[i] // 4, X[i] % 4"),
     "same"},
    {PAGES, SCATTER("serial", "X[i], 0"), SCATTER("parallel", "X[i], 0"), "same"},
    {PAGES, SCATTER("serial", "X[i] // 4, 0"), SCATTER("parallel", "X[i] // 4, 0"), "race"},
    {"A: T.Buffer((4, 4)), B: T.Buffer((4, 4)), X: T.Buffer((4, 4), 'int32')", ROWS("serial"),
     ROWS("parallel"), "same"},
};

static void expect_code(Pair pair, VerifyOptions options, const char *code)
{
    Arena *arena = arena_new();
    const Verdict verdict = verify_bodies(arena, pair.params, pair.before, pair.after, options);
    ck_assert_msg(strcmp(verdict.code, code) == 0, "%s: %s", verdict.code, verdict.message);
    arena_free(arena);
}

START_TEST(gives_the_verdict)
{
    expect_code(pairs[_i], (VerifyOptions){0}, pairs[_i].code);
}
END_TEST

START_TEST(tells_near_misses_apart)
{
    for (uint64_t seed = 0; seed < 4; seed++)
        expect_code(near_misses[_i], (VerifyOptions){.seed = seed}, near_misses[_i].code);
}
END_TEST

START_TEST(runs_as_built_code_does)
{
    expect_code(built[_i], (VerifyOptions){0}, built[_i].code);
    expect_code(built[_i], (VerifyOptions){.as_written = true}, "same");
}
END_TEST

START_TEST(keeps_scatters_distinct_on_request)
{
    expect_code(scatters[_i], (VerifyOptions){0}, "race");
    expect_code(scatters[_i], (VerifyOptions){.distinct_scatters = true}, scatters[_i].code);
}
END_TEST

void add_interp_tests(TCase *tests)
{
    tcase_add_test(tests, rounds_as_the_hardware_does);
    tcase_add_test(tests, every_float16_survives_a_round_trip);
    tcase_add_loop_test(tests, computes_the_value, 0, COUNT_OF(values));
    tcase_add_loop_test(tests, gives_the_verdict, 0, COUNT_OF(pairs));
    tcase_add_loop_test(tests, tells_near_misses_apart, 0, COUNT_OF(near_misses));
    tcase_add_loop_test(tests, runs_as_built_code_does, 0, COUNT_OF(built));
    tcase_add_loop_test(tests, keeps_scatters_distinct_on_request, 0, COUNT_OF(scatters));
}
