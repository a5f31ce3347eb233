/* Timing several versions of one function. */
#ifndef CLI_NATIVE_MEASURE_H
#define CLI_NATIVE_MEASURE_H

#include "cli/native/worker.h"

typedef struct {
    Worker *worker;
    Arrays arguments, outputs;
    bool has_run;
    double limit; /* at which its first call was stopped; or 0 */
    double spent;
    int64_t batch; /* calls to a sample */
    LIST_OF(double) samples;
    double seconds, spread; /* the median; and the range of the middle half, over that */
} Contender;
typedef LIST_OF(Contender *) Contenders;

/* Calls each once, last to first, and stops one that is far slower than the best. False after
 * adding a diagnostic. */
bool contenders_start(Arena *arena, Contenders contenders);
/* Times those that ran, in turns, so that a change in the machine's load touches all alike. */
bool contenders_time(Arena *arena, Contenders contenders);

#endif
