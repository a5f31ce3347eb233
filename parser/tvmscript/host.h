/* TVMScript's part of TVM, bound into the evaluator: the namespace T, expressions and buffers,
 * PrimFuncs and modules. A client may bind further objects on top. */
#ifndef PARSER_TVMSCRIPT_HOST_H
#define PARSER_TVMSCRIPT_HOST_H

#include "parser/eval/eval.h"
#include "parser/tvmscript/file_scope.h"
#include "parser/tvmscript/read.h"

enum {
    OBJECT_EXPR = OBJECT_FOREIGN,
    OBJECT_SCALAR, /* a variable that can be assigned to: `buffer` */
    OBJECT_BUFFER,
    OBJECT_REGION,
    OBJECT_TYPE,
    OBJECT_ATTR,      /* a target, or text that we only print again */
    OBJECT_FRAME,     /* awaits a body: a loop, a block, T.attr */
    OBJECT_NAMESPACE, /* T, or what stands under it; `string` is its path, such as "axis.remap" */
    OBJECT_FORM,      /* a method of a buffer or an expression */
    OBJECT_MACRO,
    OBJECT_OWN_MODULE, /* within a kernel: its module, or with `string` a function of that */
    OBJECT_METADATA,
    OBJECT_DECORATOR, /* T.prim_func(...), or a function that awaits its module */
    OBJECT_KERNEL,
    OBJECT_IR_MODULE,
    OBJECT_TYPE_VAR, /* `string` */
    FIRST_CLIENT_KIND,
};

typedef struct {
    const Func *func;
    Span definition;     /* its `def`, unless something has changed it since */
    const void *history; /* the client's: how it came to be; or NULL */
} Kernel;

typedef struct {
    Object functions; /* a dictionary from names to kernels, and to unknowns for all else */
    Span extra;       /* a statement of its class that is no function */
} IrModule;

typedef struct Reader Reader;
typedef struct TvmHost TvmHost;

/* What is known of a `def` under @T.prim_func once it has run. */
typedef struct {
    Span span;
    const Func *func;    /* or NULL */
    const Diag *failure; /* then why */
    Span borrowed;       /* its first use of a name of the file's Python, if any */
} Definition;

struct TvmHost {
    Py py;
    Arena *arena; /* of the IR */
    LIST_OF(Definition) definitions;
    Object last_defined; /* a kernel or a module; else unbound */
    bool keeps_text;     /* comments, and a module's extents, are read so as to be printed again */

    /* The client's; each may be NULL. */
    Dialect (*dialect_of)(TvmHost *, const Source *);
    bool (*outside)(TvmHost *, const char *path, Object *value); /* as in Py */
    /* A name that the script does not define: asked before the built-in names, and again after. */
    bool (*unbound)(TvmHost *, const Node *name, bool is_last, Object *value);
    void (*settle)(TvmHost *, const Kernel *); /* its history is about to be dropped */
};

/* Python's values go to `scratch`, which may be `arena`. */
void tvm_host_init(TvmHost *host, Arena *arena, Arena *scratch);
TvmHost *tvm_host_of(const Py *py);

/* Reads a PrimFunc as if it stood in `closure`, whatever its decorator is bound to. */
Definition tvm_read_item(TvmHost *host, const Module *module, const ModuleItem *item,
                         PyScope *closure);

/* These fail or give up as the evaluator does. */
Object expr_value(const Expr *e);
const Expr *tvm_expr(Py *py, Object object);
Object tvm_kernel(Py *py, Kernel kernel);
Object tvm_module(Py *py, Object functions_or_kernel); /* a new one; a lone kernel is "main" */
Object tvm_show(Py *py, const Call *call);             /* does nothing */
Object tvm_unknown_member(Py *py, const char *owner, const char *name);
/* Calls a function on new variables, named after its parameters. */
Lambda tvm_trace_function(Py *py, Arena *arena, Object function, LambdaParams params,
                          Object *result);
Lambda tvm_lambda_results(Py *py, Lambda lambda, Object result);

/* `func` under another name in a module (NULL: that of its symbol), with the symbol that it had. */
const Func *func_as_member(Arena *arena, const Func *func, const char *name);

#endif
