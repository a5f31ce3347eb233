/* OpenMP moves a parallel loop into a function whose pointers are no longer `restrict`, so that
 * compilers repeat every load after every store. In the innermost loops there, a load that does not
 * change is made before the loop, and a gather that repeats once in each iteration. */
#include "passes/lower/passes.h"

enum { MOST_HOISTED = 12 }; /* more would not stay in registers */

typedef struct {
    Exprs invariant, repeated;
} Survey;

static bool is_gather(const Expr *load)
{
    const Expr *index = load->args.items[0];
    return index->dtype.lanes > 1 && !(index->kind == EXPR_RAMP && expr_is_int(index->b, 1));
}

static Survey survey_loop(Lowering *l, const Loop *loop)
{
    const Exprs loads = steady_loads(l->arena, loop->body);
    const Exprs bound = stmt_defined_vars(l->arena, loop->body);
    Survey survey = {0};
    Map counts = {0};
    EACH (i, loads) {
        const Expr *e = loads.items[i];
        if (e->args.count != 1 || e->args.items[0]->holds & HAS_LOAD || e->buffer->data ||
            !func_has_param(&l->func, e->buffer) || map_get(&l->aliased, e->buffer) ||
            expr_uses_any(e, bound))
            continue;
        int *count = map_get(&counts, e);
        if (!count)
            map_put(l->arena, &counts, e, count = NEW(l->arena, int));
        const bool is_invariant = !expr_uses(e, loop->var);
        ++*count;
        if (is_invariant && *count == 1)
            PUSH(l->arena, survey.invariant, e);
        else if (!is_invariant && *count == 2 && is_gather(e))
            PUSH(l->arena, survey.repeated, e);
    }
    return survey;
}

static Stmts bind_loads(Arena *arena, Exprs loads, Exprs *variables)
{
    Stmts binds = {0};
    EACH (i, loads) {
        const Expr *load = loads.items[i];
        const Expr *variable =
            expr_var(arena, text_concat(arena, load->buffer->name, "_value"), load->dtype);
        PUSH(arena, *variables, variable);
        PUSH(arena, binds, stmt_bind(arena, variable, load));
    }
    return binds;
}

static bool is_not_straight(const Stmt *s)
{
    return s->kind != STMT_SEQ && s->kind != STMT_STORE && s->kind != STMT_ALLOC &&
           s->kind != STMT_BIND;
}

static const Stmt *share_in_loop(Lowering *l, const Stmt *s)
{
    Arena *arena = l->arena;
    Survey survey = survey_loop(l, &s->loop);
    if (survey.invariant.count > MOST_HOISTED || s->loop.extent->kind != EXPR_INT ||
        s->loop.extent->value < 2)
        survey.invariant.count = 0;
    if (!survey.invariant.count && !survey.repeated.count)
        return s;
    Exprs loads = survey.invariant, variables = {0};
    Stmts before = bind_loads(arena, survey.invariant, &variables);
    Stmts inside = bind_loads(arena, survey.repeated, &variables);
    PUSH_ALL(arena, loads, survey.repeated);
    PUSH(arena, inside, stmt_replace_exprs(arena, s->loop.body, loads, variables));
    PUSH(arena, before, loop_over(arena, s, loop_range(s), stmt_seq(arena, inside)));
    return stmt_seq(arena, before);
}

typedef struct {
    Rewriter base;
    Lowering *l;
    bool in_parallel;
} Sharer;

static const Stmt *share_stmt(Rewriter *r, const Stmt *s)
{
    Sharer *sharer = (Sharer *)r;
    const bool was_parallel = sharer->in_parallel;
    if (was_parallel && s->kind == STMT_FOR && !(s->holds & (HAS_EFFECT | HAS_DATA)) &&
        !stmt_has(s->loop.body, is_not_straight, NULL))
        return share_in_loop(sharer->l, s);
    sharer->in_parallel |= s->kind == STMT_FOR && s->loop.kind == LOOP_PARALLEL;
    s = stmt_map(r, s);
    sharer->in_parallel = was_parallel;
    return s;
}

const Stmt *share_loads(Lowering *l, const Stmt *body)
{
    Sharer sharer = {{l->arena, .stmt = share_stmt}, l, false};
    return share_stmt(&sharer.base, body);
}
