/* A loop whose iterations each store a few neighbouring cells, as in an upsampling, gets a vector
 * for each of those phases. The vectors are shuffled into the order of memory before they are
 * stored.
 */
#include "passes/lower/widen.h"

#include "ir/lanes.h"

enum { MOST_PHASES = 8, MOST_PLAIN_PHASES = 3 /* a longer loop makes vectors itself */ };

static bool has_plain_stores(const Lowering *l, const Stmt *store)
{
    const Buffer *buffer = store->store.buffer;
    const DType dtype = buffer->dtype;
    return !(store->holds & (HAS_EFFECT | HAS_DATA)) && !buffer->data &&
           !map_get(&l->aliased, buffer) && dtype.lanes == 1 &&
           ((dtype_is_integer(dtype) && dtype.bits >= 8) ||
            (dtype.code == TYPE_FLOAT && dtype.bits >= 32)) &&
           !expr_uses_buffer(store->store.value, buffer) &&
           is_arithmetic(store->store.indices.items[0]);
}

const Stmt *with_phases_written_out(Scope *scope, const Stmt *loop)
{
    Arena *arena = scope->base.arena;
    const Stmt *inner = loop->loop.body;
    if (is_for_gpu(scope->l) || loop->loop.kind == LOOP_PARALLEL || inner->kind != STMT_FOR ||
        inner->loop.extent->kind != EXPR_INT || inner->loop.body->kind != STMT_STORE)
        return NULL;
    const int64_t phases = inner->loop.extent->value;
    const Stmt *store = inner->loop.body;
    const Expr *index = store->store.indices.items[0];
    const int most = inner->loop.kind == LOOP_UNROLLED ? MOST_PHASES : MOST_PLAIN_PHASES;
    if (phases < 2 || phases > most || !has_plain_stores(scope->l, store) ||
        !expr_is_int(step_along(analyzer_new(arena), index, inner->loop.var), 1) ||
        !expr_is_int(step_along(analyzer_new(arena), index, loop->loop.var), phases))
        return NULL;
    const int mark = scope_enter_loop(scope, &loop->loop);
    Stmts stores = {0};
    bool has_rows = false;
    for (int64_t phase = 0; phase < phases; phase++)
        PUSH(arena, stores, simplify_within(scope, nth_iteration(arena, inner, phase)));
    analyzer_restore(scope->an, mark);
    const Stmt *body = stmt_seq(arena, stores);
    const Exprs loads = stmt_loads(arena, body);
    EACH (i, loads) {
        const Expr *step =
            step_along(analyzer_new(arena), loads.items[i]->args.items[0], loop->loop.var);
        if (step->kind != EXPR_INT || step->value < 0 || step->value > 2)
            return NULL;
        has_rows |= step->value == 1;
    }
    return has_rows ? loop_of_kind(arena, stmt_with_body(arena, loop, body), LOOP_VECTORIZED)
                    : NULL;
}

typedef struct {
    Arena *arena;
    Stmts parts;
} Interleaver;

static const Expr *named(Interleaver *in, const Expr *value)
{
    const Expr *var = expr_var(in->arena, "phase", value->dtype);
    PUSH(in->arena, in->parts, stmt_bind(in->arena, var, value));
    return var;
}

/* The `nth` vector of a row that takes its elements from `rows` by turns. */
static const Expr *by_turns(Interleaver *in, Exprs rows, int nth)
{
    const DType dtype = rows.items[0]->dtype;
    const Expr *mixed = rows.items[0];
    for (int row = 1; row < rows.count; row++) {
        Ints picks = {0};
        for (int lane = 0; lane < dtype.lanes; lane++) {
            const int place = nth * dtype.lanes + lane, source = place / rows.count;
            PUSH(in->arena, picks,
                 place % rows.count == row ? dtype.lanes + source
                 : row == 1                ? source
                                           : lane);
        }
        mixed = named(in, expr_shuffle(in->arena, dtype, EXPRS(mixed, rows.items[row]), picks));
    }
    return mixed;
}

/* An even number of phases takes fewer shuffles by halves. */
static Exprs interleaved(Interleaver *in, Exprs phases)
{
    Exprs vectors = {0};
    if (phases.count % 2 != 0) {
        EACH (i, phases)
            PUSH(in->arena, vectors, by_turns(in, phases, i));
        return vectors;
    }
    Exprs halves[2] = {{0}, {0}};
    EACH (i, phases)
        PUSH(in->arena, halves[i % 2], phases.items[i]);
    const Exprs even = interleaved(in, halves[0]), odd = interleaved(in, halves[1]);
    EACH (i, phases)
        PUSH(in->arena, vectors, by_turns(in, EXPRS(even.items[i / 2], odd.items[i / 2]), i % 2));
    return vectors;
}

/* Whether the vector stores fill the gaps of the first one, and none reads what they write. */
static bool are_phases(Scope *scope, Stmts stores)
{
    Arena *arena = scope->base.arena;
    if (is_for_gpu(scope->l) || stores.count < 2 || stores.count > MOST_PHASES)
        return false;
    EACH (i, stores) {
        const Stmt *store = stores.items[i], *first = stores.items[0];
        if (store->kind != STMT_STORE || store->store.buffer != first->store.buffer ||
            !has_plain_stores(scope->l, store))
            return false;
        const Expr *index = store->store.indices.items[0];
        if (index->kind != EXPR_RAMP || !expr_is_int(index->b, stores.count) ||
            !can_prove_equal(scope->an, index->a,
                             expr_op_int(arena, OP_ADD, first->store.indices.items[0]->a, i)))
            return false;
    }
    return true;
}

const Stmt *interleave_phases(Scope *scope, const Stmt *vector)
{
    Arena *arena = scope->base.arena;
    const Stmts stores = stmt_parts(arena, vector);
    if (!are_phases(scope, stores))
        return vector;
    Interleaver in = {arena, {0}};
    Exprs values = {0};
    EACH (i, stores)
        PUSH(arena, values, named(&in, stores.items[i]->store.value));
    values = interleaved(&in, values);
    const Expr *start = stores.items[0]->store.indices.items[0]->a;
    EACH (i, values) {
        const int lanes = values.items[i]->dtype.lanes;
        const Expr *index =
            expr_ramp_of(arena, expr_op_int(arena, OP_ADD, start, (int64_t)i * lanes),
                         expr_int(arena, start->dtype, 1), lanes);
        PUSH(arena, in.parts,
             stmt_store(arena, stores.items[0]->store.buffer, EXPRS(index), values.items[i]));
    }
    return stmt_seq(arena, in.parts);
}
