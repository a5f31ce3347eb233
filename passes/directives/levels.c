/* Where a block is computed and where its buffer lives: compute_root, store_at, store_root and
 * fold_storage. */
#include "ir/query.h"
#include "passes/directives/common.h"
#include "passes/primitives/instances.h"
#include "passes/primitives/nest.h"
#include "passes/primitives/remap.h"
#include "passes/schedule/edit.h"

/* compute_root */

static void require_free_to_leave(Schedule *s, const Stmt *block, const Stmt *nest)
{
    const Stmt *scope = sch_scope(s, block);
    const Accesses accesses = sch_footprint(s, block).list;
    EACH (i, accesses) {
        const Access *access = &accesses.items[i];
        const Users users = scope_users(s, scope, access->buffer);
        EACH (u, users) {
            const User user = users.items[u];
            if (user.stmt == block || stmts_find(user.path, nest) < 0)
                continue;
            if (user.writes)
                refuse_unsafe(s, NODES(block, user.stmt),
                              "{0} cannot move before its nest, in which {1} writes its %s %s",
                              access->is_write ? "output" : "input", access->buffer->name);
            if (!access->is_write || is_temporary(scope, access->buffer))
                continue;
            const Accesses in_nest =
                accesses_to(s->arena, sch_footprint_in(s, scope, nest).list, access->buffer);
            EACH (r, in_nest)
                if (!in_nest.items[r].is_write &&
                    read_uncovered(s->arena, &in_nest.items[r], in_nest, 0).answer != ANSWER_NEVER)
                    refuse_unsafe(s, NODES(block, user.stmt),
                                  "{1} needs the values that %s has before {0} writes it",
                                  access->buffer->name);
        }
    }
}

/* The block under one loop for each axis. The predicate keeps what it can say of those loops. */
static const Stmt *full_nest(Schedule *s, const Stmt *old)
{
    Arena *arena = s->arena;
    Block block = *old->block;
    Domain loops = {0}, lost = sch_loop_domain(s, old, NULL);
    Subst renamed = {0};
    UNSHARE(arena, block.axes);
    EACH (i, block.axes) {
        Axis *axis = &block.axes.items[i];
        const Expr *var = expr_var(arena, text_numbered(arena, "ax", i), axis->var->dtype);
        if (axis->value->kind == EXPR_VAR)
            subst_add(arena, &renamed, axis->value, var);
        axis->value = var;
        PUSH(arena, loops, (VarRange){var, axis->domain});
    }
    Exprs conjuncts = {0};
    expr_conjuncts(arena, expr_subst(arena, block.predicate, &renamed), &conjuncts);
    block.predicate = expr_bool(arena, true);
    EACH (i, conjuncts)
        if (!expr_uses_domain(conjuncts.items[i], lost))
            block.predicate = expr_and(arena, block.predicate, conjuncts.items[i]);
    return nest_loops(arena, loops, stmt_with_block(arena, old, block));
}

/* `instance` with any values in the axes of one kind. */
static Access with_free_axes(Arena *arena, Access instance, const Block *block, AxisKind kind)
{
    UNSHARE(arena, instance.indices);
    EACH (i, block->axes) {
        const Axis axis = block->axes.items[i];
        if (axis.kind != kind)
            continue;
        const Expr *var = expr_var_with_suffix(arena, axis.var, "");
        PUSH(arena, instance.domain, (VarRange){var, axis.domain});
        instance.indices.items[i] = var;
    }
    return instance;
}

