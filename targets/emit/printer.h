/* The state of printing one function, and the parts of the printer. */
#ifndef TARGETS_EMIT_PRINTER_H
#define TARGETS_EMIT_PRINTER_H

#include "ir/fold.h"
#include "ir/query.h"
#include "targets/emit/emit.h"

typedef struct {
    const char *text;
    bool is_live, is_used;
    bool is_variable; /* a buffer of one cell, held in a plain variable */
    bool is_on_stack, is_written;
    const char
        *space;     /* of OpenCL, as in "__local ": that of the memory that it points to; or NULL */
    int loop_depth; /* at its declaration */
    int next_suffix;
} Name;

/* What the printers of a function and of its helpers share. */
typedef struct {
    Emitted *emitted;
    const Map *callees;
    Diags *diags;
    Map pieces;   /* by name */
    int parts;    /* kernels and iterations that became functions, so far */
    Text program; /* for OpenCL: the source of the kernels, with its own pieces */
    Map program_pieces;
    const Stmt *at;
    bool has_failed;
} Unit;

typedef struct {
    Arena *arena;
    Unit *unit;
    Text out;
    Language language; /* of this text: the host of OpenCL is written in C */
    bool is_host;      /* of a GPU, so its buffers are out of reach */
    int indent;
    Map by_key, by_text;  /* Names */
    LIST_OF(Name *) live; /* innermost last */

    Map rooms; /* buffer -> its number in the workspace, from 1 */
    const char *rooms_name;
    bool takes_rooms; /* as parameters */
    int loop_depth;
    int parallel_depth;        /* the loop_depth within a parallel loop; 0 outside */
    const char *status, *exit; /* in a parallel loop that may fail: its variable and its label */
    const char *result;        /* the pointer to the function's value */
    int memoized, labels;      /* how many so far */

    const char *queue;  /* on the host: the stream or queue */
    const Stmt *kernel; /* the one being printed, or NULL */
    const char *pool;   /* its dynamic shared memory */
    bool orders_global; /* as its Launch says */
    bool is_atomic;
} CPrinter;

/* C's levels of precedence, as far as they matter here. */
typedef enum { ANY, CHOICE, LOGIC, COMPARISON, SUM, PRODUCT, UNARY, POSTFIX } Level;

#define PUT(p, ...) text_printf(&(p)->out, __VA_ARGS__)
static inline void put(CPrinter *p, const char *text)
{
    text_add(&p->out, text);
}

static inline void open_if(CPrinter *p, bool is_needed)
{
    put(p, is_needed ? "(" : "");
}

static inline void close_if(CPrinter *p, bool is_needed)
{
    put(p, is_needed ? ")" : "");
}

/* function.c */
void c_refuse(CPrinter *p, const char *format, ...) PRINTF_LIKE(2, 3); /* the first one counts */
BufferUses buffer_uses_in(Arena *arena, const Stmt *s);
CPrinter printer_beside(const CPrinter *p); /* for another function in the same text */
/* `start`, and the items between brackets, in lines of a readable length. */
const char *wrapped_list(Arena *arena, const char *start, Strings items);
void start_line(CPrinter *p);
void put_line(CPrinter *p, const char *format, ...) PRINTF_LIKE(2, 3);

/* names.c. A key is a variable, a buffer, or NULL. */
const char *c_identifier(Arena *arena, const char *wish, bool has_prefix); /* of the user's */
Name *declare_name(CPrinter *p, const void *key, const char *wish);
Name *name_of(CPrinter *p, const void *key);
const char *use_name(CPrinter *p, const void *key);
void release_names(CPrinter *p, int count);    /* all but the first so many */
void put_unused_names(CPrinter *p, int first); /* as `(void)name;` */

/* types.c */
const char *scalar_type(Language language, DType dtype); /* NULL if it has none */
const char *c_type(CPrinter *p, DType dtype);
const char *type_suffix(Arena *arena, DType dtype); /* "f32x8" */
DType mask_type(DType dtype); /* signed integers as wide as its elements are held */
void put_number(CPrinter *p, const Expr *e, Level level, bool is_converted);
void put_string(CPrinter *p, const char *text);
const char *as_comment(Arena *arena, const char *text);

/* helpers.c. Each returns the name of the function, which the file then has. */
bool has_piece(const CPrinter *p, const char *name);
void add_piece(CPrinter *p, const char *name, const char *text);
const char *use_helper(CPrinter *p, const char *stem, DType dtype); /* one of its table; or NULL */
const char *use_approximation(CPrinter *p, const Expr *call);
const char *use_narrow_conversion(CPrinter *p, const Expr *cast);
const char *use_resizing(CPrinter *p, DType to, DType from); /* a cast to lanes of another width */
const char *use_reinterpretation(CPrinter *p, DType to, DType from);
const char *use_lane_loop(CPrinter *p, const char *stem, const Expr *e); /* any call or operation */

