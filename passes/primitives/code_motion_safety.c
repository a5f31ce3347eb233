/* A producer covers what its consumers read in the same iteration of the loops around them all. So
 * only the statements from the one to the other are passed, and those loops play no part. */
#include "passes/primitives/code_motion_safety.h"

#include "ir/query.h"
#include "ir/sequence.h"
#include "ir/visit.h"
#include "passes/rewrite/instances.h"

/* A load, a store, or what a pointer allows. */
typedef struct {
    const Stmt *block; /* the innermost one around it */
    const Buffer *buffer;
    const Expr *cell; /* as a load; NULL through a pointer or a match-buffer */
    bool is_write;
} Use;
typedef LIST_OF(Use) Uses;

typedef struct {
    Visitor base;
    Arena *arena;
    Buffers watched;
    Mentions mentions;
    Matches views; /* of watched buffers, each with the watched one as its source */
    const Stmt *block;
    Uses uses;
} Watcher;

static const Buffer *watched_storage(const Watcher *w, const Buffer *buffer)
{
    EACH (i, w->views)
        if (w->views.items[i].buffer == buffer)
            return w->views.items[i].source.buffer;
    return buffers_find(w->watched, buffer) >= 0 ? buffer : NULL;
}

static void note(Watcher *w, const Buffer *buffer, const Expr *cell, bool is_write)
{
    const Buffer *storage = watched_storage(w, buffer);
    if (storage)
        PUSH(w->arena, w->uses,
             (Use){w->block, storage, storage == buffer ? cell : NULL, is_write});
}

/* What goes through a pointer is unknown, so here alone the block is taken at its word. */
static void note_pointer(Watcher *w, const Buffer *buffer)
{
    const Buffer *storage = watched_storage(w, buffer);
    const Block *block = w->block->block;
    note(w, buffer, NULL, false);
    if (regions_find(block->writes, storage) >= 0 || regions_find(block->reads, storage) < 0)
        note(w, buffer, NULL, true);
}

static void watch_expr(Visitor *v, const Expr *e)
{
    Watcher *w = (Watcher *)v;
    if (!(e->mentions & w->mentions) || expr_is_prefetch(e))
        return;
    expr_walk(v, e);
    if (e->kind == EXPR_LOAD)
        note(w, e->buffer, e, false);
    else if (e->kind == EXPR_DATA)
        note_pointer(w, e->buffer);
    else if (expr_is_call(e, BUILTIN_ADDRESS_OF) && e->args.items[0]->kind == EXPR_LOAD)
        note_pointer(w, e->args.items[0]->buffer);
}

static void watch_view(Watcher *w, const Buffer *view, const Buffer *source)
{
    const Buffer *storage = watched_storage(w, source);
    if (!storage)
        return;
    PUSH(w->arena, w->views, (Match){view, {storage, {0}}});
    w->mentions |= view->mention;
}

static void watch_stmt(Visitor *v, const Stmt *s)
{
    Watcher *w = (Watcher *)v;
    if (!mentions_meet(s->mentions, w->mentions))
        return;
    const Stmt *around = w->block;
    if (s->kind == STMT_BLOCK) {
        w->block = s;
        EACH (i, s->block->matches)
            watch_view(w, s->block->matches.items[i].buffer,
                       s->block->matches.items[i].source.buffer);
    }
    stmt_walk_mentioning(v, s, &w->mentions);
    if (s->kind == STMT_STORE && watched_storage(w, s->store.buffer))
        note(w, s->store.buffer, expr_load(w->arena, s->store.buffer, s->store.indices), true);
    w->block = around;
}

/* The uses of `buffers` in `parts`, which lie in the block `scope`, in the order of the text. */
static Uses uses_in(Arena *arena, const Stmt *scope, Stmts parts, Buffers buffers)
{
    Watcher w = {{watch_stmt, watch_expr}, arena, buffers, .block = scope};
    EACH (i, buffers)
        w.mentions |= buffers.items[i]->mention;
    EACH (i, parts)
        watch_stmt(&w.base, parts.items[i]);
    return w.uses;
}

static Buffers loaded_buffers(Arena *arena, const Stmt *s)
{
    Buffers buffers = {0};
    const Exprs loads = stmt_loads(arena, s);
    EACH (i, loads)
        if (buffers_find(buffers, loads.items[i]->buffer) < 0)
            PUSH(arena, buffers, loads.items[i]->buffer);
    return buffers;
}

