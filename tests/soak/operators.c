/* The stages of random kernels that stand for the operators of a model. */
#include "tests/soak/kernel.h"

/* An earlier array of the same shape if there is one, so that stages have several consumers. */
static const Array *partner(Kernel *k, const Array *in)
{
    for (const Array *other = k->arrays; other < in; other++) {
        bool is_alike =
            !other->has_gaps && other->rank == in->rank && same_text(other->dtype, in->dtype);
        for (int i = 0; i < in->rank && is_alike; i++)
            is_alike = other->shape[i].symbol == in->shape[i].symbol &&
                       other->shape[i].offset == in->shape[i].offset;
        if (is_alike && !one_in(&k->tape, 3))
            return other;
    }
    return add_array(k, "V", *in, true);
}

static void add_map(Kernel *k, const Array *in)
{
    static const char *const forms[][2] = {{"", " + 1"},       {"", " * 2"},
                                           {"T.max(", ", 0)"}, {"3 - ", ""},
                                           {"", ""},           {"T.min(T.max(", ", 0), 6)"}};
    const int form = draw(&k->tape, COUNT_OF(forms) + 3);
    const char *value =
        form < COUNT_OF(forms)
            ? FORMAT("%s%s%s", forms[form][0], at(k, in), forms[form][1])
            : FORMAT("%s %c %s", at(k, in), "+-*"[form - COUNT_OF(forms)], at(k, partner(k, in)));
    add_store(k, add_result(k, *in), value);
}

/* Another element type, a mask of booleans, or a built-in function. */
static void add_conversion(Kernel *k, const Array *in)
{
    static const char *const float_calls[] = {"tanh", "fabs", "floor", "sigmoid"};
    const char *x = at(k, in);
    Array out = *in;
    const int kind = draw(&k->tape, 4);
    if (kind == 0 && is_float(in)) {
        add_store(k, add_result(k, out), FORMAT("T.%s(%s)", DRAW_FROM(&k->tape, float_calls), x));
    } else if (kind <= 1) {
        out.dtype = "bool";
        const Array *mask = add_array(k, "M", out, one_in(&k->tape, 4));
        add_store(k, mask, FORMAT("%s > 1", x));
        k->suffix = "m";
        add_store(k, add_result(k, *in),
                  FORMAT("T.Select(%s, %s, %s)", at(k, mask), x, constant(k, in, 2)));
    } else {
        out.dtype = random_dtype(k);
        /* Built code leaves the cast of a float that is out of range undefined. */
        add_store(k, add_result(k, out),
                  FORMAT("T.Cast(\"%s\", %s)", out.dtype,
                         is_float(in) ? FORMAT("T.min(T.max(%s, 0), 100)", x) : x));
    }
}

/* A producer, and a consumer of a sliding window of it. */
static void add_stencil(Kernel *k, const Array *in)
{
    const int dim = draw(&k->tape, in->rank), reach = 1 + draw(&k->tape, 2);
    Array wider = *in;
    wider.shape[dim].offset += reach;
    Array *padded = add_array(k, "P", wider, false);
    const char *clamped = FORMAT("T.min(v%d, %s)", dim, spell(k, in->shape[dim], -1));
    add_store(k, padded, FORMAT("%s + 1", at_but(k, in, dim, clamped)));
    Array *source = k->previous;
    k->previous = padded;
    k->suffix = "w";
    add_store(
        k, add_result(k, *in),
        FORMAT("%s - %s", at(k, padded), at_but(k, padded, dim, FORMAT("v%d + %d", dim, reach))));
    k->previous = source;
}

/* A Select guards a scalar load as an if_then_else does. */
static void add_padding(Kernel *k, const Array *in)
{
    const int dim = draw(&k->tape, in->rank);
    Array out = *in;
    out.shape[dim].offset += 2;
    const char *choice = one_in(&k->tape, 4) ? "Select" : "if_then_else";
    add_store(k, add_result(k, out),
              FORMAT("T.%s(1 <= v%d and v%d < %s, %s, %s)", choice, dim, dim,
                     spell(k, in->shape[dim], 1), at_but(k, in, dim, FORMAT("v%d - 1", dim)),
                     constant(k, in, 0)));
}

