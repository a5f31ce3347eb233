/* All the loops on one axis of a kernel become one, which is as long as the longest.
 *
 * A shorter loop becomes a guard. One inside another on its axis, as in a cooperative fetch, is
 * shared out among the threads that run the outer one; if it is longer, each takes several
 * iterations. So do the threads of a loop whose extent the host cannot bound. A store outside the
 * loops of an axis is left to that axis's first thread, unless each has its own memory. */
#include "passes/lower/gpu/gpu.h"

enum { SOME_BLOCKS = 128, MOST_THREADS = 1024 };

/* How the kernel accesses a global buffer. */
typedef struct {
    int nest; /* of the first access */
    bool is_written, has_several_nests;
} Traffic;

typedef struct {
    Scope scope;
    const Stmt *kernel;
    Launch launch;
    const Expr *active[THREAD_Z + 1]; /* how many threads get here; NULL outside the axis's loops */
    int nest, nests; /* the innermost thread loop, by number; and how many so far */
    Map traffic;
    bool in_reduction;
    const Expr *reducer; /* of the attribute around */
} Unifier;

static const Expr *as_index(Arena *arena, const Expr *e)
{
    return expr_convert(arena, DT_INT64, e);
}

static bool is_in_outer_nest(const Stmt *kernel, const Stmt *loop)
{
    const Stmt *s = kernel->attr.body;
    s = s->kind == STMT_SEQ ? LAST(s->seq) : s; /* after what settle_scopes moved in */
    while (s != loop && is_launch_loop(s))
        s = s->loop.body;
    return s == loop;
}

/* A loop with no iterations must not keep the statements beside it from running. */
static const Expr *threads_for(Unifier *u, const Stmt *loop)
{
    Arena *arena = u->scope.base.arena;
    const Expr *extent = as_index(arena, loop->loop.extent);
    const ThreadAxis axis = loop->loop.axis;
    if (is_known_to_host(arena, u->kernel, extent))
        return is_in_outer_nest(u->kernel, loop) ? extent : expr_op_int(arena, OP_MAX, extent, 1);
    const int64_t most = const_bounds(u->scope.an, extent).max;
    return expr_int(arena, DT_INT64,
                    most <= MOST_THREADS ? int_max(most, 1)
                    : axis == BLOCK_X    ? SOME_BLOCKS
                    : axis == THREAD_X   ? WARP_SIZE
                                         : 1);
}

static const Stmt *measure_stmt(Rewriter *r, const Stmt *s)
{
    Unifier *u = (Unifier *)r;
    const ThreadAxis axis = is_launch_loop(s) ? s->loop.axis : NO_THREAD;
    const bool opens = axis && !u->active[axis];
    if (opens) {
        const Expr *own = u->active[axis] = threads_for(u, s), *others = u->launch.extents[axis];
        u->launch.extents[axis] = others ? expr_max(r->arena, others, own) : own;
    }
    const int mark = s->kind == STMT_FOR ? scope_enter_loop(&u->scope, &s->loop) : 0;
    stmt_map(r, s);
    if (s->kind == STMT_FOR)
        analyzer_restore(u->scope.an, mark);
    if (opens)
        u->active[axis] = NULL;
    return s;
}

static bool holds_fragments(const Stmt *s)
{
    return s->holds & HAS_EFFECT && stmt_has(s, NULL, is_fragment_call);
}

/* Matrix instructions take whole warps, which lie along threadIdx.x. */
static void measure_launch(Unifier *u)
{
    Arena *arena = u->scope.base.arena;
    static const char *const names[] = {"", "bx", "by", "bz", "tx", "ty", "tz"};
    const Expr **extents = u->launch.extents;
    measure_stmt(&u->scope.base, u->kernel);
    if (holds_fragments(u->kernel)) {
        const Expr *own = extents[THREAD_X] ? extents[THREAD_X] : expr_int(arena, DT_INT64, 1);
        extents[THREAD_X] =
            expr_op_int(arena, OP_MUL,
                        expr_ceildiv(arena, own, expr_int(arena, DT_INT64, WARP_SIZE)), WARP_SIZE);
    }
    for (ThreadAxis axis = BLOCK_X; axis <= THREAD_Z; axis++) {
        extents[axis] = extents[axis] ? simplify(u->scope.an, extents[axis]) : NULL;
        extents[axis] = extents[axis] && !expr_is_int(extents[axis], 1) ? extents[axis] : NULL;
        u->launch.vars[axis] = extents[axis] ? expr_var(arena, names[axis], DT_INT64) : NULL;
    }
}

