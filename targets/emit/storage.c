/* Where temporaries live. Small ones are on the stack. The others share one allocation for each
 * call, with a copy for each thread of those inside a parallel loop; only one whose size is not
 * known at the call is allocated where it stands. */
#include "targets/emit/printer.h"

#include "ir/visit.h"

enum { LARGEST_ON_STACK = 16 << 10, STACK_BUDGET = 64 << 10 };

static int64_t constant_bytes(const Buffer *buffer)
{
    const Expr *count = buffer->shape.items[0];
    return count->kind == EXPR_INT && count->value <= LARGEST_ON_STACK
               ? int_max(count->value, 1) * buffer->dtype.lanes * (buffer->dtype.bits / 8)
               : INT32_MAX;
}

void put_byte_count(CPrinter *p, const Buffer *buffer)
{
    const int64_t element = (int64_t)buffer->dtype.lanes * (buffer->dtype.bits / 8);
    put_converted(
        p,
        expr_op_int(p->arena, OP_MUL,
                    expr_op_int(p->arena, OP_MAX,
                                expr_convert(p->arena, DT_INT64, buffer->shape.items[0]), 0),
                    element),
        ANY);
}

typedef struct {
    Visitor base;
    CPrinter *p;
    int64_t stack;        /* bytes, around the node */
    const Stmt *parallel; /* the loop around it, or NULL */
    int count;
} RoomPlanner;

static bool is_known_at_call(CPrinter *p, const Expr *size)
{
    Exprs vars = {0};
    expr_collect_vars(p->arena, size, &vars);
    EACH (i, vars)
        if (!name_of(p, vars.items[i]))
            return false;
    return !expr_reads_memory(size);
}

static const char *copy_count(Arena *arena, const Stmt *parallel)
{
    if (parallel && attrs_find(parallel->annotations, ANNOTATION_TASKS))
        return text_numbered(arena, "", (int)parallel->loop.extent->value);
    return parallel ? "tirsched_thread_count()" : "1";
}

static void plan_room(RoomPlanner *planner, const Buffer *buffer)
{
    CPrinter *p = planner->p;
    const int64_t bytes = constant_bytes(buffer);
    if (expr_is_int(buffer->shape.items[0], 1) ||
        (bytes <= LARGEST_ON_STACK && planner->stack + bytes <= STACK_BUDGET)) {
        planner->stack += bytes;
    } else if (!map_get(&p->rooms, buffer) && is_known_at_call(p, buffer->shape.items[0])) {
        if (!planner->count) {
            p->rooms_name = declare_name(p, NULL, "rooms")->text;
            put_line(p, "Room %s[] = {", p->rooms_name);
        }
        start_line(p);
        put(p, "    {.bytes = ");
        put_byte_count(p, buffer);
        PUT(p, ", .copies = %s}, %s\n", copy_count(p->arena, planner->parallel),
            as_comment(p->arena, buffer->name));
        map_put(p->arena, &p->rooms, buffer, id_key((uint32_t)++planner->count));
    }
}

static void plan_stmt(Visitor *v, const Stmt *s)
{
    RoomPlanner *planner = (RoomPlanner *)v;
    const RoomPlanner outer = *planner;
    if (s->kind == STMT_FOR && s->loop.kind == LOOP_PARALLEL)
        planner->parallel = s;
    if (s->kind == STMT_ALLOC)
        plan_room(planner, s->buffer);
    stmt_walk(v, s);
    planner->parallel = outer.parallel;
    if (s->kind == STMT_FOR || s->kind == STMT_IF || s->kind == STMT_WHILE)
        planner->stack = outer.stack;
}

static void put_allocation(CPrinter *p, const char *rooms, int count)
{
    const char *memory = declare_name(p, NULL, "workspace")->text;
    use_runtime(p, RUNTIME_ROOMS);
    put_line(p, "void *%s FREED = tirsched_allocate(%s, %d);", memory, rooms, count);
    put_line(p, "if (!%s)", memory);
    start_line(p);
    put(p, "    ");
    put_failure(p, text_numbered(p->arena, "", EMITTED_OUT_OF_MEMORY));
    put(p, "\n");
}

