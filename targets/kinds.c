/* The kinds of target, and the attributes that each takes. Names and defaults are TVM's, so that
 * its JSON reads as it is. */
#include "targets/kinds.h"

#include "targets/words.h"

const KindInfo target_kinds[KIND_COUNT] = {
    {TARGET_CUDA, "cuda", "NVIDIA GPUs",
     "-keys=cuda,gpu -arch=sm_50 -max_num_threads=1024 -thread_warp_size=32", 49152},
    {TARGET_ROCM, "rocm", "AMD GPUs",
     "-keys=rocm,gpu -mcpu=gfx900 -mtriple=amdgcn-amd-amdhsa-hcc -max_num_threads=256 "
     "-max_threads_per_block=256 -max_shared_memory_per_block=65536 -thread_warp_size=64",
     65536},
    {TARGET_METAL, "metal", "Apple GPUs",
     "-keys=metal,gpu -max_num_threads=256 -max_threads_per_block=256 "
     "-max_shared_memory_per_block=32768 -thread_warp_size=16 -max_function_args=31",
     32768},
    {TARGET_VULKAN, "vulkan", "GPUs through Vulkan",
     "-keys=vulkan,gpu -max_num_threads=256 -max_threads_per_block=256 -thread_warp_size=1 "
     "-supports_float32 -supports_int32",
     16384},
    {TARGET_OPENCL, "opencl", "GPUs through OpenCL",
     "-keys=opencl,gpu -max_num_threads=256 -max_threads_per_block=256 "
     "-max_shared_memory_per_block=16384 -thread_warp_size=1 -max_function_args=128 "
     "-texture_spatial_limit=16384 -texture_depth_limit=2048 -image_base_address_alignment=64",
     16384},
    {TARGET_WEBGPU, "webgpu", "GPUs through WebGPU",
     "-keys=webgpu,gpu -max_num_threads=256 -max_shared_memory_per_block=32768 "
     "-thread_warp_size=1 -supports_subgroups=false",
     16384},
    {TARGET_LLVM, "llvm", "CPUs through LLVM", "-keys=cpu", 0},
    {TARGET_C, "c", "CPUs through C source", "-keys=cpu", 0},
    {TARGET_HEXAGON, "hexagon", "Qualcomm Hexagon DSPs", "-keys=hexagon,cpu", 0},
};

enum {
    GPUS = TARGET_CUDA | TARGET_ROCM | TARGET_METAL | TARGET_VULKAN | TARGET_OPENCL | TARGET_WEBGPU,
    ALL = GPUS | TARGET_LLVM | TARGET_C | TARGET_HEXAGON,
    THROUGH_LLVM = TARGET_LLVM | TARGET_ROCM | TARGET_HEXAGON,
};

static const struct {
    unsigned kinds;
    AttributeType type;
    const char *names;
} attributes[] = {
    {ALL, TAKES_STRINGS, "keys libs"},
    {ALL, TAKES_STRING, "device model"},
    {ALL, TAKES_INT, "target_device_type"},
    {GPUS, TAKES_INT, "max_num_threads max_shared_memory_per_block thread_warp_size"},
    {GPUS & ~TARGET_WEBGPU, TAKES_INT, "max_threads_per_block"},
    {THROUGH_LLVM | TARGET_CUDA | TARGET_C, TAKES_STRING, "mcpu"},
    {THROUGH_LLVM, TAKES_STRING, "mtriple"},
    {THROUGH_LLVM | TARGET_VULKAN, TAKES_STRINGS, "mattr"},
    {TARGET_LLVM | TARGET_HEXAGON, TAKES_INT, "num-cores"},
    {TARGET_METAL | TARGET_OPENCL, TAKES_INT, "max_function_args"},
    {TARGET_CUDA, TAKES_STRING, "arch"},
    {TARGET_CUDA, TAKES_INT, "registers_per_block l2_cache_size_bytes"},
    {TARGET_VULKAN, TAKES_BOOL,
     "supports_float16 supports_float32 supports_float64 supports_int8 supports_int16 "
     "supports_int32 supports_int64 supports_8bit_buffer supports_16bit_buffer "
     "supports_storage_buffer_storage_class supports_push_descriptor "
     "supports_dedicated_allocation supports_integer_dot_product supports_cooperative_matrix"},
    {TARGET_VULKAN, TAKES_INT,
     "supported_subgroup_operations max_block_size_x max_block_size_y max_block_size_z "
     "max_push_constants_size max_uniform_buffer_range max_storage_buffer_range "
     "max_per_stage_descriptor_storage_buffer driver_version vulkan_api_version "
     "max_spirv_version"},
    {TARGET_VULKAN, TAKES_STRING, "device_type device_name driver_name"},
    {TARGET_OPENCL, TAKES_INT,
     "texture_spatial_limit texture_depth_limit image_base_address_alignment"},
    {TARGET_WEBGPU, TAKES_BOOL, "supports_subgroups"},
    {TARGET_LLVM, TAKES_STRING, "mfloat-abi mabi jit"},
    {TARGET_LLVM, TAKES_INT, "opt-level vector-width"},
    {TARGET_LLVM, TAKES_STRINGS, "cl-opt"},
    {TARGET_LLVM, TAKES_BOOL,
     "fast-math fast-math-nnan fast-math-ninf fast-math-nsz fast-math-arcp fast-math-contract "
     "fast-math-reassoc"},
    {TARGET_C, TAKES_STRING, "march"},
    {TARGET_C, TAKES_INT, "workspace-byte-alignment constants-byte-alignment"},
    {TARGET_HEXAGON, TAKES_STRINGS, "llvm-options"},
    {TARGET_HEXAGON, TAKES_INT, "vtcm-capacity"},
};

const KindInfo *kind_named(const char *name)
{
    for (int i = 0; i < KIND_COUNT; i++)
        if (same_text(target_kinds[i].name, name))
            return &target_kinds[i];
    return NULL;
}

bool kind_attribute_type(TargetKind kind, const char *name, AttributeType *type)
{
    for (int i = 0; i < COUNT_OF(attributes); i++) {
        if (attributes[i].kinds & kind && words_include(attributes[i].names, name)) {
            *type = attributes[i].type;
            return true;
        }
    }
    return false;
}

Strings kind_attribute_names(Arena *arena, TargetKind kind)
{
    Strings names = {0};
    for (int i = 0; i < COUNT_OF(attributes); i++) {
        if (attributes[i].kinds & kind) {
            const Strings row = words_split(arena, attributes[i].names, " ");
            PUSH_ALL(arena, names, row);
        }
    }
    return names;
}
