/* Functions that a PrimFunc calls as it is read. Under @T.inline or @T.macro, a call writes out the
 * body in its place. A lambda or a plain function is Python, which computes a value. */
#include "ir/base/text.h"
#include "parser/tvmscript/reader.h"

static bool is_macro(Reader *r, const Node *def)
{
    EACH (i, def->a->items) {
        const Node *decorator = def->a->items.items[i];
        const char *path =
            namespace_path(r, decorator->kind == NODE_CALL ? decorator->a : decorator);
        if (path && (same_text(path, "inline") || same_text(path, "macro")))
            return true;
    }
    return false;
}

Object define_macro(Reader *r, const Node *def)
{
    const bool is_lambda = def->kind == NODE_LAMBDA;
    const bool is_python = is_lambda || (!def->a->items.count && r->globals_open);
    if (!is_python && !is_macro(r, def))
        read_fail(r, def, "a PrimFunc can use the function '%s' only if that has @T.inline",
                  def->text);
    const Macro macro = {def, scope_mark(r) + !is_python, r->expansion, is_python};
    return (Object){is_lambda ? OBJECT_LAMBDA : OBJECT_MACRO, .node = def,
                    .macro = arena_copy(r->scratch, &macro, sizeof macro)};
}

static const Node *find_keyword(const Node *call, const char *name)
{
    EACH (i, call->items)
        if (call->items.items[i]->kind == NODE_KEYWORD &&
            same_text(call->items.items[i]->text, name))
            return call->items.items[i];
    return NULL;
}

static Objects match_arguments(Reader *r, const Node *call, const Node *def)
{
    const Objects positional = eval_items(r, call->items, (Objects){0});
    const char *name = def->kind == NODE_LAMBDA ? "the lambda" : def->text;
    Objects values = {0};
    int next = 0, keywords = 0;
    EACH (i, call->items)
        keywords += call->items.items[i]->kind == NODE_KEYWORD;
    EACH (i, def->items) {
        const Node *param = def->items.items[i], *keyword = find_keyword(call, param->text);
        Object value;
        if (param->op == PY_MUL) {
            value = list_object(call, SLICE(Objects, positional, next, positional.count));
            next = positional.count;
        } else if (next < positional.count) {
            value = positional.items[next++];
        } else if (keyword || param->b) {
            value = eval(r, keyword ? keyword->a : param->b);
            keywords -= keyword != NULL;
        } else {
            read_fail(r, call, "%s needs the argument '%s'", name, param->text);
        }
        PUSH(r->scratch, values, value);
    }
    if (next < positional.count || keywords)
        read_fail(r, call, "%s is given an argument that it does not take", name);
    return values;
}

static void python_assign(Reader *r, const Node *s)
{
    const int64_t fuel = r->fuel;
    const int mark = scope_mark(r);
    const Object value = s->kind == NODE_UPDATE
                             ? apply_binary(r, s, s->op, eval(r, s->a), eval(r, s->b))
                             : eval_for(r, s->b, s->a);
    if (value.kind == OBJECT_EXPR)
        check_depth(r, s, value.expr);
    scope_bind_target(r, s->a, value);
    EACH (i, s->items)
        scope_bind_target(r, s->items.items[i], value);
    for (int i = mark; i < scope_mark(r) && !is_python_number(value); i++)
        r->bindings.items[i]->cost = fuel - r->fuel;
}

/* Returns whether the suite has returned `*result`. */
static bool run_python(Reader *r, const Node *suite, Object *result)
{
    bool has_returned = false;
    descend(r, suite);
    for (int i = 0; i < suite->items.count && !has_returned; i++) {
        const Node *s = suite->items.items[i];
        spend_fuel(r, s, 1);
        if (s->kind == NODE_RETURN) {
            *result = s->a ? eval(r, s->a) : *result;
            has_returned = true;
        } else if (s->kind == NODE_IF) {
            const Node *taken = as_int(r, eval(r, s->a)) ? s->b : s->c;
            has_returned = taken && run_python(r, taken, result);
        } else if (s->kind == NODE_FOR) {
            const Objects items = as_list(r, eval(r, s->b));
            for (int k = 0; k < items.count && !has_returned; k++) {
                scope_bind_target(r, s->a, items.items[k]);
                has_returned = run_python(r, s->c, result);
            }
        } else if ((s->kind == NODE_ASSIGN || s->kind == NODE_UPDATE) && s->b &&
                   s->a->kind != NODE_INDEX) {
            python_assign(r, s);
        } else if (s->kind != NODE_PASS &&
                   (s->kind != NODE_EXPRESSION || s->a->kind != NODE_STRING)) {
            read_fail(r, s, "a function without @T.inline can only compute a value");
        }
    }
    r->depth--;
    return has_returned;
}

/* A body that is one `return` is an expression. */
static Object run_body(Reader *r, const Node *call, const Node *body)
{
    const Node *last = LAST(body->items);
    if (body->items.count == 1 && last->kind == NODE_RETURN && last->a)
        return eval(r, last->a);
    if (!r->def || r->in_signature)
        read_fail(r, call, "this must stand in the body of a function");
    const Strings pending = r->pending_comments;
    const uint32_t offset = r->statement_offset;
    r->pending_comments = (Strings){0};
    lower_statements(r, body);
    r->pending_comments = pending;
    r->statement_offset = offset;
    return (Object){OBJECT_NONE, .node = call};
}

Object expand_macro(Reader *r, const Node *call, const Macro *macro)
{
    const int64_t fuel = r->fuel;
    const Objects values = match_arguments(r, call, macro->def);
    const Expansion *outer = r->expansion;
    const int mark = scope_mark(r);
    /* Bindings compare this address, so it must never be used again. */
    r->expansion = arena_copy(r->scratch, &(Expansion){macro}, sizeof(Expansion));
    descend(r, call);
    EACH (i, values) {
        if (values.items[i].kind == OBJECT_EXPR)
            check_depth(r, call, values.items[i].expr);
        scope_bind(r, macro->def->items.items[i]->text, values.items[i])->cost =
            (fuel - r->fuel) / values.count;
    }
    Object result = {OBJECT_NONE, .node = call};
    if (macro->def->kind == NODE_LAMBDA)
        result = eval(r, macro->def->a);
    else if (macro->is_python)
        run_python(r, macro->def->c, &result);
    else
        result = run_body(r, call, macro->def->c);
    r->depth--;
    scope_restore(r, mark);
    r->expansion = outer;
    return result;
}
