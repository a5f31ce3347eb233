/* pad_einsum: a contraction runs over longer axes, on copies of its operands padded with zeros.
 *
 * The extra points of a spatial axis land in cells that are not copied back. Those of a reduce axis
 * join real results, so their terms must be zeros in a sum. */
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

    ScopeEdit edit = {0};
    const Stmt *nest = top_nest(s, block), *padded_nest = nest;
    EACH (i, regions) {
        const Region region = regions.items[i];
        const Buffer *padded = padded_buffer(arena, &padding, region);
        const bool is_input = i < block->block->reads.count;
        if (!padded)
            continue;
        PUSH(arena, edit.allocs, padded);
        edit_insert(s, &edit, (is_input ? point_before : point_after)(s, scope, block),
                    pad_copy(s, &padding, region, padded, is_input));
        padded_nest = stmt_replace_buffer(arena, padded_nest, region.buffer, padded);
    }
    edit_replace(s, &edit, nest, padded_nest);

    edit_apply(s, scope, &edit);
    lengthen_axes(s, &padding);
    return NONE;
}
