/* Work that no step touched needs no new proof. The nests that open and close both versions alike
 * are cut off, and the temporaries that they share with the rest become parameters. */
#include "passes/validate/slice.h"

#include "ir/query.h"
#include "ir/subst.h"

#define SAME_ITEMS(a, b) ((a).count == (b).count && (!(a).count || (a).items == (b).items))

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

/* A region that is only declared does not make a buffer live longer. */
static bool uses_between(Stmts parts, int from, int to, const Buffer *buffer)
{
    for (int i = from; i < to; i++)
        if (stmt_really_uses(parts.items[i], buffer))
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

static bool is_select(const Expr *e)
{
    return e->kind == EXPR_SELECT;
}

static const Stmt *past_idle_loops(const Stmt *s)
{
    while (s->kind == STMT_FOR && expr_is_int(s->loop.extent, 1) && !(s->holds & HAS_JUMP) &&
           !stmt_uses(s->loop.body, s->loop.var))
        s = s->loop.body;
    return s;
}

/* A block that only names its loops' variables runs as its body does. */
static const Stmt *past_new_block(Arena *arena, const Stmt *old, const Stmt *s)
{
    const Block *block = s->kind == STMT_BLOCK && old->kind != STMT_BLOCK ? s->block : NULL;
    if (!block || block->init || block->allocs.count || block->matches.count ||
        !expr_is_int(block->predicate, 1) || s->annotations.count)
        return s;
    EACH (i, block->axes)
        if (block->axes.items[i].value->kind != EXPR_VAR ||
            block->axes.items[i].kind == AXIS_REDUCE)
            return s;
    const Subst bindings = subst_bindings(arena, block);
    return stmt_subst(arena, block->body, &bindings);
}

static bool are_equal_leaves(const Stmt *a, const Stmt *b)
{
    if (a->kind == STMT_STORE)
        return a->store.buffer == b->store.buffer && a->store.value == b->store.value &&
               exprs_equal(a->store.indices, b->store.indices);
    if (a->kind == STMT_BIND)
        return a->bind.var == b->bind.var && a->bind.value == b->bind.value;
    return a->kind == STMT_EVALUATE && a->value == b->value;
}

bool runs_alike(Arena *arena, const Stmt *a, const Stmt *b)
{
    if (a == b || !a || !b)
        return a == b;
    a = past_idle_loops(a);
    b = past_idle_loops(past_new_block(arena, a, past_idle_loops(b)));
    if (a == b || a->kind != b->kind)
        return a == b;
    if (a->kind == STMT_FOR) /* a vector Select evaluates both arms */
        return a->loop.var == b->loop.var && a->loop.min == b->loop.min &&
               a->loop.extent == b->loop.extent && a->loop.step == b->loop.step &&
               (a->loop.kind == b->loop.kind || b->loop.kind != LOOP_VECTORIZED ||
                !stmt_has(b, NULL, is_select)) &&
               runs_alike(arena, a->loop.body, b->loop.body);
    if (a->kind == STMT_IF || a->kind == STMT_WHILE)
        return a->branch.condition == b->branch.condition &&
               runs_alike(arena, a->branch.then, b->branch.then) &&
               runs_alike(arena, a->branch.otherwise, b->branch.otherwise);
    if (a->kind == STMT_BLOCK) {
        const Block *x = a->block, *y = b->block;
        return SAME_ITEMS(x->axes, y->axes) && SAME_ITEMS(x->allocs, y->allocs) &&
               SAME_ITEMS(x->matches, y->matches) && x->predicate == y->predicate &&
               runs_alike(arena, x->init, y->init) && runs_alike(arena, x->body, y->body);
    }
    if (a->kind != STMT_SEQ)
        return are_equal_leaves(a, b);
    bool is_alike = a->seq.count == b->seq.count;
    for (int i = 0; is_alike && i < a->seq.count; i++)
        is_alike = runs_alike(arena, a->seq.items[i], b->seq.items[i]);
    return is_alike;
}
