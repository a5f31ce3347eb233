/* Python scripts that make and drive schedules. */
#ifndef PASSES_SCRIPT_PYTHON_H
#define PASSES_SCRIPT_PYTHON_H

#include "passes/script/runner.h"

typedef struct ScriptHost ScriptHost;

/* The functions that a script given with -r or -e works on. A fault is a py_fail. */
typedef struct ScriptInput ScriptInput;
struct ScriptInput {
    const Module *module; /* NULL if there is no IR */
    /* The function of a name, or the one that is meant where none is named (NULL), as earlier steps
     * left it; NULL if it is left out. */
    Runner *(*open)(ScriptInput *, Py *, const char *name);
};

ScriptHost *script_host_new(Arena *arena, ScriptInput *input, PyOptions options,
                            const struct Intrinsics *intrinsics);

/* Runs a section's Python; its last schedule then becomes that of the input's functions. False
 * after adding a diagnostic, with the function that refused a step, or NULL, in `*culprit`. With
 * `exports`, later recipes see its names for handles. */
bool script_run(ScriptHost *host, const Section *section, bool exports, Diags *diags,
                const Runner **culprit);

/* A function of what a script leaves. */
typedef struct {
    const char *name;
    const Func *original; /* before any step */
    Schedule *s;
} ScriptFunction;
typedef LIST_OF(ScriptFunction) ScriptFunctions;

typedef struct {
    const Source *source;
    const Source *value; /* of --value, or NULL */
    PyOptions options;
    const struct Intrinsics *intrinsics;
    uint64_t seed;
} Standalone;

/* Runs a whole script, which brings its own kernels. The functions come in the order of their
 * names, with their steps not yet validated. False after adding a diagnostic. */
bool script_evaluate(Arena *arena, const Standalone *script, ScriptFunctions *functions,
                     Diags *diags);

#endif
