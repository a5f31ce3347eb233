/* Values from the outside world, and what unknown code may do to ours.
 *
 * An object that unknown code gets hold of escapes: a list becomes unknown for good, and a function
 * is run under a doubt, to see what it would change. An unknown holds the objects that it may be or
 * contain, and they escape when it is called or assigned into. */
#include "parser/eval/internal.h"

Unknown *py_unknown_new(Py *py, const char *what)
{
    return arena_copy(py->arena, &(Unknown){py_here(py), .what = what}, sizeof(Unknown));
}

static Unknown *derive(Py *py, const Unknown *unknown)
{
    Unknown *derived = arena_copy(py->arena, unknown, sizeof *unknown);
    if (derived->path)
        derived->origin = py_here(py);
    derived->path = NULL;
    derived->literal = NULL;

    return derived;
}

/* Packages that change none of the Python containers that they are given. */
static bool only_reads(const char *path)
{
    static const char *const packages[] = {
        "IPython", "argparse", "json",      "logging", "matplotlib", "numpy",  "open",     "os",
        "pandas",  "pathlib",  "pprint",    "scipy",   "subprocess", "sys",    "tempfile", "time",
        "torch",   "tqdm",     "traceback", "tvm",     "tvm_ffi",    "typing", "warnings"};
    const size_t length = strcspn(path, ".");
    for (int i = 0; i < COUNT_OF(packages); i++)
        if (strlen(packages[i]) == length && starts_with(path, packages[i]))
            return true;
    return false;
}

Unknown *named_unknown(Py *py, const char *path)
{
    Unknown *unknown = py_unknown_new(py, path);
    unknown->path = path;
    unknown->only_reads = only_reads(path);
    return unknown;
}

Object py_outside(Py *py, const char *path)
{
    Unknown *unknown = named_unknown(py, path);
    Object value = py_unknown(unknown);
    if (!py->outside || !py->outside(py, path, &value))
        may_raise(py, unknown);

    return value;
}

void py_give_up(Py *py, const Unknown *unknown)
{
    if (py->cx.is_strict)
        py_fail_diag(py, py_unknown_diag(py, unknown, py_here(py), "this kernel"));
    py->stop = (Stop){STOP_UNKNOWN, py_unknown(unknown), {.span = py_here(py)}};
    py_rethrow(py);
}

void py_not_followed(Py *py, const char *what)
{
    py_give_up(py, py_unknown_new(py, what));
}

Object py_known(Py *py, Object object)
{
    if (unknown_of(object))
        py_give_up(py, unknown_of(object));
    return object;
}

bool can_change(const Py *py, Object object)
{
    switch (object.kind) {
    case OBJECT_TUPLE:
        EACH (i, object.items)
            if (object.items.items[i].kind >= OBJECT_TUPLE)
                return true;
        return false;
    case OBJECT_METHOD:
    case OBJECT_SUPER:
    case OBJECT_VIEW:
        return true;
    case OBJECT_UNKNOWN:
        return object.unknown->holds.count;
    case OBJECT_CLASS:
        return object.class->def;
    case OBJECT_MODULE:
        return !object.module->is_library;
    default:
        return is_foreign(object) ? py_foreign(py, object)->escape != NULL
                                  : object.kind >= OBJECT_LIST;
    }
}

Object py_holding(Py *py, const Unknown *unknown, Objects objects)
{
    Unknown *result = unknown->path || unknown->literal ? derive(py, unknown) : NULL;
    Objects holds = {0};
    EACH (i, objects)
        if (can_change(py, objects.items[i]) && unknown_of(objects.items[i]) != unknown)
            PUSH(py->arena, holds, objects.items[i]);
    if (holds.count) {
        if (unknown->holds.count)
            PUSH(py->arena, holds, py_unknown(unknown));
        result = result ? result : derive(py, unknown);
        result->holds = holds;
    }
    return py_unknown(result ? result : unknown);
}

Object py_merge(Py *py, Object a, Object b, const Unknown *cause)
{
    if (py_same(a, b))
        return a;
    if (a.kind == OBJECT_UNKNOWN && !a.unknown->path && !can_change(py, b))
        return a;
    return py_holding(py, cause, OBJECTS(a, b));
}

void note_change(Py *py, const Heap *heap)
{
    py->oldest_change = (uint32_t)int_min(py->oldest_change, heap->born);
}

