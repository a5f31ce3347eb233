/* JSON traces, in the form of TVM's Trace.as_json(): `[instructions, decisions]`.
 *
 * Among the inputs a string is a variable's name, so a literal one has quotes of its own. What TVM
 * has no form for, such as a symbolic factor, is written as its Python text. */
#include "ir/base/json.h"
#include "ir/query.h"
#include "ir/subst.h"
#include "passes/script/trace/json_form.h"
#include "passes/script/trace/object_graph.h"
#include "passes/script/trace/values.h"

#include <stdlib.h>

typedef struct {
    Text *out;
    const Instr *instr;
    int first; /* the number of this function's first variable */
    bool is_input, has_plain_maps, is_short;
} Writer;

static void add_value(const Writer *w, Value value);

static void add_separator(const Writer *w)
{
    if (w->out->data[w->out->length - 1] != '[')
        text_add(w->out, w->is_short ? "," : ", ");
}

static void open_list(const Writer *w)
{
    add_separator(w);
    text_add_char(w->out, '[');
}

static void add_items(const Writer *w, Values items)
{
    EACH (i, items) {
        add_separator(w);
        add_value(w, items.items[i]);
    }
}

static void add_map(const Writer *w, Values entries)
{
    Writer inner = *w;
    inner.is_input &= !w->has_plain_maps;
    text_add_char(w->out, '{');
    for (int i = 0; i < entries.count; i += 2) {
        text_add(w->out, i ? ", " : "");
        json_add_string(w->out, entries.items[i].string);
        text_add(w->out, ": ");
        add_value(&inner, entries.items[i + 1]);
    }
    text_add_char(w->out, '}');
}

/* Sampled integers stand in a map as free variables v0, v1, ... of their own function. */
static const IndexMap *renumbered(const Writer *w, const IndexMap *map)
{
    Arena *arena = w->out->arena;
    Exprs vars = {0};
    Subst renaming = {.mentions = 0};
    EACH (i, map->results)
        expr_collect_vars(arena, map->results.items[i], &vars);
    EACH (i, vars) {
        const Expr *var = vars.items[i];
        if (var->name[0] == 'v' && is_trace_variable(var->name) && exprs_find(map->params, var) < 0)
            subst_add(
                arena, &renaming, var,
                expr_var(arena,
                         text_numbered(arena, "v", w->first + (int)strtol(var->name + 1, NULL, 10)),
                         var->dtype));
    }
    const IndexMap copy = {map->params, exprs_subst(arena, map->results, &renaming),
                           map->inverse ? renumbered(w, map->inverse) : NULL};
    return arena_copy(arena, &copy, sizeof copy);
}

static void add_index_map(const Writer *w, const IndexMap *map)
{
    map = w->first ? renumbered(w, map) : map;
    const char *graph = w->is_short ? NULL : object_graph_write(w->out->arena, map);
    Text python = {.arena = w->out->arena};
    if (!graph)
        trace_add_index_map(&python, map, w->instr, DIALECT_0_27);
    json_add_string(w->out, graph ? graph : text_string(&python));
}

static void add_value(const Writer *w, Value value)
{
    Text *out = w->out;
    switch (value.traced && w->is_input ? V_LOOP : value.kind) {
    case V_BLOCK:
    case V_LOOP:
        text_add_char(out, '"');
        trace_add_variable(out, value, w->first);
        text_add_char(out, '"');
        break;
    case V_NONE:
        text_add(out, w->is_input ? "\"None\"" : "null");
        break;
    case V_BOOL:
        text_add(out, value.integer ? "true" : "false");
        break;
    case V_INT:
        text_add_int(out, value.integer);
        break;
    case V_FLOAT:
        json_add_real(out, value.real);
        break;
    case V_STRING:
        json_add_string(out, w->is_input ? arena_printf(out->arena, "\"%s\"", value.string)
                                         : value.string);
        break;
    case V_EXPR:
        if (value.expr->kind == EXPR_INT &&
            (w->instr != &instrs[I_annotate] || dtype_equal(value.expr->dtype, DT_INT32)))
            text_add_int(out, value.expr->value);
        else
            json_add_string(out, expr_text(out->arena, value.expr));
        break;
    case V_INDEX_MAP:
        add_index_map(w, value.index_map);
        break;
    case V_LIST:
        text_add_char(out, '[');
        add_items(w, value.list);
        text_add_char(out, ']');
        break;
    case V_MAP:
        add_map(w, value.list);
        break;
    }
}

static Value access_code(Value word)
{
    return word.kind == V_STRING &&
                   (same_text(word.string, "read") || same_text(word.string, "write"))
               ? INT(same_text(word.string, "write"))
               : word;
}

