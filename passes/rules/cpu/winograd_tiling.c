/* The cycles of a convolution with each size of tile, in the terms of tiling.c. */
#include "passes/rules/cpu/winograd.h"

#include "ir/fold.h"
#include "ir/query.h"
#include "passes/primitives/convolution.h"
#include "passes/rules/cpu/tiling.h"

#include <math.h>

enum {
    AMPLE_TILES = 48, /* in a band, since each band reads the whole filter */
    MOST_BANDS = 4096,
};
/* Cycles for one vector: of an image's transforms, by its points; of the filter's; from memory. */
static const double IMAGE_POINT = 6, FILTER_POINT = 16, MEMORY_VECTOR = 7;
static const double LEAST_GAIN = 1.15; /* that is worth the other rounding */

typedef struct {
    Ints pixels, taps;
    int64_t channels, outputs;
} Sizes;

static int64_t points_of(const Sizes *sizes, int64_t tile)
{
    int64_t points = 1;
    EACH (i, sizes->taps)
        points *= tile + sizes->taps.items[i] - 1;
    return points;
}

static int64_t tiles_in_band(const WinogradTiling *t)
{
    int64_t tiles = t->lines;
    for (int i = 1; i < t->windows; i++)
        tiles = size_product(tiles, t->tiles.items[i]);
    return tiles;
}

static WinogradTiling with_tile(Arena *arena, const Sizes *sizes, WinogradTiling t, Value tile)
{
    t.tile = tile;
    t.tiles = (Ints){0};
    EACH (i, sizes->pixels)
        PUSH(arena, t.tiles, ceil_quotient(sizes->pixels.items[i], tile.integer));
    t.lines = 1;
    const int64_t all = t.tiles.items[0], fewest = ceil_quotient(AMPLE_TILES, tiles_in_band(&t));
    t.lines = all / divisor_up_to(all, int_min(all / fewest, MOST_BANDS));
    return t;
}

static double product_cycles(const Sizes *sizes, const WinogradTiling *t)
{
    const int64_t line = tiles_in_band(t), rows = t->rows.integer, vectors = t->vectors.integer;
    const double step = fmax(line_cycles(cut_line(line, rows), rows, vectors),
                             t->is_constant ? MEMORY_VECTOR * (double)vectors : 0);
    const int64_t bands = t->tiles.items[0] / t->lines;
    const int64_t panels = sizes->outputs / (vectors * t->lanes);
    return step * (double)bands * (double)panels * (double)sizes->channels *
           (double)points_of(sizes, t->tile.integer);
}

static Ints fitting_widths(Arena *arena, const Sizes *sizes, int64_t lanes)
{
    Ints widths = {0};
    for (int64_t vectors = 1; vectors <= MOST_VECTORS; vectors++)
        if (sizes->outputs % (vectors * lanes) == 0)
            PUSH(arena, widths, vectors);
    return widths;
}

static Ints fitting_heights(Plan *p, const WinogradTiling *t)
{
    Ints heights = {0};
    for (int64_t rows = 1;
         rows <= tiles_in_band(t) && fits_registers(&p->cpu, rows, t->vectors.integer, false);
         rows++)
        PUSH(p->s->arena, heights, rows);
    return heights;
}

static WinogradTiling with_best_rows(Plan *p, const Sizes *sizes, WinogradTiling t, Value vectors)
{
    t.vectors = vectors;
    t.rows = INT(1);
    WinogradTiling best = t;
    const Ints heights = fitting_heights(p, &t);
    EACH (i, heights) {
        t.rows = INT(heights.items[i]);
        if (product_cycles(sizes, &t) <= product_cycles(sizes, &best))
            best = t;
    }
    return best;
}

static WinogradTiling with_best_registers(Plan *p, const Sizes *sizes, WinogradTiling t)
{
    const Ints widths = fitting_widths(p->s->arena, sizes, t.lanes);
    WinogradTiling best = with_best_rows(p, sizes, t, INT(1));
    EACH (i, widths) {
        t = with_best_rows(p, sizes, t, INT(widths.items[i]));
        if (product_cycles(sizes, &t) < product_cycles(sizes, &best))
            best = t;
    }
    return best;
}

