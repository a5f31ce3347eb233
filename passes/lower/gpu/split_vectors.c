/* A GPU computes on scalars, but loads and stores up to 16 bytes at once. So each vector becomes
 * its lanes, and a vector access that is contiguous and aligned becomes a copy to or from a private
 * array:
 *
 *     B[i:i + 4] = A[i:i + 4] * 2    =>    a[0:4] = A[i:i + 4]
 *                                          b[0] = a[0] * 2; ...; b[3] = a[3] * 2
 *                                          B[i:i + 4] = b[0:4] */
#include "passes/lower/gpu/gpu.h"

#include "ir/lanes.h"
#include "targets/limits.h"

typedef struct {
    Scope scope;
    const Stmt *at;
    Map arrays; /* a vector variable, a variable's buffer or a staged value -> its private array */
    Map values; /* the variable of a vector let -> its value */
    Map lets;   /* the same -> the scalar that stands for its lane `let_lane` */
    int let_lane;
    Stmts parts; /* what the statement at hand becomes */
} Splitter;

static const Expr *lane_of(Splitter *v, const Expr *e, int lane);

static const Expr *cell_of(Arena *arena, const Buffer *array, int lane)
{
    return expr_load(arena, array, EXPRS(expr_int(arena, DT_INT64, lane)));
}

static const Expr *whole(Arena *arena, const Buffer *array, int lanes)
{
    return expr_load(arena, array,
                     EXPRS(expr_ramp_of(arena, expr_int(arena, DT_INT64, 0),
                                        expr_int(arena, DT_INT64, 1), lanes)));
}

static const Buffer *new_array(Splitter *v, const char *name, DType dtype)
{
    Arena *arena = v->scope.base.arena;
    const Buffer *array = buffer_new(arena, (Buffer){name, dtype_with_lanes(dtype, 1),
                                                     EXPRS(expr_int(arena, DT_INT64, dtype.lanes)),
                                                     .scope.kind = SCOPE_LOCAL});
    PUSH(arena, v->parts, stmt_alloc(arena, array));
    return array;
}

/* The lane among those of all the vectors in turn. */
static const Expr *lane_among(Splitter *v, Exprs vectors, int64_t lane)
{
    for (int i = 0; i < vectors.count && lane >= 0; lane -= vectors.items[i++]->dtype.lanes)
        if (lane < vectors.items[i]->dtype.lanes)
            return lane_of(v, vectors.items[i], (int)lane);
    lowering_fail(v->scope.l, v->at,
                  "a shuffle must pick numbers, by constant indices within its vectors");
    return lane_of(v, vectors.items[0], 0);
}

static const Expr *reinterpreted(Arena *arena, DType dtype, const Expr *e)
{
    if (dtype_is_integer(dtype) && dtype_is_integer(e->dtype))
        return expr_convert(arena, dtype, e);
    return expr_call(arena, dtype, BUILTIN_REINTERPRET, EXPRS(e));
}

/* The first lane is in the lowest bits. */
static const Expr *lane_of_bits(Splitter *v, DType to, const Expr *e, int lane)
{
    Arena *arena = v->scope.base.arena;
    const int bits = e->dtype.bits;
    const DType from_word = {TYPE_UINT, e->dtype.bits, 1}, to_word = {TYPE_UINT, to.bits, 1};
    const Expr *word = NULL;
    for (int bit = lane * to.bits; bit < (lane + 1) * to.bits; bit += bits) {
        const Expr *part = reinterpreted(arena, from_word, lane_of(v, e, bit / bits));
        part = bit % bits ? expr_op_int(arena, OP_SHR, part, bit % bits) : part;
        part = expr_convert(arena, to_word, part);
        word =
            word ? expr_op(arena, OP_BIT_OR, word, expr_op_int(arena, OP_SHL, part, bit % to.bits))
                 : part;
    }
    return reinterpreted(arena, dtype_with_lanes(to, 1), word);
}

/* How many lanes of a load one instruction can move. */
static int copy_width(Splitter *v, const Expr *e)
{
    const Expr *index = e->kind == EXPR_LOAD ? e->args.items[0] : e;
    if (e->kind != EXPR_LOAD || index->kind != EXPR_RAMP || !expr_is_int(index->b, 1) ||
        e->buffer->data || e->dtype.code == TYPE_BOOL || expr_reads_memory(index))
        return 1;
    const Congruence start = congruence(v->scope.an, index->a);
    int width = (int)(WIDEST_COPY / element_bytes(e->buffer->dtype));
    while (width > 1 && (e->dtype.lanes % width || start.coefficient % width || start.base % width))
        width /= 2;
    return width;
}

