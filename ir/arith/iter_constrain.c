/* A predicate as constraints on iterators.
 *
 * Over the integers each comparison is a half-line, `value >= cut` or `value < cut`. Intersecting
 * it with the range of `value` gives a range again: of a variable of the domain, or of a numeral,
 * which then stands as one digit wherever its terms occur (see iter_fuse.c). */
#include "ir/arith/iter_reader.h"

typedef struct {
    const Expr *value, *cut;
    bool is_below; /* value < cut; else value >= cut */
} HalfLine;
typedef LIST_OF(HalfLine) HalfLines;

static bool half_line_of(const IterReader *r, const Expr *e, HalfLine *line)
{
    Arena *arena = r->arena;
    if (e->kind != EXPR_BINARY || e->op < OP_LT || e->op > OP_GE || !dtype_is_integer(e->a->dtype))
        return false;
    const bool says_less = e->op == OP_LT || e->op == OP_LE;
    if (!expr_uses_domain(e->a, r->domain))
        *line = (HalfLine){e->b, e->a, !says_less};
    else if (!expr_uses_domain(e->b, r->domain))
        *line = (HalfLine){e->a, e->b, says_less};
    else
        *line = (HalfLine){simplify(r->an, expr_sub(arena, e->a, e->b)),
                           expr_int(arena, e->a->dtype, 0), says_less};
    /* v <= c is v < c + 1, and v > c is v >= c + 1. */
    const bool is_strict = e->op == OP_LT || e->op == OP_GT;
    line->cut = expr_op_int(arena, OP_ADD, line->cut, is_strict != line->is_below);
    return true;
}

static bool is_empty(const Expr *extent)
{
    return extent->kind == EXPR_INT && extent->value <= 0;
}

static bool constrain_variable(IterReader *r, HalfLine line)
{
    Arena *arena = r->arena;
    UNSHARE(arena, r->domain);
    Range *range = &r->domain.items[domain_find(r->domain, line.value)].range;
    const Expr *end = expr_add(arena, range->min, range->extent);
    if (line.is_below)
        end = expr_min(arena, end, line.cut);
    else
        range->min = expr_max(arena, range->min, line.cut);
    range->extent = expr_sub(arena, end, range->min);
    return !is_empty(range->extent);
}

/* A tail guard is nearly always the tighter end, which keeps a `min` out of symbolic extents. */
static const Expr *tighter_end(Analyzer *an, const Expr *cut, const Expr *end)
{
    Arena *arena = analyzer_arena(an);
    const bool is_symbolic = cut->kind != EXPR_INT || end->kind != EXPR_INT;
    return is_symbolic && can_prove(an, expr_le(arena, cut, end)) ? cut : expr_min(arena, cut, end);
}

static bool constrain_sum(IterReader *r, HalfLine line)
{
    Arena *arena = r->arena;
    IterSum sum = iter_sum_join_digits(r->an, iter_read(r, line.value));
    if (r->failed)
        return false;
    if (sum.splits.count == 0)
        return can_prove(r->an, expr_op(arena, line.is_below ? OP_LT : OP_GE, sum.base, line.cut));
    Numeral numeral;
    if (!iter_numeral(r, sum.splits, &numeral) || !expr_is_int(numeral.unit, 1))
        return false;

    /* If all of it became one new digit, this is a second constraint on the same terms. */
    const IterNode *top = node_of(numeral.value.sum.splits.items[0].source);
    const bool is_repeated = numeral.value.sum.splits.count == 1 && top->is_constrained &&
                             &top->iter != sum.splits.items[0].source;
    Iter iter = is_repeated ? top->iter : numeral.value;

    const Expr *cut = expr_sub(arena, line.cut, sum.base);
    const Expr *min = numeral.offset, *end = expr_add(arena, min, iter.extent);
    if (line.is_below) {
        end = tighter_end(r->an, cut, end);
    } else {
        min = expr_max(arena, cut, min);
        iter.sum.base = expr_sub(arena, iter.sum.base, expr_sub(arena, min, numeral.offset));
    }
    iter.extent = expr_sub(arena, end, min);
    IterNode *node = iter_node_new(r, iter);
    node->is_constrained = true;
    node->overlaps = is_repeated ? top->overlaps : numeral.is_redundant;

    const int lowest = iter_least_significant(sum.splits);
    IterConstraint constraint = {.node = node, .offset = min};
    PUSH(arena, constraint.terms, sum.splits.items[lowest]);
    REMOVE(arena, sum.splits, lowest);
    PUSH_ALL(arena, constraint.terms, sum.splits);
    PUSH(arena, r->constraints, constraint);
    return !is_empty(iter.extent);
}

static int operation_count(const Expr *e)
{
    return e->kind == EXPR_BINARY ? 1 + operation_count(e->a) + operation_count(e->b) : 0;
}

/* A sum that is part of another is shorter, and must be constrained first. */
static void insert_by_length(Arena *arena, HalfLines *lines, HalfLine line)
{
    const int length = operation_count(line.value);
    int at = lines->count;
    PUSH(arena, *lines, line);
    for (; at > 0 && operation_count(lines->items[at - 1].value) > length; at--)
        lines->items[at] = lines->items[at - 1];
    lines->items[at] = line;
}

bool iter_constrain(IterReader *r, const Expr *predicate)
{
    Exprs conditions = {0};
    expr_conjuncts(r->arena, predicate, &conditions);
    HalfLines lines = {0};
    EACH (i, conditions) {
        HalfLine line;
        if (!half_line_of(r, conditions.items[i], &line))
            return false;
        if (!conditions.items[i]->mentions || expr_uses_domain(line.value, r->domain))
            insert_by_length(r->arena, &lines, line);
    }
    EACH (i, lines)
        if (!(lines.items[i].value->kind == EXPR_VAR ? constrain_variable
                                                     : constrain_sum)(r, lines.items[i]))
            return false;
    return true;
}
