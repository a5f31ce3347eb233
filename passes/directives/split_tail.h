/* `split` with one of Halide's tail strategies, for the dispatcher. */
#ifndef PASSES_DIRECTIVES_SPLIT_TAIL_H
#define PASSES_DIRECTIVES_SPLIT_TAIL_H

#include "passes/schedule/schedule.h"

/* Runs split or split_tail, whichever the strategy comes to. `args` are those of split. */
Value split_with_tail(Schedule *s, Values args, const char *tail);

#endif
