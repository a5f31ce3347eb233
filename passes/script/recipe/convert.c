/* Converting a script without its IR. The interpreter runs it, but each step is only recorded, with
 * new handles for its results; the recorded steps are then written as a trace would be. */
#include "ir/query.h"
#include "passes/script/python.h"
#include "passes/script/recipe/recipe.h"
#include "passes/script/trace/values.h"

#include <fnmatch.h>

typedef struct {
    ScriptInput input;
    Arena *arena;
    Strings globs;
    LIST_OF(Runner *) runners;
    Map by_name;
} Recorders;

/* How many results a step has, where its arguments say; else -1. */
static int known_result_count(const Instr *instr, const Value *arg)
{
    const int count = instr_param_index(instr, "n");
    if (count >= 0 && arg[count].kind == V_INT && arg[count].integer > 0 &&
        arg[count].integer <= MAX_DOCUMENT_DEPTH)
        return (int)arg[count].integer;
    const int factors = instr_param_index(instr, "factors");
    return factors >= 0 && instr != &instrs[I_loop_partition] && arg[factors].kind == V_LIST
               ? arg[factors].list.count
               : -1;
}

/* A sampled integer is recorded as an expression, so that no arithmetic on it is folded. */
static Value new_result(Runner *r, ValueKind kind)
{
    const int number = ++r->s->state.traced_values;
    if (kind != V_INT)
        return (Value){.kind = kind, .traced = number, .id = (uint32_t)number};
    const Expr *var = expr_var(r->arena, text_numbered(r->arena, "v", number - 1), DT_INT32);
    return (Value){.kind = V_EXPR, .traced = number, .expr = var};
}

static bool is_of_sampled(Arena *arena, const Expr *e)
{
    Exprs vars = {0};
    expr_collect_vars(arena, e, &vars);
    EACH (i, vars)
        if (!is_trace_variable(vars.items[i]->name))
            return false;
    return vars.count > 0;
}

/* Without IR a selector stays text, and a sampled integer is an expression. */
static Value checked_argument(Runner *r, const InstrParam *param, Value value)
{
    InstrParam wider = *param;
    const Values items = value.kind == V_LIST ? value.list : VALUES(value);
    EACH (i, items) {
        if (items.items[i].kind == V_STRING && param_handle_kinds(param, false))
            wider.types |= V_STRING;
        if (items.items[i].kind == V_EXPR && param->types & V_INT &&
            is_of_sampled(r->arena, items.items[i].expr))
            wider.types |= V_EXPR;
    }
    if (value.kind == V_LIST && param_handle_kinds(param, false) && param->types & V_LIST) {
        wider.types = V_BLOCK | V_STRING;
        wider.flags |= P_LIST;
    }
    return sch_checked_arg(r->s, &wider, value);
}

static Value record_step(Runner *r, const StepCall *call, Values args)
{
    const Instr *instr = call->instr;
    if (call->tail.kind == OBJECT_STRING)
        require_ir(r, "what a tail strategy does");
    Value *arg = NEW_ARRAY(r->arena, Value, MAX_PARAMS);
    EACH (i, args)
        arg[i] = checked_argument(r, &instr->params[i], args.items[i]);
    const ValueKind kind = (ValueKind)(instr->result & ~(unsigned)V_LIST);
    Value result = NONE;
    if (instr->result & V_LIST) {
        const int count =
            known_result_count(instr, arg) >= 0 ? known_result_count(instr, arg) : call->results;
        if (count < 0)
            require_ir(r, arena_printf(r->arena,
                                       "the number of results of %s, unless each has a name,",
                                       instr->name));
        result = LIST_FROM((Values){.count = 0});
        while (result.list.count < count)
            PUSH(r->arena, result.list, new_result(r, kind));
    } else if (kind != V_NONE) {
        result = new_result(r, kind);
    }
    PUSH(r->arena, r->s->state.trace, (Step){instr, arg, result});
    return result;
}

static bool is_wanted(Strings globs, const char *function)
{
    EACH (i, globs)
        if (fnmatch(globs.items[i], function, 0) == 0)
            return true;
    return !globs.count;
}

