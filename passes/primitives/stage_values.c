/* Which of a function's definitions get a nest, and what each nest computes. */
#include "passes/primitives/staging.h"

#include "ir/query.h"
#include "ir/visit.h"

enum { MOST_CHEAP_NODES = 32, MOST_NODES = 2000 };

typedef struct {
    const Expr *value; /* over the definition's parameters; NULL until it is needed */
    int users;
    const Access *reader; /* the last of them; NULL for the caller */
    const Expr *output;   /* the cell of a parameter that holds it, or NULL */
} Stage;

typedef struct {
    Staging *staging;
    Arena *arena;
    Dataflow *flow;
    Stage *stages;   /* by the order of their stores */
    Map overwritten; /* the parameters that are written, and whose first contents are read */
} Stager;

static _Noreturn void refuse_store(Stager *g, const Access *store, const char *flaw)
{
    refuse(g->staging->s, NO_NODES, "%s %s", access_text(g->arena, store), flaw);
}

static Premises premises_in(Stager *g, Domain box)
{
    return premises_new(g->arena, box, g->staging->facts);
}

/* Values */

static const Expr *value_of(Stager *g, const Definition *d);

typedef struct {
    Rewriter base;
    Stager *g;
} Translator;

static const Expr *translate_expr(Rewriter *r, const Expr *e)
{
    Stager *g = ((Translator *)r)->g;
    if (!(e->holds & HAS_LOAD))
        return e;
    const Definition *d = definition_loaded(g->flow, e);
    if (!d)
        return expr_map(r, e);
    const Expr *value = value_of(g, d);
    const Subst at = subst_of(r->arena, d->params, exprs_map(r, e->args));
    return expr_subst(r->arena, value, &at);
}

/* `e` over buffers, and not over definitions. Adds the nests that it needs. */
static const Expr *translate(Stager *g, const Access *store, const Expr *e)
{
    e = translate_expr(&(Translator){{g->arena, .expr = translate_expr}, g}.base, e);
    if (e->size > MOST_NODES)
        refuse_store(g, store, "has too large a value");
    return e;
}

static bool is_scalar(const Access *store)
{
    EACH (i, store->indices)
        if (store->indices.items[i]->mentions)
            return false;
    return true;
}

/* Whether a map is rather written where it is used: a variable that is cheap or is used once, the
 * start of a fold, or the last value of a cell. */
static bool is_used_in_place(const Stage *stage, const Access *store, const Expr *value)
{
    const bool is_cheap = value->size <= MOST_CHEAP_NODES && !expr_has(value, is_costly_operation);
    const Access *reader = stage->reader;
    if (!(value->holds & HAS_LOAD) || is_scalar(store))
        return is_cheap ||
               (stage->users == 1 && (!reader || reader->loops.count <= store->loops.count));
    return stage->users == 1 &&
           (!reader ||
            (reader->buffer == store->buffer && exprs_equal(reader->indices, store->indices)) ||
            (is_cheap && reader->buffer == store->buffer));
}

static StagePlace place_of(const Stager *g, const Definition *d, Domain box)
{
    return (StagePlace){d->store, SLICE(Exprs, d->params, 0, d->store->indices.count), box,
                        g->stages[d->store->order].output};
}

static const Expr *map_value(Stager *g, const Definition *d)
{
    const Stage *stage = &g->stages[d->store->order];
    const Expr *value = translate(g, d->store, d->values.items[0]);
    Domain box = {0};
    if ((!stage->output && is_used_in_place(stage, d->store, value)) ||
        !find_box(g->staging, d, &box))
        return value;
    return add_map_nest(g->staging, place_of(g, d, box), value);
}

static bool has_box_of_terms(const Definition *d)
{
    EACH (i, d->fold->terms) {
        const Expr *extent = d->fold->terms.items[i].range.extent;
        if (expr_reads_memory(extent) || expr_uses_any(extent, d->params) ||
            expr_uses_domain(extent, d->fold->terms))
            return false;
    }
    return !d->fold->filters.count;
}

/* Gives a value to each part of its state. */
static void add_fold(Stager *g, const Definition *d)
{
    Domain box = {0};
    if (!has_box_of_terms(d))
        refuse_store(g, d->store, "does not take as many terms for each cell");
    if (!find_box(g->staging, d, &box))
        refuse_store(g, d->store, "does not fill a box of cells");
    Fold fold = *d->fold;
    Exprs updates = {0};
    Subst first = {0}; /* a start may spell its cell with the variables of the terms */
    EACH (i, fold.terms)
        subst_add(g->arena, &first, fold.terms.items[i].var, fold.terms.items[i].range.min);
    fold.starts = exprs_subst(g->arena, fold.starts, &first);
    UNSHARE(g->arena, fold.starts);
    EACH (i, d->values) {
        fold.starts.items[i] = translate(g, d->store, fold.starts.items[i]);
        PUSH(g->arena, updates, translate(g, d->store, d->values.items[i]));
    }
    const AccessRefs stores = fold_updates(g->flow, d->store);
    const StagePlace place = place_of(g, d, box);
    const Exprs cells = add_fold_nest(g->staging, place, stores, &fold, updates);
    EACH (i, stores) {
        const Definition *part = definition_of(g->flow, stores.items[i]);
        if (!part->values.count)
            continue;
        const Subst own =
            subst_of(g->arena, place.indices, SLICE(Exprs, part->params, 0, place.indices.count));
        g->stages[stores.items[i]->order].value = expr_subst(g->arena, cells.items[i], &own);
    }
}

