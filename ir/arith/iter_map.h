/* Iterator maps: recognising indices as splits and fusions of loop variables. */
#ifndef IR_ARITH_ITER_MAP_H
#define IR_ARITH_ITER_MAP_H

#include "ir/arith/interval.h"

typedef enum {
    ITER_MAP_BIJECTIVE,  /* every iteration has an index tuple of its own, and they fill a box */
    ITER_MAP_SURJECTIVE, /* the indices fill a box, but iterations may share a tuple */
    ITER_MAP_UNCHECKED,
} IterMapLevel;

/* Whether `indices` are independent splits and fusions of `domain`, where `predicate` holds. */
bool iter_map_holds(Analyzer *an, Exprs indices, Domain domain, const Expr *predicate,
                    IterMapLevel level);

/* `indices` in normal form if they are such a map, else as they are. */
Exprs iter_map_simplify(Analyzer *an, Exprs indices, Domain domain, const Expr *predicate,
                        IterMapLevel level, bool drop_unit_iters);

#endif
