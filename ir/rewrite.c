/* The maps of visit.h. A list is copied when its first item changes, so comparing `items` tells
 * whether any did. */
#include "ir/allocations.h"
#include "ir/fold.h"
#include "ir/visit.h"

#define SET_ITEM(arena, list, original, index, item)                                               \
    do {                                                                                           \
        if ((list).items == (original).items)                                                      \
            UNSHARE(arena, list);                                                                  \
        (list).items[index] = (item);                                                              \
    } while (0)

static bool keeps_exprs(const Rewriter *r)
{
    return !r->expr && !r->buffer;
}

const Stmt *rewrite_stmt(Rewriter *r, const Stmt *s)
{
    return s ? (r->stmt ? r->stmt : stmt_map)(r, s) : NULL;
}

const Expr *rewrite_expr(Rewriter *r, const Expr *e)
{
    return !e || keeps_exprs(r) ? e : (r->expr ? r->expr : expr_map)(r, e);
}

static const Buffer *rewrite_buffer(Rewriter *r, const Buffer *buffer)
{
    return r->buffer ? r->buffer(r, buffer) : buffer;
}

Exprs exprs_map(Rewriter *r, Exprs list)
{
    Exprs mapped = list;
    EACH (i, list) {
        const Expr *item = rewrite_expr(r, list.items[i]);
        if (item != list.items[i])
            SET_ITEM(r->arena, mapped, list, i, item);
    }
    return mapped;
}

static const Expr *map_operands(Rewriter *r, const Expr *e)
{
    const Expr *a = e->kind == EXPR_LET ? e->a : rewrite_expr(r, e->a);
    const Expr *b = rewrite_expr(r, e->b);
    const Expr *c = rewrite_expr(r, e->c);
    if (a == e->a && b == e->b && c == e->c)
        return e;
    switch (e->kind) {
    case EXPR_BINARY:
        if (!dtype_equal(a->dtype, b->dtype))
            expr_match_types(r->arena, &a, &b);
        return expr_binary(r->arena, e->op, a, b);
    case EXPR_CAST:
        return expr_cast(r->arena, e->dtype, a);
    case EXPR_SELECT:
        expr_match_types(r->arena, &b, &c);
        return expr_select(r->arena, a, b, c);
    case EXPR_RAMP:
        expr_match_types(r->arena, &a, &b);
        return expr_ramp(r->arena, a, b, c);
    case EXPR_BROADCAST:
        return expr_broadcast(r->arena, a, b);
    case EXPR_LET:
        return expr_let(r->arena, a, expr_convert(r->arena, a->dtype, b), c);
    default:
        return expr_unary(r->arena, e->kind, a);
    }
}

static const Expr *map_call(Rewriter *r, const Expr *e)
{
    Expr copy = *e;
    copy.args = exprs_map(r, e->args);
    if (copy.args.items == e->args.items)
        return e;
    if (expr_is_call(e, BUILTIN_IF_THEN_ELSE)) {
        expr_match_types(r->arena, &copy.args.items[1], &copy.args.items[2]);
        copy.dtype = copy.args.items[1]->dtype;
    }
    return expr_intern(r->arena, copy);
}

const Expr *expr_map(Rewriter *r, const Expr *e)
{
    switch (e->kind) {
    case EXPR_INT:
    case EXPR_FLOAT:
    case EXPR_STRING:
    case EXPR_VAR:
    case EXPR_REDUCER:
        break;
    case EXPR_BINARY:
    case EXPR_NOT:
    case EXPR_BIT_NOT:
    case EXPR_CAST:
    case EXPR_SELECT:
    case EXPR_RAMP:
    case EXPR_BROADCAST:
    case EXPR_LET:
        return map_operands(r, e);
    case EXPR_LOAD: {
        const Exprs indices = exprs_map(r, e->args);
        const Buffer *buffer = rewrite_buffer(r, e->buffer);
        return buffer == e->buffer && indices.items == e->args.items
                   ? e
                   : expr_load(r->arena, buffer, indices);
    }
    case EXPR_DATA:
        return expr_data(r->arena, rewrite_buffer(r, e->buffer));
    case EXPR_CALL:
    case EXPR_SHUFFLE:
        return map_call(r, e);
    }
    return e;
}

