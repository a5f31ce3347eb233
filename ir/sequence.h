/* Long sequences.
 *
 * A step that changes one nest of a thousand should neither copy nor search the list of the others.
 * So the loops and blocks of a long sequence may be gathered in runs: short sequences that stand
 * as parts of the long one, and mean just their own parts. Visitors and rewriters need not know;
 * code that counts parts asks stmt_parts. */
#ifndef IR_SEQUENCE_H
#define IR_SEQUENCE_H

#include "ir/stmt.h"

/* The same statements, in runs if they are many and are not in runs yet. */
const Stmt *seq_in_runs(Arena *arena, const Stmt *s);

/* The position in `s->seq` of `part`, or of the run that holds it; -1 if it is no part of `s`. */
int seq_find(const Stmt *s, const Stmt *part);
bool seq_precedes(const Stmt *s, const Stmt *a, const Stmt *b); /* both are parts of `s` */

/* With any statement, or with nothing, in the place of a part; and with one more before the part
 * that stmt_parts has at `at`, for any `s`. The summary of the result may overstate. */
const Stmt *seq_replace(Arena *arena, const Stmt *s, const Stmt *part, const Stmt *replacement);
const Stmt *seq_insert(Arena *arena, const Stmt *s, int at, const Stmt *inserted);

/* A copy of `node` that is about to get `child` (or NULL) for `old`. Its summary may
 * overstate, which saves visiting the other children. */
Stmt *stmt_copy_for_child(Arena *arena, const Stmt *node, const Stmt *old, const Stmt *child);

#endif
