/* Independent tasks, shared among threads. */
#ifndef IR_BASE_TASKS_H
#define IR_BASE_TASKS_H

#include "ir/base/list.h"

typedef struct {
    int count;
    int64_t bytes; /* of text, in all the tasks */
    /* `thread` is below the number of threads; `keeper` is that thread's. False for a failure. */
    bool (*run)(void *context, int task, int thread, Arena *keeper);
    void *context;
} Tasks;

/* How many threads to use: `wanted`, or for 0 as many as help. */
int tasks_threads(const Tasks *tasks, int64_t wanted);

/* Tasks start in order, and none starts after a failure; so all before a failed one do run. The
 * first keeper is `arena`. The others are added to `keepers`, for the caller to free. */
void tasks_run(Arena *arena, const Tasks *tasks, int threads, Arenas *keepers);

#endif
