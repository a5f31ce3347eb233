/* One walk narrows each buffer's list of loops to those that are around all its uses. Another finds
 * its first and last use among the statements there. */
#include "ir/analysis/lifetime.h"

#include "ir/query.h"
#include "ir/visit.h"

typedef struct {
    const Buffer *buffer;
    int declared; /* the number of loops around its block */
    Stmts loops;
    bool is_used;
} Temporary;

typedef struct {
    Visitor base;
    Arena *arena;
    Stmts loops;
    Map by_buffer;
    LIST_OF(Temporary *) temporaries;
} Placer;

static void use(Placer *p, const Buffer *buffer, int depth)
{
    Temporary *t = map_get(&p->by_buffer, buffer);
    if (!t)
        return;
    int common = t->is_used ? 0 : depth;
    while (common < depth && common < t->loops.count &&
           t->loops.items[common] == p->loops.items[common])
        common++;
    t->loops = SLICE(Stmts, p->loops, 0, (int)int_max(common, t->declared));
    t->is_used = true;
}

static void place_expr(Visitor *v, const Expr *e)
{
    Placer *p = (Placer *)v;
    if (e->kind == EXPR_LOAD || e->kind == EXPR_DATA)
        use(p, e->buffer, p->loops.count);
    if (e->holds & (HAS_LOAD | HAS_DATA))
        expr_walk(v, e);
}

static bool region_uses(Region region, const Expr *var)
{
    EACH (i, region.ranges)
        if (expr_uses(region.ranges.items[i].min, var))
            return true;
    return false;
}

/* Along an axis that is not spatial, a block's outputs carry values from one instance to the next.
 * Along a scan or an opaque axis, so may the inputs that it indexes. */
static void keep_across(Placer *p, const Block *block, const Axis *axis)
{
    int depth = 0;
    while (depth < p->loops.count && !expr_uses(axis->value, p->loops.items[depth]->loop.var))
        depth++;
    EACH (i, block->writes)
        use(p, block->writes.items[i].buffer, depth);
    EACH (i, block->reads)
        if (axis->kind != AXIS_REDUCE && region_uses(block->reads.items[i], axis->var))
            use(p, block->reads.items[i].buffer, depth);
}

static void enter_block(Placer *p, const Block *block)
{
    EACH (i, block->allocs) {
        const Temporary fields = {block->allocs.items[i], .declared = p->loops.count};
        PUSH(p->arena, p->temporaries, arena_copy(p->arena, &fields, sizeof fields));
        map_put(p->arena, &p->by_buffer, fields.buffer, LAST(p->temporaries));
        if (fields.buffer->data) {
            use(p, fields.buffer, 0);
            place_expr(&p->base, fields.buffer->data);
        }
    }
    EACH (i, block->matches)
        use(p, block->matches.items[i].source.buffer, p->loops.count);
    EACH (i, block->axes)
        if (block->axes.items[i].kind != AXIS_SPATIAL)
            keep_across(p, block, &block->axes.items[i]);
}

static void place_stmt(Visitor *v, const Stmt *s)
{
    Placer *p = (Placer *)v;
    const Stmts outer = p->loops;
    if (s->kind == STMT_FOR || s->kind == STMT_LAUNCH) {
        place_expr(v, s->loop.min);
        place_expr(v, s->loop.extent);
        PUSH(p->arena, p->loops, s);
    } else if (s->kind == STMT_BLOCK) {
        enter_block(p, s->block);
    } else if (s->kind == STMT_STORE) {
        use(p, s->store.buffer, p->loops.count);
    }
    stmt_walk(v, s);
    p->loops = outer;
}

Map place_buffers(Arena *arena, const Stmt *body)
{
    Placer p = {.base = {place_stmt, place_expr}, .arena = arena};
    place_stmt(&p.base, body);
    Map places = {0};
    EACH (i, p.temporaries) {
        const Temporary *t = p.temporaries.items[i];
        /* A kernel cannot allocate global memory. */
        int depth = t->loops.count;
        for (int d = depth - 1; d >= t->declared && scope_is_global(t->buffer->scope); d--)
            depth = stmt_thread_axis(t->loops.items[d]) ? d : depth;
        if (depth)
            map_put(arena, &places, t->buffer, t->loops.items[depth - 1]);
    }
    return places;
}

typedef struct {
    Visitor base;
    Map lifespans;
    Mentions wanted;
    Lifespan now, whole;
} LifespanSearch;

static void extend_life(LifespanSearch *search, const Buffer *buffer)
{
    Lifespan *life = map_get(&search->lifespans, buffer);
    if (life)
        *life = (Lifespan){(int)int_min(life->first, search->now.first),
                           (int)int_max(life->last, search->now.last)};
}

static void extend_by_expr(Visitor *v, const Expr *e)
{
    LifespanSearch *search = (LifespanSearch *)v;
    if (!(e->mentions & search->wanted))
        return;
    if (e->kind == EXPR_LOAD || e->kind == EXPR_DATA)
        extend_life(search, e->buffer);
    expr_walk(v, e);
}

static void extend_by_stmt(Visitor *v, const Stmt *s)
{
    LifespanSearch *search = (LifespanSearch *)v;
    const Lifespan now = search->now;
    if (!(s->mentions & search->wanted))
        return;
    if (s->kind == STMT_DECL || (s->kind == STMT_BIND && s->bind.var->dtype.code == TYPE_HANDLE))
        search->now = search->whole;
    if (s->kind == STMT_STORE)
        extend_life(search, s->store.buffer);
    for (int i = 0; s->kind == STMT_BLOCK && i < s->block->matches.count; i++)
        extend_life(search, s->block->matches.items[i].source.buffer);
    stmt_walk_mentioning(v, s, &search->wanted);
    search->now = now;
}

Lifespan *find_lifespans(Arena *arena, Stmts parts, Buffers buffers)
{
    Lifespan *lifespans = NEW_ARRAY(arena, Lifespan, buffers.count);
    LifespanSearch search = {{extend_by_stmt, extend_by_expr}, .whole = {0, parts.count - 1}};
    EACH (i, buffers) {
        lifespans[i] = (Lifespan){parts.count, -1};
        map_put(arena, &search.lifespans, buffers.items[i], &lifespans[i]);
        search.wanted |= buffers.items[i]->mention;
    }
    EACH (i, parts) {
        search.now = (Lifespan){i, i};
        extend_by_stmt(&search.base, parts.items[i]);
    }
    return lifespans;
}

bool iterations_share(const Stmt *loop, const Buffer *buffer)
{
    const ThreadAxis axis = stmt_thread_axis(loop);
    if (scope_is_shared(buffer->scope))
        return is_thread_axis(axis) || is_virtual_axis(axis);
    return buffer->scope.kind == SCOPE_WARP && axis == THREAD_X;
}
