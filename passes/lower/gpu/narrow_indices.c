/* A GPU needs several instructions for one of 64 bits. So each counter and each part of an index
 * whose range is known to fit is computed in 32. */
#include "passes/lower/gpu/gpu.h"

#include <math.h>

/* An int64 expression, which is an int32 one by now if its range fits. */
typedef struct {
    const Expr *e;
    double min, max;
} Ranged;

typedef struct {
    Rewriter base;
    Map counters; /* loop variable -> Ranged */
    Map views;    /* declared anew, since their addresses may use counters */
} Narrower;

static const double widest = 0x1p63;

static bool fits(double min, double max)
{
    return min > INT32_MIN && max <= INT32_MAX;
}

static bool is_narrow(Ranged r)
{
    return r.e->dtype.bits == 32;
}

/* The range of `a op b`; too wide to fit if there is no rule for it. */
static Ranged range_of(Op op, Ranged a, Ranged b)
{
    const double size = fmax(fabs(a.min), fabs(a.max)) + 1,
                 divisor = fmax(fabs(b.min), fabs(b.max));
    switch (op) {
    case OP_ADD:
        return (Ranged){NULL, a.min + b.min, a.max + b.max};
    case OP_SUB:
        return (Ranged){NULL, a.min - b.max, a.max - b.min};
    case OP_MUL: {
        const double ends[] = {a.min * b.min, a.min * b.max, a.max * b.min, a.max * b.max};
        return (Ranged){NULL, fmin(fmin(ends[0], ends[1]), fmin(ends[2], ends[3])),
                        fmax(fmax(ends[0], ends[1]), fmax(ends[2], ends[3]))};
    }
    case OP_DIV:
    case OP_FLOORDIV:
        return a.min >= 0 && b.min >= 1 && a.max < 0x1p52 ? (Ranged){NULL, 0, floor(a.max / b.min)}
                                                          : (Ranged){NULL, -size, size};
    case OP_MOD:
    case OP_FLOORMOD:
        return (Ranged){NULL, b.min >= 0 && (a.min >= 0 || op == OP_FLOORMOD) ? 0 : -divisor,
                        fmax(divisor - 1, 0)};
    case OP_MIN:
        return (Ranged){NULL, fmin(a.min, b.min), fmin(a.max, b.max)};
    case OP_MAX:
        return (Ranged){NULL, fmax(a.min, b.min), fmax(a.max, b.max)};
    default:
        return (Ranged){NULL, -widest, widest};
    }
}

static const Expr *as_type(Arena *arena, DType dtype, Ranged r)
{
    const bool was_cut =
        is_narrow(r) && r.e->kind == EXPR_CAST && dtype_equal(r.e->a->dtype, dtype);
    return was_cut ? r.e->a : expr_convert(arena, dtype, r.e);
}

static const Expr *in_one_width(Arena *arena, Op op, Ranged a, Ranged b, bool result_fits)
{
    const DType dtype = is_narrow(a) && is_narrow(b) && result_fits ? DT_INT32 : DT_INT64;
    return expr_binary(arena, op, as_type(arena, dtype, a), as_type(arena, dtype, b));
}

static Ranged combined(Arena *arena, Op op, Ranged a, Ranged b)
{
    Ranged r = range_of(op, a, b);
    r = (Ranged){in_one_width(arena, op, a, b, fits(r.min, r.max)), fmax(r.min, -widest),
                 fmin(r.max, widest)};
    r.e = fits(r.min, r.max) ? expr_convert(arena, DT_INT32, r.e) : r.e;
    return r;
}

static Ranged narrow(Narrower *n, const Expr *e);

/* Adds the terms of `e` to two sums, of which the first stays narrow. Either may be empty. */
static void add_terms(Narrower *n, const Expr *e, Ranged sums[2])
{
    if (expr_is_op(e, OP_ADD)) {
        add_terms(n, e->a, sums);
        e = e->b;
    }
    const Ranged term = narrow(n, e), both = range_of(OP_ADD, sums[0], term);
    Ranged *sum = &sums[!is_narrow(term) || !fits(both.min, both.max)];
    *sum = sum->e ? combined(n->base.arena, OP_ADD, *sum, term) : term;
}

static Ranged narrow(Narrower *n, const Expr *e)
{
    Arena *arena = n->base.arena;
    const Ranged *counter = e->kind == EXPR_VAR ? map_get(&n->counters, e) : NULL;
    if (counter)
        return *counter;
    if (expr_is_op(e, OP_ADD)) {
        Ranged sums[2] = {{0}};
        add_terms(n, e, sums);
        return sums[0].e && sums[1].e ? combined(arena, OP_ADD, sums[1], sums[0])
                                      : sums[!sums[0].e];
    }
    if (e->kind == EXPR_BINARY) {
        const Ranged a = narrow(n, e->a);
        return combined(arena, e->op, a, narrow(n, e->b));
    }
    Ranged r = {e->kind == EXPR_LOAD ? rewrite_expr(&n->base, e) : expr_map(&n->base, e), -widest,
                widest};
    if (e->kind == EXPR_INT)
        r.min = r.max = (double)e->value;
    else if (e->kind == EXPR_CAST && dtype_is_integer(e->a->dtype) && e->a->dtype.bits <= 32)
        r = (Ranged){r.e, -ldexp(1, e->a->dtype.bits), ldexp(1, e->a->dtype.bits)};
    r.e = fits(r.min, r.max) ? expr_convert(arena, DT_INT32, r.e) : r.e;
    return r;
}

