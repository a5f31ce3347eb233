/* Turns a store into a function of its cell. */
#include "passes/validate/dataflow.h"

#include "ir/analysis/reducer.h"
#include "ir/arith/iter_map.h"
#include "ir/query.h"
#include "ir/visit.h"

enum { MAX_UNFOLDED_NODES = 2000 };

const Definition *definition_loaded(const Dataflow *f, const Expr *e)
{
    return e->kind == EXPR_LOAD ? map_get(&f->by_name, e->buffer) : NULL;
}

static Definition *definition_new(Dataflow *f, const Access *store)
{
    Definition *d = NEW(f->arena, Definition);
    d->store = store;
    d->name =
        buffer_new(f->arena, (Buffer){.name = store->buffer->name, .dtype = store->buffer->dtype});
    map_put(f->arena, &f->by_name, d->name, d);
    return d;
}

const Expr *unknown_value(Dataflow *f, const Access *access, const char *why)
{
    Definition *d = definition_new(f, access);
    d->why = why;
    return expr_load(f->arena, d->name, (Exprs){0});
}

/* Unlike the contents of unwritten cells, it may differ between iterations at one cell. */
static const Expr *untracked_value(Dataflow *f, const Access *access, const char *why)
{
    f->untracked_values++;
    return unknown_value(f, access, why);
}

/* A call that no program can make. */
const Expr *state_part(Arena *arena, DType dtype, int part)
{
    return expr_call(arena, dtype, BUILTIN_LIKELY,
                     EXPRS(expr_string(arena, "state"), expr_int(arena, DT_INT32, part)));
}

typedef struct {
    Rewriter base;
    Dataflow *f;
    const Access *access;
} LoadResolver;

/* The same load may stand under several guards, or in a T.let that ran earlier. */
static const Expr *seen_by(Dataflow *f, const Access *access, const Expr *load, const Access **read)
{
    const Expr *value = NULL;
    EACH (i, access->operands) {
        const Access *operand = &f->program->footprint.list.items[access->operands.items[i]];
        if (operand->buffer != load->buffer || !exprs_equal(operand->cell, load->args) ||
            (value && operand->stmt == (*read)->stmt &&
             exprs_equal(operand->guards, (*read)->guards)))
            continue;
        const Expr *own = value_seen(f, *read = operand);
        if (value && own != value)
            return untracked_value(f, operand,
                                   arena_printf(f->arena, "%s sees the same value each time",
                                                access_text(f->arena, operand)));
        value = own;
    }
    return value;
}

/* For a load that has no access of its own: a vector, or one whose address is taken. */
static bool reads_only_current_state(Dataflow *f, const Access *access, const Buffer *buffer)
{
    EACH (i, access->operands) {
        const Access *operand = &f->program->footprint.list.items[access->operands.items[i]];
        if (operand->buffer == buffer && !reads_current_state(f, operand))
            return false;
    }
    return true;
}

static const Expr *resolve_expr(Rewriter *r, const Expr *e)
{
    const LoadResolver *resolver = (const LoadResolver *)r;
    Dataflow *f = resolver->f;
    if (!(e->holds & HAS_LOAD))
        return e;
    if (e->kind == EXPR_LET)
        return resolve_expr(r, expr_subst_var(r->arena, e->c, e->a, e->b));
    const Usage *usage = e->kind == EXPR_LOAD ? usage_of(f->program, e->buffer) : NULL;
    if (!usage || (usage->is_param && !usage->writes.count))
        return expr_map(r, e);
    const Access *read = NULL;
    const Expr *value = seen_by(f, resolver->access, e, &read);
    const StateNames *names = map_get(f->stateful, e->buffer);
    if (names && (value ? !definition_loaded(f, value)
                        : reads_only_current_state(f, resolver->access, e->buffer)))
        return expr_load(r->arena, value ? value->buffer : names->current, exprs_map(r, e->args));
    if (names)
        return untracked_value(f, usage->all.items[0], "a read sees the same state");
    if (!value)
        return untracked_value(f, usage->all.items[0], "a vector holds the same values");
    const Subst cell =
        subst_of(r->arena, usage->cell, exprs_map(r, f->unwrapped[read->order].cell));
    return expr_subst(r->arena, value, &cell);
}

