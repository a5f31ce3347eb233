/* The search for schedules that change a result in silence.
 *
 * A case is a handful of tapes of random numbers, one for each stage of a kernel and one for each
 * step to try on it. Any tapes make a valid case, and a 0 picks the simplest choice, so a failing
 * case shrinks by losing tapes and by zeroing numbers. */
#ifndef TESTS_SOAK_SOAK_H
#define TESTS_SOAK_SOAK_H

#include "targets/emit/lowered.h"
#include "targets/intrinsics/intrinsics.h"

enum { TAPE_LENGTH = 48, MAX_STAGES = 4, MAX_TRIES = 24 };
enum { MAX_STEP_KINDS = 96, MAX_DAMAGE_KINDS = 16, MAX_CODES = 64, CODE_SIZE = 48 };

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

#define DRAW_FROM(tape, array) ((array)[draw(tape, COUNT_OF(array))])

/* Which steps a schedule keeps. It is validated as a whole at the end, whichever holds. */
typedef enum {
    KEEP_ALL,      /* as a plain recipe does */
    KEEP_HARMLESS, /* as a recipe of optional steps does */
    KEEP_PROVED,   /* so that no warning about one step hides a fault of the next */

} Policy;

typedef struct {
    Tape input, stages[MAX_STAGES], tries[MAX_TRIES];
    int stage_count, try_count;
    Policy policy;
} Case;

/* kernel.c */
const char *kernel_text(Arena *arena, const Case *c);

/* intrinsics.c */
const char *soak_intrinsics_text(Arena *arena);
const Intrinsics *soak_intrinsics(Arena *arena);

/* steps.c */
typedef struct {
    const char *text; /* steps of a recipe; NULL if the function offers nothing to apply them to */
    int kind;
    const char *block; /* the selector of the block that it is about */
} RandomStep;
RandomStep random_step(Arena *arena, const Func *func, Tape tape, RandomStep previous,
                       bool favours_threads);
int step_kind_count(void);
const char *step_kind_name(Arena *arena, int kind);

/* damage.c */
typedef struct {
    const Func *func; /* NULL if the function offers nothing to damage in that way */
    int kind;
} Mutant;
Mutant random_mutant(Arena *arena, const Func *before, const Func *after, Tape *tape);
int damage_kind_count(void);
const char *damage_kind_name(int kind);

/* tally.c */
typedef enum { ENDS_SILENT, ENDS_WARNED, ENDS_REFUSED, ENDING_COUNT } Ending;
typedef enum { RUNS_SAME, RUNS_DIFFERENT, RUNS_UNDECIDED, COMPARISON_COUNT } Comparison;

typedef struct {
    char code[CODE_SIZE];
    int64_t counts[COMPARISON_COUNT];
} CodeCounts;

typedef struct {
    CodeCounts rows[MAX_CODES];
    int count;
} CodeTable;

typedef struct {
    int64_t tried, endings[ENDING_COUNT];
} KindCounts;

typedef struct {
    int64_t seeds, schedules[ENDING_COUNT][COMPARISON_COUNT];
    CodeTable warnings, findings;
    KindCounts steps[MAX_STEP_KINDS];     /* by the endings of the schedules that kept them */
    KindCounts damages[MAX_DAMAGE_KINDS]; /* by the endings of the mutants that are wrong */
} Tally;

int64_t tally_code(CodeTable *table, const char *code, Comparison comparison); /* the new count */
int64_t tally_wrong_mutants(const Tally *tally);
void tally_print_kinds(Arena *arena, const Tally *tally);
void tally_print_summary(const Tally *tally);

/* judge.c */
typedef struct {
    const Intrinsics *intrinsics;
    const char *wanted_code; /* a warning that is a finding where the result is kept; or NULL */
    bool mutates;
    bool is_for_cpu;      /* no step binds a thread or uses shared memory */
    const char *c_folder; /* to emit the schedules into, in place of judging them; or NULL */
    Language language;    /* of that; a GPU's takes only schedules with threads, and makes more */
    uint64_t seed;        /* of the case at hand */
} Settings;

/* Kept up to date, for it must outlast a crash. */
typedef struct {
    char finding[CODE_SIZE]; /* its code; empty if there is none */
    char message[512];
    const char *phase; /* a literal: what is running */
    bool is_scheduled; /* a step was kept, so `ending` holds */
    Ending ending;
    char kernel[16384], recipe[8192], mutant[32768];
} Report;

void judge(const Case *c, const Settings *settings, Report *report, Tally *tally);

/* export.c. Both exit if a file cannot be written. */
void export_intrinsics(const char *folder);
void export_case(const char *folder, uint64_t seed, const Report *report);

#endif
