/* Small constructors and tests that several passes need. */
#include "passes/lower/passes.h"

const Stmt *stmt_alloc(Arena *arena, const Buffer *buffer)
{
    return stmt_new(arena, (Stmt){.kind = STMT_ALLOC, .buffer = buffer});
}

const Stmt *stmt_bind(Arena *arena, const Expr *var, const Expr *value)
{
    return stmt_new(arena, (Stmt){.kind = STMT_BIND, .bind = {var, value}});
}

const Stmt *stmt_marked(Arena *arena, const char *key, const Expr *value, const Stmt *body)
{
    return stmt_new(arena, (Stmt){.kind = STMT_ATTR,
                                  .offset = body->offset,
                                  .attr = {attr_int(arena, 0), key, value, body}});
}

const Stmt *loop_over(Arena *arena, const Stmt *loop, Range range, const Stmt *body)
{
    Loop fields = loop->loop;
    fields.min = range.min;
    fields.extent = range.extent;
    fields.body = body;
    return stmt_with_loop(arena, loop, fields);
}

const Stmt *loop_of_kind(Arena *arena, const Stmt *loop, LoopKind kind)
{
    Loop fields = loop->loop;
    fields.kind = kind;
    return kind == loop->loop.kind ? loop : stmt_with_loop(arena, loop, fields);
}

const Stmt *nth_iteration(Arena *arena, const Stmt *loop, int64_t nth)
{
    const Subst at = subst_of(arena, EXPRS(loop->loop.var),
                              EXPRS(expr_op_int(arena, OP_ADD, loop->loop.min, nth)));
    return stmt_subst(arena, loop->loop.body, &at);
}

const Expr *whole_steps(Analyzer *an, Range range, int64_t width)
{
    Arena *arena = analyzer_arena(an);
    const Expr *zero = expr_constant(arena, range.min->dtype, 0);
    return simplify(an,
                    expr_op_int(arena, OP_FLOORDIV, expr_max(arena, range.extent, zero), width));
}

Range after_steps(Analyzer *an, Range range, const Expr *steps, int64_t width)
{
    Arena *arena = analyzer_arena(an);
    const Expr *done = expr_op_int(arena, OP_MUL, steps, width);
    return (Range){simplify(an, expr_add(arena, range.min, done)),
                   simplify(an, expr_sub(arena, range.extent, done))};
}

const Buffer *local_variable(Arena *arena, const char *name, DType dtype)
{
    return buffer_new(arena, (Buffer){name, dtype, EXPRS(expr_int(arena, DT_INT32, 1)),
                                      .scope.kind = SCOPE_LOCAL});
}

/* cache_index, like TVM's, writes one stride whatever the rank. That means compact. */
bool has_strides(const Buffer *buffer)
{
    return buffer->strides.count == buffer->shape.count &&
           !(buffer->strides.count == 1 && expr_is_int(buffer->strides.items[0], 1)) &&
           buffer->strides.count;
}

bool is_empty(const Stmt *s)
{
    return !s || (s->kind == STMT_EVALUATE && !(s->value->holds & HAS_EFFECT));
}

typedef struct {
    Visitor base;
    int loops;
    bool found;
} JumpSearch;

static void find_jump(Visitor *v, const Stmt *s)
{
    JumpSearch *search = (JumpSearch *)v;
    const bool is_loop = s->kind == STMT_FOR || s->kind == STMT_WHILE;
    search->found |= s->kind == STMT_RETURN || (s->kind > STMT_RETURN && !search->loops);
    search->loops += is_loop;
    if (s->holds & HAS_JUMP)
        stmt_walk(v, s);
    search->loops -= is_loop;
}

bool jumps_out(const Stmt *body)
{
    JumpSearch search = {.base.stmt = find_jump};
    find_jump(&search.base, body);
    return search.found;
}

Exprs cells_of(Arena *arena, const Stmt *s)
{
    Exprs cells = find_exprs(arena, s, (NodeQuery){KIND(EXPR_LOAD), .holds = HAS_LOAD});
    const Stmts stores = stmt_stores(arena, s);
    EACH (i, stores)
        PUSH(arena, cells,
             expr_load(arena, stores.items[i]->store.buffer, stores.items[i]->store.indices));
    return cells;
}

typedef struct {
    Visitor base;
    Arena *arena;
    Map written;
    Exprs loads;
} LoadSearch;

static void find_steady(Visitor *v, const Expr *e)
{
    LoadSearch *search = (LoadSearch *)v;
    if (!(e->holds & HAS_LOAD) || e->kind == EXPR_SELECT || e->kind == EXPR_LET ||
        expr_is_call(e, BUILTIN_IF_THEN_ELSE) || expr_is_op(e, OP_AND) || expr_is_op(e, OP_OR))
        return;
    if (e->kind != EXPR_LOAD)
        expr_walk(v, e);
    else if (!map_get(&search->written, e->buffer))
        PUSH(search->arena, search->loads, e);
}

Exprs steady_loads(Arena *arena, const Stmt *s)
{
    LoadSearch search = {{NULL, find_steady}, .arena = arena};
    const Stmts stores = stmt_stores(arena, s);
    EACH (i, stores)
        map_put(arena, &search.written, stores.items[i]->store.buffer, stores.items[i]);
    visit_stmt(&search.base, s);
    return search.loads;
}
