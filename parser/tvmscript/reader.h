/* From syntax to IR. TVMScript is Python that builds IR as it runs, so we run it: expressions
 * evaluate to objects, and the calls that TVM's builder offers add to the function in hand. The
 * first error jumps out. The syntax tree lives in a scratch arena, so texts are copied on their way
 * into the IR. */
#ifndef PARSER_TVMSCRIPT_READER_H
#define PARSER_TVMSCRIPT_READER_H

#include "ir/base/map.h"
#include "ir/fold.h"
#include "parser/parse.h"
#include "parser/tvmscript/file_scope.h"
#include "parser/tvmscript/read.h"

enum {
    MAX_STATEMENT_DEPTH = 2000, /* loops, blocks and other scopes, macros' too */
    MAX_LANES = 32767,
    /* Macros, comprehensions and T.meta_var may multiply a text's operations by no more. */
    MAX_EXPANSION = 1 << 22,
};

typedef struct Object Object;
typedef LIST_OF(Object) Objects;
typedef struct Frame Frame;

typedef enum {
    OBJECT_NONE,
    OBJECT_BOOL, /* Python's own values, which have no type yet */
    OBJECT_INT,
    OBJECT_FLOAT,
    OBJECT_STRING,
    OBJECT_LIST, /* or a tuple */
    OBJECT_DICT, /* `list` holds keys and values in turn */
    OBJECT_EXPR,
    OBJECT_SCALAR, /* a variable that can be assigned to: `buffer` */
    OBJECT_BUFFER,
    OBJECT_REGION,
    OBJECT_TYPE,
    OBJECT_ATTR,   /* a target, or text that we only print again */
    OBJECT_FRAME,  /* awaits a body: a loop, a block, T.attr */
    OBJECT_LAMBDA, /* `macro`, whose `def` is the lambda and also the `node` */
    OBJECT_MACRO,
    OBJECT_MODULE,
} ObjectKind;

/* T.int32, T.handle("float32", "global"), T.let[...] */
typedef struct {
    DType dtype, pointee;
    const char *pointer_scope;
} TypeSpec;

typedef struct {
    const Node *def;
    int scope_size; /* how many bindings its body can see */
    const struct Expansion *expansion;
    bool is_python; /* not TVMScript: its assignments give names, and store nothing */
} Macro;

struct Object {
    ObjectKind kind;
    bool is_alias;    /* `x = object` names it, where a computed value would be stored in x */
    const Node *node; /* for messages */
    union {
        int64_t integer;
        double real;
        const char *string;
        Objects list;
        const Expr *expr;
        const Buffer *buffer;
        const Region *region;
        TypeSpec type;
        const Attr *attr;
        const Frame *frame;
        const Macro *macro;
    };
};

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

typedef struct Binding {
    Object value;
    struct Binding *hidden, **slot;
    const struct Expansion *expansion;
    int index;
    int64_t cost; /* of evaluating it again, as printing will */
} Binding;

/* A macro that is running: it sees its own names, and those of the place where it was defined. */
typedef struct Expansion {
    const Macro *macro;
} Expansion;

typedef struct {
    Arena *arena, *scratch;
    const Source *source;
    Diags *diags;
    jmp_buf on_error;
    const Module *module; /* NULL for a lone expression */
    const Names *names;   /* or NULL */
    const char *alias;    /* of the namespace T, from the decorator */
    bool is_classic, in_class;
    const Node *quote; /* the string whose text is being evaluated: errors point at it */
    int64_t fuel;

    Map slots; /* from a name to the address of its latest Binding */
    LIST_OF(Binding *) bindings;
    const Expansion *expansion;
    Map globals;       /* the module's names that were used, as Bindings */
    int globals_open;  /* how many of those are being evaluated */
    Map callee_types;  /* from a function's name to its DType */
    Map thread_tags;   /* from the variables of T.env_thread */
    Map free_buffers;  /* those that T.Buffer made in the body, and nothing has declared yet */
    const Node *def;   /* of the function */
    bool in_signature; /* sizes come into being as they are named */
    Exprs sizes;       /* those that did */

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
} Reader;

