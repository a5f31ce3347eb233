/* Whether conditions on integers can hold together, and for which values.
 *
 * Exact for sums, constant factors and divisors, min, max, selects and logic. A load or a call is
 * an unknown of its own. Of products and quotients of variables, it knows what follows from
 * multiplying the conditions by sizes; for an example it tries several sizes, and the first values
 * of loops. */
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

bool is_impossible(Arena *arena, Domain domain,
                   Exprs conditions); /* seeks no example, and knows more of products */

int64_t solution_value(const Solution *solution, const Expr *var); /* 0 if it plays no part */

#endif