static bool same_range(Range a, Range b)
{
    return a.min == b.min && a.extent == b.extent;
}

static bool same_region(Region a, Region b)
{
    return a.buffer == b.buffer && a.ranges.items == b.ranges.items;
}

Range range_map(Rewriter *r, Range range)
{
    range.min = rewrite_expr(r, range.min);
    range.extent = rewrite_expr(r, range.extent);
    return range;
}

Region region_map(Rewriter *r, Region region)
{
    Region mapped = {rewrite_buffer(r, region.buffer), region.ranges};
    EACH (i, region.ranges) {
        const Range range = range_map(r, region.ranges.items[i]);
        if (!same_range(range, region.ranges.items[i]))
            SET_ITEM(r->arena, mapped.ranges, region.ranges, i, range);
    }
    return mapped;
}

static Regions map_regions(Rewriter *r, Regions list, const Mentions *wanted)
{
    Regions mapped = list;
    EACH (i, list) {
        const Region old = list.items[i];
        if (wanted && !((old.buffer->mention | ranges_mentions(old.ranges)) & *wanted))
            continue;
        const Region region = region_map(r, old);
        if (!same_region(region, old))
            SET_ITEM(r->arena, mapped, list, i, region);
    }
    return mapped;
}

Regions regions_map(Rewriter *r, Regions list)
{
    return map_regions(r, list, NULL);
}

static void map_allocations(Rewriter *r, Block *block, const Mentions *wanted)
{
    const Buffers allocs = block_allocs(r->arena, block);
    Buffers mapped = allocs;
    EACH (i, allocs) {
        if (wanted && !(allocs.items[i]->declaration & *wanted))
            continue;
        const Buffer *buffer = rewrite_buffer(r, allocs.items[i]);
        if (buffer != allocs.items[i])
            SET_ITEM(r->arena, mapped, allocs, i, buffer);
    }
    if (mapped.items != allocs.items) {
        block->allocs = mapped;
        block->retired.count = 0;
    }
}

static Block map_block_header(Rewriter *r, const Block *old, const Mentions *wanted)
{
    Block block = *old;
    EACH (i, old->axes) {
        Axis axis = old->axes.items[i];
        if (wanted && !((range_mentions(axis.domain) | axis.value->mentions) & *wanted))
            continue;
        axis.domain = range_map(r, axis.domain);
        axis.value = rewrite_expr(r, axis.value);
        if (axis.value != old->axes.items[i].value ||
            !same_range(axis.domain, old->axes.items[i].domain))
            SET_ITEM(r->arena, block.axes, old->axes, i, axis);
    }
    block.predicate = rewrite_expr(r, old->predicate);
    if (r->buffer && old->allocs.count)
        map_allocations(r, &block, wanted);
    EACH (i, old->matches) {
        Match match = old->matches.items[i];
        match.source = region_map(r, match.source);
        match.buffer = rewrite_buffer(r, match.buffer);
        if (match.buffer != old->matches.items[i].buffer ||
            !same_region(match.source, old->matches.items[i].source))
            SET_ITEM(r->arena, block.matches, old->matches, i, match);
    }
    block.reads = map_regions(r, old->reads, wanted);
    block.writes = map_regions(r, old->writes, wanted);
    return block;
}

/* For a child that must exist. */
static const Stmt *rewrite_body(Rewriter *r, const Stmt *body)
{
    body = rewrite_stmt(r, body);
    return body ? body : stmt_seq(r->arena, (Stmts){0});
}

static const Stmt *map_block(Rewriter *r, const Stmt *s, const Mentions *wanted)
{
    const Block *old = s->block;
    Block block = keeps_exprs(r) ? *old : map_block_header(r, old, wanted);
    block.init = rewrite_stmt(r, old->init);
    block.body = rewrite_body(r, old->body);
    const bool same =
        block.axes.items == old->axes.items && block.predicate == old->predicate &&
        block.reads.items == old->reads.items && block.writes.items == old->writes.items &&
        block.allocs.items == old->allocs.items && block.matches.items == old->matches.items &&
        block.init == old->init && block.body == old->body;
    return same ? s : stmt_with_block(r->arena, s, block);
}

