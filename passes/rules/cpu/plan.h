/* What our CPU rules share. They differ in what they take, and in how they schedule the reductions
 * that they are named for; all other stages are left to plan_finish.
 *
 * A stage is a block under the root with one loop of its own for each axis. Guarded blocks are
 * never moved: TVM would lose the guard when it replays the trace. Buffers keep the scope "global",
 * the only one that TVM puts on the stack, which it does below 1 KiB. */
#ifndef PASSES_RULES_CPU_PLAN_H
#define PASSES_RULES_CPU_PLAN_H

#include "passes/rules/cpu/contiguity.h"
#include "passes/rules/handle_set.h"
#include "passes/rules/stages.h"
#include "targets/cpu.h"

enum {
    PARALLEL_WORK = 16384, /* the fewest iterations that repay starting threads */
    WANTED_TASKS = 16,
    FEWEST_TASKS = WANTED_TASKS / 2,
    FEWEST_LANES = 4,
    MOST_VECTORS = 4,   /* side by side in one step of a loop */
    WANTED_SUMS = 8,    /* of vectors side by side, to hide the latency of an addition */
    MOST_PLANES = 8,    /* in the lanes: compilers take no more apart by shuffles */
    GUESSED_SIZE = 256, /* for a symbolic one */
};

typedef struct {
    const Expr *extent;
    int64_t size;
} Estimate;

/* Steps that wait until all stages are scheduled, because TVM accepts few others after them: a
 * decomposed reduction can no longer be made parallel, and loop_partition hides what blocks access.
 */
typedef struct Plan Plan;
typedef struct LastSteps LastSteps;
struct LastSteps {
    void (*take)(Plan *, const LastSteps *);
    Value block, loop;
    Ints sizes;
    Value inner; /* a second loop */
};

/* While attention.c has stages scheduled for it, which then leave their outer loops serial. */
typedef struct {
    Value height; /* ABSENT until the first product has chosen */
    bool packs_first;
    Values batch_loops;
} Band;

struct Plan {
    Schedule *s;
    const RuleRun *run;
    Cpu cpu;
    LIST_OF(Estimate) estimates;
    Values irregular; /* the other blocks under the root */
    HandleSet stages; /* in order, and then those that steps made; some have been inlined since */
    HandleSet done;
    HandleSet products; /* stages into which plan_inline puts nothing */
    LIST_OF(LastSteps) last_steps;
    bool keeps_order;    /* of the terms of float reductions, which plain loops gave */
    Band *band;          /* or NULL */
    Value guarded_hoist; /* the one guarded reduction that may lose its init, or ABSENT */
};

/* plan.c */
Plan plan_open(Schedule *s, const RuleRun *run); /* declines a function without blocks */
void plan_add_stage(Plan *p, Value block);
bool plan_is_pending(const Plan *p, Value block); /* a stage that is still to be scheduled */
void plan_mark_done(Plan *p, Value block);
/* Runs `how` on a stage, and marks it done; if that refuses or warns, puts everything back. */
bool plan_try(Plan *p, void (*how)(Plan *, Value), Value block);
void plan_defer(Plan *p, LastSteps steps);
/* Defers moving the block's init to before `loop`. */
void plan_hoist_init(Plan *p, Value block, Value loop);
/* Takes that step for `guarded_hoist` at once, which frees its place. Its nest must be finished. */
void plan_hoist_guarded_now(Plan *p);
/* Schedules the pending stages, each by itself, and the blocks that are no stages; then takes the
 * last steps. */
void plan_finish(Plan *p);

/* The elements of a type in one register. Narrow types count as 32 bits, since they are widened. */
int64_t plan_lanes(const Plan *p, const Block *block);
/* The extent of an axis, or what set_estimate says of it, or a guess. */
int64_t expected_size(const Plan *p, const Block *block, int axis);
int64_t expected_points(const Plan *p, const Block *block, AxisSet axes);
/* The read that spans the most points. The block must have one. */
Region largest_read(const Plan *p, const Block *block);
/* A divisor of `size`: the largest up to `limit`, or while tuning any up to `tuning_limit`. */
Value choose_divisor(Plan *p, int64_t size, int64_t limit, int64_t tuning_limit);

/* Those of an index map, of the type that they get when the trace is replayed on `block`. */
Exprs index_params(Arena *arena, const Block *block, int rank);

/* Whether the operand is a parameter that may be packed once for all calls. */
bool plan_is_constant(const Plan *p, const Buffer *operand);

/* irregular.c */
int64_t expected_steps(Arena *arena, const Stmt *tree); /* of the innermost statements of a loop */
bool has_variables(const Stmt *tree);                   /* which TVM cannot put in vectors */

/* restage.c */
bool has_bare_loops(Arena *arena, const Func *func);
/* Makes stages of what gains by that, and gives other loops blocks, as far as either is proved. */
void restage(Schedule *s, const RuleRun *run);
/* Of the finished schedule. After it has declined, restage makes no more stages. */
void require_modest_stages(Plan *p);

/* axis_order.c. Only for a complete block or a reduction with one loop for each axis. */
void put_axes_in_order(Schedule *s, Value block);

