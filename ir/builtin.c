/* Expands builtins.def into its table. */
#include "ir/builtin.h"

#include <stdbool.h>
#include <string.h>

const BuiltinInfo builtins[BUILTIN_COUNT] = {
#define BUILTIN(id, ...) [BUILTIN_##id] = {__VA_ARGS__},
#include "ir/builtins.def"
#undef BUILTIN
};

const char *builtin_classic_name(Builtin builtin)
{
    const bool has_moved =
        (builtin >= BUILTIN_SIMDGROUP_FILL && builtin <= BUILTIN_SIMDGROUP_MMA) ||
        builtin == BUILTIN_MMA_FILL || builtin == BUILTIN_MMA_STORE;
    return has_moved ? strchr(builtins[builtin].name, '.') + 1 : builtins[builtin].name;
}
