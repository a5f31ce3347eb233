/* Finding an intrinsic by its name, among the user's and the built-in families. */
#include "targets/intrinsics/intrinsics.h"

#include "ir/base/map.h"
#include "ir/copy.h"
#include "parser/module/module.h"
#include "targets/intrinsics/sketch.h"

#include <stdlib.h>

/* One pair, and those read before it. Its functions are copied for each use, since a node
 * belongs to one arena. */
struct Intrinsics {
    const char *name;
    Intrinsic functions;
    const Intrinsics *earlier;
};

enum { SUFFIX_LENGTH = sizeof "_desc" - 1 };

static bool has_suffix(const char *name, const char *suffix)
{
    const size_t length = strlen(name);
    return length > SUFFIX_LENGTH && same_text(name + length - SUFFIX_LENGTH, suffix);
}

/* Why the two cannot be one intrinsic, or NULL. */
static const char *pair_fault(const Func *desc, const Func *impl)
{
    if (desc->params.count != impl->params.count)
        return "take different numbers of parameters";
    if (desc->body->kind != STMT_BLOCK || impl->body->kind != STMT_BLOCK)
        return "must each have one block as their body";
    EACH (i, desc->params) {
        const Buffer *a = desc->params.items[i].buffer, *b = impl->params.items[i].buffer;
        if (!a || !b)
            return "may take only buffers";
        if (!dtype_equal(a->dtype, b->dtype) || a->shape.count != b->shape.count)
            return "differ in the type or the rank of a buffer";
        EACH (j, a->shape) {
            const Expr *extent = a->shape.items[j];
            if (extent->kind != EXPR_INT || !expr_is_int(b->shape.items[j], extent->value))
                return "must give each buffer the same constant shape";
        }
    }
    return NULL;
}

const Intrinsics *intrinsics_add(Arena *arena, const Intrinsics *earlier, const char *name,
                                 Intrinsic functions, Diags *diags)
{
    const char *fault = pair_fault(functions.desc, functions.impl);
    if (fault)
        diag_add(diags, DIAG_BAD_INPUT, "intrinsic", functions.impl->span, "%s and %s %s",
                 functions.desc->name, functions.impl->name, fault);
    return fault ? NULL
                 : arena_copy(arena, &(Intrinsics){name, functions, earlier}, sizeof(Intrinsics));
}

const Intrinsics *intrinsics_read(Arena *arena, const Source *source, const Intrinsics *earlier,
                                  Diags *diags)
{
    const Module *module = module_read(arena, source, NULL, diags);
    if (!module)
        return NULL;
    Map by_name = {0};
    EACH (i, module->items)
        if (module->items.items[i].kind == ITEM_PRIM_FUNC)
            map_put_text(arena, &by_name, module->items.items[i].name, &module->items.items[i]);
    const Intrinsics *list = earlier;
    EACH (i, module->items) {
        const ModuleItem *item = &module->items.items[i];
        if (item->kind != ITEM_PRIM_FUNC)
            continue;
        const bool is_desc = has_suffix(item->name, "_desc");
        if (!is_desc && !has_suffix(item->name, "_impl")) {
            diag_add(diags, DIAG_BAD_INPUT, "intrinsic", item_head(item),
                     "the name '%s' ends in neither _desc nor _impl", item->name);
            return NULL;
        }
        const char *name = arena_strndup(arena, item->name, strlen(item->name) - SUFFIX_LENGTH);
        const char *partner_name = arena_printf(arena, "%s%s", name, is_desc ? "_impl" : "_desc");
        const ModuleItem *partner = map_get_text(&by_name, partner_name);
        if (!partner) {
            diag_add(diags, DIAG_BAD_INPUT, "intrinsic", item_head(item),
                     "%s has no %s to go with it", item->name, partner_name);
            return NULL;
        }
        if (!is_desc)
            continue;
        Intrinsic pair = {.desc = module_read_func(arena, module, item, diags)};
        pair.impl = pair.desc ? module_read_func(arena, module, partner, diags) : NULL;
        if (!pair.impl || !(list = intrinsics_add(arena, list, name, pair, diags)))
            return NULL;
    }
    if (list != earlier)
        return list;
    diag_add(diags, DIAG_BAD_INPUT, "intrinsic", (Span){source, 0, 0},
             "there is no pair of PrimFuncs NAME_desc and NAME_impl here");
    return NULL;
}

static Catalog browse(Arena *arena, const char *wanted, bool as_executed)
{
    Catalog catalog = {arena, wanted, as_executed, .names = {0}};
    offer_wmma(&catalog);
    offer_mma(&catalog);
    offer_simdgroup(&catalog);
    offer_dot_products(&catalog);
    return catalog;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

Strings intrinsic_names(Arena *arena, const Intrinsics *own)
{
    Strings all = browse(arena, NULL, false).names, names = {0};
    for (; own; own = own->earlier)
        PUSH(arena, all, own->name);
    qsort(all.items, (size_t)all.count, sizeof *all.items, compare_names);
    EACH (i, all)
        if (i == 0 || !same_text(all.items[i], all.items[i - 1]))
            PUSH(arena, names, all.items[i]);
    return names;
}

static const Intrinsics *own_named(const Intrinsics *own, const char *name)
{
    while (own && !same_text(own->name, name))
        own = own->earlier;
    return own;
}

bool intrinsic_find(Arena *arena, const Intrinsics *own, const char *name, Intrinsic *intrinsic)
{
    if ((own = own_named(own, name))) {
        intrinsic->desc = func_copy(arena, own->functions.desc, NULL);
        intrinsic->impl = func_copy(arena, own->functions.impl, NULL);
        return true;
    }
    const Sketch sketch = browse(arena, name, false).sketch;
    if (!sketch.extents[0])
        return false;
    *intrinsic = (Intrinsic){read_func(arena, sketch_description(arena, &sketch), NULL),
                             read_func(arena, sketch_implementation(arena, &sketch), NULL)};
    return true;
}

const Func *intrinsic_implementation(Arena *arena, const Intrinsics *own, const char *name)
{
    const Intrinsics *pair = own_named(own, name);
    if (pair)
        return func_copy(arena, pair->functions.impl, NULL);
    const Sketch sketch = browse(arena, name, false).sketch;
    return read_func(arena, sketch_implementation(arena, &sketch), NULL);
}

const Func *intrinsic_meaning(Arena *arena, const Intrinsics *own, const char *name)
{
    const Intrinsics *pair = own_named(own, name);
    if (pair)
        return func_copy(arena, pair->functions.desc, NULL);
    const Sketch sketch = browse(arena, name, true).sketch;
    return read_func(arena, sketch_description(arena, &sketch), NULL);
}
