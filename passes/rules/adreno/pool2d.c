/* adreno.Pool2D: a thread for each pack of channels of each output pixel, accumulated in registers.
 */
#include "passes/rules/adreno/texture.h"

enum { LANE_LOOP = 4 };

static bool is_pooling(const Block *block)
{
    return same_text(block->name, "pool_max") || same_text(block->name, "adaptive_pool_sum");
}

/* Thread blocks that divide the loops evenly, so that no vector needs a guard. */
static void spread_evenly(Schedule *s, Values loops)
{
    const Value packs = fuse_loops(s, loops);
    spread_over_grid(s, packs, INT(power_of_two_dividing(loop_size(s, packs), ADRENO_THREADS)));
}

static void schedule_padding(Schedule *s, Value block)
{
    const Values loops = loops_from(s, block, 0);
    DO(s, vectorize, LAST(loops));
    spread_evenly(s, SLICE(Values, loops, 0, loops.count - 1));
}

static void schedule_pooling(Schedule *s, Value block)
{
    const Values loops = loops_of(s, block);
    DO(s, reverse_compute_at, DO(s, cache_write, block, INT(0), SCOPE(SCOPE_LOCAL)),
       loops.items[LANE_LOOP]);
    spread_evenly(s, SLICE(Values, loops, 0, LANE_LOOP));
    DO(s, vectorize, loops.items[LANE_LOOP]);
}

static void require_pooling(Schedule *s, Values blocks)
{
    bool found = false;
    EACH (i, blocks) {
        const Stmt *node = sch_stmt(s, blocks.items[i]);
        if (!is_pooling(node->block))
            continue;
        if (!same_text(stage_kinds(s, blocks.items[i]), "SSSSSRR"))
            refuse(s, NODES(node),
                   "{0} does not have five spatial axes followed by two reduce axes");
        found = true;
    }
    if (!found)
        refuse(s, NO_NODES, "no block is named pool_max or adaptive_pool_sum");
}

void rule_adreno_pool2d(Schedule *s, const RuleRun *run)
{
    (void)run;
    const Values blocks = top_blocks(s);
    require_pooling(s, blocks);
    InstrId inlining = I_compute_inline;
    EACH (i, blocks) {
        const Value block = blocks.items[i];
        if (same_text(block_of(s, block)->name, "pad_temp")) {
            schedule_padding(s, block);
        } else if (is_pooling(block_of(s, block))) {
            schedule_pooling(s, block);
            inlining = I_reverse_compute_inline;
        } else if (inlining == I_compute_inline || !follows_reduction(s, block)) {
            sch_try_do(s, inlining, VALUES(block), NULL);
        }
    }
    warn_of_host_nests(s);
}
