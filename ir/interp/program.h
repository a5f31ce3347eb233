/* A function compiled for one set of sizes: a flat list of typed instructions over registers. */
#ifndef IR_INTERP_PROGRAM_H
#define IR_INTERP_PROGRAM_H

#include "ir/interp/number.h"
#include "ir/stmt.h"

/* The cells of all the buffers of one run; each takes 8 bytes, or up to 36 if it is tracked. */
enum { CELL_LIMIT = 1 << 27 };

/* Filling or clearing so many cells counts as one iteration. */
enum { CELLS_PER_ITERATION = 8 };

/* What a cell holds until it is written: a NaN that no arithmetic produces. */
#define UNWRITTEN UINT64_C(0xfff5dead0bad5eed)

/* A sum of multiples of registers, and a constant. A float is one register, or its bits. */
typedef struct {
    int reg;
    int64_t scale;
} Addend;
typedef struct {
    LIST_OF(Addend) addends;
    int64_t constant;
} Operand;
typedef LIST_OF(Operand) Operands;

/* A set of the function's parameters: bit i % 64 stands for parameter i. */
typedef uint64_t ParamSet;

/* Who can see a buffer's cells. */
typedef enum { REACH_GLOBAL, REACH_BLOCK, REACH_THREAD } Reach;

/* blockIdx.x, y and z, and then threadIdx.x, y and z. */
enum { FIRST_THREAD_AXIS = 3, AXIS_COUNT = 6 };

/* A thread's place, with a field for each axis; 0 in a field means "all". `thread` also holds the
 * number of the kernel. */
typedef struct {
    uint64_t block, thread;
} Owner;

typedef struct {
    const Buffer *buffer;
    const Stmt *home; /* the loop in one iteration of which it lives, or NULL */
    int64_t size;     /* of one copy */
    int64_t copies;   /* several in a software pipeline */
    Cell *cells;
    uint64_t *stamps; /* when each cell was written; NULL unless it is tracked */
    Owner *owners;    /* and by whom; NULL for global memory */
    uint32_t *lives;  /* and in which life; NULL unless it has a home */
    Reach reach;
    double roundoff;  /* of the narrowest float type that its contents were computed in */
    ParamSet sources; /* the integer parameters that its contents derive from */
} Storage;

typedef enum {
    FAULT_NONE,
    FAULT_OUT_OF_BOUNDS,
    FAULT_DIVISION,
    FAULT_ASSERTION,
    FAULT_UNDEFINED,
    FAULT_UNWRITTEN,
    FAULT_FOREIGN, /* a read of what another thread, block or kernel holds */
    FAULT_RACE,
    FAULT_LOST,       /* a read of what an earlier iteration left in a temporary */
    FAULT_UNDECLARED, /* a read of a cell of a temporary for which there is no room */
    FAULT_LANES,      /* the lanes of a vector overwrite each other's temporary */
    FAULT_OPAQUE,     /* this and all that follow are limits of the interpreter */
    FAULT_BUDGET,
    FAULT_TOO_LARGE,
} FaultKind;

typedef struct {
    FaultKind kind;
    const char *message;
    const Stmt *where;
    ParamSet sources; /* the integer inputs that may be to blame */
} Fault;

/* A concurrent loop whose iterations must not read what the others wrote. */
typedef struct Watch {
    const Stmt *loop;
    Reach exempt; /* down to here, GPU memory is an iteration's own, or is used in lockstep */
    uint64_t loop_start, iteration_start;
    const struct Watch *outer;
} Watch;

/* An access, or another place at which a run can stop. */
typedef struct {
    Fault fault; /* for an access, without its kind and message */
    const Buffer *buffer;
    Operands indices, extents;
    Storage *storage;
    const Watch *watch; /* the innermost one */
    unsigned reduced;   /* a bit for each axis whose threads all get what is stored */
    int life; /* a register: twice the storage's life, plus 1 if the block declares the cell */
} Site;

