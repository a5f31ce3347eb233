#include "targets/target.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena *arena = arena_new();
    const Source *source = fuzz_source(arena, "-t", data, size);
    if (source) {
        Diags diags = {.arena = arena};
        const Span span = {source, 0, (uint32_t)size};
        const Target *target = target_parse(arena, source->text, span, &diags);
        fuzz_check_diags(&diags, target);
        if (target && (target_max_threads(target) < 0 || target_max_shared_bytes(target) < 0))
            fuzz_fail("a target's limits are not negative", source->text);
    }
    arena_free(arena);
    return 0;
}
