/* What a built kernel is called with: an array for each parameter of its lowered form, and one for
 * its result if it has one. */
#ifndef CLI_NATIVE_ARGUMENTS_H
#define CLI_NATIVE_ARGUMENTS_H

#include "cli/kernels.h"
#include "cli/native/array.h"
#include "ir/interp/trial.h"

/* The values of a function's symbolic sizes and scalars. */
typedef struct {
    Exprs vars; /* func_symbols */
    Cell *values;
    bool *is_known;
} Bindings;

/* bindings.c. Each is false after adding a diagnostic. */
bool bindings_check(Cli *cli, Kernels kernels); /* every --bind names a symbol of one of them */
bool bindings_read(Cli *cli, const Func *func, Bindings *bindings); /* from --bind */
/* Learns what the shapes of the inputs say; they are named after their parameters. */
void bindings_solve(const Kernel *kernel, Bindings *bindings, Arrays inputs);
/* A float gets a seeded value, and strides are compact. An integer that is left is an error. */
bool bindings_finish(Cli *cli, const Kernel *kernel, Bindings *bindings);
Subst bindings_sizes(const Kernel *kernel, const Bindings *bindings); /* the known integers */
/* False if it is not a constant under the bindings. */
bool bindings_evaluate(const Kernel *kernel, const Bindings *bindings, const Expr *e,
                       int64_t *value);

/* arguments.c */
/* Their types, shapes and scalars, but no data for the buffers. False after adding a diagnostic. */
bool arguments_describe(Cli *cli, const Kernel *kernel, const Bindings *bindings,
                        Arrays *arguments);
/* Gives `verify`'s seeded values to each buffer that has no data; with `spares_outputs`, zeros to
 * one whose old contents nothing reads. `inputs->spans` has room for each parameter. */
void arguments_fill(Arena *arena, const Kernel *kernel, Arrays arguments, const Inputs *inputs,
                    bool spares_outputs);
/* NULL if the two take the same arrays; else how they do not. Each then counts as written what
 * either writes. */
const char *arguments_unify(Arena *arena, Arrays first, Arrays second);

#endif
