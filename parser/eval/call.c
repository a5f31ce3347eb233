/* Calls: choosing by what is called, and matching arguments to a function in C. */
#include "parser/eval/internal.h"

const Native *native_find(const Native *table, const char *name)
{
    for (; table->name; table++)
        if (table->name[0] == name[0] && same_text(table->name, name))
            return table;
    return NULL;
}

typedef struct {
    int count, required, positional;
    bool takes_more, takes_keywords;
} Signature;

static Signature signature_of(const char *params, const char **names)
{
    Signature s = {.required = -1, .positional = -1};
    for (const char *word = params + (*params == '!'); *word; word += *word == ' ') {
        if (*word == '|') {
            s.required = s.count;
        } else if (*word == '*' || *word == ';') {
            s.takes_more = *word == '*';
            s.positional = s.count;
        } else if (*word == '=') {
            s.takes_keywords = true;
        } else {
            names[s.count++] = word;
        }
        while (*++word > ' ')
            continue;
    }
    s.required = s.required < 0 ? s.count : s.required;
    s.positional = s.positional < 0 ? s.count : s.positional;
    return s;
}

static const char *param_name(Py *py, const char *word)
{
    return arena_strndup(py->arena, word, strcspn(word, " "));
}

static void match_keyword(Py *py, Call *call, const Signature *s, const Object *keyword,
                          bool *given)
{
    int slot = 0;
    while (slot < s->count && !is_param_name(call->names[slot], keyword->string))
        slot++;
    if (slot == s->count && s->takes_keywords) {
        PUSH(py->arena, call->keywords, keyword[0]);
        PUSH(py->arena, call->keywords, keyword[1]);
        return;
    }
    if (slot < s->count && !given[slot]) {
        given[slot] = true;
        call->count = slot < call->count ? call->count : slot + 1;
        call->arg[slot] = keyword[1];
        return;
    }
    py->at = keyword->node ? keyword->node : py->at;
    if (slot < s->count)
        py_raise(py, PY_TYPE_ERROR, "'%s' is given twice", keyword->string);
    Strings names = {0};
    for (int i = 0; i < s->count; i++)
        PUSH(py->arena, names, param_name(py, call->names[i]));
    const char *message = arena_printf(py->arena, "%s has no parameter '%s'%s", call->name,
                                       keyword->string, py_suggestion(py, keyword->string, names));
    py_raise_diag(py, py_exception_class(py, PY_TYPE_ERROR),
                  (Diag){DIAG_BAD_INPUT, "unknown-name", py_here(py), .message = message});
}

void py_match(Py *py, const Args *args, const char *params, Call *call)
{
    const Objects positional = args->positional;
    const Signature s = signature_of(params, call->names);
    if (positional.count > s.positional && !s.takes_more)
        py_raise(py, PY_TYPE_ERROR, "%s takes at most %d argument%s, not %d", call->name,
                 s.positional, s.positional == 1 ? "" : "s", positional.count);
    call->node = args->node;
    call->target = args->target;
    call->count = positional.count < s.positional ? positional.count : s.positional;
    call->rest = SLICE(Objects, positional, s.positional, positional.count);
    call->keywords = (Objects){0};
    bool given[MAX_NATIVE_PARAMS];
    for (int i = 0; i < s.count; i++) {
        given[i] = i < call->count;
        call->arg[i] = given[i] ? positional.items[i] : (Object){OBJECT_NONE, .node = args->node};
    }
    for (int i = 0; i < args->keywords.count; i += 2)
        match_keyword(py, call, &s, &args->keywords.items[i], given);
    for (int i = 0; i < s.required; i++)
        if (!given[i])
            py_raise(py, PY_TYPE_ERROR, "%s needs the argument '%s'", call->name,
                     param_name(py, call->names[i]));
}

typedef struct {
    Object (*body)(Py *, const void *);
    const void *context;
    Object result;
} Attempt;

static void run_attempt(Py *py, void *context)
{
    Attempt *attempt = context;
    attempt->result = attempt->body(py, attempt->context);
}

