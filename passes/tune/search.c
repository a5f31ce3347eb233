/* Mutations of the best samples make a pool, and the model picks from it by a lower confidence
 * bound. Each pick is then taken to cost what the model expects, which keeps the next one away. */
#include "passes/tune/search.h"

#include "passes/tune/hash.h"

#include <math.h>
#include <stdlib.h>

enum {
    POOL = 192,
    MOST_ATTEMPTS = 10 * POOL,
    BEST_OBSERVED = 96, /* the model's work is cubic in these two */
    OTHERS_OBSERVED = 48,
};
static const double optimism = 1, noise = 0.025, least_deviation = 0.15;
static const double least_regret =
    0.25; /* what a point far from all samples costs above the best */
static const double worst_cost =
    0.7; /* above the best: how much slower than twice does not matter */

static int random_below(Search *search, int64_t count)
{
    return (int)(hash_mix(search->random++, 0) % (uint64_t)count);
}

static const char *point_key(Arena *arena, Draws draws)
{
    uint64_t hash = 0;
    EACH (i, draws)
        EACH (k, draws.items[i].values)
            hash = hash_mix(hash_mix(hash, draws.items[i].site),
                            (uint64_t)draws.items[i].values.items[k]);
    return hash_digits(arena, hash);
}

void search_exclude(Search *search, Draws draws)
{
    map_put_text(search->arena, &search->tried, point_key(search->arena, draws), search);
}

void search_add(Search *search, Draws draws, double time)
{
    UNSHARE(search->arena, draws);
    EACH (i, draws) {
        UNSHARE(search->arena, draws.items[i].values);
        UNSHARE(search->arena, draws.items[i].options);
    }
    search_exclude(search, draws);
    int at = search->samples.count;
    PUSH(search->arena, search->samples, (Sample){draws, log(fmax(time, 1e-30))});
    Sample *samples = search->samples.items;
    for (const Sample added = samples[at]; at && added.cost < samples[at - 1].cost; at--) {
        samples[at] = samples[at - 1];
        samples[at - 1] = added;
    }
}

/* A neighbour among the options, or any of them. */
static void change_option(Search *search, Draw *draw)
{
    const int count = draw->options.count,
              old = ints_position(draw->options, draw->values.items[0]);
    const int step = random_below(search, 2) ? 1 + random_below(search, count - 1)
                     : old == 0 || (old < count - 1 && random_below(search, 2)) ? 1
                                                                                : count - 1;
    draw->values.items[0] = draw->options.items[(old + step) % count];
}

/* Moves a divisor from one factor to another. */
static void change_tiling(Search *search, Arena *arena, Draw *draw)
{
    enum { LARGEST_TRIED = 1024 };
    int64_t *factors = draw->values.items;
    const int count = draw->values.count;
    int from = random_below(search, count);
    while (factors[from] <= 1)
        from = (from + 1) % count;
    const int to = (from + 1 + random_below(search, count - 1)) % count;
    const int64_t most =
        to == count - 1 && draw->innermost > 0 ? draw->innermost / factors[to] : INT64_MAX;
    Ints divisors = {0};
    for (int64_t d = 2; d <= most && d < factors[from] && d <= LARGEST_TRIED; d++)
        if (factors[from] % d == 0)
            PUSH(arena, divisors, d);
    if (factors[from] <= most)
        PUSH(arena, divisors, factors[from]);
    const int64_t moved =
        divisors.count
            ? divisors.items[random_below(search, 1 + random_below(search, divisors.count))]
            : 1;
    factors[from] /= moved;
    factors[to] *= moved;
}

static bool can_change(const Draw *draw)
{
    bool has_factor = false;
    EACH (i, draw->values)
        has_factor |= draw->values.items[i] > 1;
    return draw->options.count ? draw->options.count > 1 : has_factor && draw->values.count > 1;
}

static Draws mutant(Search *search, Arena *arena, Draws parent, int changes)
{
    Ints changeable = {0};
    EACH (i, parent)
        if (can_change(&parent.items[i]))
            PUSH(arena, changeable, i);
    UNSHARE(arena, parent);
    for (int i = 0; changeable.count && i < changes; i++) {
        Draw *draw = &parent.items[changeable.items[random_below(search, changeable.count)]];
        UNSHARE(arena, draw->values);
        draw->is_usual = false;
        if (draw->options.count)
            change_option(search, draw);
        else
            change_tiling(search, arena, draw);
    }
    return parent;
}

/* Mostly a change or two of one of the first samples; as those run out, of any. */
static Draws random_point(Search *search, Arena *arena, int attempt)
{
    const int count = search->samples.count;
    const bool is_far = attempt > 2 * POOL || !random_below(search, 10);
    int rank = is_far ? random_below(search, count) : 0, changes = 1;
    while (!is_far && rank + 1 < count && isfinite(search->samples.items[rank + 1].cost) &&
           random_below(search, 3))
        rank++;
    const Draws parent = search->samples.items[rank].draws;
    while (changes < (is_far ? 2 * parent.count : 3) && random_below(search, is_far ? 5 : 2))
        changes++;
    return mutant(search, arena, parent, changes);
}

static void add_pool(Search *search, Arena *arena, Points *points)
{
    Map pooled = {0};
    for (int attempt = 0; pooled.count < POOL && attempt < MOST_ATTEMPTS; attempt++) {
        const Draws point = random_point(search, arena, attempt);
        const char *key = point_key(arena, point);
        if (map_get_text(&search->tried, key) || map_get_text(&pooled, key))
            continue;
        map_put_text(arena, &pooled, key, search);
        PUSH(arena, *points, point);
    }
}

static Model *fitted_model(Search *search, Arena *arena, Points *points, int picks, int *observed)
{
    const Sample *samples = search->samples.items;
    const int stride = 1 + (int)int_max(0, search->samples.count - BEST_OBSERVED) / OTHERS_OBSERVED;
    const double ceiling = isfinite(samples[0].cost) ? samples[0].cost + worst_cost : 0;
    LIST_OF(double) costs = {0};
    double sum = 0, squares = 0;
    for (int i = 0; i < search->samples.count; i += i < BEST_OBSERVED ? 1 : stride) {
        PUSH(arena, *points, samples[i].draws);
        PUSH(arena, costs, fmin(samples[i].cost, ceiling));
        sum += LAST(costs);
        squares += LAST(costs) * LAST(costs);
    }
    *observed = costs.count;
    add_pool(search, arena, points);
    const double mean = sum / costs.count;
    Model *model =
        model_new(arena, *points, costs.count + picks, fmax(mean, costs.items[0] + least_regret),
                  fmax(least_deviation, sqrt(fmax(0, squares / costs.count - mean * mean))), noise);
    EACH (i, costs)
        model_observe(model, i, costs.items[i]);
    return model;
}

Points search_propose(Search *search, Arena *arena, int count)
{
    Points points = {0}, picks = {0};
    if (!search->samples.count)
        return picks;
    int observed;
    Model *model = fitted_model(search, arena, &points, count, &observed);
    bool *is_picked = NEW_ARRAY(arena, bool, points.count);
    while (picks.count < count && picks.count < points.count - observed) {
        int best = observed;
        double least = INFINITY;
        for (int i = observed; i < points.count; i++) {
            const double bound = model_mean(model, i) - optimism * model_deviation(model, i);
            if (!is_picked[i] && bound < least)
                best = i, least = bound;
        }
        is_picked[best] = true;
        model_observe(model, best, model_mean(model, best));
        PUSH(arena, picks, points.items[best]);
    }
    return picks;
}
