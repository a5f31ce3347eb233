/* Facts about integer variables, and what follows from them: simpler forms, bounds and proofs.
 * A "false" from a proof means only that it was not found. */
#ifndef IR_ARITH_ANALYZER_H
#define IR_ARITH_ANALYZER_H

#include "ir/fold.h"

typedef struct Analyzer Analyzer;

Analyzer *analyzer_new(Arena *arena); /* cheap */
Arena *analyzer_arena(const Analyzer *an);

/* A later binding hides an earlier one. As in TVM, a range of extent 1 binds the value. */
void analyzer_bind(Analyzer *an, const Expr *var, Range range);
void analyzer_assume(Analyzer *an, const Expr *condition);
bool analyzer_range(const Analyzer *an, const Expr *var, Range *range); /* as bound, if it is */

/* Restoring forgets the bindings and assumptions made since the mark. */
int analyzer_mark(const Analyzer *an);
void analyzer_restore(Analyzer *an, int mark);

/* The form that TVM's Analyzer.simplify gives. It decides about as many conditions, too,
 * where can_prove is stronger. */
const Expr *simplify(Analyzer *an, const Expr *e);

/* The same value, unlike any text of TVM's, with its divisions by products of sizes in a normal
 * form. */
const Expr *cancel_sizes(Analyzer *an, const Expr *e);
/* The same for constant divisors too, and multiplied out: the digits of an offset join again. */
const Expr *cancel_digits(Analyzer *an, const Expr *e);

/* How far an index moves in one iteration of a loop. */
const Expr *step_along(Analyzer *an, const Expr *index, const Expr *var);

/* Quick answers, under the facts and some more conditions. Both may be false. */
bool holds_plainly(Analyzer *an, Exprs guards, const Expr *claim);
bool is_refuted(const Analyzer *an, Exprs guards, const Expr *claim);

bool can_prove(Analyzer *an, const Expr *condition);
bool can_prove_equal(Analyzer *an, const Expr *a, const Expr *b);
bool can_prove_within(Analyzer *an, const Expr *e, const Expr *end); /* 0 <= e < end */
/* As polynomials: n * 8 + 8 over n + 1 is 8. NULL if something remains. */
const Expr *exact_quotient(Analyzer *an, const Expr *a, const Expr *divisor);
bool can_prove_divisible(Analyzer *an, const Expr *a, const Expr *divisor);

/* Both ends included; BOUND_INFINITY and its negative stand for no bound. */
#define BOUND_INFINITY INT64_MAX
typedef struct {
    int64_t min, max;
} Bounds;
Bounds const_bounds(Analyzer *an, const Expr *e);

/* e = coefficient * k + base, for some integer k */
typedef struct {
    int64_t coefficient, base;
} Congruence;
Congruence congruence(Analyzer *an, const Expr *e);

#endif
