/* Sampling: a step takes its recorded decision, or else draws one and records it.
 *
 * Draws use integer arithmetic on a generator of our own, so a seed gives the same on every
 * machine. A tiling that was recorded for another extent is fitted to this one, as TVM does, so
 * that a tuned trace serves neighbouring shapes. A tuner's guide overrides both kinds of decision.
 */
#include "passes/primitives/compute_at.h"
#include "passes/primitives/guide.h"

#include <math.h>

enum { MAX_TILES = 64, LARGEST_TRIAL_DIVISOR = 1 << 20 };

/* SplitMix64. */
static uint64_t draw_bits(Schedule *s)
{
    uint64_t bits = s->state.random += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

static int draw_below(Schedule *s, int count)
{
    return (int)(draw_bits(s) % (uint64_t)count);
}

static int draw_weighted(Schedule *s, Values weights)
{
    double total = 0;
    EACH (i, weights)
        total += weights.items[i].real;
    if (!(total > 0) || isinf(total))
        refuse(s, NO_NODES, "the probabilities must have a positive, finite sum");
    const double point = (double)(draw_bits(s) >> 11) * 0x1p-53 * total;
    double passed = 0;
    int chosen = 0;
    for (int i = 0; i < weights.count && passed <= point; i++) {
        chosen = weights.items[i].real > 0 ? i : chosen;
        passed += weights.items[i].real;
    }
    return chosen;
}

/* The position of the value that the guide wants, among those that have a chance. */
static int guided_position(Schedule *s, Values values, Values weights, int usual)
{
    Ints all = {0}, options = {0};
    EACH (i, values) {
        PUSH(s->arena, all, values.items[i].integer);
        if ((!weights.count || weights.items[i].real > 0 || i == usual) &&
            ints_position(options, LAST(all)) < 0)
            PUSH(s->arena, options, LAST(all));
    }
    return ints_position(all, guide_option(s, s->span.offset, &options, all.items[usual]));
}

Value prim_sample_categorical(Schedule *s, Value *arg)
{
    const Values candidates = arg[0].list, weights = arg[1].list;
    if (candidates.count != weights.count || !candidates.count)
        refuse(s, NO_NODES, "it needs one probability for each candidate, but has %d for %d",
               weights.count, candidates.count);
    EACH (i, weights) {
        weights.items[i] = (Value){.kind = V_FLOAT, .real = value_real(weights.items[i])};
        if (!(weights.items[i].real >= 0))
            refuse(s, NO_NODES, "a probability cannot be %g", weights.items[i].real);
        candidates.items[i].traced = 0;
    }
    int64_t decision = arg[2].kind == V_NONE ? draw_weighted(s, weights) : arg[2].integer;
    if (decision < 0 || decision >= candidates.count)
        refuse(s, NO_NODES, "the decision %lld is not the position of one of the %d candidates",
               (long long)decision, candidates.count);
    if (s->state.guide)
        decision = guided_position(s, candidates, weights, (int)decision);
    arg[2] = INT(decision);
    return candidates.items[decision];
}

/* Shares `power` factors `prime` among the tiles; every way to do so is as likely as any other. */
static void share_prime(Schedule *s, Values tiles, int64_t prime, int power)
{
    int tile = 0;
    while (power > 0) {
        if (draw_below(s, power + tiles.count - 1 - tile) < power) {
            tiles.items[tile].integer *= prime;
            power--;
        } else {
            tile++;
        }
    }
}

/* Multiplies the tiles by a factorisation of `amount`. */
static void share_factors(Schedule *s, Values tiles, int64_t amount)
{
    for (int64_t prime = 2; prime <= amount / prime && prime <= LARGEST_TRIAL_DIVISOR; prime++) {
        int power = 0;
        for (; amount % prime == 0; amount /= prime)
            power++;
        share_prime(s, tiles, prime, power);
    }
    if (amount > 1)
        share_prime(s, tiles, amount, 1);
}

static Values unit_tiles(Schedule *s, int64_t count)
{
    if (count < 1 || count > MAX_TILES)
        refuse(s, NO_NODES, "n must be from 1 to %d, not %lld", MAX_TILES, (long long)count);
    Values tiles = {0};
    while (tiles.count < count)
        PUSH(s->arena, tiles, INT(1));
    return tiles;
}

/* From the inside out, each recorded factor stays if it divides what is left; the first one that
 * does not takes it all. */
static void fit_decision(Schedule *s, Values tiles, Values decision, int64_t extent)
{
    if (decision.count != tiles.count)
        refuse(s, NO_NODES, "the decision has %d factors, but n is %d", decision.count,
               tiles.count);
    for (int i = tiles.count - 1; i > 0; i--) {
        const int64_t factor = decision.items[i].integer;
        if (factor < 1)
            refuse(s, NO_NODES, "a factor of the decision is %lld, but must be positive",
                   (long long)factor);
        tiles.items[i] = INT(extent % factor == 0 ? factor : extent);
        extent /= tiles.items[i].integer;
    }
    tiles.items[0] = INT(extent);
}

/* The product of the tiles from `position` on, if they are all positive and it fits; else 0. */
static int64_t product_from(Values tiles, int position)
{
    int64_t product = 1;
    for (int i = position; i < tiles.count; i++)
        if (tiles.items[i].integer < 1 ||
            __builtin_mul_overflow(product, tiles.items[i].integer, &product))
            return 0;
    return product;
}

typedef struct {
    int64_t innermost; /* the largest last factor, or -1 */
    int position;      /* the factors from here on hold `factor` */
    int64_t factor;
} TileLimits;

static void follow_guide(Schedule *s, Values tiles, TileLimits limits)
{
    const Ints wanted = guide_wanted_tiles(s, s->span.offset);
    const int64_t extent = product_from(tiles, 0);
    Values asked = {0}, fitted = tiles;
    EACH (i, wanted)
        PUSH(s->arena, asked, INT(wanted.items[i]));
    bool is_followed = extent && asked.count == tiles.count && product_from(asked, 0);
    if (is_followed) {
        UNSHARE(s->arena, fitted);
        fit_decision(s, fitted, asked, extent);
        is_followed = product_from(fitted, limits.position) % limits.factor == 0;
    }
    for (int i = 0; is_followed && i < tiles.count; i++)
        tiles.items[i] = fitted.items[i];
    guide_note_tiles(s, s->span.offset, tiles, limits.innermost, !is_followed);
}

/* The decision -1 is the result None, which `split` infers. */
static Value tiling(Schedule *s, Values tiles, TileLimits limits, Value *decision)
{
    if (s->state.guide)
        follow_guide(s, tiles, limits);
    *decision = LIST_FROM(tiles);
    UNSHARE(s->arena, tiles);
    if (tiles.items[0].integer == -1)
        tiles.items[0] = NONE;
    return LIST_FROM(tiles);
}

static int64_t constant_extent(Schedule *s, Value loop)
{
    const Expr *extent = sch_stmt(s, loop)->loop.extent;
    return extent->kind == EXPR_INT && extent->value > 0 ? extent->value : -1;
}

static int64_t draw_divisor(Schedule *s, int64_t amount, int64_t largest)
{
    Ints divisors = {0};
    for (int64_t d = 1; d <= largest && d <= amount / d && d <= LARGEST_TRIAL_DIVISOR; d++) {
        if (amount % d == 0)
            PUSH(s->arena, divisors, d);
        if (amount % d == 0 && amount / d != d && amount / d <= largest)
            PUSH(s->arena, divisors, amount / d);
    }
    return divisors.items[draw_below(s, divisors.count)];
}

Value prim_sample_perfect_tile(Schedule *s, Value *arg)
{
    const Values tiles = unit_tiles(s, arg[1].integer);
    const int64_t extent = constant_extent(s, arg[0]), largest = arg[2].integer;
    if (extent < 0) {
        tiles.items[0] = INT(-1);
    } else if (arg[3].kind == V_LIST) {
        fit_decision(s, tiles, arg[3].list, extent);
    } else if (largest == -1 || tiles.count == 1) {
        share_factors(s, tiles, extent);
    } else if (largest < 1) {
        refuse(s, NO_NODES, "max_innermost_factor must be positive, or -1 for no limit");
    } else {
        LAST(tiles) = INT(draw_divisor(s, extent, largest));
        share_factors(s, SLICE(Values, tiles, 0, tiles.count - 1), extent / LAST(tiles).integer);
    }
    return tiling(s, tiles, (TileLimits){largest, 0, 1}, &arg[3]);
}

Value prim_sample_partitioned_tile(Schedule *s, Value *arg)
{
    const Values tiles = unit_tiles(s, arg[1].integer);
    const int64_t extent = constant_extent(s, arg[0]), factor = arg[3].integer;
    if (arg[2].integer < 0 || arg[2].integer >= tiles.count || factor < 1)
        refuse(s, NO_NODES, "partition_pos must be from 0 to %d, and innerpart_factor positive",
               tiles.count - 1);
    const int position = (int)arg[2].integer;
    const TileLimits limits = {-1, position, factor};
    if (extent < 0 || extent % factor != 0) {
        tiles.items[0] = INT(-1);
        return tiling(s, tiles, limits, &arg[4]);
    }
    const Values outer = SLICE(Values, tiles, 0, position),
                 inner = SLICE(Values, tiles, position, tiles.count);
    if (arg[4].kind == V_LIST) {
        fit_decision(s, tiles, arg[4].list, extent);
        if (product_from(tiles, position) % factor == 0)
            return tiling(s, tiles, limits, &arg[4]);
        EACH (i, tiles)
            tiles.items[i] = INT(1);
    }
    const int64_t outside = position ? draw_divisor(s, extent / factor, extent) : 1;
    share_factors(s, outer, outside);
    share_factors(s, inner, extent / outside);
    return tiling(s, tiles, limits, &arg[4]);
}

/* A recorded place that is no longer open gives way to the nearest one outside it. */
Value prim_sample_compute_location(Schedule *s, Value *arg)
{
    const ComputeLocations places = compute_locations(s, sch_stmt(s, arg[0]));
    int chosen = arg[1].kind == V_NONE ? draw_below(s, places.count) : 0;
    EACH (i, places)
        if (arg[1].kind == V_INT && places.items[i].decision <= arg[1].integer)
            chosen = i;
    Values decisions = {0};
    for (int i = 0; s->state.guide && i < places.count; i++)
        PUSH(s->arena, decisions, INT(places.items[i].decision));
    if (s->state.guide)
        chosen = guided_position(s, decisions, (Values){0}, chosen);
    arg[1] = INT(places.items[chosen].decision);
    return places.items[chosen].loop;
}

Value prim_enter_postproc(Schedule *s, Value *arg)
{
    (void)s;
    (void)arg;
    return NONE;
}
