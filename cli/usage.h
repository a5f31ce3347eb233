/* The text of --help. */
#ifndef CLI_USAGE_H
#define CLI_USAGE_H

#include "cli/options.h"

/* For one command, or with COMMANDS_END for the whole program. */
void usage_add(Text *out, CommandId command);

Strings help_topics(Arena *arena); /* the commands, steps and rules */

#endif