/* fusion.c */
/* Inlines each spatial stage unless that would repeat costly work. */
void plan_inline(Plan *p);
void plan_inline_into(Plan *p, Value stage); /* only that one, and those that feed it */
Value plan_pending_handle(const Plan *p, const Stmt *block); /* as the trace knows it, or ABSENT */
/* The pending spatial stage that writes the buffer, or ABSENT. */
Value plan_producer(Plan *p, const Buffer *buffer);
/* Inlines into `block` the stages that feed it alone, but for the writer of `except`. */
void plan_absorb_inputs(Plan *p, Value block, const Buffer *except);
/* Lets `writer`, a spatial block, also do the work of the elementwise stages that follow it. */
void plan_absorb_epilogue(Plan *p, Value writer);

/* loops.c */
Value fuse_if_several(Schedule *s, Values loops);
bool run_in_parallel(Plan *p, Values loops); /* fused; false if none is long, or if it is refused */
/* Unrolls instead where the block has types that TVM cannot put in vectors, or where it must. */
void vectorize_or_unroll(Schedule *s, Value block, Value loop);
/* first_joint_axis for this CPU. A step of a block with a library call is several vectors wide. */
int first_joined_axis(const Plan *p, const Block *block, int axis);
/* Among the block's last `loops`, fuses those over `axis` and its joint axes. */
Value join_inner_loops(Plan *p, Value block, int axis, Values loops);
/* Makes the most of `loop`, the innermost one of a spatial block, which runs over `axis`. */
typedef struct {
    Value rest; /* a serial loop over what is left of the axis, or ABSENT */
    bool is_vector;
} InnerLoop;
InnerLoop schedule_inner_loop(Plan *p, Value block, int axis, Value loop);
void schedule_last_axis(Plan *p, Value block); /* the same, wherever the block has been moved */
/* Shares out the vectors of a block of constant size as those of one row, so that all are aligned
 * and only the last may be partial. False, with nothing done, if its rows cannot be joined. */
bool run_as_one_row(Plan *p, Value block, int inner);
/* Cuts a loop into parts of these lengths and a rest, so that tests in it become constant. */
void cut_loop(Plan *p, Value loop, Ints lengths);
void cut_loop_last(Plan *p, Value loop, Ints sizes); /* the same, deferred */
/* Has the last, partial step of a loop run apart, so that the others need no guard. */
void separate_last_step(Plan *p, Value steps);

/* windows.c */
/* Declines all but one reduction with several outputs, whose loops are outside those of its terms.
 */
int last_output_axis(Schedule *s, Value block);
/* The leading spatial axes whose iterations share no input through a window. */
int count_plane_axes(const Block *block, int inner);
bool has_long_window(const Plan *p, const Block *block);

/* rows.c */
bool reduces_along_rows(const Plan *p, Value block);
/* The extents of the long spatial axes with which a stage starts. */
Exprs leading_extents(Schedule *s, Value block);

/* row_runs.c */
/* Whether the nests around the blocks stand in this order, and can all move down to the last
 * without passing one that uses their results. */
bool can_merge_nests(Schedule *s, Values blocks);
/* Whether the stage starts with the extents `rows`; a reduction must have no other spatial axes. */
bool works_on_rows(Plan *p, Value stage, Exprs rows);
/* The unbroken run of such pending stages around the reduction, as far as they can be merged. */
Values stages_on_rows(Plan *p, Value reduction);

/* tiles.c */
/* Cuts a line of a product's rows into tiles. Returns the outer loop over the first one's terms. */
Value cut_into_tiles(Schedule *s, Value line, int64_t rows, bool has_lanes);
/* A model's weights come from memory. If `block` packs them once, those for the next iteration of
 * `loop` are asked for in `inner`. */
void prefetch_weights(Plan *p, const LastSteps *steps);

/* transposed.c. Does nothing but to a convolution that mostly multiplies zeros. */
void skip_inserted_zeros(Plan *p, Value stage);

/* channels.c. For a block whose loop over `channel` takes one stack of planes. */
void store_planes_apart(Schedule *s, Value writer, int channel);

/* attention.c. Hands over a nest that starts with these loops. */
void band_add_nest(Plan *p, Values batches, Value bands);

/* One stage each, in the file of that name. All decline a block that does not suit them. */
void schedule_elementwise(Plan *p, Value block);
void schedule_columns(Plan *p, Value block);    /* a long reduction down the columns of its input */
void schedule_joint_rows(Plan *p, Value block); /* one along its rows, with the terms in order */
void schedule_windows(Plan *p, Value block);    /* any reduction, a few outputs at a time */
void schedule_channels(Plan *p, Value block);   /* one over windows, with planes in the lanes */
void schedule_interpolation(Plan *p, Value block); /* a resizing, likewise; in channels.c */
void schedule_irregular(Plan *p, Value block);     /* any block */
void schedule_tiles(Plan *p, Value block);      /* a product with both rows and columns to reuse */
void schedule_total(Plan *p, Value block);      /* a long reduction to one value */
void schedule_winograd(Plan *p, Value block);   /* a convolution, with fewer products */
void schedule_attention(Plan *p, Value scores); /* with all up to the next product */
/* A reduction along the rows of its input: with the stages around it, or alone. */
void schedule_rows(Plan *p, Value reduction);
void schedule_own_rows(Plan *p, Value reduction);

#endif
