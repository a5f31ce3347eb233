/* Stores that update their own cell: which terms they fold into it, and from what start.
 *
 * After its init, the executions at one cell differ in some loops. The axes that those loops feed
 * must be a one-to-one iterator map of them; its box, less what the guards cut out, is the set of
 * terms. */
#include "passes/validate/dataflow.h"

#include "ir/analysis/reducer.h"
#include "ir/arith/iter_map.h"
#include "ir/query.h"

/* The read by `reader` of the cell that `store` sets, from before `store` does; or NULL. */
static const Access *accumulator_read(const Dataflow *f, const Access *reader, const Access *store)
{
    EACH (i, reader->operands) {
        const Access *read = &f->unwrapped[reader->operands.items[i]];
        if (read->buffer == store->buffer && read->order < store->order &&
            exprs_equal(read->cell, store->cell) && read->loops.count == store->loops.count)
            return read;
    }
    return NULL;
}

static bool uses_accumulator(const Dataflow *f, const Access *reader, const Access *store)
{
    return accumulator_read(f, reader, store) && expr_uses_buffer(reader->stored, store->buffer);
}

static bool is_in_body_of(const Access *a, const Access *b)
{
    return a->block == b->block && access_shared_loops(a, b) == b->loops.count;
}

static bool runs_with(const Access *a, const Access *b)
{
    return is_in_body_of(a, b) && a->in_init == b->in_init && a->loops.count == b->loops.count &&
           exprs_equal(a->guards, b->guards);
}

/* The operator by which the store adds a term to a reduction; OP_NE if it does not. */
static Op update_op(Dataflow *f, const Access *store)
{
    const Op *known = map_get(&f->update_ops, id_key((uint32_t)store->order + 1));
    if (known)
        return *known;
    Op op;
    const Expr *term;
    if (store->stmt->kind != STMT_STORE ||
        !reducer_split_store(f->arena, store->stmt, &op, &term) ||
        !are_commuting_updates(f->arena, store, store))
        op = OP_NE;
    map_put(f->arena, &f->update_ops, id_key((uint32_t)store->order + 1),
            arena_copy(f->arena, &op, sizeof op));
    return op;
}

bool are_fellow_updates(Dataflow *f, const Access *a, const Access *b)
{
    return update_op(f, a) != OP_NE && update_op(f, a) == update_op(f, b);
}

/* As in an argmax: it reads what the function stores elsewhere, or is read for such a store. */
static bool may_have_partner(Dataflow *f, const Access *store)
{
    EACH (i, store->operands) {
        const Access *read = &f->unwrapped[store->operands.items[i]];
        const Usage *usage = usage_of(f->program, read->buffer);
        if (read->buffer != store->buffer && usage && usage->writes.count)
            return true;
    }
    const AccessRefs near = accesses_near(f->program, store);
    EACH (i, near) {
        const Stmt *user = near.items[i]->stmt;
        if (user->kind != STMT_STORE || user->store.buffer != store->buffer)
            return true;
    }
    return false;
}

AccessRefs fold_updates(Dataflow *f, const Access *store)
{
    AccessRefs all = {0}, alone = {0};
    if (!uses_accumulator(f, store, store))
        return all;
    PUSH(f->arena, alone, store);
    if (!may_have_partner(f, store))
        return alone;
    int first = store->order;
    while (first > 0 && is_in_body_of(&f->unwrapped[first - 1], store))
        first--;
    bool is_alone = true;
    for (int i = first;
         i < f->program->footprint.list.count && is_in_body_of(&f->unwrapped[i], store); i++) {
        const Access *other = &f->unwrapped[i];
        if (!other->is_write || other->is_opaque || !runs_with(other, store) ||
            !exprs_equal(other->cell, store->cell) || !uses_accumulator(f, other, other) ||
            (other != store && other->buffer == store->buffer))
            continue;
        PUSH(f->arena, all, other);
        is_alone &= other == store ||
                    !(uses_accumulator(f, store, other) || uses_accumulator(f, other, store));
    }
    return is_alone ? alone : all;
}

typedef struct {
    Dataflow *f;
    Arena *arena;
    const Access *store;
    Definition *d;
    Fold *fold;
    Exprs parts;        /* of the state */
    int depth;          /* each iteration of so many loops starts afresh */
    Domain loops;       /* in which the executions at one cell differ */
    Exprs vars, values; /* what counts the terms: over axes, and over loops */
} Folding;

/* Each accumulator is read at its own cell, in this iteration, and before any store to its buffer.
 */
static bool reads_only_old_state(const Folding *g, AccessRefs updates, const Access *accumulator)
{
    const AccessRefs writes = usage_of(g->f->program, accumulator->buffer)->writes;
    EACH (k, updates)
        EACH (i, updates.items[k]->operands) {
            const Access *read = &g->f->unwrapped[updates.items[k]->operands.items[i]];
            if (read->buffer != accumulator->buffer)
                continue;
            if (read->order > accumulator->order || !exprs_equal(read->cell, accumulator->cell) ||
                read->loops.count != accumulator->loops.count ||
                writes.items[first_from(writes, read->order)]->order < accumulator->order)
                return false;
        }
    return true;
}

