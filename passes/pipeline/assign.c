/* Which functions each section of a plan is for. */
#include "passes/pipeline/job.h"

#include <fnmatch.h>

typedef LIST_OF(Job *) Matched;

static void make_jobs(Arena *arena, Run *run)
{
    const Pipeline *pipeline = run->pipeline;
    const Module *module = pipeline->module;
    EACH (i, module->items) {
        const ModuleItem *item = &module->items.items[i];
        if (item->kind != ITEM_PRIM_FUNC)
            continue;
        const TraceStyle style = run->jobs.count ? (TraceStyle){pipeline->dialect, item->name, true}
                                                 : trace_style(module, item, pipeline->dialect);
        PUSH(arena, run->jobs,
             (Job){.item = item,
                   .style = style,
                   .is_chosen = !pipeline->chosen || pipeline->chosen[i]});
    }
    EACH (i, run->jobs)
        map_put_text(arena, &run->jobs_by_name, run->jobs.items[i].item->name, &run->jobs.items[i]);
}

static Matched matching(Arena *arena, Run *run, const char *glob)
{
    Matched matched = {0};
    EACH (i, run->jobs)
        if (fnmatch(glob, run->jobs.items[i].item->name, 0) == 0)
            PUSH(arena, matched, &run->jobs.items[i]);
    return matched;
}

static Matched named(Arena *arena, Run *run, const char *name)
{
    Matched matched = {0};
    Job *job = map_get_text(&run->jobs_by_name, name);
    if (job)
        PUSH(arena, matched, job);
    return matched;
}

static Matched functions_of(Arena *arena, Run *run, const Section *section)
{
    const char *name = section->function;
    const bool is_limited = run->pipeline->chosen != NULL;
    if (section->is_recipe && (!name || strpbrk(name, "*?[\\")))
        return matching(arena, run, name ? name : "*");
    if (!name && is_limited)
        return matching(arena, run, "*");
    const Matched matched = named(arena, run, name ? name : "main");
    const bool means_any = !section->is_recipe && (!name || same_text(name, "main"));
    return !matched.count && means_any && (is_limited || run->jobs.count == 1)
               ? matching(arena, run, "*")
               : matched;
}

static void report_unmatched(Arena *arena, const Run *run, const Section *section, Diags *diags)
{
    Strings names = {0};
    EACH (i, run->jobs)
        PUSH(arena, names, run->jobs.items[i].item->name);
    const char *name = section->function;
    if (!names.count)
        diag_add(diags, DIAG_REFUSED, "no-function", section->span, "the input has no PrimFunc");
    else if (!section->is_recipe && (!name || same_text(name, "main")))
        diag_add(diags, DIAG_REFUSED, "no-function", section->span,
                 "none of the module's %d PrimFuncs is 'main'; choose with -f or sch.work_on",
                 names.count);
    else
        diag_add(diags, DIAG_REFUSED, "no-function", section->span, "no PrimFunc matches '%s'%s",
                 name, text_suggestion(arena, name, names));
}

bool jobs_assign(Arena *arena, Run *run, Diags *diags)
{
    make_jobs(arena, run);
    const Sections sections = run->pipeline->plan->sections;
    bool is_any_chosen = false;
    EACH (i, sections) {
        const Section *section = &sections.items[i];
        const Matched matched = functions_of(arena, run, section);
        if (!matched.count) {
            report_unmatched(arena, run, section, diags);
            return false;
        }
        EACH (k, matched) {
            is_any_chosen |= matched.items[k]->is_chosen;
            if (matched.items[k]->is_chosen && section->actions.count)
                PUSH(arena, matched.items[k]->sections, section);
        }
    }
    if (sections.count && !is_any_chosen && !run->rules.count && !run->pipeline->plan->hooks.count)
        diag_add(diags, DIAG_WARNING, "nothing-chosen", sections.items[0].span,
                 "-f leaves out every function that the steps are for");
    return true;
}
