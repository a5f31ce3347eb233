/* Cells that a loop keeps updating become local variables: loaded before it, and stored after. That
 * keeps a tile in registers whatever a compiler can tell about the pointers. */
#include "passes/lower/passes.h"

enum { MOST_CELLS = 64 };

typedef struct {
    const Expr *load;
    int64_t offset; /* from the base that the buffer's cells share */
    bool is_stored; /* in every iteration */
    const Buffer *variable;
} Cell;

typedef struct {
    const Buffer *buffer;
    const Expr *base;
    LIST_OF(Cell) cells;
    bool is_ruled_out;
} Candidate;

typedef struct {
    Rewriter base;
    Map by_buffer;
    LIST_OF(Candidate *) candidates;
    Exprs inner; /* the variables that the loop defines */
} Promoter;

static Cell *cell_at(const Candidate *c, const Expr *load)
{
    EACH (i, c->cells)
        if (c->cells.items[i].load == load)
            return &c->cells.items[i];
    return NULL;
}

static bool overlaps_any(const Candidate *c, Cell cell)
{
    EACH (i, c->cells) {
        const Cell other = c->cells.items[i];
        if (cell.offset < other.offset + other.load->dtype.lanes &&
            other.offset < cell.offset + cell.load->dtype.lanes)
            return true;
    }
    return false;
}

static void note_access(Promoter *p, Analyzer *an, const Expr *load)
{
    Candidate *c = map_get(&p->by_buffer, load->buffer);
    if (!c || c->is_ruled_out || cell_at(c, load))
        return;
    const Expr *index = load->args.items[0];
    index = index->kind == EXPR_RAMP && expr_is_int(index->b, 1) ? index->a : index;
    c->is_ruled_out = index->dtype.lanes != 1 || !is_arithmetic(index) ||
                      expr_uses_any(index, p->inner) || c->cells.count == MOST_CELLS;
    if (c->is_ruled_out)
        return;
    c->base = c->base ? c->base : index;
    const Expr *offset = simplify(an, expr_sub(p->base.arena, index, c->base));
    const Cell cell = {load, .offset = offset->kind == EXPR_INT ? offset->value : 0};
    c->is_ruled_out = offset->kind != EXPR_INT || overlaps_any(c, cell);
    PUSH(p->base.arena, c->cells, cell);
}

/* The stores that run whenever `s` does. */
static void collect_certain(Arena *arena, const Stmt *s, Exprs *cells)
{
    if (s->kind == STMT_STORE)
        PUSH(arena, *cells, expr_load(arena, s->store.buffer, s->store.indices));
    else if (s->kind == STMT_FOR && s->loop.extent->kind == EXPR_INT)
        collect_certain(arena, s->loop.body, cells);
    for (int i = 0; s->kind == STMT_SEQ && i < s->seq.count; i++)
        collect_certain(arena, s->seq.items[i], cells);
}

static bool hides_accesses(const Stmt *s)
{
    return s->kind == STMT_ATTR || s->kind == STMT_ASSERT ||
           (s->kind == STMT_FOR && s->loop.kind == LOOP_PARALLEL);
}

static void find_candidates(Promoter *p, Scope *scope, const Stmt *loop)
{
    Arena *arena = p->base.arena;
    Exprs certain = {0};
    collect_certain(arena, loop->loop.body, &certain);
    EACH (i, certain) {
        const Buffer *buffer = certain.items[i]->buffer;
        if (map_get(&p->by_buffer, buffer) || expr_uses(certain.items[i], loop->loop.var) ||
            map_get(&scope->l->aliased, buffer) ||
            (expr_is_int(buffer->shape.items[0], 1) && !func_has_param(&scope->l->func, buffer)))
            continue;
        PUSH(arena, p->candidates, NEW(arena, Candidate));
        LAST(p->candidates)->buffer = buffer;
        map_put(arena, &p->by_buffer, buffer, LAST(p->candidates));
    }
    if (!p->candidates.count)
        return;
    p->inner = stmt_defined_vars(arena, loop);
    const Stmts allocations = find_stmts(arena, loop, (NodeQuery){.kinds = KIND(STMT_ALLOC)});
    EACH (i, allocations) {
        Candidate *c = map_get(&p->by_buffer, allocations.items[i]->buffer);
        if (c)
            c->is_ruled_out = true;
    }
    const Exprs accesses = cells_of(arena, loop->loop.body);
    EACH (i, accesses)
        note_access(p, scope->an, accesses.items[i]);
    EACH (i, certain) {
        const Candidate *c = map_get(&p->by_buffer, certain.items[i]->buffer);
        Cell *cell = c ? cell_at(c, certain.items[i]) : NULL;
        if (cell)
            cell->is_stored = true;
    }
}

static const Expr *promoted(const Promoter *p, const Expr *load)
{
    Arena *arena = p->base.arena;
    const Candidate *c = map_get(&p->by_buffer, load->buffer);
    const Cell *cell = c ? cell_at(c, load) : NULL;
    return cell && cell->variable
               ? expr_load(arena, cell->variable, EXPRS(expr_int(arena, DT_INT32, 0)))
               : load;
}

static const Expr *promote_expr(Rewriter *r, const Expr *e)
{
    e = e->holds & HAS_LOAD ? expr_map(r, e) : e;
    return e->kind == EXPR_LOAD ? promoted((Promoter *)r, e) : e;
}

static const Stmt *promote_store(Rewriter *r, const Stmt *s)
{
    s = stmt_map(r, s);
    if (s->kind != STMT_STORE)
        return s;
    const Expr *cell =
        promoted((Promoter *)r, expr_load(r->arena, s->store.buffer, s->store.indices));
    Stmt copy = *s;
    copy.store.buffer = cell->buffer;
    copy.store.indices = cell->args;
    return stmt_new(r->arena, copy);
}

static const Stmt *promote_in_loops(Rewriter *r, const Stmt *s)
{
    Scope *scope = (Scope *)r;
    Arena *arena = r->arena;
    Promoter p = {.base = {arena, promote_store, promote_expr, NULL}};
    if (s->kind == STMT_FOR && !(s->holds & HAS_JUMP) && !stmt_has(s, hides_accesses, NULL))
        find_candidates(&p, scope, s);
    Stmts before = {0}, after = {0};
    EACH (i, p.candidates) {
        const Candidate *c = p.candidates.items[i];
        for (int k = 0; !c->is_ruled_out && k < c->cells.count; k++) {
            Cell *cell = &c->cells.items[k];
            if (!cell->is_stored)
                continue;
            cell->variable = local_variable(arena, text_concat(arena, c->buffer->name, "_acc"),
                                            cell->load->dtype);
            const Expr *value = promoted(&p, cell->load);
            PUSH(arena, before, stmt_alloc(arena, cell->variable));
            PUSH(arena, before, stmt_store(arena, cell->variable, value->args, cell->load));
            PUSH(arena, after, stmt_store(arena, c->buffer, cell->load->args, value));
        }
    }
    if (!after.count)
        return scope_stmt_map(r, s);
    const Expr *runs = simplify(scope->an, expr_op_int(arena, OP_GT, s->loop.extent, 0));
    const Stmt *loop = scope_stmt_map(r, promote_store(&p.base, s));
    PUSH(arena, before, loop);
    PUSH_ALL(arena, before, after);
    loop = stmt_seq(arena, before);
    return expr_is_int(runs, 1) ? loop : stmt_if(arena, runs, loop, NULL);
}

const Stmt *promote_accumulators(Lowering *l, const Stmt *body)
{
    Scope scope = scope_new(l, promote_in_loops, NULL);
    return promote_in_loops(&scope.base, body);
}
