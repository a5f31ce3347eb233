/* What a batch of emitted cases gives its runner; see batch.inl. */
#ifndef TESTS_SOAK_BUILT_BATCH_H
#define TESTS_SOAK_BUILT_BATCH_H

#include <stddef.h>

typedef struct Case {
    const char *seed;
    int (*entry)(void **slots);
    const struct Case *next;
} Case;

/* The functions are those of a device in cli/native/driver/. */
typedef struct {
    int (*open)(void **queue);
    int (*upload)(void **memory, void *data, size_t size);
    int (*download)(void *memory, void *data, size_t size);
    char *code, *report; /* why the last call failed */
    const Case *cases;
} Batch;

extern Batch batch; /* NOLINT(cppcoreguidelines-avoid-non-const-global-variables): cases join it */

#endif
