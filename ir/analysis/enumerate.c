#include "ir/analysis/enumerate.h"

#include "ir/query.h"

enum { MAX_ITERATIONS = 20000 };
#define LARGEST_VALUE ((int64_t)1 << 31) /* so that no product overflows */

typedef struct {
    Arena *arena;
    const Access *access;
    Exprs conditions;
    Exprs vars; /* those of the domain, then the symbols */
    int64_t *values;
    int iterations;
    bool gave_up;
    Points points;
} Sweep;

static int64_t value_of(Sweep *s, const Expr *e);

static int64_t give_up(Sweep *s)
{
    s->gave_up = true;
    return 0;
}

static int64_t binary_value(Sweep *s, const Expr *e)
{
    const int64_t a = value_of(s, e->a);
    if ((e->op == OP_AND && !a) || (e->op == OP_OR && a))
        return a;
    const int64_t b = value_of(s, e->b);
    if (e->op == OP_AND || e->op == OP_OR)
        return b;
    if (b && (e->op == OP_DIV || e->op == OP_MOD))
        return e->op == OP_DIV ? a / b : a % b;
    int64_t value;
    return int_apply(e->op, a, b, &value) ? value : give_up(s);
}

static int64_t unchecked_value(Sweep *s, const Expr *e)
{
    switch (e->kind) {
    case EXPR_INT:
        return e->value;
    case EXPR_VAR:
        return s->values[exprs_find(s->vars, e)];
    case EXPR_BINARY:
        return binary_value(s, e);
    case EXPR_NOT:
        return !value_of(s, e->a);
    case EXPR_CAST:
        return value_of(s, e->a);
    case EXPR_SELECT:
        return value_of(s, value_of(s, e->a) ? e->b : e->c);
    default:
        if (expr_is_call(e, BUILTIN_IF_THEN_ELSE))
            return value_of(s, e->args.items[value_of(s, e->args.items[0]) ? 1 : 2]);
        return expr_is_call(e, BUILTIN_LIKELY) ? value_of(s, e->args.items[0]) : give_up(s);
    }
}

static int64_t value_of(Sweep *s, const Expr *e)
{
    if (dtype_is_float(e->dtype) || e->dtype.lanes != 1)
        return give_up(s);
    const int64_t value = unchecked_value(s, e);
    const bool fits = value > -LARGEST_VALUE && value < LARGEST_VALUE &&
                      (dtype_equal(e->dtype, DT_INT32) || dtype_holds(e->dtype, value));
    return fits ? value : give_up(s);
}

static void add_point(Sweep *s)
{
    const Access *access = s->access;
    EACH (i, s->conditions)
        if (!value_of(s, s->conditions.items[i]))
            return;
    int64_t *point = NEW_ARRAY(s->arena, int64_t, access->domain.count + access->indices.count);
    EACH (i, access->domain)
        point[i] = s->values[i];
    EACH (i, access->indices)
        point[access->domain.count + i] = value_of(s, access->indices.items[i]);
    PUSH(s->arena, s->points, point);
}

static void sweep(Sweep *s, int depth)
{
    if (depth == s->access->domain.count) {
        s->gave_up |= ++s->iterations > MAX_ITERATIONS;
        add_point(s);
        return;
    }
    const Range range = s->access->domain.items[depth].range;
    const int64_t start = value_of(s, range.min), end = start + value_of(s, range.extent);
    s->gave_up |=
        end - start > MAX_ITERATIONS || (end <= start && ++s->iterations > MAX_ITERATIONS);
    for (s->values[depth] = start; s->values[depth] < end && !s->gave_up; s->values[depth]++)
        sweep(s, depth + 1);
}

void access_collect_symbols(Arena *arena, const Access *access, Exprs *symbols)
{
    Exprs parts = access_conditions(arena, access), vars = {0};
    PUSH_ALL(arena, parts, access->indices);
    EACH (i, access->domain) {
        PUSH(arena, parts, access->domain.items[i].range.min);
        PUSH(arena, parts, access->domain.items[i].range.extent);
    }
    EACH (i, parts)
        expr_collect_vars(arena, parts.items[i], &vars);
    EACH (i, vars)
        if (domain_find(access->domain, vars.items[i]) < 0 &&
            exprs_find(*symbols, vars.items[i]) < 0)
            PUSH(arena, *symbols, vars.items[i]);
}

static bool is_surely_large(Domain domain)
{
    double iterations = 1;
    EACH (i, domain)
        if (domain.items[i].range.extent->kind == EXPR_INT)
            iterations *= (double)domain.items[i].range.extent->value;
    return iterations > MAX_ITERATIONS;
}

bool access_points(Arena *arena, const Access *access, Exprs symbols, const int64_t *values,
                   Points *points)
{
    if (access->is_opaque || is_surely_large(access->domain))
        return false;
    Sweep s = {arena, access, access_conditions(arena, access),
               .values = NEW_ARRAY(arena, int64_t, access->domain.count + symbols.count)};
    EACH (i, access->domain)
        PUSH(arena, s.vars, access->domain.items[i].var);
    EACH (i, symbols) {
        s.values[s.vars.count] = values[i];
        PUSH(arena, s.vars, symbols.items[i]);
    }
    sweep(&s, 0);
    *points = s.points;
    return !s.gave_up;
}
