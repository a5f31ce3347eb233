/* A block's temporaries become allocations in the loops where the validator takes them to live
 * (ir/analysis/lifetime.h). One that may carry a value from an iteration to the next stays outside
 * that loop, and a parallel loop that it then spans runs in order. */
#include "passes/lower/passes.h"

#include "ir/analysis/lifetime.h"
#include "passes/validate/validate.h"

typedef struct {
    Rewriter base;
    Map homes;    /* buffer -> loop */
    Map ordered;  /* loops */
    Map tenants;  /* loop -> Stmts, its allocations */
    Map paddings; /* buffer -> Attr */
} Placement;

static void note_paddings(Placement *p, const Stmt *block)
{
    Arena *arena = p->base.arena;
    const Attr *rows = attrs_find(block->annotations, ANNOTATION_ALIGN);
    for (int i = 0; rows && rows->kind == ATTR_ARRAY && i < rows->array.count; i++) {
        const Attr *row = rows->array.items[i];
        int64_t output;
        if (row->kind != ATTR_ARRAY || row->array.count != 4 ||
            !attr_as_int(row->array.items[0], &output) || output < 0 ||
            output >= block->block->writes.count)
            continue;
        const Buffer *buffer = block->block->writes.items[output].buffer;
        const Attr *old = map_get(&p->paddings, buffer);
        AttrArray all = old ? old->array : (AttrArray){0};
        PUSH(arena, all, attr_array(arena, SLICE(AttrArray, row->array, 1, 4)));
        map_put(arena, &p->paddings, buffer, attr_array(arena, all));
    }
}

/* Maps each loop of `block` to the innermost that runs at once and is it or holds it; or else to
 * the block. */
static Map concurrent_around(Arena *arena, const Stmt *block)
{
    const NodeQuery query = {.kinds = KIND(STMT_FOR) | KIND(STMT_LAUNCH)};
    const Stmts loops = find_stmts(arena, block, query);
    Map around = {0};
    EACH (i, loops) {
        const Stmt *loop = loops.items[i];
        if (!map_get(&around, loop))
            map_put(arena, &around, loop, block);
        if (loop->kind != STMT_FOR ||
            (loop->loop.kind != LOOP_PARALLEL && loop->loop.kind != LOOP_THREAD))
            continue;
        const Stmts within = find_stmts(arena, loop, query);
        EACH (k, within)
            map_put(arena, &around, within.items[k], loop);
    }
    return around;
}

static const Stmt *allocation(const Placement *p, const Buffer *buffer)
{
    Arena *arena = p->base.arena;
    const Attr *padding = map_get(&p->paddings, buffer);
    const Stmt *s = stmt_alloc(arena, buffer);
    return padding ? stmt_with_annotations(arena, s,
                                           attrs_with(arena, (Attrs){0}, ANNOTATION_ALIGN, padding))
                   : s;
}

static const Stmt *place_block(Placement *p, const Stmt *s)
{
    Arena *arena = p->base.arena;
    const Map around = concurrent_around(arena, s);
    Stmts own = {0};
    EACH (i, s->block->allocs) {
        const Buffer *buffer = s->block->allocs.items[i];
        const Stmt *home = map_get(&p->homes, buffer);
        const Stmt *concurrent = home ? map_get(&around, home) : NULL;
        if (!concurrent || stmt_takes_address(home, buffer))
            home = concurrent == s ? NULL : concurrent;
        if (home && !map_get(&p->tenants, home))
            map_put(arena, &p->tenants, home, NEW(arena, Stmts));
        Stmts *list = home ? map_get(&p->tenants, home) : &own;
        PUSH(arena, *list, allocation(p, buffer));
    }
    const Stmt *mapped = stmt_map(&p->base, s);
    Block block = *mapped->block;
    block.allocs = (Buffers){0};
    if (!own.count)
        return stmt_with_block(arena, mapped, block);

    /* The init and the matches must see them too, so they go into an inner block. */
    Block inner = {block.name, .matches = block.matches, .init = block.init, .body = block.body};
    EACH (i, block.axes) {
        Axis axis = block.axes.items[i];
        axis.value = axis.var;
        PUSH(arena, inner.axes, axis);
    }
    PUSH(arena, own, stmt_block(arena, inner));
    block.matches = (Matches){0};
    block.init = NULL;
    block.body = stmt_seq(arena, own);
    return stmt_with_block(arena, mapped, block);
}

static const Stmt *place_stmt(Rewriter *r, const Stmt *s)
{
    Placement *p = (Placement *)r;
    if (s->kind == STMT_BLOCK && s->block->allocs.count)
        return place_block(p, s);
    const Stmts *tenants = map_get(&p->tenants, s);
    const bool is_ordered = map_get(&p->ordered, s);
    s = stmt_map(r, s);
    s = is_ordered ? loop_of_kind(r->arena, s, LOOP_SERIAL) : s;
    if (!tenants)
        return s;
    Stmts parts = *tenants;
    PUSH(r->arena, parts, s->loop.body);
    return stmt_with_body(r->arena, s, stmt_seq(r->arena, parts));
}

static void move_out(Placement *p, Outliving outliving)
{
    const Stmts loops = outliving.loops;
    int depth = outliving.depth;
    while (depth && loops.items[depth - 1]->kind != STMT_FOR)
        depth--;
    map_put(p->base.arena, &p->homes, outliving.buffer, depth ? loops.items[depth - 1] : NULL);
    for (int d = depth; d < loops.count; d++)
        if (loops.items[d]->kind == STMT_FOR && loops.items[d]->loop.kind == LOOP_PARALLEL)
            map_put(p->base.arena, &p->ordered, loops.items[d], loops.items[d]);
}

const Stmt *place_allocations(Lowering *l, const Stmt *body)
{
    Arena *arena = l->arena;
    Placement p = {{arena, .stmt = place_stmt}, .homes = place_buffers(arena, body)};
    const Outlivings outliving = p.homes.count ? find_outliving(arena, &l->func) : (Outlivings){0};
    EACH (i, outliving)
        move_out(&p, outliving.items[i]);
    const Stmts blocks = stmt_blocks(arena, body);
    EACH (i, blocks)
        note_paddings(&p, blocks.items[i]);
    return place_stmt(&p.base, body);
}
