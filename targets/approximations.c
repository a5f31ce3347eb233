/* The coefficients are minimax fits of the relative error, rounded to float32 one at a time with
 * the rest fitted again. A NaN passes through T.min and T.max as their second operand. */
#include "targets/approximations.h"

#include "ir/fold.h"
#include "ir/lanes.h"
#include "ir/query.h"
#include "ir/subst.h"
#include "parser/module/module.h"

/* Signs are moved as bits, since TVM does not put T.copysign in vectors. */
#define WITH_SIGN_OF_X(value)                                                                      \
    "result = T.reinterpret('float32', T.reinterpret('int32', " value ")"                          \
    " | T.reinterpret('int32', x) & -2147483648)\n"

/* y = k ln 2 + r. Adding 1.5 * 2^23 leaves k + bias in the low bits. */
#define REDUCE_BY_LN2(bias)                                                                        \
    "bits = T.reinterpret('int32', y * 1.44269504 + (12582912.0 + " #bias "))\n"                   \
    "k = T.Cast('float32', bits - (0x4b400000 + " #bias "))\n"                                     \
    "r = y + k * -0.693145751953125 + k * -1.42860682e-6\n"

/* exp(r), times a power of two that costs nothing. */
#define EXP_OF_R(unit)                                                                             \
    "(" #unit " + r * (0.9999997 * " #unit " + r * (0.49999148 * " #unit                           \
    " + r * (0.16667654 * " #unit " + r * (0.041898157 * " #unit " + r * (0.008289201 * " #unit    \
    "))))))"

/* unit * 2^24 exp(y), for y <= 0. The factor from `bits` is then never subnormal. */
#define RAISED_POWER(unit)                                                                         \
    REDUCE_BY_LN2(151) "power = " EXP_OF_R(unit) " * T.reinterpret('float32', bits << 23)\n"

/* Scaling in two halves, each with its bias, reaches the subnormal numbers and infinity. */
/* clang-format off */
static const char exp_lines[] =
    "y = T.min(89.0, T.max(-104.0, x))\n"
    REDUCE_BY_LN2(254)
    "half = (bits >> 1) << 23\n"
    "power = " EXP_OF_R(1.0) " * T.reinterpret('float32', half)"
    " * T.reinterpret('float32', (bits << 23) - half)\n";

static const char exp_nonpositive_lines[] =
    "y = T.max(-104.0, x)\n"
    RAISED_POWER(2.0 ** -24);

static const char sigmoid_lines[] =
    "y = T.max(-104.0, T.reinterpret('float32', T.reinterpret('int32', x) | -2147483648))\n"
    RAISED_POWER(1.0)
    "result = T.Select(x < 0.0, power, 16777216.0) / (16777216.0 + power)\n";
/* clang-format on */

/* With n / (1 + u) = 2 tanh(|x| / 2), doubling the angle gives p / (p + (1 + w)^2). That damps the
 * errors of large arguments and never passes 1. The 1 is added last, to keep more digits. */
static const char tanh_lines[] = "y = T.min(9.5, T.fabs(x))\n"
                                 "s = y * y\n"
                                 "n = y + y * s * (0.02977567 + s * 0.00011429432)\n"
                                 "u = s * (0.11310897 + s * (0.0012067442 + s * 1.2298817e-6))\n"
                                 "w = u + n * -0.5\n"
                                 "p = n + n * u\n" WITH_SIGN_OF_X("p / (p + w * (w + 2.0) + 1.0)");

/* x = 2^k (1 + f), with 1 + f between the roots of 1/2 and 2. */
static const char log_lines[] =
    "bits = T.reinterpret('int32', T.Select(x < 1.17549435e-38, x * 8388608.0, x)) & 0x7fffffff\n"
    "k = (bits - 0x3f3504f3) >> 23\n"
    "f = T.reinterpret('float32', bits - (k << 23)) - 1.0\n"
    "n = T.Cast('float32', k) - T.Select(x < 1.17549435e-38, 23.0, 0.0)\n"
    "p = -0.4999999 + f * (0.33333948 + f * (-0.25001782 + f * (0.19962151 + f * (-0.16570109"
    " + f * (0.14916925 + f * (-0.1430936 + f * 0.087394305))))))\n"
    "finite = n * 0.693145751953125 + (f + (f * f * p + n * 1.42860682e-6))\n"
    "other = T.Select(x == 0.0, T.float32('-inf'), T.Select(x > 0.0, x, T.float32('nan')))\n"
    "result = T.Select(x > 0.0 and x < T.float32('inf'), finite, other)\n";

/* From 1 on, by the eighth root of 1 - erf, which is nearly straight. */
static const char erf_lines[] =
    "a = T.fabs(x)\n"
    "s = x * x\n"
    "near = a * (1.1283791 + s * (-0.3761224 + s * (0.112794094 + s * (-0.026687842"
    " + s * (0.004888668 + s * -0.0005508065)))))\n"
    "t = T.min(4.0, a) - 1.0\n"
    "root8 = 0.7935802 + t * (-0.26177925 + t * (-0.04044778 + t * (0.01864783 + t * (0.0028022714"
    " + t * (-0.0015585419 + t * 0.00014765575)))))\n"
    "root4 = root8 * root8\n"
    "root2 = root4 * root4\n" WITH_SIGN_OF_X("T.Select(a < 1.0, near, 1.0 - root2 * root2)");

