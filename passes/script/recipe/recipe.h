/* What a plan holds, and the readers of recipes that fill it. */
#ifndef PASSES_SCRIPT_RECIPE_RECIPE_H
#define PASSES_SCRIPT_RECIPE_RECIPE_H

#include "passes/rules/rule.h"
#include "passes/script/document.h"
#include "passes/script/recipe/plan.h"
#include "passes/script/runner.h"

typedef struct {
    const char *kind;
    Span span;
    const Target *target; /* or NULL */
    Section steps;
    RuleList rules;
} Hook;

struct Plan {
    const Target *target; /* or NULL */
    bool has_hooks;       /* the key was given, even if it is empty */
    LIST_OF(Hook) hooks;
    Sections sections;
    RuleList rules;
    Span rules_span;
    bool fast_math;
    Span fast_math_span;
    Strings parameters;
    PyOptions python;
};

/* A value of `params`, `with` or -D. */
typedef struct {
    const Doc *value;
    bool is_used, is_being_expanded;
} Parameter;

typedef struct {
    Map parameters;
    Strings names;
} ParamScope;

typedef struct {
    Arena *arena;
    Diags *diags;
    const PlanInput *input;
    Plan *plan;
    ParamScope overrides; /* -D */
    bool has_read_json;

    Map hook_kinds;
    Map sampled;                /* the `as` names that hold sampled integers */
    int nodes_read, steps_read; /* with each `use` and `$param` expanded */

    /* Of one recipe with its includes. */
    ParamScope params;
    Map defines;
    Strings define_names;
    Docs uses;               /* the names of those being expanded, outermost first */
    const ParamScope *scope; /* of the innermost, which hides -D and `params`; or NULL */
    int params_open;
    jmp_buf on_error;
} RecipeReader;

/* plan.c */
ScriptForm script_form(const Source *source);
bool plan_add_trace(RecipeReader *r, const Source *source); /* false after adding a diagnostic */

/* recipe.c. False after adding a diagnostic. */
bool recipe_read(RecipeReader *r, const Source *source);

/* The rest reports a fault by jumping to `on_error`. */

/* fields.c */
_Noreturn void recipe_fail(RecipeReader *r, const char *code, Span span, const char *format, ...)
    PRINTF_LIKE(4, 5);
_Noreturn void recipe_abandon(RecipeReader *r); /* a diagnostic has been added already */
_Noreturn void fail_type(RecipeReader *r, const Doc *doc, const char *what, const char *wanted);
_Noreturn void fail_key(RecipeReader *r, const Doc *map, int entry, const char *what, Strings keys);
/* Each of these takes `doc` as written, and replaces its parameters. A value that is null, or
 * absent, is an empty map or list. */
const Doc *params_expand(RecipeReader *r, const Doc *doc); /* its items stay as they are */
const Doc *expect_map(RecipeReader *r, const Doc *doc, const char *what);
const Doc *expect_keys(RecipeReader *r, const Doc *doc, const char *what, Strings keys);
Docs expect_list(RecipeReader *r, const Doc *doc, const char *what);
Docs one_or_many(RecipeReader *r, const Doc *doc);
const char *expect_text(RecipeReader *r, const Doc *doc, const char *what);
bool expect_bool(RecipeReader *r, const Doc *doc, const char *what);
int64_t expect_integer(RecipeReader *r, const Doc *doc, const char *what);
const Doc *params_expand_deeply(RecipeReader *r, const Doc *doc);
bool doc_as_bool(const Doc *doc, bool *value); /* yes, no, on and off too */
void param_set(Arena *arena, ParamScope *scope, const char *name, const Doc *value);
#define KEYS(...) LIST_LITERAL(Strings, const char *, __VA_ARGS__)

/* steps.c */
Actions read_steps(RecipeReader *r, const Doc *list);

/* arguments.c */
StepSyntax read_arguments(RecipeReader *r, const Instr *instr, const Doc *key, const Doc *value);

/* when.c */
const struct Condition *read_condition(RecipeReader *r, const Doc *doc);
bool condition_holds(Schedule *s, const struct Condition *condition);

#endif
