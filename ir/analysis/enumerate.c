/* Runs the loops of one access on constants, and gives up early where they are long. */
#include "ir/analysis/enumerate.h"

#include "ir/evaluate.h"
#include "ir/query.h"

enum { MAX_ITERATIONS = 20000 };

typedef struct {
    IntEvaluator base;
    Arena *arena;
    const Access *access;
    Exprs conditions;
    Exprs vars; /* those of the domain, then the symbols */
    int64_t *values;
    int iterations;
    Points points;
} Sweep;

static int64_t var_value(IntEvaluator *evaluator, const Expr *var)
{
    const Sweep *s = (const Sweep *)evaluator;
    return s->values[exprs_find(s->vars, var)];
}

static void add_point(Sweep *s)
{
    const Access *access = s->access;
    EACH (i, s->conditions)
        if (!int_evaluate(&s->base, s->conditions.items[i]))
            return;
    int64_t *point = NEW_ARRAY(s->arena, int64_t, access->domain.count + access->indices.count);
    EACH (i, access->domain)
        point[i] = s->values[i];
    EACH (i, access->indices)
        point[access->domain.count + i] = int_evaluate(&s->base, access->indices.items[i]);
    PUSH(s->arena, s->points, point);
}

static void sweep(Sweep *s, int depth)
{
    if (depth == s->access->domain.count) {
        s->base.failed |= ++s->iterations > MAX_ITERATIONS;
        add_point(s);
        return;
    }
    const Range range = s->access->domain.items[depth].range;
    const int64_t start = int_evaluate(&s->base, range.min),
                  end = start + int_evaluate(&s->base, range.extent);
    s->base.failed |=
        end - start > MAX_ITERATIONS || (end <= start && ++s->iterations > MAX_ITERATIONS);
    for (s->values[depth] = start; s->values[depth] < end && !s->base.failed; s->values[depth]++)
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
    Sweep s = {{var_value, .fuel = INT64_MAX},
               arena,
               access,
               access_conditions(arena, access),
               .values = NEW_ARRAY(arena, int64_t, access->domain.count + symbols.count)};
    EACH (i, access->domain)
        PUSH(arena, s.vars, access->domain.items[i].var);
    EACH (i, symbols) {
        s.values[s.vars.count] = values[i];
        PUSH(arena, s.vars, symbols.items[i]);
    }
    sweep(&s, 0);
    *points = s.points;
    return !s.base.failed;
}
