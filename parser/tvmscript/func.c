/* A whole PrimFunc: its decorator, its signature and its body. */
#include "ir/base/text.h"
#include "parser/lines.h"
#include "parser/tvmscript/reader.h"

static void read_flag(Reader *r, const Node *keyword)
{
    const Strings flags =
        LIST_LITERAL(Strings, const char *, "private", "s_tir", "check_well_formed");
    if (keyword->kind != NODE_KEYWORD || keyword->a->kind != NODE_BOOL)
        read_fail(r, keyword, "expected a flag, such as private=True");
    if (same_text(keyword->text, "private"))
        r->func.is_private = keyword->a->integer;
    else if (same_text(keyword->text, "s_tir"))
        r->func.is_s_tir = keyword->a->integer;
    else if (!same_text(keyword->text, "check_well_formed"))
        read_fail_as(r, "unknown-name", keyword, "prim_func has no flag '%s'%s", keyword->text,
                     text_suggestion(r->scratch, keyword->text, flags));
}

static void read_decorator(Reader *r, const Node *decorators)
{
    if (decorators->items.count > 1)
        read_fail(r, decorators, "a PrimFunc takes no decorator but @T.prim_func");
    const Node *decorator = decorators->items.items[0];
    const Node *path = decorator->kind == NODE_CALL ? decorator->a : decorator;
    if (path->kind == NODE_ATTRIBUTE && path->a->kind == NODE_NAME)
        r->alias = path->a->text;
    r->func.is_s_tir = r->is_classic;
    if (decorator->kind == NODE_CALL)
        EACH (i, decorator->items)
            read_flag(r, decorator->items.items[i]);
}

/* T.Buffer[(4, 4), "float32"] is an older way to write the call. */
static const Node *as_call(Reader *r, const Node *annotation)
{
    if (annotation->kind != NODE_INDEX || !namespace_path(r, annotation->a))
        return annotation;
    Node *call = arena_copy(r->scratch, annotation, sizeof *annotation);
    call->kind = NODE_CALL;
    const Nodes items = annotation->items;
    if (items.count > 1 && items.items[1]->kind != NODE_STRING) {
        Node *shape = arena_copy(r->scratch, annotation, sizeof *annotation);
        shape->kind = NODE_TUPLE;
        call->items = (Nodes){0};
        PUSH(r->scratch, call->items, shape);
    }
    return call;
}

static void read_param(Reader *r, const Node *param)
{
    if (!param->a || param->b)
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
    const Binding *size = map_get_text(&r->globals, param->text);
    const bool was_used =
        size && size->value.kind == OBJECT_EXPR && exprs_find(r->sizes, size->value.expr) >= 0;
    const Expr *var = was_used ? size->value.expr : new_var(r, target_name(r, param, ""), type);
    PUSH(r->arena, r->func.params, (Param){.var = var});
    scope_bind(r, param->text, expr_object(param, var));
}

static void read_signature(Reader *r, const Node *def)
{
    r->in_signature = true;
    const Nodes generics = def->a->a->items;
    EACH (i, generics)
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
    const Source text = {"", symbol, strlen(symbol)};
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

static const Func *lower_func(Reader *r, const Node *def)
{
    r->def = def;
    r->block = &r->root;
    r->root.depth = 1;
    r->func.name = arena_strdup(r->arena, def->text);
    r->func.span = (Span){r->source, def->offset, 0};
    r->func.span.length = (uint32_t)span_find(node_span(r->source, def), "(");
    read_decorator(r, def->a);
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

static const Func *read_item(Reader *r, const ModuleItem *item)
{
    const Node *suite = parse_kernel(r->scratch, item->span, r->diags, &r->comments);
    if (!suite)
        return NULL;
    if (setjmp(r->on_error))
        return NULL;
    return lower_func(r, suite->items.items[0]);
}

const Func *module_read_func(Arena *arena, const Module *module, const ModuleItem *item,
                             Diags *diags)
{
    Arena *scratch = arena_new();
    Reader r;
    reader_init(&r, arena, scratch, item->span, diags);
    r.module = module;
    r.is_classic = module->dialect == DIALECT_CLASSIC;
    r.in_class = item->in_class;
    const Func *func = read_item(&r, item);
    arena_free(scratch);
    return func;
}
