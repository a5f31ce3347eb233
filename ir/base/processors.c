/* Affinities are set through the extensions of glibc; elsewhere the system places the threads. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for affinities */
#include "ir/base/processors.h"

#include <unistd.h>

#ifdef __GLIBC__
#include <sched.h>

int processors_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                               : (int)sysconf(_SC_NPROCESSORS_ONLN);
}

void processors_exclude_own(pthread_attr_t *attributes)
{
    cpu_set_t allowed;
    const int own = sched_getcpu();
    if (own < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) < 2)
        return;
    CPU_CLR(own, &allowed);
    pthread_attr_setaffinity_np(attributes, sizeof allowed, &allowed);
}

void processors_take_from(pthread_t parent)
{
    cpu_set_t allowed;
    if (pthread_getaffinity_np(parent, sizeof allowed, &allowed) == 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
}
#else
int processors_count(void)
{
    return (int)sysconf(_SC_NPROCESSORS_ONLN);
}

void processors_exclude_own(pthread_attr_t *attributes)
{
    (void)attributes;
}

void processors_take_from(pthread_t parent)
{
    (void)parent;
}
#endif
