/* A loop runs in order if it is left by a jump, or is parallel within another. Attributes that mean
 * nothing to a printer go. */
#include "passes/lower/passes.h"

typedef struct {
    Rewriter base;
    bool in_parallel;
} KindSettler;

static const Stmt *settle_stmt(Rewriter *r, const Stmt *s)
{
    KindSettler *k = (KindSettler *)r;
    if (s->kind == STMT_ATTR && !is_marked(s, ATTR_MEMOIZE) && !is_marked(s, ATTR_ATOMIC))
        return rewrite_stmt(r, s->attr.body);
    if (s->kind != STMT_FOR)
        return stmt_map(r, s);
    const bool was_parallel = k->in_parallel, is_parallel = s->loop.kind == LOOP_PARALLEL;
    if (jumps_out(s->loop.body) || (is_parallel && was_parallel))
        s = loop_of_kind(r->arena, s, LOOP_SERIAL);
    k->in_parallel |= s->loop.kind == LOOP_PARALLEL;
    s = stmt_map(r, s);
    k->in_parallel = was_parallel;
    return s;
}

const Stmt *settle_loop_kinds(Lowering *l, const Stmt *body)
{
    KindSettler k = {.base = {l->arena, .stmt = settle_stmt}};
    return settle_stmt(&k.base, body);
}
