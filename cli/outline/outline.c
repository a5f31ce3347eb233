/* A loop is named through the first block under it: by its variable if that is unambiguous, and
 * otherwise by its position. */
#include "cli/outline/outline.h"

#include "ir/analysis/kernel_kind.h"
#include "ir/base/map.h"
#include "ir/print/print.h"
#include "ir/query.h"
#include "ir/visit.h"

typedef struct {
    int total, seen;
} NameCount;

typedef struct {
    Visitor base;
    Arena *arena;
    Map block_names;              /* => NameCount */
    LIST_OF(OutlineNode *) loops; /* around the current place, within its block */
    OutlineNodes *siblings;
} Builder;

static const char *block_selector(Builder *b, const char *name)
{
    NameCount *count = map_get_text(&b->block_names, name);
    count->seen++;
    return count->total == 1 ? name : arena_printf(b->arena, "%s#%d", name, count->seen);
}

static void name_loops(Builder *b, const char *block)
{
    for (int i = b->loops.count - 1; i >= 0 && !b->loops.items[i]->selector; i--) {
        const char *name = b->loops.items[i]->stmt->loop.var->name;
        const char *selector = arena_printf(b->arena, "%s.%s", block, name);
        bool is_ambiguous = map_get_text(&b->block_names, selector) != NULL;
        EACH (k, b->loops)
            is_ambiguous |= k != i && same_text(b->loops.items[k]->stmt->loop.var->name, name);
        b->loops.items[i]->selector =
            is_ambiguous ? arena_printf(b->arena, "%s.%d", block, i) : selector;
    }
}

static void add_stmt(Visitor *v, const Stmt *s)
{
    Builder *b = (Builder *)v;
    if (s->kind != STMT_FOR && s->kind != STMT_BLOCK) {
        stmt_walk(v, s);
        return;
    }
    OutlineNode *node = NEW(b->arena, OutlineNode);
    node->stmt = s;
    PUSH(b->arena, *b->siblings, node);

    Builder inner = *b;
    inner.siblings = &node->children;
    if (s->kind == STMT_FOR) {
        PUSH(b->arena, inner.loops, node);
    } else {
        node->selector = block_selector(b, s->block->name);
        name_loops(b, node->selector);
        inner.loops.count = inner.loops.capacity = 0;
    }
    stmt_walk(&inner.base, s);
}

Outline outline_of(Arena *arena, const Func *func)
{
    const Stmts blocks = stmt_blocks(arena, func->body);
    Outline outline = {func, func->name, kernel_kind(arena, func), {0}};
    Builder builder = {{add_stmt, NULL}, arena, .siblings = &outline.nodes};
    EACH (i, blocks) {
        const char *name = blocks.items[i]->block->name;
        NameCount *count = map_get_text(&builder.block_names, name);
        if (!count)
            map_put_text(arena, &builder.block_names, name, count = NEW(arena, NameCount));
        count->total++;
    }
    visit_stmt(&builder.base, func->body);
    return outline;
}

const char *loop_kind_name(LoopKind kind)
{
    static const char *const names[] = {
        [LOOP_SERIAL] = "serial",         [LOOP_PARALLEL] = "parallel",
        [LOOP_VECTORIZED] = "vectorized", [LOOP_UNROLLED] = "unrolled",
        [LOOP_THREAD] = "thread",
    };
    return names[kind];
}

const char *buffer_summary(Arena *arena, const Buffer *buffer)
{
    Text out = {.arena = arena};
    text_printf(&out, "%s: %s[", buffer->name, DTYPE_NAME(buffer->dtype));
    EACH (i, buffer->shape)
        text_printf(&out, "%s%s", i ? ", " : "", expr_brief(arena, buffer->shape.items[i]));
    text_add_char(&out, ']');
    if (!scope_is(buffer->scope, SCOPE_GLOBAL))
        text_printf(&out, " in %s", buffer->scope.name);
    return text_string(&out);
}