Value prim_compute_root(Schedule *s, Value *arg)
{
    Arena *arena = s->arena;
    const Stmt *block = sch_stmt(s, arg[0]), *scope = sch_scope(s, block);
    require_unpinned(s, block);
    if (scope->id != sch_root(s)->id)
        refuse(s, NODES(block, scope), "{0} cannot leave {1}, the block around it");
    const Stmt *nest = top_nest(s, block);
    if (stmt_outer_blocks(arena, nest).count == 1)
        return NONE;
    require_free_to_leave(s, block, nest);
    require_repeatable(s, block, sch_parent(s, sch_leaf_nest(s, block)), nest);
    require_terms_once(s, block, "the block cannot get loops of its own");
    require_order_free(s, block, block_vars(arena, block->block),
                       "the block cannot get loops of its own");
    bool extra_cells_are_unseen = true;
    EACH (i, block->block->writes) {
        const Buffer *output = block->block->writes.items[i].buffer;
        extra_cells_are_unseen &= is_temporary(scope, output) && is_sole_writer(s, block, output);
    }
    const Buffer *marks = instance_marks(arena, block->block);
    const Access before = instance_access(arena, s->state.func, block, marks);

    const Stmt *moved = full_nest(s, block);
    const int at = site_before(s, scope, block).at;
    sch_remove_leaf(s, block);
    scope = sch_current(s, scope);
    ScopeEdit edit = {0};
    edit_insert(s, &edit, (Site){scope, scope->block->body, at}, moved);
    edit_apply(s, scope, &edit);

    block = sch_current(s, block);
    const Access after = instance_access(arena, s->state.func, block, marks);
    if (instance_missing(arena, before, after).answer != ANSWER_NEVER)
        refuse_unsafe(s, NODES(block),
                      "{0} runs outside the domains of its axes, which a full nest would not");
    if (instance_missing(arena, after,
                         extra_cells_are_unseen
                             ? with_free_axes(arena, before, block->block, AXIS_SPATIAL)
                             : before)
            .answer != ANSWER_NEVER)
        refuse_unsafe(
            s, NODES(block),
            "{0} skips some points of its axes, and a full nest would change its results");
    if (instance_missing(arena, after, before).answer != ANSWER_NEVER)
        require_inputs_available(s, block);
    EACH (i, block->block->writes)
        require_visible(s, block->block->writes.items[i].buffer);
    return NONE;
}

/* store_at */

/* How far the window's start moves along `dim` in one iteration of `loop`. */
static const Expr *window_step(Schedule *s, const Window *window, int dim, const Stmt *loop)
{
    Arena *arena = s->arena;
    const Expr *start = window->region.ranges.items[dim].min, *var = loop->loop.var;
    return simplify(sch_analyzer(s),
                    expr_sub(arena,
                             expr_subst_var(arena, start, var, expr_op_int(arena, OP_ADD, var, 1)),
                             start));
}

/* The condition under which a cell is new in an iteration of the compute loop; NULL unless the
 * window slides. */
static const Expr *sliding_condition(Schedule *s, const Window *window)
{
    Arena *arena = s->arena;
    const Loop *loop = &window->level->loop;
    int dim = -1;
    EACH (d, window->region.ranges) {
        const Range range = window->region.ranges.items[d];
        if (loop->step || expr_uses(range.extent, loop->var) ||
            (dim >= 0 && expr_uses(range.min, loop->var)))
            return NULL;
        dim = expr_uses(range.min, loop->var) ? d : dim;
    }
    const Expr *step = dim < 0 ? NULL : window_step(s, window, dim, window->level);
    if (!step || step->kind != EXPR_INT || step->value == 0)
        return NULL;
    Analyzer *an = sch_analyzer(s);
    const Range range = window->region.ranges.items[dim];
    const Expr *overlap = simplify(
        an, expr_op_int(arena, OP_SUB, range.extent, step->value < 0 ? -step->value : step->value));
    if (can_prove(an, expr_op_int(arena, OP_LE, overlap, 0)))
        return NULL;
    const Expr *offset =
        simplify(an, expr_sub(arena, window->cell.ranges.items[dim].min, range.min));
    return expr_or(arena, expr_lt(arena, loop->var, expr_op_int(arena, OP_ADD, loop->min, 1)),
                   step->value > 0 ? expr_le(arena, overlap, offset)
                                   : expr_op_int(arena, OP_LT, offset, -step->value));
}

static bool is_pinned_to(const Block *block, const Stmt *loop)
{
    return binds_axis_kind(block, loop->loop.var, AXIS_OPAQUE);
}

/* `level` is a loop, or NULL for root. */
static Value store_at_level(Schedule *s, const Stmt *block, const Stmt *level)
{
    const Window window = window_of(s, block, stored_output(s, block), true);
    require_sole_writer(s, &window);
    Stmts loops = window.level->kind == STMT_FOR ? sch_loops(s, window.level) : (Stmts){0};
    if (window.level->kind == STMT_FOR)
        PUSH(s->arena, loops, window.level);
    int first = level ? stmts_find(loops, level) + 1 : 0;
    if (level && first == 0)
        refuse(s, NODES(level, block, window.level),
               "{0} is not at or around {2}, where {1} is computed for its readers");
    if (first == loops.count)
        return NONE;
    require_serial_down_to_level(s, &window, loops.items[first]);
    require_repeatable(s, block, window.level, loops.items[first]);
    while (first < loops.count && expr_is_int(loops.items[first]->loop.extent, 1))
        first++;
    if (first == loops.count || is_pinned_to(block->block, loops.items[first]))
        return NONE;

    Block pinned = *block->block;
    const Stmt *anchor = loops.items[first];
    PUSH(s->arena, pinned.axes,
         (Axis){expr_var(s->arena, "pin", anchor->loop.var->dtype), AXIS_OPAQUE, loop_range(anchor),
                anchor->loop.var});
    const Expr *is_new = has_opaque_axis(block->block) ? NULL : sliding_condition(s, &window);
    if (is_new &&
        skips_a_new_cell(s, &window, window.level, expr_not(s->arena, is_new)) == ANSWER_NEVER)
        pinned.predicate = expr_and(s->arena, pinned.predicate, is_new);
    else if (is_new)
        sch_warn(s, "no-slide", NODES(block),
                 "the window of {0} does not slide, since an iteration may leave holes in it");

    sch_replace(s, block, stmt_with_block(s->arena, block, pinned));
    return NONE;
}

