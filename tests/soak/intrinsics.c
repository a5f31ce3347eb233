/* Intrinsics for `tensorize` to try. Their implementations are plain loops that run backwards, so
 * that the interpreter sees what a match overlooked. */
#include "ir/base/text.h"
#include "tests/soak/soak.h"

static const struct {
    const char *name, *output, *axis, *store; /* `output` is the shape of Y */
} kinds[] = {
    {"copy", "(4,)", "spatial", "Y[v] = X[v]"},
    {"increment", "(4,)", "spatial", "Y[v] = X[v] + 1"},
    {"sum", "(1,)", "reduce", "Y[0] = Y[0] + X[v]"},
};

static void add_pair(Text *text, int kind, const char *dtype)
{
    for (int is_impl = 0; is_impl < 2; is_impl++) {
        text_printf(text,
                    "@T.prim_func(s_tir=True)\n"
                    "def %s_%s_%s(X: T.Buffer((4,), \"%s\", offset_factor=1), "
                    "Y: T.Buffer(%s, \"%s\", offset_factor=1)):\n"
                    "    with T.sblock(\"root\"):\n"
                    "        T.reads(%sX[0:4])\n"
                    "        T.writes(Y[0:%c])\n"
                    "        for i in range(4):\n",
                    kinds[kind].name, dtype, is_impl ? "impl" : "desc", dtype, kinds[kind].output,
                    dtype, same_text(kinds[kind].axis, "reduce") ? "Y[0], " : "",
                    kinds[kind].output[1]);
        if (is_impl)
            text_printf(text, "            v: T.let = 3 - i\n            %s\n", kinds[kind].store);
        else
            text_printf(text,
                        "            with T.sblock(\"Y\"):\n"
                        "                v = T.axis.%s(4, i)\n"
                        "                %s\n",
                        kinds[kind].axis, kinds[kind].store);
    }
}

const char *soak_intrinsics_text(Arena *arena)
{
    static const char *const dtypes[] = {"int32", "float32", "int8",   "uint8",
                                         "int64", "float16", "float64"};
    Text text = {.arena = arena};
    for (int kind = 0; kind < COUNT_OF(kinds); kind++)
        for (int i = 0; i < COUNT_OF(dtypes); i++)
            add_pair(&text, kind, dtypes[i]);
    return text_string(&text);
}

const Intrinsics *soak_intrinsics(Arena *arena)
{
    const char *text = soak_intrinsics_text(arena);
    const Source source = {"intrinsics.py", text, .length = strlen(text)};
    return intrinsics_read(arena, arena_copy(arena, &source, sizeof source), NULL,
                           &(Diags){.arena = arena});
}
