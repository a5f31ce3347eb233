/* JSON traces, as the Python that says the same. */
#ifndef PASSES_SCRIPT_TRACE_READ_H
#define PASSES_SCRIPT_TRACE_READ_H

#include "passes/script/document.h"
#include "passes/script/script.h"

/* A trace, or tuning records, of which `record` (from 1; 0 for the fastest) is taken. Returns a
 * suite, or NULL after adding a diagnostic. */
const Node *trace_read_json(Arena *arena, const Source *source, int64_t record, Diags *diags);

/* The same for `[instructions, decisions]` that is parsed already. json_form.h explains the flag.
 */
const Node *trace_read_doc(Arena *arena, const Doc *trace, bool quotes_in_maps, Diags *diags);

/* If the suite is that of a tuning record, the arguments that it was tuned for, as in records.h;
 * else NULL. */
static inline const char *trace_signature(const Node *suite)
{
    return suite->text;
}

#endif
