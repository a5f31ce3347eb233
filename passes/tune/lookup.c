/* Our records are found by the kernel's hash, and MetaSchedule's by its arguments. */
#include "passes/tune/lookup.h"

#include "ir/query.h"
#include "passes/rules/table.h"
#include "passes/script/trace/records.h"
#include "passes/tune/hash.h"
#include "passes/tune/replay.h"

#include <stdlib.h>

/* Thousands of records may be those of another kernel with the same arguments. */
enum { MOST_REPLAYS = 64 };

typedef struct {
    const Series *series;
    TargetFit fit;
    double likeness; /* of its workload to the function; or of its conditions to the run's */
} Offer;
typedef LIST_OF(Offer) Offers;

typedef struct {
    const Lookup *lookup;
    Schedule *s;
    ScheduleState start;
    RecordTarget target;
    Text *report;
    Diags *diags;
    const Series *foreign; /* one that was passed over for its target, or NULL */
    bool has_several_targets;
} Search;

#define PREPACK_WORD "prepack="

const char *prepack_condition(Arena *arena, const Func *func)
{
    Text word = {.arena = arena};
    EACH (i, func->params)
        if (func_lists_constant(func, i))
            text_printf(&word, "%s%d", word.length ? "," : PREPACK_WORD, i);
    return text_string(&word);
}

static bool has_prepack_condition(const Series *series, const char *condition)
{
    const char *word = strstr(series->conditions, PREPACK_WORD);
    const size_t length = word ? strcspn(word, " ") : 0;
    return length == strlen(condition) && (!word || !strncmp(word, condition, length));
}

static bool steps_have(Steps steps, const Instr *instr)
{
    EACH (i, steps)
        if (steps.items[i].instr == instr)
            return true;
    return false;
}

bool steps_have_winograd(Steps steps)
{
    return steps_have(steps, &instrs[I_winograd]);
}

static bool has_condition(Arena *arena, const Series *series, const char *word)
{
    return lists_word(arena_printf(arena, " %s ", series->conditions), word);
}

bool has_drawn_since(const Schedule *s, const ScheduleState *before)
{
    for (int i = before->trace.count; i < s->state.trace.count; i++)
        if (instr_param_index(s->state.trace.items[i].instr, "decision") >= 0)
            return true;
    return false;
}

static Offers offers_of(Search *search, SeriesList list)
{
    Offers offers = {0};
    EACH (i, list) {
        const Offer offer = {list.items[i],
                             .fit = record_target_fit(&list.items[i]->target, &search->target)};
        if (offer.series->ranked.count && offer.fit != FIT_NONE)
            PUSH(search->s->arena, offers, offer);
        else if (offer.series->ranked.count)
            search->foreign = offer.series;
    }
    return offers;
}

#define ORDER_BY(less, more)                                                                       \
    if ((less) != (more))                                                                          \
    return (less) < (more) ? -1 : 1

/* Times under other conditions cannot be compared, so the series written last is taken. */
static int compare_own(const void *first, const void *second)
{
    const Offer *a = first, *b = second;
    ORDER_BY(b->fit, a->fit);
    ORDER_BY(b->likeness, a->likeness);
    ORDER_BY(b->series->last_read, a->series->last_read);
    return 0;
}

static int compare_tvm(const void *first, const void *second)
{
    const Offer *a = first, *b = second;
    ORDER_BY(b->likeness, a->likeness);
    ORDER_BY(b->fit, a->fit);
    ORDER_BY(a->series->ranked.items[0]->seconds, b->series->ranked.items[0]->seconds);
    ORDER_BY(a->series->last_read, b->series->last_read);
    return 0;
}

static Offers sorted(Search *search, Offers offers, int (*compare)(const void *, const void *))
{
    if (offers.count)
        qsort(offers.items, (size_t)offers.count, sizeof *offers.items, compare);
    EACH (i, offers)
        search->has_several_targets |=
            record_target_fit(&offers.items[0].series->target, &offers.items[i].series->target) !=
            FIT_EXACT;
    return offers;
}

/* Each word of `recorded` counts for it if the run has it too, and half as much against it if not.
 */
static double conditions_likeness(Arena *arena, const char *recorded, const char *wanted)
{
    const char *list = arena_printf(arena, " %s ", wanted);
    double likeness = 0;
    for (const char *word = recorded + strspn(recorded, " "); *word; word += strspn(word, " ")) {
        const size_t length = strcspn(word, " ");
        likeness += lists_prefix(list, word, length) ? 1 : -0.5;
        word += length;
    }
    return likeness;
}

/* Or NULL. */
static const Offer *own_offer(Search *search, Offers all, const char *prepacking)
{
    Arena *arena = search->s->arena;
    Offers offers = {0};
    EACH (i, all) {
        Offer offer = all.items[i];
        offer.likeness =
            conditions_likeness(arena, offer.series->conditions, search->lookup->conditions);
        if (has_prepack_condition(offer.series, prepacking))
            PUSH(arena, offers, offer);
    }
    return offers.count ? sorted(search, offers, compare_own).items : NULL;
}

