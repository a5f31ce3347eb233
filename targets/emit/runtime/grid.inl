/* Define this to learn why a call failed. It takes a word for the kind of failure, and then the
 * arguments of printf. */
#ifndef TIR_REPORT
#define TIR_REPORT(...) ((void)0)
#endif

#define TIR_TRY(...)                                                                               \
    do {                                                                                           \
        const int tirsched_status = __VA_ARGS__;                                                   \
        if (tirsched_status)                                                                       \
            return tirsched_status;                                                                \
    } while (0)

typedef struct {
    int64_t blocks[3], threads[3];
    int64_t shared_bytes; /* of dynamic shared memory */
} Grid;

static inline bool tirsched_is_empty(Grid grid)
{
    for (int i = 0; i < 3; i++)
        if (grid.blocks[i] <= 0 || grid.threads[i] <= 0)
            return true;
    return false;
}

/* `most` are the device's limits, with all of the kernel's shared memory counted in `grid`. */
static inline bool tirsched_fits(Grid grid, Grid most, int64_t most_in_block)
{
    double in_block = 1;
    for (int i = 0; i < 3; i++)
        in_block *= (double)grid.threads[i];
    if (in_block > (double)most_in_block) {
        TIR_REPORT("device-limit", "a block has %.0f threads, and the limit is %lld", in_block,
                   (long long)most_in_block);
        return false;
    }
    for (int i = 0; i < 6; i++) {
        const int64_t own = i < 3 ? grid.blocks[i] : grid.threads[i - 3];
        const int64_t limit = i < 3 ? most.blocks[i] : most.threads[i - 3];
        if (own > limit) {
            TIR_REPORT("device-limit", "%sIdx.%c has the extent %lld, and the limit is %lld",
                       i < 3 ? "block" : "thread", "xyz"[i % 3], (long long)own, (long long)limit);
            return false;
        }
    }
    if (grid.shared_bytes > most.shared_bytes)
        TIR_REPORT("device-limit",
                   "a block needs %lld bytes of shared memory, and the limit is %lld",
                   (long long)grid.shared_bytes, (long long)most.shared_bytes);
    return grid.shared_bytes <= most.shared_bytes;
}
