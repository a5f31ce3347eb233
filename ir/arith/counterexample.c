/* Counterexamples. Most claims that cannot be proved are plainly false, and the search for a proof
 * is slowest on those. So the claim is first tried at a few points of the known ranges. A point
 * counts only if all the facts hold there, so nothing that could be proved is ever refuted. */
#include "ir/arith/engine.h"
#include "ir/evaluate.h"

enum { STEP_LIMIT = 2000 };

/* Where each variable stands in its range; and the value of one that has none. */
typedef enum { LOW = 1, MIDDLE, HIGH } Position;

typedef struct {
    IntEvaluator base;
    const Analyzer *an;
    Position position;
} Point;

static int64_t var_value(IntEvaluator *evaluator, const Expr *var)
{
    Point *point = (Point *)evaluator;
    if (!dtype_is_index(var->dtype) || var->dtype.bits < 32)
        return int_evaluator_fail(evaluator);
    const Fact *binding = binding_of(point->an, var);
    if (!binding)
        return point->position;
    const int64_t min = int_evaluate(&point->base, binding->range.min),
                  extent = int_evaluate(&point->base, binding->range.extent);
    const int64_t value = min + (extent - 1) * (point->position - LOW) / (HIGH - LOW);
    return extent > 0 && value >= binding->bounds.min && value <= binding->bounds.max
               ? value
               : int_evaluator_fail(evaluator);
}

static bool fact_holds_at(Point *point, const Fact *fact)
{
    const int64_t value = int_evaluate(&point->base, fact->subject);
    switch (fact->kind) {
    case FACT_RANGE:
    case FACT_VALUE:
        return binding_of(point->an, fact->subject) == fact;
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

static bool fails_at(const Analyzer *an, Position position, Exprs guards, const Expr *claim)
{
    Point point = {{var_value, .fuel = STEP_LIMIT}, an, position};
    if (int_evaluate(&point.base, claim) || point.base.failed)
        return false;
    EACH (i, an->facts)
        if (!fact_holds_at(&point, &an->facts.items[i]))
            return false;
    EACH (i, guards)
        if (!int_evaluate(&point.base, guards.items[i]))
            return false;
    return !point.base.failed;
}

bool has_counterexample(const Analyzer *an, const Expr *claim)
{
    return fails_at(an, LOW, (Exprs){0}, claim) || fails_at(an, HIGH, (Exprs){0}, claim);
}

bool is_refuted(const Analyzer *an, Exprs guards, const Expr *claim)
{
    for (Position position = LOW; position <= HIGH; position++)
        if (fails_at(an, position, guards, claim))
            return true;
    return false;
}
