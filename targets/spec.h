/* A target's text as a map of its entries, before any of them is checked. */
#ifndef TARGETS_SPEC_H
#define TARGETS_SPEC_H

#include "ir/attr.h"

enum { MAX_TARGET_TEXT = 16384 };

/* Reads JSON, or `NAME -key=value -flag`, whose name becomes the entry "kind" and whose values stay
 * strings. Answers NULL, or what is wrong. */
const char *spec_read(Arena *arena, const char *text, Attrs *entries);

#endif
