/* Colours for terminals. */
#ifndef CLI_COLOR_H
#define CLI_COLOR_H

#include "cli/cli.h"

#define COLOR_BOLD "\033[1m"
#define COLOR_ERROR "\033[1;31m"
#define COLOR_WARNING "\033[1;35m"
#define COLOR_NOTE "\033[1;36m"
#define COLOR_CARET "\033[1;32m"

bool color_wanted(const Cli *cli, int descriptor);

/* Appends the bytes in `color`, or plainly if that is NULL. */
void color_add(Text *out, const char *color, const char *data, size_t length);

/* Appends the text with its syntax highlighted. */
void color_text(Text *out, const char *data, size_t length, Syntax syntax);

#endif
