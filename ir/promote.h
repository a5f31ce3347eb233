/* Copying what must last out of scratch memory that is about to be released.
 *
 * Only what the scratch arena gave since the mark is copied, so the cost is that of the new nodes.
 * Each statement is copied once, which keeps sharing; the original is then no longer valid.
 * Expressions and buffers are never in scratch memory. */
#ifndef IR_PROMOTE_H
#define IR_PROMOTE_H

#include "ir/stmt.h"

typedef struct {
    Arena *to;
    const Arena *scratch;
    ArenaMark mark;
    uintptr_t start, size; /* of a stretch that covers all that it gave */
} Promotion;

Promotion promotion_begin(Arena *to, const Arena *scratch, ArenaMark mark);

static inline bool needs_promotion(const Promotion *r, const void *address)
{
    return (uintptr_t)address - r->start < r->size &&
           arena_gave_since(r->scratch, &r->mark, address);
}

/* Each gives its argument back if that is safe already, or NULL. */
const char *promote_text(const Promotion *r, const char *text);
const Stmt *promote_stmt(const Promotion *r, const Stmt *s);
const Func *promote_func(const Promotion *r, const Func *func);

/* The storage of a list, but not what its items point to. */
void *promote_items(const Promotion *r, void *items, int count, int *capacity, size_t item_size);
#define PROMOTE_LIST(r, list)                                                                      \
    ((list).items =                                                                                \
         promote_items(r, (list).items, (list).count, &(list).capacity, sizeof *(list).items))

#endif
