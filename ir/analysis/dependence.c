/* Most questions are settled without the solver: equal indices imply that some of their parts are
 * equal, digit by digit, until the loop variables themselves are. That also works for symbolic
 * extents, where the solver can only try sizes. */
#include "ir/analysis/dependence.h"

#include "ir/subst.h"

#include <stdlib.h>

typedef struct {
    const Expr *atom;
    int64_t scale;
} Term;
typedef LIST_OF(Term) Terms;

/* `source % upper // lower` agrees; a NULL `lower` is 1, and a NULL `upper` is infinite. */
typedef struct {
    const Expr *source, *lower, *upper;
} Digit;

typedef struct {
    const Expr *a, *b;
    bool is_open;
} Equation;

struct Dependence {
    Arena *arena;
    const Access *side[2];
    Analyzer *analyzer[2];
    int shared;
    Exprs agreed;
    LIST_OF(Digit) digits;
    LIST_OF(Equation) equations;
    bool renamed;
    Subst in_b;
};

static Analyzer *analyzer_of(Dependence *m, int side)
{
    if (!m->analyzer[side])
        m->analyzer[side] = side && m->side[0] == m->side[1]
                                ? analyzer_of(m, 0)
                                : access_analyzer(m->arena, m->side[side]);
    return m->analyzer[side];
}

/* A size, a shared loop's variable, or one with a single value. */
static bool var_agrees(const Dependence *m, const Expr *var)
{
    for (int side = 0; side < 2; side++) {
        const Domain domain = m->side[side]->domain;
        const int at = domain_find(domain, var);
        if (at >= m->shared && !(expr_is_int(domain.items[at].range.extent, 1) &&
                                 !domain.items[at].range.min->mentions))
            return false;
    }
    return true;
}

bool dependence_agrees(Dependence *m, const Expr *e)
{
    if (!e || (!e->mentions && !(e->holds & HAS_EFFECT)) || exprs_find(m->agreed, e) >= 0)
        return true;
    if (e->kind == EXPR_VAR)
        return var_agrees(m, e);
    if (e->holds & HAS_EFFECT)
        return false;
    if (e->kind < EXPR_LOAD)
        return dependence_agrees(m, e->a) && dependence_agrees(m, e->b) &&
               dependence_agrees(m, e->c);
    EACH (i, e->args)
        if (!dependence_agrees(m, e->args.items[i]))
            return false;
    return true;
}

static void add_equation(Dependence *m, const Expr *a, const Expr *b)
{
    PUSH(m->arena, m->equations, (Equation){a, b, true});
}

static void learn(Dependence *m, const Expr *e)
{
    if (dependence_agrees(m, e))
        return;
    PUSH(m->arena, m->agreed, e);
    if (e->kind == EXPR_CAST && dtype_is_index(e->a->dtype) && dtype_is_index(e->dtype) &&
        e->dtype.bits >= 32)
        learn(m, e->a);
    if (e->kind != EXPR_BINARY)
        return;
    if (e->op <= OP_MUL)
        add_equation(m, e, e);
    if ((e->op != OP_FLOORDIV && e->op != OP_FLOORMOD) || !dependence_agrees(m, e->b))
        return;

    const Expr *inner = e->a;
    const bool divides = e->op == OP_FLOORDIV;
    PUSH(m->arena, m->digits, divides ? (Digit){inner, e->b, NULL} : (Digit){inner, NULL, e->b});
    if (!(expr_is_op(inner, OP_FLOORDIV) || expr_is_op(inner, OP_FLOORMOD)) ||
        !dependence_agrees(m, inner->b))
        return;
    if (inner->op == OP_FLOORDIV) {
        const Expr *product = expr_mul(m->arena, inner->b, e->b);
        PUSH(m->arena, m->digits,
             divides ? (Digit){inner->a, product, NULL} : (Digit){inner->a, inner->b, product});
    } else if (can_prove_divisible(analyzer_of(m, 0), inner->b, e->b)) {
        PUSH(m->arena, m->digits,
             divides ? (Digit){inner->a, e->b, inner->b} : (Digit){inner->a, NULL, e->b});
    }
}

static bool is_multiple(Dependence *m, const Expr *e, const Expr *of)
{
    if (!of || e == of)
        return true;
    if (e && e->kind == EXPR_INT && of->kind == EXPR_INT)
        return of->value > 0 && e->value % of->value == 0;
    return e ? can_prove_divisible(analyzer_of(m, 0), e, of) : expr_is_int(of, 1);
}

