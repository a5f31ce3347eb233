/* The values of a recipe: replacing `$param` in them, and checking their types. */
#include "passes/script/recipe/recipe.h"

#include <strings.h>

enum { MAX_EXPANDED_TEXT = 1000000 };

void recipe_abandon(RecipeReader *r)
{
    longjmp(r->on_error, 1);
}

void recipe_fail(RecipeReader *r, const char *code, Span span, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *message = arena_vprintf(r->arena, format, args);
    va_end(args);
    diag_add(r->diags, DIAG_BAD_INPUT, code, span, "%s", message);
    for (int i = r->uses.count - 1; i >= 0 && i >= r->uses.count - 3; i--)
        diag_add(r->diags, DIAG_NOTE, "used-here", r->uses.items[i]->span, "in this use of '%s'",
                 r->uses.items[i]->text);
    recipe_abandon(r);
}

void fail_type(RecipeReader *r, const Doc *doc, const char *what, const char *wanted)
{
    const bool is_quoted = doc->kind == DOC_SCALAR && !doc->is_plain;
    recipe_fail(r, "wrong-type", doc->span, "%s must be %s, not %s", what, wanted,
                is_quoted ? "a quoted string" : doc_kind_name(doc));
}

void fail_key(RecipeReader *r, const Doc *map, int entry, const char *what, Strings keys)
{
    const Doc *key = map->items.items[entry];
    for (int i = 1; i < entry; i += 2) {
        const Doc *value = map->items.items[i];
        if (value->kind == DOC_SCALAR && value->is_plain && strstr(value->text, "lambda"))
            recipe_fail(
                r, "unknown-key", value->span,
                "YAML cuts this lambda at its commas, and takes '%s' for a key; quote the value",
                key->text);
    }
    const char *advice = text_suggestion(r->arena, key->text, keys);
    Text list = {.arena = r->arena};
    EACH (i, keys)
        text_printf(&list, "%s%s", i ? ", " : "; its keys are ", keys.items[i]);
    recipe_fail(r, "unknown-key", key->span, "%s has no key '%s'%s", what, key->text,
                advice[0] ? advice : text_string(&list));
}

void param_set(Arena *arena, ParamScope *scope, const char *name, const Doc *value)
{
    if (!map_get_text(&scope->parameters, name))
        PUSH(arena, scope->names, name);
    map_put_text(arena, &scope->parameters, name,
                 arena_copy(arena, &(Parameter){.value = value}, sizeof(Parameter)));
}

/* A parameter's own value may mention others, from the scope that it was written in. */
static const Doc *param_value(RecipeReader *r, const char *name, Span span)
{
    const ParamScope *const scopes[] = {r->scope, &r->overrides, &r->params};
    Parameter *parameter = NULL;
    const ParamScope *const inner = r->scope;
    Strings known = {0};
    for (int i = 0; i < COUNT_OF(scopes) && !parameter; i++) {
        parameter = scopes[i] ? map_get_text(&scopes[i]->parameters, name) : NULL;
        r->scope = i ? NULL : inner;
    }
    for (int i = 0; i < COUNT_OF(scopes) && !parameter; i++)
        if (scopes[i])
            PUSH_ALL(r->arena, known, scopes[i]->names);
    if (!parameter) {
        const char *advice = text_suggestion(r->arena, name, known);
        recipe_fail(r, "undefined-param", span, "the parameter $%s is not defined%s", name,
                    advice[0] ? advice
                              : "; set it in `params` or with -D, or write $$ for a dollar sign");
    }
    if (parameter->is_being_expanded)
        recipe_fail(r, "cycle", span, "the parameter $%s is defined by itself", name);
    if (++r->params_open > MAX_DOCUMENT_DEPTH)
        recipe_fail(r, "limit", span, "parameters refer to each other more than %d deep, the limit",
                    MAX_DOCUMENT_DEPTH);
    parameter->is_used = parameter->is_being_expanded = true;
    parameter->value = params_expand_deeply(r, parameter->value);
    parameter->is_being_expanded = false;
    r->params_open--;
    r->scope = inner;
    return parameter->value;
}

/* Reads `$name` or `${name}` at `*text`; NULL if neither stands there. */
static const char *read_reference(Arena *arena, const char **text)
{
    const bool is_braced = (*text)[1] == '{';
    const char *start = *text + 1 + is_braced, *end = start;
    while (*end == '_' || (*end & 0x80) || ((*end | 0x20) >= 'a' && (*end | 0x20) <= 'z') ||
           (end > start && *end >= '0' && *end <= '9'))
        end++;
    if (end == start || (is_braced && *end != '}'))
        return NULL;
    *text = end + is_braced;
    return arena_strndup(arena, start, (size_t)(end - start));
}

