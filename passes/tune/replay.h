/* Running the trace of a record. */
#ifndef PASSES_TUNE_REPLAY_H
#define PASSES_TUNE_REPLAY_H

#include "passes/tune/database.h"

/* Runs it from `start` and validates it; `s` then has the result. NULL, or else why it cannot. */
const char *record_replay(Schedule *s, const ScheduleState *start, const Record *record);

#endif
