/* The one evaluator of Python, for kernels, scripts, traces and index maps. It does what CPython
 * would, or says that it cannot. TVM's objects are bound into it by a host, as tables.
 *
 * An exception, a failure, and a need for what is unknown each jump to the nearest py_try. */
#ifndef PARSER_EVAL_EVAL_H
#define PARSER_EVAL_EVAL_H

#include "ir/base/text.h"
#include "parser/eval/object.h"

#include <setjmp.h>

enum {
    MAX_OPERATIONS = 50000000,
    MAX_CALL_DEPTH = 1000,
    MAX_ITEMS = 2000000, /* of one list, or the bytes of one string */
    MAX_MEGABYTES = 512,
};

typedef enum {
#define EXCEPTION(id, ...) PY_##id,
#include "parser/eval/exceptions.def"
#undef EXCEPTION
    PY_EXCEPTION_COUNT
} PyException;

typedef struct {
    Objects positional;
    Objects keywords;   /* a name, its value, the next name, ... */
    const Node *node;   /* of the call */
    const Node *target; /* what the result is assigned to, or NULL */
} Args;

enum { MAX_NATIVE_PARAMS = 14 };

/* Arguments, matched to the parameters of a function in C. */
typedef struct {
    const Node *node, *target;
    const char *name;
    int variant;
    Object arg[MAX_NATIVE_PARAMS];        /* in the order of the parameters; None where absent */
    const char *names[MAX_NATIVE_PARAMS]; /* each ends at a space or with the text */
    int count;                            /* of parameters, up to the last that is given */
    Objects rest, keywords;
} Call;

struct Native {
    const char *name;
    Object (*run)(Py *, const Call *);
    /* Names with spaces between. Those before '|' are required. '*' takes further arguments by
     * position, and '=' further keywords. The names after '*' or ';' go by keyword alone. A leading
     * '!' says that the first argument is changed. */
    const char *params;
    int variant; /* for a function that serves several rows */
};

static inline bool is_param_name(const char *word, const char *name)
{
    while (*name && *word == *name)
        word++, name++;
    return !*name && (!*word || *word == ' ');
}

/* A kind of object that a host defines. Any hook may be NULL; those that return bool decline with
 * false. */
typedef struct {
    const char *noun;                              /* "a buffer" */
    bool (*plain)(Py *, Object, Object *value);    /* the number or string that it stands for */
    bool (*truth)(Py *, Object, bool *is_true);    /* without this hook, it is true */
    bool (*items)(Py *, Object, Objects *items);   /* what a loop over it gives */
    bool (*is_instance)(Object, Object, bool *is); /* with itself, the first, as the class */
    const char *(*text)(Py *, Object);             /* str() */
    Object (*attribute)(Py *, Object, const char *name);
    Object (*call)(Py *, Object, const Args *);
    Object (*subscript)(Py *, Object, const Node *index);
    void (*store)(Py *, Object, Object key, Object value);
    bool (*binary)(Py *, PyOp, Object, Object, Object *result); /* either may be of this kind */
    Object (*unary)(Py *, PyOp, Object);
    Object (*choose)(Py *, Object test, Object yes, Object no); /* `yes if test else no` */
    void (*escape)(Py *, Object, const Unknown *);              /* unknown code may use it */
} ForeignType;

enum { MAX_FOREIGN_KINDS = 32 };

/* Code that runs only if an unknown says so runs under a doubt. Serials rise; 0 is certainty. */
typedef struct {
    uint32_t serial;
    const Unknown *cause;
} Doubt;

/* Why the evaluator jumped. */
typedef struct {
    enum { STOP_EXCEPTION, STOP_UNKNOWN, STOP_FAILURE } kind;
    Object object; /* the exception, or the unknown that was needed */
    Diag diag;     /* of a failure; for the others, only its span */
} Stop;

/* All that a jump puts back. */
typedef struct {
    PyScope *scope;
    const Source *source;
    Span caller;      /* while the library runs: the user's call into it */
    int depth, calls; /* of syntax, and of calls */
    int handlers;     /* open `try` statements after which the script would go on */
    int guards;       /* those of them that unknown code might raise into */
    bool is_strict;   /* a kernel is being read: a need for an unknown is a failure */
    void *host;
    struct Activation *activation;
    const Object *handling; /* the exception whose handler is running */
    jmp_buf *on_stop;
} PyContext;

