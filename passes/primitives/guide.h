/* Steering the sampling steps of a rule or a script towards one point of its space.
 *
 * A draw is known by its site and by how many came from there before it. So a changed decision may
 * add, drop or narrow later draws, and the others still find their values. */
#ifndef PASSES_PRIMITIVES_GUIDE_H
#define PASSES_PRIMITIVES_GUIDE_H

#include "passes/schedule/schedule.h"

typedef struct {
    uint32_t site, repeat;
    Ints values;       /* one; or the factors of a tiling */
    Ints options;      /* for the one value; none for a tiling */
    int64_t innermost; /* the most that a tiling's last factor may be; -1 for no limit */
    bool is_usual;     /* it is what would be taken unguided, which may follow from other draws */
    bool adds_usual;   /* that is not among the options that its author gave */
} Draw;
typedef LIST_OF(Draw) Draws;

/* Immutable, so that a refusal takes back the draws with the rest of the state. */
typedef struct Guide {
    Draws wanted;
    bool is_by_position;     /* `wanted` has only values, in the order in which they were drawn */
    const struct Rule *rule; /* the one to be tuned, or NULL */
    Draws made;
} Guide;

/* Each records a draw, and needs s->state.guide. */

/* The option nearest to the wanted value. `usual` may be added to the options. */
int64_t guide_option(Schedule *s, uint32_t site, Ints *options, int64_t usual);
/* The wanted factors, which may be for another extent; none if the usual ones will do. */
Ints guide_wanted_tiles(Schedule *s, uint32_t site);
void guide_note_tiles(Schedule *s, uint32_t site, Values tiles, int64_t innermost, bool is_usual);

int ints_position(Ints list, int64_t value); /* -1 if absent */

#endif
