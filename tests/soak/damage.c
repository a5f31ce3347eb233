/* Mutants: what a step made, with one of the slips that a faulty rewrite might make. */
#include "ir/fold.h"
#include "ir/query.h"
#include "ir/visit.h"
#include "tests/soak/soak.h"

typedef struct {
    Rewriter base;
    const void *old, *new;
} Replacer;

static const Stmt *replace_stmt(Rewriter *r, const Stmt *s)
{
    const Replacer *replacer = (const Replacer *)r;
    return s == replacer->old ? replacer->new : stmt_map(r, s);
}

static const Expr *replace_expr(Rewriter *r, const Expr *e)
{
    const Replacer *replacer = (const Replacer *)r;
    return e == replacer->old ? replacer->new : expr_map(r, e);
}

static const Stmt *with_expr(Arena *arena, const Stmt *s, const Expr *old, const Expr *new)
{
    return stmt_map(&(Replacer){{arena, .expr = replace_expr}, old, new}.base, s);
}

/* One of the expressions of a store that pass the test, or NULL. */
static const Expr *some_expr(Arena *arena, const Stmt *s, ExprTest test, Tape *tape)
{
    const Exprs all =
        s->kind == STMT_STORE ? find_exprs(arena, s, (NodeQuery){.kinds = ANY_KIND}) : (Exprs){0};
    Exprs passed = {0};
    EACH (i, all)
        if (test(all.items[i]))
            PUSH(arena, passed, all.items[i]);
    return passed.count ? passed.items[draw(tape, passed.count)] : NULL;
}

/* Without one conjunct, or with a `<` that admits one more value. */
static const Expr *weakened(Arena *arena, const Expr *condition, Tape *tape)
{
    Exprs parts = {0};
    expr_conjuncts(arena, condition, &parts);
    const int chosen = parts.count ? draw(tape, parts.count) : 0;
    const Expr *rest = expr_bool(arena, true);
    EACH (i, parts) {
        const Expr *part = parts.items[i];
        if (i != chosen)
            rest = expr_and(arena, rest, part);
        else if (expr_is_op(part, OP_LT) && one_in(tape, 3))
            rest = expr_and(arena, rest, expr_le(arena, part->a, part->b));
    }
    return rest;
}

static bool is_guarded_value(const Expr *e)
{
    return e->dtype.lanes == 1 && (e->kind == EXPR_SELECT || expr_is_call(e, BUILTIN_IF_THEN_ELSE));
}

static const Stmt *weaken_guard(Arena *arena, const Stmt *s, Tape *tape)
{
    if (s->kind == STMT_IF)
        return stmt_if(arena, weakened(arena, s->branch.condition, tape), s->branch.then,
                       s->branch.otherwise);
    if (s->kind == STMT_BLOCK && !expr_is_int(s->block->predicate, 1)) {
        Block block = *s->block;
        block.predicate = weakened(arena, block.predicate, tape);
        return stmt_with_block(arena, s, block);
    }
    const Expr *choice = some_expr(arena, s, is_guarded_value, tape);
    if (!choice)
        return NULL;
    const Expr *condition = choice->kind == EXPR_SELECT ? choice->a : choice->args.items[0];
    return with_expr(arena, s, condition, weakened(arena, condition, tape));
}

/* Most shifts stay within [0, extent), where no check of bounds can notice them. */
static const Expr *shifted(Arena *arena, const Expr *index, const Expr *extent, Tape *tape)
{
    const Expr *next = expr_op_int(arena, OP_ADD, index, 1);
    const Expr *previous = expr_op_int(arena, OP_SUB, index, 1);
    switch (draw(tape, index->dtype.lanes == 1 ? 5 : 2)) {
    case 0:
        return next;
    case 1:
        return previous;
    case 2:
        return expr_floormod(arena, next, extent);
    case 3:
        return expr_op_int(arena, OP_MAX, previous, 0);
    default:
        return expr_sub(arena, extent, next);
    }
}

static Exprs shifted_indices(Arena *arena, const Buffer *buffer, Exprs indices, Tape *tape)
{
    const int dim = draw(tape, indices.count);
    UNSHARE(arena, indices);
    indices.items[dim] = shifted(arena, indices.items[dim], buffer->shape.items[dim], tape);
    return indices;
}