static void add_field(const Writer *w, Field field, Value value)
{
    const InstrParam *param = &w->instr->params[field.param];
    const bool is_tvms = !(w->instr->flags & (INSTR_OWN | INSTR_EXPANDS));
    if (value.kind == V_NONE && param->flags & P_LIST && is_tvms)
        value = LIST_FROM((Values){.count = 0});
    if (value.kind == V_BOOL && param->types == V_BOOL && w->instr != &instrs[I_split] && is_tvms)
        value = INT(value.integer);

    if (field.form == FIELD_SPREAD && value.kind == V_LIST)
        add_items(w, value.list);
    else if (field.form == FIELD_BUFFER && value.kind == V_LIST && value.list.count == 2)
        add_items(w, VALUES(value.list.items[1], access_code(value.list.items[0])));
    else if (field.form == FIELD_BUFFER)
        add_items(w, VALUES(value, NONE));
    else
        add_items(w, VALUES(field.form == FIELD_ACCESS ? access_code(value) : value));
}

/* Returns the number of the last variable. */
static int add_outputs(const Writer *w, Value result)
{
    const Values results = result.kind == V_LIST ? result.list : VALUES(result);
    int last = 0;
    for (int i = 0; result.kind != V_NONE && i < results.count; i++) {
        add_separator(w);
        if (results.items[i].kind == V_NONE)
            text_add(w->out, "\"_\"");
        else
            add_value(w, results.items[i]);
        last = results.items[i].traced > last ? results.items[i].traced : last;
    }
    return last;
}

static int add_step(Writer *w, const Step *step, const JsonForm *form, TraceStyle style)
{
    const bool finds_block = step->instr == &instrs[I_get_sblock];
    text_add_char(w->out, '[');
    json_add_string(w->out, finds_block && style.dialect == DIALECT_CLASSIC
                                ? "GetBlock"
                                : json_kind(w->out->arena, step->instr));
    open_list(w);
    for (int i = 0; i <= form->count; i++) {
        w->is_input = i < form->input_count;
        if (i == form->input_count) {
            text_add_char(w->out, ']');
            open_list(w);
        }
        if (i < form->count)
            add_field(w, form->fields[i],
                      finds_block && i == 1 ? STR(style.function)
                                            : step->args[form->fields[i].param]);
    }
    text_add_char(w->out, ']');
    open_list(w);
    w->is_input = true;
    const int last = add_outputs(w, step->result);
    text_add(w->out, "]]");
    return last;
}

enum { MAP_HAS_STRING = 1, MAP_HAS_CODE = 2 };

static unsigned map_contents(Value value, bool in_map)
{
    unsigned found = 0;
    for (int i = value.kind == V_MAP; value.kind & (V_LIST | V_MAP) && i < value.list.count;
         i += value.kind == V_MAP ? 2 : 1)
        found |= map_contents(value.list.items[i], in_map || value.kind == V_MAP);
    const bool is_code = value.traced || value.kind & (V_BLOCK | V_LOOP) ||
                         (value.kind == V_EXPR && !(value.expr->kind == EXPR_INT &&
                                                    dtype_equal(value.expr->dtype, DT_INT32)));
    return !in_map ? found
                   : found | (is_code                  ? MAP_HAS_CODE
                              : value.kind == V_STRING ? MAP_HAS_STRING
                                                       : 0);
}

static bool has_plain_maps(FunctionTraces traces)
{
    unsigned found = 0;
    EACH (f, traces)
        EACH (i, traces.items[f].steps)
            if (traces.items[f].steps.items[i].instr == &instrs[I_annotate])
                found |= map_contents(traces.items[f].steps.items[i].args[2], false);
    return found == MAP_HAS_STRING;
}

/* After the opening. */
static void add_traces(Writer style, FunctionTraces traces)
{
    Text *out = style.out, decisions = {.arena = out->arena};
    text_add_char(&decisions, '[');
    int position = 0, next_variable = 0;
    EACH (f, traces) {
        Writer w = style;
        w.first = next_variable;
        EACH (i, traces.items[f].steps) {
            const Step *step = &traces.items[f].steps.items[i];
            const JsonForm form = json_form(step->instr);
            text_add(out, position ? "," : "");
            text_add(out, w.is_short ? "" : "\n  ");
            w.instr = step->instr;
            const int last = w.first + add_step(&w, step, &form, traces.items[f].style);
            next_variable = last > next_variable ? last : next_variable;
            if (form.decision >= 0 && step->args[form.decision].kind != V_NONE)
                add_items(&(Writer){.out = &decisions, .is_short = w.is_short},
                          VALUES(LIST(INT(position), step->args[form.decision])));
            position++;
        }
    }
    text_printf(out, style.is_short ? "],%s]]" : "\n], %s]]\n", text_string(&decisions));
}

void trace_add_json(Text *out, FunctionTraces traces)
{
    const bool is_plain = has_plain_maps(traces);
    text_add(out, is_plain ? JSON_OPENING_WITH_PLAIN_MAPS : JSON_OPENING);
    add_traces((Writer){out, .has_plain_maps = is_plain}, traces);
}

void trace_add_json_line(Text *out, Steps steps)
{
    FunctionTrace trace = {steps, {DIALECT_0_27, "main", false}};
    text_add(out, JSON_OPENING);
    add_traces((Writer){out, .is_short = true}, (FunctionTraces){&trace, 1, 0});
}
