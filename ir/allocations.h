/* Long lists of allocations.
 *
 * A step that removes or replaces one buffer of a thousand should not copy the list. So it only
 * notes the buffer as retired, and adds the successor at the end. To most code a retired buffer is
 * one that nothing uses; code that writes the list out asks block_allocs. */
#ifndef IR_ALLOCATIONS_H
#define IR_ALLOCATIONS_H

#include "ir/stmt.h"

enum { MANY_ALLOCATIONS = 64 };

Buffers block_allocs(Arena *arena, const Block *block);
void block_settle_allocs(Arena *arena, Block *block); /* leaves none retired */

/* Puts `replacement`, or nothing if that is NULL, in the place of `old`, if that is in the list. */
void block_replace_alloc(Arena *arena, Block *block, const Buffer *old, const Buffer *replacement);

#endif
