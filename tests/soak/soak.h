/* The search for schedules that change a result.
 *
 * A case is a handful of tapes of random numbers, one for each stage of a kernel and one for each
 * step to try on it. Any tapes make a valid case, and a 0 picks the simplest choice, so a failing
 * case shrinks by losing tapes and by zeroing numbers. */
#ifndef TESTS_SOAK_SOAK_H
#define TESTS_SOAK_SOAK_H

#include "targets/intrinsics/intrinsics.h"

enum { TAPE_LENGTH = 32, MAX_STAGES = 4, MAX_TRIES = 24, MAX_STEP_KINDS = 96 };

typedef struct {
    uint16_t numbers[TAPE_LENGTH];
    int next;
} Tape;

/* A number in [0, count). */
static inline int draw(Tape *tape, int count)
{
    return tape->next < TAPE_LENGTH ? tape->numbers[tape->next++] % count : 0;
}

/* True one time in `count`, and never on a 0. */
static inline bool one_in(Tape *tape, int count)
{
    return draw(tape, count) == count - 1;
}

typedef struct {
    Tape input, stages[MAX_STAGES], tries[MAX_TRIES];
    int stage_count, try_count;
} Case;

/* kernel.c */
const char *kernel_text(Arena *arena, const Case *c);

/* intrinsics.c */
const Intrinsics *soak_intrinsics(Arena *arena);

/* steps.c */
typedef struct {
    const char *text; /* a step of a recipe; NULL if the function offers nothing to apply it to */
    int kind;
    const char *block; /* the selector of the block that it is about */
} RandomStep;
RandomStep random_step(Arena *arena, const Func *func, Tape tape, RandomStep previous);
int step_kind_count(void);
const char *step_kind_name(Arena *arena, int kind);

/* judge.c. The report is kept up to date, for it must outlast a crash. */
typedef struct {
    int tried, accepted, warned;
} StepCounts;

typedef struct {
    int64_t schedules, undecided; /* that the interpreter found the same, and could not judge */
    StepCounts steps[MAX_STEP_KINDS];
} Tally;

typedef struct {
    char fault[32]; /* its code; empty if there is none */
    char message[512];
    char kernel[8192], recipe[4096];
} Report;

void judge(const Case *c, const Intrinsics *intrinsics, Report *report, Tally *tally);

#endif
