/* Reading each script of a run by its form. */
#include "passes/script/recipe/recipe.h"
#include "passes/script/trace/read.h"

/* For a pipe, which has no name to go by. A trace in JSON opens two lists, or a list and a number;
 * one in Python has a call or `def` before any colon. */
static ScriptForm form_of_text(const char *text)
{
    const char *const blanks = " \t\n";
    for (text += strspn(text, blanks); *text == '#'; text += strspn(text, blanks))
        text += strcspn(text, "\n");
    if (*text == '[') {
        const char next = text[1 + strspn(text + 1, blanks)];
        return next == '[' || (next >= '0' && next <= '9') ? FORM_JSON : FORM_YAML;
    }
    const bool is_python = starts_with(text, "from ") || starts_with(text, "import ") ||
                           starts_with(text, "for ") || strchr("(=", text[strcspn(text, "(=:\n{")]);
    return *text && is_python ? FORM_PYTHON : FORM_YAML;
}

ScriptForm script_form(const Source *source)
{
    if (has_extension(source->name, ".yaml") || has_extension(source->name, ".yml"))
        return FORM_YAML;
    if (has_extension(source->name, ".json") || has_extension(source->name, ".jsonl"))
        return source->text[strspn(source->text, " \t\n")] == '{' ? FORM_YAML : FORM_JSON;
    return has_extension(source->name, ".py") || source->cells ? FORM_PYTHON
                                                               : form_of_text(source->text);
}

static bool add_python(RecipeReader *r, const Source *source, const Node *suite, bool is_code)
{
    if (suite)
        PUSH(r->arena, r->plan->sections,
             (Section){.span = {source, 0, 0}, .python = suite, .is_code = is_code});
    return suite != NULL;
}

bool plan_add_trace(RecipeReader *r, const Source *source)
{
    const bool is_python = script_form(source) == FORM_PYTHON;
    r->has_read_json |= !is_python;
    return add_python(r, source,
                      is_python ? parse_statements(r->arena, source_span(source), r->diags)
                                : trace_read_json(r->arena, source, r->input->record, r->diags),
                      false);
}

/* A value is YAML, so that a number is a number and `[null, 4]` a list; or else plain text. */
static bool read_override(RecipeReader *r, const char *define)
{
    const char *equals = strchr(define, '=');

    const Source *source = arena_copy(
        r->arena, &(Source){"<define>", define, .length = strlen(define)}, sizeof *source);
    const uint32_t start = (uint32_t)(equals + 1 - define);
    const Span span = {source, start, (uint32_t)source->length - start};
    const Doc plain = {
        .is_plain = true, .is_expanded = true, .size = 1, .span = span, .text = equals + 1};
    const Doc *value = equals[1] && strchr("[{\"'", equals[1])
                           ? document_read(r->arena, span, r->diags)
                           : arena_copy(r->arena, &plain, sizeof plain);
    if (value)
        param_set(r->arena, &r->overrides, arena_strndup(r->arena, define, start - 1), value);
    return value != NULL;
}

static void note_options(RecipeReader *r)
{
    EACH (i, r->overrides.names) {
        const char *name = r->overrides.names.items[i];
        if (((const Parameter *)map_get_text(&r->overrides.parameters, name))->is_used)
            map_put_text(r->arena, r->input->python.used, name, name);
    }
    r->plan->parameters = r->params.names;
    r->plan->python = r->input->python;
    if (r->input->record && !r->has_read_json)
        diag_add(r->diags, DIAG_BAD_INPUT, "usage", (Span){0},
                 "--record needs a file of tuning records");
}

const Plan *plan_read(Arena *arena, const PlanInput *input, Diags *diags)
{
    RecipeReader r = {.arena = arena, .diags = diags, .input = input, .plan = NEW(arena, Plan)};

    EACH (i, input->python.defines)
        if (!read_override(&r, input->python.defines.items[i]))
            return NULL;
    EACH (i, input->scripts) {
        const Source *source = input->scripts.items[i].source;
        if (!(input->scripts.items[i].is_code
                  ? add_python(&r, source, parse_statements(arena, source_span(source), diags),
                               true)
              : script_form(source) == FORM_YAML ? recipe_read(&r, source)
                                                 : plan_add_trace(&r, source)))
            return NULL;
    }
    note_options(&r);
    return diags_have_error(diags) ? NULL : r.plan;
}

const Target *plan_target(const Plan *plan)
{
    return plan->target;
}

Strings plan_parameters(const Plan *plan)
{
    return plan->parameters;
}
