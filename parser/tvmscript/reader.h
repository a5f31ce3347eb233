/* From syntax to IR. TVMScript is Python that builds IR as it runs. The evaluator runs its
 * expressions, with TVM's objects as foreign types; its statements are lowered here, and the calls
 * that TVM's builder offers add to the function in hand. The syntax tree may live in a scratch
 * arena, so texts are copied on their way into the IR. */
#ifndef PARSER_TVMSCRIPT_READER_H
#define PARSER_TVMSCRIPT_READER_H

#include "ir/fold.h"
#include "parser/parse.h"
#include "parser/tvmscript/host.h"

enum {
    MAX_STATEMENT_DEPTH = 2000, /* loops, blocks and other scopes, macros' too */
    MAX_LANES = 32767,
    /* Macros, helpers and shared expressions may add no more nodes to those of a text. */
    MAX_EXPANSION = 1 << 22,
};

typedef struct Frame Frame;

/* T.int32, T.handle("float32", "global"), T.let[...] */
typedef struct {
    DType dtype, pointee;
    const char *pointer_scope;
} TypeSpec;

/* A statement that lacks its body, in another such if `inner` is set: T.grid opens several. */
struct Frame {
    enum { FRAME_STMT, FRAME_BLOCK, FRAME_INIT } kind;
    Stmt stmt;
    const char *block_name;
    Object result; /* what `as` or `for` names */
    const Frame *inner;
};

typedef struct OpenBlock {
    struct OpenBlock *outer;
    Block fields;
    Attrs annotations;
    bool has_reads, has_writes;
    int depth; /* of its own statements */
    Strings comments;
} OpenBlock;

typedef struct {
    const Frame *frame;
    int first_part; /* of its body, in the reader's `parts` */
    uint32_t offset;
    const Comments *comments;
} OpenFrame;

struct Reader {
    TvmHost *host;
    Py *py;
    Arena *arena, *scratch;
    const Source *source; /* of the function */
    const Module *module; /* whose TypeVars and classes it sees, if that was not run; or NULL */
    const Names *names;   /* or NULL */
    const char *alias;    /* of the namespace T, from the decorator */
    Dialect dialect;
    bool is_classic, in_class;
    bool is_dumped; /* it stands in a class, and is to be printed as it is written */
    bool in_quotes; /* a string is being evaluated */
    int64_t room;   /* the nodes that it may still gain */
    int expansions; /* the macros that are running */

    PyScope *outer;         /* around its own names: the sizes, and the way to Python's names */
    Span borrowed;          /* the first use of a name of the file's Python */
    const char *class_name; /* of its module, or NULL */
    const PyClass *class;   /* under @I.ir_module, if that was run; or NULL */
    Map callee_types;       /* from the name of a PrimFunc to a DType */
    Map thread_tags;        /* from the variables of T.env_thread */
    Map free_buffers;       /* those that T.Buffer made in the body, and nothing has declared yet */
    const Node *def;        /* of the function; NULL outside one */
    bool in_signature;      /* sizes come into being as they are named */
    Exprs sizes;            /* those that did */

    Func func;
    OpenBlock root, *block;
    Stmts parts; /* the finished statements of all open bodies */
    LIST_OF(OpenFrame) frames;
    int depth, loop_depth;
    bool has_blocks;
    const Block *outer_block; /* the latest that no other encloses, as it was written */

    SourceComments comments;
    int next_comment;
    Strings pending_comments; /* await a statement */
    uint32_t statement_offset;
    bool wrote_header; /* the statement in hand went to the header of a block or the function */
};

static inline Reader *reader_of(const Py *py)
{
    return py->cx.host;
}

/* read.c */
Reader reader_new(TvmHost *host, size_t text_length);
_Noreturn void read_fail(Reader *r, const Node *node, const char *format, ...) PRINTF_LIKE(3, 4);
_Noreturn void read_fail_as(Reader *r, const char *code, const Node *node, const char *format, ...)
    PRINTF_LIKE(4, 5);
