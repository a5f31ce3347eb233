/* A loop whose extent varies counts with the mean of its bounds. */
#include "ir/analysis/operations.h"

#include "ir/arith/analyzer.h"
#include "ir/copy.h"
#include "ir/visit.h"

#include <math.h>

typedef struct {
    Visitor base;
    Analyzer *an;
    double trips, total;
} Counter;

static void count_in_expr(Visitor *v, const Expr *e)
{
    Counter *c = (Counter *)v;
    const bool is_arithmetic =
        (e->kind == EXPR_BINARY && e->op <= OP_MAX) ||
        (e->kind == EXPR_CALL && e->builtin >= BUILTIN_EXP && e->builtin <= BUILTIN_FMA);
    if (is_arithmetic && (dtype_is_float(e->dtype) || e->holds & HAS_LOAD))
        c->total += c->trips * e->dtype.lanes * (1 + expr_is_call(e, BUILTIN_FMA));
    if (e->kind != EXPR_LOAD)
        expr_walk(v, e);
}

static void count_in_stmt(Visitor *v, const Stmt *s)
{
    Counter *c = (Counter *)v;
    const double trips = c->trips;
    const int mark = analyzer_mark(c->an);
    if (s->kind == STMT_FOR || s->kind == STMT_LAUNCH) {
        const Expr *extent = s->loop.step
                                 ? expr_ceildiv(analyzer_arena(c->an), s->loop.extent, s->loop.step)
                                 : s->loop.extent;
        const Bounds bounds = const_bounds(c->an, extent);
        c->trips *= expr_reads_memory(extent) || bounds.max >= INT32_MAX
                        ? NAN
                        : (fmax((double)bounds.min, 0) + fmax((double)bounds.max, 0)) / 2;
        analyzer_bind(c->an, s->loop.var, loop_range(s));
    }
    c->trips = s->kind == STMT_WHILE ? NAN : c->trips;
    stmt_walk(v, s);
    analyzer_restore(c->an, mark);
    c->trips = trips;
}

double count_operations(Arena *arena, const Func *func, const Subst *sizes)
{
    Counter c = {{count_in_stmt, count_in_expr}, analyzer_new(arena), .trips = 1};
    count_in_stmt(&c.base, func_copy(arena, func, sizes)->body);
    return c.total;
}
