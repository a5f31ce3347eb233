/* What `list` and `help` say about instructions. */
#ifndef PASSES_SCRIPT_STEP_HELP_H
#define PASSES_SCRIPT_STEP_HELP_H

#include "ir/base/text.h"
#include "passes/script/script.h"

const char *instr_param_text(Arena *arena, const InstrParam *param); /* what it takes, in words */
void instrs_list(Text *out);
bool instr_help(Text *out, const char *name); /* false if there is no such step */

#endif
