/* From what the user wrote to a checked Target: their entries over their tag's, over the kind's. */
#include "targets/kinds.h"
#include "targets/spec.h"
#include "targets/words.h"

#include <errno.h>
#include <stdlib.h>

enum { MAX_HOSTS = 1 };

typedef struct {
    Arena *arena;
    const char *problem;
} Resolver;

static bool fail(Resolver *r, const char *format, ...) PRINTF_LIKE(2, 3);
static bool fail(Resolver *r, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    r->problem = arena_vprintf(r->arena, format, args);
    va_end(args);
    return false;
}

static Attrs with_defaults(Arena *arena, Attrs entries, Attrs defaults)
{
    EACH (i, defaults)
        if (!attrs_find(entries, defaults.items[i].key))
            PUSH(arena, entries, defaults.items[i]);
    return entries;
}

/* A "kind" that is a whole target's text, as in T.target("llvm -mcpu=znver4"), is read as such. */
static bool read_entries(Resolver *r, const Attr *attr, Attrs *entries)
{
    const bool is_map = attr->kind == ATTR_MAP || attr->kind == ATTR_TARGET;
    const char *text = attr_as_string(is_map ? attrs_find(attr->map, "kind") : attr);
    if (!is_map && !text)
        return fail(r, "a target is a string or a map");
    *entries = is_map ? attr->map : (Attrs){0};
    if (!text)
        return true;
    if (starts_with(text, "native") && strchr(" ", text[strlen("native")]))
        text = text_concat(r->arena, "llvm -mcpu=", text);
    Attrs spelt;
    r->problem = spec_read(r->arena, text, &spelt);
    *entries = with_defaults(r->arena, attrs_without(r->arena, *entries, "kind"), spelt);
    return !r->problem;
}

static Attrs table_entries(Arena *arena, const char *text)
{
    Attrs entries;
    spec_read(arena, text, &entries);
    return entries;
}

/* Finds the kind, and adds the entries of a tag that stands for it. */
static const KindInfo *find_kind(Resolver *r, Attrs *entries, Target *target)
{
    const char *name = attr_as_string(attrs_find(*entries, "kind"));
    const char *tag = attr_as_string(attrs_find(*entries, "tag"));
    target->tag = tag ? tag : "";
    if (name && kind_named(name))
        return kind_named(name);
    if (!name && !(name = tag)) {
        fail(r, "the target has neither a \"kind\" nor a \"tag\"");
        return NULL;
    }
    const TagGroup *group = tag_group(name);
    if (!group) {
        const char *nearest = text_suggestion(r->arena, name, target_names(r->arena));
        fail(r, "unknown target %s '%s'%s", strchr(name, '/') ? "tag" : "kind", name,
             *nearest ? nearest : "; see 'tirsched list targets'");
        return NULL;
    }
    target->tag = name;
    Attrs tagged = table_entries(r->arena, group->target);
    if (group->host)
        PUSH(r->arena, tagged,
             (AttrEntry){"host",
                         attr_new(r->arena, (Attr){.kind = ATTR_STRING, .string = group->host})});
    *entries = with_defaults(r->arena, *entries, tagged);
    return kind_named(attr_as_string(attrs_find(tagged, "kind")));
}

static const Attr *as_int(Arena *arena, const Attr *value)
{
    int64_t number = -1;
    const char *text = attr_as_string(value);
    if (text) {
        char *end;
        errno = 0;
        number = strtoll(text, &end, 10);
        if (errno || end == text || *end)
            return NULL;
    } else if (value->kind == ATTR_BOOL || !attr_as_int(value, &number)) {
        return NULL;
    }
    return number >= 0 ? attr_int(arena, number) : NULL;
}

static const Attr *as_bool(Arena *arena, const Attr *value)
{
    int64_t number;
    const char *text = attr_as_string(value);
    if (!text)
        return attr_as_int(value, &number) ? attr_bool(arena, number != 0) : NULL;
    if (words_include("true True 1", text))
        return attr_bool(arena, true);
    return words_include("false False 0", text) ? attr_bool(arena, false) : NULL;
}

static const Attr *as_string(Arena *arena, const Attr *value)
{
    (void)arena;
    return attr_as_string(value) ? value : NULL;
}

static const Attr *as_strings(Arena *arena, const Attr *value)
{
    if (value->kind == ATTR_ARRAY) {
        EACH (i, value->array)
            if (!attr_as_string(value->array.items[i]))
                return NULL;
        return value;
    }
    if (!attr_as_string(value))
        return NULL;
    const Strings words = words_split(arena, attr_as_string(value), ",");
    AttrArray items = {0};
    EACH (i, words)
        PUSH(arena, items, attr_new(arena, (Attr){.kind = ATTR_STRING, .string = words.items[i]}));
    return attr_new(arena, (Attr){.kind = ATTR_ARRAY, .array = items});
}

