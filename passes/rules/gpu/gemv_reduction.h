/* A sum that a group of threads shares, as the matrix-vector rules compute it, in three levels:
 * each vector lane of each thread sums its own terms; a thread adds its lanes; the group adds its
 * threads. A thread block holds several groups, each with rows of its own. */
#ifndef PASSES_RULES_GPU_GEMV_REDUCTION_H
#define PASSES_RULES_GPU_GEMV_REDUCTION_H

#include "passes/rules/gpu/family.h"
#include "passes/rules/matvec.h"
#include "targets/limits.h"

typedef struct {
    Value groups, members;  /* how many in a thread block, and in a group */
    bool members_along_y;   /* else threadIdx.x counts the members and threadIdx.y the groups */
    int64_t rows_per_group; /* 0 where a group's one row is not tiled */
    bool batched;           /* a loop over a bucket of vectors stands under blockIdx.y */

    Value lane_sum, thread_sum, group_sum; /* the blocks */
    Value thread_block;                    /* the loop bound to blockIdx.x */
} GroupReduction;

ThreadAxis group_axis(const GroupReduction *t);
ThreadAxis member_axis(const GroupReduction *t);

/* Halves the groups, and then the members, until the target has that many threads. */
void groups_fit(Schedule *s, int64_t *groups, int64_t *members);

/* Splits t->group_sum into the three levels; its two innermost loops are given. Returns the loops
 * of t->lane_sum, which end in a member and a lane. */
Values groups_factor(Schedule *s, GroupReduction *t, Value member, Value lane);
void groups_bind(Schedule *s, GroupReduction *t, Value thread_block, Value group, Value member);

/* The first level for a matrix whose terms lie side by side: each member takes a run of `run`
 * terms at a time, `lanes` at once. `rows` and `terms` are the innermost loops of t->group_sum. */
typedef struct {
    Value batch; /* the loop outside the rows, if t->batched */
    Value group, member, rounds;
} RowLoops;
RowLoops groups_sum_along_rows(Schedule *s, GroupReduction *t, Value rows, Value terms, int64_t run,
                               int64_t lanes);

/* The bytes of all of `vectors`, and `extra` elements for each; or SYMBOLIC. */
int64_t vectors_bytes(Buffers vectors, int64_t extra);
/* Has the thread block copy the whole vector to shared memory, at the loop `member`. */
void groups_share_vector(Schedule *s, const GroupReduction *t, Value member, int64_t most_lanes,
                         Value unroll);

/* Moves the two upper levels into the thread block. Returns the loops of t->thread_sum that stand
 * inside the threads, outermost first. */
Values groups_combine(Schedule *s, const GroupReduction *t);
/* Keeps the two lower levels in registers, cleared before the given loops. */
void groups_use_registers(Schedule *s, const GroupReduction *t, Value lane_loop, Value thread_loop);

/* Moves a broadcasting epilogue into the thread block, `count` of its elements at once. */
void groups_broadcast(Schedule *s, const GroupReduction *t, Value epilogue, Value count,
                      ThreadAxis axis);
/* Moves an elementwise epilogue there, so that each group finishes its own rows. */
void groups_finish_rows(Schedule *s, const GroupReduction *t, Value epilogue);

#endif
