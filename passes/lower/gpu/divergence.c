/* A value diverges if it depends on the thread's number, or was chosen by a condition that does.
 * Memory that threads share holds the same for all of them. */
#include "passes/lower/gpu/gpu.h"

typedef struct {
    Visitor base;
    const Divergence *d;
    bool found;
} DivergenceSearch;

static void search_expr(Visitor *v, const Expr *e)
{
    DivergenceSearch *search = (DivergenceSearch *)v;
    const void *key = e->kind == EXPR_LOAD ? (const void *)storage_buffer(e->buffer) : e;
    if (e->kind == EXPR_LOAD || e->kind == EXPR_VAR)
        search->found |= map_get(&search->d->varying, key) != NULL;
    if (!search->found && e->mentions)
        expr_walk(v, e);
}

bool diverges(const Divergence *d, const Expr *e)
{
    DivergenceSearch search = {{.expr = search_expr}, d, e->holds & HAS_EFFECT};
    search_expr(&search.base, e);
    return search.found;
}

typedef struct {
    Visitor base;
    Arena *arena;
    Divergence d;
    bool is_divergent; /* the control flow to the node */
    bool is_split;     /* the same, counting only from the start of `loop` */
    const Stmt *loop;
} Propagation;

static void taint(Propagation *p, const void *key, bool is_tainted)
{
    if (is_tainted)
        map_put(p->arena, &p->d.varying, key, key);
}

static void taint_memory(Propagation *p, const Buffer *buffer, bool is_tainted)
{
    taint(p, storage_buffer(buffer), is_tainted && is_private(buffer));
}

/* A call may store anything in what it can reach. */
static void propagate_expr(Visitor *v, const Expr *e)
{
    Propagation *p = (Propagation *)v;
    const Buffer *target = pointer_target(e);
    if (target)
        taint_memory(p, target, true);
    if (e->holds & HAS_EFFECT)
        expr_walk(v, e);
}

static void propagate(Visitor *v, const Stmt *s)
{
    Propagation *p = (Propagation *)v;
    const Divergence *d = &p->d;
    const Propagation outer = *p;
    bool splits = false;
    if (s->kind == STMT_STORE) {
        bool varies = p->is_divergent || diverges(d, s->store.value);
        EACH (i, s->store.indices)
            varies |= diverges(d, s->store.indices.items[i]);
        taint_memory(p, s->store.buffer, varies);
    } else if (s->kind == STMT_BIND) {
        /* See `reconverge`: a thread that would not get here binds 0. */
        taint(p, s->bind.var,
              diverges(d, s->bind.value) || (p->is_divergent && s->bind.value->holds));
    } else if (s->kind == STMT_FOR) {
        taint(p, s->loop.var, diverges(d, s->loop.min));
        splits = diverges(d, s->loop.min) || diverges(d, s->loop.extent);
    } else if (s->kind == STMT_IF || s->kind == STMT_WHILE) {
        splits = diverges(d, s->branch.condition);
    } else if (s->kind == STMT_BREAK || s->kind == STMT_CONTINUE) {
        taint(p, p->loop, p->is_split);
    }
    const Exprs totals = is_allreduce(s) ? allreduce_of(s).cells : (Exprs){0};
    EACH (i, totals)
        taint_memory(p, totals.items[i]->buffer, true);
    for (int i = 0; s->kind == STMT_BLOCK && i < s->block->matches.count; i++)
        taint_memory(p, s->block->matches.items[i].source.buffer, true);
    const bool is_loop = s->kind == STMT_FOR || s->kind == STMT_WHILE;
    p->is_divergent |= splits || (is_loop && map_get(&d->varying, s));
    p->is_split = !is_loop && (p->is_split || splits);
    p->loop = is_loop ? s : p->loop;
    stmt_walk(v, s);
    p->is_divergent = outer.is_divergent;
    p->is_split = outer.is_split;
    p->loop = outer.loop;
}

Divergence divergence_of(Arena *arena, const Launch *launch)
{
    Propagation p = {{propagate, propagate_expr}, .arena = arena};
    for (ThreadAxis axis = THREAD_X; axis <= THREAD_Z; axis++)
        taint(&p, launch->vars[axis], launch->vars[axis] != NULL);
    for (uint32_t known = 0; known != p.d.varying.count;) {
        known = p.d.varying.count;
        propagate(&p.base, launch->body);
    }
    return p.d;
}
