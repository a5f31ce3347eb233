/* Calls: finding what is called, and matching arguments to parameters. */
#include "ir/base/text.h"
#include "parser/tvmscript/form.h"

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
                 text_suggestion(r->scratch, path, names));
}

typedef struct {
    const char *names[MAX_FORM_PARAMS];
    int count, required, positional;
    bool takes_more;
} Signature;

static Signature signature_of(const Form *form)
{
    Signature s = {.required = -1, .positional = -1};
    for (const char *word = form->params; *word; word += *word == ' ') {
        if (*word == '|') {
            s.required = s.count;
        } else if (*word == '*' || *word == ';') {
            s.takes_more = *word == '*';
            s.positional = s.count;
        } else {
            s.names[s.count++] = word;
        }
        while (*word && *word != ' ')
            word++;
    }
    s.required = s.required < 0 ? s.count : s.required;
    s.positional = s.positional < 0 ? s.count : s.positional;
    return s;
}

static const char *param_name(Reader *r, const char *word)
{
    return arena_strndup(r->scratch, word, strcspn(word, " "));
}

static void bind_keyword(Reader *r, Call *call, const Signature *s, const Node *keyword,
                         bool *given)
{
    for (int i = 0; i < s->count; i++) {
        if (!is_param_name(s->names[i], keyword->text))
            continue;
        if (given[i])
            read_fail(r, keyword, "'%s' is given twice", keyword->text);
        given[i] = true;
        call->count = i < call->count ? call->count : i + 1;
        call->arg[i] = eval(r, keyword->a);
        return;
    }
    Strings names = {0};
    for (int i = 0; i < s->count; i++)
        PUSH(r->scratch, names, param_name(r, s->names[i]));
    read_fail_as(r, "unknown-name", keyword, "%s has no parameter '%s'%s", call->form->name,
                 keyword->text, text_suggestion(r->scratch, keyword->text, names));
}

/* `positional` holds the arguments that go before those written: a method's owner. */
static Object run_form(Reader *r, const Form *form, const Node *node, const Node *target,
                       Objects positional)
{
    const int64_t fuel = r->fuel;
    positional = eval_items(r, node->items, positional);
    const Signature s = signature_of(form);
    if (positional.count > s.positional && !s.takes_more)
        read_fail(r, node, "%s takes at most %d argument%s, not %d", form->name, s.positional,
                  s.positional == 1 ? "" : "s", positional.count);
    Call call;
    call.node = node;
    call.target = target;
    call.form = form;
    call.names = s.names;
    call.count = positional.count < s.positional ? positional.count : s.positional;
    call.rest = SLICE(Objects, positional, s.positional, positional.count);
    bool given[MAX_FORM_PARAMS];
    for (int i = 0; i < s.count; i++) {
        given[i] = i < positional.count && i < s.positional;
        call.arg[i] = given[i] ? positional.items[i] : (Object){OBJECT_NONE, .node = node};
    }
    EACH (i, node->items)
        if (node->items.items[i]->kind == NODE_KEYWORD)
            bind_keyword(r, &call, &s, node->items.items[i], given);
    for (int i = 0; i < s.required; i++)
        if (!given[i])
            read_fail(r, node, "%s needs the argument '%s'", form->name, param_name(r, s.names[i]));
    call.cost = fuel - r->fuel;
    return form->run(r, &call);
}

Object frame_object(Reader *r, const Call *call, Frame frame)
{
    frame.result.node = call->node;
    return (Object){OBJECT_FRAME, .node = call->node,
                    .frame = arena_copy(r->scratch, &frame, sizeof frame)};
}

/* Older scripts give every call a dtype=, which is the only keyword that a built-in takes. */
static Object dtype_keyword(Reader *r, const Node *node)
{
    Object dtype = {OBJECT_NONE, .node = node};
    EACH (i, node->items) {
        const Node *item = node->items.items[i];
        if (item->kind != NODE_KEYWORD)
            continue;
        if (!same_text(item->text, "dtype"))
            read_fail(r, item, "give '%s' by position", item->text);
        dtype = eval(r, item->a);
    }
    return dtype;
}

