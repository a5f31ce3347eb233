/* Statements and functions: immutable, and shared between versions of a function.
 *
 * To change a node, copy its fields, edit them and call stmt_new. A loop or a block keeps its `id`
 * that way, and with it the handles that name it; set `id` to 0 to get a fresh one. No id may stand
 * twice in one function. The IR has no dialect: it follows TVM 0.27. */
#ifndef IR_STMT_H
#define IR_STMT_H

#include "ir/attr.h"
#include "ir/base/diag.h"

typedef struct Stmt Stmt;
typedef LIST_OF(const Stmt *) Stmts;
#define STMTS(...) LIST_LITERAL(Stmts, const Stmt *, __VA_ARGS__)

typedef enum { LOOP_SERIAL, LOOP_PARALLEL, LOOP_VECTORIZED, LOOP_UNROLLED, LOOP_THREAD } LoopKind;

/* var = min, min + step, ... while var < min + extent */
typedef struct {
    const Expr *var, *min, *extent;
    const Expr *step; /* NULL for 1 */
    LoopKind kind;
    ThreadAxis axis;    /* NO_THREAD, but for LOOP_THREAD */
    const char *thread; /* the axis as it is spelt */
    const Stmt *body;
} Loop;

typedef enum { AXIS_SPATIAL, AXIS_REDUCE, AXIS_SCAN, AXIS_OPAQUE } AxisKind;

/* var = T.axis.KIND(domain, value) */
typedef struct {
    const Expr *var;
    AxisKind kind;
    Range domain;
    const Expr *value;
} Axis;
typedef LIST_OF(Axis) Axes;

/* buffer = T.match_buffer(source, ...) */
typedef struct {
    const Buffer *buffer;
    Region source;
} Match;
typedef LIST_OF(Match) Matches;

/* A buffer that a block no longer allocates, and the one that has taken its place or NULL. */
typedef struct {
    const Buffer *old, *new;
} Retirement;

/* The axes' values and the predicate are evaluated outside the block, all else inside it. */
typedef struct {
    const char *name;
    Axes axes;
    const Expr *predicate; /* T.where; never NULL in a node: stmt_block reads NULL as True */
    Regions reads, writes;
    Buffers allocs; /* a long list may still hold the retired ones; see allocations.h */
    Matches matches;
    const Stmt *init; /* or NULL */
    const Stmt *body;
    Mentions alloc_sizes; /* covers what `allocs` depend on; stmt_with_block sets it */
    LIST_OF(Retirement) retired;
} Block;

/* What a user wrote around a statement, each with its '#' or its quotes. */
typedef struct {
    Strings before;
    const char *beside; /* at the end of its first line, or NULL */
    Strings inside;     /* in the header of a block or function: docstrings too */
    Strings after;
} Comments;

typedef enum {
    STMT_SEQ,
    STMT_FOR,
    STMT_BLOCK,
    STMT_STORE,
    STMT_IF,
    STMT_WHILE,  /* `branch`, without `otherwise` */
    STMT_BIND,   /* T.let; like the next two, in force for the rest of its sequence */
    STMT_ALLOC,  /* T.alloc_buffer; `x: T.int32 = e` is a local one of one cell, and a store */
    STMT_DECL,   /* T.decl_buffer */
    STMT_LAUNCH, /* T.launch_thread: `loop`, of the kind LOOP_THREAD, but with no id */
    STMT_ATTR,
    STMT_ASSERT,
    STMT_EVALUATE,
    STMT_RETURN,
    STMT_BREAK,
    STMT_CONTINUE,
} StmtKind;

struct Stmt {
    StmtKind kind : 8;
    /* stmt_new sets these two, `size`, `mentions` and `outputs`. */
    unsigned holds : 8;  /* HAS_* */
    unsigned depth : 16; /* 1 for a statement that holds no other */
    uint32_t size;       /* as for an expression */
    uint32_t id;         /* of a loop or a block; else 0 */
    uint32_t offset;     /* where it starts in the function's source; 0 if a step made it */
    Mentions mentions;
    Mentions
        outputs; /* the buffers that it stores to or matches, or that its blocks declare to write */
    Attrs annotations; /* of a loop, a block or an allocation */
    const Comments *comments;
    union {
        struct {
            Stmts seq; /* two or more; none is a sequence, but for the runs of sequence.h */
            /* Of its parts and those of its runs; stmt_new sets them. */
            int part_count;
            uint32_t least_id, greatest_id;
        };
        Loop loop;
        const Block *block;
        struct {
            const Buffer *buffer;
            Exprs indices;
            const Expr *value;
        } store;
        struct {
            const Expr *condition;
            const Stmt *then, *otherwise; /* `otherwise` may be NULL */
        } branch;
        struct {
            const Expr *var, *value;
        } bind;
        const Buffer *buffer; /* STMT_ALLOC, STMT_DECL */
        struct {
            const Attr *node;
            const char *key;
            const Expr *value;
            const Stmt *body;
        } attr;
        struct {
            const Expr *condition;
            const char *error; /* "RuntimeError" */
            Strings message;
        } assertion;
        const Expr *value; /* STMT_EVALUATE, STMT_RETURN */
    };
};