static const Stmt *shift_store(Arena *arena, const Stmt *s, Tape *tape)
{
    if (s->kind != STMT_STORE || !s->store.indices.count)
        return NULL;
    return stmt_store(arena, s->store.buffer,
                      shifted_indices(arena, s->store.buffer, s->store.indices, tape),
                      s->store.value);
}

static bool is_indexed_load(const Expr *e)
{
    return e->kind == EXPR_LOAD && e->args.count;
}

static const Stmt *shift_load(Arena *arena, const Stmt *s, Tape *tape)
{
    const Expr *load = some_expr(arena, s, is_indexed_load, tape);
    if (!load)
        return NULL;
    const Exprs indices = shifted_indices(arena, load->buffer, load->args, tape);
    return with_expr(arena, s, load, expr_load(arena, load->buffer, indices));
}

static const Stmt *shift_binding(Arena *arena, const Stmt *s, Tape *tape)
{
    if (s->kind != STMT_BLOCK || !s->block->axes.count)
        return NULL;
    Block block = *s->block;
    UNSHARE(arena, block.axes);
    Axis *axis = &block.axes.items[draw(tape, block.axes.count)];
    axis->value = expr_convert(arena, axis->value->dtype,
                               shifted(arena, axis->value, axis->domain.extent, tape));
    return stmt_with_block(arena, s, block);
}

/* Without its first or its last value. */
static Range narrowed(Arena *arena, Range range, Tape *tape)
{
    return (Range){expr_op_int(arena, OP_ADD, range.min, draw(tape, 2)),
                   expr_op_int(arena, OP_SUB, range.extent, 1)};
}

static const Stmt *shift_extent(Arena *arena, const Stmt *s, Tape *tape)
{
    if (s->kind != STMT_FOR)
        return NULL;
    Loop loop = s->loop;
    const Range range = one_in(tape, 3)
                            ? (Range){loop.min, expr_op_int(arena, OP_ADD, loop.extent, 1)}
                            : narrowed(arena, loop_range(s), tape);
    loop.min = range.min;
    loop.extent = range.extent;
    return stmt_with_loop(arena, s, loop);
}

static const Stmt *shrink_region(Arena *arena, const Stmt *s, Tape *tape)
{
    if (s->kind != STMT_BLOCK)
        return NULL;
    Block block = *s->block;
    Regions *regions = one_in(tape, 2) ? &block.writes : &block.reads;
    if (!regions->count)
        return NULL;
    UNSHARE(arena, *regions);
    Ranges *ranges = &regions->items[draw(tape, regions->count)].ranges;
    if (!ranges->count)
        return NULL;
    UNSHARE(arena, *ranges);
    Range *range = &ranges->items[draw(tape, ranges->count)];
    if (expr_is_int(range->extent, 1))
        range->min = expr_int(arena, range->min->dtype, 0);
    else
        *range = narrowed(arena, *range, tape);
    return stmt_with_block(arena, s, block);
}

static const Stmt *change_loop_kind(Arena *arena, const Stmt *s, Tape *tape)
{
    static const Loop kinds[] = {
        {.kind = LOOP_PARALLEL, .axis = NO_THREAD},
        {.kind = LOOP_VECTORIZED, .axis = NO_THREAD},
        {.kind = LOOP_SERIAL, .axis = NO_THREAD},
        {.kind = LOOP_THREAD, .axis = THREAD_X, .thread = "threadIdx.x"},
        {.kind = LOOP_THREAD, .axis = BLOCK_X, .thread = "blockIdx.x"},
    };
    if (s->kind != STMT_FOR)
        return NULL;
    const Loop *like = &DRAW_FROM(tape, kinds);
    Loop loop = s->loop;
    loop.kind = like->kind;
    loop.axis = like->axis;
    loop.thread = like->thread;
    return stmt_with_loop(arena, s, loop);
}

static const Stmt *swap_loops(Arena *arena, const Stmt *s, Tape *tape)
{
    (void)tape;
    if (s->kind != STMT_FOR || s->loop.body->kind != STMT_FOR)
        return NULL;
    const Stmt *inner = s->loop.body;
    return stmt_with_body(arena, inner, stmt_with_body(arena, s, inner->loop.body));
}

