/* Starting a built program through a command such as `ssh board` or `taskset -c 3`. */
#ifndef CLI_NATIVE_RUNNER_H
#define CLI_NATIVE_RUNNER_H

#include "cli/native/workshop.h"

/* Leaves `child` as if the program at `path` had been started here. False after adding a diagnostic
 * to `cli`. */
bool runner_start(Cli *cli, Workshop *shop, Child *child, const char *path);

#endif