static bool find_starts_and_values(Folding *g, AccessRefs updates)
{
    Arena *arena = g->arena;
    Exprs cells = {0};
    g->depth = g->store->loops.count;
    EACH (k, updates) {
        const Access *update = updates.items[k];
        const Usage *usage = usage_of(g->f->program, update->buffer);
        if (usage->is_irregular || map_get(g->f->stateful, update->buffer) ||
            !reads_only_old_state(g, updates, update))
            return false;
        /* One that stands in an arm of a choice starts the fold for the other arm too. */
        Access *read = arena_copy(arena, accumulator_read(g->f, update, update), sizeof *read);
        read->guards = update->guards;
        const Resolution start = resolve_start(g->f, read, updates);
        const Subst cell = subst_of(arena, usage->cell, update->cell);
        PUSH(arena, g->fold->starts, expr_subst(arena, start.value, &cell));
        PUSH_ALL(arena, g->d->inits, start.writes);
        PUSH_ALL(arena, g->d->init_depths, start.depths);
        g->depth = (int)int_min(g->depth, start.depth);
        g->fold->part = update == g->store ? k : g->fold->part;
        PUSH(arena, cells,
             expr_load(arena, update->buffer,
                       g->f->program->footprint.list.items[update->order].cell));
        PUSH(arena, g->parts, state_part(arena, update->buffer->dtype, k));
    }
    EACH (k, updates)
        PUSH(arena, g->d->values,
             resolve_loads(g->f, updates.items[k],
                           expr_replace(arena, updates.items[k]->stored, cells, g->parts)));
    return true;
}

static bool shares_a_loop(const Folding *g, Exprs list, const Expr *e)
{
    EACH (i, g->loops)
        if (expr_uses(e, g->loops.items[i].var) && exprs_use(list, g->loops.items[i].var))
            return true;
    return false;
}

static void add_term_var(Folding *g, const Expr *var, const Expr *value)
{
    int at = g->vars.count;
    PUSH(g->arena, g->vars, var);
    PUSH(g->arena, g->values, value);
    for (; at > 0 && domain_first_used(g->loops, g->values.items[at - 1]) >
                         domain_first_used(g->loops, value);
         at--) {
        g->vars.items[at] = g->vars.items[at - 1];
        g->values.items[at] = g->values.items[at - 1];
    }
    g->vars.items[at] = var;
    g->values.items[at] = value;
}

/* The axes that the values use; then other axes, and last bare loops, for what those leave out. */
static void choose_term_vars(Folding *g, Exprs values)
{
    const Access *store = g->store;
    for (int is_unused = 0; is_unused < 2; is_unused++) {
        const Exprs chosen = SLICE(Exprs, g->values, 0, g->values.count);
        Exprs taken = {0};
        PUSH_ALL(g->arena, taken, chosen);
        EACH (i, store->scope_axes) {
            const Axis *axis = &store->scope_axes.items[i];
            if (expr_uses_domain(axis->value, g->loops) && !exprs_use(store->cell, axis->var) &&
                exprs_use(values, axis->var) != is_unused && !shares_a_loop(g, taken, axis->value))
                add_term_var(g, axis->var, axis->value);
        }
    }
    EACH (i, g->loops) {
        const Expr *var = g->loops.items[i].var;
        if (!exprs_use(g->values, var) && !exprs_use(store->indices, var))
            add_term_var(g, var, var);
    }
}

static bool uses_only(const Folding *g, const Expr *e, Domain loops)
{
    EACH (i, g->store->domain)
        if (expr_uses(e, g->store->domain.items[i].var) &&
            domain_find(loops, g->store->domain.items[i].var) < 0)
            return false;
    return true;
}

/* With `absorbs`, a guard on the loops of the terms alone narrows the box; else it filters it. */
static bool find_terms(Folding *g, bool absorbs)
{
    Arena *arena = g->arena;
    const Access *store = g->store;
    const Expr *predicate = expr_bool(arena, true);
    const Exprs guards = access_conditions(arena, store);
    Exprs indices = g->values, filters = {0}, outer = {0};
    EACH (i, store->indices)
        if (expr_uses_domain(store->indices.items[i], g->loops))
            PUSH(arena, indices, store->indices.items[i]);
    EACH (i, guards) {
        const Expr *guard = guards.items[i];
        if (!expr_uses_domain(guard, g->loops)) {
            PUSH(arena, outer, guard);
            continue;
        }
        const Expr *lifted = absorbs && uses_only(g, guard, g->loops)
                                 ? guard
                                 : lift_to_axes(g->f->program, store, guard);
        if (lifted == guard && !exprs_equal(g->vars, g->values))
            predicate = expr_and(arena, predicate, guard);
        else
            PUSH(arena, filters, lifted);
    }
    Domain fixed = {0};
    EACH (i, store->domain)
        if (domain_find(g->loops, store->domain.items[i].var) < 0)
            PUSH(arena, fixed, store->domain.items[i]);
    IterMap map;
    if (!iter_map_detect(premises_new(arena, fixed, outer).an, indices, g->loops, predicate,
                         ITER_MAP_BIJECTIVE, false, &map) ||
        !map.injective)
        return false;
    g->fold->terms = (Domain){0};
    EACH (i, g->vars) {
        const IterSum sum = map.indices.items[i];
        if (sum.splits.count != 1 || !(expr_is_int(sum.splits.items[0].scale, 1) ||
                                       expr_is_int(sum.splits.items[0].scale, -1)))
            return false;
        const IterSplit split = sum.splits.items[0];
        const Expr *min =
            split.scale->value > 0
                ? sum.base
                : expr_op_int(arena, OP_ADD, expr_sub(arena, sum.base, split.extent), 1);
        PUSH(arena, g->fold->terms, (VarRange){g->vars.items[i], {min, split.extent}});
    }
    g->fold->filters = filters;
    return true;
}

