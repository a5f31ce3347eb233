/* A vectorized loop is cut into the machine's vectors, then narrower ones, then single iterations.
 * So is any innermost loop that plainly maps arrays to an array, as a compiler would; but not on
 * a GPU, where vectors serve only to load and store, and are split again. */
#include "passes/lower/widen.h"

enum { MOST_UNROLLED_VECTORS = 8, FEWEST_LANES = 4, LONGEST_UNNAMED = 5 /* nodes of an extent */ };

enum { GPU_LANES = 16, MOST_REGISTERS = 32 };

typedef struct {
    Scope scope;
    const Expr *outer_var; /* of the loop around the one at hand, or NULL */
} Vectorizer;

/* Whether a value that is no index passes through int64 here. */
static bool leaves_int64(const Expr *e)
{
    if (expr_is_call(e, BUILTIN_Q_MULTIPLY_SHIFT) ||
        expr_is_call(e, BUILTIN_Q_MULTIPLY_SHIFT_PER_AXIS))
        return true;
    if (e->kind == EXPR_CAST && dtype_is_float(e->a->dtype))
        return e->dtype.code == TYPE_UINT && e->dtype.bits == 32;
    return (e->kind == EXPR_CAST || (e->kind == EXPR_BINARY && op_is_comparison(e->op))) &&
           e->a->dtype.bits == 64;
}

/* The widest value fills one register, since gcc takes longer vectors through memory; bytes are
 * divided in 16 bits. An int64 that is the same in all lanes, such as the row of a gather, stays a
 * scalar. */
static int lanes_for(const Lowering *l, const Loop *loop)
{
    if (is_for_gpu(l))
        return GPU_LANES;
    const Stmt *body = loop->body;
    Exprs varying = stmt_defined_vars(l->arena, body);
    PUSH(l->arena, varying, loop->var);
    const Exprs nodes = find_exprs(l->arena, body, (NodeQuery){.kinds = ANY_KIND});
    const Stmts stores = stmt_stores(l->arena, body);
    int bits = 8;
    for (int i = 0; i < nodes.count + stores.count; i++) {
        const Expr *e =
            i < nodes.count ? nodes.items[i] : stores.items[i - nodes.count]->store.value;
        if (e->holds & HAS_LOAD && leaves_int64(e) && expr_uses_any(e, varying))
            bits = 64;
        else if (dtype_is_float(e->dtype))
            bits = (int)int_max(bits, int_max(e->dtype.bits, 32));
        else if (i >= nodes.count || (e->holds & HAS_LOAD && e->dtype.bits < 64) ||
                 (e->kind == EXPR_LOAD && expr_uses_any(e, varying)))
            bits = (int)int_max(bits,
                                expr_is_division(e) ? int_max(e->dtype.bits, 16) : e->dtype.bits);
    }
    return l->options.vector_bits / bits;
}

static const Stmt *in_order(Scope *scope, const Stmt *loop, Range range)
{
    Arena *arena = scope->base.arena;
    loop = loop_over(arena, loop, range, loop->loop.body);
    loop = loop->loop.kind == LOOP_VECTORIZED ? loop_of_kind(arena, loop, LOOP_SERIAL) : loop;
    loop = simplify_within(scope, loop);
    return loop ? scope_stmt_map(&scope->base, loop) : NULL;
}

/* The iterations from `first` on, as one vector. Where a guard differs by lane, that is done only
 * if it holds in all. NULL if it cannot be done. */
static const Stmt *one_vector(Scope *scope, const Stmt *loop, const Expr *first, int lanes)
{
    Arena *arena = scope->base.arena;
    const Expr *lane = expr_var(arena, "lane", first->dtype);
    const Subst at = subst_of(arena, EXPRS(loop->loop.var), EXPRS(expr_add(arena, first, lane)));
    const Stmt *body = stmt_subst(arena, loop->loop.body, &at);
    const Stmt *vector = widen_body(scope, body, lane, lanes);
    if (vector)
        return interleave_phases(scope, vector);
    const Range range = range_from_zero(arena, expr_int(arena, lane->dtype, lanes));
    const Domain domain = domain_of(arena, EXPRS(lane), LIST_LITERAL(Ranges, Range, range));
    const Exprs all = guards_on(scope->an, body, lane), inner = stmt_defined_vars(arena, body);
    const bool has_lets = find_exprs(arena, body, (NodeQuery){.kinds = KIND(EXPR_LET)}).count;
    const Expr *is_whole = expr_bool(arena, true);
    Exprs guards = {0};
    for (int i = 0; i < all.count && !has_lets; i++) {
        const Expr *condition = expr_uses_any(all.items[i], inner)
                                    ? NULL
                                    : guard_for_all(scope->an, all.items[i], domain);
        if (condition) {
            PUSH(arena, guards, all.items[i]);
            is_whole = expr_and(arena, is_whole, condition);
        }
    }
    vector =
        guards.count ? widen_body(scope, without_guards(arena, body, guards), lane, lanes) : NULL;
    if (!vector || expr_is_int(simplify(scope->an, is_whole), 0))
        return NULL;
    return stmt_if(arena, is_whole, vector, in_order(scope, loop, (Range){first, range.extent}));
}

