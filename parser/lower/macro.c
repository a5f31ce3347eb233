/* Functions under @T.inline or @T.macro: a call writes out the body in its place. */
#include "ir/text.h"
#include "parser/lower/reader.h"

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
    if (!is_macro(r, def))
        read_fail(r, def, "a PrimFunc can use the function '%s' only if that has @T.inline",
                  def->text);
    const Macro macro = {def, scope_mark(r) + 1, r->expansion};
    return (Object){OBJECT_MACRO, .node = def,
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
    Objects values = {0};
    int next = 0, keywords = 0;
    EACH (i, call->items)
        keywords += call->items.items[i]->kind == NODE_KEYWORD;
    EACH (i, def->items) {
        const Node *param = def->items.items[i], *keyword = find_keyword(call, param->text);
        Object value;
        if (param->op == PY_MUL) {
            value = (Object){OBJECT_LIST, .node = call,
                             .list = SLICE(Objects, positional, next, positional.count)};
            next = positional.count;
        } else if (next < positional.count) {
            value = positional.items[next++];
        } else if (keyword || param->b) {
            value = eval(r, keyword ? keyword->a : param->b);
            keywords -= keyword != NULL;
        } else {
            read_fail(r, call, "%s needs the argument '%s'", def->text, param->text);
        }
        PUSH(r->scratch, values, value);
    }
    if (next < positional.count || keywords)
        read_fail(r, call, "%s is given an argument that it does not take", def->text);
    return values;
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
    const Object result = run_body(r, call, macro->def->c);
    r->depth--;
    scope_restore(r, mark);
    r->expansion = outer;
    return result;
}
