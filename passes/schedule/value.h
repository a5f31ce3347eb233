/* The arguments and results of instructions. */
#ifndef PASSES_SCHEDULE_VALUE_H
#define PASSES_SCHEDULE_VALUE_H

#include "ir/arith/index_map.h"
#include "ir/attr.h"

/* Bits, so that a parameter can accept several. */
typedef enum {
    V_NONE = 1 << 0,
    V_BOOL = 1 << 1,
    V_INT = 1 << 2,
    V_FLOAT = 1 << 3,
    V_STRING = 1 << 4,
    V_EXPR = 1 << 5,
    V_BLOCK = 1 << 6,
    V_LOOP = 1 << 7,
    V_INDEX_MAP = 1 << 8,
    V_LIST = 1 << 9, /* tuples too */
    V_MAP = 1 << 10, /* `list` holds a string key, its value, the next key, ... */
} ValueKind;

typedef struct Value Value;
typedef LIST_OF(Value) Values;

struct Value {
    ValueKind kind;
    /* For a handle or a sampled integer: 1 + its number in the trace (b0, l1, v2). Else 0. */
    int traced;
    union {
        int64_t integer; /* booleans too */
        double real;
        const char *string;
        const Expr *expr;
        uint32_t id; /* of a block or a loop */
        const IndexMap *index_map;
        Values list;
    };
};

#define NONE ((Value){.kind = V_NONE})
#define BOOL(b) ((Value){.kind = V_BOOL, .integer = (b) != 0})
#define INT(i) ((Value){.kind = V_INT, .integer = (i)})
#define STR(s) ((Value){.kind = V_STRING, .string = (s)})
#define SCOPE(kind) STR(scope_kind_name(kind))
#define THREAD(axis) STR(thread_axis_name(axis))
#define EXPR(e) ((Value){.kind = V_EXPR, .expr = (e)})
#define INDEX_MAP(m) ((Value){.kind = V_INDEX_MAP, .index_map = (m)})
#define VALUES(...) LIST_LITERAL(Values, Value, __VA_ARGS__)
#define LIST_FROM(values) ((Value){.kind = V_LIST, .list = (values)})
#define LIST(...) LIST_FROM(VALUES(__VA_ARGS__))

static inline double value_real(Value number)
{
    return number.kind == V_FLOAT ? number.real : (double)number.integer;
}

Value value_copy(Arena *arena, Value value);                /* with its lists, at any depth */
const char *value_kind_name(ValueKind kind);                /* "a loop" */
const char *value_kinds_text(Arena *arena, unsigned kinds); /* "a block or a loop" */

/* An annotation's value; NULL if it holds a handle or an index map. */
const Attr *value_to_attr(Arena *arena, Value value);

bool is_trace_variable(const char *name); /* b0, l1 or v2 */

#endif