/* runtime.c */
typedef enum { RUNTIME_OPENMP, RUNTIME_ROOMS, RUNTIME_MEMOS, RUNTIME_CUDA, RUNTIME_OPENCL } Runtime;
void use_runtime(CPrinter *p, Runtime part);

/* expr.c */
void put_value(CPrinter *p, const Expr *e, Level level);
void put_converted(CPrinter *p, const Expr *e, Level level); /* where C gives it its type */
bool lists_lanes(const Expr *e); /* a shuffle that puts its numbers side by side */
void put_lane_list(CPrinter *p, const char *type, const Expr *list); /* as a compound literal */
void put_call(CPrinter *p, const char *name, Exprs args);
void put_infix(CPrinter *p, Op op, const Expr *a, const Expr *b, Level level);
Exprs operands_of(Arena *arena, const Expr *e);

/* conversions.c */
void put_cast(CPrinter *p, const Expr *e, Level level);
void put_mask(CPrinter *p, const Expr *e, DType mask, Level level);

/* calls.c */
void put_builtin(CPrinter *p, const Expr *call, Level level);

/* dot_products.c. False for any other call. */
bool put_llvm_dot(CPrinter *p, const Expr *call);

/* memory.c */
void put_load(CPrinter *p, const Expr *load, Level level);
void put_address(CPrinter *p, const Buffer *buffer, const Expr *index); /* which may be NULL */
void put_store(CPrinter *p, const Stmt *store);
void put_atomic(CPrinter *p, const Stmt *body);

/* storage.c */
void put_view(CPrinter *p, const Buffer *buffer);
void put_workspace(CPrinter *p, const Func *func);
bool is_allocated_in_place(const CPrinter *p, const Buffer *buffer);
const char *room_address(CPrinter *p,
                         const Buffer *buffer); /* this thread's; NULL if it has none */
void put_declaration(CPrinter *p, const Stmt *s);
/* Both as one declaration, if they are a variable and its first value. */
bool put_initialized(CPrinter *p, const Stmt *declaration, const Stmt *store);
void put_byte_count(CPrinter *p, const Buffer *buffer);

/* host.c: the code around a GPU's kernels. */
const char *queue_type(Language language);
const char *device_pointer(CPrinter *p, const Buffer *buffer, bool is_written); /* its type */
void put_host_prologue(CPrinter *p, const Func *func);
void put_host_declaration(CPrinter *p, const Stmt *s);
void put_fetch(CPrinter *p, const Expr *load);
void put_launch(CPrinter *p, const Stmt *kernel);
void add_program(CPrinter *p); /* after the function's last kernel */

/* captures.c */
typedef struct {
    Params params;
    Buffers views; /* each after its source */
} Captures;
Captures captures_of(CPrinter *outer, const Stmt *s);
const char *next_part_name(CPrinter *p);

/* iteration.c: the body of a parallel loop, as a call. False if it must stay where it is. */
bool put_iteration(CPrinter *p, const Stmt *loop);

/* kernel.c */
/* Returns its name, and in `params` what it takes from the host. */
const char *add_kernel(CPrinter *host, const Stmt *kernel, Params *params);
const char *pointer_space(CPrinter *p, const Expr *pointer); /* "" but in OpenCL */
void put_device_allocation(CPrinter *p, const Stmt *s);

/* device.c: what only a kernel can do. */
void put_copy(CPrinter *p, const Stmt *store); /* of a vector */
void put_atomic_update(CPrinter *p, const Stmt *body);
bool put_atomic_store(CPrinter *p, const Stmt *store); /* false if a plain one will do */
bool put_device_call(CPrinter *p, const Expr *call);   /* false if it is no such call */

/* fragments.c */
void put_fragments(CPrinter *p, const Buffer *buffer, const char *name);
void put_fragment_call(CPrinter *p, const Expr *call);

/* memoize.c */
void put_memoized(CPrinter *p, const Stmt *s);
const char *cache_name(CPrinter *p);

/* stmt.c */
void put_statement(CPrinter *p, const Stmt *s);
void put_braced(CPrinter *p, const Stmt *s); /* from its opening brace to its closing one */
void put_binding(CPrinter *p, const Expr *var, const Expr *value);
void put_failure(CPrinter *p, const char *status); /* one statement, without indentation */

#endif
