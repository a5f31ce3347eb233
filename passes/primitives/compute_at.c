/* compute_at and reverse_compute_at: a block leaves its loops for a place under a loop of its
 * consumers (producers), with new loops over just the instances that one iteration there needs
 * (makes possible). */
#include "passes/primitives/compute_at.h"

#include "ir/analysis/coverage.h"
#include "ir/analysis/premises.h"
#include "ir/query.h"
#include "ir/sequence.h"
#include "passes/rewrite/edit.h"
#include "passes/rewrite/insertion.h"
#include "passes/rewrite/nest.h"
#include "passes/schedule/scope.h"

static Move plan_move(Schedule *s, const Stmt *block, const Stmt *loop, bool is_reverse)
{
    const Stmt *scope = require_stage_pipeline(s, block);
    require_complete_or_reduction_block(s, block);
    if (sch_scope(s, loop)->id != scope->id)
        refuse(s, NODES(block, loop), "{0} and {1} are not directly under the same block");
    if (sch_encloses(s, loop, block))
        refuse(s, NODES(block, loop), "{0} is already under {1}");
    if (!is_reverse)
        require_not_output_block(s, block);
    sch_leaf_nest(s, block);

    Move move = {s,
                 sch_analyzer(s),
                 analyzer_new(s->arena),
                 scope,
                 block,
                 loop,
                 is_reverse,
                 is_reverse ? sch_producers(s, block) : sch_consumers(s, block)};
    EACH (i, move.partners)
        if (!sch_encloses(s, loop, move.partners.items[i]))
            refuse(s, NODES(block, loop, move.partners.items[i]),
                   "{2} is a %s of {0}, but is not under {1}",
                   is_reverse ? "producer" : "consumer");
    Stmts around = sch_loops(s, loop);
    PUSH(s->arena, around, loop);
    EACH (i, around) {
        analyzer_bind(move.an, around.items[i]->loop.var, loop_range(around.items[i]));
        analyzer_bind(move.for_text, around.items[i]->loop.var, loop_range(around.items[i]));
    }
    return move;
}

/* After the producers and before the consumers in the loop's body; -1 asks for the last such place
 * and -2 for the first. */
static int insertion_point(const Move *move, int64_t index)
{
    Schedule *s = move->s;
    const Stmts producers = move->is_reverse ? move->partners : sch_producers(s, move->block);
    const Stmts consumers = move->is_reverse ? sch_consumers(s, move->block) : move->partners;
    const Stmt *producer = NULL, *consumer = NULL;
    int first = 0, last = stmt_part_count(move->loop->loop.body);
    EACH (i, producers) {
        const Stmt *block = producers.items[i];
        const int at =
            sch_encloses(s, move->loop, block) ? point_after(s, move->loop, block).at : 0;
        if (at > first)
            first = at, producer = block;
    }
    EACH (i, consumers) {
        const Stmt *block = consumers.items[i];
        const int at =
            sch_encloses(s, move->loop, block) ? point_before(s, move->loop, block).at : last;
        if (at < last)
            last = at, consumer = block;
    }
    if (first > last)
        refuse(s, NODES(move->block, move->loop, producer, consumer),
               "no place directly under {1} is both after {2}, a producer of {0}, and before its "
               "consumer {3}");
    if (index == -1 || index == -2)
        return index == -1 ? last : first;
    if (index < first || index > last)
        refuse(s, NODES(move->block, move->loop),
               "{0} can go under {1} only at an index from %d to %d, or -1 or -2", first, last);
    return (int)index;
}

static const Expr *unless_proved(Analyzer *an, const Expr *predicate, const Expr *condition)
{
    return can_prove(an, condition) ? predicate
                                    : expr_and(analyzer_arena(an), predicate, condition);
}

/* The block's fields in its new place, under the new `loops`. */
static Block rebind(const Move *move, const AxisSpan *spans, bool preserve_unit_loops,
                    Domain *loops)
{
    Arena *arena = move->s->arena;
    Analyzer *an = move->for_text;
    Block block = *move->block->block;
    block.predicate = expr_bool(arena, true);
    UNSHARE(arena, block.axes);
    EACH (i, block.axes) {
        Axis *axis = &block.axes.items[i];
        const Range range = interval_cover(analyzer_new(arena), spans[i].span, axis->domain);
        axis->value =
            expr_convert(arena, dtype_common(axis->var->dtype, range.min->dtype), range.min);
        if (preserve_unit_loops || !expr_is_int(range.extent, 1)) {
            const DType dtype =
                dtype_common(axis->var->dtype, dtype_common(range.min->dtype, range.extent->dtype));
            const Expr *var = expr_var(arena, text_numbered(arena, "ax", loops->count), dtype);
            const Expr *extent = expr_convert(arena, dtype, simplify(an, range.extent));
            PUSH(arena, *loops, (VarRange){var, range_from_zero(arena, extent)});
            analyzer_bind(an, var, range_from_zero(arena, range.extent));
            analyzer_bind(move->an, var, range_from_zero(arena, range.extent));
            axis->value = expr_add(arena, range.min, var);
        }
        const Interval bound = spans[i].bound;
        if (!bound.empty && bound.min)
            block.predicate =
                unless_proved(move->an, block.predicate, expr_ge(arena, axis->value, bound.min));
        if (!bound.empty && bound.max)
            block.predicate = unless_proved(
                move->an, block.predicate,
                expr_lt(arena, axis->value, expr_op_int(arena, OP_ADD, bound.max, 1)));
    }
    block.predicate = simplify(an, block.predicate);
    return block;
}

