/* What a line of our database says about one candidate. */
#ifndef PASSES_TUNE_RECORD_H
#define PASSES_TUNE_RECORD_H

#include "passes/tune/database.h"

/* A schedule of a function, as a tuner needs to know it. */
typedef struct {
    uint64_t kernel;         /* the hash of the function where `steps` start */
    uint64_t recipe;         /* if the user's steps draw samples, that of what they made; else 0 */
    const struct Rule *rule; /* that took it, or NULL */
    Draws draws;
    Steps steps;
    Ints blocks; /* for each get_sblock, the position of its block among all; so names may differ */
} Tunable;

typedef LIST_OF(double) Times;

typedef struct {
    uint64_t code;
    double seconds; /* in the same rounds; NAN if it did not run */
} Rival;
typedef LIST_OF(Rival) Rivals;

typedef struct {
    const char *head, *tail; /* from the two functions below */
    uint64_t code;
    Times times;
    const char *error; /* why it has no times, or NULL */
    bool leads;
    Rivals beaten;
} Measurement;

/* The fields that all candidates of a kernel share, and those that describe one. */
const char *record_head(Arena *arena, const Tunable *untuned, const char *function,
                        const Target *target, const char *conditions);
const char *record_tail(Arena *arena, const Tunable *candidate);
void record_add_line(Text *out, const Measurement *m);

#endif
