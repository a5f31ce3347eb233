/* The walk that finds accesses, carrying the loops, guards and definitions in force. */
#include "ir/analysis/walk.h"

#include "ir/query.h"

static bool may_matter(const Walk *w, const Expr *e)
{
    return e->holds & (HAS_LOAD | HAS_DATA | HAS_EFFECT) ||
           (w->found.world && e->holds & HAS_DIVISION);
}

static void note_irregular(Walk *w, const Stmt *subtree)
{
    if (stmts_find(w->found.irregular, subtree) < 0)
        PUSH(w->arena, w->found.irregular, subtree);
}

static void add_guard(Walk *w, const Expr *condition)
{
    Access *around = &w->at.around;
    expr_conjuncts(w->arena, walk_resolve(w, condition, OVER_LOOPS), &around->guards);
    Exprs parts = {0};
    expr_conjuncts(w->arena, walk_resolve(w, condition, OVER_AXES), &parts);
    EACH (i, parts)
        if (expr_reads_memory(parts.items[i]))
            PUSH(w->arena, around->tests, parts.items[i]);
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
    if (!may_matter(w, e))
        return;
    const Exprs guards = w->at.around.guards, tests = w->at.around.tests;
    if (condition->dtype.lanes == 1)
        add_guard(w, condition);
    walk_expr(&w->base, e);
    w->at.around.guards = guards;
    w->at.around.tests = tests;
}

static void walk_choice(Walk *w, const Expr *condition, const Expr *yes, const Expr *no)
{
    walk_expr(&w->base, condition);
    walk_guarded(w, condition, yes);
    walk_guarded(w, expr_not(w->arena, condition), no);
}

static const Stmt *kernel_around(const Walk *w)
{
    const Stmts loops = w->at.around.loops;
    EACH (i, loops)
        if (stmt_thread_axis(loops.items[i]))
            return loops.items[i];
    return w->at.around.stmt;
}

static void walk_call(Walk *w, const Expr *e)
{
    const Expr *const *arg = e->args.items;
    if (e->builtin == BUILTIN_ASSUME || expr_is_prefetch(e))
        return;
    if (calls_unknown_code(e) && !w->path.count &&
        stmts_find(w->found.opaque_calls, w->at.around.stmt) < 0)
        PUSH(w->arena, w->found.opaque_calls, w->at.around.stmt);
    if (e->builtin == BUILTIN_STORAGE_SYNC || e->builtin == BUILTIN_THREAD_ALLREDUCE)
        note_irregular(w, kernel_around(w));
    if (e->builtin == BUILTIN_IF_THEN_ELSE) {
        walk_choice(w, arg[0], arg[1], arg[2]);
    } else if (e->builtin == BUILTIN_ACCESS_PTR && e->args.count == 5 &&
               arg[1]->kind == EXPR_DATA && arg[4]->kind == EXPR_INT) {
        walk_expr(&w->base, arg[2]);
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
    } else {
        expr_walk(&w->base, e);
    }
    if (builtins[e->builtin].effect == EFFECT_OPAQUE)
        record_effect(w, e, calls_unknown_code(e));
}

static void walk_expr(Visitor *v, const Expr *e)
{
    Walk *w = (Walk *)v;
    if (!may_matter(w, e) || (w->only && !mentions_meet(e->mentions, w->at.wanted)))
        return;
    if (e->kind == EXPR_CALL) {
        walk_call(w, e);
    } else if (e->kind == EXPR_DATA) {
        record_address(w, e, true, true);
    } else if (e->kind == EXPR_SELECT && !w->at.in_vector) {
        walk_choice(w, e->a, e->b, e->c); /* only a vector Select evaluates both arms */
    } else if (e->kind == EXPR_LET) {
        const Values over_axes = w->at.over_axes, over_loops = w->at.over_loops;
        walk_expr(v, e->b);
        walk_define(w, e->a, e->b);
        walk_expr(v, e->c);
        w->at.over_axes = over_axes;
        w->at.over_loops = over_loops;
    } else if (expr_is_op(e, OP_AND) || expr_is_op(e, OP_OR)) {
        walk_expr(v, e->a);
        walk_guarded(w, e->op == OP_AND ? e->a : expr_not(w->arena, e->a), e->b);
    } else {
        expr_walk(v, e);
        if (e->kind == EXPR_LOAD)
            record_cell(w, e, NULL);
        else if (w->found.world && expr_may_divide_by_zero(e))
            record_division(w, e);
    }
}

static void add_view(Walk *w, const Buffer *buffer, Region source)
{
    for (int form = OVER_AXES; form <= OVER_LOOPS; form++) {
        View view = {buffer, {.buffer = source.buffer}};
        EACH (i, source.ranges)
            PUSH(w->arena, view.source.ranges, walk_resolve_range(w, source.ranges.items[i], form));
        PUSH(w->arena, w->at.views[form], view);
    }
    if (source.buffer->mention & w->at.wanted)
        w->at.wanted |= buffer->mention;
}

