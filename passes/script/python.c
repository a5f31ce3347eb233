/* Running a script: on the functions of the input, or on its own. */
#include "parser/module/module.h"
#include "passes/script/host.h"

#include <stdlib.h>

static const ForeignType *const schedule_types[MAX_FOREIGN_KINDS] = {
    [OBJECT_SCHEDULE - OBJECT_FOREIGN] = &schedule_type,
    [OBJECT_STEP - OBJECT_FOREIGN] = &step_type,
    [OBJECT_HANDLE - OBJECT_FOREIGN] = &handle_type,
    [OBJECT_SAMPLED - OBJECT_FOREIGN] = &sampled_type,
    [OBJECT_INDEX_MAP - OBJECT_FOREIGN] = &index_map_type,
    [OBJECT_VIEW_OF_IR - OBJECT_FOREIGN] = &view_type,
    [OBJECT_INPUT - OBJECT_FOREIGN] = &input_type,
};

static Dialect dialect_of(TvmHost *tvm, const Source *source)
{
    Map *dialects = &((ScriptHost *)tvm)->dialects;
    if (!map_get(dialects, source))
        map_put(tvm->arena, dialects, source, id_key(1 + source_dialect(tvm->arena, source)));
    return (Dialect)((uintptr_t)map_get(dialects, source) - 1);
}

/* Code that stood in a scalar of YAML or JSON; its faults are the scalar's. */
static Object evaluate_code(Py *py, const Node *code)
{
    const PyContext outer = py->cx;
    py->at = code;
    py->cx.caller = py_here(py);
    py->cx.source = code_source(py->arena, code);
    const Object value = py_eval(py, code->a);
    py->cx = outer;
    return value;
}

ScriptHost *script_host_new(Arena *arena, ScriptInput *input, PyOptions options,
                            const struct Intrinsics *intrinsics)
{
    ScriptHost *host = NEW(arena, ScriptHost);
    tvm_host_init(&host->tvm, arena, arena);
    host->input = input;
    host->intrinsics = intrinsics;
    host->tvm.dialect_of = dialect_of;
    host->tvm.outside = find_schedule_name;
    host->tvm.unbound = find_unbound;
    host->tvm.settle = settle_kernel;
    host->tvm.py.foreign[1] = schedule_types;
    host->tvm.py.embedded = evaluate_code;
    host->tvm.py.options = options;
    host->tvm.py.fuel = options.operations ? options.operations : host->tvm.py.fuel;
    return host;
}

static void run_suite(Py *py, void *context)
{
    const Section *section = context;
    ScriptHost *host = script_host_of(py);
    py->cx.source = section->span.source;
    if (!host->names)
        host->names = py_main_module(py, section->span.source);
    py->fuel += 2 * (int64_t)section->span.source->length;
    py_run(py, host->names, section->span.source, section->python);
}

/* A script may end itself with sys.exit(). */
static void run_to_end(Py *py, const Section *section)
{
    if (!py_try(py, run_suite, (void *)section) && !py_has_exited(py))
        py_rethrow(py);
    py->cx.source = section->span.source;
    py->at = NULL;
}

static int required_params(const Node *def)
{
    int count = 0;
    EACH (i, def->items)
        count += def->items.items[i]->op == PY_ADD && !def->items.items[i]->b;
    return count;
}

static bool is_named_in(const Node *node, const Node *def)
{
    if (!node || node == def)
        return false;
    bool found = (node->kind == NODE_NAME && same_text(node->text, def->text)) ||
                 is_named_in(node->a, def) || is_named_in(node->b, def) ||
                 is_named_in(node->c, def);
    EACH (i, node->items)
        found = found || is_named_in(node->items.items[i], def);
    return found;
}

/* TVM prints a trace as one function, which nothing calls. Among several, that is the one that no
 * other names. */