const Expr *resolve_loads(Dataflow *f, const Access *access, const Expr *e)
{
    if (e->size > MAX_VALUE_NODES)
        return untracked_value(f, access, "an expression of this size keeps its value");
    return resolve_expr(&(LoadResolver){{.arena = f->arena, .expr = resolve_expr}, f, access}.base,
                        e);
}

const Expr *unfold(const Dataflow *f, const Expr *load)
{
    const Definition *d = definition_loaded(f, load);
    const Subst at = subst_of(f->arena, d->params, load->args);
    return expr_subst(f->arena, d->values.items[0], &at);
}

FoldInstance fold_instantiate(const Dataflow *f, const Expr *load)
{
    Arena *arena = f->arena;
    const Definition *d = definition_loaded(f, load);
    const Fold *fold = as_fold(d);
    Subst at = subst_of(arena, d->params, load->args);
    FoldInstance in = {.part = fold->part,
                       .commutes = fold->commutes,
                       .op = fold->op,
                       .selection = fold->selection};
    EACH (i, fold->terms) {
        const VarRange own = fold->terms.items[i];
        PUSH(arena, in.stated, own.var);
        PUSH(arena, in.terms,
             (VarRange){expr_var_with_suffix(arena, own.var, ""),
                        range_subst(arena, own.range, &at)});
        subst_add(arena, &at, own.var, LAST(in.terms).var);
        subst_add(arena, &in.names, own.var, LAST(in.terms).var);
    }
    EACH (i, fold->axes.vars)
        subst_add(arena, &in.names, fold->axes.vars.items[i],
                  expr_subst(arena, fold->axes.values.items[i], &at));
    EACH (i, d->store->domain) { /* as a part of one iteration */
        const VarRange loop = d->store->domain.items[i];
        if (expr_is_int(loop.range.extent, 1) && loop.range.min->kind == EXPR_INT &&
            !subst_find(&in.names, loop.var))
            subst_add(arena, &in.names, loop.var, loop.range.min);
    }
    in.values = exprs_subst(arena, d->values, &at);
    in.starts = exprs_subst(arena, fold->starts, &at);
    in.filters = exprs_subst(arena, fold->filters, &at);
    in.term = fold->term ? expr_subst(arena, fold->term, &at) : NULL;
    return in;
}

typedef struct {
    Rewriter base;
    const Dataflow *f;
    int fuel;
} Unfolder;

static const Expr *unfold_expr(Rewriter *r, const Expr *e)
{
    Unfolder *u = (Unfolder *)r;
    if (!(e->holds & HAS_LOAD) || --u->fuel < 0)
        return e;
    const Definition *d = definition_loaded(u->f, e);
    if (d && !d->values.count)
        u->fuel = -1; /* two unknown values are not equal for having one name */
    return d && d->values.count && !d->fold ? unfold_expr(r, unfold(u->f, e)) : expr_map(r, e);
}

const Expr *unfold_all(const Dataflow *f, const Expr *e)
{
    Unfolder u = {{.arena = f->arena, .expr = unfold_expr}, f, MAX_UNFOLDED_NODES};
    e = unfold_expr(&u.base, e);
    return u.fuel < 0 ? NULL : e;
}

static Range declared_range(const Access *store, const Expr *var)
{
    EACH (i, store->scope_axes)
        if (store->scope_axes.items[i].var == var)
            return store->scope_axes.items[i].domain;
    const int at = domain_find(store->domain, var);
    return at < 0 ? (Range){0} : store->domain.items[at].range;
}

