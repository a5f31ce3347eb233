/* Running one call: its arguments become values of the parameters' types, and the step goes to the
 * schedule, or acts on the interpreter itself. */
#include "passes/directives/async.h"
#include "passes/directives/dispatch.h"
#include "passes/script/runner.h"

void require_ir(Runner *r, const char *what)
{
    if (r->record)
        reject(r->s, "needs-ir",
               "%s depends on the IR; apply the script with --trace, and convert that trace", what);
}

static bool is_level_word(const char *text)
{
    return same_text(text, "root") || same_text(text, "inline");
}

static Value as_handle(Runner *r, const Instr *instr, const InstrParam *param, Value value,
                       unsigned kinds)
{
    if (value.kind != V_STRING || !kinds)
        return value;
    const char *text = level_resolve(r, value.string);
    const bool takes_level = kinds == V_LOOP && instr->run && param == &instr->params[1] &&
                             (instr == &instrs[I_compute_at] || instr->flags & INSTR_OWN);
    if (takes_level && is_level_word(text) && !(r->in_recipe && runner_binding(r, text)))
        return STR(text);
    return select_handle(r, text, kinds);
}

/* In a list of handles, a name that stands for several is spread. */
static Value as_handles(Runner *r, const Instr *instr, const InstrParam *param, Values items)
{
    Values handles = {0};
    EACH (i, items) {
        Value item = as_handle(r, instr, param, items.items[i], param_handle_kinds(param, true));
        if (item.kind == V_LIST)
            item = as_handles(r, instr, param, item.list);
        const Values parts = item.kind == V_LIST ? item.list : VALUES(item);
        PUSH_ALL(r->arena, handles, parts);
    }
    return LIST_FROM(handles);
}

static Value argument(Runner *r, const StepCall *call, int index, const Value *earlier,
                      Value *as_traced)
{
    const InstrParam *param = &call->instr->params[index];
    Value value = argument_value(r, call, index, earlier, as_traced);
    const unsigned kinds = param_handle_kinds(param, false);
    if (!kinds)
        return value;
    if (value.kind == V_LIST)
        return as_handles(r, call->instr, param, value.list);
    value = as_handle(r, call->instr, param, value, kinds);
    const bool takes_one = !(param->flags & P_LIST);
    return takes_one && value.kind == V_LIST && value.list.count == 1 ? value.list.items[0] : value;
}

static void require_kinds(Runner *r, const Instr *instr, const Value *arg)
{
    for (int i = 0; i < instr_param_count(instr); i++)
        if (!(arg[i].kind & instr->params[i].types))
            reject(r->s, "wrong-type", "'%s' of %s must be %s, not %s", instr->params[i].name,
                   instr->name, value_kind_name((ValueKind)instr->params[i].types),
                   value_kind_name(arg[i].kind));
}

static void run_script_step(Runner *r, ScriptStep step, const Value *arg)
{
    if (step == STEP_SEED || step == STEP_RENAME)
        require_ir(r, step == STEP_SEED ? "what a seed draws" : "the loop that an alias names");
    if (r->record)
        return;
    require_kinds(r, &script_steps[step], arg);
    if (step == STEP_SEED)
        r->s->state.random = (uint64_t)arg[0].integer;
    else if (step == STEP_RENAME)
        loop_add_name(r, sch_stmt(r->s, arg[0])->id, arg[1].string, true);
    else if (step == STEP_UNSCHEDULED)
        stages_mark(r, STMTS(sch_stmt(r->s, arg[0])), false);
}

static Value run_split(Runner *r, const StepCall *call, Values args)
{
    const Value loop = args.items[0];
    const bool has_lineage = r->in_recipe && loop.kind == V_LOOP && sch_is_alive(r->s, loop);
    const Stmt *whole = has_lineage ? sch_stmt(r->s, loop) : NULL;
    const Value parts = directive_do(
        r->s, I_split, args,
        call->tail.kind == OBJECT_STRING ? arena_strdup(r->arena, call->tail.string) : NULL);
    if (whole)
        loop_record_split(r, whole, parts);
    return parts;
}

