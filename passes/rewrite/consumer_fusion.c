/* The consumer's instances form a box; its indices map the box one to one into the producer's
 * cells.
 */
#include "passes/rewrite/consumer_fusion.h"

#include "ir/allocations.h"
#include "ir/analysis/regions.h"
#include "ir/arith/iter_map.h"
#include "ir/query.h"
#include "ir/subst.h"
#include "ir/visit.h"

typedef struct {
    Rewriter base;
    const Subst *axes;
} AxisReplacement;

static const Expr *replace_in_value(Rewriter *r, const Expr *e)
{
    const Subst *axes = ((const AxisReplacement *)r)->axes;
    if (!(e->mentions & axes->mentions))
        return e;
    if (e->kind == EXPR_LOAD || e->kind == EXPR_VAR)
        return expr_convert(r->arena, e->dtype, expr_subst(r->arena, e, axes));
    return expr_map(r, e);
}

const Expr *replace_axes(Arena *arena, const Expr *e, const Subst *axes)
{
    return replace_in_value(&(AxisReplacement){{arena, .expr = replace_in_value}, axes}.base, e);
}

bool is_address_in(const Expr *e, const Buffer *buffer)
{
    return expr_is_call(e, BUILTIN_ADDRESS_OF) && e->args.items[0]->kind == EXPR_LOAD &&
           e->args.items[0]->buffer == buffer;
}

static Exprs nest_vars(Arena *arena, const Nest *nest)
{
    Exprs vars = loop_vars(arena, nest->loops);
    PUSH_ALL(arena, vars, nest->locals);
    return vars;
}

void require_single_store(Schedule *s, const Stmt *block)
{
    const Block *b = block->block;
    if (b->init)
        refuse(s, NODES(block), "{0} has an init");
    if (b->body->kind != STMT_STORE || b->matches.count || b->allocs.count)
        refuse(s, NODES(block), "the body of {0} is not a single store");
    const Nest nest = nest_of(s, sch_scope(s, block), block);
    const Exprs outer = nest_vars(s->arena, &nest);
    EACH (i, outer)
        if (stmt_uses(b->body, outer.items[i]))
            refuse(s, NODES(block), "the store of {0} uses %s, which is not one of its axes",
                   outer.items[i]->name);
}

Consumer consumer_of(Schedule *s, const Stmt *block, const Buffer *buffer)
{
    require_single_store(s, block);
    Consumer consumer = {block, NULL};
    const Exprs loads = stmt_loads(s->arena, block->block->body);
    EACH (i, loads) {
        const Expr *load = loads.items[i];
        if (load->buffer != buffer)
            continue;
        if (consumer.load)
            refuse(s, NODES(block), "{0} reads both %s and %s, where only one cell is at hand",
                   expr_text(s->arena, consumer.load), expr_text(s->arena, load));
        consumer.load = load;
    }
    if (!consumer.load)
        refuse(s, NODES(block), "the store of {0} does not read %s", buffer->name);
    const Exprs calls =
        find_exprs(s->arena, block->block->body, (NodeQuery){KIND(EXPR_CALL), .holds = HAS_CALL});
    EACH (i, calls)
        if (is_address_in(calls.items[i], buffer))
            refuse(s, NODES(block), "{0} takes an address in %s, which would be gone",
                   buffer->name);
    if (!dtype_equal(consumer.load->dtype, buffer->dtype))
        refuse(s, NODES(block), "{0} reads several cells of %s as a vector", buffer->name);
    return consumer;
}

/* The values of an index with at most one split, if they have no gaps. */
static bool dense_range(Analyzer *an, IterSum index, Range *range)
{
    const Expr *one = expr_constant(analyzer_arena(an), index.base->dtype, 1);
    *range = (Range){index.base, index.splits.count ? index.splits.items[0].extent : one};
    return !index.splits.count || expr_is_int(index.splits.items[0].scale, 1) ||
           expr_is_int(range->extent, 1);
}

