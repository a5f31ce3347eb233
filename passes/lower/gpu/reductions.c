/* A reduction across threads: each thread gathers its own terms in a variable, over as many of the
 * loops around as it can; the threads combine those; and the total goes into the cell.
 *
 *     partial = identity
 *     for k: if guard: partial = partial + term
 *     allreduce(partial)
 *     if it is the first thread, or the cell is its own: init; cell = cell + partial
 *
 * An update that is not of that kind is made by one thread after another. */
#include "passes/lower/gpu/gpu.h"

#include "ir/analysis/premises.h"
#include "ir/analysis/reducer.h"
#include "ir/interp/number.h"

#include <math.h>

typedef struct {
    Lowering *l;
    const Launch *launch;
    const Map *bound; /* the variables of the kernel's lets */
    const Stmt *mark;
    AxisSet axes;
    const Stmt *init;
    Stmts lets; /* between the init and the update */
    Reducer reducer;

    const Stmt *region; /* the statement within which the terms are gathered */
    Domain loops;       /* those of the region, outermost first */
    Exprs guards;       /* the conjuncts of its conditions around the mark */
} Reduction;

typedef struct {
    Visitor base;
    Arena *arena;
    Stmts path, found;
} MarkSearch;

static void search_mark(Visitor *v, const Stmt *s)
{
    MarkSearch *search = (MarkSearch *)v;
    const Stmts outer = search->path;
    PUSH(search->arena, search->path, s);
    if (is_marked(s, ATTR_REDUCTION) && !search->found.count)
        search->found = search->path;
    if (!search->found.count)
        stmt_walk(v, s);
    search->path = outer;
}

static bool uses_output(const Reduction *r, const Stmt *s)
{
    EACH (i, r->reducer.cells)
        if (stmt_uses_buffer(s, r->reducer.cells.items[i]->buffer))
            return true;
    return false;
}

static bool recognise(Reduction *r)
{
    Arena *arena = r->l->arena;
    const Stmts parts = stmt_parts(arena, r->mark->attr.body);
    if (parts.items[0]->kind != STMT_IF || parts.items[0]->branch.condition != r->mark->attr.value)
        return false;
    r->init = parts.items[0]->branch.then;
    int first = 1;
    while (first < parts.count &&
           !reducer_recognise(arena, stmt_seq(arena, SLICE(Stmts, parts, first, parts.count)),
                              &r->reducer))
        if (parts.items[first++]->kind != STMT_BIND)
            return false;
    r->lets = SLICE(Stmts, parts, 1, first);
    bool is_plain = first < parts.count;
    for (int i = 0; is_plain && i < r->lets.count; i++)
        is_plain = !uses_output(r, r->lets.items[i]);
    for (int i = 0; is_plain && i < r->reducer.cells.count; i++) {
        const Expr *cell = r->reducer.cells.items[i];
        is_plain = cell->dtype.lanes == 1;
        EACH (k, r->lets)
            is_plain &= !expr_uses(cell, r->lets.items[k]->bind.var);
        for (ThreadAxis axis = THREAD_X; axis <= THREAD_Z; axis++)
            is_plain &= !(r->axes & AXIS_BIT(axis) && expr_uses(cell, r->launch->vars[axis]));
    }
    return is_plain;
}

/* Whether the init or the choice of the cells depends on it. */
static bool decides_output(const Reduction *r, const Expr *var)
{
    return exprs_use(r->reducer.cells, var) || stmt_uses(r->init, var);
}

static bool can_run_before_output(const Reduction *r, const Stmt *s)
{
    if (uses_output(r, s) || jumps_out(s) ||
        (s->kind == STMT_BIND && decides_output(r, s->bind.var)))
        return false;
    bool reads = r->init->holds & HAS_LOAD;
    EACH (i, r->reducer.cells)
        EACH (d, r->reducer.cells.items[i]->args)
            reads |= expr_reads_memory(r->reducer.cells.items[i]->args.items[d]);
    return !reads || s->kind == STMT_BIND;
}

static bool can_enclose(const Reduction *r, const Stmt *s)
{
    if (s->kind == STMT_FOR)
        return s->loop.kind != LOOP_THREAD && !decides_output(r, s->loop.var);
    for (int i = 0; s->kind == STMT_SEQ && i < s->seq.count; i++)
        if (s->seq.items[i] != r->region && !can_run_before_output(r, s->seq.items[i]))
            return false;
    return s->kind == STMT_SEQ || (s->kind == STMT_IF && !s->branch.otherwise);
}

