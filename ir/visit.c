/* The children of each kind of node, for walks. rewrite.c has the same for maps. */
#include "ir/visit.h"

static void visit_expr(Visitor *v, const Expr *e)
{
    if (e && v->expr)
        v->expr(v, e);
}

static void visit_exprs(Visitor *v, Exprs list)
{
    EACH (i, list)
        visit_expr(v, list.items[i]);
}

static void visit_range(Visitor *v, Range range)
{
    visit_expr(v, range.min);
    visit_expr(v, range.extent);
}

static void visit_region(Visitor *v, Region region)
{
    EACH (i, region.ranges)
        visit_range(v, region.ranges.items[i]);
}

void visit_stmt(Visitor *v, const Stmt *s)
{
    if (s)
        (v->stmt ? v->stmt : stmt_walk)(v, s);
}

void expr_walk(Visitor *v, const Expr *e)
{
    switch (e->kind) {
    case EXPR_INT:
    case EXPR_FLOAT:
    case EXPR_STRING:
    case EXPR_VAR:
    case EXPR_DATA:
        break;
    case EXPR_BINARY:
    case EXPR_NOT:
    case EXPR_BIT_NOT:
    case EXPR_CAST:
    case EXPR_SELECT:
    case EXPR_RAMP:
    case EXPR_BROADCAST:
    case EXPR_LET:
        visit_expr(v, e->kind == EXPR_LET ? NULL : e->a);
        visit_expr(v, e->b);
        visit_expr(v, e->c);
        break;
    case EXPR_LOAD:
    case EXPR_CALL:
    case EXPR_SHUFFLE:
        visit_exprs(v, e->args);
        break;
    case EXPR_REDUCER:
        for (int i = 2 * e->split; i < e->args.count; i++)
            visit_expr(v, e->args.items[i]);
        break;
    }
}

static void walk_regions(Visitor *v, Regions regions, const Mentions *wanted)
{
    EACH (i, regions)
        if (!wanted || ranges_mentions(regions.items[i].ranges) & *wanted)
            visit_region(v, regions.items[i]);
}

static void walk_block_header(Visitor *v, const Block *block, const Mentions *wanted)
{
    EACH (i, block->axes) {
        const Axis *axis = &block->axes.items[i];
        if (wanted && !((range_mentions(axis->domain) | axis->value->mentions) & *wanted))
            continue;
        visit_range(v, axis->domain);
        visit_expr(v, axis->value);
    }
    visit_expr(v, block->predicate);
    walk_regions(v, block->reads, wanted);
    walk_regions(v, block->writes, wanted);
    const bool sizes_matter = !wanted || mentions_meet(block->alloc_sizes, *wanted);
    for (int i = 0; sizes_matter && i < block->allocs.count; i++)
        if (!wanted || mentions_meet(block->allocs.items[i]->declaration, *wanted))
            visit_exprs(v, block->allocs.items[i]->shape);
    EACH (i, block->matches)
        visit_region(v, block->matches.items[i].source);
}

/* Most nodes are loops, and most walks skip expressions. */
void stmt_walk(Visitor *v, const Stmt *s)
{
    if (s->kind == STMT_FOR && !v->expr)
        visit_stmt(v, s->loop.body);
    else
        stmt_walk_mentioning(v, s, NULL);
}

static void walk_parts(Visitor *v, Stmts parts, const Mentions *wanted)
{
    EACH (i, parts)
        if (!wanted || mentions_meet(parts.items[i]->mentions, *wanted))
            visit_stmt(v, parts.items[i]);
}

void stmt_walk_mentioning(Visitor *v, const Stmt *s, const Mentions *wanted)
{
    switch (s->kind) {
    case STMT_SEQ:
        walk_parts(v, s->seq, wanted);
        break;
    case STMT_FOR:
    case STMT_LAUNCH:
        if (v->expr && (!wanted || loop_bounds_mentions(&s->loop) & *wanted)) {
            visit_range(v, (Range){s->loop.min, s->loop.extent});
            visit_expr(v, s->loop.step);
        }
        visit_stmt(v, s->loop.body);
        break;
    case STMT_BLOCK:
        if (v->expr)
            walk_block_header(v, s->block, wanted);
        visit_stmt(v, s->block->init);
        visit_stmt(v, s->block->body);
        break;
    case STMT_STORE:
        visit_exprs(v, s->store.indices);
        visit_expr(v, s->store.value);
        break;
    case STMT_IF:
    case STMT_WHILE:
        visit_expr(v, s->branch.condition);
        visit_stmt(v, s->branch.then);
        visit_stmt(v, s->branch.otherwise);
        break;
    case STMT_BIND:
        visit_expr(v, s->bind.value);
        break;
    case STMT_ALLOC:
    case STMT_DECL:
        visit_exprs(v, s->buffer->shape);
        visit_expr(v, s->buffer->data);
        break;
    case STMT_ATTR:
        visit_expr(v, s->attr.value);
        visit_stmt(v, s->attr.body);
        break;
    case STMT_ASSERT:
        visit_expr(v, s->assertion.condition);
        break;
    case STMT_EVALUATE:
    case STMT_RETURN:
        visit_expr(v, s->value);
        break;
    case STMT_BREAK:
    case STMT_CONTINUE:
        break;
    }
}
