/* The stages of random kernels that exercise the language: views, match_buffer, lets, jumps, loaded
 * and negative extents, vectors, opaque calls, and blocks that share a loop. */
#include "tests/soak/kernel.h"

static int constant_size(const Array *array) /* 0 if it is symbolic */
{
    int size = 1;
    for (int i = 0; i < array->rank; i++)
        size *= array->shape[i].symbol ? 0 : array->shape[i].offset;
    return size;
}

/* The same shape; or else flat, maybe without the first element. */
Array *add_view(Kernel *k, Array *base)
{
    if (base->base)
        return base;
    const int size = constant_size(base), kind = draw(&k->tape, 3);
    Array *view = add_array(k, FORMAT("%s_view", base->name), *base, false);
    view->base = base;
    if (kind > 0 && size > 1 && size <= 64) {
        view->base_offset = kind - 1;
        view->rank = 1;
        view->shape[0] = (Extent){NULL, size - view->base_offset};
    }
    return view;
}

/* Between a producer and its consumer, a store through a view of what either reads. */
static void add_aliased_store(Kernel *k, const Array *in)
{
    Array *between = add_array(k, "P", *in, false);
    add_store(k, between, FORMAT("%s * 2", at(k, in)));
    const Array *view = add_view(k, one_in(&k->tape, 3) ? between : k->previous);
    k->suffix = "a";
    add_store(k, view, one_in(&k->tape, 2) ? FORMAT("%s + 3", at(k, view)) : "1");
    k->suffix = "c";
    add_store(k, add_result(k, *in), FORMAT("%s + 1", at(k, between)));
}

static const char *match_row(Kernel *k, const char *name, const Array *array, int skipped)
{
    const int dim = array->rank - 1;
    const char *row = FORMAT("%d:%s", skipped, spell(k, array->shape[dim], 0));
    return FORMAT("%s = T.match_buffer(%s, (%s,), \"%s\", offset_factor=1)", name,
                  at_but(k, array, dim, row), spell(k, array->shape[dim], -skipped), array->dtype);
}

/* A block for each row, which it sees through match_buffer, in a plain loop or an inner block. */
static void add_matched_rows(Kernel *k, const Array *in)
{
    const int dim = in->rank - 1, skipped = in->shape[dim].offset > 1 && one_in(&k->tape, 3);
    Array like = *in;
    like.shape[dim].offset -= skipped;
    Nest nest = nest_over(add_result(k, like));
    nest.spatial--;
    const char *length = spell(k, like.shape[dim], 0);
    const char *store = one_in(&k->tape, 2)
                            ? "target[j] = source[j] + 1"
                            : FORMAT("with T.sblock(\"I%d\"):\n        w = T.axis.spatial(%s, j)\n"
                                     "        target[w] = source[w] + 1",
                                     k->stage, length);
    nest.body = FORMAT("%s\n%s\nfor j in range(%s):\n    %s", match_row(k, "source", in, skipped),
                       match_row(k, "target", nest.output, 0), length, store);
    add_nest(k, nest);
}

/* Lets of values and of indices, and cells that a block allocates. */
static void add_locals(Kernel *k, const Array *in)
{
    Nest nest = nest_over(add_result(k, *in));
    const char *x = at(k, in), *cell = at(k, nest.output);
    switch (draw(&k->tape, 5)) {
    case 0:
        nest.body = FORMAT("x: T.let = %s + 1\n%s = x * x", x, cell);
        break;
    case 1:
        nest.body = FORMAT("j: T.let = %s - v0\n%s = %s", spell(k, in->shape[0], -1), cell,
                           at_but(k, in, 0, "j"));
        break;
    case 2: /* the let keeps the old value */
        nest.body = FORMAT("x: T.let = %s\n%s = 4\n%s = x + %s", x, x, cell, x);
        nest.is_ordered = true;
        break;
    case 3:
        nest.body = FORMAT("x: T.%s = %s\nx = x + 1\n%s = x", in->dtype, x, cell);
        break;
    default:
        nest.body = FORMAT("t = T.sblock_alloc_buffer((1,), \"%s\", scope=\"local\")\n"
                           "t[0] = %s + 1\nif t[0] > 2:\n    %s = t[0]\nelse:\n    %s = 0",
                           in->dtype, x, cell, cell);
    }
    add_nest(k, nest);
}

