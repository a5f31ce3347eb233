/* The arguments of a recipe's step. A scalar takes its type from the parameter that it fills. */
#include "passes/script/recipe/recipe.h"

typedef struct {
    RecipeReader *reader;
    const Instr *instr;
    const InstrParam *param;
} Filling;

static _Noreturn void fail_argument(const Filling *f, const Doc *doc, bool is_item)
{
    Arena *arena = f->reader->arena;
    const char *what = arena_printf(arena, "%s'%s' of %s", is_item ? "each item of " : "",
                                    f->param->name, f->instr->name);
    const bool wants_list = f->param->flags & P_LIST && !is_item;
    fail_type(f->reader, doc, what,
              wants_list ? "a list" : value_kinds_text(arena, f->param->types));
}

static const Node *code_node(RecipeReader *r, const Doc *doc)
{
    Diags diags = {.arena = r->arena};
    const Node *node = node_of_code(r->arena, doc->span, doc->text, &diags);
    if (!node)
        recipe_fail(r, diags.list.items[0].code, doc->span, "%s%s", diags.list.items[0].message,
                    doc->is_plain && strchr(doc->text, '(') ? "; if it has commas, quote it" : "");
    return node;
}

static bool is_sampled(const RecipeReader *r, const Doc *doc)
{
    return doc->is_plain && map_get_text(&r->sampled, doc->text);
}

/* Where any type will do, the spelling decides. */
static const Node *untyped_node(RecipeReader *r, const Doc *doc)
{
    doc = params_expand(r, doc);
    if (doc->kind == DOC_SCALAR) {
        const Value value = doc_scalar(doc);
        if (doc->is_code)
            return code_node(r, doc);
        if (value.kind != V_STRING)
            return node_of_number(r->arena, doc->span, value);
        const bool is_call =
            doc->is_plain && starts_with(doc->text, "T.") && strchr(doc->text, '(');
        return is_call || is_sampled(r, doc)
                   ? code_node(r, doc)
                   : node_of_text(r->arena, NODE_STRING, doc->span, doc->text);
    }
    Nodes items = {0};
    EACH (i, doc->items) {
        const Doc *item = doc->items.items[i];
        if (doc->kind == DOC_LIST) {
            PUSH(r->arena, items, untyped_node(r, item));
            continue;
        }
        Node *pair = node_make(r->arena, NODE_PAIR, item->span);
        pair->a = node_of_text(r->arena, NODE_STRING, item->span, item->text);
        pair->b = untyped_node(r, doc->items.items[++i]);
        PUSH(r->arena, items, pair);
    }
    return node_of_items(r->arena, doc->kind == DOC_MAP ? NODE_DICT : NODE_LIST, doc->span, items);
}

static bool is_literal(const Node *node)
{
    node = node->kind == NODE_UNARY ? node->a : node;
    return node->kind >= NODE_INT && node->kind <= NODE_NONE;
}

/* A number may be computed from sampled values and parameters; where the step takes an expression,
 * from the function's sizes too. */
static const Node *computed_node(const Filling *f, const Doc *doc)
{
    const unsigned types = f->param->types;
    if (types & V_INDEX_MAP) {
        const Node *code = code_node(f->reader, doc);
        return is_literal(code->a) ? NULL : code;
    }
    if (!(types & (V_INT | V_FLOAT)))
        return NULL;
    const Node *code =
        node_of_code(f->reader->arena, doc->span, doc->text, &(Diags){.arena = f->reader->arena});
    if (!code || is_literal(code->a))
        return NULL;
    const bool is_known =
        code->a->kind != NODE_NAME || types & V_EXPR || is_sampled(f->reader, doc);
    return is_known ? code : NULL;
}

