/* How values are spelt in every form of a trace. */
#ifndef PASSES_SCRIPT_TRACE_VALUES_H
#define PASSES_SCRIPT_TRACE_VALUES_H

#include "passes/script/trace/trace.h"

/* b0, l1 or v2, for a value that has a number in the trace; counted from `first`. */
void trace_add_variable(Text *out, Value value, int first);
void trace_add_results(Text *out, Value result); /* their names, and _ for a None */

/* In Python, as the parameter of `instr` takes it. */
void trace_add_index_map(Text *out, const IndexMap *map, const Instr *instr, Dialect dialect);

#endif
