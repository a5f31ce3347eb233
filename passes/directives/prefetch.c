/* prefetch: hints for the cache lines that a later iteration of a loop reads. */
#include "ir/query.h"
#include "ir/subst.h"
#include "ir/visit.h"
#include "passes/directives/common.h"
#include "passes/rewrite/edit.h"

enum { LINE_BYTES = 64 };
typedef enum { CLAMP, GUARD, NONFAULTING } Strategy;
typedef LIST_OF(Intervals) Boxes;

/* Whether the boxes move together, so that their hull keeps its size. */
static bool keep_their_distance(Analyzer *an, Intervals a, Intervals b)
{
    EACH (d, a)
        if (simplify(an, expr_sub(analyzer_arena(an), a.items[d].min, b.items[d].min))->kind !=
            EXPR_INT)
            return false;
    return true;
}

/* Whether their hull is no larger than the two, up to a cache line's worth along the last axis. */
static bool are_neighbours(Analyzer *an, Intervals a, Intervals b, int64_t per_line)
{
    Arena *arena = analyzer_arena(an);
    EACH (d, a) {
        const int64_t gap = d + 1 == a.count ? per_line : 1;
        if (!can_prove(an, expr_le(arena, a.items[d].min,
                                   expr_op_int(arena, OP_ADD, b.items[d].max, gap))) ||
            !can_prove(an, expr_le(arena, b.items[d].min,
                                   expr_op_int(arena, OP_ADD, a.items[d].max, gap))))
            return false;
    }
    return true;
}

static int64_t elements_per_line(const Buffer *buffer)
{
    const int64_t bits =
        (int64_t)buffer->dtype.bits * (buffer->dtype.lanes > 0 ? buffer->dtype.lanes : 1);
    return bits > LINE_BYTES * 8L ? 1 : LINE_BYTES * 8L / bits;
}

/* An index may come from a parameter, as the row of a table does, if one iteration uses one. */
static void require_known_ahead(Schedule *s, const Stmt *loop, const Access *read,
                                const Expr *index)
{
    Exprs loads = {0};
    expr_collect_loads(s->arena, index, &loads);
    EACH (i, loads)
        if (!func_has_param(s->state.func, loads.items[i]->buffer) ||
            expr_uses_domain(loads.items[i], read->domain) ||
            stmt_really_writes(loop, loads.items[i]->buffer))
            refuse(s, NODES(read->stmt, loop),
                   "%s depends on %s, which is not known when an iteration of {1} starts",
                   access_text(s->arena, read), expr_text(s->arena, loads.items[i]));
}

/* What one iteration of `loop` reads. */
static Boxes boxes_read(Schedule *s, const Stmt *loop, const Buffer *buffer)
{
    Arena *arena = s->arena;
    Analyzer *an = sch_analyzer(s);
    Boxes boxes = {0};
    const Accesses accesses = footprint_of(arena, (Stmts){0}, loop->loop.body, buffer).list;
    EACH (i, accesses) {
        const Access *read = &accesses.items[i];
        if (read->is_write || read->is_opaque)
            continue;
        Intervals box = {0};
        EACH (d, read->indices) {
            require_known_ahead(s, loop, read, read->indices.items[d]);
            const Range range =
                interval_cover(an, interval_of_expr(an, read->indices.items[d], read->domain),
                               range_from_zero(arena, buffer->shape.items[d]));
            PUSH(arena, box, interval_of_range(arena, range));
        }
        int at = 0;
        while (at < boxes.count &&
               !(keep_their_distance(an, boxes.items[at], box) &&
                 are_neighbours(an, boxes.items[at], box, elements_per_line(buffer))))
            at++;
        if (at == boxes.count)
            PUSH(arena, boxes, box);
        else
            EACH (d, box)
                boxes.items[at].items[d] =
                    interval_union(an, boxes.items[at].items[d], box.items[d]);
    }
    return boxes;
}

/* The loops, and the indices under them, that visit one cell of each cache line of `box`. */
static Exprs line_starts(Analyzer *an, Region box, Domain *loops)
{
    Arena *arena = analyzer_arena(an);
    int64_t *steps = NEW_ARRAY(arena, int64_t, box.ranges.count),
            step = elements_per_line(box.buffer);
    for (int d = box.ranges.count - 1; d >= 0; d--) {
        steps[d] = step;
        const Expr *size = box.buffer->shape.items[d];
        const bool rows_share_lines = !box.buffer->strides.count && size->kind == EXPR_INT &&
                                      size->value > 0 && size->value < step;
        step = rows_share_lines ? step / size->value : 1;
    }
    Exprs indices = {0};
    EACH (d, box.ranges) {
        const Range range = box.ranges.items[d];
        const Expr *stride = expr_int(arena, range.extent->dtype, steps[d]);
        const Expr *lines = simplify(an, expr_ceildiv(arena, range.extent, stride)),
                   *index = range.min;
        if (!expr_is_int(lines, 1)) {
            const Expr *var =
                expr_var(arena, text_numbered(arena, "line", loops->count), lines->dtype);
            PUSH(arena, *loops, (VarRange){var, range_from_zero(arena, lines)});
            index = expr_add(arena, index, expr_mul(arena, var, stride));
        }
        PUSH(arena, indices, simplify(an, index));
    }
    return indices;
}

