/* YAML and JSON as a tree of located, untyped scalars. Whoever reads a scalar gives it its type. */
#ifndef PASSES_SCRIPT_DOCUMENT_H
#define PASSES_SCRIPT_DOCUMENT_H

#include "ir/base/diag.h"
#include "passes/schedule/value.h"

enum {
    MAX_DOCUMENT_DEPTH = 100,
    MAX_DOCUMENT_NODES = 10000000, /* with each alias counted as a copy */
    /* libyaml looks 1024 characters ahead for the colon, and an escape makes six of a byte. */
    MAX_KEY_BYTES = 160,
};

typedef struct Doc Doc;
typedef LIST_OF(const Doc *) Docs;

struct Doc {
    enum { DOC_SCALAR, DOC_LIST, DOC_MAP } kind : 8;
    bool is_plain : 1;    /* a scalar without quotes */
    bool is_expanded : 1; /* a `$` in it is only text */
    bool is_code : 1;     /* a scalar with the tag !expr */
    unsigned depth : 16;
    uint32_t size; /* in nodes */
    Span span;     /* of a list or a map, its first character */
    union {
        const char *text;
        Docs items; /* of a map: a key, its value, the next key, ... Keys are distinct scalars */
    };
};

/* NULL after adding a diagnostic. An empty text is an empty plain scalar. */
const Doc *document_read(Arena *arena, Span text, Diags *diags);

const Doc *json_document_read(Arena *arena, Span text); /* NULL unless it is strict JSON */

const Doc *doc_find(const Doc *map, const char *key); /* NULL if absent */
const char *doc_kind_name(const Doc *doc);            /* "a list" */

/* A scalar typed by its spelling alone: None, a boolean, an integer, a float, or else a string. */
Value doc_scalar(const Doc *doc);
bool doc_is_null(const Doc *doc);

#endif
