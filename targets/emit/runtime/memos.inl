/* The results of a function's memoized stages. The least recently used go first. */
#ifndef TIR_CACHE_BYTES
#define TIR_CACHE_BYTES (64 << 20)
#endif
#define TIR_CACHE_ENTRIES 256

typedef struct {
    void *data;
    size_t size;
} Bytes;

typedef struct Memo {
    struct Memo *next;
    int stage;
    bool has_key;
    int64_t eviction_key;
    size_t size;
    char bytes[]; /* the parts: what the stage read, and then what it wrote */
} Memo;

typedef struct {
    Memo *first;
    bool is_locked;
} Cache;

static inline void tirsched_lock(Cache *cache)
{
    while (__atomic_test_and_set(&cache->is_locked, __ATOMIC_ACQUIRE))
        continue;
}

static inline void tirsched_unlock(Cache *cache)
{
    __atomic_clear(&cache->is_locked, __ATOMIC_RELEASE);
}

static inline bool tirsched_fits(const Memo *memo, const Memo *wanted, const Bytes *parts,
                                 int inputs)
{
    bool fits = memo->stage == wanted->stage && memo->size == wanted->size &&
                memo->eviction_key == wanted->eviction_key;
    const char *at = memo->bytes;
    for (int i = 0; fits && i < inputs; at += parts[i++].size)
        fits = __builtin_memcmp(at, parts[i].data, parts[i].size) == 0;
    return fits;
}

/* Fills the outputs; or else starts an entry, unless it would be too large. */
static inline bool tirsched_recall(Cache *cache, void **started, const Bytes *parts, int inputs,
                                   int count, int stage, const int64_t *eviction_key)
{
    Memo wanted = {NULL, stage, eviction_key != NULL, eviction_key ? *eviction_key : 0, 0};
    for (int i = 0; i < count; i++)
        wanted.size += parts[i].size;
    tirsched_lock(cache);
    Memo **link = &cache->first;
    while (*link && !tirsched_fits(*link, &wanted, parts, inputs))
        link = &(*link)->next;
    Memo *found = *link;
    if (found) {
        *link = found->next;
        found->next = cache->first;
        cache->first = found;
        const char *at = found->bytes;
        for (int i = 0; i < count; at += parts[i++].size)
            if (i >= inputs)
                __builtin_memcpy(parts[i].data, at, parts[i].size);
    }
    tirsched_unlock(cache);
    Memo *memo = found || wanted.size > TIR_CACHE_BYTES
                     ? NULL
                     : __builtin_malloc(sizeof wanted + wanted.size);
    if (memo) {
        *memo = wanted;
        char *at = memo->bytes;
        for (int i = 0; i < inputs; at += parts[i++].size)
            __builtin_memcpy(at, parts[i].data, parts[i].size);
    }
    *started = memo;
    return found;
}

/* Drops what exceeds the bounds, and with `eviction_key` the entries that have it. */
static inline void tirsched_trim(Cache *cache, const int64_t *eviction_key)
{
    size_t bytes = 0, entries = 0;
    for (Memo **link = &cache->first, *memo; (memo = *link);) {
        if (bytes + memo->size > TIR_CACHE_BYTES || entries == TIR_CACHE_ENTRIES ||
            (eviction_key && memo->has_key && memo->eviction_key == *eviction_key)) {
            *link = memo->next;
            __builtin_free(memo);
        } else {
            bytes += memo->size;
            entries++;
            link = &memo->next;
        }
    }
}

static inline void tirsched_remember(Cache *cache, void **started, const Bytes *parts, int inputs,
                                     int count)
{
    Memo *memo = *started;
    if (!memo)
        return;
    char *at = memo->bytes;
    for (int i = 0; i < count; at += parts[i++].size)
        if (i >= inputs)
            __builtin_memcpy(at, parts[i].data, parts[i].size);
    *started = NULL;
    tirsched_lock(cache);
    memo->next = cache->first;
    cache->first = memo;
    tirsched_trim(cache, NULL);
    tirsched_unlock(cache);
}
