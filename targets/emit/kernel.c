/* A GPU's kernel: its parameters, its threads' numbers and its memory. */
#include "targets/emit/printer.h"

const char *pointer_space(CPrinter *p, const Expr *pointer)
{
    while (p->language == LANG_OPENCL && pointer->kind == EXPR_CALL && pointer->args.count)
        pointer = pointer->args.items[pointer->builtin == BUILTIN_ACCESS_PTR];
    const bool is_buffer = pointer->kind == EXPR_LOAD || pointer->kind == EXPR_DATA;
    const Name *name = name_of(p, is_buffer ? (const void *)pointer->buffer : pointer);
    return p->language == LANG_OPENCL && name && name->space ? name->space : "";
}

void put_device_allocation(CPrinter *p, const Stmt *s)
{
    const Buffer *buffer = s->buffer;
    const bool is_cuda = p->language == LANG_CUDA, is_shared = scope_is_shared(buffer->scope);
    const Attr *offset = attrs_find(s->annotations, ANNOTATION_OFFSET);
    const char *type = c_type(p, buffer->dtype);
    Name *name = declare_name(p, buffer, buffer->name);
    name->space = is_shared && !is_cuda ? "__local " : "";
    name->is_variable = buffer->scope.kind == SCOPE_LOCAL && expr_is_int(buffer->shape.items[0], 1);
    name->is_used = true;
    if (is_fragment(buffer->scope)) {
        put_fragments(p, buffer, name->text);
    } else if (offset) {
        start_line(p);
        PUT(p, "%s%s *const %s = (%s%s *)((%schar *)%s + ", name->space, type, name->text,
            name->space, type, name->space, p->pool);
        put_converted(p, offset->expr, PRODUCT);
        put(p, ");\n");
    } else if (name->is_variable) {
        put_line(p, "%s %s;", type, name->text);
    } else {
        put_line(p, "%s%s %s[%d] __attribute__((aligned(%d)));",
                 is_shared && is_cuda ? "__shared__ " : name->space, type, name->text,
                 (int)int_max(buffer->shape.items[0]->value, 1),
                 is_shared ? 2 * WIDEST_COPY : WIDEST_COPY);
    }
}

/* `restrict` would let a compiler move the accesses of a buffer across a barrier. */
static const char *declare_param(CPrinter *p, Param param, const BufferUses *uses)
{
    const bool is_cuda = p->language == LANG_CUDA;
    if (param.var) {
        if (param.var->dtype.code == TYPE_HANDLE && !is_cuda)
            c_refuse(p, "OpenCL cannot hand the pointer %s to a kernel", param.var->name);
        return arena_printf(p->arena, "%s %s", c_type(p, param.var->dtype),
                            declare_name(p, param.var, param.var->name)->text);
    }
    const bool is_written = map_get(&uses->written, param.buffer);
    Name *name = declare_name(p, param.buffer, param.buffer->name);
    name->space = is_cuda ? "" : "__global ";
    return arena_printf(p->arena, "%s%s%s *%s%s", name->space, is_written ? "" : "const ",
                        c_type(p, param.buffer->dtype),
                        is_written && p->orders_global ? ""
                        : is_cuda                      ? "__restrict__ "
                                                       : "restrict ",
                        name->text);
}

static const char *launch_bounds(const CPrinter *p, const Launch *launch)
{
    enum { MOST_CUDA_THREADS = 1024 };
    const int64_t size = launch_block_size(launch);
    if (!size || size > MOST_CUDA_THREADS) /* the launch will say whether that is too many */
        return "";
    if (p->language == LANG_CUDA)
        return arena_printf(p->arena, "__launch_bounds__(%d) ", (int)size);
    int sizes[3];
    for (int i = 0; i < 3; i++)
        sizes[i] = launch->extents[THREAD_X + i] ? (int)launch->extents[THREAD_X + i]->value : 1;
    return arena_printf(p->arena, "__attribute__((reqd_work_group_size(%d, %d, %d)))\n", sizes[0],
                        sizes[1], sizes[2]);
}

static void put_thread_numbers(CPrinter *p, const Launch *launch)
{
    for (ThreadAxis axis = BLOCK_X; axis <= THREAD_Z; axis++) {
        const Expr *var = launch->vars[axis];
        if (!var || !stmt_uses(launch->body, var))
            continue;
        const char *number =
            p->language == LANG_CUDA
                ? thread_axis_name(axis)
                : arena_printf(p->arena, "get_%s_id(%d)", is_block_axis(axis) ? "group" : "local",
                               (int)(axis - BLOCK_X) % 3);
        const char *type = c_type(p, var->dtype);
        put_line(p, "const %s %s = (%s)%s;", type, declare_name(p, var, var->name)->text, type,
                 number);
    }
}

const char *add_kernel(CPrinter *host, const Stmt *kernel, Params *params)
{
    Arena *arena = host->arena;
    const Launch launch = launch_of(kernel);
    const Captures captures = captures_of(host, launch.body);
    *params = captures.params;
    BufferUses uses = buffer_uses_in(arena, launch.body);
    EACH (i, captures.views) {
        map_put(arena, &uses.read, storage_buffer(captures.views.items[i]), kernel);
        map_put(arena, &uses.written, storage_buffer(captures.views.items[i]), kernel);
    }

    CPrinter p = printer_beside(host);
    p.language = host->unit->emitted->language;
    p.kernel = kernel;
    p.orders_global = launch.orders_global;
    const bool is_cuda = p.language == LANG_CUDA;
    Strings declared = {0};
    EACH (i, *params)
        PUSH(arena, declared, declare_param(&p, params->items[i], &uses));
    p.pool = expr_is_int(launch.shared_bytes, 0) ? NULL : "tirsched_shared";
    if (p.pool && !is_cuda)
        PUSH(arena, declared, "__local ulong4 *tirsched_shared");
    const char *name = next_part_name(host);
    const char *bounds = launch_bounds(&p, &launch);
    PUT(&p, "\n%s%s\n{\n", is_cuda ? "" : bounds,
        wrapped_list(arena,
                     arena_printf(arena, "%s void %s%s", is_cuda ? "static __global__" : "__kernel",
                                  is_cuda ? bounds : "", name),
                     declared));
    if (p.pool && is_cuda)
        put_line(&p, "extern __shared__ char tirsched_shared[] __attribute__((aligned(128)));");
    put_thread_numbers(&p, &launch);
    EACH (i, captures.views)
        put_view(&p, captures.views.items[i]);
    put_statement(&p, launch.body);
    put(&p, "}\n");
    add_piece(&p, name, text_string(&p.out));
    return name;
}
