/* Equality of an old value and a new one, for all inputs.
 *
 * Index arithmetic is compared by proof; all else by its structure, so no law of floating point is
 * assumed. A map is replaced by its value only where the two sides do not already have the same
 * one. */
#include "passes/validate/proof.h"

#include "ir/analysis/reducer.h"
#include "ir/query.h"

bool is_choice(const Expr *e, const Expr *parts[3])
{
    if (!expr_is_choice(e))
        return false;
    parts[0] = choice_condition(e);
    parts[1] = choice_arm(e, true);
    parts[2] = choice_arm(e, false);
    return parts[0]->dtype.lanes == 1;
}

/* Integers and conditions that hold no value of a definition and no state of a fold. */
static bool is_arithmetic(const Expr *e)
{
    return (dtype_is_integer(e->dtype) || e->dtype.code == TYPE_BOOL) && e->dtype.lanes == 1 &&
           !(e->holds & (HAS_LOAD | HAS_EFFECT | HAS_DATA));
}

const Expr *decide_choices(Premises p, const Expr *e)
{
    for (const Expr *part[3]; is_choice(e, part) && is_arithmetic(part[0]);) {
        if (premises_imply(p, part[0]))
            e = part[1];
        else if (premises_imply(p, expr_not(analyzer_arena(p.an), part[0])))
            e = part[2];
        else
            break;
    }
    return e;
}

/* not (x == 9)  =>  x < 9, if x is at most 9. The parts of a concatenation leave one such condition
 * each, and the solver would try both sides of them all. */
static const Expr *as_bound(Premises p, const Expr *condition)
{
    const Expr *e = condition->kind == EXPR_NOT ? condition->a : NULL;
    if (!e || !expr_is_op(e, OP_EQ) || !dtype_is_index(e->a->dtype) ||
        (e->a->kind == EXPR_INT) == (e->b->kind == EXPR_INT))
        return condition;
    const Expr *x = e->b->kind == EXPR_INT ? e->a : e->b, *end = x == e->a ? e->b : e->a;
    const Bounds bounds = const_bounds(p.an, x);
    return end->value == bounds.max || end->value == bounds.min
               ? expr_op(analyzer_arena(p.an), end->value == bounds.max ? OP_LT : OP_GT, x, end)
               : condition;
}

static bool equal_assuming(Proof *proof, Premises p, const Expr *condition, const Expr *a,
                           const Expr *b)
{
    Exprs parts = {0}, known = {0};
    expr_conjuncts(proof->arena, condition, &parts);
    EACH (i, parts)
        if (is_arithmetic(parts.items[i]))
            PUSH(proof->arena, known, as_bound(p, parts.items[i]));
    const bool is_equal = values_equal_under(proof, premises_with(p, (Domain){0}, known), a, b);
    premises_restore(p);
    return is_equal;
}

bool value_lists_equal(Proof *proof, Premises p, Exprs a, Exprs b)
{
    for (int i = 0; a.count == b.count && i < a.count; i++)
        if (!values_equal_under(proof, p, a.items[i], b.items[i]))
            return false;
    return a.count == b.count;
}

static bool numbers_equal(Proof *proof, Premises p, const Expr *a, const Expr *b)
{
    Arena *arena = proof->arena;
    if (a->dtype.code != TYPE_BOOL && b->dtype.code != TYPE_BOOL)
        return (dtype_equal(a->dtype, b->dtype) ||
                (dtype_is_index(a->dtype) && dtype_is_index(b->dtype))) &&
               premises_imply(p, expr_eq(arena, a, b));
    if (!dtype_equal(a->dtype, b->dtype))
        return false;
    const bool forward = premises_imply(premises_assuming(p, a), b);
    premises_restore(p);
    const bool backward = forward && premises_imply(premises_assuming(p, b), a);
    premises_restore(p);
    return backward;
}

static bool same_storage(const Proof *proof, const Buffer *a, const Buffer *b)
{
    return a == b || claimed_buffer(proof->claims, proof->new->program, a) == b;
}

