/* The built-in functions that need C. The others are in library/builtins.py. */
#include "ir/base/utf8.h"
#include "parser/eval/internal.h"

static Object call_len(Py *py, const Call *call)
{
    return py_int(py_length(py, call->arg[0]));
}

static Object call_abs(Py *py, const Call *call)
{
    return py_unary(py, PY_ABS, call->arg[0]);
}

static Object call_repr(Py *py, const Call *call)
{
    return py_string(py_repr(py, call->arg[0]));
}

static Object call_format(Py *py, const Call *call)
{
    return py_string(
        py_format(py, call->arg[0], call->count > 1 ? py_as_string(py, call->arg[1]) : ""));
}

static Object text_step(Py *py, const void *object)
{
    return py_string(py_text(py, *(const Object *)object));
}

/* It prints nothing, but a __str__ runs. */
static Object call_print(Py *py, const Call *call)
{
    EACH (i, call->rest)
        if (call->rest.items[i].kind == OBJECT_INSTANCE && call->rest.items[i].instance->class->def)
            py_attempt(py, text_step, &call->rest.items[i], (Objects){0});
    return PY_NONE;
}

static Object call_extreme(Py *py, const Call *call)
{
    const PyOp op = (PyOp)call->variant;
    if (!call->rest.count)
        py_raise(py, PY_TYPE_ERROR, "%s needs a value", call->name);
    const bool has_key = py_known(py, call->arg[0]).kind != OBJECT_NONE;
    Object values =
        call->rest.count == 1 ? py_known(py, call->rest.items[0]) : py_tuple_of(py, call->rest);
    if (values.kind == OBJECT_SET)
        values = py_tuple(collect_unordered(py, values));
    if (has_key && call->rest.items[0].kind == OBJECT_SET && call->rest.count == 1 &&
        values.items.count > 1)
        py_not_followed(py, "the order of a set");
    const Object iterator = py_iterate(py, values);
    Object best = call->arg[1], best_key = {.kind = OBJECT_UNBOUND}, item;
    for (Next next; (next = py_next(py, iterator, &item)) != NEXT_DONE;) {
        if (next == NEXT_UNKNOWN)
            py_give_up(py, py_holding(py, item.unknown, OBJECTS(best)).unknown);
        py_spend(py, 1);
        const Object key = has_key ? py_call_with(py, call->arg[0], OBJECTS(item)) : item;
        const bool is_first = best_key.kind == OBJECT_UNBOUND;
        if (!is_first && !has_key && (builds_ir(py, best) || builds_ir(py, item))) {
            best = py_binary(py, op, best, item);
            continue;
        }
        const Object wins =
            is_first ? py_bool(true) : py_binary(py, op == PY_MIN ? PY_LT : PY_GT, key, best_key);
        if (unknown_of(wins))
            py_give_up(py, py_holding(py, unknown_of(wins), OBJECTS(best, item)).unknown);
        if (py_truth(py, wins))
            best = item, best_key = key;
    }
    if (best_key.kind == OBJECT_UNBOUND && call->count < 2)
        py_raise(py, PY_VALUE_ERROR, "%s is given no values", call->name);
    return best;
}

static Object call_iter(Py *py, const Call *call)
{
    if (call->count > 1)
        py_not_followed(py, "iter() with a sentinel");
    const Object iterator = py_iterate(py, call->arg[0]);
    return iterator.kind == OBJECT_ITERATOR && iterator.iterator->kind == OVER_INSTANCE
               ? iterator.iterator->source
               : iterator;
}

static Object call_next(Py *py, const Call *call)
{
    Object iterator = py_known(py, call->arg[0]), item = PY_NONE;
    if (iterator.kind == OBJECT_INSTANCE &&
        find_member(iterator.instance->class, "__next__", &item))
        iterator = iterator_of_instance(py, iterator);
    if (iterator.kind != OBJECT_ITERATOR)
        py_raise_expected(py, iterator, "an iterator");
    if (py_next(py, iterator, &item) != NEXT_DONE)
        return item;
    if (call->count < 2)
        raise_stop_iteration(py, iterator.iterator->activation.result);
    return call->arg[1];
}

