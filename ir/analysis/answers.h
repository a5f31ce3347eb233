/* The solver's memory. Each version of a function, and each stage of a regular one, puts the same
 * questions again under new names. */
#ifndef IR_ANALYSIS_ANSWERS_H
#define IR_ANALYSIS_ANSWERS_H

#include "ir/analysis/solve.h"

typedef Solution (*Solver)(Arena *arena, Domain domain, Exprs conditions);

/* Runs `solver`, unless it has had this question, up to the names of variables and buffers, in an
 * arena of the same home. Each solver has a `tag` of its own. */
Solution answer_once(Arena *arena, Domain domain, Exprs conditions, Solver solver, char tag);

#endif
