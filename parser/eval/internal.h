/* What the parts of the evaluator share. */
#ifndef PARSER_EVAL_INTERNAL_H
#define PARSER_EVAL_INTERNAL_H

#include "parser/eval/eval.h"

/* How a statement ends. */
typedef enum {
    FLOW_NEXT,
    FLOW_BREAK,
    FLOW_CONTINUE,
    FLOW_RETURN,
    FLOW_YIELD,
    FLOW_RAISE, /* it raised for sure, but stood after a jump that may have been taken */
} Flow;
#define MAYBE(flow) (1U << FLOW_##flow)

/* Where a suspended generator stands in one statement. */
typedef struct {
    int position;
    Object object;
} Resumption;

/* A call that is under way. */
typedef struct Activation {
    Object result;         /* of `return` or `yield` */
    Object maybe;          /* what it may have returned earlier; else OBJECT_UNBOUND */
    PyIterator *generator; /* or NULL */
    const PyFunction *function;
    uint32_t doubt; /* the serial under which it began */
    const struct Activation *caller;
} Activation;

struct PyIterator {
    Heap heap;
    enum { OVER_ITEMS, OVER_INSTANCE, OVER_CODE } kind;
    Object source; /* of a comprehension: the iterator of its first clause */
    int64_t position, size;
    bool is_done;

    /* Of a generator. */
    const Node *body;
    const Source *text;
    PyScope *scope;
    Activation activation;
    LIST_OF(Resumption) resumptions; /* the outermost last */
    bool is_running;
    bool is_eager; /* of a comprehension in brackets or braces */
    uint32_t resumed_under;
    Object sent; /* or thrown */
    bool is_thrown;
};

/* evaluator.c */
static inline Heap heap_new(const Py *py)
{
    return (Heap){.born = py->doubt.serial};
}
_Noreturn void py_throw(Py *py, Object exception);
void py_descend(Py *py); /* into a container's items; undone by py->cx.calls-- */

/* scope.c */
typedef struct {
    PyScope names; /* each unbound */
    bool is_generator;
} Template;
const Template *template_of(Py *py, const Node *def); /* or of a comprehension */
PyScope *scope_from_template(Py *py, const Template *template, PyScope *parent);
PyScope *closure_scope(const Py *py);
Object lookup_name(Py *py, const Node *name);
void store_name(Py *py, const char *name, Object value);
void delete_name(Py *py, const char *name);
/* As py_scope_set, for an attribute, which a class or a test may tell from one that is absent. */
void store_attribute(Py *py, PyScope *scope, const char *name, Object value);

/* unknown.c */
Unknown *named_unknown(Py *py, const char *path);
Objects scope_values(Py *py, const PyScope *scope);
void note_change(Py *py, const Heap *heap);
void make_unknown(Py *py, Object object, const Unknown *cause);
/* The same for one that may also have taken in `more`. */
void absorb(Py *py, Object object, const Unknown *cause, Objects more);
Object use_unknown(Py *py, const Unknown *unknown, Objects others); /* the result of an operation */
/* An unknown that is looped over may be one of our iterators, whose code then runs. */
bool can_run(Object object); /* a function or an iterator */
/* Runs, under a doubt, the iterators that an unknown may be; and with `may_call` the functions. */
void run_unknown(Py *py, Object operand, bool may_call);
Object unknown_attribute(Py *py, const Unknown *unknown, const char *name);
Object call_unknown(Py *py, const Unknown *callee, const Args *args);
void store_in_unknown(Py *py, const Unknown *owner, Object value);
void escape_scope(Py *py, PyScope *scope, const Unknown *cause);
bool can_change(const Py *py, Object object); /* or change something else, by being used */

/* doubt.c */
typedef struct {
    Doubt doubt;
    unsigned pending;
} Branch;
void doubt_enter(Py *py, const Unknown *cause);
static inline Branch branch_open(Py *py)
{
    const Branch branch = {py->doubt, py->pending};
    py->pending = 0;
    return branch;
}
/* `consumed` are the jumps that lead to here. */
Flow branch_close(Py *py, Branch branch, unsigned consumed, Flow flow);
void note_maybe(Py *py, Flow flow);
void may_raise(Py *py, const Unknown *cause); /* unknown code has run */
void pass_over_exception(Py *py);             /* one that was raised under a doubt */
typedef Flow (*Step)(Py *, const void *);
bool try_step(Py *py, Step step, const void *context, Flow *flow); /* false after an exception */
typedef enum { ONCE, REPEATEDLY } Times;
void speculate(Py *py, const Unknown *cause, Times times, Step step, const void *context);
void speculate_call(Py *py, PyFunction *function, const Unknown *cause);

/* expression.c */
typedef enum { TEST_FALSE, TEST_TRUE, TEST_UNKNOWN } Test;
bool builds_ir(Py *py, Object value);
Test test_truth(Py *py, Object *value); /* which becomes the unknown, if one decides */

