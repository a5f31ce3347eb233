/* Constructors of statements and functions. Each node gets a summary of its subtree, by which
 * searches skip it. */
#include "ir/stmt.h"

#include "ir/allocations.h"
#include "ir/fold.h"
#include "ir/query.h"
#include "ir/sequence.h"
#include "ir/visit.h"

#include <assert.h>

/* A node's summary is gathered from its children, without descending. */
static void add_expr(Stmt *node, const Expr *e)
{
    node->mentions |= e->mentions;
    node->holds |= e->holds;
    node->size = size_sum(node->size, e->size);
}

static inline void add_child(Stmt *node, const Stmt *child)
{
    node->mentions |= child->mentions;
    node->outputs |= child->outputs;
    node->holds |= child->holds;
    node->size = size_sum(node->size, child->size);
    if (child->depth >= node->depth)
        node->depth = child->depth + 1;
}

static void add_sequence(Stmt *seq)
{
    seq->part_count = 0;
    seq->least_id = UINT32_MAX;
    seq->greatest_id = 0;
    EACH (i, seq->seq) {
        const Stmt *item = seq->seq.items[i];
        const bool is_run = item->kind == STMT_SEQ;
        add_child(seq, item);
        seq->part_count += stmt_part_count(item);
        seq->least_id = (uint32_t)int_min(seq->least_id, is_run ? item->least_id : item->id);
        seq->greatest_id =
            (uint32_t)int_max(seq->greatest_id, is_run ? item->greatest_id : item->id);
    }
}

static void add_range(Stmt *node, Range range)
{
    add_expr(node, range.min);
    add_expr(node, range.extent);
}

static void add_region(Stmt *node, Region region)
{
    node->mentions |= region.buffer->mention;
    EACH (i, region.ranges)
        add_range(node, region.ranges.items[i]);
}

static void add_allocations(Stmt *node, Buffers buffers)
{
    if (buffers.count >= MANY_ALLOCATIONS) { /* they would fill the filter anyway */
        node->mentions = ~(Mentions)0;
        node->holds |= HAS_LOAD | HAS_CALL;
        node->size = size_sum(node->size, (uint32_t)buffers.count);
        return;
    }
    EACH (i, buffers) {
        node->mentions |= buffers.items[i]->declaration;
        node->holds |= buffers.items[i]->shape_holds;
        node->size = size_sum(node->size, buffers.items[i]->shape_size);
    }
}

/* Of a long list, only the buffers that `old` did not have are visited. */
static Mentions allocation_sizes(Buffers allocs, const Block *old)
{
    Mentions sizes = 0;
    int from = 0, to = allocs.count;
    if (old && allocs.count >= MANY_ALLOCATIONS) {
        const Buffers had = old->allocs;
        const int most = had.count < to ? had.count : to;
        sizes = old->alloc_sizes;
        from = had.items == allocs.items ? most : 0;
        while (from < most && had.items[from] == allocs.items[from])
            from++;
        for (int left = most - from, k = had.count;
             left > 0 && had.items[k - 1] == allocs.items[to - 1]; left--, k--)
            to--;
    }
    for (int i = from; i < to; i++)
        sizes |= allocs.items[i]->data ? allocs.items[i]->declaration
                                       : allocs.items[i]->declaration & ~allocs.items[i]->mention;
    return sizes;
}

static void add_block(Stmt *node, const Block *block)
{
    EACH (i, block->axes) {
        node->mentions |= block->axes.items[i].var->mentions;
        node->holds |= block->axes.items[i].kind == AXIS_OPAQUE ? HAS_OPAQUE_AXIS : 0;
        add_range(node, block->axes.items[i].domain);
        add_expr(node, block->axes.items[i].value);
    }
    add_expr(node, block->predicate);
    EACH (i, block->reads)
        add_region(node, block->reads.items[i]);
    EACH (i, block->writes) {
        node->outputs |= block->writes.items[i].buffer->mention;
        add_region(node, block->writes.items[i]);
    }
    add_allocations(node, block->allocs);
    EACH (i, block->matches) {
        node->mentions |= block->matches.items[i].buffer->declaration;
        node->outputs |= block->matches.items[i].source.buffer->mention;
        add_region(node, block->matches.items[i].source);
    }
    if (block->init)
        add_child(node, block->init);
    add_child(node, block->body);
}

typedef struct {
    Visitor base;
    Stmt *node;
} Summary;

