/* The syntax tree of Python, in which IR, scripts and index maps are written. */
#ifndef PARSER_SYNTAX_H
#define PARSER_SYNTAX_H

#include "ir/base/diag.h"

/* Input past these is refused, so that whoever recurses over a tree stays within its stack. */
enum {
    MAX_BRACKET_DEPTH = 1000,
    MAX_INDENT_DEPTH = 500,
    MAX_SYNTAX_DEPTH = 50000, /* a sum of n terms is n deep */
};

#define COLOUR_CODES "this text holds a terminal's colour codes; save or copy it without colours"

typedef struct Node Node;
typedef LIST_OF(const Node *) Nodes;

/* Fields that a kind does not name are zero; `?` marks one that may be NULL. */
typedef enum {
    NODE_NAME,   /* text */
    NODE_INT,    /* integer: never negative, for `-1` is a NODE_UNARY */
    NODE_INT64,  /* T.int64(integer); only the reader of PrimFuncs meets it */
    NODE_FLOAT,  /* real */
    NODE_STRING, /* text, with escapes decoded and adjacent literals joined */
    NODE_BOOL,   /* integer */
    NODE_NONE,
    NODE_ELLIPSIS,
    NODE_HUGE_INT,    /* real: an integer of more than 64 bits, rounded */
    NODE_OPAQUE,      /* a literal that we cannot hold; `text` says what it is */
    NODE_FORMAT,      /* an f-string; each item is a NODE_STRING or a NODE_FIELD */
    NODE_FIELD,       /* {a!integer:b?}, where `b` is a NODE_FORMAT */
    NODE_ATTRIBUTE,   /* a.text */
    NODE_CALL,        /* a(items): NODE_KEYWORD and NODE_STAR may be among the items */
    NODE_KEYWORD,     /* text=a; or **a, without a text */
    NODE_STAR,        /* *a */
    NODE_INDEX,       /* a[items]; `x[()]` has no items, `x[(i, j)]` two, `x[i,]` the op PY_MUL */
    NODE_SLICE,       /* a?:b?:c? */
    NODE_TUPLE,       /* (items) */
    NODE_LIST,        /* [items] */
    NODE_SET,         /* {items} */
    NODE_DICT,        /* {items}, each a NODE_PAIR or a NODE_KEYWORD */
    NODE_PAIR,        /* a: b, or `a as b?` */
    NODE_UNARY,       /* op a */
    NODE_BINARY,      /* a op b */
    NODE_CHAIN,       /* a < x <= y; each item is a NODE_UNARY with a comparison as its op */
    NODE_CONDITIONAL, /* b if a else c */
    NODE_WALRUS,      /* text := a */
    NODE_YIELD,       /* yield a?; `yield from a` has the op PY_MUL */
    NODE_LAMBDA,      /* lambda items: c; each item is a NODE_PARAM */
    NODE_PARAM, /* text?: a? = b?; with the op PY_MUL for `*`, PY_POW for `**`, PY_DIV for `/` */
    NODE_COMPREHENSION, /* `c` is the loops of a generator, the outermost with `b` as its range.
                           `integer` is NODE_LIST, NODE_SET, NODE_DICT, or NODE_YIELD if it is lazy
                         */

    NODE_SUITE,      /* items: the statements of a body */
    NODE_EXPRESSION, /* a */
    NODE_ASSIGN,     /* a = items = b, or a: c = b?; a tuple without brackets is a NODE_TUPLE */
    NODE_UPDATE,     /* a op= b */
    NODE_FOR,        /* for a in b: c; the one item, if any, is the suite of `else` */
    NODE_WHILE,      /* while a: b else: c? */
    NODE_IF,         /* if a: b else: c?; an `elif` is a suite of one NODE_IF */
    NODE_WITH,       /* with a as b?: c; `with x, y:` is two nested ones */
    NODE_TRY,        /* try: a items else: b? finally: c? */
    NODE_EXCEPT,     /* except a? as text?: b */
    NODE_DEF,        /* @a def text[a->a](items) -> b?: c; `a` and `a->a` are each a NODE_LIST */
    NODE_CLASS,      /* @a class text(items): c */
    NODE_RETURN,     /* return a? */
    NODE_RAISE,      /* raise a? from b? */
    NODE_ASSERT,     /* assert a, b? */
    NODE_DELETE,     /* del a */
    NODE_GLOBAL,     /* global items */
    NODE_NONLOCAL,   /* nonlocal items */
    NODE_IMPORT, /* from text? import items; each is a NODE_PAIR of names, which may have dots */
    NODE_PASS,
    NODE_BREAK,
    NODE_CONTINUE,
} NodeKind;

typedef enum {
    PY_ADD, /* also unary, like PY_SUB */
    PY_SUB,
    PY_MUL,
    PY_DIV,
    PY_FLOORDIV,
    PY_MOD,
    PY_POW,
    PY_SHL,
    PY_SHR,
    PY_BIT_AND,
    PY_BIT_OR,
    PY_BIT_XOR,
    PY_MATMUL,
    PY_MIN, /* these two and PY_ABS have no sign; the built-in functions ask for them */
    PY_MAX,
    PY_EQ,
    PY_NE,
    PY_LT,
    PY_LE,
    PY_GT,
    PY_GE,
    PY_IN,
    PY_NOT_IN,
    PY_IS,
    PY_IS_NOT,
    PY_AND,
    PY_OR,
    PY_NOT,
    PY_INVERT,
    PY_ABS,
} PyOp;

struct Node {
    NodeKind kind : 8;
    PyOp op : 7;
    bool is_bracketed : 1;
    unsigned depth : 16;  /* 0 for a leaf */
    uint32_t offset, end; /* bytes of the source */
    union {
        const char *text;
        uint64_t integer;
        double real;
    };
    const Node *a, *b, *c;
    Nodes items;
};

static inline Span node_span(const Source *source, const Node *node)
{
    return (Span){source, node->offset, node->end - node->offset};
}

static inline Span source_span(const Source *source)
{
    return (Span){source, 0, (uint32_t)source->length};
}

/* Among the targets of an assignment; -1 if none has a star. */
static inline int star_position(Nodes targets)
{
    EACH (i, targets)
        if (targets.items[i]->kind == NODE_STAR)
            return i;
    return -1;
}

static inline const Node *without_star(const Node *node)
{
    return node->kind == NODE_STAR ? node->a : node;
}

/* Both return NULL after adding a diagnostic. The first statement of `text` sets the margin. */
const Node *parse_statements(Arena *arena, Span text, Diags *diags); /* a NODE_SUITE */
const Node *parse_expression(Arena *arena, Span text, Diags *diags);

/* The `f` of `f`, `a.b.f` and `a.f(...)`; "" for anything else. */
const char *node_last_name(const Node *node);

/* Whether `node` spells a dotted name, such as "tvm.tirx.IndexMap". */
bool node_is_path(const Node *node, const char *path);

#endif
