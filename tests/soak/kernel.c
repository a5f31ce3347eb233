/* The text of a random kernel: its arrays, and each nest in one of several spellings. */
#include "tests/soak/kernel.h"

#include <stdlib.h>

/* The cost of a case grows with the product of its extents, for the validator as well: it seeks
 * counterexamples at sizes of 64 and more. So few are large or symbolic, and none are both. */
Extent random_extent(Kernel *k)
{
    static const int small[] = {4, 2, 3, 8, 5, 6, 1, 7, 4, 12, 4}, large[] = {16, 33, 16, 32, 64};
    static const int huge[] = {128, 257, 1030};
    static const Extent symbolic[] = {{"n", 0}, {"m", 0}, {"n", 0}, {"n", 2}};
    if (k->symbolic_extents && !one_in(&k->tape, 3)) {
        k->symbolic_extents--;
        return DRAW_FROM(&k->tape, symbolic);
    }
    if (k->large_extents && !one_in(&k->tape, 3)) {
        k->large_extents--;
        return (Extent){NULL, one_in(&k->tape, 8) ? DRAW_FROM(&k->tape, huge)
                                                  : DRAW_FROM(&k->tape, large)};
    }
    return (Extent){NULL, small[draw(&k->tape, k->is_small ? COUNT_OF(small) : 3)]};
}

const char *random_dtype(Kernel *k)
{
    static const char *const common[] = {"int32", "float32"};
    static const char *const rare[] = {"int8",    "uint8",    "int16",         "uint16",
                                       "uint32",  "int64",    "uint64",        "float16",
                                       "float64", "bfloat16", "float8_e4m3fn", "float8_e5m2"};
    return one_in(&k->tape, 4) ? DRAW_FROM(&k->tape, rare) : DRAW_FROM(&k->tape, common);
}

bool is_float(const Array *array)
{
    return strstr(array->dtype, "float");
}

const char *constant(Kernel *k, const Array *like, int value)
{
    return same_text(like->dtype, "int32") ? FORMAT("%d", value)
                                           : FORMAT("T.%s(%d)", like->dtype, value);
}

const char *spell(Kernel *k, Extent extent, int more)
{
    const int offset = extent.offset + more;
    if (!extent.symbol)
        return FORMAT("%d", offset);
    return offset ? FORMAT("%s %c %d", extent.symbol, offset < 0 ? '-' : '+', abs(offset))
                  : extent.symbol;
}

Array *add_array(Kernel *k, const char *prefix, Array like, bool is_param)
{
    like.name = FORMAT("%s%d", prefix, k->stage);
    like.is_param = is_param;
    like.base = NULL;
    like.base_offset = 0;
    k->arrays[k->array_count] = like;
    return &k->arrays[k->array_count++];
}

Array *add_result(Kernel *k, Array like)
{
    return k->last = add_array(k, "B", like, one_in(&k->tape, 8));
}

Array *add_indices(Kernel *k, const char *prefix, Extent length)
{
    return add_array(k, prefix, (Array){.dtype = "int32", .shape = {length}, .rank = 1}, true);
}

const char *at_but(Kernel *k, const Array *array, int dim, const char *index)
{
    Text text = {.arena = k->arena};
    text_printf(&text, "%s[%s", array->name, array->rank ? "" : "()");
    for (int i = 0; i < array->rank; i++)
        text_printf(&text, "%s%s", i ? ", " : "", i == dim ? index : FORMAT("v%d", i));
    text_add_char(&text, ']');
    return text_string(&text);
}

const char *at(Kernel *k, const Array *array)
{
    return at_but(k, array, -1, NULL);
}

Nest nest_over(const Array *output)
{
    Nest nest = {.output = output, .spatial = output->rank, .step = 1};
    memcpy(nest.extents, output->shape, sizeof output->shape);
    return nest;
}

void add_line(Kernel *k, int depth, const char *lines)
{
    for (const char *line = lines; *line;) {
        const int length = (int)strcspn(line, "\n");
        text_printf(&k->body, "%*s%.*s\n", 4 * depth, "", length, line);
        line += length + (line[length] != '\0');
    }
}

static const char *spell_typed(Kernel *k, Extent extent, int more)
{
    const char *text = spell(k, extent, more);
    return k->is_wide && !extent.symbol ? FORMAT("T.int64(%s)", text) : text;
}

/* What does not change the result of a nest. The last two take its first loop's variable through
 * a let, or through the axis of an outer block. */
