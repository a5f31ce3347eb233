/* Virtual threads take turns in one real thread. Where they share memory, their loop is distributed
 * over the statements inside it: each gets its own part of every private buffer, and a statement
 * that is the same for all of them, such as a cooperative fetch, runs once. */
#include "passes/lower/gpu/gpu.h"

enum { MOST_UNROLLED = 64 };

typedef struct {
    Lowering *l;
    const Stmt *loop;
} Distribution;

static const Stmt *distribute(const Distribution *d, const Expr *guard, const Stmt *s);

static bool touches_shared(const Stmt *s)
{
    return (s->kind == STMT_STORE && scope_is_shared(storage_buffer(s->store.buffer)->scope)) ||
           is_barrier(s);
}

static const Stmt *in_turns(Arena *arena, const Stmt *s, const Stmt *body)
{
    const Expr *extent = s->loop.extent;
    const bool is_short = extent->kind == EXPR_INT && extent->value <= MOST_UNROLLED;
    return stmt_with_loop(arena, s,
                          (Loop){s->loop.var, s->loop.min, extent,
                                 .kind = is_short ? LOOP_UNROLLED : LOOP_SERIAL, .body = body});
}

static const Stmt *for_each(const Distribution *d, const Expr *guard, const Stmt *s)
{
    Arena *arena = d->l->arena;
    const Stmt *loop = in_turns(arena, d->loop, stmt_guarded(arena, guard, s));
    if (s->kind != STMT_STORE && passes_through_shared(arena, loop))
        lowering_fail(d->l, d->loop,
                      "these virtual threads pass values through shared memory under a condition "
                      "or a loop that is not the same for all of them");
    return loop;
}

/* `rest` with a copy of `buffer` for each virtual thread, after adding that to `parts`. */
static const Stmt *privatize(const Distribution *d, Stmts *parts, const Buffer *buffer,
                             const Stmt *rest)
{
    Arena *arena = d->l->arena;
    const Loop *loop = &d->loop->loop;
    const Expr *size = expr_convert(arena, DT_INT64, buffer->shape.items[0]);
    Buffer fields = *buffer;
    fields.shape = EXPRS(expr_mul(arena, size, loop->extent));
    const Buffer *larger = buffer_new(arena, fields);
    PUSH(arena, *parts, stmt_alloc(arena, larger));
    return move_accesses(arena, rest, buffer, larger,
                         expr_mul(arena, expr_sub(arena, loop->var, loop->min), size));
}

static bool varies(const Distribution *d, const Expr *e)
{
    return expr_uses(e, d->loop->loop.var);
}

static bool can_split_at(const Distribution *d, const Stmt *s)
{
    if (s->kind == STMT_BIND)
        return s->bind.var->dtype.lanes == 1 && s->bind.var->dtype.code != TYPE_HANDLE;
    return s->kind == STMT_ALLOC ? !varies(d, s->buffer->shape.items[0])
                                 : s->kind != STMT_DECL || !varies(d, s->buffer->data);
}

static const Stmt *distribute_sequence(const Distribution *d, const Expr *guard, Stmts parts)
{
    Arena *arena = d->l->arena;
    Stmts done = {0};
    for (int i = 0; i < parts.count; i++) {
        const Stmt *s = parts.items[i];
        const bool is_own = s->kind == STMT_ALLOC ? is_private(s->buffer)
                            : s->kind == STMT_BIND
                                ? varies(d, s->bind.value) || !expr_is_int(guard, 1)
                                : false;
        if (!can_split_at(d, s)) {
            PUSH(arena, done,
                 for_each(d, guard, stmt_seq(arena, SLICE(Stmts, parts, i, parts.count))));
            break;
        }
        if (!is_own) {
            s = s->kind == STMT_ALLOC || s->kind == STMT_DECL ? s : distribute(d, guard, s);
            PUSH(arena, done, s);
            continue;
        }
        const Stmt *rest = stmt_seq(arena, SLICE(Stmts, parts, i + 1, parts.count));
        const Buffer *buffer = s->kind == STMT_ALLOC ? s->buffer : NULL;
        if (!buffer) {
            const Expr *cell =
                new_variable(arena, &(Stmts){0}, s->bind.var->name, s->bind.var->dtype);
            const Subst loaded = subst_of(arena, EXPRS(s->bind.var), EXPRS(cell));
            rest = stmt_seq(arena, STMTS(stmt_assign(arena, cell, s->bind.value),
                                         stmt_subst(arena, rest, &loaded)));
            buffer = cell->buffer;
        }
        parts = stmt_parts(arena, privatize(d, &done, buffer, rest));
        i = -1;
    }
    return stmt_seq(arena, done);
}

static const Stmt *distribute(const Distribution *d, const Expr *guard, const Stmt *s)
{
    Arena *arena = d->l->arena;
    if (!s || is_barrier(s))
        return s;
    if (s->kind == STMT_SEQ)
        return distribute_sequence(d, guard, stmt_parts(arena, s));
    if (expr_is_int(guard, 1) && !stmt_uses(s, d->loop->loop.var))
        return s;
    if (s->kind == STMT_FOR && s->loop.kind != LOOP_VECTORIZED && !jumps_out(s->loop.body) &&
        !varies(d, s->loop.min) && !varies(d, s->loop.extent))
        return stmt_with_body(arena, s, distribute(d, guard, s->loop.body));
    const Expr *condition =
        s->kind == STMT_IF ? expr_convert(arena, DT_BOOL, s->branch.condition) : NULL;
    if (condition && !varies(d, condition) && (expr_is_int(guard, 1) || !condition->holds))
        return stmt_if(arena, condition, distribute(d, guard, s->branch.then),
                       distribute(d, guard, s->branch.otherwise));
    if (!condition || condition->holds || !stmt_has(s, touches_shared, NULL))
        return for_each(d, guard, s);
    const Stmt *then = distribute(d, expr_and(arena, guard, condition), s->branch.then);
    return stmt_seq(arena,
                    STMTS(then, distribute(d, expr_and(arena, guard, expr_not(arena, condition)),
                                           s->branch.otherwise)));
}

typedef struct {
    Rewriter base;
    Lowering *l;
} Interleaver;

static const Stmt *interleave_stmt(Rewriter *r, const Stmt *s)
{
    Arena *arena = r->arena;
    s = stmt_map(r, s);
    if (!is_virtual_axis(stmt_thread_axis(s)))
        return s;
    if (!stmt_has(s, touches_shared, NULL) || jumps_out(s->loop.body))
        return in_turns(arena, s, s->loop.body);
    return stmt_guarded(arena, expr_op_int(arena, OP_GT, s->loop.extent, 0),
                        distribute(&(Distribution){((Interleaver *)r)->l, s},
                                   expr_bool(arena, true), s->loop.body));
}

const Stmt *interleave_virtual_threads(Lowering *l, const Stmt *body)
{
    return interleave_stmt(&(Interleaver){{l->arena, .stmt = interleave_stmt}, l}.base, body);
}
