/* Expands instrs.def into its table, and looks up instructions and parameters by name. */
#include "passes/schedule/instr.h"

#include "ir/base/text.h"

/* clang-format off */
#define ARG(key, kinds) {.name = (key), .types = (kinds)}
#define ARG_LIST(key, kinds) {.name = (key), .types = (kinds), .flags = P_LIST}
#define ARGS(key, kinds) {.name = (key), .types = (kinds), .flags = P_LIST | P_VARIADIC}
#define OPT(key, kinds) {.name = (key), .types = (kinds) | V_NONE, .fallback.kind = V_NONE}
#define OPT_LIST(key, kinds) {.name = (key), .types = (kinds), .flags = P_LIST, .fallback.kind = V_NONE}
#define OPT_INT(key, n) {.name = (key), .types = V_INT, .fallback = {V_INT, .integer = (n)}}
#define OPT_BOOL(key, b) {.name = (key), .types = V_BOOL, .fallback = {V_BOOL, .integer = (b)}}
#define OPT_WORD(key, kinds, word) {.name = (key), .types = V_STRING | (kinds), .fallback = {V_STRING, .string = (word)}}
#define NO_ARGS {.name = NULL}
/* clang-format on */

const Instr instrs[INSTR_COUNT] = {
#define INSTR(name, family, result, flags, summary, refused_when, ...)                             \
    [I_##name] = {#name, prim_##name, family, result, flags, summary, refused_when, {__VA_ARGS__}},
#include "passes/schedule/instrs.def"
#undef INSTR
};

int instr_param_count(const Instr *instr)
{
    int count = 0;
    while (count < MAX_PARAMS && instr->params[count].name)
        count++;
    return count;
}

int instr_param_index(const Instr *instr, const char *name)
{
    for (int i = 0; i < MAX_PARAMS && instr->params[i].name; i++)
        if (same_text(instr->params[i].name, name))
            return i;
    return -1;
}

const Instr *instr_find(const char *name)
{
    for (int i = 0; i < INSTR_COUNT; i++)
        if (instrs[i].name[0] == name[0] && same_text(instrs[i].name, name))
            return &instrs[i];
    return same_text(name, "get_block") ? &instrs[I_get_sblock] : NULL;
}
