/* Writes out the loops that are marked, and those within pragma_auto_unroll_max_step. A loop that
 * would grow past a limit stays one. */
#include "passes/lower/passes.h"

enum { MOST_NODES = 50000 };

typedef struct {
    Scope scope;
    int64_t most_steps;
} Unroller;

static bool is_loop(const Stmt *s)
{
    return s->kind == STMT_FOR || s->kind == STMT_WHILE;
}

static bool should_unroll(const Unroller *u, const Stmt *s, int64_t most_steps)
{
    const Stmt *body = s->loop.body;
    if (s->loop.extent->kind != EXPR_INT ||
        s->loop.extent->value > MOST_NODES / (int64_t)body->size)
        return false;
    return s->loop.kind == LOOP_UNROLLED ||
           (s->loop.kind == LOOP_SERIAL && most_steps > 0 && !stmt_has(body, is_loop, NULL) &&
            !jumps_out(body) &&
            s->loop.extent->value * stmt_stores(u->scope.base.arena, body).count <= most_steps);
}

static bool defines_name(const Stmt *s)
{
    return s->kind == STMT_ALLOC || s->kind == STMT_DECL || s->kind == STMT_BIND;
}

static const Stmt *unroll_stmt(Rewriter *r, const Stmt *s)
{
    Unroller *u = (Unroller *)r;
    Arena *arena = r->arena;
    if (s->kind != STMT_FOR)
        return scope_stmt_map(r, s);
    const int64_t outer = u->most_steps;
    attr_as_int(attrs_find(s->annotations, "pragma_auto_unroll_max_step"), &u->most_steps);
    const int64_t most_steps = u->most_steps;
    s = scope_stmt_map(r, s);
    u->most_steps = outer;
    if (!s)
        return NULL;
    if (!should_unroll(u, s, most_steps)) {
        const Attr *tasks = attrs_find(s->annotations, ANNOTATION_TASKS);
        s = stmt_with_annotations(
            arena, s, tasks ? attrs_with(arena, (Attrs){0}, ANNOTATION_TASKS, tasks) : (Attrs){0});
        return s->loop.kind == LOOP_UNROLLED ? loop_of_kind(arena, s, LOOP_SERIAL) : s;
    }
    const bool needs_names = stmt_has(s->loop.body, defines_name, NULL);
    Stmts copies = {0};
    for (int64_t i = 0; i < s->loop.extent->value; i++) {
        const Stmt *copy = simplify_within(&u->scope, nth_iteration(arena, s, i));
        PUSH(arena, copies, copy && needs_names ? stmt_clone(arena, copy) : copy);
    }
    return stmt_seq(arena, copies);
}

const Stmt *unroll_loops(Lowering *l, const Stmt *body)
{
    Unroller u = {.scope = scope_new(l, unroll_stmt, NULL)};
    return unroll_stmt(&u.scope.base, body);
}
