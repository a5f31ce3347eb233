/* Operators. C promotes narrow scalars, so those are cut back after each operation;
 * narrow vectors wrap only if they are unsigned. Brackets stand wherever compilers would ask. */
#include "targets/emit/printer.h"

#include "ir/lanes.h"

static const struct {
    const char *text;
    Level level, left, right;
} operators[] = {
    [OP_ADD] = {"+", SUM, SUM, PRODUCT},
    [OP_SUB] = {"-", SUM, SUM, PRODUCT},
    [OP_MUL] = {"*", PRODUCT, PRODUCT, UNARY},
    [OP_DIV] = {"/", PRODUCT, PRODUCT, UNARY},
    [OP_MOD] = {"%", PRODUCT, PRODUCT, UNARY},
    [OP_FLOORDIV] = {.text = "floordiv"},
    [OP_FLOORMOD] = {.text = "floormod"},
    [OP_MIN] = {.text = "min"},
    [OP_MAX] = {.text = "max"},
    [OP_SHL] = {"<<", CHOICE, UNARY, UNARY},
    [OP_SHR] = {">>", CHOICE, UNARY, UNARY},
    [OP_BIT_AND] = {"&", CHOICE, UNARY, UNARY},
    [OP_BIT_OR] = {"|", CHOICE, UNARY, UNARY},
    [OP_BIT_XOR] = {"^", CHOICE, UNARY, UNARY},
    [OP_EQ] = {"==", COMPARISON, SUM, SUM},
    [OP_NE] = {"!=", COMPARISON, SUM, SUM},
    [OP_LT] = {"<", COMPARISON, SUM, SUM},
    [OP_LE] = {"<=", COMPARISON, SUM, SUM},
    [OP_GT] = {">", COMPARISON, SUM, SUM},
    [OP_GE] = {">=", COMPARISON, SUM, SUM},
    [OP_AND] = {"&&", LOGIC, COMPARISON, COMPARISON},
    [OP_OR] = {"||", LOGIC, COMPARISON, COMPARISON},
};

Exprs operands_of(Arena *arena, const Expr *e)
{
    if (e->kind == EXPR_CALL)
        return e->args;
    Exprs operands = {0};
    PUSH(arena, operands, e->a);
    if (e->b)
        PUSH(arena, operands, e->b);
    return operands;
}

void put_converted(CPrinter *p, const Expr *e, Level level)
{
    if (e->kind == EXPR_INT)
        put_number(p, e, level, true);
    else
        put_value(p, e, level);
}

void put_call(CPrinter *p, const char *name, Exprs args)
{
    put(p, name);
    put(p, "(");
    EACH (i, args) {
        put(p, i ? ", " : "");
        put_converted(p, args.items[i], ANY);
    }
    put(p, ")");
}

/* Beside a vector, C takes a scalar of its own type for a broadcast. */
static void put_operand(CPrinter *p, const Expr *e, const Expr *other, Level level)
{
    if (e->kind == EXPR_BROADCAST && other->kind != EXPR_BROADCAST && e->dtype.bits >= 32 &&
        (dtype_is_float(e->dtype) || e->a->kind == EXPR_INT))
        put_converted(p, e->a, level);
    else if (other->kind != EXPR_INT)
        put_converted(p, e, level);
    else
        put_value(p, e, level);
}

void put_infix(CPrinter *p, Op op, const Expr *a, const Expr *b, Level level)
{
    const bool is_bracketed = level > operators[op].level;
    open_if(p, is_bracketed);
    if (op == OP_SHL || op == OP_SHR)
        put_value(p, a, UNARY);
    else
        put_operand(p, a, b,
                    a->kind == EXPR_NOT && op < OP_AND  ? POSTFIX
                    : op >= OP_AND && expr_is_op(a, op) ? LOGIC
                                                        : operators[op].left);
    PUT(p, " %s ", operators[op].text);
    put_operand(p, b, a, operators[op].right);
    close_if(p, is_bracketed);
}

static const Expr *with_sign(Arena *arena, TypeCode code, const Expr *e)
{
    return expr_convert(arena, (DType){code, e->dtype.bits, e->dtype.lanes}, e);
}

static const Expr *as_int32(Arena *arena, const Expr *e)
{
    return expr_convert(arena, dtype_with_lanes(DT_INT32, e->dtype.lanes), e);
}