static const Fingerprint *fingerprint_of(Database *db, const Offer *offer)
{
    pthread_mutex_lock(&db->lock);
    workload_decode(db->arena, offer->series->workload);
    pthread_mutex_unlock(&db->lock);
    return &offer->series->workload->fingerprint;
}

/* A record that gives no arguments is offered only to the function of its workload. */
static Offers tvm_offers(Search *search)
{
    Database *db = search->lookup->database;
    Arena *arena = search->s->arena;
    const char *signature = func_signature(arena, search->start.func);
    Offers offers = offers_of(search, database_of_arguments(db, signature));
    const Series *foreign = search->foreign;
    const Offers bare = offers_of(search, database_of_arguments(db, ""));
    search->foreign = foreign;
    bool has_tie = bare.count > 0, has_equal = false;
    EACH (i, offers)
        has_tie |= offers.items[i].series->workload != offers.items[0].series->workload;
    if (!has_tie)
        return sorted(search, offers, compare_tvm);
    const Fingerprint own = func_fingerprint(arena, search->start.func);
    EACH (i, bare)
        if (fingerprint_of(db, &bare.items[i])->sum == own.sum)
            PUSH(arena, offers, bare.items[i]);
    EACH (i, offers) {
        offers.items[i].likeness = fingerprint_of(db, &offers.items[i])->sum == own.sum;
        has_equal |= offers.items[i].likeness > 0;
    }
    for (int i = 0; !has_equal && i < offers.count; i++)
        offers.items[i].likeness = fingerprint_likeness(&own, fingerprint_of(db, &offers.items[i]));
    return sorted(search, offers, compare_tvm);
}

static void warn_of_target(Search *search, const Series *series, bool is_applied)
{
    Arena *arena = search->s->arena;
    const char *recorded = record_target_name(arena, &series->target);
    diag_add(search->diags, DIAG_WARNING, "other-target", search->start.func->span, "%s",
             !search->target.kind
                 ? arena_printf(arena,
                                "the records are for several targets, and those for %s are "
                                "applied; choose with -t",
                                recorded)
                 : arena_printf(arena, "records for %s are %s the target is %s", recorded,
                                is_applied ? "applied, though" : "passed over, since",
                                record_target_name(arena, &search->target)));
}

static bool try_record(Search *search, const Record *record)
{
    const char *failure = record_replay(search->s, &search->start, record);
    if (!search->report)
        return !failure;
    text_printf(search->report, "%s: record %s:%d", search->start.func->name,
                record->trace.source->name, record->line);
    if (failure)
        text_printf(search->report, " does not replay: %s\n", failure);
    else
        text_printf(search->report, " (%.4g ms)\n", record->seconds * 1e3);
    return !failure;
}

static bool try_ranked(Search *search, const Offer *offer, int rank)
{
    const Series *series = offer->series;
    const bool is_applied = try_record(search, series->ranked.items[rank]);
    if (is_applied && (offer->fit != FIT_EXACT || (!search->target.kind && series->target.kind &&
                                                   search->has_several_targets)))
        warn_of_target(search, series, true);
    return is_applied;
}

static bool try_own(Search *search, const Offer *own)
{
    for (int k = 0; own && k < own->series->ranked.count && k < MOST_REPLAYS; k++)
        if (try_ranked(search, own, k))
            return true;
    return false;
}

/* Ours have their turn before the first of MetaSchedule's that is slower, or fits less well. */
static bool try_offers(Search *search, const Offer *own, Offers tvm)
{
    int replays = 0;
    EACH (i, tvm) {
        const Offer *offer = &tvm.items[i];
        for (int k = 0; k < offer->series->ranked.count && replays++ < MOST_REPLAYS; k++) {
            const bool is_own_turn =
                own && (own->fit != offer->fit ? own->fit > offer->fit
                                               : own->series->ranked.items[0]->seconds <=
                                                     offer->series->ranked.items[k]->seconds);
            if ((is_own_turn && try_own(search, own)) || try_ranked(search, offer, k))
                return true;
            own = is_own_turn ? NULL : own;
        }
    }
    return try_own(search, own);
}

static bool is_packing_stage(const Stmt *s)
{
    return attrs_find(s->annotations, ANNOTATION_PREPACK);
}

/* What the function would become without a record; NULL if no rule takes it. */
static const ScheduleState *after_rules(const Search *search)
{
    if (!search->s->target)
        return NULL;
    Schedule *fork = sch_fork(search->s);
    fork->prepacks = search->s->prepacks;
    fork->fast_math = search->s->fast_math;
    fork->on_change = NULL;
    return rules_apply(fork, search->lookup->rules).taken_by ? &fork->state : NULL;
}