typedef enum {
    I_MULADD, /* a + b * imm */
    I_MUL,
    I_FLOORDIV, /* divisors are checked beforehand */
    I_FLOORMOD,
    I_DIV,
    I_MOD,
    I_UDIV,
    I_UMOD,
    I_MIN,
    I_MAX,
    I_SHL,
    I_SHR,
    I_USHR,
    I_AND,
    I_OR,
    I_XOR,
    I_EQ,
    I_NE,
    I_LT,
    I_LE,
    I_WRAP, /* to `dtype` */
    I_POPCOUNT,
    I_CLZ,
    I_MOVE,

    I_FADD,
    I_FSUB,
    I_FMUL,
    I_FDIV,
    I_FADD32, /* these round to float32 themselves */
    I_FSUB32,
    I_FMUL32,
    I_FMULADD32, /* a * b + c, rounded twice */
    I_ROUND32,
    I_ROUND, /* to `format` */
    I_FEQ,
    I_FNE,
    I_FLT,
    I_FLE,
    I_UNARY,
    I_BINARY,
    I_FROM_INT,
    I_FROM_UINT,
    I_TO_INT,
    I_FROM_BITS, /* of `dtype` */
    I_TO_BITS,

    I_LOAD, /* these four: `dst` and the cell at a + b * imm */
    I_STORE,
    I_LOAD_TRACKED,
    I_STORE_TRACKED,
    I_ACCUMULATE32, /* adds to its cell the product of the next two instructions' cells */
    I_FORGET,       /* makes the site's storage unwritten */
    I_CHECK,        /* 0 <= a < b */
    I_CHECK_DIVISOR,
    I_FAULT,

    I_LABEL, /* only while compiling; a `target` then names a label, and afterwards a position */
    I_JUMP,
    I_JUMP_EQ,
    I_JUMP_NE,
    I_JUMP_LE,
    I_LOOP, /* dst = 0, or a jump if a <= 0; pays for `a` iterations */
    I_NEXT, /* a jump if ++dst < a */
    I_FORK, /* one thread for each dst below `a`; the parent goes on at `target` once they end */
    I_YIELD,
    I_END, /* of a thread */
    I_RETURN,

    I_NEW_KERNEL,
    I_END_KERNEL,
    I_SET_AXIS, /* axis `imm` of the thread's place becomes `a`; -1 stands for all */
    I_WATCH_LOOP,
    I_WATCH_ITERATION,
} Opcode;

typedef struct {
    Opcode op;
    int dst, a, b;
    union {
        int64_t imm;
        int c, target;
        DType dtype;
        const FloatFormat *format;
        double (*unary)(double);
        double (*binary)(double, double);
        Watch *watch;
    };
    Cell *cells;
    const Site *site;
} Instruction;
typedef LIST_OF(Instruction) Code;

typedef enum {
    ROUND_ALL,
    ROUND_CASTS, /* arithmetic is in float64 */
    ROUND_NOTHING,
} Rounding;

typedef struct {
    bool reversed; /* concurrent loops run backwards, and are watched for races */
    Rounding rounding;
    bool as_written; /* see VerifyOptions */
    bool is_survey;  /* it will not be run, so its buffers get no cells */
} RunMode;

typedef struct {
    const Storage *storage; /* NULL for a scalar; a function's result comes last, as one cell */
    const char *name;
    DType dtype;
    Ints shape;
    int64_t index_limit; /* the least extent that its values index, or 0 */
    bool is_scatter;     /* its values choose cells to store to */
} ProgramParam;

typedef struct {
    Code code;
    LIST_OF(Cell) registers; /* as they start */
    LIST_OF(ProgramParam) params;
    bool is_concurrent;
    double least_iterations;
    double most_iterations; /* but for loops whose length depends on data */
    int64_t cell_count;
    Fault fault; /* if it cannot be run at all */
} Program;

/* `symbols` has a value for each of func_symbols. The parameters' cells are left to be filled. */
Program *program_compile(Arena *arena, const Func *func, const Cell *symbols, RunMode mode);

#endif
