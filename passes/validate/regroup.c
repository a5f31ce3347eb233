/* Equality of two folds. It rests on three lemmas:
 *
 * - Regrouping. The terms of a reduction with a commutative operator may come in any order, and in
 *   groups that each start from the operator's identity.
 * - Padding. A further term that is the identity changes nothing. Zero times an integer is zero,
 * and so is zero times zero; zero times any other float may be NaN.
 * - Epilogue. A further operand of the same operator may join the start. */
#include "passes/validate/proof.h"

#include "ir/analysis/reducer.h"

#include <math.h>

enum { MOST_GUESSED_NODES = 200, MOST_RUNS = 16, MOST_FAILURES = 4 };

typedef LIST_OF(FoldInstance) FoldInstances;

/* Past the choices that `p` decides, and past maps; or only those that are no reductions. */
static const Expr *unfolded(const Dataflow *f, Premises p, const Expr *e, bool keeps_updates)
{
    for (;;) {
        e = decide_choices(p, e);
        const Definition *d = definition_loaded(f, e);
        if (!d || d->fold || !d->values.count || (keeps_updates && d->update))
            return e;
        e = unfold(f, e);
    }
}

static const Expr *outermost_operation(const Dataflow *f, Premises p, const Expr *e)
{
    return unfolded(f, p, e, false);
}

static bool is_finite_constant(const Expr *e)
{
    return e->kind == EXPR_INT || (e->kind == EXPR_FLOAT && isfinite(e->real));
}

static bool is_zero(const Dataflow *f, Premises p, const Expr *e)
{
    e = outermost_operation(f, p, e);
    const Expr *part[3];
    if (e->kind == EXPR_INT || e->kind == EXPR_FLOAT)
        return e->kind == EXPR_INT ? e->value == 0 : e->real == 0;
    if (is_choice(e, part))
        return is_zero(f, p, part[1]) && is_zero(f, p, part[2]);
    if (e->kind == EXPR_CAST || expr_is_call(e, BUILTIN_FABS))
        return is_zero(f, p, e->kind == EXPR_CAST ? e->a : e->args.items[0]);
    if (e->kind != EXPR_BINARY)
        return false;
    const bool left = is_zero(f, p, e->a), right = is_zero(f, p, e->b);
    if (e->op == OP_MUL || e->op == OP_BIT_AND)
        return (left && right) ||
               ((left || right) &&
                (!dtype_is_float(e->dtype) ||
                 is_finite_constant(outermost_operation(f, p, left ? e->b : e->a))));
    if (e->op == OP_DIV)
        return left && !right && is_finite_constant(e->b);
    return left && right && (e->op <= OP_SUB || e->op == OP_MIN || e->op == OP_MAX);
}

static bool is_infinity(const Expr *e, Op op)
{
    return e->kind == EXPR_FLOAT && isinf(e->real) && (e->real < 0) == (op == OP_MAX);
}

/* Folding `e` into something that started from `start` changes nothing. The identity of a minimum
 * or a maximum is finite, so it would replace a start that is infinite. */
static bool is_neutral(const Dataflow *f, Premises p, Op op, const Expr *e, const Expr *start)
{
    if (op == OP_ADD || op == OP_BIT_OR || op == OP_BIT_XOR || op == OP_OR)
        return is_zero(f, p, e);
    e = outermost_operation(f, p, e);
    start = outermost_operation(f, p, start);
    if (op != OP_MIN && op != OP_MAX)
        return e == reducer_identity(f->arena, op, e->dtype);
    return (e == start && !e->mentions) || is_infinity(e, op) ||
           (e == reducer_identity(f->arena, op, e->dtype) &&
            (!dtype_is_float(e->dtype) || is_finite_constant(start)));
}

/* The terms of a new reduction, in runs: it may start from another, and its terms may be partial
 * results. */
typedef struct {
    Proof *proof;
    const FoldInstance *old;
    const Expr *epilogue; /* or NULL */
    const Expr *start;    /* the old one, past its maps */
    FoldInstances runs;
    bool has_depth_left;
} Regrouping;