/* Where the axes have gaps, as in a part of each tile, the loops themselves count the terms. */
static bool find_terms_by_loops(Folding *g)
{
    Subst axes = {0};
    EACH (i, g->store->scope_axes) {
        const Axis *axis = &g->store->scope_axes.items[i];
        if (expr_uses_domain(axis->value, g->loops))
            subst_add(g->arena, &axes, axis->var, axis->value);
    }
    g->vars = (Exprs){0};
    EACH (i, g->loops)
        PUSH(g->arena, g->vars, g->loops.items[i].var);
    g->values = g->vars;
    if (!find_terms(g, false))
        return false;
    g->d->values = exprs_subst(g->arena, g->d->values, &axes);
    g->fold->filters = exprs_subst(g->arena, g->fold->filters, &axes);
    return true;
}

/* Whether `first` holds when all loops of the terms are at their start, and fixes every term. */
static bool starts_at_origin(const Folding *g, const Access *init)
{
    Subst origin = {0};
    EACH (i, g->loops) {
        if (exprs_use(g->store->indices, g->loops.items[i].var))
            return false;
        subst_add(g->arena, &origin, g->loops.items[i].var, g->loops.items[i].range.min);
    }
    Exprs fixed = {0};
    EACH (i, init->first)
        PUSH(g->arena, fixed,
             init->first.items[i]->kind == EXPR_BINARY ? init->first.items[i]->a : NULL);
    EACH (i, g->values)
        if (exprs_find(fixed, g->values.items[i]) < 0)
            return false;
    return init->block == g->store->block && exprs_equal(init->indices, g->store->indices) &&
           premises_imply_all(premises_at(g->f->program, g->store),
                              exprs_subst(g->arena, init->first, &origin));
}

static bool inits_come_first(const Folding *g)
{
    EACH (i, g->d->inits) {
        const Access *init = g->d->inits.items[i];
        const int depth = (int)g->d->init_depths.items[i],
                  shared = access_shared_loops(init, g->store);
        if (depth > g->fold->first_loop)
            return false;
        if (depth == shared || starts_at_origin(g, init) ||
            are_fellow_updates(g->f, init, g->store))
            continue;
        Dependence *m = dependence_new(g->arena, g->store, init, depth);
        if (!dependence_is_impossible(m, dependence_runs_first(m, 0, shared)))
            return false;
    }
    return true;
}

static bool terms_come_in_order(const Folding *g, Dependence *m)
{
    Exprs later = {0};
    EACH (i, g->values)
        PUSH(g->arena, later, dependence_in_b(m, g->values.items[i]));
    return dependence_is_impossible(m, expr_and(g->arena,
                                                dependence_runs_first(m, 0, g->store->loops.count),
                                                lexically_before(g->arena, later, g->values)));
}

const char *fold_define(Dataflow *f, Definition *d, AccessRefs updates)
{
    Arena *arena = f->arena;
    const Access *store = d->store;
    Folding g = {f, arena, store, d, .fold = d->fold = NEW(arena, Fold)};
    if (!find_starts_and_values(&g, updates))
        return "sees the same state";

    Dependence *m = dependence_new(arena, store, store, g.depth);
    g.fold->first_loop = store->loops.count;
    for (int i = g.depth; i < store->domain.count; i++)
        if (!dependence_agrees(m, store->domain.items[i].var)) {
            PUSH(arena, g.loops, store->domain.items[i]);
            g.fold->first_loop = (int)int_min(g.fold->first_loop, i);
        }
    UNSHARE(arena, d->values);
    EACH (i, d->values)
        d->values.items[i] = lift_to_axes(f->program, store, d->values.items[i]);
    choose_term_vars(&g, d->values);
    if (g.loops.count && !find_terms(&g, true) && !find_terms(&g, false) &&
        !find_terms_by_loops(&g))
        return "takes each of its terms once";
    if (!inits_come_first(&g))
        return "runs only after its init";
    g.fold->commutes = are_commuting_updates(arena, store, store);
    return g.fold->commutes || !g.loops.count || terms_come_in_order(&g, m)
               ? NULL
               : "takes its terms in the same order";
}
