/* Expressions, with the parentheses that Python needs and no others. */
#include "ir/fold.h"
#include "ir/print/printer.h"

/* How tightly Python binds an operator. */
typedef enum {
    LEVEL_ANY,
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_NOT,
    LEVEL_COMPARE,
    LEVEL_BIT_OR,
    LEVEL_BIT_XOR,
    LEVEL_BIT_AND,
    LEVEL_SHIFT,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_UNARY,
} Level;

static const struct {
    char sign[6]; /* empty if it is always written as a call */
    uint8_t sign_length, level;
    const char *call;    /* which folds nothing */
    const char *folding; /* the usual call, for one without a sign */
} operators[] = {
#define INFIX(sign, level, call)                                                                   \
    {                                                                                              \
        " " sign " ", sizeof(sign) + 1, level, call, NULL                                          \
    }
    [OP_ADD] = INFIX("+", LEVEL_SUM, "T.Add"),
    [OP_SUB] = INFIX("-", LEVEL_SUM, "T.Sub"),
    [OP_MUL] = INFIX("*", LEVEL_PRODUCT, "T.Mul"),
    [OP_DIV] = INFIX("/", LEVEL_PRODUCT, "T.Div"),
    [OP_MOD] = {.call = "T.Mod", .folding = "T.truncmod"},
    [OP_FLOORDIV] = INFIX("//", LEVEL_PRODUCT, "T.FloorDiv"),
    [OP_FLOORMOD] = INFIX("%", LEVEL_PRODUCT, "T.FloorMod"),
    [OP_MIN] = {.call = "T.Min", .folding = "T.min"},
    [OP_MAX] = {.call = "T.Max", .folding = "T.max"},
    [OP_SHL] = INFIX("<<", LEVEL_SHIFT, "T.shift_left"),
    [OP_SHR] = INFIX(">>", LEVEL_SHIFT, "T.shift_right"),
    [OP_BIT_AND] = INFIX("&", LEVEL_BIT_AND, "T.bitwise_and"),
    [OP_BIT_OR] = INFIX("|", LEVEL_BIT_OR, "T.bitwise_or"),
    [OP_BIT_XOR] = INFIX("^", LEVEL_BIT_XOR, "T.bitwise_xor"),
    [OP_EQ] = INFIX("==", LEVEL_COMPARE, "T.EQ"),
    [OP_NE] = INFIX("!=", LEVEL_COMPARE, "T.NE"),
    [OP_LT] = INFIX("<", LEVEL_COMPARE, "T.LT"),
    [OP_LE] = INFIX("<=", LEVEL_COMPARE, "T.LE"),
    [OP_GT] = INFIX(">", LEVEL_COMPARE, "T.GT"),
    [OP_GE] = INFIX(">=", LEVEL_COMPARE, "T.GE"),
    [OP_AND] = INFIX("and", LEVEL_AND, "T.And"),
    [OP_OR] = INFIX("or", LEVEL_OR, "T.Or"),
#undef INFIX
};

static void put_at_level(Printer *p, const Expr *e, Level level);

static bool is_constant(const Expr *e)
{
    return e->kind == EXPR_INT || e->kind == EXPR_FLOAT;
}

static bool is_zero_or_one(const Expr *e)
{
    if (e->kind == EXPR_INT)
        return e->value == 0 || e->value == 1;
    return e->kind == EXPR_FLOAT && (e->real == 0 || e->real == 1);
}

/* Whether `a op b` would be read back as something simpler. */
static bool would_fold(Printer *p, const Expr *e)
{
    const bool are_constant = is_constant(e->a) && is_constant(e->b);
    if (!are_constant && !is_zero_or_one(e->a) && !is_zero_or_one(e->b))
        return false;
    if (are_constant && e->a->kind == EXPR_INT)
        return true;
    if (e->op >= OP_DIV && e->op <= OP_FLOORMOD && expr_is_int(e->b, 0))
        return true;
    const Expr *read = expr_op(p->arena, e->op, e->a, e->b);
    return !expr_is_op(read, e->op) || read->a != e->a || read->b != e->b;
}

static bool is_infix(Printer *p, const Expr *e)
{
    if (!operators[e->op].sign_length || (e->op == OP_DIV && !dtype_is_float(e->dtype)))
        return false;
    if (e->op >= OP_SHL && e->op <= OP_BIT_XOR && p->style.dialect != DIALECT_0_27)
        return false;
    return !would_fold(p, e);
}

static void put_call(Printer *p, const char *callee, Exprs args)
{
    put(p, callee);
    PUT(p, "(");
    put_exprs(p, args);
    PUT(p, ")");
}

