/* Recognising an update as `cells = combine(cells, terms)` for an associative combiner with an
 * identity. Only then may the terms be combined in groups; in another order too, unless ties
 * matter. Floating-point sums and products count as associative. */
#ifndef IR_ANALYSIS_REDUCER_H
#define IR_ANALYSIS_REDUCER_H

#include "ir/stmt.h"

/* Each list has one item for each accumulator, in the order of the update's stores. */
typedef struct {
    Stmts stores;
    Exprs cells; /* the loads of the accumulators */
    Exprs terms; /* what one iteration contributes; no term reads an accumulator's buffer */
    Exprs identities;
    Exprs left, right; /* variables that stand for the cells and the terms in `results` */
    Exprs results;
    /* Of equal candidates the first or the last wins, as in an argmax that does not compare the
     * indices. The combiner is associative, but not commutative. */
    bool order_matters;
} Reducer;

/* `update` is one store, or a tuple's T.let bindings followed by the stores of those variables. */
bool reducer_recognise(Arena *arena, const Stmt *update, Reducer *reducer);
/* The same, answering why not ("it stores to one buffer twice"), or else NULL. */
const char *reducer_fault(Arena *arena, const Stmt *update, Reducer *reducer);

/* One store of the form `cell = cell op term`, with its operands in any order and grouping: +, *,
 * min, max, the bitwise and the logical operators. `cell - term` is a sum of the negated term. */
bool reducer_split_store(Arena *arena, const Stmt *store, Op *op, const Expr **term);
/* The same for any expression that loads `cell`. */
bool reducer_split(Arena *arena, const Expr *value, const Expr *cell, Op *op, const Expr **term);

/* The x for which `x op y` is y for every finite y; NULL if `op` is none of the above. */
const Expr *reducer_identity(Arena *arena, Op op, DType dtype);

/* The new values of the accumulators, from other cells and terms. */
Exprs reducer_combine(Arena *arena, const Reducer *reducer, Exprs cells, Exprs terms);

/* What `init` stores in each of the reducer's cells; false unless it does exactly that. */
bool reducer_initial_values(Arena *arena, const Reducer *reducer, const Stmt *init, Exprs *values);

#endif
