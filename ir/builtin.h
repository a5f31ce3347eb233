/* The table of built-in functions; its rows are in builtins.def. */
#ifndef IR_BUILTIN_H
#define IR_BUILTIN_H

#include <stdbool.h>

typedef enum {
    EFFECT_PURE,   /* the value depends on the arguments alone */
    EFFECT_HINT,   /* changes no result, but must stay */
    EFFECT_OPAQUE, /* may read and write whatever it can reach */
} Effect;

/* Where the type of a call comes from. */
typedef enum {
    RESULT_VOID,
    RESULT_BOOL,
    RESULT_INT32,
    RESULT_UINT32,
    RESULT_HANDLE,
    RESULT_OF_FIRST, /* that of the first argument */
    RESULT_OF_SECOND,
    RESULT_NAMED_FIRST, /* written before the arguments: T.reinterpret("int32", x) */
    RESULT_NAMED_LAST,  /* written after them. In both, a handle is written T.handle().ty */
} ResultRule;

typedef enum {
#define BUILTIN(id, ...) BUILTIN_##id,
#include "ir/builtins.def"
#undef BUILTIN
    BUILTIN_COUNT
} Builtin;

enum { ANY_ARITY = -1 };

typedef struct {
    const char *name; /* what follows "T." */
    Effect effect;
    ResultRule result;
    int arity; /* not counting a named type */
} BuiltinInfo;

extern const BuiltinInfo builtins[BUILTIN_COUNT];

/* The classic dialect has no namespaces: T.simdgroup_load for T.metal.simdgroup_load. */
const char *builtin_classic_name(Builtin builtin);

/* A warp's instruction that the classic dialect writes under another name, and with the type of one
 * of its pointers ahead of the arguments. */
typedef struct {
    Builtin builtin;
    const char *name, *classic;
    int arity, pointer;
} LegacyCall;

const LegacyCall *legacy_call_named(const char *name, bool is_classic); /* or NULL */

#endif