static const Expr *start_of(Arena *arena, const FoldInstance *in)
{
    return in->selection ? tuple_of(arena, in->starts) : in->starts.items[0];
}

/* The first item of a tuple stands for all, if they are parts of one fold at one cell. If all are
 * choices by one condition, so is the tuple. */
static const Expr *open_tuple(const Dataflow *f, Premises p, const Expr *tuple)
{
    const Expr *first = unfolded(f, p, tuple->args.items[0], true), *lead[3], *part[3];
    const Definition *leader = definition_loaded(f, first);
    Exprs arms[2] = {{0}};
    EACH (i, tuple->args) {
        const Expr *item = unfolded(f, p, tuple->args.items[i], true);
        const Definition *d = definition_loaded(f, item);
        if (is_choice(first, lead) && is_choice(item, part) && part[0] == lead[0]) {
            PUSH(f->arena, arms[0], part[1]);
            PUSH(f->arena, arms[1], part[2]);
        } else if (!as_fold(leader) || !as_fold(d) || as_fold(d)->part != i ||
                   d->store->block != leader->store->block ||
                   !exprs_equal(item->args, first->args)) {
            return tuple;
        }
    }
    return leader ? first
                  : expr_select(f->arena, lead[0], tuple_of(f->arena, arms[0]),
                                tuple_of(f->arena, arms[1]));
}

static bool is_old_start(const Regrouping *g, Premises p, const Expr *e)
{
    Proof *proof = g->proof;
    const Expr *start = start_of(proof->arena, g->old), *more = g->epilogue;
    if (!more)
        return values_equal_under(proof, p, start, e);
    return (is_neutral(proof->old, p, g->old->op, start, more) &&
            values_equal_under(proof, p, more, e)) ||
           values_equal_under(proof, p, expr_binary(proof->arena, g->old->op, start, more), e) ||
           values_equal_under(proof, p, expr_binary(proof->arena, g->old->op, more, start), e);
}

static bool add_result(Regrouping *g, Premises p, FoldInstance around, const Expr *e, int depth,
                       bool is_partial);

/* With `depth`, partial results are opened so many levels down. */
static bool add_fold(Regrouping *g, Premises p, FoldInstance around, const Expr *load, int depth,
                     bool is_partial)
{
    Arena *arena = g->proof->arena;
    const FoldInstance own = fold_instantiate(g->proof->new, load);
    if (!own.term || own.op != g->old->op || own.selection != g->old->selection ||
        !add_result(g, p, around, start_of(arena, &own), depth, is_partial))
        return false;
    PUSH_ALL(arena, around.terms, own.terms);
    PUSH_ALL(arena, around.filters, own.filters);
    EACH (i, own.names.vars)
        subst_add(arena, &around.names, own.names.vars.items[i], own.names.values.items[i]);
    around.term = own.term;
    const int count = g->runs.count;
    if (!depth || !add_result(g, premises_with(p, own.terms, own.filters), around, own.term,
                              depth - 1, true)) {
        TRUNCATE(g->runs, count);
        PUSH(arena, g->runs, around);
    } else {
        g->has_depth_left |= depth == 1;
    }
    premises_restore(p);
    return true;
}

/* False unless `e` is a reduction from the old start; or from an identity, if it is partial. */
static bool add_result(Regrouping *g, Premises p, FoldInstance around, const Expr *e, int depth,
                       bool is_partial)
{
    Arena *arena = g->proof->arena;
    const Dataflow *f = g->proof->new;
    const Expr *part[3];
    /* To select from the start again changes nothing. */
    if (is_partial && !g->old->selection ? is_neutral(f, p, g->old->op, e, g->start)
                                         : is_old_start(g, p, e))
        return true;
    e = g->old->selection ? open_tuple(f, p, e) : unfolded(f, p, e, true);
    if (!is_choice(e, part) || expr_reads_memory(part[0]))
        return as_fold(definition_loaded(f, e)) && g->runs.count < MOST_RUNS &&
               add_fold(g, p, around, e, depth, is_partial);
    bool is_added = true;
    for (int arm = 1; arm <= 2 && is_added; arm++) {
        const Expr *condition = arm == 1 ? part[0] : expr_not(arena, part[0]);
        FoldInstance within = around;
        expr_conjuncts(arena, condition, &within.filters);
        is_added =
            add_result(g, premises_assuming(p, condition), within, part[arm], depth, is_partial);
        premises_restore(p);
    }
    return is_added;
}

