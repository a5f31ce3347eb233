/* Expressions and buffers: typed, immutable and interned.
 *
 * Within one arena, two expressions are structurally equal exactly when they are the same pointer.
 * So all the nodes of a function must come from its arena. Variables and buffers are not interned:
 * the identity of each is its address, and its name is for printing. */
#ifndef IR_EXPR_H
#define IR_EXPR_H

#include "ir/base/list.h"
#include "ir/builtin.h"
#include "ir/device.h"
#include "ir/dtype.h"

typedef struct Expr Expr;
typedef struct Buffer Buffer;
typedef LIST_OF(const Expr *) Exprs;
typedef LIST_OF(const Buffer *) Buffers;
#define EXPRS(...) LIST_LITERAL(Exprs, const Expr *, __VA_ARGS__)

typedef enum {
    EXPR_INT, /* booleans too */
    EXPR_FLOAT,
    EXPR_STRING,
    EXPR_VAR,
    EXPR_BINARY,    /* a op b */
    EXPR_NOT,       /* not a */
    EXPR_BIT_NOT,   /* ~a */
    EXPR_CAST,      /* a, as dtype */
    EXPR_SELECT,    /* b if a else c, evaluating both; BUILTIN_IF_THEN_ELSE evaluates one */
    EXPR_RAMP,      /* base a, stride b, lanes c */
    EXPR_BROADCAST, /* value a, lanes b */
    EXPR_LET,       /* c, with the variable a bound to b */
    EXPR_LOAD,      /* buffer[args] */
    EXPR_DATA,      /* buffer.data */
    EXPR_CALL,      /* builtin(args), or Module.callee(args) */
    EXPR_SHUFFLE,   /* args: `split` vectors, then the indices */
    EXPR_REDUCER,   /* T.comm_reducer; args: `split` each of left variables, right variables,
                       results and identities */
} ExprKind;

typedef enum {
    OP_ADD,
    OP_SUB,
    OP_MUL,
    OP_DIV, /* truncates integers */
    OP_MOD,
    OP_FLOORDIV,
    OP_FLOORMOD,
    OP_MIN,
    OP_MAX,
    OP_SHL,
    OP_SHR,
    OP_BIT_AND,
    OP_BIT_OR,
    OP_BIT_XOR,
    OP_EQ, /* this and all that follow give a boolean */
    OP_NE,
    OP_LT,
    OP_LE,
    OP_GT,
    OP_GE,
    OP_AND,
    OP_OR,
} Op;

/* What an expression or a statement holds, at any depth. */
enum {
    HAS_LOAD = 1,
    HAS_CALL = 2,
    HAS_EFFECT = 4,
    HAS_DATA = 8,
    HAS_BLOCK = 16,
    HAS_JUMP = 32,
    HAS_OPAQUE_AXIS = 64,
    HAS_DIVISION = 128 /* see expr_may_divide_by_zero */
};

/* A Bloom filter of variables and buffers: two nodes whose filters do not meet share none. A
 * variable has one bit of the lowest field. A buffer has one in each of the other three, whose
 * widths have no common factor; so a search for it enters no index, and few statements that only
 * resemble its own. */
#ifdef __SIZEOF_INT128__
__extension__ typedef unsigned __int128 Mentions __attribute__((aligned(8)));
enum { VAR_BITS = 41, FIRST_BUFFER_BITS = 23, SECOND_BUFFER_BITS = 31, THIRD_BUFFER_BITS = 32 };
#else
typedef uint64_t Mentions;
enum { VAR_BITS = 28, FIRST_BUFFER_BITS = 11, SECOND_BUFFER_BITS = 12, THIRD_BUFFER_BITS = 13 };
#endif
enum {
    FIRST_BUFFER_BIT = VAR_BITS,
    SECOND_BUFFER_BIT = FIRST_BUFFER_BIT + FIRST_BUFFER_BITS,
    THIRD_BUFFER_BIT = SECOND_BUFFER_BIT + SECOND_BUFFER_BITS
};

static inline Mentions mentions_field(int first, int count)
{
    return (((Mentions)1 << count) - 1) << first;
}

/* Sharper than `a & b`, which is safe too. */
static inline bool mentions_meet(Mentions a, Mentions b)
{
    const Mentions both = a & b;
    return both & mentions_field(0, VAR_BITS) ||
           (both & mentions_field(THIRD_BUFFER_BIT, THIRD_BUFFER_BITS) &&
            both & mentions_field(SECOND_BUFFER_BIT, SECOND_BUFFER_BITS) &&
            both & mentions_field(FIRST_BUFFER_BIT, FIRST_BUFFER_BITS));
}

struct Expr {
    ExprKind kind : 8;
    Op op : 8; /* of EXPR_BINARY */
    unsigned holds : 8;
    DType dtype;
    uint32_t hash;  /* the same on every run */
    uint32_t depth; /* 1 for a leaf */
    uint32_t size;  /* the nodes that printing it would visit */
    Mentions mentions;
    union {
        int64_t value; /* a uint64 keeps its bit pattern */
        double real;
        const char *string;
        struct {
            const char *name;
            const char *pointer_scope; /* with `pointee`, for T.handle("float32", "global") */
            DType pointee;
            uint32_t serial; /* order of creation */
        };
        struct {
            const Expr *a, *b, *c; /* NULL where unused */
        };
        struct {
            Exprs args;
            union {
                const Buffer *buffer;
                const char *callee;
            };
            Builtin builtin;
            int split;
        };
    };
};

