/* What an item is, going by its first word. */
#include "parser/tvmscript/file_scope.h"

#include "parser/lines.h"

#include <fnmatch.h>

bool item_is_definition(const ModuleItem *item)
{
    const Span code = span_skip_blanks(item->span);
    return span_starts_with(code, "@") || span_starts_with_word(code, "def") ||
           span_starts_with_word(code, "class");
}

bool item_is_relax(const ModuleItem *item)
{
    return span_starts_with(span_skip_blanks(item->span), "@R.");
}

bool item_matches(const ModuleItem *item, const char *glob)
{
    const size_t length = item->class_name ? strlen(item->class_name) : 0;
    const bool names_class =
        length && strncmp(glob, item->class_name, length) == 0 && glob[length] == '.';
    return item->kind == ITEM_PRIM_FUNC &&
           (fnmatch(names_class ? glob + length + 1 : glob, item->name, 0) == 0 ||
            (strchr(glob, '#') && (fnmatch(glob, item->label, 0) == 0 ||
                                   (!strchr(item->label, '#') && starts_with(glob, item->name) &&
                                    same_text(glob + strlen(item->name), "#1")))));
}

const ModuleItem *module_member(Arena *arena, const Module *module, const char *class_name,
                                const char *name)
{
    const ModuleItem *item =
        class_name ? map_get_text(&module->members, arena_printf(arena, "%s.%s", class_name, name))
                   : NULL;
    for (int i = 0; !class_name && i < module->items.count; i++)
        if (module->items.items[i].in_class && module->items.items[i].name &&
            same_text(module->items.items[i].name, name))
            item = &module->items.items[i];
    return item;
}

Span item_head(const ModuleItem *item)
{
    const Span code = span_skip_blanks(item->span);
    return (Span){code.source, code.offset, (uint32_t)strcspn(span_bytes(code), "\n")};
}
