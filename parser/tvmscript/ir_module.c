/* IRModules as Python sees them. Without `data`, the object is the class. Unknown code is trusted
 * not to change a module that it is given. */
#include "parser/tvmscript/reader.h"

static Object module_new(Py *py, Span extra)
{
    const IrModule module = {py_dict(py, OBJECT_DICT), extra};
    return (Object){OBJECT_IR_MODULE, .data = arena_copy(py->arena, &module, sizeof module)};
}

static Object functions_of(Object module)
{
    return ((const IrModule *)module.data)->functions;
}

static void store_function(Py *py, Object module, Object name, Object function)
{
    if (!module.data || (function.kind != OBJECT_KERNEL && function.kind != OBJECT_UNBOUND &&
                         !unknown_of(function)))
        py_raise_expected(py, function, "a PrimFunc");
    py_set_item(py, functions_of(module),
                unknown_of(name) ? name : py_string(py_as_string(py, name)), function);
}

static void store_all(Py *py, Object module, Object functions)
{
    const Objects pairs = as_pairs(
        reader_of(py),
        functions.kind == OBJECT_IR_MODULE && functions.data ? functions_of(functions) : functions);
    for (int i = 0; i < pairs.count; i += 2)
        store_function(py, module, pairs.items[i], pairs.items[i + 1]);
}

Object tvm_module(Py *py, Object functions)
{
    const Object module = module_new(py, functions.kind == OBJECT_IR_MODULE && functions.data
                                             ? ((const IrModule *)functions.data)->extra
                                             : (Span){0});
    if (functions.kind == OBJECT_KERNEL)
        store_function(py, module, py_string("main"), functions);
    else if (functions.kind != OBJECT_NONE)
        store_all(py, module, functions);
    return module;
}

static Object construct_module(Py *py, const Call *call)
{
    return tvm_module(py, call->arg[0]);
}

static Span first_extra(Py *py, const Node *class)
{
    EACH (i, class->c->items) {
        const Node *s = class->c->items.items[i];
        if (s->kind == NODE_EXPRESSION && s->a->kind == NODE_CALL)
            return node_span(py->cx.source, s);
    }
    return (Span){0};
}

Object decorate_module(Py *py, const Call *call)
{
    static const Native decorator = {"ir_module", decorate_module, "mod", 0};
    if (!call->count)
        return py_native(&decorator);
    if (py_known(py, call->arg[0]).kind != OBJECT_CLASS || !call->arg[0].class->def)
        py_raise_expected(py, call->arg[0], "a class");
    const PyClass *class = call->arg[0].class;
    const Object module = module_new(py, first_extra(py, class->def));
    EACH (i, class->members.variables) {
        const Variable member = class->members.variables.items[i];
        const Decorator *waiting = member.value.kind == OBJECT_DECORATOR ? member.value.data : NULL;
        if (waiting && waiting->function)
            store_function(py, module, py_string(member.name),
                           define_kernel(reader_of(py), waiting->function, waiting->flags, class));
        else if (member.value.kind == OBJECT_KERNEL)
            store_function(py, module, py_string(member.name), member.value);
        else if (member.value.kind == OBJECT_UNKNOWN)
            store_function(
                py, module, py_string(member.name),
                py_unknown(py_unknown_new(
                    py, arena_printf(py->arena, "the function '%s', which is no PrimFunc",
                                     member.name))));
    }
    tvm_host_of(py)->last_defined = py->doubt.serial ? py_unknown(py->doubt.cause) : module;
    return module;
}

static Object from_expr(Py *py, const Call *call)
{
    if (py_known(py, call->arg[0]).kind != OBJECT_KERNEL)
        py_raise_expected(py, call->arg[0], "a PrimFunc");
    const Object module = tvm_module(py, call->arg[1]);
    const Func *named =
        func_as_member(reader_of(py)->arena, ((const Kernel *)call->arg[0].data)->func, NULL);
    store_function(py, module, py_string(named->name), call->arg[0]);
    return module;
}

static Object update_step(Py *py, const void *context)
{
    const Call *call = context;
    if (call->variant)
        store_function(py, call->arg[0], call->arg[1], call->arg[2]);
    else
        store_all(py, call->arg[0], call->arg[1]);
    return PY_NONE;
}

static Object update(Py *py, const Call *call)
{
    const Object outcome = py_attempt(py, update_step, call, (Objects){0});
    if (unknown_of(outcome))
        py_escape(py, functions_of(call->arg[0]), unknown_of(outcome));
    return PY_NONE;
}

enum { LIST_NAMES, LIST_ITEMS };

/* A name stands for its GlobalVar. */
static Object list_functions(Py *py, const Call *call)
{
    Object sorted;
    py_find_builtin(py, "sorted", &sorted);
    const Object functions = py_known(py, functions_of(call->arg[0])),
                 names = py_known(py, py_call_with(py, sorted, OBJECTS(functions)));
    for (int i = 0; call->variant == LIST_ITEMS && i < names.list->items.count; i++) {
        Object *name = &names.list->items.items[i];
        *name = py_tuple_of(py, OBJECTS(*name, *py_dict_find(py, functions.dict, *name)));
    }
    return names;
}

static Object same_name(Py *py, const Call *call)
{
    return py_string(py_as_string(py, call->arg[1]));
}

static const Native module_methods[] = {
    {"show", tvm_show, "* =", 0},
    {"clone", construct_module, "self", 0},
    {"update", update, "self other", false},
    {"update_func", update, "self var func", true},
    {"get_global_var", same_name, "self name", 0},
    {"get_global_vars", list_functions, "self", LIST_NAMES},
    {"functions_items", list_functions, "self", LIST_ITEMS},
    {0},
};

static Object module_attribute(Py *py, Object module, const char *name)
{
    static const Native from = {"from_expr", from_expr, "expr | functions", 0};
    const Native *method = module.data ? native_find(module_methods, name) : NULL;
    if (same_text(name, from.name))
        return py_native(&from);
    return method ? py_bind(py, py_native(method), module)
                  : tvm_unknown_member(py, "an IRModule", name);
}

static Object module_call(Py *py, Object module, const Args *args)
{
    static const Native constructor = {"IRModule", construct_module, "| functions =", 0};
    if (args->keywords.count > 2 || args->positional.count > 1 ||
        (args->keywords.count && !same_text(args->keywords.items[0].string, "functions")))
        py_not_followed(py, "a module with attributes");
    return module.data ? module : py_call(py, py_native(&constructor), args);
}

static Object module_subscript(Py *py, Object module, const Node *index)
{
    const Object name = py_eval_key(py, index);
    if (!module.data)
        py_raise_expected(py, module, "a module");
    return py_get_item(py, functions_of(module), name);
}

static bool module_is_instance(Object class, Object object, bool *is)
{
    *is = object.kind == OBJECT_IR_MODULE && object.data;
    return !class.data;
}

const ForeignType ir_module_type = {"an IRModule",           .attribute = module_attribute,
                                    .call = module_call,     .subscript = module_subscript,
                                    .store = store_function, .is_instance = module_is_instance};