typedef enum { PLAIN, SHIFTED, REVERSED, REPEATED, LET, NESTED, SPELLING_COUNT } Spelling;

static Spelling random_spelling(Kernel *k, const Nest *nest)
{
    enum { ODDS = 40 };
    const int oddity = draw(&k->tape, ODDS) - (ODDS - SPELLING_COUNT - 1);
    if (oddity <= 0)
        return PLAIN;
    if (oddity < NESTED)
        return (Spelling)oddity;
    return nest->spatial ? NESTED : PLAIN;
}

static const char *loop_line(Kernel *k, const Nest *nest, int i, Spelling spelling)
{
    const int shift = i == 0 && spelling == SHIFTED ? 2 : 0;
    if (i != nest->partial)
        return FORMAT("for i%d in range(%d, %s):", i, shift,
                      spell_typed(k, nest->extents[i], shift));
    const char *end = spell_typed(k, nest->extents[i], shift - nest->shortfall);
    if (nest->end)
        end = nest->end;
    if (nest->is_triangular)
        end = FORMAT("T.min(i%d + 1, %s)", i - 1, end);
    const char *step = "";
    if (nest->step != 1) /* TVM builds no loop whose step is narrower than its variable */
        step = k->is_wide || nest->extents[i].symbol ? FORMAT(", T.int64(%d)", nest->step)
                                                     : FORMAT(", %d", nest->step);
    return FORMAT("for i%d in range(%d, %s%s):", i, nest->start + shift, end, step);
}

static const char *axis_line(Kernel *k, const Nest *nest, int i, Spelling spelling)
{
    const char *value = FORMAT("i%d", i);
    if (i == 0 && spelling == SHIFTED)
        value = "i0 - 2";
    if (i == 0 && spelling == REVERSED)
        value = FORMAT("%s - i0", spell(k, nest->extents[0], -1));
    if (i == 0 && spelling >= LET)
        value = "first";
    const char *kind = i >= nest->spatial ? "reduce" : i == 0 && nest->is_scan ? "scan" : "spatial";
    return FORMAT("v%d = T.axis.%s(%s, %s)", i, kind, spell_typed(k, nest->extents[i], 0), value);
}

static const char *whole(Kernel *k, const Array *array)
{
    Text text = {.arena = k->arena};
    text_printf(&text, "%s[%s", array->name, array->rank ? "" : "()");
    for (int i = 0; i < array->rank; i++)
        text_printf(&text, "%s0:%s", i ? ", " : "", spell(k, array->shape[i], 0));
    text_add_char(&text, ']');
    return text_string(&text);
}

/* Mostly nothing; else regions that may be too narrow, too wide or missing, or an annotation that
 * names a buffer. */
static const char *odd_declaration(Kernel *k, const Nest *nest)
{
    enum { ODDS = 96 };
    const Array *in = k->previous;
    switch (ODDS - 1 - draw(&k->tape, ODDS)) {
    case 0:
        return "T.reads()";
    case 1:
    case 2:
        return in->rank <= nest->spatial + nest->reduce ? FORMAT("T.reads(%s)", at(k, in)) : "";
    case 3:
        return FORMAT("T.reads(%s)", whole(k, in));
    case 4:
        return FORMAT("T.writes(%s)", whole(k, nest->output));
    case 5:
        return "T.writes()";
    case 6:
        return nest->output->rank <= nest->spatial
                   ? FORMAT("T.writes(%s)", at_but(k, nest->output, draw(&k->tape, 3) - 1, "0"))
                   : "";
    case 7:
    case 8:
        return FORMAT("T.sblock_attr({\"layout_free_placeholders\": [%s]})", in->name);
    default:
        return "";
    }
}

