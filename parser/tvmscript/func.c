/* A whole PrimFunc: its decorator, its signature and its body. */
#include "ir/base/text.h"
#include "parser/lines.h"
#include "parser/tvmscript/reader.h"

FuncFlags read_flags(Reader *r, Objects keywords)
{
    const Strings names =
        LIST_LITERAL(Strings, const char *, "private", "s_tir", "check_well_formed");
    FuncFlags flags = {0};
    for (int i = 0; i < keywords.count; i += 2) {
        const Object name = keywords.items[i], value = keywords.items[i + 1];
        const int flag = strings_find(names, name.string);
        if (flag < 0)
            read_fail_as(r, "unknown-name", name.node, "prim_func has no flag '%s'%s", name.string,
                         py_suggestion(r->py, name.string, names));
        if (value.kind != OBJECT_BOOL)
            fail_expected(r, value, "a flag, such as private=True");
        flags.is_private |= flag == 0 && value.integer;
        flags.is_s_tir |= flag == 1 && value.integer;
    }
    return flags;
}

static FuncFlags read_decorator(Reader *r, const Node *decorators)
{
    if (decorators->items.count > 1)
        read_fail(r, decorators, "a PrimFunc takes no decorator but @T.prim_func");
    const Node *decorator = decorators->items.items[0];
    const Node *path = decorator->kind == NODE_CALL ? decorator->a : decorator;
    if (path->kind == NODE_ATTRIBUTE && path->a->kind == NODE_NAME)
        r->alias = path->a->text;
    Args args = {0};
    if (decorator->kind == NODE_CALL &&
        (py_eval_args(r->py, decorator, &args) || args.positional.count))
        read_fail(r, decorator, "expected a flag, such as private=True");
    return read_flags(r, args.keywords);
}

static bool is_dtype(Reader *r, const Node *node)
{
    const int kind = eval(r, node).kind;
    return kind == OBJECT_STRING || kind == OBJECT_TYPE;
}

/* T.Buffer[(4, 4), "float32"] is an older way to write the call. */
static const Node *as_call(Reader *r, const Node *annotation)
{
    if (annotation->kind != NODE_INDEX || !namespace_member(r, annotation->a))
        return annotation;
    Node *call = arena_copy(r->scratch, annotation, sizeof *annotation);
    call->kind = NODE_CALL;
    const Nodes items = annotation->items;
    if (items.count > 1 && items.items[1]->kind != NODE_STRING &&
        items.items[0]->kind != NODE_TUPLE && items.items[0]->kind != NODE_LIST &&
        !is_dtype(r, items.items[1])) {
        Node *shape = arena_copy(r->scratch, annotation, sizeof *annotation);
        shape->kind = NODE_TUPLE;
        call->items = (Nodes){0};
        PUSH(r->scratch, call->items, shape);
    }
    return call;
}

static void read_param(Reader *r, const Node *param)
{
    if (!param->a || param->b || param->op != PY_ADD)
        read_fail(r, param,
                  "a parameter needs a type, such as T.Buffer((4,), \"float32\"), "
                  "and takes no default");
    if (scope_find(r, param->text))
        read_fail(r, param, "the parameter '%s' is named twice", param->text);
    const Object annotation = eval_for(r, as_call(r, param->a), param);
    if (annotation.kind == OBJECT_BUFFER && annotation.is_alias) {
        PUSH(r->arena, r->func.params, (Param){.buffer = annotation.buffer});
        scope_bind(r, param->text, annotation);
        return;
    }
    const TypeSpec type = as_type(r, annotation);
    if (type.dtype.code == TYPE_VOID)
        read_fail(r, param->a, "a parameter cannot be void");
    const Expr *size = scope_find_size(r, param->text);
    const Expr *var = size ? size : new_var(r, target_name(r, param, ""), type);
    PUSH(r->arena, r->func.params, (Param){.var = var});
    scope_bind(r, param->text, expr_object(param, var));
}

static void read_signature(Reader *r, const Node *def)
{
    r->in_signature = true;
    const Nodes generics = def->a->a->items;
    EACH (i, generics)
        if (generics.items[i]->text)
            scope_size_var(r, generics.items[i]->text, DT_INT64);
    EACH (i, def->items)
        read_param(r, def->items.items[i]);
    r->func.result = def->b && def->b->kind != NODE_NONE ? as_dtype(r, eval(r, def->b)) : DT_VOID;
    r->in_signature = false;
}

/* A function's symbol is its name unless an attribute says otherwise. A bare function takes that
 * name; in a class others may call it, so it keeps its own, and the attribute. */
static void settle_name(Reader *r)
{
    const char *symbol = attr_as_string(attrs_find(r->func.attrs, "global_symbol"));
    if (!symbol || r->func.is_private)
        return;
    const Source text = {"", symbol, .length = strlen(symbol)};
    Diags ignored = {.arena = r->scratch};
    const Node *name = parse_expression(r->scratch, source_span(&text), &ignored);
    if (!r->in_class && name && name->kind == NODE_NAME && same_text(name->text, symbol))
        r->func.name = symbol;
    if (same_text(symbol, r->func.name))
        r->func.attrs = attrs_without(r->arena, r->func.attrs, "global_symbol");
}

static const Comments *signature_comments(Reader *r, const Node *def)
{
    const Node header = {NODE_WITH, .offset = def->offset, .c = def->c};
    const char *beside = comments_reach(r, &header);
    return comments_take(r, beside);
}

const Func *lower_func(Reader *r, const Node *def, PyScope *closure, const FuncFlags *given)
{
    r->py->cx.host = r;
    r->py->cx.source = r->source;
    r->py->cx.caller = (Span){0};
    r->py->cx.is_strict = true;
    r->py->at = r->def = def;
    r->is_classic = r->dialect == DIALECT_CLASSIC;
    r->is_dumped = r->in_class && r->host->keeps_text;
    scope_begin(r, closure);
    r->block = &r->root;
    r->root.depth = 1;
    r->func.name = arena_strdup(r->arena, def->text);
    r->func.span = (Span){r->source, def->offset, 0};
    r->func.span.length = (uint32_t)span_find(node_span(r->source, def), "(");
    const FuncFlags flags = given ? *given : read_decorator(r, def->a);
    r->func.is_private = flags.is_private;
    r->func.is_s_tir = flags.is_s_tir || r->is_classic;
    read_signature(r, def);
    const Comments *outside = signature_comments(r, def);

    r->func.body = add_root_block(r, lower_body(r, def->c));
    r->func.is_s_tir |= r->func.body->holds & HAS_BLOCK;
    settle_name(r);
    if (outside || r->root.comments.count || r->pending_comments.count) {
        Comments comments = outside ? *outside : (Comments){0};
        comments.inside = r->root.comments;
        comments.after = r->pending_comments;
        r->func.comments = arena_copy(r->arena, &comments, sizeof comments);
    }
    return func_new(r->arena, r->func);
}
