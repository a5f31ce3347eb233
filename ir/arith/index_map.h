/* Index maps: `lambda i, j: (j, i // 4, i % 4)`. */
#ifndef IR_ARITH_INDEX_MAP_H
#define IR_ARITH_INDEX_MAP_H

#include "ir/arith/analyzer.h"

/* In the lambda of annotate_buffer_access, `results` holds a start and an end for each dimension.
 */
typedef struct IndexMap {
    Exprs params, results;
    const struct IndexMap *inverse; /* if the user gave one */
} IndexMap;

Exprs index_map_apply(Analyzer *an, const IndexMap *map, Exprs indices); /* simplified */

#endif
