/* The order of hooks, and the warnings about them.
 *
 * What a hook does to one function cannot depend on another, so the order shows only in the trace
 * and the messages, and is worked out after the jobs have run. */
#include "passes/pipeline/job.h"

#include <stdlib.h>

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const Job *const *)a)->item->name, (*(const Job *const *)b)->item->name);
}

typedef struct {
    const Job *job;
    int next_callee;
} Frame;

/* Every function once: by name, but callees before their callers. */
static JobOrder walk_calls(Arena *arena, const Run *run)
{
    JobOrder by_name = {0}, visited = {0};
    EACH (i, run->jobs)
        PUSH(arena, by_name, &run->jobs.items[i]);
    if (by_name.count)
        qsort((void *)by_name.items, (size_t)by_name.count, sizeof *by_name.items, compare_names);

    bool *is_seen = NEW_ARRAY(arena, bool, run->jobs.count);
    Frame *stack = NEW_ARRAY(arena, Frame, run->jobs.count);
    EACH (i, by_name) {
        int depth = 0;
        for (const Job *next = by_name.items[i]; next || depth;) {
            if (next && !is_seen[next - run->jobs.items]) {
                is_seen[next - run->jobs.items] = true;
                stack[depth++] = (Frame){next, 0};
            }
            next = NULL;
            Frame *top = depth ? &stack[depth - 1] : NULL;
            if (top && top->next_callee < top->job->callees.count)
                next =
                    map_get_text(&run->jobs_by_name, top->job->callees.items[top->next_callee++]);
            else if (top)
                PUSH(arena, visited, stack[--depth].job);
        }
    }
    return visited;
}

JobOrder hooks_order(Arena *arena, const Run *run)
{
    const Plan *plan = run->pipeline->plan;
    const JobOrder visited = plan->hooks.count ? walk_calls(arena, run) : (JobOrder){0};
    JobOrder *claimed = NEW_ARRAY(arena, JobOrder, plan->hooks.count), order = {0};
    LIST_OF(const JobOrder *) groups = {0};
    EACH (i, visited) {
        const Job *job = visited.items[i];
        if (!job->hook)
            continue;
        JobOrder *group = &claimed[job->hook - plan->hooks.items];
        if (!group->count)
            PUSH(arena, groups, group);
        PUSH(arena, *group, job);
    }
    EACH (i, groups)
        PUSH_ALL(arena, order, *groups.items[i]);
    return order;
}

void hooks_warn(Arena *arena, const Run *run, Diags *diags)
{
    const Plan *plan = run->pipeline->plan;
    Strings kinds = {0};
    EACH (i, plan->hooks)
        PUSH(arena, kinds, plan->hooks.items[i].kind);
    Map tags = {0};
    EACH (i, run->jobs) {
        const Job *job = &run->jobs.items[i];
        if (!job->tag || map_get_text(&tags, job->tag))
            continue;
        map_put_text(arena, &tags, job->tag, job);
        if (!map_get_text(&run->hooks, job->tag))
            diag_add(diags, DIAG_WARNING, "no-hook", job->span,
                     "no hook has the kind '%s', so its functions count as untagged%s", job->tag,
                     text_suggestion(arena, job->tag, kinds))
                ->function = job->item->name;
    }
    EACH (i, plan->hooks)
        if (!map_get_text(&tags, plan->hooks.items[i].kind))
            diag_add(diags, DIAG_WARNING, "unused-hook", plan->hooks.items[i].span,
                     "no function is tagged for the hook '%s'", plan->hooks.items[i].kind);
}
