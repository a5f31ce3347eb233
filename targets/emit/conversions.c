/* Casts; and vectors of booleans, which become masks of the width that their use needs. */
#include "targets/emit/printer.h"

static const Expr *is_nonzero(Arena *arena, const Expr *e)
{
    return expr_binary(arena, OP_NE, e, expr_constant(arena, e->dtype, 0));
}

/* The same booleans as a comparison, if they are a test of numbers; or `e` itself. */
static const Expr *as_comparison(Arena *arena, const Expr *e)
{
    if (e->kind == EXPR_CAST && e->a->dtype.code != TYPE_BOOL)
        return is_nonzero(arena, e->a);
    if (expr_is_call(e, BUILTIN_ISNAN) && dtype_is_float(e->args.items[0]->dtype))
        return expr_binary(arena, OP_NE, e->args.items[0], e->args.items[0]);
    return e;
}

/* The operator of C that joins two masks as `e` does; or NULL. */
static const char *joining_operator(const Expr *e)
{
    if (e->kind != EXPR_BINARY || e->a->dtype.code != TYPE_BOOL)
        return NULL;
    return e->op == OP_AND || e->op == OP_BIT_AND  ? " & "
           : e->op == OP_OR || e->op == OP_BIT_OR  ? " | "
           : e->op == OP_NE || e->op == OP_BIT_XOR ? " ^ "
                                                   : NULL;
}

void put_mask(CPrinter *p, const Expr *e, DType mask, Level level)
{
    e = as_comparison(p->arena, e);
    const char *joint = joining_operator(e);
    if (e->kind == EXPR_NOT || e->kind == EXPR_BIT_NOT) {
        put(p, "~");
        put_mask(p, e->a, mask, UNARY);
    } else if (joint) {
        open_if(p, level > CHOICE);
        put_mask(p, e->a, mask, UNARY);
        put(p, joint);
        put_mask(p, e->b, mask, UNARY);
        close_if(p, level > CHOICE);
    } else {
        const bool is_comparison =
            e->kind == EXPR_BINARY && op_is_comparison(e->op) && e->a->dtype.code != TYPE_BOOL;
        const DType own = mask_type(is_comparison ? e->a->dtype : e->dtype);
        const bool is_resized = own.bits != mask.bits;
        if (is_resized)
            PUT(p, "%s(", use_resizing(p, mask, own));
        if (is_comparison)
            put_infix(p, e->op, e->a, e->b, is_resized ? ANY : level);
        else
            put_value(p, e, is_resized ? ANY : level);
        close_if(p, is_resized);
    }
}

static void put_plain_cast(CPrinter *p, DType to, const Expr *e, Level level)
{
    open_if(p, level > UNARY);
    PUT(p, "(%s)", c_type(p, to));
    put_converted(p, e, UNARY);
    close_if(p, level > UNARY);
}

/* Processors convert only int32 to floats in one instruction. */
static bool is_small_integer(const Expr *e)
{
    if (!dtype_is_integer(e->dtype) || e->dtype.bits != 32)
        return dtype_is_integer(e->dtype) && e->dtype.bits < 32;
    const Expr *mask = expr_is_op(e, OP_BIT_AND) && e->b->kind == EXPR_BROADCAST ? e->b->a : e;
    return e->dtype.code == TYPE_UINT && mask->kind == EXPR_INT && mask->value <= INT32_MAX;
}

/* A float goes to a narrow or unsigned integer by way of a signed one, and so wraps. */
void put_cast(CPrinter *p, const Expr *e, Level level)
{
    Arena *arena = p->arena;
    const DType to = e->dtype, from = e->a->dtype;
    if (dtype_equal(to, from)) {
        put_value(p, e->a, level);
    } else if (dtype_is_narrow_float(to) || dtype_is_narrow_float(from)) {
        put_call(p, use_narrow_conversion(p, e), EXPRS(e->a));
    } else if (to.code == TYPE_BOOL) {
        put_value(p, is_nonzero(arena, e->a), level);
    } else if (dtype_is_float(from) && !dtype_is_float(to) &&
               (to.bits < 32 || (to.code == TYPE_UINT && to.bits == 32))) {
        const DType wider = {TYPE_INT, to.bits < 32 ? 32 : 64, to.lanes};
        put_value(p, expr_cast(arena, to, expr_cast(arena, wider, e->a)), level);
    } else if (to.lanes == 1 ||
               (to.bits == from.bits && dtype_is_integer(to) && dtype_is_integer(from))) {
        put_plain_cast(p, to, e->a, level);
    } else if (dtype_is_float(to) && is_small_integer(e->a)) {
        put_value(
            p, expr_cast(arena, to, expr_cast(arena, dtype_with_lanes(DT_INT32, to.lanes), e->a)),
            level);
    } else if (from.code == TYPE_BOOL) {
        put_value(
            p, expr_select(arena, e->a, expr_constant(arena, to, 1), expr_constant(arena, to, 0)),
            level);
    } else if (to.bits != from.bits) {
        put_call(p, use_resizing(p, to, from), EXPRS(e->a));
    } else {
        put(p, "__builtin_convertvector(");
        put_value(p, e->a, ANY);
        PUT(p, ", %s)", c_type(p, to));
    }
}