/* read.c */
void reader_init(Reader *r, Arena *arena, Arena *scratch, Span text, Diags *diags);
_Noreturn void read_fail(Reader *r, const Node *node, const char *format, ...) PRINTF_LIKE(3, 4);
_Noreturn void read_fail_as(Reader *r, const char *code, const Node *node, const char *format, ...)
    PRINTF_LIKE(4, 5);
const Node *reader_parse(Reader *r, Span text); /* statements */
void spend_fuel(Reader *r, const Node *node, int64_t amount);
void check_depth(Reader *r, const Node *node, const Expr *e);
void descend(Reader *r, const Node *node); /* undone by r->depth-- */

/* scope.c */
int scope_mark(const Reader *r);
void scope_restore(Reader *r, int mark);
Binding *scope_bind(Reader *r, const char *name, Object value);
const Binding *scope_find(const Reader *r, const char *name); /* the function's own names only */
void scope_bind_target(Reader *r, const Node *target, Object value);
bool scope_is_only_type_var(Reader *r, const char *name); /* that the function does not declare */
bool scope_has_global(const Reader *r, const char *name);
bool scope_has_function(const Reader *r, const char *name); /* a `def` of the file */
Object scope_lookup(Reader *r, const Node *name);
const Expr *scope_size_var(Reader *r, const char *name, DType fallback);
DType scope_callee_type(Reader *r, const Node *callee);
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
static inline Object list_object(const Node *node, Objects list)
{
    return (Object){OBJECT_LIST, .node = node, .list = list};
}
static inline bool is_python_number(Object object)
{
    return object.kind >= OBJECT_BOOL && object.kind <= OBJECT_FLOAT;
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
const char *text_of(Reader *r, Object object); /* of a string or a type; else NULL */
/* The position of the first of every `stride` items that equals `wanted` in Python; or -1. */
int find_equal(Reader *r, Object wanted, Objects items, int stride);
Objects as_list(Reader *r, Object object);
Objects as_list_or_one(Reader *r, Object object);
const Buffer *as_buffer(Reader *r, Object object);
Region as_region(Reader *r, Object object);
TypeSpec as_type(Reader *r, Object object);
DType as_dtype(Reader *r, Object object);
const Attr *as_attr(Reader *r, Object object);
Attrs as_attrs(Reader *r, Object object, Attrs earlier);
Object exprs_object(Reader *r, const Node *node, Exprs list);
const Expr *new_var(Reader *r, const char *name, TypeSpec type);

/* eval.c */
Object eval(Reader *r, const Node *node);
Object eval_for(Reader *r, const Node *node, const Node *target); /* to be named `target` */
Objects eval_items(Reader *r, Nodes items, Objects list);         /* appends all but keywords */
Object eval_lambda(Reader *r, const Node *lambda, Exprs params);
Object eval_quoted(Reader *r, Object string);
/* The path of `node` under the namespace T, such as "axis.remap"; NULL if it is not under it. */
const char *namespace_path(Reader *r, const Node *node);
bool dtype_of_constructor(const char *name, DType *dtype);
bool is_math(const Reader *r, const Node *attribute);

/* python.c */
Object eval_math(Reader *r, const Node *name, const Node *call);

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
Object eval_member(Reader *r, const Node *node, Object owner);
Exprs as_indices(Reader *r, Object object, const Buffer *buffer);
const Expr *load_region(Reader *r, const Node *node, Region region);
const Expr *load_scalar(Reader *r, const Buffer *scalar);
const Expr *buffer_offset(Reader *r, const Buffer *buffer);
const Expr *extent_between(Reader *r, const Expr *start, const Expr *stop);

/* call.c */
Object eval_call(Reader *r, const Node *node, const Node *target);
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
Object expand_macro(Reader *r, const Node *call, const Macro *macro);
Object define_macro(Reader *r, const Node *def); /* or a lambda */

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
