/* Splits whose last tile needs no guard: the axis grows to hold it, or it moves inwards. */
#include "passes/directives/split_tail.h"

#include "ir/query.h"
#include "ir/subst.h"
#include "ir/visit.h"
#include "passes/directives/common.h"
#include "passes/rewrite/edit.h"
#include "passes/rewrite/loops.h"
#include "passes/rewrite/nest.h"
#include "passes/rewrite/sliding_window.h"

typedef enum { ROUND_UP, PREDICATE_LOADS, SHIFT_INWARDS, AUTO } Tail;
#define OWN_TAILS "round_up", "predicate_loads", "shift_inwards"

typedef struct {
    const Stmt *loop, *block;
    const Expr *factor, *tiles;
} TailSplit;

static TailSplit tail_split(Schedule *s, Value loop, Value factors, const char *tail)
{
    TailSplit split = {.loop = sch_stmt(s, loop)};
    const Values list = factors.kind == V_LIST ? factors.list : (Values){0};
    if (list.count != 2 || list.items[0].kind != V_NONE || list.items[1].kind != V_INT)
        refuse(s, NO_NODES, "the tail '%s' needs factors of the form [null, f], for an integer f",
               tail);
    require_positive(s, "factors", list.items[1].integer);
    require_plain_loop(s, split.loop);
    split.block = only_block_under(s, split.loop);
    split.factor = fitting_int(s, "factors", list.items[1].integer, split.loop->loop.var);
    split.tiles =
        simplify(sch_analyzer(s), expr_ceildiv(s->arena, split.loop->loop.extent, split.factor));
    return split;
}

static Value shift_inwards(Schedule *s, const TailSplit *split)
{
    Arena *arena = s->arena;
    const Loop *loop = &split->loop->loop;
    if (!can_prove(sch_analyzer_at(s, sch_parent(s, split->loop)),
                   expr_ge(arena, loop->extent, split->factor)))
        refuse(s, NODES(split->loop), "the extent %s of {0} may be below the factor %lld",
               expr_text(arena, loop->extent), (long long)split->factor->value);

    const Exprs loads = stmt_loads(arena, split->block);
    EACH (i, loads)
        if (stmt_really_writes(split->block, loads.items[i]->buffer))
            refuse_unsafe(s, NODES(split->block),
                          "{0} reads %s, which it writes, so it cannot run twice for an element",
                          loads.items[i]->buffer->name);

    const Expr *outer = expr_var_with_suffix(arena, loop->var, "_0"),
               *inner = expr_var_with_suffix(arena, loop->var, "_1");
    const Expr *start =
        expr_min(arena, expr_mul(arena, outer, split->factor),
                 simplify(sch_analyzer(s), expr_sub(arena, loop->extent, split->factor)));
    const Subst shifted = subst_of(arena, EXPRS(loop->var), EXPRS(expr_add(arena, start, inner)));
    sch_claim_all(s, &shifted);
    const Stmt *tile =
        stmt_for(arena, inner, split->factor, stmt_subst(arena, loop->body, &shifted));
    const Stmt *tiles = stmt_for(arena, outer, split->tiles, tile);

    sch_replace(s, split->loop, tiles);
    return sch_handles(s, STMTS(tiles, tile));
}

/* The position of the spatial axis that is the loop, all of it and nothing else. */
static int whole_axis(Schedule *s, const TailSplit *split)
{
    const Loop *loop = &split->loop->loop;
    const Axes axes = split->block->block->axes;
    if (binds_axis_kind(split->block->block, loop->var, AXIS_REDUCE))
        refuse_unsafe(s, NODES(split->loop),
                      "{0} is a reduce loop, whose extra iterations would add terms");
    int found = -1, uses = 0;
    EACH (i, axes) {
        const Axis axis = axes.items[i];
        uses += expr_uses(axis.value, loop->var);
        if (axis.value == loop->var && axis.kind == AXIS_SPATIAL &&
            expr_is_int(axis.domain.min, 0) &&
            can_prove_equal(sch_analyzer(s), axis.domain.extent, loop->extent))
            found = i;
    }
    if (found < 0 || uses > 1)
        refuse(s, NODES(split->loop, split->block), "{0} is not the whole of one axis of {1}");
    return found;
}

/* Makes room for the extra cells in the buffer that `store` writes. */
static void grow_output(Schedule *s, const Stmt *block, const Stmt *store, const Expr *axis,
                        const Expr *extent)
{
    const Buffer *buffer = store->store.buffer, *grown = buffer;
    require_allocated(s, block, buffer);
    if (exprs_find(store->store.indices, axis) < 0)
        refuse_unsafe(s, NODES(block), "no index of %s is the axis %s of {0}", buffer->name,
                      axis->name);
    Analyzer *an = sch_analyzer(s);
    EACH (d, store->store.indices) {
        const Expr *size = buffer->shape.items[d];
        if (store->store.indices.items[d] != axis || can_prove(an, expr_le(s->arena, extent, size)))
            continue;
        const bool outgrows = can_prove(an, expr_le(s->arena, size, extent));
        grown = buffer_with_extent(s->arena, grown, d,
                                   outgrows ? extent : expr_max(s->arena, size, extent));
    }
    if (grown != buffer)
        sch_replace_buffer(s, block, buffer, grown);
}

typedef struct {
    Rewriter base;
    Exprs loads;
    const Expr *inside;
} LoadGuards;

