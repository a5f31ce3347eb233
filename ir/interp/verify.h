/* Runs two functions on the same seeded inputs, and compares every parameter afterwards. */
#ifndef IR_INTERP_VERIFY_H
#define IR_INTERP_VERIFY_H

#include "ir/stmt.h"

/* The value of a symbolic size or of an integer parameter. */
typedef struct {
    const char *name;
    int64_t value;
} SizeBinding;
typedef LIST_OF(SizeBinding) SizeBindings;

#define DEFAULT_VERIFY_BUDGET INT64_C(2000000000)

/* `{0}` gives the defaults. */
typedef struct {
    uint64_t seed;
    bool has_rtol; /* if not, the tolerance fits the types and the length of the sums */
    double rtol;
    int64_t budget;         /* loop iterations in one run of one function */
    SizeBindings sizes;     /* the others take several values in turn */
    bool as_written;        /* temporaries, thread loops and pipelines mean what their text says */
    bool distinct_scatters; /* a table of the cells to store to has no repeats */
    bool is_step;           /* messages speak of one function, before and after a step */
    /* If set, called as each set of inputs starts, with its number from 1. */
    void (*progress)(const Func *func, int set);
} VerifyOptions;

typedef enum {
    VERIFY_SAME,
    VERIFY_DIFFERENT, /* in an element, or by a fault: out of bounds, unwritten memory, a race */
    VERIFY_UNDECIDED,
} VerifyOutcome;

typedef struct {
    VerifyOutcome outcome;
    const char *code;    /* stable, for scripts: "different", "out-of-bounds", "race", "budget" */
    const char *message; /* one sentence; for VERIFY_SAME, what was run */
    const Func *culprit; /* the function in which a run went wrong, or NULL */
    const Stmt *where;   /* the statement of `culprit` at which it did, or NULL */
} Verdict;

/* `before` is the reference: inputs on which it faults are passed over. If it faults on all of
 * them it is the culprit, and the two differ unless `after` faults too, which decides nothing.
 * The functions may live in any arenas, and are only read. `arena` gets the message; all other
 * memory is freed on return. */
Verdict verify_funcs(Arena *arena, const Func *before, const Func *after,
                     const VerifyOptions *options);

#endif
