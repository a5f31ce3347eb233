/* Reading and setting attributes: of instances and classes, with their descriptors, of modules, and
 * the methods of built-in values. */
#include "parser/eval/internal.h"

static bool find_from(const PyClass *class, int first, const char *name, Object *member)
{
    for (int i = first; i < class->mro.count; i++) {
        const Variable *variable = py_scope_find(&class->mro.items[i]->members, name);
        if (variable)
            return *member = variable->value, true;
    }
    return false;
}

bool find_member(const PyClass *class, const char *name, Object *member)
{
    return find_from(class, 0, name, member);
}

/* `self` is None if the member is asked of the class. */
static Object bind_member(Py *py, Object member, const char *name, Object self, PyClass *class)
{
    Object result;
    if (member.kind == OBJECT_FUNCTION ||
        (member.kind == OBJECT_NATIVE && starts_with(member.native->name, "__"))) {
        if (same_text(name, "__init_subclass__"))
            return py_bind(py, member, class_object(class));
        return self.kind == OBJECT_NONE || same_text(name, "__new__") ? member
                                                                      : py_bind(py, member, self);
    }
    if (member.kind == OBJECT_UNKNOWN && member.unknown->holds.count)
        return py_holding(py, member.unknown, OBJECTS(self));
    return call_special(py, member, "__get__", OBJECTS(self, class_object(class)), &result)
               ? result
               : member;
}

bool call_special(Py *py, Object self, const char *name, Objects args, Object *result)
{
    Object method;
    if (self.kind != OBJECT_INSTANCE || self.heap->unknown ||
        !find_member(self.instance->class, name, &method))
        return false;
    py_descend(py);
    *result = py_call_with(py, bind_member(py, method, name, self, self.instance->class), args);
    py->cx.calls--;
    return true;
}

static const Native *methods_of(int kind)
{
    static const Native none[] = {{0}};
    static const Native *const tables[OBJECT_FOREIGN] = {
        [OBJECT_BOOL] = int_methods,          [OBJECT_INT] = int_methods,
        [OBJECT_FLOAT] = float_methods,       [OBJECT_STRING] = string_methods,
        [OBJECT_TUPLE] = tuple_methods,       [OBJECT_LIST] = list_methods,
        [OBJECT_DICT] = dict_methods,         [OBJECT_SET] = set_methods,
        [OBJECT_ITERATOR] = generator_methods};
    return tables[kind] ? tables[kind] : none;
}

/* Whether Python's own value might have the attribute, which ours lacks. */
static bool may_have(int kind, const char *name)
{
    static const char *const others[OBJECT_FOREIGN] = {
        [OBJECT_NONE] = "",
        [OBJECT_TUPLE] = "",
        [OBJECT_LIST] = "",
        [OBJECT_INSTANCE] = "",
        [OBJECT_CLASS] = " mro ",
        [OBJECT_FUNCTION] = "",
        [OBJECT_DICT] = " fromkeys ",
        [OBJECT_INT] = (" as_integer_ratio bit_count conjugate denominator from_bytes imag "
                        "numerator real to_bytes "),
        [OBJECT_FLOAT] = " as_integer_ratio conjugate fromhex hex imag real ",
        [OBJECT_STRING] = (" casefold encode expandtabs format_map isascii isdecimal isidentifier "
                           "isnumeric isprintable istitle maketrans swapcase translate ")};
    static const char absent[] =
        " __annotations__ __call__ __copy__ __dataclass_fields__ __deepcopy__ "
        "__enter__ __getattr__ __getitem__ __iter__ __len__ __post_init__ __setstate__ __slots__ ";
    const char *words = others[kind == OBJECT_BOOL ? OBJECT_INT : kind];
    const bool is_own = kind == OBJECT_INSTANCE || kind == OBJECT_CLASS;
    if (starts_with(name, "__"))
        return !is_own || !lists_word(absent, name);
    return !words || lists_word(words, name);
}

static bool builtin_attribute(Py *py, Object owner, const char *name, Object *value)
{
    const Native *method = native_find(methods_of(owner.kind), name);
    const int part =
        strings_find(LIST_LITERAL(Strings, const char *, "start", "stop", "step"), name);
    if (method)
        *value = py_bind(py, py_native(method), owner);
    else if (part >= 0 && (owner.kind == OBJECT_RANGE || owner.kind == OBJECT_SLICE))
        *value = owner.items.items[part];
    else
        return false;
    return true;
}

static bool is_data_descriptor(Object member)
{
    Object ignored;
    return member.kind == OBJECT_INSTANCE &&
           find_member(member.instance->class, "__set__", &ignored);
}

static bool instance_attribute(Py *py, Object owner, const char *name, Object *value)
{
    PyInstance *self = owner.instance;
    const Variable *own = py_scope_find(&self->attributes, name);
    const bool is_member = find_member(self->class, name, value);
    if (is_member && (!own || is_data_descriptor(*value)))
        *value = bind_member(py, *value, name, owner, self->class);
    else if (own)
        *value = own->value;
    else if (same_text(name, "__class__"))
        *value = class_object(self->class);
    else if (self->base.kind != OBJECT_UNBOUND && builtin_attribute(py, self->base, name, value))
        return true;
    else if (is_exception(py, owner, PY_BASE_EXCEPTION) &&
             (self->diag || same_text(name, "code") || same_text(name, "value")))
        *value = py_unknown(py_unknown_new(py, "the details of an exception"));
    else
        return call_special(py, owner, "__getattr__", OBJECTS(py_string(name)), value);
    return true;
}