/* The box that the axes of `block` really fill, if they do; spelt as declared where it is that. */
static bool executed_box(Schedule *s, Analyzer *an, const Stmt *block, Domain *box)
{
    Arena *arena = s->arena;
    const Nest nest = nest_of(s, sch_scope(s, block), block);
    EACH (i, nest.loops)
        if (nest.loops.items[i]->loop.step)
            return false;
    const Exprs guards = nest_guards(arena, &nest);
    const Expr *guard = expr_conjunction(arena, guards);
    const Domain loops = nest_domain(arena, &nest);
    IterMap map;
    if (nest.has_other || (guard->holds & HAS_LOAD) ||
        !iter_map_detect(an, block_values(arena, block->block), loops, guard, ITER_MAP_SURJECTIVE,
                         false, &map) ||
        !map.exact)
        return false;
    EACH (i, guards)
        if (!expr_uses_domain(guards.items[i], loops))
            return false;
    const Exprs inner = nest_vars(arena, &nest);
    *box = axis_domain(arena, block->block);
    EACH (i, *box) {
        Range *declared = &box->items[i].range, real;
        if (!dense_range(an, map.indices.items[i], &real) || expr_uses_any(real.min, inner) ||
            expr_uses_any(real.extent, inner))
            return false;
        if (!can_prove_equal(an, real.min, declared->min) ||
            !can_prove_equal(an, real.extent, declared->extent))
            *declared = real;
    }
    return true;
}

static bool stays_in_bounds(Analyzer *an, const Buffer *buffer, Exprs indices)
{
    Arena *arena = analyzer_arena(an);
    EACH (i, indices)
        if (!can_prove(an, expr_op_int(arena, OP_GE, indices.items[i], 0)) ||
            !can_prove(an, expr_lt(arena, indices.items[i], buffer->shape.items[i])))
            return false;
    return true;
}

/* Whether the block could run on all of its declared domain, and no one could tell. */
static bool may_run_everywhere(Schedule *s, Consumer consumer)
{
    if (is_output_block(s, consumer.block))
        return false;
    Analyzer *an = sch_analyzer_at(s, consumer.block);
    const Stmt *store = consumer.block->block->body;
    IterMap cells;
    if (!iter_map_detect(sch_analyzer(s), store->store.indices,
                         axis_domain(s->arena, consumer.block->block), NULL, ITER_MAP_UNCHECKED,
                         false, &cells) ||
        !cells.injective)
        return false;
    const Exprs loads = stmt_loads(s->arena, store);
    EACH (i, loads)
        if (loads.items[i] != consumer.load &&
            !stays_in_bounds(an, loads.items[i]->buffer, loads.items[i]->args))
            return false;
    return !(store->holds & HAS_EFFECT) &&
           stays_in_bounds(an, store->store.buffer, store->store.indices);
}

static bool same_box(Domain a, Domain b)
{
    EACH (i, a)
        if (a.items[i].range.min != b.items[i].range.min ||
            a.items[i].range.extent != b.items[i].range.extent)
            return false;
    return true;
}

/* TVM runs the whole of the declared domain. */
static Domain consumer_instances(Schedule *s, Analyzer *an, Consumer consumer)
{
    const Domain declared = axis_domain(s->arena, consumer.block->block);
    Domain box;
    return !executed_box(s, an, consumer.block, &box) || same_box(box, declared) ||
                   may_run_everywhere(s, consumer)
               ? declared
               : box;
}

/* The consumer's axes, from the cell that it reads. */
static Subst inverse_of(Analyzer *an, const IterMap *map, Domain box, Exprs cell,
                        const Expr **padding)
{
    Arena *arena = analyzer_arena(an);
    const Exprs values = iter_map_invert(an, map->indices, box, cell, padding);
    Subst inverse = {0};
    EACH (i, box)
        subst_add_retyped(arena, &inverse, box.items[i].var,
                          values.items[i] ? values.items[i] : box.items[i].range.min);
    return inverse;
}

