/* A trace as a recipe to edit: a step a line, without the arguments that are at their defaults. */
#include "ir/base/json.h"
#include "passes/script/document.h"
#include "passes/script/trace/values.h"

#include <math.h>

static void add_text(Text *out, const char *text, bool may_be_plain)
{
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789.-";
    const Doc spelt = {.is_plain = true, .text = text};
    if (may_be_plain && text[0] > '9' && !text[strspn(text, letters)] &&
        doc_scalar(&spelt).kind == V_STRING && !same_text(text, "none") &&
        !same_text(text, "all")) {
        text_add(out, text);
        return;
    }
    Text escaped = {.arena = out->arena};
    for (; *text; text++)
        text_add_bytes(&escaped, *text == '$' ? "$$" : text, *text == '$' ? 2 : 1);
    json_add_string(out, text_string(&escaped));
}

static void add_value(Text *out, Value value, const Instr *instr, const InstrParam *param)
{
    Text code = {.arena = out->arena};
    const bool is_untyped = param->types & V_MAP;
    if (value.traced) {
        trace_add_variable(out, value, 0);
    } else if (value.kind == V_FLOAT && !isfinite(value.real)) {
        text_add(out, isnan(value.real) ? ".nan" : value.real < 0 ? "-.inf" : ".inf");
    } else if (value.kind == V_FLOAT) {
        print_real(out, value.real);
    } else if (value.kind == V_INT) {
        text_add_int(out, value.integer);
    } else if (value.kind == V_STRING) {
        add_text(out, value.string, !is_untyped);
    } else if (value.kind == V_EXPR) {
        const bool is_literal = value.expr->kind == EXPR_INT || value.expr->kind == EXPR_STRING;
        text_add(out, is_untyped || is_literal || !(param->types & V_EXPR) ? "!expr " : "");
        add_text(out, expr_text(out->arena, value.expr), false);
    } else if (value.kind == V_INDEX_MAP) {
        trace_add_index_map(&code, value.index_map, instr, DIALECT_0_27);
        add_text(out, text_string(&code), false);
    } else if (value.kind & (V_LIST | V_MAP)) {
        text_add_char(out, value.kind == V_MAP ? '{' : '[');
        EACH (i, value.list) {
            text_add(out, i ? ", " : "");
            if (value.kind == V_MAP) {
                json_add_string(out, value.list.items[i++].string);
                text_add(out, ": ");
            }
            add_value(out, value.list.items[i], instr, param);
        }
        text_add_char(out, value.kind == V_MAP ? '}' : ']');
    } else {
        text_add(out, value.kind == V_NONE ? "null" : value.integer ? "true" : "false");
    }
}

static bool is_default(const Instr *instr, int index, Value value)
{
    const InstrParam *param = &instr->params[index];
    if (instr == &instrs[I_get_sblock])
        return index == 1;
    if (param->fallback.kind == V_NONE && value.kind == V_LIST)
        return !value.list.count && !(instr->flags & (INSTR_OWN | INSTR_EXPANDS));
    return !value.traced && value.kind == param->fallback.kind &&
           value.kind & (V_NONE | V_BOOL | V_INT) && value.integer == param->fallback.integer;
}

static void add_names(Text *out, Value result)
{
    text_add(out, result.kind == V_LIST ? "[" : "");
    trace_add_results(out, result);
    text_add(out, result.kind == V_LIST ? "]" : "");
}

static void add_step(Text *out, const Step *step)
{
    const Instr *instr = step->instr;
    const bool has_result =
        step->result.kind != V_NONE && (step->result.kind != V_LIST || step->result.list.count);
    int shown[MAX_PARAMS], count = 0;
    for (int i = 0; i < instr_param_count(instr); i++)
        if (!is_default(instr, i, step->args[i]))
            shown[count++] = i;
    const bool is_lone = count == 1 && shown[0] == 0 && !has_result;
    text_printf(out, is_lone ? "- %s: " : "- %s: {", instr->name);
    for (int i = 0; i < count; i++) {
        if (!is_lone)
            text_printf(out, "%s%s: ", i ? ", " : "", instr->params[shown[i]].name);
        add_value(out, step->args[shown[i]], instr, &instr->params[shown[i]]);
    }
    if (has_result) {
        text_add(out, count ? ", as: " : "as: ");
        add_names(out, step->result);
    }
    text_add(out, is_lone ? "\n" : "}\n");
}

void trace_add_yaml(Text *out, FunctionTraces traces)
{
    const bool has_names = traces.count && traces.items[0].style.is_among_others;
    const char *margin = has_names ? "    " : "";
    text_add(out, has_names ? "functions:\n" : traces.count ? "" : "steps: []\n");
    EACH (f, traces) {
        const Steps steps = traces.items[f].steps;
        if (has_names) {
            const bool is_long = strlen(traces.items[f].style.function) > MAX_KEY_BYTES;
            text_add(out, is_long ? "  ? " : "  ");
            add_text(out, traces.items[f].style.function, true);
            text_add(out, is_long ? "\n  :\n" : ":\n");
        }
        text_printf(out, "%smark: false\n%ssteps:%s\n", margin, margin, steps.count ? "" : " []");
        EACH (i, steps) {
            text_printf(out, "%s  ", margin);
            add_step(out, &steps.items[i]);
        }
    }
}
