/* The values of annotations and function attributes. */
#ifndef IR_ATTR_H
#define IR_ATTR_H

#include "ir/expr.h"

typedef struct Attr Attr;
typedef struct {
    const char *key;
    const Attr *value;
} AttrEntry;
typedef LIST_OF(AttrEntry) Attrs; /* in the order written; the printer sorts */
typedef LIST_OF(const Attr *) AttrArray;

struct Attr {
    enum {
        ATTR_NONE,
        ATTR_BOOL, /* True, in `integer`; T.bool(True) is an ATTR_EXPR */
        ATTR_INT,
        ATTR_FLOAT,
        ATTR_STRING,
        ATTR_EXPR,
        ATTR_ARRAY,
        ATTR_MAP,
        ATTR_TARGET,   /* T.target(...), in `map` */
        ATTR_BUFFER,   /* the name of one, in `string`; it is left out once no buffer has it */
        ATTR_VERBATIM, /* text that we only print again, such as metadata[...], in `string` */
    } kind;
    union {
        int64_t integer;
        double real;
        const char *string;
        const Expr *expr;
        AttrArray array;
        Attrs map;
    };
};

const Attr *attr_new(Arena *arena, Attr fields);
const Attr *attr_int(Arena *arena, int64_t value);
const Attr *attr_bool(Arena *arena, bool value);
const Attr *attr_array(Arena *arena, AttrArray items);

/* Reads a boolean or an integer, plain or an expression. False for any other value, and for NULL.
 */
bool attr_as_int(const Attr *attr, int64_t *value);
const char *attr_as_string(const Attr *attr); /* NULL if it is none */

const Attr *attrs_find(Attrs attrs, const char *key); /* NULL if absent */
Attrs attrs_with(Arena *arena, Attrs attrs, const char *key, const Attr *value); /* replaces */
Attrs attrs_without(Arena *arena, Attrs attrs, const char *key);

#endif
