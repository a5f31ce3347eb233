/* The names that a script may use without defining them: TVM's, by their paths; and with -r, the
 * schedule, the input's functions, their sizes, and what a recipe has named. */
#include "parser/lines.h"
#include "passes/script/host.h"

PyClass *schedule_error(ScriptHost *host)
{
    Py *py = &host->tvm.py;
    if (!host->schedule_error) {
        host->tvm_error = py_class_new(py, "TVMError", py_exception_class(py, PY_RUNTIME_ERROR));
        host->schedule_error = py_class_new(py, "ScheduleError", host->tvm_error);
    }
    return host->schedule_error;
}

static Object replays_only(Py *py, const Call *call)
{
    return tvm_unknown_member(py, "TVM's tests", call->name);
}

static const struct {
    const char *ending;
    Native native;
} functions[] = {
    {".IndexMap.from_func",
     {"IndexMap.from_func", index_map_from_func,
      "mapping_function | ndim inverse_index_map ; index_dtype", 0}},
    {".TensorIntrin.register",
     {"TensorIntrin.register", register_intrinsic, "name desc impl | override", 0}},
    {".verify_trace_roundtrip", {"verify_trace_roundtrip", replays_only, "* =", 0}},
};

static const struct {
    const char *ending;
    int value;
} numbers[] = {
    {".IterVar.DataPar", 0},
    {".IterVar.ThreadIndex", 1},
    {".IterVar.CommReduce", 2},
    {".IterVar.Ordered", 3},
    {".IterVar.Opaque", 4},
    {".ForKind.SERIAL", LOOP_SERIAL},
    {".ForKind.PARALLEL", LOOP_PARALLEL},
    {".ForKind.VECTORIZED", LOOP_VECTORIZED},
    {".ForKind.UNROLLED", LOOP_UNROLLED},
    {".ForKind.THREAD_BINDING", LOOP_THREAD},
    {".cuda.WARP_SIZE", 32},
    {".cuda.HALF_WARP", 16},
    {".cuda.M_DIM", 16},
    {".cuda.N_DIM", 16},
};

static bool ends_with(const char *text, const char *ending)
{
    return strlen(text) >= strlen(ending) &&
           same_text(text + strlen(text) - strlen(ending), ending);
}

bool find_schedule_name(TvmHost *tvm, const char *path, Object *value)
{
    ScriptHost *host = (ScriptHost *)tvm;
    if (!starts_with(path, "tvm."))
        return false;
    for (int i = 0; i < COUNT_OF(functions); i++)
        if (ends_with(path, functions[i].ending))
            return *value = py_native(&functions[i].native), true;
    for (int i = 0; i < COUNT_OF(numbers); i++)
        if (ends_with(path, numbers[i].ending))
            return *value = py_int(numbers[i].value), true;
    if (ends_with(path, ".Schedule") && !starts_with(path, "tvm.te."))
        return *value = (Object){.kind = OBJECT_SCHEDULE}, true;
    if (ends_with(path, ".ScheduleError") || ends_with(path, ".TVMError") ||
        ends_with(path, ".InternalError")) {
        PyClass *class = schedule_error(host);
        return *value =
                   (Object){OBJECT_CLASS,
                            .class = ends_with(path, ".ScheduleError") ? class : host->tvm_error},
               true;
    }
    if (strstr(path, ".tensor_intrin.") &&
        find_in_tensor_intrin(&tvm->py, strrchr(path, '.') + 1, value))
        return true;
    const Strings packages = LIST_LITERAL(Strings, const char *, ".schedule", ".tensor_intrin",
                                          ".tensor_intrin.cuda", ".TensorIntrin", ".IndexMap");
    EACH (i, packages)
        if (ends_with(path, packages.items[i]))
            return true;
    return false;
}

static bool find_size(ScriptHost *host, const Runner *r, const char *name, Object *value)
{
    Py *py = &host->tvm.py;
    const Exprs symbols = r->record ? (Exprs){0} : func_symbols(py->arena, r->s->state.func);
    EACH (i, symbols)
        if (same_text(symbols.items[i]->name, name))
            return *value = expr_value(symbols.items[i]), true;
    if (!r->record || is_trace_variable(name)) /* which the converted text would take for its own */
        return false;
    if (!map_get_text(&host->symbols, name))
        map_put_text(py->arena, &host->symbols, name, expr_var(host->tvm.arena, name, DT_INT32));
    return *value = expr_value(map_get_text(&host->symbols, name)), true;
}