static const Expr *clamped(Analyzer *an, const Expr *index, const Expr *size)
{
    Arena *arena = analyzer_arena(an);
    const Expr *zero = expr_int(arena, index->dtype, 0), *inside = index;
    if (index != zero && !can_prove(an, expr_lt(arena, index, size)))
        inside = expr_min(arena, index, simplify(an, expr_op_int(arena, OP_SUB, size, 1)));
    return can_prove(an, expr_le(arena, zero, index)) ? inside : expr_max(arena, inside, zero);
}

static const Expr *bounds_check(Analyzer *an, const Expr *index, const Expr *size)
{
    Arena *arena = analyzer_arena(an);
    const Exprs bounds =
        EXPRS(expr_le(arena, expr_int(arena, index->dtype, 0), index), expr_lt(arena, index, size));
    const Expr *check = expr_bool(arena, true);
    EACH (i, bounds)
        if (!expr_is_int(index, 0) && !can_prove(an, bounds.items[i]))
            check = expr_and(arena, check, bounds.items[i]);
    return check;
}

typedef struct {
    Rewriter base;
    Analyzer *an;
} Clamping;

/* A load in an index is a real one, so it stays inside its buffer whatever the strategy. */
static const Expr *clamp_loads(Rewriter *r, const Expr *e)
{
    e = e->holds & HAS_LOAD ? expr_map(r, e) : e;
    if (e->kind != EXPR_LOAD)
        return e;
    Exprs indices = {0};
    EACH (d, e->args)
        PUSH(r->arena, indices,
             clamped(((Clamping *)r)->an, e->args.items[d], e->buffer->shape.items[d]));
    return expr_load(r->arena, e->buffer, indices);
}

static const Stmt *prefetch_box(Schedule *s, const Stmt *loop, Region box, Strategy strategy)
{
    Arena *arena = s->arena;
    Domain loops = {0};
    Exprs indices = line_starts(sch_analyzer(s), box, &loops);
    Analyzer *an = sch_analyzer_at(s, loop);
    analyzer_bind_domain(an, loops);
    Clamping clamping = {{.arena = arena, .expr = clamp_loads}, an};
    const Expr *inside = expr_bool(arena, true);
    EACH (d, indices) {
        const Expr *index = clamp_loads(&clamping.base, indices.items[d]),
                   *size = box.buffer->shape.items[d];
        indices.items[d] = strategy == CLAMP ? clamped(an, index, size) : index;
        if (strategy == GUARD)
            inside = expr_and(arena, inside, bounds_check(an, index, size));
    }
    EACH (i, loops)
        loops.items[i].range = range_map(&clamping.base, loops.items[i].range);
    /* The constants say: for reading, keep in all levels, of the data cache. */
    const Expr *address = expr_call(arena, DT_HANDLE, BUILTIN_ADDRESS_OF,
                                    EXPRS(expr_load(arena, box.buffer, indices)));
    const Stmt *call = stmt_evaluate(
        arena,
        expr_call(arena, DT_VOID, BUILTIN_CALL_LLVM_INTRIN,
                  EXPRS(expr_string(arena, "llvm.prefetch"), address, expr_int(arena, DT_INT32, 0),
                        expr_int(arena, DT_INT32, 3), expr_int(arena, DT_INT32, 1))));
    return nest_loops(arena, loops,
                      expr_is_int(inside, 1) ? call : stmt_if(arena, inside, call, NULL));
}

Value prim_prefetch(Schedule *s, Value *arg)
{
    Arena *arena = s->arena;
    const Strategy strategy =
        (Strategy)word_index(s, "strategy", arg[3].string, WORDS("clamp", "guard", "nonfaulting"));
    const Buffer *buffer = buffer_named(s, arg[0].string);
    const Stmt *loop = sch_stmt(s, arg[1]);
    if (!func_has_param(s->state.func, buffer))
        refuse(s, NO_NODES, "%s is not a parameter, and only those can be prefetched",
               buffer->name);
    for (const Stmt *outer = loop; outer; outer = sch_parent(s, outer))
        if (outer->kind == STMT_FOR && outer->loop.kind == LOOP_VECTORIZED)
            refuse(s, NODES(outer), "{0} is a vector loop, in which nothing can be prefetched");
    const Boxes boxes = boxes_read(s, loop, buffer);
    if (!boxes.count)
        refuse(s, NODES(loop), "%s is not read in {0}", buffer->name);

    const Expr *var = loop->loop.var, *offset = fitting_int(s, "offset", arg[2].integer, var);
    const Subst ahead = subst_of(
        arena, EXPRS(var),
        EXPRS(expr_add(arena, var,
                       loop->loop.step ? expr_mul(arena, offset, loop->loop.step) : offset)));
    Stmts parts = {0};
    EACH (i, boxes) {
        Region box = region_whole(arena, buffer);
        EACH (d, box.ranges)
            box.ranges.items[d] = range_subst(
                arena,
                interval_cover(sch_analyzer(s), boxes.items[i].items[d], box.ranges.items[d]),
                &ahead);
        PUSH(arena, parts, prefetch_box(s, loop, box, strategy));
    }
    PUSH(arena, parts, loop->loop.body);

    sch_replace(s, loop, stmt_with_body(arena, loop, stmt_seq(arena, parts)));
    return NONE;
}
