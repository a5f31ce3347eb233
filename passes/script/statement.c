/* Running statements: assignments, loops and conditions, each action as a whole or not at all. */
#include "passes/script/runner.h"

const Binding *runner_binding(const Runner *r, const char *name)
{
    return map_get_text(&r->names, name);
}

static void bind_name(Runner *r, const char *name, Binding binding)
{
    binding.shadowed = runner_binding(r, name);
    PUSH(r->arena, r->trail, name);
    map_put_text(r->arena, &r->names, name, arena_copy(r->arena, &binding, sizeof binding));
    if (r->in_recipe && binding.value.kind == V_LOOP && !r->record)
        loop_add_name(r, binding.value.id, name, false);
}

static void unpack(Runner *r, Nodes targets, Values values)
{
    const int star = star_position(targets), extra = values.count - targets.count;
    if (star < 0 ? extra != 0 : extra < -1)
        refuse(r->s, NO_NODES, "%d name%s given for %d result%s", targets.count - (star >= 0),
               targets.count - (star >= 0) == 1 ? " is" : "s are", values.count,
               values.count == 1 ? "" : "s");
    EACH (i, targets) {
        if (i == star)
            runner_assign(r, targets.items[i]->a,
                          LIST_FROM(SLICE(Values, values, i, i + extra + 1)));
        else
            runner_assign(r, targets.items[i], values.items[star >= 0 && i > star ? i + extra : i]);
    }
}

void runner_assign(Runner *r, const Node *target, Value value)
{
    if (target->kind == NODE_NAME)
        bind_name(r, target->text, (Binding){.value = value});
    else if (target->kind != NODE_TUPLE && target->kind != NODE_LIST)
        reject(r->s, "unsupported", "a trace can assign only to names");
    else if (value.kind == V_LIST)
        unpack(r, target->items, value.list);
    else if (r->in_recipe)
        unpack(r, target->items, VALUES(value));
    else
        reject(r->s, "wrong-type", "%s cannot be unpacked into several names",
               value_kind_name(value.kind));
}

static void run_assignment(Runner *r, const Node *target, const Node *value)
{
    const bool is_counted = target->kind != NODE_NAME && star_position(target->items) < 0;
    const char *step = call_step_name(value);
    if (step && !is_inspection(step))
        runner_assign(r, target, run_step(r, value, is_counted ? target->items.count : -1));
    else if (target->kind == NODE_NAME && value->kind != NODE_NAME && is_lambda(r, value))
        bind_name(r, target->text, (Binding){.lambda = value, .source = r->source});
    else
        runner_assign(r, target, runner_evaluate(r, value));
}

static void run_statement(Runner *r, const Node *node)
{
    r->s->span = node_span(r->source, node);
    if (++r->steps_run > MAX_STEPS)
        reject(r->s, "limit", "the script runs more than %d statements, the limit", MAX_STEPS);
    if (node->kind == NODE_SUITE) {
        EACH (i, node->items)
            run_statement(r, node->items.items[i]);
    } else if (node->kind == NODE_EXPRESSION) {
        const char *step = call_step_name(node->a);
        if (step && !is_inspection(step))
            run_step(r, node->a, 0);
        else
            runner_evaluate(r, node->a);
    } else if (node->kind == NODE_ASSIGN && node->b) {
        run_assignment(r, node->a, node->b);
    } else if (node->kind == NODE_FOR) {
        r->s->span = node_span(r->source, node->b);
        const Values values = evaluate_list(r, node->b);
        EACH (i, values) {
            runner_assign(r, node->a, values.items[i]);
            run_statement(r, node->c);
        }
    } else if (node->kind == NODE_IF || node->kind == NODE_ASSERT) {
        r->s->span = node_span(r->source, node->a);
        const bool holds = value_is_true(runner_evaluate(r, node->a));
        if (node->kind == NODE_ASSERT && !holds)
            refuse(r->s, NO_NODES, "the assertion does not hold");
        if (node->kind == NODE_IF && (holds || node->c))
            run_statement(r, holds ? node->b : node->c);
    }
}

static bool try_action(Runner *r, const Action *action);

static void run_action(Schedule *s, void *context)
{
    const ActionRun *run = context;
    const Action *action = run->action;
    const ScheduleState before = s->state;
    run->runner->source = action->span.source;
    if (action->statement)
        run_statement(run->runner, action->statement);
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
    r->in_recipe = section->is_recipe;
    if (r->in_recipe && !sch_try(r->s, prepare_recipe, &(ActionRun){r, &whole}))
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