/* The merged block has one store for each cell, so a broadcast cannot be written. */
static void require_one_reader_per_cell(Schedule *s, Analyzer *an, Consumer consumer,
                                        const IterMap *map, Domain box)
{
    if (iter_map_holds(an, consumer.load->args, box, NULL, ITER_MAP_BIJECTIVE))
        return;
    const int mark = analyzer_mark(an);
    analyzer_bind_domain(an, box);
    const Expr *padding;
    const Subst round_trip = inverse_of(an, map, box, consumer.load->args, &padding);
    EACH (i, box)
        if (!can_prove_equal(an, round_trip.values.items[i], box.items[i].var))
            refuse_unsafe(s, NODES(consumer.block),
                          "instances of {0} that differ in %s read the same cell %s, and only one "
                          "of them would be left",
                          box.items[i].var->name, expr_text(s->arena, consumer.load));
    analyzer_restore(an, mark);
}

/* Where `cell` is what an instance in the box reads. `axes` are the producer's. */
static const Expr *guard_of(Analyzer *an, const IterMap *map, Domain box, const Subst *inverse,
                            Domain axes, Exprs cell, const Expr *padding)
{
    Arena *arena = analyzer_arena(an);
    const Expr *guard = expr_bool(arena, true);
    EACH (i, box) {
        const Range range = box.items[i].range;
        const Expr *value = inverse->values.items[i];
        guard = expr_and(arena, guard,
                         expr_and(arena, expr_ge(arena, value, range.min),
                                  expr_lt(arena, value, expr_add(arena, range.min, range.extent))));
    }
    /* Simplified by the ranges of the axes alone, it has the form that TVM prints. */
    Analyzer *plain = analyzer_new(arena);
    analyzer_bind_domain(plain, axes);
    guard = simplify(plain, guard);
    analyzer_bind_domain(an, axes);

    Exprs needs = {0};
    EACH (i, cell) {
        const IterSum index = map->indices.items[i];
        if (can_prove_equal(an, expr_subst(arena, iter_sum_expr(an, index), inverse),
                            cell.items[i]))
            continue;
        const Expr *offset = expr_sub(arena, cell.items[i], index.base);
        if (!index.splits.count) {
            PUSH(arena, needs, expr_op_int(arena, OP_EQ, offset, 0));
            continue;
        }
        const IterSplit *split = &index.splits.items[0];
        const Expr *digit = expr_floordiv(arena, offset, split->scale);
        PUSH(arena, needs,
             expr_op_int(arena, OP_EQ, expr_floormod(arena, offset, split->scale), 0));
        PUSH(arena, needs, expr_op_int(arena, OP_GE, digit, 0));
        PUSH(arena, needs, expr_lt(arena, digit, split->extent));
    }
    PUSH(arena, needs, expr_not(arena, padding));
    analyzer_assume(an, guard);
    EACH (i, needs)
        if (!can_prove(an, needs.items[i]))
            guard = expr_and(arena, guard, simplify(an, needs.items[i]));
    return guard;
}

typedef struct {
    Rewriter base;
    const Expr *load, *cell;
} Naming;

static const Expr *name_cell(Rewriter *r, const Expr *e)
{
    const Naming *naming = (const Naming *)r;
    return e == naming->load ? naming->cell : e->holds & HAS_LOAD ? expr_map(r, e) : e;
}

