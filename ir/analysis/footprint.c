/* The walk that finds accesses, carrying the loops, guards and definitions in force. */
#include "ir/analysis/access.h"

#include "ir/query.h"
#include "ir/subst.h"
#include "ir/visit.h"

typedef struct {
    const Buffer *buffer;
    int lifetime;
} Allocation;

/* All that holds at one point of the program; a copy restores it. */
typedef struct {
    Access around;                /* the fields that do not depend on the access itself */
    Subst values;                 /* of axes and T.let variables */
    Mentions unit_loops;          /* their variables have values too */
    Exprs scalars, scalar_values; /* loads of the scalars that are assigned only once */
    Matches views; /* with their sources in terms of loops; no ranges for a T.decl_buffer */
    LIST_OF(Allocation) allocations;
    Mentions wanted; /* the buffer asked for and its views */
} Context;

typedef struct {
    Visitor base;
    Arena *arena;
    Context at;
    Stmts path; /* what is left of it, with the tree last; empty inside the tree */
    const Buffer *only;
    Footprint found;
} Walk;

static const Expr *fold_again(Rewriter *r, const Expr *e)
{
    if (e->kind == EXPR_BINARY && e->op <= OP_FLOORMOD && dtype_is_index(e->dtype))
        return expr_op(r->arena, e->op, fold_again(r, e->a), fold_again(r, e->b));
    return e->depth == 1 ? e : expr_map(r, e);
}

static const Expr *resolved(const Walk *w, const Expr *e)
{
    const bool has_unit_loop = e->mentions & w->at.unit_loops;
    e = expr_subst(w->arena, e, &w->at.values);
    if (has_unit_loop && !dtype_is_float(e->dtype))
        e = fold_again(&(Rewriter){.arena = w->arena, .expr = fold_again}, e);
    if (w->at.scalars.count && e->holds & HAS_LOAD)
        e = expr_replace(w->arena, e, w->at.scalars, w->at.scalar_values);
    return e;
}

static const Match *view_of(const Walk *w, const Buffer *buffer)
{
    EACH (i, w->at.views)
        if (w->at.views.items[i].buffer == buffer)
            return &w->at.views.items[i];
    return NULL;
}

static const Expr *any_of(const Walk *w, Access *access, Range range)
{
    if (expr_is_int(range.extent, 1))
        return range.min;
    const Expr *offset = expr_var(w->arena, "offset", range.extent->dtype);
    PUSH(w->arena, access->domain, (VarRange){offset, range_from_zero(w->arena, range.extent)});
    return expr_add(w->arena, range.min, offset);
}

static Exprs any_cell(const Walk *w, Access *access, Region region)
{
    Exprs indices = {0};
    EACH (i, region.ranges)
        PUSH(w->arena, indices,
             any_of(w, access, range_subst(w->arena, region.ranges.items[i], &w->at.values)));
    return indices;
}

typedef struct {
    Rewriter base;
    const Expr *lane;
} Lane;

static const Expr *one_lane(Rewriter *r, const Expr *e)
{
    if (e->kind == EXPR_RAMP)
        return expr_add(r->arena, e->a, expr_mul(r->arena, ((Lane *)r)->lane, e->b));
    return e->kind == EXPR_BROADCAST ? e->a : e->dtype.lanes == 1 ? e : expr_map(r, e);
}

static Exprs scalar_indices(const Walk *w, Access *access, Exprs indices)
{
    UNSHARE(w->arena, indices);
    EACH (i, indices)
        indices.items[i] = resolved(w, indices.items[i]);
    const int lanes = indices.count ? LAST(indices)->dtype.lanes : 1;
    if (lanes == 1)
        return indices;
    const Expr *count =
        lanes > 0 ? expr_int(w->arena, DT_INT32, lanes) : expr_var(w->arena, "lanes", DT_INT32);
    Lane lane = {{.arena = w->arena, .expr = one_lane},
                 any_of(w, access, range_from_zero(w->arena, count))};
    return exprs_map(&lane.base, indices);
}

static void follow_views(const Walk *w, Access *access)
{
    for (const Match *view; (view = view_of(w, access->buffer));
         access->buffer = view->source.buffer) {
        const Ranges source = view->source.ranges;
        const int skipped = source.count - access->indices.count;
        Exprs indices = {0};
        if (!source.count || skipped < 0) {
            access->is_opaque = true;
            indices = any_cell(w, access, region_whole(w->arena, view->source.buffer));
        }
        for (int i = 0; skipped >= 0 && i < source.count; i++)
            PUSH(w->arena, indices,
                 i < skipped
                     ? source.items[i].min
                     : expr_add(w->arena, source.items[i].min, access->indices.items[i - skipped]));
        access->indices = indices;
    }
}