static bool is_wide(const Expr *e)
{
    return dtype_equal(e->dtype, DT_INT64);
}

static const Expr *narrow_index(Narrower *n, const Expr *e)
{
    if (e->kind != EXPR_RAMP)
        return is_wide(e) ? narrow(n, e).e : rewrite_expr(&n->base, e);
    const Expr *base = narrow_index(n, e->a);
    return expr_ramp(n->base.arena, base, expr_convert(n->base.arena, base->dtype, e->b), e->c);
}

static const Buffer *current_view(Rewriter *r, const Buffer *buffer)
{
    const Buffer *other = map_get(&((Narrower *)r)->views, buffer);
    return other ? other : buffer;
}

static const Expr *narrow_expr(Rewriter *r, const Expr *e)
{
    Narrower *n = (Narrower *)r;
    if (e->kind == EXPR_LOAD)
        return expr_load(r->arena, current_view(r, e->buffer),
                         EXPRS(narrow_index(n, e->args.items[0])));
    if (e->kind == EXPR_BINARY && op_is_comparison(e->op) && is_wide(e->a))
        return in_one_width(r->arena, e->op, narrow(n, e->a), narrow(n, e->b), true);
    if (e->kind == EXPR_CAST && is_wide(e->a))
        return expr_convert(r->arena, e->dtype, narrow(n, e->a).e);
    return is_wide(e) ? as_type(r->arena, DT_INT64, narrow(n, e)) : expr_map(r, e);
}

/* No device has more blocks on an axis than fit, nor threads than `most_threads`. */
static const Stmt *narrow_loop(Narrower *n, const Stmt *s)
{
    static const double most_threads = 1 << 16;
    Arena *arena = n->base.arena;
    Loop loop = s->loop;
    const bool names_end = expr_is_op(loop.extent, OP_SUB) && loop.extent->b == loop.min;
    const Ranged start = narrow(n, loop.min), count = narrow(n, loop.extent);
    const Ranged end = names_end ? narrow(n, loop.extent->a) : range_of(OP_ADD, start, count);
    const double limit = is_thread_axis(loop.axis) ? most_threads
                         : loop.axis               ? INT32_MAX
                                                   : 2 * widest;
    Ranged counter = {NULL, start.min, fmin(end.max, limit) - 1};
    const DType dtype =
        is_narrow(start) && fits(counter.min, counter.max + 1) ? DT_INT32 : DT_INT64;
    counter.e = loop.var = expr_var(arena, loop.var->name, dtype);
    map_put(arena, &n->counters, s->loop.var, arena_copy(arena, &counter, sizeof counter));
    loop.min = expr_convert(arena, dtype, start.e);
    loop.extent = names_end && dtype_equal(end.e->dtype, dtype)
                      ? expr_binary(arena, OP_SUB, end.e, loop.min)
                      : count.e;
    loop.body = rewrite_stmt(&n->base, loop.body);
    return stmt_with_loop(arena, s, loop);
}

static const Stmt *narrow_stmt(Rewriter *r, const Stmt *s)
{
    Narrower *n = (Narrower *)r;
    if (s->kind == STMT_FOR && is_wide(s->loop.var))
        return narrow_loop(n, s);
    if (s->kind == STMT_DECL) {
        Buffer fields = *s->buffer;
        fields.data = narrow_expr(r, fields.data);
        map_put(r->arena, &n->views, s->buffer, buffer_new(r->arena, fields));
    }
    if (s->kind != STMT_STORE)
        return stmt_map(r, s);
    Stmt copy = *s;
    copy.store.buffer = current_view(r, s->store.buffer);
    copy.store.indices = (Exprs){0};
    PUSH(r->arena, copy.store.indices, narrow_index(n, s->store.indices.items[0]));
    copy.store.value = narrow_expr(r, s->store.value);
    return stmt_new(r->arena, copy);
}

static const Stmt *narrow_kernel(Lowering *l, const Stmt *kernel)
{
    Narrower n = {.base = {l->arena, narrow_stmt, narrow_expr, current_view}};
    return narrow_stmt(&n.base, kernel);
}

const Stmt *narrow_indices(Lowering *l, const Stmt *body)
{
    return map_kernels(l, body, narrow_kernel);
}
