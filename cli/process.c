/* Gives the run a stack deep enough for any accepted input, and turns a crash into exit 70. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for madvise */
#include "cli/process.h"

#include "cli/cli.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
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

/* Faulting in a megabyte page by page takes as long as scheduling a kernel, and a huge page is
 * nearly free. So all threads share one heap, which starts on a huge page and is never trimmed.
 * Returns the untouched block that fills the gap below that page. */
static void *tune_allocator(void)
{
#if defined __GLIBC__ && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 233 /* for mallinfo2 */
    enum { HUGE_PAGE = 2 << 20, FIRST_HEAP = 256 << 20, HEAP_STEP = 8 << 20 };
    mallopt(M_TOP_PAD, FIRST_HEAP);
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 2 * FIRST_HEAP);
    mallopt(M_ARENA_MAX, 1);
    const uintptr_t top = (uintptr_t)sbrk(0) - mallinfo2().keepcost;
    const size_t gap = (size_t)2 * HUGE_PAGE - top % HUGE_PAGE;
    char *filler = malloc(gap - 64); /* malloc writes just past it, which must miss the huge page */
    if (filler)
        madvise(filler + gap - (uintptr_t)(filler + gap) % HUGE_PAGE, FIRST_HEAP, MADV_HUGEPAGE);
    mallopt(M_TOP_PAD, HEAP_STEP);
    return filler;
#else
    return NULL;
#endif
}

/* Linux lets the first stack grow up to a limit raised later, which is quicker than starting a
 * thread. But sanitizers have already measured that stack, the hard limit may be too low,
 * and qemu only pretends to raise it. */
static bool enlarge_first_stack(void)
{
#ifdef __linux__
    struct rlimit limit;
    if (IS_SANITIZED || getrlimit(RLIMIT_STACK, &limit) != 0)
        return false;
    limit.rlim_cur = STACK_SIZE;
    return setrlimit(RLIMIT_STACK, &limit) == 0 && getrlimit(RLIMIT_STACK, &limit) == 0 &&
           limit.rlim_cur == STACK_SIZE;
#else
    return false;
#endif
}

typedef struct {
    void *(*run)(void *);
    void *context;
    sigset_t mask;
} Handover;

static void *take_over(void *context)
{
    const Handover *handover = context;
    pthread_sigmask(SIG_SETMASK, &handover->mask, NULL);
    return handover->run(handover->context);
}

/* The waiting thread takes no signal, or one that the run holds back would end the process. */
static bool run_on_new_stack(void *(*run)(void *), void *context)
{
    Handover handover = {.run = run, .context = context};
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &handover.mask);
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    const bool has_started = pthread_create(&thread, &attributes, take_over, &handover) == 0;
    if (has_started)
        pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &handover.mask, NULL);
    return has_started;
}

void process_run(void *(*run)(void *), void *context)
{
    handle_signals();
    void *filler = tune_allocator();
    if (enlarge_first_stack() || !run_on_new_stack(run, context))
        run(context);
    free(filler);
}