static void find_region(Reduction *r, Stmts path)
{
    Arena *arena = r->l->arena;
    int top = path.count - 1;
    r->region = r->mark;
    while (top > 0 && can_enclose(r, path.items[top - 1]))
        r->region = path.items[--top];
    for (int i = top; i < path.count; i++) {
        const Stmt *s = path.items[i];
        if (s->kind == STMT_FOR)
            PUSH(arena, r->loops, (VarRange){s->loop.var, loop_range(s)});
        else if (s->kind == STMT_IF)
            expr_conjuncts(arena, s->branch.condition, &r->guards);
    }
}

static const Expr *at_first_instance(Arena *arena, Domain instances, const Expr *e)
{
    for (int i = instances.count - 1; i >= 0; i--)
        e = expr_subst_var(arena, e, instances.items[i].var, instances.items[i].range.min);
    return e;
}

static bool is_opaque(Arena *arena, const Reduction *r, const Expr *e)
{
    Exprs vars = {0};
    expr_collect_vars(arena, e, &vars);
    EACH (i, vars)
        if (map_get(r->bound, vars.items[i]))
            return true;
    return expr_reads_memory(e);
}

/* Gives the conditions that some term is gathered and that the init is among what ran, if the
 * first thread's first iteration settles both. */
static bool predict(const Reduction *r, const Expr **runs, const Expr **starts)
{
    Arena *arena = r->l->arena;
    Domain instances = {0};
    for (ThreadAxis axis = THREAD_X; axis <= THREAD_Z; axis++)
        if (r->axes & AXIS_BIT(axis))
            PUSH(arena, instances,
                 (VarRange){r->launch->vars[axis],
                            range_from_zero(arena, r->launch->extents[axis])});
    PUSH_ALL(arena, instances, r->loops);
    Exprs conditions = r->guards;
    EACH (i, r->loops)
        PUSH(arena, conditions, expr_op_int(arena, OP_GT, r->loops.items[i].range.extent, 0));
    PUSH(arena, conditions, r->mark->attr.value);
    Premises premises = premises_new(arena, instances, r->guards);
    *runs = expr_bool(arena, true);
    EACH (i, conditions) {
        const Expr *condition = conditions.items[i];
        *starts = at_first_instance(arena, instances, condition);
        if (is_opaque(arena, r, *starts))
            return false;
        if (i + 1 == conditions.count)
            premises = premises_assuming(premises, condition);
        else
            *runs = expr_and(arena, *runs, *starts);
        if (*starts != condition && !premises_imply(premises, *starts))
            return false;
    }
    return true;
}

/* The least finite number is no identity for a maximum of infinities. */
static const Expr *exact_identity(Arena *arena, const Expr *result, const Expr *identity)
{
    const bool is_extremum = expr_is_op(result, OP_MIN) || expr_is_op(result, OP_MAX);
    return is_extremum && identity->kind == EXPR_FLOAT &&
                   float_format(identity->dtype)->has_infinity
               ? expr_float(arena, identity->dtype, copysign(INFINITY, identity->real))
               : identity;
}

/* An accumulator for whether any thread met `condition`. */
static void add_flag(Arena *arena, Reducer *reducer, const Expr *condition)
{
    const Expr *x = expr_var(arena, "x", DT_BOOL), *y = expr_var(arena, "y", DT_BOOL);
    PUSH(arena, reducer->left, x);
    PUSH(arena, reducer->right, y);
    PUSH(arena, reducer->results, expr_binary(arena, OP_OR, x, y));
    PUSH(arena, reducer->identities, expr_bool(arena, false));
    PUSH(arena, reducer->terms, condition);
}

static const Stmt *gather_and_combine(const Reduction *r, const Expr *runs, const Expr *starts)
{
    Arena *arena = r->l->arena;
    const Exprs cells = r->reducer.cells;
    Reducer all = r->reducer;
    if (!runs) {
        add_flag(arena, &all, expr_bool(arena, true));
        add_flag(arena, &all, r->mark->attr.value);
    }
    Stmts parts = {0}, update = r->lets;
    Exprs partials = {0}, identities = {0};
    EACH (i, all.results) {
        PUSH(arena, identities,
             exact_identity(arena, all.results.items[i], all.identities.items[i]));
        const Expr *partial = new_variable(arena, &parts, "partial", all.left.items[i]->dtype);
        PUSH(arena, partials, partial);
        PUSH(arena, parts, stmt_assign(arena, partial, LAST(identities)));
    }
    PUSH(arena, update,
         stmt_assign_all(arena, partials, reducer_combine(arena, &all, partials, all.terms)));
    PUSH(arena, parts, stmt_replace(arena, r->region, r->mark, stmt_seq(arena, update)));
    const Expr *reducer = reducer_new(arena, all.left, all.right, all.results, identities);
    PUSH(arena, parts,
         stmt_allreduce(arena,
                        (Allreduce){reducer, r->axes, expr_bool(arena, true), partials, partials}));

    const Exprs totals =
        reducer_combine(arena, &r->reducer, cells, SLICE(Exprs, partials, 0, cells.count));
    const Stmt *output =
        stmt_seq(arena, STMTS(stmt_guarded(arena, runs ? starts : LAST(partials), r->init),
                              stmt_assign_all(arena, cells, totals)));
    runs = runs ? runs : partials.items[cells.count];
    if (!is_private(cells.items[0]->buffer))
        runs = expr_and(arena, is_first_thread(arena, r->launch, r->axes), runs);
    PUSH(arena, parts, stmt_guarded(arena, runs, output));
    return stmt_seq(arena, parts);
}

