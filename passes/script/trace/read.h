/* JSON traces, as the Python that says the same. */
#ifndef PASSES_SCRIPT_TRACE_READ_H
#define PASSES_SCRIPT_TRACE_READ_H

#include "passes/script/script.h"

/* A trace, or tuning records, of which `record` (from 1; 0 for the fastest) is taken. Returns a
 * suite, or NULL after adding a diagnostic. */
const Node *trace_read_json(Arena *arena, const Source *source, int64_t record, Diags *diags);

#endif
