/* Running a recipe's steps, each action as a whole or not at all. */
#include "passes/script/host.h"

const Binding *runner_binding(const Runner *r, const char *name)
{
    return map_get_text(&r->names, name);
}

void runner_bind(Runner *r, const char *name, Value value)
{
    const Binding binding = {value, runner_binding(r, name)};
    PUSH(r->arena, r->trail, name);
    map_put_text(r->arena, &r->names, name, arena_copy(r->arena, &binding, sizeof binding));
    if (r->in_recipe && value.kind == V_LOOP && !r->record)
        loop_add_name(r, value.id, name, false);
}

static void name_results(Runner *r, const Node *target, Value value)
{
    if (target->kind == NODE_NAME) {
        runner_bind(r, target->text, value);
        return;
    }
    const Values values = value.kind == V_LIST ? value.list : VALUES(value);
    const int names = target->items.count;
    if (names != values.count)
        refuse(r->s, NO_NODES, "%d name%s given for %d result%s", names,
               names == 1 ? " is" : "s are", values.count, values.count == 1 ? "" : "s");
    EACH (i, values)
        runner_bind(r, target->items.items[i]->text, values.items[i]);
}

typedef struct {
    const Action *action;
    StepCall call;
} Preparation;

static void evaluate_arguments(Py *py, void *context)
{
    Preparation *p = context;
    const Node *statement = p->action->statement, *node = action_call(p->action);
    Args args = {.node = node, .target = statement->kind == NODE_ASSIGN ? statement->a : NULL};
    py->cx.source = p->action->span.source;
    py_eval_args(py, node, &args);
    p->call = bind_step(py, step_find(node->a->text), &args);
}

static void run_statement(Runner *r, const Action *action)
{
    Preparation p = {.action = action};
    r->s->span = node_span(action->span.source, action->statement);
    run_python(r, evaluate_arguments, &p);
    const Value result = run_step(r, &p.call);
    if (action->statement->kind == NODE_ASSIGN)
        name_results(r, action->statement->a, result);
}

static bool try_action(Runner *r, const Action *action);

static void run_action(Schedule *s, void *context)
{
    const ActionRun *run = context;
    const Action *action = run->action;
    const ScheduleState before = s->state;
    if (action->statement)
        run_statement(run->runner, action);
    EACH (i, action->group)
        if (!try_action(run->runner, &action->group.items[i]))
            sch_rethrow(s);
    if (action->is_optional)
        sch_require_harmless_since(s, &before);
}

static void forget_since(Runner *r, int trail_length)
{
    for (int i = r->trail.count - 1; i >= trail_length; i--) {
        const char *name = r->trail.items[i];
        const Binding *binding = runner_binding(r, name);
        map_put_text(r->arena, &r->names, name, binding ? binding->shadowed : NULL);
    }
    TRUNCATE(r->trail, trail_length);
    r->block_handles = (Map){0};
}

bool runner_forgive(Runner *r, const Action *action)
{
    StepDiag skipped = r->s->refusal;
    if (!action->is_optional || skipped.kind != DIAG_REFUSED)
        return false;
    skipped.kind = DIAG_WARNING;
    skipped.code = "optional-skipped";
    skipped.message = text_concat(r->arena, skipped.message, "; the optional step is skipped");
    PUSH(r->arena, r->s->state.warnings, skipped);
    return true;
}

static bool try_action(Runner *r, const Action *action)
{
    const int trail_length = r->trail.count;
    if (sch_try(r->s, run_action, &(ActionRun){r, action}))
        return true;
    forget_since(r, trail_length);
    return runner_forgive(r, action);
}

static void prepare_recipe(Schedule *s, void *context)
{
    const ActionRun *run = context;
    (void)s;
    read_levels(run->runner, run->action);
    if (!run->runner->record)
        stages_watch(run->runner);
}

/* A definition's steps serve many uses, so their own line does not tell which one failed. */
static const char *use_note(Runner *r, const Action *action)
{
    return action->group_name
               ? arena_printf(r->arena, " (in the use of '%s' at %s:%d)", action->group_name,
                              action->span.source->name, span_line(action->span))
               : NULL;
}

bool runner_run(Runner *r, const Section *section)
{
    const Action whole = {.group = section->actions, .span = section->span};
    r->in_recipe = true;
    if (!r->host) {
        r->host = script_host_new(r->arena, NULL, (PyOptions){0}, NULL);
        r->host->recipe = r;
    }
    if (!sch_try(r->s, prepare_recipe, &(ActionRun){r, &whole}))
        return false;
    EACH (i, section->actions) {
        const char *use = r->s->use = use_note(r, &section->actions.items[i]);
        const bool is_done = try_action(r, &section->actions.items[i]);
        r->s->use = NULL;
        if (!is_done && use)
            r->s->refusal.message = text_concat(r->arena, r->s->refusal.message, use);
        if (!is_done)
            return false;
    }
    return true;
}