_Noreturn void fail_too_large(Reader *r, const Node *node, const Expr *e);
static inline Object within_limits(Reader *r, Object value)
{
    if (value.kind == OBJECT_EXPR &&
        (value.expr->depth > MAX_SYNTAX_DEPTH || value.expr->size > r->room))
        fail_too_large(r, value.node, value.expr);
    return value;
}
void descend(Reader *r, const Node *node); /* undone by r->depth-- */
Diag reader_diag(Py *py);                  /* for the stop that ended a kernel */
Object eval_quoted(Reader *r, Object string);
static inline Object eval(Reader *r, const Node *node)
{
    return py_eval(r->py, node);
}
static inline Object eval_for(Reader *r, const Node *node, const Node *target) /* to be named so */
{
    return py_eval_for(r->py, node, target);
}

/* func.c */
typedef struct {
    bool is_private, is_s_tir;
} FuncFlags;
/* T.prim_func with its flags; in a module, also with the function that waits for the rest. */
typedef struct {
    FuncFlags flags;
    const PyFunction *function;
} Decorator;
FuncFlags read_flags(Reader *r, Objects keywords);
/* Without `flags`, they are read from the decorator. */
const Func *lower_func(Reader *r, const Node *def, PyScope *closure, const FuncFlags *given);

/* scope.c */
void scope_begin(Reader *r, PyScope *closure); /* the function's first */
PyScope *scope_nest(Reader *r);                /* returns the one to restore */
static inline void scope_restore(Reader *r, PyScope *scope)
{
    r->py->cx.scope = scope;
}
void scope_bind(Reader *r, const char *name, Object value);
const Object *scope_find(const Reader *r, const char *name); /* the function's own names only */
const Expr *scope_find_size(const Reader *r,
                            const char *name); /* that the signature made; or NULL */
void scope_bind_target(Reader *r, const Node *target, Object value);
bool scope_is_only_type_var(Reader *r, const char *name); /* that the function does not declare */
const Expr *scope_size_var(Reader *r, const char *name, DType fallback);
DType scope_callee_type(Reader *r, const char *name);
/* The `x` of `T.x`, however T is spelt; NULL for any other node. */
const char *namespace_member(Reader *r, const Node *node);
/* The name for what is being assigned to `target`, or for one of the `count` items of that. */
const char *target_name(Reader *r, const Node *target, const char *fallback);
const char *target_item_name(Reader *r, const Node *target, int index, int count,
                             const char *fallback);
/* A value for each item of `target`; one with a star takes a list of those left over. */
Objects target_values(Reader *r, const Node *target, Object value);

/* object.c: each as_* fails with a located message if the object is of another kind. */
static inline Object expr_object(const Node *node, const Expr *e)
{
    return (Object){OBJECT_EXPR, .node = node, .expr = e};
}
static inline Object alias_object(const Node *node, const Expr *e)
{
    return (Object){OBJECT_EXPR, true, node, .expr = e};
}
static inline Object list_object(const Node *node, Objects items)
{
    return (Object){OBJECT_TUPLE, .node = node, .items = items};
}
Object type_object(const Node *node, TypeSpec type);
Object unwrapped(Reader *r, Object object);
/* What stands for a number, a string or a sequence, as that. */
static inline Object staged(Reader *r, Object object)
{
    const bool is_direct =
        object.kind <= OBJECT_TUPLE || (is_foreign(object) && object.kind < OBJECT_TYPE_VAR);
    return is_direct ? object : unwrapped(r, object);
}
static inline bool is_numeric(DType dtype)
{
    return dtype.code >= TYPE_BOOL;
}
_Noreturn void fail_expected(Reader *r, Object found, const char *expected);
const Expr *as_expr(Reader *r, Object object);
const Expr *as_number(Reader *r, Object object);
const Expr *as_index(Reader *r, Object object);              /* a scalar integer */
const Expr *as_condition(Reader *r, Object object);          /* a boolean, or a vector of them */
const Expr *as_typed(Reader *r, Object object, DType dtype); /* converted */
int64_t as_int(Reader *r, Object object);
const char *as_string(Reader *r, Object object);
Objects as_list(Reader *r, Object object);
Objects as_pairs(Reader *r, Object object); /* a key, its value, the next key, ... */
Objects as_list_or_one(Reader *r, Object object);
const Buffer *as_buffer(Reader *r, Object object);
Region as_region(Reader *r, Object object);
TypeSpec as_type(Reader *r, Object object);
DType as_dtype(Reader *r, Object object);
const Attr *as_attr(Reader *r, Object object);
Attrs as_attrs(Reader *r, Object object, Attrs earlier);
Object exprs_object(Reader *r, const Node *node, Exprs list);
const Expr *new_var(Reader *r, const char *name, TypeSpec type);

