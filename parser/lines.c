/* Finds the ends of logical lines by scanning bytes, which is far quicker than lexing a module
 * whose functions are only copied. */
#include "parser/lines.h"

#include "parser/parse.h"

#include <string.h>

/* Returns what follows the string that opens at `at`, or NULL if a long one never closes. A short
 * one ends with its line at the latest; the lexer reports that. */
static const char *skip_string(const char *at, const char *end)
{
    const char quote = *at;
    const bool is_long = end - at >= 3 && at[1] == quote && at[2] == quote;
    for (at += is_long ? 3 : 1; at < end; at++) {
        if (*at == '\\' && at + 1 < end)
            at++;
        else if (!is_long && (*at == quote || *at == '\n'))
            return at + (*at == quote);
        else if (*at == quote && end - at >= 3 && at[1] == quote && at[2] == quote)
            return at + 3;
    }
    return is_long ? NULL : end;
}

static const char *find_line_break(const char *at, const char *end)
{
    const char *found = memchr(at, '\n', (size_t)(end - at));
    return found ? found : end;
}

static const signed char depth_change[256] = {
    ['('] = 1, ['['] = 1, ['{'] = 1, [')'] = -1, [']'] = -1, ['}'] = -1};

/* In a statement that runs to the end of the text: the string or the bracket at fault. */
static const char *find_unclosed(const char *at, const char *end)
{
    const char *outermost = at;
    for (int64_t depth = 0; at < end;) {
        if (*at == '"' || *at == '\'') {
            const char *after = skip_string(at, end);
            if (!after || after == at + 1 || after[-1] != *at)
                return at;
            at = after;
        } else if (*at == '#') {
            at = find_line_break(at, end);
        } else {
            outermost = depth == 0 && depth_change[(unsigned char)*at] > 0 ? at : outermost;
            depth += depth_change[(unsigned char)*at++];
        }
    }
    return outermost;
}

/* Returns the line break that ends the statement at `at`, or `end`; NULL if it never ends. */
static const char *skip_code(const char *at, const char *end)
{
    static const bool interrupts[256] = {
        ['\n'] = true, ['#'] = true, ['\\'] = true, ['"'] = true, ['\''] = true};
    for (int64_t depth = 0; at;) {
        for (; at < end && !interrupts[(unsigned char)*at]; at++)
            depth += depth_change[(unsigned char)*at];
        if (at == end || (*at == '\n' && depth <= 0))
            return depth <= 0 ? at : NULL;
        if (*at == '#')
            at = find_line_break(at, end);
        else if (*at == '"' || *at == '\'')
            at = skip_string(at, end);
        else
            at += *at == '\\' && at + 1 < end ? 2 : 1;
    }
    return NULL;
}

Line line_at(const Source *source, uint32_t start)
{
    const char *const text = source->text, *const end = text + source->length;
    const char *at = text + start;
    while (at < end && (*at == ' ' || *at == '\t' || *at == '\f' || *at == '\r'))
        at++;
    Line line = {.start = start, .code = (uint32_t)(at - text), .kind = LINE_BLANK};
    if (at < end && *at != '\n') {
        line.indent = measure_indent(text + start).columns;
        line.kind = *at == '#' ? LINE_COMMENT : LINE_CODE;
        at = *at == '#' ? find_line_break(at, end) : skip_code(at, end);
    }
    line.unclosed = at ? -1 : find_unclosed(text + line.code, end) - text;
    line.end = at && at < end ? (uint32_t)(at - text) + 1 : (uint32_t)source->length;
    return line;
}

uint32_t end_before_decorator(const Source *source, uint32_t start, int margin)
{
    const char *const text = source->text, *const end = text + source->length;
    const char *body_end = text + start;
    for (const char *line = body_end; line < end;) {
        const char *code = line, *line_break = find_line_break(line, end);
        while (code < line_break && code - line <= margin && *code == ' ')
            code++;
        if (code < line_break && code - line <= margin) {
            const Span body = {source, start, (uint32_t)(body_end - text) - start};
            const bool is_plain = code - line == margin && *code == '@' &&
                                  span_find(body, "\"\"\"") < 0 && span_find(body, "'''") < 0;
            return is_plain ? start + body.length : 0;
        }
        line = line_break + (line_break < end);
        while (code < line_break && (line_break[-1] == ' ' || line_break[-1] == '\t'))
            line_break--;
        body_end = code < line_break ? line : body_end;
    }
    return 0;
}

Span line_code(const Source *source, Line line)
{
    return (Span){source, line.code, line.end - line.code};
}

Span span_from(Span span, uint32_t skipped)
{
    return (Span){span.source, span.offset + skipped, span.length - skipped};
}

Span span_skip_blanks(Span span)
{
    while (span.length && (*span_bytes(span) == ' ' || *span_bytes(span) == '\t'))
        span = span_from(span, 1);
    return span;
}

bool span_starts_with(Span span, const char *prefix)
{
    const size_t length = strlen(prefix);
    return span.length >= length && memcmp(span_bytes(span), prefix, length) == 0;
}

bool span_starts_with_word(Span span, const char *word)
{
    return span_starts_with(span, word) && span_leading_name(span).length == strlen(word);
}

int64_t span_find(Span span, const char *text)
{
    const char *const start = span_bytes(span), *const end = start + span.length;
    for (const char *at = start; (at = memchr(at, text[0], (size_t)(end - at))); at++)
        if ((!text[1] || (at + 1 < end && at[1] == text[1])) &&
            span_starts_with(span_from(span, (uint32_t)(at - start)), text))
            return at - start;
    return -1;
}

Span span_leading_name(Span span)
{
    uint32_t length = 0;
    while (length < span.length && is_name_char(span_bytes(span)[length]))
        length++;
    return (Span){span.source, span.offset, length};
}

const char *span_copy(Arena *arena, Span span)
{
    return arena_strndup(arena, span_bytes(span), span.length);
}
