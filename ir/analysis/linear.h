/* Integer solutions of linear equations and inequalities, by eliminating one unknown at a time. */
#ifndef IR_ANALYSIS_LINEAR_H
#define IR_ANALYSIS_LINEAR_H

#include "ir/base/list.h"

/* cell[0] + cell[1] * x1 + cell[2] * x2 + ... is at least 0, or exactly 0. */
typedef struct {
    int64_t *cell;
    bool is_equation;

    /* The search's own, since most cells are 0 and most rows do not change. NULL until the row is
     * reduced, and again once a coefficient changes. */
    const uint8_t *columns; /* of its unknowns */
    int unknowns;
    uint32_t shape; /* the same for parallel rows */
} Row;
typedef LIST_OF(Row) Rows;

typedef enum { LINEAR_NONE, LINEAR_FOUND, LINEAR_GAVE_UP } LinearResult;

enum { MAX_WIDTH = 192 };

/* Rows have `width` cells. A solution goes to x[1] and on. Work is taken from `*budget`. */
LinearResult linear_solve(Arena *scratch, Rows rows, int width, int64_t *x, int64_t *budget);

#endif
