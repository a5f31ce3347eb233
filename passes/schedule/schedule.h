/* The schedule of one function: its current IR, the handles into it, and the trace so far.
 *
 * A refusal jumps to the nearest sch_try, which puts everything back. The arena owns all memory, so
 * nothing leaks; never hold a FILE, a malloc block or a library object across a step. */
#ifndef PASSES_SCHEDULE_SCHEDULE_H
#define PASSES_SCHEDULE_SCHEDULE_H

#include "ir/print/print.h"
#include "ir/subst.h"
#include "passes/schedule/instr.h"
#include "passes/validate/validate.h"
#include "targets/limits.h"

#include <setjmp.h>

/* One line of the trace. */
typedef struct {
    const Instr *instr;
    const Value *args; /* one for each parameter */
    Value result;
} Step;
typedef LIST_OF(Step) Steps;

/* A refusal or a warning, not yet rendered: most refusals inside rules are never shown. */
typedef struct {
    DiagKind kind;
    const char *code;
    const char *message;
    const Instr *instr; /* NULL outside an instruction */
    Span span;
    const Func *func; /* the version that holds the culprits */
    Stmts culprits;
} StepDiag;

/* A version of the function that the validator has yet to see, and the step that made it. */
typedef struct {
    FuncVersion version;
    const Instr *instr;
    Span span;
    const char *use; /* as in Schedule */
} Revision;

/* All that a refusal puts back. */
typedef struct {
    const Func *func;
    Steps trace;
    int traced_values;
    LIST_OF(StepDiag) warnings;
    const Func *validated; /* the version before the revisions */
    LIST_OF(Revision) revisions;
    Claims claims;
    Strings intrinsics;     /* those that steps have used */
    int doubts;             /* the number of trials that ended without a proof */
    bool is_step_trusted;   /* the running step was asked to change the result */
    bool has_own_step;      /* one that TVM lacks */
    bool is_restaged;       /* a step made all its blocks, which may update parameters in place */
    bool has_guarded_parts; /* an rfactor made partial results that a guard may leave unset */
    uint64_t random;        /* the state of the generator that sampling draws from */
    const struct Guide *guide; /* that steers sampling while a tuner is at work; or NULL */
} ScheduleState;

/* What is asked of each step as it is taken. A level includes those before it. */
typedef enum {
    SCRUTINY_NONE,
    SCRUTINY_HARMLESS,        /* it is refused if it changes the result */
    SCRUTINY_PROVED_INLINING, /* rules inline only what is proved */
    SCRUTINY_PROVED,          /* it is refused without a proof */
} Scrutiny;

struct Schedule {
    /* While an instruction runs, this is scratch memory: only the state, a refusal, the
     * instruction's arguments and result, expressions and buffers outlive it. Anything else that
     * must, such as a cache, belongs in `lasting`. */
    Arena *arena;
    Arena *lasting;
    ScheduleState state;
    StepDiag refusal;      /* why the last sch_try failed */
    const char *broken_ir; /* the first finding of verifier.h, which no undo takes back; or NULL */

    /* Set by whoever drives the schedule. */
    Span span;       /* of the user's step that is running */
    const char *use; /* the use of a recipe's definition that this step is part of, or NULL */
    Scrutiny scrutiny;
    const struct Target *target;         /* or NULL */
    const struct Intrinsics *intrinsics; /* the user's own, or NULL */
    bool keep_signature;                 /* refuse any change to a parameter */
    bool prepacks;                       /* rules may take layout_free_buffers to be constant */
    bool fast_math;                      /* and may take allow_regrouping and skip_zeros */
    /* Called after each traced instruction that changed the IR; a refusal may yet undo it. */
    void (*on_change)(Schedule *s, const Step *step, const Func *before);
    void *observer;

    /* Private. */
    jmp_buf *on_refusal;
    const Instr *running;
    int hidden; /* the number of running instructions whose own steps are not traced */
    ArenaMark step_start;
    int warnings_before_step;
    struct NodeTable *nodes;
    struct Facts *facts;
};

/* No step may grow a function past these. */
enum { MAX_SCHEDULED_NODES = 20000000, MAX_SCHEDULED_DEPTH = 400 };

Schedule *sch_new(Arena *arena, const Func *func);

/* One that goes on from the same state, in the same arena; sch_restore brings its state back. */
Schedule *sch_fork(const Schedule *s);

/* The argument in its parameter's type, or the default for one of the kind 0. Rejects any other. */
Value sch_checked_arg(Schedule *s, const InstrParam *param, Value value);

