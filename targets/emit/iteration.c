/* OpenMP moves a parallel loop into a function whose pointers are no longer `restrict`, so that
 * compilers repeat every load after every store. A function of our own for the body keeps the
 * qualifier, even when it is inlined again. It must be: left apart, gcc may give constants the
 * registers that a tile needs. */
#include "targets/emit/printer.h"

/* Memoized and atomic statements need the function around them; a view is an alias. */
static bool needs_surroundings(const Stmt *s)
{
    return s->kind == STMT_ATTR || s->kind == STMT_DECL;
}

static bool can_take(CPrinter *p, Params params, const BufferUses *uses)
{
    EACH (i, params) {
        const Param param = params.items[i];
        if (param.var
                ? param.var->dtype.code == TYPE_HANDLE
                : name_of(p, param.buffer)->is_variable && map_get(&uses->written, param.buffer))
            return false;
    }
    return true;
}

typedef struct {
    CPrinter p;
    BufferUses uses;
    Strings params, arguments;
} Iteration;

static void add_param(Iteration *it, Param param, bool is_value, const char *argument)
{
    CPrinter *p = &it->p;
    Name *name = param.var ? declare_name(p, param.var, param.var->name)
                           : declare_name(p, param.buffer, param.buffer->name);
    const char *type = c_type(p, param.var ? param.var->dtype : param.buffer->dtype);
    name->is_variable = is_value && param.buffer;
    PUSH(p->arena, it->params,
         is_value ? arena_printf(p->arena, "%s %s", type, name->text)
                  : arena_printf(p->arena, "%s%s *restrict %s",
                                 map_get(&it->uses.written, param.buffer) ? "" : "const ", type,
                                 name->text));
    PUSH(p->arena, it->arguments, argument);
}

bool put_iteration(CPrinter *p, const Stmt *loop)
{
    Arena *arena = p->arena;
    const Stmt *body = loop->loop.body;
    if (body->kind == STMT_STORE || body->holds & HAS_JUMP ||
        attrs_find(loop->annotations, ANNOTATION_TASKS) || stmt_has(body, needs_surroundings, NULL))
        return false;
    const Captures captures = captures_of(p, body);
    Iteration it = {printer_beside(p), .uses = buffer_uses_in(arena, body)};
    if (captures.views.count || !can_take(p, captures.params, &it.uses))
        return false;
    it.p.rooms = p->rooms;
    it.p.takes_rooms = true;
    EACH (i, captures.params) {
        const Param param = captures.params.items[i];
        const void *key = param.var ? (const void *)param.var : param.buffer;
        add_param(&it, param, param.var || name_of(p, key)->is_variable, use_name(p, key));
    }
    const Stmts allocations = find_stmts(arena, body, (NodeQuery){.kinds = KIND(STMT_ALLOC)});
    EACH (i, allocations) {
        const Buffer *buffer = allocations.items[i]->buffer;
        const char *room = room_address(p, buffer);
        if (room && !name_of(&it.p, buffer))
            add_param(&it, (Param){NULL, buffer}, false, room);
    }
    const char *name = next_part_name(p);
    PUT(&it.p, "\nstatic inline __attribute__((always_inline)) void\n%s\n{\n",
        wrapped_list(arena, name, it.params));
    put_statement(&it.p, body);
    put_unused_names(&it.p, 0);
    put(&it.p, "}\n");
    add_piece(&it.p, name, text_string(&it.p.out));
    const char *indented = arena_printf(arena, "%*s%s", (p->indent + 1) * 4, "", name);
    PUT(p, "{\n%s;\n", wrapped_list(arena, indented, it.arguments));
    start_line(p);
    put(p, "}");
    return true;
}