/* What the block's guards and loops say of its axes, beyond their domains. */
static const Expr *guard_on_axes(const Move *move)
{
    Schedule *s = move->s;
    Arena *arena = s->arena;
    const Block *block = move->block->block;
    const Nest nest = nest_of(s, move->scope, move->block);
    const Domain loops = nest_domain(arena, &nest);
    Exprs conditions = nest_guards(arena, &nest);
    EACH (i, block->axes) {
        const Axis axis = block->axes.items[i];
        const int at = domain_find(loops, axis.value);
        const Range range = at < 0 ? axis.domain : loops.items[at].range;
        if (range.min != axis.domain.min || range.extent != axis.domain.extent)
            expr_conjuncts(arena, range_holds(arena, range, axis.value), &conditions);
    }
    const Expr *guard = expr_bool(arena, true);
    if (!conditions.count)
        return guard;
    const Premises inside =
        premises_new(arena, axis_domain(arena, block), func_facts(arena, s->state.func));
    EACH (i, conditions) {
        const Expr *lifted =
            expr_in_terms_of(arena, conditions.items[i], block_values(arena, block),
                             block_vars(arena, block), loops);
        if (!expr_uses_domain(lifted, loops) && !expr_uses_any(lifted, nest.locals) &&
            !premises_imply(inside, lifted))
            guard = expr_and(arena, guard, lifted);
    }
    return guard;
}

static void place_block(const Move *move, int position, Domain loops, Block moved)
{
    Schedule *s = move->s;
    const Stmt *nest = nest_loops(s->arena, loops, stmt_with_block(s->arena, move->block, moved));
    const Stmt *body = seq_insert(s->arena, move->loop->loop.body, position, nest);
    sch_remove_leaf(s, move->block);
    sch_replace(s, move->loop, stmt_with_body(s->arena, move->loop, body));
}

/* TVM drops the block's guard, and so do we where that is proved harmless. */
static void move_block(Schedule *s, const Value *arg, bool is_reverse)
{
    Arena *arena = s->arena;
    const ScheduleState before = s->state;
    const Move move = plan_move(s, sch_stmt(s, arg[0]), sch_stmt(s, arg[1]), is_reverse);
    const int position = insertion_point(&move, arg[3].integer);
    const Expr *guard = guard_on_axes(&move);
    Domain loops = {0};
    Block moved = rebind(&move, move_solve_axes(&move), arg[2].integer, &loops);
    place_block(&move, position, loops, moved);
    if (expr_is_int(guard, 1) || sch_is_proved_since(s, &before))
        return;
    const Subst bindings = subst_bindings(arena, &moved);
    moved.predicate = expr_and(arena, moved.predicate, expr_subst(arena, guard, &bindings));
    const Stmt *placed = sch_current(s, move.block);
    sch_replace(s, placed, stmt_with_block(arena, placed, moved));
}

/* The loop may be one of the two stand-ins that sample_compute_location answers. */
static Value locate(Schedule *s, const Value *arg, bool is_reverse)
{
    if (arg[1].id == LOOP_ID_INLINE)
        sch_do(s, is_reverse ? I_reverse_compute_inline : I_compute_inline, VALUES(arg[0]));
    else if (arg[1].id != LOOP_ID_ROOT)
        move_block(s, arg, is_reverse);
    return NONE;
}

Value prim_compute_at(Schedule *s, Value *arg)
{
    return locate(s, arg, false);
}

Value prim_reverse_compute_at(Schedule *s, Value *arg)
{
    return locate(s, arg, true);
}

static bool is_spatial_loop(Schedule *s, const Stmt *loop)
{
    return (loop_axis_kinds(s->arena, loop) & ~(1U << AXIS_SPATIAL)) == 0;
}

ComputeLocations compute_locations(Schedule *s, const Stmt *block)
{
    Arena *arena = s->arena;
    ComputeLocations found = {0};
    if (would_accept(s, I_compute_inline, VALUES(sch_handle(block))))
        PUSH(arena, found, (ComputeLocation){{.kind = V_LOOP, .id = LOOP_ID_INLINE}, -2});
    PUSH(arena, found, (ComputeLocation){{.kind = V_LOOP, .id = LOOP_ID_ROOT}, -1});
    const Stmts consumers = sch_consumers(s, block);
    if (!consumers.count)
        return found;

    /* Of the loops around all consumers: the leading spatial ones, and the others up to the next
     * spatial one. */
    Stmts loops = sch_loops(s, consumers.items[0]);
    EACH (i, consumers)
        while (loops.count && !sch_encloses(s, LAST(loops), consumers.items[i]))
            loops.count--;
    while (loops.count && !is_spatial_loop(s, LAST(loops)))
        loops.count--;
    bool past_spatial = false;
    EACH (i, loops) {
        if (expr_is_int(loops.items[i]->loop.extent, 1))
            continue;
        const bool is_spatial = is_spatial_loop(s, loops.items[i]);
        if (is_spatial && past_spatial)
            break;
        past_spatial = !is_spatial;
        const Value loop = sch_handle(loops.items[i]);
        if (would_accept(s, I_compute_at, VALUES(sch_handle(block), loop, BOOL(true))))
            PUSH(arena, found, (ComputeLocation){loop, i});
    }
    return found;
}
