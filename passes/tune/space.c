/* A space is sampled by running its rule again and again, each time from another random state. */
#include "passes/tune/space.h"

#include "ir/base/map.h"
#include "passes/primitives/guide.h"
#include "passes/rules/stages.h"

/* So many draws in a row without a new candidate mean that the space is all but used up. */
enum { PATIENCE = 200 };

Value rule_choose_at(Schedule *s, const RuleRun *run, const char *function, int line,
                     int64_t untuned, Ints candidates)
{
    if (!run->tuning || candidates.count == 0)
        return INT(untuned);
    Value decision = NONE;
    if (s->state.guide) {
        const int64_t value =
            guide_option(s, text_hash(function) + (uint32_t)line, &candidates, untuned);
        decision = INT(ints_position(candidates, value));
    }
    Values values = {0}, chances = {0};
    EACH (i, candidates) {
        PUSH(s->arena, values, INT(candidates.items[i]));
        PUSH(s->arena, chances, (Value){.kind = V_FLOAT, .real = 1.0 / candidates.count});
    }
    const Guide *guide = s->state.guide;
    s->state.guide = NULL; /* it has had its say */
    const Value drawn = DO(s, sample_categorical, LIST_FROM(values), LIST_FROM(chances), decision);
    s->state.guide = guide;
    return drawn;
}

/* Neighbouring seeds and draws must not give overlapping streams. */
static uint64_t random_state(uint64_t seed, uint64_t draw)
{
    uint64_t x = (seed + 1) * 0xd6e8feb86659fd93U + draw * 0xa0761d6478bd642fU;
    x = (x ^ x >> 32) * 0xd6e8feb86659fd93U;
    return x ^ x >> 32;
}

static bool add_if_new(Schedule *s, Space *space, Map *seen)
{
    const char *text = func_text(s->arena, s->state.func);
    if (map_get_text(seen, text))
        return false;
    map_put_text(s->arena, seen, text, text);
    PUSH(s->arena, space->candidates, s->state);
    return true;
}

Space rules_space(Schedule *s, RuleList rules, int count, uint64_t seed)
{
    const ScheduleState start = s->state;
    Space space = {.outcome = rules_apply(s, rules)};
    if (!space.outcome.taken_by)
        return space;
    Map seen = {0};
    add_if_new(s, &space, &seen);

    const RuleCall *call = &space.outcome.call;
    int misses = call->rule->flags & RULE_TUNABLE ? 0 : PATIENCE;
    for (uint64_t draw = 0; space.candidates.count < count && misses < PATIENCE; draw++) {
        sch_restore(s, start);
        s->state.random = random_state(seed, draw);
        const bool found =
            rule_attempt(s, call, true, &(SharedPrefix){0}) && add_if_new(s, &space, &seen);
        misses = found ? 0 : misses + 1;
    }
    sch_restore(s, start);
    return space;
}
