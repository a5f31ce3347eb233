/* Python's values. An Object is passed by value; what can change lives in the evaluator's arena,
 * which frees nothing until the run is over. */
#ifndef PARSER_EVAL_OBJECT_H
#define PARSER_EVAL_OBJECT_H

#include "ir/base/map.h"
#include "parser/syntax.h"

typedef struct Py Py;
typedef struct Object Object;
typedef LIST_OF(Object) Objects;
typedef struct PyScope PyScope;
typedef struct PyIterator PyIterator;

enum {
    OBJECT_NONE,
    OBJECT_BOOL,
    OBJECT_INT,
    OBJECT_FLOAT,
    OBJECT_STRING,
    OBJECT_TUPLE,
    OBJECT_RANGE,    /* `items`: start, stop and step */
    OBJECT_SLICE,    /* likewise */
    OBJECT_SENTINEL, /* `string`: Ellipsis or NotImplemented */
    OBJECT_NATIVE,
    OBJECT_METHOD, /* `items`: what is called, and its first argument */
    OBJECT_SUPER,  /* `items`: the class to search after, and the instance */
    OBJECT_VIEW,   /* `items`: a dictionary, and a ViewKind */
    OBJECT_UNBOUND,
    OBJECT_UNKNOWN,
    OBJECT_LIST, /* this and the rest begin with a Heap */
    OBJECT_DICT,
    OBJECT_SET, /* a `dict` whose values are None */
    OBJECT_ITERATOR,
    OBJECT_INSTANCE,
    OBJECT_FUNCTION,
    OBJECT_CLASS,
    OBJECT_MODULE,
    OBJECT_FOREIGN, /* the first of the kinds that a host defines; see ForeignType */
};

/* A value from outside our knowledge. Whatever is computed from one shares its record. */
typedef struct Unknown {
    Span origin;
    const char *what;     /* "os.environ", "the order of a set" */
    const char *path;     /* if it is just an imported name: "numpy.random" */
    const char *variable; /* the last top-level name that it was given to, or NULL */
    const Node *literal;  /* if it is just an integer that is too large, or its negative */
    const Diag *failure;  /* what went wrong where it should have been made, or NULL */
    bool only_reads;      /* called, it changes no list, dictionary or instance that it is given */
    bool is_left_out;     /* the host chose not to compute it */
    Objects holds;        /* what it may be or contain, as far as using it could change that */
    uint32_t visit;
} Unknown;

typedef struct {
    const Unknown *unknown; /* set for good once unknown code may have changed the object */
    uint32_t born;          /* the serial of the Doubt under which it was made */
} Heap;

typedef struct {
    Heap heap;
    Objects items;
} PyList;

typedef struct {
    Heap heap;
    Objects pairs; /* a key, its value, the next key, ... */
    int *slots;    /* 1 + a key's position in `pairs`; NULL while there are few */
    uint32_t capacity;
} PyDict;

typedef enum { VIEW_KEYS, VIEW_VALUES, VIEW_ITEMS } ViewKind;

typedef struct PyClass PyClass;
typedef struct PyInstance PyInstance;
typedef struct PyFunction PyFunction;
typedef struct PyModule PyModule;
typedef struct Native Native;

struct Object {
    int kind;
    bool is_alias;    /* the host's: `x = object` in a kernel names it, and stores nothing */
    const Node *node; /* the expression that gave it, for messages */
    union {
        int64_t integer;
        double real;
        const char *string; /* UTF-8 */
        Objects items;
        Heap *heap;
        PyList *list;
        PyDict *dict;
        PyIterator *iterator;
        PyInstance *instance;
        PyFunction *function;
        PyClass *class;
        PyModule *module;
        const Native *native;
        const Unknown *unknown;
        /* For foreign kinds. Two such objects are the same if their `data` is. */
        const void *data;
        const struct Expr *expr;
        const struct Buffer *buffer;
    };
};

typedef struct {
    const char *name;
    uint32_t hash;
    bool is_global;          /* a function declares it so */
    const Unknown *if_bound; /* what decided whether it was ever assigned, or NULL */
    Object value;
} Variable;

