/* pad_einsum: a contraction runs over longer axes, on copies of its operands padded with zeros.
 *
 * The extra points of a spatial axis land in cells that are not copied back. Those of a reduce axis
 * join real results, so their terms must be zeros in a sum. */
#include "ir/analysis/reducer.h"
#include "ir/query.h"
#include "ir/subst.h"
#include "passes/rewrite/copy_nest.h"
#include "passes/rewrite/nest.h"

typedef struct {
    const Stmt *block;
    Exprs vars;    /* of the axes */
    Exprs extents; /* each axis's new extent, or NULL if it keeps its own */
} Padding;

static const Expr *padded_extent(const Padding *padding, const Expr *index)
{
    const int axis = exprs_find(padding->vars, index);
    return axis < 0 ? NULL : padding->extents.items[axis];
}

/* The loop that an axis is bound to. Without one the axis gains points that never run. */
static const Stmt *loop_of_axis(Schedule *s, const Stmt *block, int axis)
{
    const Stmts loops = sch_loops(s, block);
    EACH (i, loops)
        if (loops.items[i]->loop.var == block->block->axes.items[axis].value)
            return loops.items[i];
    return NULL;
}

static Padding choose_padding(Schedule *s, const Stmt *block, Values factors)
{
    Arena *arena = s->arena;
    const Axes axes = block->block->axes;
    if (factors.count != axes.count)
        refuse(s, NODES(block), "{0} has %d axes, but the padding has %d factors", axes.count,
               factors.count);
    Analyzer *an = sch_analyzer(s);
    Padding padding = {.block = block, .vars = block_vars(arena, block->block)};
    EACH (i, axes) {
        const int64_t factor = factors.items[i].integer;
        const Expr *extent = axes.items[i].domain.extent;
        if (factor <= 0)
            refuse(s, NODES(block), "the padding must be positive, not %lld", (long long)factor);
        int64_t reach;
        if (__builtin_add_overflow(extent->kind == EXPR_INT ? extent->value : 0, factor, &reach) ||
            !dtype_holds(extent->dtype, reach))
            refuse(s, NODES(block), "padding axis %s by %lld overflows %s", axes.items[i].var->name,
                   (long long)factor, DTYPE_NAME(extent->dtype));
        const Expr *step = expr_int(arena, extent->dtype, factor);
        const Expr *padded = simplify(an, expr_mul(arena, expr_ceildiv(arena, extent, step), step));
        PUSH(arena, padding.extents, can_prove_equal(an, padded, extent) ? NULL : padded);
    }
    return padding;
}

static void require_einsum(Schedule *s, const Stmt *block, Regions regions)
{
    EACH (i, regions) {
        const Region region = regions.items[i];
        if (regions_find(regions, region.buffer) != i)
            refuse(s, NODES(block), "{0} is not an einsum, since it declares %s twice",
                   region.buffer->name);
        EACH (d, region.ranges) {
            const Range range = region.ranges.items[d];
            if (!expr_is_int(range.extent, 1) ||
                (range.min->kind != EXPR_VAR && range.min->kind != EXPR_INT))
                refuse(
                    s, NODES(block),
                    "{0} is not an einsum, since an index of %s is neither an axis nor a constant",
                    region_text(s->arena, region));
        }
    }
}

/* Refuses an access that the declared regions do not describe. */
static void require_declared(Schedule *s, const Padding *padding, Regions regions, const Expr *cell)
{
    const int at = regions_find(regions, cell->buffer);
    EACH (d, cell->args) {
        const Expr *index = cell->args.items[d];
        if (at >= 0 ? index != regions.items[at].ranges.items[d].min
                    : expr_uses_any(index, padding->vars))
            refuse_unsafe(s, NODES(padding->block), "{0} does not declare its access to %s",
                          expr_text(s->arena, cell));
    }
}

static const NodeQuery loading_operations = {KIND(EXPR_BINARY) | KIND(EXPR_CALL),
                                             .holds = HAS_LOAD};

/* Zeros in the loads along `axis` may make its divisor 0. */
static bool divides_by_padding(const Expr *e, const Expr *axis)
{
    return expr_is_division(e) && e->b->holds & HAS_LOAD && expr_uses(e->b, axis);
}