static void put_binary(Printer *p, const Expr *e, Level outer)
{
    if (!is_infix(p, e)) {
        const char *folding = operators[e->op].folding;
        put_call(p, folding && !would_fold(p, e) ? folding : operators[e->op].call,
                 EXPRS(e->a, e->b));
        return;
    }
    const Level level = operators[e->op].level;
    if (level < outer)
        PUT(p, "(");
    /* Python would chain a < b == c. */
    put_at_level(p, e->a, level == LEVEL_COMPARE ? level + 1 : level);
    text_add_bytes(p->out, operators[e->op].sign, operators[e->op].sign_length);
    put_at_level(p, e->b, level + 1);
    if (level < outer)
        PUT(p, ")");
}

static void put_prefixed(Printer *p, const char *sign, const Expr *e, Level level, Level outer)
{
    put(p, level < outer ? "(" : "");
    put(p, sign);
    put_at_level(p, e, level);
    put(p, level < outer ? ")" : "");
}

static void put_result_type(Printer *p, DType dtype)
{
    if (dtype.code == TYPE_HANDLE && !is_classic(p))
        PUT(p, "T.handle().ty");
    else
        put_dtype_string(p, dtype);
}

static const LegacyCall *legacy_call_of(const Expr *e)
{
    const char *name = e->builtin == BUILTIN_DEVICE ? e->callee : builtins[e->builtin].name;
    const LegacyCall *legacy = legacy_call_named(name, false);
    return legacy && e->args.count == legacy->arity &&
                   e->args.items[legacy->pointer]->kind == EXPR_DATA
               ? legacy
               : NULL;
}

static void put_builtin(Printer *p, const Expr *e)
{
    const BuiltinInfo *info = &builtins[e->builtin];
    if (e->builtin == BUILTIN_FUNCTION)
        put(p, p->style.class_name ? p->style.class_name : "Module");
    else
        PUT(p, "T");
    PUT(p, ".");
    const LegacyCall *legacy = is_classic(p) ? legacy_call_of(e) : NULL;
    put(p, legacy          ? legacy->classic
           : !*info->name  ? e->callee
           : is_classic(p) ? builtin_classic_name(e->builtin)
                           : info->name);
    PUT(p, "(");
    int position = 0;
    if (legacy || info->result == RESULT_NAMED_FIRST) {
        put_result_type(p, legacy ? e->args.items[legacy->pointer]->buffer->dtype : e->dtype);
        position++;
    }
    const bool is_masked = e->builtin == BUILTIN_MASKED_LOAD || e->builtin == BUILTIN_MASKED_STORE;
    EACH (i, e->args) {
        put_comma(p, position++);
        if (is_masked && i == 0 && e->args.items[0]->kind == EXPR_DATA)
            put_buffer_name(p, e->args.items[0]->buffer);
        else
            put_expr(p, e->args.items[i]);
    }
    if (info->result == RESULT_NAMED_LAST) {
        put_comma(p, position);
        put_result_type(p, e->dtype);
    }
    PUT(p, ")");
}

static void put_list(Printer *p, Exprs list)
{
    PUT(p, "[");
    put_exprs(p, list);
    PUT(p, "]");
}

static void put_shuffle(Printer *p, const Expr *e)
{
    PUT(p, "T.Shuffle(");
    put_list(p, SLICE(Exprs, e->args, 0, e->split));
    PUT(p, ", ");
    put_list(p, SLICE(Exprs, e->args, e->split, e->args.count));
    PUT(p, ")");
}

static void put_reducer(Printer *p, const Expr *e)
{
    const int results = 2 * e->split, identities = 3 * e->split;
    Scope lambda;
    scope_open(p, &lambda, p->func ? p->func->body : NULL);
    lambda.indent = lambda.outer->indent;
    lambda.statement_start = lambda.outer->statement_start;
    PUT(p, "T.comm_reducer(lambda ");
    for (int i = 0; i < results; i++) {
        put_comma(p, i);
        put_name(p, name_define(p, e->args.items[i], e->args.items[i]->name));
    }
    PUT(p, ": ");
    if (e->split == 1)
        put_expr(p, e->args.items[2]);
    else
        put_tuple(p, SLICE(Exprs, e->args, results, identities));
    lambda.outer->statement_start = lambda.statement_start;
    scope_close(p);
    PUT(p, ", ");
    put_list(p, SLICE(Exprs, e->args, identities, e->args.count));
    PUT(p, ")");
}

static void put_let(Printer *p, const Expr *e)
{
    PUT(p, "T.Let(");
    put_expr(p, e->c);
    PUT(p, ", where={");
    put_var(p, e->a);
    PUT(p, ": ");
    put_expr(p, e->b);
    PUT(p, "})");
}

bool is_bare_scalar(const Printer *p, const Buffer *buffer)
{
    return buffer->is_scalar && !is_classic(p) && buffer->shape.count == 1 &&
           expr_is_int(buffer->shape.items[0], 1) && scope_is(buffer->scope, SCOPE_LOCAL);
}

/* The buffer itself, where the bare name of a scalar would mean its value. */
static void put_whole_buffer(Printer *p, const Buffer *buffer)
{
    put_buffer_name(p, buffer);
    if (is_bare_scalar(p, buffer))
        put(p, p->style.dialect == DIALECT_0_27 ? ".source" : ".buffer");
}

