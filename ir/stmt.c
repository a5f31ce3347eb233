#include "ir/stmt.h"

#include "ir/fold.h"
#include "ir/query.h"
#include "ir/visit.h"

#include <assert.h>

/* Gathers `mentions` and `holds` from a node's children, without descending. */
typedef struct {
    Visitor base;
    Stmt *node;
} Summary;

static void absorb_expr(Visitor *v, const Expr *e)
{
    Stmt *node = ((Summary *)v)->node;
    node->mentions |= e->mentions;
    node->holds |= e->holds;
    node->size = size_sum(node->size, e->size);
}

static void absorb_stmt(Visitor *v, const Stmt *s)
{
    Stmt *node = ((Summary *)v)->node;
    node->mentions |= s->mentions;
    node->holds |= s->holds;
    node->size = size_sum(node->size, s->size);
    if (s->depth >= node->depth)
        node->depth = s->depth + 1;
}

static Mentions exprs_mentions(Exprs list)
{
    Mentions all = 0;
    EACH (i, list)
        all |= list.items[i]->mentions;
    return all;
}

static Mentions declaration_mentions(const Buffer *b)
{
    return b->mention | exprs_mentions(b->shape) | exprs_mentions(b->strides) |
           (b->elem_offset ? b->elem_offset->mentions : 0) | (b->data ? b->data->mentions : 0);
}

static Mentions block_mentions(const Block *block)
{
    Mentions all = 0;
    EACH (i, block->axes)
        all |= block->axes.items[i].var->mentions;
    EACH (i, block->reads)
        all |= block->reads.items[i].buffer->mention;
    EACH (i, block->writes)
        all |= block->writes.items[i].buffer->mention;
    EACH (i, block->allocs)
        all |= declaration_mentions(block->allocs.items[i]);
    EACH (i, block->matches)
        all |= declaration_mentions(block->matches.items[i].buffer) |
               block->matches.items[i].source.buffer->mention;
    return all;
}

/* What the node itself declares or names, apart from its children. */
static Mentions own_mentions(const Stmt *s)
{
    switch (s->kind) {
    case STMT_FOR:
    case STMT_LAUNCH:
        return s->loop.var->mentions;
    case STMT_BLOCK:
        return block_mentions(s->block);
    case STMT_STORE:
        return s->store.buffer->mention;
    case STMT_BIND:
        return s->bind.var->mentions;
    case STMT_ALLOC:
    case STMT_DECL:
        return declaration_mentions(s->buffer);
    default:
        return 0;
    }
}

const Stmt *stmt_new(Arena *arena, Stmt fields)
{
    Stmt *s = arena_copy(arena, &fields, sizeof fields);
    if (s->kind != STMT_FOR && s->kind != STMT_BLOCK)
        s->id = 0;
    else if (!s->id)
        s->id = ++arena->home->last_id;
    s->mentions = own_mentions(s);
    s->size = s->depth = 1;
    s->holds = s->kind == STMT_BLOCK ? HAS_BLOCK : s->kind >= STMT_RETURN ? HAS_JUMP : 0;
    stmt_walk(&(Summary){{absorb_stmt, absorb_expr}, s}.base, s);
    return s;
}

const Stmt *stmt_seq(Arena *arena, Stmts parts)
{
    int count = 0;
    const Stmt *last = NULL;
    EACH (i, parts)
        if (parts.items[i]) {
            last = parts.items[i];
            count += last->kind == STMT_SEQ ? last->seq.count : 1;
        }
    if (!last)
        return stmt_evaluate(arena, expr_int(arena, DT_INT32, 0));
    if (count == (last->kind == STMT_SEQ ? last->seq.count : 1))
        return last;

    Stmts flat = {.items = arena_alloc_raw(arena, sizeof *flat.items * (size_t)count)};
    EACH (i, parts) {
        const Stmt *part = parts.items[i];
        if (part && part->kind == STMT_SEQ) {
            EACH (j, part->seq)
                flat.items[flat.count++] = part->seq.items[j];
        } else if (part) {
            flat.items[flat.count++] = part;
        }
    }
    return stmt_new(arena, (Stmt){.kind = STMT_SEQ, .seq = flat});
}

const Stmt *stmt_for(Arena *arena, const Expr *var, const Expr *extent, const Stmt *body)
{
    const Loop loop = {.var = var,
                       .min = expr_int(arena, var->dtype, 0),
                       .extent = expr_convert(arena, var->dtype, extent),
                       .body = body};
    return stmt_new(arena, (Stmt){.kind = STMT_FOR, .loop = loop});
}

const Stmt *stmt_block(Arena *arena, Block fields)
{
    return stmt_with_block(arena, &(Stmt){.kind = STMT_BLOCK}, fields);
}

const Stmt *stmt_store(Arena *arena, const Buffer *buffer, Exprs indices, const Expr *value)
{
    UNSHARE(arena, indices);
    return stmt_new(arena, (Stmt){.kind = STMT_STORE, .store = {buffer, indices, value}});
}

