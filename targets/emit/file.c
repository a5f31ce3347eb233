/* The source file and the header of several functions. */
#include "targets/emit/printer.h"

#include <ctype.h>

#define BANNER                                                                                     \
    "/* Emitted by tirsched. A function returns 0; or 1 if memory ran out; or the line of an\n"    \
    " * assertion that failed. Its buffers must not overlap. */\n"
#define INCLUDES "#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n"

/* A valid schedule may compute cells that nothing wrote and nothing reads, and keep a guard or a
 * tail that can never be reached. Vectors are passed only to inline functions. */
static const char exemptions[] = "\n"
                                 "#ifdef __clang__\n"
                                 "#pragma clang diagnostic ignored \"-Wunknown-warning-option\"\n"
                                 "#pragma clang diagnostic ignored \"-Wunused-function\"\n"
                                 "#elif defined __x86_64__ /* interleave independent vectors */\n"
                                 "#pragma GCC optimize(\"schedule-insns\", \"sched-pressure\")\n"
                                 "#endif\n"
                                 "#pragma GCC diagnostic ignored \"-Warray-bounds\"\n"
                                 "#pragma GCC diagnostic ignored \"-Wmaybe-uninitialized\"\n"
                                 "#pragma GCC diagnostic ignored \"-Wpsabi\"\n"
                                 "#pragma GCC diagnostic ignored \"-Wtautological-compare\"\n"
                                 "#pragma GCC diagnostic ignored \"-Wtype-limits\"\n"
                                 "#pragma GCC diagnostic ignored \"-Wuninitialized\"\n";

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

void emit_source(Text *out, EmittedList funcs)
{
    Map written = {0};
    text_add(out, BANNER INCLUDES);
    text_add(out, exemptions);
    bool has_calls = false;
    for (int is_type = 1; is_type >= 0; is_type--) {
        const size_t start = out->length;
        EACH (i, funcs)
            EACH (k, funcs.items[i]->pieces) {
                const Piece piece = funcs.items[i]->pieces.items[k];
                if (starts_with(piece.text, "typedef") != is_type ||
                    map_get_text(&written, piece.name))
                    continue;
                text_add(out, is_type && out->length == start ? "\n" : "");
                text_add(out, piece.text);
                map_put_text(out->arena, &written, piece.name, piece.text);
            }
    }
    EACH (i, funcs)
        has_calls |= funcs.items[i]->calls_others;
    text_add(out, has_calls ? "\n" : "");
    for (int i = 0; has_calls && i < funcs.count; i++)
        text_add(out, funcs.items[i]->declarations);
    EACH (i, funcs) {
        text_add(out, "\n");
        text_add(out, funcs.items[i]->code);
    }
}

void emit_header(Text *out, EmittedList funcs, const char *file_name)
{
    const char *last = strrchr(file_name, '/');
    char *guard = arena_printf(out->arena, "TIR_%s", last ? last + 1 : file_name);
    for (char *c = guard; *c; c++)
        *c = isalnum((unsigned char)*c) ? (char)toupper((unsigned char)*c) : '_';
    text_printf(out,
                BANNER "#ifndef %s\n#define %s\n\n" INCLUDES
                       "\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n",
                guard, guard);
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
    for (int i = 0; i < slots; i++) {
        text_add(out, i ? ", " : "");
        if (i < params.count && params.items[i].var)
            text_printf(out, "*(%s *)", c_scalar_type(params.items[i].var->dtype));
        text_printf(out, "slots[%d]", i);
    }
    text_add(out, ");\n}\n");
    return slots;
}