bool is_power(const Expr *e, double exponent)
{
    if (!expr_is_call(e, BUILTIN_POW))
        return false;
    const Expr *given = e->args.items[1];
    given = given->kind == EXPR_BROADCAST ? given->a : given;
    return given->kind == EXPR_FLOAT && given->real == exponent;
}

static bool is_cube(const Expr *call)
{
    return is_power(call, 3);
}

static bool is_nonpositive_constant(const Expr *e)
{
    e = e->kind == EXPR_BROADCAST ? e->a : e;
    return e->kind == EXPR_FLOAT && e->real <= 0;
}

static bool has_nonpositive_argument(const Expr *call)
{
    const Expr *e = call->args.items[0];
    while (e->kind == EXPR_BROADCAST || (e->kind == EXPR_CAST && dtype_is_float(e->a->dtype)))
        e = e->a;
    return expr_is_op(e, OP_MIN) &&
           (is_nonpositive_constant(e->a) || is_nonpositive_constant(e->b));
}

/* A call gets the first that takes it. */
static const struct {
    const char *name, *lines;
    Builtin builtin;
    ExprTest takes; /* or NULL for all its calls */
} approximations[APPROXIMATION_COUNT] = {
    {"exp_nonpositive", exp_nonpositive_lines, BUILTIN_EXP, has_nonpositive_argument},
    {"exp", exp_lines, BUILTIN_EXP, NULL},
    {"sigmoid", sigmoid_lines, BUILTIN_SIGMOID, NULL},
    {"tanh", tanh_lines, BUILTIN_TANH, NULL},
    {"log", log_lines, BUILTIN_LOG, NULL},
    {"erf", erf_lines, BUILTIN_ERF, NULL},
    {"cube", "result = x * x * x\n", BUILTIN_POW, is_cube},
};

static bool takes_call(int row, const Expr *call)
{
    return expr_is_call(call, approximations[row].builtin) &&
           (!approximations[row].takes || approximations[row].takes(call));
}

static int row_of(const Expr *call)
{
    for (int row = 0; row < APPROXIMATION_COUNT; row++)
        if (takes_call(row, call))
            return row;
    return -1;
}

bool has_approximation(const Expr *e)
{
    return e->kind == EXPR_CALL && e->builtin != BUILTIN_POW && row_of(e) >= 0;
}

const char *approximation_name(const Expr *call)
{
    return approximations[row_of(call)].name;
}

static bool is_rounded_in_software(const Expr *e)
{
    return dtype_is_narrow_float(e->dtype) && e->dtype.code != TYPE_FLOAT;
}

bool can_approximate(const Stmt *s, const Expr *call)
{
    return call->kind == EXPR_CALL && row_of(call) >= 0 && dtype_is_float(call->dtype) &&
           call->dtype.bits <= 32 && call->dtype.lanes > 0 &&
           !stmt_has(s, NULL, is_rounded_in_software);
}

Formula approximation_of(Arena *arena, const Expr *call)
{
    return formula_read(arena, DT_FLOAT32, approximations[row_of(call)].lines);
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

static Formula row_in_lanes(Arena *arena, Approximations *known, int row, int lanes)
{
    if (!known->formulas[row].value)
        known->formulas[row] = formula_read(arena, DT_FLOAT32, approximations[row].lines);
    return formula_in_lanes(arena, known->formulas[row], lanes);
}

Formula approximation_in_lanes(Arena *arena, Approximations *known, const Expr *call)
{
    return row_in_lanes(arena, known, row_of(call), call->dtype.lanes);
}

/* Whether `let` binds an argument and then computes the formula, whatever its names. */
static bool spells_out(Arena *arena, const Expr *let, Formula formula)
{
    Subst names = subst_of(arena, EXPRS(formula.argument), EXPRS(let->a));
    const Expr *wanted = formula.value, *found = let->c;
    for (; wanted->kind == EXPR_LET; wanted = wanted->c, found = found->c) {
        if (found->kind != EXPR_LET || expr_subst(arena, wanted->b, &names) != found->b)
            return false;
        subst_add(arena, &names, wanted->a, found->a);
    }
    return expr_subst(arena, wanted, &names) == found;
}

typedef struct {
    Rewriter base;
    Approximations known;
} Recognizer;

static const Expr *as_call(Rewriter *r, const Expr *e)
{
    if (!(e->holds & HAS_CALL))
        return e;
    const bool may_be_formula = e->kind == EXPR_LET && e->dtype.lanes > 0 &&
                                dtype_equal(e->dtype, e->b->dtype) &&
                                dtype_equal(dtype_with_lanes(e->dtype, 1), DT_FLOAT32);
    for (int row = 0; may_be_formula && row < APPROXIMATION_COUNT; row++) {
        if (!spells_out(r->arena, e,
                        row_in_lanes(r->arena, &((Recognizer *)r)->known, row, e->dtype.lanes)))
            continue;
        Exprs args = {0};
        PUSH(r->arena, args, as_call(r, e->b));
        if (approximations[row].builtin == BUILTIN_POW)
            PUSH(r->arena, args, expr_constant(r->arena, e->dtype, 3));
        const Expr *call = expr_call(r->arena, e->dtype, approximations[row].builtin, args);
        if (takes_call(row, call))
            return call;
    }
    return expr_map(r, e);
}

const Func *approximations_as_calls(Arena *arena, const Func *func)
{
    if (!(func->body->holds & HAS_CALL))
        return func;
    Recognizer recognizer = {.base = {arena, .expr = as_call}};
    return func_with_body(arena, func, rewrite_stmt(&recognizer.base, func->body));
}