const Stmt *stmt_if(Arena *arena, const Expr *condition, const Stmt *then, const Stmt *otherwise)
{
    return stmt_new(arena, (Stmt){.kind = STMT_IF, .branch = {condition, then, otherwise}});
}

const Stmt *stmt_evaluate(Arena *arena, const Expr *value)
{
    return stmt_new(arena, (Stmt){.kind = STMT_EVALUATE, .value = value});
}

const Stmt *stmt_with_loop(Arena *arena, const Stmt *old, Loop fields)
{
    Stmt copy = *old;
    copy.loop = fields;
    return stmt_new(arena, copy);
}

const Stmt *stmt_with_block(Arena *arena, const Stmt *old, Block fields)
{
    if (!fields.predicate)
        fields.predicate = expr_bool(arena, true);
    Stmt copy = *old;
    copy.block = arena_copy(arena, &fields, sizeof fields);
    return stmt_new(arena, copy);
}

const Stmt *stmt_with_body(Arena *arena, const Stmt *old, const Stmt *body)
{
    if (body == stmt_body(old))
        return old;
    if (old->kind == STMT_BLOCK) {
        Block block = *old->block;
        block.body = body;
        return stmt_with_block(arena, old, block);
    }
    Loop loop = old->loop;
    loop.body = body;
    return stmt_with_loop(arena, old, loop);
}

const Stmt *stmt_with_annotations(Arena *arena, const Stmt *old, Attrs annotations)
{
    Stmt *copy = arena_copy(arena, old, sizeof *old);
    copy->annotations = annotations;
    return copy;
}

const Stmt *stmt_body(const Stmt *loop_or_block)
{
    const Stmt *s = loop_or_block;
    assert(s->kind == STMT_BLOCK || s->kind == STMT_FOR || s->kind == STMT_LAUNCH);
    return s->kind == STMT_BLOCK ? s->block->body : s->loop.body;
}

Stmts stmt_parts(Arena *arena, const Stmt *s)
{
    return s->kind == STMT_SEQ ? s->seq : (Stmts){arena_copy(arena, &s, sizeof s), 1, 0};
}

int stmts_find(Stmts list, const Stmt *s)
{
    EACH (i, list)
        if (list.items[i] == s)
            return i;
    return -1;
}

const char *stmt_label(Arena *arena, const Stmt *s)
{
    if (s->kind == STMT_BLOCK)
        return arena_printf(arena, "block \"%s\"", s->block->name);
    if (s->kind == STMT_FOR || s->kind == STMT_LAUNCH)
        return arena_printf(arena, "loop %s", s->loop.var->name);
    if (s->kind == STMT_STORE)
        return arena_printf(arena, "the store to %s", s->store.buffer->name);
    return "the statement";
}

bool loop_is_concurrent(const Loop *loop)
{
    return loop->kind != LOOP_SERIAL && loop->kind != LOOP_UNROLLED &&
           !expr_is_int(loop->extent, 1);
}

Range loop_range(const Stmt *loop)
{
    return (Range){loop->loop.min, loop->loop.extent};
}

Exprs block_vars(Arena *arena, const Block *block)
{
    Exprs vars = {0};
    EACH (i, block->axes)
        PUSH(arena, vars, block->axes.items[i].var);
    return vars;
}

Exprs block_values(Arena *arena, const Block *block)
{
    Exprs values = {0};
    EACH (i, block->axes)
        PUSH(arena, values, block->axes.items[i].value);
    return values;
}

const Func *func_new(Arena *arena, Func fields)
{
    return arena_copy(arena, &fields, sizeof fields);
}

const Func *func_with_body(Arena *arena, const Func *func, const Stmt *body)
{
    Func copy = *func;
    copy.body = body;
    return func_new(arena, copy);
}

const Func *func_with_attr(Arena *arena, const Func *func, const char *key, const Attr *value)
{
    Func copy = *func;
    copy.attrs = attrs_with(arena, func->attrs, key, value);
    return func_new(arena, copy);
}

bool func_is_scheduled(const Func *func)
{
    int64_t mark;
    return attr_as_int(attrs_find(func->attrs, SCHEDULED_MARK), &mark) && mark;
}

bool func_has_param(const Func *func, const Buffer *buffer)
{
    EACH (i, func->params)
        if (func->params.items[i].buffer == buffer)
            return true;
    return false;
}

Exprs func_symbols(Arena *arena, const Func *func)
{
    Exprs symbols = {0};
    EACH (i, func->params) {
        const Buffer *buffer = func->params.items[i].buffer;
        if (!buffer) {
            expr_collect_vars(arena, func->params.items[i].var, &symbols);
            continue;
        }
        EACH (j, buffer->shape)
            expr_collect_vars(arena, buffer->shape.items[j], &symbols);
        EACH (j, buffer->strides)
            expr_collect_vars(arena, buffer->strides.items[j], &symbols);
        if (buffer->elem_offset)
            expr_collect_vars(arena, buffer->elem_offset, &symbols);
    }
    return symbols;
}
