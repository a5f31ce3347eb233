/* Questions about the lowered form that both the passes and the printer ask. */
#include "targets/emit/lowered.h"

const char *language_name(Language language)
{
    static const char *const names[] = {
        [LANG_C] = "C", [LANG_CUDA] = "CUDA", [LANG_OPENCL] = "OpenCL"};
    return names[language];
}

Launch launch_of(const Stmt *kernel)
{
    Launch launch = {.shared_bytes = kernel->attr.value,
                     .orders_global = kernel->attr.node->integer,
                     .body = kernel->attr.body};
    for (ThreadAxis axis; (axis = stmt_thread_axis(launch.body)) && axis <= THREAD_Z;
         launch.body = launch.body->loop.body) {
        launch.vars[axis] = launch.body->loop.var;
        launch.extents[axis] = launch.body->loop.extent;
    }
    return launch;
}

int64_t launch_block_size(const Launch *launch)
{
    enum { LONGEST = 1 << 20 }; /* so that the product fits */
    int64_t size = 1;
    for (ThreadAxis axis = THREAD_X; axis <= THREAD_Z; axis++) {
        const Expr *extent = launch->extents[axis];
        if (extent)
            size *= extent->kind == EXPR_INT && extent->value > 0 && extent->value <= LONGEST
                        ? extent->value
                        : 0;
    }
    return size;
}

bool is_barrier(const Stmt *s)
{
    return s->kind == STMT_EVALUATE && expr_is_call(s->value, BUILTIN_STORAGE_SYNC);
}

const Buffer *pointer_target(const Expr *pointer)
{
    if (pointer->kind == EXPR_DATA)
        return storage_buffer(pointer->buffer);
    if (pointer->kind != EXPR_CALL || pointer->dtype.code != TYPE_HANDLE)
        return NULL;
    const Expr *const *arg = pointer->args.items;
    switch (pointer->builtin) {
    case BUILTIN_ADDRESS_OF:
        return arg[0]->kind == EXPR_LOAD ? storage_buffer(arg[0]->buffer) : NULL;
    case BUILTIN_ACCESS_PTR:
        return pointer_target(arg[1]);
    case BUILTIN_PTR_BYTE_OFFSET:
    case BUILTIN_HANDLE_ADD_BYTE_OFFSET:
        return pointer_target(arg[0]);
    default:
        return NULL;
    }
}

const Buffer *storage_buffer(const Buffer *buffer)
{
    const Buffer *source = buffer->data ? pointer_target(buffer->data) : NULL;
    return source ? source : buffer;
}
