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

static void walk_block_header(Visitor *v, const Block *block)
{
    EACH (i, block->axes) {
        visit_range(v, block->axes.items[i].domain);
        visit_expr(v, block->axes.items[i].value);
    }
    visit_expr(v, block->predicate);
    EACH (i, block->reads)
        visit_region(v, block->reads.items[i]);
    EACH (i, block->writes)
        visit_region(v, block->writes.items[i]);
    EACH (i, block->allocs)
        visit_exprs(v, block->allocs.items[i]->shape);
    EACH (i, block->matches)
        visit_region(v, block->matches.items[i].source);
}

void stmt_walk(Visitor *v, const Stmt *s)
{
    switch (s->kind) {
    case STMT_SEQ:
        EACH (i, s->seq)
            visit_stmt(v, s->seq.items[i]);
        break;
    case STMT_FOR:
    case STMT_LAUNCH:
        visit_range(v, loop_range(s));
        visit_expr(v, s->loop.step);
        visit_stmt(v, s->loop.body);
        break;
    case STMT_BLOCK:
        if (v->expr)
            walk_block_header(v, s->block);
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
