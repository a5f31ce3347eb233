/* Differences between two texts, line by line.  */
#ifndef CLI_LINE_DIFF_H
#define CLI_LINE_DIFF_H

#include "ir/base/diag.h"
#include "ir/base/text.h"

typedef struct {
    const char *text;
    size_t length; /* with the line break */
} Line;
typedef LIST_OF(Line) Lines;

/* Lines [old_start, old_end) give way to lines [new_start, new_end). */
typedef struct {
    int old_start, old_end, new_start, new_end;
} Edit;

typedef struct {
    Lines old, new;
    LIST_OF(Edit) edits;           /* in order, with at least one common line between any two */
    Ints old_numbers, new_numbers; /* of the lines, if they are only some of a text's */
} LineDiff;

LineDiff line_diff(Arena *arena, const Source *old, const Source *new);

/* unified_diff.c. A hunk stays within one function, and names it in its header. */
void diff_add_hunks(Text *out, const LineDiff *diff);
void diff_add_patch(Text *out, const Source *old, const Source *new); /* nothing, if they agree */
void diff_add_stat(Text *out, const char *name, const Source *old, const Source *new);

static inline Source source_named(const char *name, Text text)
{
    return (Source){name, text.data, .length = text.length};
}

#endif
