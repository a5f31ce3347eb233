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
                             const char *after)
{
    const char *bodies[] = {before, after};
    const Func *funcs[2];
    for (int i = 0; i < 2; i++)
        funcs[i] = read_func(
            arena,
            arena_printf(arena, "@T.prim_func(s_tir=True)\ndef f(%s):\n%s\n", params, bodies[i]),
            NULL);
    return verify_funcs(arena, funcs[0], funcs[1], &(VerifyOptions){.budget = 1000000});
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
    const Verdict verdict = verify_bodies(arena, "Y: T.Buffer((1,), 'int32')", computed,
                                          arena_printf(arena, " Y[0] = %s", values[_i].value));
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

static const struct {
    const char *params, *before, *after, *code;
} pairs[] = {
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

START_TEST(gives_the_verdict)
{
    Arena *arena = arena_new();
    const Verdict verdict =
        verify_bodies(arena, pairs[_i].params, pairs[_i].before, pairs[_i].after);
    ck_assert_msg(strcmp(verdict.code, pairs[_i].code) == 0, "%s: %s", verdict.code,
                  verdict.message);
    arena_free(arena);
}
END_TEST

void add_interp_tests(TCase *tests)
{
    tcase_add_test(tests, rounds_as_the_hardware_does);
    tcase_add_test(tests, every_float16_survives_a_round_trip);
    tcase_add_loop_test(tests, computes_the_value, 0, COUNT_OF(values));
    tcase_add_loop_test(tests, gives_the_verdict, 0, COUNT_OF(pairs));
}
