/* Copying what must last out of scratch memory that is about to be released.
 *
 * Only what the scratch arena gave since the mark is copied, so the cost is that of the new nodes.
 * Each statement is copied once, which keeps sharing; the original is then no longer valid.
 * Expressions and buffers need no rescue. */
#ifndef IR_PROMOTE_H
#define IR_PROMOTE_H

#include "ir/stmt.h"

typedef struct {
    Arena *to;
    const Arena *scratch;
    ArenaMark mark;
    uintptr_t start, size; /* of a stretch that covers all that it gave */
} Rescue;

Rescue rescue_begin(Arena *to, const Arena *scratch, ArenaMark mark);

static inline bool rescue_is_needed(const Rescue *r, const void *address)
{
    return (uintptr_t)address - r->start < r->size &&
           arena_gave_since(r->scratch, &r->mark, address);
}

/* Each gives its argument back if that is safe already, or NULL. */
const char *rescue_text(const Rescue *r, const char *text);
const Stmt *rescue_stmt(const Rescue *r, const Stmt *s);
const Func *rescue_func(const Rescue *r, const Func *func);

/* The storage of a list, but not what its items point to. */
void *rescue_items(const Rescue *r, void *items, int count, int *capacity, size_t item_size);
#define RESCUE_LIST(r, list)                                                                       \
    ((list).items =                                                                                \
         rescue_items(r, (list).items, (list).count, &(list).capacity, sizeof *(list).items))

#endif
