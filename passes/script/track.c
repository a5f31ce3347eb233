/* Tracks: which function of a schedule a step of Python is for, and running it there. */
#include "ir/equal.h"
#include "parser/module/module.h"
#include "passes/script/host.h"

Runner runner_copy(Py *py, const Runner *old)
{
    Runner copy = *old;
    copy.s = sch_fork(old->s);
    copy.host = script_host_of(py);
    copy.in_recipe = false;
    copy.block_handles = (Map){0};
    return copy;
}

Track *track_copy(Py *py, const Track *track)
{
    Track *copy = arena_copy(py->arena, track, sizeof *track);
    copy->runner = runner_copy(py, &track->runner);
    return copy;
}

static Track *add_track(Py *py, PySchedule *schedule, Track *track, const char *name)
{
    track->name = name;
    PUSH(py->arena, schedule->tracks, track);
    return track;
}

static Track *track_of_input(Py *py, PySchedule *schedule, const char *name, const char *alias)
{
    ScriptInput *input = script_host_of(py)->input;
    Runner *base = input->open(input, py, name);
    for (int i = schedule->tracks.count - 1; base && i >= 0; i--)
        if (schedule->tracks.items[i]->base == base)
            return schedule->tracks.items[i];
    if (!base)
        return NULL;
    const Track track = {.runner = runner_copy(py, base), .base = base};
    return add_track(py, schedule, arena_copy(py->arena, &track, sizeof track), alias);
}

/* With -r, a kernel that the script defines stands for the same one in the input. */
static const char *name_in_input(Py *py, const Kernel *kernel)
{
    const Module *module = script_host_of(py)->input->module;
    const ModuleItem *found = NULL;
    const Span place = kernel->definition;
    const Func *func = func_as_member(py->arena, kernel->func, "main");
    for (int i = 0; module && i < module->items.count; i++) {
        const ModuleItem *item = &module->items.items[i];
        const bool is_same_text = place.source && place.offset >= item->span.offset &&
                                  place.offset < item->span.offset + item->span.length &&
                                  same_text(place.source->text, module->source->text);
        if (item->kind != ITEM_PRIM_FUNC || (found && !is_same_text))
            continue;
        const Func *own = module_read_func(py->arena, module, item, &(Diags){.arena = py->arena});
        Func bare = *func;
        bare.attrs = own ? own->attrs : bare.attrs;
        bare.is_private = own && own->is_private;
        if (own && ((is_same_text && !item->is_shared && !item->borrowed.source) ||
                    func_equal(py->arena, own, &bare)))
            found = item;
    }
    if (module && !found)
        py_fail(py, "no-function",
                "this schedule is of a kernel '%s' that '%s' does not hold; `tirsched script` runs "
                "a script on its own kernels",
                kernel->func->name, module->source->name);
    if (!found || strchr(found->label, '#'))
        return found ? found->label : NULL;
    return arena_printf(py->arena, "%s#1", found->name); /* the bare name means the last */
}

static Track *track_of_kernel(Py *py, PySchedule *schedule, const Kernel *kernel, const char *name)
{
    ScriptHost *host = script_host_of(py);
    if (host->input && !kernel->history)
        return track_of_input(py, schedule, name_in_input(py, kernel), name);
    if (kernel->history) {
        Track *track = track_copy(py, kernel->history);
        sch_set_func(track->runner.s, kernel->func);
        return add_track(py, schedule, track, name);
    }
    Track track = {.runner = runner_new(sch_new(host->tvm.arena, kernel->func)),
                   .original = kernel->func};
    track.runner.host = host;
    track.runner.s->state.random = schedule->seed;
    return add_track(py, schedule, arena_copy(py->arena, &track, sizeof track), name);
}

static _Noreturn void raise_refusal(Py *py, const char *code, const char *message)
{
    py_raise_diag(py, schedule_error(script_host_of(py)),
                  (Diag){DIAG_REFUSED, code, py_here(py), .message = message});
}

/* The function that is meant where none is named: `main`, or the only one. */
static const char *entry_name(Py *py, PyDict *functions)
{
    const char *only = NULL;
    int count = 0;
    for (int i = 0; i < functions->pairs.count; i += 2)
        if (functions->pairs.items[i + 1].kind == OBJECT_KERNEL ||
            unknown_of(functions->pairs.items[i + 1])->failure)
            only = functions->pairs.items[i].string, count++;
    const Object *main = py_dict_find(py, functions, py_string("main"));
    if (count != 1 && !main)
        raise_refusal(
            py, "no-function",
            arena_printf(py->arena,
                         "none of the module's %d PrimFuncs is 'main'; choose with sch.work_on",
                         count));
    return count == 1 ? only : "main";
}

