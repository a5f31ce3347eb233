/* Axes of a buffer that wrap around. */
#ifndef PASSES_DIRECTIVES_FOLD_STORAGE_H
#define PASSES_DIRECTIVES_FOLD_STORAGE_H

#include "passes/rewrite/sliding_window.h"

typedef struct {
    const Stmt *writer;
    int dim;
    const Expr *size;
} Ring;
typedef LIST_OF(Ring) Rings;

bool writes_a_ring(Schedule *s, const Stmt *block);
/* Refuses a block that writes or reads a ring, for a step that would move it. */
void require_no_ring_used(Schedule *s, const Stmt *block);

/* Takes the `% size` off the rings that these blocks write, wherever that is shown to change no
 * value. The open axes have no true extent, so the rings must be closed within the step; that
 * refuses one which has become too small. */
Rings rings_open(Schedule *s, Stmts blocks);
void rings_close(Schedule *s, Rings rings);

#endif
