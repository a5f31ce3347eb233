/* Traces as text, in the two forms that TVM replays. */
#ifndef PASSES_SCRIPT_TRACE_TRACE_H
#define PASSES_SCRIPT_TRACE_TRACE_H

#include "parser/module/module.h"
#include "passes/schedule/schedule.h"

typedef struct {
    Dialect dialect;
    const char *function; /* as TVM's Schedule knows it */
    bool is_among_others; /* so its steps open with work_on */
} TraceStyle;

TraceStyle trace_style(const Module *module, const ModuleItem *item, Dialect dialect);

/* Appends one line, without its indentation and line break. */
void trace_add_step(Text *out, const Step *step, TraceStyle style);

/* Appends the indented line with work_on. */
void trace_add_opening(Text *out, TraceStyle style);

/* Appends the indented lines of one function; nothing if there are no steps. */
void trace_add_lines(Text *out, Steps steps, TraceStyle style);

/* Appends a whole Python file around such lines. */
void trace_add_python(Text *out, const char *lines, Dialect dialect);

typedef struct {
    Steps steps;
    TraceStyle style;
} FunctionTrace;
typedef LIST_OF(FunctionTrace) FunctionTraces;

/* Appends a whole JSON file. */
void trace_add_json(Text *out, FunctionTraces traces);

/* Appends one function's steps as JSON on one line, for a database. It is short, so TVM cannot read
 * it: index maps are Python, and strings within dictionaries are always quoted. */
void trace_add_json_line(Text *out, Steps steps);

/* Appends a recipe that does the same; like a trace, it marks nothing. */
void trace_add_yaml(Text *out, FunctionTraces traces);

#endif