static bool is_of_class(Py *py, Object object, Object class, bool object_is_class)
{
    bool is = false;
    if (py_known(py, class).kind == OBJECT_TUPLE) {
        py_descend(py);
        EACH (i, class.items)
            is = is || is_of_class(py, object, class.items.items[i], object_is_class);
        py->cx.calls--;
        return is;
    }
    if (is_foreign(class) && !(py_foreign(py, class)->is_instance && !object_is_class &&
                               py_foreign(py, class)->is_instance(class, object, &is)))
        py_not_followed(py, "a test of this class");
    if (is_foreign(class))
        return is;
    if (class.kind == OBJECT_FUNCTION && class.function->closure->module &&
        class.function->closure->module->is_library)
        py_not_followed(py, "a test of this class");
    if (class.kind != OBJECT_CLASS || (object_is_class && object.kind != OBJECT_CLASS))
        py_raise_expected(py, class.kind == OBJECT_CLASS ? object : class, "a class");
    const bool has_class =
        object.kind <= OBJECT_SLICE || (object.kind >= OBJECT_LIST && object.kind <= OBJECT_CLASS &&
                                        object.kind != OBJECT_ITERATOR);
    if (!has_class)
        return class.class == builtin_class(py, OBJECT_INSTANCE);
    return is_subclass(object_is_class ? object.class : class_of(py, object), class.class);
}

static Object call_isinstance(Py *py, const Call *call)
{
    return py_bool(is_of_class(py, py_known(py, call->arg[0]), call->arg[1], call->variant));
}

static Object call_callable(Py *py, const Call *call)
{
    const Object object = py_known(py, call->arg[0]);
    Object method;
    return py_bool(object.kind == OBJECT_NATIVE || object.kind == OBJECT_METHOD ||
                   object.kind == OBJECT_FUNCTION || object.kind == OBJECT_CLASS ||
                   py_foreign(py, object)->call ||
                   (object.kind == OBJECT_INSTANCE &&
                    find_member(object.instance->class, "__call__", &method)));
}

static Object call_getattr(Py *py, const Call *call)
{
    return py_attribute(py, call->arg[0], py_as_string(py, call->arg[1]));
}

static Object call_setattr(Py *py, const Call *call)
{
    if (unknown_of(call->arg[1]))
        return call_unknown(
            py,
            py_holding(py, unknown_of(call->arg[1]), OBJECTS(call->arg[0], call->arg[2])).unknown,
            &(Args){0});
    set_attribute(py, call->arg[0], py_as_string(py, call->arg[1]),
                  call->variant ? (Object){.kind = OBJECT_UNBOUND} : call->arg[2]);
    return PY_NONE;
}

static Object call_super(Py *py, const Call *call)
{
    Object pair[] = {call->arg[0], call->arg[1]};
    const PyScope *scope = py->cx.scope;
    if (!call->count && scope->kind == NAMES_OF_FUNCTION && scope->function &&
        scope->function->owner && scope->function->def->items.count) {
        pair[0] = class_object(scope->function->owner);
        pair[1] = scope->variables.items[0].value;
    }
    if (py_known(py, pair[0]).kind != OBJECT_CLASS ||
        (py_known(py, pair[1]).kind != OBJECT_INSTANCE && pair[1].kind != OBJECT_CLASS))
        py_raise(py, PY_RUNTIME_ERROR, "super() must stand in a method");
    return (Object){OBJECT_SUPER, .items = py_tuple_of(py, (Objects){pair, 2, 0}).items};
}

static Object call_ord(Py *py, const Call *call)
{
    const char *text = py_as_string(py, call->arg[0]);
    uint32_t code = (unsigned char)*text;
    if (string_length(text) != 1)
        py_raise_expected(py, call->arg[0], "one character");
    utf8_decode(text, &code);
    return py_int(code);
}

