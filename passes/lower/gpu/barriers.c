/* A barrier goes between two accesses to one cell by different threads of a block, if either is a
 * store. It stands as far out as it can: between the statements of the innermost sequence that
 * holds both, or at the top of the loop that carries the dependence. Whether all threads reach it
 * is left to `reconverge`.
 *
 * Global memory counts only for the buffers in `exchanged`. For the others, all accesses are in one
 * thread loop, whose iterations are independent. */
#include "passes/lower/gpu/gpu.h"

#include "ir/analysis/solve.h"

typedef struct {
    const Buffer *buffer;
    const Expr *index; /* NULL if it may be any */
    bool is_write;
    const Stmt *stmt;
    Domain loops; /* around it, within the kernel; and its lanes */
    Exprs guards;
} Touch;
typedef LIST_OF(const Touch *) Touches;

/* What a statement does to memory, as seen from outside. */
typedef struct {
    Touches head, tail; /* those that may come before its first barrier, and after its last */
    Touches all;
    bool always_waits;
} Summary;

typedef struct {
    Visitor base;
    Lowering *l;
    const Launch *launch;
    Divergence divergence;
    Exprs lets; /* the variables that the kernel binds */
    Domain loops;
    Exprs guards;
    const Stmt *at;
    Touches found;
} Placer;

static bool is_watched(const Placer *p, const Buffer *buffer)
{
    return scope_is_shared(buffer->scope) ||
           (!is_private(buffer) && map_get_text(&p->l->exchanged, buffer->name));
}

static void note_touch(Placer *p, const Buffer *buffer, const Expr *index, bool is_write)
{
    Arena *arena = p->l->arena;
    Touch touch = {storage_buffer(buffer), index, is_write, p->at, p->loops, p->guards};
    if (!is_watched(p, touch.buffer))
        return;
    if (index && index->kind == EXPR_RAMP) {
        const Expr *lane = expr_var(arena, "lane", index->a->dtype);
        PUSH(arena, touch.loops,
             (VarRange){lane,
                        range_from_zero(arena, expr_int(arena, lane->dtype, index->dtype.lanes))});
        touch.index = expr_add(arena, index->a, expr_mul(arena, lane, index->b));
    }
    if (index &&
        (touch.buffer != buffer || touch.index->dtype.lanes != 1 || expr_reads_memory(index)))
        touch.index = NULL;
    PUSH(arena, p->found, arena_copy(arena, &touch, sizeof touch));
}

static void find_touches(Visitor *v, const Expr *e)
{
    Placer *p = (Placer *)v;
    const Buffer *target = pointer_target(e);
    if (target) {
        enum { READS_ONLY = 1 };
        note_touch(p, target, NULL,
                   !expr_is_call(e, BUILTIN_ACCESS_PTR) || !expr_is_int(LAST(e->args), READS_ONLY));
        return;
    }
    if (e->kind == EXPR_LET)
        PUSH(p->l->arena, p->lets, e->a);
    if (e->kind == EXPR_LOAD)
        note_touch(p, e->buffer, e->args.items[0], false);
    if (e->holds & (HAS_LOAD | HAS_DATA))
        expr_walk(v, e);
}

static Touches touches_in(Placer *p, const Stmt *at, Exprs list)
{
    p->at = at;
    p->found = (Touches){0};
    EACH (i, list)
        find_touches(&p->base, list.items[i]);
    return p->found;
}

/* Adds what holds where `touch` happens, under the names of `other`. */
static void add_premises(Arena *arena, const Touch *touch, const Subst *other, Domain *domain,
                         Exprs *conditions)
{
    EACH (i, touch->loops) {
        const VarRange loop = touch->loops.items[i];
        const Expr *var = expr_subst(arena, loop.var, other);
        if (domain_find(*domain, var) < 0 && !expr_reads_memory(loop.range.min) &&
            !expr_reads_memory(loop.range.extent))
            PUSH(arena, *domain, (VarRange){var, range_subst(arena, loop.range, other)});
    }
    EACH (i, touch->guards)
        PUSH(arena, *conditions, expr_subst(arena, touch->guards.items[i], other));
}

static void rename_var(Arena *arena, Subst *other, const Expr *var)
{
    subst_add(arena, other, var, expr_var_with_suffix(arena, var, ""));
}

/* Whether two threads may meet at a cell, within one iteration of the loops around the placer. With
 * `carrier`, which is the next loop inwards, `later` is in a later iteration of that. */
