/* An update is a list of assignments. Each is either a plain accumulation, or one half of a
 * selection, which keeps the best value so far together with its index. */
#include "ir/analysis/reducer.h"

#include "ir/fold.h"
#include "ir/query.h"
#include "ir/subst.h"

const Expr *reducer_identity(Arena *arena, Op op, DType dtype)
{
    switch (op) {
    case OP_ADD:
    case OP_BIT_OR:
    case OP_BIT_XOR:
    case OP_OR:
        return expr_constant(arena, dtype, 0);
    case OP_MUL:
    case OP_AND:
        return expr_constant(arena, dtype, 1);
    case OP_MIN:
        return expr_highest(arena, dtype);
    case OP_MAX:
        return expr_lowest(arena, dtype);
    case OP_BIT_AND:
        return dtype.code == TYPE_INT ? expr_constant(arena, dtype, -1)
                                      : expr_highest(arena, dtype);
    default:
        return NULL;
    }
}

/* Finds the `term` for which `value` is `operand op term`. */
static const Expr *without_operand(Arena *arena, const Expr *value, Op op, const Expr *operand)
{
    const bool subtracts = op == OP_ADD && expr_is_op(value, OP_SUB);
    if (!subtracts && !expr_is_op(value, op))
        return NULL;
    if (value->a == operand)
        return subtracts ? expr_negate(arena, value->b) : value->b;
    const Expr *rest = without_operand(arena, value->a, op, operand);
    if (rest)
        return expr_binary(arena, value->op, rest, value->b);
    if (subtracts)
        return NULL;
    if (value->b == operand)
        return value->a;
    rest = without_operand(arena, value->b, op, operand);
    return rest ? expr_binary(arena, op, value->a, rest) : NULL;
}

bool reducer_split(Arena *arena, const Expr *value, const Expr *cell, Op *op, const Expr **term)
{
    if (value->kind != EXPR_BINARY)
        return false;
    *op = value->op == OP_SUB ? OP_ADD : value->op;
    *term = without_operand(arena, value, *op, cell);
    return *term && (cell->kind != EXPR_LOAD || !expr_uses_buffer(*term, cell->buffer)) &&
           reducer_identity(arena, *op, value->dtype);
}

static const Expr *stored_cell(Arena *arena, const Stmt *store)
{
    return expr_load(arena, store->store.buffer, store->store.indices);
}

bool reducer_split_store(Arena *arena, const Stmt *store, Op *op, const Expr **term)
{
    return store->kind == STMT_STORE &&
           reducer_split(arena, store->store.value, stored_cell(arena, store), op, term);
}

/* The stores of `update`, in the order of the values that they store; and those values, in terms of
 * the cells before any store. Returns what is wrong, or NULL. */
static const char *read_assignments(Arena *arena, const Stmt *update, Stmts *stores, Exprs *values)
{
    const Stmts parts = stmt_parts(arena, update);
    if (parts.count == 1 && update->kind == STMT_STORE) {
        *stores = parts;
        PUSH(arena, *values, update->store.value);
        return NULL;
    }
    Exprs vars = {0}, stored = {0};
    for (int i = 0; i < parts.count && parts.items[i]->kind == STMT_BIND; i++) {
        if (expr_uses_any(parts.items[i]->bind.value, vars))
            return "one of its T.let bindings uses another";
        PUSH(arena, vars, parts.items[i]->bind.var);
        PUSH(arena, *values, parts.items[i]->bind.value);
    }
    const int count = vars.count;
    if (!count)
        return "it is neither one store, nor T.let bindings followed by their stores";
    if (parts.count != 2 * count)
        return "it does not have as many stores as T.let bindings";
    *stores = SLICE(Stmts, parts, count, parts.count);
    UNSHARE(arena, *stores);
    for (int i = count; i < parts.count; i++) {
        const Stmt *store = parts.items[i];
        if (store->kind != STMT_STORE)
            return "a statement after its T.let bindings is not a store";
        const int bound = exprs_find(vars, store->store.value);
        if (bound < 0)
            return "it stores a value that is not one of its T.let variables";
        if (exprs_find(stored, store->store.value) >= 0)
            return "it stores one of its T.let variables twice";
        PUSH(arena, stored, store->store.value);
        stores->items[bound] = store;
    }
    return NULL;
}