/* As many vectors as fit `*range`, which is left with the remainder. NULL if there are none. */
static const Stmt *whole_vectors(Scope *scope, const Stmt *s, Range *range, int lanes)
{
    Arena *arena = scope->base.arena;
    Analyzer *an = scope->an;
    const Expr *zero = expr_constant(arena, range->min->dtype, 0);
    const Expr *count = whole_steps(an, *range, lanes);
    if (range->extent->kind == EXPR_INT
            ? range->extent->value < lanes
            : can_prove(an, expr_op_int(arena, OP_LT, range->extent, lanes)))
        return NULL;
    Loop loop = {expr_var_with_suffix(arena, s->loop.var, ""), zero, count,
                 .kind = count->kind == EXPR_INT && (count->value <= MOST_UNROLLED_VECTORS ||
                                                     s->loop.kind == LOOP_UNROLLED)
                             ? LOOP_UNROLLED
                             : LOOP_SERIAL};
    const Expr *first = expr_add(arena, range->min, expr_op_int(arena, OP_MUL, loop.var, lanes));
    const int mark = scope_enter_loop(scope, &loop);
    loop.body = one_vector(scope, s, simplify(an, first), lanes);
    analyzer_restore(an, mark);
    if (!loop.body)
        return NULL;
    *range = after_steps(an, *range, count, lanes);
    return expr_is_int(count, 1) ? loop.body : stmt_with_loop(arena, s, loop);
}

static bool is_costly(const Expr *e)
{
    const bool is_one_instruction =
        e->kind == EXPR_CALL && (e->builtin == BUILTIN_IF_THEN_ELSE ||
                                 (e->builtin >= BUILTIN_FLOOR && e->builtin <= BUILTIN_FABS));
    return dtype_is_float(e->dtype) &&
           (expr_is_op(e, OP_DIV) || (e->kind == EXPR_CALL && !is_one_instruction));
}

/* In scalars that is a branch, which the CPU may not predict. */
static bool chooses_by_data(const Expr *e)
{
    return expr_is_choice(e) && choice_condition(e)->holds & HAS_LOAD;
}

static bool is_irregular(const Stmt *s)
{
    return s->kind == STMT_FOR
               ? s->loop.kind != LOOP_UNROLLED
               : s->kind != STMT_SEQ && s->kind != STMT_STORE && s->kind != STMT_ALLOC;
}

static const Stmt *last_leaf(const Stmt *s)
{
    while (s->kind == STMT_SEQ || s->kind == STMT_FOR)
        s = s->kind == STMT_SEQ ? LAST(s->seq) : s->loop.body;
    return s;
}

/* Or one that repeats a pattern, as in an upsampling, of which compilers make shuffles. */
static bool is_short_step(const Expr *step)
{
    return step->kind == EXPR_INT ? step->value >= 0 && step->value <= 2
                                  : !step->holds && expr_has(step, expr_is_division);
}

/* Whether the loop over `across` takes the load through neighbouring columns; see transposes.c. */
static bool is_transposed(Arena *arena, const Expr *load, const Expr *step, const Expr *across)
{
    const Expr *index = load->args.items[0];
    return across && load->dtype.bits == 32 && step->kind == EXPR_INT &&
           step->value >= FEWEST_LANES && is_arithmetic(index) &&
           expr_is_int(step_along(analyzer_new(arena), index, across), 1);
}

/* If the body is one store, unrolled over rows too far apart for the loop to join them: the
 * variable of those rows. */
static const Expr *unrolled_rows(Arena *arena, const Loop *loop)
{
    const Stmt *rows = loop->body;
    if (rows->kind != STMT_FOR || rows->loop.body->kind != STMT_STORE ||
        loop->extent->kind != EXPR_INT)
        return NULL;
    const Expr *step =
        step_along(analyzer_new(arena), rows->loop.body->store.indices.items[0], rows->loop.var);
    return step->kind == EXPR_INT && step->value >= loop->extent->value ? rows->loop.var : NULL;
}

/* Apart from its own variables, it stores only to one cell, or one in each of its unrolled rows,
 * which moves by one; and it reads no other cell of that buffer. Loads that lie far apart pay only
 * beside costly arithmetic or a choice by data, or as shuffles. */