/* Do the agreed digits of `source`, from the lowest up, make all of it? */
static bool digits_complete(Dependence *m, const Expr *source)
{
    const Expr *known = NULL; /* source % known agrees */
    for (int round = 0; round <= m->digits.count; round++) {
        const Expr *before = known;
        EACH (i, m->digits) {
            const Digit digit = m->digits.items[i];
            if (digit.source != source || !is_multiple(m, known, digit.lower))
                continue;
            if (!digit.upper)
                return true;
            if (is_multiple(m, digit.upper, known))
                known = digit.upper;
        }
        if (known == before)
            break;
    }
    return known && can_prove_within(analyzer_of(m, 0), source, known) &&
           can_prove_within(analyzer_of(m, 1), source, known);
}

/* A NULL atom stands for 1. */
static bool gather_terms(Arena *arena, const Expr *e, int64_t scale, Terms *terms)
{
    if (expr_is_op(e, OP_ADD) || expr_is_op(e, OP_SUB))
        return gather_terms(arena, e->a, scale, terms) &&
               gather_terms(arena, e->b, e->op == OP_ADD ? scale : -scale, terms);
    const Expr *factor = e->kind == EXPR_INT      ? e
                         : !expr_is_op(e, OP_MUL) ? NULL
                         : e->b->kind == EXPR_INT ? e->b
                                                  : e->a;
    if (factor && factor->kind == EXPR_INT) {
        if (__builtin_mul_overflow(scale, factor->value, &scale) || scale > INT64_MAX / 1024 ||
            scale < INT64_MIN / 1024)
            return false;
        if (factor != e)
            return gather_terms(arena, factor == e->b ? e->a : e->b, scale, terms);
        e = NULL;
    }
    EACH (i, *terms)
        if (terms->items[i].atom == e)
            return !__builtin_add_overflow(terms->items[i].scale, scale, &terms->items[i].scale);
    PUSH(arena, *terms, (Term){e, scale});
    return true;
}

typedef struct {
    double low, high; /* exact below 2^53, and beyond any scale above */
} Spread;

/* Widens the values that a's side minus b's side can take by one term of one side. */
static void widen(Dependence *m, int side, Term term, Spread *spread)
{
    Bounds bounds = {1, 1};
    if (term.atom) {
        const int at = domain_find(m->side[side]->domain, term.atom);
        const Range *range = at < 0 ? NULL : &m->side[side]->domain.items[at].range;
        if (range && expr_is_int(range->min, 0) && range->extent->kind == EXPR_INT)
            bounds = (Bounds){0, range->extent->value > 0 ? range->extent->value - 1 : 0};
        else
            bounds = const_bounds(analyzer_of(m, side), term.atom);
    }
    const double scale = side ? -(double)term.scale : (double)term.scale;
    spread->low += scale * (double)(scale > 0 ? bounds.min : bounds.max);
    spread->high += scale * (double)(scale > 0 ? bounds.max : bounds.min);
}

static const Expr *sum_of(Arena *arena, Terms terms, int64_t divisor)
{
    const Expr *sum = expr_int(arena, DT_INT32, 0);
    EACH (i, terms) {
        const Term term = terms.items[i];
        const Expr *atom = term.atom ? term.atom : expr_int(arena, DT_INT32, 1);
        sum = expr_add(arena, sum, expr_op_int(arena, OP_MUL, atom, term.scale / divisor));
    }
    return sum;
}

/* high * size + low, with 0 <= low < size on both sides: then `high` agrees. */
static void split_at_size(Dependence *m, Terms common, const Terms rest[2])
{
    EACH (i, common) {
        const Expr *product = common.items[i].atom;
        if (!expr_is_op(product, OP_MUL) ||
            dependence_agrees(m, product->a) == dependence_agrees(m, product->b))
            continue;
        const bool size_is_last = dependence_agrees(m, product->b);
        const Expr *size = expr_op_int(m->arena, OP_MUL, size_is_last ? product->b : product->a,
                                       llabs(common.items[i].scale));
        bool separate = true;
        for (int side = 0; side < 2 && separate; side++) {
            Terms low = rest[side];
            EACH (j, common)
                if (j != i)
                    PUSH(m->arena, low, common.items[j]);
            separate = can_prove_within(analyzer_of(m, side), sum_of(m->arena, low, 1), size);
        }
        if (separate)
            learn(m, size_is_last ? product->a : product->b);
    }
}

