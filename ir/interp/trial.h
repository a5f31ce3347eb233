/* One function on one set of inputs, run in as many ways as it takes to trust its outputs. */
#ifndef IR_INTERP_TRIAL_H
#define IR_INTERP_TRIAL_H

#include "ir/interp/machine.h"

typedef enum {
    DATA_SPREAD,   /* floats in (-2, 2) */
    DATA_TIES,     /* a few small whole numbers, so that comparisons tie */
    DATA_POSITIVE, /* for functions that make NaNs of negative numbers */
    DATA_NEGATIVE, /* with the last, shows a 0 that pads a maximum or a minimum */

    /* Probes: these put unusual values among those of DATA_SPREAD. */
    DATA_NEAR,     /* at and around a constant of the function */
    DATA_ALL_BITS, /* integers from the whole range of their type */
    DATA_BELOW,    /* indices of -1 */
    DATA_BEYOND,   /* indices just past the end */
} DataKind;

/* The integers of a parameter lie in [min, end). All this comes from the reference alone, so that
 * both functions get the same inputs. */
typedef struct {
    int64_t min, end;
    int64_t index_limit; /* as in ProgramParam */
    bool is_index, is_distinct_scatter;
} IntSpan;

/* All that the inputs derive from. */
typedef struct {
    uint64_t seed;
    DataKind kind;
    const Cell *symbols;
    IntSpan *spans; /* for each parameter; the first trial sets those that are empty */
    bool distinct;  /* indices repeat only if they must */
    bool distinct_scatters, as_written; /* see VerifyOptions */
    const Expr *pivot;                  /* the constant of DATA_NEAR */
    ParamSet spared;                    /* integer parameters that a probe leaves alone */
    int64_t budget;
} Inputs;

/* The outputs are in the storage of the program's parameters. */
typedef struct {
    Arena *arena;
    const Program *program;
    RunResult result;
    Rounding rounding;
} Run;

/* In the written order, once. */
Run run_once(const Func *func, const Inputs *inputs, RunMode mode, Garbage garbage);

/* Also faults if the outputs depend on garbage, or on the order of concurrent iterations. */
Run run_checked(const Func *func, const Inputs *inputs);

void run_free(Run *run);

/* inputs.c */
void fill_inputs(const Program *program, const Inputs *inputs);
void fill_input(const ProgramParam *param, int index, const Inputs *inputs);
double seeded_scalar(uint64_t *state); /* for a float parameter */
uint64_t random_next(uint64_t *state);

ParamSet probed_params(const Program *program, const Inputs *inputs); /* of the integer ones */
bool scatters_repeat(const Program *program, const Inputs *inputs);   /* in spite of the option */

/* Moves the integers that `fault` blames towards those that any index admits; false if they are
 * there. */
bool narrow_spans(IntSpan *spans, int count, Fault fault);

/* difference.c */
typedef struct {
    int param;             /* -1 if there is none */
    int64_t offset, count; /* the first differing cell of that parameter, and how many differ */
} Difference;

/* `{0}` is exact, but for the sign of 0. */
typedef struct {
    double rtol;
    bool is_probe; /* the inputs may be so large that sums cancel or overflow */

    /* For two runs with ROUND_CASTS of the functions whose ordinary runs are compared. */
    const Run *wide_a, *wide_b;

    /* For comparing two runs that did not round their arithmetic: the reference's ordinary run, and
     * the roundoff of the constants that only one of the functions has. */
    const Run *rounded;
    double constant_roundoff;
} Tolerance;

Difference first_difference(const Run *a, const Run *b, Tolerance tolerance);
bool may_absorb_terms(const Run *run); /* a sum is so long that rounding may hide a term of it */
const char *element_text(Arena *arena, const ProgramParam *param, int64_t offset);
const char *value_text(Arena *arena, const Run *run, Difference difference);
bool has_nan(const Run *run);

#endif