Track *track_named(Py *py, PySchedule *schedule, const char *name)
{
    if (schedule->module.kind == OBJECT_UNBOUND)
        return track_of_input(
            py, schedule,
            schedule->only && (!name || same_text(name, "main")) ? schedule->only : name, name);
    PyDict *functions = py_known(py, ((const IrModule *)schedule->module.data)->functions).dict;
    if (!name || (same_text(name, "main") && !py_dict_find(py, functions, py_string(name))))
        name = entry_name(py, functions);
    EACH (i, schedule->tracks)
        if (same_text(schedule->tracks.items[i]->name, name))
            return schedule->tracks.items[i];
    const Object *kernel = py_dict_find(py, functions, py_string(name));
    if (!kernel)
        raise_refusal(py, "no-function",
                      arena_printf(py->arena, "the module has no function '%s'", name));
    return track_of_kernel(py, schedule, py_known(py, *kernel).data, name);
}

/* The first func_name that a trace gives at or after a place, unless a work_on comes first. */
static const Node *next_sign(const Node *node, uint32_t offset)
{
    if (!node || (node->end && node->end <= offset))
        return NULL;
    const char *callee = node->kind == NODE_CALL ? node_last_name(node) : "";
    const Node *last = node->items.count ? LAST(node->items) : NULL;
    if (same_text(callee, "work_on"))
        return node;
    if ((same_text(callee, "get_sblock") || same_text(callee, "get_block")) &&
        node->items.count == 2)
        return last->kind == NODE_KEYWORD ? last->a : last;
    const Node *const children[] = {node->a, node->b, node->c}, *found = NULL;
    for (int i = 0; i < COUNT_OF(children) && !found; i++)
        found = next_sign(children[i], offset);
    for (int i = 0; i < node->items.count && !found; i++)
        found = next_sign(node->items.items[i], offset);
    return found;
}

static bool input_has_main(const ScriptInput *input)
{
    for (int i = 0; input->module && i < input->module->items.count; i++)
        if (input->module->items.items[i].kind == ITEM_PRIM_FUNC &&
            same_text(input->module->items.items[i].name, "main"))
            return true;
    return false;
}

/* TVM's traces draw a sample before they name its function. */
Track *track_at_hand(Py *py, PySchedule *schedule, bool names_block)
{
    const ScriptHost *host = script_host_of(py);
    if (schedule->working_on || schedule->only || schedule->module.kind != OBJECT_UNBOUND ||
        (names_block && input_has_main(host->input)))
        return track_named(py, schedule, schedule->working_on);
    const Span here = py_here(py);
    const Node *sign = here.source == host->section->span.source
                           ? next_sign(host->section->python, here.offset)
                           : NULL;
    return sign && sign->kind == NODE_STRING ? track_named(py, schedule, sign->text)
           : schedule->last                  ? schedule->last
                                             : track_named(py, schedule, NULL);
}

Track *track_of_handle(Py *py, PySchedule *schedule, const Handle *handle)
{
    if (schedule->last && schedule->last->runner.family == handle->family)
        return schedule->last;
    EACH (i, schedule->tracks)
        if (schedule->tracks.items[i]->runner.family == handle->family)
            return schedule->tracks.items[i];
    Track *track =
        schedule->module.kind == OBJECT_UNBOUND ? track_at_hand(py, schedule, false) : NULL;
    if (track && track->runner.family == handle->family)
        return track;
    raise_refusal(py, "refused", "this handle belongs to another schedule");
}

void on_track(Py *py, Track *track, void (*body)(Schedule *, void *), void *context)
{
    ScriptHost *host = script_host_of(py);
    Schedule *s = track->runner.s;
    s->span = py_here(py);
    s->intrinsics = host->intrinsics;
    host->has_stopped = false;
    if (sch_try(s, body, context))
        return;
    if (host->has_stopped)
        host->has_stopped = false, py_rethrow(py);
    track->runner.block_handles = (Map){0};
    host->refuser = track;
    Diags diags = {.arena = py->arena};
    sch_report(s, &s->refusal,
               host->input && host->input->module ? host->input->module->dialect : DIALECT_0_27,
               &diags);
    Diag diag = diags.list.items[0];
    diag.function = track->runner.record ? NULL : diag.function;
    if (diag.kind == DIAG_REFUSED || same_text(diag.code, "wrong-type"))
        py_raise_diag(py,
                      diag.kind == DIAG_REFUSED ? schedule_error(host)
                                                : py_exception_class(py, PY_TYPE_ERROR),
                      diag);
    py_fail_diag(py, diag);
}

static void validate_history(Schedule *s, void *context)
{
    (void)context;
    sch_validate(s, false);
}

void settle_kernel(TvmHost *host, const Kernel *kernel)
{
    on_track(&host->py, track_copy(&host->py, kernel->history), validate_history, NULL);
}
