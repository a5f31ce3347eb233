/* Calls under T, and of the methods of buffers and expressions. */
#include "ir/base/text.h"
#include "parser/tvmscript/form.h"

#include <stdlib.h>

static const Form *const namespace_forms[] = {
    block_forms,     loop_forms,       buffer_forms,  value_forms,
    statement_forms, arithmetic_forms, foreign_forms,
};

static const Form *find_in(const Form *forms, const char *name)
{
    for (; forms->name; forms++)
        if (forms->name[0] == name[0] && same_text(forms->name, name))
            return forms;
    return NULL;
}

static const Form *find_form(const char *name)
{
    const Form *form = NULL;
    for (int i = 0; i < COUNT_OF(namespace_forms) && !form; i++)
        form = find_in(namespace_forms[i], name);
    return form;
}

static void add_names(Reader *r, Strings *names, const Form *forms)
{
    for (; forms->name; forms++)
        PUSH(r->scratch, *names, forms->name);
}

static _Noreturn void fail_unknown(Reader *r, const Node *callee, const char *path)
{
    Strings names = LIST_LITERAL(Strings, const char *, "float16", "float32", "float64", "int8",
                                 "int32", "int64", "uint8", "uint32", "bool");
    for (int i = 0; i < COUNT_OF(namespace_forms); i++)
        add_names(r, &names, namespace_forms[i]);
    for (int i = BUILTIN_DEVICE + 1; i < BUILTIN_COUNT; i++)
        PUSH(r->scratch, names, builtins[i].name);
    read_fail_as(r, "unknown-name", callee, "T.%s is not a function that tirsched knows%s", path,
                 py_suggestion(r->py, path, names));
}

/* The arguments, with what stands for a number or a list replaced by that. */
static Objects staged_all(Reader *r, Objects list)
{
    EACH (i, list)
        list.items[i] = staged(r, list.items[i]);
    return list;
}

static Object run_form(Reader *r, const Form *form, const Args *args)
{
    Call call;
    call.name = form->name;
    call.variant = form->variant;
    staged_all(r, args->positional);
    staged_all(r, args->keywords);
    py_match(r->py, args, form->params, &call);
    call.node = call.node ? call.node : r->py->at;
    return within_limits(r, form->run(r, &call));
}

Object frame_object(Reader *r, const Call *call, Frame frame)
{
    frame.result.node = call->node;
    return (Object){OBJECT_FRAME, .node = call->node,
                    .data = arena_copy(r->scratch, &frame, sizeof frame)};
}

/* Older scripts give every call a dtype=, which is the only keyword that a built-in takes. */
static Object dtype_keyword(Reader *r, const Args *args)
{
    for (int i = 0; i < args->keywords.count; i += 2)
        if (!same_text(args->keywords.items[i].string, "dtype"))
            read_fail(r, args->keywords.items[i].node, "give '%s' by position",
                      args->keywords.items[i].string);
    return args->keywords.count ? args->keywords.items[1]
                                : (Object){OBJECT_NONE, .node = args->node};
}

static Object float_of_string(Reader *r, Object string)
{
    char *end;
    const double value = strtod(string.string, &end);
    if (end == string.string || *end)
        read_fail(r, string.node, "this string is not a number");
    return (Object){OBJECT_FLOAT, .node = string.node, .real = value};
}

/* T.int64(1) is a constant or a cast, and T.int64() a new variable. */
Object call_type(Reader *r, Object type, const Args *args)
{
    const DType dtype = as_dtype(r, type);
    if (dtype.code == TYPE_HANDLE)
        return run_form(r, find_form("handle"), args);
    const bool is_size =
        args->keywords.count == 2 && same_text(args->keywords.items[0].string, "is_size_var");
    if (args->positional.count + args->keywords.count / 2 > 1 || (args->keywords.count && !is_size))
        read_fail(r, args->node, "%s takes one value", DTYPE_NAME(dtype));
    if (!args->positional.count)
        return alias_object(args->node,
                            expr_var(r->arena, target_name(r, args->target, "v"), dtype));
    Object value = staged(r, args->positional.items[0]);
    if (value.kind == OBJECT_STRING && dtype_is_float(dtype))
        value = float_of_string(r, value);
    return expr_object(args->node, as_typed(r, value, dtype));
}

static bool is_device_instruction(const char *path)
{
    static const char *const families[] = {"cuda.", "ptx.", "ptx_", "nvshmem.", "nki."};
    for (int i = 0; i < COUNT_OF(families); i++)
        if (starts_with(path, families[i]))
            return true;
    return false;
}

static bool is_macro_decorator(const char *path)
{
    return same_text(path, "inline") || same_text(path, "macro");
}

bool namespace_has(const char *path)
{
    Builtin builtin;
    return find_form(path) || find_builtin(path, &builtin) || same_text(path, "prim_func");
}

/* The newer name of a classic call, if its type says no more than its pointer does. */
static const char *modern_name(Reader *r, const char *path, const Args *args)
{
    const LegacyCall *legacy = legacy_call_named(path, true);
    const int skipped = legacy ? args->positional.count - legacy->arity : -1;
    if (skipped != 0 && skipped != 1)
        return path;
    const Object type = skipped ? args->positional.items[0] : dtype_keyword(r, args),
                 pointer = args->positional.items[skipped + legacy->pointer];
    const bool is_implied = pointer.kind == OBJECT_EXPR && pointer.expr->kind == EXPR_DATA &&
                            type.kind == OBJECT_STRING &&
                            dtype_equal(as_dtype(r, type), pointer.expr->buffer->dtype);
    return is_implied ? legacy->name : path;
}

Object call_in_namespace(Reader *r, const char *path, const Args *args)
{
    const Form *form = find_form(path);
    if (form)
        return run_form(r, form, args);
    if (same_text(path, "prim_func"))
        return decorate_kernel(r, args);
    if (is_macro_decorator(path))
        return define_macro(r, path, args);
    path = modern_name(r, path, args);
    Builtin builtin = BUILTIN_DEVICE;
    if (!find_builtin(path, &builtin) && !is_device_instruction(path))
        fail_unknown(r, args->node ? args->node->a : NULL, path);
    const Objects values = staged_all(r, args->positional);
    if (builtin == BUILTIN_DEVICE)
        return call_device(r, args->node, path, values, dtype_keyword(r, args));
    return within_limits(r, call_builtin(r, args->node, builtin, values, dtype_keyword(r, args)));
}

bool find_method(Reader *r, Object owner, const char *name, Object *method)
{
    const Form *form = find_in(method_forms, name);
    if (form)
        *method = py_bind(r->py, (Object){OBJECT_FORM, .data = form}, owner);
    return form;
}

Object call_method(Reader *r, Object method, const Args *args)
{
    return run_form(r, method.data, args);
}

Object call_member(Reader *r, const char *name, const Args *args)
{
    dtype_keyword(r, args);
    return call_by_name(r, args->node, BUILTIN_FUNCTION, name, scope_callee_type(r, name),
                        staged_all(r, args->positional));
}

Object eval_loop_range(Reader *r, const Node *node, const Node *target)
{
    if (node->kind != NODE_CALL || !node_is_path(node->a, "range"))
        return eval_for(r, node, target);
    Args args = {.node = node, .target = target};
    const Unknown *spread = py_eval_args(r->py, node, &args);
    r->py->at = node;
    if (spread)
        py_give_up(r->py, spread);
    return run_form(r, &range_form, &args);
}