Objects scope_values(Py *py, const PyScope *scope)
{
    Objects values = {0};
    EACH (i, scope->variables)
        PUSH(py->arena, values, scope->variables.items[i].value);
    return values;
}

static Objects contents(Py *py, Object object)
{
    switch (object.kind) {
    case OBJECT_LIST:
        return object.list->items;
    case OBJECT_DICT:
    case OBJECT_SET:
        return object.dict->pairs;
    case OBJECT_ITERATOR:
        return object.iterator->source.kind == OBJECT_LIST
                   ? object.iterator->source.list->items
                   : (Objects){&object.iterator->source, 1, 0};
    default: {
        Objects values = scope_values(py, &object.instance->attributes);
        PUSH(py->arena, values, object.instance->base);
        PUSH(py->arena, values, class_object(object.instance->class));
        return values;
    }
    }
}

void make_unknown(Py *py, Object object, const Unknown *cause)
{
    if (object.heap->unknown)
        return;
    const Objects held = contents(py, object);
    py_spend(py, held.count);
    Unknown *unknown = derive(py, py_holding(py, cause, held).unknown);
    unknown->only_reads = false;
    object.heap->unknown = unknown;
    note_change(py, object.heap);
}

void absorb(Py *py, Object object, const Unknown *cause, Objects more)
{
    make_unknown(py, object, cause);
    object.heap->unknown = py_holding(py, object.heap->unknown, more).unknown;
}

bool py_may_change(Py *py, Object object)
{
    if (object.heap->born < py->doubt.serial)
        make_unknown(py, object, py->doubt.cause);
    return !object.heap->unknown;
}

typedef struct {
    const Unknown *cause;
    bool is_used;    /* called, not just passed on: so the methods of what it holds may run */
    bool only_reads; /* so only functions run, and iterators advance */
    Objects waiting; /* which may form chains of any length */
    Objects called;  /* the parts of methods, which even a reader may change */
    uint32_t visit;
    Map seen;
} Escape;

static void escape_all(Py *py, Escape *e, Objects objects)
{
    py_spend(py, objects.count);
    EACH (i, objects)
        if (can_change(py, objects.items[i]))
            PUSH(py->arena, e->waiting, objects.items[i]);
}

static void escape_held(Py *py, Escape *e, const Unknown *unknown)
{
    if (unknown->visit != e->visit)
        escape_all(py, e, unknown->holds);
    ((Unknown *)unknown)->visit = e->visit;
}

static Flow drain(Py *py, const void *generator)
{
    Object item;
    if (generator_next(py, (PyIterator *)generator, &item) != NEXT_DONE)
        py_escape(py, item, py->doubt.cause);
    return FLOW_NEXT;
}

static void escape_object(Py *py, Escape *e, Object object)
{
    if (map_get(&e->seen, object.heap))
        return;
    map_put(py->arena, &e->seen, object.heap, object.heap);
    if (object.kind == OBJECT_FUNCTION) {
        speculate_call(py, object.function, e->cause);
    } else if (object.kind == OBJECT_CLASS) {
        for (int i = 0; e->is_used && i < object.class->mro.count; i++)
            if (object.class->mro.items[i]->def)
                escape_all(py, e, scope_values(py, &object.class->mro.items[i]->members));
    } else if (object.kind == OBJECT_MODULE) {
        if (!e->only_reads && !object.module->is_library)
            escape_scope(py, &object.module->names, e->cause);
    } else if (object.kind == OBJECT_ITERATOR && object.iterator->kind == OVER_CODE &&
               !object.heap->unknown) {
        speculate(py, e->cause, ONCE, drain, object.iterator);
    } else if (e->only_reads && object.kind != OBJECT_ITERATOR && !object.heap->unknown) {
        escape_all(py, e, contents(py, object));
    } else {
        make_unknown(py, object, e->cause);
        escape_held(py, e, object.heap->unknown);
    }
}

static void escape_one(Py *py, Escape *e, Object object)
{
    if (is_foreign(object))
        py_foreign(py, object)->escape(py, object, e->cause);
    else if (object.kind == OBJECT_UNKNOWN)
        escape_held(py, e, object.unknown);
    else if (object.kind == OBJECT_METHOD && e->only_reads)
        PUSH(py->arena, e->called, object);
    else if (object.kind < OBJECT_LIST)
        escape_all(py, e, object.items);
    else
        escape_object(py, e, object);
}

