/* One function on one set of inputs, run in as many ways as it takes to trust its outputs. */
#ifndef IR_INTERP_TRIAL_H
#define IR_INTERP_TRIAL_H

#include "ir/interp/machine.h"

typedef enum {
    DATA_SPREAD,   /* floats in (-2, 2) */
    DATA_TIES,     /* a few small whole numbers, so that comparisons tie */
    DATA_POSITIVE, /* for functions that make NaNs of negative numbers */
    DATA_NEGATIVE, /* with the last, shows a 0 that pads a maximum or a minimum */
} DataKind;

/* The integers of a parameter lie in [min, end). */
typedef struct {
    int64_t min, end;
    bool is_index;
} IntSpan;

/* All that the inputs derive from. */
typedef struct {
    uint64_t seed;
    DataKind kind;
    const Cell *symbols;
    IntSpan *spans; /* for each parameter; the first trial sets those that are empty */
    bool distinct;  /* indices repeat only if they must */
    int64_t budget;
} Inputs;

/* The outputs are in the storage of the program's parameters. */
typedef struct {
    Arena *arena;
    const Program *program;
    RunResult result;
} Run;

/* In the written order, once. */
Run run_once(const Func *func, const Inputs *inputs, RunMode mode, Garbage garbage);

/* Also faults if the outputs depend on garbage, or on the order of concurrent iterations. */
Run run_checked(const Func *func, const Inputs *inputs);

void run_free(Run *run);

/* inputs.c */
void fill_inputs(const Program *program, const Inputs *inputs);
uint64_t random_next(uint64_t *state);

/* Moves the integers of `params` towards those that any index admits; false if they are there. */
bool narrow_spans(IntSpan *spans, int count, ParamSet params, FaultKind cause);

/* difference.c */
typedef struct {
    int param;             /* -1 if there is none */
    int64_t offset, count; /* the first differing cell of that parameter, and how many differ */
} Difference;

/* Without `wide` runs and a positive `rtol`, the comparison is exact but for the sign of 0. */
typedef struct {
    double rtol;
    const Run *wide_a, *wide_b;
} Tolerance;

Difference first_difference(const Run *a, const Run *b, Tolerance tolerance);
const char *element_text(Arena *arena, const ProgramParam *param, int64_t offset);
const char *value_text(Arena *arena, const Run *run, Difference difference);
bool has_nan(const Run *run);

#endif
