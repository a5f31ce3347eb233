/* The options for clBuildProgram, and where clEnqueueNDRangeKernel leaves each kernel's event. */
#ifndef TIR_BUILD_OPTIONS
#define TIR_BUILD_OPTIONS "-w"
#endif
#ifndef TIR_EVENT
#define TIR_EVENT NULL
#endif

/* A function's kernels are built at its first call for each context and device, and then kept. */
typedef struct Built {
    cl_context context;
    cl_device_id device;
    cl_program program;
    struct Built *next;
} Built;

typedef struct {
    const char *source;
    Built *built;
} Program;

typedef struct {
    const void *value;
    size_t size;
} Argument;
#define TIR_ARGUMENT(name) ((Argument){&(name), sizeof(name)})

static inline int tirsched_check(cl_int error, const char *function)
{
    (void)function;
    if (error)
        TIR_REPORT("launch", "%s gives the error %d", function, (int)error);
    return error == CL_MEM_OBJECT_ALLOCATION_FAILURE || error == CL_OUT_OF_HOST_MEMORY ||
                   error == CL_INVALID_BUFFER_SIZE
               ? 1
               : error;
}
#define TIR_CALL(function, ...) TIR_TRY(tirsched_check(function(__VA_ARGS__), #function))
#define TIR_ASK(function, variable, ...)                                                           \
    TIR_CALL(function, __VA_ARGS__, sizeof(variable), &(variable), NULL)

/* The memory lasts until the kernels that use it have run. */
static inline void tirsched_release(cl_mem *memory)
{
    if (*memory)
        clReleaseMemObject(*memory);
}
#define FREED __attribute__((cleanup(tirsched_release)))

static inline int tirsched_allocate(cl_command_queue queue, cl_mem *memory, int64_t count, int size)
{
    cl_context context;
    cl_int error;
    TIR_ASK(clGetCommandQueueInfo, context, queue, CL_QUEUE_CONTEXT);
    if (count > PTRDIFF_MAX / size)
        return 1;
    *memory = clCreateBuffer(context, CL_MEM_READ_WRITE,
                             (size_t)(count > 0 ? count : 1) * (size_t)size, NULL, &error);
    return tirsched_check(error, "clCreateBuffer");
}

static inline int tirsched_fetch(cl_command_queue queue, cl_mem buffer, int64_t index, void *cell,
                                 size_t size)
{
    TIR_CALL(clEnqueueReadBuffer, queue, buffer, CL_TRUE, (size_t)index * size, size, cell, 0, NULL,
             NULL);
    return 0;
}

static inline int tirsched_compile(Built *built, const char *source)
{
    cl_int error;
    built->program = clCreateProgramWithSource(built->context, 1, &source, NULL, &error);
    TIR_TRY(tirsched_check(error, "clCreateProgramWithSource"));
    error = clBuildProgram(built->program, 1, &built->device, TIR_BUILD_OPTIONS, NULL, NULL);
    if (!error)
        return 0;
    size_t size = 0;
    clGetProgramBuildInfo(built->program, built->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = (char *)__builtin_calloc(size + 1, 1);
    if (log)
        clGetProgramBuildInfo(built->program, built->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    TIR_REPORT("compiler", "%s", log ? log : "");
    __builtin_free(log);
    clReleaseProgram(built->program);
    return error;
}

/* Threads that come at once may each build it. */
static inline int tirsched_build(cl_command_queue queue, Program *program, const Built **result)
{
    Built own = {NULL, NULL, NULL, __atomic_load_n(&program->built, __ATOMIC_ACQUIRE)};
    TIR_ASK(clGetCommandQueueInfo, own.context, queue, CL_QUEUE_CONTEXT);
    TIR_ASK(clGetCommandQueueInfo, own.device, queue, CL_QUEUE_DEVICE);
    for (*result = own.next; *result; *result = (*result)->next)
        if ((*result)->context == own.context && (*result)->device == own.device)
            return 0;
    TIR_TRY(tirsched_compile(&own, program->source));
    Built *kept = (Built *)__builtin_malloc(sizeof own);
    if (!kept) {
        clReleaseProgram(own.program);
        return 1;
    }
    *kept = own;
    while (!__atomic_compare_exchange_n(&program->built, &kept->next, kept, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        continue;
    *result = kept;
    return 0;
}

/* Some drivers end the process, or worse, if they are asked for more than they have. */
static inline int tirsched_admit(Grid grid, cl_kernel kernel, cl_device_id device)
{
    size_t in_block, along[16];
    cl_ulong has, needs;
    TIR_ASK(clGetDeviceInfo, along, device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
    TIR_ASK(clGetDeviceInfo, has, device, CL_DEVICE_LOCAL_MEM_SIZE);
    TIR_ASK(clGetKernelWorkGroupInfo, in_block, kernel, device, CL_KERNEL_WORK_GROUP_SIZE);
    TIR_ASK(clGetKernelWorkGroupInfo, needs, kernel, device, CL_KERNEL_LOCAL_MEM_SIZE);
    const Grid most = {{INT32_MAX, INT32_MAX, INT32_MAX},
                       {(int64_t)along[0], (int64_t)along[1], (int64_t)along[2]},
                       (int64_t)has};
    grid.shared_bytes += (int64_t)needs;
    return tirsched_fits(grid, most, (int64_t)in_block) ? 0 : CL_OUT_OF_RESOURCES;
}

static inline int tirsched_enqueue(cl_command_queue queue, Grid grid, cl_kernel kernel,
                                   const Argument *arguments)
{
    cl_uint count = 0;
    for (; arguments[count].value; count++)
        TIR_CALL(clSetKernelArg, kernel, count, arguments[count].size, arguments[count].value);
    if (grid.shared_bytes)
        TIR_CALL(clSetKernelArg, kernel, count, (size_t)grid.shared_bytes, NULL);
    size_t all[3], group[3];
    for (int i = 0; i < 3; i++) {
        group[i] = (size_t)grid.threads[i];
        all[i] = group[i] * (size_t)grid.blocks[i];
    }
    TIR_CALL(clEnqueueNDRangeKernel, queue, kernel, 3, NULL, all, group, 0, NULL, TIR_EVENT);
    return 0;
}

/* Each launch has a cl_kernel of its own, since threads cannot share the arguments of one. */
static inline int tirsched_launch(cl_command_queue queue, Grid grid, Program *program,
                                  const char *name, const Argument *arguments)
{
    const Built *built;
    cl_command_queue_properties properties;
    if (tirsched_is_empty(grid))
        return 0;
    TIR_ASK(clGetCommandQueueInfo, properties, queue, CL_QUEUE_PROPERTIES);
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) {
        TIR_REPORT("launch", "the queue does not run its commands in order");
        return CL_INVALID_COMMAND_QUEUE;
    }
    TIR_TRY(tirsched_build(queue, program, &built));
    cl_int error;
    const cl_kernel kernel = clCreateKernel(built->program, name, &error);
    TIR_TRY(tirsched_check(error, "clCreateKernel"));
    int status = tirsched_admit(grid, kernel, built->device);
    status = status ? status : tirsched_enqueue(queue, grid, kernel, arguments);
    clReleaseKernel(kernel);
    return status;
}
