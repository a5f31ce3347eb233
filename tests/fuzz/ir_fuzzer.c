/* What reads must print, and read again as the same IR. */
#include "ir/equal.h"
#include "parser/module/module.h"
#include "tests/fuzz/fuzz.h"

/* In a class, as in a dump, so that the reader simplifies nothing. */
static const char *module_text(Arena *arena, const Func *func)
{
    Text body = {.arena = arena}, text = {.arena = arena};
    const Strings type_vars =
        print_func(&body, func, (PrintStyle){.dialect = DIALECT_0_27, .indent = 4});
    text_add(&text, "from tvm.script import tirx as T\n");
    EACH (i, type_vars)
        text_printf(&text, "%s = TypeVar(\"%s\")\n", type_vars.items[i], type_vars.items[i]);
    text_printf(&text, "@I.ir_module\nclass Module:\n%s", text_string(&body));
    return text_string(&text);
}

static void check_round_trip(Arena *arena, const Func *func)
{
    const char *text = module_text(arena, func);
    if (strstr(text, " Module.")) /* its callee is missing here */
        return;
    Diags diags = {.arena = arena};
    const Func *again = read_func(arena, text, &diags);
    if (!again)
        fuzz_fail("what is printed can be read",
                  arena_printf(arena, "%s, at: %.50s\n%s", diags.list.items[0].message,
                               text + diags.list.items[0].span.offset, text));
    if (!func_equal(arena, func, again))
        fuzz_fail("what is printed reads as the same IR",
                  arena_printf(arena, "%s\n%s", text, module_text(arena, again)));
}

static void read_functions(Arena *arena, const Module *module)
{
    EACH (i, module->items) {
        if (module->items.items[i].kind != ITEM_PRIM_FUNC)
            continue;
        Diags diags = {.arena = arena};
        const Func *func = module_read_func(arena, module, &module->items.items[i], &diags);
        fuzz_check_diags(&diags, func);
        if (func)
            check_round_trip(arena, func);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena *arena = arena_new();
    const Source *source = fuzz_source(arena, "input.py", data, size);
    if (source) {
        Diags diags = {.arena = arena};
        const Module *module = module_read(arena, source, NULL, &diags);
        fuzz_check_diags(&diags, module);
        if (module)
            read_functions(arena, module);
    }
    arena_free(arena);
    return 0;
}
