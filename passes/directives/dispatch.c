/* Chooses the instruction for a step of Halide's, from its arguments and the block's annotations.
 */
#include "passes/directives/dispatch.h"

#include "ir/query.h"
#include "passes/directives/common.h"
#include "passes/directives/compute_with.h"
#include "passes/directives/fold_storage.h"
#include "passes/directives/split_tail.h"
#include "passes/rewrite/nest.h"
#include "targets/target.h"

static bool is_word(Value value, const char *word)
{
    return value.kind == V_STRING && same_text(value.string, word);
}

static Value argument(Values args, int index)
{
    return index < args.count ? args.items[index] : (Value){0};
}

/* The step, on the partial results that rfactor makes for a reduce loop. */
static Value on_partial_results(Schedule *s, InstrId id, Value loop, const Stmt *block)
{
    const int depth = stmts_find(sch_loops(s, block), sch_stmt(s, loop));
    const Value partial = DO(s, rfactor, loop, INT(id == I_parallel ? 0 : -1));
    return sch_do(s, id, VALUES(DO(s, get_loops, partial).list.items[depth]));
}

static Value make_concurrent(Schedule *s, InstrId id, Values args)
{
    const Value handle = args.items[0];
    const Stmt *loop = sch_stmt(s, handle);
    const Stmts children = stmt_child_blocks(s->arena, loop);
    EACH (i, children)
        require_unpinned(s, children.items[i]);
    EACH (i, children)
        if (id != I_bind && attrs_find(children.items[i]->annotations, ANNOTATION_ATOMIC) &&
            !is_atomic_scatter(s, children.items[i]) &&
            binds_axis_kind(children.items[i]->block, loop->loop.var, AXIS_REDUCE))
            return on_partial_results(s, id, handle, children.items[i]);
    bool allows_races = false, has_init = false;
    const Stmts blocks = stmt_blocks(s->arena, loop);
    EACH (i, blocks)
        if (attrs_find(blocks.items[i]->annotations, ANNOTATION_RACES) ||
            is_atomic_scatter(s, blocks.items[i])) {
            allows_races = true;
            has_init |= blocks.items[i]->block->init != NULL;
        }
    if (!allows_races)
        return sch_do(s, id, args);
    /* Nothing is waived for a reduction, but its spatial loops need no waiver. */
    if (has_init && sch_try_do(s, id, args, NULL))
        return NONE;
    return DO(s, force_loop, handle, id == I_bind ? argument(args, 1) : STR(instrs[id].name));
}

static bool runs_concurrently(InstrId id)
{
    return id == I_parallel || id == I_vectorize || id == I_bind;
}

static bool inlines_or_caches(InstrId id)
{
    static const InstrId steps[] = {
        I_compute_inline, I_reverse_compute_inline, I_cache_read,          I_cache_write,
        I_cache_inplace,  I_reindex_cache_read,     I_reindex_cache_write, I_wrap};
    for (int i = 0; i < COUNT_OF(steps); i++)
        if (steps[i] == id)
            return true;
    return false;
}

/* A pinned block keeps values from earlier iterations, which the declared regions that these steps
 * go by cannot show. */
static void require_no_pin_beside(Schedule *s, Value block)
{
    const Stmt *node = block.kind == V_BLOCK ? sch_stmt(s, block) : NULL;
    const Stmts blocks =
        stmt_child_blocks(s->arena, node && sch_parent(s, node) ? sch_scope(s, node) : sch_root(s));
    EACH (i, blocks)
        require_unpinned(s, blocks.items[i]);
}

static Value route(Schedule *s, InstrId id, Values args)
{
    const Value first = argument(args, 0), level = argument(args, 1);
    if (id == I_compute_at && is_word(level, "root"))
        return DO(s, compute_root, first);
    if (id == I_compute_at && is_word(level, "inline"))
        return route(s, I_compute_inline, VALUES(first));
    if (id == I_store_at && is_word(level, "root"))
        return DO(s, store_at, first, NONE);
    if ((is_word(level, "inline") || is_word(level, "root")) && instrs[id].params[1].types & V_LOOP)
        refuse(s, NO_NODES, "the level must be a loop%s, not '%s'",
               id == I_store_at ? " or root" : "", level.string);

    if ((id == I_compute_at || id == I_reverse_compute_at) && first.kind == V_BLOCK)
        require_no_ring_used(s, sch_stmt(s, first));
    if (inlines_or_caches(id))
        require_no_pin_beside(s, first);
    if (runs_concurrently(id) && first.kind == V_LOOP)
        return make_concurrent(s, id, args);
    if (id == I_compute_with && first.kind == V_BLOCK && level.kind == V_LOOP &&
        merge_equal_nests(s, first, level, argument(args, 2)))
        return NONE;
    return sch_do(s, id, args);
}

Value directive_do(Schedule *s, InstrId id, Values args, const char *tail)
{
    const Instr *outer = s->running;
    s->running = &instrs[id];
    const Value result = tail ? split_with_tail(s, args, tail) : route(s, id, args);
    s->running = outer;
    return result;
}

bool is_routed_in_traces(InstrId id, Values args)
{
    return runs_concurrently(id) || id == I_compute_at || id == I_reverse_compute_at ||
           id == I_compute_with || id == I_wrap ||
           (instrs[id].params[1].types & V_LOOP && argument(args, 1).kind == V_STRING);
}

void require_target_for(Schedule *s, InstrId id)
{
    if ((id == I_prefetch || id == I_prefetch_over) && s->target && s->target->kind != TARGET_LLVM)
        refuse(s, NO_NODES, "prefetch needs an LLVM target, not %s", s->target->kind_name);
}
