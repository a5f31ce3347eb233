/* A transposed convolution becomes a matmul of its real pixels by all taps, and an elementwise sum.
 */
#include "passes/rules/cpu/panels.h"

#include "passes/schedule/scope.h"

/* Whether the stage only moves one buffer's cells, or chooses them, for a single consumer. */
static bool passes_on(Schedule *s, Value stage)
{
    const Block *b = is_present(stage) ? block_of(s, stage) : NULL;
    return b && b->body->kind == STMT_STORE && b->reads.count == 1 &&
           (b->body->store.value->kind == EXPR_LOAD || expr_is_choice(b->body->store.value)) &&
           sch_consumers(s, sch_stmt(s, stage)).count == 1;
}

/* How many cells a stage makes of each that it reads, if it puts zeros between them; else 1. */
static int64_t dilation_of(Schedule *s, Value stage)
{
    if (!passes_on(s, stage) || !expr_is_choice(block_of(s, stage)->body->store.value))
        return 1;
    const Block *b = block_of(s, stage);
    int64_t cells = 1;
    EACH (i, b->axes)
        cells = size_product(cells, packing_along(s->arena, b, i));
    return cells;
}

static int64_t cell_count(const Buffer *buffer)
{
    int64_t cells = 1;
    EACH (i, buffer->shape)
        cells = size_product(cells, int_max(static_size(buffer->shape.items[i]), 1));
    return cells;
}

static bool is_mostly_padding(const Block *pad)
{
    return cell_count(pad->writes.items[0].buffer) / 4 >= cell_count(pad->reads.items[0].buffer);
}

/* The taps are too few to fill a tile, so they continue the outputs before them. */
static void join_taps(Plan *p, Value product)
{
    Schedule *s = p->s;
    const Factors factors = product_factors(s->arena, block_of(s, product));
    if (!factors.a || factors.b->kind != EXPR_LOAD)
        return;
    prepare_rows(p, factors.b->buffer, ABSENT);
    const Block *b = block_of(s, product);
    const AxisSet filter =
        index_axes(b, factors.b) & axes_of_kind(b, AXIS_SPATIAL) & static_axes(b);
    const AxisSet pixels = index_axes(b, factors.a) & axes_of_kind(b, AXIS_SPATIAL) & ~filter;
    if (!(filter & filter >> 1) || (pixels && filter > pixels))
        return;
    DO(s, transform_layout, product, LIST(STR("write"), INT(0)),
       joining_map(s, b, filter, b->writes.items[0].ranges.count));
    DO(s, transform_block_layout, product, joining_map(s, b, filter, b->axes.count));
}

/* Those that share one group of the image's channels. */
static int64_t count_filters(const Plan *p, const Block *convolution, const Buffer *padded)
{
    const Region image = convolution->reads.items[regions_find(convolution->reads, padded)];
    const AxisSet own = ALL_AXES & ~region_axes(convolution, image);
    int64_t filters = expected_points(p, convolution, own);
    EACH (i, convolution->axes)
        filters = size_product(
            filters, run_length(first_cell(p->s->arena, image), convolution->axes.items[i].var));
    return filters;
}

/* Storing a product and adding it later costs about as much as a multiply-add for each lane of two
 * vectors. That is always repaid where the filters were too few for a tile. */
static bool repays_products(const Plan *p, const Block *product, int64_t saving, int64_t filters)
{
    const int64_t lanes = plan_lanes(p, product);
    const int64_t channels = expected_points(p, product, axes_of_kind(product, AXIS_REDUCE));
    return saving > 1 && (size_product(saving - 1, channels) >= 2 * lanes || filters < lanes / 2);
}

static void skip_zeros_of(Plan *p, Value pad)
{
    Schedule *s = p->s;
    const Stmt *convolution = sch_consumers(s, sch_stmt(s, pad)).items[0];
    const Value block = plan_pending_handle(p, convolution);
    const Value source = plan_producer(p, block_of(s, pad)->reads.items[0].buffer);
    const int64_t earlier = dilation_of(s, source);
    const int64_t dilation = size_product(earlier, dilation_of(s, pad));
    if (!is_present(block) || (dilation == 1 && !is_mostly_padding(block_of(s, pad))))
        refuse(s, NODES(convolution), "{0} multiplies few zeros");
    const int64_t filters =
        count_filters(p, convolution->block, block_of(s, pad)->writes.items[0].buffer);
    if (earlier > 1)
        DO(s, compute_inline, source);
    DO(s, compute_inline, pad);
    const Value product = DO(s, skip_zeros, block);
    const int64_t saving = expected_points(p, convolution->block, ALL_AXES) /
                           expected_points(p, block_of(s, product), ALL_AXES);
    if (!repays_products(p, block_of(s, product), int_max(saving, dilation), filters))
        refuse(s, NODES(convolution), "{0} multiplies few zeros");
    plan_add_stage(p, product);
    join_taps(p, product);
}

void skip_inserted_zeros(Plan *p, Value stage)
{
    const Block *b = block_of(p->s, stage);
    EACH (i, b->reads) {
        const Region read = b->reads.items[i];
        const Value pad = is_sliding_window(b, read) ? plan_producer(p, read.buffer) : ABSENT;
        if (passes_on(p->s, pad) && plan_try(p, skip_zeros_of, pad))
            return;
    }
}