static void absorb_expr(Visitor *v, const Expr *e)
{
    add_expr(((Summary *)v)->node, e);
}

static void absorb_stmt(Visitor *v, const Stmt *s)
{
    add_child(((Summary *)v)->node, s);
}

/* What a node other than a block declares or names itself. */
static Mentions own_mentions(const Stmt *s)
{
    switch (s->kind) {
    case STMT_FOR:
    case STMT_LAUNCH:
        return s->loop.var->mentions;
    case STMT_STORE:
        return s->store.buffer->mention;
    case STMT_BIND:
        return s->bind.var->mentions;
    case STMT_ALLOC:
    case STMT_DECL:
        return s->buffer->declaration;
    default:
        return 0;
    }
}

static void add_loop(Stmt *node, const Loop *loop)
{
    add_range(node, (Range){loop->min, loop->extent});
    if (loop->step)
        add_expr(node, loop->step);
    add_child(node, loop->body);
}

/* Completes a node whose own fields are set. */
static const Stmt *summarized(Arena *arena, Stmt *s)
{
    if (s->kind != STMT_FOR && s->kind != STMT_BLOCK)
        s->id = 0;
    else if (!s->id)
        s->id = ++arena->home->last_id;
    s->mentions = own_mentions(s);
    s->outputs = s->kind == STMT_STORE ? s->store.buffer->mention : 0;
    s->size = s->depth = 1;
    s->holds = s->kind == STMT_BLOCK ? HAS_BLOCK : s->kind >= STMT_RETURN ? HAS_JUMP : 0;
    if (s->kind == STMT_FOR)
        add_loop(s, &s->loop);
    else if (s->kind == STMT_BLOCK)
        add_block(s, s->block);
    else if (s->kind == STMT_SEQ)
        add_sequence(s);
    else
        stmt_walk(&(Summary){{absorb_stmt, absorb_expr}, s}.base, s);
    return s;
}

static Stmt *stmt_copy(Arena *arena, const Stmt *s)
{
    Stmt *copy = arena_alloc_raw(arena, sizeof *copy);
    *copy = *s;
    return copy;
}

const Stmt *stmt_new(Arena *arena, Stmt fields)
{
    return summarized(arena, stmt_copy(arena, &fields));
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
    Stmt *copy = stmt_copy(arena, old);
    copy->loop = fields;
    return summarized(arena, copy);
}

const Stmt *stmt_with_block(Arena *arena, const Stmt *old, Block fields)
{
    if (!fields.predicate)
        fields.predicate = expr_bool(arena, true);
    fields.alloc_sizes = allocation_sizes(fields.allocs, old->block);
    Stmt *copy = stmt_copy(arena, old);
    copy->block = arena_copy(arena, &fields, sizeof fields);
    return summarized(arena, copy);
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
    Stmt *copy = stmt_copy(arena, old);
    copy->loop.body = body;
    return summarized(arena, copy);
}

const Stmt *stmt_with_annotations(Arena *arena, const Stmt *old, Attrs annotations)
{
    Stmt *copy = stmt_copy(arena, old);
    copy->annotations = annotations;
    return copy;
}

const Stmt *stmt_body(const Stmt *loop_or_block)
{
    const Stmt *s = loop_or_block;
    assert(s->kind == STMT_BLOCK || s->kind == STMT_FOR || s->kind == STMT_LAUNCH);
    return s->kind == STMT_BLOCK ? s->block->body : s->loop.body;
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

bool has_reduce_axis(const Block *block)
{
    EACH (i, block->axes)
        if (block->axes.items[i].kind == AXIS_REDUCE)
            return true;
    return false;
}

Exprs loop_vars(Arena *arena, Stmts loops)
{
    Exprs vars = {0};
    EACH (i, loops)
        PUSH(arena, vars, loops.items[i]->loop.var);
    return vars;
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

Span stmt_span(const Func *func, const Stmt *s)
{
    const Source *source = func->span.source;
    if (!source || !s || !s->offset)
        return func->span;
    return (Span){source, s->offset, (uint32_t)strcspn(source->text + s->offset, "\n")};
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

bool func_lists_constant(const Func *func, int param)
{
    const Attr *list = attrs_find(func->attrs, "layout_free_buffers");
    int64_t index;
    for (int i = 0; list && list->kind == ATTR_ARRAY && i < list->array.count; i++)
        if (attr_as_int(list->array.items[i], &index) && index == param)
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
