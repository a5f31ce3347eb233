/* The table of instructions; its rows are in instrs.def. */
#ifndef PASSES_SCHEDULE_INSTR_H
#define PASSES_SCHEDULE_INSTR_H

#include "passes/schedule/value.h"

typedef struct Schedule Schedule;

typedef enum {
#define INSTR(name, ...) I_##name,
#include "passes/schedule/instrs.def"
#undef INSTR
    INSTR_COUNT
} InstrId;

/* `arg` has one value of the right type for each parameter, with defaults filled in and blocks
 * looked up. What the function leaves in `arg` is traced: that is how a decision is recorded. */
#define INSTR(name, ...) Value prim_##name(Schedule *s, Value *arg);
#include "passes/schedule/instrs.def"
#undef INSTR

enum {
    P_LIST =
        1, /* a list, whose items have the parameter's types; or None, if that is the default */
    P_VARIADIC = 2, /* with P_LIST: written as Python's *args */
};

typedef struct {
    const char *name;
    unsigned types; /* ValueKind bits */
    unsigned flags;
    Value fallback; /* the default; its kind is 0 if the parameter is required */
} InstrParam;

enum {
    INSTR_QUERY = 1,    /* never changes the IR */
    INSTR_EXPANDS = 2,  /* traced as the instructions that it runs, not under its own name */
    INSTR_OWN = 4,      /* TVM has no such step; left out of the trace if it changed nothing */
    INSTR_REBUILDS = 8, /* it makes the blocks anew */
};

/* The headings of `list primitives`. */
typedef enum {
    FAMILY_QUERIES,
    FAMILY_SAMPLING,
    FAMILY_LOOPS,
    FAMILY_LOCATION,
    FAMILY_CACHES,
    FAMILY_REDUCTIONS,
    FAMILY_BUFFERS,
    FAMILY_LAYOUT,
    FAMILY_TENSOR_UNITS,
    FAMILY_ANNOTATIONS,
    FAMILY_ARITHMETIC,
    FAMILY_DIRECTIVES,
    FAMILY_UNTRACED, /* the steps of passes/script/, which never reach a schedule */
} InstrFamily;

enum { MAX_PARAMS = 6 };

typedef struct {
    const char *name;
    Value (*run)(Schedule *, Value *);
    InstrFamily family;
    unsigned result; /* ValueKind bits; with V_LIST, a list of the other kind */
    unsigned flags;
    const char *summary;
    const char *refused_when; /* for `help` and the manual; or NULL */
    InstrParam params[MAX_PARAMS];
} Instr;

extern const Instr instrs[INSTR_COUNT];

int instr_param_count(const Instr *instr);
int instr_param_index(const Instr *instr, const char *name); /* -1 if it has none of that name */
const Instr *instr_find(const char *name);                   /* by any dialect's name; or NULL */

static inline InstrId instr_id(const Instr *instr)
{
    return (InstrId)(instr - instrs);
}

#endif
