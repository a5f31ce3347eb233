/* SIGUSR1 tells the watcher to stop. */
#include "cli/signals.h"

#include "ir/base/arena.h"

/* One that the caller has us ignore, as nohup does, stays ignored. */
void signals_hold(SignalGuard *guard)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    *guard = (SignalGuard){.is_watched = false};
    sigemptyset(&guard->held);
    sigaddset(&guard->held, SIGUSR1);
    for (int i = 0; i < COUNT_OF(endings); i++) {
        struct sigaction action;
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&guard->held, endings[i]);
    }
    pthread_sigmask(SIG_BLOCK, &guard->held, &guard->old_mask);
}

static void *watch(void *context)
{
    const SignalGuard *guard = context;
    int number = SIGUSR1;
    sigwait(&guard->held, &number);
    if (number == SIGUSR1)
        return NULL;
    guard->clear_up(guard->context);
    sigset_t own;
    sigemptyset(&own);
    sigaddset(&own, number);
    pthread_sigmask(SIG_UNBLOCK, &own, NULL);
    raise(number);
    return NULL;
}

void signals_watch(SignalGuard *guard, void (*clear_up)(void *), void *context)
{
    enum { STACK_BYTES = 1 << 20 };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    guard->clear_up = clear_up;
    guard->context = context;
    guard->is_watched = pthread_create(&guard->watcher, &attributes, watch, guard) == 0;
    pthread_attr_destroy(&attributes);
}

void signals_stop_watching(SignalGuard *guard)
{
    if (!guard->is_watched)
        return;
    pthread_kill(guard->watcher, SIGUSR1);
    pthread_join(guard->watcher, NULL);
    guard->is_watched = false;
}

void signals_release(SignalGuard *guard)
{
    pthread_sigmask(SIG_SETMASK, &guard->old_mask, NULL);
}
