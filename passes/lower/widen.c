/* An index that moves evenly with the lane becomes a ramp; any other lists its lanes. A choice that
 * differs by lane evaluates both arms, so it is made only where neither can fault. */
#include "passes/lower/widen.h"

#include "ir/lanes.h"

#include <stdlib.h>

typedef struct {
    Widener widener;
    Scope *scope;
    const Expr *lane;
    Exprs varying; /* the lane, and the variables that became vectors */
    Map variables; /* a buffer of one cell -> the vector that stands for it */
    bool has_failed;
} BodyWidener;

static const Expr *at_lane(BodyWidener *w, const Expr *e, int lane)
{
    Arena *arena = w->widener.base.arena;
    return simplify(w->scope->an,
                    expr_subst_var(arena, e, w->lane, expr_int(arena, w->lane->dtype, lane)));
}

static const Expr *lane_by_lane(BodyWidener *w, const Expr *e)
{
    Arena *arena = w->widener.base.arena;
    const int lanes = w->widener.lanes;
    Exprs each = {0};
    for (int i = 0; i < lanes; i++)
        PUSH(arena, each, at_lane(w, e, i));
    return expr_lanes_from(arena, dtype_with_lanes(e->dtype, lanes), each, 0);
}

/* The index, or its part that is left when what does not vary is set aside, is arithmetic on the
 * lane alone. */
static bool follows_lane(BodyWidener *w, const Expr *e)
{
    if (e->kind == EXPR_BINARY && e->op <= OP_MAX)
        return follows_lane(w, e->a) && follows_lane(w, e->b);
    if (e == w->lane || e->kind == EXPR_INT)
        return true;
    return !e->holds ? !expr_uses_any(e, SLICE(Exprs, w->varying, 1, w->varying.count))
                     : rewrite_expr(&w->widener.base, e)->dtype.lanes == 1;
}

static const Expr *widen_index(BodyWidener *w, const Expr *index)
{
    Arena *arena = w->widener.base.arena;
    const int lanes = w->widener.lanes;
    if (!follows_lane(w, index))
        return rewrite_expr(&w->widener.base, index);
    if (!expr_uses(index, w->lane))
        return index;
    const Expr *first = at_lane(w, index, 0);
    const Expr *stride = step_along(analyzer_new(arena), index, w->lane);
    return expr_uses(stride, w->lane) ? lane_by_lane(w, index)
                                      : expr_ramp_of(arena, first, stride, lanes);
}

static bool is_in_bounds(BodyWidener *w, const Expr *load)
{
    Arena *arena = w->widener.base.arena;
    const Expr *index = load->args.items[0];
    return is_arithmetic(index) && !load->buffer->data &&
           can_prove(w->scope->an, expr_and(arena, expr_op_int(arena, OP_GE, index, 0),
                                            expr_lt(arena, index, load->buffer->shape.items[0])));
}

static bool is_harmless(BodyWidener *w, const Expr *arm, const Expr *condition)
{
    Arena *arena = w->widener.base.arena;
    if (condition->kind == EXPR_BINARY && op_is_comparison(condition->op)) {
        /* What it compares has been evaluated anyway. */
        const Expr *sides[] = {condition->a, condition->b};
        for (int i = 0; i < COUNT_OF(sides); i++)
            if (sides[i]->holds)
                arm = expr_replace(arena, arm, EXPRS(sides[i]),
                                   EXPRS(expr_var(arena, "compared", sides[i]->dtype)));
    }
    Exprs loads = {0};
    expr_collect_loads(arena, arm, &loads);
    EACH (i, loads)
        if (!is_in_bounds(w, loads.items[i]))
            return false;
    return has_positive_divisors(w->scope->an, arm);
}

static const Expr *widen_choice(BodyWidener *w, const Expr *e, const Expr *const *parts)
{
    Rewriter *r = &w->widener.base;
    const Expr *condition = rewrite_expr(r, parts[0]);
    const Expr *yes = rewrite_expr(r, parts[1]), *no = rewrite_expr(r, parts[2]);
    const int lanes =
        (int)int_max(condition->dtype.lanes, int_max(yes->dtype.lanes, no->dtype.lanes));
    if (lanes == 1)
        return e;
    yes = expr_spread(r->arena, yes, lanes);
    no = expr_spread(r->arena, no, lanes);
    if (condition->dtype.lanes == 1)
        return expr_if_then_else(r->arena, condition, yes, no);
    w->has_failed |= !is_harmless(w, parts[1], parts[0]) || !is_harmless(w, parts[2], parts[0]);
    return expr_select(r->arena, condition, yes, no);
}

static bool has_vector_form(const Expr *call)
{
    return call->builtin >= BUILTIN_EXP && call->builtin <= BUILTIN_REINTERPRET &&
           call->builtin != BUILTIN_DP4A;
}

/* `ramp op 0`, in lanes that fit one register, since compilers compare a wider vector lane by lane.
 * A base further from 0 than the ramp reaches gives the same answers as one just so far. */
