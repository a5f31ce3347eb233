/* Where each loop and block stands now. The tree has no parent links, since its nodes are shared,
 * so a table by id holds them. A change updates it at the cost of the nodes that are new. */
#include "passes/schedule/internal.h"

#include "ir/query.h"
#include "ir/sequence.h"
#include "ir/visit.h"

#include <assert.h>

typedef struct {
    const Stmt *node, *first;
    uint32_t parent;
    uint32_t seen; /* the last update that found it in the new tree */
    bool alive;
    bool shared;   /* that update found it unchanged, with all that it holds */
    bool is_fresh; /* its nodes may stand in a step's working memory */
    const Instr *removed_by;
    Span removed_at;
} Place;

typedef LIST_OF(uint32_t) Ids;

struct NodeTable {
    LIST_OF(Place) by_id;
    Map by_name; /* Ids of the blocks that have ever had the name */
    Ids fresh;
    Stmts gone; /* during an update */
    uint32_t update;
};

static __attribute__((noinline)) void add_places(Schedule *s, uint32_t last)
{
    while ((uint32_t)s->nodes->by_id.count <= last)
        PUSH(s->lasting, s->nodes->by_id, (Place){0});
}

static Place *place_of(Schedule *s, uint32_t id)
{
    if ((uint32_t)s->nodes->by_id.count <= id)
        add_places(s, id);
    return &s->nodes->by_id.items[id];
}

static void note_name(Schedule *s, const Stmt *block)
{
    Ids *ids = map_get_text(&s->nodes->by_name, block->block->name);
    if (!ids)
        map_put_text(s->lasting, &s->nodes->by_name, arena_strdup(s->lasting, block->block->name),
                     ids = NEW(s->lasting, Ids));
    EACH (i, *ids)
        if (ids->items[i] == block->id)
            return;
    PUSH(s->lasting, *ids, block->id);
}

static void set_node(Schedule *s, Place *place, const Stmt *node)
{
    if (s->arena != s->lasting && place->node != node && !place->is_fresh) {
        place->is_fresh = true;
        PUSH(s->lasting, s->nodes->fresh, node->id);
    }
    place->node = node;
}

void node_table_promote(Schedule *s, const Promotion *promotion)
{
    EACH (i, s->nodes->fresh) {
        Place *place = place_of(s, s->nodes->fresh.items[i]);
        place->node = promote_stmt(promotion, place->node);
        place->first = promote_stmt(promotion, place->first);
        place->is_fresh = false;
    }
    TRUNCATE(s->nodes->fresh, 0);
}

typedef struct {
    Visitor base;
    Schedule *s;
    uint32_t parent;
} Update;

static Place *note_place(Schedule *s, const Stmt *node, uint32_t parent)
{
    Place *place = place_of(s, node->id);
    assert(place->seen != s->nodes->update && "an id stands twice in the function");
    if (node->kind == STMT_BLOCK && (!place->node || place->node->block->name != node->block->name))
        note_name(s, node);
    place->shared = place->alive && place->node == node;
    set_node(s, place, node);
    place->first = place->first ? place->first : node;
    place->parent = parent;
    place->seen = s->nodes->update;
    place->alive = true;
    return place;
}

static void enter(Visitor *v, const Stmt *node)
{
    const Update *update = (Update *)v;
    if (!node->id)
        stmt_walk(v, node);
    else if (!note_place(update->s, node, update->parent)->shared)
        stmt_walk(&(Update){{.stmt = enter}, update->s, node->id}.base, node);
}

static void leave(Visitor *v, const Stmt *node)
{
    Schedule *s = ((Update *)v)->s;
    Place *place = place_of(s, node->id);
    if (node->id && place->seen != s->nodes->update) {
        place->alive = false;
        place->removed_by = s->running;
        place->removed_at = s->span;
    } else if (node->id && place->shared) {
        return;
    }
    stmt_walk(v, node);
}

/* Enters what is new, and lists what it stands for. A node that is in both is only looked into. */
static void compare_parts(void *context, const Stmt *old, const Stmt *new)
{
    Update *update = context;
    Schedule *s = update->s;
    if (old && new && old->id && old->id == new->id && old->kind == new->kind &&
        (old->kind != STMT_BLOCK || old->block->init == new->block->init)) {
        note_place(s, new, update->parent);
        seq_compare(s->arena, stmt_body(old), stmt_body(new), compare_parts,
                    &(Update){{.stmt = enter}, s, new->id});
        return;
    }
    visit_stmt(&update->base, new);
    if (old)
        PUSH(s->lasting, s->nodes->gone, old);
}

static void update_places(Schedule *s, const Stmt *old, const Stmt *replacement, uint32_t parent)
{
    s->nodes->update++;
    compare_parts(&(Update){{.stmt = enter}, s, parent}, old, replacement);
    EACH (i, s->nodes->gone)
        leave(&(Update){{.stmt = leave}, s, parent}.base, s->nodes->gone.items[i]);
    TRUNCATE(s->nodes->gone, 0);
}

void sch_set_func(Schedule *s, const Func *func)
{
    if (!s->nodes)
        s->nodes = NEW(s->lasting, struct NodeTable);
    const Stmt *old = s->state.func ? s->state.func->body : NULL;
    if (func->body != old)
        update_places(s, old, func->body, 0);
    s->state.func = func;
}

