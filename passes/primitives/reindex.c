/* reindex, reindex_cache_read and reindex_cache_write: a cache for the one cell that each instance
 * of a block touches, indexed by the block's axes or by a map of them. */
#include "ir/query.h"
#include "ir/subst.h"
#include "passes/rewrite/copy_nest.h"
#include "passes/rewrite/edit.h"
#include "passes/rewrite/remap.h"

/* The load that stands for every access of `block` to the buffer. */
static const Expr *only_cell(Schedule *s, const Stmt *block, const Buffer *buffer)
{
    Arena *arena = s->arena;
    const Stmt *contents = stmt_seq(arena, STMTS(block->block->init, block->block->body));
    bool is_matched = false;
    EACH (i, block->block->matches)
        is_matched |= block->block->matches.items[i].source.buffer == buffer;
    if (is_matched || stmt_takes_address(block, buffer))
        refuse(s, NODES(block), "{0} uses %s through its address or a match-buffer", buffer->name);

    Exprs cells = stmt_loads(arena, contents);
    const Stmts stores = stmt_stores(arena, contents);
    EACH (i, stores)
        PUSH(arena, cells,
             expr_load(arena, stores.items[i]->store.buffer, stores.items[i]->store.indices));
    const Expr *cell = NULL;
    EACH (i, cells) {
        if (cells.items[i]->buffer != buffer)
            continue;
        if (cell && cell != cells.items[i])
            refuse(s, NODES(block), "{0} must touch one cell of %s, but touches both %s and %s",
                   buffer->name, expr_text(arena, cell), expr_text(arena, cells.items[i]));
        cell = cells.items[i];
    }
    if (!cell)
        refuse(s, NODES(block), "{0} declares %s but does not access it", buffer->name);
    return cell;
}

/* The copy is made outside the block. */
static void require_movable_cell(Schedule *s, const Stmt *block, const Expr *cell)
{
    if (expr_uses_any(cell, stmt_defined_vars(s->arena, block->block->body)))
        refuse(s, NODES(block), "%s depends on a variable that is defined inside {0}",
               expr_text(s->arena, cell));
}

static Axes axes_used(Arena *arena, const Block *block, const Expr *cell)
{
    Axes used = {0};
    EACH (i, block->axes)
        if (expr_uses(cell, block->axes.items[i].var))
            PUSH(arena, used, block->axes.items[i]);
    return used;
}

/* Simplified indices; but one that would become a constant stays, to keep its unit axes. */
static const Expr *simplify_cell(Schedule *s, const Block *block, const Expr *cell)
{
    Analyzer *an = sch_analyzer(s);
    EACH (i, block->axes)
        analyzer_bind(an, block->axes.items[i].var, block->axes.items[i].domain);
    Exprs indices = {0};
    EACH (i, cell->args) {
        const Expr *simpler = simplify(an, cell->args.items[i]);
        PUSH(s->arena, indices, simpler->kind == EXPR_INT ? cell->args.items[i] : simpler);
    }
    return expr_load(s->arena, cell->buffer, indices);
}

static void require_perfect_nest(Schedule *s, const Stmt *block)
{
    const Stmts loops = sch_loops(s, block);
    for (int i = 1; i < loops.count; i++)
        if (loops.items[i - 1]->loop.body != loops.items[i])
            refuse(s, NODES(block, loops.items[i - 1]),
                   "the loops around {0} must be directly nested, but {1} holds more");
}