static Value run_instruction(Runner *r, const StepCall *call, Values args)
{
    const InstrId id = instr_id(call->instr);
    const Value function = args.items[1];
    if (id == I_get_sblock && r->in_recipe && function.kind == V_STRING &&
        !same_text(function.string, "main") && !same_text(function.string, r->s->state.func->name))
        refuse(r->s, NO_NODES, "func_name is '%s', which is another function", function.string);
    if (r->in_recipe)
        require_target_for(r->s, id);
    const Stmts touched = r->in_recipe ? stages_touched(r, id, args) : (Stmts){0};
    const Value result = id == I_split ? run_split(r, call, args)
                         : r->in_recipe || is_routed_in_traces(id, args)
                             ? directive_do(r->s, id, args, NULL)
                             : sch_do(r->s, id, args);
    const Stmt *pipeline = id == I_async ? async_loop(r->s, sch_stmt(r->s, args.items[0])) : NULL;
    if (pipeline)
        PUSH(r->arena, r->pipelines, pipeline);
    EACH (i, r->pipelines)
        require_stages_fit(r->s, r->pipelines.items[i]);
    stages_mark(r, touched, true);
    return result;
}

/* A step that changed nothing leaves nothing in the trace, not even the look-ups of its arguments.
 */
static void drop_idle_lookups(Runner *r, const ScheduleState *before)
{
    ScheduleState *state = &r->s->state;
    for (int i = before->trace.count; i < state->trace.count; i++)
        if (!(state->trace.items[i].instr->flags & INSTR_QUERY))
            return;
    state->trace = before->trace;
    state->traced_values = before->traced_values;
    r->block_handles = (Map){0};
}

Value run_step(Runner *r, const StepCall *call)
{
    Value arg[MAX_PARAMS] = {0}, as_traced[MAX_PARAMS] = {0};
    const Values args = {arg, instr_param_count(call->instr), 0};
    const ScheduleState before = r->s->state;
    r->step_loops = (Values){0};
    EACH (i, args)
        if (call->args[i].kind != OBJECT_UNBOUND)
            arg[i] = argument(r, call, i, arg, &as_traced[i]);

    Value result = NONE;
    if (!call->instr->run)
        run_script_step(r, (ScriptStep)(call->instr - script_steps), arg);
    else
        result = r->record ? r->record(r, call, args) : run_instruction(r, call, args);
    if (!r->record && call->instr->result == V_NONE && !(call->instr->flags & INSTR_QUERY))
        drop_idle_lookups(r, &before);
    /* The step ran on numbers, but its trace must follow the decisions if they are edited. */
    EACH (i, args)
        if (as_traced[i].kind)
            ((Value *)LAST(r->s->state.trace).args)[i] = as_traced[i];
    r->step_loops = (Values){0};
    return result;
}

/* The keywords of the call stand in the order of the parameters. */
static void read_level(Runner *r, const Node *call)
{
    const char *name = call->items.items[0]->a->text;
    const Level *old = map_get_text(&r->levels, name);
    Level level = {.is_locked = step_find(call->a->text) == &script_steps[STEP_LOCK_LEVEL]};
    if (level.is_locked && !old)
        refuse(r->s, NO_NODES, "the level '%s' cannot be locked, for it was never set", name);
    if (!level.is_locked && old && old->is_locked)
        refuse(r->s, NO_NODES, "the level '%s' is locked, so it cannot be set again", name);
    level.to = level.is_locked ? old->to : call->items.items[1]->a->text;
    map_put_text(r->arena, &r->levels, name, arena_copy(r->arena, &level, sizeof level));
}

static void read_level_action(Schedule *s, void *context)
{
    const ActionRun *run = context;
    s->span = node_span(run->action->span.source, action_call(run->action));
    read_level(run->runner, action_call(run->action));
}

void read_levels(Runner *r, const Action *action)
{
    const char *step = action->statement ? action_call(action)->a->text : NULL;
    if (step && (same_text(step, "set_level") || same_text(step, "lock_level")) &&
        !sch_try(r->s, read_level_action, &(ActionRun){r, action}) && !runner_forgive(r, action))
        sch_rethrow(r->s);
    EACH (i, action->group)
        read_levels(r, &action->group.items[i]);
}

const char *level_resolve(Runner *r, const char *text)
{
    const Level *level;
    for (uint32_t hops = 0; r->in_recipe && (level = map_get_text(&r->levels, text)); hops++) {
        if (hops > r->levels.count)
            refuse(r->s, NO_NODES, "the level '%s' is set to itself", text);
        text = level->to;
    }
    return text;
}
