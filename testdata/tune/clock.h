/* A clock by which every call takes MILLISECONDS, so that the tests need no real times. */
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static int scripted_clock(clockid_t clock, struct timespec *time)
{
    static long now;
    now += clock == CLOCK_MONOTONIC ? MILLISECONDS : 0;
    *time = clock == CLOCK_MONOTONIC ? (struct timespec){now / 1000, now % 1000 * 1000000}
                                     : (struct timespec){0};
    ON_EACH_CALL;
    return 0;
}
#define clock_gettime scripted_clock
