/* As much of CUDA as emitted code uses, on the CPU, written from the CUDA C++ Programming Guide.
 *
 * Blocks run one after another, and a block's threads are coroutines. Each runs until it must wait,
 * first to last in even blocks and last to first in odd ones, so a missing barrier changes results.
 * A barrier or a warp's instruction that not all of its threads reach ends the program. The limits
 * are those of an A100. */
#pragma once
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define __global__
#define __device__
#define __host__
#define __launch_bounds__(threads)
#define __shared__ thread_local /* which may be `extern` or not */

struct dim3 {
    unsigned x, y, z;
    dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z)
    {
    }
};
inline dim3 threadIdx, blockIdx;

#include "coroutines.h"

enum { MOST_SHARED = 163 << 10, SHARED_UNASKED = 48 << 10 };
alignas(128) inline thread_local char tirsched_shared[MOST_SHARED];

#define __syncthreads() emulator::wait_for(emulator::BLOCK, __COUNTER__)

template <typename T> T __shfl_sync(unsigned mask, T value, int lane, int width = 32)
{
    const int own = emulator::lane();
    return emulator::exchange(mask, value, own / width * width + lane % width);
}
template <typename T> T __shfl_xor_sync(unsigned mask, T value, int flip, int width = 32)
{
    const int own = emulator::lane();
    return emulator::exchange(mask, value, (own ^ flip) / width > own / width ? own : own ^ flip);
}

inline float rsqrtf(float x)
{
    return 1 / sqrtf(x);
}
inline double rsqrt(double x)
{
    return 1 / sqrt(x);
}
inline int __popcll(unsigned long long x)
{
    return __builtin_popcountll(x);
}
inline int __clzll(long long x)
{
    return x ? __builtin_clzll(x) : 64;
}

template <typename Byte, typename Word> Word emulated_dot(Word a, Word b, Word sum)
{
    for (int shift = 0; shift < 32; shift += 8)
        sum += (Byte)(a >> shift) * (Byte)(b >> shift);
    return sum;
}
inline int __dp4a(int a, int b, int sum)
{
    return emulated_dot<int8_t>(a, b, sum);
}
inline unsigned __dp4a(unsigned a, unsigned b, unsigned sum)
{
    return emulated_dot<uint8_t>(a, b, sum);
}

template <typename T> T atomicAdd(T *cell, T term)
{
    const T old = *cell;
    *cell = old + term;
    return old;
}
template <typename T, typename U> T atomicCAS(T *cell, T expected, U value)
{
    T old;
    memcpy(&old, cell, sizeof old);
    if (old == expected)
        memcpy(cell, &value, sizeof old);
    return old;
}

enum cudaError_t {
    cudaSuccess,
    cudaErrorInvalidValue = 1,
    cudaErrorMemoryAllocation = 2,
    cudaErrorLaunchOutOfResources = 701,
    cudaErrorMisalignedAddress = 716,
};
enum { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost };
enum { cudaFuncAttributeMaxDynamicSharedMemorySize };
typedef struct Stream *cudaStream_t;
typedef double *cudaEvent_t;

struct cudaDeviceProp {
    char name[16] = "CUDA emulator";
    int maxGridSize[3] = {INT32_MAX, 65535, 65535}, maxThreadsDim[3] = {1024, 1024, 64};
    size_t sharedMemPerBlockOptin = MOST_SHARED;
    int memoryPoolsSupported = 0;
};
struct cudaFuncAttributes {
    size_t sharedSizeBytes = 0;
    int maxThreadsPerBlock = emulator::MOST_THREADS;
};
struct cudaLaunchConfig_t {
    dim3 gridDim, blockDim;
    size_t dynamicSmemBytes;
    cudaStream_t stream;
};
typedef void *cudaMemPool_t;
enum { cudaMemPoolAttrReleaseThreshold };

#define DOES_NOTHING(name)                                                                         \
    inline cudaError_t name(...)                                                                   \
    {                                                                                              \
        return cudaSuccess;                                                                        \
    }
DOES_NOTHING(cudaGetLastError)
DOES_NOTHING(cudaGetDevice)
DOES_NOTHING(cudaGetDeviceProperties)
DOES_NOTHING(cudaFuncGetAttributes)
DOES_NOTHING(cudaStreamCreate)
DOES_NOTHING(cudaStreamSynchronize)
DOES_NOTHING(cudaEventSynchronize)
DOES_NOTHING(cudaDeviceGetDefaultMemPool)
DOES_NOTHING(cudaMemPoolSetAttribute)

inline const char *cudaGetErrorString(cudaError_t error)
{
    return error == cudaErrorMisalignedAddress ? "misaligned address" : "invalid argument";
}

/* New memory holds NaNs. */
inline cudaError_t cudaMalloc(void **memory, size_t size)
{
    if (posix_memalign(memory, 256, size))
        return cudaErrorMemoryAllocation;
    memset(*memory, 0xff, size);
    return cudaSuccess;
}
inline cudaError_t cudaMallocAsync(void **memory, size_t size, cudaStream_t)
{
    return cudaMalloc(memory, size);
}
inline cudaError_t cudaFree(void *memory)
{
    return free(memory), cudaSuccess;
}
inline cudaError_t cudaFreeAsync(void *memory, cudaStream_t)
{
    return cudaFree(memory);
}
inline cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, int, cudaStream_t)
{
    return memcpy(to, from, size), cudaSuccess;
}

inline cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    return *event = new double, cudaSuccess;
}
inline cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t)
{
    return *event = 1e3 * (double)clock() / CLOCKS_PER_SEC, cudaSuccess;
}
inline cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t stop)
{
    return *milliseconds = (float)(*stop - *start), cudaSuccess;
}

inline const void *kernel_with_more_shared;
inline cudaError_t cudaFuncSetAttribute(const void *kernel, int, int)
{
    return kernel_with_more_shared = kernel, cudaSuccess;
}

template <typename... Params, typename... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config, void (*kernel)(Params...),
                               Arguments... arguments)
{
    const dim3 grid = config->gridDim, block = config->blockDim;
    const size_t most_shared =
        (const void *)kernel == kernel_with_more_shared ? MOST_SHARED : SHARED_UNASKED;
    if ((double)block.x * block.y * block.z > emulator::MOST_THREADS || block.z > 64 ||
        grid.y > 65535 || grid.z > 65535 || config->dynamicSmemBytes > most_shared)
        return cudaErrorInvalidValue;
    auto call = [&] { kernel(arguments...); };
    bool is_odd = false;
    for (blockIdx.z = 0; blockIdx.z < grid.z; blockIdx.z++)
        for (blockIdx.y = 0; blockIdx.y < grid.y; blockIdx.y++)
            for (blockIdx.x = 0; blockIdx.x < grid.x; blockIdx.x++, is_odd = !is_odd) {
                memset(tirsched_shared, 0xff, config->dynamicSmemBytes);
                emulator::run_block(
                    block, is_odd, [](void *own) { (*(decltype(call) *)own)(); }, &call);
            }
    return cudaSuccess;
}
