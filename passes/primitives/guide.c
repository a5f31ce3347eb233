/* Finding the wanted value of a draw, and recording the one that is made. */
#include "passes/primitives/guide.h"

#include <math.h>

int ints_position(Ints list, int64_t value)
{
    EACH (i, list)
        if (list.items[i] == value)
            return i;
    return -1;
}

static uint32_t repeats_of(const Guide *guide, uint32_t site)
{
    for (int i = guide->made.count - 1; i >= 0; i--)
        if (guide->made.items[i].site == site)
            return guide->made.items[i].repeat + 1;
    return 0;
}

/* NULL if the point says nothing of the next draw at this site. */
static const Draw *wanted_at(const Guide *guide, uint32_t site)
{
    const Draws wanted = guide->wanted;
    if (guide->is_by_position)
        return guide->made.count < wanted.count ? &wanted.items[guide->made.count] : NULL;
    const uint32_t repeat = repeats_of(guide, site);
    EACH (i, wanted)
        if (wanted.items[i].site == site && wanted.items[i].repeat == repeat)
            return &wanted.items[i];
    return NULL;
}

/* A step runs in scratch memory, so the lists are copied. */
static void note(Schedule *s, Draw draw)
{
    Guide *guide = arena_copy(s->lasting, s->state.guide, sizeof *guide);
    draw.repeat = repeats_of(guide, draw.site);
    UNSHARE(s->lasting, draw.values);
    UNSHARE(s->lasting, draw.options);
    PUSH(s->lasting, guide->made, draw);
    s->state.guide = guide;
}

static int64_t nearest(Ints options, int64_t value)
{
    int64_t best = options.items[0];
    EACH (i, options)
        if (fabs((double)options.items[i] - (double)value) < fabs((double)best - (double)value))
            best = options.items[i];
    return best;
}

/* A usual value that was among the options and is no longer, such as 6 rows once the tile is wider,
 * was ruled out by another draw. One that never was is an option in its own right. */
int64_t guide_option(Schedule *s, uint32_t site, Ints *options, int64_t usual)
{
    const Draw *wanted = wanted_at(s->state.guide, site);
    const bool adds_usual = ints_position(*options, usual) < 0 &&
                            (!wanted || wanted->adds_usual || s->state.guide->is_by_position);
    if (adds_usual)
        PUSH(s->arena, *options, usual);
    const bool is_set = wanted && !wanted->is_usual && wanted->values.count == 1;
    int64_t value = nearest(*options, is_set ? wanted->values.items[0] : usual);
    note(s, (Draw){site, 0, {&value, 1, 0}, *options, 0, value == usual, adds_usual});
    return value;
}

Ints guide_wanted_tiles(Schedule *s, uint32_t site)
{
    const Draw *wanted = wanted_at(s->state.guide, site);
    return wanted && !wanted->is_usual ? wanted->values : (Ints){0};
}

void guide_note_tiles(Schedule *s, uint32_t site, Values tiles, int64_t innermost, bool is_usual)
{
    Draw draw = {site, .innermost = innermost, .is_usual = is_usual};
    EACH (i, tiles)
        PUSH(s->arena, draw.values, tiles.items[i].integer);
    note(s, draw);
}