/* list.append(x, 1) and its like are not followed, since the method trusts its first argument. */
static bool class_attribute(Py *py, PyClass *class, const char *name, Object *value)
{
    const Native *method = class->kind == OBJECT_STRING ? native_find(string_methods, name) : NULL;
    if (same_text(name, "__name__") && !py_scope_find(&class->members, name))
        *value = py_string(class->name);
    else if (find_member(class, name, value))
        *value = bind_member(py, *value, name, PY_NONE, class);
    else if (method)
        *value = py_native(method);
    else if (class->kind != OBJECT_INSTANCE &&
             (native_find(methods_of(class->kind), name) || may_have(class->kind, name)))
        *value =
            py_unknown(py_unknown_new(py, arena_printf(py->arena, "%s.%s", class->name, name)));
    else
        return false;
    return true;
}

static bool super_attribute(Py *py, Objects pair, const char *name, Object *value)
{
    const Object self = pair.items[1];
    PyClass *class = self.kind == OBJECT_CLASS ? self.class : self.instance->class;
    int first = 0;
    while (first < class->mro.count && class->mro.items[first] != pair.items[0].class)
        first++;
    if (find_from(class, first + 1, name, value))
        return *value =
                   bind_member(py, *value, name, self.kind == OBJECT_CLASS ? PY_NONE : self, class),
               true;
    return self.kind == OBJECT_INSTANCE && self.instance->base.kind != OBJECT_UNBOUND &&
           builtin_attribute(py, self.instance->base, name, value);
}

static bool module_attribute(Py *py, PyModule *module, const char *name, Object *value)
{
    const Variable *variable = py_scope_find(&module->names, name);
    if (variable)
        *value = variable->value;
    else if (module->is_library || module->is_namespace)
        *value = py_outside(py, arena_printf(py->arena, "%s.%s", module->name, name));
    else if (module->wildcard)
        *value = unknown_attribute(py, module->wildcard, name);
    return variable || module->is_library || module->is_namespace || module->wildcard;
}

static bool function_attribute(const PyFunction *function, const char *name, Object *value)
{
    const Variable *variable =
        function->attributes ? py_scope_find(function->attributes, name) : NULL;
    *value = variable ? variable->value : py_string(function->def->text);
    return variable || same_text(name, "__name__");
}

Object py_attribute(Py *py, Object owner, const char *name)
{
    if (is_foreign(owner) && py_foreign(py, owner)->attribute)
        return py_foreign(py, owner)->attribute(py, owner, name);
    if (unknown_of(owner))
        return unknown_attribute(py, unknown_of(owner), name);
    Object value;
    const int kind = owner.kind;
    if (kind == OBJECT_INSTANCE ? instance_attribute(py, owner, name, &value)
        : kind == OBJECT_CLASS  ? class_attribute(py, owner.class, name, &value)
        : kind == OBJECT_SUPER  ? super_attribute(py, owner.items, name, &value)
        : kind == OBJECT_MODULE ? module_attribute(py, owner.module, name, &value)
        : kind == OBJECT_FUNCTION
            ? function_attribute(owner.function, name, &value)
            : !is_foreign(owner) && builtin_attribute(py, owner, name, &value))
        return value;
    const int own_kind = kind == OBJECT_INSTANCE ? owner.instance->class->kind
                         : kind == OBJECT_MODULE ? OBJECT_INSTANCE
                                                 : kind;
    if (!is_foreign(owner) && !may_have(own_kind, name))
        py_raise(py, PY_ATTRIBUTE_ERROR, "%s has no attribute '%s'", py_noun(py, owner), name);
    return py_holding(py,
                      py_unknown_new(py, arena_printf(py->arena, "the attribute '%s' of %s", name,
                                                      py_noun(py, owner))),
                      OBJECTS(owner));
}

void set_own_attribute(Py *py, Object owner, const char *name, Object value)
{
    if (unknown_of(owner)) {
        store_in_unknown(py, unknown_of(owner), value);
        return;
    }
    if (owner.kind == OBJECT_FUNCTION && !owner.function->attributes) {
        owner.function->attributes = py_scope_new(py, NAMES_OF_MODULE, NULL);
        owner.function->attributes->heap = owner.function->heap;
    }
    PyScope *scope = owner.kind == OBJECT_FUNCTION                    ? owner.function->attributes
                     : owner.kind == OBJECT_INSTANCE                  ? &owner.instance->attributes
                     : owner.kind == OBJECT_MODULE                    ? &owner.module->names
                     : owner.kind == OBJECT_CLASS && owner.class->def ? &owner.class->members
                                                                      : NULL;
    if (is_foreign(owner) || same_text(name, "__class__") || same_text(name, "__dict__"))
        py_fail(py, "unsupported", "setting '%s' of %s is not supported", name, py_noun(py, owner));
    if (!scope || (value.kind == OBJECT_UNBOUND && !py_scope_find(scope, name)))
        py_raise(py, PY_ATTRIBUTE_ERROR, "%s has no attribute '%s' to change", py_noun(py, owner),
                 name);
    store_attribute(py, scope, name, value);
}

void set_attribute(Py *py, Object owner, const char *name, Object value)
{
    Object member, ignored;
    if (owner.kind == OBJECT_INSTANCE && !unknown_of(owner) && value.kind != OBJECT_UNBOUND) {
        if (find_member(owner.instance->class, "__setattr__", &member) &&
            member.kind != OBJECT_NATIVE) {
            call_special(py, owner, "__setattr__", OBJECTS(py_string(name), value), &ignored);
            return;
        }
        if (find_member(owner.instance->class, name, &member) &&
            call_special(py, member, "__set__", OBJECTS(owner, value), &ignored))
            return;
    }
    set_own_attribute(py, owner, name, value);
}
