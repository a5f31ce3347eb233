/* A database may hold hundreds of megabytes, nearly all in traces that are only skipped. */
#include "passes/tune/line_scanner.h"

#include "ir/base/text.h"
#include "ir/base/utf8.h"

static const signed char opens[256] = {['['] = 1, ['{'] = 1, [']'] = -1, ['}'] = -1};

/* A crash of the machine may leave zeros where a line was to be. */
static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || !c;
}

static void skip_blanks(LineScanner *s)
{
    while (s->at < s->end && is_blank(*s->at))
        s->at++;
}

bool scan_next_line(LineScanner *s)
{
    const char *file_end = s->source->text + s->source->length;
    s->next = s->next ? s->next : s->source->text;
    s->has_failed = false;
    while (s->next < file_end) {
        const char *newline = memchr(s->next, '\n', (size_t)(file_end - s->next));
        s->at = s->next + (starts_with(s->next, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
        s->end = newline ? newline : file_end;
        s->next = newline ? newline + 1 : file_end;
        s->line++;
        skip_blanks(s);
        if (s->at < s->end && *s->at != '#')
            return true;
    }
    return false;
}

bool scan_accept(LineScanner *s, char wanted)
{
    skip_blanks(s);
    const bool is_there = !s->has_failed && s->at < s->end && *s->at == wanted;
    s->at += is_there;
    return is_there;
}

void scan_expect(LineScanner *s, char wanted)
{
    s->has_failed = !scan_accept(s, wanted);
}

/* Past the string, list or map at `at`; NULL if it is not closed. The loop has no branch that
 * depends on the tokens, which are too short to predict. */
static const char *skip_nested(const char *at, const char *end)
{
    int depth = 0, outside = -1; /* a mask: all ones outside a string */
    for (; at < end; at++) {
        const unsigned char c = (unsigned char)*at;
        if (c == '\\') {
            at++;
            continue;
        }
        outside ^= -(c == '"');
        depth += opens[c] & outside;
        if (!(depth | ~outside))
            return at + 1;
    }
    return NULL;
}

Span scan_value(LineScanner *s)
{
    skip_blanks(s);
    const char *start = s->at, *end = start;
    if (s->has_failed || start == s->end)
        end = NULL;
    else if (*start == '"' || *start == '[' || *start == '{')
        end = skip_nested(start, s->end);
    else
        while (end < s->end && !is_blank(*end) && !strchr(",:]}", *end))
            end++;
    s->at = s->has_failed ? s->at : end ? end : s->end;
    s->has_failed = !end || end == start;
    return (Span){s->source, (uint32_t)(start - s->source->text), (uint32_t)(s->at - start)};
}

static void drop_blanks(LineScanner *s)
{
    while (s->at < s->end && is_blank(s->end[-1]))
        s->end--;
}

void scan_expect_last(LineScanner *s, char wanted)
{
    drop_blanks(s);
    s->has_failed = s->has_failed || s->at == s->end || s->end[-1] != wanted;
    s->end -= !s->has_failed;
}

static bool is_escaped(const char *at, const char *start)
{
    const char *run = at;
    while (run > start && run[-1] == '\\')
        run--;
    return (at - run) % 2;
}

Span scan_last_value(LineScanner *s)
{
    drop_blanks(s);
    const char *end = s->end;
    bool is_in_string = false;
    for (int depth = 0;
         !s->has_failed && s->end > s->at && (depth || is_in_string || s->end[-1] != ',');) {
        const char *c = --s->end;
        is_in_string ^= *c == '"' && !is_escaped(c, s->at);
        depth += is_in_string ? 0 : opens[(unsigned char)*c];
    }
    const char *start = s->end;
    while (start < end && is_blank(*start))
        start++;
    scan_expect_last(s, ',');
    return (Span){s->source, (uint32_t)(start - s->source->text), (uint32_t)(end - start)};
}

Span scan_rest(const LineScanner *s)
{
    return (Span){s->source, (uint32_t)(s->at - s->source->text), (uint32_t)(s->end - s->at)};
}

bool scan_is_complete(LineScanner *s)
{
    skip_blanks(s);
    return !s->has_failed && s->at == s->end;
}
