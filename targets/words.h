/* Lists of words in one string, as the tables and `llvm -mattr=+a,+b` hold them. */
#ifndef TARGETS_WORDS_H
#define TARGETS_WORDS_H

#include "ir/base/text.h"

#define BLANKS " \t\r\n"

Strings words_split(Arena *arena, const char *text, const char *separators); /* none is empty */
bool words_include(const char *blank_separated, const char *word);

#endif