/* A reducer whose terms, identities and results are being filled in. */
typedef struct {
    Arena *arena;
    Reducer reducer;
    Exprs values;
} Draft;

static bool recognise_accumulations(Draft *d)
{
    Reducer *r = &d->reducer;
    EACH (i, d->values) {
        Op op;
        if (!reducer_split(d->arena, d->values.items[i], r->cells.items[i], &op,
                           &r->terms.items[i]))
            return false;
        r->identities.items[i] = reducer_identity(d->arena, op, r->cells.items[i]->dtype);
        r->results.items[i] = expr_binary(d->arena, op, r->left.items[i], r->right.items[i]);
    }
    return true;
}

/* How `condition` orders `a` against `b`: OP_LT, OP_LE, OP_GT, OP_GE or OP_EQ; else OP_NE. */
static Op ordering(const Expr *condition, const Expr *a, const Expr *b)
{
    static const Op mirrored[] = {[OP_EQ] = OP_EQ, [OP_NE] = OP_NE, [OP_LT] = OP_GT,
                                  [OP_LE] = OP_GE, [OP_GT] = OP_LT, [OP_GE] = OP_LE};
    if (condition->kind != EXPR_BINARY || condition->op < OP_EQ || condition->op > OP_GE)
        return OP_NE;
    if (condition->a == a && condition->b == b)
        return condition->op;
    return condition->a == b && condition->b == a ? mirrored[condition->op] : OP_NE;
}

/* `value` as a choice between the cell and a term. */
typedef struct {
    const Expr *condition;
    const Expr *yes, *no;
    bool keeps; /* the cell stays where the condition holds */
} Choice;

static bool read_choice(const Expr *value, const Expr *cell, Choice *choice)
{
    if (value->kind != EXPR_SELECT)
        return false;
    *choice = (Choice){value->a, value->b, value->c, value->b == cell};
    return (choice->yes == cell) != (choice->no == cell);
}

/* OP_MAX or OP_MIN, for a choice whose condition compares `best` with `candidate` by `order`. */
static Op preference(Op order, bool keeps)
{
    return (order == OP_GT || order == OP_GE) == keeps ? OP_MAX : OP_MIN;
}

/* The pair of accumulators `index` and `best` as an argmax or an argmin. */
static bool recognise_selection(Draft *d, int index, int best)
{
    Arena *arena = d->arena;
    Reducer *r = &d->reducer;
    Choice by_index, by_value;
    if (!read_choice(d->values.items[index], r->cells.items[index], &by_index) ||
        !read_choice(d->values.items[best], r->cells.items[best], &by_value))
        return false;
    const Expr *position = by_index.keeps ? by_index.no : by_index.yes;
    const Expr *candidate = by_value.keeps ? by_value.no : by_value.yes;
    const Expr *held = r->cells.items[best], *left = r->left.items[best];
    const Expr *right = r->right.items[best];

    const Expr *wins = by_index.condition, *tie = NULL;
    if (expr_is_op(wins, OP_OR) && expr_is_op(wins->b, OP_AND)) {
        tie = wins->b;
        wins = wins->a;
    }
    const Op order = ordering(wins, held, candidate);
    const Op value_order = ordering(by_value.condition, held, candidate);
    if (order < OP_LT || value_order < OP_LT || position->dtype.code != TYPE_INT ||
        preference(order, by_index.keeps) != preference(value_order, by_value.keeps))
        return false;
    const Expr *condition = expr_binary(arena, order, left, right);
    if (tie) {
        const Op tie_order = ordering(tie->b, r->cells.items[index], position);
        if (ordering(tie->a, held, candidate) != OP_EQ || tie_order < OP_LT)
            return false;
        tie =
            expr_binary(arena, OP_AND, expr_binary(arena, OP_EQ, left, right),
                        expr_binary(arena, tie_order, r->left.items[index], r->right.items[index]));
        condition = expr_binary(arena, OP_OR, condition, tie);
    }

    r->order_matters = !tie || order == OP_LE || order == OP_GE;
    r->terms.items[index] = position;
    r->terms.items[best] = candidate;
    r->identities.items[index] = expr_constant(arena, position->dtype, -1);
    r->identities.items[best] =
        reducer_identity(arena, preference(value_order, by_value.keeps), held->dtype);
    const Expr *old = r->left.items[index], *other = r->right.items[index];
    r->results.items[index] = by_index.keeps ? expr_select(arena, condition, old, other)
                                             : expr_select(arena, condition, other, old);
    condition = expr_binary(arena, value_order, left, right);
    r->results.items[best] = by_value.keeps ? expr_select(arena, condition, left, right)
                                            : expr_select(arena, condition, right, left);
    return true;
}

