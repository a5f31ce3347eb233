/* Logical lines, found without tokens: only brackets, strings and comments are told apart. */
#ifndef PARSER_LINES_H
#define PARSER_LINES_H

#include "ir/base/diag.h"

typedef struct {
    uint32_t start; /* of its first physical line */
    uint32_t code;  /* past the indentation */
    uint32_t end;   /* past its last line break */
    int indent;
    enum { LINE_BLANK, LINE_COMMENT, LINE_CODE } kind;
    int64_t unclosed; /* where a bracket or a string opens that the text never closes, or -1 */
} Line;

/* The line that starts at `start`, which lies before the end of the source. */
Line line_at(const Source *source, uint32_t start);
/* A short cut over a definition's body, which starts at `start`: where it ends, if only
 * blank lines part it from a decorator at `margin` and it holds no long string. Otherwise 0. */
uint32_t end_before_decorator(const Source *source, uint32_t start, int margin);
Span line_code(const Source *source, Line line);

Span span_from(Span span, uint32_t skipped);
Span span_skip_blanks(Span span);
bool span_starts_with(Span span, const char *prefix);
bool span_starts_with_word(Span span, const char *word);
int64_t span_find(Span span, const char *text); /* counted from the span's start; -1 if absent */
Span span_leading_name(Span span);              /* may be empty */
const char *span_copy(Arena *arena, Span span);

static inline const char *span_bytes(Span span)
{
    return span.source->text + span.offset;
}

static inline bool is_name_char(char c)
{
    return (c & 0x80) || c == '_' || (c >= '0' && c <= '9') ||
           ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

#endif