/* Checks the arguments against the row, runs the instruction and traces it. Arguments left out, or
 * of kind 0, take their defaults; a block's name stands for its handle. Lists may be on the stack.
 */
Value sch_do(Schedule *s, InstrId id, Values args);
#define DO(s, name, ...) sch_do(s, I_##name, VALUES(__VA_ARGS__))

/* Runs `body`. If it refuses, restores the state, leaves the reason in s->refusal, and is false. */
bool sch_try(Schedule *s, void (*body)(Schedule *, void *), void *context);
bool sch_try_do(Schedule *s, InstrId id, Values args, Value *result); /* `result` may be NULL */
#define TRY(s, name, ...) sch_try_do(s, I_##name, VALUES(__VA_ARGS__), NULL)

/* Runs an instruction only to see whether it would be accepted. */
bool would_accept(Schedule *s, InstrId id, Values args);
#define WOULD(s, name, ...) would_accept(s, I_##name, VALUES(__VA_ARGS__))

/* Goes back to a copy of s->state taken earlier. One that must outlive the failure of a sch_try
 * around it is taken by sch_checkpoint. */
void sch_restore(Schedule *s, ScheduleState state);
ScheduleState sch_checkpoint(const Schedule *s);

/* In these messages {0}, {1} name the culprits (`block "C"`, `loop i`), which are underlined. */
#define NODES(...) STMTS(__VA_ARGS__)
#define NO_NODES ((Stmts){0})
_Noreturn void refuse(Schedule *s, Stmts culprits, const char *format, ...) PRINTF_LIKE(3, 4);
/* The step would change the result, though TVM may accept it. */
_Noreturn void refuse_unsafe(Schedule *s, Stmts culprits, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* The step is not well-formed, whatever the IR: exit 2, and `optional` does not excuse it. */
_Noreturn void reject(Schedule *s, const char *code, const char *format, ...) PRINTF_LIKE(3, 4);
_Noreturn void sch_rethrow(Schedule *s); /* passes s->refusal on to the next sch_try */
void sch_warn(Schedule *s, const char *code, Stmts culprits, const char *format, ...)
    PRINTF_LIKE(4, 5);

const char *step_diag_text(Arena *arena, const StepDiag *diag); /* with its culprits named */
void sch_report(Schedule *s, const StepDiag *diag, Dialect dialect, Diags *diags);

/* validation.c. Steps only rewrite; the validator judges them all at once, afterwards. */

/* Warns of what is not proved, and refuses the first step that is shown to change the result. */
void sch_validate(Schedule *s, bool is_final);
Misfits sch_exceeded_limits(Schedule *s); /* of its target; not while a step runs */

/* Trials, for whoever catches a refusal: these give no warning, and sch_validate sees the steps
 * again. */
void sch_require_harmless_since(Schedule *s, const ScheduleState *before);
bool sch_is_proved_since(Schedule *s, const ScheduleState *before);
typedef enum { STEPS_PROVED, STEPS_WARNED, STEPS_IN_DOUBT } Standing;
/* A trial that also stands for sch_validate, if it ends in a proof and no earlier step is waiting.
 */
Standing sch_accept_if_proved(Schedule *s, const ScheduleState *before);
/* Tells the validator what has taken the place of a variable or a buffer. */
void sch_claim(Schedule *s, const void *old, const void *new);
void sch_claim_all(Schedule *s, const Subst *values);

/* Handles. The two special ids are what sample_compute_location can answer instead of a loop. */
#define LOOP_ID_ROOT UINT32_MAX
#define LOOP_ID_INLINE (UINT32_MAX - 1)
Value sch_handle(const Stmt *loop_or_block); /* untraced: for results, and for hidden steps */
Value sch_handles(Schedule *s, Stmts list);
bool sch_is_alive(Schedule *s, Value handle);
const Stmt *sch_stmt(Schedule *s, Value handle); /* refuses a dead one, naming the step at fault */
Stmts sch_stmts(Schedule *s, Value list);

/* The tree. Loops and blocks are found by id, so an older version of a node will do as an argument.
 */
const Stmt *sch_root(Schedule *s); /* the root block; refuses a function that has none */
const Stmt *sch_current(Schedule *s, const Stmt *node); /* its present version, or NULL */
const Stmt *sch_parent(Schedule *s, const Stmt *node);  /* the loop or block around it, or NULL */
Stmts sch_blocks_named(Schedule *s, const char *name);  /* in source order */

/* Puts any statement in the place of a loop or a block. Handles follow the ids. */
void sch_replace(Schedule *s, const Stmt *old, const Stmt *replacement);
void sch_set_func(Schedule *s, const Func *func);

#endif
