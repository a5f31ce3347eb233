/* Classes, the built-in ones too, and the making of their instances. */
#include "parser/eval/internal.h"

static Object construct_bool(Py *py, const Call *call)
{
    return py_bool(py_truth(py, call->arg[0]));
}

static Object construct_string(Py *py, const Call *call)
{
    return py_string(call->count ? py_text(py, call->arg[0]) : "");
}

static Object construct_sequence(Py *py, const Call *call)
{
    const Objects items = call->count ? py_collect(py, call->arg[0]) : (Objects){0};
    return call->variant == OBJECT_LIST ? py_list(py, items) : py_tuple(items);
}

static Object construct_stretch(Py *py, const Call *call)
{
    const bool is_range = call->variant == OBJECT_RANGE;
    Object parts[] = {call->count > 1 ? call->arg[0]
                      : is_range      ? py_int(0)
                                      : PY_NONE,
                      call->arg[call->count > 1],
                      call->count > 2 || !is_range ? call->arg[2] : py_int(1)};
    for (int i = 0; is_range && i < COUNT_OF(parts); i++)
        parts[i] = py_int(py_as_int(py, parts[i]));
    if (is_range && !parts[2].integer)
        py_raise(py, PY_VALUE_ERROR, "the step of a range cannot be 0");
    return (Object){call->variant,
                    .items = py_tuple_of(py, (Objects){parts, COUNT_OF(parts), 0}).items};
}

static Object construct_type(Py *py, const Call *call)
{
    if (call->count > 1)
        py_not_followed(py, "a class that type() makes");
    return class_object(class_of(py, call->arg[0]));
}

/* By the kind of their instances. */
static const Native types[OBJECT_FOREIGN] = {
    [OBJECT_NONE] = {.name = "NoneType"},
    [OBJECT_BOOL] = {"bool", construct_bool, "| x", 0},
    [OBJECT_INT] = {"int", construct_int, "| x base", 0},
    [OBJECT_FLOAT] = {"float", construct_float, "| x", 0},
    [OBJECT_STRING] = {"str", construct_string, "| object", 0},
    [OBJECT_TUPLE] = {"tuple", construct_sequence, "| items", OBJECT_TUPLE},
    [OBJECT_LIST] = {"list", construct_sequence, "| items", OBJECT_LIST},
    [OBJECT_RANGE] = {"range", construct_stretch, "start | stop step", OBJECT_RANGE},
    [OBJECT_SLICE] = {"slice", construct_stretch, "start | stop step", OBJECT_SLICE},
    [OBJECT_DICT] = {"dict", construct_dict, "| <items> =", 0},
    [OBJECT_SET] = {"set", construct_set, "| items", 0},
    [OBJECT_CLASS] = {"type", construct_type, "object | bases members", 0},
    [OBJECT_FUNCTION] = {.name = "function"},
    [OBJECT_INSTANCE] = {.name = "object"},
};

static const struct {
    const char *name;
    PyException base;
} exceptions[] = {
#define EXCEPTION(id, name, base, code) {#name, PY_##base},
#include "parser/eval/exceptions.def"
#undef EXCEPTION
};

Object instance_new(Py *py, PyClass *class)
{
    PyInstance *instance = NEW(py->arena, PyInstance);
    *instance = (PyInstance){{.heap = heap_new(py)}, class, .base.kind = OBJECT_UNBOUND};
    return (Object){OBJECT_INSTANCE, .instance = instance};
}

static bool is_mutable_kind(int kind)
{
    return kind == OBJECT_LIST || kind == OBJECT_DICT || kind == OBJECT_SET;
}

static Object construct_base(Py *py, int kind, Objects positional, Objects keywords)
{
    return py_known(
        py, py_call(py, py_native(&types[kind]), &(Args){positional, .keywords = keywords}));
}

static Object object_new(Py *py, const Call *call)
{
    if (py_known(py, call->arg[0]).kind != OBJECT_CLASS)
        py_raise_expected(py, call->arg[0], "a class");
    PyClass *class = call->arg[0].class;
    const Object self = instance_new(py, class);
    if (class->kind != OBJECT_INSTANCE)
        self.instance->base =
            construct_base(py, class->kind,
                           is_mutable_kind(class->kind) ? (Objects){0} : call->rest, (Objects){0});
    if (is_exception(py, self, PY_BASE_EXCEPTION))
        py_scope_set(py, &self.instance->attributes, "args", py_tuple_of(py, call->rest));
    return self;
}

