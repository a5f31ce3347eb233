/* The families of GPU for which the rules' tables have rows. */
#ifndef PASSES_RULES_GPU_FAMILY_H
#define PASSES_RULES_GPU_FAMILY_H

#include "passes/rules/stages.h"

enum {
    GPU_CUDA = 1 << 0,
    GPU_ROCM = 1 << 1,
    GPU_METAL = 1 << 2,
    GPU_VULKAN = 1 << 3,
    GPU_ANDROID = 1 << 4, /* OpenCL with an Android host */
    GPU_ADRENO = 1 << 5,  /* OpenCL with an attribute that names the device */
    GPU_MALI = 1 << 6,
    GPU_OTHER_OPENCL = 1 << 7,
    GPU_OTHER = 1 << 8,
    GPU_PHONE = GPU_ANDROID | GPU_ADRENO,
    GPU_OPENCL = GPU_PHONE | GPU_MALI | GPU_OTHER_OPENCL,
    GPU_ANY = (1 << 9) - 1,
};

unsigned gpu_family(const Target *target);

/* The first row for the target, or NULL. A row starts with its families, as an unsigned. */
const void *gpu_row(const Target *target, const void *rows, size_t row_size, int count);
#define GPU_ROW(s, table) gpu_row((s)->target, table, sizeof *(table), COUNT_OF(table))

/* The target's limit, or what every GPU has. */
int64_t gpu_max_threads(const Target *target);

#endif
