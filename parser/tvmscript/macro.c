/* Functions under @T.inline or @T.macro: a call writes out the body in its place. */
#include "parser/tvmscript/reader.h"

typedef struct {
    const PyFunction *function; /* NULL while it is only a decorator */
    PyScope *closure;           /* NULL to see the caller's names */
    bool is_hygienic, is_frozen;
} Macro;

/* T.macro sees the values that its names had at its definition. */
static PyScope *frozen(Py *py, const PyScope *scope)
{
    if (!scope || scope->resolve)
        return (PyScope *)scope;
    PyScope *copy = py_scope_new(py, NAMES_OF_MODULE, frozen(py, scope->parent));
    copy->is_staged = scope->is_staged;
    copy->module = scope->module;
    py_spend(py, scope->variables.count);
    EACH (i, scope->variables)
        py_scope_set(py, copy, scope->variables.items[i].name, scope->variables.items[i].value);
    return copy;
}

static Object complete(Reader *r, Macro macro, const Args *args)
{
    if (args->positional.count > 1 ||
        (args->positional.count && args->positional.items[0].kind != OBJECT_FUNCTION))
        fail_expected(r, args->positional.items[0], "one function");
    macro.function = args->positional.count ? args->positional.items[0].function : NULL;
    if (macro.function && macro.is_hygienic)
        macro.closure = macro.is_frozen && !r->def ? frozen(r->py, macro.function->closure)
                                                   : macro.function->closure;
    const Object object = {OBJECT_MACRO, .data = arena_copy(r->scratch, &macro, sizeof macro)};
    if (macro.function && macro.closure && macro.closure != macro.function->closure)
        py_scope_set(r->py, macro.closure, macro.function->def->text, object);
    return object;
}

Object define_macro(Reader *r, const char *decorator, const Args *args)
{
    Macro macro = {.is_hygienic = true, .is_frozen = same_text(decorator, "macro")};
    for (int i = 0; i < args->keywords.count; i += 2) {
        if (!same_text(args->keywords.items[i].string, "hygienic"))
            read_fail_as(r, "unknown-name", args->keywords.items[i].node,
                         "T.%s takes only 'hygienic'", decorator);
        macro.is_hygienic = py_truth(r->py, args->keywords.items[i + 1]);
    }
    return complete(r, macro, args);
}

/* A body that is one `return` is an expression. */
static Object run_body(Reader *r, const Node *call, const Node *body)
{
    const Node *last = body->kind == NODE_SUITE ? LAST(body->items) : NULL;
    if (!last || (body->items.count == 1 && last->kind == NODE_RETURN && last->a))
        return eval(r, last ? last->a : body);
    const Strings pending = r->pending_comments;
    const uint32_t offset = r->statement_offset;
    r->pending_comments = (Strings){0};
    lower_statements(r, body);
    r->pending_comments = pending;
    r->statement_offset = offset;
    return (Object){OBJECT_NONE, .node = call};
}

Object expand_macro(Reader *r, Object object, const Args *args)
{
    Py *py = r->py;
    const Macro *macro = object.data;
    if (!macro->function)
        return complete(r, *macro, args);
    const Node *body = macro->function->def->c;
    if (!r->def ||
        (r->in_signature && body->kind == NODE_SUITE && LAST(body->items)->kind != NODE_RETURN))
        read_fail(r, args->node, "this must stand in the body of a function");
    const PyScope *params = py_bind_parameters(py, macro->function, args, NULL);
    PyScope *scope =
        py_scope_new(py, NAMES_OF_MODULE, macro->closure ? macro->closure : py->cx.scope);
    scope->is_staged = true;
    EACH (i, params->variables)
        if (params->variables.items[i].value.kind != OBJECT_UNBOUND)
            py_scope_set(py, scope, params->variables.items[i].name,
                         params->variables.items[i].value);
    const PyContext outer = py->cx;
    descend(r, args->node);
    py_enter(py, scope, macro->function->source, body);
    r->expansions++;
    const Object result = run_body(r, args->node, body);
    r->expansions--;
    r->depth--;
    py->cx = outer;
    return result;
}
