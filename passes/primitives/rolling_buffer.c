/* rolling_buffer: each tile of a producer skips what the tile before it made, and the outermost
 * dimension along which tiles overlap becomes a ring as long as one tile. */
#include "ir/analysis/regions.h"
#include "ir/query.h"
#include "ir/subst.h"
#include "ir/visit.h"
#include "passes/rewrite/remap.h"
#include "passes/rewrite/sliding_window.h"

/* How the tile moves in one dimension. */
typedef struct {
    const Stmt *loop; /* NULL if it stands still */
    int64_t overlap;  /* the cells that it is sure to share with the tile before */
} Motion;

/* The tile must start at a constant, or at `i`, `i * a` or `i * a // b` for a loop i. */
static Motion motion_of(Schedule *s, const Window *window, int dim)
{
    const Range range = window->region.ranges.items[dim];
    const Expr *start = range.min;
    if (start->kind == EXPR_INT)
        return (Motion){0};
    int64_t stride = 1, divisor = 1;
    if (expr_is_op(start, OP_FLOORDIV) && start->b->kind == EXPR_INT) {
        divisor = start->b->value;
        start = start->a;
    }
    if (expr_is_op(start, OP_MUL) && start->b->kind == EXPR_INT) {
        stride = start->b->value;
        start = start->a;
    }
    const Stmts loops = sch_loops(s, window->block);
    EACH (i, loops)
        if (loops.items[i]->loop.var == start && stride > 0 && divisor > 0 &&
            range.extent->kind == EXPR_INT)
            return (Motion){loops.items[i], range.extent->value + floor_div(-stride, divisor)};
    refuse(s, NODES(window->block),
           "the tile %s of {0} does not advance by a constant stride of one loop along axis %d",
           region_text(s->arena, window->region), dim);
}

/* The condition under which a cell is new along one dimension. */
static const Expr *is_new(Schedule *s, const Window *window, int dim, Motion motion)
{
    Arena *arena = s->arena;
    Analyzer *an = sch_analyzer(s);
    const Loop *loop = &motion.loop->loop;
    if (loop->step)
        refuse(s, NODES(motion.loop), "{0} moves in steps, which rolling_buffer does not support");
    const Expr *offset = expr_subst_var(arena, window->cell.ranges.items[dim].min, loop->var,
                                        expr_int(arena, loop->var->dtype, 0));
    return expr_or(arena, expr_lt(arena, loop->var, expr_op_int(arena, OP_ADD, loop->min, 1)),
                   simplify(an, expr_op_int(arena, OP_GE, offset, motion.overlap)));
}

typedef struct {
    Arena *arena;
    int dim;
    const Expr *size;
} Ring;

static Ranges wrap_around(Ranges ranges, const void *context)
{
    const Ring *ring = context;
    Range *range = &ranges.items[ring->dim];
    *range = (Range){expr_floormod(ring->arena, range->min, ring->size),
                     expr_min(ring->arena, range->extent, ring->size)};
    return ranges;
}

typedef struct {
    Rewriter base;
    const Buffer *buffer;
    int dim;
} Redeclaration;

/* A range that wraps around is a range no more, so the accesses must say what is touched. */
static Regions wrapped_regions(const Redeclaration *r, Regions declared, Regions real)
{
    const int at = regions_find(real, r->buffer);
    UNSHARE(r->base.arena, declared);
    EACH (i, declared) {
        Region *region = &declared.items[i];
        if (region->buffer == r->buffer && !expr_is_int(region->ranges.items[r->dim].extent, 1))
            *region = at < 0 ? region_whole(r->base.arena, r->buffer) : real.items[at];
    }
    return declared;
}

static const Stmt *redeclare(Rewriter *base, const Stmt *stmt)
{
    const Redeclaration *r = (const Redeclaration *)base;
    if (!mentions_meet(stmt->mentions, r->buffer->mention))
        return stmt;
    stmt = stmt_map(base, stmt);
    if (stmt->kind != STMT_BLOCK)
        return stmt;
    Block block = *stmt->block;
    Regions reads, writes;
    block_infer_regions(base->arena, &block, &reads, &writes);
    block.reads = wrapped_regions(r, block.reads, reads);
    block.writes = wrapped_regions(r, block.writes, writes);
    return stmt_with_block(base->arena, stmt, block);
}

/* The spatial axes that index the ring are no longer independent. Like TVM, this also marks the
 * axis at the ring's position, in any block of the scope. */
static const Stmt *with_opaque_axes(Arena *arena, const Stmt *user, const Buffer *buffer, int dim)
{
    Block block = *user->block;
    Regions regions = block.reads;
    PUSH_ALL(arena, regions, block.writes);
    UNSHARE(arena, block.axes);
    if (dim < block.axes.count && block.axes.items[dim].kind == AXIS_SPATIAL)
        block.axes.items[dim].kind = AXIS_OPAQUE;
    EACH (r, regions)
        EACH (i, block.axes) {
            Axis *axis = &block.axes.items[i];
            if (regions.items[r].buffer == buffer && axis->kind == AXIS_SPATIAL &&
                expr_uses(regions.items[r].ranges.items[dim].min, axis->var))
                axis->kind = AXIS_OPAQUE;
        }
    return stmt_with_block(arena, user, block);
}

Value prim_rolling_buffer(Schedule *s, Value *arg)
{
    Arena *arena = s->arena;
    const Stmt *block = sch_stmt(s, arg[0]);
    const Buffer *buffer =
        block->block->writes.items[sch_region_index(s, block, true, arg[1])].buffer;
    require_not_output_block(s, block);
    Window window = window_of(s, block, buffer);
    require_sole_writer(s, &window);
    if (window.level->kind != STMT_FOR)
        refuse(s, NODES(block), "{0} shares no loop with the readers of %s; use compute_at first",
               buffer->name);
    if (window.users.items[0].stmt != block)
        refuse(s, NODES(block, window.users.items[0].stmt), "{1} reads %s before {0} writes it",
               buffer->name);

    Ring ring = {.arena = arena};
    const Stmt *rolling = NULL;
    Block producer = *block->block;
    EACH (d, window.region.ranges) {
        const Motion motion = motion_of(s, &window, d);
        if (!motion.loop || motion.overlap <= 0)
            continue;
        producer.predicate = expr_and(arena, producer.predicate, is_new(s, &window, d, motion));
        if (!rolling || !sch_encloses(s, rolling, motion.loop)) {
            rolling = motion.loop;
            ring = (Ring){arena, d, window.region.ranges.items[d].extent};
        }
    }
    if (!rolling)
        refuse(s, NODES(block), "the tiles %s of {0} do not overlap, so nothing can roll",
               region_text(arena, window.region));

    ScopeEdit edit = {0};
    const Stmts stages = stmt_child_blocks(arena, window.scope);
    EACH (i, stages) {
        const Stmt *stage = stages.items[i];
        edit_replace(s, &edit, stage,
                     with_opaque_axes(
                         arena, stage == block ? stmt_with_block(arena, block, producer) : stage,
                         buffer, ring.dim));
    }
    const Stmt *scope = edit_apply(s, window.scope, &edit);

    const Buffer *folded = buffer_with_extent(arena, buffer, ring.dim, ring.size);
    sch_claim(s, buffer, folded);
    const Stmt *wrapped = stmt_replace_buffer(
        arena, stmt_map_accesses(arena, scope, buffer, wrap_around, &ring), buffer, folded);
    sch_replace(
        s, scope,
        stmt_map(&(Redeclaration){{arena, .stmt = redeclare}, folded, ring.dim}.base, wrapped));
    return NONE;
}
