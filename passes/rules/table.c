/* Expands rules.def into its table, and describes its rows for `list` and `help`. */
#include "passes/rules/table.h"

#include <inttypes.h>

#define NO_PARAMS                                                                                  \
    {                                                                                              \
        0                                                                                          \
    }
static const Rule rows[] = {
#define RULE(id, name, needs, in_default, flags, summary, details, ...)                            \
    {name, rule_##id, needs, in_default, flags, summary, details, {__VA_ARGS__}},
#include "passes/rules/rules.def"
#undef RULE
};

static const struct {
    const char *key, *name;
} audiences[] = {
    [FOR_NONE] = {"", "no target"},
    [FOR_GPU] = {"gpu", "a GPU target"},
    [FOR_ADRENO] = {"adreno", "a target with the key adreno"},
    [FOR_CPU] = {"cpu", "a CPU target"},
    [FOR_LLVM] = {"", "an llvm target"},
};

Rules all_rules(void)
{
    return (Rules){rows, COUNT_OF(rows), 0};
}

const Rule *rule_named(const char *name)
{
    for (int i = 0; i < COUNT_OF(rows); i++)
        if (same_text(rows[i].name, name))
            return &rows[i];
    return NULL;
}

int rule_param_count(const Rule *rule)
{
    int count = 0;
    while (count < MAX_RULE_PARAMS && rule->params[count].name)
        count++;
    return count;
}

RuleCall rule_with_defaults(const Rule *rule)
{
    RuleCall call = {.rule = rule};
    for (int i = 0; i < MAX_RULE_PARAMS; i++)
        call.args[i] = rule->params[i].fallback;
    return call;
}

bool audience_includes(Audience audience, const Target *target)
{
    if (audience == FOR_LLVM)
        return target->kind == TARGET_LLVM;
    return target_has_key(target, audiences[audience].key);
}

const char *audience_name(Audience audience)
{
    return audiences[audience].name;
}

Strings rule_names(Arena *arena)
{
    Strings names = {0};
    PUSH(arena, names, "default");
    for (int i = 0; i < COUNT_OF(rows); i++)
        PUSH(arena, names, rows[i].name);
    return names;
}

void rules_list(Text *out)
{
    for (int i = 0; i < COUNT_OF(rows); i++)
        text_printf(out, "%-28s %s\n", rows[i].name, rows[i].summary);
}

static void describe_default(Text *out)
{
    text_add(out, "default: These rules, in order, as far as they suit the target.\n\n");
    for (int i = 0; i < COUNT_OF(rows); i++)
        if (rows[i].in_default != FOR_NONE)
            text_printf(out, "  %-24s on %s\n", rows[i].name, audience_name(rows[i].in_default));
}

bool rule_help(Text *out, const char *name)
{
    if (same_text(name, "default")) {
        describe_default(out);
        return true;
    }
    const Rule *rule = rule_named(name);
    if (!rule)
        return false;
    text_printf(out, "%s: %s\n\n%s\n\n", name, rule->summary, rule->details);
    for (int i = 0; i < rule_param_count(rule); i++) {
        const RuleParam *param = &rule->params[i];
        if (param->is_flag)
            text_printf(out, "  %s=%s", param->name, param->fallback ? "True" : "False");
        else
            text_printf(out, "  %s=%" PRId64, param->name, param->fallback);
        text_printf(out, "  %s\n\n", param->summary);
    }
    text_printf(out, "It needs %s, and is %s `default`.%s\n", audience_name(rule->needs),
                rule->in_default == FOR_NONE ? "not part of" : "part of",
                rule->flags & RULE_TUNABLE ? " It offers a space to `tirsched space`." : "");
    return true;
}
