/* Traces as sections of steps, one for each stretch that works on one function. */
#ifndef PASSES_SCRIPT_TRACE_READ_H
#define PASSES_SCRIPT_TRACE_READ_H

#include "ir/base/map.h"
#include "passes/script/script.h"

/* What one trace leaves to the next, when lines of code come in several pieces; start with {0}. */
typedef struct {
    const char *working_on, *last_function;
    Map owners;       /* for each variable, the function whose handles it holds */
    Actions shared;   /* the statements that only compute, which every function needs */
    Map shared_given; /* for each function, how many of those it has had */
} TraceReader;

/* Each appends to `sections`, or returns false after adding a diagnostic. */
bool trace_read_python(Arena *arena, TraceReader *reader, const Source *source, Sections *sections,
                       Diags *diags);
/* A trace, or tuning records, of which `record` (from 1; 0 for the fastest) is taken. */
bool trace_read_json(Arena *arena, const Source *source, int64_t record, Sections *sections,
                     Diags *diags);
bool trace_read_statements(Arena *arena, TraceReader *reader, const Source *source,
                           Nodes statements, Sections *sections, Diags *diags);

#endif
