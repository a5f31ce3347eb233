/* Targets in words, for `list` and `help`. */
#include "targets/kinds.h"

#include <inttypes.h>

Strings target_names(Arena *arena)
{
    Strings names = {0};
    for (int i = 0; i < KIND_COUNT; i++)
        PUSH(arena, names, target_kinds[i].name);
    const Strings tags = tag_names(arena);
    PUSH_ALL(arena, names, tags);
    return names;
}

static const Target *target_named(Arena *arena, const char *name)
{
    return target_parse(arena, name, (Span){0}, &(Diags){.arena = arena});
}

static void add_device(Text *out, const Target *target)
{
    const char *model = target_string(target, target->kind == TARGET_CUDA ? "arch" : "mcpu");
    text_printf(out, "%s%s%s", target->kind_name, *model ? " " : "", model);
}

void targets_list(Text *out)
{
    for (int i = 0; i < KIND_COUNT; i++)
        text_printf(out, "%-36s %s\n", target_kinds[i].name, target_kinds[i].summary);
    const Strings tags = tag_names(out->arena);
    EACH (i, tags) {
        text_printf(out, "%-36s ", tags.items[i]);
        add_device(out, target_named(out->arena, tags.items[i]));
        text_add_char(out, '\n');
    }
}

static void add_value(Text *out, const Attr *value)
{
    if (value->kind == ATTR_BOOL)
        text_add(out, value->integer ? "true" : "false");
    else if (value->kind == ATTR_INT)
        text_add_int(out, value->integer);
    else if (value->kind == ATTR_STRING)
        text_add(out, value->string);
    else
        EACH (i, value->array)
            text_printf(out, "%s%s", i ? "," : "", attr_as_string(value->array.items[i]));
}

bool target_help(Text *out, const char *name)
{
    if (!kind_named(name) && !tag_group(name))
        return false;
    const Target *target = target_named(out->arena, name);
    text_printf(out, "%s: %s\n\n", name, kind_named(target->kind_name)->summary);
    text_printf(out, "  %-40s %s\n  %-40s ", "kind", target->kind_name, "keys");
    EACH (i, target->keys)
        text_printf(out, "%s%s", i ? "," : "", target->keys.items[i]);
    if (target->host) {
        text_printf(out, "\n  %-40s ", "host");
        add_device(out, target->host);
    }
    const Strings names = kind_attribute_names(out->arena, target->kind);
    EACH (i, names) {
        if (same_text(names.items[i], "keys"))
            continue;
        const Attr *value = attrs_find(target->attrs, names.items[i]);
        text_printf(out, "\n  %-40s %s", names.items[i], value ? "" : "(not set)");
        if (value)
            add_value(out, value);
    }
    text_add_char(out, '\n');
    if (target_max_threads(target))
        text_printf(out,
                    "\nA thread block may have %" PRId64 " threads and %" PRId64
                    " bytes of shared memory.\n",
                    target_max_threads(target), target_max_shared_bytes(target));
    return true;
}