static Object object_init(Py *py, const Call *call)
{
    const Object self = py_known(py, call->arg[0]);
    if (self.kind != OBJECT_INSTANCE)
        py_raise_expected(py, self, "an instance");
    const int kind = self.instance->class->kind;
    Object own_new;
    if (is_exception(py, self, PY_BASE_EXCEPTION) && !call->keywords.count)
        set_own_attribute(py, self, "args", py_tuple_of(py, call->rest));
    else if (is_mutable_kind(kind) && py_may_change(py, self))
        self.instance->base = construct_base(py, kind, call->rest, call->keywords);
    else if (kind == OBJECT_INSTANCE && (call->rest.count || call->keywords.count) &&
             find_member(self.instance->class, "__new__", &own_new) &&
             own_new.kind == OBJECT_NATIVE)
        py_raise(py, PY_TYPE_ERROR, "%s takes no such arguments", self.instance->class->name);
    return PY_NONE;
}

static Object object_setattr(Py *py, const Call *call)
{
    set_own_attribute(py, call->arg[0], py_as_string(py, call->arg[1]), call->arg[2]);
    return PY_NONE;
}

static Object do_nothing(Py *py, const Call *call)
{
    (void)py, (void)call;
    return PY_NONE;
}

static const Native object_methods[] = {
    {"__new__", object_new, "<class> * =", 0},
    {"__init__", object_init, "<self> * =", 0},
    {"__setattr__", object_setattr, "self name value", 0},
    {"__init_subclass__", do_nothing, "* =", 0},
};

PyClass *py_class_new(Py *py, const char *name, PyClass *base)
{
    PyClass *class = NEW(py->arena, PyClass);
    *class = (PyClass){.name = name, .kind = base ? base->kind : OBJECT_INSTANCE};
    PUSH(py->arena, class->mro, class);
    if (base)
        PUSH_ALL(py->arena, class->mro, base->mro);
    return class;
}

static PyClass **class_slot(Py *py, int position)
{
    if (!py->classes)
        py->classes = NEW_ARRAY(py->arena, PyClass *, OBJECT_FOREIGN + PY_EXCEPTION_COUNT);
    return &py->classes[position];
}

PyClass *builtin_class(Py *py, int kind)
{
    PyClass **slot = class_slot(py, kind);
    if (*slot)
        return *slot;
    PyClass *class =
        py_class_new(py, types[kind].name,
                     kind == OBJECT_INSTANCE
                         ? NULL
                         : builtin_class(py, kind == OBJECT_BOOL ? OBJECT_INT : OBJECT_INSTANCE));
    class->kind = kind;
    class->members.heap.born = UINT32_MAX; /* so that no doubt touches these */
    for (int i = 0; kind == OBJECT_INSTANCE && i < COUNT_OF(object_methods); i++)
        py_scope_set(py, &class->members, object_methods[i].name, py_native(&object_methods[i]));
    return *slot = class;
}

PyClass *py_exception_class(Py *py, PyException class)
{
    PyClass **slot = class_slot(py, OBJECT_FOREIGN + (int)class);
    if (!*slot)
        *slot = py_class_new(py, exceptions[class].name,
                             class ? py_exception_class(py, exceptions[class].base)
                                   : builtin_class(py, OBJECT_INSTANCE));
    return *slot;
}

bool find_class(Py *py, const char *name, Object *class)
{
    for (int kind = 0; kind < COUNT_OF(types); kind++)
        if ((types[kind].run || kind == OBJECT_INSTANCE) && same_text(types[kind].name, name))
            return *class = class_object(builtin_class(py, kind)), true;
    name = same_text(name, "IOError") ? "OSError" : name;
    for (int i = 0; i < COUNT_OF(exceptions); i++)
        if (same_text(exceptions[i].name, name))
            return *class = class_object(py_exception_class(py, (PyException)i)), true;
    return false;
}

PyClass *class_of(Py *py, Object object)
{
    if (py_known(py, object).kind == OBJECT_INSTANCE)
        return object.instance->class;
    if (is_foreign(object) || !types[object.kind].name)
        py_not_followed(py, arena_printf(py->arena, "the class of %s", py_noun(py, object)));
    return builtin_class(py, object.kind);
}

bool is_subclass(const PyClass *class, const PyClass *base)
{
    EACH (i, class->mro)
        if (class->mro.items[i] == base)
            return true;
    return false;
}

bool is_exception(Py *py, Object object, PyException class)
{
    return object.kind == OBJECT_INSTANCE &&
           is_subclass(object.instance->class, py_exception_class(py, class));
}