static void add_while(Kernel *k, const Array *in)
{
    Nest nest = nest_over(add_result(k, *in));
    const char *x = at(k, in), *cell = at(k, nest.output);
    /* A test of a float would turn the rounding of a regrouped sum into a large difference. */
    const char *condition = one_in(&k->tape, 2) && !is_float(in)
                                ? FORMAT("count[0] < 3 and %s < 5", cell)
                                : "count[0] < T.Cast(\"int32\", v0) % 3";
    nest.body = FORMAT("count = T.sblock_alloc_buffer((1,), \"int32\", scope=\"local\")\n"
                       "count[0] = 0\n%s = %s\nwhile %s:\n    %s = %s + 2\n"
                       "    count[0] = count[0] + 1",
                       cell, x, condition, cell, cell);
    add_nest(k, nest);
}

/* Its output is a parameter, for the jump leaves cells unwritten. */
static void add_jump(Kernel *k, const Array *in)
{
    Nest nest = nest_over(k->last = add_array(k, "B", *in, true));
    const char *condition =
        one_in(&k->tape, 3) ? FORMAT("v%d == 2", in->rank - 1) : FORMAT("%s < 1", at(k, in));
    const char *jump =
        FORMAT("if %s:\n    %s", condition, one_in(&k->tape, 3) ? "continue" : "break");
    const char *store = FORMAT("%s = %s + 1", at(k, nest.output), at(k, in));
    nest.is_ordered = true;
    nest.body = one_in(&k->tape, 2) ? FORMAT("%s\n%s", store, jump) : FORMAT("%s\n%s", jump, store);
    add_nest(k, nest);
}

/* A loop whose end is in memory: one for all, or one for each row. The body may change it. */
static void add_loaded_extent(Kernel *k, const Array *in)
{
    const int loop = draw(&k->tape, in->rank), kind = draw(&k->tape, 4);
    const bool is_ragged = loop > 0 && one_in(&k->tape, 2);
    const Array *ends = add_indices(k, "L", is_ragged ? in->shape[0] : (Extent){NULL, 1});
    Nest nest = nest_over(k->last = add_array(k, "B", *in, true));
    nest.is_ordered = true;
    nest.partial = loop;
    nest.end = FORMAT("%s[%s]", ends->name, is_ragged ? "i0" : "0");
    if (kind > 0)
        nest.end = FORMAT("T.min(%s, %s)", nest.end, spell(k, in->shape[loop], 0));
    nest.body = FORMAT("%s = %s + 1", at(k, nest.output), at(k, in));
    if (kind == 3) {
        const char *end = FORMAT("%s[%s]", ends->name, is_ragged ? "v0" : "0");
        nest.body = FORMAT("%s\n%s = T.max(%s, 1) - 1", nest.body, end, end);
    }
    add_nest(k, nest);
}

/* A stencil without its border: at n = 1 the extent n - 2 is negative. */
static void add_interior(Kernel *k, const Array *in)
{
    if (in->rank < 2 || !in->shape[0].symbol || !in->shape[1].symbol) {
        k->last->is_param = true;
        const Array image = {.dtype = in->dtype,
                             .shape = {{"n", 0}, {"m", 0}, {NULL, 2}},
                             .rank = 2 + one_in(&k->tape, 4)};
        in = k->previous = add_array(k, "A", image, true);
    }
    Nest nest = nest_over(k->last = add_array(k, "B", *in, true));
    nest.extents[0].offset -= 2;
    nest.extents[1].offset -= 2;
    const char *rest = in->rank > 2 ? ", v2" : "";
    nest.body = FORMAT("%s[v0 + 1, v1 + 1%s] = %s[v0, v1 + 1%s] + %s[v0 + 2, v1 + 2%s]",
                       nest.output->name, rest, in->name, rest, in->name, rest);
    add_nest(k, nest);
}

