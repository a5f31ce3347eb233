/* Runs a script on its own kernels, and holds its steps to the same proofs as a recipe's. */
#include "passes/pipeline/standalone.h"

#include "passes/pipeline/outcome.h"
#include "passes/script/trace/trace.h"
#include "targets/limits.h"

static bool finish(ScriptFunction function, Dialect dialect, Diags *diags)
{
    Schedule *s = function.s;
    Outcome outcome = {s, dialect, .diags = diags};
    if (s->state.func->body == function.original->body) {
        outcome_warn(&outcome);
        return true;
    }
    if (!target_of_func(s->arena, s->state.func, &s->target, diags) || !outcome_validate(&outcome))
        return false;
    outcome_seal(&outcome, function.original);
    warn_of_misfits(s->arena, s->state.func, s->target, sch_exceeded_limits(s), diags);
    outcome_report_bug(&outcome, function.original);
    return true;
}

const Module *standalone_run(Arena *arena, const Standalone *script, TraceForm form,
                             Dialect dialect, Text *trace, Diags *diags)
{
    ScriptFunctions functions;
    if (!script_evaluate(arena, script, &functions, diags))
        return NULL;
    Module *module = NEW(arena, Module);
    *module = (Module){source_of_text(arena, ""), .dialect = dialect, .has_class = true};
    FunctionTraces traces = {0};
    Text lines = {.arena = arena};
    EACH (i, functions) {
        const ScriptFunction function = functions.items[i];
        if (!finish(function, dialect, diags))
            return NULL;
        PUSH(arena, module->items,
             (ModuleItem){ITEM_PRIM_FUNC, .span.source = module->source, .name = function.name,
                          .label = function.name, .func = function.s->state.func});
        PUSH(arena, traces,
             (FunctionTrace){function.s->state.trace,
                             {dialect, function.name, functions.count > 1}});
        if (form == TRACE_PYTHON)
            trace_add_lines(&lines, LAST(traces).steps, LAST(traces).style);
    }
    if (form == TRACE_PYTHON)
        trace_add_python(trace, text_string(&lines), dialect);
    else if (form == TRACE_JSON)
        trace_add_json(trace, traces);
    return module;
}