/* `guarded` is the mark, with the condition that `reconverge` left around it. */
static const Stmt *in_turns(const Reduction *r, const Stmt *guarded)
{
    Arena *arena = r->l->arena;
    const Stmts stores = stmt_stores(arena, r->mark);
    EACH (i, stores)
        if (is_private(stores.items[i]->store.buffer) &&
            stmt_really_writes(stmt_parts(arena, r->mark->attr.body).items[0],
                               stores.items[i]->store.buffer))
            lowering_fail(r->l, r->mark,
                          "the threads cannot combine their copies of %s, since its update is no "
                          "sum, product, minimum, maximum, argmax or argmin of scalars",
                          stores.items[i]->store.buffer->name);
    const Expr *turn = expr_var(arena, "turn", DT_INT64);
    const Stmt *own =
        stmt_guarded(arena, expr_eq(arena, thread_rank(arena, r->launch, r->axes), turn),
                     stmt_replace(arena, guarded, r->mark, r->mark->attr.body));
    return stmt_for(arena, turn, thread_count(arena, r->launch, r->axes),
                    stmt_seq(arena, STMTS(own, stmt_barrier(arena))));
}

/* The first statement of the path, with its last lowered. */
static const Stmt *lower_reduction(Lowering *l, const Launch *launch, const Map *bound, Stmts path)
{
    Arena *arena = l->arena;
    Reduction r = {l, launch, bound, LAST(path), .axes = (AxisSet)LAST(path)->attr.node->integer};
    bool combines = recognise(&r);
    const Expr *runs = NULL, *starts = NULL;
    if (combines)
        find_region(&r, path);
    if (combines && !predict(&r, &runs, &starts))
        runs = NULL;
    for (int i = 0; combines && i < r.reducer.cells.count; i++) {
        const Expr *cell = r.reducer.cells.items[i];
        combines = is_private(cell->buffer) == is_private(r.reducer.cells.items[0]->buffer);
        /* A thread that gathers no term may not know where the cell is. */
        for (int d = 0; !runs && d < cell->args.count; d++)
            combines &= !is_opaque(arena, &r, cell->args.items[d]);
    }
    if (combines)
        return stmt_replace(arena, path.items[0], r.region, gather_and_combine(&r, runs, starts));
    const Stmt *parent = path.count > 1 ? path.items[path.count - 2] : r.mark;
    const Stmt *guarded = parent->kind == STMT_IF && !parent->branch.otherwise ? parent : r.mark;
    return stmt_replace(arena, path.items[0], guarded, in_turns(&r, guarded));
}

static const Stmt *reduce_in_part(Lowering *l, const Launch *launch, const Map *bound,
                                  const Stmt *part)
{
    for (;;) {
        MarkSearch search = {{.stmt = search_mark}, .arena = l->arena};
        search_mark(&search.base, part);
        if (!search.found.count)
            return part;
        part = lower_reduction(l, launch, bound, search.found);
    }
}

/* A region gains no loop by taking in the kernel's other statements, so each goes by itself. */
static const Stmt *reduce_in_kernel(Lowering *l, const Stmt *kernel)
{
    Arena *arena = l->arena;
    Launch launch = launch_of(kernel);
    const Stmts lets = find_stmts(arena, launch.body, (NodeQuery){.kinds = KIND(STMT_BIND)});
    Map bound = {0};
    EACH (i, lets)
        map_put(arena, &bound, lets.items[i]->bind.var, lets.items[i]);
    Stmts parts = stmt_parts(arena, launch.body);
    UNSHARE(arena, parts);
    EACH (i, parts)
        parts.items[i] = reduce_in_part(l, &launch, &bound, parts.items[i]);
    launch.body = stmt_seq(arena, parts);
    return kernel_new(arena, kernel, &launch);
}

const Stmt *reduce_across_threads(Lowering *l, const Stmt *body)
{
    return map_kernels(l, body, reduce_in_kernel);
}