/* Of the terms on both sides, largest first, the first few agree as a sum if all the others cannot
 * make up for a change in it. */
static void split_at_scale(Dependence *m, Terms common, const Terms rest[2])
{
    Spread spread = {0, 0};
    for (int side = 0; side < 2; side++)
        EACH (i, rest[side])
            widen(m, side, rest[side].items[i], &spread);
    for (int cut = common.count; cut > 0; cut--) {
        int64_t step = 0;
        for (int i = 0; i < cut; i++)
            step = int_gcd(step, common.items[i].scale);
        if (spread.high < (double)step && spread.low > -(double)step)
            learn(m, cut == 1 ? common.items[0].atom
                              : sum_of(m->arena, SLICE(Terms, common, 0, cut), step));
        widen(m, 0, common.items[cut - 1], &spread);
        widen(m, 1, common.items[cut - 1], &spread);
    }
}

/* False if it has nothing more to tell. */
static bool use_equation(Dependence *m, const Expr *a, const Expr *b)
{
    Terms sides[2] = {{0}, {0}}, common = {0}, rest[2] = {{0}, {0}};
    if (!dtype_is_index(a->dtype) || a->dtype.bits < 32 || !dtype_is_index(b->dtype) ||
        b->dtype.bits < 32 || !gather_terms(m->arena, a, 1, &sides[0]))
        return false;
    if (a == b) {
        sides[1] = sides[0];
        UNSHARE(m->arena, sides[1]);
    } else if (!gather_terms(m->arena, b, 1, &sides[1])) {
        return false;
    }
    EACH (i, sides[0]) {
        const Term term = sides[0].items[i];
        int twin = sides[1].count - 1;
        while (twin >= 0 &&
               (sides[1].items[twin].atom != term.atom || sides[1].items[twin].scale != term.scale))
            twin--;
        if (twin < 0) {
            PUSH(m->arena, rest[0], term);
            continue;
        }
        sides[1].items[twin].scale = 0;
        if (!term.scale || dependence_agrees(m, term.atom))
            continue;
        PUSH(m->arena, common, term);
        for (int j = common.count - 1;
             j > 0 && llabs(common.items[j - 1].scale) < llabs(term.scale); j--) {
            common.items[j] = common.items[j - 1];
            common.items[j - 1] = term;
        }
    }
    EACH (i, sides[1])
        if (sides[1].items[i].scale)
            PUSH(m->arena, rest[1], sides[1].items[i]);
    if (!common.count)
        return false;
    split_at_scale(m, common, rest);
    split_at_size(m, common, rest);
    EACH (i, common)
        if (!dependence_agrees(m, common.items[i].atom))
            return true;
    return false;
}

static void settle(Dependence *m)
{
    for (int known = -1; known != m->agreed.count;) {
        known = m->agreed.count;
        EACH (i, m->equations) {
            const Equation e = m->equations.items[i];
            const bool is_open = e.is_open && use_equation(m, e.a, e.b);
            m->equations.items[i].is_open = is_open;
        }
        EACH (i, m->digits) {
            const Expr *source = m->digits.items[i].source;
            if (!dependence_agrees(m, source) && digits_complete(m, source))
                learn(m, source);
        }
    }
}

Dependence *dependence_new(Arena *arena, const Access *a, const Access *b, int shared)
{
    Dependence *m = NEW(arena, Dependence);
    *m = (Dependence){.arena = arena, .side = {a, b}, .shared = shared};
    EACH (i, a->indices)
        if (a->indices.items[i] == b->indices.items[i])
            learn(m, a->indices.items[i]);
        else
            add_equation(m, a->indices.items[i], b->indices.items[i]);
    EACH (i, a->guards) {
        const Expr *guard = a->guards.items[i];
        if (expr_is_op(guard, OP_EQ) && dtype_is_index(guard->a->dtype) &&
            exprs_find(b->guards, guard) >= 0)
            learn(m, expr_sub(arena, guard->a, guard->b));
    }
    settle(m);
    return m;
}

const Access *dependence_side(const Dependence *m, int side)
{
    return m->side[side];
}

