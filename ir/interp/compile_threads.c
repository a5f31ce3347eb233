/* How the threads of a block work together.
 *
 * An exchange is a statement through which they can see each other: it touches shared memory, or
 * reduces across them, or is a barrier. A part of the code with only one can be run by each thread
 * at one go. Between two, all must catch up, as they do at the barriers that TVM inserts. */
#include "ir/interp/compiler.h"

#include "ir/query.h"
#include "ir/visit.h"

int thread_axis(const Stmt *s)
{
    const ThreadAxis axis = stmt_thread_axis(s);
    return is_block_axis(axis) || is_thread_axis(axis) ? (int)(axis - BLOCK_X) : -1;
}

typedef struct {
    Visitor base;
    Compiler *c;
    unsigned seen; /* a bit for each axis */
} LaunchSearch;

static bool is_known_here(Compiler *c, const Expr *e)
{
    Exprs vars = {0};
    expr_collect_vars(c->arena, e, &vars);
    EACH (i, vars)
        if (!map_get(&c->variables, vars.items[i]))
            return false;
    return !expr_reads_memory(e);
}

static void search_launch(Visitor *v, const Stmt *s)
{
    LaunchSearch *search = (LaunchSearch *)v;
    stmt_walk(v, s);
    const int axis = thread_axis(s);
    if (axis < 0 || search->seen >> axis & 1)
        return;
    search->seen |= 1U << axis;
    if (is_known_here(search->c, s->loop.extent))
        search->c->place.launch[axis] = s->loop.extent;
}

/* Of the loops on an axis, TVM takes the extent of the one that ends first. */
void choose_launch(Compiler *c, const Stmt *kernel)
{
    search_launch(&(LaunchSearch){{.stmt = search_launch}, c, 0}.base, kernel);
}

/* TVM adds up the values of the threads only for a block that has an init. */
static bool reduces_over(const Block *block, Exprs vars)
{
    EACH (i, block->axes)
        if (block->init && block->axes.items[i].kind == AXIS_REDUCE &&
            expr_uses_any(block->axes.items[i].value, vars))
            return true;
    return false;
}

unsigned reduced_axes(const Compiler *c, const Block *block)
{
    unsigned axes = 0;
    for (int axis = FIRST_THREAD_AXIS; axis < AXIS_COUNT; axis++)
        if (reduces_over(block, c->axis_vars[axis]))
            axes |= 1U << axis;
    return axes;
}

typedef struct {
    Visitor base;
    const Stmt *loop;
    bool found;
} ReductionSearch;

static void search_reduction(Visitor *v, const Stmt *s)
{
    ReductionSearch *search = (ReductionSearch *)v;
    if (search->found || !(s->holds & (HAS_BLOCK | HAS_EFFECT)))
        return;
    if (s->kind == STMT_EVALUATE && expr_is_call(s->value, BUILTIN_THREAD_ALLREDUCE))
        search->found = exprs_find(s->value->args, search->loop->loop.var) >= 0;
    else if (s->kind == STMT_BLOCK)
        search->found = reduces_over(s->block, EXPRS(search->loop->loop.var));
    else if (thread_axis(s) == thread_axis(search->loop))
        search->found = reduces_across(s);
    stmt_walk(v, s);
}

bool reduces_across(const Stmt *thread_loop)
{
    ReductionSearch search = {{.stmt = search_reduction}, thread_loop, false};
    visit_stmt(&search.base, thread_loop->loop.body);
    return search.found;
}

typedef struct {
    Visitor base;
    const Compiler *c;
    const Stmt *store; /* being visited, or NULL */
    bool touches_shared;
    int count;
} ExchangeCount;

static bool is_shared(const Buffer *buffer)
{
    return scope_is_shared(buffer->scope);
}

static void count_in_expr(Visitor *v, const Expr *e)
{
    ExchangeCount *n = (ExchangeCount *)v;
    if (expr_is_call(e, BUILTIN_STORAGE_SYNC) || expr_is_call(e, BUILTIN_THREAD_ALLREDUCE))
        n->count += 2;
    if (e->kind == EXPR_LOAD && is_shared(e->buffer)) {
        const Stmt *store = n->store;
        n->touches_shared = true;
        n->count += store && store->store.buffer == e->buffer &&
                    !exprs_equal(store->store.indices, e->args);
    }
    if (e->holds)
        expr_walk(v, e);
}

