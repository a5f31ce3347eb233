/* A pool of threads that take tasks in order from one counter. */
#include "ir/base/tasks.h"

#include "ir/base/processors.h"

#include <stdatomic.h>

enum {
    STACK_BYTES = 256 << 20,  /* as deep as the reader's limits need */
    BYTES_PER_THREAD = 16384, /* less text than this is done sooner than a thread starts */
    MAX_THREADS = 64,
};

typedef struct {
    const Tasks *tasks;
    pthread_t parent;
    atomic_int next;
    atomic_bool has_failed;
} Queue;

typedef struct {
    Queue *queue;
    int number;
    Arena *keeper;
    pthread_t thread;
    bool is_started;
} Thread;

int tasks_threads(const Tasks *tasks, int64_t wanted)
{
    int64_t count = wanted;
    if (!count) {
        count = tasks->count > 1 ? tasks->bytes / BYTES_PER_THREAD : 1;
        count = count > 1 ? int_min(count, processors_count()) : 1;
    }
    count = count < tasks->count ? count : tasks->count;
    return count < 1 ? 1 : count > MAX_THREADS ? MAX_THREADS : (int)count;
}

static void *work(void *context)
{
    const Thread *thread = context;
    Queue *queue = thread->queue;
    const Tasks *tasks = queue->tasks;
    while (!queue->has_failed) {
        const int task = queue->next++;
        if (task >= tasks->count)
            break;
        if (!tasks->run(tasks->context, task, thread->number, thread->keeper))
            queue->has_failed = true;
    }
    return NULL;
}

static void *start_work(void *context)
{
    processors_take_from(((const Thread *)context)->queue->parent);
    return work(context);
}

/* A thread that cannot start leaves its share to the others. */
void tasks_run(Arena *arena, const Tasks *tasks, int threads, Arenas *keepers)
{
    Queue queue = {tasks, .parent = pthread_self()};
    Thread *workers = NEW_ARRAY(arena, Thread, threads);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    if (threads > 1)
        processors_exclude_own(&attributes);
    for (int i = 1; i < threads; i++) {
        workers[i] = (Thread){.queue = &queue, .number = i, .keeper = arena_new()};
        PUSH(arena, *keepers, workers[i].keeper);
        workers[i].is_started =
            pthread_create(&workers[i].thread, &attributes, start_work, &workers[i]) == 0;
    }
    pthread_attr_destroy(&attributes);
    work(&(Thread){.queue = &queue, .keeper = arena});
    for (int i = 1; i < threads; i++)
        if (workers[i].is_started)
            pthread_join(workers[i].thread, NULL);
}
