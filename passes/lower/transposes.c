/* Four vectors that walk down neighbouring columns of an array are loaded along its rows and
 * shuffled, which takes a quarter of the loads. Loops are first unrolled far enough to show them.
 */
#include "passes/lower/passes.h"

#include "ir/lanes.h"

enum {
    SIDE = 4, /* 32-bit lanes that shuffle cheaply on any CPU */
    MOST_INNER_TRIPS = 16,
    MOST_BODY_NODES = 1000, /* with its loops unrolled */
};

static bool is_column(const Lowering *l, const Expr *load)
{
    const Expr *index = load->args.items[0];
    const int lanes = load->dtype.lanes;
    return index->kind == EXPR_RAMP && !(index->holds & HAS_LOAD) && load->dtype.bits == 32 &&
           lanes >= SIDE && is_power_of_two(lanes) &&
           (index->b->kind != EXPR_INT || index->b->value >= SIDE) && !load->buffer->data &&
           !map_get(&l->aliased, load->buffer);
}

/* Those that are sure to be loaded, and that `s` does not change. */
static Exprs columns_of(const Lowering *l, const Stmt *s)
{
    const Exprs loads = steady_loads(l->arena, s);
    Exprs columns = {0};
    EACH (i, loads)
        if (is_column(l, loads.items[i]))
            PUSH(l->arena, columns, loads.items[i]);
    return columns;
}

static bool is_irregular(const Stmt *s)
{
    return s->kind == STMT_FOR ? s->loop.kind == LOOP_PARALLEL ||
                                     s->loop.extent->kind != EXPR_INT || s->loop.extent->value < 1
                               : s->kind != STMT_SEQ && s->kind != STMT_STORE;
}

static const Stmt *mark_all_unrolled(Rewriter *r, const Stmt *s)
{
    s = stmt_map(r, s);
    return s->kind == STMT_FOR ? loop_of_kind(r->arena, s, LOOP_UNROLLED) : s;
}

/* Of those serial loops that `e` depends on, or of all if it is NULL; at most one too many. */
static int64_t serial_trips(Stmts loops, const Expr *e)
{
    int64_t trips = 1;
    EACH (i, loops) {
        const Loop *loop = &loops.items[i]->loop;
        if (loop->kind == LOOP_SERIAL && (!e || expr_uses(e, loop->var)))
            trips = int_min(trips * int_min(loop->extent->value, INT32_MAX), MOST_INNER_TRIPS + 1);
    }
    return trips;
}

/* How many iterations of the loop take a multiple of SIDE columns; 0 if it takes none in turn. */
static int64_t iterations_in_square(const Lowering *l, const Stmt *s)
{
    const Stmt *body = s->loop.body;
    if (s->loop.kind != LOOP_SERIAL || s->holds & HAS_EFFECT || body->size > MOST_BODY_NODES ||
        stmt_has(body, is_irregular, NULL))
        return 0;
    const Stmts loops = find_stmts(l->arena, body, (NodeQuery){.kinds = KIND(STMT_FOR)});
    const int64_t trips = serial_trips(loops, NULL);
    if (trips > MOST_INNER_TRIPS || trips * body->size > MOST_BODY_NODES)
        return 0;
    const Exprs columns = columns_of(l, body);
    EACH (i, columns) {
        const Expr *first = columns.items[i]->args.items[0]->a;
        const int64_t width = serial_trips(loops, first);
        if (expr_uses(first, s->loop.var) &&
            expr_is_int(step_along(analyzer_new(l->arena), first, s->loop.var), width))
            return width % SIDE == 0 ? 1 : width % 2 == 0 ? 2 : SIDE;
    }
    return 0;
}

static const Stmt *expose_stmt(Rewriter *r, const Stmt *s)
{
    Scope *scope = (Scope *)r;
    Arena *arena = r->arena;
    const int64_t count = s->kind == STMT_FOR ? iterations_in_square(scope->l, s) : 0;
    if (!count || can_prove(scope->an, expr_op_int(arena, OP_LT, s->loop.extent, count)))
        return scope_stmt_map(r, s);
    const Expr *squares = whole_steps(scope->an, loop_range(s), count);
    const Expr *outer = expr_var_with_suffix(arena, s->loop.var, ""),
               *inner = expr_var_with_suffix(arena, s->loop.var, "");
    const Subst at = subst_of(
        arena, EXPRS(s->loop.var),
        EXPRS(expr_add(
            arena, expr_add(arena, s->loop.min, expr_op_int(arena, OP_MUL, outer, count)), inner)));
    Rewriter marker = {arena, .stmt = mark_all_unrolled};
    const Stmt *square =
        rewrite_stmt(&marker, stmt_for(arena, inner, expr_int(arena, s->loop.var->dtype, count),
                                       stmt_subst(arena, s->loop.body, &at)));
    const Range rest = after_steps(scope->an, loop_range(s), squares, count);
    const Stmt *whole = loop_of_kind(arena, stmt_for(arena, outer, squares, square),
                                     expr_is_int(squares, 1) ? LOOP_UNROLLED : LOOP_SERIAL);
    return expr_is_int(rest.extent, 0)
               ? whole
               : stmt_seq(arena, STMTS(whole, loop_over(arena, s, rest, s->loop.body)));
}

const Stmt *expose_transposes(Lowering *l, const Stmt *body)
{
    Scope scope = scope_new(l, expose_stmt, NULL);
    return expose_stmt(&scope.base, body);
}