/* NULL if the scalar fits none of the parameter's types. */
static const Node *scalar_node(const Filling *f, const Doc *doc)
{
    Arena *arena = f->reader->arena;
    const unsigned types = f->param->types;
    const Value value = doc_scalar(doc);
    bool truth;
    if (doc->is_code)
        return code_node(f->reader, doc);
    if (value.kind & types & (V_NONE | V_INT | V_FLOAT) || (value.kind == V_INT && types & V_FLOAT))
        return node_of_number(arena, doc->span, value);
    if (types & V_BOOL && doc_as_bool(doc, &truth))
        return node_of_number(arena, doc->span, BOOL(truth));
    if (types & V_NONE && doc->is_plain && same_text(doc->text, "none"))
        return node_of_number(arena, doc->span, NONE);
    if (value.kind == V_NONE || (value.kind == V_FLOAT && types & V_INT))
        return NULL;
    if (types & (V_STRING | V_BLOCK | V_LOOP))
        return node_of_text(arena, NODE_STRING, doc->span, doc->text);
    return value.kind == V_STRING ? computed_node(f, doc) : NULL;
}

static const Node *item_node(const Filling *f, const Doc *doc, bool is_item)
{
    doc = params_expand(f->reader, doc);
    const Node *node = doc->kind == DOC_SCALAR ? scalar_node(f, doc) : NULL;
    if (!node)
        fail_argument(f, doc, is_item);
    return node;
}

static const Node *list_node(const Filling *f, Span span, Docs items)
{
    Nodes nodes = {0};
    EACH (i, items)
        PUSH(f->reader->arena, nodes, item_node(f, items.items[i], true));
    return node_of_items(f->reader->arena, NODE_LIST, span, nodes);
}

static const Node *argument_node(const Filling *f, const Doc *doc)
{
    RecipeReader *r = f->reader;
    const InstrParam *param = f->param;
    const bool has_handles = param_handle_kinds(param, false);
    doc = params_expand(r, doc);
    if (doc->kind == DOC_LIST && (param->flags & P_LIST || (has_handles && param->types & V_LIST)))
        return list_node(f, doc->span, doc->items);
    if ((param->types & V_MAP && !doc_is_null(doc)) ||
        (doc->kind == DOC_LIST && param->types & V_LIST))
        return untyped_node(r, doc);
    if (!(param->flags & P_LIST))
        return item_node(f, doc, false);

    if (doc->kind == DOC_SCALAR) {
        const bool means_all =
            doc->is_plain && same_text(doc->text, "all") && same_text(param->name, "consumers");
        if (param->fallback.kind == V_NONE && (doc_is_null(doc) || means_all))
            return node_of_number(r->arena, doc->span, NONE);
        if (has_handles && !doc_is_null(doc))
            return list_node(f, doc->span, (Docs){&doc, 1, 0});
        if (is_sampled(r, doc))
            return code_node(r, doc);
    }
    fail_argument(f, doc, false);
}

static void read_keys(RecipeReader *r, const Doc *map, StepSyntax *call)
{
    const Instr *instr = call->instr;
    for (int i = 0; i < map->items.count; i += 2) {
        const char *key = map->items.items[i]->text;
        if (instr_param_index(instr, key) < 0 && !same_text(key, "as") &&
            !same_text(key, "optional") && !(step_takes_tail(instr) && same_text(key, "tail")))
            fail_key(r, map, i, instr->name, step_keys(r->arena, instr));
    }
    for (int i = 0; i < instr_param_count(instr); i++) {
        const Doc *value = doc_find(map, instr->params[i].name);
        call->args[i] =
            value ? argument_node(&(Filling){r, instr, &instr->params[i]}, value) : NULL;
    }
    const Doc *tail = step_takes_tail(instr) ? doc_find(map, "tail") : NULL;
    if (tail)
        call->tail = node_of_text(r->arena, NODE_STRING, tail->span,
                                  expect_text(r, tail, "'tail' of split"));
}

StepSyntax read_arguments(RecipeReader *r, const Instr *instr, const Doc *key, const Doc *value)
{
    StepSyntax call = {.instr = instr};
    if (value && value->kind == DOC_MAP)
        read_keys(r, value, &call);
    else if (value && !doc_is_null(value) && !instr_param_count(instr))
        recipe_fail(r, "extra-argument", value->span, "%s takes no arguments", instr->name);
    else if (value && !doc_is_null(value))
        call.args[0] = argument_node(&(Filling){r, instr, instr->params}, value);
    for (int i = 0; i < instr_param_count(instr); i++)
        if (!call.args[i] && !instr->params[i].fallback.kind)
            recipe_fail(r, "missing-argument", key->span, "%s needs '%s'", instr->name,
                        instr->params[i].name);
    return call;
}
