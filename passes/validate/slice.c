/* Work that no step touched needs no new proof. The nests that open and close both versions alike
 * are cut off, and the temporaries that they share with the rest become parameters. */
#include "passes/validate/slice.h"

#include "ir/query.h"

typedef struct {
    const Func *func;
    Stmts parts;
    int from, to; /* those that are kept */
} Side;

static bool is_nest(const Stmt *part)
{
    return (part->kind == STMT_FOR || part->kind == STMT_BLOCK) &&
           !(part->holds & (HAS_JUMP | HAS_DATA));
}

static bool uses_between(Stmts parts, int from, int to, const Buffer *buffer)
{
    for (int i = from; i < to; i++)
        if (mentions_meet(parts.items[i]->mentions, buffer->mention) &&
            stmt_uses_buffer(parts.items[i], buffer))
            return true;
    return false;
}

/* False if a buffer that threads own, or one with another name, crosses the cut. */
static bool cut(Arena *arena, const Side *side, Params *params, const Func **result)
{
    const Stmt *middle = stmt_seq(arena, SLICE(Stmts, side->parts, side->from, side->to));
    Block root = *side->func->body->block;
    const Buffers allocs = root.allocs;
    root.allocs = (Buffers){0};
    root.body = middle;
    EACH (i, allocs) {
        const Buffer *buffer = allocs.items[i];
        if (buffer->data)
            return false;
        if (!mentions_meet(middle->mentions, buffer->mention) || !stmt_uses_buffer(middle, buffer))
            continue;
        if (!uses_between(side->parts, 0, side->from, buffer) &&
            !uses_between(side->parts, side->to, side->parts.count, buffer))
            PUSH(arena, root.allocs, buffer);
        else if (!scope_is_global(buffer->scope))
            return false;
        else if (!func_has_param(&(Func){.params = *params}, buffer))
            PUSH(arena, *params, (Param){.buffer = buffer});
    }
    *result = func_with_body(arena, side->func, stmt_with_block(arena, side->func->body, root));
    return true;
}

static const Func *with_params(Arena *arena, const Func *func, Params params)
{
    Func fields = *func;
    fields.params = params;
    return func_new(arena, fields);
}

bool slice_changes(Arena *arena, const Func **old, const Func **new)
{
    Side sides[] = {{.func = *old}, {.func = *new}};
    for (int i = 0; i < 2; i++) {
        const Stmt *root = sides[i].func->body;
        if (root->kind != STMT_BLOCK || root->block->matches.count || root->block->init)
            return false;
        sides[i].parts = stmt_parts(arena, root->block->body);
        sides[i].to = sides[i].parts.count;
        EACH (k, sides[i].parts)
            if (!is_nest(sides[i].parts.items[k]))
                return false;
    }
    Side *a = &sides[0], *b = &sides[1];
    for (; a->from < a->to && b->from < b->to && a->parts.items[a->from] == b->parts.items[b->from];
         a->from++)
        b->from++;
    for (; a->from < a->to && b->from < b->to &&
           a->parts.items[a->to - 1] == b->parts.items[b->to - 1];
         a->to--)
        b->to--;
    Params params = (*old)->params;
    const Func *cuts[2];
    if (a->to - a->from == a->parts.count || !cut(arena, a, &params, &cuts[0]) ||
        !cut(arena, b, &params, &cuts[1]))
        return false;
    *old = with_params(arena, cuts[0], params);
    *new = with_params(arena, cuts[1], params);
    return true;
}
