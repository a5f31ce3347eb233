/* soak [-s FIRST_SEED] [-n SCHEDULES] [-k FAULTS] [-x CODE]... [-t]
 *
 * Judges one case after another until so many schedules have kept their result, or so many faults
 * have been found. Each fault is shrunk and printed as a kernel and a recipe; -t adds a table of
 * the steps, and -x passes over one kind of fault. Cases run in a child process, so that a crash or
 * a hang is a fault like any other. */
#include "ir/base/text.h"
#include "tests/soak/soak.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CPU_SECONDS_A_CASE = 20, MAX_CASES_A_SCHEDULE = 20, SHRUNK_NUMBERS = 12 };

/* In memory that the children share. */
typedef struct {
    uint64_t seed, last_seed;
    int64_t goal;
    Strings ignored;
    const Intrinsics *intrinsics;
    Tally tally;
    Report report;
} Search;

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

static Case case_of_seed(uint64_t seed)
{
    uint64_t state = next_random(&seed);
    Case c = {.stage_count = 1 + (int)(next_random(&state) % MAX_STAGES)};
    c.try_count = 1 + (int)(next_random(&state) % MAX_TRIES);
    fill_tapes(&state, &c.input, 1);
    fill_tapes(&state, c.stages, c.stage_count);
    fill_tapes(&state, c.tries, c.try_count);
    return c;
}

static void judge_in_time(Search *search, const Case *c, Tally *tally)
{
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = {CPU_SECONDS_A_CASE, 0}}, NULL);
    judge(c, search->intrinsics, &search->report, tally);
}

static bool is_over(const Search *search)
{
    return search->tally.schedules >= search->goal || search->seed > search->last_seed;
}

/* Judges `only`, or else the seeds from search->seed on. Returns whether it met a fault. */
static bool run_child(Search *search, const Case *only)
{
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        if (only)
            judge_in_time(search, only, &(Tally){0});
        for (; !only && !is_over(search); search->seed++) {
            const Case c = case_of_seed(search->seed);
            judge_in_time(search, &c, &search->tally);
            if (strings_find(search->ignored, search->report.fault) >= 0)
                *search->report.fault = '\0';
            if (*search->report.fault)
                break;
        }
        _exit(0);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0) {
        perror("soak");
        exit(2);
    }
    if (status != 0) {
        const bool hangs = WIFSIGNALED(status) && WTERMSIG(status) == SIGVTALRM;
        strcpy(search->report.fault, hangs ? "hang" : "crash");
        strcpy(search->report.message, "in the last step, or in the interpreter");
    }
    return *search->report.fault;
}

typedef struct {
    Search *search;
    Case best;
    Report report; /* of `best` */
} Shrinker;

static bool try_case(Shrinker *s, Case c)
{
    if (!run_child(s->search, &c) || !same_text(s->search->report.fault, s->report.fault))
        return false;
    s->best = c;
    s->report = s->search->report;
    return true;
}

static void remove_tape(Tape *tapes, int *count, int index)
{
    memmove(tapes + index, tapes + index + 1, sizeof *tapes * (size_t)(--*count - index));
}

static bool drop_tapes(Shrinker *s)
{
    bool shrank = false;
    for (int i = s->best.try_count - 1; i >= 0; i--) {
        Case c = s->best;
        remove_tape(c.tries, &c.try_count, i);
        shrank |= try_case(s, c);
    }
    for (int i = s->best.stage_count - 1; i >= 0 && s->best.stage_count > 1; i--) {
        Case c = s->best;
        remove_tape(c.stages, &c.stage_count, i);
        shrank |= try_case(s, c);
    }
    return shrank;
}

static bool zero_numbers(Shrinker *s)
{
    bool shrank = false;
    for (int stage = -1; stage < s->best.stage_count; stage++)
        for (int k = 0; k < SHRUNK_NUMBERS; k++) {
            Case c = s->best;
            uint16_t *number = &(stage < 0 ? &c.input : &c.stages[stage])->numbers[k];
            if (*number) {
                *number = 0;
                shrank |= try_case(s, c);
            }
        }
    return shrank;
}

static void report_fault(Search *search)
{
    Shrinker s = {search, case_of_seed(search->seed), search->report};
    if (!same_text(s.report.fault, "hang"))
        while (drop_tapes(&s) || zero_numbers(&s))
            continue;
    printf("FAIL seed %llu: %s: %s\n%s%s\n", (unsigned long long)search->seed, s.report.fault,
           s.report.message, s.report.kernel, s.report.recipe);
}

static void print_table(Arena *arena, const Tally *tally)
{
    printf("| Step | Tried | In schedules that ran | With an assumption |\n|---|--:|--:|--:|\n");
    for (int i = 0; i < step_kind_count(); i++)
        printf("| `%s` | %d | %d | %d |\n", step_kind_name(arena, i), tally->steps[i].tried,
               tally->steps[i].accepted, tally->steps[i].warned);
    printf("The interpreter could not judge %lld more schedules.\n", (long long)tally->undecided);
}

int main(int argc, char **argv)
{
    Search *search = mmap(NULL, sizeof *search, PROT_READ | PROT_WRITE, MAP_SHARED,
                          open("/dev/zero", O_RDWR), 0);
    if (search == MAP_FAILED)
        return perror("soak"), 2;
    *search = (Search){.seed = 1, .goal = 1000};
    Arena *arena = arena_new();
    search->intrinsics = soak_intrinsics(arena);
    long long max_faults = 10, faults = 0;
    bool wants_table = false;
    for (int option; (option = getopt(argc, argv, "s:n:k:x:t")) != -1;) {
        if (option == 's')
            search->seed = strtoull(optarg, NULL, 10);
        else if (option == 'n')
            search->goal = strtoll(optarg, NULL, 10);
        else if (option == 'k')
            max_faults = strtoll(optarg, NULL, 10);
        else if (option == 'x')
            PUSH(arena, search->ignored, optarg);
        else if (option == 't')
            wants_table = true;
        else
            exit(2);
    }
    search->last_seed = search->seed + (uint64_t)search->goal * MAX_CASES_A_SCHEDULE;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});

    for (; faults < max_faults && !is_over(search) && run_child(search, NULL); search->seed++) {
        report_fault(search);
        faults++;
    }
    if (wants_table)
        print_table(arena, &search->tally);
    printf("soak: %lld passed, %lld failed\n", (long long)search->tally.schedules, faults);
    arena_free(arena);
    return faults || search->tally.schedules < search->goal;
}
