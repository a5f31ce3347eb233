/* Whether conditions on integers can hold together, and for which values.
 *
 * Exact for sums, constant factors and divisors, min, max, selects and logic. A load or a call is
 * an unknown of its own. Products and quotients of variables are tried at several symbolic sizes,
 * and at the first values of the loops in them. */
#ifndef IR_ANALYSIS_SOLVE_H
#define IR_ANALYSIS_SOLVE_H

#include "ir/arith/interval.h"

/* From the most to the least reassuring. */
typedef enum {
    ANSWER_NEVER,     /* shown impossible */
    ANSWER_UNDECIDED, /* no proof, and no example found */
    ANSWER_DATA,      /* possible for some contents of the buffers */
    ANSWER_EXAMPLE,   /* possible */
} Answer;

typedef struct {
    Answer answer;
    Exprs vars; /* with `values`, the example of ANSWER_DATA and ANSWER_EXAMPLE */
    Ints values;
} Solution;

/* The variables of `domain` lie in their ranges; all others are symbolic sizes or scalars. */
Solution solve(Arena *arena, Domain domain, Exprs conditions);

int64_t solution_value(const Solution *solution, const Expr *var); /* 0 if it plays no part */

#endif
