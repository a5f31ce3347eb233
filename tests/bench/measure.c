/* measure RUNS COMMAND...: the best wall-clock and processor times of a whole process in
 * milliseconds, and its peak memory in KB. With no arguments it does nothing, which makes it the
 * floor to compare with. */
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Negative if the command fails. */
static double time_one_run(char **command, const posix_spawn_file_actions_t *quiet)
{
    struct timespec start, end;
    pid_t child;
    int status;
    clock_gettime(CLOCK_MONOTONIC, &start);
    if (posix_spawnp(&child, command[0], quiet, NULL, command, (char *[]){NULL}) != 0 ||
        waitpid(child, &status, 0) < 0 || status != 0)
        return -1;
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (double)(end.tv_sec - start.tv_sec) * 1e3 + (double)(end.tv_nsec - start.tv_nsec) / 1e6;
}

static double children_time(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e3 +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e3;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 0;
    posix_spawn_file_actions_t quiet;
    posix_spawn_file_actions_init(&quiet);
    posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    double best = time_one_run(argv + 2, &quiet), least_work = children_time();
    for (long runs = strtol(argv[1], NULL, 10); runs > 1 && best >= 0; runs--) {
        const double before = children_time(), taken = time_one_run(argv + 2, &quiet);
        const double work = children_time() - before;
        best = taken < best ? taken : best;
        least_work = work < least_work ? work : least_work;
    }
    posix_spawn_file_actions_destroy(&quiet);
    if (best < 0) {
        fprintf(stderr, "measure: %s failed\n", argv[2]);
        return 1;
    }
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    printf("%.2f %.2f %ld\n", best, least_work, usage.ru_maxrss);
    return 0;
}
