/* The source file and the header of several functions. */
#include "targets/emit/printer.h"

#include <ctype.h>

#define INCLUDES "#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n"
#define DEVICE_BANNER(api)                                                                         \
    "/* Emitted by tirsched. A function enqueues its kernels, and returns 0; or 1 if memory ran\n" \
    " * out; or the line of an assertion that failed; or a negative error of " api ".\n"           \
    " * Its buffers must not overlap. */\n"

static const struct {
    const char *banner, *includes;
} openings[] = {
    [LANG_C] =
        {"/* Emitted by tirsched. A function returns 0; or 1 if memory ran out; or the line of an\n"
         " * assertion that failed. Its buffers must not overlap. */\n",
         INCLUDES},
    [LANG_CUDA] = {DEVICE_BANNER("CUDA"), "#include <cuda_runtime.h>\n" INCLUDES},
    [LANG_OPENCL] =
        {DEVICE_BANNER("OpenCL"),
         "#ifndef CL_TARGET_OPENCL_VERSION\n#define CL_TARGET_OPENCL_VERSION 120\n#endif\n"
         "#ifdef __APPLE__\n#include <OpenCL/cl.h>\n#else\n#include <CL/cl.h>\n#endif\n" INCLUDES},
};

/* A valid schedule may compute cells that nothing wrote and nothing reads, and keep a guard or a
 * tail that can never be reached. Vectors are passed only to inline functions. */
static const char exemptions[] =
    "\n"
    "#ifdef __clang__\n"
    "#pragma clang diagnostic ignored \"-Wunknown-warning-option\"\n"
    "#pragma clang diagnostic ignored \"-Wunused-function\"\n"
    "#else /* or no loop of a parallel region would get vectors */\n"
    "#pragma GCC optimize(\"vect-cost-model=cheap\")\n"
    "#endif\n"
    "#if defined __x86_64__ && !defined __clang__ /* interleave independent vectors */\n"
    "#pragma GCC optimize(\"schedule-insns\", \"sched-pressure\")\n"
    "#pragma GCC optimize(\"ira-region=all\") /* or a tile may spill for what outer loops hold */\n"
    "#endif\n"
    "#pragma GCC diagnostic ignored \"-Warray-bounds\"\n"
    "#pragma GCC diagnostic ignored \"-Wmaybe-uninitialized\"\n"
    "#pragma GCC diagnostic ignored \"-Wpsabi\"\n"
    "#pragma GCC diagnostic ignored \"-Wtautological-compare\"\n"
    "#pragma GCC diagnostic ignored \"-Wtype-limits\"\n"
    "#pragma GCC diagnostic ignored \"-Wuninitialized\"\n";

static const char cuda_exemptions[] =
    "\n"
    "#ifdef __NVCC_DIAG_PRAGMA_SUPPORT__\n"
    "#pragma nv_diag_suppress declared_but_not_referenced, set_but_not_used, used_before_set\n"
    "#pragma nv_diag_suppress subscript_out_of_range, unsigned_compare_with_zero\n"
    "#endif\n";

Map emit_name_funcs(Arena *arena, EmittedList funcs, const char *prefix)
{
    Map by_name = {0}, taken = {0};
    EACH (i, funcs) {
        Emitted *func = funcs.items[i];
        const char *stem = func->symbol =
            c_identifier(arena, text_concat(arena, prefix, func->lowered->name), *prefix);
        for (int suffix = 2; map_get_text(&taken, func->symbol); suffix++)
            func->symbol = arena_printf(arena, "%s_%d", stem, suffix);
        map_put_text(arena, &taken, func->symbol, func);
        map_put_text(arena, &by_name, func->name, func);
    }
    return by_name;
}

static Language language_of(EmittedList funcs)
{
    return funcs.count ? funcs.items[0]->language : LANG_C;
}

/* Those that start with `start`, and are not written yet. */
static void add_pieces(Text *out, EmittedList funcs, const char *start, const char *gap,
                       Map *written)
{
    EACH (i, funcs)
        EACH (k, funcs.items[i]->pieces) {
            const Piece piece = funcs.items[i]->pieces.items[k];
            if (!starts_with(piece.text, start) || map_get_text(written, piece.name))
                continue;
            text_add(out, gap);
            text_add(out, piece.text);
            map_put_text(out->arena, written, piece.name, piece.text);
            gap = "";
        }
}

void emit_source(Text *out, EmittedList funcs)
{
    const Language language = language_of(funcs);
    Map written = {0};
    text_add(out, openings[language].banner);
    text_add(out, openings[language].includes);
    add_pieces(out, funcs, "#include", "", &written);
    text_add(out, language == LANG_CUDA ? cuda_exemptions : language == LANG_C ? exemptions : "");
    add_pieces(out, funcs, "typedef", "\n", &written);
    add_pieces(out, funcs, "", "", &written);
    text_add(out, language == LANG_CUDA ? "\nextern \"C\" {\n" : "");
    bool has_calls = false;
    EACH (i, funcs)
        has_calls |= funcs.items[i]->calls_others;
    text_add(out, has_calls ? "\n" : "");
    for (int i = 0; has_calls && i < funcs.count; i++)
        text_add(out, funcs.items[i]->declarations);
    EACH (i, funcs) {
        text_add(out, "\n");
        text_add(out, funcs.items[i]->code);
    }
    text_add(out, language == LANG_CUDA ? "\n}\n" : "");
}

void emit_header(Text *out, EmittedList funcs, const char *file_name)
{
    const char *last = strrchr(file_name, '/');
    char *guard = arena_printf(out->arena, "TIR_%s", last ? last + 1 : file_name);
    for (char *c = guard; *c; c++)
        *c = isalnum((unsigned char)*c) ? (char)toupper((unsigned char)*c) : '_';
    const Language language = language_of(funcs);
    text_printf(out, "%s#ifndef %s\n#define %s\n\n%s", openings[language].banner, guard, guard,
                openings[language].includes);
    add_pieces(out, funcs, "#include <cuda_", "", &(Map){0});
    text_add(out, "\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n");
    EACH (i, funcs)
        text_add(out, funcs.items[i]->declarations);
    text_add(out, "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n");
}

int emit_entry(Text *out, const Emitted *func, const char *name)
{
    const Params params = func->lowered->params;
    const int slots = params.count + (func->lowered->result.code != TYPE_VOID);
    text_printf(out, "\nint %s(void **slots)\n{\n    (void)slots;\n    return %s(", name,
                func->symbol);
    const Language host = func->language == LANG_CUDA ? LANG_CUDA : LANG_C;
    if (func->language != LANG_C)
        text_printf(out, "(%s)slots[%d]", queue_type(func->language), slots);
    for (int i = 0; i < slots; i++) {
        const Param param = i < params.count ? params.items[i] : (Param){0};
        const DType dtype = param.var      ? param.var->dtype
                            : param.buffer ? param.buffer->dtype
                                           : func->lowered->result;
        text_add(out, i || func->language != LANG_C ? ", " : "");
        if (param.var || host == LANG_CUDA)
            text_printf(out, "%s(%s *)", param.var ? "*" : "", scalar_type(host, dtype));
        text_printf(out, "slots[%d]", i);
    }
    text_add(out, ");\n}\n");
    return slots;
}