/* Solves `indices = cell` for the variables that move within the loops from `depth` on. */
static bool invert_indices(Dataflow *f, const Access *store, Exprs indices, Exprs cell, int depth,
                           Subst *inverse)
{
    Arena *arena = f->arena;
    const Subst bindings = access_bindings(arena, store);
    const Domain moving = SLICE(Domain, store->domain, depth, store->domain.count);
    Exprs vars = {0}, in_range = {0};
    EACH (i, indices)
        expr_collect_vars(arena, indices.items[i], &vars);
    Domain unknowns = {0};
    EACH (i, vars) {
        const Range range = declared_range(store, vars.items[i]);
        const Expr *var = vars.items[i];
        if (!range.min || subst_find(inverse, var) ||
            !expr_uses_domain(expr_subst(arena, var, &bindings), moving))
            continue;
        PUSH(arena, unknowns, (VarRange){var, range});
        PUSH(arena, in_range, expr_ge(arena, var, range.min));
        PUSH(arena, in_range, expr_lt(arena, var, expr_add(arena, range.min, range.extent)));
    }
    Analyzer *an = premises_new(arena, (Domain){0}, f->program->facts).an;
    IterMap map;
    if (!iter_map_detect(an, indices, unknowns, NULL, ITER_MAP_UNCHECKED, false, &map) ||
        !map.injective ||
        !premises_imply_all(premises_at(f->program, store),
                            exprs_subst(arena, in_range, &bindings)))
        return false;
    const Expr *padding;
    const Exprs values = iter_map_invert(an, map.indices, unknowns, cell, &padding);
    const Subst known = *inverse;
    EACH (i, unknowns)
        subst_add(arena, inverse, unknowns.items[i].var,
                  values.items[i] ? expr_subst(arena, values.items[i], &known)
                                  : unknowns.items[i].range.min);
    return true;
}

/* The variables of the store that its cell determines, in terms of the cell. */
static Subst variables_by_cell(Dataflow *f, const Access *store)
{
    const Usage *usage = usage_of(f->program, store->buffer);
    Subst inverse = {0};
    Exprs indices = {0}, cell = {0};
    EACH (d, store->cell) {
        const Expr *index = store->cell.items[d];
        if (index->kind == EXPR_VAR && declared_range(store, index).min &&
            !subst_find(&inverse, index)) {
            subst_add(f->arena, &inverse, index,
                      expr_convert(f->arena, index->dtype, usage->cell.items[d]));
        } else if (index->mentions) {
            PUSH(f->arena, indices, index);
            PUSH(f->arena, cell, usage->cell.items[d]);
        }
    }
    if (indices.count && !invert_indices(f, store, indices, cell, 0, &inverse) && usage->depth)
        invert_indices(f, store, indices, cell, usage->depth, &inverse);
    return inverse;
}

typedef struct {
    Dataflow *f;
    Definition *d;
    Subst by_cell;
} Abstraction;

/* What the cell leaves open becomes a further parameter. */
static const Expr *over_params(Abstraction *a, const Expr *e)
{
    Arena *arena = a->f->arena;
    Definition *d = a->d;
    if (!d->fold || !expr_uses_domain(e, d->fold->terms))
        e = lift_to_axes(a->f->program, d->store, e);
    e = expr_subst(arena, e, &a->by_cell);
    Exprs vars = {0};
    expr_collect_vars(arena, e, &vars);
    EACH (i, vars) {
        const Expr *var = vars.items[i];
        if (!declared_range(d->store, var).min || exprs_find(d->params, var) >= 0 ||
            (d->fold && domain_find(d->fold->terms, var) >= 0))
            continue;
        const Subst bindings = access_bindings(arena, d->store);
        PUSH(arena, d->params, var);
        PUSH(arena, d->context, expr_subst(arena, var, &bindings));
    }
    return e;
}

static void abstract_list(Abstraction *a, Exprs *list)
{
    UNSHARE(a->f->arena, *list);
    EACH (i, *list)
        list->items[i] = over_params(a, list->items[i]);
}

const Expr *tuple_of(Arena *arena, Exprs items)
{
    return expr_call(arena, DT_FLOAT32, BUILTIN_LIKELY, items);
}