/* `index + offset`, with one constant at its end, so that equal sums are one node. */
static const Expr *moved(Arena *arena, const Expr *index, int64_t offset)
{
    for (; (expr_is_op(index, OP_ADD) || expr_is_op(index, OP_SUB)) && index->b->kind == EXPR_INT;
         index = index->a)
        offset += index->op == OP_ADD ? index->b->value : -index->b->value;
    return expr_op_int(arena, OP_ADD, index, offset);
}

static const Expr *column_beside(Arena *arena, const Expr *column, int offset)
{
    const Expr *index = column->args.items[0];
    return expr_load(arena, column->buffer,
                     EXPRS(expr_ramp(arena, moved(arena, index->a, offset), index->b, index->c)));
}

/* The starts of the rows `row`, `row + SIDE`, ..., in so many lanes. */
static const Expr *row_pieces(Arena *arena, const Expr *column, int row, int lanes)
{
    const Expr *index = column->args.items[0];
    if (lanes == SIDE) {
        const Expr *start = expr_add(arena, index->a, expr_op_int(arena, OP_MUL, index->b, row));
        return expr_load(arena, column->buffer,
                         EXPRS(expr_ramp_of(arena, start, expr_int(arena, start->dtype, 1), SIDE)));
    }
    return expr_lanes_from(arena, dtype_with_lanes(column->dtype, lanes),
                           EXPRS(row_pieces(arena, column, row, lanes / 2),
                                 row_pieces(arena, column, row + lanes / 2, lanes / 2)),
                           0);
}

/* In each SIDE lanes, the first or the second halves of `a` and `b` by turns. */
static const Expr *zipped(Arena *arena, const Expr *a, const Expr *b, int half)
{
    const int lanes = a->dtype.lanes;
    Ints picks = {0};
    for (int i = 0; i < lanes; i++)
        PUSH(arena, picks, i % 2 * lanes + i / SIDE * SIDE + half * SIDE / 2 + i % SIDE / 2);
    return expr_shuffle(arena, a->dtype, EXPRS(a, b), picks);
}

/* Variables for the column and the next three, whose bindings are added to `binds`. */
static Exprs bind_square(Arena *arena, const Expr *column, Stmts *binds)
{
    static const char *const names[] = {"rows", "pairs", "column"};
    Exprs last = {0};
    for (int round = 0; round < COUNT_OF(names); round++) {
        Exprs next = {0};
        for (int i = 0; i < SIDE; i++) {
            PUSH(arena, next, expr_var(arena, names[round], column->dtype));
            PUSH(arena, *binds,
                 stmt_bind(
                     arena, LAST(next),
                     round ? zipped(arena, last.items[i / 2], last.items[i / 2 + SIDE / 2], i % 2)
                           : row_pieces(arena, column, i, column->dtype.lanes)));
        }
        last = next;
    }
    return last;
}

typedef struct {
    Rewriter base;
    Lowering *l;
    Map waiting, variables; /* by column_beside */
    Stmts parts;
} Transposer;

static const Expr *take_column(Rewriter *r, const Expr *e)
{
    Transposer *t = (Transposer *)r;
    if (!(e->holds & HAS_LOAD))
        return e;
    if (e->kind != EXPR_LOAD || !is_column(t->l, e))
        return expr_map(r, e);
    const Expr *square[SIDE];
    bool is_whole = true;
    for (int i = 0; i < SIDE; i++) {
        square[i] = column_beside(r->arena, e, i);
        is_whole &= map_get(&t->waiting, square[i]) && !map_get(&t->variables, square[i]);
    }
    const Exprs variables = is_whole ? bind_square(r->arena, e, &t->parts) : (Exprs){0};
    EACH (i, variables)
        map_put(r->arena, &t->variables, square[i], variables.items[i]);
    const Expr *variable = map_get(&t->variables, square[0]);
    return variable ? variable : e;
}

static const Stmt *transpose_run(Lowering *l, Stmts stores)
{
    const Stmt *run = stmt_seq(l->arena, stores);
    const Exprs columns = run->holds & HAS_EFFECT ? (Exprs){0} : columns_of(l, run);
    if (columns.count < SIDE)
        return run;
    Transposer t = {{l->arena, .expr = take_column}, .l = l};
    EACH (i, columns)
        map_put(l->arena, &t.waiting, column_beside(l->arena, columns.items[i], 0),
                columns.items[i]);
    EACH (i, stores) {
        const Stmt *store = stmt_map(&t.base, stores.items[i]);
        PUSH(l->arena, t.parts, store);
    }
    return stmt_seq(l->arena, t.parts);
}

static const Stmt *transpose_stmt(Rewriter *r, const Stmt *s)
{
    if (s->kind != STMT_SEQ)
        return stmt_map(r, s);
    const Stmts old = stmt_parts(r->arena, s);
    Stmts parts = {0};
    for (int start = 0, end = 0; start < old.count; start = end) {
        while (end < old.count && old.items[end]->kind == STMT_STORE)
            end++;
        const Stmt *part = end > start
                               ? transpose_run(((Transposer *)r)->l, SLICE(Stmts, old, start, end))
                               : transpose_stmt(r, old.items[end++]);
        PUSH(r->arena, parts, part);
    }
    return stmt_seq(r->arena, parts);
}

const Stmt *transpose_columns(Lowering *l, const Stmt *body)
{
    Transposer t = {{l->arena, .stmt = transpose_stmt}, .l = l};
    return transpose_stmt(&t.base, body);
}
