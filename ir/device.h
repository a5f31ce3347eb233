/* Where code runs and where data lives: thread axes and storage scopes. TVMScript spells both as
 * free text. That is parsed once, and kept beside the enum only to be printed again. */
#ifndef IR_DEVICE_H
#define IR_DEVICE_H

#include "ir/base/text.h"

typedef enum {
    NO_THREAD,
    BLOCK_X,
    BLOCK_Y,
    BLOCK_Z,
    THREAD_X,
    THREAD_Y,
    THREAD_Z,
    VTHREAD_X, /* virtual threads are interleaved in one real thread */
    VTHREAD_Y,
    VTHREAD_Z,
    VTHREAD,
    CTHREAD,
    CLUSTER_X,
    CLUSTER_Y,
    CLUSTER_Z,
    UNKNOWN_THREAD,
} ThreadAxis;

ThreadAxis thread_axis_parse(const char *name);
const char *thread_axis_name(ThreadAxis axis); /* of a known one */
Strings thread_axis_names(Arena *arena);

static inline bool is_block_axis(ThreadAxis axis)
{
    return axis >= BLOCK_X && axis <= BLOCK_Z;
}
static inline bool is_thread_axis(ThreadAxis axis)
{
    return axis >= THREAD_X && axis <= THREAD_Z;
}
static inline bool is_virtual_axis(ThreadAxis axis)
{
    return axis >= VTHREAD_X && axis <= VTHREAD;
}

typedef enum {
    SCOPE_GLOBAL,
    SCOPE_SHARED,
    SCOPE_WARP,
    SCOPE_LOCAL,
    SCOPE_WMMA_A,
    SCOPE_WMMA_B,
    SCOPE_WMMA_ACCUMULATOR,
    SCOPE_TEXTURE,
    SCOPE_AMX,
    SCOPE_MMA_A,
    SCOPE_MMA_B,
    SCOPE_MMA_ACCUMULATOR,
    SCOPE_SIMDGROUP,
    SCOPE_COOPERATIVE_TENSOR,
    SCOPE_SHARED_DYNAMIC, /* from here on, one of the above with a tag */
    SCOPE_VTCM,
    SCOPE_GLOBAL_TEXTURE,
    UNKNOWN_SCOPE,
} ScopeKind;

/* Any kind may be followed by a tag of the user's, as in "local.acc". `{0}` is global. */
typedef struct {
    ScopeKind kind;
    const char *name; /* NULL for the kind's own, but never in a Buffer */
} StorageScope;

StorageScope scope_parse(const char *name);  /* keeps the address of `name` */
const char *scope_kind_name(ScopeKind kind); /* of a known one */
Strings scope_names(Arena *arena);           /* those without a tag */

static inline bool scope_is_global(StorageScope scope)
{
    return scope.kind == SCOPE_GLOBAL || scope.kind == SCOPE_VTCM ||
           scope.kind == SCOPE_GLOBAL_TEXTURE;
}
static inline bool scope_is_shared(StorageScope scope)
{
    return scope.kind == SCOPE_SHARED || scope.kind == SCOPE_SHARED_DYNAMIC;
}
/* That kind, with no further tag. */
static inline bool scope_is(StorageScope scope, ScopeKind kind)
{
    return scope.kind == kind && (!scope.name || same_text(scope.name, scope_kind_name(kind)));
}
static inline bool scope_equal(StorageScope a, StorageScope b)
{
    return same_text(a.name, b.name);
}

#endif