/* False if the buffer has storage of its own, as far as is known. */
static bool add_alias(Walk *w, const Buffer *buffer)
{
    if (!buffer->data)
        return false;
    const Buffer *source = buffer->data->kind == EXPR_DATA ? buffer->data->buffer : NULL;
    EACH (i, w->at.pointers)
        if (w->at.pointers.items[i]->data == buffer->data)
            source = w->at.pointers.items[i];
    if (source && source != buffer)
        add_view(w, buffer, (Region){.buffer = source});
    else
        PUSH(w->arena, w->at.pointers, buffer);
    return source != NULL;
}

static void add_allocation(Walk *w, const Buffer *buffer)
{
    for (int d = 0; buffer->shape_holds & HAS_DIVISION && d < buffer->shape.count; d++)
        if (!expr_reads_memory(buffer->shape.items[d]))
            walk_expr(&w->base, buffer->shape.items[d]);
    if (add_alias(w, buffer))
        return;
    if (buffer->data)
        note_irregular(w, w->tree);
    else if (w->at.around.loops.count)
        PUSH(w->arena, w->at.allocations, (Allocation){buffer, w->at.around.loops.count});
}

/* An axis that is bound to data is no coordinate of the block's instances, but a value. */
static void bind_axes(Walk *w, const Block *block)
{
    Access *around = &w->at.around;
    around->axes = (Exprs){0};
    EACH (i, block->axes) {
        Axis axis = block->axes.items[i];
        walk_expr(&w->base, axis.value);
        PUSH(w->arena, around->axes, walk_resolve(w, axis.value, OVER_LOOPS));
        if (expr_reads_memory(LAST(around->axes)) || LAST(around->axes)->kind == EXPR_INT) {
            walk_define(w, axis.var, axis.value);
            continue;
        }
        axis.value = LAST(around->axes);
        axis.domain = walk_resolve_range(w, axis.domain, OVER_AXES);
        subst_add(w->arena, &w->at.over_loops.vars, axis.var, axis.value);
        PUSH(w->arena, around->scope_axes, axis);
    }
}

static void walk_block(Walk *w, const Stmt *s)
{
    const Block *block = s->block;
    Access *around = &w->at.around;
    around->block = s;
    walk_expr(&w->base, block->predicate);
    add_guard(w, block->predicate);
    bind_axes(w, block);
    PUSH(w->arena, around->blocks, s);
    EACH (i, block->allocs)
        add_allocation(w, block->allocs.items[i]);
    EACH (i, block->matches) {
        const Match match = block->matches.items[i];
        EACH (d, match.source.ranges)
            walk_expr(&w->base, match.source.ranges.items[d].min);
        add_view(w, match.buffer, match.source);
    }

    if (block->init) {
        const Context in_body = w->at;
        around->in_init = true;
        EACH (i, block->axes)
            if (block->axes.items[i].kind == AXIS_REDUCE)
                PUSH(w->arena, around->first,
                     expr_eq(w->arena, around->axes.items[i],
                             walk_resolve(w, block->axes.items[i].domain.min, OVER_LOOPS)));
        visit_stmt(&w->base, block->init);
        w->at = in_body;
    }
    visit_stmt(&w->base, block->body);
}

static void walk_loop(Walk *w, const Stmt *s)
{
    Arena *arena = w->arena;
    const Loop *loop = &s->loop;
    walk_expr(&w->base, loop->min);
    walk_expr(&w->base, loop->extent);
    if (loop->step)
        walk_expr(&w->base, loop->step);
    const Range range = walk_resolve_range(w, loop_range(s), OVER_LOOPS);
    EACH (i, w->at.around.loops) { /* a second launch of one axis gives the thread another name */
        const Stmt *outer = w->at.around.loops.items[i];
        if (s->kind == STMT_LAUNCH && outer->kind == STMT_LAUNCH &&
            outer->loop.axis == loop->axis && !is_virtual_axis(loop->axis))
            PUSH(arena, w->at.around.guards, expr_eq(arena, loop->var, outer->loop.var));
    }
    PUSH(arena, w->at.around.loops, s);
    PUSH(arena, w->at.around.domain, (VarRange){loop->var, range});
    if (expr_reads_memory(range.min) || expr_reads_memory(range.extent)) {
        const Range stated = walk_resolve_range(w, loop_range(s), OVER_AXES);
        PUSH(arena, w->at.around.tests, expr_binary(arena, OP_LE, stated.min, loop->var));
        PUSH(arena, w->at.around.tests,
             expr_lt(arena, loop->var, expr_add(arena, stated.min, stated.extent)));
    }
    w->at.in_vector |= loop->kind == LOOP_VECTORIZED && loop_is_concurrent(loop);
    if (expr_is_int(loop->extent, 1) && loop->min->kind == EXPR_INT) {
        walk_define(w, loop->var, loop->min);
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
        note_irregular(w, s);
        PUSH(arena, w->at.around.loops, s);
        PUSH(arena, w->at.around.domain, (VarRange){expr_var(arena, "round", DT_INT64), rounds});
    }
    walk_expr(&w->base, s->branch.condition);
    const Context outside = w->at;
    add_guard(w, s->branch.condition);
    visit_stmt(&w->base, s->branch.then);
    w->at = outside;
    if (s->branch.otherwise) {
        add_guard(w, expr_not(arena, s->branch.condition));
        visit_stmt(&w->base, s->branch.otherwise);
    }
}

