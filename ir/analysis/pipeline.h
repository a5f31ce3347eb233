/* The `software_pipeline_*` annotations of a loop, by which TVM's lowering overlaps its iterations.
 */
#ifndef IR_ANALYSIS_PIPELINE_H
#define IR_ANALYSIS_PIPELINE_H

#include "ir/stmt.h"

/* Each statement of the body has a slot in the annotations; an inner pipeline has three, for its
 * prologue, its body and its epilogue. A block without a predicate has one for its init and each of
 * its statements, and a copy with a local stage one for its loads and one for its stores. */
typedef struct {
    Stmts parts;
    Ints first_slots;    /* of each part */
    Ints stages, orders; /* of each slot */
    int64_t last_stage;
} SoftwarePipeline;

typedef enum { PIPELINE_NONE, PIPELINE_MISFIT, PIPELINE_VALID } PipelineStatus;

bool is_software_pipeline(const Stmt *s);
int pipeline_slot_count(Arena *arena, const Stmt *part);
int pipeline_part_holding(Arena *arena, Stmts parts, const Stmt *stmt); /* or their count */
/* Which slot of `part`, no pipeline itself, has the loads or the store of `stmt`. */
int pipeline_slot_within(Arena *arena, const Stmt *part, const Stmt *stmt, bool is_write);
PipelineStatus software_pipeline_of(Arena *arena, const Stmt *loop, SoftwarePipeline *pipeline);

#endif