/* Each new term is the old one that `witness` names, or else padding. */
static bool terms_equal(const Regrouping *g, Premises outside, const FoldInstance *run,
                        Exprs witness)
{
    Proof *proof = g->proof;
    const FoldInstance *old = g->old;
    Arena *arena = proof->arena;
    Subst as_new = {0};
    Exprs inside = {0}, conditions = run->filters;
    EACH (i, witness)
        subst_add(arena, &as_new, old->terms.items[i].var, witness.items[i]);
    EACH (i, witness) {
        const Range range = range_subst(arena, old->terms.items[i].range, &as_new);
        PUSH(arena, inside, expr_ge(arena, witness.items[i], range.min));
        PUSH(arena, inside,
             expr_lt(arena, witness.items[i], expr_add(arena, range.min, range.extent)));
    }
    const Exprs filters = exprs_subst(arena, old->filters, &as_new);
    PUSH_ALL(arena, inside, filters);

    Premises p = premises_with(outside, run->terms, conditions);
    bool is_equal = true;
    for (int i = 0; i < inside.count && is_equal; i++) {
        if (premises_imply(p, inside.items[i]))
            continue;
        is_equal = run->term &&
                   is_neutral(proof->new, premises_assuming(p, expr_not(arena, inside.items[i])),
                              old->op, run->term, g->start);
        premises_restore(p);
        p = premises_assuming(p, inside.items[i]);
    }
    is_equal =
        is_equal &&
        (run->term
             ? values_equal_under(proof, p, expr_subst(arena, old->term, &as_new), run->term)
             : value_lists_equal(proof, p, exprs_subst(arena, old->values, &as_new), run->values));
    premises_restore(outside);
    return is_equal;
}

/* Where an old term has one of its variables for an index, the new term's index may be its value.
 */
static void guess_by_operands(const Proof *proof, Premises p, const Expr *a, const Expr *b,
                              Domain vars, Subst *guess, int *fuel)
{
    const Expr *part[3];
    if (--*fuel < 0 || !expr_uses_domain(a, vars))
        return;
    if (a->kind == EXPR_VAR && !subst_find(guess, a) && !expr_reads_memory(b) &&
        dtype_is_index(b->dtype))
        subst_add_retyped(proof->arena, guess, a, b);
    a = outermost_operation(proof->old, p, a);
    b = outermost_operation(proof->new, p, b);
    if (is_choice(b, part) && !is_choice(a, (const Expr *[3]){0}))
        guess_by_operands(proof, p, a, part[1], vars, guess, fuel);
    if (a->kind != b->kind || a->op != b->op || a->kind <= EXPR_VAR ||
        (dtype_is_index(a->dtype) && !expr_reads_memory(a)))
        return;
    const Exprs x = a->kind >= EXPR_LOAD ? a->args : EXPRS(a->a, a->b, a->c),
                y = b->kind >= EXPR_LOAD ? b->args : EXPRS(b->a, b->b, b->c);
    for (int i = 0; x.count == y.count && i < x.count && x.items[i]; i++)
        guess_by_operands(proof, p, x.items[i], y.items[i], vars, guess, fuel);
}

/* The point of `old` that is as far from its start as the variable of `new` is from its own. */
static const Expr *in_step(Arena *arena, VarRange new, VarRange old)
{
    return old.range.min->mentions || new.range.min->mentions
               ? new.var
               : expr_add(arena, new.var, expr_sub(arena, old.range.min, new.range.min));
}

