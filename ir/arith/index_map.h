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

/* Each function takes as many indices, ranges or extents as the map has parameters. */

Exprs index_map_apply(Analyzer *an, const IndexMap *map, Exprs indices); /* simplified */

/* The box that holds the image of a box, with the padding that rounds it up to whole tiles; an
 * empty list if no bound is found. */
Ranges index_map_ranges(Analyzer *an, const IndexMap *map, Ranges ranges);
/* The same for a box at the origin; false if the image does not start there. */
bool index_map_shape(Analyzer *an, const IndexMap *map, Exprs shape, Exprs *mapped);

/* The user's inverse if there is one; else NULL unless `ranges` map one-to-one onto a box. */
const IndexMap *index_map_inverse(Analyzer *an, const IndexMap *map, Ranges ranges);
/* The image need not fill its box: `*padding`, over the inverse's parameters, is true in the rest.
 */
const IndexMap *index_map_padded_inverse(Analyzer *an, const IndexMap *map, Ranges ranges,
                                         const Expr **padding);

typedef enum { MAP_INJECTIVE, MAP_COLLIDES, MAP_UNDECIDED } Injectivity;
/* On MAP_COLLIDES, `first` and `second` are two points with the same image. */
Injectivity index_map_injectivity(Analyzer *an, const IndexMap *map, Ranges ranges, Exprs *first,
                                  Exprs *second);

/* The same map with parameters and constants of an index type. */
const IndexMap *index_map_retype(Arena *arena, const IndexMap *map, DType dtype);
/* Only the parameters take the type, and what is computed from them: as when Python calls the
 * lambda. */
const IndexMap *index_map_over(Arena *arena, const IndexMap *map, DType dtype);

#endif