Value prim_store_at(Schedule *s, Value *arg)
{
    return store_at_level(s, sch_stmt(s, arg[0]),
                          arg[1].kind == V_NONE ? NULL : sch_stmt(s, arg[1]));
}

Value prim_store_root(Schedule *s, Value *arg)
{
    return store_at_level(s, sch_stmt(s, arg[0]), NULL);
}

/* fold_storage */

typedef struct {
    Analyzer *an;
    int dim;
    const Expr *factor;
    const Expr *last; /* the old last index, from which a backward ring counts; else NULL */
} Fold;

static Ranges fold_ranges(Ranges ranges, const void *context)
{
    const Fold *fold = context;
    Arena *arena = analyzer_arena(fold->an);
    Range *range = &ranges.items[fold->dim];
    const Expr *index =
        fold->last ? simplify(fold->an, expr_sub(arena, fold->last, range->min)) : range->min;
    if (expr_is_int(range->extent, 1))
        range->min = expr_floormod(arena, index, fold->factor);
    else
        *range = range_from_zero(arena, fold->factor);
    return ranges;
}

static const Stmt *declare_whole_ring(Arena *arena, const Stmt *reader, const Buffer *buffer,
                                      const Fold *fold)
{
    Block block = *reader->block;
    UNSHARE(arena, block.reads);
    EACH (i, block.reads) {
        Region *region = &block.reads.items[i];
        if (region->buffer != buffer)
            continue;
        UNSHARE(arena, region->ranges);
        region->ranges.items[fold->dim] = range_from_zero(arena, fold->factor);
    }
    return stmt_with_block(arena, reader, block);
}

static void require_direction(Schedule *s, const Window *window, int dim, bool forward)
{
    const Expr *start = window->region.ranges.items[dim].min;
    const Stmt *loop = window->level;
    while (loop->kind == STMT_FOR &&
           (!expr_uses(start, loop->loop.var) || expr_is_int(loop->loop.extent, 1)))
        loop = sch_parent(s, loop);
    if (loop->kind != STMT_FOR)
        return;
    const Bounds step =
        const_bounds(sch_analyzer_at(s, window->level), window_step(s, window, dim, loop));
    if (forward ? step.max <= 0 && step.min < 0 : step.min >= 0 && step.max > 0)
        refuse(s, NODES(window->block, loop),
               "the window of {0} %s along axis %d as {1} advances; fold it with 'forward: %s'",
               forward ? "falls" : "rises", dim, forward ? "false" : "true");
}

Value prim_fold_storage(Schedule *s, Value *arg)
{
    Arena *arena = s->arena;
    const Stmt *block = sch_stmt(s, arg[0]);
    const Buffer *buffer = stored_output(s, block);
    const int dim = buffer_axis(s, buffer, arg[1].integer);
    const bool forward = arg[3].integer;
    require_positive(s, "factor", arg[2].integer);
    const Expr *extent = buffer->shape.items[dim];
    const Fold fold = {sch_analyzer(s), dim, fitting_int(s, "factor", arg[2].integer, extent),
                       forward ? NULL : expr_op_int(arena, OP_SUB, extent, 1)};
    const Window window = window_of(s, block, buffer, true);
    require_direction(s, &window, dim, forward);
    require_ring_fits(s, &window, dim, fold.factor, forward);

    ScopeEdit edit = {0};
    EACH (i, window.users) {
        const User user = window.users.items[i];
        if (user.stmt->kind == STMT_BLOCK && !user.writes)
            edit_replace(s, &edit, user.stmt, declare_whole_ring(arena, user.stmt, buffer, &fold));
    }
    const Stmt *scope = edit_apply(s, window.scope, &edit);
    sch_replace(s, scope,
                stmt_replace_buffer(arena,
                                    stmt_map_accesses(arena, scope, buffer, fold_ranges, &fold),
                                    buffer, buffer_with_extent(arena, buffer, dim, fold.factor)));
    return NONE;
}
