/* Counterexamples. Most claims that cannot be proved are plainly false, and the search for a proof
 * is slowest on those. So the claim is first tried at two corners of the known ranges. A corner
 * counts only if all the facts hold there, so nothing that could be proved is ever refuted. */
#include "ir/arith/engine.h"

enum {
    STEP_LIMIT = 2000,
    FREE_VALUE = 3, /* of a variable with no range, at the high corner; it is 1 at the low one */
    LARGEST = INT32_MAX, /* so that no operation can overflow */
};

typedef struct {
    const Analyzer *an;
    bool is_high;
    int steps;
    bool is_void; /* something had no value here */
} Corner;

static int64_t value_at(Corner *c, const Expr *e);

static int64_t no_value(Corner *c)
{
    c->is_void = true;
    return 0;
}

static int64_t var_value(Corner *c, const Expr *var)
{
    const Fact *binding = binding_of(c->an, var);
    if (!binding)
        return c->is_high ? FREE_VALUE : 1;
    const int64_t min = value_at(c, binding->range.min),
                  extent = value_at(c, binding->range.extent);
    const int64_t value = c->is_high ? min + extent - 1 : min;
    return extent > 0 && value >= binding->bounds.min && value <= binding->bounds.max ? value
                                                                                      : no_value(c);
}

static int64_t operation_value(Corner *c, Op op, int64_t a, int64_t b)
{
    const Op on_ints = op == OP_AND ? OP_MIN : op == OP_OR ? OP_MAX : op;
    int64_t value;
    return int_apply(on_ints, a, b, &value) ? value : no_value(c);
}

static int64_t value_at(Corner *c, const Expr *e)
{
    const bool is_wide = dtype_is_index(e->dtype) && e->dtype.bits >= 32;
    if (c->is_void || ++c->steps > STEP_LIMIT || !(is_wide || dtype_equal(e->dtype, DT_BOOL)))
        return no_value(c);
    int64_t value;
    if (e->kind == EXPR_INT)
        value = e->value;
    else if (e->kind == EXPR_BINARY) {
        const int64_t a = value_at(c, e->a);
        value = operation_value(c, e->op, a, value_at(c, e->b));
    } else if (e->kind == EXPR_VAR && is_wide)
        value = var_value(c, e);
    else if (e->kind == EXPR_CAST && is_wide)
        value = value_at(c, e->a);
    else
        value = e->kind == EXPR_NOT ? !value_at(c, e->a) : no_value(c);
    return value >= -LARGEST && value <= LARGEST ? value : no_value(c);
}

static bool fact_holds_at(Corner *c, const Fact *fact)
{
    const int64_t value = value_at(c, fact->subject);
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
    if (value_at(c, claim) || c->is_void)
        return false;
    EACH (i, c->an->facts)
        if (!fact_holds_at(c, &c->an->facts.items[i]))
            return false;
    return !c->is_void;
}

bool has_counterexample(const Analyzer *an, const Expr *claim)
{
    return fails_at(&(Corner){.an = an}, claim) ||
           fails_at(&(Corner){.an = an, .is_high = true}, claim);
}
