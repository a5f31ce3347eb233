/* Counterexamples. Most claims that cannot be proved are plainly false, and the search for a proof
 * is slowest on those. So the claim is first tried at two corners of the known ranges. A corner
 * counts only if all the facts hold there, so nothing that could be proved is ever refuted. */
#include "ir/arith/engine.h"
#include "ir/evaluate.h"

enum {
    STEP_LIMIT = 2000,
    FREE_VALUE = 3, /* of a variable with no range, at the high corner; it is 1 at the low one */
};

typedef struct {
    IntEvaluator base;
    const Analyzer *an;
    bool is_high;
} Corner;

static int64_t var_value(IntEvaluator *evaluator, const Expr *var)
{
    Corner *c = (Corner *)evaluator;
    if (!dtype_is_index(var->dtype) || var->dtype.bits < 32)
        return int_evaluator_fail(evaluator);
    const Fact *binding = binding_of(c->an, var);
    if (!binding)
        return c->is_high ? FREE_VALUE : 1;
    const int64_t min = int_evaluate(&c->base, binding->range.min),
                  extent = int_evaluate(&c->base, binding->range.extent);
    const int64_t value = c->is_high ? min + extent - 1 : min;
    return extent > 0 && value >= binding->bounds.min && value <= binding->bounds.max
               ? value
               : int_evaluator_fail(evaluator);
}

static bool fact_holds_at(Corner *c, const Fact *fact)
{
    const int64_t value = int_evaluate(&c->base, fact->subject);
    switch (fact->kind) {
    case FACT_RANGE:
    case FACT_VALUE:
        return binding_of(c->an, fact->subject) == fact;
    case FACT_BOUNDS:
        return value >= fact->bounds.min && value <= fact->bounds.max;
    case FACT_CONGRUENCE:
        return floor_mod(value, fact->congruence.coefficient) == fact->congruence.base;
    case FACT_NONNEGATIVE:
        return value >= 0;
    case FACT_TRUE:
        return value;
    }
    return false;
}

static bool fails_at(Corner *c, const Expr *claim)
{
    if (int_evaluate(&c->base, claim) || c->base.failed)
        return false;
    EACH (i, c->an->facts)
        if (!fact_holds_at(c, &c->an->facts.items[i]))
            return false;
    return !c->base.failed;
}

bool has_counterexample(const Analyzer *an, const Expr *claim)
{
    return fails_at(&(Corner){{var_value, .fuel = STEP_LIMIT}, .an = an}, claim) ||
           fails_at(&(Corner){{var_value, .fuel = STEP_LIMIT}, .an = an, .is_high = true}, claim);
}