/* Each value of an argmax chooses between its part of the state and its part of the term. */
static void split_selection(Arena *arena, Exprs values, Fold *fold)
{
    Exprs terms = {0}, places = {0};
    EACH (i, values) {
        const Expr *value = values.items[i], *state = state_part(arena, value->dtype, i);
        if (value->kind != EXPR_SELECT || (value->b != state && value->c != state))
            return;
        PUSH(arena, terms, value->b == state ? value->c : value->b);
        PUSH(arena, places, state_part(arena, value->dtype, values.count + i));
    }
    fold->selection = expr_replace(arena, tuple_of(arena, values), terms, places);
    fold->op = OP_NE; /* which has no identity */
    fold->term = fold->selection->mentions ? NULL : tuple_of(arena, terms);
}

static void abstract(Dataflow *f, Definition *d)
{
    Abstraction a = {f, d, variables_by_cell(f, d->store)};
    abstract_list(&a, &d->values);
    if (!d->fold)
        return;
    abstract_list(&a, &d->fold->starts);
    abstract_list(&a, &d->fold->filters);
    EACH (i, d->fold->terms) {
        Range *range = &d->fold->terms.items[i].range;
        *range = (Range){over_params(&a, range->min), over_params(&a, range->extent)};
    }
    d->fold->axes = a.by_cell;
    const Expr *value = d->values.items[0];
    if (d->values.count > 1 || !d->fold->commutes ||
        !reducer_split(f->arena, value, state_part(f->arena, value->dtype, 0), &d->fold->op,
                       &d->fold->term))
        d->fold->term = NULL;
    if (d->values.count > 1 && d->fold->commutes)
        split_selection(f->arena, d->values, d->fold);
    if (d->fold->terms.count)
        return;
    Exprs parts = {0};
    EACH (i, d->values)
        PUSH(f->arena, parts, state_part(f->arena, d->values.items[i]->dtype, i));
    d->values.items[0] =
        expr_replace(f->arena, d->values.items[d->fold->part], parts, d->fold->starts);
    d->values.count = 1;
    d->update = d->fold->term ? d->fold : NULL;
    d->fold = NULL;
}

/* Returns why the store is no function of its cell, or NULL. */
static const char *define(Dataflow *f, Definition *d)
{
    const Access *store = d->store;
    if (usage_of(f->program, store->buffer)->is_irregular || depends_on_state(f->program, store) ||
        store->stored->holds & HAS_EFFECT)
        return "happens in the same cases and in the same order";
    const int untracked_before = f->untracked_values;
    const AccessRefs updates = fold_updates(f, store);
    if (updates.count) {
        const char *fault = fold_define(f, d, updates);
        if (fault)
            return fault;
    } else {
        PUSH(f->arena, d->values, resolve_loads(f, store, store->stored));
    }
    d->is_stable = f->untracked_values == untracked_before;
    for (int k = 0; k < (updates.count ? updates.count : 1); k++) {
        const Ints operands = (updates.count ? updates.items[k] : store)->operands;
        EACH (i, operands) {
            const Access *read = &f->program->footprint.list.items[operands.items[i]];
            const Resolution *seen = f->resolutions[read->order];
            d->is_stable &= !seen || seen->is_stable;
            if (seen && reads_current_state(f, read))
                return "sees the same state";
        }
    }
    abstract(f, d);
    return NULL;
}

const Definition *definition_of(Dataflow *f, const Access *store)
{
    Definition *d = f->definitions[store->order];
    if (d)
        return d;
    d = f->definitions[store->order] = definition_new(f, &f->unwrapped[store->order]);
    d->params = usage_of(f->program, store->buffer)->cell;
    const char *fault = define(f, d);
    if (fault)
        *d = (Definition){d->store, d->name,
                          .why =
                              arena_printf(f->arena, "%s %s", access_text(f->arena, store), fault)};
    return d;
}

bool stores_one_value(Dataflow *f, const Access *store, int depth)
{
    if (!store->stored || store->is_opaque || map_get(f->stateful, store->buffer))
        return false;
    EACH (d, store->cell)
        if (is_unwrapped(f, &f->unwrapped[store->order], d))
            return false;
    const Definition *d = definition_of(f, store);
    EACH (i, d->context)
        if (expr_uses_domain(d->context.items[i],
                             SLICE(Domain, store->domain, depth, store->domain.count)))
            return false;
    return d->is_stable && !d->fold;
}
