/* Reading a file, and its functions one by one. */
#include "parser/module/module.h"

#include "ir/copy.h"
#include "parser/lines.h"
#include "parser/tvmscript/host.h"

#include <assert.h>

bool check_is_tvmscript(const Source *source, Diags *diags)
{
    for (uint32_t at = 0; at < source->length;) {
        const Line line = line_at(source, at);
        const Span code = line_code(source, line);
        if (span_starts_with(code, "import tilelang") ||
            span_starts_with(code, "from tilelang.language") ||
            span_starts_with(code, "from tilelang import language")) {
            diag_add(diags, DIAG_BAD_INPUT, "unsupported",
                     (Span){source, code.offset, (uint32_t)strcspn(span_bytes(code), "\n")},
                     "this file is written in TileLang, whose kernels only look like TensorIR's; "
                     "tirsched reads TVMScript");
            return false;
        }
        at = line.end;
    }
    return true;
}

static void label_functions(Arena *arena, Module *module)
{
    Map counts = {0};
    EACH (i, module->items) {
        ModuleItem *item = &module->items.items[i];
        if (item->kind != ITEM_PRIM_FUNC)
            continue;
        const uint32_t count = (uint32_t)(uintptr_t)map_get_text(&counts, item->name) + 1;
        map_put_text(arena, &counts, item->name, id_key(count));
        item->label = count > 1 ? arena_printf(arena, "%s#%u", item->name, count) : item->name;
    }
}

const Module *module_read(Arena *arena, const Source *source, const PyOptions *options,
                          Diags *diags)
{
    Module *module = module_split(arena, source, diags);
    if (!module || (!module_is_dump(module) && !(check_is_tvmscript(source, diags) &&
                                                 module_run(arena, module, options, diags))))
        return NULL;
    label_functions(arena, module);
    return module;
}

Dialect source_dialect(Arena *arena, const Source *source)
{
    const Module *module = module_split(arena, source, &(Diags){.arena = arena});
    return module                            ? module->dialect
           : strstr(source->text, ".block(") ? DIALECT_CLASSIC
                                             : DIALECT_0_27;
}

const Func *module_read_func(Arena *arena, const Module *module, const ModuleItem *item,
                             Diags *diags)
{
    if (item->failure)
        diag_adopt(diags, item->failure);
    if (item->func || item->failure)
        return item->func ? func_copy(arena, item->func, NULL) : NULL;
    Arena *scratch = arena_new();
    TvmHost host;
    tvm_host_init(&host, arena, scratch);
    host.keeps_text = true;
    const Definition definition = tvm_read_item(&host, module, item, NULL);
    if (definition.failure)
        diag_adopt(diags, definition.failure);
    arena_free(scratch);
    return definition.func;
}

static const Func *read_first_func(Arena *arena, const Source *source, Diags *diags)
{
    const Module *module = module_read(arena, source, NULL, diags);
    if (!module)
        return NULL;
    EACH (i, module->items)
        if (module->items.items[i].kind == ITEM_PRIM_FUNC)
            return module_read_func(arena, module, &module->items.items[i], diags);
    diag_add(diags, DIAG_BAD_INPUT, "invalid-ir", (Span){source, 0, 0},
             "there is no function decorated with @T.prim_func");
    return NULL;
}

const Func *read_func(Arena *arena, const char *text, Diags *diags)
{
    Diags own = {.arena = arena};
    const Func *func = read_first_func(arena, source_of_text(arena, text), diags ? diags : &own);
    assert(!own.list.count); /* the text was our own */
    return func;
}

static const Node *first_expanded(const Node *node)
{
    if (!node)
        return NULL;
    const char *callee = node->kind == NODE_CALL ? node_last_name(node) : "";
    if (node->kind == NODE_DEF || node->kind == NODE_COMPREHENSION || node->kind == NODE_FORMAT ||
        same_text(callee, "meta_var") || same_text(callee, "allocate_const") ||
        (node->kind == NODE_ASSIGN && node->b && node->b->kind == NODE_LAMBDA))
        return node;
    const Node *const children[] = {node->a, node->b, node->c}, *found = NULL;
    for (int i = 0; i < COUNT_OF(children) && !found; i++)
        found = first_expanded(children[i]);
    for (int i = 0; i < node->items.count && !found; i++)
        found = first_expanded(node->items.items[i]);
    return found;
}

Span item_python(Arena *arena, const ModuleItem *item)
{
    if (item->borrowed.source || !item->span.length)
        return item->borrowed;
    Arena *scratch = arena_scratch(arena);
    const ArenaMark mark = arena_mark(scratch, 0);
    const Node *suite = parse_statements(scratch, item->span, &(Diags){.arena = scratch});
    const Node *found = suite ? first_expanded(suite->items.items[0]->c) : NULL;
    const Span span = found ? node_span(item->span.source, found) : (Span){0};
    arena_release(scratch, &mark);
    return span;
}
