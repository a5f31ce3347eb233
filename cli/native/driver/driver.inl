/* What follows the kernels in a program that tirsched builds. It serves requests from standard
 * input, and ends when that does; cli/native/worker.c is the other side. */
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

int tirsched_entry(void **slots);

static void tirsched_move(int descriptor, void *data, int64_t size, bool is_out)
{
    for (char *at = data; size > 0;) {
        const ssize_t moved =
            is_out ? write(descriptor, at, (size_t)size) : read(descriptor, at, (size_t)size);
        if (moved <= 0)
            exit(0);
        at += moved;
        size -= moved;
    }
}

static int64_t tirsched_now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

/* A large array gets huge pages, as numpy asks for, and each slot its own place within them. Its
 * lines then meet in the caches in the same way on every run. */
static void *tirsched_renew(void **block, size_t size, size_t slot)
{
    const size_t huge = 2 << 20, offset = size < huge ? 0 : slot % 16 * 16704;
    const size_t total = size < huge ? size + !size : (size + offset + huge - 1) / huge * huge;
    free(*block);
    if (posix_memalign(block, size < huge ? 64 : huge, total))
        return NULL;
#ifdef MADV_HUGEPAGE
    if (size >= huge)
        madvise(*block, total, MADV_HUGEPAGE);
#endif
    return (char *)*block + offset;
}

/* The reply is a status, the time, and that time without what other programs took. The last is
 * known only if the kernel was interrupted and never waited of its own accord. */
static void tirsched_call(void **slots, int64_t times, int64_t reply[3])
{
    int (*volatile entry)(void **) = tirsched_entry;
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    const int64_t busy_before = tirsched_now(CLOCK_PROCESS_CPUTIME_ID);
    const int64_t start = tirsched_now(CLOCK_MONOTONIC);
    for (int64_t i = 0; i < times && !reply[0]; i++)
        reply[0] = entry(slots);
    reply[1] = tirsched_now(CLOCK_MONOTONIC) - start;
    const int64_t busy = tirsched_now(CLOCK_PROCESS_CPUTIME_ID) - busy_before;
    getrusage(RUSAGE_SELF, &after);
    const bool was_delayed =
        after.ru_nivcsw > before.ru_nivcsw && after.ru_nvcsw == before.ru_nvcsw;
    reply[2] = was_delayed && busy > 0 && busy < reply[1] ? busy : reply[1];
}

/* With an argument this is a copy that a runner has made, which says when it has started. */
int main(int argc, char **argv)
{
    static void *slots[TIRSCHED_SLOTS + 1], *blocks[TIRSCHED_SLOTS + 1];
    const int replies = dup(1);
    dup2(2, 1); /* for what a kernel prints */
    if (argc > 1) {
        unlink(argv[0]);
        tirsched_move(replies, argv[1], 1, true);
    }
    for (;;) {
        /* A letter, a slot and a count; for a call, the seconds allowed stand for the slot. */
        int64_t request[3], reply[3] = {0, 0, 0};
        tirsched_move(0, request, sizeof request, false);
        if (request[0] != 'c') {
            void **slot = &slots[request[1]];
            if (request[0] == 'w' &&
                !(*slot =
                      tirsched_renew(&blocks[request[1]], (size_t)request[2], (size_t)request[1])))
                return TIRSCHED_NO_MEMORY;
            tirsched_move(request[0] == 'w' ? 0 : replies, *slot, request[2], request[0] == 'r');
            continue;
        }
        alarm((unsigned)request[1]); /* behind a runner, nothing else can end a hung kernel */
        tirsched_call(slots, request[2], reply);
        alarm(0);
        tirsched_move(replies, reply, sizeof reply, true);
    }
}