void add_nest(Kernel *k, Nest nest)
{
    const int count = nest.spatial + nest.reduce;
    const bool is_free = !nest.is_ordered && count;
    const Spelling spelling = is_free ? random_spelling(k, &nest) : PLAIN;
    const int rotation = is_free && spelling < LET && one_in(&k->tape, 6) ? 1 : 0;
    int depth = 1;
    if (spelling == REPEATED)
        add_line(k, depth++, "for again in range(2):");
    for (int n = 0; n < count; n++) {
        add_line(k, depth++, loop_line(k, &nest, (n + rotation) % count, spelling));
        if (n == 0 && spelling == LET)
            add_line(k, depth, "first: T.let = i0");
        if (n == 0 && spelling == NESTED)
            add_line(k, depth++,
                     FORMAT("with T.sblock(\"O%d%s\"):\n    first = T.axis.spatial(%s, i0)",
                            k->stage, k->suffix, spell_typed(k, nest.extents[0], 0)));
    }
    if (nest.guard)
        add_line(k, depth++, FORMAT("if %s:", nest.guard));
    add_line(k, depth++, FORMAT("with T.sblock(\"S%d%s\"):", k->stage, k->suffix));
    for (int i = 0; i < count; i++)
        add_line(k, depth, axis_line(k, &nest, i, spelling));
    if (nest.where)
        add_line(k, depth, FORMAT("T.where(%s)", nest.where));
    add_line(k, depth, odd_declaration(k, &nest));
    if (nest.init) {
        add_line(k, depth, "with T.init():");
        add_line(k, depth + 1, nest.init);
    }
    add_line(k, depth, nest.body);
}

void add_store(Kernel *k, const Array *out, const char *value)
{
    Nest nest = nest_over(out);
    nest.body = FORMAT("%s = %s", at(k, out), value);
    add_nest(k, nest);
}

static void add_stage(Kernel *k)
{
    const Stage stage = one_in(&k->tape, 4) ? random_construct(k) : random_operator(k);
    if (k->previous && k->previous != k->last && one_in(&k->tape, 5)) { /* a second branch */
        k->last->is_param = true;
        k->last = k->previous;
    }
    if (k->last->rank && one_in(&k->tape, 24))
        k->last = add_view(k, k->last);
    k->previous = k->last;
    (k->last->rank ? stage : add_reshape)(k, k->last);
}

static const char *declaration(Kernel *k, const Array *array)
{
    Text text = {.arena = k->arena};
    text_add(&text, "((");
    for (int i = 0; i < array->rank; i++)
        text_printf(&text, "%s%s", spell_typed(k, array->shape[i], 0),
                    array->rank == 1      ? ","
                    : i + 1 < array->rank ? ", "
                                          : "");
    text_printf(&text, "), \"%s\"", array->dtype);
    if (array->base)
        text_printf(&text, ", data=%s.data", array->base->name);
    if (array->base_offset)
        text_printf(&text, ", elem_offset=%d", array->base_offset);
    text_add_char(&text, ')');
    return text_string(&text);
}

const char *kernel_text(Arena *arena, const Case *c)
{
    Kernel kernel = {.arena = arena, .tape = c->input, .body = {.arena = arena}}, *k = &kernel;
    Array input = {.dtype = random_dtype(k)};
    input.rank = DRAW_FROM(&k->tape, ((const int[]){1, 1, 2, 2, 2, 2, 3}));
    const int percentile = draw(&k->tape, 100);
    k->is_small = percentile < 80;
    k->large_extents = percentile >= 96;
    if (!k->is_small && !k->large_extents)
        k->symbolic_extents = percentile >= 90 && input.rank < 3 ? 2 : 1;
    for (int i = 0; i < input.rank; i++)
        input.shape[i] = random_extent(k);
    const bool is_wide = one_in(&k->tape, 4);
    k->last = add_array(k, "A", input, true);
    for (k->stage = 1; k->stage <= c->stage_count; k->stage++) {
        k->tape = c->stages[k->stage - 1];
        k->suffix = "";
        k->is_wide = is_wide != one_in(&k->tape, 12);
        add_stage(k);
    }
    k->last->is_param = true;
    k->is_wide = is_wide;

    for (const Array *array = k->arrays; array < k->arrays + k->array_count; array++)
        if (array->base)
            array->base->is_param |= array->is_param;
    Text params = {.arena = arena}, allocs = {.arena = arena}, views = {.arena = arena};
    for (const Array *array = k->arrays; array < k->arrays + k->array_count; array++) {
        if (array->base)
            text_printf(&views, "    %s = T.decl_buffer%s\n", array->name, declaration(k, array));
        else if (array->is_param)
            text_printf(&params, "%s%s: T.Buffer%s", params.length ? ", " : "", array->name,
                        declaration(k, array));
        else
            text_printf(&allocs, "    %s = T.sblock_alloc_buffer%s\n", array->name,
                        declaration(k, array));
    }
    return FORMAT("n = TypeVar(\"n\")\nm = TypeVar(\"m\")\n@T.prim_func(s_tir=True)\n"
                  "def main(%s):\n%s%s%s",
                  text_string(&params), text_string(&allocs), text_string(&views),
                  text_string(&k->body));
}
