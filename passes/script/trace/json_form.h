/* Where each parameter of an instruction stands in TVM's JSON, `[kind, inputs, attrs, outputs]`. */
#ifndef PASSES_SCRIPT_TRACE_JSON_FORM_H
#define PASSES_SCRIPT_TRACE_JSON_FORM_H

#include "passes/schedule/instr.h"

typedef enum {
    FIELD_PLAIN,
    FIELD_SPREAD, /* a list, whose items are all the remaining inputs */
    FIELD_BUFFER, /* ("write", 2) as two fields: 2, then 1 */
    FIELD_ACCESS, /* "read" as 0 and "write" as 1 */
} FieldForm;

typedef struct {
    int param;
    FieldForm form;
} Field;

typedef struct {
    Field fields[MAX_PARAMS];
    int input_count, count; /* the inputs come first, then the attrs */
    int decision;           /* the parameter that stands among the decisions, or -1 */
} JsonForm;

JsonForm json_form(const Instr *instr);
/* That of a step with so many inputs, which may be from an older release. */
JsonForm json_form_read(const Instr *instr, int inputs);
const char *json_kind(Arena *arena, const Instr *instr);

/* TVM writes a string within a dictionary as it is, and has no way to put a variable or an
 * expression there. Version 1 of our traces quoted such strings, as in a list, and so does a trace
 * that needs those. The opening of the file tells the two apart. */
#define JSON_OPENING "[["
#define JSON_OPENING_WITH_PLAIN_MAPS "[ ["

#endif