void put_workspace(CPrinter *p, const Func *func)
{
    RoomPlanner planner = {.base.stmt = plan_stmt, .p = p};
    plan_stmt(&planner.base, func->body);
    if (!planner.count)
        return;
    put_line(p, "};");
    put_allocation(p, p->rooms_name, planner.count);
}

/* It may be of another type than the memory that it points to. */
void put_view(CPrinter *p, const Buffer *buffer)
{
    const char *type = text_concat(p->arena, "any_", type_suffix(p->arena, buffer->dtype));
    if (p->language == LANG_CUDA && dtype_is_narrow_float(buffer->dtype))
        type = c_type(p, buffer->dtype); /* a class takes no attribute */
    else if (!has_piece(p, type))
        add_piece(p, type,
                  arena_printf(p->arena, "typedef %s %s __attribute__((may_alias));\n",
                               c_type(p, buffer->dtype), type));
    Name *name = declare_name(p, buffer, buffer->name);
    name->space = pointer_space(p, buffer->data);
    start_line(p);
    PUT(p, "%s%s *%s = (%s%s *)", name->space, type, name->text, name->space,
        p->kernel ? type : "void");
    put_value(p, buffer->data, UNARY);
    put(p, ";\n");
}

bool is_allocated_in_place(const CPrinter *p, const Buffer *buffer)
{
    return !map_get(&p->rooms, buffer) && constant_bytes(buffer) > LARGEST_ON_STACK;
}

const char *room_address(CPrinter *p, const Buffer *buffer)
{
    const int room = (int)(uintptr_t)map_get(&p->rooms, buffer);
    return room ? arena_printf(p->arena, "tirsched_room(&%s[%d], %s)", p->rooms_name, room - 1,
                               p->parallel_depth ? "tirsched_thread_index()" : "0")
                : NULL;
}

void put_declaration(CPrinter *p, const Stmt *s)
{
    const Buffer *buffer = s->buffer;
    if (s->kind == STMT_DECL) {
        put_view(p, buffer);
        return;
    }
    if (p->kernel) {
        put_device_allocation(p, s);
        return;
    }
    const char *type = c_type(p, buffer->dtype);
    const char *room = room_address(p, buffer);
    if (room && p->takes_rooms)
        return;
    Name *name = declare_name(p, buffer, buffer->name);
    name->is_variable = expr_is_int(buffer->shape.items[0], 1);
    name->is_on_stack = !room && !is_allocated_in_place(p, buffer);
    if (name->is_variable) {
        put_line(p, "%s %s;", type, name->text);
    } else if (room) {
        put_line(p, "%s *restrict %s = %s;", type, name->text, room);
    } else if (!is_allocated_in_place(p, buffer)) {
        put_line(p, "_Alignas(64) %s %s[%d];", type, name->text,
                 (int)int_max(buffer->shape.items[0]->value, 1));
    } else {
        const char *own = declare_name(p, NULL, "room")->text;
        start_line(p);
        PUT(p, "Room %s = {.bytes = ", own);
        put_byte_count(p, buffer);
        put(p, ", .copies = 1};\n");
        put_allocation(p, text_concat(p->arena, "&", own), 1);
        put_line(p, "%s *restrict %s = tirsched_room(&%s, 0);", type, name->text, own);
    }
}

bool put_initialized(CPrinter *p, const Stmt *declaration, const Stmt *store)
{
    const Buffer *buffer = declaration->kind == STMT_ALLOC ? declaration->buffer : NULL;
    if (store->kind != STMT_STORE || store->store.buffer != buffer ||
        !expr_is_int(buffer->shape.items[0], 1) ||
        (p->kernel && buffer->scope.kind != SCOPE_LOCAL) ||
        !dtype_equal(store->store.value->dtype, buffer->dtype) ||
        expr_uses_buffer(store->store.value, buffer))
        return false;
    Name *name = declare_name(p, buffer, buffer->name);
    name->is_variable = name->is_on_stack = name->is_written = true;
    p->unit->at = store->offset ? store : p->unit->at;
    start_line(p);
    PUT(p, "%s %s = ", c_type(p, buffer->dtype), name->text);
    put_converted(p, store->store.value, ANY);
    put(p, ";\n");
    return true;
}