/* The same value from operations that C has; or `e` itself. */
static const Expr *in_plain_terms(Arena *arena, const Expr *e)
{
    const DType dtype = e->a->dtype;
    const Expr *divisor = e->b->kind == EXPR_BROADCAST ? e->b->a : e->b;
    const bool rounds_down = e->op == OP_FLOORDIV || e->op == OP_FLOORMOD;
    if (dtype.code == TYPE_BOOL && e->op >= OP_BIT_AND && e->op <= OP_BIT_XOR)
        return expr_binary(arena,
                           e->op == OP_BIT_AND  ? OP_AND
                           : e->op == OP_BIT_OR ? OP_OR
                                                : OP_NE,
                           e->a, e->b);
    if (dtype.code == TYPE_BOOL && e->op < OP_AND)
        return expr_convert(
            arena, e->dtype,
            expr_binary(arena, e->op, as_int32(arena, e->a), as_int32(arena, e->b)));
    if (dtype_is_float(dtype) && e->op == OP_MOD)
        return expr_call(arena, dtype, BUILTIN_FMOD, EXPRS(e->a, e->b));
    if (dtype_is_float(dtype) && rounds_down) {
        const Expr *quotient =
            expr_call(arena, dtype, BUILTIN_FLOOR, EXPRS(expr_binary(arena, OP_DIV, e->a, e->b)));
        return e->op == OP_FLOORDIV
                   ? quotient
                   : expr_binary(arena, OP_SUB, e->a, expr_binary(arena, OP_MUL, quotient, e->b));
    }
    if (rounds_down && divisor->kind == EXPR_INT && divisor->value > 0 &&
        is_power_of_two(divisor->value))
        return e->op == OP_FLOORDIV
                   ? expr_binary(
                         arena, OP_SHR, e->a,
                         expr_constant(arena, dtype, __builtin_ctzll((uint64_t)divisor->value)))
                   : expr_binary(arena, OP_BIT_AND, e->a,
                                 expr_constant(arena, dtype, divisor->value - 1));
    if (dtype.code == TYPE_INT &&
        (e->op == OP_SHL || (e->op <= OP_MUL && dtype.bits < 32 && dtype.lanes > 1)))
        return with_sign(arena, TYPE_INT,
                         expr_binary(arena, e->op, with_sign(arena, TYPE_UINT, e->a),
                                     with_sign(arena, TYPE_UINT, e->b)));
    if (dtype.code == TYPE_UINT && dtype.bits == 16 && dtype.lanes == 1 && e->op == OP_MUL)
        return expr_cast(arena, dtype,
                         expr_binary(arena, OP_MUL,
                                     expr_cast(arena, (DType){TYPE_UINT, 32, 1}, e->a),
                                     expr_cast(arena, (DType){TYPE_UINT, 32, 1}, e->b)));
    return e;
}

static void put_binary(CPrinter *p, const Expr *e, Level level)
{
    const DType dtype = e->dtype;
    const Expr *plain = in_plain_terms(p->arena, e);
    const bool is_named = operators[e->op].level == ANY;
    const char *helper =
        is_named && plain == e ? use_helper(p, operators[e->op].text, dtype) : NULL;
    if (plain != e) {
        put_value(p, plain, level);
    } else if (is_named || (expr_is_division(e) && !is_power_of_two(dtype.lanes))) {
        const char *stem = is_named ? operators[e->op].text : e->op == OP_DIV ? "div" : "mod";
        put_call(p, helper ? helper : use_lane_loop(p, stem, e), EXPRS(e->a, e->b));
    } else if (dtype.code == TYPE_BOOL && dtype.lanes > 1) {
        put_mask(p, e, mask_type(dtype), level);
    } else if (dtype_is_integer(dtype) && dtype.bits < 32 && dtype.lanes == 1 && e->op <= OP_SHL) {
        open_if(p, level > UNARY);
        PUT(p, "(%s)", c_type(p, dtype));
        put_infix(p, e->op, e->a, e->b, UNARY);
        close_if(p, level > UNARY);
    } else {
        put_infix(p, e->op, e->a, e->b, level);
    }
}

static void put_choice(CPrinter *p, const Expr *const *parts, Level level)
{
    const DType dtype = parts[1]->dtype;
    if (parts[0]->dtype.lanes == 1) {
        open_if(p, level > ANY);
        put_value(p, parts[0], LOGIC);
        put(p, " ? ");
        put_value(p, parts[1], CHOICE);
        put(p, " : ");
        put_value(p, parts[2], CHOICE);
        close_if(p, level > ANY);
        return;
    }
    PUT(p, "%s(", use_helper(p, "select", dtype));
    put_mask(p, parts[0], mask_type(dtype), ANY);
    for (int i = 1; i < 3; i++) {
        put(p, ", ");
        put_value(p, parts[i], ANY);
    }
    put(p, ")");
}

static void put_let(CPrinter *p, const Expr *e)
{
    const int outer = p->live.count;
    put(p, "({ ");
    for (; e->kind == EXPR_LET; e = e->c) {
        put_binding(p, e->a, e->b);
        PUT(p, expr_uses(e->c, e->a) ? " " : " (void)%s; ", name_of(p, e->a)->text);
    }
    put_value(p, e, ANY);
    put(p, "; })");
    release_names(p, outer);
}

bool lists_lanes(const Expr *e)
{
    if (e->kind != EXPR_SHUFFLE || e->split != e->dtype.lanes || e->dtype.code == TYPE_BOOL)
        return false;
    for (int i = 0; i < e->split; i++)
        if (e->args.items[i]->dtype.lanes != 1 || !expr_is_int(e->args.items[e->split + i], i))
            return false;
    return true;
}