static bool find_in_function(ScriptHost *host, const Runner *r, const char *name, bool is_last,
                             Object *value)
{
    const Binding *binding = runner_binding(r, name);
    if (binding)
        *value = object_of_value(&host->tvm.py, binding->value, r->family);
    return binding || (is_last && find_size(host, r, name, value));
}

static bool find_in_recipe(ScriptHost *host, const Node *name, bool is_last, Object *value)
{
    Py *py = &host->tvm.py;
    if (find_in_function(host, host->recipe, name->text, is_last, value))
        return true;
    if (is_last && py->cx.scope == py->root)
        py_fail(py, "wrong-type",
                "'%s' is not a number, a sampled value or a size of the function%s", name->text,
                py_suggestion(py, name->text, host->recipe->trail));
    return false;
}

/* The text after the name, and that before it on its line. A JSON trace has none. */
static bool is_used_as_schedule(const Py *py, const Node *name)
{
    const Span after = span_from(source_span(py->cx.source),
                                 (uint32_t)int_min(name->end, (int64_t)py->cx.source->length));
    return same_text(name->text, "sch") ||
           (span_starts_with(after, ".") &&
            step_find(span_copy(py->arena, span_leading_name(span_from(after, 1)))) &&
            strings_find(LIST_LITERAL(Strings, const char *, "T", "tvm", "tir", "tirx", "s_tir"),
                         name->text) < 0);
}

static bool is_given_to_schedule(const Py *py, const Node *name)
{
    Span before = {py->cx.source, (uint32_t)int_min(name->offset, (int64_t)py->cx.source->length),
                   0};
    while (before.offset && before.source->text[before.offset - 1] != '\n')
        before.offset--, before.length++;
    return span_find(before, "Schedule(") >= 0;
}

/* Where the file has several modules, the one that is named must say which function is meant. */
static const char *only_member(const Module *module, int class)
{
    const char *main = NULL, *last = NULL;
    int count = 0;
    for (int i = class + 1; i < module->items.count && module->items.items[i].in_class; i++) {
        const ModuleItem *item = &module->items.items[i];
        if (item->kind != ITEM_PRIM_FUNC)
            continue;
        count++;
        last = item->label;
        main = same_text(item->name, "main") ? last : main;
    }
    return count == 1 ? last : main;
}

static bool find_in_input(const ScriptHost *host, const Node *name, Object *value)
{
    const Module *module = host->input->module;
    *value = (Object){.kind = OBJECT_INPUT};
    for (int i = module ? module->items.count - 1 : -1; i >= 0; i--) {
        const ModuleItem *item = &module->items.items[i];
        if ((item->kind == ITEM_PRIM_FUNC || item->kind == ITEM_CLASS) &&
            same_text(item->name, name->text))
            return value->string = item->kind == ITEM_CLASS ? only_member(module, i) : item->label,
                   true;
    }
    return is_given_to_schedule(&host->tvm.py, name);
}

static void open_at_hand(Py *py, void *track)
{
    ScriptHost *host = script_host_of(py);
    PySchedule *schedule = host->current ? host->current : implicit_schedule(host);
    *(Track **)track = schedule->last && !schedule->working_on ? schedule->last
                                                               : track_at_hand(py, schedule, false);
}

bool find_unbound(TvmHost *tvm, const Node *name, bool is_last, Object *value)
{
    ScriptHost *host = (ScriptHost *)tvm;
    Py *py = &tvm->py;
    if (host->recipe)
        return find_in_recipe(host, name, is_last, value);
    if (!is_last && py->cx.scope->module == host->names && py_find_override(py, name->text, value))
        return true;
    if (!host->input || py->cx.is_strict)
        return false;
    if (!is_last)
        return is_used_as_schedule(py, name) &&
               (*value = (Object){OBJECT_SCHEDULE, .data = implicit_schedule(host)}, true);
    if (find_in_input(host, name, value))
        return true;
    Track *track = NULL;
    const bool is_opened = py_try(py, open_at_hand, &track);
    if (is_opened && !track)
        return *value = left_out(py), true;
    return is_opened && find_in_function(host, &track->runner, name->text, true, value);
}