static bool launches_kernel(const Walk *w, const Stmt *seq)
{
    EACH (i, w->at.around.loops)
        if (stmt_thread_axis(w->at.around.loops.items[i]))
            return false;
    return stmt_has_threads(seq);
}

/* `x: T.int32 = e`, where `part` is the store, and nothing else in the sequence can assign it. A
 * kernel is passed the address of such a variable, so the host's are no mere values. */
static bool is_single_assignment(Walk *w, const Stmt *seq, const Stmt *before, const Stmt *part,
                                 Map *stores)
{
    if (before->kind != STMT_ALLOC || !before->buffer->is_scalar || part->kind != STMT_STORE ||
        part->store.buffer != before->buffer || seq->holds & (HAS_EFFECT | HAS_DATA) ||
        expr_uses_buffer(part->store.value, before->buffer))
        return false;
    const Stmts all = stores->count ? (Stmts){0} : stmt_stores(w->arena, seq);
    const bool is_on_host = all.count && launches_kernel(w, seq);
    EACH (i, all)
        map_put(w->arena, stores, all.items[i]->store.buffer, is_on_host ? seq : all.items[i]);
    return map_get(stores, before->buffer) == part;
}

static void define_scalar(Walk *w, const Stmt *store)
{
    w->at.around.stmt = store;
    walk_expr(&w->base, store->store.value);
    const Expr *scalar = expr_load(w->arena, store->store.buffer, store->store.indices);
    const Expr *values[2];
    walk_resolve_value(w, store->store.buffer->name, store->store.value, values);
    Values *const forms[] = {&w->at.over_axes, &w->at.over_loops};
    for (int form = OVER_AXES; form <= OVER_LOOPS; form++) {
        PUSH(w->arena, forms[form]->scalars, scalar);
        PUSH(w->arena, forms[form]->scalar_values, values[form]);
    }
}

static void walk_seq(Walk *w, const Stmt *seq)
{
    const Stmt *next = w->path.count ? w->path.items[0] : NULL;
    Map last_stores = {0};
    EACH (i, seq->seq) {
        const Stmt *part = seq->seq.items[i];
        const bool is_run = part->kind == STMT_SEQ;
        if (next ? (part->id && part != next) || (is_run && !stmt_may_hold(part, next))
                 : (part->id || is_run) && w->only && !mentions_meet(part->mentions, w->at.wanted))
            continue;
        if (i && part != next && !w->at.in_vector &&
            is_single_assignment(w, seq, seq->seq.items[i - 1], part, &last_stores))
            define_scalar(w, part);
        else
            visit_stmt(&w->base, part);
        if (part == next)
            break;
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
    if (s->kind == STMT_ASSERT)
        record_effect(w, s->assertion.condition, false);
    w->at = outside;
}

static void walk_node(Walk *w, const Stmt *s)
{
    Access *around = &w->at.around;
    around->stmt = s;
    if (s->kind >= STMT_RETURN)
        note_irregular(w, s->kind != STMT_RETURN && around->loops.count ? LAST(around->loops)
                                                                        : w->tree);
    if (s->kind == STMT_BIND) {
        walk_expr(&w->base, s->bind.value);
        walk_define(w, s->bind.var, s->bind.value);
    } else if (s->kind == STMT_ALLOC || s->kind == STMT_DECL) {
        add_allocation(w, s->buffer);
    } else if (s->kind == STMT_STORE) {
        const Ints operands = around->operands;
        stmt_walk(&w->base, s);
        record_cell(w, expr_load(w->arena, s->store.buffer, s->store.indices), s->store.value);
        around->operands = operands;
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
    Walk w = {
        .base = {walk_stmt, walk_expr}, .arena = arena, .path = path, .tree = tree, .only = buffer};
    w.at.wanted = buffer ? buffer->mention : ~(Mentions)0;
    walk_stmt(&w.base, path.items[0]);
    return w.found;
}

static Footprint walk_func(Walk w, const Func *func)
{
    EACH (i, func->params)
        if (func->params.items[i].buffer)
            add_alias(&w, func->params.items[i].buffer);
    walk_node(&w, func->body);
    return w.found;
}

Footprint func_footprint(Arena *arena, const Func *func, Exprs facts)
{
    Walk w = {.base = {walk_stmt, walk_expr}, .arena = arena, .tree = func->body};
    w.at.wanted = ~(Mentions)0;
    w.at.around.guards = facts;
    w.found.world = buffer_new(arena, (Buffer){.name = "the outside world", .dtype = DT_INT32});
    const Footprint plain = walk_func(w, func);
    bool depends_on_data = false;
    EACH (i, plain.list)
        depends_on_data |= access_depends_on_data(&plain.list.items[i]);
    for (int i = 0; depends_on_data && i < plain.list.count; i++)
        if (plain.list.items[i].is_write)
            map_put(arena, &w.written, plain.list.items[i].buffer, func);
    return depends_on_data ? walk_func(w, func) : plain;
}
