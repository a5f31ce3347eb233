/* Faults in what a function defines and declares. */
#ifndef IR_ANALYSIS_WELL_FORMED_H
#define IR_ANALYSIS_WELL_FORMED_H

#include "ir/analysis/access.h"

typedef struct {
    const char *name;
    const Stmt *user;          /* the first statement that uses it */
    bool has_misplaced_vector; /* it is defined, but an index before its last has several lanes */
} UndefinedName;
typedef LIST_OF(UndefinedName) UndefinedNames;

/* The variables and buffers that are used where no definition is in force. */
UndefinedNames find_undefined_names(Arena *arena, const Func *func);

/* The accesses under a block that are shown to leave its T.reads and T.writes, one for each buffer.
 */
Accesses find_undeclared_accesses(Arena *arena, const Stmt *block);

#endif
