/* Reaching definitions, cell by cell.
 *
 * A read sees a store that stands before it if the store covers its cell within one iteration of
 * the loops around both, and no other store can come between the two. If the store covers only the
 * cells that meet a condition, and never touches the others, the search goes on for those. */
#include "passes/validate/dataflow.h"

#include "ir/analysis/coverage.h"
#include "ir/query.h"

Dataflow *dataflow_new(Program *program, const Map *stateful, bool keeps_time)
{
    Arena *arena = program->arena;
    const Accesses all = program->footprint.list;
    Dataflow *f = NEW(arena, Dataflow);
    *f = (Dataflow){program,
                    arena,
                    stateful,
                    keeps_time,
                    false,
                    all.items,
                    NEW_ARRAY(arena, Definition *, all.count),
                    .resolutions = NEW_ARRAY(arena, Resolution *, all.count)};
    unwrap_rings(f);
    return f;
}

Dataflow *plain_dataflow(Program *program)
{
    return dataflow_new(program, NEW(program->arena, Map), false);
}

/* The serial loop, among the first `depth`, along which a guard `y < 1 or ...` slides; or -1. */
static int sliding_loop(const Access *write, const Expr *guard, int depth)
{
    for (int d = depth - 1; d >= 0 && expr_is_op(guard, OP_OR); d--)
        if (expr_uses(guard->a, write->domain.items[d].var))
            return is_concurrent_at(write, d) ? -1 : d;
    return -1;
}

/* A sliding window skips cells. If the window of the previous iteration holds each of them, then by
 * induction the whole window is written by now, and the guard can be forgotten. */
static bool cover_with_sliding(Dataflow *f, const Access *write, Exprs cell, int *depth,
                               Exprs *conditions)
{
    Arena *arena = f->arena;
    Access window = *write;
    Exprs skips = {0};
    window.guards = (Exprs){0};
    EACH (i, write->guards) {
        Exprs *list =
            sliding_loop(write, write->guards.items[i], *depth) < 0 ? &window.guards : &skips;
        PUSH(arena, *list, write->guards.items[i]);
    }
    if (!skips.count || !cover_conditions(arena, &window, *depth, cell, conditions))
        return false;
    int outermost = *depth;
    EACH (i, skips) {
        const int d = sliding_loop(write, skips.items[i], *depth);
        const VarRange loop = write->domain.items[d];
        Subst previous = subst_of(arena, cell, write->indices);
        subst_add(arena, &previous, loop.var, expr_op_int(arena, OP_SUB, loop.var, 1));
        Exprs claims = exprs_subst(arena, *conditions, &previous);
        PUSH(arena, claims, expr_lt(arena, loop.range.min, loop.var));
        for (int inner = d + 1; inner < *depth; inner++)
            if (range_mentions(write->domain.items[inner].range) & loop.var->mentions)
                return false;
        const Premises all = premises_new(arena, window.domain, access_conditions(arena, &window));
        if (!premises_imply_all(premises_assuming(all, expr_not(arena, skips.items[i])), claims))
            return false;
        outermost = (int)int_min(outermost, d);
    }
    *depth = outermost;
    return true;
}

static bool only_in_first_iteration(const Access *write, VarRange loop)
{
    EACH (i, write->guards) {
        const Expr *guard = write->guards.items[i];
        if (expr_is_op(guard, OP_EQ) && guard->a == loop.var && guard->b == loop.range.min)
            return !exprs_use(write->indices, loop.var);
    }
    return false;
}

/* An init runs once for all the iterations of its reduce loops, as does a store under `if k == 0`.
 */
static int depth_of_init(const Access *init, int depth)
{
    for (int d = 0; d < depth; d++)
        if (exprs_use(init->first, init->domain.items[d].var) ||
            only_in_first_iteration(init, init->domain.items[d]))
            return d;
    return depth;
}

typedef struct {
    const Access *write;
    int depth;
    const Expr *condition; /* on the cell, or the read's axes: that the write covers it */
    bool is_exact;         /* where that is false, the write has never touched the cell */
} Link;

typedef struct {
    Dataflow *f;
    const Usage *usage;
    const Access *read;
    AccessRefs writes;  /* those near it */
    AccessRefs updates; /* the stores that it is the accumulator of */
    Subst at_read;
    LIST_OF(Link) links; /* the latest first */
} Search;

