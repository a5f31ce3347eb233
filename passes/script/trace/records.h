/* MetaSchedule's tuning records: one a line, `[workload, [trace, run_secs, target, args_info]]`. */
#ifndef PASSES_SCRIPT_TRACE_RECORDS_H
#define PASSES_SCRIPT_TRACE_RECORDS_H

#include "ir/stmt.h"
#include "passes/script/document.h"

#define NO_TUNING_RECORD                                                                           \
    "this line is no tuning record, [workload, [trace, run_secs, target, args_info]]"

/* The trace in a JSON file: the file itself, or its record number `chosen` (from 1), or if that is
 * 0 its fastest record. NULL after adding a diagnostic. `*signature` becomes the record's, or NULL.
 */
const Doc *records_find_trace(Arena *arena, const Source *source, int64_t chosen,
                              const char **signature, Diags *diags);

double record_mean_seconds(const Doc *runs); /* infinite if it failed or was not measured */

/* The types and shapes of the buffers, as "(float32[4, 8], int32[-1])"; -1 is a symbolic size. */
const char *func_signature(Arena *arena, const Func *func);
const char *record_signature(Arena *arena, const Doc *args_info); /* NULL if it gives none */

#endif
