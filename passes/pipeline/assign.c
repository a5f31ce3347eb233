/* Which functions each section of a plan is for. */
#include "passes/pipeline/job.h"

typedef LIST_OF(Job *) Matched;

static void make_jobs(Arena *arena, Run *run)
{
    const Pipeline *pipeline = run->pipeline;
    const Module *module = pipeline->module;
    EACH (i, module->items) {
        const ModuleItem *item = &module->items.items[i];
        if (item->kind != ITEM_PRIM_FUNC)
            continue;
        const TraceStyle style = run->jobs.count
                                     ? (TraceStyle){pipeline->dialect, item->label, true}
                                     : trace_style(module, item, pipeline->dialect);
        PUSH(arena, run->jobs,
             (Job){.item = item,
                   .style = style,
                   .is_chosen = pipeline->only ? item == pipeline->only
                                               : !pipeline->chosen || pipeline->chosen[i]});
    }
    /* As in Python, a later definition at the margin replaces an earlier one. */
    EACH (i, run->jobs) {
        Job *job = &run->jobs.items[i];
        const Job *earlier = map_get_text(&run->jobs_by_name, job->item->name);
        if (!earlier || (job->is_chosen > earlier->is_chosen) ||
            (job->is_chosen == earlier->is_chosen &&
             job->item->is_nested <= earlier->item->is_nested))
            map_put_text(arena, &run->jobs_by_name, job->item->name, job);
    }
}

Job *job_named(const Run *run, const char *name)
{
    Job *job = map_get_text(&run->jobs_by_name, name);
    for (int i = 0; !job && strpbrk(name, ".#") && i < run->jobs.count; i++)
        job = item_matches(run->jobs.items[i].item, name) ? &run->jobs.items[i] : NULL;
    return job;
}

static Matched functions_of(Arena *arena, Run *run, const Section *section)
{
    Matched matched = {0};
    const char *glob = section->function ? section->function : "*";
    const bool is_glob = strpbrk(glob, "*?[\\");
    Job *named = is_glob ? NULL : job_named(run, glob);
    if (named)
        PUSH(arena, matched, named);
    for (int i = 0; is_glob && i < run->jobs.count; i++)
        if (item_matches(run->jobs.items[i].item, glob))
            PUSH(arena, matched, &run->jobs.items[i]);
    return matched;
}

Diag unmatched_function(Arena *arena, const Run *run, const char *name, Span span)
{
    Strings names = {0};
    EACH (i, run->jobs)
        PUSH(arena, names, run->jobs.items[i].item->label);
    return (Diag){
        DIAG_REFUSED, "no-function", span,
        .message =
            !names.count ? "the input has no PrimFunc"
            : name
                ? arena_printf(arena, "no PrimFunc matches '%s'%s", name,
                               text_suggestion(arena, name, names))
                : arena_printf(
                      arena,
                      "none of the module's %d PrimFuncs is 'main'; choose with -f or sch.work_on",
                      names.count)};
}

bool jobs_assign(Arena *arena, Run *run, Diags *diags)
{
    make_jobs(arena, run);
    const Sections sections = run->pipeline->plan->sections;
    EACH (i, sections) {
        const Section *section = &sections.items[i];
        if (section->python)
            continue;
        const Matched matched = functions_of(arena, run, section);
        if (!matched.count) {
            const Diag diag = unmatched_function(arena, run, section->function, section->span);
            diag_adopt(diags, &diag);
            return false;
        }
        EACH (k, matched) {
            run->is_any_chosen |= matched.items[k]->is_chosen;
            if (matched.items[k]->is_chosen && section->actions.count)
                PUSH(arena, matched.items[k]->sections, section);
        }
    }
    return true;
}
