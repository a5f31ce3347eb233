/* Proofs. What the simplifier leaves open is put as "this polynomial is not negative", and its
 * atoms are eliminated one by one, innermost first, each against an inequality that bounds it on
 * the side that matters: its range, an assumption, or the definition of //, %, min or max.
 *
 * Two things are taken for granted: a divisor is not 0, and the range of a variable that the
 * condition mentions is not empty. The search backtracks, and stops when its steps run out. */
#include "ir/arith/polynomial.h"

#include "ir/query.h"

enum { STEP_LIMIT = 400, DEPTH_LIMIT = 40 };

typedef LIST_OF(Polynomial) Polynomials;

typedef struct {
    Analyzer *an;
    Polynomials premises; /* each is at least 0 */
    int steps, depth;
} Prover;

/* The goal `sign * slope * atom + rest >= 0`, where `slope` is not negative. */
typedef struct {
    const Expr *atom;
    int sign;
    Polynomial slope, rest;
} Goal;

static bool nonnegative(Prover *p, Polynomial goal);

static Polynomial negated(Analyzer *an, Polynomial a)
{
    return poly_add(an, POLY_CONSTANT(0), a, -1);
}

static Polynomial plus(Analyzer *an, Polynomial a, int64_t constant)
{
    return poly_add(an, a, POLY_CONSTANT(constant), 1);
}

/* Atoms whose variables were bound later go first, since their ranges may mention the others. */
static int64_t rank(const Analyzer *an, const Expr *atom)
{
    int i = an->facts.count;
    for (; i > 0; i--) {
        const Fact *fact = &an->facts.items[i - 1];
        if (fact->kind == FACT_RANGE && expr_uses(atom, fact->subject))
            break;
    }
    return (int64_t)i << 32 | atom->depth;
}

static const Expr *innermost_atom(const Analyzer *an, Polynomial goal)
{
    const Expr *best = NULL;
    int64_t best_rank = -1;
    EACH (i, goal.monomials)
        for (int j = 0; j < goal.monomials.items[i].degree; j++) {
            const Expr *atom = goal.monomials.items[i].atoms[j];
            const int64_t atom_rank = atom == best ? -1 : rank(an, atom);
            if (atom_rank > best_rank) {
                best = atom;
                best_rank = atom_rank;
            }
        }
    return best;
}

static bool holds_at(Prover *p, const Goal *goal, Polynomial value)
{
    const Polynomial term = poly_multiply(p->an, value, goal->slope);
    return nonnegative(p, poly_add(p->an, goal->rest, term, goal->sign));
}

/* Given `sign * weight * atom + rest >= 0` with a positive weight, the goal times that weight is at
 * least goal.rest * weight - rest * slope; and an integer is not negative if it is above -1. */
static bool follows_from(Prover *p, const Goal *goal, Polynomial weight, Polynomial rest)
{
    Analyzer *an = p->an;
    const Polynomial scaled = poly_multiply(an, plus(an, goal->rest, 1), weight);
    const Polynomial least = poly_add(an, scaled, poly_multiply(an, rest, goal->slope), -1);
    return nonnegative(p, plus(an, least, -1));
}

static bool by_premises(Prover *p, const Goal *goal)
{
    EACH (i, p->premises) {
        const Polynomial premise = p->premises.items[i];
        Polynomial weight, rest;
        poly_isolate(p->an, premise, goal->atom, &weight, &rest);
        if (goal->sign < 0)
            weight = negated(p->an, weight);
        if (weight.monomials.count == 0 && weight.constant <= 0)
            continue;
        p->premises.items[i] = POLY_CONSTANT(0); /* once on each path */
        const bool proved =
            nonnegative(p, plus(p->an, weight, -1)) && follows_from(p, goal, weight, rest);
        p->premises.items[i] = premise;
        if (proved)
            return true;
    }
    return false;
}

static bool by_range(Prover *p, const Goal *goal)
{
    Range range;
    if (!analyzer_range(p->an, goal->atom, &range))
        return false;
    Polynomial end = poly_of(p->an, range.min, false);
    if (goal->sign < 0)
        end = plus(p->an, poly_add(p->an, end, poly_of(p->an, range.extent, false), 1), -1);
    return end.monomials.count && holds_at(p, goal, end);
}

static bool by_bounds(Prover *p, const Goal *goal)
{
    const Bounds bounds = const_bounds(p->an, goal->atom);
    const int64_t end = goal->sign > 0 ? bounds.min : bounds.max;
    return end != BOUND_INFINITY && end != -BOUND_INFINITY && holds_at(p, goal, POLY_CONSTANT(end));
}