static void note_access(Unifier *u, const Buffer *buffer, bool is_write, int nest)
{
    Arena *arena = u->scope.base.arena;
    buffer = storage_buffer(buffer);
    if (is_private(buffer) || scope_is_shared(buffer->scope))
        return;
    Traffic *traffic = map_get(&u->traffic, buffer);
    if (!traffic) {
        traffic = arena_copy(arena, &(Traffic){.nest = nest}, sizeof *traffic);
        map_put(arena, &u->traffic, buffer, traffic);
    }
    traffic->is_written |= is_write;
    traffic->has_several_nests |= traffic->nest != nest;
    if (traffic->is_written && traffic->has_several_nests)
        map_put_text(arena, &u->scope.l->exchanged, buffer->name, buffer);
}

static const Expr *unify_expr(Rewriter *r, const Expr *e)
{
    Unifier *u = (Unifier *)r;
    if (e->kind == EXPR_LOAD || e->kind == EXPR_DATA)
        note_access(u, e->buffer, e->kind == EXPR_DATA, u->nest);
    return e->holds & (HAS_LOAD | HAS_DATA) ? expr_map(r, e) : e;
}

/* The body of the loop as its iteration `index`, which `active` threads reach. */
static const Stmt *iteration(Unifier *u, const Stmt *s, const Expr *index, const Expr *active)
{
    Arena *arena = u->scope.base.arena;
    const Loop *loop = &s->loop;
    const Expr *outer = u->active[loop->axis];
    const int nest = u->nest;
    const Subst at =
        subst_of(arena, EXPRS(loop->var),
                 EXPRS(expr_add(arena, loop->min, expr_convert(arena, loop->var->dtype, index))));
    u->active[loop->axis] = active;
    u->nest = ++u->nests;
    const Stmt *body = rewrite_stmt(&u->scope.base, stmt_subst(arena, loop->body, &at));
    u->active[loop->axis] = outer;
    u->nest = nest;
    return body;
}

static const Stmt *in_rounds(Unifier *u, const Stmt *s, const Expr *thread, const Expr *threads)
{
    Arena *arena = u->scope.base.arena;
    if (is_thread_axis(s->loop.axis) && passes_through_shared(arena, s))
        lowering_fail(u->scope.l, s,
                      "the iterations of this loop pass values through shared memory, but may be "
                      "more than the threads that run it");
    const Expr *extent = as_index(arena, s->loop.extent),
               *round = expr_var(arena, "round", DT_INT64);
    threads = expr_op_int(arena, OP_MAX, threads, 1);
    const Expr *done = expr_mul(arena, round, threads), *index = expr_add(arena, done, thread);
    const Stmt *body =
        iteration(u, s, index, expr_min(arena, threads, expr_sub(arena, extent, done)));
    return stmt_for(arena, round, expr_ceildiv(arena, extent, threads),
                    stmt_guarded(arena, expr_lt(arena, index, extent), body));
}

static const Stmt *unify_loop(Unifier *u, const Stmt *s)
{
    Arena *arena = u->scope.base.arena;
    Analyzer *an = u->scope.an;
    const ThreadAxis axis = s->loop.axis;
    const Expr *var = u->launch.vars[axis], *extent = as_index(arena, s->loop.extent);
    const Expr *thread = var ? var : expr_int(arena, DT_INT64, 0);
    const Expr *threads = u->active[axis] ? u->active[axis]
                          : var           ? u->launch.extents[axis]
                                          : expr_int(arena, DT_INT64, 1);
    if (axis == THREAD_X && holds_fragments(s) &&
        !can_prove_divisible(an, extent, expr_int(arena, DT_INT64, WARP_SIZE)))
        lowering_fail(u->scope.l, s, "the matrix instructions in this loop need whole warps");
    if (can_prove_equal(an, extent, threads))
        return iteration(u, s, thread, threads);
    if ((u->active[axis] || !is_known_to_host(arena, u->kernel, extent)) &&
        !can_prove(an, expr_le(arena, extent, threads)))
        return in_rounds(u, s, thread, threads);
    return stmt_guarded(arena, expr_lt(arena, thread, extent), iteration(u, s, thread, extent));
}

static AxisSet axes_in(const Unifier *u, Exprs list)
{
    AxisSet axes = 0;
    for (ThreadAxis axis = BLOCK_X; axis <= THREAD_Z; axis++)
        if (u->launch.vars[axis] && exprs_use(list, u->launch.vars[axis]))
            axes |= AXIS_BIT(axis);
    return axes;
}

