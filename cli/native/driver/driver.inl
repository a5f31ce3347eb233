/* What follows the kernels and their device in a program that tirsched builds. It serves requests
 * from standard input, and ends when that does; cli/native/worker.c is the other side. */
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static void tirsched_move(int descriptor, void *data, int64_t size, bool is_out)
{
    for (char *at = (char *)data; size > 0;) {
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

/* Puts the packed form of each constant in its slot, where a write has just put the plain one. */
static int tirsched_pack(void **slots, void **arrays)
{
    static const struct {
        int (*entry)(void **);
        size_t slot, size;
    } packers[] = TIRSCHED_PACKERS;
    static void *blocks[TIRSCHED_SLOTS + 1];
    int status = 0;
    for (int i = 0; packers[i].entry && !status; i++) {
        const size_t slot = packers[i].slot;
        if (slots[slot] != arrays[slot])
            continue;
        void *pair[] = {arrays[slot], tirsched_renew(&blocks[slot], packers[i].size, slot)};
        if (!pair[1])
            exit(TIRSCHED_NO_MEMORY);
        status = packers[i].entry(pair);
        slots[slot] = pair[1];
    }
    return status;
}

/* The reply is a status, the time, and that time without what other programs took. The last is
 * known only if the kernel was interrupted and never waited of its own accord. A device's clock
 * gives both. */
static void tirsched_call(void **slots, int64_t times, int64_t reply[3])
{
    int (*volatile entry)(void **) = tirsched_entry;
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    const int64_t busy_before = tirsched_now(CLOCK_PROCESS_CPUTIME_ID);
    const int64_t start = tirsched_now(CLOCK_MONOTONIC);
    reply[0] = tirsched_start_clock();
    for (int64_t i = 0; i < times && !reply[0]; i++)
        reply[0] = entry(slots);
    reply[1] = tirsched_now(CLOCK_MONOTONIC) - start;
    const int64_t busy = tirsched_now(CLOCK_PROCESS_CPUTIME_ID) - busy_before;
    getrusage(RUSAGE_SELF, &after);
    const bool was_delayed =
        after.ru_nivcsw > before.ru_nivcsw && after.ru_nvcsw == before.ru_nvcsw;
    reply[2] = was_delayed && busy > 0 && busy < reply[1] ? busy : reply[1];
    int64_t on_device = 0;
    const int status = reply[0] < 0 ? 0 : tirsched_stop_clock(&on_device);
    reply[0] = status ? status : reply[0];
    if (on_device > 0)
        reply[1] = reply[2] = on_device;
}

/* With an argument this is a copy that a runner has made, which says when it has started.
 *
 * A request is a letter, a slot and a count: write or read so many bytes; open the device, or call
 * so many times, with the seconds allowed for the slot; or tell the report. */
int main(int argc, char **argv)
{
    static void *slots[TIRSCHED_SLOTS + 1], *arrays[TIRSCHED_SLOTS + 1],
        *blocks[TIRSCHED_SLOTS + 1];
    static const bool is_buffer[TIRSCHED_SLOTS + 1] = TIRSCHED_IS_BUFFER;
    const int replies = dup(1);
    dup2(2, 1); /* for what a kernel prints */
    if (argc > 1) {
        unlink(argv[0]);
        tirsched_move(replies, argv[1], 1, true);
    }
    for (int failure = 0;;) { /* of an upload, for the next call to report */
        int64_t request[3], reply[3] = {failure, 0, 0};
        tirsched_move(0, request, sizeof request, false);
        const size_t slot = (size_t)request[1], size = (size_t)request[2];
        if (request[0] == 'w') {
            if (!(arrays[slot] = tirsched_renew(&blocks[slot], size, slot)))
                return TIRSCHED_NO_MEMORY;
            tirsched_move(0, arrays[slot], request[2], false);
            if (!is_buffer[slot])
                slots[slot] = arrays[slot];
            else if (!failure)
                failure = tirsched_upload(&slots[slot], arrays[slot], size);
        } else if (request[0] == 'r') {
            if (is_buffer[slot] && tirsched_download(slots[slot], arrays[slot], size))
                abort();
            tirsched_move(replies, arrays[slot], request[2], true);
        } else if (request[0] == 't') {
            tirsched_move(replies, &tirsched_report, sizeof tirsched_report, true);
        } else {
            alarm((unsigned)request[1]); /* behind a runner, nothing else can end a hung kernel */
            if (request[0] == 'o')
                reply[0] = tirsched_open(&slots[TIRSCHED_SLOTS]);
            else if (!failure && !(reply[0] = tirsched_pack(slots, arrays)))
                tirsched_call(slots, request[2], reply);
            alarm(0);
            failure = 0;
            tirsched_move(replies, reply, sizeof reply, true);
        }
    }
}