static bool is_plain_map(Scope *scope, const Stmt *loop)
{
    Arena *arena = scope->base.arena;
    const Stmt *body = loop->loop.body, *last = last_leaf(body);
    if (last->kind != STMT_STORE || body->holds & (HAS_EFFECT | HAS_DATA) ||
        stmt_has(body, is_irregular, NULL) || map_get(&scope->l->aliased, last->store.buffer))
        return false;
    const Expr *output = expr_load(arena, last->store.buffer, last->store.indices);
    const Expr *rows = unrolled_rows(arena, &loop->loop);
    const Expr *across = rows ? rows : ((Vectorizer *)scope)->outer_var;
    if (body != last && !rows && expr_uses_any(output, stmt_defined_vars(arena, body)))
        return false;
    const Exprs cells = cells_of(arena, body);
    const bool may_gather =
        stmt_has(body, NULL, is_costly) || stmt_has(body, NULL, chooses_by_data);
    EACH (i, cells) {
        const Expr *cell = cells.items[i], *index = cell->args.items[0];
        if (index->dtype.lanes != 1 || cell->buffer->data)
            return false;
        const Expr *step = step_along(analyzer_new(arena), index, loop->loop.var);
        if (cell->buffer == output->buffer
                ? cell != output || !expr_is_int(step, 1) || index->holds & HAS_LOAD
                : !may_gather && !is_short_step(step) && !is_transposed(arena, cell, step, across))
            return false;
    }
    const Stmts stmts =
        find_stmts(arena, body, (NodeQuery){.kinds = KIND(STMT_STORE) | KIND(STMT_ALLOC)});
    Buffers own = {0};
    EACH (i, stmts) {
        const Stmt *s = stmts.items[i];
        if (s->kind == STMT_ALLOC)
            PUSH(arena, own, s->buffer);
        else if (s->store.buffer != output->buffer && buffers_find(own, s->store.buffer) < 0)
            return false;
    }
    return true;
}

/* Whether iterations may run a second time, to no effect. */
static bool can_repeat(Scope *scope, const Stmt *loop)
{
    if (is_for_gpu(scope->l) || !is_plain_map(scope, loop))
        return false;
    const Exprs loads = stmt_loads(scope->base.arena, loop->loop.body);
    const Buffer *output = last_leaf(loop->loop.body)->store.buffer;
    EACH (i, loads)
        if (loads.items[i]->buffer == output || map_get(&scope->l->aliased, loads.items[i]->buffer))
            return false;
    return true;
}

/* Whether the loop walks along a temporary that is small enough for registers. If such a vector is
 * accessed from an odd lane on, gcc keeps it in memory even while it is summed. */
static bool walks_registers(Scope *scope, const Stmt *loop, int lanes)
{
    const Exprs cells = cells_of(scope->base.arena, loop->loop.body);
    EACH (i, cells) {
        const Expr *cell = cells.items[i], *size = cell->buffer->shape.items[0];
        const int64_t whole = scope->l->options.vector_bits / cell->dtype.bits;
        if (lanes < whole && size->kind == EXPR_INT && size->value <= MOST_REGISTERS * whole &&
            !func_has_param(&scope->l->func, cell->buffer) &&
            expr_is_int(step_along(scope->an, cell->args.items[0], loop->loop.var), 1))
            return true;
    }
    return false;
}

/* What remains after vectors of `lanes`, as one more that reaches back into the last; or NULL where
 * that gains nothing. */
static const Stmt *overlapping_vector(Scope *scope, const Stmt *s, Range rest, int lanes,
                                      bool has_phases)
{
    Arena *arena = scope->base.arena;
    const bool is_known = rest.extent->kind == EXPR_INT;
    const int64_t count = is_known ? rest.extent->value : lanes - 1;
    if (count <= 1 || !(has_phases || can_repeat(scope, s)) ||
        ((!is_known || walks_registers(scope, s, lanes)) &&
         !stmt_has(s->loop.body, NULL, is_costly)))
        return NULL;
    while (lanes > FEWEST_LANES && lanes / 2 >= count)
        lanes /= 2;
    if (count == lanes)
        return NULL;
    const Expr *first = simplify(
        scope->an, expr_op_int(arena, OP_SUB, expr_add(arena, rest.min, rest.extent), lanes));
    if (is_known)
        return one_vector(scope, s, first, lanes);
    const Expr *fits = expr_and(arena, expr_op(arena, OP_GE, first, s->loop.min),
                                expr_op_int(arena, OP_GT, rest.extent, 0));
    const Stmt *vector = one_vector(scope, s, first, lanes);
    return vector ? stmt_if(arena, simplify(scope->an, fits), vector, in_order(scope, s, rest))
                  : NULL;
}

static const Stmt *vectorize_within(Vectorizer *v, const Stmt *s)
{
    const Expr *outer_var = v->outer_var;
    if (s->kind == STMT_FOR)
        v->outer_var = s->loop.kind == LOOP_PARALLEL ? NULL : s->loop.var;
    s = scope_stmt_map(&v->scope.base, s);
    v->outer_var = outer_var;
    return s;
}

