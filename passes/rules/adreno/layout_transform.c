/* adreno.LayoutTransform: a copy that both loads and stores whole vectors. Where the two buffers
 * run along different loops, a thread loads a small tile one way and stores it the other. */
#include "passes/rules/adreno/texture.h"

enum { VECTOR_BITS = 128 };

typedef struct {
    int loop;
    int64_t lanes;
} Direction;

static Value find_copy(Schedule *s, bool by_name)
{
    const Values blocks = top_blocks(s);
    if (blocks.count != 1)
        refuse(s, NO_NODES, "the function has %d blocks, not one", blocks.count);
    const Stmt *node = sch_stmt(s, blocks.items[0]);
    if (by_name && !same_text(node->block->name, "te_layout_transform"))
        refuse(s, NODES(node), "{0} is not named te_layout_transform; see use_op_name");
    if (!is_unary_map(s, blocks.items[0]) || (!by_name && is_conditional(node)))
        refuse(s, NODES(node), "{0} is not a plain copy of one buffer");
    return blocks.items[0];
}

static Direction direction_of(Schedule *s, Value block, Values loops, Region region)
{
    const int loop = innermost_loop_of(s, block, region);
    const int64_t extent = loop_size(s, loops.items[loop]),
                  width = static_size(LAST(region.buffer->shape));
    if (extent == SYMBOLIC || width == SYMBOLIC)
        refuse(s, NODES(sch_stmt(s, block)), "{0} copies a symbolic innermost dimension of %s",
               region.buffer->name);
    const int64_t fitting = VECTOR_BITS / region.buffer->dtype.bits;
    return (Direction){loop, power_of_two_dividing(extent, power_of_two_dividing(width, fitting))};
}

void rule_adreno_layout_transform(Schedule *s, const RuleRun *run)
{
    const Value block = find_copy(s, run->args[0]);
    const Values loops = loops_of(s, block);
    const Direction from = direction_of(s, block, loops, block_of(s, block)->reads.items[0]);
    const Direction to = direction_of(s, block, loops, block_of(s, block)->writes.items[0]);
    const bool turns = from.loop != to.loop;

    Values outer = {0};
    EACH (i, loops)
        if (i != from.loop && i != to.loop)
            PUSH(s->arena, outer, loops.items[i]);
    reorder_loops(
        s, values_join(s, outer,
                       VALUES(turns ? loops.items[from.loop] : ABSENT, loops.items[to.loop])));

    const Value *load = turns ? SPLIT(s, loops.items[from.loop], NONE, INT(from.lanes)) : NULL;
    const int64_t lanes = !turns && from.lanes < to.lanes ? from.lanes : to.lanes;
    const Value *store = SPLIT(s, loops.items[to.loop], NONE, INT(lanes));
    if (turns) {
        REORDER(s, store[0], load[1]);
        PUSH(s->arena, outer, load[0]);
        vectorize_innermost(s, cache_read_at(s, block, 0, SCOPE_LOCAL, store[0]));
    }
    PUSH(s->arena, outer, store[0]);
    DO(s, vectorize, store[1]);
    spread_over_grid(s, fuse_loops(s, outer), INT(ADRENO_THREADS));
}