struct Buffer {
    const char *name;
    DType dtype;
    Exprs shape;
    Exprs strides;           /* empty if compact */
    const Expr *elem_offset; /* NULL for the default, zero */
    const Expr *data;        /* the storage that this buffer is a view of; NULL if it has its own */
    StorageScope scope;
    int align;           /* 0 for the default */
    int offset_factor;   /* 0 for the default */
    const char *options; /* further keyword arguments, as text to print again; or NULL */
    bool is_scalar;      /* declared as `x: T.int32 = e` */

    /* Set by buffer_new. */
    uint32_t serial;
    Mentions mention;
    Mentions declaration; /* `mention`, and all that its shape, strides, offset and data mention */
    uint32_t shape_size, shape_holds;
};

/* [min, min + extent) */
typedef struct {
    const Expr *min, *extent;
} Range;
typedef LIST_OF(Range) Ranges;

typedef struct {
    const Buffer *buffer;
    Ranges ranges;
} Region;
typedef LIST_OF(Region) Regions;

static inline Mentions range_mentions(Range range)
{
    return range.min->mentions | range.extent->mentions;
}
static inline Mentions ranges_mentions(Ranges ranges)
{
    Mentions all = 0;
    EACH (i, ranges)
        all |= range_mentions(ranges.items[i]);
    return all;
}

/* Sizes stop growing here, so that adding two cannot overflow. */
static inline uint32_t size_sum(uint32_t a, uint32_t b)
{
    return a + b < 1U << 30 ? a + b : 1U << 30;
}

/* Steps name what they make after what it came from. No real schedule reaches this length, past
 * which a name stops growing. */
enum { LONGEST_DERIVED_NAME = 500 };

const Buffer *buffer_new(Arena *arena, Buffer fields);

/* The type of an offset that is not written. */
static inline DType buffer_index_type(const Buffer *buffer)
{
    return buffer->shape.count ? buffer->shape.items[0]->dtype : DT_INT64;
}

/* Constructors that build exactly the node asked for. Lists are copied; names are not. */
const Expr *expr_intern(Arena *arena, Expr fields); /* any kind but EXPR_VAR; fills in the rest */
const Expr *expr_int(Arena *arena, DType dtype, int64_t value);
const Expr *expr_bool(Arena *arena, bool value);
const Expr *expr_float(Arena *arena, DType dtype, double value);
const Expr *expr_string(Arena *arena, const char *text);
const Expr *expr_var(Arena *arena, const char *name, DType dtype);
const Expr *expr_pointer_var(Arena *arena, const char *name, DType pointee, const char *scope);
const Expr *expr_var_with_suffix(Arena *arena, const Expr *var, const char *suffix);
const Expr *expr_binary(Arena *arena, Op op, const Expr *a, const Expr *b);
const Expr *expr_unary(Arena *arena, ExprKind kind, const Expr *a); /* EXPR_NOT, EXPR_BIT_NOT */
const Expr *expr_cast(Arena *arena, DType dtype, const Expr *a);
const Expr *expr_select(Arena *arena, const Expr *condition, const Expr *yes, const Expr *no);
const Expr *expr_ramp(Arena *arena, const Expr *base, const Expr *stride, const Expr *lanes);
const Expr *expr_broadcast(Arena *arena, const Expr *value, const Expr *lanes);
const Expr *expr_let(Arena *arena, const Expr *var, const Expr *value, const Expr *body);
const Expr *expr_load(Arena *arena, const Buffer *buffer, Exprs indices);
const Expr *expr_data(Arena *arena, const Buffer *buffer);
const Expr *expr_call(Arena *arena, DType dtype, Builtin builtin, Exprs args);

static inline bool op_is_comparison(Op op)
{
    return op >= OP_EQ && op <= OP_GE;
}
static inline bool expr_is_int(const Expr *e, int64_t value)
{
    return e->kind == EXPR_INT && e->value == value;
}
static inline bool expr_is_op(const Expr *e, Op op)
{
    return e->kind == EXPR_BINARY && e->op == op;
}
static inline bool expr_is_division(const Expr *e)
{
    return e->kind == EXPR_BINARY && e->op >= OP_DIV && e->op <= OP_FLOORMOD;
}
static inline bool expr_may_divide_by_zero(const Expr *e)
{
    return expr_is_division(e) && dtype_is_integer(e->dtype) && e->b->mentions;
}
static inline bool expr_is_call(const Expr *e, Builtin builtin)
{
    return e->kind == EXPR_CALL && e->builtin == builtin;
}
static inline bool expr_is_choice(const Expr *e)
{
    return e->kind == EXPR_SELECT || expr_is_call(e, BUILTIN_IF_THEN_ELSE);
}
static inline const Expr *choice_condition(const Expr *choice)
{
    return choice->kind == EXPR_SELECT ? choice->a : choice->args.items[0];
}
static inline const Expr *choice_arm(const Expr *choice, bool truth)
{
    if (choice->kind == EXPR_SELECT)
        return truth ? choice->b : choice->c;
    return choice->args.items[truth ? 1 : 2];
}
static inline bool expr_reads_memory(const Expr *e) /* or has an effect */
{
    return e->holds & (HAS_LOAD | HAS_EFFECT);
}
static inline const Expr *without_casts(const Expr *e)
{
    while (e->kind == EXPR_CAST)
        e = e->a;
    return e;
}

bool exprs_equal(Exprs a, Exprs b);
int exprs_find(Exprs list, const Expr *e);       /* -1 if absent */
int buffers_find(Buffers list, const Buffer *b); /* -1 if absent */
int regions_find(Regions list, const Buffer *b); /* the first region of `b`, or -1 */
Range range_from_zero(Arena *arena, const Expr *extent);
Region region_whole(Arena *arena, const Buffer *buffer);
Region region_point(Arena *arena, const Buffer *buffer, Exprs indices);

#endif