MovedConsumer consumer_move(Schedule *s, Consumer consumer, const Stmt *producer, const Stmt *store)
{
    Arena *arena = s->arena;
    Analyzer *an = sch_analyzer(s);
    const Domain box = consumer_instances(s, an, consumer);
    Subst fixed = {0}; /* axes of one value, which a division of them would lose */
    EACH (i, box)
        if (expr_is_int(box.items[i].range.extent, 1) && !expr_is_int(box.items[i].range.min, 0))
            subst_add_retyped(arena, &fixed, box.items[i].var, box.items[i].range.min);
    IterMap map;
    if (!iter_map_detect(an, exprs_subst(arena, consumer.load->args, &fixed), box, NULL,
                         ITER_MAP_UNCHECKED, false, &map))
        refuse(s, NODES(consumer.block),
               "the indices of %s in {0} are not independent splits and fusions of its axes",
               expr_text(arena, consumer.load));
    require_one_reader_per_cell(s, an, consumer, &map, box);

    const Expr *padding;
    const Subst inverse = inverse_of(an, &map, box, store->store.indices, &padding);
    Naming naming = {
        {arena, .expr = name_cell}, consumer.load, expr_var(arena, "cell", consumer.load->dtype)};
    const Stmt *named = stmt_map(&naming.base, consumer.block->block->body);
    const Stmt *moved =
        stmt_store(arena, named->store.buffer, exprs_subst(arena, named->store.indices, &inverse),
                   replace_axes(arena, named->store.value, &inverse));

    return (MovedConsumer){moved, naming.cell,
                           guard_of(nest_analyzer(s, &(Nest){.block = producer}), &map, box,
                                    &inverse, axis_domain(arena, producer->block),
                                    store->store.indices, padding)};
}

const Expr *predicate_with_guard(Schedule *s, const Stmt *producer, const Expr *guard)
{
    Arena *arena = s->arena;
    const Block *block = producer->block;
    if (expr_is_int(guard, 1))
        return block->predicate;
    Analyzer *an = analyzer_new(arena);
    const Subst bindings = subst_bindings(arena, block);
    const Expr *predicate = simplify(an, expr_subst(arena, guard, &bindings));
    Exprs old = {0}, added = {0};
    expr_conjuncts(arena, block->predicate, &old);
    expr_conjuncts(arena, predicate, &added);
    Analyzer *in_loops = sch_analyzer_at(s, sch_parent(s, producer));
    EACH (i, added)
        added.items[i] = simplify(in_loops, added.items[i]);
    analyzer_assume(an, predicate);
    EACH (i, old)
        if (exprs_find(added, simplify(in_loops, old.items[i])) < 0 && !can_prove(an, old.items[i]))
            predicate = expr_and(arena, predicate, old.items[i]);
    return predicate;
}

typedef struct {
    Rewriter base;
    Schedule *s;
    const Buffer *buffer;
} Removal;

static const Stmt *redeclare(Rewriter *r, const Stmt *old)
{
    const Removal *removal = (const Removal *)r;
    const Buffer *buffer = removal->buffer;
    if (!mentions_meet(old->mentions, buffer->mention))
        return old;
    const Stmt *stmt = stmt_map_mentioning(r, old, &buffer->mention);
    if (stmt->kind != STMT_BLOCK)
        return stmt;
    Block block = *stmt->block;
    if (regions_find(block.reads, buffer) >= 0 || regions_find(block.writes, buffer) >= 0) {
        block_infer_regions(r->arena, stmt->block, &block.reads, &block.writes);
        stmt = stmt_with_block(r->arena, stmt, block);
    }
    if (stmt_uses_buffer(stmt, buffer))
        refuse(removal->s, NODES(old),
               "{0} still needs %s: it reads or writes it, takes its address or matches it",
               buffer->name);
    return stmt;
}

const Stmt *without_buffer(Schedule *s, const Stmt *scope, const Buffer *buffer)
{
    Removal removal = {{s->arena, .stmt = redeclare}, s, buffer};
    scope = stmt_map(&removal.base, scope);
    Block block = *scope->block;
    block_replace_alloc(s->arena, &block, buffer, NULL);
    scope = stmt_with_block(s->arena, scope, block);
    if (stmt_uses_buffer(scope, buffer))
        refuse(s, NODES(scope), "a statement of {0} outside its blocks still needs %s",
               buffer->name);
    return scope;
}