/* Reverses, shifts, rotates, slices, strides, repeats or gathers along one dimension. */
static void add_movement(Kernel *k, const Array *in)
{
    const int dim = draw(&k->tape, in->rank);
    const Extent extent = in->shape[dim];
    const char *v = FORMAT("v%d", dim), *top = spell(k, extent, -1), *value;
    Array out = *in;
    const int kind = draw(&k->tape, 11), reach = 1 + (kind > 0 && extent.offset > 2);
    if ((kind == 0 || kind == 7 || kind == 8) && extent.offset > 1) {
        out.shape[dim].offset -= reach;
        value = FORMAT("%s + %s", at(k, in), at_but(k, in, dim, FORMAT("%s + %d", v, reach)));
    } else if (kind == 9 && extent.offset > 1) {
        out.shape[dim].offset--;
        value = at_but(k, in, dim, FORMAT("%s + %d", v, draw(&k->tape, 2)));
    } else if (kind == 10) {
        value = at_but(k, in, dim, FORMAT("(%s + 1) %% (%s)", v, spell(k, extent, 0)));
    } else if (kind <= 1) {
        value =
            FORMAT("%s - %s", at(k, in), at_but(k, in, dim, FORMAT("T.min(%s + 1, %s)", v, top)));

    } else if (kind == 3 && !extent.symbol) {
        out.shape[dim].offset = (extent.offset + 1) / 2;
        value = at_but(k, in, dim, FORMAT("%s * 2", v));
    } else if (kind == 4 && !extent.symbol) {
        out.shape[dim].offset *= 2;
        value = at_but(k, in, dim, FORMAT("%s // 2", v));
    } else if (kind == 5) {
        const Array *indices = add_indices(k, "X", extent);
        value = at_but(k, in, dim, FORMAT("%s[%s]", indices->name, v));
    } else {
        value = at_but(k, in, dim, FORMAT("%s - %s", top, v));
    }
    add_store(k, add_result(k, out), value);
}

/* Transposes, flattens or broadcasts. */
void add_reshape(Kernel *k, const Array *in)
{
    Array out = *in;
    const char *value = at(k, in);
    bool needs_size = false; /* only a parameter can bring a new one */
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
        needs_size = out.shape[out.rank - 1].symbol;
    }
    add_result(k, out)->is_param |= needs_size;
    add_store(k, k->last, value);
}

/* Leaves out some iterations of one loop. */
static void make_partial(Kernel *k, Nest *nest, int loop)
{
    nest->partial = loop;
    nest->is_ordered = true;
    switch (draw(&k->tape, 10)) {
    case 0:
        nest->where = FORMAT("i%d != 3", loop);
        break;
    case 1:
        nest->where = FORMAT("i%d %% 2 == %d", loop, draw(&k->tape, 2));
        break;
    case 2:
        nest->where = FORMAT("i%d < 3", loop);
        break;
    case 3:
        nest->where = FORMAT("i%d <= i0 + 1", loop);
        break;
    case 4:
        nest->where = FORMAT("0 < i%d", loop);
        break;
    case 5:
        nest->guard = FORMAT("i%d < 2", loop);
        break;
    case 6:
        nest->start = 1;
        break;
    case 7:
        nest->step = 2;
        break;
    case 8:
        nest->is_triangular = loop > 0;
        break;
    default:
        nest->shortfall = 1;
    }
}

/* A producer and a consumer, which leaves out some cells; the producer may leave out the same. */
static void add_partial_pair(Kernel *k, const Array *in)
{
    Array *between = add_array(k, "P", *in, false);
    Nest part = nest_over(between);
    make_partial(k, &part, draw(&k->tape, in->rank));
    Nest producer = one_in(&k->tape, 2) ? part : nest_over(between);
    producer.body = FORMAT("%s = %s + 1", at(k, between), at(k, in));
    add_nest(k, producer);

    Array *source = k->previous;
    k->previous = between;
    k->suffix = "p";
    part.output = k->last = add_array(k, "B", *in, true);
    between->has_gaps = true;
    part.body = FORMAT("%s = %s * 2", at(k, part.output), at(k, between));
    add_nest(k, part);
    k->previous = source;
}

