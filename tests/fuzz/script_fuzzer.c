/* A script ends within its limits: with functions that can be printed, or with a message. */
#include "parser/module/print.h"
#include "passes/pipeline/standalone.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena *arena = arena_new();
    const Standalone script = {fuzz_source(arena, "script.py", data, size),
                               .options.operations = FUZZ_OPERATIONS};
    if (script.source) {
        Diags diags = {.arena = arena};
        Text trace = {.arena = arena};
        const Module *module =
            standalone_run(arena, &script, TRACE_PYTHON, DIALECT_0_27, &trace, &diags);
        fuzz_check_diags(&diags, module);
        for (int i = 0; module && i < module->items.count; i++)
            func_module_text(arena, module->items.items[i].func);
    }
    arena_free(arena);
    return 0;
}