static bool same_structure(Proof *proof, Premises p, const Expr *a, const Expr *b)
{
    const Expr *x[3], *y[3];
    if (is_choice(a, x) && is_choice(b, y))
        return values_equal_under(proof, p, x[0], y[0]) &&
               equal_assuming(proof, p, y[0], x[1], y[1]) &&
               equal_assuming(proof, p, expr_not(proof->arena, y[0]), x[2], y[2]);
    if (a->kind != b->kind || a->op != b->op || a->kind <= EXPR_VAR || a->kind == EXPR_LET ||
        (!dtype_equal(a->dtype, b->dtype) && a->kind != EXPR_RAMP))
        return false;
    if (a->kind < EXPR_LOAD)
        return values_equal_under(proof, p, a->a, b->a) &&
               (!a->b || values_equal_under(proof, p, a->b, b->b)) &&
               (!a->c || values_equal_under(proof, p, a->c, b->c));
    if (a->kind == EXPR_DATA)
        return same_storage(proof, a->buffer, b->buffer);
    const bool is_same = a->kind == EXPR_LOAD
                             ? a->buffer == b->buffer
                             : a->builtin == b->builtin && a->split == b->split &&
                                   (!a->callee || (b->callee && same_text(a->callee, b->callee)));
    return is_same && value_lists_equal(proof, p, a->args, b->args);
}

static bool equal_by_definition(Proof *proof, Premises p, const Expr *a, const Expr *b);

/* What a step left alone is compared once, for all its cells, and never unfolded again. */
static bool same_definition(Proof *proof, const Definition *a, const Definition *b)
{
    Arena *arena = proof->arena;
    if (map_get(&proof->same, b) == a || map_get(&proof->differing, b) == a)
        return map_get(&proof->same, b) == a;
    const Buffer *buffer = a->store->buffer;
    if (!a->values.count || !b->values.count || a->context.count || b->context.count ||
        !(same_storage(proof, buffer, b->store->buffer) ||
          is_claimed_version(proof->claims, proof->new->program, buffer, b->store->buffer)) ||
        !exprs_equal(buffer->shape, b->store->buffer->shape))
        return false;
    Domain cells = {0};
    EACH (d, a->params)
        if (!is_unwrapped(proof->old, a->store, d) && !is_unwrapped(proof->new, b->store, d))
            PUSH(arena, cells,
                 (VarRange){a->params.items[d], range_from_zero(arena, buffer->shape.items[d])});
    const Definition *unknown = proof->unknown;
    const bool is_same = equal_by_definition(
        proof, premises_new(arena, cells, proof->new->program->facts),
        expr_load(arena, a->name, a->params), expr_load(arena, b->name, a->params));
    proof->unknown = unknown;
    map_put(arena, is_same ? &proof->same : &proof->differing, b, a);
    return is_same;
}

/* (0 + t1 + ... + tn) + c is a sum that starts from c. */
static bool equal_with_epilogue(Proof *proof, Premises p, const Expr *a, const Expr *b, Op op)
{
    for (int side = 0; side < 2 && expr_is_op(a, op); side++) {
        const Expr *fold = side ? a->b : a->a;
        const Definition *d = definition_loaded(proof->old, fold);
        if (as_fold(d) && as_fold(d)->term && as_fold(d)->op == op &&
            folds_equal(proof, p, fold, b, side ? a->a : a->b))
            return true;
    }
    return false;
}

static bool equal_by_cases(Proof *proof, Premises p, const Expr *a, const Expr *b)
{
    const Expr *part[3];
    const bool splits_new = is_choice(b, part) && is_arithmetic(part[0]);
    if (!splits_new && !(is_choice(a, part) && is_arithmetic(part[0])))
        return false;
    return equal_assuming(proof, p, part[0], splits_new ? a : part[1], splits_new ? part[1] : b) &&
           equal_assuming(proof, p, expr_not(proof->arena, part[0]), splits_new ? a : part[2],
                          splits_new ? part[2] : b);
}

/* `x - x` is no 0 in built code if nothing wrote x, so arithmetic may cancel a new load only if it
 * is of an input. */
static bool reads_same_cells(const Proof *proof, Analyzer *an, const Expr *old, const Expr *new)
{
    Exprs known = {0}, loads = {0};
    expr_collect_loads(proof->arena, old, &known);
    expr_collect_loads(proof->arena, new, &loads);
    EACH (i, loads) {
        const Usage *usage = usage_of(proof->new->program, loads.items[i]->buffer);
        bool is_known = usage && usage->is_param && !usage->writes.count;
        for (int k = 0; k < known.count && !is_known; k++)
            is_known = known.items[k]->buffer == loads.items[i]->buffer &&
                       can_prove_equal(an, known.items[k], loads.items[i]);
        if (!is_known)
            return false;
    }
    return true;
}