/* Stores elsewhere than at the axes: backwards, shifted, spread out, twice, or in two arrays. */
static void add_placement(Kernel *k, const Array *in)
{
    const int dim = draw(&k->tape, in->rank), kind = draw(&k->tape, 6);
    const Extent extent = in->shape[dim];
    const char *v = FORMAT("v%d", dim), *x = at(k, in);
    const bool spreads = (kind == 2 || kind == 3) && !extent.symbol;
    Array like = *in;
    like.shape[dim].offset += spreads ? extent.offset : kind == 1 || kind == 4;
    Array *out = add_result(k, like);
    Nest nest = nest_over(in);
    nest.output = out;
    const char *index = FORMAT("%s - %s", spell(k, extent, -1), v), *second = "";
    if (spreads || kind == 1 || kind == 4)
        index = FORMAT(spreads ? "%s * 2 + 1" : "%s + 1", v);
    if ((spreads && kind == 3) || kind == 4)
        second = FORMAT("%s = 5 - %s", at_but(k, out, dim, spreads ? FORMAT("%s * 2", v) : v), x);
    else if (kind == 5)
        second = FORMAT("%s = %s", at(k, add_array(k, "D", *in, one_in(&k->tape, 2))), x);
    out->is_param |= kind == 1 || (spreads && kind == 2);
    nest.body = FORMAT("%s = %s + 1\n%s", at_but(k, out, dim, index), x, second);
    add_nest(k, nest);
}

/* One store to an earlier array, outside all loops: bare, or in a block without axes. */
static void add_patch(Kernel *k, const Array *in)
{
    const Array *array = one_in(&k->tape, 2) ? k->arrays : in;
    const char *store = FORMAT("%s[%.*s] = 11", array->name, 3 * array->rank - 2, "0, 0, 0");
    const bool is_bare = k->stage > 1 && one_in(&k->tape, 2);
    if (!is_bare)
        add_line(k, 1, FORMAT("with T.sblock(\"S%d\"):", k->stage));
    if (!is_bare && one_in(&k->tape, 2))
        add_line(k, 2, "T.reads()\nT.writes()");
    add_line(k, is_bare ? 1 : 2, store);
}

static void add_accumulation(Kernel *k, Array *out, const Extent *lengths, int count,
                             const char *term)
{
    static const struct {
        const char *init; /* NULL for the lowest value */
        const char *before, *between, *after;
    } reducers[] = {
        {"0", "", " + ", ""}, {"0", "", " + ", ""},        {"0", "", " + ", ""},
        {"5", "", " + ", ""}, {NULL, "T.max(", ", ", ")"}, {"1", "T.min(", ", ", ")"},
        {"0", "", " - ", ""}, {"1", "3 - ", " + ", ""}, /* whose order matters */
    };
    const int kind = draw(&k->tape, COUNT_OF(reducers));
    Nest nest = nest_over(out);
    nest.reduce = count;
    memcpy(nest.extents + nest.spatial, lengths, sizeof *lengths * (size_t)count);
    nest.init = FORMAT("%s = %s", at(k, out),
                       reducers[kind].init ? reducers[kind].init
                                           : FORMAT("T.min_value(\"%s\")", out->dtype));
    nest.body = FORMAT("%s = %s%s%s%s%s", at(k, out), reducers[kind].before, at(k, out),
                       reducers[kind].between, term, reducers[kind].after);
    nest.is_ordered = kind == COUNT_OF(reducers) - 1;
    const int oddity = draw(&k->tape, 24);
    if (oddity >= 14 && oddity <= 16) {
        const char *tests[] = {FORMAT("1 < v0 + v%d", nest.spatial), FORMAT("%s > 0", term),
                               FORMAT("%s < 2", at(k, out))};
        nest.body = FORMAT("if %s:\n    %s", tests[oddity - 14], nest.body);
        nest.is_ordered |= oddity == 16;
    } else if (oddity == 17 && out->rank) {
        const char *mirrored = FORMAT("%s - v0", spell(k, out->shape[0], -1));
        nest.init = FORMAT("%s = 0", at_but(k, out, 0, mirrored));
        out->is_param = true;
    } else if (oddity == 18 || oddity == 19) {
        nest.init = FORMAT("%s = %s", at(k, out), at(k, partner(k, out)));
    } else if (oddity == 20) {
        nest.init = NULL;
        out->is_param = true;
    } else if (oddity > 20) {
        make_partial(k, &nest, nest.spatial + count - 1 - draw(&k->tape, nest.spatial + count));
        out->is_param |= nest.partial < nest.spatial || !nest.where || !strstr(nest.where, " 3");
    }
    add_nest(k, nest);
}

static void add_reduction(Kernel *k, const Array *in)
{
    const int count = in->rank > 1 && one_in(&k->tape, 4) ? 2 : 1;
    Array out = *in;
    out.rank -= count;
    add_accumulation(k, add_result(k, out), in->shape + out.rank, count, at(k, in));
}