static void escape(Py *py, Escape e, Objects objects)
{
    e.visit = ++py->last_visit;
    escape_all(py, &e, objects);
    for (int i = 0; i < e.waiting.count; i++)
        escape_one(py, &e, e.waiting.items[i]);
    if (e.called.count)
        escape(py, (Escape){e.cause, .is_used = e.is_used}, e.called);
}

static const Unknown *escape_cause(Py *py, const Unknown *unknown)
{
    if (!unknown->holds.count && !unknown->path)
        return unknown;
    Unknown *cause = derive(py, unknown);
    cause->holds = (Objects){0};
    return cause;
}

void py_escape(Py *py, Object object, const Unknown *cause)
{
    if (can_change(py, object))
        escape(py, (Escape){escape_cause(py, cause), .is_used = object.kind == OBJECT_CLASS},
               OBJECTS(object));
}

/* What it imported from outside keeps its meaning. */
void escape_scope(Py *py, PyScope *scope, const Unknown *cause)
{
    const Objects values = scope_values(py, scope);
    EACH (i, values) {
        const Object value = values.items[i];
        if (value.kind != OBJECT_UNKNOWN && value.kind != OBJECT_UNBOUND)
            py_forget(py, scope, scope->variables.items[i].name, cause);
    }
    if (scope->module)
        scope->module->wildcard = cause;
    EACH (i, values)
        if (values.items[i].kind != OBJECT_FUNCTION && values.items[i].kind != OBJECT_CLASS)
            py_escape(py, values.items[i], cause);
}

Object use_unknown(Py *py, const Unknown *unknown, Objects others)
{
    py->unknown_uses++;
    may_raise(py, unknown);
    return py_holding(py, unknown, others);
}

Object unknown_attribute(Py *py, const Unknown *unknown, const char *name)
{
    if (!unknown->path)
        return use_unknown(py, unknown, (Objects){0});
    return py_outside(py, arena_printf(py->arena, "%s.%s", unknown->path, name));
}

static void release(Py *py, const Unknown *unknown)
{
    if (unknown->holds.count)
        escape(py, (Escape){escape_cause(py, unknown), .is_used = true}, unknown->holds);
}

bool can_run(Object object)
{
    return object.kind == OBJECT_ITERATOR || object.kind == OBJECT_FUNCTION ||
           object.kind == OBJECT_METHOD;
}

void run_unknown(Py *py, Object operand, bool may_call)
{
    const Unknown *unknown = unknown_of(operand);
    if (!unknown || !unknown->holds.count)
        return;
    Escape held = {.visit = ++py->last_visit};
    Objects running = {0};
    Object method;
    escape_held(py, &held, unknown);
    for (int i = 0; i < held.waiting.count; i++) {
        const Object object = held.waiting.items[i];
        if (object.kind == OBJECT_UNKNOWN)
            escape_held(py, &held, object.unknown);
        else if (object.kind == OBJECT_ITERATOR || (may_call && can_run(object)) ||
                 (object.kind == OBJECT_INSTANCE &&
                  find_member(object.instance->class, "__iter__", &method)))
            PUSH(py->arena, running, object);
    }
    if (running.count)
        escape(py, (Escape){escape_cause(py, unknown), .is_used = true}, running);
}

Object call_unknown(Py *py, const Unknown *callee, const Args *args)
{
    if (py->cx.is_strict)
        py_give_up(py, callee);
    Objects given = args->positional;
    PUSH_ALL(py->arena, given, args->keywords);
    const bool shuffles = args->node && same_text(node_last_name(args->node), "shuffle");
    const Escape e = {escape_cause(py, callee),
                      .only_reads = callee->only_reads && !callee->holds.count && !shuffles};
    release(py, callee);
    escape(py, e, given);
    return use_unknown(py, callee, e.only_reads ? (Objects){0} : given);
}

void store_in_unknown(Py *py, const Unknown *owner, Object value)
{
    if (py->cx.is_strict)
        py_give_up(py, owner);
    release(py, owner);
    if (!owner->only_reads || value.kind == OBJECT_FUNCTION)
        py_escape(py, value, owner);
    use_unknown(py, owner, (Objects){0});
}
