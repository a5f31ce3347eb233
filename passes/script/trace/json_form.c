/* By rule, handles and index maps are inputs and all else is an attr, and the kind is the name in
 * CamelCase. The table lists where TVM departs from that. */
#include "passes/script/trace/json_form.h"

#include "ir/base/text.h"

/* A layout lists parameters by position, with '|' before the attrs; after a digit, '*' is
 * FIELD_SPREAD, 'b' FIELD_BUFFER and 'a' FIELD_ACCESS. */
static const struct {
    const char *kind, *layout;
} exceptions[INSTR_COUNT] = {
    [I_get_sblock] = {.kind = "GetSBlock"},
    [I_rfactor] = {.kind = "RFactor"},
    [I_unsafe_set_dtype] = {.kind = "UnsafeSetDType"},
    [I_reindex] = {.kind = "ReIndex", .layout = "0|1b"},
    [I_split] = {.layout = "01*|23"},
    [I_loop_partition] = {.layout = "01*|2"},
    [I_reorder_block_iter_var] = {.layout = "01|"},
    [I_annotate_buffer_access] = {.layout = "012a3|"},
    [I_unsafe_hide_buffer_access] = {.layout = "012|"},
    [I_transform_layout] = {.layout = "02|1b34"},
    [I_transform_block_layout] = {.layout = "0|1"},
    [I_annotate] = {.layout = "02|1"},
};

static void read_layout(const char *layout, JsonForm *form)
{
    for (; *layout; layout++) {
        if (*layout == '|')
            form->input_count = form->count;
        else if (*layout >= '0' && *layout <= '9')
            form->fields[form->count++].param = *layout - '0';
        else
            form->fields[form->count - 1].form = *layout == '*'   ? FIELD_SPREAD
                                                 : *layout == 'b' ? FIELD_BUFFER
                                                                  : FIELD_ACCESS;
    }
}

static void add_fields(const Instr *instr, bool of_inputs, JsonForm *form)
{
    for (int i = 0; i < instr_param_count(instr); i++) {
        const InstrParam *param = &instr->params[i];
        const bool is_input = param->types & (V_BLOCK | V_LOOP | V_INDEX_MAP);
        if (i != form->decision && is_input == of_inputs)
            form->fields[form->count++] =
                (Field){i, param->flags & P_VARIADIC ? FIELD_SPREAD : FIELD_PLAIN};
    }
}

JsonForm json_form(const Instr *instr)
{
    JsonForm form = {.decision = instr_param_index(instr, "decision")};
    if (exceptions[instr_id(instr)].layout) {
        read_layout(exceptions[instr_id(instr)].layout, &form);
    } else {
        add_fields(instr, true, &form);
        form.input_count = form.count;
        add_fields(instr, false, &form);
    }
    return form;
}

/* Until February 2023, the index map of transform_layout was among its attrs. */
JsonForm json_form_read(const Instr *instr, int inputs)
{
    if (instr != &instrs[I_transform_layout] || inputs != 1)
        return json_form(instr);
    JsonForm form = {.decision = -1};
    read_layout("0|1b23", &form);
    return form;
}

const char *json_kind(Arena *arena, const Instr *instr)
{
    if (exceptions[instr_id(instr)].kind)
        return exceptions[instr_id(instr)].kind;
    if (instr->flags & (INSTR_OWN | INSTR_EXPANDS))
        return text_concat(arena, "tirsched.", instr->name);
    Text kind = {.arena = arena};
    for (const char *c = instr->name; *c; c++)
        if (*c != '_')
            text_add_char(&kind, (char)(c == instr->name || c[-1] == '_' ? *c - 'a' + 'A' : *c));
    return text_string(&kind);
}
