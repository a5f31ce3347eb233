/* What the two layout steps share. */
#ifndef PASSES_PRIMITIVES_TRANSFORM_LAYOUT_H
#define PASSES_PRIMITIVES_TRANSFORM_LAYOUT_H

#include "passes/schedule/schedule.h"

/* The type that a lambda's parameters take when it is given for `block`. */
DType lambda_index_type(const Block *block);
/* The map with parameters of that type, unless they are wider already. */
const IndexMap *lambda_for_block(Arena *arena, const IndexMap *map, const Block *block);

/* A change of one buffer's layout. */
typedef struct {
    const Buffer *old, *buffer;
    const IndexMap *map;       /* all in the type of the shape */
    const IndexMap *as_given;  /* with the types of its constants, which the new indices keep */
    const IndexMap *inverse;   /* NULL if the map is assumed to be injective */
    const Expr *padding;       /* over the inverse's parameters */
    const IndexMap *pad_value; /* one result, or NULL */
} Relayout;

/* `body`, which still has the old layout, with the padding of the new buffer filled; or, if nothing
 * writes the buffer, with the assumption that the caller has filled it. */
const Stmt *fill_padding(Schedule *s, const Relayout *change, const Stmt *body);

#endif
