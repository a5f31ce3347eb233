/* The search for a read that sees a cell which nothing has written. */
#ifndef IR_ANALYSIS_UNCOVERED_H
#define IR_ANALYSIS_UNCOVERED_H

#include "ir/analysis/access.h"

/* Can `read` see a cell that none of `writes` (other accesses among them are ignored) stored
 * earlier in the same iteration of its first `shared` loops? Cells outside the buffer do not count.
 */
Solution read_uncovered(Arena *arena, const Access *read, Accesses writes, int shared);

#endif
