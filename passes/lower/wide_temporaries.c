/* A temporary of narrow floats that is only ever widened, and whose cells are read many times, is
 * held in float32. So a packed panel is widened once, and not at each multiplication. */
#include "passes/lower/passes.h"

typedef struct {
    const Buffer *wide;
    int outer_loops; /* around its allocation */
    bool is_reread;
    bool stays_narrow;
} Temporary;

typedef struct {
    Visitor base;
    Lowering *l;
    Map temporaries; /* by buffer */
    Exprs loop_vars;
    const Buffer *stored; /* by the statement at hand */
} Survey;

static bool is_widened_load(const Expr *e)
{
    return e->kind == EXPR_CAST && e->a->kind == EXPR_LOAD &&
           dtype_equal(dtype_with_lanes(e->dtype, 1), DT_FLOAT32);
}

static void survey_expr(Visitor *v, const Expr *e)
{
    Survey *s = (Survey *)v;
    if (!(e->holds & HAS_LOAD))
        return;
    const Expr *inner = is_widened_load(e) ? e->a : e;
    Temporary *t = inner->kind == EXPR_LOAD ? map_get(&s->temporaries, inner->buffer) : NULL;
    if (t) {
        /* An update widens as often either way, and may be atomic. */
        t->stays_narrow |= inner == e || inner->buffer == s->stored;
        for (int i = t->outer_loops; i < s->loop_vars.count; i++)
            t->is_reread |= !expr_uses(inner, s->loop_vars.items[i]);
    }
    expr_walk(v, inner);
}

static void survey_stmt(Visitor *v, const Stmt *stmt)
{
    Survey *s = (Survey *)v;
    Arena *arena = s->l->arena;
    const int depth = s->loop_vars.count;
    if (stmt->kind == STMT_ALLOC && dtype_is_narrow_float(stmt->buffer->dtype) &&
        !map_get(&s->l->aliased, stmt->buffer)) {
        Buffer fields = *stmt->buffer;
        fields.dtype = dtype_with_lanes(DT_FLOAT32, fields.dtype.lanes);
        Temporary *t = NEW(arena, Temporary);
        *t = (Temporary){buffer_new(arena, fields), .outer_loops = depth};
        map_put(arena, &s->temporaries, stmt->buffer, t);
    }
    if (stmt->kind == STMT_FOR)
        PUSH(arena, s->loop_vars, stmt->loop.var);
    s->stored = stmt->kind == STMT_STORE ? stmt->store.buffer : NULL;
    stmt_walk(v, stmt);
    TRUNCATE(s->loop_vars, depth);
}

typedef struct {
    Rewriter base;
    Map temporaries;
} TemporaryWidener;

static const Buffer *wide_buffer(const Rewriter *r, const Buffer *buffer)
{
    const Temporary *t = map_get(&((const TemporaryWidener *)r)->temporaries, buffer);
    return t && t->is_reread && !t->stays_narrow ? t->wide : NULL;
}

static const Expr *widen_expr(Rewriter *r, const Expr *e)
{
    const Buffer *wide = is_widened_load(e) ? wide_buffer(r, e->a->buffer) : NULL;
    return wide                  ? expr_load(r->arena, wide, exprs_map(r, e->a->args))
           : e->holds & HAS_LOAD ? expr_map(r, e)
                                 : e;
}

static const Stmt *widen_stmt(Rewriter *r, const Stmt *s)
{
    s = stmt_map(r, s);
    if (s->kind == STMT_ALLOC && wide_buffer(r, s->buffer))
        return stmt_alloc(r->arena, wide_buffer(r, s->buffer));
    if (s->kind != STMT_STORE || !wide_buffer(r, s->store.buffer))
        return s;
    const Expr *value = s->store.value;
    return stmt_store(r->arena, wide_buffer(r, s->store.buffer), s->store.indices,
                      expr_cast(r->arena, dtype_with_lanes(DT_FLOAT32, value->dtype.lanes), value));
}

const Stmt *widen_temporaries(Lowering *l, const Stmt *body)
{
    Survey survey = {{survey_stmt, survey_expr}, .l = l};
    survey_stmt(&survey.base, body);
    TemporaryWidener widener = {{l->arena, widen_stmt, widen_expr, NULL}, survey.temporaries};
    return survey.temporaries.count ? widen_stmt(&widener.base, body) : body;
}