/* Loads and stores of several lanes along the last dimension. */
static void add_vectors(Kernel *k, const Array *in)
{
    const int dim = in->rank - 1, length = in->shape[dim].offset, lanes = length % 4 ? 2 : 4;
    if (in->shape[dim].symbol || length % 2) {
        add_locals(k, in);
        return;
    }
    Nest nest = nest_over(add_result(k, *in));
    nest.extents[dim].offset /= lanes;
    const char *adjacent = FORMAT("T.ramp(v%d * %d, 1, %d)", dim, lanes, lanes);
    const char *strided = FORMAT("T.ramp(v%d, %d, %d)", dim, length / lanes, lanes);
    const char *x = at_but(k, in, dim, one_in(&k->tape, 3) ? strided : adjacent);
    const char *ones = FORMAT("T.Broadcast(%s, %d)", constant(k, in, 1), lanes);
    nest.body = FORMAT("%s = %s", at_but(k, nest.output, dim, adjacent),
                       one_in(&k->tape, 3) ? FORMAT("T.Select(%s > %s, %s, %s)", x, ones, x, ones)
                                           : FORMAT("%s + %s", x, ones));
    add_nest(k, nest);
}

/* The interpreter cannot run a foreign function, so most calls stand under a condition on the data
 * that never holds. Steps and the validator must reckon with them all the same. */
static void add_opaque_call(Kernel *k, const Array *in)
{
    Nest nest = nest_over(add_result(k, *in));
    const char *x = at(k, in), *cell = at(k, nest.output);
    const char *calls[] = {
        FORMAT("T.call_extern(\"%s\", \"next_value\")", in->dtype),
        FORMAT("T.call_pure_extern(\"%s\", \"transform\", %s)", in->dtype, x),
        FORMAT("T.call_extern(\"%s\", \"update\", %s.data)", in->dtype, in->name),
        FORMAT("T.call_extern(\"%s\", \"update\", T.address_of(%s))", in->dtype, x),
    };
    const char *call = DRAW_FROM(&k->tape, calls), *never = FORMAT("T.min(%s, 1) > 2", x);
    const int kind = draw(&k->tape, 8);
    if (kind < 3)
        nest.body = FORMAT("%s = T.if_then_else(%s, %s, %s)", cell, never, call, x);
    else if (kind < 6)
        nest.body = FORMAT("%s = %s\nif %s:\n    T.evaluate(%s)", cell, x, never, call);
    else if (kind == 6)
        nest.body = FORMAT("T.assume(0 <= v0)\n%s = %s", cell, x);
    else
        nest.body = FORMAT("%s = %s", cell, call);
    add_nest(k, nest);
}

static void add_row_block(Kernel *k, const Array *like, const char *suffix, const char *body)
{
    for (int i = 1; i < like->rank; i++)
        add_line(k, 1 + i, FORMAT("for i%d in range(%s):", i, spell(k, like->shape[i], 0)));
    add_line(k, 1 + like->rank, FORMAT("with T.sblock(\"S%d%s\"):", k->stage, suffix));
    for (int i = 0; i < like->rank; i++)
        add_line(k, 2 + like->rank,
                 FORMAT("v%d = T.axis.spatial(%s, i%d)", i, spell(k, like->shape[i], 0), i));
    add_line(k, 2 + like->rank, body);
}

/* Two blocks under one loop. It may be a pipeline already, or carry a value to the next row. */
static void add_shared_loop(Kernel *k, const Array *in)
{
    const int kind = draw(&k->tape, 4);
    const char *rows = spell(k, in->shape[0], 0);
    const bool is_pipeline = kind == 1 && !in->shape[0].symbol && in->shape[0].offset > 1;
    add_line(k, 1,
             is_pipeline
                 ? FORMAT("for i0 in T.serial(%s, annotations={\"software_pipeline_stage\": "
                          "[0, 1], \"software_pipeline_order\": [0, 1]}):",
                          rows)
                 : FORMAT("for i0 in range(%s):", rows));
    const Array *between = add_array(k, "P", *in, false);
    add_row_block(k, in, "", FORMAT("%s = %s * 2", at(k, between), at(k, in)));
    const char *target =
        kind == 2 ? at_but(k, in, 0, FORMAT("(v0 + 1) %% (%s)", rows)) : at(k, add_result(k, *in));
    const char *source = at_but(k, between, 0, kind == 3 ? "T.max(v0 - 1, 0)" : "v0");
    add_row_block(k, in, "s", FORMAT("%s = %s + 1", target, source));
}

Stage random_construct(Kernel *k)
{
    static const Stage stages[] = {
        add_locals,        add_aliased_store, add_matched_rows, add_while,       add_jump,
        add_loaded_extent, add_interior,      add_vectors,      add_opaque_call, add_shared_loop,
        add_shared_loop,   add_bare_loops,    add_bare_loops,
    };
    return DRAW_FROM(&k->tape, stages);
}
