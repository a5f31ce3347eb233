/* Kernels, and small constructors and tests that several passes need. */
#include "passes/lower/gpu/gpu.h"

#include "ir/lanes.h"

typedef struct {
    Rewriter base;
    Lowering *l;
    KernelPass pass;
} KernelMapper;

static const Stmt *map_kernel(Rewriter *r, const Stmt *s)
{
    const KernelMapper *m = (const KernelMapper *)r;
    return is_marked(s, ATTR_KERNEL) ? m->pass(m->l, s) : stmt_map(r, s);
}

const Stmt *map_kernels(Lowering *l, const Stmt *body, KernelPass pass)
{
    return map_kernel(&(KernelMapper){{l->arena, .stmt = map_kernel}, l, pass}.base, body);
}

const Stmt *kernel_new(Arena *arena, const Stmt *origin, const Launch *launch)
{
    const Stmt *s = launch->body;
    if (is_empty(s))
        return NULL;
    static const ThreadAxis inside_out[] = {THREAD_X, THREAD_Y, THREAD_Z,
                                            BLOCK_X,  BLOCK_Y,  BLOCK_Z};
    for (int i = 0; i < COUNT_OF(inside_out); i++) {
        const ThreadAxis axis = inside_out[i];
        const Expr *var = launch->vars[axis];
        if (var)
            s = stmt_new(arena,
                         (Stmt){.kind = STMT_FOR,
                                .loop = {var, expr_int(arena, var->dtype, 0), launch->extents[axis],
                                         NULL, LOOP_THREAD, axis, thread_axis_name(axis), s}});
    }
    const Expr *bytes = launch->shared_bytes ? launch->shared_bytes : expr_int(arena, DT_INT64, 0);
    Stmt kernel = *stmt_marked(arena, ATTR_KERNEL, bytes, s);
    kernel.offset = origin->offset;
    kernel.attr.node = attr_int(arena, launch->orders_global);
    return stmt_new(arena, kernel);
}

bool is_launch_loop(const Stmt *s)
{
    return is_block_axis(stmt_thread_axis(s)) || is_thread_axis(stmt_thread_axis(s));
}

bool binds_threads(const Stmt *s)
{
    return stmt_has(s, is_launch_loop, NULL);
}

bool is_known_to_host(Arena *arena, const Stmt *kernel, const Expr *e)
{
    return !e->mentions ||
           (!expr_reads_memory(e) && !expr_uses_any(e, stmt_defined_vars(arena, kernel)));
}

const Expr *thread_rank(Arena *arena, const Launch *launch, AxisSet axes)
{
    const Expr *rank = expr_int(arena, DT_INT64, 0);
    for (ThreadAxis axis = THREAD_Z; axis >= BLOCK_X; axis--)
        if (axes & AXIS_BIT(axis) && launch->vars[axis])
            rank =
                expr_add(arena, expr_mul(arena, rank, launch->extents[axis]), launch->vars[axis]);
    return rank;
}

const Expr *thread_count(Arena *arena, const Launch *launch, AxisSet axes)
{
    const Expr *count = expr_int(arena, DT_INT64, 1);
    for (ThreadAxis axis = BLOCK_X; axis <= THREAD_Z; axis++)
        if (axes & AXIS_BIT(axis) && launch->vars[axis])
            count = expr_mul(arena, count, launch->extents[axis]);
    return count;
}

const Expr *is_first_thread(Arena *arena, const Launch *launch, AxisSet axes)
{
    const Expr *is_first = expr_bool(arena, true);
    for (ThreadAxis axis = THREAD_X; axis <= THREAD_Z; axis++)
        if (axes & AXIS_BIT(axis) && launch->vars[axis])
            is_first = expr_and(arena, is_first, expr_op_int(arena, OP_EQ, launch->vars[axis], 0));
    return is_first;
}

const Stmt *stmt_barrier(Arena *arena)
{
    return stmt_evaluate(arena,
                         expr_call(arena, DT_VOID, BUILTIN_STORAGE_SYNC,
                                   EXPRS(expr_string(arena, "shared"), expr_bool(arena, false),
                                         expr_int(arena, DT_INT32, -1))));
}

const Stmt *stmt_guarded(Arena *arena, const Expr *condition, const Stmt *s)
{
    return !s || !condition || expr_is_int(condition, 1) ? s : stmt_if(arena, condition, s, NULL);
}