Value prim_reindex(Schedule *s, Value *arg)
{
    Arena *arena = s->arena;
    const Stmt *block = sch_stmt(s, arg[0]), *scope = require_stage_pipeline(s, block);
    const BufferChoice choice = sch_choose_buffer(s, block, &arg[1]);
    const Buffer *buffer = choice.buffer;
    const Expr *cell = simplify_cell(s, block->block, only_cell(s, block, buffer));
    const Axes axes = axes_used(arena, block->block, cell);
    require_perfect_nest(s, block);
    require_movable_cell(s, block, cell);

    Buffer fields = *buffer;
    fields.name = text_concat(arena, buffer->name, "_reindex");
    fields.shape = fields.strides = (Exprs){0};
    fields.data = NULL;
    CopyNest nest = {0};
    Subst renamed = {0};
    Exprs indices = {0};
    EACH (i, axes) {
        const Range domain = axes.items[i].domain;
        const bool starts_below_zero = domain.min->kind == EXPR_INT && domain.min->value < 0;
        const Expr *origin = starts_below_zero ? domain.min : expr_int(arena, domain.min->dtype, 0);
        PUSH(arena, fields.shape,
             expr_add(arena, expr_sub(arena, domain.min, origin), domain.extent));
        PUSH(arena, indices, expr_sub(arena, axes.items[i].var, origin));
        subst_add(arena, &renamed, axes.items[i].var, copy_add_axis(arena, &nest, "ax", domain));
    }
    const Expr *cached = expr_load(arena, buffer_reshaped(arena, buffer, fields), indices);
    const Expr *outside = expr_subst(arena, cell, &renamed);
    const Expr *inside = expr_subst(arena, cached, &renamed);
    copy_keep_in_bounds(s, &nest, outside, scope, block);
    const Stmt *copy = choice.is_write
                           ? copy_store(arena, &nest, fields.name, outside, inside)
                           : copy_store(arena, &nest, text_concat(arena, fields.name, "_reindex"),
                                        inside, outside);

    ScopeEdit edit = {0};
    PUSH(arena, edit.allocs, cached->buffer);
    edit_insert(s, &edit, (choice.is_write ? point_after : point_before)(s, scope, block), copy);
    edit_replace(s, &edit, block, stmt_redirect_to_cell(arena, block, buffer, cached));
    edit_apply(s, scope, &edit);
    return copy_handle(copy);
}

/* The cell of a new buffer in `scope` at which `map` puts the block's instance. */
static const Expr *mapped_cell(Schedule *s, const Stmt *block, const Expr *cell, StorageScope scope,
                               Value *map_arg)
{
    Arena *arena = s->arena;
    const Axes axes = block->block->axes;
    if (map_arg->index_map->params.count != axes.count)
        refuse(s, NODES(block), "the index map takes %d indices, but {0} has %d axes",
               map_arg->index_map->params.count, axes.count);
    Exprs extents = {0};
    DType dtype = DT_INT32;
    EACH (i, axes) {
        const Range domain = axes.items[i].domain;
        PUSH(arena, extents, expr_add(arena, domain.min, domain.extent));
        dtype = dtype_common(dtype, axes.items[i].var->dtype);
    }
    const IndexMap *map = map_arg->index_map = index_map_retype(arena, map_arg->index_map, dtype);

    Analyzer *an = sch_analyzer(s);
    Buffer fields = *buffer_in_scope(arena, cell->buffer, scope);
    fields.strides = (Exprs){0};
    if (!index_map_shape(an, map, extents, &fields.shape))
        refuse(s, NODES(block), "the index map must send the axes of {0} to indices from 0");
    const Expr *cached = expr_load(arena, buffer_reshaped(arena, cell->buffer, fields),
                                   index_map_apply(an, map, block_vars(arena, block->block)));
    EACH (i, axes) {
        const Expr *var = axes.items[i].var;
        if (expr_uses(cell, var) != expr_uses(cached, var))
            refuse(s, NODES(block),
                   "%s and the cache's %s must use the same axes of {0}, but only one uses %s",
                   expr_text(arena, cell), expr_text(arena, cached), var->name);
    }
    return cached;
}

/* The loops of `block` below `holder` that its axes `axes` need, and those axes, under new
 * variables. The predicate keeps the conditions that speak of nothing else. */
