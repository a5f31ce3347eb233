/* apply --verify */
#ifndef CLI_VERIFY_H
#define CLI_VERIFY_H

#include "cli/cli.h"

struct Intrinsics;

/* Runs both versions of a function, which live in `arena`, and says why if the answer is not
 * STATUS_OK. */
Status verify_change(Cli *cli, Arena *arena, const Func *before, const Func *after,
                     const struct Intrinsics *own);

#endif