static Steps new_steps(const Search *search, const ScheduleState *state)
{
    return SLICE(Steps, state->trace, search->start.trace.count, state->trace.count);
}

static bool asks_for_winograd(const Search *search)
{
    const RuleList rules = search->lookup->rules;
    const ScheduleState *state = NULL;
    EACH (i, rules)
        if (!state && rules.items[i].rule && rules.items[i].rule->apply == rule_cpu_winograd)
            state = after_rules(search);
    return steps_have_winograd(new_steps(search, state ? state : &search->s->state));
}

/* A step of the series that the rules took only for --fast-math, which this run lacks; or NULL. */
static const Instr *unasked_step(const Search *search, const Series *series)
{
    if (search->s->fast_math || !has_condition(search->s->arena, series, FAST_MATH_CONDITION))
        return NULL;
    Schedule *fork = sch_fork(search->s);
    fork->on_change = NULL;
    if (record_replay(fork, &search->start, series->ranked.items[0]))
        return NULL;
    const Instr *const loose[] = {&instrs[I_allow_regrouping], &instrs[I_skip_zeros]};
    for (int i = 0; i < COUNT_OF(loose); i++)
        if (steps_have(new_steps(search, &fork->state), loose[i]) &&
            !steps_have(new_steps(search, &search->s->state), loose[i]))
            return loose[i];
    return NULL;
}

/* Those steps change the result, so a record brings them only to those who ask for them. */
static Offers with_same_rounding(Search *search, Offers all)
{
    Arena *arena = search->s->arena;
    const bool is_asked = all.count && asks_for_winograd(search);
    const Instr *unasked = NULL;
    Offers same = {0};
    EACH (i, all) {
        if (has_condition(arena, all.items[i].series, WINOGRAD_CONDITION) != is_asked)
            continue;
        const Instr *step = unasked_step(search, all.items[i].series);
        if (step)
            unasked = step;
        else
            PUSH(arena, same, all.items[i]);
    }
    if (unasked && !same.count)
        diag_add(search->diags, DIAG_WARNING, "other-rounding", search->start.func->span,
                 "records that take the step %s are passed over without --fast-math",
                 unasked->name);
    else if (all.count && !same.count)
        diag_add(search->diags, DIAG_WARNING, "other-rounding", search->start.func->span,
                 "records tuned %s winograd are passed over %s; tune with the same rules and steps",
                 is_asked ? "without" : "with",
                 is_asked ? "where it is used" : "unless it is used");
    return same;
}

/* A leader that was timed with its packing has not met a schedule that packs once. */
static bool yields_to_prepacking(Search *search)
{
    const ScheduleState *ruled = after_rules(search);
    if (!ruled || !stmt_has(ruled->func->body, is_packing_stage, NULL))
        return false;
    diag_add(search->diags, DIAG_WARNING, "not-prepacked", search->s->state.func->span,
             "records of tune are passed over where the rules pack constants once, for --prepack; "
             "tune with --prepack too");
    return true;
}

bool lookup_apply(const Lookup *lookup, Schedule *s, const ScheduleState *before_steps,
                  Text *report, Diags *diags)
{
    const bool replaces_steps = has_drawn_since(s, before_steps) &&
                                (lookup->only || database_has_recipe(lookup->database, s->arena,
                                                                     func_hash(before_steps->func),
                                                                     func_hash(s->state.func)));
    Search search = {lookup,
                     s,
                     replaces_steps ? *before_steps : s->state,
                     record_target_of(s->arena, s->target),
                     report,
                     .diags = diags};
    if (func_is_scheduled(search.start.func))
        return false;
    if (lookup->only)
        return try_record(&search, lookup->only);
    const Offers all = offers_of(
        &search, database_of_kernel(lookup->database, s->arena, func_hash(search.start.func)));
    const Offers ours = with_same_rounding(&search, all);
    const char *prepacking = s->prepacks ? prepack_condition(s->arena, search.start.func) : "";
    const Offer *own = own_offer(&search, ours, prepacking);
    if (!own && *prepacking && (own = own_offer(&search, ours, "")) &&
        yields_to_prepacking(&search))
        return false;
    if (!own && ours.count)
        diag_add(diags, DIAG_WARNING, "not-prepacked", search.start.func->span,
                 "records of tune --prepack are passed over without --prepack, or where "
                 "layout_free_buffers lists other parameters");
    const Offers tvm = replaces_steps ? (Offers){0} : tvm_offers(&search);
    if (try_offers(&search, own, tvm))
        return true;
    if (search.foreign && !all.count && !tvm.count)
        warn_of_target(&search, search.foreign, false);
    if (report)
        text_printf(report, "%s: no record%s\n", search.start.func->name,
                    own || tvm.count ? " that replays"
                    : ours.count     ? " for these constants"
                    : all.count      ? " for this rounding"
                    : search.foreign ? " for this target"
                                     : "");
    return false;
}
