/* Marks the loops that get `#pragma unroll`: those that ask for it, and those within
 * pragma_auto_unroll_max_step. Parallel loops run in order, and all annotations of loops go. */
#include "passes/lower/gpu/gpu.h"

enum { MOST_STEPS = 4096, TOO_MANY = MOST_STEPS + 1 };

typedef struct {
    Rewriter base;
    int64_t allowed; /* by the pragma in force */
    int64_t steps;   /* the statements that one thread runs, in the body at hand so far */
} UnrollMarker;

static const Stmt *mark_loop(UnrollMarker *m, const Stmt *s)
{
    Arena *arena = m->base.arena;
    const UnrollMarker outer = *m;
    attr_as_int(attrs_find(s->annotations, "pragma_auto_unroll_max_step"), &m->allowed);
    m->steps = 0;
    s = stmt_with_annotations(arena, stmt_map(&m->base, s), (Attrs){0});
    const LoopKind kind = s->loop.kind;
    const Expr *extent = s->loop.extent;
    const int64_t trips = is_launch_loop(s) || kind == LOOP_VECTORIZED ? 1
                          : extent->kind == EXPR_INT ? int_min(int_max(extent->value, 0), TOO_MANY)
                                                     : TOO_MANY;
    int64_t steps = int_min(trips * m->steps, TOO_MANY);
    if (kind != LOOP_THREAD && kind != LOOP_VECTORIZED) {
        const bool unrolls = kind == LOOP_UNROLLED ? trips * (m->steps % TOO_MANY) <= MOST_STEPS &&
                                                         trips <= MOST_STEPS
                                                   : steps <= int_min(m->allowed, MOST_STEPS);
        s = loop_of_kind(arena, s, unrolls ? LOOP_UNROLLED : LOOP_SERIAL);
        steps = unrolls || trips == 1 ? steps : TOO_MANY;
    }
    m->allowed = outer.allowed;
    m->steps = int_min(outer.steps + steps, TOO_MANY);
    return s;
}

static const Stmt *mark_stmt(Rewriter *r, const Stmt *s)
{
    UnrollMarker *m = (UnrollMarker *)r;
    if (s->kind == STMT_FOR)
        return mark_loop(m, s);
    m->steps =
        s->kind == STMT_WHILE
            ? TOO_MANY
            : int_min(m->steps + (s->kind == STMT_STORE || s->kind == STMT_EVALUATE), TOO_MANY);
    return stmt_map(r, s);
}

const Stmt *mark_unrolled(Lowering *l, const Stmt *body)
{
    return mark_stmt(&(UnrollMarker){.base = {l->arena, .stmt = mark_stmt}}.base, body);
}
