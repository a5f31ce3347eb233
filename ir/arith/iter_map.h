/* Iterator maps: recognising indices as splits and fusions of loop variables.
 *
 * An iterator counts from 0 to an extent. A split takes some of its digits, in a mixed radix; a
 * fusion puts splits side by side as the digits of a new iterator. Indices that use each digit once
 * are independent of each other, and their ranges are known exactly. */
#ifndef IR_ARITH_ITER_MAP_H
#define IR_ARITH_ITER_MAP_H

#include "ir/arith/interval.h"

typedef struct Iter Iter;

/* source // lower_factor % extent * scale */
typedef struct {
    const Iter *source;
    const Expr *lower_factor, *extent, *scale;
    bool leading; /* it has the highest digits of its source, so the % changes nothing */
} IterSplit;
typedef LIST_OF(IterSplit) IterSplits;

/* The splits and `base` added up. */
typedef struct {
    IterSplits splits;
    const Expr *base;
} IterSum;
typedef LIST_OF(IterSum) IterSums;

/* A value in [0, extent): a variable of the domain plus the base of `sum`, or else `sum`. */
struct Iter {
    const Expr *var; /* or NULL */
    IterSum sum;
    const Expr *extent; /* padding included */
};

typedef enum {
    ITER_MAP_BIJECTIVE,  /* every iteration has an index tuple of its own, and they fill a box */
    ITER_MAP_SURJECTIVE, /* the indices fill a box, but iterations may share a tuple */
    ITER_MAP_UNCHECKED,  /* the box may have a margin of padding, which no iteration reaches */
} IterMapLevel;

typedef struct {
    IterSums indices; /* each with at most one split */
    bool injective;   /* no two iterations share a tuple */
    bool exact;       /* false if the predicate may cut more out of the box than the extents show */
} IterMap;

/* Whether `indices` are independent splits and fusions of `domain`, where `predicate` holds. The
 * predicate may be NULL, and its comparisons that mention no variable of the domain are taken to
 * hold. With `drop_unit_iters`, a variable of extent 1 stands for its value. */
bool iter_map_detect(Analyzer *an, Exprs indices, Domain domain, const Expr *predicate,
                     IterMapLevel level, bool drop_unit_iters, IterMap *map);
bool iter_map_holds(Analyzer *an, Exprs indices, Domain domain, const Expr *predicate,
                    IterMapLevel level);
/* They fill a box, and none skips a value: what TVM calls an affine binding. */
bool iter_map_is_dense(Analyzer *an, Exprs indices, Domain domain, const Expr *predicate);

/* `indices` in normal form if they are such a map, else as they are. */
Exprs iter_map_simplify(Analyzer *an, Exprs indices, Domain domain, const Expr *predicate,
                        IterMapLevel level, bool drop_unit_iters);

/* One index as a sum of splits, the largest scale first, with nothing fused that need not be. What
 * is no split goes into the base; variables of extent 1 are dropped. */
IterSum iter_sum_normalize(Analyzer *an, const Expr *index, Domain domain);

const Expr *iter_sum_expr(Analyzer *an, IterSum sum);

/* index = outer * inner_extent + inner. A side without variables is 0, of extent 1; the index's
 * constant offset is on the inner side. */
typedef struct {
    const Expr *outer, *outer_extent;
    const Expr *inner, *inner_extent;
} IterDivision;

typedef struct {
    LIST_OF(IterDivision) indices;
    const Expr *outer_predicate, *inner_predicate;
} Subspaces;

/* Divides each index, and the predicate, between the variables in `inner` and the others. */
bool iter_map_divide(Analyzer *an, Exprs indices, Domain domain, Exprs inner, const Expr *predicate,
                     IterMapLevel level, bool drop_unit_iters, Subspaces *result);

/* The value of each variable of `domain` at which a one-to-one map gives `outputs`; NULL for a
 * variable that the map does not use. `*padding` is true at the outputs that no iteration gives. */
Exprs iter_map_invert(Analyzer *an, IterSums indices, Domain domain, Exprs outputs,
                      const Expr **padding);

#endif
