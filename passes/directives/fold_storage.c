/* fold_storage: an axis of a buffer becomes a ring that holds only the live window. */
#include "passes/directives/fold_storage.h"

#include "ir/query.h"
#include "ir/subst.h"
#include "passes/directives/common.h"
#include "passes/rewrite/remap.h"

enum { OPEN_EXTENT = 1 << 30 };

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
    /* A fused loop also jumps back, so its first step tells; an upsampling starts by standing
     * still. */
    Analyzer *an = sch_analyzer_at(s, window->level);
    const Expr *any = step_along(sch_analyzer(s), start, loop->loop.var);
    const Expr *first = simplify(an, expr_subst_var(s->arena, any, loop->loop.var, loop->loop.min));
    const Bounds step = const_bounds(an, expr_is_int(first, 0) ? any : first);
    if (forward ? step.max <= 0 && step.min < 0 : step.min >= 0 && step.max > 0)
        refuse(s, NODES(window->block, loop),
               "the window of {0} %s along axis %d as {1} advances; fold it with 'forward: %s'",
               forward ? "falls" : "rises", dim, forward ? "false" : "true");
}

/* `mapped` is the scope, with the accesses already made for the new extent. */
static void resize_axis(Schedule *s, const Stmt *mapped, const Buffer *buffer, int dim,
                        const Expr *extent)
{
    const Buffer *resized = buffer_with_extent(s->arena, buffer, dim, extent);
    sch_claim(s, buffer, resized);
    sch_replace(s, sch_current(s, mapped), stmt_replace_buffer(s->arena, mapped, buffer, resized));
}

static void fold_axis(Schedule *s, Ring ring, bool forward)
{
    Arena *arena = s->arena;
    const Stmt *block = sch_current(s, ring.writer);
    const Buffer *buffer = stored_output(s, block);
    const Fold fold = {sch_analyzer(s), ring.dim, ring.size,
                       forward ? NULL
                               : expr_op_int(arena, OP_SUB, buffer->shape.items[ring.dim], 1)};
    const Window window = window_of(s, block, buffer);
    require_direction(s, &window, ring.dim, forward);

    ScopeEdit edit = {0};
    EACH (i, window.users) {
        const User user = window.users.items[i];
        if (user.stmt->kind == STMT_BLOCK && !user.writes)
            edit_replace(s, &edit, user.stmt, declare_whole_ring(arena, user.stmt, buffer, &fold));
    }
    const Stmt *scope = edit_apply(s, window.scope, &edit);
    resize_axis(s, stmt_map_accesses(arena, scope, buffer, fold_ranges, &fold), buffer, ring.dim,
                ring.size);
}

static int dims_using(Region region, const Expr *var)
{
    int count = 0;
    EACH (d, region.ranges)
        count += expr_uses(region.ranges.items[d].min, var);
    return count;
}

/* A tiled layout has `v % size` too, but beside a `v // size` that tells the laps apart. */
static bool is_ring(const Block *block, Region region, int dim)
{
    const Expr *index = region.ranges.items[dim].min;
    if (!index_wraps(index, region.buffer->shape.items[dim]))
        return false;
    EACH (i, block->axes)
        if (expr_uses(index, block->axes.items[i].var) &&
            dims_using(region, block->axes.items[i].var) == 1)
            return true;
    return false;
}

static Rings rings_written(Schedule *s, const Stmt *block)
{
    Rings rings = {0};
    const Regions writes = block->block->writes;
    EACH (i, writes) {
        const Region region = writes.items[i];
        EACH (d, region.ranges)
            if (is_ring(block->block, region, d) && !func_has_param(s->state.func, region.buffer))
                PUSH(s->arena, rings, (Ring){block, d, region.buffer->shape.items[d]});
    }
    return rings;
}

