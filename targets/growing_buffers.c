/* Local and shared memory of which one iteration touches more as a symbolic size grows. TVM
 * allocates those with a constant size, and no device has room for all sizes. */
#include "ir/analysis/lifetime.h"
#include "ir/query.h"
#include "ir/visit.h"
#include "targets/limits.h"

typedef struct {
    Visitor base;
    Arena *arena;
    const Func *func;
    Map drivers; /* by variable, the innermost loop of symbolic extent with which it grows */
    Map places;
    bool has_places;
    int kernel_depth;
    const Buffer *found;
} Search;

static bool is_inside(const Stmt *inner, const Stmt *outer)
{
    return inner->size < outer->size;
}

/* Only sums, multiples and quotients count, since anything else may bound the value. */
static const Stmt *driver_of(const Search *s, const Expr *e)
{
    e = without_casts(e);
    if (e->kind == EXPR_VAR)
        return map_get(&s->drivers, e);
    if (expr_is_op(e, OP_FLOORDIV) && e->b->kind == EXPR_INT)
        return driver_of(s, e->a);
    if (!expr_is_op(e, OP_ADD) && !expr_is_op(e, OP_SUB) && !expr_is_op(e, OP_MUL))
        return NULL;
    const Stmt *a = driver_of(s, e->a), *b = driver_of(s, e->b);
    return a && (!b || is_inside(a, b)) ? a : b;
}

static bool outgrows(Search *s, Region written)
{
    const Buffer *buffer = written.buffer;
    if (buffer->scope.kind != SCOPE_SHARED && buffer->scope.kind != SCOPE_LOCAL)
        return false;
    EACH (d, written.ranges) {
        const Stmt *driver = driver_of(s, written.ranges.items[d].min);
        if (!driver || stmt_thread_axis(driver) || !driver_of(s, buffer->shape.items[d]))
            continue;
        if (!s->has_places)
            s->places = place_buffers(s->arena, s->func->body);
        s->has_places = true;
        const Stmt *place = map_get(&s->places, buffer);
        if (place && is_inside(driver, place))
            return true;
    }
    return false;
}

static void note_driver(Search *s, const Expr *var, const Stmt *driver)
{
    if (driver)
        map_put(s->arena, &s->drivers, var, driver);
}

static void search(Visitor *v, const Stmt *stmt)
{
    Search *s = (Search *)v;
    if (stmt->kind == STMT_FOR && driver_of(s, stmt->loop.extent) == s->func->body)
        note_driver(s, stmt->loop.var, stmt);
    if (stmt->kind == STMT_BLOCK) {
        const Block *block = stmt->block;
        EACH (i, block->axes)
            note_driver(s, block->axes.items[i].var, driver_of(s, block->axes.items[i].value));
        for (int i = 0; s->kernel_depth && !s->found && i < block->writes.count; i++)
            if (outgrows(s, block->writes.items[i]))
                s->found = block->writes.items[i].buffer;
    }
    s->kernel_depth += stmt_thread_axis(stmt) != NO_THREAD;
    stmt_walk(v, stmt);
    s->kernel_depth -= stmt_thread_axis(stmt) != NO_THREAD;
}

const Buffer *find_growing_buffer(Arena *arena, const Func *func)
{
    Search s = {{search, NULL}, arena, func, .found = NULL};
    const Exprs sizes = func_symbols(arena, func);
    EACH (i, sizes)
        note_driver(&s, sizes.items[i], func->body); /* which stands for a loop around all */
    if (sizes.count)
        visit_stmt(&s.base, func->body);
    return s.found;
}