static Object call_chr(Py *py, const Call *call)
{
    const int64_t code = py_as_int(py, call->arg[0]);
    if (code < 1 || code >= 0xd800)
        py_not_followed(py, "a string with this character");
    char *text = NEW_ARRAY(py->arena, char, 5);
    utf8_encode(text, (uint32_t)code);
    return py_string(text);
}

/* exec() and its like reach every name. */
static Object reach_names(Py *py, const Call *call)
{
    const Unknown *cause =
        py_unknown_new(py, arena_printf(py->arena, "what %s() reaches", call->name));
    if (py->cx.is_strict)
        py_give_up(py, cause);
    if (call->variant && call->rest.count)
        return py_holding(py, cause, call->rest);
    if (call->variant && py->cx.scope->kind != NAMES_OF_MODULE)
        return py_holding(py, cause, scope_values(py, py->cx.scope));
    Objects reached = scope_values(py, py->cx.scope);
    PUSH_ALL(py->arena, reached, call->rest);
    PUSH(py->arena, reached, (Object){OBJECT_MODULE, .module = py->cx.scope->module});
    const Object result = py_holding(py, cause, reached);
    return *call->name == 'e' ? call_unknown(py, result.unknown, &(Args){0}) : result;
}

const Native builtin_functions[] = {
    {"len", call_len, "object", 0},
    {"print", call_print, "* =", 0},
    {"min", call_extreme, "| * key default", PY_MIN},
    {"max", call_extreme, "| * key default", PY_MAX},
    {"abs", call_abs, "x", 0},
    {"round", call_round, "number | ndigits", 0},
    {"repr", call_repr, "object", 0},
    {"format", call_format, "value | spec", 0},
    {"iter", call_iter, "object | sentinel", 0},
    {"next", call_next, "iterator | default", 0},
    {"isinstance", call_isinstance, "object class", false},
    {"issubclass", call_isinstance, "object class", true},
    {"callable", call_callable, "object", 0},
    {"setattr", call_setattr, "object name value", false},
    {"delattr", call_setattr, "object name", true},
    {"super", call_super, "| class self", 0},
    {"ord", call_ord, "character", 0},
    {"chr", call_chr, "code", 0},
    {"exec", reach_names, "* =", false},
    {"eval", reach_names, "* =", false},
    {"globals", reach_names, "", false},
    {"locals", reach_names, "", true},
    {"vars", reach_names, "*", true},
    {0},
};

static Object list_unordered(Py *py, const Call *call)
{
    return call->arg[0].kind == OBJECT_SET ? py_list(py, collect_unordered(py, call->arg[0]))
                                           : call->arg[0];
}

static Object members_of(Py *py, const Call *call)
{
    if (py_known(py, call->arg[0]).kind != OBJECT_CLASS && call->arg[0].kind != OBJECT_INSTANCE)
        py_not_followed(py, "the members of this object");
    const PyScope *scope = call->arg[0].kind == OBJECT_CLASS ? &call->arg[0].class->members
                                                             : &call->arg[0].instance->attributes;
    const Object dict = py_dict(py, OBJECT_DICT);
    EACH (i, scope->variables)
        if (scope->variables.items[i].value.kind != OBJECT_UNBOUND)
            py_dict_set(py, dict.dict, py_string(scope->variables.items[i].name),
                        scope->variables.items[i].value);
    return dict;
}

static Object call_unfollowed(Py *py, const Call *call)
{
    const Args args = {.positional = call->rest};
    return call_unknown(py, py_unknown_new(py, py_as_string(py, call->arg[0])), &args);
}

/* What only library/ sees. */
const Native library_functions[] = {
    {"_attribute", call_getattr, "object name", 0}, {"_members", members_of, "object", 0},
    {"_real", call_real_function, "name x", 0},     {"_unordered", list_unordered, "items", 0},
    {"_unfollowed", call_unfollowed, "what *", 0},  {0},
};
