/* The coefficients are minimax fits of the relative error, rounded to float32 one at a time with
 * the rest fitted again. A NaN passes through T.min and T.max as their second operand. */
#include "targets/approximations.h"

#include "ir/lanes.h"
#include "parser/module/module.h"

/* y = k ln 2 + r. Adding 1.5 * 2^23 leaves the nearest integer in the low bits. */
#define REDUCTION                                                                                  \
    "k = T.reinterpret('int32', y * 1.44269504 + 12582912.0) - 0x4b400000\n"                       \
    "n = T.Cast('float32', k)\n"                                                                   \
    "r = y - n * 0.693145751953125 - n * 1.42860682e-6\n"

/* Scaling in two halves reaches the subnormal numbers and infinity. */
#define EXPONENTIAL                                                                                \
    REDUCTION                                                                                      \
    "p = 1.0 + r * (1.0 + r * (0.49999994 + r * (0.16666523 + r * (0.041668292"                    \
    " + r * (0.008368533 + r * 0.0013818307)))))\n"                                                \
    "half = k >> 1\n"                                                                              \
    "power = p * T.reinterpret('float32', (half + 127) << 23)"                                     \
    " * T.reinterpret('float32', (k - half + 127) << 23)\n"

static const char exp_lines[] = "y = T.min(89.0, T.max(-104.0, x))\n" EXPONENTIAL;

static const char sigmoid_lines[] = "y = T.max(-104.0, T.copysign(x, -1.0))\n" EXPONENTIAL
                                    "result = T.Select(x < 0.0, power, 1.0) / (1.0 + power)\n";

/* By exp(2|x|) - 1, which keeps its digits near 0. */
static const char tanh_lines[] =
    "y = T.min(20.0, T.fabs(x) * 2.0)\n" REDUCTION
    "q = r + r * r * (0.49999997 + r * (0.16666546 + r * (0.04166744 + r * (0.008366252"
    " + r * 0.0013870278))))\n"
    "scale = T.reinterpret('float32', (k + 127) << 23)\n"
    "excess = scale * q + (scale - 1.0)\n"
    "result = T.copysign(excess / (excess + 2.0), x)\n";

/* x = 2^k (1 + f), with 1 + f between the roots of 1/2 and 2. */
static const char log_lines[] =
    "is_tiny = x < 1.17549435e-38\n"
    "bits = T.reinterpret('int32', T.Select(is_tiny, x * 8388608.0, x)) & 0x7fffffff\n"
    "k = (bits - 0x3f3504f3) >> 23\n"
    "f = T.reinterpret('float32', bits - (k << 23)) - 1.0\n"
    "n = T.Cast('float32', k) - T.Select(is_tiny, 23.0, 0.0)\n"
    "p = -0.4999999 + f * (0.33333948 + f * (-0.25001782 + f * (0.19962151 + f * (-0.16570109"
    " + f * (0.14916925 + f * (-0.1430936 + f * 0.087394305))))))\n"
    "finite = n * 0.693145751953125 + (f + (f * f * p + n * 1.42860682e-6))\n"
    "other = T.Select(x == 0.0, T.float32('-inf'), T.Select(x > 0.0, x, T.float32('nan')))\n"
    "result = T.Select(x > 0.0 and x < T.float32('inf'), finite, other)\n";

static const char erf_lines[] =
    "a = T.fabs(x)\n"
    "s = x * x\n"
    "near = a * (1.1283791 + s * (-0.3761228 + s * (0.112802714 + s * (-0.026736619"
    " + s * (0.0049997843 + s * (-0.0006604448 + s * 3.9034905e-05))))))\n"
    "t = a - 2.0\n"
    "far = 0.9953222 + t * (0.020666985 + t * (-0.041332494 + t * (0.048223123 + t * (-0.03445492"
    " + t * (0.01308741 + t * (0.00048795543 + t * (-0.0033754946 + t * (0.0015433129"
    " + t * (-4.4514556e-05 + t * (-0.00021761363 + t * (8.2053346e-05"
    " + t * -1.0083634e-05)))))))))))\n"
    "result = T.copysign(T.Select(a > 3.83, 1.0, T.Select(a < 1.1, near, far)), x)\n";

static const char *const approximations[BUILTIN_COUNT] = {
    [BUILTIN_EXP] = exp_lines, [BUILTIN_SIGMOID] = sigmoid_lines, [BUILTIN_TANH] = tanh_lines,
    [BUILTIN_LOG] = log_lines, [BUILTIN_ERF] = erf_lines,
};

bool has_approximation(Builtin builtin)
{
    return approximations[builtin] != NULL;
}

Formula approximation_of(Arena *arena, Builtin builtin)
{
    return formula_read(arena, DT_FLOAT32, approximations[builtin]);
}

Formula formula_read(Arena *arena, DType argument, const char *lines)
{
    Text text = {.arena = arena};
    text_printf(&text, "@T.prim_func(s_tir=True)\ndef formula(x: T.%s):\n", DTYPE_NAME(argument));
    for (; *lines; lines += strcspn(lines, "\n") + 1) {
        const int name = (int)strcspn(lines, " ");
        text_printf(&text, "    %.*s: T.let%.*s\n", name, lines, (int)strcspn(lines, "\n") - name,
                    lines + name);
    }
    const Func *func = read_func(arena, text_string(&text), NULL);
    const Stmts lets = stmt_parts(arena, func->body);
    const Expr *value = LAST(lets)->bind.value;
    for (int i = lets.count - 2; i >= 0; i--)
        value = expr_let(arena, lets.items[i]->bind.var, lets.items[i]->bind.value, value);
    return (Formula){func->params.items[0].var, value};
}

Formula formula_in_lanes(Arena *arena, Formula formula, int lanes)
{
    Widener w = {{arena, .expr = widener_map}, .lanes = lanes};
    const Expr *argument =
        widener_bind(&w, formula.argument, expr_spread(arena, formula.argument, lanes));
    return (Formula){argument, widener_map(&w.base, formula.value)};
}