static const Expr *guard_load(Rewriter *r, const Expr *e)
{
    const LoadGuards *guards = (const LoadGuards *)r;
    return exprs_find(guards->loads, e) < 0
               ? expr_map(r, e)
               : expr_if_then_else(r->arena, guards->inside, e,
                                   expr_constant(r->arena, e->dtype, 0));
}

/* A guarded load gives 0, which will not do as a divisor or an index. */
static void require_plain_uses(Schedule *s, const Stmt *block, Exprs guarded)
{
    const Accesses accesses = sch_accesses_of(s, block);
    EACH (i, accesses) {
        const Access *access = &accesses.items[i];
        Exprs parts = access->cell;
        const Exprs operations = access->stored
                                     ? find_exprs(s->arena, stmt_evaluate(s->arena, access->stored),
                                                  (NodeQuery){.kinds = KIND(EXPR_BINARY)})
                                     : (Exprs){0};
        EACH (k, operations)
            if (expr_is_division(operations.items[k]))
                PUSH(s->arena, parts, operations.items[k]->b);
        EACH (k, parts) {
            Exprs loads = {0};
            expr_collect_loads(s->arena, parts.items[k], &loads);
            EACH (j, loads)
                if (exprs_find(guarded, loads.items[j]) >= 0)
                    refuse_unsafe(s, NODES(block),
                                  "%s is %s in {0}, and would be made of a guarded load's zero",
                                  expr_text(s->arena, parts.items[k]),
                                  k < access->cell.count ? "an index" : "a divisor");
        }
    }
}

static Value round_up(Schedule *s, const TailSplit *split, bool may_guard)
{
    Arena *arena = s->arena;
    const int index = whole_axis(s, split);
    const Stmt *block = split->block;
    const Axis axis = block->block->axes.items[index];
    if (block->block->matches.count || block->holds & HAS_DATA ||
        block->block->body->holds & HAS_BLOCK)
        refuse_unsafe(s, NODES(block),
                      "{0} must consist of plain loads and stores to be rounded up");
    const Expr *rounded = expr_mul(arena, split->tiles, split->factor);
    const Expr *is_extra = expr_ge(arena, split->loop->loop.var, split->loop->loop.extent);

    Block longer = *block->block;
    UNSHARE(arena, longer.axes);
    longer.axes.items[index].domain.extent = expr_convert(arena, axis.var->dtype, rounded);
    Loop loop = split->loop->loop;
    loop.extent = rounded;
    loop.body = stmt_replace(arena, loop.body, block, stmt_with_block(arena, block, longer));
    sch_replace(s, split->loop, stmt_with_loop(arena, split->loop, loop));
    for (int i = 0, count = stmt_stores(arena, block).count; i < count; i++)
        grow_output(s, block, stmt_stores(arena, sch_current(s, block)).items[i], axis.var,
                    rounded);

    block = sch_current(s, block);
    LoadGuards guards = {{arena, .expr = guard_load},
                         invalid_loads(s, block, is_extra),
                         expr_lt(arena, axis.var, axis.domain.extent)};
    if (guards.loads.count && !may_guard)
        refuse_unsafe(s, NODES(block),
                      "rounded up, {0} would read %s outside valid data; the tail "
                      "'predicate_loads' guards such reads",
                      expr_text(arena, guards.loads.items[0]));
    require_plain_uses(s, block, guards.loads);
    Block guarded = *block->block;
    guarded.init = guarded.init ? rewrite_stmt(&guards.base, guarded.init) : NULL;
    guarded.body = rewrite_stmt(&guards.base, guarded.body);
    sch_replace(s, block, stmt_with_block(arena, block, guarded));
    return DO(s, split, sch_handle(split->loop), LIST(EXPR(split->tiles), EXPR(split->factor)),
              BOOL(true), BOOL(true));
}

static bool leaves_no_tail(Schedule *s, const TailSplit *split)
{
    return can_prove_divisible(sch_analyzer(s), split->loop->loop.extent, split->factor);
}

Value prim_split_tail(Schedule *s, Value *arg)
{
    const Tail tail = (Tail)word_index(s, "tail", arg[2].string, WORDS(OWN_TAILS));
    const TailSplit split = tail_split(s, arg[0], arg[1], arg[2].string);
    if (leaves_no_tail(s, &split))
        return DO(s, split, arg[0], arg[1]);
    return tail == SHIFT_INWARDS ? shift_inwards(s, &split)
                                 : round_up(s, &split, tail == PREDICATE_LOADS);
}

typedef struct {
    Values args;
    const char *tail;
    Value result;
} OwnSplit;

static void run_own_split(Schedule *s, void *context)
{
    OwnSplit *own = context;
    const TailSplit split = tail_split(s, own->args.items[0], own->args.items[1], own->tail);
    own->result = leaves_no_tail(s, &split)
                      ? sch_do(s, I_split, own->args)
                      : DO(s, split_tail, own->args.items[0], own->args.items[1], STR(own->tail));
}

Value split_with_tail(Schedule *s, Values args, const char *tail)
{
    const int word = word_index(s, "tail", tail,
                                WORDS(OWN_TAILS, "auto", "guard", "predicate", "predicate_stores"));
    if (word > AUTO || args.count < 2 || args.items[0].kind != V_LOOP)
        return sch_do(s, I_split, args);
    OwnSplit own = {args, word == AUTO ? "shift_inwards" : tail, NONE};
    if (word != AUTO) {
        run_own_split(s, &own);
        return own.result;
    }
    const ScheduleState before = s->state;
    if (sch_try(s, run_own_split, &own) && sch_is_proved_since(s, &before))
        return own.result;
    sch_restore(s, before);
    return sch_do(s, I_split, args);
}