static CopyNest mirror_nest(Schedule *s, const Stmt *block, Axes axes, const Stmt *holder,
                            Subst *renamed)
{
    Arena *arena = s->arena;
    const Domain loops = sch_loop_domain(s, block, holder);
    Exprs needed = {0}, dropped = {0};
    EACH (i, axes)
        expr_collect_vars(arena, axes.items[i].value, &needed);
    EACH (i, loops)
        if (exprs_find(needed, loops.items[i].var) >= 0) {
            expr_collect_vars(arena, loops.items[i].range.min, &needed);
            expr_collect_vars(arena, loops.items[i].range.extent, &needed);
        }

    CopyNest nest = {.predicate = expr_bool(arena, true)};
    for (int i = loops.count - 1; i >= 0; i--) {
        const VarRange loop = loops.items[i];
        if (exprs_find(needed, loop.var) < 0) {
            PUSH(arena, dropped, loop.var);
            continue;
        }
        const Expr *var = expr_var_with_suffix(arena, loop.var, "");
        PUSH(arena, nest.loops, (VarRange){var, range_subst(arena, loop.range, renamed)});
        subst_add(arena, renamed, loop.var, var);
    }
    EACH (i, axes) {
        const Axis axis = axes.items[i];
        const Expr *var = expr_var_with_suffix(arena, axis.var, "");
        PUSH(arena, nest.axes,
             (Axis){var, AXIS_SPATIAL, axis.domain, expr_subst(arena, axis.value, renamed)});
        subst_add(arena, renamed, axis.var, var);
    }
    Exprs conjuncts = {0};
    expr_conjuncts(arena, block->block->predicate, &conjuncts);
    EACH (i, conjuncts)
        if (!expr_uses_any(conjuncts.items[i], dropped) && !(conjuncts.items[i]->holds & HAS_LOAD))
            nest.predicate =
                expr_and(arena, nest.predicate, expr_subst(arena, conjuncts.items[i], renamed));
    return nest;
}

static bool stays_in_bounds(Schedule *s, const CopyNest *nest, const Expr *cell, const Stmt *holder)
{
    return expr_is_int(copy_bounds_guard(s, nest, cell, holder, NULL), 1);
}

static Value reindex_cache(Schedule *s, Value *arg, bool is_write)
{
    Arena *arena = s->arena;
    const Stmt *block = sch_stmt(s, arg[0]), *scope = require_stage_pipeline(s, block);
    const StorageScope storage = require_storage_scope(s, arg[2].string);
    const Regions regions = is_write ? block->block->writes : block->block->reads;
    const Region declared = regions.items[sch_region_index(s, block, is_write, arg[1])];
    const Buffer *buffer = declared.buffer;
    EACH (i, declared.ranges)
        if (!expr_is_int(declared.ranges.items[i].extent, 1))
            refuse(s, NODES(block), "{0} must %s a single cell, not %s",
                   is_write ? "write" : "read", region_text(arena, declared));
    const Users users = scope_users(s, scope, buffer);
    const int at = user_position(s, users, block);
    only_writer(s, users, buffer);
    const Expr *cell = only_cell(s, block, buffer);
    const Expr *cached = mapped_cell(s, block, cell, storage, &arg[3]);
    const Axes axes = axes_used(arena, block->block, cell);
    require_movable_cell(s, block, cell);
    const InsertionPoint point =
        is_write ? point_for_copy_back(s, scope, users, at, (Stmts){0})
                 : point_for_version(s, scope, users, version_seen_by(s, users, block),
                                     SLICE(Users, users, at, at + 1));

    Subst renamed = {0};
    CopyNest nest = mirror_nest(s, block, axes, point.holder, &renamed);
    const Expr *outside = expr_subst(arena, cell, &renamed);
    const Expr *inside = expr_subst(arena, cached, &renamed);
    const CopyNest unguarded = {nest.loops, nest.axes, NULL};
    if (!is_write && stays_in_bounds(s, &unguarded, outside, point.holder) &&
        stays_in_bounds(s, &unguarded, inside, point.holder))
        nest = unguarded;
    copy_keep_in_bounds(s, &nest, outside, point.holder, block);
    copy_keep_in_bounds(s, &nest, inside, point.holder, NULL);
    const Stmt *copy = copy_store(arena, &nest, cached->buffer->name, is_write ? outside : inside,
                                  is_write ? inside : outside);

    ScopeEdit edit = {0};
    PUSH(arena, edit.allocs, cached->buffer);
    edit_insert(s, &edit, point, copy);
    edit_replace(s, &edit, block, stmt_redirect_to_cell(arena, block, buffer, cached));
    edit_apply(s, scope, &edit);
    return copy_handle(copy);
}

Value prim_reindex_cache_read(Schedule *s, Value *arg)
{
    return reindex_cache(s, arg, false);
}

Value prim_reindex_cache_write(Schedule *s, Value *arg)
{
    return reindex_cache(s, arg, true);
}
