/* A function as a chain of stages: its leaf blocks, in normal form, with some inlined away.
 *
 * In normal form a block has one loop for each axis, no axis of extent 1, and at least one spatial
 * axis, which has extent 1 if it had to be added. A block that shares a loop, has a guard or
 * runs only part of its axes is left as it is. */
#ifndef PASSES_RULES_STAGES_H
#define PASSES_RULES_STAGES_H

#include "passes/rules/shorthands.h"

/* Most rules open with the same steps, so a rule that declines leaves them to the next. */
typedef struct {
    const Func *from; /* NULL until it is filled */
    ScheduleState state;
    Values stages;
} Checkpoint;
typedef struct SharedPrefix {
    Checkpoint normal, inlined, restaged;
    bool stages_are_too_large; /* those of make_stages, as an earlier rule has found */
    bool
        earlier_rule_failed; /* an earlier rule failed where TVM would have stopped with an error */
} SharedPrefix;

Value root_block(Schedule *s);
Values top_blocks(Schedule *s); /* the root's children, as they are; declines if there are none */

/* One block to normal form, if transform_block_layout accepts it. */
void drop_unit_axes(Schedule *s, Value block);
/* Declines a function in which some leaf's axes are not simply its loops. */
Values normalize_stages(Schedule *s);
/* The same as a rule's first step; and followed by inline_spatial_runs. */
Values open_normalized(Schedule *s, const RuleRun *run);
Values open_inlined(Schedule *s, const RuleRun *run);

/* Each returns the stages that remain. The first inlines into consumers, or else into producers,
 * until none can be; the second does so within each run of spatial stages. */
Values inline_stages(Schedule *s, Values stages);
Values inline_spatial_runs(Schedule *s, Values stages);

/* Inlines what it can of all that feeds `block`. */
void inline_producers(Schedule *s, Value block);
void inline_each(Schedule *s, Values blocks); /* into its consumers, where that is proved */
/* Inlines all that follows from `block` into it, or declines. */
void absorb_consumers(Schedule *s, Value block);

/* One letter for each of the block's loops: S, R or O, for a spatial, a reduce or another axis. */
const char *stage_kinds(Schedule *s, Value block);
bool stage_is_spatial(Schedule *s, Value block);
/* Those of `loops`, the block's own, whose letter is `kind`. */
Values loops_of_kind(Schedule *s, Values loops, const char *kinds, char kind);

/* The one among `reductions`, or declines. */
Value only_reduction(Schedule *s, Values reductions);

/* Bare loops may have taken in the last block. */
void require_stages(Schedule *s, Values stages);

/* One block and at most one spatial block after it. */
typedef struct {
    Value main, epilogue; /* the epilogue may be ABSENT */
} MainStage;
MainStage main_and_epilogue(Schedule *s, Values stages); /* or declines */

/* No rule inlines such a block backwards, not even a copy: its reduction would lose its buffer. */
bool follows_reduction(Schedule *s, Value block);

#endif