/* The statements of the common ancestor from the first that holds one of `nodes` to the last. */
static Stmts stretch_of(Schedule *s, Stmts nodes)
{
    const Stmt *ancestor = sch_common_ancestor(s, nodes);
    const Stmt *body = stmt_body(ancestor), *first = NULL, *last = NULL;
    EACH (i, nodes) {
        const Stmt *child = nodes.items[i];
        while (child != ancestor && sch_parent(s, child) != ancestor)
            child = sch_parent(s, child);
        if (seq_find(body, child) < 0)
            return stmt_parts(s->arena, body);
        if (!first || seq_precedes(body, child, first))
            first = child;
        if (!last || seq_precedes(body, last, child))
            last = child;
    }
    return seq_stretch(s->arena, body, first, last);
}

/* Whether `store` overwrites only the cell of its buffer that it reads itself. */
static bool reads_only_own_cell(Arena *arena, const Stmt *store)
{
    const Exprs loads = stmt_loads(arena, store);
    EACH (i, loads)
        if (loads.items[i]->buffer == store->store.buffer &&
            !exprs_equal(loads.items[i]->args, store->store.indices))
            return false;
    return true;
}

/* Whether the buffer is only ever produced, not updated: a cell that is written again gets the same
 * value. */
static bool writes_final_values(Schedule *s, const Stmt *scope, const Stmt *writer,
                                const Buffer *buffer)
{
    while (writer != scope && sch_scope(s, writer) != scope)
        writer = sch_scope(s, writer);
    if (writer == scope || regions_find(writer->block->writes, buffer) < 0)
        return false;
    const Stmts writers = scope_writers(s, scope, buffer);
    EACH (i, writers) {
        const Stmt *other = writers.items[i];
        bool reduces = false;
        EACH (j, other->block->axes)
            reduces |= other->block->axes.items[j].kind == AXIS_REDUCE;
        if (!reduces && regions_find(other->block->reads, buffer) >= 0)
            return false;
    }
    return recomputes_same_values(s, buffer, loops_down_to(s, scope));
}

void require_producer_can_sink(Schedule *s, const Stmt *producer)
{
    Arena *arena = s->arena;
    const Stmt *scope = sch_scope(s, producer), *store = producer->block->body;
    const Buffer *output = store->store.buffer;
    if (producer->block->predicate->holds & HAS_LOAD && store->store.value->holds & HAS_LOAD)
        refuse_unsafe(s, NODES(producer),
                      "the guard of {0} depends on data, and its loads would lose that guard");
    const Uses uses = uses_in(arena, scope, STMTS(scope->block->body),
                              LIST_LITERAL(Buffers, const Buffer *, output));

    Stmts ends = {0};
    PUSH(arena, ends, producer);
    bool is_produced = false;
    EACH (i, uses) {
        const Use use = uses.items[i];
        if (use.block == producer && use.is_write) {
            is_produced = true;
        } else if (!use.cell) {
            refuse(s, NODES(use.block), "{0} uses %s through a pointer or a match-buffer",
                   output->name);
        } else if (use.is_write || !is_produced) {
            refuse_unsafe(s, NODES(use.block, producer),
                          use.is_write ? "{0} writes %s as well as {1}"
                                       : "{0} reads %s before {1} writes it",
                          output->name);
        } else {
            PUSH(arena, ends, use.block);
        }
    }
    if (ends.count == 1)
        return;

    Buffers watched = loaded_buffers(arena, store);
    PUSH(arena, watched, output);
    const Uses passed = uses_in(arena, scope, stretch_of(s, ends), watched);
    is_produced = false;
    EACH (i, passed) {
        const Use use = passed.items[i];
        is_produced |= use.block == producer;
        if (!use.is_write || use.block == producer ||
            (!is_produced && writes_final_values(s, scope, use.block, use.buffer)))
            continue;
        refuse_unsafe(
            s, NODES(producer, use.block),
            "{0} reads %s, which {1} overwrites before the inlined value would be computed",
            use.buffer->name);
    }
}

/* Its instances will run in the producer's order. */
static void require_any_order(Schedule *s, const Stmt *consumer)
{
    const Exprs cell = consumer->block->body->store.indices;
    bool names_each_axis = true;
    EACH (i, consumer->block->axes) {
        const Axis axis = consumer->block->axes.items[i];
        names_each_axis &= expr_is_int(axis.domain.extent, 1) || exprs_find(cell, axis.var) >= 0;
    }
    if (names_each_axis)
        return;
    const Accesses own = sch_footprint(s, consumer).list;
    Dependence *m = dependence_new(s->arena, &LAST(own), &LAST(own), LAST(own).lifetime);
    const Solution clash = dependence_solve(m, dependence_differs(m, LAST(own).axes));
    if (clash.answer == ANSWER_EXAMPLE)
        refuse_unsafe(s, NODES(consumer), "{0} would run in its producer's order, but %s",
                      dependence_text(m, &clash));
}

