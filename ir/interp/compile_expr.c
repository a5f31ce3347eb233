/* Expressions. `and`, `or` and both kinds of choice evaluate only what they need, wherever the rest
 * could fault; but a Select of vectors evaluates both arms. */
#include "ir/interp/compiler.h"

#include <math.h>

enum { ARGUMENT_LIMIT = 8 }; /* of the functions that compile_math knows */

void bind_variable(Compiler *c, const Expr *var, Operands lanes)
{
    map_put(c->arena, &c->variables, var, arena_copy(c->arena, &lanes, sizeof lanes));
}

void bind_scalar(Compiler *c, const Expr *var, Operand value)
{
    bind_variable(c, var, (Operands){arena_copy(c->arena, &value, sizeof value), 1, 0});
}

Operands compile_lanes(Compiler *c, const Expr *e)
{
    Operands lanes = {0};
    for (int lane = 0; lane == 0 || lane < e->dtype.lanes; lane++) {
        const Operand value = compile_expr(c, e, lane);
        PUSH(c->arena, lanes, value);
    }
    return lanes;
}

static bool may_fault(const Expr *e)
{
    if (e->holds || (e->kind == EXPR_BINARY && e->op >= OP_DIV && e->op <= OP_FLOORMOD &&
                     e->b->kind != EXPR_INT))
        return true;
    if (e->kind < EXPR_BINARY || e->kind > EXPR_LET)
        return false;
    return may_fault(e->a) || (e->b && may_fault(e->b)) || (e->c && may_fault(e->c));
}

/* What follows a jump runs only sometimes, which is safe for all that is not hoisted. */
static void jump_unless(Compiler *c, const Expr *condition, int lane, int label)
{
    if (expr_is_op(condition, OP_AND)) {
        jump_unless(c, condition->a, lane, label);
        jump_unless(c, condition->b, lane, label);
    } else if ((expr_is_op(condition, OP_LT) || expr_is_op(condition, OP_EQ)) &&
               condition->a->dtype.code == TYPE_INT) {
        const Operand a = compile_expr(c, condition->a, lane),
                      b = compile_expr(c, condition->b, lane);
        emit_branch(c, condition->op == OP_LT ? I_JUMP_LE : I_JUMP_NE, b, a, label);
    } else if (!expr_is_int(condition, 1)) {
        emit_branch(c, I_JUMP_EQ, compile_expr(c, condition, lane), CONSTANT(0), label);
    }
}

void compile_jump_unless(Compiler *c, const Expr *condition, int label)
{
    jump_unless(c, condition, 0, label);
}

static void compile_arm(Compiler *c, const Expr *e, int lane, int result)
{
    open_level(c);
    const Operand value = compile_expr(c, e, lane);
    const int source = in_register(c, value);
    emit_code(c, (Instruction){I_MOVE, result, .a = source});
    close_level(c);
    const Reached reached = operand_reached(c, value);
    Register *merged = &c->registers.items[result];
    merged->reached =
        (Reached){fmin(merged->reached.min, reached.min), fmax(merged->reached.max, reached.max)};
    merged->sources |= operand_sources(c, value);
    merged->roundoff = fmax(merged->roundoff, operand_roundoff(c, value));
}

static Operand compile_choice(Compiler *c, const Expr *condition, const Expr *yes, const Expr *no,
                              int lane)
{
    const Operand result = new_register(c, (Reached){INFINITY, -INFINITY}, 0);
    const int otherwise = new_label(c), end = new_label(c);
    jump_unless(c, condition, lane, otherwise);
    compile_arm(c, yes, lane, in_register(c, result));
    emit_code(c, (Instruction){I_JUMP, .target = end});
    emit_label(c, otherwise);
    compile_arm(c, no, lane, in_register(c, result));
    emit_label(c, end);
    return result;
}

static Operand compile_select(Compiler *c, const Expr *e, int lane)
{
    if (e->dtype.lanes == 1 && !varies_by_lane(c, e))
        return compile_choice(c, e->a, e->b, e->c, lane);
    const Expr *yes = expr_var(c->arena, "yes", e->dtype), *no = expr_var(c->arena, "no", e->dtype);
    bind_scalar(c, yes, compile_expr(c, e->b, lane));
    bind_scalar(c, no, compile_expr(c, e->c, lane));
    return compile_choice(c, e->a, yes, no, lane);
}

static Operand compile_operation(Compiler *c, const Expr *e, int lane)
{
    if ((e->op == OP_AND || e->op == OP_OR) && may_fault(e->b)) {
        const Expr *decided = expr_bool(c->arena, e->op == OP_OR);
        return compile_choice(c, e->a, e->op == OP_OR ? decided : e->b,
                              e->op == OP_OR ? e->b : decided, lane);
    }
    const Operand a = compile_expr(c, e->a, lane);
    if (e->op == OP_ADD && dtype_is_float(e->dtype) && expr_is_op(e->b, OP_MUL)) {
        const Operand x = compile_expr(c, e->b->a, lane);
        return compile_multiply_add(c, e->dtype, x, compile_expr(c, e->b->b, lane), a);
    }
    return compile_binary(c, e->op, e->a->dtype, a, compile_expr(c, e->b, lane));
}

/* Lane `lane` of the vectors laid end to end. */
static Operand concatenated(Compiler *c, const Expr *const *vectors, int count, int64_t lane)
{
    for (int i = 0; i < count && lane >= 0; lane -= vectors[i++]->dtype.lanes)
        if (lane < vectors[i]->dtype.lanes)
            return compile_expr(c, vectors[i], (int)lane);
    return emit_fault(c, FAULT_OUT_OF_BOUNDS, "a shuffle selects a lane that does not exist");
}

