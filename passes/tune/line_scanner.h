/* Cutting a file of JSON lines into values, without parsing them. */
#ifndef PASSES_TUNE_LINE_SCANNER_H
#define PASSES_TUNE_LINE_SCANNER_H

#include "ir/base/diag.h"

/* Start with `{source}`. A scanner that has failed takes nothing more of its line. */
typedef struct {
    const Source *source;
    const char *at, *end; /* what is left of the line */
    const char *next;     /* the line after it */
    int line;
    bool has_failed;
} LineScanner;

bool scan_next_line(LineScanner *s); /* past blank ones and comments; false at the end */
bool scan_accept(LineScanner *s, char wanted);
void scan_expect(LineScanner *s, char wanted);
Span scan_value(LineScanner *s);
/* These take from the end of the line; a value, with the comma before it. */
void scan_expect_last(LineScanner *s, char wanted);
Span scan_last_value(LineScanner *s);
Span scan_rest(const LineScanner *s);
bool scan_is_complete(LineScanner *s); /* it has not failed, and nothing is left */

static inline const char *span_start(Span span)
{
    return span.source->text + span.offset;
}

#endif
