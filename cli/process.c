#include "cli/process.h"

#include "cli/cli.h"

#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#ifndef __has_feature
#define __has_feature(name) 0 /* NOLINT(bugprone-reserved-identifier): clang's, for gcc */
#endif
#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__ ||                                 \
    __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
enum { IS_SANITIZED = true };
#else
enum { IS_SANITIZED = false };
#endif

enum { STACK_SIZE = 256 << 20 }; /* untouched pages cost nothing */

static void report_crash(int signal_number)
{
    static const char message[] = "tirsched: internal error. This is a bug: please report it with "
                                  "the command and its input files.\n";
    (void)signal_number;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(STATUS_BUG);
}

static void handle_signals(void)
{
    static const int crashes[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV};
    for (int i = 0; i < COUNT_OF(crashes) && !IS_SANITIZED; i++)
        signal(crashes[i], report_crash);
    /* These become errors of write, so that temporary files are removed. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

/* Arenas come and go by the hundred: keep their memory, rather than return it each time. */
static void tune_allocator(void)
{
#ifdef __GLIBC__
    mallopt(M_TOP_PAD, 8 << 20);
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);
#endif
}

/* Linux lets the first stack grow up to a limit raised later, which is quicker than starting a
 * thread. But sanitizers have already measured that stack, and the hard limit may be too low. */
static bool enlarge_first_stack(void)
{
#ifdef __linux__
    struct rlimit limit;
    if (IS_SANITIZED || getrlimit(RLIMIT_STACK, &limit) != 0)
        return false;
    limit.rlim_cur = STACK_SIZE;
    return setrlimit(RLIMIT_STACK, &limit) == 0;
#else
    return false;
#endif
}

static bool run_on_new_stack(void *(*run)(void *), void *context)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    const bool has_started = pthread_create(&thread, &attributes, run, context) == 0;
    if (has_started)
        pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    return has_started;
}

void process_run(void *(*run)(void *), void *context)
{
    handle_signals();
    tune_allocator();
    if (enlarge_first_stack() || !run_on_new_stack(run, context))
        run(context);
}
