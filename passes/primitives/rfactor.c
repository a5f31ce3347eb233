/* rfactor: a reduction becomes two. The first keeps one partial result for each iteration of the
 * chosen loop, in a new buffer; the second, in the place of the old block, combines them. */
#include "passes/primitives/rfactor.h"

#include "ir/analysis/reducer.h"
#include "ir/query.h"
#include "ir/subst.h"
#include "passes/rewrite/copy_nest.h"
#include "passes/rewrite/edit.h"
#include "passes/rewrite/nest.h"

#include <math.h>

typedef struct {
    Schedule *s;
    Arena *arena;
    const Block *block;
    const Stmt *loop;
    Nest nest;
    Stmts summed; /* the other reduce loops, which only the first stage keeps */
    Reducer reducer;
    Exprs initial;
    int position; /* of the new dimension */
    Buffers partials;
} Factoring;

/* Sorts the loops into spatial and reduce ones. */
static void classify_loops(Factoring *f)
{
    const Stmt *block = f->nest.block, *first_reduce = NULL;
    const Exprs vars = loop_vars(f->arena, f->nest.loops);
    if (!binds_axis_kind(f->block, f->loop->loop.var, AXIS_REDUCE) &&
        binds_axis_kind(f->block, f->loop->loop.var, AXIS_SPATIAL))
        refuse(f->s, NODES(f->loop, block), "{0} is bound to a spatial axis of {1}");
    EACH (i, f->nest.loops) {
        const Stmt *loop = f->nest.loops.items[i];
        const bool spatial = binds_axis_kind(f->block, loop->loop.var, AXIS_SPATIAL);
        const bool reduces = binds_axis_kind(f->block, loop->loop.var, AXIS_REDUCE);
        if (spatial && reduces)
            refuse(f->s, NODES(loop, block),
                   "{0} is bound to both a spatial and a reduce axis of {1}");
        if (!spatial && !reduces && first_reduce && !expr_is_int(loop->loop.extent, 1))
            refuse(f->s, NODES(loop, first_reduce, block),
                   "{0} lies under the reduce {1}, but is bound to no axis of {2}");
        if (reduces && !first_reduce) {
            first_reduce = loop;
            if (stmt_child_blocks(f->arena, loop).count != 1)
                refuse(f->s, NODES(loop, block), "the outermost reduce {0} holds more than {1}");
        }
        if (expr_uses_any(loop->loop.min, vars) || expr_uses_any(loop->loop.extent, vars))
            refuse_unsafe(f->s, NODES(loop), "the bounds of {0} depend on another loop");
        if (reduces && loop != f->loop)
            PUSH(f->arena, f->summed, loop);
        if ((first_reduce || loop == f->loop) && loop->loop.body->kind == STMT_SEQ)
            refuse_unsafe(f->s, NODES(loop, block), "{0} holds other statements beside {1}");
    }
    if (stmt_child_blocks(f->arena, f->nest.loops.items[0]).items[0] != block)
        refuse(f->s, NODES(block, f->nest.loops.items[0]), "{0} is not the first block under {1}");
}

static bool is_identity(const Expr *value, const Expr *identity)
{
    if (value == identity)
        return true;
    /* An infinity serves as well as the largest finite number of its sign. */
    return value->kind == EXPR_FLOAT && identity->kind == EXPR_FLOAT &&
           (value->real == identity->real ||
            (isinf(value->real) && fabs(identity->real) > 1 && value->real * identity->real > 0));
}

static void recognise_reducer(Factoring *f)
{
    const Stmt *block = f->nest.block;
    Reducer *r = &f->reducer;
    if (attrs_find(block->annotations, ANNOTATION_IN_ORDER))
        refuse(f->s, NODES(block), "{0} keeps the order of its terms; allow_regrouping lifts that");
    const char *fault = reducer_fault(f->arena, f->block->body, r);
    if (fault)
        refuse(f->s, NODES(block), "the update of {0} is not a known reducer: %s", fault);
    if (!reducer_initial_values(f->arena, r, f->block->init, &f->initial))
        refuse(
            f->s, NODES(block),
            "the init of {0} must store once to each cell that the update stores, and do no more");
    EACH (i, r->stores) {
        const Expr *cell = r->cells.items[i], *first = r->cells.items[0];
        if (expr_is_op(r->stores.items[i]->store.value, OP_SUB))
            refuse(f->s, NODES(block),
                   "the update of {0} subtracts, which is not associative; add the negated term");
        if (!exprs_equal(cell->buffer->shape, first->buffer->shape))
            refuse(f->s, NODES(block), "the accumulators %s and %s of {0} differ in shape",
                   first->buffer->name, cell->buffer->name);
        if (!exprs_equal(cell->args, first->args))
            refuse(f->s, NODES(block), "the accumulators %s and %s of {0} have different indices",
                   first->buffer->name, cell->buffer->name);
        if (!is_identity(f->initial.items[i], r->identities.items[i]))
            refuse(
                f->s, NODES(block),
                "{0} starts %s at %s, not at the reducer's identity %s, and every partial result "
                "would count that again",
                cell->buffer->name, expr_text(f->arena, f->initial.items[i]),
                expr_text(f->arena, r->identities.items[i]));
    }
    if (f->block->matches.count || f->block->allocs.count)
        refuse(f->s, NODES(block), "{0} has buffers of its own, which the two stages cannot share");
}