static const Stmt *map_seq(Rewriter *r, const Stmt *s, const Mentions *wanted)
{
    const Stmts seq = s->seq;
    Stmts parts = seq;
    int dropped = 0;
    bool keeps_shape = true;
    EACH (i, seq) {
        if (wanted && !mentions_meet(seq.items[i]->mentions, *wanted))
            continue;
        const Stmt *part = rewrite_stmt(r, seq.items[i]);
        if (part != seq.items[i])
            SET_ITEM(r->arena, parts, seq, i, part);
        dropped += !part;
        keeps_shape &= part && (part->kind != STMT_SEQ || seq.items[i]->kind == STMT_SEQ);
    }
    if (parts.items == seq.items)
        return s;
    if (keeps_shape)
        return stmt_new(r->arena, (Stmt){.kind = STMT_SEQ, .seq = parts});
    return dropped == seq.count ? NULL : stmt_seq(r->arena, parts);
}

/* A loop whose body is dropped is dropped too. */
static const Stmt *map_loop(Rewriter *r, const Stmt *s, const Mentions *wanted)
{
    Loop loop = s->loop;
    if (!wanted || loop_bounds_mentions(&loop) & *wanted) {
        loop.min = rewrite_expr(r, loop.min);
        loop.extent = rewrite_expr(r, loop.extent);
        loop.step = rewrite_expr(r, loop.step);
    }
    loop.body = rewrite_stmt(r, loop.body);
    if (loop.min == s->loop.min && loop.extent == s->loop.extent && loop.step == s->loop.step &&
        loop.body == s->loop.body)
        return s;
    return loop.body ? stmt_with_loop(r->arena, s, loop) : NULL;
}

static bool update_expr(Rewriter *r, const Expr **field)
{
    const Expr *old = *field;
    return (*field = rewrite_expr(r, old)) != old;
}

static const Stmt *map_fields(Rewriter *r, const Stmt *s)
{
    Stmt copy = *s;
    bool changed = false;
    switch (s->kind) {
    case STMT_STORE:
        copy.store.indices = exprs_map(r, s->store.indices);
        changed = update_expr(r, &copy.store.value);
        copy.store.buffer = rewrite_buffer(r, s->store.buffer);
        changed |= copy.store.buffer != s->store.buffer ||
                   copy.store.indices.items != s->store.indices.items;
        break;
    case STMT_IF:
    case STMT_WHILE:
        changed = update_expr(r, &copy.branch.condition);
        copy.branch.then = rewrite_body(r, s->branch.then);
        copy.branch.otherwise = rewrite_stmt(r, s->branch.otherwise);
        changed |=
            copy.branch.then != s->branch.then || copy.branch.otherwise != s->branch.otherwise;
        break;
    case STMT_BIND:
        changed = update_expr(r, &copy.bind.value);
        break;
    case STMT_ALLOC:
    case STMT_DECL:
        copy.buffer = rewrite_buffer(r, s->buffer);
        changed = copy.buffer != s->buffer;
        break;
    case STMT_ATTR:
        changed = update_expr(r, &copy.attr.value);
        copy.attr.body = rewrite_body(r, s->attr.body);
        changed |= copy.attr.body != s->attr.body;
        break;
    case STMT_ASSERT:
        changed = update_expr(r, &copy.assertion.condition);
        break;
    case STMT_EVALUATE:
    case STMT_RETURN:
        changed = update_expr(r, &copy.value);
        break;
    case STMT_BREAK:
    case STMT_CONTINUE:
    case STMT_SEQ:
    case STMT_FOR:
    case STMT_LAUNCH:
    case STMT_BLOCK:
        break;
    }
    return changed ? stmt_new(r->arena, copy) : s;
}

const Stmt *stmt_map_mentioning(Rewriter *r, const Stmt *s, const Mentions *wanted)
{
    if (s->kind == STMT_FOR || s->kind == STMT_LAUNCH)
        return map_loop(r, s, wanted);
    if (s->kind == STMT_BLOCK)
        return map_block(r, s, wanted);
    return s->kind == STMT_SEQ ? map_seq(r, s, wanted) : map_fields(r, s);
}

const Stmt *stmt_map(Rewriter *r, const Stmt *s)
{
    return stmt_map_mentioning(r, s, NULL);
}