static void call_lone_function(Py *py, const Section *section)
{
    ScriptHost *host = script_host_of(py);
    const Variable *chosen = NULL;
    EACH (i, section->python->items) {
        const Node *def = section->python->items.items[i];
        const Variable *variable =
            def->kind == NODE_DEF ? py_scope_find(&host->names->names, def->text) : NULL;
        if (!variable || variable->value.kind != OBJECT_FUNCTION ||
            variable->value.function->def != def || variable->value.function->was_called ||
            is_named_in(section->python, def))
            continue;
        py->at = def;
        if (chosen)
            py_fail(py, "unsupported",
                    "the script takes no step, and calls neither '%s' nor '%s'; call the one that "
                    "is meant",
                    chosen->name, def->text);
        chosen = variable;
    }
    if (!chosen && host->tvm.definitions.count && !host->current)
        py_fail_diag(py, (Diag){DIAG_BAD_INPUT, "unsupported", host->tvm.definitions.items[0].span,
                                .message = "this is TVMScript, not a trace; give the IR as the "
                                           "input, and the steps with -r"});
    if (!chosen)
        return;
    const Node *def = py->at = chosen->value.function->def;
    const Object schedule = {OBJECT_SCHEDULE,
                             .data = host->current ? host->current : implicit_schedule(host)};
    const bool takes_module =
        def->items.count && def->items.items[0]->text && strstr(def->items.items[0]->text, "mod");
    const bool takes_one = required_params(def) > 0;
    py_call_with(py, chosen->value,
                 (Objects){OBJECTS(takes_module ? (Object){.kind = OBJECT_INPUT} : schedule).items,
                           takes_one, 0});
}

static _Noreturn void fail_unknown(Py *py, const Unknown *unknown, Span where, const char *subject)
{
    py_fail_diag(py, py_unknown_diag(py, unknown, where, subject));
}

static void require_known(Py *py, const PySchedule *schedule)
{
    const ScriptHost *host = script_host_of(py);
    if (host->undecided)
        fail_unknown(py, host->undecided, host->undecided_at, "whether this schedule is made");
    if (schedule && schedule->heap.unknown)
        fail_unknown(py, schedule->heap.unknown, schedule->decided_at, "this step");
}

static void run_on_input(Py *py, void *context)
{
    const Section *section = context;
    ScriptHost *host = script_host_of(py);
    run_to_end(py, section);
    if (!host->has_taken_step && !section->is_code)
        call_lone_function(py, section);
    py_finish(py);
    require_known(py, host->current);
}

/* A later recipe may select by the script's names. */
static void export_names(ScriptHost *host, Runner *base)
{
    EACH (i, host->names->names.variables) {
        const Variable variable = host->names->names.variables.items[i];
        const Handle *handle =
            variable.value.kind == OBJECT_HANDLE || variable.value.kind == OBJECT_SAMPLED
                ? variable.value.data
                : NULL;
        if (handle && handle->family == base->family)
            runner_bind(base, variable.name, handle->value);
    }
}

static void commit(ScriptHost *host, bool exports)
{
    for (int i = 0; host->current && i < host->current->tracks.count; i++) {
        const Track *track = host->current->tracks.items[i];
        Runner *base = track->base;
        sch_restore(base->s, track->runner.s->state);
        base->s->broken_ir = track->runner.s->broken_ir;
        base->s->intrinsics = host->intrinsics;
        base->s->span = track->runner.s->span;
        base->pipelines = track->runner.pipelines;
        base->in_recipe = false;
        if (exports)
            export_names(host, base);
    }
}

/* Steps between two scripts may have changed the functions. */
static void refresh(ScriptHost *host, const Section *section)
{
    host->section = section;
    host->has_taken_step = false;
    host->refuser = NULL;
    for (int i = 0; host->current && i < host->current->tracks.count; i++) {
        Track *track = host->current->tracks.items[i];

        track->runner = runner_copy(&host->tvm.py, track->base);
    }
    if (host->current && !section->is_code)
        host->current->working_on = NULL, host->current->last = NULL;
}

static void refresh_and_run(Py *py, void *section)
{
    refresh(script_host_of(py), section);
    run_on_input(py, section);
}

/* In a trace, what is not there is a refusal, as a missing block is. */
static Diag trace_diag(Py *py)
{
    Diag diag = py_stop_diag(py, "this step");
    const Span span = diag.span;
    const bool is_value = !span.source || span.offset + span.length >= span.source->length ||
                          !strchr("(.", span.source->text[span.offset + span.length]);
    const bool is_missing = (py_stop_is(py, PY_NAME_ERROR) && is_value) ||
                            py_stop_is(py, PY_INDEX_ERROR) || py_stop_is(py, PY_VALUE_ERROR) ||
                            py_stop_is(py, PY_ASSERTION_ERROR) ||
                            py_stop_is(py, PY_ZERO_DIVISION_ERROR);
    if (is_missing && py->stop.object.instance->diag)
        diag.kind = DIAG_REFUSED, diag.code = "refused";
    return diag;
}

static void add_failure(const ScriptHost *host, Diag diag, Diags *diags)
{
    if (diag.span.source && same_text(diag.span.source->name, "<code>"))
        diag.span = host->refuser ? host->refuser->runner.s->span : host->section->span;
    diag_adopt(diags, &diag);
}