static void require_countable_parts(Factoring *f)
{
    require_plain_nest(f->s, &f->nest);
    if (!expr_is_int(f->loop->loop.min, 0))
        refuse_unsafe(f->s, NODES(f->loop), "{0} does not start at 0");
}

static Exprs with_item(Arena *arena, Exprs list, int position, const Expr *item)
{
    Exprs result = {0};
    for (int i = 0; i <= list.count; i++)
        PUSH(arena, result, i == position ? item : list.items[i - (i > position)]);
    return result;
}

static const Buffer *partial_buffer(const Factoring *f, const Buffer *whole)
{
    Buffer partial = {.name = arena_printf(f->arena, "%s.rf", whole->name),
                      .dtype = whole->dtype,
                      .shape = with_item(f->arena, whole->shape, f->position, f->loop->loop.extent),
                      .scope = whole->scope,
                      .align = whole->align,
                      .offset_factor = whole->offset_factor};
    return buffer_reshaped(f->arena, whole, partial);
}

static Axis axis_for_loop(Arena *arena, const Stmt *loop, AxisKind kind)
{
    const Expr *var = loop->loop.var;
    return (Axis){expr_var(arena, arena_printf(arena, "v%s", var->name), var->dtype), kind,
                  loop_range(loop), var};
}

static const Stmt *store_all(Arena *arena, Exprs cells, Exprs values)
{
    Stmts stores = {0};
    EACH (i, cells)
        PUSH(arena, stores,
             stmt_store(arena, cells.items[i]->buffer, cells.items[i]->args, values.items[i]));
    return stmt_seq(arena, stores);
}

/* Gives `stage` the init and the update that accumulate `terms` in `cells`. */
static void accumulate(const Factoring *f, Block *stage, Exprs cells, Exprs terms)
{
    Arena *arena = f->arena;
    Exprs values = reducer_combine(arena, &f->reducer, cells, terms);
    Stmts parts = {0};
    if (cells.count > 1) {
        UNSHARE(arena, values);
        EACH (i, cells) {
            const Expr *var =
                expr_var(arena, arena_printf(arena, "v_%s", cells.items[i]->buffer->name),
                         cells.items[i]->dtype);
            PUSH(arena, parts, stmt_new(arena, (Stmt){STMT_BIND, .bind = {var, values.items[i]}}));
            values.items[i] = var;
        }
    }
    PUSH(arena, parts, store_all(arena, cells, values));
    stage->init = store_all(arena, cells, f->initial);
    stage->body = stmt_seq(arena, parts);
}

/* The partial results behind `cells`, in the part `part`. */
static Exprs partial_cells(const Factoring *f, Exprs cells, const Expr *part)
{
    Exprs result = {0};
    EACH (i, cells)
        PUSH(f->arena, result,
             expr_load(f->arena, f->partials.items[i],
                       with_item(f->arena, cells.items[i]->args, f->position, part)));
    return result;
}

static Regions point_regions(Arena *arena, Exprs cells)
{
    Regions regions = {0};
    EACH (i, cells)
        PUSH(arena, regions, region_point(arena, cells.items[i]->buffer, cells.items[i]->args));
    return regions;
}

/* The block's declared writes, moved to the cells of the partial results. */
static Regions partial_regions(const Factoring *f, Exprs cells)
{
    Regions regions = point_regions(f->arena, cells);
    EACH (i, regions) {
        const int at = regions_find(f->block->writes, f->reducer.cells.items[i]->buffer);
        for (int d = 0; at >= 0 && d < f->block->writes.items[at].ranges.count; d++)
            regions.items[i].ranges.items[d + (d >= f->position)] =
                f->block->writes.items[at].ranges.items[d];
    }
    return regions;
}

