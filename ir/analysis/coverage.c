/* The inner loops of a write either sweep a box of cells, as an iterator map shows; or its indices
 * are inverted, which names the iteration that should store the cell. */
#include "ir/analysis/coverage.h"

#include "ir/analysis/premises.h"
#include "ir/arith/iter_map.h"
#include "ir/query.h"
#include "ir/visit.h"

/* A term of the sum `e` that has the coefficient 1 and uses the loops; the last such, or NULL. */
static const Expr *unit_term(const Expr *e, Domain loops)
{
    if (expr_is_op(e, OP_ADD)) {
        const Expr *term = unit_term(e->b, loops);
        return term ? term : unit_term(e->a, loops);
    }
    if (expr_is_op(e, OP_SUB))
        return unit_term(e->a, loops);
    return !expr_is_op(e, OP_MUL) && expr_uses_domain(e, loops) ? e : NULL;
}

const Expr *expr_in_terms_of(Arena *arena, const Expr *e, Exprs values, Exprs names, Domain loops)
{
    if (!expr_uses_domain(e, loops))
        return e;
    const Expr *result = expr_replace(arena, e, values, names);
    if (!expr_uses_domain(result, loops))
        return result;
    /* name = term + rest, so term = name - rest; and the rest may cancel. */
    Analyzer *an = analyzer_new(arena);
    result = e;
    EACH (i, values) {
        const Expr *term = unit_term(values.items[i], loops);
        if (!term)
            continue;
        const Expr *rest = expr_replace(arena, values.items[i], EXPRS(term),
                                        EXPRS(expr_int(arena, term->dtype, 0)));
        if (can_prove_equal(an, expr_add(arena, term, rest), values.items[i]))
            result = expr_replace(arena, result, EXPRS(term),
                                  EXPRS(expr_sub(arena, names.items[i], rest)));
    }
    result = simplify(an, result);
    return expr_uses_domain(result, loops) ? e : result;
}

typedef struct {
    Arena *arena;
    const Access *write;
    Exprs cell;
    Domain outer, inner; /* the second has only the loops that move the cell */
    Exprs predicate;     /* the guards that are no conditions on the cell */
    Exprs conditions;
} Cover;

static void require(Cover *c, const Expr *condition)
{
    expr_conjuncts(c->arena, condition, &c->conditions);
}

static void require_within(Cover *c, const Expr *value, const Expr *min, const Expr *extent)
{
    require(c, expr_ge(c->arena, value, min));
    require(c, expr_lt(c->arena, value, expr_add(c->arena, min, extent)));
}

static void require_iterations(Cover *c, Range range)
{
    require(c, expr_op_int(c->arena, OP_GT, range.extent, 0));
}

/* The conditions that the iteration `witness` runs and stores the cell. They hold for any guess. */
static void require_execution(Cover *c, const Subst *witness)
{
    Arena *arena = c->arena;
    EACH (i, c->inner) {
        const Range range = range_subst(arena, c->inner.items[i].range, witness);
        require_within(c, subst_find(witness, c->inner.items[i].var), range.min, range.extent);
    }
    EACH (i, c->predicate)
        require(c, expr_subst(arena, c->predicate.items[i], witness));
    EACH (i, c->cell) {
        const Expr *index = expr_subst(arena, c->write->indices.items[i], witness);
        if (index != c->cell.items[i])
            require(c, expr_eq(arena, index, c->cell.items[i]));
    }
}

static bool cover_plain_indices(Cover *c)
{
    Subst witness = {0};
    EACH (i, c->inner) {
        const int at = exprs_find(c->write->indices, c->inner.items[i].var);
        if (at < 0)
            return false;
        subst_add_retyped(c->arena, &witness, c->inner.items[i].var, c->cell.items[at]);
    }
    require_execution(c, &witness);
    return true;
}

static bool cover_box(Cover *c, Analyzer *an)
{
    Arena *arena = c->arena;
    const Expr *predicate = expr_conjunction(arena, c->predicate);
    IterMap map;
    /* The span of overlapping windows says nothing of there being any window at all. */
    if (!iter_map_detect(an, c->write->indices, c->inner, predicate, ITER_MAP_SURJECTIVE, false,
                         &map) ||
        !map.exact || (!map.injective && c->predicate.count))
        return false;
    for (int i = 0; !map.injective && i < c->inner.count; i++)
        require_iterations(c, c->inner.items[i].range);
    EACH (i, map.indices) {
        const IterSum span = map.indices.items[i];
        const Expr *offset = expr_sub(arena, c->cell.items[i], span.base);
        if (!span.splits.count) {
            require(c, expr_eq(arena, c->cell.items[i], span.base));
            continue;
        }
        const IterSplit split = span.splits.items[0];
        require(c, expr_op_int(arena, OP_EQ, expr_floormod(arena, offset, split.scale), 0));
        require_within(c, expr_floordiv(arena, offset, split.scale),
                       expr_int(arena, offset->dtype, 0), split.extent);
    }
    return true;
}

