/* The first device that CUDA shows; see cpu.inl. */
static cudaStream_t tirsched_stream;
static cudaEvent_t tirsched_start, tirsched_stop;

#define TIR_CUDA(call) TIR_TRY(tirsched_check(call))

/* The pool keeps what is freed, so that a temporary costs what it would in a program that runs on.
 */
static int tirsched_open(void **queue)
{
    cudaDeviceProp device;
    const cudaError_t error = cudaGetDeviceProperties(&device, 0);
    if (error != cudaSuccess) {
        TIR_REPORT("no-device", "CUDA finds no device, or no driver for it: %s",
                   cudaGetErrorString(error));
        return -(int)error;
    }
    TIR_CUDA(cudaStreamCreate(&tirsched_stream));
    TIR_CUDA(cudaEventCreate(&tirsched_start));
    TIR_CUDA(cudaEventCreate(&tirsched_stop));
    if (device.memoryPoolsSupported) {
        cudaMemPool_t pool;
        uint64_t all = UINT64_MAX;
        TIR_CUDA(cudaDeviceGetDefaultMemPool(&pool, 0));
        TIR_CUDA(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &all));
    }
    *queue = tirsched_stream;
    TIR_REPORT("device", "%s", device.name);
    return 0;
}

static int tirsched_upload(void **memory, void *data, size_t size)
{
    TIR_CUDA(cudaFree(*memory));
    *memory = NULL;
    TIR_CUDA(cudaMalloc(memory, size + !size));
    TIR_CUDA(cudaMemcpyAsync(*memory, data, size, cudaMemcpyHostToDevice, tirsched_stream));
    return tirsched_check(cudaStreamSynchronize(tirsched_stream));
}

static int tirsched_download(void *memory, void *data, size_t size)
{
    return tirsched_fetch(tirsched_stream, memory, 0, data, size);
}

static int tirsched_start_clock(void)
{
    return tirsched_check(cudaEventRecord(tirsched_start, tirsched_stream));
}

static int tirsched_stop_clock(int64_t *nanoseconds)
{
    float milliseconds;
    TIR_CUDA(cudaEventRecord(tirsched_stop, tirsched_stream));
    TIR_CUDA(cudaEventSynchronize(tirsched_stop));
    TIR_CUDA(cudaEventElapsedTime(&milliseconds, tirsched_start, tirsched_stop));
    *nanoseconds = (int64_t)(milliseconds * 1e6);
    return 0;
}
