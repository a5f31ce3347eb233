/* Relax functions are only text to us, in which a kernel is named as `cls.NAME` or `Module.NAME`.
 */
#include "cli/bench/bench.h"

#include <ctype.h>

static bool is_name_character(char c)
{
    return c == '_' || c & 0x80 || isalnum((unsigned char)c);
}

/* R.add is an operator, and cls.f(...) calls a Relax function. */
static void count_mentions(Span span, const Map *counts, Text *name)
{
    const char *text = span.source->text + span.offset, *end = text + span.length;
    for (const char *dot = text; (dot = memchr(dot, '.', (size_t)(end - dot))); dot++) {
        const char *after = dot + 1;
        while (after < end && is_name_character(*after))
            after++;
        name->length = 0;
        text_add_bytes(name, dot + 1, (size_t)(after - dot - 1));
        int *count = map_get_text(counts, text_string(name));
        if (count && *after != '(' && (dot == text || dot[-1] != 'R'))
            ++*count;
    }
}

static bool is_relax_function(const ModuleItem *item)
{
    return item->kind == ITEM_VERBATIM && item->in_class && item->name;
}

const int *kernel_weights(Arena *arena, const Module *module)
{
    const ModuleItem *items = module->items.items;
    int *weights = NEW_ARRAY(arena, int, module->items.count + 1);
    Map counts = {0};
    Text name = {.arena = arena};
    bool has_relax = false;
    EACH (i, module->items) {
        has_relax |= is_relax_function(&items[i]);
        if (items[i].kind == ITEM_PRIM_FUNC)
            map_put_text(arena, &counts, items[i].name, NEW(arena, int));
    }
    EACH (i, module->items)
        if (is_relax_function(&items[i]))
            count_mentions(items[i].span, &counts, &name);
    EACH (i, module->items)
        if (items[i].kind == ITEM_PRIM_FUNC)
            weights[i] = has_relax ? *(const int *)map_get_text(&counts, items[i].name) : 1;
    return weights;
}