/* Adds to `witness` the values of `loops` at which `indices` are the cell. */
static bool invert(Cover *c, Analyzer *an, Exprs indices, Domain loops, Subst *witness)
{
    UNSHARE(c->arena, loops);
    EACH (i, loops) { /* the rows of a triangle are taken to be equally long */
        Range *range = &loops.items[i].range;
        if (expr_uses_domain(range->min, loops) || expr_uses_domain(range->extent, loops))
            *range = range_from_zero(c->arena, expr_var(c->arena, "length", range->extent->dtype));
    }
    IterMap map;
    if (!iter_map_detect(an, indices, loops, NULL, ITER_MAP_UNCHECKED, false, &map))
        return false;
    const Expr *padding;
    const Exprs inverse = iter_map_invert(an, map.indices, loops, c->cell, &padding);
    EACH (i, loops)
        subst_add_retyped(c->arena, witness, loops.items[i].var,
                          inverse.items[i] ? inverse.items[i] : loops.items[i].range.min);
    return true;
}

typedef struct {
    Rewriter base;
    Domain loops;
    Exprs starts;
} Unshifter;

static const Expr *unshift(Rewriter *r, const Expr *e)
{
    Unshifter *u = (Unshifter *)r;
    if (!expr_is_op(e, OP_MIN) ||
        expr_uses_domain(e->a, u->loops) == expr_uses_domain(e->b, u->loops))
        return e->depth > 1 ? expr_map(r, e) : e;
    PUSH(r->arena, u->starts, e);
    return unshift(r, expr_uses_domain(e->a, u->loops) ? e->a : e->b);
}

/* A last tile that is shifted inwards, `min(o * 8, n - 8) + i`, holds the cells that it would hold
 * without the shift. */
static bool cover_by_inverse(Cover *c, Analyzer *an)
{
    Unshifter u = {{c->arena, .expr = unshift}, c->inner, {0}};
    Subst plain = {0}, witness = {0};
    if (!invert(c, an, exprs_map(&u.base, c->write->indices), c->inner, &plain))
        return false;
    Domain within = {0};
    EACH (i, c->inner)
        if (!u.starts.count || exprs_use(u.starts, c->inner.items[i].var))
            subst_add(c->arena, &witness, c->inner.items[i].var, plain.values.items[i]);
        else
            PUSH(c->arena, within, c->inner.items[i]);
    if (within.count &&
        !invert(c, an, exprs_subst(c->arena, c->write->indices, &witness), within, &witness))
        return false;
    require_execution(c, &witness);
    return true;
}

/* Indices over loops that are no longer fused. */
typedef struct {
    Exprs indices;
    Domain digits;
    Exprs loops; /* each inner loop, in terms of the digits */
} Digits;

/* Gives a loop that an index divides, as in `f // 4` or `f % 4`, two digits. False if none is. */
static bool unfuse(Analyzer *an, Digits *d)
{
    Arena *arena = analyzer_arena(an);
    EACH (k, d->indices) {
        const Exprs parts =
            find_subexprs(arena, d->indices.items[k], (NodeQuery){.kinds = KIND(EXPR_BINARY)});
        EACH (i, parts) {
            const Expr *e = parts.items[i];
            const int at = domain_find(d->digits, e->a);
            if ((e->op != OP_FLOORDIV && e->op != OP_FLOORMOD) || at < 0 ||
                e->b->kind != EXPR_INT || e->b->value < 2 ||
                !expr_is_int(d->digits.items[at].range.min, 0))
                continue;
            const VarRange high = {expr_var_with_suffix(arena, e->a, "_0"),
                                   d->digits.items[at].range},
                           low = {expr_var_with_suffix(arena, e->a, "_1"),
                                  range_from_zero(arena, e->b)};
            analyzer_bind(an, low.var, low.range);
            const Subst split =
                subst_of(arena, EXPRS(e->a),
                         EXPRS(expr_add(arena, expr_mul(arena, high.var, e->b), low.var)));
            REMOVE(arena, d->digits, at);
            PUSH(arena, d->digits, high);
            PUSH(arena, d->digits, low);
            d->loops = exprs_subst(arena, d->loops, &split);
            d->indices = exprs_subst(arena, d->indices, &split);
            UNSHARE(arena, d->indices);
            EACH (j, d->indices)
                d->indices.items[j] = simplify(an, d->indices.items[j]);
            return true;
        }
    }
    return false;
}