static void record(Walk *w, Access access)
{
    follow_views(w, &access);
    if (w->path.count || (w->only && access.buffer != w->only))
        return;
    EACH (i, w->at.allocations)
        if (w->at.allocations.items[i].buffer == access.buffer)
            access.lifetime = w->at.allocations.items[i].lifetime;
    access.order = w->found.list.count;
    PUSH(w->arena, w->found.list, access);
}

static void record_cell(Walk *w, const Expr *cell, const Expr *stored)
{
    if (!mentions_meet(cell->buffer->mention, w->at.wanted))
        return;
    Access access = w->at.around;
    access.buffer = cell->buffer;
    access.spelled = cell;
    access.is_write = stored != NULL;
    access.value = stored ? resolved(w, stored) : NULL;
    access.indices = scalar_indices(w, &access, cell->args);
    record(w, access);
}

/* What a call does with an address is known only from what the block around it declares. */
static void record_address(Walk *w, const Expr *address, bool may_read, bool may_write)
{
    const Buffer *buffer = address->buffer, *declared = buffer;
    const Block *block = w->at.around.block ? w->at.around.block->block : NULL;
    if (view_of(w, buffer) && view_of(w, buffer)->source.ranges.count)
        declared = view_of(w, buffer)->source.buffer;
    const bool is_declared = block && (regions_find(block->reads, declared) >= 0 ||
                                       regions_find(block->writes, declared) >= 0);
    for (int is_write = !may_read; is_write <= (int)may_write; is_write++) {
        const Regions regions = !is_declared ? (Regions){0}
                                : is_write   ? block->writes
                                             : block->reads;
        const int at = regions_find(regions, declared);
        if (is_declared && at < 0)
            continue;
        Access access = w->at.around;
        access.buffer = buffer;
        access.spelled = address;
        access.is_write = is_write;
        access.is_opaque = true;
        access.indices = any_cell(w, &access,
                                  at >= 0 && declared == buffer ? regions.items[at]
                                                                : region_whole(w->arena, buffer));
        record(w, access);
    }
}

static void add_guard(Walk *w, const Expr *condition)
{
    expr_conjuncts(w->arena, resolved(w, condition), &w->at.around.guards);
}

/* Code outside the function; the intrinsics of a device touch only what they are given. */
static bool calls_unknown_code(const Expr *call)
{
    const BuiltinInfo *info = &builtins[call->builtin];
    if (call->builtin == BUILTIN_CALL_LLVM_INTRIN)
        return false;
    return call->builtin == BUILTIN_FUNCTION ||
           (info->effect == EFFECT_OPAQUE && strstr(info->name, "call_"));
}

static void walk_expr(Visitor *v, const Expr *e);

static void walk_guarded(Walk *w, const Expr *condition, const Expr *e)
{
    const Exprs guards = w->at.around.guards;
    if (condition->dtype.lanes == 1)
        add_guard(w, condition);
    walk_expr(&w->base, e);
    w->at.around.guards = guards;
}

static void walk_call(Walk *w, const Expr *e)
{
    const Expr *const *arg = e->args.items;
    if (calls_unknown_code(e) && !w->path.count &&
        stmts_find(w->found.opaque_calls, w->at.around.stmt) < 0)
        PUSH(w->arena, w->found.opaque_calls, w->at.around.stmt);
    if (e->builtin == BUILTIN_IF_THEN_ELSE) {
        walk_expr(&w->base, arg[0]);
        walk_guarded(w, arg[0], arg[1]);
        walk_guarded(w, expr_not(w->arena, arg[0]), arg[2]);
    } else if (e->builtin == BUILTIN_ACCESS_PTR && e->args.count == 5 &&
               arg[1]->kind == EXPR_DATA && arg[4]->kind == EXPR_INT) {
        record_address(w, arg[1], arg[4]->value & 1, arg[4]->value & 2);
    } else if (e->builtin == BUILTIN_ADDRESS_OF && e->args.count && arg[0]->kind == EXPR_LOAD) {
        expr_walk(&w->base, arg[0]);
        record_address(w, arg[0], true, true);
    } else if (e->builtin == BUILTIN_THREAD_ALLREDUCE && e->args.count &&
               arg[0]->kind == EXPR_INT) {
        /* count, values, condition, results, threads */
        for (int i = 1; i < e->args.count; i++)
            if (i > arg[0]->value + 1 && arg[i]->kind == EXPR_LOAD)
                record_cell(w, arg[i], e);
            else
                walk_expr(&w->base, arg[i]);
    } else if (e->builtin != BUILTIN_ASSUME && !expr_is_prefetch(e)) {
        expr_walk(&w->base, e);
    }
}

