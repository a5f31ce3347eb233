/* What the checks of this folder share. */
#ifndef PASSES_LEGALITY_INTERNAL_H
#define PASSES_LEGALITY_INTERNAL_H

#include "passes/legality/legality.h"

/* The accesses to one buffer under a loop, with the facts that make a dependence between two
 * iterations harmless.
 */
typedef struct {
    Schedule *s;
    const Footprint *footprint;
    const Stmt *loop; /* whose iterations are compared; the innermost, for a nest */
    int outer;        /* the number of loops whose iteration the two executions share */
    int level;        /* the number of loops down to `loop` */
    Accesses uses;
} Carried;

/* Whether each iteration writes every cell before it reads it, and either nothing else uses the
 * buffer (if `may_be_private`) or all iterations write the same values. Warns if that is likely but
 * not shown. */
bool carried_is_recomputed(const Carried *carried, bool may_be_private);

/* The accesses that differ in their cells or their loops. A write stands for its twins. */
Accesses distinct_accesses(Arena *arena, Accesses uses);

/* Both belong to one block that accumulates into their buffer, with a commutative reducer. */
bool are_commuting_updates(Arena *arena, const Access *a, const Access *b);

/* Warns of what the analysis cannot see: opaque calls, and indices read from changing buffers. */
void warn_of_blind_spots(Schedule *s, const Footprint *footprint);

/* require_no_dependence, given what the solver found. */
void judge_dependence(Schedule *s, Dependence *m, Solution solution, const char *problem);

/* Two executions in different iterations of a concurrent loop that are not shown to stay apart. */
typedef struct {
    const Stmt *loop;
    Dependence *dependence;
    Solution solution;
    const char *problem;
} Race;

typedef struct {
    const Stmt *loop;
    const Footprint *footprint;
    const Buffer *buffer;
    bool has_barriers; /* the program was written for threads, which may then exchange values */
    bool (*judge)(Schedule *s, const Race *race); /* refuses, or says whether to go on */
} RaceSearch;
void find_races(Schedule *s, RaceSearch search);

typedef struct {
    Access read;
    Solution example; /* ANSWER_NEVER if none was found */
} UnwrittenRead;
/* A read of a cell that holds nothing, on which all.items[store] builds the value of a parameter.
 * `all` are the accesses of the function. */
UnwrittenRead find_unwritten_operand(Schedule *s, Accesses all, int store);

/* The loop may stand inside, or around, others that are bound to its thread axis. */
void require_threads_nest(Schedule *s, const Stmt *loop, const Footprint *footprint);
/* require_visible, for one thread axis or (NO_THREAD) all. */
void require_visible_along(Schedule *s, const Buffer *buffer, ThreadAxis axis);

#endif