/* statement.c, loop.c, exception.c, generator.c */
Flow run_statement(Py *py, const Node *node);
Flow run_suite_step(Py *py, const void *suite);
Flow run_for(Py *py, const Node *node);
Flow run_while(Py *py, const Node *node);
Flow run_try(Py *py, const Node *node);
Flow run_with(Py *py, const Node *node);
void run_raise(Py *py, const Node *node);
Flow run_yield(Py *py, const Node *yield, Object *received);
Flow suspend(Py *py, int position, Object object);
bool resume(Py *py, Resumption *at); /* false unless a generator is finding its way back */
Object generator_new(Py *py, const Node *body, PyScope *scope, const Source *source);
Object eval_comprehension(Py *py, const Node *node);
extern const Native generator_methods[];

/* iterator.c */
typedef enum { NEXT_DONE, NEXT_ITEM, NEXT_UNKNOWN } Next;
Object py_iterate(Py *py, Object iterable);          /* an iterator, or an unknown */
Next py_next(Py *py, Object iterator, Object *item); /* NEXT_UNKNOWN sets `item` too */
Next generator_next(Py *py, PyIterator *generator, Object *item);
Object iterator_over(Py *py, Object source);
Object iterator_of_instance(Py *py, Object instance); /* that has __next__ */
_Noreturn void raise_stop_iteration(Py *py, Object value);
int64_t range_length(Py *py, Object range);
Objects collect_unordered(Py *py, Object iterable); /* a set will do */

/* function.c */
Object call_function(Py *py, PyFunction *function, const Args *args); /* NULL: on unknowns */
Object decorate(Py *py, Objects decorators, Object object);
Objects eval_decorators(Py *py, const Node *def);

/* class.c */
PyClass *builtin_class(Py *py, int kind);
bool find_class(Py *py, const char *name, Object *class); /* a built-in type or exception */
PyClass *class_of(Py *py, Object object);
bool is_subclass(const PyClass *class, const PyClass *base);
bool is_exception(Py *py, Object object, PyException class);
Object instance_new(Py *py, PyClass *class);
Object instantiate(Py *py, PyClass *class, const Args *args);
void run_class(Py *py, const Node *node);
static inline Object class_object(PyClass *class)
{
    return (Object){OBJECT_CLASS, .class = class};
}

/* attribute.c */
bool find_member(const PyClass *class, const char *name, Object *member);
/* Calls a method such as __len__, if `self` is an instance that has it. */
bool call_special(Py *py, Object self, const char *name, Objects args, Object *result);
void set_attribute(Py *py, Object owner, const char *name, Object value); /* unbound: deletes it */
void set_own_attribute(Py *py, Object owner, const char *name, Object value);

/* operator.c, number.c */
Object py_update(Py *py, PyOp op, Object a, Object b); /* a op= b */
bool py_less(Py *py, Object a, Object b);
bool py_contains(Py *py, Object whole, Object item);
Object number_binary(Py *py, PyOp op, Object a, Object b);
Object number_unary(Py *py, PyOp op, Object a);
Object too_large(Py *py);
Object integer_of_real(Py *py, double real);
Object construct_int(Py *py, const Call *call);
Object construct_float(Py *py, const Call *call);
Object call_round(Py *py, const Call *call);
extern const Native int_methods[], float_methods[];
Object call_real_function(Py *py, const Call *call);
_Noreturn void raise_operands(Py *py, PyOp op, Object a, Object b);

/* subscript.c, list.c, dict.c, string.c */
typedef struct {
    int64_t start, step, count;
} Stretch;
Stretch slice_stretch(Py *py, Object slice, int64_t length);
int64_t item_position(Py *py, Object key, Object whole, int64_t length);
int64_t py_length(Py *py, Object object);
void append_item(Py *py, Objects *items, Object item);
void splice(Py *py, PyList *list, int from, int to, Objects items);
void dict_remove(Py *py, PyDict *dict, const Object *value);
void dict_update(Py *py, PyDict *dict, Object other);

_Noreturn void raise_missing_key(Py *py, Object key);
Object set_binary(Py *py, PyOp op, Object a, Object b);
Object construct_dict(Py *py, const Call *call);
Object construct_set(Py *py, const Call *call);
Objects characters(Py *py, const char *text);
int64_t string_length(const char *text);
Object string_of(Py *py, Text *text);
extern const Native list_methods[], tuple_methods[], dict_methods[], set_methods[],
    string_methods[];

/* repr.c, format.c */
const char *real_text(Py *py, double real);
const char *py_format(Py *py, Object value, const char *text);
Object format_percent(Py *py, const char *at, Object values);
Object format_method(Py *py, const Call *call);
Object eval_format(Py *py, const Node *node);

/* builtins.c, import.c */
extern const Native builtin_functions[], library_functions[];
void run_import(Py *py, const Node *node);
bool find_in_library(Py *py, const char *name, Object *value);

#endif
