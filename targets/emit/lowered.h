/* The form of a lowered function, which passes/lower/ makes and the printer takes.
 *
 * It has no blocks and no vectorized loops. Each buffer has one dimension, and scalar elements
 * unless it is a local variable. Each symbolic size is a parameter. Narrow floats are only loaded,
 * stored, chosen and converted to and from float32. Parallel loops do not nest. A T.decl_buffer is
 * a pointer to its `data`. In C, no loop is left to unroll.
 *
 * For a GPU, the function is host code around kernels. The host allocates and loads global memory,
 * but stores nothing. A kernel opens with one loop for each axis of its launch, and then with its
 * shared memory. All threads of a block reach each barrier. The only vectors are aligned loads
 * of up to 16 bytes, each stored at once or given to T.dp4a. CUDA also adds, subtracts and
 * multiplies floats of 16 bits. */
#ifndef TARGETS_EMIT_LOWERED_H
#define TARGETS_EMIT_LOWERED_H

#include "ir/stmt.h"

typedef enum { LANG_C, LANG_CUDA, LANG_OPENCL } Language;
const char *language_name(Language language); /* "OpenCL" */

/* Keys of T.attr. */
#define ATTR_ATOMIC "atomic"   /* threads may run the body on the same cells */
#define ATTR_MEMOIZE "memoize" /* the value is the eviction key, or an empty string */
#define ATTR_KERNEL "kernel"   /* see Launch */

static inline bool is_marked(const Stmt *s, const char *key)
{
    return s->kind == STMT_ATTR && same_text(s->attr.key, key);
}

/* Of a parallel loop whose iterations are different tasks: each gets a thread. */
#define ANNOTATION_TASKS "tasks"
/* Of an allocation in dynamic shared memory: the byte at which it starts. */
#define ANNOTATION_OFFSET "offset"

enum { WARP_SIZE = 32, WIDEST_COPY = 16 /* bytes */ };

/* A kernel, taken apart. Both arrays go by ThreadAxis, and have NULL for an axis of one thread. */
typedef struct {
    const Expr *vars[THREAD_Z + 1], *extents[THREAD_Z + 1];
    const Expr *shared_bytes; /* of dynamic shared memory: the attribute's value */
    bool orders_global;       /* its barriers must order global memory too: the attribute's node */
    const Stmt *body;
} Launch;

Launch launch_of(const Stmt *kernel);
int64_t launch_block_size(const Launch *launch); /* in threads; 0 unless it is constant */

static inline bool is_fragment(StorageScope scope)
{
    return scope.kind >= SCOPE_WMMA_A && scope.kind <= SCOPE_WMMA_ACCUMULATOR;
}
static inline bool is_fragment_call(const Expr *e)
{
    return e->kind == EXPR_CALL && e->builtin >= BUILTIN_FILL_FRAGMENT &&
           e->builtin <= BUILTIN_MMA_SYNC;
}
bool is_barrier(const Stmt *s);
/* The buffer that a pointer leads into, through any views; or NULL. */
const Buffer *pointer_target(const Expr *pointer);
const Buffer *storage_buffer(const Buffer *buffer); /* itself, unless it is a view */

#endif