/* An index that is read from memory is still arithmetic on what was read. */
static bool lookups_equal(Proof *proof, Premises p, const Expr *a, const Expr *b)
{
    if (!dtype_is_index(a->dtype) || !dtype_is_index(b->dtype) ||
        (a->holds | b->holds) & HAS_EFFECT)
        return false;
    a = unfold_all(proof->old, a);
    b = unfold_all(proof->new, b);
    return a && b && can_prove_equal(p.an, a, b) && reads_same_cells(proof, p.an, a, b);
}

static bool equal_by_definition(Proof *proof, Premises p, const Expr *a, const Expr *b)
{
    const Definition *old_def = definition_loaded(proof->old, a),
                     *new_def = definition_loaded(proof->new, b);
    if (new_def && new_def->values.count && !new_def->fold)
        return values_equal_under(proof, p, a, unfold(proof->new, b));
    if (old_def && old_def->values.count && !old_def->fold)
        return values_equal_under(proof, p, unfold(proof->old, a), b);
    if (old_def && new_def && old_def->fold && new_def->fold)
        return folds_equal(proof, p, a, b, NULL);
    if (!old_def && !new_def && same_structure(proof, p, a, b))
        return true;
    const Expr *x = decide_choices(p, a), *y = decide_choices(p, b);
    if (x != a || y != b)
        return values_equal_under(proof, p, x, y);
    if (new_def && !new_def->values.count)
        proof->unknown = new_def;
    else if (old_def && !old_def->values.count)
        proof->unknown = old_def;
    return equal_by_cases(proof, p, a, b) || lookups_equal(proof, p, a, b) ||
           (new_def && new_def->fold && new_def->fold->term &&
            equal_with_epilogue(proof, p, a, b, new_def->fold->op));
}

/* Whether `b` chooses among stores that each write a part of the old stage's buffer. */
static bool is_stage_in_parts(const Proof *proof, const Definition *old, const Expr *b)
{
    const Expr *part[3];
    const Definition *first = is_choice(b, part) && is_arithmetic(part[0])
                                  ? definition_loaded(proof->new, part[1])
                                  : NULL;
    return first && same_storage(proof, old->store->buffer, first->store->buffer);
}

bool values_equal_under(Proof *proof, Premises p, const Expr *a, const Expr *b)
{
    if (a == b || --proof->fuel < 0)
        return a == b;
    if (is_arithmetic(a) && is_arithmetic(b))
        return ((a->dtype.code == TYPE_BOOL || !dtype_is_index(a->dtype) || a->holds & HAS_CALL) &&
                same_structure(proof, p, a, b)) ||
               numbers_equal(proof, p, a, b);
    const Definition *old_def = definition_loaded(proof->old, a),
                     *new_def = definition_loaded(proof->new, b);
    if (old_def && new_def && same_definition(proof, old_def, new_def) &&
        value_lists_equal(proof, p, a->args, b->args))
        return true;
    /* Part by part before any unfolding, so that each is compared only once. */
    if (old_def && is_stage_in_parts(proof, old_def, b)) {
        const Expr *decided = decide_choices(p, b);
        return decided != b ? values_equal_under(proof, p, a, decided)
                            : equal_by_cases(proof, p, a, b);
    }
    if (old_def && new_def && as_fold(old_def) && as_fold(new_def) &&
        (old_def->update || new_def->update) && folds_equal(proof, p, a, b, NULL))
        return true;
    /* Both are unfolded at once if they are one stage, so that their operands can be paired in
     * turn. */
    if (old_def && new_def && old_def->values.count && new_def->values.count && !old_def->fold &&
        !new_def->fold && same_storage(proof, old_def->store->buffer, new_def->store->buffer))
        return values_equal_under(proof, p, unfold(proof->old, a), unfold(proof->new, b));
    /* A stage that only the old version has was inlined, and one that only the new has is a copy.
     */
    if (old_def && old_def->values.count && !old_def->fold &&
        !usage_of(proof->new->program,
                  claimed_buffer(proof->claims, proof->new->program, old_def->store->buffer)))
        return values_equal_under(proof, p, unfold(proof->old, a), b);
    return equal_by_definition(proof, p, a, b);
}
