/* Maps a target to its family, and a family to its row of a rule's table. */
#include "passes/rules/gpu/family.h"

enum { THREADS_OF_ANY_GPU = 256 };

static bool mentions(const Target *target, const char *word)
{
    EACH (i, target->attrs) {
        const char *text = attr_as_string(target->attrs.items[i].value);
        if (text && strstr(text, word))
            return true;
    }
    return false;
}

unsigned gpu_family(const Target *target)
{
    switch (target->kind) {
    case TARGET_CUDA:
        return GPU_CUDA;
    case TARGET_ROCM:
        return GPU_ROCM;
    case TARGET_METAL:
        return GPU_METAL;
    case TARGET_VULKAN:
        return GPU_VULKAN;
    case TARGET_OPENCL:
        if (target->host && mentions(target->host, "android"))
            return GPU_ANDROID;
        if (mentions(target, "adreno"))
            return GPU_ADRENO;
        return mentions(target, "mali") ? GPU_MALI : GPU_OTHER_OPENCL;
    case TARGET_WEBGPU:
    case TARGET_LLVM:
    case TARGET_C:
    case TARGET_HEXAGON:
        break;
    }
    return GPU_OTHER;
}

const void *gpu_row(const Target *target, const void *rows, size_t row_size, int count)
{
    const unsigned family = gpu_family(target);
    for (const char *row = rows; count-- > 0; row += row_size)
        if (*(const unsigned *)(const void *)row & family)
            return row;
    return NULL;
}

int64_t gpu_max_threads(const Target *target)
{
    const int64_t limit = target_max_threads(target);
    return limit ? limit : THREADS_OF_ANY_GPU;
}