static const Stmt *by_first_thread(Unifier *u, const Stmt *s, const Buffer *buffer)
{
    Arena *arena = u->scope.base.arena;
    AxisSet idle = 0;
    for (ThreadAxis axis = THREAD_X; axis <= THREAD_Z; axis++)
        idle |= u->launch.vars[axis] && !u->active[axis] ? AXIS_BIT(axis) : 0;
    note_access(u, buffer, true, idle ? ++u->nests : u->nest);
    return is_private(buffer) ? s
                              : stmt_guarded(arena, is_first_thread(arena, &u->launch, idle), s);
}

/* The mark stays only on a reduction across threads, and then names their axes. */
static const Stmt *unify_reduction(Unifier *u, const Stmt *s)
{
    Arena *arena = u->scope.base.arena;
    const AxisSet axes = axes_in(u, EXPRS(s->attr.value));
    const Stmts stores = stmt_stores(arena, s);
    if (!axes || !stores.count || u->in_reduction)
        return rewrite_stmt(&u->scope.base, s->attr.body);
    if (axes & ~ALL_THREADS)
        lowering_fail(u->scope.l, s,
                      "this reduces across thread blocks, which cannot wait for each other");
    const int nest = u->nest;
    u->nest = ++u->nests; /* one thread stores for the others */
    u->in_reduction = true;
    Stmt copy = *stmt_map(&u->scope.base, s);
    u->in_reduction = false;
    copy.attr.node = attr_int(arena, axes);
    const Buffer *output = stores.items[0]->store.buffer;
    EACH (i, stores) {
        note_access(u, stores.items[i]->store.buffer, true, u->nest);
        output = is_private(output) ? stores.items[i]->store.buffer : output;
    }
    s = by_first_thread(u, stmt_new(arena, copy), output);
    u->nest = nest;
    return s;
}

/* T.tvm_thread_allreduce(n, n values, condition, n destinations, thread variables...) */
static const Stmt *unify_allreduce(Unifier *u, const Stmt *s)
{
    const Exprs args = s->value->args;
    const int n = u->reducer ? u->reducer->split : 0;
    bool fits = n && args.count >= 2 * n + 2 && expr_is_int(args.items[0], n);
    for (int i = 0; fits && i < n; i++)
        fits = args.items[n + 2 + i]->kind == EXPR_LOAD && args.items[1 + i]->dtype.lanes == 1;
    if (!fits) {
        lowering_fail(u->scope.l, s,
                      "T.tvm_thread_allreduce has no reducer that fits its arguments");
        return s;
    }
    return stmt_allreduce(
        u->scope.base.arena,
        (Allreduce){u->reducer, axes_in(u, SLICE(Exprs, args, 2 * n + 2, args.count)) & ALL_THREADS,
                    args.items[n + 1], SLICE(Exprs, args, 1, n + 1),
                    SLICE(Exprs, args, n + 2, 2 * n + 2)});
}

static const Stmt *unify_stmt(Rewriter *r, const Stmt *s)
{
    Unifier *u = (Unifier *)r;
    if (is_launch_loop(s))
        return unify_loop(u, s);
    if (is_marked(s, ATTR_REDUCTION))
        return unify_reduction(u, s);
    if (is_marked(s, "reduce_scope")) {
        const Expr *outer = u->reducer,
                   *own = s->attr.node->kind == ATTR_EXPR ? s->attr.node->expr : NULL;
        u->reducer = own && own->kind == EXPR_REDUCER ? own : NULL;
        s = rewrite_stmt(r, s->attr.body);
        u->reducer = outer;
        return s;
    }
    const int mark =
        s->kind == STMT_FOR ? scope_enter_loop(&u->scope, &s->loop) : analyzer_mark(u->scope.an);
    s = stmt_map(r, s);
    analyzer_restore(u->scope.an, mark);
    if (s && is_allreduce(s))
        return unify_allreduce(u, s);
    return s && s->kind == STMT_STORE && !u->in_reduction ? by_first_thread(u, s, s->store.buffer)
                                                          : s;
}

static const Stmt *unify_kernel(Lowering *l, const Stmt *kernel)
{
    Unifier u = {scope_new(l, measure_stmt, NULL), .kernel = kernel};
    measure_launch(&u);
    u.scope = scope_new(l, unify_stmt, unify_expr);
    for (ThreadAxis axis = BLOCK_X; axis <= THREAD_Z; axis++)
        if (u.launch.vars[axis])
            analyzer_bind(u.scope.an, u.launch.vars[axis],
                          range_from_zero(l->arena, u.launch.extents[axis]));
    u.launch.body = unify_stmt(&u.scope.base, kernel->attr.body);
    return kernel_new(l->arena, kernel, &u.launch);
}

const Stmt *unify_threads(Lowering *l, const Stmt *body)
{
    return map_kernels(l, body, unify_kernel);
}
