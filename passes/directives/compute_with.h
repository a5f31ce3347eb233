/* The case of compute_with that TVM's own `merge` covers, for the dispatcher. */
#ifndef PASSES_DIRECTIVES_COMPUTE_WITH_H
#define PASSES_DIRECTIVES_COMPUTE_WITH_H

#include "passes/schedule/schedule.h"

/* compute_with as TVM's `merge`; false, with nothing done, if the extents differ. */
bool merge_equal_nests(Schedule *s, Value block, Value loop, Value align);

#endif
