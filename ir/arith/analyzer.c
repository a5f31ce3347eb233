/* The stack of facts, and the memory of results.
 *
 * Each push names a new state, and a remembered result counts only in the state that it was found
 * in. Restoring a mark brings an old state back, and its results with it. */
#include "ir/arith/engine.h"

#include "ir/query.h"
#include "ir/subst.h"

Analyzer *analyzer_new(Arena *arena)
{
    Analyzer *an = NEW(arena, Analyzer);
    an->arena = arena;
    return an;
}

Arena *analyzer_arena(const Analyzer *an)
{
    return an->arena;
}

Memo *memo_of(Analyzer *an, const Expr *e)
{
    Memo *memo = map_get(&an->memos, e);
    if (!memo) {
        memo = arena_alloc_raw(an->arena, sizeof *memo);
        map_put(an->arena, &an->memos, e, memo);
    } else if (memo->state == an->state) {
        return memo;
    }
    *memo = (Memo){.state = an->state};
    return memo;
}

static inline void push(Analyzer *an, Fact fact)
{
    fact.state = an->state = ++an->last_state;
    if (fact.kind != FACT_RANGE && fact.kind != FACT_VALUE)
        an->assumed |= fact.subject->mentions;
    PUSH(an->arena, an->facts, fact);
}

int analyzer_mark(const Analyzer *an)
{
    return an->facts.count;
}

void analyzer_restore(Analyzer *an, int mark)
{
    TRUNCATE(an->facts, mark);
    an->state = mark ? LAST(an->facts).state : 0;
}

const Fact *binding_of(const Analyzer *an, const Expr *var)
{
    for (int i = an->facts.count - 1; i >= 0; i--) {
        const Fact *fact = &an->facts.items[i];
        if (fact->subject == var && (fact->kind == FACT_RANGE || fact->kind == FACT_VALUE))
            return fact;
    }
    return NULL;
}

bool analyzer_range(const Analyzer *an, const Expr *var, Range *range)
{
    const Fact *fact = binding_of(an, var);
    if (fact)
        *range = fact->range;
    return fact != NULL;
}

static void analyzer_bind_value(Analyzer *an, const Expr *var, const Expr *value)
{
    const Expr *simple = simplify(an, expr_convert(an->arena, var->dtype, value));
    if (expr_uses(simple, var) || simple->holds & HAS_EFFECT)
        return;
    const DType counter = dtype_is_integer(value->dtype) ? value->dtype : DT_INT32;
    push(an, (Fact){FACT_VALUE, .subject = var, .bounds = const_bounds(an, simple),
                    .range = {value, expr_int(an->arena, counter, 1)}, .value = simple});
}

void analyzer_bind(Analyzer *an, const Expr *var, Range range)
{
    if (expr_is_int(range.extent, 1)) {
        analyzer_bind_value(an, var, range.min);
        return;
    }
    if (expr_is_int(range.min, 0) && range.extent->kind == EXPR_INT && range.extent->value > 1) {
        push(an, (Fact){FACT_RANGE, .subject = var, .bounds = {0, range.extent->value - 1},
                        .range = range});
        return;
    }
    const Bounds first = const_bounds(an, range.min);
    const Bounds steps = bounds_add(const_bounds(an, range.extent), (Bounds){-1, -1});
    const Bounds bounds = bounds_add(first, (Bounds){0, steps.max < 0 ? 0 : steps.max});
    push(an, (Fact){FACT_RANGE, .subject = var, .bounds = bounds, .range = range});
}

bool is_assumed(const Analyzer *an, const Expr *condition)
{
    if (condition->mentions & ~an->assumed)
        return false;
    EACH (i, an->facts)
        if (an->facts.items[i].subject == condition && an->facts.items[i].kind == FACT_TRUE)
            return true;
    return false;
}

/* low + slack <= high */
static void assume_order(Analyzer *an, const Expr *low, const Expr *high, int64_t slack)
{
    const Pass pass = an->pass;
    const bool overflowed = an->overflowed;
    an->pass = PASS_COLLECT;
    an->overflowed = false;
    Sum gap = sum_plus(an, sum_of(an, high), sum_of(an, low), -1);
    gap.constant = checked_add(an, gap.constant, -slack);
    const Expr *subject = sum_expr(an, gap);
    if (!an->overflowed && gap.terms.count)
        push(an, (Fact){FACT_NONNEGATIVE, .subject = subject, .sum = gap});
    an->pass = pass;
    an->overflowed = overflowed;
}

static void assume_comparison(Analyzer *an, const Expr *condition)
{
    const Expr *a = condition->a, *b = condition->b;
    Bounds bounds;
    const Expr *subject = confined_by(condition, &bounds);
    if (subject) {
        push(an, (Fact){FACT_BOUNDS, .subject = subject, .bounds = bounds});
        if (subject->kind == EXPR_VAR)
            return;
        if (bounds.min == bounds.max && expr_is_op_by_int(subject, OP_FLOORMOD) &&
            subject->b->value > 0)
            push(an, (Fact){FACT_CONGRUENCE, .subject = subject->a,
                            .congruence = {subject->b->value,
                                           floor_mod(bounds.min, subject->b->value)}});
    }
    const Op op = condition->op;
    if (op == OP_LT || op == OP_LE || op == OP_EQ)
        assume_order(an, a, b, op == OP_LT);
    if (op == OP_GT || op == OP_GE || op == OP_EQ)
        assume_order(an, b, a, op == OP_GT);
}

void analyzer_assume(Analyzer *an, const Expr *condition)
{
    if (condition->kind == EXPR_INT || condition->holds & HAS_EFFECT)
        return;
    if (condition->kind == EXPR_NOT)
        condition = negation(an, condition->a);
    if (expr_is_call(condition, BUILTIN_LIKELY)) {
        analyzer_assume(an, condition->args.items[0]);
    } else if (expr_is_op(condition, OP_AND)) {
        analyzer_assume(an, condition->a);
        analyzer_assume(an, condition->b);
    } else if (condition->kind == EXPR_BINARY && condition->op >= OP_EQ && condition->op <= OP_GE &&
               condition->op != OP_NE && dtype_is_index(condition->a->dtype)) {
        assume_comparison(an, condition);
    } else {
        push(an, (Fact){FACT_TRUE, .subject = condition});
    }
}

const Expr *step_along(Analyzer *an, const Expr *index, const Expr *var)
{
    Arena *arena = analyzer_arena(an);
    const Expr *next = expr_subst_var(arena, index, var, expr_op_int(arena, OP_ADD, var, 1));
    return simplify(an, expr_sub(arena, next, index));
}
