/* An OpenCL device; see cpu.inl. It is the first GPU, or else the first of any kind, among those
 * whose names contain $TIRSCHED_DEVICE. */
#include <stdlib.h>
#include <string.h>

static cl_command_queue tirsched_queue;
static cl_event tirsched_events[2]; /* of the first kernel since the clock started, and the last */
static int64_t tirsched_elapsed;
static int tirsched_failure;
static bool tirsched_is_warm;

static cl_device_id tirsched_find_device(cl_device_type type, const char *wanted)
{
    enum { MOST = 64 };
    cl_platform_id platforms[MOST];
    cl_device_id devices[MOST];
    cl_uint platform_count = 0;
    clGetPlatformIDs(MOST, platforms, &platform_count);
    for (cl_uint i = 0; i < platform_count && i < MOST; i++) {
        cl_uint count = 0;
        clGetDeviceIDs(platforms[i], type, MOST, devices, &count);
        for (cl_uint k = 0; k < count && k < MOST; k++) {
            char name[256] = "";
            clGetDeviceInfo(devices[k], CL_DEVICE_NAME, sizeof name, name, NULL);
            TIR_REPORT("device", "%s", name);
            if (strstr(name, wanted))
                return devices[k];
        }
    }
    return NULL;
}

static int tirsched_open(void **queue)
{
    const char *wanted = getenv("TIRSCHED_DEVICE") ? getenv("TIRSCHED_DEVICE") : "";
    cl_device_id device = tirsched_find_device(CL_DEVICE_TYPE_GPU, wanted);
    device = device ? device : tirsched_find_device(CL_DEVICE_TYPE_ALL, wanted);
    if (!device && *wanted)
        TIR_REPORT("no-device",
                   "OpenCL finds no device with '%s' in its name, as TIRSCHED_DEVICE asks", wanted);
    else if (!device)
        TIR_REPORT("no-device",
                   "OpenCL finds no device; install its driver, or PoCL to run on the CPU");
    if (!device)
        return CL_DEVICE_NOT_FOUND;
    /* Oclgrind misreads the integers of odd widths that its optimizer makes, as of `x % 16`. */
    tirsched_build_options = strstr(tirsched_report.text, "Oclgrind") ? "-w -cl-opt-disable" : "-w";
    cl_int error;
    const cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    TIR_TRY(tirsched_check(error, "clCreateContext"));
    *queue = tirsched_queue =
        clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &error);
    return tirsched_check(error, "clCreateCommandQueue");
}

static int tirsched_upload(void **memory, void *data, size_t size)
{
    cl_mem buffer = (cl_mem)*memory;
    tirsched_release(&buffer);
    *memory = NULL;
    TIR_TRY(tirsched_allocate(tirsched_queue, &buffer, (int64_t)size, 1));
    *memory = buffer;
    if (size)
        TIR_CALL(clEnqueueWriteBuffer, tirsched_queue, buffer, CL_TRUE, 0, size, data, 0, NULL,
                 NULL);
    return 0;
}

static int tirsched_download(void *memory, void *data, size_t size)
{
    return size ? tirsched_fetch(tirsched_queue, (cl_mem)memory, 0, data, size) : 0;
}

static int tirsched_count_events(void)
{
    const cl_event first = tirsched_events[0],
                   last = tirsched_events[1] ? tirsched_events[1] : first;
    cl_ulong start, end;
    if (!first)
        return 0;
    tirsched_events[0] = tirsched_events[1] = NULL;
    TIR_CALL(clWaitForEvents, 1, &last);
    TIR_ASK(clGetEventProfilingInfo, start, first, CL_PROFILING_COMMAND_START);
    TIR_ASK(clGetEventProfilingInfo, end, last, CL_PROFILING_COMMAND_END);
    tirsched_elapsed += (int64_t)(end - start);
    clReleaseEvent(first);
    return last == first ? 0 : clReleaseEvent(last);
}

/* A driver may compile each kernel at its first launch, so the first call times them one by one. */
cl_event *tirsched_next_event(void)
{
    if (!tirsched_is_warm && !tirsched_failure)
        tirsched_failure = tirsched_count_events();
    if (tirsched_events[1])
        clReleaseEvent(tirsched_events[1]);
    tirsched_events[1] = NULL;
    return &tirsched_events[tirsched_events[0] != NULL];
}

static int tirsched_start_clock(void)
{
    tirsched_elapsed = 0;
    return 0;
}

static int tirsched_stop_clock(int64_t *nanoseconds)
{
    TIR_TRY(tirsched_failure);
    TIR_TRY(tirsched_count_events());
    tirsched_is_warm = true;
    *nanoseconds = tirsched_elapsed;
    return 0;
}