static const struct {
    const Attr *(*convert)(Arena *, const Attr *); /* NULL for a value of another type */
    const char *name;
} types[] = {
    [TAKES_INT] = {as_int, "an integer that is not negative"},
    [TAKES_BOOL] = {as_bool, "true or false"},
    [TAKES_STRING] = {as_string, "a string"},
    [TAKES_STRINGS] = {as_strings, "a list of strings"},
};

static bool add_attribute(Resolver *r, Target *target, AttrEntry entry)
{
    /* TVM prints the features that it derived from the other attributes; we derive our own. */
    if (words_include("kind tag host", entry.key) || starts_with(entry.key, "feature."))
        return true;
    if (same_text(entry.key, "from_device"))
        return fail(r, "'from_device' would ask this machine; give the device's tag or limits");
    AttributeType type;
    if (!kind_attribute_type(target->kind, entry.key, &type))
        return fail(
            r, "the target kind '%s' has no attribute '%s'%s", target->kind_name, entry.key,
            text_suggestion(r->arena, entry.key, kind_attribute_names(r->arena, target->kind)));
    entry.value = types[type].convert(r->arena, entry.value);
    if (!entry.value)
        return fail(r, "the target's '%s' must be %s", entry.key, types[type].name);
    if (words_include("max_num_threads max_threads_per_block", entry.key) &&
        (entry.value->integer == 0 || entry.value->integer > INT32_MAX))
        return fail(r, "the target's '%s' must be between 1 and %d", entry.key, INT32_MAX);
    PUSH(r->arena, target->attrs, entry);
    return true;
}

static void add_key(Arena *arena, Target *target, const char *key)
{
    if (*key && !target_has_key(target, key))
        PUSH(arena, target->keys, key);
}

/* The device is a key too: after the keys that the user gave, but before the kind's own. */
static void settle_keys(Arena *arena, Target *target, bool were_given)
{
    const char *device = target_string(target, "device");
    const char *triple = target_string(target, "mtriple");
    if (!were_given) {
        add_key(arena, target, device);
        if (starts_with(triple, "arm") || starts_with(triple, "aarch64"))
            add_key(arena, target, "arm_cpu");
    }
    const AttrArray keys = attrs_find(target->attrs, "keys")->array;
    EACH (i, keys)
        add_key(arena, target, attr_as_string(keys.items[i]));
    add_key(arena, target, device);
    target->attrs = attrs_without(arena, target->attrs, "keys");
}

static const Target *resolve(Resolver *r, const Attr *attr, int hosts_left)
{
    Target *target = NEW(r->arena, Target);
    Attrs given;
    const KindInfo *kind = read_entries(r, attr, &given) ? find_kind(r, &given, target) : NULL;
    if (!kind)
        return NULL;
    target->kind = kind->kind;
    target->kind_name = kind->name;

    const char *defaults = arena_printf(r->arena, "%s %s", kind->name, kind->defaults);
    const Attrs entries = with_defaults(r->arena, given, table_entries(r->arena, defaults));
    EACH (i, entries)
        if (!add_attribute(r, target, entries.items[i]))
            return NULL;
    settle_keys(r->arena, target, attrs_find(given, "keys"));

    const Attr *host = attrs_find(given, "host");
    if (host && host->kind != ATTR_NONE && hosts_left > 0)
        target->host = resolve(r, host, hosts_left - 1);
    return r->problem ? NULL : target;
}

const Target *target_from_attr(Arena *arena, const Attr *attr, Span span, Diags *diags)
{
    Resolver resolver = {.arena = arena};
    const Target *target = resolve(&resolver, attr, MAX_HOSTS);
    if (!target)
        diag_add(diags, DIAG_BAD_INPUT, "bad-target", span, "%s", resolver.problem);
    return target;
}

const Target *target_parse(Arena *arena, const char *text, Span span, Diags *diags)
{
    return target_from_attr(arena, &(Attr){.kind = ATTR_STRING, .string = text}, span, diags);
}

bool target_of_func(Arena *arena, const Func *func, const Target **target, Diags *diags)
{
    const Attr *attr = attrs_find(func->attrs, "target");
    if (!attr)
        return true;
    const Target *own = target_from_attr(arena, attr, func->span, diags);
    if (own)
        *target = own;
    return own;
}
