/* The one place that knows how thread axes and storage scopes are spelt. */
#include "ir/device.h"

static const char *const axis_spellings[UNKNOWN_THREAD] = {
    [BLOCK_X] = "blockIdx.x",        [BLOCK_Y] = "blockIdx.y",
    [BLOCK_Z] = "blockIdx.z",        [THREAD_X] = "threadIdx.x",
    [THREAD_Y] = "threadIdx.y",      [THREAD_Z] = "threadIdx.z",
    [VTHREAD_X] = "vthread.x",       [VTHREAD_Y] = "vthread.y",
    [VTHREAD_Z] = "vthread.z",       [VTHREAD] = "vthread",
    [CTHREAD] = "cthread",           [CLUSTER_X] = "clusterCtaIdx.x",
    [CLUSTER_Y] = "clusterCtaIdx.y", [CLUSTER_Z] = "clusterCtaIdx.z",
};

static const char *const scope_spellings[UNKNOWN_SCOPE] = {
    [SCOPE_GLOBAL] = "global",
    [SCOPE_SHARED] = "shared",
    [SCOPE_WARP] = "warp",
    [SCOPE_LOCAL] = "local",
    [SCOPE_WMMA_A] = "wmma.matrix_a",
    [SCOPE_WMMA_B] = "wmma.matrix_b",
    [SCOPE_WMMA_ACCUMULATOR] = "wmma.accumulator",
    [SCOPE_TEXTURE] = "texture",
    [SCOPE_AMX] = "amx.tmm",
    [SCOPE_MMA_A] = "m16n8k8.matrixA",
    [SCOPE_MMA_B] = "m16n8k8.matrixB",
    [SCOPE_MMA_ACCUMULATOR] = "m16n8k8.matrixC",
    [SCOPE_SIMDGROUP] = "metal.simdgroup",
    [SCOPE_COOPERATIVE_TENSOR] = "metal.cooperative_tensor",
    [SCOPE_SHARED_DYNAMIC] = "shared.dyn",
    [SCOPE_VTCM] = "global.vtcm",
    [SCOPE_GLOBAL_TEXTURE] = "global.texture",
};

ThreadAxis thread_axis_parse(const char *name)
{
    ThreadAxis axis = BLOCK_X;
    while (axis < UNKNOWN_THREAD && !same_text(name, axis_spellings[axis]))
        axis++;
    return axis == UNKNOWN_THREAD && starts_with(name, axis_spellings[VTHREAD]) ? VTHREAD : axis;
}

const char *thread_axis_name(ThreadAxis axis)
{
    return axis_spellings[axis];
}

Strings thread_axis_names(Arena *arena)
{
    Strings names = {0};
    for (ThreadAxis axis = BLOCK_X; axis < UNKNOWN_THREAD; axis++)
        PUSH(arena, names, axis_spellings[axis]);
    return names;
}

/* From the last row up, so that "shared.dyn" is found before "shared". */
StorageScope scope_parse(const char *name)
{
    for (int kind = UNKNOWN_SCOPE - 1; kind >= 0; kind--)
        if (*name == *scope_spellings[kind] && starts_with(name, scope_spellings[kind]))
            return (StorageScope){(ScopeKind)kind, name};
    return (StorageScope){*name ? UNKNOWN_SCOPE : SCOPE_GLOBAL, name};
}

const char *scope_kind_name(ScopeKind kind)
{
    return scope_spellings[kind];
}

Strings scope_names(Arena *arena)
{
    Strings names = {0};
    for (ScopeKind kind = SCOPE_GLOBAL; kind < SCOPE_SHARED_DYNAMIC; kind++)
        PUSH(arena, names, scope_spellings[kind]);
    return names;
}