typedef enum {
    NAMES_OF_MODULE, /* also the attributes of an object */
    NAMES_OF_FUNCTION,
    NAMES_OF_COMPREHENSION,
    NAMES_OF_CLASS,
} PyScopeKind;

struct PyScope {
    Heap heap;
    PyScopeKind kind : 8;
    bool is_staged; /* part of a kernel's text, whose `and`, `or` and `if` may build IR */
    PyScope *parent;
    PyModule *module;
    LIST_OF(Variable) variables;
    uint64_t filter; /* a bit for each hash */
    Map *positions;  /* from a name to 1 + its position, once there are many */
    /* If set, it answers for every name that the search has not found up to here. */
    Object (*resolve)(Py *, PyScope *, const Node *name);
    union {
        PyFunction *function; /* that is running */
        PyClass *class;
    };
};

struct PyModule {
    PyScope names;
    const char *name;
    const char *folder;      /* of a package, where its modules are; else NULL */
    const Unknown *wildcard; /* after `from unknown import *` */
    bool is_namespace; /* a folder without __init__.py, which an installed package would hide */
    bool is_library;   /* ours, in place of one of Python's */
};

struct PyFunction {
    Heap heap;
    const Node *def;
    const Source *source;
    PyScope *closure;
    PyClass *owner;         /* in whose body it stands, or NULL */
    const Object *defaults; /* for each parameter */
    PyScope *attributes;    /* or NULL */
    bool is_speculated, was_called;
};

struct PyClass {
    PyScope members;
    const char *name;
    const Node *def;        /* NULL if it is built in */
    LIST_OF(PyClass *) mro; /* from itself to `object` */
    int kind;               /* of the built-in values that its instances are or wrap */
};

struct PyInstance {
    PyScope attributes;
    PyClass *class;
    Object base;      /* the list, tuple or the like that it extends; else OBJECT_UNBOUND */
    const Diag *diag; /* of an exception that the evaluator or its host raised */
    Span raised_at;
};

#define PY_NONE ((Object){.kind = OBJECT_NONE})
#define OBJECTS(...) LIST_LITERAL(Objects, Object, __VA_ARGS__)

static inline Object py_bool(bool value)
{
    return (Object){OBJECT_BOOL, .integer = value};
}
static inline Object py_int(int64_t value)
{
    return (Object){OBJECT_INT, .integer = value};
}
static inline Object py_float(double value)
{
    return (Object){OBJECT_FLOAT, .real = value};
}
static inline Object py_string(const char *text)
{
    return (Object){OBJECT_STRING, .string = text};
}
static inline Object py_tuple(Objects items) /* which must last, and never change */
{
    return (Object){OBJECT_TUPLE, .items = items};
}
static inline Object py_unknown(const Unknown *unknown)
{
    return (Object){OBJECT_UNKNOWN, .unknown = unknown};
}
static inline Object py_native(const Native *native)
{
    return (Object){OBJECT_NATIVE, .native = native};
}

static inline bool is_python_number(Object object)
{
    return object.kind >= OBJECT_BOOL && object.kind <= OBJECT_FLOAT;
}
static inline bool is_python_integer(Object object)
{
    return object.kind == OBJECT_INT || object.kind == OBJECT_BOOL;
}
static inline bool is_sequence(Object object)
{
    return object.kind == OBJECT_TUPLE || object.kind == OBJECT_LIST;
}
static inline Objects sequence_items(Object sequence)
{
    return sequence.kind == OBJECT_LIST ? sequence.list->items : sequence.items;
}
static inline bool is_foreign(Object object)
{
    return object.kind >= OBJECT_FOREIGN;
}
/* NULL if the object is known, though what it holds may not be. */
static inline const Unknown *unknown_of(Object object)
{
    if (object.kind < OBJECT_UNKNOWN || is_foreign(object))
        return NULL;
    return object.kind == OBJECT_UNKNOWN ? object.unknown : object.heap->unknown;
}

#endif
