/* The code around a GPU's kernels. It allocates their temporaries and launches them, without
 * waiting for any; only a load of its own, as of a loop's extent, waits for those before it. */
#include "targets/emit/printer.h"

#include "targets/limits.h"

static bool is_cuda(const CPrinter *p)
{
    return p->language == LANG_CUDA;
}

const char *queue_type(Language language)
{
    return language == LANG_CUDA ? "cudaStream_t" : "cl_command_queue";
}

const char *device_pointer(CPrinter *p, const Buffer *buffer, bool is_written)
{
    const char *element = c_type(p, buffer->dtype);
    return is_cuda(p) ? arena_printf(p->arena, "%s%s *", is_written ? "" : "const ", element)
                      : "cl_mem ";
}

static void require_alignment(Arena *arena, Map *alignments, const Buffer *buffer, int64_t bytes)
{
    if (bytes > (int64_t)(uintptr_t)map_get(alignments, buffer))
        map_put(arena, alignments, buffer, id_key((uint32_t)bytes));
}

/* CUDA's vectors and matrices must be aligned, and a kernel that finds otherwise ends the context.
 */
static void put_alignment_checks(CPrinter *p, const Func *func)
{
    enum { MATRIX_ALIGNMENT = 32, POINTER = 5 };
    Arena *arena = p->arena;
    Map alignments = {0};
    const Stmts stores = stmt_stores(arena, func->body);
    EACH (i, stores)
        if (stores.items[i]->store.value->dtype.lanes > 1)
            require_alignment(arena, &alignments, stores.items[i]->store.buffer,
                              element_bytes(stores.items[i]->store.value->dtype));
    const Exprs nodes =
        find_exprs(arena, func->body,
                   (NodeQuery){KIND(EXPR_LOAD) | KIND(EXPR_CALL), .holds = HAS_LOAD | HAS_DATA});
    EACH (i, nodes) {
        const Expr *e = nodes.items[i];
        if (e->kind == EXPR_LOAD && e->dtype.lanes > 1)
            require_alignment(arena, &alignments, e->buffer, element_bytes(e->dtype));
        else if ((expr_is_call(e, BUILTIN_LOAD_MATRIX_SYNC) ||
                  expr_is_call(e, BUILTIN_STORE_MATRIX_SYNC)) &&
                 pointer_target(e->args.items[POINTER]))
            require_alignment(arena, &alignments, pointer_target(e->args.items[POINTER]),
                              MATRIX_ALIGNMENT);
    }
    EACH (i, func->params) {
        const Buffer *buffer = func->params.items[i].buffer;
        if (buffer && map_get(&alignments, buffer))
            put_line(p, "TIR_TRY(tirsched_check_alignment(%s, %d));", use_name(p, buffer),
                     (int)(uintptr_t)map_get(&alignments, buffer));
    }
}

void put_host_prologue(CPrinter *p, const Func *func)
{
    use_runtime(p, is_cuda(p) ? RUNTIME_CUDA : RUNTIME_OPENCL);
    if (is_cuda(p))
        put_alignment_checks(p, func);
}

/* Each kernel that uses a view declares it for itself. */
void put_host_declaration(CPrinter *p, const Stmt *s)
{
    const Buffer *buffer = s->buffer;
    Name *name = declare_name(p, buffer, buffer->name);
    name->is_used = true;
    if (s->kind == STMT_DECL)
        return;
    const char *owner = is_cuda(p) ? declare_name(p, NULL, "temporary")->text : name->text;
    put_line(p, is_cuda(p) ? "Temporary %s;" : "cl_mem %s FREED = NULL;", owner);
    start_line(p);
    PUT(p, "TIR_TRY(tirsched_allocate(%s, &%s, ", use_name(p, &p->queue), owner);
    put_converted(p, buffer->shape.items[0], ANY);
    PUT(p, ", %d));\n", (int)element_bytes(buffer->dtype));
    if (is_cuda(p))
        put_line(p, "%s *const %s = (%s *)%s.memory;", c_type(p, buffer->dtype), name->text,
                 c_type(p, buffer->dtype), owner);
}

void put_fetch(CPrinter *p, const Expr *load)
{
    const int outer = p->live.count;
    const char *cell = declare_name(p, NULL, "cell")->text;
    PUT(p, "({ %s %s; TIR_TRY(tirsched_fetch(%s, ", c_type(p, load->dtype), cell,
        use_name(p, &p->queue));
    put_address(p, load->buffer, NULL);
    put(p, ", ");
    put_converted(p, load->args.items[0], ANY);
    PUT(p, ", &%s, sizeof %s)); %s; })", cell, cell, cell);
    release_names(p, outer);
}

static void put_grid(CPrinter *p, const char *name, const Launch *launch)
{
    start_line(p);
    PUT(p, "const Grid %s = {", name);
    for (ThreadAxis axis = BLOCK_X; axis <= THREAD_Z; axis++) {
        put(p, axis == BLOCK_X ? "{" : axis == THREAD_X ? "}, {" : ", ");
        put_converted(
            p, launch->extents[axis] ? launch->extents[axis] : expr_int(p->arena, DT_INT32, 1),
            ANY);
    }
    put(p, "}, ");
    put_converted(p, launch->shared_bytes, ANY);
    put(p, "};\n");
}

static const char *program_name(const CPrinter *p)
{
    return arena_printf(p->arena, "tirsched_program_%s", p->unit->emitted->symbol);
}

void put_launch(CPrinter *p, const Stmt *kernel)
{
    const Launch launch = launch_of(kernel);
    Params params;
    const char *name = add_kernel(p, kernel, &params), *grid = declare_name(p, NULL, "grid")->text;
    put_grid(p, grid, &launch);
    start_line(p);
    PUT(p, "TIR_TRY(tirsched_launch(%s, %s, ", use_name(p, &p->queue), grid);
    if (is_cuda(p))
        put(p, name);
    else
        PUT(p, "&%s, \"%s\", (const Argument[]){", program_name(p), name);
    EACH (i, params) {
        const Param param = params.items[i];
        const char *argument = use_name(p, param.buffer ? (const void *)param.buffer : param.var);
        if (is_cuda(p))
            PUT(p, ", %s", argument);
        else
            PUT(p, "TIR_ARGUMENT(%s), ", argument);
    }
    put(p, is_cuda(p) ? "));\n" : "{NULL, 0}}));\n");
}

void add_program(CPrinter *p)
{
    CPrinter own = printer_beside(p);
    PUT(&own, "\nstatic Program %s = {.source =", program_name(p));
    const char *line = text_string(&p->unit->program);
    for (line += *line == '\n'; *line;) {
        const size_t length = strcspn(line, "\n") + 1;
        put(&own, "\n    ");
        put_string(&own, arena_strndup(p->arena, line, length));
        line += length;
    }
    put(&own, "};\n");
    add_piece(p, program_name(p), text_string(&own.out));
}