static bool may_have_pole(const Expr *e)
{
    return e->kind == EXPR_CALL && dtype_is_float(e->dtype) && e->builtin != BUILTIN_IF_THEN_ELSE &&
           e->builtin != BUILTIN_EXP && e->builtin != BUILTIN_REINTERPRET &&
           e->builtin != BUILTIN_FABS;
}

static bool stays_finite(Arena *arena, const Expr *e, const Expr *axis)
{
    const Exprs parts = find_subexprs(arena, e, loading_operations);
    EACH (i, parts)
        if (divides_by_padding(parts.items[i], axis) ||
            (may_have_pole(parts.items[i]) && expr_uses(parts.items[i], axis)))
            return false;
    return true;
}

static bool stmt_divides_by(Arena *arena, const Stmt *stmt, const Expr *axis)
{
    const Exprs parts = find_exprs(arena, stmt, loading_operations);
    EACH (i, parts)
        if (divides_by_padding(parts.items[i], axis) && dtype_is_integer(parts.items[i]->dtype))
            return true;
    return false;
}

/* Whether `e` is zero wherever the loads that `axis` indexes are. */
static bool vanishes(Schedule *s, const Expr *e, const Expr *axis)
{
    switch (e->kind) {
    case EXPR_INT:
        return e->value == 0;
    case EXPR_FLOAT:
        return e->real == 0;
    case EXPR_LOAD:
        return exprs_find(e->args, axis) >= 0;
    case EXPR_CAST:
        return vanishes(s, e->a, axis);
    case EXPR_SELECT:
        return vanishes(s, e->b, axis) && vanishes(s, e->c, axis);
    case EXPR_CALL:
        if (e->builtin == BUILTIN_IF_THEN_ELSE)
            return vanishes(s, e->args.items[1], axis) && vanishes(s, e->args.items[2], axis);
        return (e->builtin == BUILTIN_FABS || e->builtin == BUILTIN_SQRT) &&
               vanishes(s, e->args.items[0], axis);
    case EXPR_BINARY:
        break;
    default:
        return false;
    }
    const bool left = vanishes(s, e->a, axis), right = vanishes(s, e->b, axis);
    if (e->op == OP_MUL || e->op == OP_BIT_AND) {
        /* 0 * x is no zero if the padding makes x infinite, as in log(0) or 1 / 0. */
        const Expr *other = left ? e->b : e->a;
        return (left && right) || ((left || right) && stays_finite(s->arena, other, axis));
    }
    if (expr_is_division(e))
        return left && !expr_uses(e->b, axis);
    if (e->op == OP_SHL || e->op == OP_SHR)
        return left;
    return e->op < OP_EQ && left && right;
}

static void require_neutral(Schedule *s, const Padding *padding, const Expr *axis)
{
    const Stmt *block = padding->block, *update = block->block->body;
    Op op;
    const Expr *term;
    if (update->kind != STMT_STORE || !reducer_split_store(s->arena, update, &op, &term) ||
        (op != OP_ADD && op != OP_BIT_OR && op != OP_BIT_XOR && op != OP_OR))
        refuse_unsafe(s, NODES(block),
                      "{0} is not a sum, so zeros along its axis %s would change it", axis->name);
    if (!vanishes(s, term, axis))
        refuse_unsafe(s, NODES(block), "the term %s of {0} would not be zero in the padding of %s",
                      expr_text(s->arena, term), axis->name);
}

static void require_extensible(Schedule *s, const Padding *padding, int index, const Stmt *loop)
{
    const Stmt *block = padding->block;
    const Axis axis = block->block->axes.items[index];
    const Stmts stores = stmt_stores(s->arena, block);
    if (!expr_is_int(axis.domain.min, 0) || !expr_is_int(loop->loop.min, 0) || loop->loop.step ||
        !can_prove_equal(sch_analyzer(s), loop->loop.extent, axis.domain.extent))
        refuse_unsafe(s, NODES(block, loop), "{1} must run over all of the axis %s of {0}, from 0",
                      axis.var->name);
    if (stmt_outer_blocks(s->arena, loop).count > 1 ||
        stmt_stores(s->arena, loop).count > stores.count)
        refuse_unsafe(s, NODES(block, loop),
                      "{1} holds more than {0}, so it cannot be made longer");
    EACH (i, padding->vars)
        if (i != index && expr_uses(block->block->axes.items[i].value, loop->loop.var))
            refuse_unsafe(s, NODES(block, loop),
                          "{1} drives several axes of {0}, so it cannot be made longer");
    if (stmt_divides_by(s->arena, block, axis.var))
        refuse_unsafe(s, NODES(block), "{0} would divide an integer by the zeros that pad %s",
                      axis.var->name);
    EACH (i, stores)
        if (exprs_find(stores.items[i]->store.indices, axis.var) < 0) {
            if (axis.kind == AXIS_SPATIAL)
                refuse_unsafe(s, NODES(block),
                              "the spatial axis %s of {0} does not index its output",
                              axis.var->name);
            require_neutral(s, padding, axis.var);
        }
}