static const Expr *value_of(Stager *g, const Definition *d)
{
    if (!d->values.count)
        refuse(g->staging->s, NO_NODES,
               "%s is not made by maps and reductions alone: there is no proof that %s",
               d->store->buffer->name, d->why);
    Stage *stage = &g->stages[d->store->order];
    if (!stage->value && d->fold)
        add_fold(g, d);
    else if (!stage->value)
        stage->value = map_value(g, d);
    return stage->value;
}

/* Outputs */

typedef struct {
    StagePlace place; /* its box has the cells that are written */
    const Expr *value;
    bool is_stored; /* by the nest of its definition */
} Output;
typedef LIST_OF(Output) Outputs;

static const Expr *without_decided_choices(Premises p, const Expr *e)
{
    Arena *arena = analyzer_arena(p.an);
    const Expr *part[3], *arms[2];
    e = decide_choices(p, e);
    if (!is_choice(e, part))
        return e;
    for (int i = 0; i < 2; i++) {
        arms[i] = without_decided_choices(
            premises_assuming(p, i ? expr_not(arena, part[0]) : part[0]), part[1 + i]);
        premises_restore(p);
    }
    return expr_if_then_else(arena, part[0], arms[0], arms[1]);
}

static Output find_output(Stager *g, const Usage *param)
{
    const Cells all = all_cells(g->arena, param->buffer, param->cell);
    const Resolution seen = resolve_output(g->flow, param, all);
    Output out = {{LAST(param->writes), param->cell, all.domain,
                   expr_load(g->arena, param->buffer, param->cell)},
                  .value = without_decided_choices(premises_in(g, all.domain), seen.value)};
    if (!expr_uses_buffer(out.value, param->buffer))
        return out;
    Domain hull = {0};
    if (find_hull(g->staging, seen.writes, param->cell, &hull))
        out.place.box = hull;
    out.value = without_decided_choices(premises_in(g, out.place.box), seen.value);
    if (expr_uses_buffer(out.value, param->buffer))
        refuse_store(g, LAST(param->writes), "does not fill a box of cells");
    return out;
}

static void count_users(Stager *g, const Expr *value, const Access *reader)
{
    Exprs loads = {0};
    expr_collect_loads(g->arena, value, &loads);
    EACH (i, loads) {
        const Definition *d = definition_loaded(g->flow, loads.items[i]);
        const Usage *usage = usage_of(g->flow->program, loads.items[i]->buffer);
        if (usage && usage->writes.count)
            map_put(g->arena, &g->overwritten, usage->buffer, usage);
        if (!d || !d->values.count)
            continue;
        Stage *stage = &g->stages[d->store->order];
        stage->reader = reader;
        if (stage->users++)
            continue;
        count_users(g, tuple_of(g->arena, d->values), d->store);
        if (d->fold)
            count_users(g, tuple_of(g->arena, d->fold->starts), d->store);
    }
}

/* Whether the value needs first contents that a nest of outputs may have replaced. */
static bool reads_overwritten(Stager *g, const Expr *value, const Expr *cell)
{
    Exprs loads = {0};
    expr_collect_loads(g->arena, value, &loads);
    EACH (i, loads)
        if (loads.items[i] != cell && map_get(&g->overwritten, loads.items[i]->buffer))
            return true;
    return false;
}

/* An output that only copies a definition, cell for cell, becomes its buffer. */
static bool store_directly(Stager *g, Output out)
{
    const Definition *d = definition_loaded(g->flow, out.value);
    Domain box = {0};
    if (!d || d->values.count != 1 || g->stages[d->store->order].output ||
        map_get(&g->overwritten, out.place.cell->buffer) || !find_box(g->staging, d, &box))
        return false;
    Analyzer *an = premises_in(g, out.place.box).an;
    Exprs cell = {0};
    EACH (i, out.place.box) {
        const VarRange own = out.place.box.items[i];
        const int at = exprs_find(out.value->args, own.var);
        if (at < 0 && !expr_is_int(own.range.extent, 1))
            return false;
        PUSH(g->arena, cell, at < 0 ? own.range.min : d->params.items[at]);
    }
    EACH (i, box) {
        const VarRange own = box.items[i];
        const int at = exprs_find(cell, own.var);
        if (at < 0
                ? !expr_is_int(own.range.extent, 1)
                : !can_prove_equal(an, own.range.min, out.place.box.items[at].range.min) ||
                      !can_prove_equal(an, own.range.extent, out.place.box.items[at].range.extent))
            return false;
    }
    g->stages[d->store->order].output = expr_load(g->arena, out.place.cell->buffer, cell);
    return true;
}

static void add_outputs(Stager *g, Outputs outputs)
{
    EACH (i, outputs)
        count_users(g, outputs.items[i].value, NULL);
    EACH (i, outputs)
        outputs.items[i].is_stored = store_directly(g, outputs.items[i]);
    EACH (i, outputs) {
        Output *out = &outputs.items[i];
        out->value = translate(g, out->place.store, out->value);
        StagePlace aside = out->place;
        aside.cell = NULL;
        if (reads_overwritten(g, out->value, out->place.cell))
            out->value = add_map_nest(g->staging, aside, out->value);
    }
    EACH (i, outputs)
        if (!outputs.items[i].is_stored)
            add_map_nest(g->staging, outputs.items[i].place, outputs.items[i].value);
}

void stage_function(Staging *staging, const Func *func)
{
    Arena *arena = staging->s->arena;
    Program *program = program_to_stage(staging, func);
    Stager g = {staging, arena, plain_dataflow(program),
                .stages = NEW_ARRAY(arena, Stage, program->footprint.list.count)};
    Outputs outputs = {0};
    EACH (i, program->usages)
        if (program->usages.items[i]->is_param && program->usages.items[i]->writes.count)
            PUSH(arena, outputs, find_output(&g, program->usages.items[i]));
    add_outputs(&g, outputs);
}
