/* Faults of TVM 0.27's lowering that valid output of the steps can bring out. Whether
 * one strikes depends on every later step, so they are looked for once, at the end. */
#include "passes/directives/tvm_workarounds.h"

#include "ir/query.h"
#include "ir/subst.h"
#include "passes/directives/fold_storage.h"
#include "passes/rewrite/edit.h"
#include "passes/rewrite/remap.h"

/* A read of the input outside the store keeps TVM from computing it in place. */
static void keep_repeats_out_of_place(Schedule *s)
{
    static const Comments reason = {.beside = "# keeps TVM from computing this in place"};
    Arena *arena = s->arena;
    const Stmt *body = s->state.func->body;
    const Stmts stores = stores_repeated_in_place(arena, s->state.func);
    EACH (i, stores) {
        const Stmt *store = stores.items[i];
        const Stmt *read = stmt_new(
            arena, (Stmt){.kind = STMT_EVALUATE, .comments = &reason, .value = store->store.value});
        body = stmt_replace(arena, body, store, stmt_seq(arena, STMTS(store, read)));
    }
    if (body != s->state.func->body)
        sch_set_func(s, func_with_body(arena, s->state.func, body));
}

/* TVM shrinks a buffer to the cells that are accessed, but finds none for an index `e % size` in
 * which e falls as a loop runs. It does take a region as written if the block says so. */

/* Whether an index into the ring falls, and none that rises goes all the way around. */
static bool is_misjudged(Arena *arena, Accesses accesses, int dim)
{
    const Expr *size = accesses.items[0].buffer->shape.items[dim];
    const int depth = allocation_depth(&accesses.items[0], accesses);
    bool any_falls = false;
    EACH (i, accesses) {
        const Access *access = &accesses.items[i];
        if (!index_wraps(access->indices.items[dim], size))
            continue;
        Analyzer *an = access_analyzer(arena, access);
        bool falls = false, goes_around = false;
        for (int k = depth; k < access->domain.count; k++) {
            const VarRange loop = access->domain.items[k];
            const Expr *step = step_along(an, access->indices.items[dim]->a, loop.var);
            falls |= const_bounds(an, step).min < 0;
            goes_around |=
                expr_is_int(step, 1) && can_prove(an, expr_ge(arena, loop.range.extent, size));
        }
        if (goes_around && !falls)
            return false;
        any_falls |= falls;
    }
    return any_falls;
}

/* The reader says so; but an opaque axis in a region is what keeps a rolling buffer from one
 * iteration to the next, so if only the reader has one, the writer does. */
static void insist_on_whole_ring(Schedule *s, Accesses accesses, int dim)
{
    const Access *first = &accesses.items[0];
    const Buffer *buffer = first->buffer;
    const Stmt *reader = LAST(accesses).block ? sch_current(s, LAST(accesses).block) : NULL;
    const Stmt *writer = first->block && first->is_write ? sch_current(s, first->block) : NULL;
    const bool is_write =
        reader && writer && reader->holds & HAS_OPAQUE_AXIS && !(writer->holds & HAS_OPAQUE_AXIS);
    const Stmt *user = is_write ? writer : reader;
    if (!user)
        return;
    Block block = *user->block;
    Regions *regions = is_write ? &block.writes : &block.reads;
    const int index = regions_find(*regions, buffer);
    if (index < 0)
        return;
    UNSHARE(s->arena, *regions);
    Region *region = &regions->items[index];
    UNSHARE(s->arena, region->ranges);
    region->ranges.items[dim] = range_from_zero(s->arena, buffer->shape.items[dim]);
    sch_replace(s, user,
                stmt_with_annotations(s->arena, stmt_with_block(s->arena, user, block),
                                      with_explicit_region(s, user, is_write, index)));
}

/* Where e adds an outer loop to a quotient of an inner one, as under fused loops, the bounds that
 * TVM finds for `e % size` still mention the inner loop, and the build fails. It does not try its
 * exact analysis on `T.max(e, 0) % size`, and simplifies the T.max away afterwards. */

