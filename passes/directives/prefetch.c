/* prefetch and prefetch_over: hints for the cache lines that a later iteration of a loop reads. */
#include "ir/query.h"
#include "ir/subst.h"
#include "ir/visit.h"
#include "passes/directives/common.h"
#include "passes/rewrite/edit.h"
#include "passes/rewrite/loops.h"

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

/* The constants say: for reading, keep in all levels, of the data cache. */
static const Stmt *hint(Arena *arena, const Buffer *buffer, Exprs indices)
{
    const Expr *address =
        expr_call(arena, DT_HANDLE, BUILTIN_ADDRESS_OF, EXPRS(expr_load(arena, buffer, indices)));
    return stmt_evaluate(
        arena,
        expr_call(arena, DT_VOID, BUILTIN_CALL_LLVM_INTRIN,
                  EXPRS(expr_string(arena, "llvm.prefetch"), address, expr_int(arena, DT_INT32, 0),
                        expr_int(arena, DT_INT32, 3), expr_int(arena, DT_INT32, 1))));
}

/* The cells of a box that is one run in memory; refuses any other. */
static int64_t run_cells(Schedule *s, Region box)
{
    int64_t cells = 1;
    EACH (d, box.ranges) {
        const Expr *extent = box.ranges.items[d].extent, *size = box.buffer->shape.items[d];
        if (extent->kind != EXPR_INT || box.ranges.items[d].min->holds & HAS_LOAD ||
            box.buffer->strides.count || (cells > 1 && !expr_is_int(size, extent->value)) ||
            __builtin_mul_overflow(cells, extent->value, &cells) || cells > INT32_MAX / 2)
            refuse(s, NO_NODES, "an iteration reads no single run of constant length from %s",
                   box.buffer->name);
    }
    return cells;
}

/* Each iteration of the loops `turns` asks for its share of the run, by the last index alone. */
static const Stmt *prefetch_in_shares(Schedule *s, Stmts turns, Region box)
{
    Arena *arena = s->arena;
    if (!box.ranges.count)
        refuse(s, NO_NODES, "%s has only one cell", box.buffer->name);
    const DType type = LAST(box.ranges).min->dtype;
    const int64_t per_line = elements_per_line(box.buffer),
                  lines = (run_cells(s, box) - 1) / per_line + 1;
    const Expr *turn = expr_int(arena, type, 0);
    int64_t count = 1;
    EACH (i, turns) {
        const Loop *loop = &turns.items[i]->loop;
        require_unit_steps(s, turns.items[i]);
        if (loop->extent->kind != EXPR_INT || loop->extent->value < 1 ||
            loop->extent->value > lines / count)
            refuse(s, NODES(turns.items[i]),
                   "{0} must have a constant extent that leaves each iteration a line");
        count *= loop->extent->value;
        turn = expr_add(arena, expr_op_int(arena, OP_MUL, turn, loop->extent->value),
                        expr_convert(arena, type, expr_sub(arena, loop->var, loop->min)));
    }
    const int64_t share = (lines - 1) / count + 1;
    const Expr *own = expr_var(arena, "line", type);
    const Expr *line = expr_add(arena, expr_op_int(arena, OP_MUL, turn, share), own);
    Exprs indices = {0};
    EACH (d, box.ranges)
        PUSH(arena, indices, box.ranges.items[d].min);
    LAST(indices) = expr_add(arena, LAST(indices), expr_op_int(arena, OP_MUL, line, per_line));
    return stmt_for(arena, own, expr_int(arena, type, share), hint(arena, box.buffer, indices));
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
    const Stmt *call = hint(arena, box.buffer, indices);
    return nest_loops(arena, loops,
                      expr_is_int(inside, 1) ? call : stmt_if(arena, inside, call, NULL));
}

/* The loops inside `loop`, down to `inner`; through blocks without axes, as loop_partition makes.
 */