bool script_run(ScriptHost *host, const Section *section, bool exports, Diags *diags,
                const Runner **culprit)
{
    Py *py = &host->tvm.py;
    const bool is_done = py_try(py, refresh_and_run, (void *)section);
    commit(host, exports && is_done);
    const Track *last = host->refuser ? host->refuser : host->current ? host->current->last : NULL;
    *culprit = last && !is_done ? last->base : NULL;
    if (!is_done)
        add_failure(host, trace_diag(py), diags);
    return is_done;
}

typedef struct {
    const Standalone *script;
    Section section;
    ScriptFunctions functions;
} Evaluation;

static Object chosen_value(Py *py, const Standalone *script)
{
    ScriptHost *host = script_host_of(py);
    if (script->value) {
        const Node *suite = py_parse(py, source_span(script->value));
        py->cx.source = script->value;
        py->cx.scope = &host->names->names;
        if (suite->items.count != 1 || suite->items.items[0]->kind != NODE_EXPRESSION)
            py_fail(py, "usage", "--value takes one expression");
        py->doubt = (Doubt){0};
        const Object value = py_eval(py, suite->items.items[0]->a);
        py->at = value.node;
        return value;
    }
    require_known(py, host->current);
    if (!host->current && host->tvm.last_defined.kind == OBJECT_UNBOUND)
        py_fail(py, "no-function",
                "the script makes no Schedule and defines no kernel; --value can call a function "
                "that does");
    return host->current ? (Object){OBJECT_SCHEDULE, .data = host->current}
                         : host->tvm.last_defined;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const ScriptFunction *)a)->name, ((const ScriptFunction *)b)->name);
}

static void evaluate(Py *py, void *context)
{
    Evaluation *e = context;
    py->cx.source = e->script->source;
    e->section.python = py_parse(py, e->section.span);
    run_to_end(py, &e->section);
    Object value = chosen_value(py, e->script);
    py_finish(py);
    if (value.kind == OBJECT_SCHEDULE && value.data)
        value = schedule_module(py, (PySchedule *)value.data);
    if (unknown_of(value))
        fail_unknown(py, unknown_of(value), e->script->value ? py_here(py) : (Span){0},
                     "what is to be written");
    if (value.kind != OBJECT_KERNEL && (value.kind != OBJECT_IR_MODULE || !value.data))
        py_raise_expected(py, value, "a Schedule, an IRModule or a PrimFunc");
    const IrModule *module = tvm_module(py, value).data;
    if (module->extra.source)
        py_fail_diag(
            py,
            (Diag){
                DIAG_BAD_INPUT, "unsupported", module->extra,
                .message =
                    "tirsched script writes only a module's PrimFuncs; choose one with --value"});
    const Objects pairs = module->functions.dict->pairs;
    for (int i = 0; i < pairs.count; i += 2) {
        if (unknown_of(pairs.items[i + 1]))
            fail_unknown(py, unknown_of(pairs.items[i + 1]), (Span){0}, "what is to be written");
        const Kernel *kernel = pairs.items[i + 1].data;
        const Track *history = kernel->history;
        Schedule *s = history ? sch_fork(history->runner.s) : sch_new(py->arena, kernel->func);
        sch_set_func(s, func_as_member(py->arena, kernel->func, pairs.items[i].string));
        PUSH(
            py->arena, e->functions,
            (ScriptFunction){pairs.items[i].string, history ? history->original : kernel->func, s});
    }
    if (e->functions.count)
        qsort(e->functions.items, (size_t)e->functions.count, sizeof *e->functions.items,
              compare_names);
}

static void warn_of_unread(const ScriptHost *host, Diags *diags)
{
    Map warned = {0};
    EACH (i, host->tvm.definitions) {
        const Diag *failure = host->tvm.definitions.items[i].failure;
        if (!failure || same_text(failure->code, "unknown-value") ||
            map_get_text(&warned, failure->message))
            continue;
        map_put_text(diags->arena, &warned, failure->message, failure);
        diag_add(diags, DIAG_WARNING, "kernel-passed-over", failure->span,
                 "a kernel that is not needed is passed over: %s", failure->message);
    }
}

bool script_evaluate(Arena *arena, const Standalone *script, ScriptFunctions *functions,
                     Diags *diags)
{
    ScriptHost *host = script_host_new(arena, NULL, script->options, script->intrinsics);
    Evaluation e = {script, .section.span = source_span(script->source)};
    host->seed = script->seed;
    host->section = &e.section;
    if (!py_try(&host->tvm.py, evaluate, &e)) {
        add_failure(host, py_stop_diag(&host->tvm.py, "what is to be written"), diags);
        return false;
    }
    warn_of_unread(host, diags);
    *functions = e.functions;
    return true;
}
