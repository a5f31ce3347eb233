/* The threads of one block, as coroutines. */
#pragma once
#include <ucontext.h>

namespace emulator
{
enum { MOST_THREADS = 1024, WARP = 32, STACK_BYTES = 256 << 10 };
enum Wait { NOTHING, LANES, BLOCK, ENDED };

struct Thread {
    ucontext_t context;
    char *stack;
    Wait wait;
    int site; /* the barrier or the instruction at which it waits */
    uint64_t offer[2];
    int exchanges;
};

inline Thread threads[MOST_THREADS];
inline ucontext_t scheduler;
inline int current, count;
inline void (*body)(void *);
inline void *context;

inline void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "CUDA emulator: %s\n", what);
    abort();
}

inline int lane()
{
    return current % WARP;
}
inline int warp_start()
{
    return current - lane();
}
inline int lanes_present()
{
    return count - warp_start() < WARP ? count - warp_start() : WARP;
}

inline void wait_for(Wait wait, int site)
{
    threads[current].wait = wait;
    threads[current].site = site;
    swapcontext(&threads[current].context, &scheduler);
}

/* Offers alternate between two slots, since a lane may go on before the others have read. */
template <typename T> T exchange(unsigned mask, T value, int source)
{
    require(mask == (uint32_t)((UINT64_C(1) << lanes_present()) - 1),
            "a mask is not that of the warp's lanes");
    require(source < lanes_present(), "a shuffle reads a lane that is not there");
    const int slot = threads[current].exchanges++ % 2;
    memcpy(&threads[current].offer[slot], &value, sizeof value);
    wait_for(LANES, -1);
    memcpy((void *)&value, &threads[warp_start() + source].offer[slot], sizeof value);
    return value;
}

/* Lets the threads from `first` to `end` go on, if all wait for each other at one place. */
inline bool release(int first, int end, Wait wait)
{
    for (int i = first; i < end; i++)
        if (threads[i].wait != wait || threads[i].site != threads[first].site)
            return false;
    for (int i = first; i < end; i++)
        threads[i].wait = NOTHING;
    return true;
}

inline void resume(int thread, dim3 block)
{
    current = thread;
    threadIdx = dim3(thread % block.x, thread / block.x % block.y, thread / block.x / block.y);
    swapcontext(&scheduler, &threads[thread].context);
}

inline void run_block(dim3 block, bool runs_backwards, void (*kernel)(void *), void *arguments)
{
    count = (int)(block.x * block.y * block.z);
    body = kernel;
    context = arguments;
    for (int i = 0; i < count; i++) {
        Thread *thread = &threads[i];
        thread->stack = thread->stack ? thread->stack : (char *)malloc(STACK_BYTES);
        thread->wait = NOTHING;
        thread->exchanges = 0;
        getcontext(&thread->context);
        thread->context.uc_stack = {thread->stack, 0, STACK_BYTES};
        makecontext(
            &thread->context, [] { body(context), wait_for(ENDED, -1); }, 0);
    }
    const int warps = (count + WARP - 1) / WARP;
    do {
        for (int w = 0; w < warps; w++) {
            const int first = (runs_backwards ? warps - 1 - w : w) * WARP;
            const int end = first + WARP < count ? first + WARP : count;
            do
                for (int i = first; i < end; i++)
                    resume(runs_backwards ? first + end - 1 - i : i, block);
            while (release(first, end, LANES));
        }
    } while (release(0, count, BLOCK));
    require(release(0, count, ENDED),
            "only some threads reach a barrier, or an instruction of their warp");
}
} // namespace emulator
