/* Random kernels: a chain of stages, each reading the buffer that the one before it wrote. Every
 * element that is read has been written, and every index is in bounds, whatever the sizes. */
#include "ir/text.h"
#include "tests/soak/soak.h"

#include <stdlib.h>

enum { MAX_RANK = 3, MAX_AXES = 4, MAX_ARRAYS = 1 + 4 * MAX_STAGES };

typedef struct {
    const char *symbol; /* or NULL */
    int offset;
} Extent;

typedef struct {
    const char *name, *dtype;
    Extent shape[MAX_RANK];
    int rank;
    bool is_param;
} Array;

typedef struct {
    Arena *arena;
    Tape tape;
    Array arrays[MAX_ARRAYS];
    int array_count, stage;
    Array *last, *previous; /* what the latest stage wrote, and what it read */
    const char *suffix;     /* of the name of a stage's second block */
    Text body;
} Kernel;

/* One block in its loops. The axes are v0, v1... */
typedef struct {
    Extent extents[MAX_AXES];
    int spatial, reduce;
    int start, step;   /* of the first loop */
    bool is_ordered;   /* the result depends on the order of the iterations */
    const char *where; /* over the loops' variables, i0, i1... */
    const char *guard; /* the same, as an `if` around the block */
    const char *init, *body;
} Nest;

#define FORMAT(...) arena_printf(k->arena, __VA_ARGS__)

static Extent random_extent(Kernel *k)
{
    static const Extent extents[] = {{NULL, 4}, {NULL, 2}, {NULL, 3}, {NULL, 8}, {NULL, 5},
                                     {NULL, 6}, {NULL, 1}, {NULL, 7}, {NULL, 4}, {NULL, 12},
                                     {"n", 0},  {"m", 0},  {"n", 2}};
    return extents[draw(&k->tape, COUNT_OF(extents))];
}

static const char *spell(Kernel *k, Extent extent, int more)
{
    const int offset = extent.offset + more;
    if (!extent.symbol)
        return FORMAT("%d", offset);
    return offset ? FORMAT("%s %c %d", extent.symbol, offset < 0 ? '-' : '+', abs(offset))
                  : extent.symbol;
}

static Array *add_array(Kernel *k, const char *prefix, Array like, bool is_param)
{
    like.name = FORMAT("%s%d", prefix, k->stage);
    like.is_param = is_param;
    k->arrays[k->array_count] = like;
    return &k->arrays[k->array_count++];
}

static Array *add_result(Kernel *k, Array like)
{
    return k->last = add_array(k, "B", like, one_in(&k->tape, 8));
}

/* The array at the axes v0, v1..., but for `index` in the dimension `dim`. */
static const char *at_but(Kernel *k, const Array *array, int dim, const char *index)
{
    Text text = {.arena = k->arena};
    text_printf(&text, "%s[%s", array->name, array->rank ? "" : "()");
    for (int i = 0; i < array->rank; i++)
        text_printf(&text, "%s%s", i ? ", " : "", i == dim ? index : FORMAT("v%d", i));
    text_add_char(&text, ']');
    return text_string(&text);
}

static const char *at(Kernel *k, const Array *array)
{
    return at_but(k, array, -1, NULL);
}

static Nest nest_over(const Array *array)
{
    Nest nest = {.spatial = array->rank, .step = 1};
    memcpy(nest.extents, array->shape, sizeof array->shape);
    return nest;
}

static void add_line(Kernel *k, int depth, const char *lines)
{
    for (const char *line = lines; *line;) {
        const int length = (int)strcspn(line, "\n");
        text_printf(&k->body, "%*s%.*s\n", 4 * depth, "", length, line);
        line += length + (line[length] != '\0');
    }
}

static void add_nest(Kernel *k, Nest nest)
{
    const int count = nest.spatial + nest.reduce;
    const int rotation = !nest.is_ordered && count && one_in(&k->tape, 6) ? 1 : 0;
    const int oddity = nest.start || nest.step > 1 || nest.is_ordered ? 0 : draw(&k->tape, 24);
    const bool is_shifted = oddity == 22, is_reversed = oddity == 23;
    int depth = 1;
    for (int n = 0; n < count; n++) {
        const int i = (n + rotation) % count, shift = i == 0 && is_shifted ? 2 : 0;
        add_line(k, depth++,
                 FORMAT("for i%d in range(%d, %s, %d):", i, i ? 0 : nest.start + shift,
                        spell(k, nest.extents[i], shift), i ? 1 : nest.step));
    }
    if (nest.guard)
        add_line(k, depth++, FORMAT("if %s:", nest.guard));
    add_line(k, depth++, FORMAT("with T.sblock(\"S%d%s\"):", k->stage, k->suffix));
    for (int i = 0; i < count; i++) {
        const char *value = i == 0 && is_shifted ? "i0 - 2"
                            : i == 0 && is_reversed
                                ? FORMAT("%s - i0", spell(k, nest.extents[0], -1))
                                : FORMAT("i%d", i);
        add_line(k, depth,
                 FORMAT("v%d = T.axis.%s(%s, %s)", i, i < nest.spatial ? "spatial" : "reduce",
                        spell(k, nest.extents[i], 0), value));
    }
    if (nest.where)
        add_line(k, depth, FORMAT("T.where(%s)", nest.where));
    if (one_in(&k->tape, 40)) /* a declaration that lies */
        add_line(k, depth, "T.reads()");
    if (nest.init) {
        add_line(k, depth, "with T.init():");
        add_line(k, depth + 1, nest.init);
    }
    add_line(k, depth, nest.body);
}

