/* Whether built code computes what one version of a function says when its loops run in order.
 * Built code runs loops at once, gives threads memories of their own, shortens the lives of
 * temporaries, and overlaps the stages of a pipeline. */
#ifndef PASSES_VALIDATE_BUILT_H
#define PASSES_VALIDATE_BUILT_H

#include "passes/validate/dataflow.h"

/* races.c. With `has_barriers`, threads may pass values through shared memory. */
void find_races(Dataflow *f, const Usage *usage, bool has_barriers, Findings *findings);
bool is_cross_thread_update(const Access *access,
                            int depth); /* the threads of that loop add up its values */

void find_jumps(Program *program, Findings *findings);

/* threads.c */
void find_foreign_reads(Dataflow *f, const Usage *usage, Findings *findings);
void find_nested_threads(Dataflow *f, const Usage *usage, Findings *findings);
void find_unequal_extents(Program *program, Findings *findings);

/* pipelines.c */
void find_pipeline_faults(Dataflow *f, const Usage *usage, Findings *findings);

/* storage.c */
void find_lost_cells(Dataflow *f, const Usage *usage, Findings *findings);
/* A temporary of `whole` may be a parameter of the slice that `f` is about. */
void find_narrow_regions(Dataflow *f, const Usage *usage, const Func *whole, Findings *findings);

/* uninitialized.c: values in the parameters that come from cells which nothing wrote. */
void find_uninitialized(Program *program, Findings *findings);

/* unreduced.c */
void find_unreduced_threads(Program *program, const Usage *usage, const Func *whole,
                            Findings *findings);
void find_dropped_guards(Program *program, Findings *findings);

/* miscompiled.c */
void find_miscompiled(Dataflow *f, const Usage *usage, const Func *whole, Findings *findings);

#endif
