/* --time: where a run's time went, by phase and by rule. */
#ifndef CLI_TIMING_H
#define CLI_TIMING_H

#include "passes/pipeline/pipeline.h"

/* One that is not running measures and reports nothing. */
typedef struct {
    Arena *arena;
    bool is_running;
    int64_t last;
    Timings laps;
} Stopwatch;

Stopwatch stopwatch_start(Arena *arena, bool is_running);
void stopwatch_lap(Stopwatch *watch, const char *name);
void stopwatch_report(Text *out, const Stopwatch *watch, const PipelineResult *result);

#endif