/* Exactly one of the two is set. */
typedef struct {
    const Expr *var;
    const Buffer *buffer;
} Param;
typedef LIST_OF(Param) Params;

/* Symbolic sizes are the variables that the parameters' shapes and strides mention. */
typedef struct {
    const char *name; /* as the module knows it */
    Params params;
    Attrs attrs;
    DType result; /* DT_VOID if there is none */
    bool is_private;
    bool is_s_tir;
    const Stmt *body; /* the root block, if the function has blocks */
    Span span;        /* its `def` line; statements' offsets count in the same source */
    const Comments *comments;
} Func;

#define SCHEDULED_MARK "tirx.is_scheduled"

/* Of a block that only lays out a constant parameter, by TVM's name. */
#define ANNOTATION_PREPACK "meta_schedule.layout_rewrite_preproc"

/* Of a reduction whose terms keep their order, as those of plain loops do. */
#define ANNOTATION_IN_ORDER "tirsched.in_order"

/* Annotations of a block that let its instances race. */
#define ANNOTATION_ATOMIC "halide.atomic"
#define ANNOTATION_RACES "halide.allow_race_conditions"

/* Lists are copied by stmt_seq and stmt_store; all other lists must already live in the arena. */
const Stmt *stmt_new(Arena *arena, Stmt fields);
const Stmt *stmt_seq(Arena *arena, Stmts parts); /* flattens; drops NULLs; T.evaluate(0) if empty */
const Stmt *stmt_for(Arena *arena, const Expr *var, const Expr *extent,
                     const Stmt *body); /* serial */
const Stmt *stmt_block(Arena *arena, Block fields);
const Stmt *stmt_store(Arena *arena, const Buffer *buffer, Exprs indices, const Expr *value);
const Stmt *stmt_if(Arena *arena, const Expr *condition, const Stmt *then, const Stmt *otherwise);
const Stmt *stmt_evaluate(Arena *arena, const Expr *value);

/* The same loop or block (id, annotations and comments) with other contents. */
const Stmt *stmt_with_loop(Arena *arena, const Stmt *old, Loop fields);
const Stmt *stmt_with_block(Arena *arena, const Stmt *old, Block fields);
const Stmt *stmt_with_body(Arena *arena, const Stmt *old, const Stmt *body);
const Stmt *stmt_with_annotations(Arena *arena, const Stmt *old, Attrs annotations);

const Stmt *stmt_body(const Stmt *loop_or_block);
Stmts stmt_parts(Arena *arena, const Stmt *s); /* a sequence's parts, or `s` alone */
int stmts_find(Stmts list, const Stmt *s);     /* -1 if absent */
static inline bool stmt_may_hold(const Stmt *tree, const Stmt *node) /* by their filters */
{
    return !(node->mentions & ~tree->mentions);
}
const char *stmt_label(Arena *arena, const Stmt *s); /* `block "C"`, `loop i` */
bool loop_is_concurrent(
    const Loop *loop); /* parallel, vector or thread; and not of one iteration */
static inline Mentions loop_bounds_mentions(const Loop *loop)
{
    return loop->min->mentions | loop->extent->mentions | (loop->step ? loop->step->mentions : 0);
}
/* Of a thread loop or a launch; NO_THREAD for any other statement. */
static inline ThreadAxis stmt_thread_axis(const Stmt *s)
{
    return s->kind == STMT_FOR || s->kind == STMT_LAUNCH ? s->loop.axis : NO_THREAD;
}
Range loop_range(const Stmt *loop);
bool has_reduce_axis(const Block *block);
Exprs loop_vars(Arena *arena, Stmts loops);
Exprs block_vars(Arena *arena, const Block *block);
Exprs block_values(Arena *arena, const Block *block);

const Func *func_new(Arena *arena, Func fields);
const Func *func_with_body(Arena *arena, const Func *func, const Stmt *body);
const Func *func_with_attr(Arena *arena, const Func *func, const char *key, const Attr *value);
/* The first line of the statement, if it has a place in the source; or else that of the function.
 */
Span stmt_span(const Func *func, const Stmt *s);
bool func_is_scheduled(const Func *func);
bool func_has_param(const Func *func, const Buffer *buffer);
bool func_lists_constant(const Func *func, int param); /* in layout_free_buffers */
Exprs func_symbols(Arena *arena, const Func *func);    /* scalar parameters and symbolic sizes */

#endif