/* A reduction along the rows, and a consumer of both the rows and their results. */
static void add_normalization(Kernel *k, const Array *in)
{
    add_reduction(k, in);
    const char *total = at(k, k->last);
    k->suffix = "n";
    add_store(k, k->last = add_array(k, "N", *in, false), FORMAT("%s - %s", at(k, in), total));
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
    const Array weights = {
        NULL, in->dtype, {length, out.shape[dim]}, convolves ? 1 : 2, .is_param = true};
    const char *w = add_array(k, "W", weights, true)->name, *r = FORMAT("v%d", in->rank);
    const char *term =
        convolves ? FORMAT("%s * %s[%s]", at_but(k, in, dim, FORMAT("v%d + %s", dim, r)), w, r)
                  : FORMAT("%s * %s[%s, v%d]", at_but(k, in, dim, r), w, r, dim);
    if (is_float(in) && one_in(&k->tape, 8)) /* which is not 0 where its operand is */
        term = FORMAT("T.exp(T.min(%s, 1))", term);
    Array *product = add_result(k, out);
    add_accumulation(k, product, &length, 1, term);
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
        k,
        add_array(k, "P",
                  (Array){NULL, "int32", {out.shape[0], out.shape[1]}, out.rank, .is_param = true},
                  true));
    const char *best = at(k, add_result(k, out)), *x = FORMAT("T.min(%s, 0)", at(k, in));
    const char *keeps = FORMAT("%s %s %s", best, one_in(&k->tape, 2) ? ">" : ">=", x);
    Nest nest = nest_over(in);
    nest.output = k->last;
    nest.spatial--;
    nest.reduce = 1;
    nest.init = FORMAT("%s = -1\n%s = T.min_value(\"%s\")", position, best, in->dtype);
    nest.body = FORMAT("p: T.let = T.Select(%s, %s, T.Cast(\"int32\", v%d))\n"
                       "x: T.let = T.Select(%s, %s, %s)\n%s = p\n%s = x",
                       keeps, position, out.rank, keeps, best, x, position, best);
    if (one_in(&k->tape, 4))
        nest.body = FORMAT("if not %s:\n    %s = %s\n    %s = T.Cast(\"int32\", v%d)", keeps, best,
                           x, position, out.rank);
    add_nest(k, nest);
}

static void add_scan(Kernel *k, const Array *in)
{
    const int dim = draw(&k->tape, in->rank);
    const Array *out = add_result(k, *in);
    Nest nest = nest_over(out);
    nest.is_ordered = true;
    nest.is_scan = dim == 0 && one_in(&k->tape, 3);
    nest.body = FORMAT("%s = T.if_then_else(0 < v%d, %s, %s) + %s", at(k, out), dim,
                       at_but(k, out, dim, FORMAT("v%d - 1", dim)), constant(k, in, 0), at(k, in));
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
    switch (draw(&k->tape, 10)) {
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
    case 9: /* the last axis only claims to reduce */
        nest.spatial--;
        nest.reduce = 1;
        nest.init = FORMAT("%s = 0", cell);
        nest.body = FORMAT("%s += 2", cell);
        break;
    default:
        break;
    }
    add_nest(k, nest);
}

static void add_scatter(Kernel *k, const Array *in)
{
    const Array *indices = add_indices(k, "X", in->shape[0]);
    const Array *out = add_result(k, *in);
    add_store(k, out, "0");
    k->suffix = "u";
    Nest nest = nest_over(out);
    nest.is_ordered = true;
    nest.body = FORMAT("%s %s %s", at_but(k, out, 0, FORMAT("%s[v0]", indices->name)),
                       one_in(&k->tape, 3) ? "=" : "+=", at(k, in));
    add_nest(k, nest);
}

Stage random_operator(Kernel *k)
{
    static const Stage stages[] = {
        add_map,         add_map,        add_map,           add_movement,     add_movement,
        add_movement,    add_reshape,    add_reduction,     add_reduction,    add_contraction,
        add_contraction, add_argmax,     add_scan,          add_update,       add_update,
        add_scatter,     add_movement,   add_contraction,   add_partial_pair, add_partial_pair,
        add_placement,   add_placement,  add_normalization, add_patch,        add_stencil,
        add_stencil,     add_conversion, add_padding,
    };
    return DRAW_FROM(&k->tape, stages);
}
