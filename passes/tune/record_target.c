/* Only the attributes that name a device count. The others, such as num-cores or a limit, differ
 * between two spellings of one target and between releases of TVM. */
#include "passes/tune/record_target.h"

#include "ir/base/json.h"
#include "passes/script/document.h"
#include "targets/cpu.h"

#define SIZES_KEY "sizes"

/* The first is not part of the model: TVM fills in that of its host. */
static const char *const device_keys[] = {"mtriple", "mcpu", "mattr", "arch", "device"};

/* The strings of an attribute that is one, or a list of them. */
static Strings strings_of(Arena *arena, const Attr *attr)
{
    Strings strings = {0};
    const AttrArray items =
        attr && attr->kind == ATTR_ARRAY ? attr->array : (AttrArray){&attr, 1, 0};
    EACH (i, items)
        if (attr_as_string(items.items[i]) && *attr_as_string(items.items[i]))
            PUSH(arena, strings, attr_as_string(items.items[i]));
    return strings;
}

RecordTarget record_target_of(Arena *arena, const Target *target)
{
    if (!target)
        return (RecordTarget){NULL, "", "", "", "", false};
    const char *triple = target_string(target, "mtriple");
    Text model = {.arena = arena};
    for (int k = 1; k < COUNT_OF(device_keys); k++) {
        const Strings values = strings_of(arena, attrs_find(target->attrs, device_keys[k]));
        EACH (i, values)
            text_printf(&model, "%s%s", i ? "," : arena_printf(arena, " -%s=", device_keys[k]),
                        values.items[i]);
    }
    Cpu cpu;
    const bool has_sizes = target_has_key(target, "cpu") && cpu_of_target(target, &cpu);
    return (RecordTarget){target->kind_name,
                          text_string(&model),
                          target->tag,
                          starts_with(triple, "arm64")
                              ? "aarch64"
                              : arena_strndup(arena, triple, strcspn(triple, "-")),
                          has_sizes ? arena_printf(arena, "%d %d %d %d", cpu.vector_bits,
                                                   cpu.registers, cpu.l1_kib, cpu.l2_kib)
                                    : "",
                          same_text(target_string(target, "mcpu"), "native")};
}

static void add_entry(Text *out, const char *key, const char *value)
{
    text_printf(out, "%s\"%s\":", out->length ? "," : "{", key);
    if (value)
        json_add_string(out, value);
}

static void add_strings(Text *out, const char *key, Strings values, bool is_list)
{
    if (!values.count)
        return;
    add_entry(out, key, is_list ? NULL : values.items[0]);
    for (int i = 0; is_list && i < values.count; i++) {
        text_add_char(out, i ? ',' : '[');
        json_add_string(out, values.items[i]);
    }
    text_add(out, is_list ? "]" : "");
}

const char *record_target_json(Arena *arena, const Target *target)
{
    const RecordTarget described = record_target_of(arena, target);
    Text json = {.arena = arena};
    add_entry(&json, "kind", target->kind_name);
    if (*target->tag)
        add_entry(&json, "tag", target->tag);
    for (int k = 0; k < COUNT_OF(device_keys); k++) {
        const Attr *attr = attrs_find(target->attrs, device_keys[k]);
        add_strings(&json, device_keys[k], strings_of(arena, attr),
                    attr && attr->kind == ATTR_ARRAY);
    }
    if (described.is_native)
        add_entry(&json, SIZES_KEY, described.sizes);
    text_add_char(&json, '}');
    return text_string(&json);
}

static const char *text_at(const Doc *map, const char *key, const char *fallback)
{
    const Doc *value = doc_find(map, key);
    return value && value->kind == DOC_SCALAR && !value->is_plain ? value->text : fallback;
}

static const char *device_json(Arena *arena, const Doc *map)
{
    Text json = {.arena = arena};
    add_entry(&json, "kind", text_at(map, "kind", ""));
    for (int k = 0; k < COUNT_OF(device_keys); k++) {
        const Doc *value = doc_find(map, device_keys[k]);
        const bool is_list = value && value->kind == DOC_LIST;
        const Docs items = is_list ? value->items : (Docs){&value, value != NULL, 0};
        Strings values = {0};
        EACH (i, items)
            if (items.items[i]->kind == DOC_SCALAR && !items.items[i]->is_plain)
                PUSH(arena, values, items.items[i]->text);
        add_strings(&json, device_keys[k], values, is_list);
    }
    text_add_char(&json, '}');
    return text_string(&json);
}

RecordTarget record_target_read(Arena *arena, Span json)
{
    const Doc *doc = json_document_read(arena, json);
    if (doc && doc_is_null(doc))
        return record_target_of(arena, NULL);
    const bool is_map = doc && doc->kind == DOC_MAP;
    const char *text = is_map                           ? device_json(arena, doc)
                       : doc && doc->kind == DOC_SCALAR ? doc->text
                                                        : "";
    const Target *target = target_parse(arena, text, (Span){0}, &(Diags){.arena = arena});
    RecordTarget read = record_target_of(arena, target);
    if (!target)
        read.kind = is_map ? text_at(doc, "kind", "an unknown target") : "an unknown target";
    if (is_map) {
        read.tag = text_at(doc, "tag", "");
        read.sizes = text_at(doc, SIZES_KEY, read.sizes);
    }
    return read;
}

const char *record_target_name(Arena *arena, const RecordTarget *target)
{
    if (*target->tag)
        return target->tag;
    Text name = {.arena = arena};
    text_printf(&name, "%s%s", target->kind, target->model);
    if (*target->architecture)
        text_printf(&name, " on %s", target->architecture);
    if (target->is_native)
        text_printf(&name, " (vector bits, registers, L1 and L2 KiB: %s)", target->sizes);
    return text_string(&name);
}

static bool agree_if_said(const char *a, const char *b)
{
    return !*a || !*b || same_text(a, b);
}

/* `native` is whatever CPU has its sizes. */
TargetFit record_target_fit(const RecordTarget *recorded, const RecordTarget *wanted)
{
    if (!recorded->kind || !wanted->kind)
        return FIT_EXACT;
    if (!same_text(recorded->kind, wanted->kind))
        return FIT_NONE;
    const bool is_same =
        (recorded->is_native || wanted->is_native || same_text(recorded->model, wanted->model)) &&
        same_text(recorded->sizes, wanted->sizes) && agree_if_said(recorded->tag, wanted->tag) &&
        agree_if_said(recorded->architecture, wanted->architecture);
    return is_same ? FIT_EXACT : FIT_KIND;
}
