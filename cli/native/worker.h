/* A kernel built into a program, and that program at work. */
#ifndef CLI_NATIVE_WORKER_H
#define CLI_NATIVE_WORKER_H

#include "cli/kernels.h"
#include "cli/native/arguments.h"
#include "cli/native/toolchain.h"
#include "cli/native/workshop.h"

typedef struct Worker {
    Workshop *shop;
    Cli *cli; /* holds its memory and gets its diagnostics */
    const Kernel *kernel;
    const char *label; /* for messages: the function, and its variant */
    int number;        /* among the workshop's */
    const char *source, *path;
    Child child;
    bool is_built;
    const char *device;   /* its name, once a program for a GPU has started; else NULL */
    DeviceReport *report; /* the last one */
    struct Worker *twin;  /* the same in float64, once a reference needed it */
} Worker;
typedef LIST_OF(Worker *) Workers;

/* `kernels` are printed already; the first is the one to call. */
Worker *worker_new(Workshop *shop, Kernels kernels, const char *label);
/* The same, for one that is to be freed sooner than the run, or whose failures are not the run's.
 */
Worker *worker_new_for(Cli *own, Workshop *shop, Kernels kernels, const char *label);
/* Compiles them side by side. False after adding a diagnostic. */
bool workers_build(Workshop *shop, Workers workers);
/* The same, but goes on past those that fail or take over `limit` seconds; see `is_built`. */
void workers_build_each(Workshop *shop, Workers workers, double limit);

typedef struct {
    enum {
        CALL_DONE,
        CALL_FAILED /* the kernel returned `status` */,
        CALL_CRASHED,
        CALL_TIMED_OUT,
        CALL_DEVICE_FAILED /* as the worker's `report` says */,
        CALL_NOT_MADE
    } ending;
    int status;         /* after a crash, that of waitpid */
    double seconds;     /* of one call; after a time-out, the limit */
    double own_seconds; /* the same, less the time in which other programs had the processor */
} Attempt;

/* Hands over the arguments, starting the program if it must, and calls the kernel once. Then the
 * arrays that the kernel writes are in `outputs`, in `arena`. */
Attempt worker_run(Worker *worker, Arena *arena, Arrays arguments, double limit, Arrays *outputs);
/* Calls it again, on what the last call left. */
Attempt worker_repeat(Worker *worker, int64_t times, double limit);
void worker_stop(Worker *worker);
void worker_remove(Worker *worker); /* stops it, and deletes its files */

/* Adds the error for a call that did not end well. */
Status worker_report(const Worker *worker, Attempt call);

#endif