/* No accumulator's buffer is read by a term or an index. */
static bool accumulators_are_apart(const Reducer *r)
{
    EACH (i, r->cells) {
        const Buffer *buffer = r->cells.items[i]->buffer;
        EACH (j, r->cells) {
            const Expr *cell = r->cells.items[j];
            if (expr_uses_buffer(r->terms.items[j], buffer))
                return false;
            EACH (k, cell->args)
                if (expr_uses_buffer(cell->args.items[k], buffer))
                    return false;
        }
    }
    return true;
}

const char *reducer_fault(Arena *arena, const Stmt *update, Reducer *reducer)
{
    Draft d = {.arena = arena};
    Reducer *r = &d.reducer;
    const char *fault = read_assignments(arena, update, &r->stores, &d.values);
    if (fault)
        return fault;
    EACH (i, r->stores) {
        const Expr *cell = stored_cell(arena, r->stores.items[i]);
        EACH (j, r->cells)
            if (r->cells.items[j]->buffer == cell->buffer)
                return "it stores to one buffer twice";
        PUSH(arena, r->cells, cell);
        PUSH(arena, r->left, expr_var(arena, "x", cell->dtype));
        PUSH(arena, r->right, expr_var(arena, "y", cell->dtype));
        PUSH(arena, r->terms, NULL);
        PUSH(arena, r->identities, NULL);
        PUSH(arena, r->results, NULL);
    }
    const bool known =
        recognise_accumulations(&d) ||
        (r->stores.count == 2 && (recognise_selection(&d, 0, 1) || recognise_selection(&d, 1, 0)));
    if (!known)
        return "it does not combine each cell that it stores with one term, as a sum, product, "
               "minimum, maximum, argmax or argmin does";
    if (!accumulators_are_apart(r))
        return "a term or an index reads an accumulator";
    *reducer = *r;
    return NULL;
}

bool reducer_recognise(Arena *arena, const Stmt *update, Reducer *reducer)
{
    return !reducer_fault(arena, update, reducer);
}

Exprs reducer_combine(Arena *arena, const Reducer *reducer, Exprs cells, Exprs terms)
{
    Subst subst = subst_of(arena, reducer->left, cells);
    EACH (i, terms)
        subst_add(arena, &subst, reducer->right.items[i], terms.items[i]);
    return exprs_subst(arena, reducer->results, &subst);
}

bool reducer_initial_values(Arena *arena, const Reducer *reducer, const Stmt *init, Exprs *values)
{
    const Stmts stores = stmt_parts(arena, init);
    if (stores.count != reducer->cells.count)
        return false;
    *values = (Exprs){NEW_ARRAY(arena, const Expr *, stores.count), stores.count, 0};
    EACH (i, stores) {
        const Stmt *store = stores.items[i];
        const int cell =
            store->kind == STMT_STORE ? exprs_find(reducer->cells, stored_cell(arena, store)) : -1;
        if (cell < 0 || values->items[cell])
            return false;
        values->items[cell] = store->store.value;
    }
    return true;
}
