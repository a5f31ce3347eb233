/* The memory of a temporary. Each copy starts on a cache line. */
typedef struct {
    int64_t bytes;
    int copies;
    char *start;
} Room;

static inline void tirsched_free(void **memory)
{
    __builtin_free(*memory);
}
#define FREED __attribute__((cleanup(tirsched_free)))

static inline void *tirsched_allocate(Room *rooms, int count)
{
    size_t total = 63, size;
    for (int i = 0; i < count; i++) {
        rooms[i].bytes = rooms[i].bytes > 0 ? (rooms[i].bytes + 63) / 64 * 64 : 64;
        if (__builtin_mul_overflow(rooms[i].bytes, rooms[i].copies, &size) ||
            __builtin_add_overflow(total, size, &total) || total > PTRDIFF_MAX)
            return NULL;
    }
    char *memory = __builtin_malloc(total);
    size_t offset = -(uintptr_t)memory % 64;
    for (int i = 0; memory && i < count; i++) {
        rooms[i].start = memory + offset;
        offset += (size_t)rooms[i].bytes * (size_t)rooms[i].copies;
    }
    return memory;
}

#define tirsched_room(room, copy)                                                                  \
    __builtin_assume_aligned((room)->start + (room)->bytes * (copy), 64)
