#include "ir/builtin.h"

const BuiltinInfo builtins[BUILTIN_COUNT] = {
#define BUILTIN(id, ...) [BUILTIN_##id] = {__VA_ARGS__},
#include "ir/builtins.def"
#undef BUILTIN
};
