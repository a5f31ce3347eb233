/* A recipe's lists of steps, with each `use` replaced by the steps that it names. */
#include "passes/script/recipe/recipe.h"

/* One item of a list, taken apart. */
typedef struct {
    const Doc *name, *value;
    const Doc *as, *optional, *with;
} Item;

static const Doc *beside_or_among(RecipeReader *r, const Doc *outer, const Doc *inner,
                                  const char *key)
{
    const Doc *beside = doc_find(outer, key), *among = inner ? doc_find(inner, key) : NULL;
    if (beside && among)
        recipe_fail(r, "repeated-key", beside->span,
                    "'%s' is given twice, beside the step and among its keys", key);
    return beside ? beside : among;
}

static bool is_step(const char *name)
{
    return same_text(name, "use") || step_find(name);
}

static _Noreturn void fail_second_key(RecipeReader *r, const Doc *first, const Doc *second)
{
    const Doc *step = is_step(first->text) ? first : second,
              *other = step == first ? second : first;
    const Instr *instr = step_find(step->text);
    if (is_step(other->text))
        recipe_fail(r, "unknown-key", second->span,
                    "one item holds two steps, %s and %s; start each with '- '", first->text,
                    second->text);
    if (instr && strings_find(step_keys(r->arena, instr), other->text) >= 0)
        recipe_fail(r, "unknown-key", other->span,
                    "'%s' stands beside %s, but is one of its keys; indent it further", other->text,
                    step->text);
    recipe_fail(r, "unknown-key", other->span, "a step has no key '%s'%s", other->text,
                text_suggestion(r->arena, other->text, KEYS("as", "optional", "with")));
}

static Item take_apart(RecipeReader *r, const Doc *doc)
{
    if (doc->kind == DOC_SCALAR && !doc_is_null(doc))
        return (Item){.name = doc};
    if (doc->kind != DOC_MAP)
        fail_type(r, doc, "a step", "a mapping such as `unroll: C.i`");
    Item item = {.with = doc_find(doc, "with")};
    for (int i = 0; i < doc->items.count; i += 2) {
        const Doc *key = doc->items.items[i];
        if (strings_find(KEYS("as", "optional", "with"), key->text) >= 0)
            continue;
        if (item.name && !is_step(item.name->text) && !is_step(key->text))
            break;
        if (item.name)
            fail_second_key(r, item.name, key);
        item.name = key;
        item.value = params_expand(r, doc->items.items[i + 1]);
    }
    if (!item.name)
        recipe_fail(r, "unknown-step", doc->span, "this item names no step");
    item.as = beside_or_among(r, doc, item.value, "as");
    item.optional = beside_or_among(r, doc, item.value, "optional");
    return item;
}

static const Node *result_name(RecipeReader *r, const Doc *doc, const Instr *instr)
{
    const char *name = expect_text(r, doc, "a name in 'as'");
    if (instr->result & V_INT || map_get_text(&r->sampled, name))
        map_put_text(r->arena, &r->sampled, name, instr->result & V_INT ? name : NULL);
    return node_of_text(r->arena, NODE_NAME, doc->span, name);
}

static const Node *result_names(RecipeReader *r, const Doc *as, const Instr *instr)
{
    as = params_expand(r, as);
    if (instr->result == V_NONE)
        recipe_fail(r, "unknown-key", as->span, "%s has no result for 'as' to name", instr->name);
    if (as->kind != DOC_LIST)
        return result_name(r, as, instr);
    Nodes names = {0};
    EACH (i, as->items) {
        const Node *name = result_name(r, as->items.items[i], instr);
        for (int k = 0; k < i && i < MAX_INDENT_DEPTH && !same_text(name->text, "_"); k++)
            if (same_text(names.items[k]->text, name->text))
                recipe_fail(r, "repeated-key", as->items.items[i]->span,
                            "'as' gives the name '%s' twice", name->text);
        PUSH(r->arena, names, name);
    }
    return node_of_items(r->arena, NODE_TUPLE, as->span, names);
}