/* What the command line adds to a run. */
typedef struct {
    Strings defines; /* NAME=VALUE */
    Map *used;       /* gains, in `arena`, the names that a script has taken; or NULL */
    Arena *arena;
    /* Reads a module; NULL if there is no such file. A path that ends in '/' asks for a folder, and
     * gets any source. The function may be NULL. */
    const Source *(*load)(void *context, const char *path, Span mention);
    void *context;
    int64_t operations; /* a lower limit than MAX_OPERATIONS, or 0 */
} PyOptions;

struct Py {
    Arena *arena;
    PyContext cx;
    const Node *at; /* the operation in hand */
    int64_t fuel;
    Stop stop;
    Doubt doubt;

    /* Set by the host. */
    const ForeignType *const *foreign[2]; /* two hosts' tables, each indexed from OBJECT_FOREIGN */
    /* Whether an imported name surely exists; it may replace the unknown in `value`. */
    bool (*outside)(Py *, const char *path, Object *value);
    Object (*literal)(Py *, const Node *);  /* for NODE_INT64 */
    Object (*embedded)(Py *, const Node *); /* for a NODE_EXPRESSION that stands as a value */
    PyScope *root;                          /* encloses every module; or NULL */
    PyOptions options;

    /* Private. */
    Doubt exit_doubt; /* since the script may have ended */
    uint32_t last_serial, oldest_change, last_visit;
    unsigned pending; /* the jumps that may have been taken, as bits of Flow */
    int64_t unknown_uses;
    int open_finalizers;
    Map templates, modules, overrides;
    PyModule *main;
    PyClass **classes;
};

/* evaluator.c */
void py_init(Py *py, Arena *arena);
bool py_try(Py *py, void (*body)(Py *, void *), void *context); /* false, with py->stop set */
_Noreturn void py_rethrow(Py *py);
_Noreturn void py_raise(Py *py, PyException class, const char *format, ...) PRINTF_LIKE(3, 4);
_Noreturn void py_raise_diag(Py *py, PyClass *class, Diag diag);
/* No `except` catches these: exit 2. */
_Noreturn void py_fail(Py *py, const char *code, const char *format, ...) PRINTF_LIKE(3, 4);
_Noreturn void py_fail_diag(Py *py, Diag diag);
Span py_here(const Py *py);
void py_spend(Py *py, int64_t operations);
/* text_suggestion, paid for: a loop may catch the error and ask again. */
const char *py_suggestion(Py *py, const char *word, Strings candidates);
void py_require_room(Py *py, int64_t items);
/* The message for a stop that nothing caught; `subject` is what an unknown would have decided. */
Diag py_stop_diag(Py *py, const char *subject);
Diag py_unknown_diag(Py *py, const Unknown *unknown, Span where, const char *subject);
bool py_stop_is(Py *py, PyException class);
bool py_has_exited(Py *py); /* the stop is a SystemExit that does not report a failure */
void py_finish(Py *py);     /* fails if the end of the run would hang on the garbage collector */
const ForeignType *py_foreign(const Py *py, Object object); /* never NULL */

/* scope.c */
PyScope *py_scope_new(Py *py, PyScopeKind kind, PyScope *parent);
Variable *py_scope_find(const PyScope *scope, const char *name); /* in that scope alone; or NULL */
void py_scope_set(Py *py, PyScope *scope, const char *name, Object value);
/* From `scope` outward, up to the first that has `resolve`. False if the name is not found. */
bool py_find(Py *py, PyScope *scope, const char *name, Object *value);
bool py_find_builtin(Py *py, const char *name, Object *value);
_Noreturn void py_raise_undefined(Py *py, const Node *name, Strings more_candidates);
Strings py_assigned_names(Py *py, const Node *statement);

/* import.c */
PyModule *py_main_module(Py *py, const Source *source); /* applies -D to it */
PyModule *py_module_new(Py *py, const char *name);
Object py_import(Py *py, const char *name);
bool py_find_override(Py *py, const char *name, Object *value); /* from -D; marks it as used */
const Node *py_parse(Py *py, Span text);                        /* statements */

