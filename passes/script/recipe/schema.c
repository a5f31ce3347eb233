/* The JSON Schema of recipes, for editors. The steps come from the instruction table.
 *
 * A scalar takes its type from its parameter, and any value may be a `$param`, so the schema lets a
 * string stand wherever one might be right. */
#include "ir/analysis/kernel_kind.h"
#include "ir/base/json.h"
#include "passes/script/recipe/recipe.h"
#include "passes/script/step_help.h"

/* In these texts ' stands for ", and @name for a reference to a definition. */
static const char *const frame[] = {
    "{",
    "  '$schema': 'http://json-schema.org/draft-07/schema#',",
    "  'title': 'tirsched recipe',",
    "  'anyOf': [@recipe, @steps],",
    "  'definitions': {",
    "    'param': {'type': 'string', 'pattern': '^[$]'},",
    "    'name': {'type': ['string', 'number', 'boolean']},",
    "    'names': {'anyOf': [@name, {'type': 'array', 'items': @name}]},",
    "    'flag': {'anyOf': [{'type': 'boolean'}, {'enum': ['yes', 'no', 'on', 'off']}, @param]},",
    "    'integer': {'anyOf': [{'type': 'integer'}, @param]},",
    "    'target': {'type': ['string', 'object', 'null']},",
    "    'rules': {'anyOf': [@names, {'type': 'null'}]},",
    "    'steps': {'anyOf': [{'type': ['array', 'null'], 'items': @step}, @param]},",
    "    'recipe': {'type': 'object', 'additionalProperties': false, 'properties': {",
    "      'target': @target,",
    "      'params': {'type': ['object', 'null']},",
    "      'include': @names,",
    "      'define': {'type': ['object', 'null'],",
    "        'additionalProperties': {'anyOf': [@steps, @definition]}},",
    "      'hooks': {'type': ['object', 'null'], 'additionalProperties': @hook},",
    "      'functions': {'type': ['object', 'null'],",
    "        'additionalProperties': {'anyOf': [@entry, @steps, @entries]}},",
    "      'steps': @steps, 'mark': @flag, 'when': @when, 'rules': @rules,",
    "      'fast_math': @flag}},",
    "    'definition': {'type': 'object', 'additionalProperties': false,",
    "      'properties': {'params': {'type': ['object', 'array', 'null']}, 'steps': @steps}},",
    "    'hook': {'type': ['object', 'null'], 'additionalProperties': false,",
    "      'properties': {'target': @target, 'steps': @steps, 'rules': @rules}},",
    "    'entry': {'type': 'object', 'additionalProperties': false,",
    "      'properties': {'steps': @steps, 'mark': @flag, 'when': @when}},",
    "    'entries': {'type': 'array', 'items': @entry},",
    "    'when': {'type': 'object', 'additionalProperties': false, 'properties': {",
    "      'kind': {'anyOf': [@kind, {'type': 'array', 'items': @kind}]},",
    "      'dtype': @names,",
    "      'extents': {'type': ['array', 'object'],",
    "        'items': @extent, 'additionalProperties': @extent}}},",
    "    'extent': {'anyOf': [@integer, {'enum': ['symbolic', null]},",
    "      {'type': 'object', 'additionalProperties': false,",
    "       'properties': {'min': @integer, 'max': @integer, 'multiple_of': @integer}}]},",
};

static void add_template(Text *out, const char *text)
{
    while (*text) {
        if (*text == '@') {
            const int length = (int)strspn(++text, "abcdefghijklmnopqrstuvwxyz");
            text_printf(out, "{\"$ref\": \"#/definitions/%.*s\"}", length, text);
            text += length;
        } else {
            text_add_char(out, (char)(*text == '\'' ? '"' : *text));
            text++;
        }
    }
}