bool dtype_of_constructor(const char *name, DType *dtype);

/* operators.c */
Object apply_binary(Reader *r, const Node *node, PyOp op, Object a, Object b);
Object apply_unary(Reader *r, const Node *node, PyOp op, Object a);
const Expr *apply_op(Reader *r, const Node *node, Op op, Object a, Object b); /* folds */
const Expr *build_op(Reader *r, const Node *node, Op op, Object a, Object b); /* does not */
const Expr *operand_beside(Reader *r, Object operand, Object neighbour);
void match_operands(Reader *r, const Node *node, const Expr **a, const Expr **b);
const Expr *apply_if_then_else(Reader *r, const Node *node, Object test, Object yes, Object no);

/* values.c: a constant, or a constant times T.vscale(). */
const Expr *as_lanes(Reader *r, Object object);

/* access.c */
Object eval_access(Reader *r, const Node *node, const Buffer *buffer);
Object member_of(Reader *r, Object owner, const char *name);
Exprs as_indices(Reader *r, Object object, const Buffer *buffer);
const Expr *load_region(Reader *r, const Node *node, Region region);
const Expr *load_scalar(Reader *r, const Buffer *scalar);
const Expr *buffer_offset(Reader *r, const Buffer *buffer);
const Expr *extent_between(Reader *r, const Expr *start, const Expr *stop);

/* call.c */
bool namespace_has(const char *path);
Object call_in_namespace(Reader *r, const char *path, const Args *args);
Object call_type(Reader *r, Object type, const Args *args);
bool find_method(Reader *r, Object owner, const char *name, Object *method);
Object call_method(Reader *r, Object method, const Args *args);
Object call_member(Reader *r, const char *name, const Args *args); /* a PrimFunc of the module */
Object eval_loop_range(Reader *r, const Node *node, const Node *target);

/* body.c */
void emit(Reader *r, Stmt fields);
void emit_store(Reader *r, const Expr *cell, Object value); /* `cell` is a load */
void emit_evaluate(Reader *r, const Expr *value);
void emit_jump(Reader *r, const Node *node, StmtKind kind);
void emit_assert(Reader *r, Object condition, Object message, Object error);
void open_bare_frame(Reader *r, Object frame); /* until the end of the body in hand */
void lower_statements(Reader *r, const Node *suite);
const Stmt *lower_body(Reader *r, const Node *suite);

/* macro.c */
Object define_macro(Reader *r, const char *decorator, const Args *args);
Object expand_macro(Reader *r, Object object, const Args *args);

/* arithmetic.c */
Object absolute_value(Reader *r, Object x);

/* host.c: T, tvm and the like, which a dump imports only in comments; and the built-in names. */
bool tvm_find_usual(Py *py, const char *name, Object *value);

/* types.c, prim_func.c, ir_module.c */
extern const ForeignType *const tvmscript_types[MAX_FOREIGN_KINDS];
extern const ForeignType kernel_type, ir_module_type, decorator_type;
Object decorate_kernel(Reader *r, const Args *args);
Object define_kernel(Reader *r, const PyFunction *function, FuncFlags flags, const PyClass *class);
Object decorate_module(Py *py, const Call *call);

Object call_structural_equal(Py *py, const Call *call);

/* assign.c */
void lower_assign(Reader *r, const Node *node);
void lower_update(Reader *r, const Node *node);
const Expr *emit_bind(Reader *r, const char *name, const TypeSpec *type, Object value);

/* buffers.c */
const Buffer *declare_scalar(Reader *r, const char *name, DType dtype, StorageScope scope);

/* blocks.c */
const Stmt *lower_block(Reader *r, const Node *with, const char *name);
void lower_init(Reader *r, const Node *with, const Comments *comments);
const Stmt *add_root_block(Reader *r, const Stmt *body);

/* comments.c */
/* Takes the comments up to the end of the statement's first line; returns the one beside it. */
const char *comments_reach(Reader *r, const Node *statement);
void comments_add_docstring(Reader *r, const Node *string);
const Comments *comments_take(Reader *r, const char *beside);
void comments_defer(Reader *r, const char *beside, bool to_header);
void comments_return(Reader *r, const Comments *comments); /* undoes comments_take */
void comments_close_body(Reader *r, const Node *suite, int first_part);
const Stmt *with_comments(Reader *r, const Stmt *s, const Comments *comments);

#endif