/* expression.c */
Object py_eval(Py *py, const Node *node);
Object py_eval_for(Py *py, const Node *node, const Node *target);
Object py_eval_key(Py *py, const Node *index);

/* statement.c */
void py_run(Py *py, PyModule *module, const Source *source, const Node *statement);
void py_run_here(Py *py, const Node *definition); /* in the scope at hand */
void py_assign(Py *py, const Node *target, Object value);

/* call.c */
/* With `*` or `**` on an unknown, returns that. */
const Unknown *py_eval_args(Py *py, const Node *call, Args *args);
void py_match(Py *py, const Args *args, const char *params, Call *call); /* which has its name */
Object py_call(Py *py, Object callee, const Args *args);
Object py_call_with(Py *py, Object callee, Objects positional);
Object py_bind(Py *py, Object callee, Object first);
const Native *native_find(const Native *table, const char *name); /* which ends with zeros */
/* Runs `body`. If that needs an unknown, the result is one, and may be any of `operands`. */
Object py_attempt(Py *py, Object (*body)(Py *, const void *), const void *context,
                  Objects operands);

/* function.c */
Object py_function_new(Py *py, const Node *def);
/* Binds the arguments in a new scope, within `parent`. */
PyScope *py_bind_parameters(Py *py, const PyFunction *function, const Args *args, PyScope *parent);
void py_enter(Py *py, PyScope *scope, const Source *source,
              const Node *body); /* undone by setting py->cx */

/* unknown.c */
Unknown *py_unknown_new(Py *py, const char *what);
Object py_outside(Py *py, const char *path); /* what the host knows of it, or an unknown */
_Noreturn void py_give_up(Py *py, const Unknown *unknown);
_Noreturn void py_not_followed(Py *py, const char *what); /* gives up, for Python that we lack */
Object py_known(Py *py, Object object);                   /* or gives up */
Object py_holding(Py *py, const Unknown *unknown, Objects objects);
Object py_merge(Py *py, Object a, Object b, const Unknown *cause);
void py_escape(Py *py, Object object, const Unknown *cause);
/* Before changing an object: false if the change is in doubt, which makes the object unknown. */
bool py_may_change(Py *py, Object object);
void py_forget(Py *py, PyScope *scope, const char *name, const Unknown *cause);

/* object.c. Each of these gives up on an unknown. */
Object py_plain(Py *py, Object object); /* without what wraps a built-in value */
bool py_truth(Py *py, Object object);
int64_t py_as_int(Py *py, Object object);
double py_as_real(Py *py, Object object);
const char *py_as_string(Py *py, Object object);
const char *py_noun(Py *py, Object object); /* "a list" */
_Noreturn void py_raise_expected(Py *py, Object found, const char *expected);
bool py_same(Object a, Object b); /* surely interchangeable; never gives up */

/* operator.c */
Object py_binary(Py *py, PyOp op, Object a, Object b);
Object py_unary(Py *py, PyOp op, Object a);
bool py_equal(Py *py, Object a, Object b);

/* class.c, attribute.c */
PyClass *py_exception_class(Py *py, PyException class);
PyClass *py_class_new(Py *py, const char *name, PyClass *base);
Object py_attribute(Py *py, Object owner, const char *name);

/* iterator.c */
Objects py_collect(Py *py, Object iterable); /* the caller may keep or change the result */

/* subscript.c, list.c, dict.c */
Object py_get_item(Py *py, Object owner, Object key);
void py_set_item(Py *py, Object owner, Object key, Object value); /* unbound: deletes it */
Object py_list(Py *py, Objects items);                            /* takes them over */
Object py_tuple_of(Py *py, Objects items);                        /* copies them */
Object py_dict(Py *py, int kind);
Object *py_dict_find(Py *py, PyDict *dict, Object key); /* its value, or NULL */
void py_dict_set(Py *py, PyDict *dict, Object key, Object value);

/* repr.c */
const char *py_text(Py *py, Object object); /* str() */
const char *py_repr(Py *py, Object object);

#endif
