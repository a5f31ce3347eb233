/* What follows the kernels in a program that tirsched builds. It serves requests from standard
 * input, and ends when that does; cli/native/worker.c is the other side. */
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

int tirsched_entry(void **slots);

static void tirsched_move(int descriptor, void *data, int64_t size, bool is_out)
{
    for (char *at = data; size > 0;) {
        const ssize_t moved = is_out ? write(descriptor, at, (size_t)size) : read(descriptor, at, (size_t)size);
        if (moved <= 0)
            exit(0);
        at += moved;
        size -= moved;
    }
}

static int64_t tirsched_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

int main(void)
{
    static void *slots[TIRSCHED_SLOTS + 1];
    int (*volatile entry)(void **) = tirsched_entry;
    const int replies = dup(1);
    dup2(2, 1); /* for what a kernel prints */
    for (;;) {
        int64_t request[3], reply[2] = {0, 0}; /* a letter, a slot and a count; a status and a time */
        tirsched_move(0, request, sizeof request, false);
        void **slot = &slots[request[1]];
        if (request[0] == 'w') {
            free(*slot);
            if (posix_memalign(slot, 64, (size_t)request[2] + !request[2]))
                return TIRSCHED_NO_MEMORY;
        }
        if (request[0] != 'c') {
            tirsched_move(request[0] == 'w' ? 0 : replies, *slot, request[2], request[0] == 'r');
            continue;
        }
        const int64_t start = tirsched_now();
        for (int64_t i = 0; i < request[2] && !reply[0]; i++)
            reply[0] = entry(slots);
        reply[1] = tirsched_now() - start;
        tirsched_move(replies, reply, sizeof reply, true);
    }
}