typedef enum { BY_CLAIMS, BY_OPERANDS, IN_ORDER } Guess;

/* Shorter than the old terms if the guess has nothing to say. */
static Exprs guess_witness(const Regrouping *g, Premises p, const FoldInstance *new, Guess kind)
{
    const FoldInstance *old = g->old;
    Exprs witness = {0};
    Subst guess = {0};
    if (kind == BY_OPERANDS && old->term)
        guess_by_operands(g->proof, p, old->term, new->term, old->terms, &guess,
                          &(int){MOST_GUESSED_NODES});
    EACH (i, old->terms) {
        const Expr *value = subst_find(&guess, old->terms.items[i].var);
        if (kind == IN_ORDER)
            value = new->terms.count == old->terms.count
                        ? in_step(g->proof->arena, new->terms.items[i], old->terms.items[i])
                        : NULL;
        else if (!value)
            value = claimed_value(g->proof, old->stated.items[i], &new->names);
        if (value)
            PUSH(g->proof->arena, witness, value);
    }
    return witness;
}

/* Where the order of the terms matters, only the variables in their order will do. */
static bool some_witness_fits(const Regrouping *g, Premises p)
{
    const FoldInstance *old = g->old;
    Exprs previous = {0};
    for (Guess kind = old->commutes ? BY_CLAIMS : IN_ORDER; kind <= IN_ORDER; kind++) {
        Pieces pieces = {0};
        Exprs all = {0};
        EACH (i, g->runs) {
            const FoldInstance *run = &g->runs.items[i];
            PUSH(g->proof->arena, pieces,
                 (Piece){run->terms, run->filters, guess_witness(g, p, run, kind)});
            PUSH_ALL(g->proof->arena, all, LAST(pieces).witness);
        }
        if (all.count != old->terms.count * pieces.count ||
            (all.count && exprs_equal(all, previous)))
            continue;
        previous = all;
        bool fits = true;
        for (int i = 0; i < pieces.count && fits; i++)
            fits = terms_equal(g, p, &g->runs.items[i], pieces.items[i].witness);
        if (fits && is_bijection(p, pieces, old->terms, old->filters))
            return true;
        if (!old->terms.count)
            break;
    }
    return false;
}

static bool regroups(Proof *proof, Premises p, const Expr *a, const Expr *b, const Expr *epilogue)
{
    const FoldInstance old = fold_instantiate(proof->old, a);
    const Fold *new = as_fold(definition_loaded(proof->new, b));
    if (old.part != new->part || old.commutes != new->commutes || !old.term != !new->term ||
        !dtype_equal(a->dtype, b->dtype))
        return false;
    Regrouping g = {proof, &old, epilogue, outermost_operation(proof->old, p, old.starts.items[0]),
                    .has_depth_left = true};
    if (!old.term) {
        PUSH(proof->arena, g.runs, fold_instantiate(proof->new, b));
        return value_lists_equal(proof, p, old.starts, g.runs.items[0].starts) &&
               some_witness_fits(&g, p);
    }
    for (int depth = 0; g.has_depth_left; depth++) {
        g.runs = (FoldInstances){0};
        g.has_depth_left = !depth;
        if (!add_fold(&g, p, (FoldInstance){0}, b, depth, false) || !g.has_depth_left)
            return false;
        if (some_witness_fits(&g, p))
            return true;
    }
    return false;
}

/* Each fold around a wrong one tries several witnesses, so a chain of them would take exponential
 * time to fail. */
bool folds_equal(Proof *proof, Premises p, const Expr *a, const Expr *b, const Expr *epilogue)
{
    if ((uintptr_t)map_get(&proof->failures, b->buffer) >= MOST_FAILURES)
        return false;
    if (regroups(proof, p, a, b, epilogue))
        return true;
    const uintptr_t failures = (uintptr_t)map_get(&proof->failures, b->buffer);
    map_put(proof->arena, &proof->failures, b->buffer, id_key((uint32_t)failures + 1));
    return false;
}
