/* Completion scripts, generated from the tables of commands, options, rules and targets. */
#ifndef CLI_COMPLETION_H
#define CLI_COMPLETION_H

#include "ir/base/text.h"

/* The words that may follow `list` and `help`. */
typedef struct {
    Strings list, help;
} Topics;

void completion_add_bash(Text *out, Topics topics);
void completion_add_zsh(Text *out, Topics topics);
void completion_add_fish(Text *out, Topics topics);

#endif
