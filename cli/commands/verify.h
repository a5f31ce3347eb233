/* What `apply --verify` borrows from the command `verify`. */
#ifndef CLI_COMMANDS_VERIFY_H
#define CLI_COMMANDS_VERIFY_H

#include "cli/settings.h"

/* Runs both versions of each function that changed, and says why if the answer is not STATUS_OK. */
Status verify_changes(Cli *cli, const Module *module, const PipelineResult *result);

#endif