/* A read outside its buffer is a hazard, which is not this search's to find. */
static Premises premises_in_bounds(const Search *s)
{
    Arena *arena = s->f->arena;
    const Exprs bounds = access_in_bounds(arena, s->read);
    Premises p = premises_at(s->f->program, s->read);
    EACH (i, bounds)
        if (!is_unwrapped(s->f, s->read, i / 2))
            PUSH(arena, p.conditions, bounds.items[i]);
    return p;
}

static bool is_fellow(const Search *s, const Access *write)
{
    return s->updates.count == 1 && access_shared_loops(write, s->read) &&
           are_fellow_updates(s->f, write, s->updates.items[0]);
}

static bool link_to(Search *s, const Access *write, Link *link)
{
    Arena *arena = s->f->arena;
    const int shared = access_shared_loops(write, s->read);
    const Fold *fellow = is_fellow(s, write) ? definition_of(s->f, write)->fold : NULL;
    const int level = fellow             ? (int)int_min(shared, fellow->first_loop)
                      : s->updates.count ? depth_of_init(write, shared)
                                         : shared;
    *link = (Link){write, level, expr_bool(arena, true), .is_exact = true};
    Exprs conditions = {0}, on_loops = {0};
    if (!cover_with_sliding(s->f, write, s->usage->cell, &link->depth, &conditions)) {
        conditions = (Exprs){0};
        if (!cover_conditions(arena, write, level, s->usage->cell, &conditions))
            return false;
    }
    Premises p = premises_in_bounds(s);
    EACH (i, conditions) {
        const Expr *condition = conditions.items[i];
        if (!is_invariant(s->f->program, condition))
            return false;
        if (premises_imply(p, expr_subst(arena, condition, &s->at_read)))
            continue;
        if (expr_uses_domain(condition, write->domain))
            PUSH(arena, on_loops, expr_subst(arena, condition, &s->at_read));
        else
            link->condition = expr_and(arena, link->condition, condition);
    }
    const bool is_partial = !expr_is_int(link->condition, 1);
    if (is_partial && on_loops.count)
        p = premises_assuming(p, expr_subst(arena, link->condition, &s->at_read));
    EACH (i, on_loops)
        if (!is_partial || !premises_imply(p, on_loops.items[i])) {
            link->condition = expr_and(arena, link->condition,
                                       lift_to_axes(s->f->program, s->read, on_loops.items[i]));
            link->is_exact = false;
        }
    if (is_partial && link->is_exact) {
        const Subst at_write = subst_of(arena, s->usage->cell, write->indices);
        link->is_exact = premises_imply(premises_at(s->f->program, write),
                                        expr_subst(arena, link->condition, &at_write));
    }
    return link->is_exact || !expr_uses_domain(link->condition, s->read->domain);
}

/* Whether `first` can touch the cell of `second` before it, within one iteration of `depth` loops.
 */
static bool may_precede(Arena *arena, const Access *first, const Access *second, int depth, int end)
{
    if (end <= depth && first->order >= second->order)
        return false;
    Arena *scratch = arena_scratch(arena);
    const ArenaMark mark = arena_mark(scratch, 0);
    Dependence *m = dependence_new(scratch, first, second, depth);
    const bool is_possible = !dependence_is_impossible(m, dependence_runs_first(m, 0, end));
    arena_release(scratch, &mark);
    return is_possible;
}

static bool is_among(AccessRefs list, const Access *access)
{
    EACH (i, list)
        if (list.items[i]->order == access->order)
            return true;
    return false;
}

/* A store that runs again does no harm if the linked one follows it again, as a fold does its init.
 */
static bool may_overwrite(Search *s, const Link *link, const Access *earlier)
{
    Arena *arena = s->f->arena;
    const Definition *d = definition_of(s->f, link->write);
    int end = access_shared_loops(earlier, link->write);
    EACH (i, d->inits)
        if (d->inits.items[i]->order == earlier->order)
            end = (int)d->init_depths.items[i];
    if (!may_precede(arena, link->write, earlier, link->depth, end))
        return false;
    Exprs conditions = {0};
    const Subst at_init = subst_of(arena, s->usage->cell, earlier->indices);
    return (d->fold && d->fold->first_loop < end) ||
           !cover_conditions(arena, link->write, end, s->usage->cell, &conditions) ||
           !premises_imply_all(premises_at(s->f->program, earlier),
                               exprs_subst(arena, conditions, &at_init));
}