static const Stmt *swap_statements(Arena *arena, const Stmt *s, Tape *tape)
{
    if (s->kind != STMT_SEQ)
        return NULL;
    Stmts parts = s->seq;
    UNSHARE(arena, parts);
    const int first = draw(tape, parts.count - 1);
    parts.items[first] = s->seq.items[first + 1];
    parts.items[first + 1] = s->seq.items[first];
    return stmt_seq(arena, parts);
}

static const Stmt *drop_statement(Arena *arena, const Stmt *s, Tape *tape)
{
    if (s->kind != STMT_SEQ)
        return NULL;
    Stmts parts = s->seq;
    const int dropped = draw(tape, parts.count);
    REMOVE(arena, parts, dropped);
    return stmt_seq(arena, parts);
}

static const Stmt *drop_init(Arena *arena, const Stmt *s, Tape *tape)
{
    (void)tape;
    if (s->kind != STMT_BLOCK || !s->block->init)
        return NULL;
    Block block = *s->block;
    block.init = NULL;
    return stmt_with_block(arena, s, block);
}

static const Stmt *repeat_statement(Arena *arena, const Stmt *s, Tape *tape)
{
    (void)tape;
    if (s->kind != STMT_FOR)
        return NULL;
    const DType dtype = s->loop.var->dtype;
    return stmt_for(arena, expr_var(arena, "twice", dtype), expr_int(arena, dtype, 2), s);
}

static bool is_arithmetic(const Expr *e)
{
    return e->kind == EXPR_BINARY && (e->op <= OP_MUL || e->op == OP_MIN || e->op == OP_MAX);
}

static const Stmt *change_operator(Arena *arena, const Stmt *s, Tape *tape)
{
    static const Op ops[] = {OP_ADD, OP_SUB, OP_MUL, OP_MIN, OP_MAX};
    const Expr *e = some_expr(arena, s, is_arithmetic, tape);
    if (!e)
        return NULL;
    Op op = DRAW_FROM(tape, ops);
    /* Inputs span their types, and the validator trusts that no signed value overflows. */
    if (e->holds & HAS_LOAD && dtype_is_index(e->dtype) && (e->op == OP_MIN || e->op == OP_MAX))
        op = e->op == OP_MIN ? OP_MAX : OP_MIN;
    return with_expr(arena, s, e, expr_binary(arena, op, e->a, e->b));
}

/* Each gives NULL for a statement that it does not apply to. */
static const struct {
    const char *name;
    const Stmt *(*apply)(Arena *, const Stmt *, Tape *);
} damages[] = {
    {"drop or weaken a guard", weaken_guard},
    {"shift a store", shift_store},
    {"shift a load", shift_load},
    {"shift a binding", shift_binding},
    {"shift an extent", shift_extent},
    {"shrink a declared region", shrink_region},
    {"change a loop's kind", change_loop_kind},
    {"swap two loops", swap_loops},
    {"swap two statements", swap_statements},
    {"drop a statement", drop_statement},
    {"drop an init", drop_init},
    {"repeat a loop", repeat_statement},
    {"change an operator", change_operator},
};
_Static_assert(COUNT_OF(damages) <= MAX_DAMAGE_KINDS, "a Tally has a row for each kind");

int damage_kind_count(void)
{
    return COUNT_OF(damages);
}

const char *damage_kind_name(int kind)
{
    return damages[kind].name;
}

Mutant random_mutant(Arena *arena, const Func *before, const Func *after, Tape *tape)
{
    const NodeQuery everything = {.kinds = ANY_KIND};
    const int kind = draw(tape, COUNT_OF(damages));
    const Stmts all = find_stmts(arena, after->body, everything);
    /* Mostly, only what the step built is damaged. */
    const Stmts spared = one_in(tape, 4) ? (Stmts){0} : find_stmts(arena, before->body, everything);
    const int first = draw(tape, all.count);
    EACH (i, all) {
        const Stmt *s = all.items[(first + i) % all.count];
        const Stmt *damaged =
            stmts_find(spared, s) < 0 ? damages[kind].apply(arena, s, tape) : NULL;
        if (damaged) {
            Replacer replacer = {{arena, .stmt = replace_stmt}, s, damaged};
            const Stmt *body = rewrite_stmt(&replacer.base, after->body);
            return (Mutant){func_with_body(arena, after, body), kind};
        }
    }
    return (Mutant){NULL, kind};
}