static void require_harmless(Schedule *s, const Padding *padding, Regions regions)
{
    Arena *arena = s->arena;
    const Stmt *block = padding->block;
    const Exprs loads = stmt_loads(arena, block);
    const Stmts stores = stmt_stores(arena, block);
    if (block->holds & (HAS_EFFECT | HAS_DATA) || block->block->matches.count)
        refuse_unsafe(s, NODES(block), "{0} must consist of plain loads and stores to be padded");
    EACH (i, padding->vars) {
        const Stmt *loop = padding->extents.items[i] ? loop_of_axis(s, block, i) : NULL;
        if (loop)
            require_extensible(s, padding, i, loop);
    }
    EACH (i, loads)
        require_declared(s, padding, regions, loads.items[i]);
    EACH (i, stores)
        require_declared(
            s, padding, regions,
            expr_load(arena, stores.items[i]->store.buffer, stores.items[i]->store.indices));
}

/* The padded twin of the region's buffer; NULL if it needs none. */
static const Buffer *padded_buffer(Arena *arena, const Padding *padding, Region region)
{
    Buffer fields = {.name = text_concat(arena, region.buffer->name, "_pad"),
                     .dtype = region.buffer->dtype,
                     .scope = region.buffer->scope};
    bool grows = false;
    EACH (d, region.ranges) {
        const Expr *extent = padded_extent(padding, region.ranges.items[d].min);
        const Expr *size = region.buffer->shape.items[d];
        PUSH(arena, fields.shape,
             extent                                       ? extent
             : expr_is_int(region.ranges.items[d].min, 0) ? expr_int(arena, size->dtype, 1)
                                                          : size);
        grows |= extent != NULL;
    }
    return grows ? buffer_new(arena, fields) : NULL;
}

/* The part of dimension `d` that the block uses. */
static const Expr *real_extent(Schedule *s, const Padding *padding, Region region, int d)
{
    const int axis = exprs_find(padding->vars, region.ranges.items[d].min);
    const Expr *size = region.buffer->shape.items[d];
    if (axis < 0)
        return expr_is_int(region.ranges.items[d].min, 0) ? expr_int(s->arena, size->dtype, 1)
                                                          : size;
    const Range domain = padding->block->block->axes.items[axis].domain;
    const Expr *end = expr_add(s->arena, domain.min, domain.extent);
    Analyzer *an = nest_analyzer(s, &(Nest){.block = padding->block});
    return can_prove(an, expr_ge(s->arena, end, size))   ? size
           : can_prove(an, expr_le(s->arena, end, size)) ? end
                                                         : expr_min(s->arena, end, size);
}

/* The other blocks of the nest use the twin as well. */
static void require_shareable(Schedule *s, const Padding *padding, Region region, bool is_input)
{
    const Stmt *block = padding->block, *scope = sch_scope(s, block), *nest = top_nest(s, block);
    const Users users = scope_users(s, scope, region.buffer);
    bool is_private = is_temporary(scope, region.buffer), is_whole = true;
    EACH (i, users)
        is_private &= stmts_find(users.items[i].path, nest) >= 0;
    EACH (d, region.ranges)
        is_whole &= real_extent(s, padding, region, d) == region.buffer->shape.items[d];
    EACH (i, users) {
        const User other = users.items[i];
        if (other.stmt == block || stmts_find(other.path, nest) < 0)
            continue;
        if (!is_whole || stmt_takes_address(other.stmt, region.buffer))
            refuse_unsafe(s, NODES(block, other.stmt),
                          "{1} shares loops with {0}, but cannot use its padded copy of %s",
                          region.buffer->name);
        if (is_input && other.writes && !is_private)
            refuse_unsafe(
                s, NODES(block, other.stmt),
                "{1} writes %s among the loops of {0}, and would write only the padded copy",
                region.buffer->name);
    }
}

