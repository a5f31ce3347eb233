/* Gives each temporary a memory that can hold it where it is allocated.
 *
 * On the host that is global memory. But a shared or local buffer of which each kernel writes its
 * own contents moves into those kernels. Within a kernel, global memory cannot be allocated: such a
 * buffer becomes shared if it stands outside the threads, and else local. */
#include "passes/lower/gpu/gpu.h"

typedef struct {
    const Stmt *allocation;
    int loops; /* of the host, around the allocation */
    Stmts kernels;
    bool outlives_kernels;
} Temporary;

typedef struct {
    Visitor base;
    Lowering *l;
    Map by_buffer;
    LIST_OF(Temporary *) temporaries; /* those on the host that are not global */
    Map renewed;                      /* buffer -> the same in another scope */
    const Stmt *kernel;
    int loops;
    AxisSet open;
} Census;

static void move_to(Census *c, const Buffer *buffer, ScopeKind kind)
{
    Buffer fields = *buffer;
    fields.scope = (StorageScope){.kind = kind};
    map_put(c->l->arena, &c->renewed, buffer, buffer_new(c->l->arena, fields));
}

static void note_use(Census *c, const Buffer *buffer)
{
    Temporary *t = map_get(&c->by_buffer, storage_buffer(buffer));
    if (!t || (t->kernels.count && LAST(t->kernels) == c->kernel))
        return;
    /* It may then carry a value to the next launch, as a reduction does. */
    const bool is_relaunched = c->loops > t->loops;
    t->outlives_kernels |=
        !c->kernel || !(stmt_really_writes(c->kernel, buffer) || c->kernel->holds & HAS_EFFECT) ||
        (!binds_threads(c->kernel) && (is_relaunched || t->kernels.count)) ||
        (t->kernels.count && !binds_threads(t->kernels.items[0])) ||
        (is_relaunched && !t->kernels.count && !is_fragment(buffer->scope));
    if (c->kernel)
        PUSH(c->l->arena, t->kernels, c->kernel);
}

static void count_expr(Visitor *v, const Expr *e)
{
    if (e->kind == EXPR_LOAD || e->kind == EXPR_DATA)
        note_use((Census *)v, e->buffer);
    if (e->holds & (HAS_LOAD | HAS_DATA))
        expr_walk(v, e);
}

/* Whether `s` uses the buffer in a loop over one of `axes`. */
static bool is_used_along(Arena *arena, const Stmt *s, const Buffer *buffer, AxisSet axes)
{
    const Stmts loops =
        find_stmts(arena, s, (NodeQuery){KIND(STMT_FOR), .mentions = buffer->mention});
    EACH (i, loops)
        if (axes & AXIS_BIT(loops.items[i]->loop.axis) &&
            loop_is_concurrent(&loops.items[i]->loop) && stmt_uses_buffer(loops.items[i], buffer))
            return true;
    return false;
}

static void note_allocation(Census *c, const Stmt *s)
{
    Arena *arena = c->l->arena;
    const Buffer *buffer = s->buffer;
    const bool is_global = scope_is_global(buffer->scope) || buffer->scope.kind == SCOPE_TEXTURE;
    if (!c->kernel && !is_global) {
        PUSH(arena, c->temporaries,
             arena_copy(arena, &(Temporary){s, .loops = c->loops}, sizeof(Temporary)));
        map_put(arena, &c->by_buffer, buffer, LAST(c->temporaries));
    } else if (c->kernel && is_global) {
        const bool is_common = is_used_along(arena, c->kernel, buffer, ALL_THREADS & ~c->open);
        if (is_common && c->open & ALL_THREADS)
            lowering_fail(c->l, s,
                          "%s is global memory that is allocated in some of a kernel's thread "
                          "loops; make it shared or local",
                          buffer->name);
        move_to(c, buffer, is_common ? SCOPE_SHARED : SCOPE_LOCAL);
    }
}

static void count_stmt(Visitor *v, const Stmt *s)
{
    Census *c = (Census *)v;
    const Census outer = *c;
    if (is_marked(s, ATTR_KERNEL))
        c->kernel = s;
    else if (s->kind == STMT_ALLOC)
        note_allocation(c, s);
    else if (s->kind == STMT_STORE)
        note_use(c, s->store.buffer);
    else if (s->kind == STMT_DECL && s->buffer->data)
        count_expr(v, s->buffer->data);
    for (int i = 0; s->kind == STMT_BLOCK && i < s->block->matches.count; i++)
        note_use(c, s->block->matches.items[i].source.buffer);
    c->loops += !c->kernel && (s->kind == STMT_FOR || s->kind == STMT_WHILE);
    if (is_launch_loop(s) && loop_is_concurrent(&s->loop))
        c->open |= AXIS_BIT(s->loop.axis);
    stmt_walk(v, s);
    c->kernel = outer.kernel;
    c->loops = outer.loops;
    c->open = outer.open;
}

typedef struct {
    Rewriter base;
    Map renewed;
    Map moved;   /* the allocations that leave the host */
    Map tenants; /* kernel -> Stmts, the allocations that it takes in */
} Settler;

static const Buffer *settle_buffer(Rewriter *r, const Buffer *buffer)
{
    Settler *settler = (Settler *)r;
    const Buffer *other = map_get(&settler->renewed, buffer);
    if (other || !buffer->data || !map_get(&settler->renewed, storage_buffer(buffer)))
        return other ? other : buffer;
    Buffer fields = *buffer;
    fields.data = rewrite_expr(r, buffer->data);
    other = buffer_new(r->arena, fields);
    map_put(r->arena, &settler->renewed, buffer, other);
    return other;
}

static const Stmt *settle_stmt(Rewriter *r, const Stmt *s)
{
    const Settler *settler = (const Settler *)r;
    if (map_get(&settler->moved, s))
        return NULL;
    const Stmts *tenants = map_get(&settler->tenants, s);
    s = stmt_map(r, s);
    return tenants
               ? kernel_new(r->arena, s,
                            &(Launch){.body = stmt_seq(r->arena, STMTS(stmt_seq(r->arena, *tenants),
                                                                       s->attr.body))})
               : s;
}

const Stmt *settle_scopes(Lowering *l, const Stmt *body)
{
    Arena *arena = l->arena;
    Census c = {{count_stmt, count_expr}, .l = l};
    count_stmt(&c.base, body);
    Settler settler = {.base = {arena, settle_stmt, NULL, settle_buffer}};
    EACH (i, c.temporaries) {
        const Temporary *t = c.temporaries.items[i];
        const Buffer *buffer = t->allocation->buffer;
        if (t->outlives_kernels && is_fragment(buffer->scope))
            lowering_fail(l, t->allocation, "the fragments of %s cannot outlive a kernel",
                          buffer->name);
        if (t->outlives_kernels) {
            move_to(&c, buffer, SCOPE_GLOBAL);
            continue;
        }
        map_put(arena, &settler.moved, t->allocation, t);
        EACH (k, t->kernels) {
            if (!map_get(&settler.tenants, t->kernels.items[k]))
                map_put(arena, &settler.tenants, t->kernels.items[k], NEW(arena, Stmts));
            Stmts *tenants = map_get(&settler.tenants, t->kernels.items[k]);
            PUSH(arena, *tenants, t->allocation);
        }
    }
    settler.renewed = c.renewed;
    return c.temporaries.count || c.renewed.count ? settle_stmt(&settler.base, body) : body;
}
