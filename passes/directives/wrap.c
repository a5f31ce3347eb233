/* wrap and clone_in: a second buffer with the same values, for some of the consumers. */
#include "ir/allocations.h"
#include "ir/query.h"
#include "ir/subst.h"
#include "passes/directives/common.h"

/* The blocks of a scope that read the buffer and do not write it. */
static Stmts readers_of(Schedule *s, const Stmt *scope, const Buffer *buffer)
{
    Stmts readers = {0};
    const Users users = scope_users(s, scope, buffer);
    EACH (i, users)
        if (users.items[i].stmt->kind == STMT_BLOCK && !users.items[i].writes &&
            regions_find(users.items[i].stmt->block->reads, buffer) >= 0)
            PUSH(s->arena, readers, users.items[i].stmt);
    return readers;
}

/* Those that the step names, or else all. */
static Stmts chosen_consumers(Schedule *s, Value named, Stmts readers, const Buffer *buffer)
{
    const Stmts consumers = named.kind == V_NONE ? readers : sch_stmts(s, named);
    if (!consumers.count)
        refuse(s, NO_NODES,
               named.kind == V_NONE ? "no block reads %s" : "the list of consumers of %s is empty",
               buffer->name);
    EACH (i, consumers)
        if (stmts_find(readers, consumers.items[i]) < 0)
            refuse(s, NODES(consumers.items[i]), "{0} is not a consumer of %s", buffer->name);
    return consumers;
}

static const Stmt *allocating_scope(Schedule *s, const Buffer *buffer)
{
    const Stmts blocks = stmt_blocks(s->arena, sch_root(s));
    EACH (i, blocks)
        if (is_temporary(blocks.items[i], buffer))
            return blocks.items[i];
    return sch_root(s);
}

static bool is_wrapper(Arena *arena, const Stmt *block, const Buffer *buffer)
{
    const Stmt *body = block->block->body;
    return same_text(block->block->name, text_concat(arena, buffer->name, "_global")) &&
           body->kind == STMT_STORE && body->store.value->kind == EXPR_LOAD &&
           body->store.value->buffer == buffer;
}

Value prim_wrap(Schedule *s, Value *arg)
{
    const Buffer *buffer = buffer_named(s, arg[0].string);
    const Stmt *scope = allocating_scope(s, buffer);
    const Users users = scope_users(s, scope, buffer);
    const int writer = only_writer(s, users, buffer);
    const Stmts readers = readers_of(s, scope, buffer);
    const Stmts consumers = chosen_consumers(s, arg[1], readers, buffer);
    EACH (i, consumers)
        if (users_find(users, consumers.items[i]) < writer)
            refuse(s, NODES(consumers.items[i], users.items[writer].stmt),
                   "{0} reads %s before {1} writes it, so it is not a consumer of those values",
                   buffer->name);
    const Stmt *first = consumers.items[0];
    if (arg[1].kind == V_NONE && readers.count == 1 && is_wrapper(s->arena, first, buffer)) {
        sch_warn(s, "already-wrapped", NODES(first),
                 "%s is already wrapped for all its consumers, by {0}", buffer->name);
        return traced_block(s, first);
    }
    return DO(s, cache_read, arg[1].kind == V_NONE ? traced_block(s, first) : arg[1].list.items[0],
              INT(regions_find(first->block->reads, buffer)), SCOPE(SCOPE_GLOBAL), arg[1]);
}

/* NAME_clone, NAME_clone_1, ...: the first that no block and no buffer of the scope has. */
static const char *clone_name(Schedule *s, const Stmt *scope, const char *name)
{
    const char *base = text_concat(s->arena, name, "_clone"), *candidate = base;
    const Buffers allocs = block_allocs(s->arena, scope->block);
    for (int n = 1;; n++) {
        bool taken = sch_blocks_named(s, candidate).count > 0;
        EACH (i, allocs)
            taken |= same_text(allocs.items[i]->name, candidate);
        if (!taken)
            return candidate;
        candidate = text_numbered(s->arena, text_concat(s->arena, base, "_"), n);
    }
}

static void remove_unread(Schedule *s, const Stmt *nest, const Buffer *buffer)
{
    const Stmt *root = sch_root(s);
    if (scope_users(s, root, buffer).count > 1)
        return;
    Block block = *root->block;
    block.body = stmt_replace(s->arena, block.body, nest, NULL);
    block_replace_alloc(s->arena, &block, buffer, NULL);
    sch_replace(s, root, stmt_with_block(s->arena, root, block));
}

Value prim_clone_in(Schedule *s, Value *arg)
{
    Arena *arena = s->arena;
    const Stmt *block = sch_stmt(s, arg[0]);
    const Buffer *buffer = stored_output(s, block);
    const Window window = window_of(s, block, buffer);
    require_sole_writer(s, &window);
    const Stmt *scope = window.scope, *nest = top_nest(s, block);
    if (scope->id != sch_root(s)->id || stmt_outer_blocks(arena, nest).count > 1)
        refuse(s, NODES(block), "{0} must be at root, in a nest of its own");
    const Stmts consumers = chosen_consumers(s, arg[1], readers_of(s, scope, buffer), buffer);

    Buffer fields = *buffer;
    fields.name = clone_name(s, scope, buffer->name);
    fields.is_scalar = false;
    const Buffer *twin = buffer_new(arena, fields);
    const Stmt *copy = stmt_replace_buffer(arena, stmt_clone(arena, nest), buffer, twin);
    const Stmt *cloned = stmt_outer_blocks(arena, copy).items[0];
    Block renamed = *cloned->block;
    renamed.name = clone_name(s, scope, block->block->name);
    ScopeEdit edit = {0};
    PUSH(arena, edit.allocs, twin);
    edit_insert(s, &edit, point_after(s, scope, block),
                stmt_replace(arena, copy, cloned, stmt_with_block(arena, cloned, renamed)));
    EACH (i, consumers)
        edit_replace(s, &edit, consumers.items[i],
                     stmt_replace_buffer(arena, consumers.items[i], buffer, twin));

    edit_apply(s, scope, &edit);
    remove_unread(s, nest, buffer);
    return sch_handle(cloned);
}
