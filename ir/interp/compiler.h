/* The state that the compile_*.c files share.
 *
 * Code is gathered in levels, one for each open loop or branch. A register is assigned once, and an
 * instruction without effects goes to the outermost level at which its operands exist; so index
 * arithmetic leaves the inner loops. Each integer register carries an interval, by which most
 * bounds checks and wrap-arounds are seen to be needless. None of this uses ir/arith/, whose
 * results the interpreter is meant to judge. */
#ifndef IR_INTERP_COMPILER_H
#define IR_INTERP_COMPILER_H

#include "ir/base/map.h"
#include "ir/interp/program.h"

/* In doubles, which cannot overflow; exact below 2**52, and ANY_VALUE beyond. */
typedef struct {
    double min, max;
} Reached;
#define ANY_VALUE ((Reached){-0x1p63, 0x1p63})
#define ZERO_OR_ONE ((Reached){0, 1})

typedef struct {
    int level;
    Reached reached;
    ParamSet sources;
    double roundoff; /* of the narrowest float type that went into it */
} Register;

/* A buffer: storage of its own, a flat alias of another's, or a region of a parent. */
typedef struct View {
    const Buffer *buffer;
    Operands extents;
    Storage *storage;
    Ints strides; /* in cells, like `base` */
    Operand base;
    const struct View *parent;
    Operands starts; /* in each dimension of `parent` */
} View;

/* A thread axis that an enclosing loop runs over. */
typedef struct {
    bool is_open;
    Operand coordinate, extent;
} OpenAxis;

typedef struct OpenLoop {
    const Stmt *stmt;
    Operand counter;
    Operand copy; /* that this iteration uses of the temporaries that live in it */
    const struct OpenLoop *outer;
} OpenLoop;

typedef struct VectorLoop VectorLoop;

/* What depends on the statements around; saved and restored as a whole. */
typedef struct {
    const Stmt *stmt;
    double trips; /* how often this place is sure to be reached */
    double most_trips;
    int break_label, continue_label;
    const OpenLoop *loops; /* the innermost one */
    const Block *block;    /* likewise */
    VectorLoop *vector;
    const Stmt *scalarized; /* the statement of `vector` that runs lane by lane, or NULL */
    const Watch *watch;
    const Expr *reducer; /* of the T.attr around a T.tvm_thread_allreduce */
    OpenAxis axes[AXIS_COUNT];
    const Expr *launch[AXIS_COUNT]; /* the extent of all the kernel's loops on an axis, or NULL */
    unsigned reduced;               /* the axes that the blocks around reduce over */
    bool in_kernel;
    bool in_team;   /* among forked threads */
    bool may_yield; /* and not within a part that each of them runs at one go */
    bool in_leaf_block;
    bool in_pipeline; /* at the head of a pipeline's body, which each statement enters anew */
} Place;

typedef struct {
    Arena *arena;
    Program *program;
    RunMode mode;
    bool has_threads;
    int label_count;
    LIST_OF(Code) levels;
    LIST_OF(Register) registers;
    Map constants;               /* interned int64 -> register */
    Map variables;               /* -> Operands, one for each lane */
    Map views;                   /* buffer, or pointer variable -> View */
    Map homes;                   /* from place_buffers */
    Map copies;                  /* a pipeline -> how many copies its temporaries need */
    Map pipelined;               /* a buffer that the body of a pipeline allocates -> Storage */
    Exprs axis_vars[AXIS_COUNT]; /* of all the loops so far */
    const Buffer *result;        /* holds what the function returns; or NULL */
    Place place;
} Compiler;

/* registers.c */
#define CONSTANT(value) ((Operand){.constant = (value)})
static inline bool is_constant(Operand x)
{
    return x.addends.count == 0;
}
Operand operand_add(Compiler *c, Operand a, Operand b, int64_t scale); /* a + b * scale */
Reached operand_reached(const Compiler *c, Operand x);
ParamSet operand_sources(const Compiler *c, Operand x);
double operand_roundoff(const Compiler *c, Operand x);
Operand with_roundoff(Compiler *c, Operand x, double roundoff); /* at least that */
Operand operand_of(Compiler *c, int reg);
Reached reached_between(double min, double max);
Reached reached_of_type(DType dtype);
int in_register(Compiler *c, Operand x);
void address_operands(Compiler *c, Operand offset, Instruction *access);
Operand new_register(Compiler *c, Reached reached, ParamSet sources); /* at the innermost level */
void emit_code(Compiler *c, Instruction instruction);
Operand emit_pure(Compiler *c, Instruction instruction, Operand a, Operand b, Reached reached);
Operand emit_fault(Compiler *c, FaultKind kind, const char *format, ...) PRINTF_LIKE(3, 4);
void emit_branch(Compiler *c, Opcode op, Operand a, Operand b, int label);
void emit_label(Compiler *c, int label);
int new_label(Compiler *c);
void open_level(Compiler *c);
void close_level(Compiler *c);
Code link_code(Compiler *c);