static Runner *open_recorder(ScriptInput *input, Py *py, const char *function)
{
    (void)py;
    Recorders *recorders = (Recorders *)input;
    Arena *arena = recorders->arena;
    function = function ? function : "main";
    Runner *runner = map_get_text(&recorders->by_name, function);
    if (runner || !is_wanted(recorders->globs, function))
        return runner;
    const Func *nothing = func_new(
        arena, (Func){.name = function, .result = DT_VOID, .body = stmt_seq(arena, (Stmts){0})});
    *(runner = NEW(arena, Runner)) = runner_new(sch_new(arena, nothing));
    runner->record = record_step;
    map_put_text(arena, &recorders->by_name, function, runner);
    PUSH(arena, recorders->runners, runner);
    return runner;
}

static const Action *first_optional(Actions actions)
{
    const Action *found = NULL;
    for (int i = 0; i < actions.count && !found; i++)
        found = actions.items[i].is_optional ? &actions.items[i]
                                             : first_optional(actions.items[i].group);
    return found;
}

static bool refuse_conversion(Diags *diags, Span span, const char *what)
{
    diag_add(diags, DIAG_BAD_INPUT, "needs-ir", span,
             "what %s do depends on the IR; apply the recipe with --trace, and convert that trace",
             what);
    return false;
}

static bool is_convertible(const Section *section, const char *function, Diags *diags)
{
    const Action *optional = first_optional(section->actions);
    if (section->when || strpbrk(function, "*?["))
        return refuse_conversion(diags, section->span, "globs and conditions");
    if (optional)
        diag_add(diags, DIAG_WARNING, "optional-dropped", optional->span,
                 "a trace has no optional steps, so this one becomes required");
    return true;
}

static void report(Schedule *s, const StepDiag *diag, Diags *diags)
{
    sch_report(s, diag, DIALECT_0_27, diags);
    LAST(diags->list).function = NULL;
}

static bool record_recipe(Recorders *recorders, const Section *section, Diags *diags)
{
    const char *function =
        !section->function || same_text(section->function, "*") ? "main" : section->function;
    Runner *runner = open_recorder(&recorders->input, NULL, function);
    if (!runner || !is_convertible(section, function, diags))
        return !runner;
    const bool is_done = runner_run(runner, section);
    if (!is_done)
        report(runner->s, &runner->s->refusal, diags);
    return is_done;
}

static bool record_plan(const Plan *plan, Recorders *recorders, Diags *diags)
{
    if (plan->hooks.count || plan->rules.count)
        return refuse_conversion(diags,
                                 plan->hooks.count ? plan->hooks.items[0].span : plan->rules_span,
                                 "hooks and rules");
    if (plan->fast_math)
        return refuse_conversion(diags, plan->fast_math_span, "the approximations of fast_math");
    ScriptHost *host = script_host_new(recorders->arena, &recorders->input, plan->python, NULL);
    EACH (i, plan->sections) {
        const Section *section = &plan->sections.items[i];
        if (section->python ? !script_run(host, section, true, diags, &(const Runner *){NULL})
                            : !record_recipe(recorders, section, diags))
            return false;
    }
    const Strings globs = recorders->globs;
    if (globs.count && !recorders->runners.count)
        diag_add(diags, DIAG_BAD_INPUT, "no-function", (Span){0},
                 "the script has no steps for a function that matches '%s'", globs.items[0]);
    return recorders->runners.count || !globs.count;
}

bool plan_convert(Text *out, const Plan *plan, ScriptForm form, Strings globs, Dialect dialect,
                  Diags *diags)
{
    Arena *arena = out->arena;
    Recorders recorders = {{.open = open_recorder}, arena, .globs = globs};
    if (!record_plan(plan, &recorders, diags))
        return false;
    FunctionTraces traces = {0};
    Text lines = {.arena = arena};
    EACH (i, recorders.runners) {
        Schedule *s = recorders.runners.items[i]->s;
        const char *function = recorders.runners.items[i]->s->state.func->name;
        const TraceStyle style = {dialect, function,
                                  recorders.runners.count > 1 || !same_text(function, "main")};
        PUSH(arena, traces, (FunctionTrace){s->state.trace, style});
        if (form == FORM_PYTHON)
            trace_add_lines(&lines, s->state.trace, style);
        if (form != FORM_YAML && s->state.warnings.count)
            report(s, &s->state.warnings.items[0], diags);
    }
    if (form == FORM_PYTHON)
        trace_add_python(out, text_string(&lines), dialect);
    else if (form == FORM_JSON)
        trace_add_json(out, traces);
    else
        trace_add_yaml(out, traces);
    return true;
}
