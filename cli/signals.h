/* Clearing up before a signal ends the run. A handler would need a global, so the signals are
 * blocked, and a thread waits for them. */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

typedef struct {
    sigset_t held, old_mask;
    pthread_t watcher;
    bool is_watched;
    void (*clear_up)(void *context);
    void *context;
} SignalGuard;

/* From now on a signal that would end the run waits, until the guard is released. */
void signals_hold(SignalGuard *guard);
/* Until the next function is called, such a signal has `clear_up` run, and then takes effect. */
void signals_watch(SignalGuard *guard, void (*clear_up)(void *), void *context);
void signals_stop_watching(SignalGuard *guard);
void signals_release(SignalGuard *guard);

#endif
