/* Retiring allocations one by one, and carrying that out for many at once. */
#include "ir/allocations.h"

#include "ir/base/map.h"

Buffers block_allocs(Arena *arena, const Block *block)
{
    if (!block->retired.count)
        return block->allocs;
    Map retirements = {0}, successors = {0};
    EACH (i, block->retired) {
        const Retirement *retirement = &block->retired.items[i];
        map_put(arena, &retirements, retirement->old, retirement);
        if (retirement->new)
            map_put(arena, &successors, retirement->new, retirement);
    }
    Buffers allocs = {0};
    EACH (i, block->allocs) {
        const Buffer *buffer = block->allocs.items[i];
        if (map_get(&successors, buffer))
            continue;
        for (const Retirement *next; buffer && (next = map_get(&retirements, buffer));)
            buffer = next->new;
        if (buffer)
            PUSH(arena, allocs, buffer);
    }
    return allocs;
}

void block_settle_allocs(Arena *arena, Block *block)
{
    block->allocs = block_allocs(arena, block);
    block->retired.count = 0;
}

/* Only global memory lingers, since the limits of a target count the rest. */
void block_replace_alloc(Arena *arena, Block *block, const Buffer *old, const Buffer *replacement)
{
    if (old == replacement || buffers_find(block->allocs, old) < 0)
        return;
    if (block->allocs.count - 2 * block->retired.count >= MANY_ALLOCATIONS &&
        scope_is_global(old->scope)) {
        PUSH(arena, block->retired, (Retirement){old, replacement});
        if (replacement)
            PUSH(arena, block->allocs, replacement);
        return;
    }
    block_settle_allocs(arena, block);
    const int at = buffers_find(block->allocs, old);
    if (at >= 0 && replacement) {
        UNSHARE(arena, block->allocs);
        block->allocs.items[at] = replacement;
    } else if (at >= 0) {
        REMOVE(arena, block->allocs, at);
    }
}
