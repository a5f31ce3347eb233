/* An async producer becomes a task beside the statements that it does not conflict with. In a loop
 * those are its consumers of an earlier iteration, and the buffers between them get several copies.
 * Where there is a conflict, the statements keep their order. */
#include "passes/lower/passes.h"

typedef struct {
    Buffers used, written;
    bool is_fixed; /* it defines a name, jumps, or reaches memory that has another name */
} Touch;

typedef struct {
    Rewriter base;
    Lowering *l;
    bool has_views;
} Overlapper;

static bool is_declaration(const Stmt *s)
{
    return s->kind == STMT_ALLOC || s->kind == STMT_DECL || s->kind == STMT_BIND;
}

static bool is_view(const Stmt *s)
{
    return s->kind == STMT_DECL || (s->kind == STMT_ALLOC && s->buffer->data);
}

/* A call may do anything to the buffers whose addresses it gets. */
static Touch touch_of(const Overlapper *o, const Stmt *s)
{
    Arena *arena = o->base.arena;
    Touch touch = {.is_fixed = o->has_views || is_declaration(s) || s->kind == STMT_ASSERT ||
                               s->holds & HAS_JUMP};
    const unsigned kinds = KIND(EXPR_LOAD) | KIND(EXPR_DATA) | KIND(EXPR_CALL);
    const Exprs nodes = find_exprs(arena, s, (NodeQuery){.kinds = kinds});
    EACH (i, nodes) {
        const Expr *e = nodes.items[i];
        const Expr *cell = expr_is_call(e, BUILTIN_ADDRESS_OF) ? e->args.items[0] : e;
        if (cell->kind == EXPR_LOAD || cell->kind == EXPR_DATA)
            PUSH(arena, *(e->kind == EXPR_LOAD ? &touch.used : &touch.written), cell->buffer);
    }
    const Stmts stmts =
        find_stmts(arena, s, (NodeQuery){.kinds = KIND(STMT_STORE) | KIND(STMT_BLOCK)});
    EACH (i, stmts) {
        const Stmt *inner = stmts.items[i];
        if (inner->kind == STMT_STORE)
            PUSH(arena, touch.written, inner->store.buffer);
        for (int k = 0; inner->kind == STMT_BLOCK && k < inner->block->matches.count; k++)
            PUSH(arena, touch.written, inner->block->matches.items[k].source.buffer);
    }
    PUSH_ALL(arena, touch.used, touch.written);
    return touch;
}

static bool writes_any(Touch writer, Touch user, Buffers except)
{
    EACH (i, writer.written)
        if (buffers_find(user.used, writer.written.items[i]) >= 0 &&
            buffers_find(except, writer.written.items[i]) < 0)
            return true;
    return false;
}

static bool conflict(const Overlapper *o, const Stmt *a, const Stmt *b, Buffers except)
{
    const Touch x = touch_of(o, a), y = touch_of(o, b);
    return x.is_fixed || y.is_fixed || writes_any(x, y, except) || writes_any(y, x, except);
}

/* The first task stays on the calling thread. */
static const Stmt *at_once(const Overlapper *o, Stmts tasks)
{
    Arena *arena = o->base.arena;
    const Expr *task = expr_var(arena, "task", o->l->index_type);
    const Stmt *body = LAST(tasks);
    for (int i = tasks.count - 2; i >= 0; i--)
        body = stmt_if(arena, expr_op_int(arena, OP_EQ, task, i), tasks.items[i], body);
    const Stmt *loop = stmt_for(arena, task, expr_int(arena, task->dtype, tasks.count), body);
    return stmt_with_annotations(
        arena, loop_of_kind(arena, loop, LOOP_PARALLEL),
        attrs_with(arena, (Attrs){0}, ANNOTATION_TASKS, attr_int(arena, 1)));
}

typedef struct {
    Rewriter base;
    Buffers old, copies;
    const Expr *slot;
} Versioner;

static Exprs led_by(Arena *arena, const Expr *first, Exprs rest)
{
    const Exprs all = {NEW_ARRAY(arena, const Expr *, rest.count + 1), rest.count + 1, 0};
    EACH (i, all)
        all.items[i] = i ? rest.items[i - 1] : first;
    return all;
}

static Exprs in_slot(Versioner *v, const Buffer **buffer, Exprs indices)
{
    const int at = buffers_find(v->old, *buffer);
    if (at < 0)
        return indices;
    *buffer = v->copies.items[at];
    return led_by(v->base.arena, v->slot, indices);
}

static const Expr *version_expr(Rewriter *r, const Expr *e)
{
    e = expr_map(r, e);
    if (e->kind != EXPR_LOAD)
        return e;
    const Buffer *buffer = e->buffer;
    const Exprs indices = in_slot((Versioner *)r, &buffer, e->args);
    return expr_load(r->arena, buffer, indices);
}

static const Stmt *version_stmt(Rewriter *r, const Stmt *s)
{
    s = stmt_map(r, s);
    Stmt copy = *s;
    if (s->kind == STMT_STORE)
        copy.store.indices = in_slot((Versioner *)r, &copy.store.buffer, s->store.indices);
    return s->kind == STMT_STORE ? stmt_new(r->arena, copy) : s;
}

static bool can_copy(const Stmt *loop, const Buffer *buffer)
{
    return !stmt_takes_address(loop, buffer) && !(loop->holds & HAS_BLOCK) &&
           !exprs_use(buffer->shape, loop->loop.var) && !exprs_use(buffer->strides, loop->loop.var);
}