const Expr *dependence_in_b(Dependence *m, const Expr *e)
{
    const Domain domain = m->side[1]->domain;
    for (int i = m->shared; !m->renamed && i < domain.count; i++) {
        const Expr *var = domain.items[i].var;
        if (domain_find(m->side[0]->domain, var) >= 0 && !dependence_agrees(m, var))
            subst_add(m->arena, &m->in_b, var, expr_var_with_suffix(m->arena, var, ""));
    }
    m->renamed = true;
    return expr_subst(m->arena, e, &m->in_b);
}

const Expr *dependence_differs(Dependence *m, Exprs list)
{
    const Expr *differs = expr_bool(m->arena, false);
    EACH (i, list) {
        const Expr *e = list.items[i];
        if (!dependence_agrees(m, e))
            differs =
                expr_or(m->arena, differs, expr_op(m->arena, OP_NE, e, dependence_in_b(m, e)));
    }
    return differs;
}

static Solution ask(Dependence *m, const Expr *condition, bool wants_example)
{
    Arena *arena = m->arena;
    const Access *a = m->side[0], *b = m->side[1];
    if (condition && expr_is_int(condition, 0))
        return (Solution){.answer = ANSWER_NEVER};
    Domain domain = a->domain;
    for (int i = m->shared; i < b->domain.count; i++) {
        const VarRange *v = &b->domain.items[i];
        PUSH(arena, domain,
             (VarRange){dependence_in_b(m, v->var),
                        {dependence_in_b(m, v->range.min), dependence_in_b(m, v->range.extent)}});
    }
    Exprs conditions = access_conditions(arena, a);
    const Exprs of_b = access_conditions(arena, b);
    EACH (i, of_b)
        PUSH(arena, conditions, dependence_in_b(m, of_b.items[i]));
    EACH (i, a->indices) {
        const Expr *other = dependence_in_b(m, b->indices.items[i]);
        if (other != a->indices.items[i])
            PUSH(arena, conditions, expr_eq(arena, a->indices.items[i], other));
    }
    if (condition)
        PUSH(arena, conditions, condition);
    const Solution found =
        wants_example ? solve(arena, domain, conditions) : (Solution){.answer = ANSWER_UNDECIDED};
    return found.answer == ANSWER_UNDECIDED && is_impossible(arena, domain, conditions)
               ? (Solution){.answer = ANSWER_NEVER}
               : found;
}

Solution dependence_solve(Dependence *m, const Expr *condition)
{
    return ask(m, condition, true);
}

bool dependence_is_impossible(Dependence *m, const Expr *condition)
{
    return ask(m, condition, false).answer == ANSWER_NEVER;
}

const Expr *dependence_runs_first(Dependence *m, int side, int depth)
{
    const Access *a = m->side[0], *b = m->side[1];
    Exprs times[2] = {{0}};
    for (int i = m->shared; i < depth; i++) {
        PUSH(m->arena, times[0], a->domain.items[i].var);
        PUSH(m->arena, times[1], dependence_in_b(m, LAST(times[0])));
    }
    if (depth == access_shared_loops(a, b)) {
        PUSH(m->arena, times[0], expr_int(m->arena, DT_INT32, a->order));
        PUSH(m->arena, times[1], expr_int(m->arena, DT_INT32, b->order));
    }
    return lexically_before(m->arena, times[side], times[!side]);
}

const char *dependence_text(Dependence *m, const Solution *solution)
{
    Arena *arena = m->arena;
    const Access *a = m->side[0], *b = m->side[1];
    Exprs b_vars = access_loop_vars(arena, b);
    EACH (i, b_vars)
        b_vars.items[i] = dependence_in_b(m, b_vars.items[i]);
    Access second = *b;
    second.block = a->block == b->block ? NULL : b->block;
    const bool certain = solution->answer == ANSWER_EXAMPLE && !a->is_opaque && !b->is_opaque;
    return arena_printf(arena, "%s%s and %s%s %s the same cell", access_text(arena, a),
                        iteration_text(arena, access_loop_vars(arena, a), solution),
                        a == b ? "the same write" : access_text(arena, &second),
                        iteration_text(arena, b_vars, solution), certain ? "touch" : "may touch");
}

const Expr *lexically_before(Arena *arena, Exprs a, Exprs b)
{
    const Expr *before = expr_bool(arena, false);
    for (int i = a.count - 1; i >= 0; i--)
        if (a.items[i] != b.items[i])
            before = expr_or(arena, expr_lt(arena, a.items[i], b.items[i]),
                             expr_and(arena, expr_eq(arena, a.items[i], b.items[i]), before));
    return before;
}