static double winograd_cycles(const Sizes *sizes, const WinogradTiling *t)
{
    const double channels = (double)sizes->channels, outputs = (double)sizes->outputs;
    double tiles = 1;
    EACH (i, t->tiles)
        tiles *= (double)t->tiles.items[i];
    const double images = IMAGE_POINT * tiles * (channels + outputs) / (double)t->stack;
    const double filter = t->is_constant ? 0 : FILTER_POINT * channels * outputs / (double)t->lanes;
    return product_cycles(sizes, t) + (images + filter) * (double)points_of(sizes, t->tile.integer);
}

/* With an ample tile, and no cost for the copies, which both ways make. */
static double direct_cycles(const Plan *p, const Block *block, const Sizes *sizes)
{
    enum { ROWS = 6, VECTORS = 2 };
    double products = (double)sizes->channels * (double)sizes->outputs;
    EACH (i, sizes->pixels)
        products *= (double)sizes->pixels.items[i] * (double)sizes->taps.items[i];
    return products / (double)(plan_lanes(p, block) * ROWS * VECTORS) *
           line_cycles(cut_line(ROWS, ROWS), ROWS, VECTORS);
}

static Sizes sizes_of(Schedule *s, const Stmt *node, const Convolution *c)
{
    if (c->outputs.count != 1 || c->channels.count != 1 || expr_uses_domain(c->image, c->outputs) ||
        !expr_uses_domain(c->image, c->channels) || !expr_uses_domain(c->filter, c->channels))
        refuse(s, NODES(node), "{0} does not make each output channel from all input channels");
    Sizes sizes = {.channels = static_size(c->channels.items[0].range.extent),
                   .outputs = static_size(c->outputs.items[0].range.extent)};
    bool is_static = sizes.channels != SYMBOLIC && sizes.outputs != SYMBOLIC;
    EACH (i, c->pixels) {
        PUSH(s->arena, sizes.pixels, static_size(c->pixels.items[i].range.extent));
        PUSH(s->arena, sizes.taps, static_size(c->taps.items[i].range.extent));
        is_static &= LAST(sizes.pixels) != SYMBOLIC;
    }
    if (!is_static)
        refuse(s, NODES(node), "the image or the channels of {0} have a symbolic size");
    return sizes;
}

static bool has_constant_filter(const Plan *p, const Convolution *c)
{
    return c->filter->kind == EXPR_LOAD && plan_is_constant(p, c->filter->buffer);
}

static Value choose_tile(Plan *p, const Stmt *node, const Sizes *sizes, WinogradTiling t)
{
    Schedule *s = p->s;
    int64_t longest = 0, usual = 0;
    EACH (i, sizes->taps)
        longest = int_max(longest, sizes->taps.items[i]);
    double least = direct_cycles(p, node->block, sizes) / LEAST_GAIN;
    Ints tiles = {0};
    for (int64_t tile = 2; longest <= MOST_WINOGRAD_POINTS + 1 - tile; tile++) {
        t = with_best_registers(p, sizes, with_tile(s->arena, sizes, t, INT(tile)));
        PUSH(s->arena, tiles, tile);
        const double cycles = winograd_cycles(sizes, &t);
        if (cycles < least) {
            least = cycles;
            usual = tile;
        }
    }
    if (!usual)
        refuse(s, NODES(node), "no size of tile makes {0} faster");
    return rule_choose(s, p->run, usual, tiles);
}

WinogradTiling choose_winograd_tiling(Plan *p, Value block)
{
    Schedule *s = p->s;
    const Stmt *node = sch_stmt(s, block);
    const Convolution c = require_dense_convolution(s, node);
    const Sizes sizes = sizes_of(s, node, &c);
    WinogradTiling t = {c.pixels.count, c.batches.count,
                        .lanes = power_dividing(sizes.outputs, plan_lanes(p, node->block)),
                        .is_constant = has_constant_filter(p, &c)};
    t.stack = power_dividing(sizes.channels, int_min(t.lanes, MOST_PLANES));
    if (t.stack < int_min(FEWEST_LANES, plan_lanes(p, node->block)))
        refuse(s, NODES(node), "the channels of {0} fill no whole vectors");

    t = with_best_registers(p, &sizes,
                            with_tile(s->arena, &sizes, t, choose_tile(p, node, &sizes, t)));
    t = with_best_rows(
        p, &sizes, t,
        rule_choose(s, p->run, t.vectors.integer, fitting_widths(s->arena, &sizes, t.lanes)));
    t.rows = rule_choose(s, p->run, t.rows.integer, fitting_heights(p, &t));
    return t;
}