void require_consumer_can_hoist(Schedule *s, const Stmt *consumer, const Stmt *producer)
{
    Arena *arena = s->arena;
    const Stmt *scope = sch_scope(s, consumer);
    const Buffer *output = consumer->block->body->store.buffer;
    Buffers watched = loaded_buffers(arena, consumer->block->body);
    if (buffers_find(watched, output) >= 0)
        refuse_unsafe(s, NODES(consumer), "{0} reads its own output %s", output->name);
    require_any_order(s, consumer);
    const Stmt *around = sch_common_ancestor(s, STMTS(producer, consumer));
    const Buffer *between = producer->block->writes.items[0].buffer;
    if (around->kind == STMT_FOR && !recomputes_same_values(s, between, loops_down_to(s, scope)))
        refuse_unsafe(s, NODES(consumer, around),
                      "{0} reads %s, whose cells take other values as {1} advances", between->name);
    PUSH(arena, watched, output);
    const Uses passed = uses_in(arena, scope, stretch_of(s, STMTS(producer, consumer)), watched);
    bool is_produced = false, is_consumed = false;
    EACH (i, passed) {
        const Use use = passed.items[i];
        is_produced |= use.block == producer && use.is_write;
        if (use.block == consumer) {
            if (!is_produced)
                refuse_unsafe(s, NODES(consumer, producer), "{0} runs before its producer {1}");
            is_consumed = true;
        } else if (use.block == producer && use.buffer == output) {
            refuse_unsafe(s, NODES(producer, consumer),
                          "{0} reads %s, which {1} would by then have begun to overwrite",
                          output->name);
        } else if (use.block != producer && use.is_write) {
            refuse_unsafe(s, NODES(consumer, use.block),
                          "{0} would move ahead of {1}, which writes %s", use.buffer->name);
        } else if (use.buffer == output && !is_consumed) {
            refuse_unsafe(s, NODES(consumer, use.block),
                          "{0} would move ahead of {1}, which reads the old contents of %s",
                          output->name);
        } else if (use.buffer == output &&
                   !recomputes_same_values(s, output, loops_down_to(s, scope))) {
            refuse_unsafe(s, NODES(consumer, use.block),
                          "{0} would overwrite cells of %s before {1} has read them", output->name);
        }
    }
}

void require_cells_apart(Schedule *s, Analyzer *an, const Nest *nest, const Stmt *store)
{
    Arena *arena = s->arena;
    const Block *block = nest->block->block;
    const Exprs loops = loop_vars(arena, nest->loops), indices = store->store.indices;
    Domain varying = {0};
    bool are_indices = true, is_scatter = false;
    EACH (i, block->axes) {
        const Axis *axis = &block->axes.items[i];
        if (axis->kind != AXIS_SPATIAL || expr_is_int(axis->domain.extent, 1) ||
            !expr_uses_any(axis->value, loops))
            continue;
        PUSH(arena, varying, (VarRange){axis->var, axis->domain});
        are_indices &= exprs_find(indices, axis->var) >= 0;
    }
    EACH (i, indices)
        is_scatter |= (indices.items[i]->holds & HAS_LOAD) != 0;
    if (are_indices)
        return;
    const char *cell = expr_text(arena, expr_load(arena, store->store.buffer, indices));
    const Injectivity verdict = is_scatter ? MAP_UNDECIDED : injectivity_of(an, indices, varying);
    if (verdict == MAP_COLLIDES || is_scatter)
        refuse_unsafe(s, NODES(nest->block),
                      "instances of {0} with different spatial axes may accumulate in the same %s",
                      cell);
    if (verdict == MAP_UNDECIDED)
        sch_warn(s, "assumes-independent", NODES(nest->block),
                 "assuming that %s is another cell for each value of the spatial axes of {0}",
                 cell);
}

static void require_init_of_own_cell(Schedule *s, const Stmt *block, const Stmt *init)
{
    const Stmts updates = stmt_parts(s->arena, block->block->body);
    EACH (i, updates) {
        const Stmt *update = updates.items[i];
        if (update->kind == STMT_STORE && update->store.buffer == init->store.buffer &&
            !exprs_equal(update->store.indices, init->store.indices))
            refuse_unsafe(s, NODES(block),
                          "the init and the update of {0} store to different cells of %s, so it "
                          "matters when the init runs",
                          init->store.buffer->name);
    }
}

