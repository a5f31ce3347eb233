/* Long sequences.
 *
 * A step that changes one nest of a thousand should neither copy nor search the list of the others.
 * So the loops and blocks of a long sequence may be gathered in a tree of runs: short sequences
 * that stand as items of a longer one, and mean just their own parts. Visitors and rewriters need
 * not know; code that counts parts asks here, or stmt_parts. */
#ifndef IR_SEQUENCE_H
#define IR_SEQUENCE_H

#include "ir/stmt.h"

/* The same statements, in runs if they are many. */
const Stmt *seq_in_runs(Arena *arena, const Stmt *s);

/* Positions are those of stmt_parts. */
static inline int stmt_part_count(const Stmt *s)
{
    return s->kind == STMT_SEQ ? s->part_count : 1;
}
const Stmt *stmt_part(const Stmt *s, int at);
int seq_find(const Stmt *s, const Stmt *part); /* -1 if `s` is no sequence that has this part */

/* With any statement, or with nothing, in the place of a part; and with one more before the part at
 * `at`, for any `s`. */
const Stmt *seq_replace(Arena *arena, const Stmt *s, const Stmt *part, const Stmt *replacement);
const Stmt *seq_insert(Arena *arena, const Stmt *s, int at, const Stmt *inserted);

/* Calls `differ` for the parts of two versions of a body, in order, but for most of those that they
 * share. A part comes with the one that stands in its place, or else with NULL. */
typedef void (*PartPair)(void *context, const Stmt *old, const Stmt *new);
void seq_compare(Arena *arena, const Stmt *old, const Stmt *new, PartPair differ, void *context);

#endif
