/* The driver: the first rule that can finish takes the function. */
#include "passes/primitives/guide.h"
#include "passes/primitives/rfactor.h"
#include "passes/rules/index_widths.h"
#include "passes/rules/stages.h"
#include "targets/limits.h"

typedef struct {
    const Rule *rule;
    RuleRun run;
    bool widens;
    Standing standing;
} Attempt;

static void apply_and_mark(Schedule *s, void *context)
{
    Attempt *attempt = context;
    const ScheduleState before = s->state;
    const Audience needs = attempt->rule->needs;
    if (!audience_includes(needs, s->target))
        refuse(s, NO_NODES, "it needs %s, not %s", audience_name(needs), s->target->kind_name);
    if (attempt->widens)
        sch_do(s, I_widen_indices, (Values){0});
    attempt->rule->apply(s, &attempt->run);
    finish_partial_results(s);
    /* The loops of a copy take their types from a parameter's shape. */
    if (attempt->widens && index_widths_clash(s->state.func, s->state.func))
        sch_do(s, I_widen_indices, (Values){0});
    const Misfits misfits = sch_exceeded_limits(s);
    if (misfits.count && !exceeded_limits(s->arena, before.func, s->target).count)
        refuse(s, NO_NODES, "its kernel %s", misfits.items[0].message);
    if (s->scrutiny >= SCRUTINY_HARMLESS)
        sch_require_harmless_since(s, &before);
    else
        attempt->standing = sch_accept_if_proved(s, &before);
    sch_set_func(
        s, func_with_attr(s->arena, s->state.func, SCHEDULED_MARK, attr_bool(s->arena, true)));
}

/* For another attempt from the same start: what was learnt, without the steps. */
static SharedPrefix findings_of(const SharedPrefix *prefix)
{
    return (SharedPrefix){.stages_are_too_large = prefix->stages_are_too_large,
                          .earlier_rule_failed = prefix->earlier_rule_failed};
}

/* Nearly every result is proved as a whole. For the others, the rule runs again, and learns of each
 * step at once whether it is refused. Steps may be proved together and not one by one, so each
 * needs a proof only if the whole had none. */
static bool attempt_with_proof(Schedule *s, Attempt attempt)
{
    const ScheduleState before = s->state;
    const bool is_taken = sch_try(s, apply_and_mark, &attempt);
    if (!is_taken || attempt.standing == STEPS_PROVED)
        return is_taken;
    sch_restore(s, before);
    SharedPrefix fresh = findings_of(attempt.run.prefix);
    attempt.run.prefix = &fresh;
    s->scrutiny = attempt.standing != STEPS_IN_DOUBT          ? SCRUTINY_HARMLESS
                  : attempt.rule->flags & RULE_IS_LAST_RESORT ? SCRUTINY_PROVED_INLINING
                                                              : SCRUTINY_PROVED;
    const bool is_taken_again = sch_try(s, apply_and_mark, &attempt);
    s->scrutiny = SCRUTINY_NONE;
    return is_taken_again;
}

/* Indices are widened only at need, since TVM cannot replay that step. */
bool rule_attempt(Schedule *s, const RuleCall *call, bool tuning, SharedPrefix *prefix)
{
    const ScheduleState before = s->state;
    Attempt attempt = {call->rule, {call->args, tuning, prefix}, false, STEPS_IN_DOUBT};
    if (!attempt_with_proof(s, attempt))
        return false;
    if (!index_widths_clash(before.func, s->state.func))
        return true;
    const ScheduleState mixed = sch_checkpoint(s);
    sch_restore(s, before);
    SharedPrefix fresh = findings_of(prefix);
    attempt.run.prefix = &fresh;
    attempt.widens = true;
    if (!attempt_with_proof(s, attempt))
        sch_restore(s, mixed);
    return true;
}

static RuleList expand_default(Schedule *s, RuleList list)
{
    const Rules rules = all_rules();
    RuleList expanded = {0};
    EACH (i, list) {
        if (list.items[i].rule) {
            PUSH(s->arena, expanded, list.items[i]);
            continue;
        }
        EACH (k, rules)
            if (audience_includes(rules.items[k].in_default, s->target))
                PUSH(s->arena, expanded, rule_with_defaults(&rules.items[k]));
    }
    return expanded;
}

static bool failed_rather_than_declined(const Schedule *s, const Rule *rule)
{
    return s->refusal.instr || rule->flags & RULE_ASSUMES_NORMAL_FORM ||
           (rule->flags & RULE_ASSUMES_ROOT && s->state.func->body->kind != STMT_BLOCK);
}

RuleOutcome rules_apply(Schedule *s, RuleList rules)
{
    RuleOutcome outcome = {.was_scheduled = func_is_scheduled(s->state.func)};
    if (outcome.was_scheduled)
        return outcome;
    SharedPrefix prefix = {0};
    const RuleList calls = expand_default(s, rules);
    EACH (i, calls) {
        const RuleCall *call = &calls.items[i];
        const bool is_tuned = s->state.guide && s->state.guide->rule == call->rule;
        if (rule_attempt(s, call, is_tuned, &prefix)) {
            outcome.call = *call;
            outcome.taken_by = call->rule->name;
            break;
        }
        PUSH(s->arena, outcome.declined, (RuleDecline){call->rule->name, s->refusal});
        prefix.earlier_rule_failed |= failed_rather_than_declined(s, call->rule);
        if (is_tuned) /* a point that it declines is no point of another rule's space */
            break;
    }
    return outcome;
}

static const char *reason_text(Schedule *s, const StepDiag *why)
{
    Diags rendered = {.arena = s->arena};
    sch_report(s, why, DIALECT_0_27, &rendered);
    return rendered.list.items[0].message;
}

const char *rules_report(Schedule *s, const RuleOutcome *outcome)
{
    Text line = {.arena = s->arena};
    text_printf(&line, "%s: ", s->state.func->name);
    if (outcome->was_scheduled)
        text_add(&line, "already scheduled");
    else if (outcome->taken_by)
        text_add(&line, outcome->taken_by);
    else if (outcome->declined.count)
        text_add(&line, "no rule");
    else
        text_add(&line, "no rule (none of the default rules is for this target's keys)");
    EACH (i, outcome->declined) {
        const RuleDecline *decline = &outcome->declined.items[i];
        text_printf(&line, "%s%s: %s", i ? "; " : " (", decline->rule,
                    reason_text(s, &decline->why));
    }
    if (outcome->declined.count)
        text_add_char(&line, ')');
    return text_string(&line);
}
