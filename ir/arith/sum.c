/* Sums of digits: adding them up, and writing them out in the order that TVM prints. */
#include "ir/arith/engine.h"

static int64_t give_up(Analyzer *an)
{
    an->overflowed = true;
    return 1;
}

/* INT64_MIN counts as an overflow, so that every result can be negated. */
int64_t checked_add(Analyzer *an, int64_t a, int64_t b)
{
    int64_t sum;
    return __builtin_add_overflow(a, b, &sum) || sum == INT64_MIN ? give_up(an) : sum;
}

int64_t checked_multiply(Analyzer *an, int64_t a, int64_t b)
{
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) || product == INT64_MIN ? give_up(an) : product;
}

const Expr *checked_int(Analyzer *an, DType dtype, int64_t value)
{
    return expr_int(an->arena, dtype, dtype_holds(dtype, value) ? value : give_up(an));
}

Sum sum_of_term(Analyzer *an, Term term)
{
    return (Sum){{arena_copy(an->arena, &term, sizeof term), 1, 0}, 0, term.index->dtype};
}

Sum sum_of_atom(Analyzer *an, const Expr *atom)
{
    if (atom->kind == EXPR_INT)
        return (Sum){.constant = checked_add(an, atom->value, 0), .dtype = atom->dtype};
    return sum_of_term(an, (Term){atom, 1, NO_UPPER, 1});
}

static bool same_digit(Term a, Term b)
{
    return a.index == b.index && a.lower == b.lower && a.upper == b.upper;
}

/* A term that cancels keeps its place until the sum is normalized, since it may come back. */
void sum_add_term(Analyzer *an, Sum *sum, Term term)
{
    EACH (i, sum->terms) {
        Term *old = &sum->terms.items[i];
        if (same_digit(*old, term)) {
            old->scale = checked_add(an, old->scale, term.scale);
            return;
        }
    }
    PUSH(an->arena, sum->terms, term);
}

void sum_add(Analyzer *an, Sum *sum, Sum more, int64_t scale)
{
    EACH (i, more.terms) {
        Term term = more.terms.items[i];
        term.scale = checked_multiply(an, term.scale, scale);
        sum_add_term(an, sum, term);
    }
    sum->constant = checked_add(an, sum->constant, checked_multiply(an, more.constant, scale));
}

Sum sum_plus(Analyzer *an, Sum a, Sum b, int64_t scale)
{
    Sum sum = {.dtype = a.dtype};
    sum_add(an, &sum, a, 1);
    sum_add(an, &sum, b, scale);
    sum_normalize(an, &sum);
    return sum;
}

static bool precedes(Term a, Term b)
{
    if (a.scale != b.scale)
        return a.scale > b.scale;
    return a.lower != b.lower ? a.lower > b.lower : a.upper > b.upper;
}

/* Stable, as the order written decides between equals. */
static void sort_terms(Terms *terms)
{
    int kept = 0;
    EACH (i, *terms) {
        const Term term = terms->items[i];
        if (term.scale == 0)
            continue;
        int at = kept++;
        for (; at > 0 && precedes(term, terms->items[at - 1]); at--)
            terms->items[at] = terms->items[at - 1];
        terms->items[at] = term;
    }
    terms->count = kept;
    terms->capacity = 0;
}

/* x // 8 * 4 + x % 8 // 2  =>  x // 2 */
static bool continues(Term high, Term low)
{
    int64_t scale;
    return high.index == low.index && high.lower == low.upper && low.scale != 0 &&
           !__builtin_mul_overflow(low.scale, low.upper / low.lower, &scale) && scale == high.scale;
}

static bool join_digits(Analyzer *an, Terms terms)
{
    EACH (i, terms) {
        Term *high = &terms.items[i];
        if (high->lower == 1)
            continue;
        EACH (j, terms) {
            Term *low = &terms.items[j];
            if (!continues(*high, *low))
                continue;
            *high = (Term){high->index, low->lower, high->upper, low->scale};
            low->scale = 0;
            EACH (k, terms)
                if (k != i && same_digit(terms.items[k], *high)) {
                    high->scale = checked_add(an, high->scale, terms.items[k].scale);
                    terms.items[k].scale = 0;
                }
            return true;
        }
    }
    return false;
}

