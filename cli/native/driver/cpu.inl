/* The device of a kernel in C, which is this process. Each device has these five functions. They
 * return what a kernel would; a clock that has nothing to say leaves the time alone. */
static int tirsched_open(void **queue)
{
    (void)queue;
    return 0;
}

static int tirsched_upload(void **memory, void *data, size_t size)
{
    (void)size;
    *memory = data;
    return 0;
}

static int tirsched_download(void *memory, void *data, size_t size)
{
    (void)memory, (void)data, (void)size;
    return 0;
}

static int tirsched_start_clock(void)
{
    return 0;
}

static int tirsched_stop_clock(int64_t *nanoseconds)
{
    (void)nanoseconds;
    return 0;
}
