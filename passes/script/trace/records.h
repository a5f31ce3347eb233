/* MetaSchedule's tuning records: one a line, `[workload, [trace, run_secs, target, args_info]]`. */
#ifndef PASSES_SCRIPT_TRACE_RECORDS_H
#define PASSES_SCRIPT_TRACE_RECORDS_H

#include "passes/script/document.h"

/* The trace in a JSON file: the file itself, or its record number `chosen` (from 1), or if that is
 * 0 its fastest record. NULL after adding a diagnostic. */
const Doc *records_find_trace(Arena *arena, const Source *source, int64_t chosen, Diags *diags);

#endif