static const Doc *interpolate(RecipeReader *r, const Doc *doc)
{
    Text text = {.arena = r->arena};
    for (const char *at = doc->text; *at;) {
        const bool is_first = at == doc->text;
        const char *name = *at == '$' ? read_reference(r->arena, &at) : NULL;
        if (!name) {
            text_add_char(&text, *at);
            at += starts_with(at, "$$") ? 2 : 1;
            continue;
        }
        const Doc *value = param_value(r, name, doc->span);
        if (is_first && !*at)
            return value;
        if (value->kind != DOC_SCALAR)
            recipe_fail(r, "wrong-type", doc->span, "$%s is %s, which cannot be a part of a text",
                        name, doc_kind_name(value));
        text_add(&text, value->text);
        if (text.length > MAX_EXPANDED_TEXT)
            recipe_fail(r, "limit", doc->span,
                        "with its parameters this text is longer than %d bytes, the limit",
                        MAX_EXPANDED_TEXT);
    }
    Doc *copy = arena_copy(r->arena, doc, sizeof *doc);
    copy->text = text_string(&text);
    copy->is_expanded = true;
    return copy;
}

const Doc *params_expand(RecipeReader *r, const Doc *doc)
{
    if (++r->nodes_read > MAX_DOCUMENT_NODES)
        recipe_fail(
            r, "limit", doc->span,
            "with its parameters and uses expanded the recipe holds more than %d values, the limit",
            MAX_DOCUMENT_NODES);
    return doc->kind == DOC_SCALAR && !doc->is_expanded && strchr(doc->text, '$')
               ? interpolate(r, doc)
               : doc;
}

const Doc *params_expand_deeply(RecipeReader *r, const Doc *doc)
{
    if (doc->is_expanded || doc->kind == DOC_SCALAR)
        return params_expand(r, doc);
    Doc *copy = arena_copy(r->arena, params_expand(r, doc), sizeof *doc);
    copy->is_expanded = true;
    UNSHARE(r->arena, copy->items);
    EACH (i, copy->items) {
        const Doc *item = copy->items.items[i];
        if (doc->kind == DOC_LIST || i % 2)
            item = copy->items.items[i] = params_expand_deeply(r, item);
        if (item->depth >= MAX_DOCUMENT_DEPTH)
            recipe_fail(r, "limit", doc->span, "this is nested more than %d deep, the limit",
                        MAX_DOCUMENT_DEPTH);
        if (item->depth >= copy->depth)
            copy->depth = (item->depth + 1U) & 0xFFFF;
    }
    return copy;
}

const Doc *expect_map(RecipeReader *r, const Doc *doc, const char *what)
{
    static const Doc empty = {.kind = DOC_MAP};
    doc = doc ? params_expand(r, doc) : &empty;
    if (doc->kind != DOC_MAP && !doc_is_null(doc))
        fail_type(r, doc, what, "a mapping");
    return doc->kind == DOC_MAP ? doc : &empty;
}

const Doc *expect_keys(RecipeReader *r, const Doc *doc, const char *what, Strings keys)
{
    const Doc *map = expect_map(r, doc, what);
    for (int i = 0; i < map->items.count; i += 2)
        if (strings_find(keys, map->items.items[i]->text) < 0)
            fail_key(r, map, i, what, keys);
    return map;
}

Docs one_or_many(RecipeReader *r, const Doc *doc)
{
    Docs items = {0};
    doc = doc ? params_expand(r, doc) : NULL;
    if (doc && doc->kind == DOC_LIST)
        return doc->items;
    if (doc && !doc_is_null(doc))
        PUSH(r->arena, items, doc);
    return items;
}

Docs expect_list(RecipeReader *r, const Doc *doc, const char *what)
{
    doc = doc ? params_expand(r, doc) : NULL;
    if (doc && doc->kind != DOC_LIST && !doc_is_null(doc))
        fail_type(r, doc, what, "a list");
    return one_or_many(r, doc);
}

const char *expect_text(RecipeReader *r, const Doc *doc, const char *what)
{
    doc = params_expand(r, doc);
    if (doc->kind != DOC_SCALAR || doc_is_null(doc))
        fail_type(r, doc, what, "a name");
    return doc->text;
}

bool doc_as_bool(const Doc *doc, bool *value)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    for (int i = 0; i < COUNT_OF(words) && doc->kind == DOC_SCALAR && doc->is_plain; i++) {
        if (strcasecmp(doc->text, words[i]) == 0) {
            *value = i % 2;
            return true;
        }
    }
    return false;
}

bool expect_bool(RecipeReader *r, const Doc *doc, const char *what)
{
    bool value;
    doc = params_expand(r, doc);
    if (!doc_as_bool(doc, &value))
        fail_type(r, doc, what, "true or false");
    return value;
}

int64_t expect_integer(RecipeReader *r, const Doc *doc, const char *what)
{
    doc = params_expand(r, doc);
    if (doc->kind != DOC_SCALAR || doc_scalar(doc).kind != V_INT)
        fail_type(r, doc, what, "an integer");
    return doc_scalar(doc).integer;
}