static void walk_expr(Visitor *v, const Expr *e)
{
    Walk *w = (Walk *)v;
    if (!(e->holds & (HAS_LOAD | HAS_DATA | HAS_EFFECT)) ||
        (w->only && !mentions_meet(e->mentions, w->at.wanted)))
        return;
    if (e->kind == EXPR_CALL) {
        walk_call(w, e);
    } else if (e->kind == EXPR_DATA) {
        record_address(w, e, true, true);
    } else if (e->kind == EXPR_LET) {
        const Subst values = w->at.values;
        walk_expr(v, e->b);
        subst_add(w->arena, &w->at.values, e->a, resolved(w, e->b));
        walk_expr(v, e->c);
        w->at.values = values;
    } else if (expr_is_op(e, OP_AND) || expr_is_op(e, OP_OR)) {
        walk_expr(v, e->a);
        walk_guarded(w, e->op == OP_AND ? e->a : expr_not(w->arena, e->a), e->b);
    } else {
        expr_walk(v, e);
        if (e->kind == EXPR_LOAD)
            record_cell(w, e, NULL);
    }
}

static void add_view(Walk *w, const Buffer *buffer, Region source)
{
    PUSH(w->arena, w->at.views, (Match){buffer, region_subst(w->arena, source, &w->at.values)});
    if (source.buffer->mention & w->at.wanted)
        w->at.wanted |= buffer->mention;
}

static void add_allocation(Walk *w, const Buffer *buffer)
{
    if (buffer->data && buffer->data->kind == EXPR_DATA)
        add_view(w, buffer, (Region){.buffer = buffer->data->buffer});
    else if (w->at.around.loops.count)
        PUSH(w->arena, w->at.allocations, (Allocation){buffer, w->at.around.loops.count});
}

static void walk_block(Walk *w, const Stmt *s)
{
    const Block *block = s->block;
    Access *around = &w->at.around;
    walk_expr(&w->base, block->predicate);
    add_guard(w, block->predicate);
    around->axes = (Exprs){0};
    around->block = s;
    EACH (i, block->axes) {
        walk_expr(&w->base, block->axes.items[i].value);
        PUSH(w->arena, around->axes, resolved(w, block->axes.items[i].value));
        subst_add(w->arena, &w->at.values, block->axes.items[i].var, LAST(around->axes));
    }
    for (int i = 0; around->loops.count && i < block->allocs.count; i++)
        add_allocation(w, block->allocs.items[i]);
    EACH (i, block->matches) {
        const Match match = block->matches.items[i];
        EACH (d, match.source.ranges)
            walk_expr(&w->base, match.source.ranges.items[d].min);
        add_view(w, match.buffer, match.source);
    }

    if (block->init) {
        const Access in_body = *around;
        around->in_init = true;
        EACH (i, block->axes)
            if (block->axes.items[i].kind == AXIS_REDUCE)
                PUSH(w->arena, around->first,
                     expr_eq(w->arena, around->axes.items[i],
                             resolved(w, block->axes.items[i].domain.min)));
        visit_stmt(&w->base, block->init);
        *around = in_body;
    }
    visit_stmt(&w->base, block->body);
}

static void walk_loop(Walk *w, const Stmt *s)
{
    Arena *arena = w->arena;
    const Loop *loop = &s->loop;
    walk_expr(&w->base, loop->min);
    walk_expr(&w->base, loop->extent);
    PUSH(arena, w->at.around.loops, s);
    PUSH(arena, w->at.around.domain,
         (VarRange){loop->var, range_subst(arena, loop_range(s), &w->at.values)});
    if (expr_is_int(loop->extent, 1) && loop->min->kind == EXPR_INT) {
        subst_add(arena, &w->at.values, loop->var, loop->min);
        w->at.unit_loops |= loop->var->mentions;
    }
    if (loop->step)
        add_guard(
            w, expr_op_int(arena, OP_EQ,
                           expr_floormod(arena, expr_sub(arena, loop->var, loop->min), loop->step),
                           0));
    visit_stmt(&w->base, loop->body);
}

