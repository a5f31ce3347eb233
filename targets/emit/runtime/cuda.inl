template <typename T, int N> struct alignas(sizeof(T) * N) Lanes {
    T lane[N];
};

template <typename Word, typename Bytes> static inline __device__ Word tirsched_word(Bytes bytes)
{
    Word word;
    memcpy(&word, &bytes, sizeof word);
    return word;
}

static inline int tirsched_check(cudaError_t error)
{
    if (error == cudaSuccess)
        return 0;
    cudaGetLastError();
    TIR_REPORT("launch", "%s", cudaGetErrorString(error));
    return error == cudaErrorMemoryAllocation ? 1 : -(int)error;
}

static inline int tirsched_check_alignment(const void *buffer, size_t bytes)
{
    return (uintptr_t)buffer % bytes ? tirsched_check(cudaErrorMisalignedAddress) : 0;
}

/* It is freed when the stream gets to the end of its scope. */
struct Temporary {
    void *memory = nullptr;
    cudaStream_t stream = nullptr;
    ~Temporary()
    {
        if (memory)
            cudaFreeAsync(memory, stream);
    }
};

static inline int tirsched_allocate(cudaStream_t stream, Temporary *temporary, int64_t count,
                                    int size)
{
    temporary->stream = stream;
    if (count > PTRDIFF_MAX / size)
        return 1;
    return tirsched_check(
        cudaMallocAsync(&temporary->memory, (size_t)(count > 0 ? count : 1) * size, stream));
}

static inline int tirsched_fetch(cudaStream_t stream, const void *buffer, int64_t index, void *cell,
                                 size_t size)
{
    TIR_TRY(tirsched_check(cudaMemcpyAsync(cell, (const char *)buffer + index * (int64_t)size, size,
                                           cudaMemcpyDeviceToHost, stream)));
    return tirsched_check(cudaStreamSynchronize(stream));
}

/* Holds a grid to the device's limits, and lets the kernel have more than 48 KiB of shared memory.
 */
static inline int tirsched_admit(Grid grid, const void *kernel)
{
    int device;
    cudaDeviceProp has;
    cudaFuncAttributes needs;
    TIR_TRY(tirsched_check(cudaGetDevice(&device)));
    TIR_TRY(tirsched_check(cudaGetDeviceProperties(&has, device)));
    TIR_TRY(tirsched_check(cudaFuncGetAttributes(&needs, kernel)));
    const Grid most = {{has.maxGridSize[0], has.maxGridSize[1], has.maxGridSize[2]},
                       {has.maxThreadsDim[0], has.maxThreadsDim[1], has.maxThreadsDim[2]},
                       (int64_t)has.sharedMemPerBlockOptin};
    grid.shared_bytes += (int64_t)needs.sharedSizeBytes;
    if (!tirsched_fits(grid, most, needs.maxThreadsPerBlock))
        return -(int)cudaErrorLaunchOutOfResources;
    return tirsched_check(
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             (int)(has.sharedMemPerBlockOptin - needs.sharedSizeBytes)));
}

/* Asking the device is slow, so that is done only after a launch has failed. */
template <typename... Params, typename... Arguments>
static inline int tirsched_launch(cudaStream_t stream, Grid grid, void (*kernel)(Params...),
                                  Arguments... arguments)
{
    if (tirsched_is_empty(grid))
        return 0;
    cudaLaunchConfig_t config = {};
    config.gridDim =
        dim3((unsigned)grid.blocks[0], (unsigned)grid.blocks[1], (unsigned)grid.blocks[2]);
    config.blockDim =
        dim3((unsigned)grid.threads[0], (unsigned)grid.threads[1], (unsigned)grid.threads[2]);
    config.dynamicSmemBytes = (size_t)grid.shared_bytes;
    config.stream = stream;
    int64_t all_bits = grid.shared_bytes;
    for (int i = 0; i < 3; i++)
        all_bits |= grid.blocks[i] | grid.threads[i];
    if (all_bits <= INT32_MAX && cudaLaunchKernelEx(&config, kernel, arguments...) == cudaSuccess)
        return 0;
    cudaGetLastError();
    TIR_TRY(tirsched_admit(grid, (const void *)kernel));
    return tirsched_check(cudaLaunchKernelEx(&config, kernel, arguments...));
}
