/* Products of the unknowns of linear rows, each as a further unknown. */
#ifndef IR_ANALYSIS_MONOMIALS_H
#define IR_ANALYSIS_MONOMIALS_H

#include "ir/analysis/linear.h"

typedef struct {
    int width;
    uint32_t factors[MAX_WIDTH]; /* the columns that a product is made of, a byte each; else 0 */
    bool varies[MAX_WIDTH];      /* it is more than a size */
} Columns;

/* Adds `a * b` to `sum`. False if a number or a degree grows too large, or if a product that varies
 * has no column and none may be added. */
bool add_row_product(Columns *columns, const int64_t *a, const int64_t *b, bool may_widen,
                     int64_t *sum);

#endif
