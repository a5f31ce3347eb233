/* adreno.Conv2d: a thread block covers a square of pixels. Each thread computes several packs of
 * output channels for its pixel, and loads each pack of input channels once for all of them. */
#include "passes/rules/adreno/texture.h"

enum { PIXELS_A_SIDE = 16, PACKS_A_THREAD = 8, CHANNEL_PACK = 4 };
enum { IMAGE, PACK, ROW, COLUMN, LANE, CHANNEL, KERNEL_ROW, KERNEL_COLUMN, LOOP_COUNT };

/* Returns the innermost thread loop. */
static Value tile_outputs(Schedule *s, const Value *loops)
{
    const Value *z = SPLIT(s, loops[PACK], NONE, INT(PACKS_A_THREAD), INT(1));
    const Value *y = SPLIT(s, loops[ROW], NONE, INT(1), INT(PIXELS_A_SIDE));
    const Value *x = SPLIT(s, loops[COLUMN], NONE, INT(1), INT(PIXELS_A_SIDE));
    const Values tiled =
        VALUES(FUSE(s, loops[IMAGE], z[0]), y[0], x[0], z[1], y[1], x[1], z[2], y[2], x[2]);
    static const ThreadAxis axes[] = {BLOCK_Z,   BLOCK_Y,  BLOCK_X,  VTHREAD_Z, VTHREAD_Y,
                                      VTHREAD_X, THREAD_Z, THREAD_Y, THREAD_X};
    reorder_loops(s, tiled);
    EACH (i, tiled)
        bind_loop(s, tiled.items[i], axes[i]);
    return x[2];
}

static void schedule_convolution(Schedule *s, Value block)
{
    const Value *loops = loops_exactly(s, block, LOOP_COUNT);
    const Value thread = tile_outputs(s, loops);
    const Value input = DO(s, cache_read, block, INT(0), SCOPE(SCOPE_LOCAL));
    const Value *channels = SPLIT(s, loops[CHANNEL], NONE, INT(CHANNEL_PACK));
    REORDER(s, channels[0], loops[KERNEL_ROW], loops[KERNEL_COLUMN], channels[1], loops[LANE]);
    produce_at(s, input, loops[KERNEL_COLUMN]);
    vectorize_innermost(s, input);
    vectorize_innermost(s, cache_write_at(s, block, SCOPE_LOCAL, thread));
    vectorize_innermost(s, DO(s, decompose_reduction, block, thread));
}

void rule_adreno_conv2d(Schedule *s, const RuleRun *run)
{
    (void)run;
    const Values blocks = top_blocks(s);
    Values reductions = {0}, others = {0};
    EACH (i, blocks) {
        Values *list = has_reduce_axis(block_of(s, blocks.items[i])) ? &reductions : &others;
        PUSH(s->arena, *list, blocks.items[i]);
    }
    const Value block = only_reduction(s, reductions);
    if (!strstr(block_of(s, block)->name, "conv2d_NCHWc"))
        refuse(s, NODES(sch_stmt(s, block)), "{0} does not have conv2d_NCHWc in its name");
    schedule_convolution(s, block);
    inline_or_map(s, others);
}
