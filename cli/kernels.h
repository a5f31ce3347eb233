/* The functions of a file on their way to source code: scheduled, lowered and printed. */
#ifndef CLI_KERNELS_H
#define CLI_KERNELS_H

#include "cli/settings.h"
#include "targets/emit/emit.h"

/* The functions that pack a constant parameter, for --prepack. */
typedef struct {
    int param;
    int64_t bytes; /* of the packed array */
    Emitted sizer, pack;
} Packer;

typedef struct {
    int item; /* of the module */
    Arena *arena;
    const Func *original, *scheduled;
    const Target *target; /* or NULL */
    bool is_chosen;       /* if not, a chosen one calls it */
    bool packs_apart;
    Emitted emitted; /* it takes what its packers make in the place of their parameters */
    LIST_OF(Packer) packers;
    Diags diags; /* of lowering and printing it */
} Kernel;
typedef LIST_OF(Kernel *) Kernels;

/* The chosen functions and those that they call, in the module's order. False if one fails. */
bool kernels_schedule(Cli *cli, Pipeline *pipeline, Kernels *kernels);

/* One function that is read already, and those of its module that it calls; it comes first. */
bool kernels_of_function(Cli *cli, const Module *module, Kernel kernel, Kernels *kernels);

/* Each is lowered for the language of --lang, or else for that which its threads and target imply.
 * A function that cannot be expressed gets an error in its own `diags`, and no `emitted.code`. */
void kernels_lower(Cli *cli, Kernels kernels);
void kernels_print(Cli *cli, Kernels kernels);
/* Moves their diagnostics to the run's. False if there is an error among them. */
bool kernels_report(Cli *cli, Kernels kernels);

bool kernels_translate(Cli *cli, Kernels kernels); /* those three in turn */
bool wants_lowered_text(const Cli *cli);           /* --lang tir */
bool language_is_buildable(Cli *cli);              /* that of --lang; or an error */

/* `kernel`, and then all that it calls, directly or not. */
Kernels kernel_with_callees(Arena *arena, Kernels all, Kernel *kernel);
EmittedList kernels_emitted(Arena *arena, Kernels kernels); /* with their packers */

#endif
