/* Expands builtins.def into its table. */
#include "ir/builtin.h"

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

const LegacyCall *legacy_call_named(const char *name, bool is_classic)
{
    static const LegacyCall calls[] = {
        {BUILTIN_DEVICE, "ptx_legacy.ldmatrix", "ptx_ldmatrix", 7, 3},
        {BUILTIN_DEVICE, "ptx_legacy.mma", "ptx_mma", 13, 10},
        {BUILTIN_MMA_FILL_LEGACY, "cuda.mma_fill_legacy", "mma_fill", 3, 1},
        {BUILTIN_MMA_STORE_LEGACY, "cuda.mma_store_legacy", "mma_store", 6, 3},
    };
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        if (strcmp(name, is_classic ? calls[i].classic : calls[i].name) == 0)
            return &calls[i];
    return NULL;
}
