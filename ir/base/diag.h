/* Messages for the user, as records. Only cli/ renders them. */
#ifndef IR_BASE_DIAG_H
#define IR_BASE_DIAG_H

#include "ir/base/list.h"

/* An input in memory, with LF line ends and no BOM. */
typedef struct {
    const char *name, *text;
    size_t length;
    /* Of a notebook: where each of its cells starts in the text, which holds only their code. */
    const Ints *cells;
    const char *saved; /* the file's own text, if that is not the same; else NULL */
} Source;

const Source *source_of_text(Arena *arena, const char *text); /* a copy, named "<text>" */

/* Bytes of a source; `source` is NULL where there is no place to point at. */
typedef struct {
    const Source *source;
    uint32_t offset, length;
} Span;

int span_line(Span span); /* from 1; in a notebook, within the cell */
int span_cell(Span span); /* from 1; 0 outside a notebook */
/* "line 3", "cell 2, line 3"; with the file's name unless that is `from`. */
const char *span_place(Arena *arena, Span span, const Source *from);

typedef enum {
    DIAG_NOTE,
    DIAG_WARNING,
    DIAG_BAD_INPUT, /* exit 2 */
    DIAG_REFUSED,   /* exit 3 */
    DIAG_BUG,       /* exit 70 */
} DiagKind;

typedef struct {
    DiagKind kind;
    const char *code; /* stable, for scripts: "syntax", "unknown-key", "refused" */
    Span span;
    const char *message;  /* one sentence, without a full stop */
    const char *function; /* the PrimFunc concerned, or NULL */
    const char *excerpt;  /* a few lines of IR with the culprits underlined, or NULL */
} Diag;

typedef struct {
    Arena *arena; /* owns the records and their strings */
    LIST_OF(Diag) list;
} Diags;

/* The result is valid until the next addition; set its optional fields at once. */
Diag *diag_add(Diags *diags, DiagKind kind, const char *code, Span span, const char *format, ...)
    PRINTF_LIKE(5, 6);

/* Appends a record together with its strings, which may live in a shorter-lived arena. */
void diag_adopt(Diags *diags, const Diag *diag);

bool diags_have_error(const Diags *diags);

#endif