static const Buffer *with_copies(Arena *arena, const Buffer *buffer, const Expr *count)
{
    Buffer fields = *buffer;

    fields.is_scalar = false;
    fields.shape = led_by(arena, count, buffer->shape);
    if (has_strides(buffer))
        fields.strides =
            led_by(arena, expr_mul(arena, buffer->shape.items[0], buffer->strides.items[0]),
                   buffer->strides);
    return buffer_new(arena, fields);
}

/* The body opens with its allocations, which the producer follows. NULL if it cannot run ahead. */
static const Stmt *run_ahead(Overlapper *o, const Stmt *loop, Stmts parts, int at)
{
    Arena *arena = o->base.arena;
    const Expr *var = loop->loop.var;
    const Expr *depth = expr_int(arena, var->dtype, parts.items[at]->attr.value->value);
    const Expr *copies = expr_op_int(arena, OP_ADD, depth, 1);
    Versioner v = {{arena, version_stmt, version_expr, NULL},
                   .slot = expr_floormod(arena, var, copies)};
    Stmts result = {0};
    for (int i = 0; i < at; i++) {
        const Buffer *buffer = parts.items[i]->buffer;
        if (!can_copy(loop, buffer))
            return NULL;
        PUSH(arena, v.old, buffer);
        PUSH(arena, v.copies, with_copies(arena, buffer, copies));
        PUSH(arena, result, stmt_alloc(arena, LAST(v.copies)));
    }
    const Stmt *early = parts.items[at]->attr.body;
    const Stmt *late = stmt_seq(arena, SLICE(Stmts, parts, at + 1, parts.count));
    if (loop->loop.kind != LOOP_SERIAL || conflict(o, early, late, v.old))
        return NULL;
    const Expr *behind = expr_sub(arena, var, depth);
    const Subst delay = subst_of(arena, EXPRS(var), EXPRS(behind));
    early = stmt_if(arena, expr_lt(arena, var, expr_add(arena, loop->loop.min, loop->loop.extent)),
                    rewrite_stmt(&o->base, version_stmt(&v.base, early)), NULL);
    late = stmt_subst(arena, rewrite_stmt(&o->base, version_stmt(&v.base, late)), &delay);
    late = stmt_if(arena, expr_ge(arena, behind, loop->loop.min), late, NULL);
    const Range rounds = {loop->loop.min, expr_add(arena, loop->loop.extent, depth)};
    PUSH(arena, result,
         stmt_with_annotations(
             arena, loop_over(arena, loop, rounds, at_once(o, STMTS(late, early))), (Attrs){0}));
    return stmt_seq(arena, result);
}

static bool is_root_producer(const Stmt *s)
{
    return is_marked(s, ATTR_ASYNC) && expr_is_int(s->attr.value, 0);
}

/* Whether `s` may join the parts from `from` to `to`. Those that are not async keep their order. */
static bool may_join(const Overlapper *o, Stmts parts, int from, int to, const Stmt *s)
{
    for (int i = from; i < to; i++)
        if ((is_root_producer(s) || is_root_producer(parts.items[i])) &&
            conflict(o, s, parts.items[i], (Buffers){0}))
            return false;
    return true;
}

static const Stmt *overlap_sequence(Overlapper *o, Stmts parts)
{
    Arena *arena = o->base.arena;
    Stmts result = {0};
    int done = 0;
    for (int i = 0; i <= parts.count; i++) {
        if (i < done || (i < parts.count && !is_root_producer(parts.items[i])))
            continue;
        int from = i, to = (int)int_min(i + 1, parts.count);
        while (from > done && i < parts.count &&
               may_join(o, parts, from, to, parts.items[from - 1]))
            from--;
        while (to < parts.count && may_join(o, parts, from, to, parts.items[to]))
            to++;
        Stmts tasks = {NEW_ARRAY(arena, const Stmt *, 1), 1, 0}, own = {0};
        for (; done < to; done++) {
            const Stmt *part = rewrite_stmt(&o->base, parts.items[done]);
            PUSH(arena,
                 *(done < from                           ? &result
                   : is_root_producer(parts.items[done]) ? &tasks
                                                         : &own),
                 part);
        }
        tasks.items[0] = stmt_seq(arena, own);
        if (tasks.count > 1)
            PUSH(arena, result, at_once(o, tasks));
    }
    return stmt_seq(arena, result);
}

static const Stmt *overlap_stmt(Rewriter *r, const Stmt *s)
{
    Overlapper *o = (Overlapper *)r;
    if (is_marked(s, ATTR_ASYNC))
        return rewrite_stmt(r, s->attr.body);
    if (s->kind == STMT_SEQ)
        return overlap_sequence(o, stmt_parts(r->arena, s));
    const Stmts parts = s->kind == STMT_FOR ? stmt_parts(r->arena, s->loop.body) : (Stmts){0};
    int at = 0;
    while (at < parts.count && parts.items[at]->kind == STMT_ALLOC)
        at++;
    const bool is_pipeline = at < parts.count && is_marked(parts.items[at], ATTR_ASYNC) &&
                             !is_root_producer(parts.items[at]);
    const Stmt *ahead = is_pipeline ? run_ahead(o, s, parts, at) : NULL;
    return ahead ? ahead : stmt_map(r, s);
}

static bool is_async(const Stmt *s)
{
    return is_marked(s, ATTR_ASYNC);
}

const Stmt *overlap_producers(Lowering *l, const Stmt *body)
{
    if (!stmt_has(body, is_async, NULL))
        return body;
    Overlapper o = {{l->arena, .stmt = overlap_stmt}, l, stmt_has(body, is_view, NULL)};
    return overlap_stmt(&o.base, body);
}