static const Expr *compared_with_zero(BodyWidener *w, Op op, const Expr *ramp, Bounds bounds)
{
    Arena *arena = w->widener.base.arena;
    const int lanes = w->widener.lanes;
    const int64_t reach = llabs(ramp->b->value) * lanes;
    DType dtype = DT_INT32;
    while (!is_for_gpu(w->scope->l) && dtype.bits > 8 &&
           dtype.bits * lanes > w->scope->l->options.vector_bits &&
           reach < 1L << (dtype.bits / 2 - 1))
        dtype.bits /= 2;
    const Expr *base =
        dtype_holds(dtype, bounds.min) && dtype_holds(dtype, bounds.max) &&
                dtype_holds(dtype, -bounds.min)
            ? ramp->a
            : expr_op_int(arena, OP_MAX, expr_op_int(arena, OP_MIN, ramp->a, reach), -reach);
    const Expr *limit =
        expr_convert(arena, dtype, simplify(w->scope->an, expr_negate(arena, base)));
    ramp = expr_ramp_of(arena, expr_int(arena, dtype, 0), expr_int(arena, dtype, ramp->b->value),
                        lanes);
    return expr_binary(arena, op, ramp, expr_spread(arena, limit, lanes));
}

/* A cast or a comparison of an index that moves evenly, in lanes of at most 32 bits; or NULL. The
 * cast of an uneven one is made lane by lane, since vectors of 64 bits lack most operations. */
static const Expr *in_narrow_lanes(BodyWidener *w, const Expr *e)
{
    enum { FAR = 1 << 30, LONGEST_STEP = 1 << 20 };
    Arena *arena = w->widener.base.arena;
    const bool compares = e->kind == EXPR_BINARY && op_is_comparison(e->op);
    if (!(compares || e->kind == EXPR_CAST) || !dtype_equal(e->a->dtype, DT_INT64) ||
        !is_arithmetic(e) || !expr_uses(e, w->lane))
        return NULL;
    const Expr *index = compares ? expr_sub(arena, e->a, e->b) : e->a;
    const Expr *ramp = follows_lane(w, index) ? widen_index(w, index) : index;
    if (ramp->kind != EXPR_RAMP && !compares && e->dtype.bits == 32 && !is_for_gpu(w->scope->l) &&
        !expr_uses_any(e, SLICE(Exprs, w->varying, 1, w->varying.count)))
        return lane_by_lane(w, e);
    if (ramp->kind != EXPR_RAMP || ramp->b->kind != EXPR_INT ||
        llabs(ramp->b->value) > LONGEST_STEP)
        return NULL;
    const Bounds bounds = const_bounds(w->scope->an, index);
    if (compares)
        return compared_with_zero(w, e->op, ramp, bounds);
    if ((bounds.min <= -FAR || bounds.max >= FAR) && !dtype_equal(e->dtype, DT_INT32))
        return NULL;
    ramp = expr_ramp_of(arena, expr_convert(arena, DT_INT32, ramp->a), ramp->b, w->widener.lanes);
    const DType dtype = dtype_with_lanes(e->dtype, w->widener.lanes);
    return dtype_equal(dtype, ramp->dtype) ? ramp : expr_cast(arena, dtype, ramp);
}

static const Expr *widen_expr(Rewriter *r, const Expr *e)
{
    BodyWidener *w = (BodyWidener *)r;
    w->has_failed |= e->dtype.lanes != 1 || e->holds & (HAS_EFFECT | HAS_DATA);
    if (w->has_failed)
        return e;
    if (e->kind == EXPR_LOAD) {
        const Buffer *variable = map_get(&w->variables, e->buffer);
        return variable ? expr_load(r->arena, variable, EXPRS(expr_int(r->arena, DT_INT32, 0)))
                        : expr_load(r->arena, e->buffer, EXPRS(widen_index(w, e->args.items[0])));
    }
    if (e->kind == EXPR_SELECT)
        return widen_choice(w, e, (const Expr *[]){e->a, e->b, e->c});
    if (expr_is_call(e, BUILTIN_IF_THEN_ELSE))
        return widen_choice(w, e, e->args.items);
    if (e->kind == EXPR_LET)
        PUSH(r->arena, w->varying, e->a);
    const Expr *narrow = in_narrow_lanes(w, e), *wide = narrow ? narrow : widener_map(r, e);
    /* The second operand of `and` and `or` is not always evaluated. */
    if (wide->dtype.lanes > 1 && (expr_is_op(e, OP_AND) || expr_is_op(e, OP_OR)))
        w->has_failed |= !is_harmless(w, e->b, e->a);
    w->has_failed |= e->kind == EXPR_CALL && wide->dtype.lanes > 1 && !has_vector_form(e);
    return wide;
}

