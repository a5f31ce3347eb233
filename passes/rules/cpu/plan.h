/* What our CPU rules share. They differ in what they take, and in how they schedule the reductions
 * that they are named for; all other stages are left to plan_finish.
 *
 * A stage is a block under the root with one loop of its own for each axis. Guarded blocks are
 * never moved: TVM would lose the guard when it replays the trace. */
#ifndef PASSES_RULES_CPU_PLAN_H
#define PASSES_RULES_CPU_PLAN_H

#include "passes/rules/operands.h"
#include "passes/rules/stages.h"
#include "targets/cpu.h"

enum { PARALLEL_WORK = 16384 }; /* the fewest iterations that repay starting threads */

typedef struct {
    Schedule *s;
    const RuleRun *run;
    Cpu cpu;
    Values irregular; /* the other blocks under the root */
    Values products;  /* stages into which plan_inline puts nothing */
    Values pending;   /* stages that are still to be scheduled; some may have been inlined since */
} Plan;

/* Declines a function without blocks. */
Plan plan_open(Schedule *s, const RuleRun *run);
bool plan_is_pending(const Plan *p, Value block);
void plan_mark_done(Plan *p, Value block);
/* Runs `how` on a stage, and marks it done; if that refuses, puts everything back. */
bool plan_try(Plan *p, void (*how)(Plan *, Value), Value block);
/* Schedules the pending stages, each by itself, and the blocks that are no stages. */
void plan_finish(Plan *p);

/* Inlines each spatial stage unless that would repeat costly work. */
void plan_inline(Plan *p);
/* The pending spatial stage that writes the buffer, or ABSENT. */
Value plan_producer(Plan *p, const Buffer *buffer);
/* Inlines into `block` the stages that feed it alone, but for the writer of `except`. */
void plan_absorb_inputs(Plan *p, Value block, const Buffer *except);
/* Lets `writer`, a spatial block, also do the work of the elementwise stages that follow from it.
 */
void plan_absorb_epilogue(Plan *p, Value writer);

/* The elements of a type in one register. Narrow types count as 32 bits, since they are widened. */
int64_t plan_lanes(const Plan *p, DType dtype);
/* The extent of an axis, or what set_estimate says of it, or a guess. */
int64_t expected_size(const Stmt *block, int axis);
int64_t expected_work(const Stmt *block);
/* The largest power of two up to `limit` that divides `size`; 1 if that is SYMBOLIC. */
int64_t power_dividing(int64_t size, int64_t limit);
int64_t divisor_up_to(int64_t size, int64_t limit);
/* The last axis of that kind that is longer than 1, or -1. */
int last_long_axis(const Block *block, AxisKind kind);
/* Whether an index of the read adds a spatial axis to a reduce axis. */
bool is_sliding_window(const Block *block, Region read);
bool has_sliding_window(const Block *block);

/* nests.c */
Value fuse_if_several(Schedule *s, Values loops);
/* Unrolls instead where the block has types that TVM cannot put in vectors, or where it must. */
void vectorize_or_unroll(Schedule *s, Value block, Value loop);
void schedule_elementwise(Plan *p, Value block);
/* Vectorises `loop`, that of the block's axis `axis`, where that pays; returns what is left of it.
 */
Value vectorize_if_dense(Plan *p, Value block, int axis, Value loop);
void schedule_across(Plan *p, Value block); /* a reduction, in vectors of neighbouring outputs */
void schedule_irregular(Plan *p, Value block);

/* rows.c */
bool reduces_along_rows(const Plan *p, Value block);
/* The pending stages up to the first that leaves the rows of the first reduction, without those
 * before it that have no such rows. */
Values stages_on_rows(Plan *p);
/* Stages that work on the same rows, under one loop; declines if they do not. */
void schedule_rows(Plan *p, Values stages);

/* tiles.c */
bool is_product(const Block *block);
/* Declines unless the product has both rows and columns to reuse. */
void schedule_tiles(Plan *p, Value block);

#endif