static const char *item_schema(unsigned types)
{
    if (types & V_MAP)
        return "{}";
    if (types == V_BOOL)
        return "@flag";
    if (types & V_LIST)
        return types & V_NONE ? "{}" : "{'type': ['string', 'number', 'boolean', 'array']}";
    if (types & (V_STRING | V_BLOCK | V_LOOP))
        return types & V_NONE ? "{'type': ['string', 'number', 'boolean', 'null']}" : "@name";
    if (types & V_FLOAT)
        return types & V_NONE ? "{'type': ['number', 'string', 'null']}"
                              : "{'type': ['number', 'string']}";
    if (types & V_INT)
        return types & V_NONE ? "{'type': ['integer', 'string', 'null']}"
                              : "{'type': ['integer', 'string']}";
    return "{'type': 'string'}";
}

static void add_parameter(Text *out, const InstrParam *param)
{
    text_add(out, "{\"description\": ");
    json_add_string(out, instr_param_text(out->arena, param));
    if (param->flags & P_LIST)
        add_template(out, param->fallback.kind ? ", 'type': ['array', 'string', 'null'], 'items': "
                                               : ", 'type': ['array', 'string'], 'items': ");
    else
        text_add(out, ", \"allOf\": [");
    add_template(out, item_schema(param->types));
    text_add(out, param->flags & P_LIST ? "}" : "]}");
}

static void add_keys(Text *out, const Instr *instr)
{
    Text required = {.arena = out->arena};
    add_template(out, "{'type': 'object', 'additionalProperties': false, 'properties': {\n");
    for (int i = 0; i < instr_param_count(instr); i++) {
        const InstrParam *param = &instr->params[i];
        text_printf(out, "          \"%s\": ", param->name);
        add_parameter(out, param);
        text_add(out, ",\n");
        if (!param->fallback.kind)
            text_printf(&required, "%s\"%s\"", required.length ? ", " : "", param->name);
    }
    text_add(out, "          ");
    add_template(out, step_takes_tail(instr) ? "'tail': {'type': 'string'}, " : "");
    add_template(out, instr->result != V_NONE ? "'as': @names, " : "");
    add_template(out, "'optional': @flag}, 'required': [");
    text_printf(out, "%s]}", text_string(&required));
}

static void add_step(Text *out, const char *name, const Instr *instr)
{
    text_printf(out, "      \"%s\": {\"description\": ", name);
    json_add_string(out, instr->summary);
    text_add(out, ", \"anyOf\": [\n        ");
    add_keys(out, instr);
    bool may_stand_alone = true;
    for (int i = 1; i < instr_param_count(instr); i++)
        may_stand_alone &= instr->params[i].fallback.kind != 0;
    if (may_stand_alone)
        text_add(out, ",\n        ");
    if (!instr_param_count(instr))
        add_template(out, "{'type': 'null'}");
    else if (may_stand_alone)
        add_parameter(out, instr->params);
    text_add(out, "]},\n");
}

void recipe_schema(Text *out)
{
    for (int i = 0; i < COUNT_OF(frame); i++) {
        add_template(out, frame[i]);
        text_add_char(out, '\n');
    }
    const Strings kinds = KEYS(KERNEL_KINDS), names = step_names(out->arena);
    add_template(out, "    'kind': {'anyOf': [@param, {'enum': [");
    EACH (i, kinds)
        text_printf(out, "%s\"%s\"", i ? ", " : "", kinds.items[i]);
    add_template(out,
                 "]}]},\n"
                 "    'step': {'type': ['object', 'string'], 'pattern': '^(enter_postproc$|[$])',\n"
                 "      'minProperties': 1, 'additionalProperties': false, 'properties': {\n");
    EACH (i, names)
        if (step_find(names.items[i]) != &script_steps[STEP_WORK_ON])
            add_step(out, names.items[i], step_find(names.items[i]));
    add_step(out, "get_block", &instrs[I_get_sblock]);
    add_template(
        out,
        "      'use': {'description': 'Run a list of steps from `define`.', 'type': 'string'},\n"
        "      'with': {'type': 'object'}, 'as': @names, 'optional': @flag}}\n"
        "  }\n"
        "}\n");
}