/* A loop along the outputs of a reduction tests for the first term at each; compilers leave that
 * test inside. NULL unless the loop is a plain map once the test is made before it. */
static const Stmt *unswitched(Scope *scope, const Stmt *loop)
{
    Arena *arena = scope->base.arena;
    const Stmt *body = loop->loop.body;
    if (loop->loop.kind != LOOP_SERIAL || is_for_gpu(scope->l) || body->kind != STMT_SEQ ||
        body->seq.count != 2)
        return NULL;
    const Stmt *test = body->seq.items[0], *update = body->seq.items[1];
    if (test->kind != STMT_IF || test->branch.otherwise ||
        !can_evaluate_early(scope->an, test->branch.condition) ||
        expr_uses(test->branch.condition, loop->loop.var) || update->kind != STMT_STORE)
        return NULL;
    const Stmt *later = stmt_with_body(arena, loop, update);
    if (!is_plain_map(scope, later))
        return NULL;
    const Stmt *first =
        stmt_with_body(arena, loop, stmt_seq(arena, STMTS(test->branch.then, update)));
    return stmt_if(arena, test->branch.condition, stmt_clone(arena, first), later);
}

static const Stmt *cut_into_vectors(Scope *scope, const Stmt *s, bool has_phases)
{
    Arena *arena = scope->base.arena;
    Range range = loop_range(s);
    Stmts parts = {0};
    const int widest = lanes_for(scope->l, &s->loop);
    if (range.extent->size > LONGEST_UNNAMED &&
        !can_prove(scope->an, expr_op_int(arena, OP_LT, range.extent, widest))) {
        const Expr *count = expr_var(arena, "count", range.extent->dtype);
        PUSH(arena, parts, stmt_bind(arena, count, range.extent));
        analyzer_assume(scope->an, expr_op_int(arena, OP_LE, count,
                                               int_min(const_bounds(scope->an, range.extent).max,
                                                       INT64_MAX / 2)));
        range.extent = count;
    }
    const int fewest = is_for_gpu(scope->l) ? 2 : FEWEST_LANES;
    const Stmt *rest = NULL;
    for (int lanes = widest; lanes >= 2 && (lanes == widest || lanes >= fewest); lanes /= 2) {
        const Stmt *vectors = whole_vectors(scope, s, &range, lanes);
        PUSH(arena, parts, vectors);
        rest = vectors ? overlapping_vector(scope, s, range, lanes, has_phases) : NULL;
        if (rest || (vectors && range.extent->kind != EXPR_INT))
            break;
    }
    rest = rest ? rest : in_order(scope, s, range);
    PUSH(arena, parts, rest);
    return stmt_seq(arena, parts);
}

/* The threads share the widest vectors, and one of them takes the rest. */
static const Stmt *share_out_vectors(Scope *scope, const Stmt *s)
{
    Arena *arena = scope->base.arena;
    const Stmt *serial =
        stmt_with_annotations(arena, loop_of_kind(arena, s, LOOP_SERIAL), (Attrs){0});
    Range rest = loop_range(s);
    const Stmt *vectors = whole_vectors(scope, serial, &rest, lanes_for(scope->l, &s->loop));
    if (!vectors || vectors->kind != STMT_FOR || vectors->loop.kind != LOOP_SERIAL)
        return vectorize_within((Vectorizer *)scope, s);
    Loop loop = vectors->loop;
    loop.kind = LOOP_PARALLEL;
    return stmt_seq(arena, STMTS(stmt_with_loop(arena, s, loop), in_order(scope, serial, rest)));
}

static const Stmt *vectorize_stmt(Rewriter *r, const Stmt *s)
{
    Scope *scope = (Scope *)r;
    const Stmt *branches = s->kind == STMT_FOR ? unswitched(scope, s) : NULL;
    if (branches)
        return vectorize_within((Vectorizer *)r, branches);
    const Stmt *phased = s->kind == STMT_FOR ? with_phases_written_out(scope, s) : NULL;
    if (phased)
        return cut_into_vectors(scope, phased, true);
    if (s->kind != STMT_FOR ||
        !(s->loop.kind == LOOP_VECTORIZED || (!is_for_gpu(scope->l) && is_plain_map(scope, s))))
        return vectorize_within((Vectorizer *)r, s);
    return s->loop.kind == LOOP_PARALLEL ? share_out_vectors(scope, s)
                                         : cut_into_vectors(scope, s, false);
}

const Stmt *vectorize_loops(Lowering *l, const Stmt *body)
{
    Vectorizer v = {.scope = scope_new(l, vectorize_stmt, NULL)};
    return vectorize_stmt(&v.scope.base, body);
}
