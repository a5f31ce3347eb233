/* From what the analyses find to a step's outcome: nothing, a warning or a refusal. */
#include "passes/legality/internal.h"

#include "ir/query.h"
#include "passes/schedule/scope.h"

Footprint sch_footprint(Schedule *s, const Stmt *node)
{
    return footprint_of(s->arena, sch_path(s, node), sch_current(s, node), NULL);
}

static Stmts path_through(Schedule *s, const Stmt *parent)
{
    Stmts path = sch_path(s, parent);
    PUSH(s->arena, path, sch_current(s, parent));
    return path;
}

Footprint sch_footprint_in(Schedule *s, const Stmt *parent, const Stmt *tree)
{
    return footprint_of(s->arena, path_through(s, parent), tree, NULL);
}

Accesses sch_accesses_in(Schedule *s, const Stmt *parent, const Stmt *tree, const Buffer *buffer)
{
    return footprint_of(s->arena, path_through(s, parent), tree, buffer).list;
}

Accesses sch_accesses_to(Schedule *s, const Buffer *buffer)
{
    return footprint_of(s->arena, (Stmts){0}, s->state.func->body, buffer).list;
}

Exprs asserted_facts(Schedule *s)
{
    Exprs facts = {0};
    const Stmt *body = s->state.func->body;
    const Stmts parts = stmt_parts(s->arena, body->kind == STMT_BLOCK ? body->block->body : body);
    for (int i = 0; i < parts.count && parts.items[i]->kind == STMT_ASSERT; i++)
        if (!(parts.items[i]->holds & HAS_LOAD))
            PUSH(s->arena, facts, parts.items[i]->assertion.condition);
    return facts;
}

Access with_positive_sizes(Schedule *s, Access access)
{
    const Exprs facts = asserted_facts(s);
    PUSH_ALL(s->arena, access.guards, facts);
    const Params params = s->state.func->params;
    EACH (p, params) {
        const Exprs shape = params.items[p].buffer ? params.items[p].buffer->shape : (Exprs){0};
        EACH (d, shape) {
            const Expr *size = shape.items[d];
            if (size->kind != EXPR_VAR && !expr_is_op(size, OP_ADD))
                continue;
            const Expr *positive = expr_op_int(s->arena, OP_GT, size, 0);
            if (exprs_find(access.guards, positive) < 0)
                PUSH(s->arena, access.guards, positive);
        }
    }
    return access;
}

static bool read_memory(Exprs list)
{
    EACH (i, list)
        if (list.items[i]->holds & HAS_LOAD)
            return true;
    return false;
}

void judge_dependence(Schedule *s, Dependence *m, Solution solution, const char *problem)
{
    if (solution.answer == ANSWER_NEVER)
        return;
    const Access *a = dependence_side(m, 0), *b = dependence_side(m, 1),
                 *write = a->is_write ? a : b;
    const Stmts culprits = a->stmt == b->stmt ? NODES(a->stmt) : NODES(a->stmt, b->stmt);
    const bool opaque = a->is_opaque || b->is_opaque, both_write = a->is_write && b->is_write;
    if (!opaque &&
        (solution.answer == ANSWER_EXAMPLE || (solution.answer == ANSWER_DATA && !both_write)))
        refuse_unsafe(s, culprits, "%s: %s", problem, dependence_text(m, &solution));

    const char *what = access_text(s->arena, write);
    if (opaque)
        sch_warn(s, "assumes-opaque", culprits,
                 "assuming that the order of the calls that are given %s does not matter",
                 write->buffer->name);
    else if (both_write && read_memory(write->indices))
        sch_warn(s, "assumes-distinct-indices", culprits,
                 "assuming that the indices of %s, which are read from memory, have no repeats",
                 what);
    else if (solution.answer == ANSWER_DATA || (both_write && read_memory(write->guards)))
        sch_warn(s, "assumes-single-writer", culprits,
                 "assuming that for each cell at most one iteration passes the guard of %s, which "
                 "depends on data",
                 what);
    else
        sch_warn(
            s, "assumes-independent", culprits,
            "assuming that %s and %s do not conflict; no conflict was found, but there is no proof",
            what, a == b ? "its other executions" : access_text(s->arena, write == a ? b : a));
}

void require_no_dependence(Schedule *s, Dependence *m, const Expr *condition, const char *problem)
{
    judge_dependence(s, m, dependence_solve(m, condition), problem);
}

/* The buffer of a load in `e` that `written` lists, or NULL. */
static const Buffer *changing_buffer(Arena *arena, const Expr *e, Buffers written)
{
    Exprs loads = {0};
    expr_collect_loads(arena, e, &loads);
    EACH (i, loads)
        if (buffers_find(written, loads.items[i]->buffer) >= 0)
            return loads.items[i]->buffer;
    return NULL;
}

void warn_of_blind_spots(Schedule *s, const Footprint *footprint)
{
    if (footprint->opaque_calls.count)
        sch_warn(s, "assumes-opaque", NODES(footprint->opaque_calls.items[0]),
                 "assuming that an opaque call touches only what its block declares, and that the "
                 "order of its calls does not matter");
    EACH (i, footprint->list) {
        const Access *access = &footprint->list.items[i];
        if (!access->is_write || access->lifetime == access->loops.count ||
            !read_memory(access->indices))
            continue;
        const Buffers written = accesses_written(s->arena, footprint->list);
        EACH (j, access->indices) {
            const Buffer *source = changing_buffer(s->arena, access->indices.items[j], written);
            if (source)
                sch_warn(
                    s, "assumes-distinct-indices", NODES(access->stmt),
                    "assuming that the indices of %s, which are computed in %s, have no repeats",
                    access_text(s->arena, access), source->name);
        }
    }
}

void require_independent(Schedule *s, Footprint a, Footprint b, int shared, const char *problem)
{
    if (a.list.count + a.opaque_calls.count && b.list.count + b.opaque_calls.count) {
        warn_of_blind_spots(s, &(Footprint){.opaque_calls = a.opaque_calls});
        warn_of_blind_spots(s, &(Footprint){.opaque_calls = b.opaque_calls});
    }
    EACH (i, a.list)
        EACH (j, b.list) {
            const Access *x = &a.list.items[i], *y = &b.list.items[j];
            if (x->buffer == y->buffer && (x->is_write || y->is_write))
                require_no_dependence(s, dependence_new(s->arena, x, y, shared), NULL, problem);
        }
}
