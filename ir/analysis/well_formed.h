/* Faults in what a function defines and declares. */
#ifndef IR_ANALYSIS_WELL_FORMED_H
#define IR_ANALYSIS_WELL_FORMED_H

#include "ir/analysis/access.h"

typedef struct {
    const char *code;
    const char *message;
    const Stmt *user; /* the first statement that has it */
} Flaw;
typedef LIST_OF(Flaw) Flaws;

/* What would keep the printed function from being read: a variable or a buffer that is used where
 * no definition is in force, a vector before the last index, a match of another size. */
Flaws find_flaws(Arena *arena, const Func *func);

/* The accesses under a block that are shown to leave its T.reads and T.writes, one for each buffer.
 */
Accesses find_undeclared_accesses(Arena *arena, const Stmt *block);

#endif
