/* Lists of rules: NAME or NAME(ARGUMENTS), between commas. Arguments go by position or by name. */
#include "passes/rules/table.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    Arena *arena;
    const char *at;
    Span span;
    Diags *diags;
} Reader;

#define FAIL(r, ...)                                                                               \
    (diag_add((r)->diags, DIAG_BAD_INPUT, "bad-rule", (r)->span, __VA_ARGS__), false)

static char peek(Reader *r)
{
    while (isspace((unsigned char)*r->at))
        r->at++;
    return *r->at;
}

static bool take(Reader *r, char c)
{
    return peek(r) == c && r->at++;
}

static const char *take_word(Reader *r)
{
    peek(r);
    const size_t length = strcspn(r->at, "(),= \t\r\n");
    r->at += length;
    return arena_strndup(r->arena, r->at - length, length);
}

static bool expected(Reader *r, const char *what)
{
    if (!peek(r))
        return FAIL(r, "the list of rules ends where %s should follow", what);
    return FAIL(r, "expected %s in the list of rules, before '%s'", what, r->at);
}

static bool read_value(Reader *r, const Rule *rule, const RuleParam *param, const char *word,
                       int64_t *value)
{
    if (param->is_flag) {
        *value = same_text(word, "True") || same_text(word, "true");
        if (*value || same_text(word, "False") || same_text(word, "false"))
            return true;
        return FAIL(r, "'%s' of %s must be True or False, not '%s'", param->name, rule->name, word);
    }
    char *end;
    *value = strtoll(word, &end, 10);
    if (end != word && !*end && *value >= param->min && *value <= param->max)
        return true;
    return FAIL(r, "'%s' of %s must be an integer from %" PRId64 " to %" PRId64 ", not '%s'",
                param->name, rule->name, param->min, param->max, word);
}

static bool find_param(Reader *r, const Rule *rule, const char *name, int *index)
{
    Strings names = {0};
    for (*index = 0; *index < rule_param_count(rule); ++*index) {
        if (same_text(rule->params[*index].name, name))
            return true;
        PUSH(r->arena, names, rule->params[*index].name);
    }
    return FAIL(r, "%s has no argument '%s'%s", rule->name, name,
                text_suggestion(r->arena, name, names));
}

static bool read_arguments(Reader *r, RuleCall *call)
{
    const Rule *rule = call->rule;
    bool given[MAX_RULE_PARAMS] = {false};
    for (int position = 0; !take(r, ')'); position++) {
        int index = position;
        const char *word = take_word(r);
        if (!*word)
            return expected(r, "an argument or ')'");
        if (take(r, '=')) {
            if (!find_param(r, rule, word, &index))
                return false;
            word = take_word(r);
        }
        if (index >= rule_param_count(rule))
            return FAIL(r, "too many arguments for %s", rule->name);
        if (given[index])
            return FAIL(r, "'%s' of %s is given twice", rule->params[index].name, rule->name);
        given[index] = true;
        if (!read_value(r, rule, &rule->params[index], word, &call->args[index]))
            return false;
        if (!take(r, ',') && peek(r) != ')')
            return expected(r, "',' or ')'");
    }
    return true;
}

/* A name that lacks only its family, like "Fallback", is further from its rule than a typo is. */
static const char *suggest_rule(Arena *arena, const char *name)
{
    const char *on_gpu = arena_printf(arena, "gpu.%s", name);
    if (rule_named(on_gpu))
        return arena_printf(arena, "; did you mean '%s'?", on_gpu);
    const char *nearest = text_suggestion(arena, name, rule_names(arena));
    return *nearest ? nearest : "; see 'tirsched list rules'";
}

static bool read_call(Reader *r, RuleCall *call)
{
    const char *name = take_word(r);
    *call = (RuleCall){0};
    if (!*name)
        return expected(r, "a rule's name");
    if (same_text(name, "default"))
        return true;
    const Rule *rule = rule_named(name);
    if (!rule)
        return FAIL(r, "unknown rule '%s'%s", name, suggest_rule(r->arena, name));
    *call = rule_with_defaults(rule);
    return !take(r, '(') || read_arguments(r, call);
}

bool rules_parse(Arena *arena, const char *text, Span span, RuleList *list, Diags *diags)
{
    Reader reader = {arena, text, span, diags};
    do {
        RuleCall call;
        if (!read_call(&reader, &call))
            return false;
        PUSH(arena, *list, call);
    } while (take(&reader, ','));
    return !peek(&reader) || expected(&reader, "','");
}