static bool is_dot_product(const Expr *e)
{
    const bool is_extern = expr_is_call(e, BUILTIN_CALL_PURE_EXTERN) && e->args.count == 4 &&
                           e->args.items[0]->kind == EXPR_STRING &&
                           same_text(e->args.items[0]->string, "__dp4a");
    bool fits = (is_extern || expr_is_call(e, BUILTIN_DP4A)) && dtype_is_integer(e->dtype) &&
                e->dtype.bits == 32 && e->dtype.lanes == 1;
    for (int i = 0; fits && i < 2; i++) {
        const DType operand = e->args.items[is_extern + i]->dtype;
        fits = dtype_is_integer(operand) && operand.bits * operand.lanes == 32;
    }
    return fits;
}

/* CUDA has an instruction for operands of the sum's signedness. */
static const Expr *dot_product(Splitter *v, const Expr *e)
{
    Arena *arena = v->scope.base.arena;
    const Expr *const *arg = &e->args.items[e->args.count - 3];
    const Expr *sum = expr_convert(arena, e->dtype, lane_of(v, arg[2], 0)), *words[2];
    DType bytes[2];
    for (int i = 0; i < 2; i++) {
        bytes[i] = (DType){arg[i]->dtype.lanes == 1 ? e->dtype.code : arg[i]->dtype.code, 8, 1};
        words[i] = copy_width(v, arg[i]) == 4 ? arg[i] : lane_of_bits(v, e->dtype, arg[i], 0);
    }
    if (v->scope.l->options.language == LANG_CUDA && bytes[0].code == e->dtype.code &&
        bytes[1].code == e->dtype.code)
        return expr_call(arena, e->dtype, BUILTIN_DP4A, EXPRS(words[0], words[1], sum));
    for (int lane = 0; lane < 4; lane++)
        sum = expr_add(
            arena, sum,
            expr_mul(arena, expr_convert(arena, e->dtype, lane_of_bits(v, bytes[0], arg[0], lane)),
                     expr_convert(arena, e->dtype, lane_of_bits(v, bytes[1], arg[1], lane))));
    return sum;
}

static const Expr *lane_of_call(Splitter *v, const Expr *e, int lane)
{
    Arena *arena = v->scope.base.arena;
    const DType first = e->args.count ? e->args.items[0]->dtype : e->dtype;
    if (is_dot_product(e))
        return dot_product(v, e);
    if (e->builtin >= BUILTIN_VECTORLOW && e->builtin <= BUILTIN_VECTORCOMBINE)
        return lane_among(v, e->args,
                          lane + (e->builtin == BUILTIN_VECTORHIGH ? e->dtype.lanes : 0));
    if (e->builtin == BUILTIN_REINTERPRET && first.lanes != e->dtype.lanes &&
        first.bits * first.lanes == e->dtype.bits * e->dtype.lanes)
        return lane_of_bits(v, e->dtype, e->args.items[0], lane);
    const bool is_elementwise = e->builtin >= BUILTIN_EXP && e->builtin <= BUILTIN_IF_THEN_ELSE;
    bool has_vectors = e->dtype.lanes != 1;
    Expr copy = *e;
    copy.dtype.lanes = 1;
    UNSHARE(arena, copy.args);
    EACH (i, copy.args) {
        has_vectors |= e->args.items[i]->dtype.lanes != 1;
        copy.args.items[i] = lane_of(v, e->args.items[i], lane);
    }
    if (has_vectors && !is_elementwise)
        lowering_fail(v->scope.l, v->at, "in %s, T.%s can neither take nor give a vector",
                      language_name(v->scope.l->options.language), builtins[e->builtin].name);
    return expr_intern(arena, copy);
}

/* A let binds one lane at a time; a shuffle that wants another computes it anew. */
static const Expr *lane_of_let(Splitter *v, const Expr *e, int lane)
{
    Arena *arena = v->scope.base.arena;
    if (e->a->dtype.lanes == 1)
        return expr_let(arena, e->a, lane_of(v, e->b, 0), lane_of(v, e->c, lane));
    map_put(arena, &v->values, e->a, e->b);
    if (lane != v->let_lane || e->a->dtype.lanes != e->dtype.lanes)
        return lane_of(v, e->c, lane);
    const Expr *var = expr_var(arena, e->a->name, dtype_with_lanes(e->a->dtype, 1));
    const Expr *value = lane_of(v, e->b, lane);
    map_put(arena, &v->lets, e->a, var);
    const Expr *body = lane_of(v, e->c, lane);
    map_put(arena, &v->lets, e->a, NULL);
    return expr_let(arena, var, value, body);
}