/* Whether an update may build on what the caller left in an output. */
static bool may_skip_init(Schedule *s, const Stmt *block)
{
    const Accesses accesses =
        is_output_block(s, block) ? sch_footprint(s, block).list : (Accesses){0};
    Accesses inits = {0};
    EACH (i, accesses) {
        const Access *access = &accesses.items[i];
        if (access->in_init && access->is_write)
            PUSH(s->arena, inits, *access);
        else if (!access->is_write && accesses_to(s->arena, inits, access->buffer).count &&
                 read_uncovered(s->arena, access, inits, 0).answer >= ANSWER_DATA)
            return true;
    }
    return false;
}

/* A loop that feeds both kinds of axis is copied whole, and repeats the init of each cell. */
static void require_repeatable_init(Schedule *s, const Nest *nest)
{
    const Block *block = nest->block->block;
    EACH (i, nest->loops) {
        const Stmt *loop = nest->loops.items[i];
        if (!binds_axis_kind(block, loop->loop.var, AXIS_SPATIAL) ||
            !binds_axis_kind(block, loop->loop.var, AXIS_REDUCE))
            continue;
        const Exprs loads = stmt_loads(s->arena, block->init);
        EACH (j, loads)
            if (regions_find(block->writes, loads.items[j]->buffer) >= 0)
                refuse_unsafe(s, NODES(nest->block, loop),
                              "the init of {0} reads its own output, and {1} would repeat it");
        const Exprs guards = nest_guards(s->arena, nest);
        EACH (j, guards)
            if (expr_uses(guards.items[j], loop->loop.var) &&
                (nest->branches.count || !is_affine_binding(s, nest->block, NULL) ||
                 may_skip_init(s, nest->block)))
                refuse_unsafe(s, NODES(nest->block, loop),
                              "a guard of {0} depends on {1}, which serves both a spatial and a "
                              "reduce axis, so it is not known which cells get their init");
    }
}

/* TVM adds up the values of the threads only for a block that has an init. */
static void require_no_reduction_across_threads(Schedule *s, const Stmt *block)
{
    const Stmts loops = sch_loops(s, block);
    EACH (i, loops)
        if (loop_is_concurrent(&loops.items[i]->loop) &&
            binds_axis_kind(block->block, loops.items[i]->loop.var, AXIS_REDUCE))
            refuse_unsafe(s, NODES(block, loops.items[i]),
                          "{0} reduces across the threads of {1}, which would race once it has "
                          "no init");
}

void require_init_can_hoist(Schedule *s, Analyzer *an, const Nest *nest)
{
    Arena *arena = s->arena;
    const Stmt *block = nest->block, *loop = nest->loops.items[0], *init = block->block->init;
    const Stmts parts = stmt_parts(arena, init), stores = stmt_stores(arena, init);
    require_no_reduction_across_threads(s, block);
    require_repeatable_init(s, nest);
    EACH (i, parts)
        if (parts.items[i]->kind == STMT_STORE) {
            require_cells_apart(s, an, nest, parts.items[i]);
            require_init_of_own_cell(s, block, parts.items[i]);
        }
    Buffers watched = loaded_buffers(arena, init), outputs = {0};
    EACH (i, stores) {
        PUSH(arena, outputs, stores.items[i]->store.buffer);
        if (!reads_only_own_cell(arena, stores.items[i]) ||
            (block->block->body->kind == STMT_STORE &&
             !reads_only_own_cell(arena, block->block->body)))
            refuse_unsafe(s, NODES(block),
                          "{0} reads other cells of its output %s, which an earlier "
                          "init would overwrite",
                          LAST(outputs)->name);
    }
    PUSH_ALL(arena, watched, outputs);

    const Uses passed = uses_in(arena, sch_scope(s, block), STMTS(loop), watched);
    bool has_run = false;
    EACH (i, passed) {
        const Use use = passed.items[i];
        const bool is_output = buffers_find(outputs, use.buffer) >= 0;
        if (is_output && sch_encloses(s, block, use.block))
            has_run = true;
        else if (use.is_write || (is_output && !has_run))
            refuse_unsafe(s, NODES(block, use.block),
                          "the init of {0} would move ahead of {1}, which %s %s",
                          use.is_write ? "writes" : "reads", use.buffer->name);
        else if (is_output && func_has_param(s->state.func, use.buffer))
            require_stage_pipeline(s, block);
    }
}

void require_invariant_inputs(Schedule *s, const Nest *nest)
{
    const Stmt *block = nest->block;
    const Uses passed = uses_in(s->arena, sch_scope(s, block), STMTS(nest->loops.items[0]),
                                loaded_buffers(s->arena, block));
    EACH (i, passed)
        if (passed.items[i].is_write && passed.items[i].block != block)
            refuse_unsafe(
                s, NODES(block, passed.items[i].block),
                "the partial results of {0} would be computed ahead of {1}, which writes %s",
                passed.items[i].buffer->name);
}
