/* The target that a record was measured for, and whether it is that of a function. */
#ifndef PASSES_TUNE_RECORD_TARGET_H
#define PASSES_TUNE_RECORD_TARGET_H

#include "targets/target.h"

typedef struct {
    const char *kind;               /* NULL if the record names no target */
    const char *model;              /* what tells two of a kind apart, as in " -mcpu=znver4" */
    const char *tag, *architecture; /* "" if it is not said */
    const char *sizes;              /* of a CPU's vectors and caches; else "" */
    bool is_native;
} RecordTarget;

typedef enum { FIT_NONE, FIT_KIND, FIT_EXACT } TargetFit;

RecordTarget record_target_of(Arena *arena, const Target *target);
/* From a record of ours or of any release of TVM. */
RecordTarget record_target_read(Arena *arena, Span json);
const char *record_target_json(Arena *arena, const Target *target);
const char *record_target_name(Arena *arena, const RecordTarget *target); /* for messages */

TargetFit record_target_fit(const RecordTarget *recorded, const RecordTarget *wanted);

#endif
