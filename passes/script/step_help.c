#include "passes/script/step_help.h"

#include "passes/script/script.h"

enum { WIDTH = 96, NAME_WIDTH = 27 };

/* A row without an instruction starts a family. */
typedef struct {
    const Instr *instr;
    const char *text;
} Row;

static const Row rows[] = {
#define FAMILY(title) {NULL, title},
#define REFUSED(name, causes) {&instrs[I_##name], causes},
#include "passes/schedule/refusals.def"
#undef REFUSED
#undef FAMILY
    {NULL, "Steps that leave nothing in the trace"},
    {&script_steps[STEP_WORK_ON], "no PrimFunc has the name"},
    {&script_steps[STEP_SEED], NULL},
    {&script_steps[STEP_SET_LEVEL], "the name is locked"},
    {&script_steps[STEP_LOCK_LEVEL], "the name was never set"},
    {&script_steps[STEP_RENAME], NULL},
    {&script_steps[STEP_UNSCHEDULED], NULL},
};

Strings instr_names(Arena *arena)
{
    return step_names(arena);
}

void instrs_list(Text *out)
{
    for (int i = 0; i < COUNT_OF(rows); i++) {
        if (rows[i].instr)
            text_printf(out, "  %-*s%s\n", NAME_WIDTH, rows[i].instr->name, rows[i].instr->summary);
        else
            text_printf(out, "%s%s\n", i ? "\n" : "", rows[i].text);
    }
}

static void add_wrapped(Text *out, const char *text)
{
    for (size_t column = 0; *text; text += strspn(text, " ")) {
        const size_t length = strcspn(text, " ");
        if (column)
            text_add_char(out, column + length < WIDTH ? ' ' : '\n');
        column = column && column + length < WIDTH ? column + 1 + length : length;
        text_add_bytes(out, text, length);
        text += length;
    }
    text_add_char(out, '\n');
}

static void add_default(Text *out, Value value)
{
    text_add_char(out, '=');
    if (value.kind == V_INT)
        text_add_int(out, value.integer);
    else if (value.kind == V_STRING)
        text_printf(out, "\"%s\"", value.string);
    else
        text_add(out, value.kind == V_NONE ? "None" : value.integer ? "True" : "False");
}

static void add_signature(Text *out, const Instr *instr)
{
    text_printf(out, "%s(", instr->name);
    for (int i = 0; i < instr_param_count(instr); i++) {
        const InstrParam *param = &instr->params[i];
        text_printf(out, "%s%s%s", i ? ", " : "", param->flags & P_VARIADIC ? "*" : "",
                    param->name);
        if (param->fallback.kind)
            add_default(out, param->fallback);
    }
    text_add(out, step_takes_tail(instr) ? ", tail=\"guard\")\n" : ")\n");
}

const char *instr_param_text(Arena *arena, const InstrParam *param)
{
    if (param_handle_kinds(param, false) != param_handle_kinds(param, true))
        return "a loop, or a list of blocks";
    if (same_text(param->name, "buffer") && param->types & V_LIST)
        return "(\"read\" or \"write\", position), or a buffer's name";
    if (param->types == (V_INT | V_STRING) && strstr(param->name, "buffer_index"))
        return "a position among the block's regions, or a buffer's name";
    const char *kinds = value_kinds_text(arena, param->types);
    return param->flags & P_LIST ? text_concat(arena, "a list, each item ", kinds) : kinds;
}

static void add_parameters(Text *out, const Instr *instr)
{
    for (int i = 0; i < instr_param_count(instr); i++)
        text_printf(out, "  %-*s %s\n", NAME_WIDTH, instr->params[i].name,
                    instr_param_text(out->arena, &instr->params[i]));
    if (step_takes_tail(instr))
        text_printf(out, "  %-*s %s\n", NAME_WIDTH, "tail",
                    "guard, round_up, predicate_loads, shift_inwards or auto");
    if (instr->result != V_NONE)
        text_printf(out, "  %-*s %s%s\n", NAME_WIDTH, "(result)",
                    instr->result & V_LIST ? "a list, each item " : "",
                    value_kinds_text(out->arena, instr->result & ~(unsigned)V_LIST));
}

bool instr_help(Text *out, const char *name)
{
    const Instr *instr = step_find(name);
    if (!instr)
        return false;
    add_signature(out, instr);
    text_printf(out, "\n%s\n%s", instr->summary, instr_param_count(instr) ? "\n" : "");
    add_parameters(out, instr);
    for (int i = 0; i < COUNT_OF(rows); i++) {
        if (rows[i].instr == instr && rows[i].text) {
            text_add_char(out, '\n');
            add_wrapped(out, arena_printf(out->arena, "Refused: %s.", rows[i].text));
        }
    }
    if (instr->flags & (INSTR_OWN | INSTR_EXPANDS))
        text_add(out,
                 instr->flags & INSTR_OWN
                     ? "\nTraced under its own name, which tirsched replays and TVM does not.\n"
                     : "\nTraced as instructions of TVM's.\n");
    return true;
}
