/* A script that brings its own kernels, from its text to finished functions. */
#ifndef PASSES_PIPELINE_STANDALONE_H
#define PASSES_PIPELINE_STANDALONE_H

#include "passes/pipeline/pipeline.h"
#include "passes/script/python.h"

/* A module without text, whose items hold the functions; or NULL after adding a diagnostic. Appends
 * the trace in `form` and in `dialect`. */
const Module *standalone_run(Arena *arena, const Standalone *script, TraceForm form,
                             Dialect dialect, Text *trace, Diags *diags);

#endif