/* A reduce axis that the factored loop feeds gives way to one axis for each of its loops. */
static Axes first_stage_axes(const Factoring *f, Subst *old_axes)
{
    Arena *arena = f->arena;
    const Exprs nest_vars = loop_vars(arena, f->nest.loops);
    Axes axes = {0};
    Subst loop_axes = {0};
    PUSH(arena, axes, axis_for_loop(arena, f->loop, AXIS_SPATIAL));
    subst_add(arena, &loop_axes, f->loop->loop.var, axes.items[0].var);
    EACH (i, f->block->axes) {
        const Axis *axis = &f->block->axes.items[i];
        if (!expr_uses(axis->value, f->loop->loop.var)) {
            PUSH(arena, axes, *axis);
            continue;
        }
        Exprs used = {0};
        expr_collect_vars(arena, axis->value, &used);
        EACH (j, used) {
            const int loop = exprs_find(nest_vars, used.items[j]);
            if (loop < 0 || subst_find(&loop_axes, used.items[j]))
                continue;
            PUSH(arena, axes, axis_for_loop(arena, f->nest.loops.items[loop], AXIS_REDUCE));
            subst_add(arena, &loop_axes, used.items[j], LAST(axes).var);
        }
        subst_add(arena, old_axes, axis->var, expr_subst(arena, axis->value, &loop_axes));
    }
    return axes;
}

static const Stmt *first_stage(const Factoring *f, const Stmt **stage_block)
{
    Arena *arena = f->arena;
    Subst old_axes = {0};
    Block stage = {.name = arena_printf(arena, "%s_rf", f->block->name),
                   .axes = first_stage_axes(f, &old_axes),
                   .predicate = f->block->predicate};
    const Exprs cells = partial_cells(f, f->reducer.cells, stage.axes.items[0].var);
    const Exprs terms = exprs_subst(arena, f->reducer.terms, &old_axes);
    stage.reads = regions_subst(arena, f->block->reads, &old_axes);
    stage.writes = regions_subst(arena, partial_regions(f, cells), &old_axes);
    bool reduces = false;
    EACH (i, stage.axes)
        reduces |= stage.axes.items[i].kind == AXIS_REDUCE;
    if (reduces)
        accumulate(f, &stage, cells, terms);
    else
        stage.body = store_all(arena, cells, terms);

    Subst loop_names = {0};
    EACH (i, f->nest.loops) {
        const Expr *var = f->nest.loops.items[i]->loop.var;
        subst_add(arena, &loop_names, var, expr_var_with_suffix(arena, var, ""));
    }
    sch_claim_all(f->s, &old_axes);
    const Stmt *result =
        stmt_with_annotations(arena, stmt_block(arena, stage), f->nest.block->annotations);
    *stage_block = result = stmt_subst(arena, result, &loop_names);
    for (int i = f->nest.loops.count - 1; i >= 0; i--)
        result = loop_copy(arena, f->nest.loops.items[i], &loop_names, result);
    return result;
}

static const Stmt *second_stage(const Factoring *f)
{
    Arena *arena = f->arena;
    Block stage = {.name = f->block->name, .predicate = expr_bool(arena, true)};
    Subst names = {0};
    PUSH(arena, stage.axes, axis_for_loop(arena, f->loop, AXIS_REDUCE));
    EACH (i, f->block->axes) {
        Axis axis = f->block->axes.items[i];
        if (axis.kind != AXIS_SPATIAL)
            continue;
        axis.var = expr_var_with_suffix(arena, axis.var, "");
        subst_add(arena, &names, f->block->axes.items[i].var, axis.var);
        PUSH(arena, stage.axes, axis);
    }
    const Exprs summed_vars = first_iteration(arena, f->summed).vars;
    const Exprs guards = nest_guards(arena, &f->nest);
    EACH (i, guards)
        if (!expr_uses_any(guards.items[i], summed_vars))
            stage.predicate = expr_and(arena, stage.predicate, guards.items[i]);
    const Exprs cells = exprs_subst(arena, f->reducer.cells, &names);
    const Exprs terms = partial_cells(f, cells, stage.axes.items[0].var);
    stage.reads = point_regions(arena, terms);
    stage.writes = point_regions(arena, cells);
    accumulate(f, &stage, cells, terms);

    const Stmt *old = f->nest.block, *result = stmt_with_block(arena, old, stage);
    for (int i = f->nest.loops.count - 1; i >= 0; i--) {
        const Stmt *loop = f->nest.loops.items[i];
        if (stmts_find(f->summed, loop) < 0)
            result = stmt_with_body(arena, loop, stmt_replace(arena, loop->loop.body, old, result));
        old = loop;
    }
    return result;
}

