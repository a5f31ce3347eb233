/* read_at and write_at: the tile that one iteration of a loop uses, copied by a single block that
 * TVM's lowering spreads over the threads. */
#include "ir/query.h"
#include "ir/subst.h"
#include "passes/rewrite/copy_nest.h"
#include "passes/rewrite/edit.h"

/* The positions of the first and the last part of a loop's body with some use; `last` is -1 if
 * none. */
typedef struct {
    int first, last;
} PartRange;

typedef struct {
    const Stmt *loop;
    const Buffer *buffer;
    bool is_write;
    PartRange reads, writes;
    Intervals spans; /* of the uses that go through the copy */
    Domain threads;  /* the loops around `loop` whose threads share the cache */
} Tile;

static void extend(PartRange *range, int part)
{
    if (range->last < 0)
        range->first = part;
    range->last = part;
}

static void add_regions(Schedule *s, Tile *tile, const Stmt *block, Regions regions)
{
    Analyzer *an = sch_analyzer(s);
    Domain domain = sch_loop_domain(s, block, tile->loop);
    PUSH_ALL(s->arena, domain, tile->threads);
    const Subst bindings = subst_bindings(s->arena, block->block);
    EACH (i, regions) {
        if (regions.items[i].buffer != tile->buffer)
            continue;
        const Ranges ranges = region_subst(s->arena, regions.items[i], &bindings).ranges;
        EACH (d, ranges) {
            const Interval span =
                outside_guards(s, block, interval_relax(an, ranges.items[d], domain));
            if (d == tile->spans.count)
                PUSH(s->arena, tile->spans, span);
            else
                tile->spans.items[d] = interval_union(an, tile->spans.items[d], span);
        }
    }
}

static void survey(Schedule *s, Tile *tile, Stmts parts)
{
    EACH (p, parts) {
        const Stmts blocks = stmt_outer_blocks(s->arena, parts.items[p]);
        EACH (i, blocks) {
            const Block *block = blocks.items[i]->block;
            if (regions_find(block->reads, tile->buffer) >= 0)
                extend(&tile->reads, p);
            if (regions_find(block->writes, tile->buffer) >= 0)
                extend(&tile->writes, p);
            add_regions(s, tile, blocks.items[i], tile->is_write ? block->writes : block->reads);
        }
        if (stmt_really_writes(parts.items[p], tile->buffer))
            extend(&tile->writes, p);
    }
}

static Region tile_region(Schedule *s, const Tile *tile)
{
    Analyzer *an = sch_analyzer(s);
    Region region = region_whole(s->arena, tile->buffer);
    EACH (d, tile->spans)
        region.ranges.items[d] = interval_cover(an, tile->spans.items[d], region.ranges.items[d]);
    return region;
}

/* One axis for each loop that the tile moves with. */
static Axes tile_axes(Schedule *s, const Tile *tile, Region region, Subst *to_axes)
{
    Stmts loops = sch_loops(s, tile->loop);
    PUSH(s->arena, loops, tile->loop);
    Exprs vars = {0};
    EACH (d, region.ranges) {
        expr_collect_vars(s->arena, region.ranges.items[d].min, &vars);
        expr_collect_vars(s->arena, region.ranges.items[d].extent, &vars);
    }
    Axes axes = {0};
    EACH (v, vars)
        EACH (i, loops) {
            const Expr *var = vars.items[v];
            if (loops.items[i]->loop.var != var)
                continue;
            const Expr *axis =
                expr_var(s->arena, text_numbered(s->arena, "v", axes.count), var->dtype);
            PUSH(s->arena, axes, (Axis){axis, AXIS_SPATIAL, loop_range(loops.items[i]), var});
            subst_add(s->arena, to_axes, var, axis);
        }
    return axes;
}