/* T.int64(1) is a constant or a cast, and T.int64() a new variable. */
static Object construct(Reader *r, const Node *node, const Node *target, DType dtype)
{
    const Node *first = node->items.count ? node->items.items[0] : NULL;
    if (node->items.count > 1)
        read_fail(r, node, "%s takes one value", DTYPE_NAME(dtype));
    if (!first || (first->kind == NODE_KEYWORD && same_text(first->text, "is_size_var")))
        return alias_object(node, expr_var(r->arena, target_name(r, target, "v"), dtype));
    Object value = eval(r, first);
    if (value.kind == OBJECT_STRING && dtype_is_float(dtype))
        value = float_of_string(r, value);
    return expr_object(node, as_typed(r, value, dtype));
}

static bool is_device_instruction(const char *path)
{
    static const char *const families[] = {"cuda.", "ptx.", "ptx_", "nvshmem.", "nki."};
    for (int i = 0; i < COUNT_OF(families); i++)
        if (starts_with(path, families[i]))
            return true;
    return false;
}

static Object call_in_namespace(Reader *r, const Node *node, const Node *target, const char *path)
{
    DType dtype;
    if (dtype_of_constructor(path, &dtype))
        return construct(r, node, target, dtype);
    const Form *form = find_form(path);
    if (form)
        return run_form(r, form, node, target, (Objects){0});
    Builtin builtin = BUILTIN_DEVICE;
    if (!find_builtin(path, &builtin) && !is_device_instruction(path))
        fail_unknown(r, node->a, path);
    const Objects args = eval_items(r, node->items, (Objects){0});
    if (builtin == BUILTIN_DEVICE)
        return call_device(r, node, path, args, dtype_keyword(r, node));
    return call_builtin(r, node, builtin, args, dtype_keyword(r, node));
}

static Object call_method(Reader *r, const Node *node, const Node *target)
{
    const Node *callee = node->a;
    const Object owner = eval(r, callee->a);
    if (owner.kind == OBJECT_MODULE) {
        dtype_keyword(r, node);
        return call_by_name(r, node, BUILTIN_FUNCTION, callee->text, scope_callee_type(r, callee),
                            eval_items(r, node->items, (Objects){0}));
    }
    const Form *form = find_in(method_forms, callee->text);
    if (!form) {
        Strings names = {0};
        add_names(r, &names, method_forms);
        read_fail_as(r, "unknown-name", callee, "unknown method '%s'%s", callee->text,
                     text_suggestion(r->scratch, callee->text, names));
    }
    return run_form(r, form, node, target, LIST_LITERAL(Objects, Object, owner));
}

static Object call_value(Reader *r, const Node *node)
{
    const Object callee = eval(r, node->a);
    if (callee.kind != OBJECT_MACRO && callee.kind != OBJECT_LAMBDA)
        fail_expected(r, callee, "something to call");
    return expand_macro(r, node, callee.macro);
}

static bool is_callable(const Binding *binding)
{
    return binding && (binding->value.kind == OBJECT_MACRO || binding->value.kind == OBJECT_LAMBDA);
}

static Object call_name(Reader *r, const Node *node, const Node *target)
{
    const Node *name = node->a;
    const Binding *local = scope_find(r, name->text);
    const Form *form = find_in(python_forms, name->text);
    if (form && !is_callable(local) && !scope_has_function(r, name->text))
        return run_form(r, form, node, target, (Objects){0});
    Builtin builtin;
    if (!local && !scope_has_global(r, name->text) &&
        (find_form(name->text) || find_builtin(name->text, &builtin)))
        read_fail_as(r, "undefined-name", name, "'%s' is not defined; did you mean 'T.%s'?",
                     name->text, name->text);
    return call_value(r, node);
}

Object eval_loop_range(Reader *r, const Node *node, const Node *target)
{
    if (node->kind == NODE_CALL && node_is_path(node->a, "range"))
        return run_form(r, &range_form, node, target, (Objects){0});
    return eval_for(r, node, target);
}

Object eval_call(Reader *r, const Node *node, const Node *target)
{
    const char *path = namespace_path(r, node->a);
    if (path)
        return call_in_namespace(r, node, target, path);
    if (node->a->kind == NODE_NAME)
        return call_name(r, node, target);
    if (node->a->kind != NODE_ATTRIBUTE)
        return call_value(r, node);
    if (is_math(r, node->a))
        return eval_math(r, node->a, node);
    if (node_is_path(node->a, "I.meta_var"))
        return call_in_namespace(r, node, target, "meta_var");
    return call_method(r, node, target);
}
