/* A sum that a team of threads shares, as the matrix-vector rules compute it, in three levels:
 * each vector lane of each thread sums its own terms; a thread adds its lanes; the team adds its
 * threads. A thread block holds several teams, each with rows of its own. */
#ifndef PASSES_RULES_GPU_GEMV_REDUCTION_H
#define PASSES_RULES_GPU_GEMV_REDUCTION_H

#include "passes/rules/gpu/family.h"
#include "passes/rules/matvec.h"
#include "targets/limits.h"

typedef struct {
    Value teams, members;  /* how many in a thread block, and in a team */
    bool members_along_y;  /* else threadIdx.x counts the members and threadIdx.y the teams */
    int64_t rows_per_team; /* 0 where a team's one row is not tiled */
    bool batched;          /* a loop over a bucket of vectors stands under blockIdx.y */

    Value lane_sum, thread_sum, team_sum; /* the blocks */
    Value thread_block;                   /* the loop bound to blockIdx.x */
} Teams;

ThreadAxis team_axis(const Teams *t);
ThreadAxis member_axis(const Teams *t);

/* Halves the teams, and then the members, until the target has that many threads. */
void teams_fit(Schedule *s, int64_t *teams, int64_t *members);

/* Splits t->team_sum into the three levels; its two innermost loops are given. Returns the loops of
 * t->lane_sum, which end in a member and a lane. */
Values teams_factor(Schedule *s, Teams *t, Value member, Value lane);
void teams_bind(Schedule *s, Teams *t, Value thread_block, Value team, Value member);

/* The first level for a matrix whose terms lie side by side: each member takes a run of `run`
 * terms at a time, `lanes` at once. `rows` and `terms` are the innermost loops of t->team_sum. */
typedef struct {
    Value batch; /* the loop outside the rows, if t->batched */
    Value team, member, rounds;
} RowLoops;
RowLoops teams_sum_along_rows(Schedule *s, Teams *t, Value rows, Value terms, int64_t run,
                              int64_t lanes);

/* The bytes of all of `vectors`, and `extra` elements for each; or SYMBOLIC. */
int64_t vectors_bytes(Buffers vectors, int64_t extra);
/* Has the thread block copy the whole vector to shared memory, at the loop `member`. */
void teams_share_vector(Schedule *s, const Teams *t, Value member, int64_t most_lanes,
                        Value unroll);

/* Moves the two upper levels into the thread block. Returns the loops of t->thread_sum that stand
 * inside the threads, outermost first. */
Values teams_combine(Schedule *s, const Teams *t);
/* Keeps the two lower levels in registers, cleared before the given loops. */
void teams_use_registers(Schedule *s, const Teams *t, Value lane_loop, Value thread_loop);

/* Moves a broadcasting epilogue into the thread block, `count` of its elements at once. */
void teams_broadcast(Schedule *s, const Teams *t, Value epilogue, Value count, ThreadAxis axis);
/* Moves an elementwise epilogue there, so that each team finishes its own rows. */
void teams_finish_rows(Schedule *s, const Teams *t, Value epilogue);

#endif