static bool may_meet(Placer *p, const Touch *earlier, const Touch *later, const Expr *carrier)
{
    Arena *arena = p->l->arena;
    Subst other = {0};
    Domain domain = {0};
    const Expr *differ = expr_bool(arena, false);
    for (ThreadAxis axis = BLOCK_X; axis <= THREAD_Z; axis++) {
        const Expr *var = p->launch->vars[axis];
        if (!var)
            continue;
        const Range range = range_from_zero(arena, p->launch->extents[axis]);
        PUSH(arena, domain, (VarRange){var, range});
        if (is_block_axis(axis))
            continue;
        rename_var(arena, &other, var);
        PUSH(arena, domain, (VarRange){LAST(other.values), range});
        differ = expr_or(arena, differ, expr_op(arena, OP_NE, var, LAST(other.values)));
    }
    EACH (i, later->loops)
        if (i >= p->loops.count || diverges(&p->divergence, later->loops.items[i].var))
            rename_var(arena, &other, later->loops.items[i].var);
    EACH (i, p->lets)
        rename_var(arena, &other, p->lets.items[i]);
    Exprs conditions = p->l->facts;
    PUSH(arena, conditions,
         expr_eq(arena, earlier->index, expr_subst(arena, later->index, &other)));
    PUSH(arena, conditions, differ);
    if (carrier && !diverges(&p->divergence, carrier))
        PUSH(arena, conditions, expr_lt(arena, carrier, subst_find(&other, carrier)));
    add_premises(arena, earlier, &(Subst){0}, &domain, &conditions);
    add_premises(arena, later, &other, &domain, &conditions);
    return !is_impossible(arena, domain, conditions);
}

/* The order of a call's accesses to the same buffer, such as atomic ones, is its own affair. */
static bool conflict(Placer *p, Touches earlier, Touches later, const Expr *carrier)
{
    EACH (i, earlier)
        EACH (k, later) {
            const Touch *a = earlier.items[i], *b = later.items[k];
            if (a->buffer != b->buffer || !(a->is_write || b->is_write) ||
                (a->stmt == b->stmt && a->stmt->kind != STMT_STORE && !a->index && !b->index))
                continue;
            if (!a->index || !b->index || may_meet(p, a, b, carrier))
                return true;
        }
    return false;
}

static Touches joined(Arena *arena, Touches a, Touches b)
{
    PUSH_ALL(arena, a, b);
    return a;
}

static Summary summary_of(Touches touches)
{
    return (Summary){touches, touches, touches, false};
}

static Summary in_sequence(Arena *arena, Summary a, Summary b)
{
    return (Summary){a.always_waits ? a.head : joined(arena, a.head, b.head),
                     b.always_waits ? b.tail : joined(arena, a.tail, b.tail),
                     joined(arena, a.all, b.all), a.always_waits || b.always_waits};
}

static const Stmt *place(Placer *p, const Stmt *s, Summary *summary);

static const Stmt *after_barrier(Arena *arena, const Stmt *s, Summary *summary)
{
    summary->head = (Touches){0};
    summary->always_waits = true;
    return stmt_seq(arena, STMTS(stmt_barrier(arena), s));
}

static const Stmt *place_in_sequence(Placer *p, const Stmt *s, Summary *summary)
{
    Arena *arena = p->l->arena;
    Stmts parts = {0};
    EACH (i, s->seq) {
        Summary own;
        const Stmt *part = place(p, s->seq.items[i], &own);
        if (conflict(p, summary->tail, own.head, NULL))
            part = after_barrier(arena, part, &own);
        PUSH(arena, parts, part);
        *summary = in_sequence(arena, *summary, own);
    }
    return stmt_seq(arena, parts);
}

/* As in `S[tx] = S[tx + 1]`, every thread may have to load before any stores. */
static const Stmt *place_in_store(Placer *p, const Stmt *s, Summary *summary)
{
    Arena *arena = p->l->arena;
    const Expr *index = s->store.indices.items[0], *value = s->store.value;
    const Touches loads = touches_in(p, s, EXPRS(index, value));
    p->found = (Touches){0};
    note_touch(p, s->store.buffer, index, true);
    const Touches store = p->found;
    *summary = summary_of(joined(arena, loads, store));
    if (!conflict(p, loads, store, NULL))
        return s;
    *summary = (Summary){loads, store, summary->all, true};
    const Expr *loaded = expr_var(arena, "value", value->dtype);
    const Expr *at = expr_reads_memory(index) ? expr_var(arena, "at", index->dtype) : index;
    return stmt_seq(arena, STMTS(at != index ? stmt_bind(arena, at, index) : NULL,
                                 stmt_bind(arena, loaded, value), stmt_barrier(arena),
                                 stmt_store(arena, s->store.buffer, EXPRS(at), loaded)));
}

static const Stmt *place_in_arm(Placer *p, const Stmt *s, const Expr *condition, Touches tests,
                                Summary *summary)
{
    Arena *arena = p->l->arena;
    const Exprs outer = p->guards;
    Exprs conjuncts = {0};
    expr_conjuncts(arena, condition, &conjuncts);
    EACH (i, conjuncts)
        if (!expr_reads_memory(conjuncts.items[i]))
            PUSH(arena, p->guards, conjuncts.items[i]);
    *summary = (Summary){0};
    s = s ? place(p, s, summary) : NULL;
    p->guards = outer;
    s = conflict(p, tests, summary->head, NULL) ? after_barrier(arena, s, summary) : s;
    *summary = in_sequence(arena, summary_of(tests), *summary);
    return s;
}

