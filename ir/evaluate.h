/* The value of an integer or boolean expression at one point, for the analyses that try examples.
 * The interpreter runs nothing with this: as their judge, it keeps its own arithmetic. */
#ifndef IR_EVALUATE_H
#define IR_EVALUATE_H

#include "ir/expr.h"

/* Embed it as the first member of your own state. */
typedef struct IntEvaluator IntEvaluator;
struct IntEvaluator {
    int64_t (*var_value)(IntEvaluator *, const Expr *var);
    int64_t fuel; /* the nodes that it may still visit */
    /* Set for good by a load, a division by 0, a value past its type or past 32 bits, or the end of
     * the fuel. Values mean nothing from then on. */
    bool failed;
};

int64_t int_evaluate(IntEvaluator *evaluator, const Expr *e);

static inline int64_t int_evaluator_fail(IntEvaluator *evaluator)
{
    evaluator->failed = true;
    return 0;
}

#endif
