/* One rewriter replaces variables and buffers, and declares anew whatever depends on them. */
#include "ir/subst.h"

#include "ir/allocations.h"
#include "ir/base/text.h"
#include "ir/fold.h"
#include "ir/visit.h"

void subst_add_retyped(Arena *arena, Subst *subst, const Expr *var, const Expr *value)
{
    PUSH(arena, subst->vars, var);
    PUSH(arena, subst->values, value);
    subst->mentions |= var->mentions;
}

void subst_add(Arena *arena, Subst *subst, const Expr *var, const Expr *value)
{
    subst_add_retyped(arena, subst, var,
                      value->kind == EXPR_VAR ? value : expr_convert(arena, var->dtype, value));
}

Subst subst_of(Arena *arena, Exprs vars, Exprs values)
{
    Subst subst = {0};
    EACH (i, vars)
        subst_add(arena, &subst, vars.items[i], values.items[i]);
    return subst;
}

Subst subst_bindings(Arena *arena, const Block *block)
{
    Subst subst = {0};
    EACH (i, block->axes)
        subst_add(arena, &subst, block->axes.items[i].var, block->axes.items[i].value);
    return subst;
}

const Expr *subst_find(const Subst *subst, const Expr *var)
{
    for (int i = subst->vars.count - 1; i >= 0; i--)
        if (subst->vars.items[i] == var)
            return subst->values.items[i];
    return NULL;
}

typedef struct {
    Rewriter base;
    Subst subst; /* its filter covers the buffers too */
    Buffers old_buffers, new_buffers;
    bool cloning;
} Replacer;

static const Buffer *replace_buffer(Rewriter *r, const Buffer *buffer)
{
    const Replacer *replacer = (const Replacer *)r;
    const int at = buffers_find(replacer->old_buffers, buffer);
    return at < 0 ? buffer : replacer->new_buffers.items[at];
}

static const Expr *replace_expr(Rewriter *r, const Expr *e)
{
    const Replacer *replacer = (const Replacer *)r;
    const Subst *subst = &replacer->subst;
    if (!replacer->cloning && !(e->mentions & subst->mentions))
        return e;
    if (replacer->cloning && e->kind == EXPR_LET) {
        e = expr_map(r, e);
        const Expr *fresh = expr_var_with_suffix(r->arena, e->a, "");
        return expr_let(r->arena, fresh, e->b, expr_subst_var(r->arena, e->c, e->a, fresh));
    }
    if (e->kind != EXPR_VAR)
        return expr_map(r, e);
    const Expr *value = subst_find(subst, e);
    return value ? value : e;
}

static void add_buffer(Replacer *r, const Buffer *old, const Buffer *replacement)
{
    PUSH(r->base.arena, r->old_buffers, old);
    PUSH(r->base.arena, r->new_buffers, replacement);
    r->subst.mentions |= old->mention;
}

/* `source` is the buffer that `buffer` matches a part of, or NULL. */
static void redeclare(Replacer *r, const Buffer *buffer, const Buffer *source)
{
    if (!(r->cloning || source || mentions_meet(buffer->declaration, r->subst.mentions)) ||
        buffers_find(r->old_buffers, buffer) >= 0)
        return;
    Arena *arena = r->base.arena;
    Buffer fields = *buffer;
    const Buffer *new_source = source ? replace_buffer(&r->base, source) : NULL;
    const bool moves = source && !scope_equal(new_source->scope, source->scope);
    const bool retyped = source && !dtype_equal(new_source->dtype, source->dtype);
    if (moves)
        fields = *buffer_in_scope(arena, buffer, new_source->scope);
    if (retyped)
        fields.dtype = new_source->dtype;
    fields.shape = exprs_map(&r->base, buffer->shape);
    fields.strides = exprs_map(&r->base, buffer->strides);
    fields.elem_offset = rewrite_expr(&r->base, buffer->elem_offset);
    fields.data = rewrite_expr(&r->base, buffer->data);
    if (r->cloning || moves || retyped || fields.shape.items != buffer->shape.items ||
        fields.strides.items != buffer->strides.items ||
        fields.elem_offset != buffer->elem_offset || fields.data != buffer->data)
        add_buffer(r, buffer, buffer_new(arena, fields));
}

static const Expr *renew_var(Replacer *r, const Expr *var)
{
    const Expr *fresh = expr_var_with_suffix(r->base.arena, var, "");
    subst_add(r->base.arena, &r->subst, var, fresh);
    return fresh;
}

/* The node with a fresh id and fresh variables; its children still use the old ones. */
static const Stmt *renew_definitions(Replacer *r, const Stmt *s)
{
    Stmt copy = *s;
    copy.id = 0;
    if (s->kind == STMT_BLOCK) {
        Block block = *s->block;
        UNSHARE(r->base.arena, block.axes);
        EACH (i, block.axes)
            block.axes.items[i].var = renew_var(r, block.axes.items[i].var);
        return stmt_with_block(r->base.arena, &copy, block);
    }
    if (s->kind == STMT_FOR || s->kind == STMT_LAUNCH)
        copy.loop.var = renew_var(r, s->loop.var);
    else if (s->kind == STMT_BIND)
        copy.bind.var = renew_var(r, s->bind.var);
    else
        return s;
    return stmt_new(r->base.arena, copy);
}