/* Any lane of a scalar is that scalar, without the vectors inside it. */
static const Expr *lane_of(Splitter *v, const Expr *e, int lane)
{
    Arena *arena = v->scope.base.arena;
    if (e->dtype.lanes < 1)
        lowering_fail(v->scope.l, v->at, "a GPU has no scalable vectors");
    if (v->scope.l->has_failed)
        return expr_constant(arena, DT_INT64, 0);
    lane = e->dtype.lanes == 1 ? 0 : lane;
    const Buffer *array = map_get(&v->arrays, e);
    array = array || e->kind != EXPR_LOAD ? array : map_get(&v->arrays, e->buffer);
    if (array)
        return cell_of(arena, array, lane);
    switch (e->kind) {
    case EXPR_VAR:
        if (lane == v->let_lane && map_get(&v->lets, e))
            return map_get(&v->lets, e);
        return map_get(&v->values, e) ? lane_of(v, map_get(&v->values, e), lane) : e;
    case EXPR_RAMP:
        return expr_add(arena, lane_of(v, e->a, 0),
                        expr_op_int(arena, OP_MUL, lane_of(v, e->b, 0), lane));
    case EXPR_BROADCAST:
        return lane_of(v, e->a, lane % e->a->dtype.lanes);
    case EXPR_BINARY:
        return expr_binary(arena, e->op, lane_of(v, e->a, lane), lane_of(v, e->b, lane));
    case EXPR_NOT:
    case EXPR_BIT_NOT:
        return expr_unary(arena, e->kind, lane_of(v, e->a, lane));
    case EXPR_CAST:
        return expr_cast(arena, dtype_with_lanes(e->dtype, 1), lane_of(v, e->a, lane));
    case EXPR_SELECT:
        return expr_select(arena, lane_of(v, e->a, lane), lane_of(v, e->b, lane),
                           lane_of(v, e->c, lane));
    case EXPR_LET:
        return lane_of_let(v, e, lane);
    case EXPR_LOAD:
        return expr_load(arena, e->buffer, EXPRS(lane_of(v, e->args.items[0], lane)));
    case EXPR_CALL:
        return lane_of_call(v, e, lane);
    case EXPR_SHUFFLE: {
        const Expr *at = e->args.items[e->split + lane];
        return lane_among(v, SLICE(Exprs, e->args, 0, e->split),
                          at->kind == EXPR_INT ? at->value : -1);
    }
    default:
        return e;
    }
}

static const Expr *split_expr(Rewriter *r, const Expr *e)
{
    return lane_of((Splitter *)r, e, 0);
}

static const Expr *lanes_from(Arena *arena, const Expr *load, int first, int count)
{
    const Expr *index = load->args.items[0];
    return expr_load(
        arena, load->buffer,
        EXPRS(expr_ramp_of(arena, expr_op_int(arena, OP_ADD, index->a, first), index->b, count)));
}

static void assign(Splitter *v, const Expr *cells, const Expr *value);

static bool is_worth_copying(Splitter *v, const Expr *load)
{
    return copy_width(v, load) > 1 && !is_private(load->buffer);
}

static bool is_uniform_choice(const Expr *e)
{
    return e->dtype.lanes > 1 && expr_is_call(e, BUILTIN_IF_THEN_ELSE) &&
           e->args.items[0]->dtype.lanes == 1;
}

/* Puts the loads that `e` is sure to make into arrays, and notes them in `staged`. */
static void stage(Splitter *v, const Expr *e, Exprs *staged)
{
    Arena *arena = v->scope.base.arena;
    if (e->dtype.lanes <= 1 || !(e->holds & HAS_LOAD) || map_get(&v->arrays, e))
        return;
    if (is_worth_copying(v, e) || is_uniform_choice(e)) {
        const Buffer *array = new_array(
            v, e->kind == EXPR_LOAD ? text_concat(arena, e->buffer->name, "_lanes") : "chosen",
            e->dtype);
        assign(v, whole(arena, array, e->dtype.lanes), e);
        map_put(arena, &v->arrays, e, array);
        PUSH(arena, *staged, e);
    } else if (e->kind == EXPR_LOAD || e->kind == EXPR_CALL || e->kind == EXPR_SHUFFLE) {
        for (int i = 0; i < (expr_is_call(e, BUILTIN_IF_THEN_ELSE) ? 1 : e->args.count); i++)
            stage(v, e->args.items[i], staged);
    } else {
        stage(v, e->a, staged);
        if (e->b)
            stage(v, e->b, staged);
        if (e->kind == EXPR_SELECT)
            stage(v, e->c, staged);
    }
}