/* How far one iteration of a loop moves the index from its first cell; 0 if that is no constant. */
static int64_t stride_along(Analyzer *an, const Expr *index, const Subst *starts, const Expr *var)
{
    Arena *arena = analyzer_arena(an);
    const Expr *next = expr_subst_var(arena, index, var, expr_op_int(arena, OP_ADD, var, 1));
    const Expr *stride = simplify(an, expr_subst(arena, expr_sub(arena, next, index), starts));
    return stride->kind == EXPR_INT ? stride->value : 0;
}

/* The values of the digits, as those of a number are found: from the longest stride down. */
static Subst guess_digits(Analyzer *an, Exprs indices, Domain digits, Exprs cell)
{
    Arena *arena = analyzer_arena(an);
    Subst starts = {0}, guess = {0};
    EACH (i, digits)
        subst_add_retyped(arena, &starts, digits.items[i].var,
                          expr_subst(arena, digits.items[i].range.min, &starts));
    int64_t *strides = NEW_ARRAY(arena, int64_t, digits.count);
    EACH (d, cell) {
        const Expr *rest =
            expr_sub(arena, cell.items[d], expr_subst(arena, indices.items[d], &starts));
        EACH (i, digits)
            strides[i] = subst_find(&guess, digits.items[i].var)
                             ? 0
                             : stride_along(an, indices.items[d], &starts, digits.items[i].var);
        while (guess.values.count < digits.count) {
            int longest = 0;
            EACH (i, digits)
                longest = strides[i] > strides[longest] ? i : longest;
            if (strides[longest] <= 0)
                break;
            const Expr *var = digits.items[longest].var;
            subst_add_retyped(arena, &guess, var,
                              expr_add(arena, subst_find(&starts, var),
                                       expr_op_int(arena, OP_FLOORDIV, rest, strides[longest])));
            rest = expr_op_int(arena, OP_FLOORMOD, rest, strides[longest]);
            strides[longest] = 0;
        }
    }
    return guess;
}

/* A sum with gaps, such as `o * 176 + i` for 16 values of i, is no iterator map. */
static bool cover_by_digits(Cover *c, Analyzer *an)
{
    enum { MOST_SPLITS = 8 };
    Digits d = {c->write->indices, c->inner, {0}};
    EACH (i, c->inner)
        PUSH(c->arena, d.loops, c->inner.items[i].var);
    for (int i = 0; i < MOST_SPLITS && unfuse(an, &d); i++)
        ;
    const Subst guess = guess_digits(an, d.indices, d.digits, c->cell);
    if (guess.values.count < d.digits.count)
        return false;
    Subst witness = {0};
    EACH (i, c->inner)
        subst_add_retyped(c->arena, &witness, c->inner.items[i].var,
                          expr_subst(c->arena, d.loops.items[i], &guess));
    require_execution(c, &witness);
    return true;
}

bool cover_conditions(Arena *arena, const Access *write, int level, Exprs cell, Exprs *conditions)
{
    Cover c = {arena, write, cell, SLICE(Domain, write->domain, 0, level),
               .conditions = *conditions};
    Subst starts = {0}; /* a loop that does not move the cell is taken at its start */
    for (int i = level; i < write->domain.count; i++) {
        const VarRange loop = {write->domain.items[i].var,
                               range_subst(arena, write->domain.items[i].range, &starts)};
        if (exprs_use(write->indices, loop.var)) {
            PUSH(arena, c.inner, loop);
        } else {
            subst_add(arena, &starts, loop.var, loop.range.min);
            expr_conjuncts(arena, expr_op_int(arena, OP_GT, loop.range.extent, 0), &c.predicate);
        }
    }
    Exprs guards = c.predicate, sizes = {0};
    c.predicate = (Exprs){0};
    const Exprs stated = access_conditions(arena, write);
    EACH (i, stated)
        expr_conjuncts(arena, expr_subst(arena, stated.items[i], &starts), &guards);
    EACH (i, guards) {
        const Expr *guard =
            expr_in_terms_of(arena, guards.items[i], write->indices, cell, write->domain);
        if (guard == guards.items[i] && expr_uses_domain(guard, c.inner))
            guard = expr_in_terms_of(arena, guard, write->indices, cell, c.inner);
        if (guard == guards.items[i] && expr_uses_domain(guard, c.inner))
            PUSH(arena, c.predicate, guard);
        else
            require(&c, guard);
        if (!expr_uses_domain(guards.items[i], write->domain))
            PUSH(arena, sizes, guard);
    }

    bool is_found = cover_plain_indices(&c);
    if (!is_found) {
        Analyzer *an = premises_new(arena, c.outer, sizes).an;
        is_found = cover_box(&c, an) || cover_by_inverse(&c, an) || cover_by_digits(&c, an);
    }
    *conditions = c.conditions;
    return is_found;
}
