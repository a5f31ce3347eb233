/* Judging the outputs of built code by those of another version. */
#ifndef CLI_NATIVE_REFERENCE_H
#define CLI_NATIVE_REFERENCE_H

#include "cli/native/worker.h"

/* One call of the version that is trusted. */
typedef struct {
    Arena *arena; /* lasts as long as the arrays */
    Worker *worker;
    Arrays arguments, outputs;
    Arrays precise; /* the outputs in float64, once they were needed and could be had */
    bool has_sought_precise;
} Reference;

/* NULL if `outputs` are within the tolerance of the reference's, or about as near to the result in
 * float64 as those are; else where they differ. */
const char *reference_difference(Reference *reference, Arena *arena, Arrays outputs);

#endif