typedef struct {
    Rewriter base;
    const Stmt *old, *replacement;
} ChildSwap;

static const Stmt *swap_child(Rewriter *r, const Stmt *node)
{
    const ChildSwap *swap = (const ChildSwap *)r;
    return node == swap->old ? swap->replacement : node->id ? node : stmt_map(r, node);
}

static const Stmt *with_child(Arena *arena, const Stmt *parent, const Stmt *old,
                              const Stmt *replacement)
{
    const Stmt *body = stmt_body(parent);
    if (body == old && replacement)
        return stmt_with_body(arena, parent, replacement);
    if (seq_find(body, old) >= 0)
        return stmt_with_body(arena, parent,
                              seq_in_runs(arena, seq_replace(arena, body, old, replacement)));
    return stmt_map(&(ChildSwap){{.arena = arena, .stmt = swap_child}, old, replacement}.base,
                    parent);
}

void sch_replace(Schedule *s, const Stmt *old, const Stmt *replacement)
{
    old = sch_current(s, old);
    assert(old && "the node is not in the function");
    if (old == replacement)
        return;
    uint32_t parent = place_of(s, old->id)->parent;
    update_places(s, old, replacement, parent);
    while (parent) {
        Place *place = place_of(s, parent);
        replacement = with_child(s->arena, place->node, old, replacement);
        assert(replacement && "a loop has lost its body");
        old = place->node;
        set_node(s, place, replacement);
        parent = place->parent;
    }
    const Stmt *body =
        swap_child(&(ChildSwap){{.arena = s->arena, .stmt = swap_child}, old, replacement}.base,
                   s->state.func->body);
    s->state.func = func_with_body(s->arena, s->state.func, body);
}

static const Stmt *alive_node(Schedule *s, uint32_t id)
{
    const Place *place = id < (uint32_t)s->nodes->by_id.count ? &s->nodes->by_id.items[id] : NULL;
    return place && place->alive ? place->node : NULL;
}

const Stmt *sch_current(Schedule *s, const Stmt *node)
{
    return alive_node(s, node->id);
}

const Stmt *sch_parent(Schedule *s, const Stmt *node)
{
    return node->id < (uint32_t)s->nodes->by_id.count
               ? alive_node(s, s->nodes->by_id.items[node->id].parent)
               : NULL;
}

const Stmt *sch_first_version(Schedule *s, const Stmt *node)
{
    return place_of(s, node->id)->first;
}

const Stmt *sch_root(Schedule *s)
{
    const Stmt *body = s->state.func->body;
    if (body->kind != STMT_BLOCK)
        refuse(s, NO_NODES, "the function has no root block, so there is nothing to schedule");
    return body;
}

Stmts sch_blocks_named(Schedule *s, const char *name)
{
    const Ids *ids = map_get_text(&s->nodes->by_name, name);
    Stmts found = {0};
    for (int i = 0; ids && i < ids->count; i++) {
        const Stmt *block = alive_node(s, ids->items[i]);
        if (block && same_text(block->block->name, name))
            PUSH(s->arena, found, block);
    }
    if (found.count < 2)
        return found;

    const Stmts all = stmt_blocks(s->arena, s->state.func->body);
    found = (Stmts){0};
    EACH (i, all)
        if (same_text(all.items[i]->block->name, name))
            PUSH(s->arena, found, all.items[i]);
    return found;
}

Value sch_handle(const Stmt *loop_or_block)
{
    return (Value){.kind = loop_or_block->kind == STMT_BLOCK ? V_BLOCK : V_LOOP,
                   .id = loop_or_block->id};
}

Value sch_handles(Schedule *s, Stmts list)
{
    Values handles = {0};
    EACH (i, list)
        PUSH(s->arena, handles, sch_handle(list.items[i]));
    return LIST_FROM(handles);
}

bool sch_is_alive(Schedule *s, Value handle)
{
    return alive_node(s, handle.id) != NULL;
}

const Stmt *sch_stmt(Schedule *s, Value handle)
{
    if (handle.kind != V_BLOCK && handle.kind != V_LOOP)
        reject(s, "wrong-type", "expected a block or a loop, not %s", value_kind_name(handle.kind));
    if (sch_is_alive(s, handle))
        return alive_node(s, handle.id);
    if (handle.id >= LOOP_ID_INLINE)
        refuse(s, NO_NODES, "the sampled location is '%s', which is not a loop",
               handle.id == LOOP_ID_ROOT ? "root" : "inline");

    const Place *place = place_of(s, handle.id);
    if (!place->node)
        refuse(s, NO_NODES, "the handle belongs to another function");
    const char *where = "";
    if (place->removed_at.source &&
        (place->removed_at.source != s->span.source || place->removed_at.offset != s->span.offset))
        where = arena_printf(s->arena, " at %s:%d", place->removed_at.source->name,
                             span_line(place->removed_at));
    refuse(s, NO_NODES, "%s no longer exists: %s%s removed it", stmt_label(s->arena, place->node),
           place->removed_by ? place->removed_by->name : "an earlier step", where);
}

Stmts sch_stmts(Schedule *s, Value list)
{
    Stmts nodes = {0};
    EACH (i, list.list)
        PUSH(s->arena, nodes, sch_stmt(s, list.list.items[i]));
    return nodes;
}
