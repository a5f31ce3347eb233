/* Describes steps from their rows, for `list primitives`, `help` and the manual. */
#include "passes/script/step_help.h"

enum { WIDTH = 96, NAME_WIDTH = 27 };

static const char *const family_titles[] = {
    [FAMILY_QUERIES] = "Queries",
    [FAMILY_SAMPLING] = "Sampling",
    [FAMILY_LOOPS] = "Loops",
    [FAMILY_LOCATION] = "Location",
    [FAMILY_CACHES] = "Caches",
    [FAMILY_REDUCTIONS] = "Reductions",
    [FAMILY_BUFFERS] = "Buffers",
    [FAMILY_LAYOUT] = "Layout",
    [FAMILY_TENSOR_UNITS] = "Tensor units",
    [FAMILY_ANNOTATIONS] = "Annotations",
    [FAMILY_ARITHMETIC] = "Arithmetic",
    [FAMILY_DIRECTIVES] = "Halide's directives",
    [FAMILY_UNTRACED] = "Steps that leave nothing in the trace",
};

void instrs_list(Text *out)
{
    const Instr *previous = NULL;
    for (int i = 0; i < INSTR_COUNT + SCRIPT_STEP_COUNT; i++) {
        const Instr *instr = i < INSTR_COUNT ? &instrs[i] : &script_steps[i - INSTR_COUNT];
        if (!previous || previous->family != instr->family)
            text_printf(out, "%s%s\n", previous ? "\n" : "", family_titles[instr->family]);
        text_printf(out, "  %-*s%s\n", NAME_WIDTH, instr->name, instr->summary);
        previous = instr;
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
    if (instr->refused_when) {
        text_add_char(out, '\n');
        add_wrapped(out, arena_printf(out->arena, "Refused: %s.", instr->refused_when));
    }
    if (instr->flags & (INSTR_OWN | INSTR_EXPANDS))
        text_add(out,
                 instr->flags & INSTR_OWN
                     ? "\nTraced under its own name, which tirsched replays and TVM does not.\n"
                     : "\nTraced as instructions of TVM's.\n");
    return true;
}
