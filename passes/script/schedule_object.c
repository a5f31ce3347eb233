/* Schedules as Python sees them. Each has a track for every function that it has touched.
 *
 * A schedule on which an unknown decides a step becomes unknown, which is an error only if it is
 * the one to be written. */
#include "passes/script/host.h"

static Object schedule_object(PySchedule *schedule)
{
    return (Object){OBJECT_SCHEDULE, .data = schedule};
}

static PySchedule *schedule_of(Object object)
{
    return (PySchedule *)object.data;
}

static PySchedule *schedule_new(Py *py)
{
    const PySchedule schedule = {{.born = py->doubt.serial},
                                 .module.kind = OBJECT_UNBOUND,
                                 .seed = script_host_of(py)->seed};
    return arena_copy(py->arena, &schedule, sizeof schedule);
}

PySchedule *implicit_schedule(ScriptHost *host)
{
    if (!host->implicit) {
        host->implicit = schedule_new(&host->tvm.py);
        host->implicit->heap.born = 0;
        host->current = host->current ? host->current : host->implicit;
    }
    return host->implicit;
}

static Object taint(Py *py, PySchedule *schedule, const Unknown *cause)
{
    if (!schedule->heap.unknown && !cause->is_left_out) {
        schedule->heap.unknown = cause;
        schedule->decided_at = py_here(py);
    }
    return py_holding(py, cause, (Objects){0});
}

static void schedule_escape(Py *py, Object schedule, const Unknown *cause)
{
    if (schedule.data)
        taint(py, schedule_of(schedule), cause);
}

Object left_out(Py *py)
{
    Unknown *unknown = py_unknown_new(py, "a function that -f leaves out");
    unknown->is_left_out = unknown->only_reads = true;
    return py_unknown(unknown);
}

typedef struct {
    PySchedule *schedule;
    const Instr *instr;
} Method;

typedef struct {
    Method method;
    const Args *args;
    StepCall call;
    Track *track;
    bool is_judged;
    Value value;
    Object result;
} Taking;

static void take_on_track(Schedule *s, void *context)
{
    Taking *t = context;
    const ScheduleState before = s->state;
    t->value = run_step(&t->track->runner, &t->call);
    if (t->is_judged && !t->track->runner.record)
        sch_require_harmless_since(s, &before);
}

static const Handle *first_handle(Py *py, Objects objects, int depth)
{
    const Handle *found = NULL;
    for (int i = 0; i < objects.count && !found; i++) {
        const Object object = objects.items[i];
        if (object.kind == OBJECT_UNKNOWN && object.unknown->is_left_out)
            py_give_up(py, object.unknown);
        found = object.kind == OBJECT_HANDLE   ? object.data
                : is_sequence(object) && depth ? first_handle(py, sequence_items(object), depth - 1)
                                               : NULL;
    }
    return found;
}

static Track *track_of_step(Py *py, PySchedule *schedule, const StepCall *call)
{
    const Handle *handle = first_handle(py, (Objects){(Object *)call->args, MAX_PARAMS, 0}, 2);
    const Object function =
        call->instr == &instrs[I_get_sblock] ? py_known(py, call->args[1]) : PY_NONE;
    if (function.kind == OBJECT_STRING)
        return track_named(py, schedule, function.string);
    return handle ? track_of_handle(py, schedule, handle)
                  : track_at_hand(py, schedule,
                                  call->instr->family != FAMILY_SAMPLING && call->instr->run);
}

/* Within a `try` the script must learn at once that a step is refused. */
static void take_step(Py *py, void *context)
{
    Taking *t = context;
    PySchedule *schedule = t->method.schedule;
    t->call = bind_step(py, t->method.instr, t->args);
    if (schedule->heap.unknown)
        py_give_up(py, schedule->heap.unknown);
    if (!(t->track = track_of_step(py, schedule, &t->call)))
        py_known(py, left_out(py));
    if (schedule->heap.born < py->doubt.serial)
        py_give_up(py, py->doubt.cause);
    const Object intrinsic = t->method.instr == &instrs[I_tensorize] ? t->call.args[1] : PY_NONE;
    const Unknown *unknown =
        intrinsic.kind == OBJECT_STRING
            ? map_get_text(&script_host_of(py)->unknown_intrinsics, intrinsic.string)
            : NULL;
    if (unknown)
        py_give_up(py, unknown);
    schedule->last = t->track;
    t->is_judged = py->cx.handlers > 0;
    on_track(py, t->track, take_on_track, t);
    t->result = object_of_value(py, t->value, t->track->runner.family);
}

