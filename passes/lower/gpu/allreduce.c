/* Combining a value of each thread. On CUDA the lanes of a warp exchange theirs by shuffles. What
 * is left, and everything on OpenCL, goes through shared memory: a few threads each fold a share of
 * it, and then every thread folds their results. All threads that belong together take the terms in
 * one order, so they get the same total. */
#include "passes/lower/gpu/gpu.h"

enum { FIXED_ARGS = 3, MOST_FOLDED_BY_ALL = 16 };

/* Between the passes it is a T.tvm_thread_allreduce whose arguments are the fields in order. */
const Stmt *stmt_allreduce(Arena *arena, Allreduce allreduce)
{
    Exprs args =
        EXPRS(allreduce.reducer, expr_int(arena, DT_INT32, allreduce.axes), allreduce.condition);
    PUSH_ALL(arena, args, allreduce.values);
    PUSH_ALL(arena, args, allreduce.cells);
    return stmt_evaluate(arena, expr_call(arena, DT_VOID, BUILTIN_THREAD_ALLREDUCE, args));
}

bool is_allreduce(const Stmt *s)
{
    return s->kind == STMT_EVALUATE && expr_is_call(s->value, BUILTIN_THREAD_ALLREDUCE);
}

Allreduce allreduce_of(const Stmt *s)
{
    const Exprs args = s->value->args;
    const int middle = FIXED_ARGS + args.items[0]->split;
    return (Allreduce){args.items[0], (AxisSet)args.items[1]->value, args.items[2],
                       SLICE(Exprs, args, FIXED_ARGS, middle),
                       SLICE(Exprs, args, middle, args.count)};
}

const Expr *reducer_new(Arena *arena, Exprs left, Exprs right, Exprs results, Exprs identities)
{
    Expr reducer = {.kind = EXPR_REDUCER, .dtype = DT_VOID, .args = left, .split = left.count};
    PUSH_ALL(arena, reducer.args, right);
    PUSH_ALL(arena, reducer.args, results);
    PUSH_ALL(arena, reducer.args, identities);
    return expr_intern(arena, reducer);
}

typedef struct {
    Rewriter base;
    Lowering *l;
    const Launch *launch;
    bool in_loop;

    Allreduce allreduce; /* the one at hand */
    Exprs totals;        /* a thread's own cells */
    Stmts parts;
} Expander;

static const Stmt *combine(const Expander *x, Exprs terms)
{
    Arena *arena = x->base.arena;
    const Exprs args = x->allreduce.reducer->args;
    const int results = 2 * terms.count;
    Exprs operands = x->totals;
    PUSH_ALL(arena, operands, terms);
    const Subst subst = subst_of(arena, SLICE(Exprs, args, 0, results), operands);
    return stmt_assign_all(
        arena, x->totals,
        exprs_subst(arena, SLICE(Exprs, args, results, results + terms.count), &subst));
}

/* The lanes of a warp that belong together: how many, and `*stride` apart. 1 if shuffles cannot
 * serve, as where a group straddles two warps. */
static int64_t lanes_together(const Expander *x, int64_t *stride)
{
    const int64_t block = launch_block_size(x->launch);
    if (x->l->options.language != LANG_CUDA || !block || (block > WARP_SIZE && block % WARP_SIZE))
        return 1;
    int64_t count = 1;
    *stride = 1;
    for (ThreadAxis axis = THREAD_X; axis <= THREAD_Z; axis++) {
        const int64_t extent = x->launch->vars[axis] ? x->launch->extents[axis]->value : 1;
        if (x->allreduce.axes & AXIS_BIT(axis))
            count *= extent;
        else if (count == 1)
            *stride *= extent;
        else if (extent > 1)
            break;
    }
    const int64_t span = *stride * count;
    if (*stride >= WARP_SIZE || !is_power_of_two(*stride))
        return 1;
    return span % WARP_SIZE == 0 ? WARP_SIZE / *stride : is_power_of_two(span) ? count : 1;
}

static void add_shuffles(Expander *x, int64_t lanes, int64_t stride)
{
    Arena *arena = x->base.arena;
    const int64_t present = int_min(launch_block_size(x->launch), WARP_SIZE);
    const Expr *mask = expr_int(arena, (DType){TYPE_UINT, 32, 1}, (INT64_C(1) << present) - 1),
               *width = expr_int(arena, DT_INT32, WARP_SIZE);
    for (int64_t distance = lanes / 2; distance; distance /= 2) {
        Exprs others = {0};
        EACH (i, x->totals) {
            const Expr *own = x->totals.items[i], *other = expr_var(arena, "other", own->dtype);
            const Expr *flip = expr_int(arena, DT_INT32, distance * stride);
            PUSH(arena, x->parts,
                 stmt_bind(arena, other,
                           expr_call(arena, own->dtype, BUILTIN_WARP_SHUFFLE_XOR,
                                     EXPRS(mask, own, flip, width, width))));
            PUSH(arena, others, other);
        }
        PUSH(arena, x->parts, combine(x, others));
    }
}

static Exprs slots(Arena *arena, Buffers scratch, const Expr *index)
{
    Exprs cells = {0};
    EACH (i, scratch)
        PUSH(arena, cells, expr_load(arena, scratch.items[i], EXPRS(index)));
    return cells;
}

static const Stmt *copy_cells(Arena *arena, Exprs to, Exprs from)
{
    Stmts stores = {0};
    EACH (i, to)
        PUSH(arena, stores, stmt_assign(arena, to.items[i], from.items[i]));
    return stmt_seq(arena, stores);
}

