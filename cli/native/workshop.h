/* A temporary folder and child processes, none of which outlasts tirsched, however that ends. */
#ifndef CLI_NATIVE_WORKSHOP_H
#define CLI_NATIVE_WORKSHOP_H

#include "cli/cli.h"
#include "cli/signals.h"

#include <sys/types.h>

typedef struct {
    Cli *cli;
    const char *folder;
    double timeout;     /* seconds, for a compiler or a call */
    const char *runner; /* the command through which programs run, or NULL; see runner.h */
    bool is_serial;     /* programs are built without OpenMP */
    Strings environment;
    Strings threading; /* the part of it that is for OpenMP, which needs no quotes */
    pid_t janitor;     /* its group holds every child */
    int lifeline;      /* the janitor sets to work when this closes */
    SignalGuard guard;
    pthread_mutex_t lock; /* taken for good when a signal ends the run */
    int programs;         /* how many were made */
} Workshop;

/* False after adding a diagnostic. It must stay at its address until it is closed. */
bool workshop_open(Cli *cli, Workshop *shop);
void workshop_close(Workshop *shop);
/* Between the two, no signal has begun to end the children. If one has, the first never returns. */
void workshop_hold(Workshop *shop);
void workshop_release(Workshop *shop);

typedef struct {
    pid_t pid;         /* 0 if it has ended */
    int input, output; /* our ends of its standard streams */
} Child;

/* `argv` ends with NULL. False after adding a diagnostic. */
bool child_start(Workshop *shop, Child *child, const char *const *argv);
/* The bytes read, which are fewer at the end of its output; -1 if the deadline passes first. */
int64_t child_read(const Child *child, void *data, size_t size, double deadline);
bool child_write(const Child *child, const void *data, size_t size);
int child_end(Child *child, bool must_kill); /* its status, as from waitpid */

double seconds_now(void);

#endif