static Object step_call(Py *py, Object step, const Args *args)
{
    Taking taking = {*(const Method *)step.data, .args = args};
    const Instr *instr = taking.method.instr;
    const Node *at = py->at;
    script_host_of(py)->has_taken_step = true;
    py_spend(py, 20);
    if (py_try(py, take_step, &taking))
        return taking.result;
    if (py->stop.kind != STOP_UNKNOWN)
        py_rethrow(py);
    py->at = at;
    if (!(instr->flags & INSTR_QUERY) || instr->family == FAMILY_SAMPLING)
        taint(py, taking.method.schedule, py->stop.object.unknown);
    py_rethrow(py);
}

static void step_escape(Py *py, Object step, const Unknown *cause)
{
    taint(py, ((const Method *)step.data)->schedule, cause);
}

const ForeignType step_type = {"a step", .call = step_call, .escape = step_escape};

static PySchedule *known_schedule(Py *py, const Call *call)
{
    PySchedule *schedule = schedule_of(call->arg[0]);
    if (schedule->heap.unknown)
        py_give_up(py, schedule->heap.unknown);
    return schedule;
}

static Object work_on(Py *py, const Call *call)
{
    PySchedule *schedule = known_schedule(py, call);
    if (unknown_of(call->arg[1]) || schedule->heap.born < py->doubt.serial)
        return taint(py, schedule,
                     unknown_of(call->arg[1]) ? unknown_of(call->arg[1]) : py->doubt.cause);
    const char *name = py_as_string(py, call->arg[1]);
    script_host_of(py)->has_taken_step = true;
    schedule->last = track_named(py, schedule, name);
    schedule->working_on = name;
    return PY_NONE;
}

static Object copy_schedule(Py *py, const Call *call)
{
    PySchedule *copy = arena_copy(py->arena, schedule_of(call->arg[0]), sizeof *copy);
    copy->heap.born = py->doubt.serial;
    copy->last = NULL;
    UNSHARE(py->arena, copy->tracks);
    EACH (i, copy->tracks)
        copy->tracks.items[i] = track_copy(py, copy->tracks.items[i]);
    return schedule_object(copy);
}

typedef struct {
    Runner *runner;
    Value handle;
    const Stmt *stmt;
} Lookup;

static void look_up(Schedule *s, void *context)
{
    Lookup *lookup = context;
    require_ir(lookup->runner, "what sch.get gives");
    lookup->stmt = sch_stmt(s, lookup->handle);
}

static Object get(Py *py, const Call *call)
{
    PySchedule *schedule = known_schedule(py, call);
    const Object asked = py_known(py, call->arg[1]);
    if (asked.kind != OBJECT_HANDLE)
        return asked.kind == OBJECT_SAMPLED && ((const Handle *)asked.data)->value.kind == V_INT &&
                       !script_host_of(py)->input
                   ? py_plain(py, asked)
                   : asked;
    Track *track = track_of_handle(py, schedule, asked.data);
    Lookup lookup = {&track->runner, .handle = ((const Handle *)asked.data)->value};
    on_track(py, track, look_up, &lookup);
    return view_of_stmt(py, lookup.stmt);
}

static Object kernel_of_track(Py *py, const Track *track)
{
    const Track *history = track_copy(py, track);
    return tvm_kernel(py, (Kernel){history->runner.s->state.func, .history = history});
}

/* Of the input's functions, only those that the schedule has touched. */
Object schedule_module(Py *py, PySchedule *schedule)
{
    if (schedule->heap.unknown)
        return py_unknown(schedule_unknown(py, schedule));
    if (schedule->module.kind == OBJECT_UNBOUND && !schedule->tracks.count)
        return (Object){OBJECT_INPUT, .string = schedule->only};
    const Object module =
        tvm_module(py, schedule->module.kind == OBJECT_UNBOUND ? PY_NONE : schedule->module);
    EACH (i, schedule->tracks) {
        const Track *track = schedule->tracks.items[i];
        py_set_item(py, module, py_string(track->name ? track->name : "main"),
                    kernel_of_track(py, track));
    }
    return module;
}

const Unknown *schedule_unknown(Py *py, const PySchedule *schedule)
{
    const Diag diag =
        py_unknown_diag(py, schedule->heap.unknown, schedule->decided_at, "this step");
    Unknown *unknown = py_unknown_new(py, schedule->heap.unknown->what);
    unknown->failure = arena_copy(py->arena, &diag, sizeof diag);
    return unknown;
}