/* A ring of one cell has the index 0, so the axis that it stands for is in no index. */
static bool writes_a_ring_of_one(Schedule *s, const Block *block)
{
    if (block->writes.count != 1 || block->body->kind != STMT_STORE)
        return false;
    const Region region =
        region_point(s->arena, block->body->store.buffer, block->body->store.indices);
    bool has_unit_dim = false, has_lost_axis = false;
    EACH (d, region.ranges)
        has_unit_dim |= expr_is_int(region.buffer->shape.items[d], 1);
    EACH (i, block->axes) {
        const Axis axis = block->axes.items[i];
        has_lost_axis |= axis.kind == AXIS_SPATIAL && !expr_is_int(axis.domain.extent, 1) &&
                         !dims_using(region, axis.var) && stmt_uses(block->body, axis.var);
    }
    return has_unit_dim && has_lost_axis && !func_has_param(s->state.func, region.buffer);
}

bool writes_a_ring(Schedule *s, const Stmt *block)
{
    return rings_written(s, block).count || writes_a_ring_of_one(s, block->block);
}

void require_no_ring_used(Schedule *s, const Stmt *block)
{
    Stmts writers = sch_producers(s, block);
    PUSH(s->arena, writers, block);
    EACH (i, writers)
        if (writes_a_ring(s, writers.items[i]))
            refuse_unsafe(s, NODES(writers.items[i]),
                          "the buffer of {0} is folded for the loops that it has now; take this "
                          "step before fold_storage");
}

typedef struct {
    Ring ring;
    Range whole;
} Checkpoint;

static Ranges open_ranges(Ranges ranges, const void *context)
{
    const Checkpoint *opening = context;
    Range *range = &ranges.items[opening->ring.dim];
    if (!expr_is_int(range->extent, 1))
        *range = opening->whole;
    else if (index_wraps(range->min, opening->ring.size))
        range->min = range->min->a;
    return ranges;
}

/* The rings of one buffer. */
static void open_buffer(Schedule *s, void *context)
{
    const Rings *rings = context;
    const Stmt *writer = rings->items[0].writer;
    const ScheduleState before = s->state;
    EACH (i, *rings) {
        const Ring ring = rings->items[i];
        const Stmt *block = sch_current(s, writer);
        const Buffer *buffer = stored_output(s, block);
        const Checkpoint opening = {
            ring, range_from_zero(s->arena, expr_int(s->arena, ring.size->dtype, OPEN_EXTENT))};
        const Stmt *scope = window_of(s, block, buffer).scope;
        resize_axis(s, stmt_map_accesses(s->arena, scope, buffer, open_ranges, &opening), buffer,
                    ring.dim, opening.whole.extent);
    }
    if (!sch_is_proved_since(s, &before))
        refuse(s, NODES(writer), "the readers of {0} count on its ring wrapping around");
}

Rings rings_open(Schedule *s, Stmts blocks)
{
    Rings opened = {0};
    EACH (i, blocks) {
        Rings rings = rings_written(s, sch_current(s, blocks.items[i]));
        if (rings.count && sch_try(s, open_buffer, &rings))
            PUSH_ALL(s->arena, opened, rings);
    }
    return opened;
}

/* The index of a backward ring already counts from the end. */
void rings_close(Schedule *s, Rings rings)
{
    EACH (i, rings)
        fold_axis(s, rings.items[i], true);
}

static Ring *ring_along(Rings rings, int dim)
{
    EACH (i, rings)
        if (rings.items[i].dim == dim)
            return &rings.items[i];
    return NULL;
}

Value prim_fold_storage(Schedule *s, Value *arg)
{
    const Stmt *block = sch_stmt(s, arg[0]);
    const Buffer *buffer = stored_output(s, block);
    const int dim = buffer_axis(s, buffer, arg[1].integer);
    require_positive(s, "factor", arg[2].integer);
    const Ring ring = {block, dim,
                       fitting_int(s, "factor", arg[2].integer, buffer->shape.items[dim])};
    const Ring *old = ring_along(rings_written(s, block), dim);
    if (old && old->size == ring.size)
        return NONE;

    const Rings rings = old ? rings_open(s, STMTS(block)) : (Rings){0};
    if (rings.count)
        *ring_along(rings, dim) = ring;
    else
        fold_axis(s, ring, arg[3].integer);
    rings_close(s, rings);
    return NONE;
}