const Stmt *stmt_assign(Arena *arena, const Expr *cell, const Expr *value)
{
    return stmt_store(arena, cell->buffer, cell->args, value);
}

const Stmt *stmt_assign_all(Arena *arena, Exprs cells, Exprs values)
{
    Stmts lets = {0}, stores = {0};
    EACH (i, cells) {
        const Expr *value = values.items[i];
        if (cells.count > 1) {
            value = expr_var(arena, "next", value->dtype);
            PUSH(arena, lets, stmt_bind(arena, value, values.items[i]));
        }
        PUSH(arena, stores, stmt_assign(arena, cells.items[i], value));
    }
    PUSH_ALL(arena, lets, stores);
    return stmt_seq(arena, lets);
}

const Expr *new_variable(Arena *arena, Stmts *parts, const char *name, DType dtype)
{
    const Buffer *buffer = local_variable(arena, name, dtype);
    PUSH(arena, *parts, stmt_alloc(arena, buffer));
    return expr_load(arena, buffer, EXPRS(expr_int(arena, DT_INT64, 0)));
}

bool is_private(const Buffer *buffer)
{
    const StorageScope scope = storage_buffer(buffer)->scope;
    return scope.kind == SCOPE_LOCAL || is_fragment(scope);
}

bool passes_through_shared(Arena *arena, const Stmt *loop)
{
    const Stmts stores = stmt_stores(arena, loop);
    const Exprs loads = stmt_loads(arena, loop);
    EACH (i, stores) {
        const Stmt *store = stores.items[i];
        if (!scope_is_shared(store->store.buffer->scope) ||
            !exprs_use(store->store.indices, loop->loop.var))
            continue;
        EACH (k, loads)
            if (loads.items[k]->buffer == store->store.buffer &&
                !exprs_equal(loads.items[k]->args, store->store.indices))
                return true;
    }
    return false;
}

typedef struct {
    Rewriter base;
    const Buffer *old, *larger;
    const Expr *offset;
    Map views; /* those of `old`, declared anew */
} Mover;

static const Expr *moved_index(const Mover *m, const Expr *index)
{
    Arena *arena = m->base.arena;
    return index->kind == EXPR_RAMP
               ? expr_ramp(arena, moved_index(m, index->a), index->b, index->c)
               : expr_add(arena, expr_spread(arena, m->offset, index->dtype.lanes), index);
}

static const Buffer *move_buffer(Rewriter *r, const Buffer *buffer)
{
    Mover *m = (Mover *)r;
    if (buffer == m->old || storage_buffer(buffer) != m->old)
        return buffer == m->old ? m->larger : buffer;
    if (!map_get(&m->views, buffer)) {
        Buffer fields = *buffer;
        fields.data = rewrite_expr(r, buffer->data);
        map_put(r->arena, &m->views, buffer, buffer_new(r->arena, fields));
    }
    return map_get(&m->views, buffer);
}

static const Expr *move_expr(Rewriter *r, const Expr *e)
{
    const Mover *m = (const Mover *)r;
    if (e->kind == EXPR_DATA && e->buffer == m->old)
        return expr_call(r->arena, DT_HANDLE, BUILTIN_ADDRESS_OF,
                         EXPRS(expr_load(r->arena, m->larger, EXPRS(m->offset))));
    e = e->holds & (HAS_LOAD | HAS_DATA) ? expr_map(r, e) : e;
    return e->kind == EXPR_LOAD && e->buffer == m->larger
               ? expr_load(r->arena, m->larger, EXPRS(moved_index(m, e->args.items[0])))
               : e;
}

static const Stmt *move_stmt(Rewriter *r, const Stmt *s)
{
    const Mover *m = (const Mover *)r;
    s = stmt_map(r, s);
    if (s->kind != STMT_STORE || s->store.buffer != m->larger)
        return s;
    Stmt copy = *s;
    copy.store.indices = (Exprs){0};
    PUSH(r->arena, copy.store.indices, moved_index(m, s->store.indices.items[0]));
    return stmt_new(r->arena, copy);
}

const Stmt *move_accesses(Arena *arena, const Stmt *s, const Buffer *old, const Buffer *larger,
                          const Expr *offset)
{
    Mover m = {{arena, move_stmt, move_expr, move_buffer}, old, larger, .offset = offset};
    return move_stmt(&m.base, s);
}