static const Stmt *replace_stmt(Rewriter *base, const Stmt *s)
{
    Replacer *r = (Replacer *)base;
    if (r->cloning)
        s = renew_definitions(r, s);
    else if (!(s->mentions & r->subst.mentions))
        return s;
    if (s->kind == STMT_ALLOC || s->kind == STMT_DECL)
        redeclare(r, s->buffer, NULL);
    if (s->kind == STMT_BLOCK) {
        EACH (i, s->block->allocs)
            redeclare(r, s->block->allocs.items[i], NULL);
        EACH (i, s->block->matches)
            redeclare(r, s->block->matches.items[i].buffer,
                      s->block->matches.items[i].source.buffer);
    }
    return stmt_map_mentioning(base, s, r->cloning ? NULL : &r->subst.mentions);
}

#define REPLACER(arena, substitution)                                                              \
    ((Replacer){.base = {arena, replace_stmt, replace_expr, replace_buffer},                       \
                .subst = (substitution)})

/* Indices are most of what is substituted in, and need no rewriter. */
static const Expr *subst_within(Arena *arena, const Expr *e, const Subst *subst)
{
    if (e->kind == EXPR_VAR) {
        const Expr *value = subst_find(subst, e);
        return value ? value : e;
    }
    if (e->kind != EXPR_BINARY)
        return expr_map(&REPLACER(arena, *subst).base, e);
    const Expr *a = expr_subst(arena, e->a, subst), *b = expr_subst(arena, e->b, subst);
    if (a == e->a && b == e->b)
        return e;
    if (!dtype_equal(a->dtype, b->dtype))
        expr_match_types(arena, &a, &b);
    return expr_binary(arena, e->op, a, b);
}

const Expr *expr_subst(Arena *arena, const Expr *e, const Subst *subst)
{
    return e->mentions & subst->mentions ? subst_within(arena, e, subst) : e;
}

const Expr *expr_subst_var(Arena *arena, const Expr *e, const Expr *var, const Expr *value)
{
    if (value->kind != EXPR_VAR)
        value = expr_convert(arena, var->dtype, value);
    return expr_subst(arena, e, &(Subst){EXPRS(var), EXPRS(value), var->mentions});
}

Exprs exprs_subst(Arena *arena, Exprs list, const Subst *subst)
{
    return exprs_map(&REPLACER(arena, *subst).base, list);
}

Range range_subst(Arena *arena, Range range, const Subst *subst)
{
    return range_map(&REPLACER(arena, *subst).base, range);
}

Region region_subst(Arena *arena, Region region, const Subst *subst)
{
    return region_map(&REPLACER(arena, *subst).base, region);
}

Regions regions_subst(Arena *arena, Regions list, const Subst *subst)
{
    return regions_map(&REPLACER(arena, *subst).base, list);
}

const Stmt *stmt_subst(Arena *arena, const Stmt *s, const Subst *subst)
{
    return rewrite_stmt(&REPLACER(arena, *subst).base, s);
}

const Stmt *stmt_replace_buffer(Arena *arena, const Stmt *tree, const Buffer *old,
                                const Buffer *replacement)
{
    Replacer r = REPLACER(arena, (Subst){.mentions = 0});
    add_buffer(&r, old, replacement);
    if (tree->kind != STMT_BLOCK || tree->block->allocs.count < MANY_ALLOCATIONS ||
        mentions_meet(tree->block->alloc_sizes, old->mention))
        return rewrite_stmt(&r.base, tree);

    /* No other allocation depends on the buffer, so the rewriter need not see the list. */
    Block block = *tree->block;
    block.allocs = (Buffers){0};
    block = *rewrite_stmt(&r.base, stmt_with_block(arena, tree, block))->block;
    block.allocs = tree->block->allocs;
    block_replace_alloc(arena, &block, old, replacement);
    return stmt_with_block(arena, tree, block);
}

const Stmt *stmt_clone(Arena *arena, const Stmt *s)
{
    Replacer r = REPLACER(arena, (Subst){.mentions = 0});
    r.cloning = true;
    return rewrite_stmt(&r.base, s);
}

const Buffer *buffer_in_scope(Arena *arena, const Buffer *buffer, StorageScope scope)
{
    Buffer fields = *buffer;
    if (strlen(buffer->name) <= LONGEST_DERIVED_NAME)
        fields.name = text_concat(arena, text_concat(arena, buffer->name, "_"), scope.name);
    fields.scope = scope;
    fields.data = NULL;
    fields.is_scalar = false;
    return buffer_new(arena, fields);
}

typedef struct {
    Rewriter base;
    const Stmt *old, *replacement;
} NodeSwap;

static const Stmt *swap_node(Rewriter *r, const Stmt *s)
{
    const NodeSwap *swap = (const NodeSwap *)r;
    if (s == swap->old)
        return swap->replacement;
    return stmt_may_hold(s, swap->old) ? stmt_map(r, s) : s;
}

const Stmt *stmt_replace(Arena *arena, const Stmt *tree, const Stmt *old, const Stmt *replacement)
{
    return swap_node(&(NodeSwap){{.arena = arena, .stmt = swap_node}, old, replacement}.base, tree);
}

typedef struct {
    Rewriter base;
    Exprs from, to;
} ExprSwap;

static const Expr *swap_expr(Rewriter *r, const Expr *e)
{
    const ExprSwap *swap = (const ExprSwap *)r;
    const int at = e->mentions || e->kind == EXPR_CALL ? exprs_find(swap->from, e) : -1;
    return at < 0 ? expr_map(r, e) : swap->to.items[at];
}

const Expr *expr_replace(Arena *arena, const Expr *e, Exprs from, Exprs to)
{
    return swap_expr(&(ExprSwap){{.arena = arena, .expr = swap_expr}, from, to}.base, e);
}

const Stmt *stmt_replace_exprs(Arena *arena, const Stmt *s, Exprs from, Exprs to)
{
    return rewrite_stmt(&(ExprSwap){{.arena = arena, .expr = swap_expr}, from, to}.base, s);
}