/* Where the condition diverges, the arms run side by side. */
static const Stmt *place_in_branch(Placer *p, const Stmt *s, Summary *summary)
{
    Arena *arena = p->l->arena;
    const Expr *condition = expr_convert(arena, DT_BOOL, s->branch.condition);
    const Touches tests = touches_in(p, s, EXPRS(condition));
    Summary yes, no;
    Stmt copy = *s;
    copy.branch.then = place_in_arm(p, s->branch.then, condition, tests, &yes);
    copy.branch.otherwise =
        place_in_arm(p, s->branch.otherwise, expr_not(arena, condition), tests, &no);
    *summary = (Summary){joined(arena, yes.head, no.head), joined(arena, yes.tail, no.tail),
                         joined(arena, yes.all, no.all), yes.always_waits && no.always_waits};
    return stmt_new(arena, copy);
}

static const Stmt *place_in_loop(Placer *p, const Stmt *s, Summary *summary)
{
    Arena *arena = p->l->arena;
    const Domain outer = p->loops;
    const Touches bounds = touches_in(p, s, EXPRS(s->loop.min, s->loop.extent));
    PUSH(arena, p->loops, (VarRange){s->loop.var, loop_range(s)});
    const Stmt *body = place(p, s->loop.body, summary);
    p->loops = outer;
    const bool jumps = jumps_out(body);
    summary->tail = jumps ? summary->all : summary->tail;
    if (conflict(p, summary->tail, summary->head, s->loop.var))
        body = after_barrier(arena, body, summary);
    summary->always_waits &=
        !jumps && s->loop.extent->kind == EXPR_INT && s->loop.extent->value > 0;
    *summary = in_sequence(arena, summary_of(bounds), *summary);
    return stmt_with_body(arena, s, body);
}

static const Stmt *place_in_while(Placer *p, const Stmt *s, Summary *summary)
{
    Arena *arena = p->l->arena;
    const Touches tests = touches_in(p, s, EXPRS(s->branch.condition));
    Stmt copy = *s;
    const Stmt *body = place(p, s->branch.then, summary);
    summary->tail = jumps_out(body) ? summary->all : summary->tail;
    if (conflict(p, joined(arena, tests, summary->tail), summary->head, NULL))
        body = after_barrier(arena, body, summary);
    if (conflict(p, summary->tail, tests, NULL))
        body = stmt_seq(arena, STMTS(body, stmt_barrier(arena)));
    summary->always_waits = false;
    *summary = in_sequence(arena, summary_of(tests), *summary);
    copy.branch.then = body;
    return stmt_new(arena, copy);
}

/* Atomic updates need no order among themselves. */
static Touches touches_of_atomic(Placer *p, const Stmt *s)
{
    const Exprs cells = cells_of(p->l->arena, s);
    p->at = s;
    p->found = (Touches){0};
    EACH (i, cells)
        note_touch(p, cells.items[i]->buffer, NULL, stmt_really_writes(s, cells.items[i]->buffer));
    return p->found;
}

static const Stmt *place(Placer *p, const Stmt *s, Summary *summary)
{
    *summary = (Summary){.always_waits = is_barrier(s)};
    switch (s->kind) {
    case STMT_SEQ:
        return place_in_sequence(p, s, summary);
    case STMT_STORE:
        return place_in_store(p, s, summary);
    case STMT_IF:
        return place_in_branch(p, s, summary);
    case STMT_FOR:
        return place_in_loop(p, s, summary);
    case STMT_WHILE:
        return place_in_while(p, s, summary);
    case STMT_ATTR:
        *summary = summary_of(touches_of_atomic(p, s));
        return s;
    case STMT_BIND:
        PUSH(p->l->arena, p->lets, s->bind.var);
        *summary = summary_of(touches_in(p, s, EXPRS(s->bind.value)));
        return s;
    case STMT_EVALUATE:
        touches_in(p, s, EXPRS(s->value));
        for (int i = 0; is_allreduce(s) && i < allreduce_of(s).cells.count; i++)
            note_touch(p, allreduce_of(s).cells.items[i]->buffer, NULL, true);
        *summary = is_barrier(s) ? *summary : summary_of(p->found);
        return s;
    default:
        return s;
    }
}

static bool allocates_shared(const Stmt *s)
{
    return s->kind == STMT_ALLOC && scope_is_shared(s->buffer->scope);
}

static const Stmt *place_in_kernel(Lowering *l, const Stmt *kernel)
{
    Launch launch = launch_of(kernel);
    launch.orders_global =
        stmt_has(kernel, is_barrier, NULL); /* the user's, which may be for that */
    if (launch_block_size(&launch) == 1 ||
        (!l->exchanged.count && !stmt_has(kernel, allocates_shared, NULL)))
        return kernel_new(l->arena, kernel, &launch);
    Placer p = {{.expr = find_touches}, l, &launch, .divergence = divergence_of(l->arena, &launch)};
    Summary summary;
    launch.body = place(&p, launch.body, &summary);
    EACH (i, summary.all)
        launch.orders_global |=
            summary.all.items[i]->is_write && !scope_is_shared(summary.all.items[i]->buffer->scope);
    return kernel_new(l->arena, kernel, &launch);
}

const Stmt *place_barriers(Lowering *l, const Stmt *body)
{
    return map_kernels(l, body, place_in_kernel);
}
