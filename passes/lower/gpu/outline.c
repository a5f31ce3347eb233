/* Each outermost nest of threads becomes a kernel, and so does each run of statements between
 * them, for one thread. The host keeps the control flow and the definitions around them.
 *
 * A thread that fails an assertion leaves its number in a cell, which the host reads after the
 * kernel; it skips what follows the assertion in its own sequence. */
#include "passes/lower/gpu/gpu.h"

typedef struct {
    Rewriter base;
    Lowering *l;
    const Expr *failure; /* the cell, once there is an assertion */
    Stmts checks;        /* for the host */
} AssertionMover;

static const Stmt *move_assertion(AssertionMover *m, const Stmt *s, const Stmt *rest)
{
    Arena *arena = m->base.arena;
    if (!m->failure) {
        const Buffer *cell = buffer_new(
            arena, (Buffer){"failure", DT_INT32, .shape = EXPRS(expr_int(arena, DT_INT64, 1))});
        m->failure = expr_load(arena, cell, EXPRS(expr_int(arena, DT_INT64, 0)));
    }
    const Expr *number = expr_int(arena, DT_INT32, m->checks.count + 1);
    Stmt check = *s;
    check.assertion.condition = expr_op(arena, OP_NE, m->failure, number);
    PUSH(arena, m->checks, stmt_new(arena, check));
    return stmt_if(arena, expr_not(arena, s->assertion.condition),
                   stmt_assign(arena, m->failure, number), rewrite_stmt(&m->base, rest));
}

/* Also drops the hints and the attributes that mean nothing here. */
static const Stmt *prepare_stmt(Rewriter *r, const Stmt *s)
{
    AssertionMover *m = (AssertionMover *)r;
    if (s->kind == STMT_ASSERT)
        return move_assertion(m, s, NULL);
    if (s->kind == STMT_EVALUATE && expr_is_prefetch(s->value))
        return NULL;
    if (is_launch_loop(s) && jumps_out(s->loop.body))
        lowering_fail(m->l, s, "a jump leaves this loop, whose iterations are threads");
    if (s->kind == STMT_ATTR && !is_marked(s, ATTR_ATOMIC) && !is_marked(s, ATTR_REDUCTION) &&
        !is_marked(s, "reduce_scope"))
        return rewrite_stmt(r, s->attr.body);
    const Stmts parts = s->kind == STMT_SEQ ? stmt_parts(r->arena, s) : (Stmts){0};
    for (int i = 0; i + 1 < parts.count; i++)
        if (parts.items[i]->kind == STMT_ASSERT) {
            const Stmt *before =
                i ? rewrite_stmt(r, stmt_seq(r->arena, SLICE(Stmts, parts, 0, i))) : NULL;
            const Stmt *rest = stmt_seq(r->arena, SLICE(Stmts, parts, i + 1, parts.count));
            return stmt_seq(r->arena, STMTS(before, move_assertion(m, parts.items[i], rest)));
        }
    return stmt_map(r, s);
}

static const Stmt *kernel_of(Lowering *l, Stmts parts)
{
    Arena *arena = l->arena;
    if (!parts.count)
        return NULL;
    AssertionMover m = {{arena, .stmt = prepare_stmt}, .l = l};
    const Stmt *first = parts.items[0], *body = prepare_stmt(&m.base, stmt_seq(arena, parts));
    const Stmt *kernel = kernel_new(arena, first, &(Launch){.body = body});
    if (!m.failure)
        return kernel;
    const Stmt *reset = stmt_assign(arena, m.failure, expr_int(arena, DT_INT32, 0));
    return stmt_seq(arena, STMTS(stmt_alloc(arena, m.failure->buffer),
                                 kernel_new(arena, first, &(Launch){.body = reset}), kernel,
                                 stmt_seq(arena, m.checks)));
}

static bool calls_function(const Expr *e)
{
    return expr_is_call(e, BUILTIN_FUNCTION);
}

static bool needs_host(const Stmt *s)
{
    return jumps_out(s) ||
           stmt_has(s, is_launch_loop, s->holds & HAS_EFFECT ? calls_function : NULL);
}

typedef struct {
    Rewriter base;
    Lowering *l;
} Outliner;

/* A definition stays on the host if a later kernel may need it. */
static const Stmt *outline_sequence(Outliner *o, Stmts parts)
{
    Arena *arena = o->base.arena;
    int last_on_host = parts.count - 1;
    while (last_on_host >= 0 && !needs_host(parts.items[last_on_host]))
        last_on_host--;
    Stmts outlined = {0}, run = {0};
    EACH (i, parts) {
        const Stmt *s = parts.items[i];
        const bool opens = s->kind == STMT_ALLOC || s->kind == STMT_ASSERT;
        const bool stays = opens || s->kind == STMT_BIND || s->kind == STMT_DECL;
        if (i > last_on_host ? run.count || !opens : !stays && !needs_host(s)) {
            PUSH(arena, run, s);
            continue;
        }
        PUSH(arena, outlined, kernel_of(o->l, run));
        run = (Stmts){0};
        if (is_launch_loop(s))
            s = kernel_of(o->l, STMTS(s));
        else if (s->kind == STMT_ATTR)
            s = rewrite_stmt(&o->base, s->attr.body);
        else
            s = stmt_map(&o->base, s);
        if (s && s->kind == STMT_FOR) {
            Loop loop = {s->loop.var, s->loop.min, s->loop.extent, .body = s->loop.body};
            s = stmt_with_loop(arena, s, loop);
        }
        PUSH(arena, outlined, s);
    }
    PUSH(arena, outlined, kernel_of(o->l, run));
    return stmt_seq(arena, outlined);
}

static const Stmt *outline_stmt(Rewriter *r, const Stmt *s)
{
    return outline_sequence((Outliner *)r, stmt_parts(r->arena, s));
}

const Stmt *outline_kernels(Lowering *l, const Stmt *body)
{
    return outline_stmt(&(Outliner){{l->arena, .stmt = outline_stmt}, l}.base, body);
}
