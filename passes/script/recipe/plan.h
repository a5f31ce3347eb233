/* A plan: all the recipes, traces and lines of code of one run, read and checked, but not yet
 * tied to a module. It never changes, so threads share it. */
#ifndef PASSES_SCRIPT_RECIPE_PLAN_H
#define PASSES_SCRIPT_RECIPE_PLAN_H

#include "ir/print/print.h"
#include "parser/eval/eval.h"

typedef struct Plan Plan;

typedef struct {
    const Source *source; /* the extension of its name gives its form; without one, its text */
    bool is_code;         /* lines of a Python trace, whatever the name */
} Script;

typedef struct {
    LIST_OF(Script) scripts; /* in the order in which they run */
    PyOptions python;        /* its `defines` are also the recipes' */
    int64_t record;          /* which tuning record to take, from 1; 0 for the fastest */
    /* Reads an included file, or returns NULL after adding a diagnostic. */
    const Source *(*load)(void *context, const char *path, Span mention);
    void *context;
} PlanInput;

/* NULL after adding a diagnostic. The sources must outlive the result. */
const Plan *plan_read(Arena *arena, const PlanInput *input, Diags *diags);

const struct Target *plan_target(const Plan *plan); /* or NULL */
Strings plan_parameters(const Plan *plan);          /* the names in `params` */

typedef enum { FORM_YAML, FORM_PYTHON, FORM_JSON } ScriptForm;

/* Appends the plan's steps in another form; if there are `globs`, only those of the functions that
 * match. False after adding a diagnostic. */
bool plan_convert(Text *out, const Plan *plan, ScriptForm form, Strings globs, Dialect dialect,
                  Diags *diags);

/* Appends the JSON Schema of recipes. */
void recipe_schema(Text *out);

#endif
