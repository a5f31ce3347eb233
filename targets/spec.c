/* Reads a target's text, as JSON or in the older `kind -key=value` form. */
#include "targets/spec.h"

#include "targets/words.h"

#include <yaml.h>

/* A target, its host, a list, and its items. This also ends a cycle of aliases. */
enum { MAX_JSON_DEPTH = 4, MAX_JSON_VALUES = 1024 };

static const Attr *string_attr(Arena *arena, const char *text)
{
    return attr_new(arena, (Attr){.kind = ATTR_STRING, .string = text});
}

static const char *add_entry(Arena *arena, Attrs *entries, const char *key, const Attr *value)
{
    if (attrs_find(*entries, key))
        return arena_printf(arena, "the target gives '%s' twice", key);
    PUSH(arena, *entries, (AttrEntry){key, value});
    return NULL;
}

static const char *read_options(Arena *arena, const char *text, Attrs *entries)
{
    const Strings words = words_split(arena, text, BLANKS);
    if (words.count == 0)
        return "the target is empty; give a kind such as 'cuda', or a tag";
    const char *problem = add_entry(arena, entries, "kind", string_attr(arena, words.items[0]));
    for (int i = 1; i < words.count && !problem; i++) {
        const char *word = words.items[i];
        if (word[0] != '-')
            return arena_printf(arena, "expected -NAME=VALUE in the target, not '%s'", word);
        word += strspn(word, "-");
        const size_t length = strcspn(word, "=");
        problem = add_entry(arena, entries, arena_strndup(arena, word, length),
                            word[length] ? string_attr(arena, word + length + 1)
                                         : attr_bool(arena, true));
    }
    return problem;
}

typedef struct {
    Arena *arena;
    yaml_document_t document;
    int values;
    const char *problem;
} Json;

static const Attr *json_value(Json *json, int index, int depth);

static Attr json_object(Json *json, const yaml_node_t *node, int depth)
{
    Attr object = {.kind = ATTR_MAP};
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top && !json->problem; pair++) {
        const char *key = attr_as_string(json_value(json, pair->key, depth + 1));
        const Attr *value = json_value(json, pair->value, depth + 1);
        if (!json->problem)
            json->problem = key ? add_entry(json->arena, &object.map, key, value)
                                : "a key in the target's JSON is not a string";
    }
    return object;
}

/* Scalars stay strings, but for null: the attribute that they fill gives them a type. */
static const Attr *json_value(Json *json, int index, int depth)
{
    Attr value = {.kind = ATTR_NONE};
    const yaml_node_t *node = yaml_document_get_node(&json->document, index);
    if (depth > MAX_JSON_DEPTH || ++json->values > MAX_JSON_VALUES) {
        json->problem = "the target's JSON is deeper or longer than any target";
    } else if (node->type == YAML_MAPPING_NODE) {
        value = json_object(json, node, depth);
    } else if (node->type == YAML_SEQUENCE_NODE) {
        value = (Attr){.kind = ATTR_ARRAY, .array = {0}};
        for (const yaml_node_item_t *item = node->data.sequence.items.start;
             item < node->data.sequence.items.top && !json->problem; item++)
            PUSH(json->arena, value.array, json_value(json, *item, depth + 1));
    } else {
        const char *text = (const char *)node->data.scalar.value;
        if (node->data.scalar.style != YAML_PLAIN_SCALAR_STYLE || !same_text(text, "null"))
            return string_attr(json->arena, arena_strdup(json->arena, text));
    }
    return attr_new(json->arena, value);
}

static const char *syntax_problem(Arena *arena, const yaml_parser_t *parser)
{
    return arena_printf(arena, "the target is not valid JSON: %s at character %zu",
                        parser->problem ? parser->problem : "out of memory",
                        parser->problem_mark.index + 1);
}

static const char *read_json(Arena *arena, const char *text, Attrs *entries)
{
    Json json = {.arena = arena};
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    if (yaml_parser_load(&parser, &json.document)) {
        *entries = json_value(&json, 1, 1)->map;
        yaml_document_delete(&json.document);
        /* Only a second load sees what follows the closing brace. */
        if (yaml_parser_load(&parser, &json.document))
            yaml_document_delete(&json.document);
    }
    if (parser.error != YAML_NO_ERROR)
        json.problem = syntax_problem(arena, &parser);
    yaml_parser_delete(&parser);
    return json.problem;
}

const char *spec_read(Arena *arena, const char *text, Attrs *entries)
{
    *entries = (Attrs){0};
    if (strlen(text) > MAX_TARGET_TEXT)
        return arena_printf(arena, "the target is longer than %d bytes", MAX_TARGET_TEXT);
    text += strspn(text, BLANKS);
    return text[0] == '{' ? read_json(arena, text, entries) : read_options(arena, text, entries);
}
