/* The estimate counts operations on data, and takes all but the calls to run in vectors. */
#include "targets/scalar_calls.h"

#include "ir/visit.h"
#include "targets/approximations.h"

enum {
    GUESSED_TRIPS = 256,
    CALL_COST = 150,     /* in operations on one lane of a vector */
    FEWEST_CALLS = 1000, /* fewer take no time worth a remark */
};

typedef struct {
    Visitor base;
    double trips, calls, operations;
    const Stmt *stmt;
    /* The call that runs most often. */
    const Expr *busiest;
    const Stmt *busiest_stmt;
    double busiest_trips;
} Costs;

static bool is_library_call(const Expr *e)
{
    static const Builtin instructions[] = {
        BUILTIN_SQRT,      BUILTIN_RSQRT, BUILTIN_FLOOR,    BUILTIN_CEIL,     BUILTIN_TRUNC,
        BUILTIN_NEARBYINT, BUILTIN_ROUND, BUILTIN_POPCOUNT, BUILTIN_COPYSIGN, BUILTIN_FABS};
    if (e->kind != EXPR_CALL || e->builtin < BUILTIN_EXP || e->builtin >= BUILTIN_FMA)
        return false;
    for (int i = 0; i < COUNT_OF(instructions); i++)
        if (e->builtin == instructions[i])
            return false;
    return !is_power(e, 2); /* LLVM multiplies that out */
}

static void count_in_expr(Visitor *v, const Expr *e)
{
    Costs *c = (Costs *)v;
    const double trips = c->trips * e->dtype.lanes;
    if (is_library_call(e)) {
        c->calls += trips;
        if (trips > c->busiest_trips) {
            c->busiest = e;
            c->busiest_stmt = c->stmt;
            c->busiest_trips = trips;
        }
    } else if (e->kind == EXPR_BINARY && e->holds & HAS_LOAD) {
        c->operations += trips;
    }
    if (e->kind != EXPR_LOAD)
        expr_walk(v, e);
}

static void count_in_stmt(Visitor *v, const Stmt *s)
{
    Costs *c = (Costs *)v;
    const double trips = c->trips;
    if (s->kind == STMT_FOR)
        c->trips *=
            s->loop.extent->kind == EXPR_INT ? (double)s->loop.extent->value : GUESSED_TRIPS;
    c->stmt = s;
    stmt_walk(v, s);
    c->trips = trips;
}

ScalarCalls find_scalar_calls(Arena *arena, const Func *func, const Target *target)
{
    Costs c = {{count_in_stmt, count_in_expr}, .trips = 1};
    if (target && target_has_key(target, "cpu") && func->body->holds & HAS_CALL)
        count_in_stmt(&c.base, func->body);
    if (c.calls < FEWEST_CALLS || c.calls * CALL_COST * 2 < c.operations)
        return (ScalarCalls){0};
    const char *advice = can_approximate(c.busiest_stmt, c.busiest)
                             ? " where TVM builds it; --fast-math puts them in vectors"
                             : "";
    return (ScalarCalls){arena_printf(arena, "scalar calls of %s bound the kernel's time%s",
                                      builtins[c.busiest->builtin].name, advice),
                         c.busiest_stmt};
}