Value prim_rfactor(Schedule *s, Value *arg)
{
    sch_absorb_conditions(s, only_block_under(s, sch_stmt(s, arg[0])));
    Factoring f = {s, s->arena, .loop = sch_stmt(s, arg[0])};
    const Stmt *block = only_block_under(s, f.loop);
    const Stmt *scope = require_stage_pipeline(s, block);
    require_reduction_block(s, block);
    if (f.loop->loop.kind != LOOP_SERIAL)
        refuse(s, NODES(f.loop), "{0} is not a serial loop");
    f.block = block->block;
    f.nest = nest_of(s, sch_loops(s, block).items[0], block);
    classify_loops(&f);
    recognise_reducer(&f);
    const int rank = f.reducer.cells.items[0]->args.count;
    if (arg[1].integer < -rank - 1 || arg[1].integer > rank)
        refuse(s, NODES(block), "factor_axis must lie between %d and %d for the output of {0}",
               -rank - 1, rank);
    f.position = (int)(arg[1].integer < 0 ? arg[1].integer + rank + 1 : arg[1].integer);
    require_countable_parts(&f);
    const Nest whole = nest_of(s, scope, block);
    EACH (i, whole.locals)
        if (expr_uses(f.loop->loop.extent, whole.locals.items[i]))
            refuse(s, NODES(f.loop), "the extent of {0} is not known where buffers are allocated");

    EACH (i, f.reducer.cells)
        PUSH(s->arena, f.partials, partial_buffer(&f, f.reducer.cells.items[i]->buffer));
    const Stmt *stage_block;
    const Stmt *partial = first_stage(&f, &stage_block);

    sch_replace(s, f.nest.loops.items[0], stmt_seq(s->arena, STMTS(partial, second_stage(&f))));
    scope = sch_current(s, scope);
    Block owner = *scope->block;
    PUSH_ALL(s->arena, owner.allocs, f.partials);
    sch_replace(s, scope, stmt_with_block(s->arena, scope, owner));
    s->state.has_guarded_parts |= !expr_is_int(stage_block->block->predicate, 1);
    return sch_handle(stage_block);
}

/* The outermost reduce loop of a first stage, if a guard may keep an init of it from running. */
static const Stmt *loop_with_unset_parts(Schedule *s, const Stmt *block)
{
    const Nest nest = nest_of(s, sch_scope(s, block), block);
    Stmts reduce_loops = {0};
    EACH (i, nest.loops)
        if (binds_axis_kind(block->block, nest.loops.items[i]->loop.var, AXIS_REDUCE))
            PUSH(s->arena, reduce_loops, nest.loops.items[i]);
    const Subst first = first_iteration(s->arena, reduce_loops);
    const Exprs guards = nest_guards(s->arena, &nest);
    EACH (i, guards) {
        const Expr *at_start = expr_subst(s->arena, guards.items[i], &first);
        if (at_start != guards.items[i] && !can_prove(nest_analyzer(s, &nest), at_start))
            return reduce_loops.items[0];
    }
    return NULL;
}

/* The step is an rfactor, or clones the result of one. */
static bool makes_partial_results(Steps trace, int at)
{
    const Step step = trace.items[at];
    for (int i = 0; step.instr == &instrs[I_clone_in] && i < at; i++)
        if (trace.items[i].result.kind == V_BLOCK && trace.items[i].result.id == step.args[0].id &&
            makes_partial_results(trace, i))
            return true;
    return step.instr == &instrs[I_rfactor];
}

void finish_partial_results(Schedule *s)
{
    const Steps trace = s->state.trace;
    EACH (i, trace) {
        const Value stage = trace.items[i].result;
        if (!makes_partial_results(trace, i) || !sch_is_alive(s, stage))
            continue;
        const Stmt *block = sch_stmt(s, stage);
        const Stmt *loop = block->block->init ? loop_with_unset_parts(s, block) : NULL;
        if (!loop)
            continue;
        const int depth = stmts_find(sch_loops(s, block), loop);
        DO(s, decompose_reduction, stage, DO(s, get_loops, stage).list.items[depth]);
    }
    s->state.has_guarded_parts = false;
}