/* A store that stands before the linked one, or after the read, may yet run between them. */
static bool is_disturbed(Search *s, int depth)
{
    const Access *all = s->f->unwrapped;
    for (int i = first_from(s->writes, s->read->order); i < s->writes.count; i++) {
        const Access *write = &all[s->writes.items[i]->order];
        if (!is_among(s->updates, write) && !is_fellow(s, write) &&
            may_precede(s->f->arena, write, s->read, depth, access_shared_loops(write, s->read)))
            return true;
    }
    EACH (k, s->links) {
        const Link *link = &s->links.items[k];
        const AccessRefs near = writes_near(s->f->program, link->write);
        for (int i = 0; i < near.count && near.items[i]->order < link->write->order; i++)
            if (may_overwrite(s, link, &all[near.items[i]->order]))
                return true;
    }
    EACH (d, s->usage->cell)
        if (is_unwrapped(s->f, s->read, d) && !ring_fits(s->f, s->read, s->usage, depth, d))
            return true;
    return false;
}

/* The load of the linked definition; NULL if its value at the read is not the one that it stored.
 */
static const Expr *linked_value(Search *s, const Link *link, bool *is_stable)
{
    Arena *arena = s->f->arena;
    const Definition *d = definition_of(s->f, link->write);
    const Domain domain = link->write->domain;
    if (d->fold && d->fold->first_loop < access_shared_loops(link->write, s->read) &&
        !is_fellow(s, link->write))
        return NULL;
    Exprs indices = s->usage->cell;
    EACH (i, d->context) {
        if (expr_uses_domain(d->context.items[i], SLICE(Domain, domain, link->depth, domain.count)))
            return NULL;
        PUSH(arena, indices, lift_to_axes(s->f->program, s->read, d->context.items[i]));
    }
    *is_stable &= d->is_stable;
    return expr_load(arena, d->name, indices);
}

/* True if the links leave cells to whatever the buffer held at first. */
static bool gather_links(Search *s, const char **obstacle)
{
    Arena *arena = s->f->arena;
    for (int i = first_from(s->writes, s->read->order) - 1; i >= 0; i--) {
        const Access *write = &s->f->unwrapped[s->writes.items[i]->order];
        if (is_among(s->updates, write))
            continue;
        Link link;
        const bool is_linked = link_to(s, write, &link);
        const bool may_be_unfinished = s->updates.count && access_shared_loops(write, s->read) &&
                                       access_accumulates(write) && !is_fellow(s, write);
        if ((may_be_unfinished ||
             !(is_linked && (link.is_exact || expr_is_int(link.condition, 1)))) &&
            dependence_is_impossible(dependence_new(arena, write, s->read, 0), NULL))
            continue;
        if (is_linked)
            PUSH(arena, s->links, link);
        if (!is_linked || !link.is_exact)
            *obstacle = arena_printf(arena, "%s reaches every cell that %s needs",
                                     access_text(arena, write),
                                     s->read->stmt ? access_text(arena, s->read) : "the caller");
        if (*obstacle || expr_is_int(link.condition, 1))
            return false;
    }
    return true;
}

static Resolution resolve(Dataflow *f, const Usage *usage, const Access *read, AccessRefs updates)
{
    Arena *arena = f->arena;
    Search s = {f,       usage,
                read,    writes_near(f->program, read),
                updates, .at_read = subst_of(arena, usage->cell, read->indices)};
    const Access *subject = read->stmt ? read : usage->all.items[0];
    const char *obstacle = NULL;
    const bool falls_through = gather_links(&s, &obstacle),
               sees_input = falls_through && usage->is_param;
    Resolution r = {.depth = sees_input ? 0 : read->loops.count, .is_stable = !obstacle};
    EACH (i, s.links) {
        r.depth = (int)int_min(r.depth, s.links.items[i].depth);
        PUSH(arena, r.writes, s.links.items[i].write);
        PUSH(arena, r.depths, s.links.items[i].depth);
    }
    if (is_disturbed(&s, r.depth))
        return (Resolution){
            .value = unknown_value(f, subject,
                                   arena_printf(arena, "%s sees the same store in every iteration",
                                                access_text(arena, subject)))};

    if (falls_through && !sees_input && (updates.count || is_disturbed(&s, read->lifetime)))
        r.is_stable = false; /* it may see what another iteration left */
    if (sees_input)
        r.value = expr_load(arena, usage->buffer, usage->cell);
    else if (obstacle || falls_through)
        r.value =
            unknown_value(f, subject,
                          obstacle ? obstacle
                                   : arena_printf(arena, "the cells that %s needs are written",
                                                  access_text(arena, subject)));
    for (int i = s.links.count - 1; i >= 0; i--) {
        const Expr *value = linked_value(&s, &s.links.items[i], &r.is_stable);
        if (!value)
            return (Resolution){.value = unknown_value(f, subject,
                                                       arena_printf(arena, "%s sees final values",
                                                                    access_text(arena, subject)))};
        r.value =
            r.value ? expr_if_then_else(arena, s.links.items[i].condition, value, r.value) : value;
    }
    return r;
}