static void add_store(Kernel *k, const Array *out, const char *value)
{
    Nest nest = nest_over(out);
    nest.body = FORMAT("%s = %s", at(k, out), value);
    add_nest(k, nest);
}

/* An earlier array of the same shape if there is one, so that stages have several consumers. */
static const Array *partner(Kernel *k, const Array *in)
{
    for (const Array *other = k->arrays; other < in; other++) {
        bool is_alike = other->rank == in->rank && other->dtype == in->dtype;
        for (int i = 0; i < in->rank && is_alike; i++)
            is_alike = other->shape[i].symbol == in->shape[i].symbol &&
                       other->shape[i].offset == in->shape[i].offset;
        if (is_alike && !one_in(&k->tape, 3))
            return other;
    }
    return add_array(k, "W", *in, true);
}

static void add_map(Kernel *k, const Array *in)
{
    static const char *const forms[][2] = {
        {"", " + 1"}, {"", " * 2"}, {"T.max(", ", 0)"}, {"3 - ", ""}};
    const int form = draw(&k->tape, COUNT_OF(forms) + 3);
    const char *value =
        form < COUNT_OF(forms)
            ? FORMAT("%s%s%s", forms[form][0], at(k, in), forms[form][1])
            : FORMAT("%s %c %s", at(k, in), "+-*"[form - COUNT_OF(forms)], at(k, partner(k, in)));
    add_store(k, add_result(k, *in), value);
}

/* Reverses, shifts, pads, strides, repeats or gathers along one dimension. */
static void add_movement(Kernel *k, const Array *in)
{
    const int dim = draw(&k->tape, in->rank);
    const Extent extent = in->shape[dim];
    const char *v = FORMAT("v%d", dim), *top = spell(k, extent, -1), *value;
    Array out = *in;
    const int kind = draw(&k->tape, 7);
    if (kind == 0 && extent.offset > 1) {
        out.shape[dim].offset--;
        value = FORMAT("%s + %s", at(k, in), at_but(k, in, dim, FORMAT("%s + 1", v)));
    } else if (kind <= 1) {
        value =
            FORMAT("%s - %s", at(k, in), at_but(k, in, dim, FORMAT("T.min(%s + 1, %s)", v, top)));
    } else if (kind == 2) {
        out.shape[dim].offset += 2;
        value = FORMAT("T.if_then_else(1 <= %s and %s < %s, %s, 0)", v, v, spell(k, extent, 1),
                       at_but(k, in, dim, FORMAT("%s - 1", v)));
    } else if (kind == 3 && !extent.symbol) {
        out.shape[dim].offset = (extent.offset + 1) / 2;
        value = at_but(k, in, dim, FORMAT("%s * 2", v));
    } else if (kind == 4 && !extent.symbol) {
        out.shape[dim].offset *= 2;
        value = at_but(k, in, dim, FORMAT("%s // 2", v));
    } else if (kind == 5) {
        const Array *indices = add_array(k, "X", (Array){NULL, "int32", {extent}, 1, true}, true);
        value = at_but(k, in, dim, FORMAT("%s[%s]", indices->name, v));
    } else {
        value = at_but(k, in, dim, FORMAT("%s - %s", top, v));
    }
    add_store(k, add_result(k, out), value);
}

/* Transposes, flattens or broadcasts. */
static void add_reshape(Kernel *k, const Array *in)
{
    Array out = *in;
    const char *value = at(k, in);
    const Extent rows = in->shape[0], columns = in->shape[1];
    if (in->rank == 2 && !rows.symbol && !columns.symbol && one_in(&k->tape, 2)) {
        out.rank = 1;
        out.shape[0].offset *= columns.offset;
        value = FORMAT("%s[v0 // %d, v0 %% %d]", in->name, columns.offset, columns.offset);
    } else if (in->rank >= 2) {
        out.shape[0] = columns;
        out.shape[1] = rows;
        value = FORMAT("%s[v1, v0%s]", in->name, in->rank > 2 ? ", v2" : "");
    } else {
        out.shape[out.rank++] = random_extent(k);
    }
    add_store(k, add_result(k, out), value);
}

