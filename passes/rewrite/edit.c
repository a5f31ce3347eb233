/* Small edits of a schedule's tree: annotations, removing a leaf, replacing a buffer, tidying
 * bindings. */
#include "passes/rewrite/edit.h"

#include "ir/arith/iter_map.h"
#include "ir/sequence.h"
#include "ir/subst.h"
#include "ir/visit.h"
#include "passes/schedule/scope.h"

void sch_set_annotation(Schedule *s, const Stmt *node, const char *key, const Attr *value)
{
    node = sch_current(s, node);
    sch_replace(
        s, node,
        stmt_with_annotations(s->arena, node, attrs_with(s->arena, node->annotations, key, value)));
}

static const Stmt *without_conditions(const Stmt *node)
{
    while (node->kind == STMT_IF && !node->branch.otherwise &&
           !(node->branch.condition->holds & HAS_EFFECT))
        node = node->branch.then;
    return node;
}

void sch_absorb_conditions(Schedule *s, const Stmt *block)
{
    const Stmt *loop = sch_parent(s, block);
    if (!loop || loop->kind != STMT_FOR || loop->loop.body == block ||
        without_conditions(loop->loop.body) != block)
        return;
    Block guarded = *block->block;
    const Expr *condition = expr_bool(s->arena, true);
    for (const Stmt *node = loop->loop.body; node != block; node = node->branch.then)
        condition = expr_and(s->arena, condition, node->branch.condition);
    if (condition->holds & HAS_LOAD)
        return;
    guarded.predicate = expr_and(s->arena, condition, guarded.predicate);
    sch_replace(s, loop, stmt_with_body(s->arena, loop, stmt_with_block(s->arena, block, guarded)));
}

const Stmt *sch_leaf_nest(Schedule *s, const Stmt *block)
{
    const Stmt *scope = sch_scope(s, block), *nest = sch_current(s, block),
               *parent = sch_parent(s, block);
    while (parent->kind == STMT_FOR && without_conditions(parent->loop.body) == nest) {
        nest = parent;
        parent = sch_parent(s, nest);
    }
    const Stmt *body = stmt_body(parent);
    if (body == nest || (parent == scope && scope->block->init == nest))
        refuse(s, NODES(block, scope), "{0} is the last leaf of {1}, which cannot be left empty");
    if (seq_find(body, nest) < 0)
        refuse(s, NODES(block),
               "{0} cannot be taken from its place, since it stands under a condition or an "
               "attribute");
    return nest;
}

void sch_remove_leaf(Schedule *s, const Stmt *block)
{
    sch_replace(s, sch_leaf_nest(s, block), NULL);
}

void sch_replace_buffer(Schedule *s, const Stmt *node, const Buffer *old, const Buffer *replacement)
{
    const Stmt *owner = sch_buffer_owner(s, node, old);
    if (!owner || buffers_find(owner->block->allocs, old) < 0)
        refuse(s, NODES(node), "%s is %s, not a buffer that a block around {0} allocates",
               old->name,
               owner                                ? "a match-buffer"
               : func_has_param(s->state.func, old) ? "a parameter"
                                                    : "declared by a statement");
    sch_claim(s, old, replacement);
    sch_replace(s, owner, stmt_replace_buffer(s->arena, owner, old, replacement));
}

typedef struct {
    Rewriter base;
    Analyzer *an;
    Domain loops;
    bool preserve_unit_iters;
} BindingSimplifier;

static const Stmt *simplify_block_bindings(Rewriter *r, const Stmt *node)
{
    BindingSimplifier *simplifier = (BindingSimplifier *)r;
    if (!(node->holds & HAS_BLOCK))
        return node;
    if (node->kind != STMT_BLOCK || !node->block->axes.count) {
        const int depth = simplifier->loops.count;
        if (node->kind == STMT_FOR)
            PUSH(r->arena, simplifier->loops, (VarRange){node->loop.var, loop_range(node)});
        node = stmt_map(r, node);
        simplifier->loops.count = depth;
        return node;
    }

    const Exprs old = block_values(r->arena, node->block);
    const Exprs values =
        iter_map_simplify(simplifier->an, old, simplifier->loops, node->block->predicate,
                          ITER_MAP_SURJECTIVE, !simplifier->preserve_unit_iters);
    if (exprs_equal(values, old))
        return node;
    Block block = *node->block;
    UNSHARE(r->arena, block.axes);
    EACH (i, values)
        block.axes.items[i].value = values.items[i];
    return stmt_with_block(r->arena, node, block);
}

const Stmt *simplify_bindings(Analyzer *an, const Stmt *tree, Stmts outer, bool preserve_unit_iters)
{
    Arena *arena = analyzer_arena(an);
    BindingSimplifier simplifier = {.base = {.arena = arena, .stmt = simplify_block_bindings},
                                    .an = an,
                                    .preserve_unit_iters = preserve_unit_iters};
    EACH (i, outer)
        PUSH(arena, simplifier.loops,
             (VarRange){outer.items[i]->loop.var, loop_range(outer.items[i])});
    return rewrite_stmt(&simplifier.base, tree);
}

const Stmt *nest_loops(Arena *arena, Domain loops, const Stmt *body)
{
    for (int i = loops.count - 1; i >= 0; i--) {
        const VarRange *loop = &loops.items[i];
        const DType type = loop->var->dtype;
        body =
            stmt_new(arena, (Stmt){.kind = STMT_FOR,
                                   .loop = {.var = loop->var,
                                            .min = expr_convert(arena, type, loop->range.min),
                                            .extent = expr_convert(arena, type, loop->range.extent),
                                            .body = body}});
    }
    return body;
}

StorageScope require_storage_scope(Schedule *s, const char *name)
{
    const StorageScope scope = scope_parse(name);
    if (scope.kind == UNKNOWN_SCOPE || !*name)
        refuse(s, NO_NODES, "'%s' is not a storage scope%s", name,
               text_suggestion(s->arena, name, scope_names(s->arena)));
    return scope;
}

const Stmt *require_allocated(Schedule *s, const Stmt *block, const Buffer *buffer)
{
    const Stmt *owner = sch_buffer_owner(s, block, buffer);
    if (func_has_param(s->state.func, buffer))
        refuse(s, NODES(block), "{0} writes the parameter %s, whose storage is the caller's",
               buffer->name);
    if (!owner || buffers_find(owner->block->allocs, buffer) < 0)
        refuse(s, NODES(block), "{0} writes %s, which no block around it allocates", buffer->name);
    return owner;
}

Attrs with_explicit_region(Schedule *s, const Stmt *block, bool is_write, int index)
{
    const char *key = is_write ? "explicit_write_region" : "explicit_read_region";
    const Attr *old = attrs_find(block->annotations, key);
    if (old && old->kind != ATTR_ARRAY)
        refuse(s, NODES(block), "the annotation '%s' of {0} is not a list", key);
    AttrArray indices = old ? old->array : (AttrArray){0};
    EACH (i, indices) {
        int64_t listed;
        if (attr_as_int(indices.items[i], &listed) && listed == index)
            return block->annotations;
    }
    PUSH(s->arena, indices, attr_int(s->arena, index));
    return attrs_with(s->arena, block->annotations, key, attr_array(s->arena, indices));
}
