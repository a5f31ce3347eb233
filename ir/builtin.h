/* The table of built-in functions; its rows are in builtins.def. */
#ifndef IR_BUILTIN_H
#define IR_BUILTIN_H

typedef enum {
    EFFECT_PURE,   /* the value depends on the arguments alone */
    EFFECT_HINT,   /* changes no result, but must stay */
    EFFECT_OPAQUE, /* may read and write whatever it can reach */
} Effect;

typedef enum {
#define BUILTIN(id, ...) BUILTIN_##id,
#include "ir/builtins.def"
#undef BUILTIN
    BUILTIN_COUNT
} Builtin;

typedef struct {
    const char *name;
    Effect effect;
} BuiltinInfo;

extern const BuiltinInfo builtins[BUILTIN_COUNT];

#endif
