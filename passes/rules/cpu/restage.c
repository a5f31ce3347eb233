/* Kernels as people write them become stages, before any schedule looks at them. */
#include "passes/rules/cpu/plan.h"

#include "ir/allocations.h"
#include "ir/analysis/lifetime.h"
#include "ir/query.h"
#include "passes/schedule/scope.h"

/* A variable becomes a buffer with a cell for each iteration. One that no loop shrinks again may be
 * so many times the largest buffer that there was; or have so many cells, where tiles repay them.
 */
enum { MOST_GROWTH = 4, MOST_CELLS_FOR_TILES = 1 << 22 };

/* Proofs about many nests that are no stages take time that grows faster than their number. */
enum { MOST_BARE_NESTS = 16 };

static Stmts nests_of(Arena *arena, const Func *func)
{
    return find_stmts(arena, func->body, (NodeQuery){KIND(STMT_FOR), .outermost = true});
}

bool has_bare_loops(Arena *arena, const Func *func)
{
    const Stmts nests = nests_of(arena, func);
    EACH (i, nests)
        if (!(nests.items[i]->holds & HAS_BLOCK))
            return true;
    return false;
}

/* What someone has split or moved stays where they put it. */
static bool is_as_written(Schedule *s)
{
    EACH (i, s->state.trace) {
        const Instr *instr = s->state.trace.items[i].instr;
        if (!(instr->flags & INSTR_QUERY) && instr->family != FAMILY_ANNOTATIONS)
            return false;
    }
    const Stmts blocks = stmt_blocks(s->arena, s->state.func->body);
    EACH (i, blocks)
        EACH (j, blocks.items[i]->block->axes)
            if (blocks.items[i]->block->axes.items[j].value->depth > 1)
                return false;
    return true;
}

/* Whether some nest stores to several cells in one iteration, not counting variables. */
static bool has_joint_stores(Arena *arena, const Func *func)
{
    const Stmts nests = nests_of(arena, func);
    EACH (i, nests) {
        const Stmts stores = stmt_stores(arena, nests.items[i]);
        const Expr *first = NULL;
        EACH (k, stores) {
            const Stmt *store = stores.items[k];
            const Expr *cell = expr_load(arena, store->store.buffer, store->store.indices);
            if (!(cell->mentions & mentions_field(0, VAR_BITS)))
                continue;
            if (first && first != cell)
                return true;
            first = cell;
        }
    }
    return false;
}

/* Maps that share a loop load their inputs once, which only the gain of a reduction makes up for.
 */
static bool try_stages(Schedule *s)
{
    const bool is_joint = has_joint_stores(s->arena, s->state.func);
    Value stages;
    if (!sch_try_do(s, I_make_stages, (Values){0}, &stages))
        return false;
    EACH (i, stages.list)
        if (block_of(s, stages.list.items[i])->init)
            return true;
    return !is_joint;
}

/* Such blocks gain little but threads. */
static bool try_blocks(Schedule *s)
{
    Value blocks;
    if (nests_of(s->arena, s->state.func).count > MOST_BARE_NESTS ||
        !sch_try_do(s, I_add_blocks, (Values){0}, &blocks))
        return false;
    EACH (i, blocks.list) {
        const Stmt *block = sch_stmt(s, blocks.list.items[i]);
        if (last_long_axis(block->block, AXIS_SPATIAL) >= 0 &&
            expected_steps(s->arena, sch_loops(s, block).items[0]) >= PARALLEL_WORK)
            return true;
    }
    return false;
}

static void keep_if_proved(Schedule *s, bool (*attempt)(Schedule *))
{
    const ScheduleState before = s->state;
    if (!attempt(s) || !sch_is_proved_since(s, &before))
        sch_restore(s, before);
}

void restage(Schedule *s, const RuleRun *run)
{
    Checkpoint *known = &run->prefix->restaged;
    const Func *from = s->state.func;
    if (known->from == from) {
        sch_restore(s, known->state);
        return;
    }
    if (!is_as_written(s))
        return;
    if (!run->prefix->stages_are_too_large)
        keep_if_proved(s, try_stages);
    if (has_bare_loops(s->arena, s->state.func))
        keep_if_proved(s, try_blocks);
    *known = (Checkpoint){from, sch_checkpoint(s), .stages = {0}};
}

static int64_t expected_cells(const Buffer *buffer)
{
    int64_t cells = 1;
    EACH (i, buffer->shape) {
        const int64_t size = static_size(buffer->shape.items[i]);
        cells = size_product(cells, size == SYMBOLIC ? GUESSED_SIZE : size);
    }
    return cells;
}

static int64_t largest_buffer(Arena *arena, const Func *func)
{
    const Accesses all = footprint_of(arena, (Stmts){0}, func->body, NULL).list;
    int64_t most = 1;
    EACH (i, all)
        most = int_max(most, expected_cells(all.items[i].buffer));
    return most;
}

void require_modest_stages(Plan *p)
{
    Schedule *s = p->s;
    const Checkpoint *known = &p->run->prefix->restaged;
    if (!known->from || !s->state.is_restaged)
        return;
    int64_t limit = size_product(largest_buffer(s->arena, known->from), MOST_GROWTH);
    if (p->products.list.count)
        limit = int_max(limit, MOST_CELLS_FOR_TILES);
    const Map homes = place_buffers(s->arena, s->state.func->body);
    const Buffers allocs = block_allocs(s->arena, sch_root(s)->block);
    EACH (i, allocs)
        if (!map_get(&homes, allocs.items[i]) && expected_cells(allocs.items[i]) > limit &&
            stmt_really_uses(sch_root(s)->block->body, allocs.items[i])) {
            *p->run->prefix = (SharedPrefix){.stages_are_too_large = true};
            refuse(s, NO_NODES, "as a stage of its own, %s would take too much memory",
                   allocs.items[i]->name);
        }
}