/* For b > 0: a - b < a // b * b <= a, and 0 <= a % b < b. */
static bool by_division(Prover *p, const Goal *goal)
{
    Analyzer *an = p->an;
    const Polynomial a = poly_of(an, goal->atom->a, false), b = poly_of(an, goal->atom->b, false);
    if (!nonnegative(p, b))
        return false;
    const int count = p->premises.count;
    if (b.monomials.count)
        PUSH(an->arena, p->premises, plus(an, b, -1));
    bool proved;
    if (goal->atom->op == OP_FLOORDIV)
        proved =
            follows_from(p, goal, b, goal->sign < 0 ? a : plus(an, poly_add(an, b, a, -1), -1));
    else if (goal->sign > 0)
        proved = b.monomials.count && holds_at(p, goal, POLY_CONSTANT(0));
    else
        proved = (b.monomials.count && holds_at(p, goal, plus(an, b, -1))) ||
                 (nonnegative(p, a) && holds_at(p, goal, a));
    TRUNCATE(p->premises, count);
    return proved;
}

/* These need no sign: the atom is replaced by what it equals, or by each value that it may take. */
static bool by_cases(Prover *p, const Goal *goal, bool has_sign)
{
    const Expr *atom = goal->atom;
    if (expr_is_op(atom, OP_FLOORMOD))
        return holds_at(p, goal, poly_of(p->an, atom, true));
    const bool is_call = expr_is_call(atom, BUILTIN_IF_THEN_ELSE);
    if (!is_call && atom->kind != EXPR_SELECT && !expr_is_extremum(atom))
        return false;
    const Expr *x = is_call ? atom->args.items[1] : atom->kind == EXPR_SELECT ? atom->c : atom->a;
    const Expr *y = is_call ? atom->args.items[2] : atom->b;
    const bool one_will_do = has_sign && expr_is_op(atom, goal->sign > 0 ? OP_MAX : OP_MIN);
    if (holds_at(p, goal, poly_of(p->an, x, false)) == one_will_do)
        return one_will_do;
    return holds_at(p, goal, poly_of(p->an, y, false));
}

static bool eliminate(Prover *p, Polynomial whole)
{
    Goal goal = {.atom = innermost_atom(p->an, whole), .sign = 1};
    poly_isolate(p->an, whole, goal.atom, &goal.slope, &goal.rest);
    bool has_sign = nonnegative(p, goal.slope);
    if (!has_sign) {
        goal.sign = -1;
        goal.slope = negated(p->an, goal.slope);
        has_sign = nonnegative(p, goal.slope);
    }
    const bool is_signed = dtype_is_index(goal.atom->dtype);
    const bool divides = expr_is_op(goal.atom, OP_FLOORDIV) || expr_is_op(goal.atom, OP_FLOORMOD);
    if (has_sign && (by_range(p, &goal) || by_bounds(p, &goal) || by_premises(p, &goal) ||
                     (divides && is_signed && by_division(p, &goal))))
        return true;
    return is_signed && by_cases(p, &goal, has_sign);
}

/* Divides by the common factor of the coefficients, rounding the constant down. */
static Polynomial tightened(Analyzer *an, Polynomial goal)
{
    int64_t factor = 0;
    EACH (i, goal.monomials)
        factor = int_gcd(factor, goal.monomials.items[i].coefficient);
    if (factor > 1) {
        UNSHARE(an->arena, goal.monomials);
        EACH (i, goal.monomials)
            goal.monomials.items[i].coefficient /= factor;
        goal.constant = floor_div(goal.constant, factor);
    }
    return goal;
}

/* n * m - n * k >= 0, from n >= 0 and m - k >= 0 */
static bool by_factoring(Prover *p, Polynomial goal)
{
    const Monomial *first = goal.monomials.items;
    for (int i = 0; goal.constant == 0 && goal.monomials.count > 1 && i < first->degree; i++) {
        Polynomial cofactor, rest;
        poly_isolate(p->an, goal, first->atoms[i], &cofactor, &rest);
        if (rest.monomials.count == 0)
            return nonnegative(p, poly_of(p->an, first->atoms[i], false)) &&
                   nonnegative(p, cofactor);
    }
    return false;
}

static bool nonnegative(Prover *p, Polynomial goal)
{
    if (p->an->overflowed)
        return false;
    const Bounds bounds = poly_bounds(p->an, goal);
    if (bounds.min >= 0 || bounds.max < 0)
        return bounds.min >= 0;
    if (p->steps++ >= STEP_LIMIT || p->depth >= DEPTH_LIMIT)
        return false;
    p->depth++;
    goal = tightened(p->an, goal);
    const bool proved = by_factoring(p, goal) || eliminate(p, goal);
    p->depth--;
    return proved;
}

static void add_premise(Prover *p, const Expr *e, int64_t least)
{
    const Polynomial premise = plus(p->an, poly_of(p->an, e, false), -least);
    if (premise.monomials.count)
        PUSH(p->an->arena, p->premises, tightened(p->an, premise));
}