void put_lane_list(CPrinter *p, const char *type, const Expr *list)
{
    PUT(p, "(%s){", type);
    for (int i = 0; i < list->split; i++) {
        put(p, i ? ", " : "");
        put_converted(p, list->args.items[i], ANY);
    }
    put(p, "}");
}

/* Whether it picks from two vectors of one type, which the C compilers can do as such. */
static bool mixes_two(const Expr *e)
{
    const DType from = e->args.items[0]->dtype;
    bool mixes = e->split == 2 && dtype_equal(from, e->args.items[1]->dtype) &&
                 from.code != TYPE_BOOL && from.lanes > 1 && e->dtype.lanes > 1 &&
                 is_power_of_two(from.lanes) && is_power_of_two(e->dtype.lanes);
    for (int i = e->split; i < e->args.count; i++)
        mixes &= e->args.items[i]->kind == EXPR_INT && e->args.items[i]->value >= 0 &&
                 e->args.items[i]->value < 2L * from.lanes;
    return mixes;
}

/* Its vectors are evaluated once, and their lanes then picked. */
static void put_shuffle(CPrinter *p, const Expr *e)
{
    if (p->language == LANG_C && lists_lanes(e)) {
        put_lane_list(p, c_type(p, e->dtype), e);
        return;
    }
    if (p->language == LANG_C && mixes_two(e)) {
        put_call(p, "__builtin_shufflevector", e->args);
        return;
    }
    const int outer = p->live.count;
    Strings lanes = {0};
    put(p, "({ ");
    for (int i = 0; i < e->split; i++) {
        const Expr *part = e->args.items[i], *var = expr_var(p->arena, "part", part->dtype);
        put_binding(p, var, part);
        const char *name = use_name(p, var);
        PUT(p, " (void)%s; ", name);
        const char *format = part->dtype.lanes > 1 ? "%s[%d]" : "%s";
        for (int k = 0; k < part->dtype.lanes; k++)
            PUSH(p->arena, lanes, arena_printf(p->arena, format, name, k));
    }
    PUT(p, "(%s){", c_type(p, e->dtype));
    for (int i = e->split; i < e->args.count; i++) {
        const Expr *at = e->args.items[i];
        if (at->kind != EXPR_INT || at->value < 0 || at->value >= lanes.count ||
            e->dtype.code == TYPE_BOOL)
            c_refuse(p, "a shuffle must pick numbers, by constant indices within its vectors");
        else
            PUT(p, "%s%s", i > e->split ? ", " : "", lanes.items[at->value]);
    }
    put(p, "}; })");
    release_names(p, outer);
}

static void put_negation(CPrinter *p, const Expr *e, Level level)
{
    const DType dtype = e->dtype;
    if (dtype.code == TYPE_BOOL && dtype.lanes > 1) {
        put_mask(p, e, mask_type(dtype), level);
        return;
    }
    open_if(p, level > UNARY);
    if (dtype.code == TYPE_UINT && dtype.bits < 32 && dtype.lanes == 1)
        PUT(p, "(%s)", c_type(p, dtype));
    put(p, dtype.code == TYPE_BOOL ? "!" : "~");
    put_value(p, e->a, UNARY);
    close_if(p, level > UNARY);
}

void put_value(CPrinter *p, const Expr *e, Level level)
{
    if (!c_scalar_type(e->dtype) || e->dtype.lanes < 1 || p->unit->has_failed) {
        c_type(p, e->dtype);
        return;
    }
    switch (e->kind) {
    case EXPR_INT:
    case EXPR_FLOAT:
        put_number(p, e, level, false);
        break;
    case EXPR_STRING:
        put_string(p, e->string);
        break;
    case EXPR_VAR:
        put(p, use_name(p, e));
        break;
    case EXPR_BINARY:
        put_binary(p, e, level);
        break;
    case EXPR_NOT:
    case EXPR_BIT_NOT:
        put_negation(p, e, level);
        break;
    case EXPR_CAST:
        put_cast(p, e, level);
        break;
    case EXPR_SELECT:
        put_choice(p, (const Expr *[]){e->a, e->b, e->c}, level);
        break;
    case EXPR_RAMP:
        put_call(p, use_helper(p, "ramp", e->dtype), EXPRS(e->a, e->b));
        break;
    case EXPR_BROADCAST:
        if (e->dtype.lanes == 1)
            put_value(p, e->a, level);
        else
            put_call(p, use_helper(p, "splat", e->dtype), EXPRS(e->a));
        break;
    case EXPR_LET:
        put_let(p, e);
        break;
    case EXPR_LOAD:
        put_load(p, e, level);
        break;
    case EXPR_DATA:
        put_address(p, e->buffer, NULL);
        break;
    case EXPR_CALL:
        if (e->builtin == BUILTIN_IF_THEN_ELSE)
            put_choice(p, e->args.items, level);
        else
            put_builtin(p, e, level);
        break;
    case EXPR_SHUFFLE:
        put_shuffle(p, e);
        break;
    case EXPR_REDUCER:
        c_refuse(p, "C has no reduction across threads");
        break;
    }
}