static const Stmt *tile_copy(Schedule *s, const Tile *tile, Region region, const Buffer *cache,
                             const Stmt *original)
{
    Arena *arena = s->arena;
    CopyNest nest = {0};
    Exprs indices = {0};
    EACH (d, region.ranges) {
        const Range range = region.ranges.items[d];
        const Range steps = range_from_zero(arena, range.extent);
        const Expr *var =
            expr_var(arena, text_numbered(arena, "ax", d), narrowest_index_type(steps));
        PUSH(arena, nest.loops, (VarRange){var, steps});
        PUSH(arena, indices, expr_add(arena, range.min, var));
    }
    const Buffer *source = tile->is_write ? cache : tile->buffer;
    const Buffer *target = tile->is_write ? tile->buffer : cache;
    const Stmt *body = stmt_store(arena, target, indices, expr_load(arena, source, indices));
    const Expr *guard =
        copy_bounds_guard(s, &nest, expr_load(arena, tile->buffer, indices), tile->loop, original);
    if (!expr_is_int(guard, 1))
        body = stmt_if(arena, guard, body, NULL);

    Subst to_axes = {0};
    Block block = {.name = cache->name, .axes = tile_axes(s, tile, region, &to_axes)};
    block.body = stmt_subst(arena, nest_loops(arena, nest.loops, body), &to_axes);
    const Ranges ranges = region_subst(arena, region, &to_axes).ranges;
    PUSH(arena, block.reads, (Region){source, ranges});
    PUSH(arena, block.writes, (Region){target, ranges});
    return stmt_with_annotations(
        arena, stmt_block(arena, block),
        attrs_with(arena, (Attrs){0}, "auto_copy", attr_bool(arena, true)));
}

static Value cache_at(Schedule *s, Value *arg, bool is_write)
{
    Arena *arena = s->arena;
    const Stmt *loop = sch_stmt(s, arg[0]), *block = sch_stmt(s, arg[1]);
    const Stmt *scope = require_stage_pipeline(s, loop);
    const StorageScope storage = require_storage_scope(s, arg[3].string);
    const Regions regions = is_write ? block->block->writes : block->block->reads;
    const Buffer *buffer = regions.items[sch_region_index(s, block, is_write, arg[2])].buffer;
    const Stmts parts = stmt_parts(arena, loop->loop.body);
    Tile tile = {loop,
                 buffer,
                 is_write,
                 .reads = {0, -1},
                 .writes = {0, -1},
                 .threads = threads_sharing(s, loop, storage)};
    survey(s, &tile, parts);
    const PartRange served = is_write ? tile.writes : tile.reads;
    if (served.last < 0 || tile.spans.count != buffer->shape.count)
        refuse(s, NODES(loop), "no block under {0} %s %s", is_write ? "writes" : "reads",
               buffer->name);
    if (is_write && tile.reads.last > tile.writes.last)
        refuse(s, NODES(loop), "%s is read under {0} after its last write there", buffer->name);
    if (!is_write && tile.writes.last >= tile.reads.first)
        refuse(s, NODES(loop), "%s is written under {0} after its first read there", buffer->name);

    const Region region = tile_region(s, &tile);
    const Buffer *cache = buffer_in_scope(arena, buffer, storage);
    const Stmt *copy = tile_copy(s, &tile, region, cache, loop->loop.body);
    ScopeEdit edit = {0};
    PUSH(arena, edit.allocs, cache);
    edit_insert(s, &edit,
                (InsertionPoint){loop, loop->loop.body, is_write ? served.last + 1 : served.first},
                copy);
    for (int p = served.first; p <= served.last; p++) {
        const Stmt *part = parts.items[p];
        edit_replace(s, &edit, part, stmt_replace_buffer(arena, part, buffer, cache));
    }

    edit_apply(s, scope, &edit);
    return sch_handle(copy);
}

Value prim_read_at(Schedule *s, Value *arg)
{
    return cache_at(s, arg, false);
}

Value prim_write_at(Schedule *s, Value *arg)
{
    return cache_at(s, arg, true);
}