/* low + slack <= high. Here and below, `claim` is the whole condition as it was asked. */
static bool prove_order(Analyzer *an, const Expr *claim, const Expr *low, const Expr *high,
                        int64_t slack)
{
    Prover p = {.an = an};
    an->overflowed = false;
    EACH (i, an->facts) {
        const Fact *fact = &an->facts.items[i];
        if (fact->kind == FACT_NONNEGATIVE)
            add_premise(&p, fact->subject, 0);
        else if (fact->kind == FACT_RANGE && fact->range.extent->kind != EXPR_INT &&
                 expr_uses(claim, fact->subject) && binding_of(an, fact->subject) == fact)
            add_premise(&p, fact->range.extent, 1);
    }
    const Polynomial gap = poly_add(an, poly_of(an, high, false), poly_of(an, low, false), -1);
    return nonnegative(&p, plus(an, gap, -slack));
}

static bool prove_equality(Analyzer *an, const Expr *claim, const Expr *a, const Expr *b)
{
    an->overflowed = false;
    const Polynomial apart = poly_add(an, poly_of(an, a, true), poly_of(an, b, true), -1);
    if (apart.monomials.count == 0 && !an->overflowed)
        return apart.constant == 0;
    return prove_order(an, claim, a, b, 0) && prove_order(an, claim, b, a, 0);
}

static bool prove(Analyzer *an, const Expr *claim, const Expr *e);

static bool prove_unless(Analyzer *an, const Expr *claim, const Expr *goal, const Expr *escape)
{
    const int mark = analyzer_mark(an);
    analyzer_assume(an, negation(an, escape));
    const bool proved = prove(an, claim, simplify(an, goal));
    analyzer_restore(an, mark);
    return proved;
}

static bool prove(Analyzer *an, const Expr *claim, const Expr *e)
{
    if (e->kind == EXPR_INT)
        return e->value != 0;
    if (e->holds & HAS_EFFECT)
        return false;
    if (e->kind != EXPR_BINARY)
        return is_assumed(an, e);
    if (e->op == OP_AND)
        return prove(an, claim, e->a) && prove(an, claim, e->b);
    if (e->op == OP_OR)
        return prove_unless(an, claim, e->b, e->a) || prove(an, claim, e->a);
    if (e->op < OP_EQ || !dtype_is_integer(e->a->dtype) || e->dtype.lanes != 1)
        return false;
    if (e->op == OP_EQ)
        return prove_equality(an, claim, e->a, e->b);
    if (e->op == OP_NE)
        return prove_order(an, claim, e->a, e->b, 1) || prove_order(an, claim, e->b, e->a, 1);
    if (e->op == OP_LT || e->op == OP_LE)
        return prove_order(an, claim, e->a, e->b, e->op == OP_LT);
    return prove_order(an, claim, e->b, e->a, e->op == OP_GT);
}

bool can_prove(Analyzer *an, const Expr *condition)
{
    if (condition->kind == EXPR_INT)
        return condition->value != 0;
    if (has_counterexample(an, condition))
        return false;
    if (holds_plainly(an, (Exprs){0}, condition))
        return true;
    const Expr *simple = simplify(an, condition);
    if (simple->kind == EXPR_INT)
        return simple->value != 0;
    Memo *memo = memo_of(an, condition);
    if (!memo->has_proof) {
        const bool proved = prove(an, condition, simple);
        memo = memo_of(an, condition);
        memo->is_proved = proved;
        memo->has_proof = true;
    }
    return memo->is_proved;
}

bool can_prove_equal(Analyzer *an, const Expr *a, const Expr *b)
{
    if (a == b)
        return true;
    if (a->kind == EXPR_INT && b->kind == EXPR_INT)
        return a->value == b->value;
    if (!dtype_is_integer(a->dtype) || !dtype_is_integer(b->dtype))
        return simplify(an, a) == simplify(an, b);
    return can_prove(an, expr_eq(an->arena, a, b));
}

bool can_prove_within(Analyzer *an, const Expr *e, const Expr *end)
{
    return can_prove(an, expr_lt(an->arena, e, end)) &&
           can_prove(an, expr_op_int(an->arena, OP_GE, e, 0));
}

bool can_prove_divisible(Analyzer *an, const Expr *a, const Expr *divisor)
{
    divisor = simplify(an, divisor);
    if (expr_is_int(divisor, 0))
        return false;
    if (a->kind == EXPR_INT && divisor->kind == EXPR_INT)
        return floor_mod(a->value, divisor->value) == 0;
    if (expr_is_int(simplify(an, expr_floormod(an->arena, a, divisor)), 0))
        return true;
    if (divisor->kind == EXPR_INT)
        return false;
    return exact_quotient(an, a, divisor) || can_prove_equal(an, a, divisor);
}