static Operand compile_shuffle(Compiler *c, const Expr *e, int lane)
{
    const Operand index = compile_expr(c, e->args.items[e->split + lane], 0);
    return is_constant(index) ? concatenated(c, e->args.items, e->split, index.constant)
                              : emit_fault(c, FAULT_OPAQUE, "a shuffle has variable indices");
}

static Operand compile_function(Compiler *c, const Expr *e, int lane)
{
    Operand args[ARGUMENT_LIMIT], result;
    const BuiltinInfo *info = &builtins[e->builtin];
    if (info->effect == EFFECT_PURE && info->arity == e->args.count && e->args.count > 0 &&
        e->args.count <= ARGUMENT_LIMIT && e->dtype.code != TYPE_HANDLE) {
        EACH (i, e->args)
            args[i] = compile_expr(c, e->args.items[i], lane);
        if (compile_math(c, e, args, &result))
            return result;
    }
    const bool is_named = e->args.count && e->args.items[0]->kind == EXPR_STRING;
    if (!*info->name)
        return emit_fault(c, FAULT_OPAQUE, "the call of %s is opaque", e->callee);
    return is_named ? emit_fault(c, FAULT_OPAQUE, "the call T.%s(\"%s\") is opaque", info->name,
                                 e->args.items[0]->string)
                    : emit_fault(c, FAULT_OPAQUE, "the call of T.%s is opaque", info->name);
}

static Operand compile_call(Compiler *c, const Expr *e, int lane)
{
    const Expr *const *args = e->args.items;
    switch (e->builtin) {
    case BUILTIN_IF_THEN_ELSE:
        return compile_choice(c, args[0], args[1], args[2], lane);
    case BUILTIN_LIKELY:
    case BUILTIN_THREAD_INVARIANT:
    case BUILTIN_IGNORE_LOOP_PARTITION:
    case BUILTIN_VECTORLOW:
        return compile_expr(c, args[0], lane);
    case BUILTIN_VECTORHIGH:
        return compile_expr(c, args[0], lane + args[0]->dtype.lanes / 2);
    case BUILTIN_VECTORCOMBINE:
        return concatenated(c, args, e->args.count, lane);
    case BUILTIN_REINTERPRET:
        return compile_reinterpret(c, e->dtype, args[0]->dtype, compile_expr(c, args[0], lane));
    case BUILTIN_UNDEF:
        return CONSTANT(dtype_is_float(e->dtype) ? (Cell){.f = NAN}.i : 0);
    case BUILTIN_VSCALE: /* the least that any machine has */
        return CONSTANT(1);
    default:
        return compile_function(c, e, lane);
    }
}

static Operand compile_variable(Compiler *c, const Expr *var, int lane)
{
    const Operands *lanes = map_get(&c->variables, var);
    if (var->dtype.code == TYPE_HANDLE)
        return emit_fault(c, FAULT_OPAQUE, "the pointer %s is used as a value", var->name);
    if (!lanes)
        return emit_fault(c, FAULT_UNDEFINED, "the variable %s is undefined", var->name);
    return lanes->items[lane < lanes->count ? lane : 0];
}

Operand compile_expr(Compiler *c, const Expr *e, int lane)
{
    if (e->dtype.lanes < 0)
        return emit_fault(c, FAULT_OPAQUE, "the length of a %s depends on the machine",
                          DTYPE_NAME(e->dtype));
    if (e->dtype.lanes == 1)
        lane = 0;
    switch (e->kind) {
    case EXPR_INT:
        return CONSTANT(e->value);
    case EXPR_FLOAT:
        return CONSTANT((Cell){.f = float_round(e->real, float_format(e->dtype))}.i);
    case EXPR_VAR:
        return compile_variable(c, e, lane);
    case EXPR_BINARY:
        return compile_operation(c, e, lane);
    case EXPR_NOT:
        return compile_binary(c, OP_EQ, e->a->dtype, compile_expr(c, e->a, lane), CONSTANT(0));
    case EXPR_BIT_NOT:
        return compile_binary(c, OP_SUB, e->dtype, CONSTANT(-1), compile_expr(c, e->a, lane));
    case EXPR_CAST:
        return compile_cast(c, e->dtype, e->a->dtype, compile_expr(c, e->a, lane));
    case EXPR_SELECT:
        return compile_select(c, e, lane);
    case EXPR_RAMP: {
        const Operand steps = compile_cast(c, e->dtype, DT_INT64, CONSTANT(lane));
        const Operand base = compile_expr(c, e->a, 0);
        return compile_multiply_add(c, e->dtype, compile_expr(c, e->b, 0), steps, base);
    }
    case EXPR_BROADCAST:
        return compile_expr(c, e->a, 0);
    case EXPR_LET: {
        const Operands *outer = map_get(&c->variables, e->a);
        note_lane_binding(c, e->a, e->b);
        bind_variable(c, e->a, compile_lanes(c, e->b));
        const Operand result = compile_expr(c, e->c, lane);
        map_put(c->arena, &c->variables, e->a, outer);
        return result;
    }
    case EXPR_LOAD:
        return compile_load(c, e->buffer, e->args, lane);
    case EXPR_CALL:
        return compile_call(c, e, lane);
    case EXPR_SHUFFLE:
        return compile_shuffle(c, e, lane);
    case EXPR_STRING:
    case EXPR_DATA:
    case EXPR_REDUCER:
        break;
    }
    return emit_fault(c, FAULT_OPAQUE, "a pointer or a string is used as a value");
}