/* Folds `count` slots into the totals, from `first` on and `step` apart. */
static const Stmt *fold(const Expander *x, Buffers scratch, const Expr *first, int64_t step,
                        const Expr *count)
{
    Arena *arena = x->base.arena;
    const Expr *k = expr_var(arena, "k", DT_INT64), *one = expr_int(arena, DT_INT64, 1);
    const Expr *at = expr_add(arena, first, expr_op_int(arena, OP_MUL, k, step));
    const Stmt *loop = stmt_for(arena, k, count, combine(x, slots(arena, scratch, at)));
    return stmt_seq(arena, STMTS(copy_cells(arena, x->totals, slots(arena, scratch, first)),
                                 loop_over(arena, loop, (Range){one, expr_sub(arena, count, one)},
                                           loop->loop.body)));
}

/* Each run of `lanes` threads has one value by now, and `count` of those belong together. */
static void add_exchange(Expander *x, int64_t lanes, const Expr *count)
{
    Arena *arena = x->base.arena;
    const AxisSet others = ALL_THREADS & ~x->allreduce.axes;
    const Expr *rank = thread_rank(arena, x->launch, x->allreduce.axes);
    const Expr *first = expr_mul(arena, thread_rank(arena, x->launch, others), count);
    const Expr *size = expr_mul(arena, thread_count(arena, x->launch, others), count);
    Buffers scratch = {0};
    EACH (i, x->totals) {
        PUSH(arena, scratch,
             buffer_new(arena, (Buffer){"partials", x->totals.items[i]->dtype, EXPRS(size),
                                        .scope.kind = SCOPE_SHARED}));
        PUSH(arena, x->parts, stmt_alloc(arena, LAST(scratch)));
    }
    const Expr *own = expr_add(arena, first, expr_op_int(arena, OP_FLOORDIV, rank, lanes));
    const Expr *leads = expr_op_int(arena, OP_EQ, expr_op_int(arena, OP_FLOORMOD, rank, lanes), 0);
    const Stmt *publish = copy_cells(arena, slots(arena, scratch, own), x->totals);
    PUSH(arena, x->parts, stmt_guarded(arena, leads, publish));
    PUSH(arena, x->parts, stmt_barrier(arena));
    if (count->kind != EXPR_INT || count->value > 2 * (int64_t)MOST_FOLDED_BY_ALL) {
        const Expr *few = expr_op_int(arena, OP_MIN, count, MOST_FOLDED_BY_ALL);
        const bool is_even = count->kind == EXPR_INT && count->value % MOST_FOLDED_BY_ALL == 0;
        const Expr *share = expr_ceildiv(arena, is_even ? count : expr_sub(arena, count, rank),
                                         expr_int(arena, DT_INT64, MOST_FOLDED_BY_ALL));
        own = expr_add(arena, first, rank);
        const Stmt *folded =
            stmt_seq(arena, STMTS(fold(x, scratch, own, MOST_FOLDED_BY_ALL, share),
                                  copy_cells(arena, slots(arena, scratch, own), x->totals)));
        PUSH(arena, x->parts, stmt_guarded(arena, expr_lt(arena, rank, few), folded));
        PUSH(arena, x->parts, stmt_barrier(arena));
        count = few;
    }
    PUSH(arena, x->parts, fold(x, scratch, first, 1, count));
    if (x->in_loop) /* the next iteration overwrites the slots */
        PUSH(arena, x->parts, stmt_barrier(arena));
}

static const Stmt *expand(Expander *x, const Stmt *s)
{
    Arena *arena = x->base.arena;
    const Allreduce a = x->allreduce = allreduce_of(s);
    x->parts = (Stmts){0};
    const bool is_in_place = exprs_equal(a.values, a.cells) && expr_is_int(a.condition, 1) &&
                             is_private(a.cells.items[0]->buffer);
    x->totals = is_in_place ? a.cells : (Exprs){0};
    for (int i = 0; !is_in_place && i < a.values.count; i++) {
        const Expr *identity = a.reducer->args.items[3 * a.values.count + i];
        const Expr *total = new_variable(arena, &x->parts, "total", a.cells.items[i]->dtype);
        PUSH(arena, x->totals, total);
        PUSH(arena, x->parts,
             stmt_assign(arena, total,
                         expr_if_then_else(arena, a.condition, a.values.items[i], identity)));
    }
    int64_t stride = 1;
    const int64_t lanes = lanes_together(x, &stride);
    add_shuffles(x, lanes, stride);
    const Expr *count =
        expr_op_int(arena, OP_FLOORDIV, thread_count(arena, x->launch, a.axes), lanes);
    if (!expr_is_int(count, 1))
        add_exchange(x, lanes, count);
    if (!is_in_place)
        PUSH(arena, x->parts, copy_cells(arena, a.cells, x->totals));
    return stmt_seq(arena, x->parts);
}

static const Stmt *expand_stmt(Rewriter *r, const Stmt *s)
{
    Expander *x = (Expander *)r;
    if (is_allreduce(s))
        return expand(x, s);
    const bool was_in_loop = x->in_loop;
    x->in_loop |= s->kind == STMT_FOR || s->kind == STMT_WHILE;
    s = s->holds & HAS_EFFECT ? stmt_map(r, s) : s;
    x->in_loop = was_in_loop;
    return s;
}

static const Stmt *expand_in_kernel(Lowering *l, const Stmt *kernel)
{
    Launch launch = launch_of(kernel);
    Expander x = {{l->arena, .stmt = expand_stmt}, l, .launch = &launch};
    launch.body = expand_stmt(&x.base, launch.body);
    return kernel_new(l->arena, kernel, &launch);
}

const Stmt *expand_allreduces(Lowering *l, const Stmt *body)
{
    return map_kernels(l, body, expand_in_kernel);
}
