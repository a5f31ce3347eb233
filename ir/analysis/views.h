/* Buffers that are other names for the cells of another: match-buffers, and those that are declared
 * on the same data. */
#ifndef IR_ANALYSIS_VIEWS_H
#define IR_ANALYSIS_VIEWS_H

#include "ir/analysis/solve.h"
#include "ir/stmt.h"

typedef struct {
    const Buffer *buffer;
    Region source; /* no ranges if the two only share their data */
} View;
typedef LIST_OF(View) Views;

const View *views_find(Views views, const Buffer *buffer); /* or NULL */

/* Follows the views from `*buffer` down to its storage, and rewrites `*indices` to match. False if
 * the layouts do not tell which cell that is; `*buffer` is still the storage then. */
bool views_resolve(Arena *arena, Views views, const Buffer **buffer, Exprs *indices);

#endif