static const Stmt *widen_store(BodyWidener *w, const Stmt *s)
{
    Rewriter *r = &w->widener.base;
    const Expr *cell = widen_expr(r, expr_load(r->arena, s->store.buffer, s->store.indices));
    const Expr *value = widen_expr(r, s->store.value);
    w->has_failed |= cell->dtype.lanes == 1;
    if (w->has_failed)
        return s;
    Stmt copy = *s;
    copy.store.buffer = cell->buffer;
    copy.store.indices = cell->args;
    copy.store.value = expr_spread(r->arena, value, w->widener.lanes);
    return stmt_new(r->arena, copy);
}

static const Stmt *widen_allocation(BodyWidener *w, const Stmt *s)
{
    Arena *arena = w->widener.base.arena;
    const Buffer *buffer = s->buffer;
    w->has_failed |=
        !expr_is_int(buffer->shape.items[0], 1) || map_get(&w->scope->l->aliased, buffer);
    buffer = local_variable(arena, buffer->name, dtype_with_lanes(buffer->dtype, w->widener.lanes));
    map_put(arena, &w->variables, s->buffer, buffer);
    return stmt_alloc(arena, buffer);
}

static bool is_uniform(BodyWidener *w, const Expr *e)
{
    return widen_expr(&w->widener.base, e)->dtype.lanes == 1;
}

static const Stmt *widen_stmt(Rewriter *r, const Stmt *s)
{
    BodyWidener *w = (BodyWidener *)r;
    if (s->kind == STMT_STORE)
        return widen_store(w, s);
    if (s->kind == STMT_ALLOC)
        return widen_allocation(w, s);
    Stmt copy = *s;
    if (s->kind == STMT_BIND) {
        copy.bind.value = widen_expr(r, s->bind.value);
        copy.bind.var = widener_bind(&w->widener, s->bind.var, copy.bind.value);
        if (copy.bind.var != s->bind.var)
            PUSH(r->arena, w->varying, s->bind.var);
        return stmt_new(r->arena, copy);
    }
    w->has_failed |=
        !(s->kind == STMT_SEQ || (s->kind == STMT_IF && is_uniform(w, s->branch.condition)) ||
          (s->kind == STMT_FOR && s->loop.kind != LOOP_PARALLEL && is_uniform(w, s->loop.min) &&
           is_uniform(w, s->loop.extent)));
    if (w->has_failed)
        return s;
    return stmt_map(r, s->kind == STMT_FOR && s->loop.kind == LOOP_VECTORIZED
                           ? loop_of_kind(r->arena, s, LOOP_SERIAL)
                           : s);
}

/* (x + lane) % m  =>  x % m + lane, and (x + lane) // m  =>  x // m, when the number of lanes
 * divides x and m. The simplifier misses that if x has several terms. */
static const Expr *pull_lane_out(Rewriter *r, const Expr *e)
{
    BodyWidener *w = (BodyWidener *)r;
    const int lanes = w->widener.lanes;
    if (!expr_uses(e, w->lane))
        return e;
    e = expr_map(r, e);
    if (!(expr_is_op(e, OP_FLOORDIV) || expr_is_op(e, OP_FLOORMOD)) || e->holds ||
        !dtype_equal(e->dtype, w->lane->dtype) || e->b->kind != EXPR_INT || e->b->value <= 0 ||
        e->b->value % lanes || !expr_is_int(step_along(analyzer_new(r->arena), e->a, w->lane), 1))
        return e;
    const Expr *first = at_lane(w, e->a, 0), *whole = expr_op(r->arena, e->op, first, e->b);
    if (!can_prove_divisible(w->scope->an, first, expr_int(r->arena, e->dtype, lanes)))
        return e;
    return e->op == OP_FLOORDIV ? whole : expr_add(r->arena, whole, w->lane);
}

const Stmt *widen_body(Scope *scope, const Stmt *body, const Expr *lane, int lanes)
{
    Arena *arena = scope->base.arena;
    BodyWidener w = {{{arena, widen_stmt, widen_expr, NULL}, .lanes = lanes}, scope, .lane = lane};
    const Expr *zero = expr_int(arena, lane->dtype, 0);
    PUSH(arena, w.varying, lane);
    map_put(arena, &w.widener.vectors, lane,
            expr_ramp_of(arena, zero, expr_int(arena, lane->dtype, 1), lanes));
    const int mark = analyzer_mark(scope->an);
    analyzer_bind(scope->an, lane, (Range){zero, expr_int(arena, lane->dtype, lanes)});
    if (is_for_gpu(scope->l)) {
        BodyWidener puller = w;
        puller.widener.base = (Rewriter){arena, .expr = pull_lane_out};
        body = rewrite_stmt(&puller.widener.base, body);
    }
    body = simplify_within(scope, body);
    body = body ? widen_stmt(&w.widener.base, body) : stmt_seq(arena, (Stmts){0});
    analyzer_restore(scope->an, mark);
    return w.has_failed ? NULL : body;
}
