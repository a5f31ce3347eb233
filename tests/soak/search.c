/* From seeds to cases, and the child processes that judge them. */
#include "tests/soak/search.h"

#include "ir/base/text.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

enum { CPU_SECONDS_A_CASE = 10 };

Search *search_new(void)
{
    Search *search = mmap(NULL, sizeof *search, PROT_READ | PROT_WRITE, MAP_SHARED,
                          open("/dev/zero", O_RDWR), 0);
    if (search == MAP_FAILED) {
        perror("soak");
        exit(2);
    }
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
#ifdef __GLIBC__ /* or else each case faults in the pages that the last one gave back */
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
#endif
    return search;
}

/* SplitMix64 */
static uint64_t next_random(uint64_t *state)
{
    uint64_t z = *state += 0x9E3779B97F4A7C15U;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    return z ^ z >> 31;
}

static void fill_tapes(uint64_t *state, Tape *tapes, int count)
{
    for (int i = 0; i < count; i++)
        for (int k = 0; k < TAPE_LENGTH; k++)
            tapes[i].numbers[k] = (uint16_t)next_random(state);
}

Case case_of_seed(uint64_t seed)
{
    static const Policy policies[] = {KEEP_ALL,    KEEP_ALL,    KEEP_ALL,    KEEP_HARMLESS,
                                      KEEP_PROVED, KEEP_PROVED, KEEP_PROVED, KEEP_PROVED};
    uint64_t state = next_random(&seed);
    Case c = {.stage_count = 1 + (int)(next_random(&state) % MAX_STAGES)};
    c.try_count = 1 + (int)(next_random(&state) % MAX_TRIES);
    c.policy = policies[next_random(&state) % COUNT_OF(policies)];
    fill_tapes(&state, &c.input, 1);
    fill_tapes(&state, c.stages, c.stage_count);
    fill_tapes(&state, c.tries, c.try_count);
    return c;
}

static void judge_in_time(Search *search, const Case *c, Tally *tally)
{
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = {CPU_SECONDS_A_CASE, 0}}, NULL);
    judge(c, &search->settings, &search->report, tally);
}

static bool is_over(const Search *search)
{
    return search->seed >= search->end_seed ||
           (search->settings.mutates &&
            tally_wrong_mutants(&search->tally) >= search->wrong_mutants);
}

static bool has_finding(const Search *search)
{
    return *search->report.finding && strings_find(search->ignored, search->report.finding) < 0;
}

static void judge_seeds(Search *search)
{
    for (; !is_over(search); search->seed++) {
        const Case c = case_of_seed(search->seed);
        search->settings.seed = search->seed;
        search->tally.seeds++;
        judge_in_time(search, &c, &search->tally);
        if (search->folder && search->report.is_scheduled)
            export_case(search->folder, search->seed, &search->report);
        if (has_finding(search))
            return;
    }
}

/* Judges `only`, or else the seeds. */
static bool run_child(Search *search, const Case *only)
{
    Report *report = &search->report;
    *report->finding = '\0';
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        if (only)
            judge_in_time(search, only, &(Tally){0});
        else
            judge_seeds(search);
        _exit(0);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0) {
        perror("soak");
        exit(2);
    }
    if (WIFEXITED(status) && WEXITSTATUS(status) == 2)
        exit(2);
    if (status != 0) {
        const bool hangs = WIFSIGNALED(status) && WTERMSIG(status) == SIGVTALRM;
        snprintf(report->finding, sizeof report->finding, "%s-in-%s", hangs ? "hang" : "crash",
                 report->phase);
        snprintf(report->message, sizeof report->message, "%s",
                 WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "the process exited");
    }
    return has_finding(search);
}

bool search_next_finding(Search *search)
{
    for (; !is_over(search); search->seed++)
        if (run_child(search, NULL))
            return true;
    return false;
}

bool search_finds_in(Search *search, const Case *c)
{
    return run_child(search, c);
}