void sum_normalize(Analyzer *an, Sum *sum)
{
    do
        sort_terms(&sum->terms);
    while (join_digits(an, sum->terms));
}

Sum sum_slice(Sum sum, int from, int to)
{
    return (Sum){SLICE(Terms, sum.terms, from, to), 0, sum.dtype};
}

int sum_alignment(Sum a, Sum b)
{
    int sign = 0;
    if (a.terms.count != b.terms.count)
        return 0;
    EACH (i, a.terms) {
        const Term term = a.terms.items[i];
        int64_t scale = 0;
        EACH (j, b.terms)
            if (same_digit(term, b.terms.items[j]))
                scale = b.terms.items[j].scale;
        if (sign == 0)
            sign = scale == term.scale ? 1 : -1;
        if (scale != term.scale * sign)
            return 0;
    }
    return sign;
}

void sum_partition(Analyzer *an, Sum sum, int64_t divisor, Sum *quotient, Sum *rest)
{
    *quotient = *rest = (Sum){.dtype = sum.dtype};
    EACH (i, sum.terms) {
        Term term = sum.terms.items[i];
        if (term.scale % divisor == 0) {
            term.scale /= divisor;
            PUSH(an->arena, quotient->terms, term);
        } else {
            PUSH(an->arena, rest->terms, term);
        }
    }
    if (sum.constant % divisor == 0)
        quotient->constant = sum.constant / divisor;
    else
        rest->constant = sum.constant;
}

static const Expr *apply(Analyzer *an, Op op, const Expr *e, int64_t operand)
{
    return expr_binary(an->arena, op, e, checked_int(an, e->dtype, operand));
}

const Expr *term_expr(Analyzer *an, Term term)
{
    const Expr *e = term.index;
    if (term.upper != NO_UPPER)
        e = apply(an, OP_FLOORMOD, e, term.upper);
    if (term.lower != 1)
        e = apply(an, OP_FLOORDIV, e, term.lower);
    return term.scale == 1 ? e : apply(an, OP_MUL, e, term.scale);
}

/* What is added comes first, and then what is subtracted; in each part the constant is last. */
const Expr *sum_expr(Analyzer *an, Sum sum)
{
    const Expr *e = NULL;
    int i = 0;
    for (; i < sum.terms.count && sum.terms.items[i].scale > 0; i++) {
        const Expr *term = term_expr(an, sum.terms.items[i]);
        e = e ? expr_binary(an->arena, OP_ADD, e, term) : term;
    }
    if (!e)
        e = checked_int(an, sum.dtype, sum.constant > 0 || !sum.terms.count ? sum.constant : 0);
    else if (sum.constant > 0)
        e = apply(an, OP_ADD, e, sum.constant);
    for (; i < sum.terms.count; i++) {
        Term term = sum.terms.items[i];
        term.scale = -term.scale;
        e = expr_binary(an->arena, OP_SUB, e, term_expr(an, term));
    }
    return sum.constant < 0 && sum.terms.count ? apply(an, OP_SUB, e, -sum.constant) : e;
}

static const Expr *signed_operand(Analyzer *an, const Expr *e)
{
    if (expr_is_op_by_int(e, OP_SUB))
        return expr_binary(an->arena, OP_ADD, e->a,
                           checked_int(an, e->dtype, checked_multiply(an, e->b->value, -1)));
    return e;
}

bool find_shared_operand(Analyzer *an, const Expr *a, const Expr *b, SharedOperand *found)
{
    a = signed_operand(an, a);
    b = signed_operand(an, b);
    const bool adds = expr_is_op(a, OP_ADD);
    if ((!adds && !expr_is_op(a, OP_SUB)) || !expr_is_op(b, a->op))
        return false;
    if (a->a == b->a)
        *found = (SharedOperand){a->a, a->b, b->b, !adds};
    else if (a->b == b->b)
        *found = (SharedOperand){adds ? a->b : expr_negate(an->arena, a->b), a->a, b->a, false};
    else if (adds && a->a == b->b)
        *found = (SharedOperand){a->a, a->b, b->a, false};
    else if (adds && a->b == b->a)
        *found = (SharedOperand){a->b, a->a, b->b, false};
    else
        return false;
    return true;
}