Object instantiate(Py *py, PyClass *class, const Args *args)
{
    if (!class->def && class->kind != OBJECT_INSTANCE) {
        if (!types[class->kind].run)
            py_raise(py, PY_TYPE_ERROR, "%s cannot be called", class->name);
        return py_call(py, py_native(&types[class->kind]), args);
    }
    Object method;
    if (find_member(class, "__del__", &method))
        py_fail(py, "unsupported",
                "__del__ runs when Python collects garbage, which tirsched does not follow");
    find_member(class, "__new__", &method);
    const Object self = py_call(py, py_bind(py, method, class_object(class)), args);
    if (self.kind != OBJECT_INSTANCE || !is_subclass(self.instance->class, class))
        return self;
    find_member(self.instance->class, "__init__", &method);
    const Object result = py_call(py, py_bind(py, method, self), args);
    if (unknown_of(result))
        py_escape(py, self, unknown_of(result));
    else if (result.kind != OBJECT_NONE)
        py_raise(py, PY_TYPE_ERROR, "__init__ must return None");
    return self;
}

/* C3: the next is the first head that stands in no tail. */
static void linearize(Py *py, PyClass *class, Objects bases)
{
    PyClass *lists = NEW_ARRAY(py->arena, PyClass, bases.count + 1);
    EACH (i, bases) {
        lists[i].mro = bases.items[i].class->mro;
        PUSH(py->arena, lists[bases.count].mro, bases.items[i].class);
    }
    for (bool is_left = true; is_left;) {
        PyClass *next = NULL;
        is_left = false;
        for (int i = 0; i <= bases.count && !next; i++) {
            is_left |= lists[i].mro.count > 0;
            next = lists[i].mro.count ? lists[i].mro.items[0] : NULL;
            for (int k = 0; next && k <= bases.count; k++)
                next = is_subclass(&lists[k], next) && lists[k].mro.items[0] != next ? NULL : next;
        }
        if (is_left && !next)
            py_raise(py, PY_TYPE_ERROR, "the bases of %s have no consistent order", class->name);
        for (int i = 0; next && i <= bases.count; i++)
            if (lists[i].mro.count && lists[i].mro.items[0] == next)
                lists[i].mro.items++, lists[i].mro.count--;
        py_spend(py, lists[0].mro.count * (int64_t)bases.count);
        if (next)
            PUSH(py->arena, class->mro, next);
    }
}

/* Returns what keeps us from following the class, or NULL. */
static const Unknown *inherit(Py *py, PyClass *class, const Args *args)
{
    Objects bases = args->positional;
    if (!bases.count)
        PUSH(py->arena, bases, class_object(builtin_class(py, OBJECT_INSTANCE)));
    EACH (i, bases) {
        const Object base = bases.items[i];
        if (unknown_of(base))
            return unknown_of(base);
        if (base.kind != OBJECT_CLASS || base.class->kind == OBJECT_CLASS)
            return py_unknown_new(py, "a class with such a base");
        class->kind = base.class->kind == OBJECT_INSTANCE ? class->kind : base.class->kind;
    }
    linearize(py, class, bases);
    return args->keywords.count ? py_unknown_new(py, "a class with a metaclass or options") : NULL;
}

static const Unknown *unfollowed_hook(Py *py, const PyClass *class)
{
    static const char *const hooks[] = {"__getattribute__", "__delattr__", "__set_name__",
                                        "__delete__"};

    for (int i = 0; i < COUNT_OF(hooks); i++)
        if (py_scope_find(&class->members, hooks[i]))
            return py_unknown_new(py, arena_printf(py->arena, "a class with %s", hooks[i]));
    return NULL;
}

void run_class(Py *py, const Node *node)
{
    const Objects decorators = eval_decorators(py, node);
    Args args = {0};
    const Unknown *unknown = py_eval_args(py, node, &args);
    PyClass *class = py_class_new(py, node->text, NULL);
    py->at = class->def = node;
    unknown = unknown ? unknown : inherit(py, class, &args);
    class->members = *py_scope_new(py, NAMES_OF_CLASS, closure_scope(py));
    class->members.class = class;
    PyScope *outer = py->cx.scope;
    py->cx.scope = &class->members;
    if (run_statement(py, node->c) != FLOW_NEXT)
        py_fail(py, "syntax", "this cannot stand in the body of a class");
    py->cx.scope = outer;
    py->at = node;
    unknown = unknown ? unknown : unfollowed_hook(py, class);
    Object object = class_object(class), hook;
    if (unknown)
        object = py_holding(py, unknown, OBJECTS(object));
    else if (find_member(class->mro.items[1], "__init_subclass__", &hook))
        py_call_with(py, hook, OBJECTS(object));
    store_name(py, node->text, decorate(py, decorators, object));
}