static Stmts loops_between(Schedule *s, const Stmt *loop, const Stmt *inner)
{
    const Stmts path = sch_path(s, inner);
    Stmts loops = {0};
    EACH (i, path)
        if (path.items[i]->kind == STMT_FOR)
            PUSH(s->arena, loops, path.items[i]);
        else if (path.items[i]->block->axes.count)
            loops = (Stmts){0};
    const int at = stmts_find(loops, loop);
    if (at < 0)
        refuse(s, NODES(inner, loop), "{0} is not inside {1}");
    PUSH(s->arena, loops, inner);
    return SLICE(Stmts, loops, at + 1, loops.count);
}

/* It becomes a parameter once its stage is split off. */
static bool is_prepacked(Schedule *s, const Buffer *buffer)
{
    const Stmts writers = scope_writers(s, sch_root(s), buffer);
    return writers.count == 1 && attrs_find(writers.items[0]->annotations, ANNOTATION_PREPACK);
}

/* What the iteration `offset` further on reads; the hints will stand in `host`. */
static Regions boxes_ahead(Schedule *s, const char *name, const Stmt *loop, int64_t offset,
                           const Stmt *host)
{
    Arena *arena = s->arena;
    const Buffer *buffer = buffer_named(s, name);
    if (!func_has_param(s->state.func, buffer) && !is_prepacked(s, buffer))
        refuse(s, NO_NODES, "%s is not a parameter, and only those can be prefetched",
               buffer->name);
    for (const Stmt *outer = host; outer; outer = sch_parent(s, outer))
        if (outer->kind == STMT_FOR && outer->loop.kind == LOOP_VECTORIZED)
            refuse(s, NODES(outer), "{0} is a vector loop, in which nothing can be prefetched");
    const Boxes boxes = boxes_read(s, loop, buffer);
    if (!boxes.count)
        refuse(s, NODES(loop), "%s is not read in {0}", buffer->name);

    const Expr *var = loop->loop.var, *steps = fitting_int(s, "offset", offset, var);
    const Subst ahead = subst_of(
        arena, EXPRS(var),
        EXPRS(expr_add(arena, var,
                       loop->loop.step ? expr_mul(arena, steps, loop->loop.step) : steps)));
    Regions regions = {0};
    EACH (i, boxes) {
        Region box = region_whole(arena, buffer);
        EACH (d, box.ranges)
            box.ranges.items[d] = range_subst(
                arena,
                interval_cover(sch_analyzer(s), boxes.items[i].items[d], box.ranges.items[d]),
                &ahead);
        PUSH(arena, regions, box);
    }
    return regions;
}

static Value open_loop_with(Schedule *s, const Stmt *loop, Stmts hints)
{
    PUSH(s->arena, hints, loop->loop.body);
    sch_replace(s, loop, stmt_with_body(s->arena, loop, stmt_seq(s->arena, hints)));
    return NONE;
}

Value prim_prefetch(Schedule *s, Value *arg)
{
    const Strategy strategy =
        (Strategy)word_index(s, "strategy", arg[3].string, WORDS("clamp", "guard", "nonfaulting"));
    const Stmt *loop = sch_stmt(s, arg[1]);
    const Regions boxes = boxes_ahead(s, arg[0].string, loop, arg[2].integer, loop);
    Stmts hints = {0};
    EACH (i, boxes)
        PUSH(s->arena, hints, prefetch_box(s, loop, boxes.items[i], strategy));
    return open_loop_with(s, loop, hints);
}

Value prim_prefetch_over(Schedule *s, Value *arg)
{
    const Stmt *loop = sch_stmt(s, arg[1]), *host = sch_stmt(s, arg[2]);
    const Stmts turns = loops_between(s, loop, host);
    const Regions boxes = boxes_ahead(s, arg[0].string, loop, 1, host);
    Stmts hints = {0};
    EACH (i, boxes)
        PUSH(s->arena, hints, prefetch_in_shares(s, turns, boxes.items[i]));
    return open_loop_with(s, host, hints);
}