/* False if an unknown was needed; `*result` is then that. */
static bool try_attempt(Py *py, Object (*body)(Py *, const void *), const void *context,
                        Object *result)
{
    Attempt attempt = {body, context, PY_NONE};
    const bool is_done = py_try(py, run_attempt, &attempt);
    if (!is_done && py->stop.kind != STOP_UNKNOWN)
        py_rethrow(py);
    *result = is_done ? attempt.result : py->stop.object;
    return is_done;
}

/* What was given up might have run a function or an iterator among the operands. */
static Object abandon(Py *py, const Unknown *needed, Objects operands)
{
    EACH (i, operands)
        if (can_run(operands.items[i]))
            py_escape(py, operands.items[i], needed);
        else
            run_unknown(py, operands.items[i], true);
    return use_unknown(py, needed, operands);
}

Object py_attempt(Py *py, Object (*body)(Py *, const void *), const void *context, Objects operands)
{
    if (py->cx.is_strict)
        return body(py, context);
    Object result;
    return try_attempt(py, body, context, &result) ? result : abandon(py, result.unknown, operands);
}

typedef struct {
    Object callee;
    const Args *args;
} Invocation;

static Object run_in_c(Py *py, const void *context)
{
    const Invocation *in = context;
    if (is_foreign(in->callee))
        return py_foreign(py, in->callee)->call(py, in->callee, in->args);
    const Native *native = in->callee.native;
    Call call;
    call.name = native->name;
    call.variant = native->variant;
    py_match(py, in->args, native->params, &call);
    if (*native->params == '!' && !py_may_change(py, call.arg[0]))
        py_known(py, call.arg[0]);
    return native->run(py, &call);
}

static Object call_in_c(Py *py, Object callee, const Args *args)
{
    const Invocation in = {callee, args};
    Object result;
    if (py->cx.is_strict)
        return run_in_c(py, &in);
    if (try_attempt(py, run_in_c, &in, &result))
        return result;
    Objects given = args->positional;
    PUSH_ALL(py->arena, given, args->keywords);
    EACH (i, args->keywords) /* a `key` might have been called */
        if (args->keywords.items[i].kind == OBJECT_UNKNOWN)
            py_escape(py, args->keywords.items[i], result.unknown);
    if (callee.kind == OBJECT_NATIVE && *callee.native->params == '!')
        absorb(py, given.items[0], result.unknown, given);
    return abandon(py, result.unknown, given);
}

static Args with_first(Py *py, const Args *args, Object first)
{
    Args longer = *args;
    longer.positional =
        (Objects){arena_alloc_raw(py->arena, sizeof first * (size_t)(args->positional.count + 1)),
                  args->positional.count + 1, 0};
    longer.positional.items[0] = first;
    longer.positional.items[0].node =
        args->node && args->node->a->kind == NODE_ATTRIBUTE ? args->node->a->a : args->node;
    EACH (i, args->positional)
        longer.positional.items[i + 1] = args->positional.items[i];
    return longer;
}

Object py_call(Py *py, Object callee, const Args *args)
{
    Object method;
    if (unknown_of(callee))
        return call_unknown(py, unknown_of(callee), args);
    if (callee.kind == OBJECT_NATIVE || (is_foreign(callee) && py_foreign(py, callee)->call))
        return call_in_c(py, callee, args);
    if (callee.kind == OBJECT_FUNCTION)
        return call_function(py, callee.function, args);
    if (callee.kind == OBJECT_CLASS)
        return instantiate(py, callee.class, args);
    if (callee.kind == OBJECT_INSTANCE && find_member(callee.instance->class, "__call__", &method))
        callee = py_bind(py, method, callee);
    if (callee.kind != OBJECT_METHOD)
        py_raise_expected(py, callee, "something to call");
    const Args longer = with_first(py, args, callee.items.items[1]);
    py_descend(py);
    const Object result = py_call(py, callee.items.items[0], &longer);
    py->cx.calls--;
    return result;
}

Object py_call_with(Py *py, Object callee, Objects positional)
{
    const Node *at = py->at;
    const Object result = py_call(py, callee, &(Args){.positional = positional});
    py->at = at;
    return result;
}

Object py_bind(Py *py, Object callee, Object first)
{
    return (Object){OBJECT_METHOD, .items = py_tuple_of(py, OBJECTS(callee, first)).items};
}