static void walk_branch(Walk *w, const Stmt *s)
{
    Arena *arena = w->arena;
    if (s->kind == STMT_WHILE) {
        const Range rounds = range_from_zero(arena, expr_var(arena, "rounds", DT_INT64));
        PUSH(arena, w->at.around.loops, s);
        PUSH(arena, w->at.around.domain, (VarRange){expr_var(arena, "round", DT_INT64), rounds});
    }
    walk_expr(&w->base, s->branch.condition);
    const Exprs guards = w->at.around.guards;
    add_guard(w, s->branch.condition);
    visit_stmt(&w->base, s->branch.then);
    w->at.around.guards = guards;
    if (s->branch.otherwise) {
        add_guard(w, expr_not(arena, s->branch.condition));
        visit_stmt(&w->base, s->branch.otherwise);
    }
}

/* `x: T.int32 = e` that nothing assigns again is as good as a T.let. */
static void walk_seq(Walk *w, const Stmt *seq)
{
    const Stmt *next = w->path.count ? w->path.items[0] : NULL;
    EACH (i, seq->seq) {
        const Stmt *part = seq->seq.items[i];
        const bool is_run = part->kind == STMT_SEQ;
        if (next ? (part->id && part != next) || (is_run && !stmt_may_hold(part, next))
                 : (part->id || is_run) && w->only && !mentions_meet(part->mentions, w->at.wanted))
            continue;
        const Stmt *before = i ? seq->seq.items[i - 1] : part;
        visit_stmt(&w->base, part);
        if (part == next)
            break;
        if (before->kind != STMT_ALLOC || !before->buffer->is_scalar || part->kind != STMT_STORE ||
            part->store.buffer != before->buffer || !dtype_is_integer(before->buffer->dtype))
            continue;
        const Stmts stores = stmt_stores(w->arena, seq);
        int assignments = 0;
        EACH (j, stores)
            assignments += stores.items[j]->store.buffer == before->buffer;
        if (assignments == 1 && !(seq->holds & HAS_EFFECT)) {
            PUSH(w->arena, w->at.scalar_values, resolved(w, part->store.value));
            PUSH(w->arena, w->at.scalars, expr_load(w->arena, before->buffer, part->store.indices));
        }
    }
}

static void walk_compound(Walk *w, const Stmt *s)
{
    const Context outside = w->at;
    if (s->kind == STMT_BLOCK)
        walk_block(w, s);
    else if (s->kind == STMT_FOR || s->kind == STMT_LAUNCH)
        walk_loop(w, s);
    else if (s->kind == STMT_IF || s->kind == STMT_WHILE)
        walk_branch(w, s);
    else if (s->kind == STMT_SEQ)
        walk_seq(w, s);
    else
        stmt_walk(&w->base, s);
    w->at = outside;
}

static void walk_node(Walk *w, const Stmt *s)
{
    w->at.around.stmt = s;
    if (s->kind == STMT_BIND) {
        walk_expr(&w->base, s->bind.value);
        subst_add(w->arena, &w->at.values, s->bind.var, resolved(w, s->bind.value));
    } else if (s->kind == STMT_ALLOC || s->kind == STMT_DECL) {
        add_allocation(w, s->buffer);
    } else if (s->kind == STMT_STORE) {
        stmt_walk(&w->base, s);
        record_cell(w, expr_load(w->arena, s->store.buffer, s->store.indices), s->store.value);
    } else if (!w->only || w->path.count || mentions_meet(s->mentions, w->at.wanted)) {
        walk_compound(w, s);
    }
}

/* On the way to the tree, only what leads to the next node of the path is entered. */
static void walk_stmt(Visitor *v, const Stmt *s)
{
    Walk *w = (Walk *)v;
    const Stmts path = w->path;
    if (path.count && s == path.items[0]) {
        w->path = SLICE(Stmts, path, 1, path.count);
        walk_node(w, s);
        w->path = path;
    } else if (!path.count || !s->id) {
        walk_node(w, s);
    }
}

Footprint footprint_of(Arena *arena, Stmts path, const Stmt *tree, const Buffer *buffer)
{
    PUSH(arena, path, tree);
    Walk w = {.base = {walk_stmt, walk_expr}, .arena = arena, .path = path, .only = buffer};
    w.at.wanted = buffer ? buffer->mention : ~(Mentions)0;
    walk_stmt(&w.base, path.items[0]);
    return w.found;
}