/* Whether a store of the cell may run before the read; or else after it. */
static bool may_be_stored(Dataflow *f, const Access *read, bool before)
{
    const AccessRefs writes = writes_near(f->program, read);
    EACH (i, writes) {
        const int shared = access_shared_loops(writes.items[i], read);
        if (may_precede(f->arena, before ? writes.items[i] : read, before ? read : writes.items[i],
                        0, shared))
            return true;
    }
    return false;
}

static Resolution resolve_state(Dataflow *f, const Usage *usage, const Access *read,
                                const StateNames *names)
{
    const bool may_settle = !f->keeps_time && !read->is_opaque && !read->lifetime;
    const Buffer *name = may_settle && usage->is_param && !may_be_stored(f, read, true)
                             ? usage->buffer
                         : may_settle && !may_be_stored(f, read, false) ? names->final
                                                                        : names->current;
    return (Resolution){expr_load(f->arena, name, usage->cell),
                        .is_stable = name != names->current};
}

const Resolution *resolve_read(Dataflow *f, const Access *read)
{
    if (!f->resolutions[read->order]) {
        const Usage *usage = usage_of(f->program, read->buffer);
        const StateNames *names = map_get(f->stateful, read->buffer);
        const Resolution r = names ? resolve_state(f, usage, read, names)
                                   : resolve(f, usage, &f->unwrapped[read->order], (AccessRefs){0});
        f->resolutions[read->order] = arena_copy(f->arena, &r, sizeof r);
    }
    return f->resolutions[read->order];
}

bool resolution_includes(const Resolution *seen, const Access *write)
{
    return is_among(seen->writes, write);
}

bool reads_current_state(Dataflow *f, const Access *read)
{
    const StateNames *names = map_get(f->stateful, read->buffer);
    return names && resolve_read(f, read)->value->buffer == names->current;
}

Resolution resolve_start(Dataflow *f, const Access *read, AccessRefs updates)
{
    Resolution r = resolve(f, usage_of(f->program, read->buffer), read, updates);
    r.is_start = true;
    f->resolutions[read->order] = arena_copy(f->arena, &r, sizeof r);
    return r;
}

const Expr *value_seen(Dataflow *f, const Access *read)
{
    const Resolution *known = resolve_read(f, read);
    if (!known->is_start)
        return known->value;
    const Usage *usage = usage_of(f->program, read->buffer);
    return resolve(f, usage, &f->unwrapped[read->order], (AccessRefs){0}).value;
}

Access read_by_caller(const Program *program, const Usage *param, Cells cells)
{
    Arena *arena = program->arena;
    Access read = {param->buffer, .order = INT32_MAX, .indices = param->cell, .cell = param->cell,
                   .guards = program->facts};
    Subst own = {0};
    EACH (d, param->cell) {
        PUSH(arena, read.domain, (VarRange){param->cell.items[d], cells.domain.items[d].range});
        subst_add(arena, &own, cells.domain.items[d].var, param->cell.items[d]);
    }
    EACH (i, cells.conditions)
        PUSH(arena, read.guards, expr_subst(arena, cells.conditions.items[i], &own));
    return read;
}

Resolution resolve_output(Dataflow *f, const Usage *param, Cells cells)
{
    const Access read = read_by_caller(f->program, param, cells);
    return resolve(f, param, &read, (AccessRefs){0});
}
