/* What `apply --verify` borrows from the command `verify`. */
#ifndef CLI_COMMANDS_VERIFY_H
#define CLI_COMMANDS_VERIFY_H

#include "cli/cli.h"

struct Intrinsics;

/* Whether each --bind is well-formed and names one of `symbols`, which are the func_symbols of all
 * the functions concerned. If not, it adds an error. */
bool verify_check_bindings(Cli *cli, Exprs symbols);

/* Runs both versions of a function, which live in `arena`, and says why if the answer is not
 * STATUS_OK. */
Status verify_change(Cli *cli, Arena *arena, const Func *before, const Func *after,
                     const struct Intrinsics *own);

#endif
