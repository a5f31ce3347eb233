/* Telling which of MetaSchedule's workloads a function is, where several have its arguments. */
#ifndef PASSES_TUNE_WORKLOAD_H
#define PASSES_TUNE_WORKLOAD_H

#include "ir/stmt.h"

/* A hash of each block's name, each loop's extent and each subexpression of a store. TVM renames
 * and reshapes its nodes in every release, so a likeness is measured and no equality proved. */
typedef struct {
    Ints hashes; /* sorted */
    uint64_t sum;
} Fingerprint;

typedef struct {
    Span line; /* of database_workload.json; or nothing */
    bool is_decoded;
    Fingerprint fingerprint;
} Workload;

Fingerprint func_fingerprint(Arena *arena, const Func *func);
void workload_decode(Arena *arena, Workload *workload); /* what cannot be read is like nothing */
double fingerprint_likeness(const Fingerprint *a, const Fingerprint *b); /* from 0 to 1 */

#endif