static bool leaks_a_loop(Arena *arena, Accesses accesses, int dim)
{
    const int depth = allocation_depth(&accesses.items[0], accesses);
    bool leaks = false;
    EACH (i, accesses) {
        Access open = accesses.items[i];
        if (!index_wraps(open.indices.items[dim], open.buffer->shape.items[dim]))
            continue;
        UNSHARE(arena, open.indices);
        const Expr *index = open.indices.items[dim] = open.indices.items[dim]->a;
        if (may_be_negative(arena, &open, dim))
            return false;
        if (!expr_uses_domain(index, SLICE(Domain, open.domain, 0, depth)))
            continue;
        Analyzer *an = access_analyzer(arena, &open);
        for (int k = depth; k < open.domain.count; k++)
            leaks |= step_along(an, index, open.domain.items[k].var)->kind != EXPR_INT;
    }
    return leaks;
}

typedef struct {
    Arena *arena;
    const Buffer *buffer;
    int dim;
} RingAxis;

static Ranges hide_from_analysis(Ranges ranges, const void *context)
{
    const RingAxis *ring = context;
    const Expr **index = &ranges.items[ring->dim].min;
    if (index_wraps(*index, ring->buffer->shape.items[ring->dim]))
        *index = expr_floormod(ring->arena, expr_op_int(ring->arena, OP_MAX, (*index)->a, 0),
                               (*index)->b);
    return ranges;
}

static void keep_rings_whole(Schedule *s, Accesses all)
{
    Map by_buffer = {0};
    EACH (i, all) {
        const Buffer *buffer = all.items[i].buffer;
        if (!map_get(&by_buffer, buffer))
            map_put(s->arena, &by_buffer, buffer, NEW(s->arena, Accesses));
        Accesses *own = map_get(&by_buffer, buffer);
        PUSH(s->arena, *own, all.items[i]);
    }
    const Buffers written = accesses_written(s->arena, all);
    EACH (i, written) {
        const Buffer *buffer = written.items[i];
        if (func_has_param(s->state.func, buffer))
            continue;
        const Accesses accesses = *(Accesses *)map_get(&by_buffer, buffer);
        EACH (d, buffer->shape)
            if (leaks_a_loop(s->arena, accesses, d))
                sch_replace(s, sch_root(s),
                            stmt_map_accesses(s->arena, sch_root(s), buffer, hide_from_analysis,
                                              &(RingAxis){s->arena, buffer, d}));
            else if (is_misjudged(s->arena, accesses, d))
                insist_on_whole_ring(s, accesses, d);
    }
}

/* A second condition, which always holds, keeps TVM from dropping the first. */
static void keep_guards_of_results(Schedule *s)
{
    Arena *arena = s->arena;
    const Stmts blocks = stmt_blocks(arena, s->state.func->body);
    EACH (i, blocks) {
        if (!blocks.items[i]->block->init || blocks.items[i]->block->predicate->kind == EXPR_INT)
            continue;
        const Stmt *node = sch_current(s, blocks.items[i]);
        Block block = *node->block;
        const Stmt *threads = threads_that_drop_guard(&block, sch_loops(s, node));
        if (!threads)
            continue;
        const Loop *loop = &threads->loop;
        block.predicate = expr_binary(
            arena, OP_AND, block.predicate,
            expr_binary(arena, OP_LT, loop->var, expr_add(arena, loop->min, loop->extent)));
        sch_replace(s, node, stmt_with_block(arena, node, block));
    }
}

void protect_from_lowering(Schedule *s)
{
    if (s->state.trace.count)
        keep_guards_of_results(s);
    if (!s->state.has_own_step)
        return;
    const Accesses all = footprint_of(s->arena, (Stmts){0}, s->state.func->body, NULL).list;
    keep_repeats_out_of_place(s);
    keep_rings_whole(s, all);
}
