/* A JSON trace becomes the statements of the Python trace that says the same; write_json.c
 * describes the form. */
#include "passes/script/trace/json_form.h"
#include "passes/script/trace/object_graph.h"
#include "passes/script/trace/read.h"
#include "passes/script/trace/records.h"
#include "passes/script/trace/values.h"

typedef struct {
    Arena *arena;
    Diags *diags;
    Map kinds; /* to instructions */
    Strings kind_names;
    const Instr *instr;  /* that is being read */
    bool quotes_in_maps; /* see json_form.h */
} Reader;

static const Node *fail(Reader *r, const Doc *doc, const char *message)
{
    diag_add(r->diags, DIAG_BAD_INPUT, "bad-trace", doc->span, "%s", message);
    return NULL;
}

static const Node *read_index_map(Reader *r, const Doc *doc)
{
    const char *problem;
    const IndexMap *map = object_graph_read(r->arena, doc->text, &problem);
    if (!map)
        return fail(r, doc, text_concat(r->arena, "the index map cannot be read: ", problem));
    if (r->instr == &instrs[I_annotate_buffer_access] && map->results.count % 2)
        return fail(r, doc, "the ranges must each have a start and an end");
    Text lambda = {.arena = r->arena};
    trace_add_index_map(&lambda, map, r->instr, DIALECT_0_27);
    return node_of_code(r->arena, doc->span, text_string(&lambda), r->diags);
}

static const Node *read_string(Reader *r, const Doc *doc, const InstrParam *param, bool is_input)
{
    const char *text = doc->text;
    const size_t length = strlen(text);
    if (param->types & V_INDEX_MAP && text[0] == '{')
        return read_index_map(r, doc);
    if (!is_input && !(param->types & V_INDEX_MAP))
        return node_of_text(r->arena, NODE_STRING, doc->span, text);
    if (length >= 2 && text[0] == '"' && text[length - 1] == '"')
        return node_of_text(r->arena, NODE_STRING, doc->span,
                            arena_strndup(r->arena, text + 1, length - 2));
    if (is_trace_variable(text))
        return node_of_text(r->arena, NODE_NAME, doc->span, text);
    if (same_text(text, "None") || same_text(text, "_"))
        return node_of_number(r->arena, doc->span, NONE);
    return node_of_code(r->arena, doc->span, text, r->diags);
}

static const Node *read_value(Reader *r, const Doc *doc, const InstrParam *param, bool is_input);

static const Node *read_list(Reader *r, Span span, Docs docs, const InstrParam *param,
                             bool is_input)
{
    Nodes items = {0};
    EACH (i, docs) {
        const Node *item = read_value(r, docs.items[i], param, is_input);
        if (!item)
            return NULL;
        PUSH(r->arena, items, item);
    }
    return node_of_items(r->arena, NODE_LIST, span, items);
}

static const Node *read_value(Reader *r, const Doc *doc, const InstrParam *param, bool is_input)
{
    if (doc->kind == DOC_LIST)
        return read_list(r, doc->span, doc->items, param, is_input);
    if (doc->kind == DOC_SCALAR) {
        const Value value = doc_scalar(doc);
        if (value.kind == V_STRING && doc->is_plain)
            return fail(r, doc, "a string in JSON needs quotes");
        return value.kind == V_STRING ? read_string(r, doc, param, is_input)
                                      : node_of_number(r->arena, doc->span, value);
    }
    Nodes pairs = {0};
    for (int i = 0; i < doc->items.count; i += 2) {
        Node *pair = node_make(r->arena, NODE_PAIR, doc->span);
        pair->a = node_of_text(r->arena, NODE_STRING, doc->span, doc->items.items[i]->text);
        if (!(pair->b =
                  read_value(r, doc->items.items[i + 1], param, is_input && r->quotes_in_maps)))
            return NULL;
        PUSH(r->arena, pairs, pair);
    }
    return node_of_items(r->arena, NODE_DICT, doc->span, pairs);
}

/* 0 is a read and 1 a write; the step itself refuses anything else. */
static const Node *read_access(Reader *r, const Doc *doc, const InstrParam *param, bool is_input)
{
    const Value code = doc->kind == DOC_SCALAR ? doc_scalar(doc) : NONE;
    if (code.kind != V_INT || code.integer < 0 || code.integer > 1)
        return read_value(r, doc, param, is_input);
    return node_of_text(r->arena, NODE_STRING, doc->span, code.integer ? "write" : "read");
}

/* `docs` starts at the field's first item, and is long enough. */
static const Node *read_field(Reader *r, Field field, Docs docs, Span span, bool is_input)
{
    const InstrParam *param = &r->instr->params[field.param];
    if (field.form == FIELD_SPREAD)
        return read_list(r, span, docs, param, is_input);
    if (field.form == FIELD_ACCESS)
        return read_access(r, docs.items[0], param, is_input);
    const Node *value = read_value(r, docs.items[0], param, is_input);
    if (!value || field.form == FIELD_PLAIN || doc_is_null(docs.items[1]))
        return value;
    const Node *access = read_access(r, docs.items[1], param, is_input);
    Nodes pair = {0};
    PUSH(r->arena, pair, access);
    PUSH(r->arena, pair, value);
    return access ? node_of_items(r->arena, NODE_TUPLE, span, pair) : NULL;
}

