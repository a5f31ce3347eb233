/* Arithmetic as TVMScript's operators do it: operands are brought to a common type, and constants
 * and identities (x + 0, x * 1, x * 0, x // 1, True and x) are folded. Nothing deeper happens here.
 */
#ifndef IR_FOLD_H
#define IR_FOLD_H

#include "ir/expr.h"

const Expr *expr_op(Arena *arena, Op op, const Expr *a, const Expr *b);
const Expr *expr_op_int(Arena *arena, Op op, const Expr *a, int64_t b); /* b takes a's type */
const Expr *expr_not(Arena *arena, const Expr *a);
const Expr *expr_negate(Arena *arena, const Expr *a);
const Expr *expr_ceildiv(Arena *arena, const Expr *a, const Expr *b); /* (a + b - 1) // b */
const Expr *expr_if_then_else(Arena *arena, const Expr *condition, const Expr *yes, const Expr *no);

/* `e` itself, a retyped constant, a broadcast or a cast. */
const Expr *expr_convert(Arena *arena, DType dtype, const Expr *e);
void expr_match_types(Arena *arena, const Expr **a, const Expr **b);

/* A constant of any numeric type, broadcast if the type is a vector. */
const Expr *expr_constant(Arena *arena, DType dtype, int64_t value);
const Expr *expr_lowest(Arena *arena, DType dtype);  /* T.min_value: finite */
const Expr *expr_highest(Arena *arena, DType dtype); /* T.max_value: finite */

/* Appends the operands of a chain of `and`; a constant True has none. */
void expr_conjuncts(Arena *arena, const Expr *condition, Exprs *parts);
const Expr *range_holds(Arena *arena, Range range, const Expr *point); /* min <= point < its end */
const Expr *expr_conjunction(Arena *arena, Exprs parts);               /* True if there are none */

#define FOLDING(name, op)                                                                          \
    static inline const Expr *expr_##name(Arena *arena, const Expr *a, const Expr *b)              \
    {                                                                                              \
        return expr_op(arena, op, a, b);                                                           \
    }
FOLDING(add, OP_ADD)
FOLDING(sub, OP_SUB)
FOLDING(mul, OP_MUL)
FOLDING(floordiv, OP_FLOORDIV)
FOLDING(floormod, OP_FLOORMOD)
FOLDING(min, OP_MIN)
FOLDING(max, OP_MAX)
FOLDING(eq, OP_EQ)
FOLDING(lt, OP_LT)
FOLDING(le, OP_LE)
FOLDING(ge, OP_GE)
FOLDING(and, OP_AND)
FOLDING(or, OP_OR)
#undef FOLDING

/* Python's // and %. The divisor is not 0, and the quotient fits. */
static inline int64_t floor_div(int64_t a, int64_t b)
{
    return a / b - (a % b != 0 && (a < 0) != (b < 0));
}
static inline int64_t floor_mod(int64_t a, int64_t b)
{
    const int64_t rest = b == -1 ? 0 : a % b;
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

/* How two numbers compare; a NaN is unordered. */
typedef enum { ORDER_LESS = 1, ORDER_EQUAL = 2, ORDER_GREATER = 4, UNORDERED = 8 } Order;
#define ORDER_OF(a, b)                                                                             \
    ((a) < (b) ? ORDER_LESS : (a) == (b) ? ORDER_EQUAL : (a) > (b) ? ORDER_GREATER : UNORDERED)
bool comparison_holds(Op op, Order order);

int64_t int_gcd(int64_t a, int64_t b); /* not negative; int_gcd(0, 0) is 0 */

#endif