static void add_accumulation(Kernel *k, const Array *out, Extent length, const char *term)
{
    static const struct {
        const char *init, *before, *between, *after;
    } reducers[] = {
        {"0", "", " + ", ""}, {"0", "", " + ", ""},           {"0", "", " + ", ""},
        {"5", "", " + ", ""}, {"-1000", "T.max(", ", ", ")"}, {"1", "T.min(", ", ", ")"},
        {"0", "", " - ", ""}, {"1", "-", " + ", ""}, /* whose order matters */
    };
    const int kind = draw(&k->tape, COUNT_OF(reducers));
    Nest nest = nest_over(out);
    nest.extents[nest.spatial] = length;
    nest.reduce = 1;
    nest.init = FORMAT("%s = %s", at(k, out), reducers[kind].init);
    nest.body = FORMAT("%s = %s%s%s%s%s", at(k, out), reducers[kind].before, at(k, out),
                       reducers[kind].between, term, reducers[kind].after);
    if (one_in(&k->tape, 12))
        nest.where = FORMAT("i%d != 3", nest.spatial);
    /* A guard names a loop, so it must meet the loop as plainly written. */
    nest.is_ordered = nest.where || kind == COUNT_OF(reducers) - 1;
    add_nest(k, nest);
}

static void add_reduction(Kernel *k, const Array *in)
{
    Array out = *in;
    out.rank--;
    add_accumulation(k, add_result(k, out), in->shape[out.rank], at(k, in));
}

/* A product with a matrix, or a convolution, along the last dimension; maybe with an epilogue. */
static void add_contraction(Kernel *k, const Array *in)
{
    const int dim = in->rank - 1;
    const bool convolves = in->shape[dim].offset > 2 && one_in(&k->tape, 3);
    const Extent length = convolves ? (Extent){NULL, 3} : in->shape[dim];
    Array out = *in;
    out.shape[dim] =
        convolves ? (Extent){in->shape[dim].symbol, in->shape[dim].offset - 2} : random_extent(k);
    const Array weights = {NULL, in->dtype, {length, out.shape[dim]}, convolves ? 1 : 2, true};
    const char *w = add_array(k, "W", weights, true)->name, *r = FORMAT("v%d", in->rank);
    const char *term =
        convolves ? FORMAT("%s * %s[%s]", at_but(k, in, dim, FORMAT("v%d + %s", dim, r)), w, r)
                  : FORMAT("%s * %s[%s, v%d]", at_but(k, in, dim, r), w, r, dim);
    const Array *product = add_result(k, out);
    add_accumulation(k, product, length, term);
    if (!one_in(&k->tape, 3))
        return;
    const char *sum = FORMAT("%s + %s", at(k, product), at(k, add_array(k, "C", out, true)));
    k->suffix = "e";
    add_store(k, k->last = add_array(k, "E", out, false),
              one_in(&k->tape, 3) ? FORMAT("T.max(%s, 0)", sum) : sum);
}

/* The first or the last position of the maximum; the values are coarse, so that they tie. */
static void add_argmax(Kernel *k, const Array *in)
{
    Array out = *in;
    out.rank--;
    const char *position = at(
        k, add_array(k, "P", (Array){NULL, "int32", {out.shape[0], out.shape[1]}, out.rank, true},
                     true));
    const char *best = at(k, add_result(k, out)), *x = FORMAT("T.min(%s, 0)", at(k, in));
    const char *keeps = FORMAT("%s %s %s", best, one_in(&k->tape, 2) ? ">" : ">=", x);
    Nest nest = nest_over(in);
    nest.spatial--;
    nest.reduce = 1;
    nest.init = FORMAT("%s = -1\n%s = T.min_value(\"%s\")", position, best, in->dtype);
    nest.body = FORMAT("p: T.let = T.Select(%s, %s, T.Cast(\"int32\", v%d))\n"
                       "x: T.let = T.Select(%s, %s, %s)\n%s = p\n%s = x",
                       keeps, position, out.rank, keeps, best, x, position, best);
    add_nest(k, nest);
}

static void add_scan(Kernel *k, const Array *in)
{
    const int dim = draw(&k->tape, in->rank);
    const Array *out = add_result(k, *in);
    Nest nest = nest_over(out);
    nest.is_ordered = true;
    nest.body = FORMAT("%s = T.if_then_else(0 < v%d, %s, 0) + %s", at(k, out), dim,
                       at_but(k, out, dim, FORMAT("v%d - 1", dim)), at(k, in));
    add_nest(k, nest);
}