static const Stmt *pad_copy(Schedule *s, const Padding *padding, Region region,
                            const Buffer *padded, bool is_input)
{
    Arena *arena = s->arena;
    CopyNest nest = {0};
    Exprs indices = {0};
    const Expr *inside = expr_bool(arena, true);
    EACH (d, region.ranges) {
        const Expr *real = real_extent(s, padding, region, d);
        const Expr *var = copy_add_axis(
            arena, &nest, "i", range_from_zero(arena, is_input ? padded->shape.items[d] : real));
        PUSH(arena, indices, var);
        /* Beyond a spatial axis any value will do. */
        const int axis = exprs_find(padding->vars, region.ranges.items[d].min);
        const bool needs_zeros = axis >= 0 && padding->extents.items[axis] &&
                                 padding->block->block->axes.items[axis].kind != AXIS_SPATIAL;
        const Expr *end = needs_zeros ? real : region.buffer->shape.items[d];
        if (!can_prove_equal(sch_analyzer(s), end, padded->shape.items[d]))
            inside = expr_and(arena, inside, expr_lt(arena, var, end));
    }
    const Expr *cell = expr_load(arena, region.buffer, indices),
               *twin = expr_load(arena, padded, indices);
    return is_input ? copy_store(arena, &nest, padded->name, twin,
                                 expr_if_then_else(arena, inside, cell,
                                                   expr_constant(arena, cell->dtype, 0)))
                    : copy_store(arena, &nest, padded->name, cell, twin);
}

static void lengthen_axes(Schedule *s, const Padding *padding)
{
    const Stmt *block = sch_current(s, padding->block);
    Block fields = *block->block;
    UNSHARE(s->arena, fields.axes);
    EACH (i, fields.axes)
        if (padding->extents.items[i])
            fields.axes.items[i].domain.extent = padding->extents.items[i];
    sch_replace(s, block, stmt_with_block(s->arena, block, fields));
    EACH (i, fields.axes) {
        const Stmt *old = padding->extents.items[i] ? loop_of_axis(s, block, i) : NULL;
        if (!old)
            continue;
        Loop loop = old->loop;
        loop.extent = expr_convert(s->arena, loop.var->dtype, padding->extents.items[i]);
        sch_replace(s, old, stmt_with_loop(s->arena, old, loop));
    }
}

Value prim_pad_einsum(Schedule *s, Value *arg)
{
    Arena *arena = s->arena;
    const Stmt *block = sch_stmt(s, arg[0]), *scope = require_stage_pipeline(s, block);
    const Padding padding = choose_padding(s, block, arg[1].list);
    Regions regions = block->block->reads;
    PUSH_ALL(arena, regions, block->block->writes);
    require_einsum(s, block, regions);
    bool pads = false;
    EACH (i, padding.extents)
        pads |= padding.extents.items[i] != NULL;
    if (!pads)
        return NONE;
    require_harmless(s, &padding, regions);

    ScopeEdit edit = {0};
    Buffers outputs = {0};
    const Stmt *nest = top_nest(s, block), *padded_nest = nest;
    EACH (i, regions) {
        const Region region = regions.items[i];
        const Buffer *padded = padded_buffer(arena, &padding, region);
        const bool is_input = i < block->block->reads.count;
        if (!padded)
            continue;
        if (is_input && stmt_really_writes(block, region.buffer))
            refuse_unsafe(s, NODES(block), "{0} writes %s but declares only a read",
                          region.buffer->name);
        require_shareable(s, &padding, region, is_input);
        PUSH(arena, edit.allocs, padded);
        if (!is_input &&
            !(is_temporary(scope, region.buffer) && is_sole_writer(s, block, region.buffer)))
            PUSH(arena, outputs, padded);
        edit_insert(s, &edit, (is_input ? point_before : point_after)(s, scope, block),
                    pad_copy(s, &padding, region, padded, is_input));
        padded_nest = stmt_replace_buffer(arena, padded_nest, region.buffer, padded);
    }
    edit_replace(s, &edit, nest, padded_nest);

    scope = edit_apply(s, scope, &edit);
    EACH (i, outputs)
        require_filled(s, scope, outputs.items[i]);
    lengthen_axes(s, &padding);
    EACH (i, edit.allocs)
        require_visible(s, edit.allocs.items[i]);
    return NONE;
}