static const Native schedule_methods[] = {{"work_on", work_on, "self func_name", 0},
                                          {"copy", copy_schedule, "self", 0},
                                          {"get", get, "self rand_var_or_sref", 0},
                                          {"get_sref", get, "self rand_var_or_stmt", 0},
                                          {"show", tvm_show, "* =", 0},
                                          {"remove_rv", tvm_show, "* =", 0},
                                          {0}};

static Object module_step(Py *py, const void *schedule)
{
    return schedule_module(py, (PySchedule *)schedule);
}

static Object schedule_attribute(Py *py, Object object, const char *name)
{
    PySchedule *schedule = schedule_of(object);
    const Native *method = schedule ? native_find(schedule_methods, name) : NULL;
    const Instr *instr = schedule && !method ? step_find(name) : NULL;
    if (method)
        return py_bind(py, py_native(method), object);
    if (instr && (instr->run || instr == &script_steps[STEP_SEED]))
        return (Object){OBJECT_STEP,
                        .data = arena_copy(py->arena, &(Method){schedule, instr}, sizeof(Method))};
    if (instr)
        py_fail(py, "unsupported", "this step is only for recipes");
    if (schedule && same_text(name, "mod"))
        return py_attempt(py, module_step, schedule, (Objects){0});
    if (!schedule ||
        strings_find(LIST_LITERAL(Strings, const char *, "trace", "state", "fork_seed",
                                  "func_working_on", "can_decompose_padding", "handle", "same_as"),
                     name) >= 0 ||
        starts_with(name, "__"))
        return tvm_unknown_member(py, "a Schedule", name);
    py_raise_diag(py, py_exception_class(py, PY_ATTRIBUTE_ERROR),
                  (Diag){DIAG_BAD_INPUT, "unknown-step", py_here(py),
                         .message = arena_printf(py->arena, "there is no step '%s'%s", name,
                                                 py_suggestion(py, name, step_names(py->arena)))});
}

/* What earlier steps made of the input's functions counts, though this schedule takes none. */
static void open_histories(Py *py, PySchedule *schedule)
{
    const Objects pairs = ((const IrModule *)schedule->module.data)->functions.dict->pairs;
    for (int i = 0; i < pairs.count; i += 2)
        if (pairs.items[i + 1].kind == OBJECT_KERNEL &&
            ((const Kernel *)pairs.items[i + 1].data)->history)
            track_named(py, schedule, pairs.items[i].string);
}

static Object construct(Py *py, const Call *call)
{
    ScriptHost *host = script_host_of(py);
    PySchedule *schedule = host->current = schedule_new(py);
    const Object from = call->arg[0];
    const Unknown *unknown = unknown_of(from.kind == OBJECT_IR_MODULE && from.data
                                            ? ((const IrModule *)from.data)->functions
                                            : from);
    host->undecided = py->doubt.serial ? py->doubt.cause : NULL;
    host->undecided_at = py_here(py);
    if (call->arg[1].kind == OBJECT_INT)
        schedule->seed = (uint64_t)call->arg[1].integer;
    if (from.kind == OBJECT_INPUT)
        schedule->only = from.string;
    else if (unknown && (!host->input || host->tvm.definitions.count || unknown->failure))
        taint(py, schedule, unknown);
    else if (from.kind == OBJECT_KERNEL || (from.kind == OBJECT_IR_MODULE && from.data))
        schedule->module = tvm_module(py, from);
    else if (!unknown)
        py_raise_expected(py, from, "a PrimFunc or an IRModule");
    if (schedule->module.kind != OBJECT_UNBOUND && host->input)
        open_histories(py, schedule);
    return schedule_object(schedule);
}

static Object schedule_call(Py *py, Object class, const Args *args)
{
    static const Native constructor = {
        "Schedule", construct,
        "mod | ; seed debug_mask error_render_level enable_check debug_mode traced", 0};
    if (class.data)
        py_raise_expected(py, class, "something to call");
    return py_call(py, py_native(&constructor), args);
}

static bool schedule_is_instance(Object class, Object object, bool *is)
{
    *is = object.kind == OBJECT_SCHEDULE && object.data;
    return !class.data;
}

const ForeignType schedule_type = {"a Schedule", .attribute = schedule_attribute,
                                   .call = schedule_call, .escape = schedule_escape,
                                   .is_instance = schedule_is_instance};

static Object input_subscript(Py *py, Object input, const Node *index)
{
    input.string = py_as_string(py, py_eval_key(py, index));
    return input;
}

static Object input_attribute(Py *py, Object input, const char *name)
{
    (void)input;
    return tvm_unknown_member(py, "the input", name);
}

const ForeignType input_type = {"the input", .subscript = input_subscript,
                                .attribute = input_attribute};
