/* One walk over each function tallies its constants by the part that they play. */
#include "ir/interp/constants.h"

#include "ir/base/map.h"
#include "ir/interp/number.h"
#include "ir/visit.h"

#include <math.h>
#include <stdlib.h>

typedef enum { USE_FLOAT, USE_THRESHOLD, USE_SIZE, USE_COUNT, USE_NONE } Use;
enum { BOTH_SIDES = 3 };

typedef struct {
    const Expr *constant;
    unsigned sides;  /* a bit for each function that has it */
    bool is_operand; /* of the comparison itself, like 256 but not 32 in i * 32 + j < 256 */
} Tally;
typedef LIST_OF(Tally *) Tallies;

typedef struct {
    Visitor base;
    Arena *arena;
    unsigned side;
    Use use; /* of the constants in the expression being visited */
    bool is_operand;
    double trips;    /* of the loops around; infinite if one has a symbolic extent */
    Mentions loaded; /* variables that are bound to data */
    Map by_value[USE_COUNT];
    Tallies tallies[USE_COUNT];
} Gatherer;

static void tally(Gatherer *g, Use use, const Expr *e)
{
    const Expr *key = e->kind == EXPR_INT ? expr_int(g->arena, DT_INT64, e->value)
                                          : expr_float(g->arena, e->dtype, e->real);
    Tally *t = map_get(&g->by_value[use], key);
    if (!t) {
        t = NEW(g->arena, Tally);
        t->constant = key;
        map_put(g->arena, &g->by_value[use], key, t);
        PUSH(g->arena, g->tallies[use], t);
    }
    t->sides |= g->side;
    t->is_operand |= g->is_operand;
}

/* Schedules bring in the identities of reductions, and the ordinary inputs hold zeros. Neither a
 * bound nor a number of 8 bits or fewer passes for a rounded form of another. */
static void gather_float(Gatherer *g, const Expr *e)
{
    const double size = fabs(e->real);
    const bool is_tiny_type = e->dtype.bits <= 8;
    if (!(size > 0 && size < 0x1p40) || (!is_tiny_type && size >= float_format(e->dtype)->largest))
        return;
    if (size != 1 && !is_tiny_type && !g->is_operand)
        tally(g, USE_FLOAT, e);
    if (g->use == USE_THRESHOLD)
        tally(g, USE_THRESHOLD, e);
}

static void gather_size(Gatherer *g, double size)
{
    if (size < 0x1p31)
        tally(g, USE_SIZE, expr_int(g->arena, DT_INT64, (int64_t)size));
}

static bool is_data(const Gatherer *g, const Expr *e)
{
    return e->holds & HAS_LOAD || e->mentions & g->loaded || dtype_is_float(e->dtype);
}

static void gather_expr(Visitor *v, const Expr *e)
{
    Gatherer *g = (Gatherer *)v;
    const Use outer_use = g->use;
    const bool outer_is_operand = g->is_operand;
    const bool compares =
        e->kind == EXPR_BINARY && (op_is_comparison(e->op) || e->op == OP_MIN || e->op == OP_MAX);
    if (e->kind == EXPR_FLOAT)
        gather_float(g, e);
    else if (e->kind == EXPR_INT && g->use != USE_NONE && e->dtype.code != TYPE_BOOL)
        tally(g, g->use, e);
    else if (compares)
        g->use = is_data(g, e->a) || is_data(g, e->b) ? USE_THRESHOLD : USE_SIZE;
    else if ((expr_is_division(e) || expr_is_op(e, OP_BIT_AND)) && !is_data(g, e))
        g->use = USE_SIZE;
    else if (expr_is_op(e, OP_SHR) && e->b->kind == EXPR_INT && !is_data(g, e))
        gather_size(g, exp2((double)e->b->value));
    else if (e->kind == EXPR_CAST && dtype_is_integer(e->dtype) && !is_data(g, e))
        gather_size(g, exp2(e->dtype.bits));
    else if (e->kind == EXPR_LOAD)
        g->use = USE_NONE;
    else if (e->kind == EXPR_LET && is_data(g, e->b))
        g->loaded |= e->a->mentions;
    if (e->kind != EXPR_CAST && e->kind != EXPR_BROADCAST)
        g->is_operand = compares;
    expr_walk(v, e);
    g->use = outer_use;
    g->is_operand = outer_is_operand;
}

/* A temporary of a fixed shape may be too small from some size on. */
static void gather_shape(Gatherer *g, const Buffer *buffer)
{
    EACH (i, buffer->shape)
        if (buffer->shape.items[i]->kind == EXPR_INT)
            tally(g, USE_SIZE, buffer->shape.items[i]);
}

static void gather_stmt(Visitor *v, const Stmt *s)
{
    Gatherer *g = (Gatherer *)v;
    if (s->kind == STMT_BIND && is_data(g, s->bind.value))
        g->loaded |= s->bind.var->mentions;
    const double outer_trips = g->trips;
    if (s->kind == STMT_FOR || s->kind == STMT_LAUNCH)
        g->trips *=
            s->loop.extent->kind == EXPR_INT ? fabs((double)s->loop.extent->value) : INFINITY;
    if (s->kind == STMT_STORE) /* a nest of a fixed size may fall short from some size on */
        gather_size(g, g->trips);
    if (s->kind == STMT_ALLOC)
        gather_shape(g, s->buffer);
    for (int i = 0; s->kind == STMT_BLOCK && i < s->block->allocs.count; i++)
        gather_shape(g, s->block->allocs.items[i]);
    stmt_walk(v, s);
    g->trips = outer_trips;
}

static double value_of(const Tally *t)
{
    return t->constant->kind == EXPR_INT ? (double)t->constant->value : t->constant->real;
}

static int rank_of(const Tally *t)
{
    return (t->sides == BOTH_SIDES) * 2 + !t->is_operand;
}

/* Large constants first: the ordinary inputs already reach the small ones. */
static int compare_tallies(const void *left, const void *right)
{
    const Tally *a = *(const Tally *const *)left, *b = *(const Tally *const *)right;
    const double x = value_of(a), y = value_of(b);
    if (rank_of(a) != rank_of(b))
        return rank_of(a) - rank_of(b);
    if (x != y)
        return fabs(x) > fabs(y) || (x == -y && x > 0) ? -1 : 1;
    return (a->constant->hash > b->constant->hash) - (a->constant->hash < b->constant->hash);
}

static Exprs ranked(Arena *arena, Tallies tallies)
{
    Exprs constants = {0};
    if (tallies.count)
        qsort((void *)tallies.items, (size_t)tallies.count, sizeof(Tally *), compare_tallies);
    EACH (i, tallies)
        PUSH(arena, constants, tallies.items[i]->constant);
    return constants;
}

Constants gather_constants(Arena *arena, const Func *a, const Func *b)
{
    Gatherer g = {{gather_stmt, gather_expr}, arena, .use = USE_NONE, .trips = 1};
    for (g.side = 1; g.side < BOTH_SIDES; g.side++) {
        g.loaded = 0;
        gather_stmt(&g.base, (g.side == 1 ? a : b)->body);
    }
    Constants constants = {.thresholds = ranked(arena, g.tallies[USE_THRESHOLD]),
                           .sizes = ranked(arena, g.tallies[USE_SIZE])};
    EACH (i, g.tallies[USE_FLOAT]) {
        const Tally *t = g.tallies[USE_FLOAT].items[i];
        if (t->sides != BOTH_SIDES)
            constants.roundoff = fmax(constants.roundoff, float_roundoff(t->constant->dtype));
    }
    return constants;
}