static bool read_fields(Reader *r, const Doc *list, const JsonForm *form, bool are_inputs,
                        StepSyntax *call)
{
    int at = 0;
    for (int i = are_inputs ? 0 : form->input_count;
         i < (are_inputs ? form->input_count : form->count); i++) {
        const Field field = form->fields[i];
        const InstrParam *param = &r->instr->params[field.param];
        const Docs rest = SLICE(Docs, list->items, at, list->items.count);
        const int width = field.form == FIELD_SPREAD   ? rest.count
                          : field.form == FIELD_BUFFER ? 2
                                                       : 1;
        if (width > rest.count && !rest.count && param->fallback.kind)
            continue; /* older versions of TVM wrote fewer */
        if (width > rest.count)
            return fail(r, list,
                        arena_printf(r->arena, "%s needs '%s' here", r->instr->name, param->name));
        if (!(call->args[field.param] = read_field(r, field, rest, list->span, are_inputs)))
            return false;
        at += width;
    }
    return at == list->items.count ||
           fail(r, list->items.items[at],
                arena_printf(r->arena, "%s takes only %d %s%s", r->instr->name, at,
                             are_inputs ? "input" : "attr", at == 1 ? "" : "s"));
}

static const Node *read_outputs(Reader *r, const Doc *list)
{
    Nodes names = {0};
    EACH (i, list->items) {
        const Doc *name = list->items.items[i];
        if (name->kind != DOC_SCALAR || name->is_plain)
            return fail(r, name, "an output must be a name");
        PUSH(r->arena, names, node_of_text(r->arena, NODE_NAME, name->span, name->text));
    }
    const bool is_one = names.count == 1 && !(r->instr->result & V_LIST);
    return is_one ? names.items[0] : node_of_items(r->arena, NODE_TUPLE, list->span, names);
}

static const Node *read_instruction(Reader *r, const Doc *doc, const Doc *decision)
{
    const Doc *const *part =
        doc->kind == DOC_LIST && doc->items.count == 4 ? doc->items.items : NULL;
    if (!part || part[0]->kind != DOC_SCALAR || part[1]->kind != DOC_LIST ||
        part[2]->kind != DOC_LIST || part[3]->kind != DOC_LIST)
        return fail(r, doc, "an instruction must be [kind, inputs, attrs, outputs]");
    if (!(r->instr = map_get_text(&r->kinds, part[0]->text))) {
        diag_add(r->diags, DIAG_BAD_INPUT, "unknown-step", part[0]->span,
                 "there is no instruction '%s'%s", part[0]->text,
                 text_suggestion(r->arena, part[0]->text, r->kind_names));
        return NULL;
    }
    const JsonForm form = json_form_read(r->instr, part[1]->items.count);
    StepSyntax call = {.instr = r->instr};
    if (!read_fields(r, part[1], &form, true, &call) ||
        !read_fields(r, part[2], &form, false, &call))
        return NULL;
    if (decision && form.decision < 0)
        return fail(
            r, decision,
            arena_printf(r->arena, "this decision is for %s, which draws nothing", part[0]->text));
    if (decision && !(call.args[form.decision] =
                          read_value(r, decision, &r->instr->params[form.decision], false)))
        return NULL;
    const Node *outputs = read_outputs(r, part[3]);
    return outputs
               ? node_of_call(r->arena, part[0]->span, &call, part[3]->items.count ? outputs : NULL)
               : NULL;
}

/* For each instruction, its decision or NULL. */
static const Doc **read_decisions(Reader *r, const Doc *list, int count)
{
    const Doc **decisions = NEW_ARRAY(r->arena, const Doc *, count + 1);
    EACH (i, list->items) {
        const Doc *pair = list->items.items[i];
        const bool is_pair = pair->kind == DOC_LIST && pair->items.count == 2 &&
                             pair->items.items[0]->kind == DOC_SCALAR;
        const Value position = is_pair ? doc_scalar(pair->items.items[0]) : NONE;
        if (position.kind != V_INT || position.integer < 0 || position.integer >= count) {
            fail(r, pair,
                 "a decision must be [position, value], with the position of an instruction");
            return NULL;
        }
        decisions[position.integer] = pair->items.items[1];
    }
    return decisions;
}

const Node *trace_read_doc(Arena *arena, const Doc *trace, bool quotes_in_maps, Diags *diags)
{
    Reader r = {.arena = arena, .diags = diags, .quotes_in_maps = quotes_in_maps};
    for (int i = 0; i < INSTR_COUNT; i++) {
        PUSH(arena, r.kind_names, json_kind(arena, &instrs[i]));
        map_put_text(arena, &r.kinds, LAST(r.kind_names), &instrs[i]);
    }
    map_put_text(arena, &r.kinds, "GetBlock", &instrs[I_get_sblock]);

    if (trace->kind != DOC_LIST || trace->items.count != 2 ||
        trace->items.items[0]->kind != DOC_LIST || trace->items.items[1]->kind != DOC_LIST)
        return fail(&r, trace,
                    "a JSON trace must be [instructions, decisions], or a tuning record");
    const Docs instructions = trace->items.items[0]->items;
    const Doc **decisions = read_decisions(&r, trace->items.items[1], instructions.count);
    Nodes statements = {0};
    for (int i = 0; decisions && i < instructions.count; i++) {
        PUSH(arena, statements, read_instruction(&r, instructions.items[i], decisions[i]));
        if (!LAST(statements))
            return NULL;
    }
    return decisions ? node_of_items(arena, NODE_SUITE, source_span(trace->span.source), statements)
                     : NULL;
}

const Node *trace_read_json(Arena *arena, const Source *source, int64_t record, Diags *diags)
{
    const char *signature;
    const Doc *trace = records_find_trace(arena, source, record, &signature, diags);
    const Node *read =
        trace
            ? trace_read_doc(arena, trace, starts_with(source->text, JSON_OPENING "\n  [\""), diags)
            : NULL;
    Node *suite = read ? arena_copy(arena, read, sizeof *read) : NULL;
    if (suite)
        suite->text = signature;
    return suite;
}
