/* From loops as people write them to stages as TVM's operators have them.
 *
 * The validator's dataflow names each store as a function of its cell, and says which stores each
 * read sees. Each such function becomes a nest with a buffer of its own. That is loop fission, the
 * expansion of scalars and the renaming of updates at once. */
#ifndef PASSES_PRIMITIVES_STAGING_H
#define PASSES_PRIMITIVES_STAGING_H

#include "passes/primitives/plain_loops.h"
#include "passes/validate/proof.h"

typedef struct {
    Schedule *s;
    Exprs facts; /* of the sizes */
    Buffers allocs;
    Claims versions; /* of old buffers, among those */
    Stmts nests;     /* their blocks may have equal names */
} Staging;

/* stage_source.c */
bool is_costly_operation(const Expr *e);
Program *program_to_stage(const Staging *g, const Func *func); /* or refuses */

/* stage_values.c. Adds nests that leave in the parameters what `func` does; or refuses. */
void stage_function(Staging *g, const Func *func);

/* stage_nests.c */
Analyzer *staging_analyzer(const Staging *g, Domain box);

/* The least box around the cells that the stores touch, over `cell`; false if there is none. */
bool find_hull(const Staging *g, AccessRefs stores, Exprs cell, Domain *box);
/* The points at which the definition is computed, if they fill a box. Its dimensions are the loops
 * that the cell leaves open, from the outside in, and then those of the cell. */
bool find_box(const Staging *g, const Definition *d, Domain *box);

typedef struct {
    const Access *store; /* after which its block, its loops and its buffer are named */
    Exprs indices;       /* the variables that stand for those of that store's cell */
    Domain box;
    const Expr *cell; /* of a parameter; or NULL for a new temporary */
} StagePlace;
/* Each adds a nest, and returns the cells that hold its values at each point of the box. A fold has
 * a store, a start and an update for each part of its state; only one of one part may get a cell.
 */
const Expr *add_map_nest(Staging *g, StagePlace place, const Expr *value);
Exprs add_fold_nest(Staging *g, StagePlace place, AccessRefs stores, const Fold *fold,
                    Exprs updates);

/* stage_operands.c. The first `spatial` of the fold's `axes` are those of its cell. */
const Expr *with_staged_operands(Staging *g, const Access *store, const Expr *update, Domain axes,
                                 int spatial);

#endif
