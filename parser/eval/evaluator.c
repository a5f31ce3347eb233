/* The evaluator's life: its jumps, its limits, and the messages for what nothing caught. */
#include "parser/eval/internal.h"

#include <assert.h>

void py_init(Py *py, Arena *arena)
{
    *py = (Py){.arena = arena, .fuel = MAX_OPERATIONS};
}

bool py_try(Py *py, void (*body)(Py *, void *), void *context)
{
    const PyContext before = py->cx;
    const unsigned pending = py->pending;
    const uint32_t serial = py->doubt.serial;
    jmp_buf here;
    py->cx.on_stop = &here;
    if (setjmp(here)) {
        py->cx = before;
        py->pending = pending | (py->doubt.serial != serial && before.handlers ? MAYBE(RAISE) : 0);
        return false;
    }
    body(py, context);
    py->cx = before;
    return true;
}

void py_rethrow(Py *py)
{
    assert(py->cx.on_stop && "Python ran outside py_try");
    longjmp(*py->cx.on_stop, 1);
}

Span py_here(const Py *py)
{
    if (py->cx.caller.source)
        return py->cx.caller;
    if (!py->cx.source)
        return (Span){0};
    const bool is_placed = py->at && py->at->end <= py->cx.source->length;
    return is_placed ? node_span(py->cx.source, py->at) : (Span){py->cx.source, 0, 0};
}

void py_throw(Py *py, Object exception)
{
    PyInstance *instance = exception.kind == OBJECT_INSTANCE ? exception.instance : NULL;
    if (instance && !instance->raised_at.source)
        instance->raised_at = py_here(py);
    py->stop =
        (Stop){STOP_EXCEPTION, exception, {.span = instance ? instance->raised_at : py_here(py)}};
    py_rethrow(py);
}

void py_raise_diag(Py *py, PyClass *class, Diag diag)
{
    const Object exception = instance_new(py, class);
    exception.instance->diag = arena_copy(py->arena, &diag, sizeof diag);
    py_throw(py, exception);
}

void py_raise(Py *py, PyException class, const char *format, ...)
{
    static const char *const codes[] = {
#define EXCEPTION(id, name, base, code) code,
#include "parser/eval/exceptions.def"
#undef EXCEPTION
    };
    va_list args;
    va_start(args, format);
    const char *message = arena_vprintf(py->arena, format, args);
    va_end(args);
    py_raise_diag(py, py_exception_class(py, class),
                  (Diag){DIAG_BAD_INPUT, codes[class], py_here(py), .message = message});
}

void py_fail_diag(Py *py, Diag diag)
{
    py->stop = (Stop){STOP_FAILURE, .diag = diag};
    py_rethrow(py);
}

void py_fail(Py *py, const char *code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *message = arena_vprintf(py->arena, format, args);
    va_end(args);
    py_fail_diag(py, (Diag){DIAG_BAD_INPUT, code, py_here(py), .message = message});
}

void py_spend(Py *py, int64_t operations)
{
    if ((py->fuel -= operations) < 0)
        py_fail(py, "limit",
                "the script runs more than %d operations, the limit; is this loop endless?",
                MAX_OPERATIONS);
    if (py->arena->reserved > (size_t)MAX_MEGABYTES << 20)
        py_fail(py, "limit", "the script's values take more than %d MiB, the limit", MAX_MEGABYTES);
}

const char *py_suggestion(Py *py, const char *word, Strings candidates)
{
    py_spend(py, candidates.count * (int64_t)strnlen(word, 100));
    return text_suggestion(py->arena, word, candidates);
}

void py_require_room(Py *py, int64_t items)
{
    if (items > MAX_ITEMS)
        py_fail(py, "limit", "a list or a string would have more than %d items, the limit",
                MAX_ITEMS);
}

void py_descend(Py *py)
{
    py_spend(py, 1);
    if (++py->cx.calls > MAX_CALL_DEPTH)
        py_fail(py, "limit", "calls or values are nested more than %d deep, the limit",
                MAX_CALL_DEPTH);
}

const ForeignType *py_foreign(const Py *py, Object object)
{
    static const ForeignType none = {.noun = "an object"};
    for (int i = 0; i < COUNT_OF(py->foreign) && is_foreign(object); i++)
        if (py->foreign[i] && py->foreign[i][object.kind - OBJECT_FOREIGN])
            return py->foreign[i][object.kind - OBJECT_FOREIGN];
    return &none;
}

bool py_stop_is(Py *py, PyException class)
{
    return py->stop.kind == STOP_EXCEPTION && is_exception(py, py->stop.object, class);
}

static Objects exception_args(Object exception)
{
    const Variable *args = py_scope_find(&exception.instance->attributes, "args");
    return args && args->value.kind == OBJECT_TUPLE ? args->value.items : (Objects){0};
}

bool py_has_exited(Py *py)
{
    if (!py_stop_is(py, PY_SYSTEM_EXIT))
        return false;
    const Objects args = exception_args(py->stop.object);
    return !args.count || args.items[0].kind == OBJECT_NONE || unknown_of(args.items[0]) ||
           (is_python_integer(args.items[0]) && !args.items[0].integer);
}

void py_finish(Py *py)
{
    if (py->open_finalizers)
        py_fail(py, "unsupported",
                "a generator is left suspended within 'with' or before a 'finally', which Python "
                "would run at a time of its choosing");
}

Diag py_unknown_diag(Py *py, const Unknown *unknown, Span where, const char *subject)
{
    if (unknown->failure)
        return *unknown->failure;
    Text message = {.arena = py->arena};
    text_printf(&message, "%s depends on %s", subject, unknown->what);
    if (unknown->origin.source)
        text_printf(&message, " (%s)", span_place(py->arena, unknown->origin, where.source));
    text_add(&message, ", which tirsched cannot know");
    if (unknown->variable)
        text_printf(&message, "; give a value with -D %s=VALUE", unknown->variable);
    else
        text_add(&message, "; assign it to a top-level name, and set that with -D");
    return (Diag){DIAG_BAD_INPUT, "unknown-value", where.source ? where : unknown->origin,
                  .message = text_string(&message)};
}

Diag py_stop_diag(Py *py, const char *subject)
{
    const Stop stop = py->stop;
    if (stop.kind == STOP_FAILURE)
        return stop.diag;
    if (unknown_of(stop.object))
        return py_unknown_diag(py, unknown_of(stop.object), stop.diag.span, subject);
    if (stop.object.instance->diag)
        return *stop.object.instance->diag;
    const Objects args = exception_args(stop.object);
    const Object first = args.count ? args.items[0] : PY_NONE;
    Text message = {.arena = py->arena};
    text_printf(&message, "the script raises %s", stop.object.instance->class->name);
    if (first.kind == OBJECT_STRING)
        text_printf(&message, ": %.*s", (int)strcspn(first.string, "\n"), first.string);
    else if (first.kind == OBJECT_INT)
        text_printf(&message, ": %lld", (long long)first.integer);
    return (Diag){DIAG_BAD_INPUT, "exception", stop.diag.span, .message = text_string(&message)};
}
