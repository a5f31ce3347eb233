/* Which functions are staged, and the form in which their dataflow is read. */
#include "passes/primitives/staging.h"

#include "ir/query.h"
#include "ir/visit.h"

bool is_costly_operation(const Expr *e)
{
    return dtype_is_float(e->dtype) &&
           (expr_is_division(e) ||
            (e->kind == EXPR_CALL && !expr_is_call(e, BUILTIN_IF_THEN_ELSE)));
}

typedef struct {
    Rewriter base;
    Map cells; /* a let's variable -> its cell; a variable's buffer -> the plain one */
    bool is_guarded;
} Sharer;

static const Stmt *variables_as_buffers(Rewriter *r, const Stmt *s)
{
    Sharer *sharer = (Sharer *)r;
    Arena *arena = r->arena;
    if (!sharer->is_guarded && s->kind == STMT_BIND && dtype_is_float(s->bind.var->dtype) &&
        expr_has(s->bind.value, is_costly_operation)) {
        const Expr *var = s->bind.var;
        const Buffer *buffer = buffer_new(arena, (Buffer){var->name, var->dtype, .shape = {0}});
        map_put(arena, &sharer->cells, var, expr_load(arena, buffer, (Exprs){0}));
        return stmt_seq(
            arena, STMTS(stmt_new(arena, (Stmt){STMT_ALLOC, .buffer = buffer}),
                         stmt_store(arena, buffer, (Exprs){0}, rewrite_expr(r, s->bind.value))));
    }
    if (!sharer->is_guarded && s->kind == STMT_ALLOC && s->buffer->is_scalar &&
        dtype_is_float(s->buffer->dtype)) {
        Buffer plain = *s->buffer;
        plain.is_scalar = false;
        map_put(arena, &sharer->cells, s->buffer, buffer_new(arena, plain));
    }
    const bool was_guarded = sharer->is_guarded;
    sharer->is_guarded |= s->kind == STMT_IF;
    s = stmt_map(r, s);
    sharer->is_guarded = was_guarded;
    return s;
}

static const Expr *cell_for_let(Rewriter *r, const Expr *e)
{
    const Expr *cell = e->kind == EXPR_VAR ? map_get(&((Sharer *)r)->cells, e) : NULL;
    return cell ? cell : expr_map(r, e);
}

static const Buffer *plain_buffer(Rewriter *r, const Buffer *buffer)
{
    const Buffer *plain = map_get(&((Sharer *)r)->cells, buffer);
    return plain ? plain : buffer;
}

/* The dataflow writes a let, or a variable that is set once, wherever it is used. As a buffer it
 * has a definition, which may get a nest. */
static const Func *with_shared_values(Arena *arena, const Func *func)
{
    Sharer sharer = {{arena, variables_as_buffers, cell_for_let, plain_buffer}, .cells = {0}};
    return func_with_body(arena, func, rewrite_stmt(&sharer.base, func->body));
}

static bool is_vector(const Expr *e)
{
    return e->dtype.lanes != 1;
}

static void require_only_computing(Schedule *s, const Stmt *body)
{
    const unsigned jumps =
        KIND(STMT_WHILE) | KIND(STMT_BREAK) | KIND(STMT_CONTINUE) | KIND(STMT_RETURN);
    if (body->holds & (HAS_EFFECT | HAS_DATA) ||
        find_stmts(s->arena, body, (NodeQuery){.kinds = jumps | KIND(STMT_ASSERT)}).count)
        refuse(s, NO_NODES, "the function has a call, an assertion, a while or a jump");
    if (stmt_has(body, NULL, is_vector))
        refuse(s, NO_NODES, "the function has vectors");
}

Program *program_to_stage(const Staging *g, const Func *func)
{
    Arena *arena = g->s->arena;
    require_only_computing(g->s, func->body);
    Program *program =
        program_with_choices(program_new(arena, with_shared_values(arena, func), g->facts));
    EACH (i, program->usages)
        if (program->usages.items[i]->writes.count >= MANY_ACCESSES)
            refuse(g->s, NO_NODES, "%s has %d stores or more",
                   program->usages.items[i]->buffer->name, MANY_ACCESSES);
    return program;
}