static void put_slice(Printer *p, const Expr *ramp)
{
    const int64_t stride = ramp->b->value;
    put_expr(p, ramp->a);
    PUT(p, ":");
    put_end(p, (Range){ramp->a, ramp->c->kind == EXPR_INT
                                    ? expr_int(p->arena, ramp->a->dtype, stride * ramp->c->value)
                                    : ramp->c});
    if (stride != 1) {
        PUT(p, ":");
        put_expr(p, ramp->b);
    }
}

static bool is_slice(const Expr *e)
{
    if (e->kind != EXPR_RAMP || e->b->kind != EXPR_INT)
        return false;
    if (e->c->kind != EXPR_INT)
        return e->b->value == 1 && dtype_equal(e->a->dtype, DT_INT32);
    return e->b->value > 0 && e->b->value <= INT16_MAX;
}

static void put_access(Printer *p, const Buffer *buffer, Exprs indices, bool ramps_as_slices)
{
    if (is_bare_scalar(p, buffer) && expr_is_int(indices.items[0], 0)) {
        put_buffer_name(p, buffer);
        return;
    }
    put_whole_buffer(p, buffer);
    PUT(p, "[");
    if (indices.count == 0)
        PUT(p, "()");
    EACH (i, indices) {
        put_comma(p, i);
        if (ramps_as_slices && is_slice(indices.items[i]))
            put_slice(p, indices.items[i]);
        else
            put_expr(p, indices.items[i]);
    }
    PUT(p, "]");
}

void put_store_target(Printer *p, const Buffer *buffer, Exprs indices)
{
    put_access(p, buffer, indices, true);
}

static void put_at_level(Printer *p, const Expr *e, Level level)
{
    switch (e->kind) {
    case EXPR_INT:
    case EXPR_FLOAT:
        put_constant(p, e);
        break;
    case EXPR_STRING:
        put_quoted(p, e->string);
        break;
    case EXPR_VAR:
        put_var(p, e);
        break;
    case EXPR_BINARY:
        put_binary(p, e, level);
        break;
    case EXPR_NOT:
        put_prefixed(p, "not ", e->a, LEVEL_NOT, level);
        break;
    case EXPR_BIT_NOT:
        if (p->style.dialect == DIALECT_0_27)
            put_prefixed(p, "~", e->a, LEVEL_UNARY, level);
        else
            put_call(p, "T.bitwise_not", EXPRS(e->a));
        break;
    case EXPR_CAST:
        PUT(p, "T.Cast(");
        put_dtype_string(p, e->dtype);
        PUT(p, ", ");
        put_expr(p, e->a);
        PUT(p, ")");
        break;
    case EXPR_SELECT:
        put_call(p, "T.Select", EXPRS(e->a, e->b, e->c));
        break;
    case EXPR_RAMP:
        put_call(p, "T.Ramp", EXPRS(e->a, e->b, e->c));
        break;
    case EXPR_BROADCAST:
        put_call(p, "T.Broadcast", EXPRS(e->a, e->b));
        break;
    case EXPR_LET:
        put_let(p, e);
        break;
    case EXPR_LOAD:
        put_access(p, e->buffer, e->args, p->style.dialect != DIALECT_0_27);
        break;
    case EXPR_DATA:
        put_whole_buffer(p, e->buffer);
        PUT(p, ".data");
        break;
    case EXPR_CALL:
        put_builtin(p, e);
        break;
    case EXPR_SHUFFLE:
        put_shuffle(p, e);
        break;
    case EXPR_REDUCER:
        put_reducer(p, e);
        break;
    }
}

void put_expr(Printer *p, const Expr *e)
{
    put_at_level(p, e, LEVEL_ANY);
}

void put_exprs(Printer *p, Exprs list)
{
    EACH (i, list) {
        put_comma(p, i);
        put_expr(p, list.items[i]);
    }
}

void put_tuple(Printer *p, Exprs list)
{
    PUT(p, "(");
    put_exprs(p, list);
    put(p, list.count == 1 ? ",)" : ")");
}

void put_end(Printer *p, Range range)
{
    if (expr_is_int(range.min, 0) && dtype_equal(range.min->dtype, range.extent->dtype))
        put_expr(p, range.extent);
    else
        put_expr(p, expr_add(p->arena, range.min, range.extent));
}

void put_region(Printer *p, Region region)
{
    put_whole_buffer(p, region.buffer);
    PUT(p, "[");
    if (region.ranges.count == 0)
        PUT(p, "()");
    EACH (i, region.ranges) {
        const Range range = region.ranges.items[i];
        put_comma(p, i);
        put_expr(p, range.min);
        if (!expr_is_int(range.extent, 1)) {
            PUT(p, ":");
            put_end(p, range);
        }
    }
    PUT(p, "]");
}