static void count_in_stmt(Visitor *v, const Stmt *s)
{
    ExchangeCount *n = (ExchangeCount *)v;
    if (n->count > 1)
        return;
    const bool is_leaf_block = s->kind == STMT_BLOCK && !(s->block->body->holds & HAS_BLOCK);
    if (is_leaf_block && reduced_axes(n->c, s->block)) {
        n->count++; /* its init and its update go together */
        return;
    }
    const ExchangeCount outer = *n;
    n->store = s->kind == STMT_STORE ? s : NULL;
    n->touches_shared = n->store && is_shared(s->store.buffer);
    if (thread_axis(s) >= FIRST_THREAD_AXIS && reduces_across(s))
        n->count++;
    stmt_walk(v, s);
    n->count += n->touches_shared;
    n->store = outer.store;
    n->touches_shared = outer.touches_shared;
}

static bool holds_reduction_and_more(const Compiler *c, const Stmt *s)
{
    const Stmts blocks = stmt_blocks(c->arena, s);
    int leaves = stmt_stores(c->arena, s).count;
    bool reduces = false;
    EACH (i, blocks)
        if (!(blocks.items[i]->block->body->holds & HAS_BLOCK)) {
            leaves += 1 - stmt_stores(c->arena, blocks.items[i]).count;
            reduces |= reduced_axes(c, blocks.items[i]->block) != 0;
        }
    return reduces && leaves > 1;
}

/* Whatever stands beside a reduction across threads may read its result. */
int count_exchanges(const Compiler *c, const Stmt *s)
{
    ExchangeCount n = {.base = {count_in_stmt, count_in_expr}, .c = c};
    visit_stmt(&n.base, s);
    if (n.count != 1)
        return n.count > 1 ? 2 : 0;
    return holds_reduction_and_more(c, s) ? 2 : 1;
}

static unsigned axes_named(const Compiler *c, Exprs vars)
{
    unsigned axes = 0;
    for (int axis = FIRST_THREAD_AXIS; axis < AXIS_COUNT; axis++)
        EACH (i, vars)
            if (exprs_find(c->axis_vars[axis], vars.items[i]) >= 0)
                axes |= 1U << axis;
    return axes;
}

/* Evaluates all of `values` before it stores any. */
static void store_totals(Compiler *c, Buffers totals, const Expr *const *values)
{
    Operands *lanes = NEW_ARRAY(c->arena, Operands, totals.count);
    EACH (i, totals)
        lanes[i] = compile_lanes(c, values[i]);
    EACH (i, totals)
        compile_store(c, totals.items[i], (Exprs){0}, lanes[i]);
}

/* T.tvm_thread_allreduce(n, n values, condition, n destinations, thread variables...), through
 * totals that the threads concerned hold in common. */
void compile_allreduce(Compiler *c, const Expr *call)
{
    const Expr *reducer = c->place.reducer;
    const int n = reducer ? reducer->split : 0;
    bool is_sound = reducer && call->args.count >= 2 * n + 2 && expr_is_int(call->args.items[0], n);
    for (int i = 0; is_sound && i < n; i++)
        is_sound = call->args.items[n + 2 + i]->kind == EXPR_LOAD;
    if (!is_sound) {
        emit_fault(c, FAULT_OPAQUE,
                   "T.tvm_thread_allreduce has no reducer that fits its arguments");
        return;
    }
    const Expr *const *left = reducer->args.items, *const *right = left + n;
    const Expr *const *results = right + n, *const *identities = results + n;
    const int skip = new_label(c);
    Buffers totals = {0};
    c->place.reduced = axes_named(c, SLICE(Exprs, call->args, 2 * n + 2, call->args.count));
    c->place.in_leaf_block = true;
    for (int i = 0; i < n; i++) {
        PUSH(c->arena, totals,
             buffer_new(
                 c->arena,
                 (Buffer){.name = "total", .dtype = left[i]->dtype, .scope.kind = SCOPE_LOCAL}));
        declare_buffer(c, LAST(totals));
    }
    emit_code(c, (Instruction){.op = I_YIELD});
    store_totals(c, totals, identities);
    emit_code(c, (Instruction){.op = I_YIELD});
    compile_jump_unless(c, call->args.items[n + 1], skip);
    for (int i = 0; i < n; i++) {
        bind_variable(c, left[i],
                      compile_lanes(c, expr_load(c->arena, totals.items[i], (Exprs){0})));
        bind_variable(c, right[i], compile_lanes(c, call->args.items[1 + i]));
    }
    store_totals(c, totals, results);
    emit_label(c, skip);
    emit_code(c, (Instruction){.op = I_YIELD});
    c->place.reduced = 0;
    for (int i = 0; i < n; i++) {
        const Expr *cell = call->args.items[n + 2 + i];
        compile_store(c, cell->buffer, cell->args,
                      compile_lanes(c, expr_load(c->arena, totals.items[i], (Exprs){0})));
    }
}