/* compile_number.c */
Operand compile_binary(Compiler *c, Op op, DType dtype, Operand a, Operand b);
Operand compile_cast(Compiler *c, DType to, DType from, Operand a);
Operand compile_reinterpret(Compiler *c, DType to, DType from, Operand a);
bool compile_math(Compiler *c, const Expr *call, const Operand *args, Operand *result);
Operand compile_multiply_add(Compiler *c, DType dtype, Operand a, Operand b, Operand addend);

/* compile_expr.c. A vector is compiled one lane at a time; a scalar ignores `lane`. */
Operand compile_expr(Compiler *c, const Expr *e, int lane);
Operands compile_lanes(Compiler *c, const Expr *e);
void compile_jump_unless(Compiler *c, const Expr *condition, int label);
void bind_variable(Compiler *c, const Expr *var, Operands lanes);
void bind_scalar(Compiler *c, const Expr *var, Operand value);

/* compile_memory.c */
const View *declare_param(Compiler *c, const Buffer *buffer);
void declare_buffer(Compiler *c, const Buffer *buffer);
void declare_match(Compiler *c, Match match);
Operand compile_load(Compiler *c, const Buffer *buffer, Exprs indices, int lane);
void compile_store(Compiler *c, const Buffer *buffer, Exprs indices, Operands lanes);

/* Compiles `store` as one instruction if it is X[i] = X[i] + A[j] * B[k], and that is possible. */
bool compile_accumulation(Compiler *c, const Stmt *store);

/* compile_loop.c */
void compile_loop(Compiler *c, const Stmt *loop);
void compile_while(Compiler *c, const Stmt *loop);
void count_iterations(Compiler *c, Reached count); /* of a loop that is about to open */
void yield_if_needed(Compiler *c);

/* compile_lifetime.c */
void enter_loop(Compiler *c, const Stmt *loop, Operand counter, Operand copy);
const OpenLoop *open_home(const Compiler *c, const Storage *storage);             /* or NULL */
int compile_life(Compiler *c, const View *view, Exprs spelled, Operands indices); /* Site.life */

/* compile_pipeline.c */
void count_pipeline_copies(Compiler *c, const Stmt *body);
double pipeline_copies(const Compiler *c, const Stmt *loop); /* of a temporary that lives in it */
bool compile_pipeline(Compiler *c, const Stmt *loop);        /* false if it is none */

/* compile_vector.c */
VectorLoop *open_vector_loop(Compiler *c, const Stmt *loop); /* NULL if it is none */
void close_lane(Compiler *c, const VectorLoop *vector);
void close_vector_loop(Compiler *c, const VectorLoop *vector);
bool varies_by_lane(const Compiler *c, const Expr *e); /* so that it is built as a vector */
bool is_lane_temporary(const Compiler *c, const Storage *storage);
void scalarize_if_needed(Compiler *c, const Stmt *s);
void note_lane_binding(Compiler *c, const Expr *var, const Expr *value);
void note_lane_declaration(Compiler *c, const Storage *storage);
void note_lane_access(Compiler *c, const Storage *storage, const Instruction *store /* or NULL */);

/* compile_threads.c */
int thread_axis(const Stmt *s); /* -1 unless it is a loop over blockIdx or threadIdx */
void choose_launch(Compiler *c, const Stmt *kernel);
int count_exchanges(const Compiler *c, const Stmt *s); /* 0, 1, or 2 for more */
bool reduces_across(const Stmt *thread_loop);
unsigned reduced_axes(const Compiler *c, const Block *block);
void compile_allreduce(Compiler *c, const Expr *call);

/* compile_stmt.c */
void compile_stmt(Compiler *c, const Stmt *s);
int open_block(Compiler *c, const Block *block); /* gives the label that skips it */
void close_block(Compiler *c, const Block *block, int skip);

#endif
