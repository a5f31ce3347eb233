/* Makes the case of a finding smaller, by dropping tapes and zeroing their first numbers. */
#include "ir/base/text.h"
#include "tests/soak/search.h"

enum { SHRUNK_NUMBERS = 16 };

typedef struct {
    Search *search;
    Case best;
    Report report; /* of `best` */
} Shrinker;

static bool try_case(Shrinker *s, Case c)
{
    if (!search_finds_in(s->search, &c) || !same_text(s->search->report.finding, s->report.finding))
        return false;
    s->best = c;
    s->report = s->search->report;
    return true;
}

static void remove_tape(Tape *tapes, int *count, int index)
{
    memmove(tapes + index, tapes + index + 1, sizeof *tapes * (size_t)(--*count - index));
}

static bool drop_tapes(Shrinker *s)
{
    bool shrank = false;
    for (int i = s->best.try_count - 1; i >= 0; i--) {
        Case c = s->best;
        remove_tape(c.tries, &c.try_count, i);
        shrank |= try_case(s, c);
    }
    for (int i = s->best.stage_count - 1; i >= 0 && s->best.stage_count > 1; i--) {
        Case c = s->best;
        remove_tape(c.stages, &c.stage_count, i);
        shrank |= try_case(s, c);
    }
    return shrank;
}

static bool zero_numbers(Shrinker *s)
{
    bool shrank = false;
    for (int stage = -1; stage < s->best.stage_count; stage++)
        for (int k = 0; k < SHRUNK_NUMBERS; k++) {
            Case c = s->best;
            uint16_t *number = &(stage < 0 ? &c.input : &c.stages[stage])->numbers[k];
            if (*number) {
                *number = 0;
                shrank |= try_case(s, c);
            }
        }
    return shrank;
}

void shrink_finding(Search *search)
{
    Shrinker s = {search, case_of_seed(search->seed), search->report};
    while (drop_tapes(&s) || zero_numbers(&s))
        continue;
    search->report = s.report;
}
