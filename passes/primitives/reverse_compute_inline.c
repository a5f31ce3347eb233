/* reverse_compute_inline and fuse_reduction_epilogue: the producer takes over its consumer's store,
 * and the buffer between them goes. */
#include "ir/analysis/reducer.h"
#include "ir/query.h"
#include "ir/subst.h"
#include "passes/rewrite/consumer_fusion.h"
#include "passes/rewrite/edit.h"
#include "passes/rewrite/remap.h"

/* The one buffer that `block` reads and its scope writes. */
static const Buffer *produced_input(Schedule *s, const Stmt *scope, const Stmt *block)
{
    const Buffer *found = NULL;
    EACH (i, block->block->reads) {
        const Buffer *buffer = block->block->reads.items[i].buffer;
        if (buffer == found || regions_find(block->block->writes, buffer) >= 0 ||
            !scope_writers(s, scope, buffer).count)
            continue;
        if (found)
            refuse(s, NODES(block), "{0} must have one producer, but reads both %s and %s",
                   found->name, buffer->name);
        found = buffer;
    }
    if (!found)
        refuse(s, NODES(block), "{0} has no producer: no block of its scope writes what it reads");
    return found;
}

/* The innermost block under `scope` that writes the buffer, which must be the only one. */
static const Stmt *only_producer(Schedule *s, const Stmt *scope, const Buffer *buffer)
{
    const Stmt *producer = scope;
    for (;;) {
        const Stmts writers = scope_writers(s, producer, buffer);
        if (!writers.count)
            return producer;
        if (writers.count > 1)
            refuse(s, NODES(writers.items[0], writers.items[1]), "both {0} and {1} write %s",
                   buffer->name);
        producer = writers.items[0];
        if (producer->block->init)
            refuse(s, NODES(producer), "the producer {0} has an init");
    }
}

static void require_temporary(Schedule *s, const Stmt *scope, const Stmt *producer,
                              const Buffer *buffer)
{
    if (buffers_find(scope->block->allocs, buffer) < 0)
        refuse(s, NODES(producer), "{0} writes %s, which is an output of the scope and must stay",
               buffer->name);
}

/* Puts `merged` in the producer's place, and removes the consumer and the buffer between them. */
static void merge_blocks(Schedule *s, const Stmt *producer, Block merged, Consumer consumer)
{
    const Stmt *scope = sch_scope(s, consumer.block);
    sch_remove_leaf(s, consumer.block);
    sch_replace(s, producer, stmt_with_block(s->arena, producer, merged));
    scope = sch_current(s, scope);
    sch_replace(s, scope, without_buffer(s, scope, consumer.load->buffer));
}

static const Stmt *store_with_cell(Arena *arena, MovedConsumer moved, const Expr *value)
{
    const Subst cell = subst_of(arena, EXPRS(moved.cell), EXPRS(value));
    return stmt_subst(arena, moved.store, &cell);
}

/* The store of a producer, which may lie under loops and guards of its own. */
static const Stmt *producer_store(Schedule *s, const Stmt *producer, const Buffer *buffer)
{
    const Stmt *body = producer->block->body;
    while (body->kind == STMT_FOR || (body->kind == STMT_IF && !body->branch.otherwise))
        body = body->kind == STMT_FOR ? body->loop.body : body->branch.then;
    if (body->kind != STMT_STORE || body->store.buffer != buffer)
        refuse(s, NODES(producer), "the body of the producer {0} is not a single store to %s",
               buffer->name);
    if (!dtype_equal(body->store.value->dtype, buffer->dtype))
        refuse(s, NODES(producer), "{0} stores several cells of %s as a vector", buffer->name);
    return body;
}

/* Whether the loops inside the producer keep its store within `guard`. */
static bool holds_at_store(Schedule *s, const Stmt *producer, const Expr *guard)
{
    Analyzer *an = sch_analyzer_at(s, producer);
    for (const Stmt *loop = producer->block->body; loop->kind == STMT_FOR; loop = loop->loop.body)
        analyzer_bind(an, loop->loop.var, loop_range(loop));
    return can_prove(an, guard);
}

typedef struct {
    Arena *arena;
    Ints sources; /* for each dimension of the output, that of the temporary */
} Permutation;

static Ranges permute(Ranges ranges, const void *context)
{
    const Permutation *permutation = context;
    Ranges permuted = {0};
    EACH (i, permutation->sources)
        PUSH(permutation->arena, permuted, ranges.items[permutation->sources.items[i]]);
    return permuted;
}

/* A reduction has no one store to take a consumer's place, but it can accumulate in the cells to
 * which a copy would move its results. False if the consumer does more than permute axes. */
static bool accumulate_in_place(Schedule *s, const Stmt *scope, const Stmt *producer,
                                Consumer consumer)
{
    const Stmt *store = consumer.block->block->body;
    const Buffer *buffer = consumer.load->buffer;
    const Exprs from = consumer.load->args, to = store->store.indices;
    Permutation permutation = {s->arena, {0}};
    EACH (i, to) {
        const int source = exprs_find(from, to.items[i]);
        if (source < 0 || exprs_find(to, to.items[i]) != i || to.items[i]->kind != EXPR_VAR)
            return false;
        PUSH(s->arena, permutation.sources, source);
    }
    if (store->store.value != consumer.load || from.count != to.count)
        return false;
    require_temporary(s, scope, producer, buffer);
    const Stmt *moved = stmt_map_accesses(s->arena, producer, buffer, permute, &permutation);
    merge_blocks(s, producer,
                 *stmt_replace_buffer(s->arena, moved, buffer, store->store.buffer)->block,
                 consumer);
    return true;
}

