/* The steps that scripts have besides the instructions, and finding any step by its name. */
#include "ir/base/text.h"
#include "passes/script/script.h"

const Instr script_steps[SCRIPT_STEP_COUNT] = {
    [STEP_WORK_ON] = {.name = "work_on",
                      .family = FAMILY_UNTRACED,
                      .result = V_NONE,
                      .summary = "In a trace: choose the function that later steps apply to.",
                      .refused_when = "no PrimFunc has the name",
                      .params = {{.name = "func_name", .types = V_STRING}}},
    [STEP_SEED] = {.name = "seed",
                   .family = FAMILY_UNTRACED,
                   .result = V_NONE,
                   .summary = "Start sampling again from a seed.",
                   .params = {{.name = "seed", .types = V_INT}}},
    [STEP_SET_LEVEL] = {.name = "set_level",
                        .family = FAMILY_UNTRACED,
                        .result = V_NONE,
                        .summary = "Give a level a name, for its whole list of steps.",
                        .refused_when = "the name is locked",
                        .params = {{.name = "name", .types = V_STRING},
                                   {.name = "to", .types = V_STRING}}},
    [STEP_LOCK_LEVEL] = {.name = "lock_level",
                         .family = FAMILY_UNTRACED,
                         .result = V_NONE,
                         .summary = "Forbid setting a level's name again.",
                         .refused_when = "the name was never set",
                         .params = {{.name = "name", .types = V_STRING}}},
    [STEP_RENAME] = {.name = "rename",
                     .family = FAMILY_UNTRACED,
                     .result = V_NONE,
                     .summary = "Give a loop another name in selectors; changes no code.",
                     .params = {{.name = "loop", .types = V_LOOP},
                                {.name = "to", .types = V_STRING}}},
    [STEP_UNSCHEDULED] = {.name = "unscheduled",
                          .family = FAMILY_UNTRACED,
                          .result = V_NONE,
                          .summary = "Say that a stage is left alone on purpose; changes no code.",
                          .params = {{.name = "stage", .types = V_BLOCK}}},
};

const Instr *step_find(const char *name)
{
    const Instr *instr = instr_find(name);
    for (int i = 0; !instr && i < SCRIPT_STEP_COUNT; i++)
        if (same_text(script_steps[i].name, name))
            instr = &script_steps[i];
    return instr;
}

Strings step_names(Arena *arena)
{
    Strings names = {0};
    for (int i = 0; i < INSTR_COUNT; i++)
        PUSH(arena, names, instrs[i].name);
    for (int i = 0; i < SCRIPT_STEP_COUNT; i++)
        PUSH(arena, names, script_steps[i].name);
    return names;
}

Strings step_keys(Arena *arena, const Instr *instr)
{
    Strings keys = {0};
    for (int i = 0; i < instr_param_count(instr); i++)
        PUSH(arena, keys, instr->params[i].name);
    if (step_takes_tail(instr))
        PUSH(arena, keys, "tail");
    return keys;
}

unsigned param_handle_kinds(const InstrParam *param, bool is_item)
{
    const bool is_loop_or_blocks = (param->types & (V_LOOP | V_LIST)) == (V_LOOP | V_LIST);
    return is_item && is_loop_or_blocks ? V_BLOCK : param->types & (V_BLOCK | V_LOOP);
}
