/* The reader's life and its failures, and the entry points for lone expressions. */
#include "ir/base/text.h"
#include "parser/tvmscript/reader.h"

#include <assert.h>

void reader_init(Reader *r, Arena *arena, Arena *scratch, Span text, Diags *diags)
{
    *r = (Reader){.arena = arena, .scratch = scratch, .source = text.source, .diags = diags};
    r->fuel = MAX_EXPANSION + 2 * (int64_t)text.length;
}

static void report(Reader *r, const char *code, const Node *node, const char *message)
{
    diag_add(r->diags, DIAG_BAD_INPUT, code, node_span(r->source, r->quote ? r->quote : node), "%s",
             message);
}

void read_fail(Reader *r, const Node *node, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    report(r, "invalid-ir", node, arena_vprintf(r->scratch, format, args));
    va_end(args);
    longjmp(r->on_error, 1);
}

void read_fail_as(Reader *r, const char *code, const Node *node, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    report(r, code, node, arena_vprintf(r->scratch, format, args));
    va_end(args);
    longjmp(r->on_error, 1);
}

const Node *reader_parse(Reader *r, Span text)
{
    const Node *suite = parse_statements(r->scratch, text, r->diags);
    if (!suite)
        longjmp(r->on_error, 1);
    return suite;
}

void spend_fuel(Reader *r, const Node *node, int64_t amount)
{
    if ((r->fuel -= amount) < 0)
        read_fail_as(r, "limit", node, "this expands to more than %d operations", MAX_EXPANSION);
}

void check_depth(Reader *r, const Node *node, const Expr *e)
{
    if (e->depth > MAX_SYNTAX_DEPTH)
        read_fail_as(r, "limit", node, "an expression is more than %d operations deep",
                     MAX_SYNTAX_DEPTH);
}

void descend(Reader *r, const Node *node)
{
    if (++r->depth > MAX_STATEMENT_DEPTH)
        read_fail_as(r, "limit", node, "scopes are nested more than %d deep", MAX_STATEMENT_DEPTH);
}

typedef struct {
    enum { WANT_EXPR, WANT_LAMBDA } want;
    LambdaParams params;
    const Expr *expr;
    Lambda *lambda;
} Request;

static Exprs lambda_vars(Reader *r, const Node *lambda, LambdaParams params)
{
    Exprs vars = {0};
    EACH (i, lambda->items) {
        const Node *param = lambda->items.items[i];
        const int count = param->op == PY_MUL ? params.count - (lambda->items.count - 1) : 1;
        for (int j = 0; j < count; j++) {
            const int at = vars.count < params.count ? vars.count : params.count - 1;
            const char *name = param->op == PY_MUL ? arena_printf(r->arena, "%s_%d", param->text, j)
                                                   : arena_strdup(r->arena, param->text);
            const Expr *var =
                expr_var(r->arena, name, params.types && at >= 0 ? params.types[at] : DT_INT32);
            PUSH(r->arena, vars, var);
        }
    }
    return vars;
}

static Lambda lower_lambda(Reader *r, const Node *node, LambdaParams params)
{
    if (node->kind != NODE_LAMBDA)
        read_fail(r, node, "expected a lambda");
    Lambda lambda = {.params = lambda_vars(r, node, params)};
    const Objects results = as_list_or_one(r, eval_lambda(r, node, lambda.params));
    EACH (i, results) {
        const Object result = results.items[i];
        if (result.kind == OBJECT_STRING && same_text(result.string, "axis_separator"))
            PUSH(r->arena, lambda.separators, lambda.results.count);
        else
            PUSH(r->arena, lambda.results, as_number(r, result));
    }
    return lambda;
}

static bool evaluate_request(Reader *r, const Node *node, Request *request)
{
    if (setjmp(r->on_error))
        return false;
    if (request->want == WANT_EXPR)
        request->expr = as_expr(r, eval(r, node));
    else
        *request->lambda = lower_lambda(r, node, request->params);
    return true;
}

/* Reads `node`, or all of `source` if that is NULL. */
static bool read_piece(Arena *arena, const Source *source, const Node *node, const Names *names,
                       Diags *diags, Request *request)
{
    Diags own = {.arena = arena};
    Reader r;
    reader_init(&r, arena, arena, source_span(source), diags ? diags : &own);
    r.names = names;
    if (!node)
        node = parse_expression(arena, source_span(source), r.diags);
    const bool succeeded = node && evaluate_request(&r, node, request);
    assert(!own.list.count); /* the text was our own */
    return succeeded;
}

const Expr *read_expr_node(Arena *arena, const Source *source, const Node *node, const Names *names,
                           Diags *diags)
{
    Request request = {.want = WANT_EXPR};
    read_piece(arena, source, node, names, diags, &request);
    return request.expr;
}

bool read_lambda_node(Arena *arena, const Source *source, const Node *node, LambdaParams params,
                      const Names *names, Diags *diags, Lambda *lambda)
{
    Request request = {.want = WANT_LAMBDA, .params = params, .lambda = lambda};
    return read_piece(arena, source, node, names, diags, &request);
}

const Expr *read_expr(Arena *arena, const char *text, const Names *names, Diags *diags)
{
    return read_expr_node(arena, source_of_text(arena, text), NULL, names, diags);
}

bool read_lambda(Arena *arena, const char *text, LambdaParams params, const Names *names,
                 Diags *diags, Lambda *lambda)
{
    return read_lambda_node(arena, source_of_text(arena, text), NULL, params, names, diags, lambda);
}
