/* The loops that `async` pipelines. */
#ifndef PASSES_DIRECTIVES_ASYNC_H
#define PASSES_DIRECTIVES_ASYNC_H

#include "passes/schedule/schedule.h"

/* The loop that `async` annotates for a block; NULL at root. */
const Stmt *async_loop(Schedule *s, const Stmt *block);
/* Refuses if a later step has left the loop with stages that no longer fit its statements. */
void require_stages_fit(Schedule *s, const Stmt *loop);

#endif