/* Rewrites some or all of an array, which an earlier stage may have read. */
static void add_update(Kernel *k, const Array *in)
{
    const Array *array = one_in(&k->tape, 4) ? k->arrays : in;
    const char *cell = at(k, array), *top = spell(k, array->shape[0], -1);
    Nest nest = nest_over(array);
    nest.is_ordered = true;
    nest.body = FORMAT("%s = %s * 2 + 1", cell, cell);
    switch (draw(&k->tape, 9)) {
    case 1:
        nest.body = FORMAT("%s += %s", cell, at_but(k, array, 0, FORMAT("%s - v0", top)));
        break;
    case 2:
        nest.start = 1;
        nest.body = FORMAT("%s += %s", cell, at_but(k, array, 0, "v0 - 1"));
        break;
    case 3:
        nest.step = 2;
        break;
    case 4:
        nest.where = "i0 % 3 != 1";
        nest.body = FORMAT("%s = 7", cell);
        break;
    case 5:
        nest.guard = "i0 < 2";
        break;
    case 6:
        nest.body = FORMAT("if %s > 0:\n    %s = 3", cell, cell);
        break;
    case 7:
        nest.body = FORMAT("%s = T.Cast(\"%s\", v0)", at_but(k, array, 0, "v0 // 2"), array->dtype);
        break;
    case 8:
        nest.body = FORMAT("%s = 9", cell);
        break;
    default:
        break;
    }
    add_nest(k, nest);
}

static void add_scatter(Kernel *k, const Array *in)
{
    const Array *indices = add_array(k, "X", (Array){NULL, "int32", {in->shape[0]}, 1, true}, true);
    const Array *out = add_result(k, *in);
    add_store(k, out, "0");
    k->suffix = "u";
    Nest nest = nest_over(in);
    nest.is_ordered = true;
    nest.body = FORMAT("%s %s %s", at_but(k, out, 0, FORMAT("%s[v0]", indices->name)),
                       one_in(&k->tape, 3) ? "=" : "+=", at(k, in));
    add_nest(k, nest);
}

static void add_stage(Kernel *k)
{
    static void (*const stages[])(Kernel *, const Array *) = {
        add_map,     add_map,       add_map,       add_movement,    add_movement,    add_movement,
        add_reshape, add_reduction, add_reduction, add_contraction, add_contraction, add_argmax,
        add_scan,    add_update,    add_update,    add_scatter,
    };
    const int kind = draw(&k->tape, COUNT_OF(stages));
    if (k->previous && k->previous != k->last && one_in(&k->tape, 5)) { /* a second branch */
        k->last->is_param = true;
        k->last = k->previous;
    }
    k->previous = k->last;
    (k->last->rank ? stages[kind] : add_reshape)(k, k->last);
}

static const char *declaration(Kernel *k, const Array *array)
{
    Text text = {.arena = k->arena};
    text_add(&text, "((");
    for (int i = 0; i < array->rank; i++)
        text_printf(&text, "%s%s", spell(k, array->shape[i], 0),
                    array->rank == 1      ? ","
                    : i + 1 < array->rank ? ", "
                                          : "");
    text_printf(&text, "), \"%s\")", array->dtype);
    return text_string(&text);
}

const char *kernel_text(Arena *arena, const Case *c)
{
    Kernel kernel = {.arena = arena, .tape = c->input, .body = {.arena = arena}}, *k = &kernel;
    Array input = {.dtype = one_in(&k->tape, 2) ? "float32" : "int32"};
    input.rank = "\1\2\2\2\3"[draw(&k->tape, 5)];
    for (int i = 0; i < input.rank; i++)
        input.shape[i] = random_extent(k);
    k->last = add_array(k, "A", input, true);
    for (k->stage = 1; k->stage <= c->stage_count; k->stage++) {
        k->tape = c->stages[k->stage - 1];
        k->suffix = "";
        add_stage(k);
    }
    k->last->is_param = true;

    Text params = {.arena = arena}, allocs = {.arena = arena};
    for (const Array *array = k->arrays; array < k->arrays + k->array_count; array++) {
        if (array->is_param)
            text_printf(&params, "%s%s: T.Buffer%s", params.length ? ", " : "", array->name,
                        declaration(k, array));
        else
            text_printf(&allocs, "    %s = T.sblock_alloc_buffer%s\n", array->name,
                        declaration(k, array));
    }
    return FORMAT("n = TypeVar(\"n\")\nm = TypeVar(\"m\")\n@T.prim_func(s_tir=True)\n"
                  "def main(%s):\n%s%s",
                  text_string(&params), text_string(&allocs), text_string(&k->body));
}