static const Node *read_call(RecipeReader *r, const Item *item)
{
    const char *name = item->name->text;
    const Instr *instr = step_find(name);
    if (!instr) {
        Strings names = step_names(r->arena);
        PUSH(r->arena, names, "use");
        recipe_fail(r, "unknown-step", item->name->span, "there is no step '%s'%s", name,
                    map_get_text(&r->defines, name)
                        ? text_concat(r->arena, "; to run that list, write use: ", name)
                        : text_suggestion(r->arena, name, names));
    }
    if (instr == &script_steps[STEP_WORK_ON])
        recipe_fail(r, "unknown-step", item->name->span,
                    "work_on is for traces; a recipe lists steps under `functions`");
    if (item->with)
        recipe_fail(r, "unknown-key", item->with->span, "'with' belongs to `use`, not to %s", name);
    const StepSyntax call = read_arguments(r, instr, item->name, item->value);
    return node_of_call(r->arena, item->name->span, &call,
                        item->as ? result_names(r, item->as, instr) : NULL);
}

static void check_not_in_use(RecipeReader *r, const Doc *name)
{
    Text cycle = {.arena = r->arena};
    EACH (i, r->uses)
        if (cycle.length || same_text(r->uses.items[i]->text, name->text))
            text_printf(&cycle, "%s -> ", r->uses.items[i]->text);
    if (cycle.length)
        recipe_fail(r, "cycle", name->span, "the uses form a cycle: %s%s", text_string(&cycle),
                    name->text);
    if (r->uses.count >= MAX_DOCUMENT_DEPTH)
        recipe_fail(r, "limit", name->span, "uses are nested more than %d deep, the limit",
                    MAX_DOCUMENT_DEPTH);
}

/* `declared` is a list of required names, or a mapping from names to defaults. */
static ParamScope bind_parameters(RecipeReader *r, const Doc *name, const Doc *declared,
                                  const Doc *with)
{
    const bool has_defaults = declared && declared->kind == DOC_MAP;
    const Docs entries =
        has_defaults ? declared->items : expect_list(r, declared, "'params' of a definition");
    ParamScope scope = {0};
    for (int i = 0; i < entries.count; i += 1 + has_defaults)
        param_set(r->arena, &scope, expect_text(r, entries.items[i], "a parameter"),
                  has_defaults ? entries.items[i + 1] : NULL);
    with = expect_keys(r, with, arena_printf(r->arena, "'%s'", name->text), scope.names);
    for (int i = 0; i < with->items.count; i += 2)
        param_set(r->arena, &scope, with->items.items[i]->text,
                  params_expand_deeply(r, with->items.items[i + 1]));
    EACH (i, scope.names)
        if (!((const Parameter *)map_get_text(&scope.parameters, scope.names.items[i]))->value)
            recipe_fail(r, "missing-argument", name->span, "'%s' needs '%s'; give it in `with`",
                        name->text, scope.names.items[i]);
    return scope;
}

static Actions read_use(RecipeReader *r, const Item *item)
{
    const Doc *name = item->value ? item->value : item->name;
    const Doc *definition = map_get_text(&r->defines, expect_text(r, name, "'use'"));
    if (!definition)
        recipe_fail(r, "unknown-step", name->span, "nothing in `define` is named '%s'%s",
                    name->text, text_suggestion(r->arena, name->text, r->define_names));
    if (item->as)
        recipe_fail(r, "unknown-key", item->as->span,
                    "`use` has no result; the names that its steps bind stay bound");
    check_not_in_use(r, name);
    const bool is_list = definition->kind == DOC_LIST;
    const ParamScope scope =
        bind_parameters(r, name, is_list ? NULL : doc_find(definition, "params"), item->with);
    const ParamScope *outer = r->scope;
    r->scope = &scope;
    PUSH(r->arena, r->uses, name);
    const Actions actions = read_steps(r, is_list ? definition : doc_find(definition, "steps"));
    TRUNCATE(r->uses, r->uses.count - 1);
    r->scope = outer;
    return actions;
}

Actions read_steps(RecipeReader *r, const Doc *list)
{
    const Docs docs = expect_list(r, list, "'steps'");
    Actions actions = {0};
    EACH (i, docs) {
        const Item item = take_apart(r, params_expand(r, docs.items[i]));
        Action action = {.span = item.name->span,
                         .is_optional =
                             item.optional && expect_bool(r, item.optional, "'optional'")};
        if (++r->steps_read > MAX_STEPS)
            recipe_fail(r, "limit", action.span,
                        "with its uses expanded the recipe has more than %d steps, the limit",
                        MAX_STEPS);
        if (same_text(item.name->text, "use")) {
            action.group = read_use(r, &item);
            action.group_name = item.value ? item.value->text : item.name->text;
        } else {
            action.statement = read_call(r, &item);
        }
        PUSH(r->arena, actions, action);
    }
    return actions;
}
