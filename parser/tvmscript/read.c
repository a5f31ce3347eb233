/* The reader's life and its failures, and the entry points for lone expressions. */
#include "parser/tvmscript/reader.h"

#include <assert.h>

Reader reader_new(TvmHost *host, size_t text_length)
{
    return (Reader){host, &host->py, host->arena, host->py.arena,
                    .room = MAX_EXPANSION + 2 * (int64_t)text_length};
}

/* Outside a kernel, what we cannot build is unknown. */
static _Noreturn void stop(Reader *r, const char *code, const Node *node, const char *message)
{
    Py *py = r->py;
    py->at = node ? node : py->at;
    const Diag diag = {DIAG_BAD_INPUT, code, py_here(py), .message = message};
    if (py->cx.is_strict || same_text(code, "limit"))
        py_fail_diag(py, diag);
    Unknown *unknown = py_unknown_new(py, message);
    unknown->failure = arena_copy(py->arena, &diag, sizeof diag);
    py_give_up(py, unknown);
}

void read_fail(Reader *r, const Node *node, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *message = arena_vprintf(r->scratch, format, args);
    va_end(args);
    stop(r, "invalid-ir", node, message);
}

void read_fail_as(Reader *r, const char *code, const Node *node, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *message = arena_vprintf(r->scratch, format, args);
    va_end(args);
    stop(r, code, node, message);
}

void fail_too_large(Reader *r, const Node *node, const Expr *e)
{
    if (e && e->depth > MAX_SYNTAX_DEPTH)
        read_fail_as(r, "limit", node, "an expression is more than %d operations deep",
                     MAX_SYNTAX_DEPTH);
    read_fail_as(r, "limit", node, "this expands to more than %d operations", MAX_EXPANSION);
}

void descend(Reader *r, const Node *node)
{
    if (++r->depth > MAX_STATEMENT_DEPTH)
        read_fail_as(r, "limit", node, "scopes are nested more than %d deep", MAX_STATEMENT_DEPTH);
}

Diag reader_diag(Py *py)
{
    Diag diag = py_stop_diag(py, "this kernel");
    if (same_text(diag.code, "wrong-type") || same_text(diag.code, "exception"))
        diag.code = "invalid-ir";
    return diag;
}

Object eval_quoted(Reader *r, Object string)
{
    Py *py = r->py;
    Diags diags = {.arena = r->scratch};
    const Node *node = parse_expression(
        r->scratch, source_span(source_of_text(r->scratch, string.string)), &diags);
    if (!node || r->in_quotes)
        read_fail(r, string.node, "this size is not an expression%s%s", node ? "" : ": ",
                  node ? "" : diags.list.items[0].message);
    const Span caller = py->cx.caller;
    py->at = string.node;
    py->cx.caller = py_here(py);
    r->in_quotes = true;
    const Expr *size = as_index(r, eval(r, node));
    r->in_quotes = false;
    py->cx.caller = caller;
    return expr_object(string.node, size);
}

Lambda tvm_trace_function(Py *py, Arena *arena, Object function, LambdaParams params,
                          Object *result)
{
    const int bound = function.kind == OBJECT_METHOD;
    const Object plain = py_known(py, bound ? function.items.items[0] : function);
    if (plain.kind != OBJECT_FUNCTION)
        py_raise_expected(py, function, "a lambda");
    const Nodes listed = plain.function->def->items;
    int named = -bound;
    EACH (i, listed)
        named += listed.items[i]->op == PY_ADD;
    Lambda lambda = {0};
    Objects args = {0};
    for (int i = bound; i < listed.count; i++) {
        const Node *param = listed.items[i];
        const int count = param->op == PY_ADD                  ? 1
                          : param->op == PY_MUL && param->text ? params.count - named
                                                               : 0;
        for (int k = 0; k < count; k++) {
            const int at = (int)int_min(args.count, params.count - 1);
            const char *name = param->op == PY_MUL ? arena_printf(arena, "%s_%d", param->text, k)
                                                   : arena_strdup(arena, param->text);
            PUSH(arena, lambda.params,
                 expr_var(arena, name, params.types && at >= 0 ? params.types[at] : DT_INT32));
            PUSH(py->arena, args, expr_value(LAST(lambda.params)));
        }
    }
    *result = py_call_with(py, function, args);
    return lambda;
}

Lambda tvm_lambda_results(Py *py, Lambda lambda, Object result)
{
    Reader *r = reader_of(py);
    const Objects results = as_list_or_one(r, result);
    EACH (i, results) {
        if (results.items[i].kind == OBJECT_STRING &&
            same_text(results.items[i].string, "axis_separator"))
            PUSH(r->arena, lambda.separators, lambda.results.count);
        else
            PUSH(r->arena, lambda.results, as_number(r, results.items[i]));
    }
    return lambda;
}

typedef struct {
    const Source *source;
    LambdaParams params;
    const Expr *expr;
    Lambda *lambda; /* if one is wanted */
    const Node *node;
} Request;

static void evaluate_request(Py *py, void *context)
{
    Request *request = context;
    Reader *r = reader_of(py);
    py->cx.source = request->source;
    py->cx.is_strict = true;
    scope_begin(r, NULL);
    Object value = eval(r, request->node);
    if (!request->lambda) {
        request->expr = as_expr(r, value);
        return;
    }
    const Lambda lambda = tvm_trace_function(py, r->arena, value, request->params, &value);
    *request->lambda = tvm_lambda_results(py, lambda, value);
}

static bool read_piece(Arena *arena, const char *text, const Names *names, Diags *diags,
                       Request *request)
{
    Diags own = {.arena = arena};
    TvmHost host;
    tvm_host_init(&host, arena, arena);
    reader_of(&host.py)->names = names;
    request->source = source_of_text(arena, text);
    request->node = parse_expression(arena, source_span(request->source), diags ? diags : &own);
    const bool succeeded = request->node && py_try(&host.py, evaluate_request, request);
    assert(succeeded || diags); /* else the text was our own */
    if (request->node && !succeeded) {
        const Diag diag = reader_diag(&host.py);
        diag_adopt(diags, &diag);
    }
    return succeeded;
}

const Expr *read_expr(Arena *arena, const char *text, const Names *names, Diags *diags)
{
    Request request = {0};
    read_piece(arena, text, names, diags, &request);
    return request.expr;
}

bool read_lambda(Arena *arena, const char *text, LambdaParams params, const Names *names,
                 Diags *diags, Lambda *lambda)
{
    return read_piece(arena, text, names, diags, &(Request){.params = params, .lambda = lambda});
}