static const Stmt *assignment(Splitter *v, const Expr *cells, const Expr *value)
{
    const Stmts outer = v->parts;
    v->parts = (Stmts){0};
    assign(v, cells, value);
    const Stmt *s = stmt_seq(v->scope.base.arena, v->parts);
    v->parts = outer;
    return s;
}

/* Whether a lane may load what an earlier one has stored. */
static bool reads_other_lanes(Arena *arena, const Expr *cells, const Expr *value)
{
    const Expr *index = cells->args.items[0];
    const bool has_own_cells =
        cells->buffer->dtype.lanes > 1 ||
        (index->kind == EXPR_RAMP && index->b->kind == EXPR_INT && index->b->value);
    const bool mixes =
        find_subexprs(arena, value, (NodeQuery){KIND(EXPR_SHUFFLE), .holds = HAS_LOAD}).count;
    Exprs loads = {0};
    expr_collect_loads(arena, value, &loads);
    EACH (i, loads)
        if (storage_buffer(loads.items[i]->buffer) == storage_buffer(cells->buffer) &&
            (loads.items[i] != cells || !has_own_cells || mixes))
            return true;
    return false;
}

static void assign(Splitter *v, const Expr *cells, const Expr *value)
{
    Arena *arena = v->scope.base.arena;
    const int lanes = cells->dtype.lanes;
    const int width = (int)int_min(copy_width(v, cells), copy_width(v, value));
    const bool overlaps = reads_other_lanes(arena, cells, value);
    Exprs staged = {0};
    if (width > 1 && !overlaps && (is_worth_copying(v, cells) || is_worth_copying(v, value))) {
        for (int first = 0; first < lanes; first += width)
            PUSH(arena, v->parts,
                 stmt_assign(arena, lanes_from(arena, cells, first, width),
                             lanes_from(arena, value, first, width)));
    } else if (is_uniform_choice(value)) {
        const Expr *const *arg = value->args.items;
        const Stmt *yes = assignment(v, cells, arg[1]), *no = assignment(v, cells, arg[2]);
        PUSH(arena, v->parts, stmt_if(arena, lane_of(v, arg[0], 0), yes, no));
    } else if (overlaps || is_worth_copying(v, cells)) {
        const Expr *own = whole(
            arena, new_array(v, text_concat(arena, cells->buffer->name, "_lanes"), value->dtype),
            lanes);
        assign(v, own, value);
        assign(v, cells, own);
    } else {
        stage(v, value, &staged);
        for (int lane = 0; lane < lanes && !v->scope.l->has_failed; lane++) {
            v->let_lane = lane;
            const Expr *cell = lane_of(v, cells, lane), *own = lane_of(v, value, lane);
            if (!v->scope.l->has_failed)
                PUSH(arena, v->parts, stmt_assign(arena, cell, own));
        }
    }
    EACH (i, staged)
        map_put(arena, &v->arrays, staged.items[i], NULL);
}

static const Stmt *split_stmt(Rewriter *r, const Stmt *s)
{
    Splitter *v = (Splitter *)r;
    Arena *arena = r->arena;
    const Expr *value = s->kind == STMT_STORE  ? s->store.value
                        : s->kind == STMT_BIND ? s->bind.value
                                               : NULL;
    v->at = s->offset ? s : v->at;
    v->parts = (Stmts){0};
    if (s->kind == STMT_ALLOC && s->buffer->dtype.lanes > 1) {
        map_put(arena, &v->arrays, s->buffer, new_array(v, s->buffer->name, s->buffer->dtype));
    } else if (!value || value->dtype.lanes <= 1) {
        return stmt_map(r, s);
    } else if (s->kind == STMT_BIND) {
        const Buffer *array = new_array(v, s->bind.var->name, value->dtype);
        assign(v, whole(arena, array, value->dtype.lanes), value);
        map_put(arena, &v->arrays, s->bind.var, array);
    } else {
        assign(v, expr_load(arena, s->store.buffer, s->store.indices), value);
    }
    return stmt_seq(arena, v->parts);
}

static bool needs_splitting(const Expr *e)
{
    return e->dtype.lanes != 1 || is_dot_product(e);
}

const Stmt *split_vectors(Lowering *l, const Stmt *body)
{
    Splitter v = {.scope = scope_new(l, split_stmt, split_expr)};
    return stmt_has(body, NULL, needs_splitting) ? split_stmt(&v.scope.base, body) : body;
}