Value prim_reverse_compute_inline(Schedule *s, Value *arg)
{
    Arena *arena = s->arena;
    const Stmt *block = sch_stmt(s, arg[0]);
    const Stmt *scope = require_stage_pipeline(s, block);
    require_complete_block(s, block);
    const Buffer *buffer = produced_input(s, scope, block);
    const Stmts writers = scope_writers(s, scope, buffer);
    if (writers.count == 1 && writers.items[0]->block->init &&
        accumulate_in_place(s, scope, writers.items[0], consumer_of(s, block, buffer)))
        return NONE;
    const Stmt *producer = only_producer(s, scope, buffer);
    require_complete_block(s, producer);
    require_temporary(s, scope, producer, buffer);
    const Consumer consumer = consumer_of(s, block, buffer);
    const Stmt *store = producer_store(s, producer, buffer);
    const MovedConsumer moved = consumer_move(s, consumer, producer, store);

    const Stmt *merged_store = store_with_cell(arena, moved, store->store.value);
    Block merged = *producer->block;
    const Expr *guard = moved.guard;
    if (!expr_is_int(guard, 1) && merged.body->kind == STMT_IF &&
        merged.body->branch.then == store && !(merged.body->branch.condition->holds & HAS_LOAD)) {
        Analyzer *an = sch_analyzer_at(s, producer);
        const Expr *condition = merged.body->branch.condition;
        if (simplify(an, condition) != guard) {
            guard = simplify(an, expr_and(arena, guard, condition));
            merged.body = store;
        }
    }
    if (merged.body == store || (merged.body->kind == STMT_IF && merged.body->branch.then == store))
        merged.predicate = predicate_with_guard(s, producer, guard);
    else if (!holds_at_store(s, producer, guard))
        merged_store = stmt_if(arena, guard, merged_store, NULL);
    merged.body = stmt_replace(arena, merged.body, store, merged_store);

    merge_blocks(s, producer, merged, consumer);
    return NONE;
}

/* (start op terms...) op bias  =>  (start op bias) op terms..., which holds for no other epilogue.
 */
Value prim_fuse_reduction_epilogue(Schedule *s, Value *arg)
{
    Arena *arena = s->arena;
    const Stmt *reduction = sch_stmt(s, arg[0]), *epilogue = sch_stmt(s, arg[1]);
    const Stmt *scope = require_stage_pipeline(s, epilogue);
    require_reduction_block(s, reduction);
    require_complete_block(s, epilogue);
    if (sch_scope(s, reduction) != scope)
        refuse(s, NODES(reduction, epilogue), "{0} and {1} are not in the same scope");
    const Stmt *update = reduction->block->body;
    Reducer reducer;
    Exprs start;
    Op op, epilogue_op;
    const Expr *term, *bias;
    if (!reducer_split_store(arena, update, &op, &term) ||
        !reducer_recognise(arena, update, &reducer) ||
        !reducer_initial_values(arena, &reducer, reduction->block->init, &start))
        refuse(s, NODES(reduction), "{0} is not one sum, product, minimum or maximum");
    const Buffer *buffer = update->store.buffer;
    require_temporary(s, scope, reduction, buffer);
    const Consumer consumer = consumer_of(s, epilogue, buffer);
    const Stmt *last = epilogue->block->body;
    const bool only_copies = last->store.value == consumer.load;
    if (!only_copies &&
        (!reducer_split(arena, last->store.value, consumer.load, &epilogue_op, &bias) ||
         epilogue_op != op))
        refuse_unsafe(s, NODES(epilogue, reduction),
                      "{0} does more than combine %s with one more term of {1}, so it gives other "
                      "values when it is applied before the end",
                      expr_text(arena, consumer.load));
    const MovedConsumer moved = consumer_move(s, consumer, reduction, update);

    const Stmt *init = store_with_cell(arena, moved, reducer.cells.items[0]);
    const Buffer *output = init->store.buffer;
    const Exprs indices = init->store.indices;
    if (!only_copies &&
        !reducer_split(arena, init->store.value, reducer.cells.items[0], &op, &bias))
        refuse_unsafe(s, NODES(reduction, epilogue),
                      "{1} uses the result of {0} in its indices or its other term");
    if (only_copies)
        bias = start.items[0];
    else if (start.items[0] != reducer.identities.items[0])
        bias = expr_binary(arena, op, start.items[0], bias);
    Block merged = *reduction->block;
    merged.predicate = predicate_with_guard(s, reduction, moved.guard);
    merged.init = stmt_store(arena, output, indices, bias);
    merged.body = stmt_store(arena, output, indices,
                             expr_binary(arena, op, expr_load(arena, output, indices), term));

    merge_blocks(s, reduction, merged, consumer);
    /* TVM leaves the unused allocation in place. */
    const Stmt *fused = sch_current(s, scope);
    Block owner = *fused->block;
    owner.allocs = scope->block->allocs;
    owner.retired = scope->block->retired;
    sch_replace(s, fused, stmt_with_block(arena, fused, owner));
    return NONE;
}
