/* Which kernels there are to tune, and how much each counts. */
#include "cli/tune/tune.h"

#include "cli/bench/bench.h"
#include "ir/analysis/operations.h"
#include "passes/tune/hash.h"

#include <math.h>
#include <stdlib.h>

static void keep_tunable(void *by_item, const Scheduled *function, Arena *keeper)
{
    (void)keeper;
    ((const Tunable **)by_item)[function->item] = function->tunable;
}

static bool survey(Session *session, const Tunable **by_item, Kernels *kernels)
{
    Pipeline pipeline = session->pipeline;
    pipeline.finish = keep_tunable;
    pipeline.context = (void *)by_item;
    return kernels_schedule(session->cli, &pipeline, kernels);
}

/* The default rules are meant unless the user's steps or rules give something to tune. */
static bool schedule_untuned(Session *session, const Tunable **by_item, Kernels *kernels)
{
    Cli *cli = session->cli;
    const int diags = cli->diags.list.count;
    if (GIVEN(cli, RULES) || GIVEN(cli, RECIPE) || GIVEN(cli, EVAL)) {
        if (!survey(session, by_item, kernels))
            return false;
        bool has_any = GIVEN(cli, RULES);
        EACH (i, *kernels)
            has_any |= by_item[kernels->items[i]->item] != NULL;
        if (has_any)
            return true;
        TRUNCATE(cli->diags.list, diags);
        cli->remarks.length = 0;
    }
    PUSH(cli->arena, session->pipeline.rules, (RuleCall){0});
    return survey(session, by_item, kernels);
}

static bool add_function(Session *session, Map *by_key, Kernel *kernel, const Tunable *tunable,
                         int weight)
{
    Cli *cli = session->cli;
    const Module *module = session->pipeline.module;
    Bindings bindings;
    if (!bindings_read(cli, kernel->scheduled, &bindings) ||
        !bindings_finish(cli, kernel, &bindings))
        return false;
    const char *conditions =
        database_conditions(cli, pipeline_has_fast_math(&session->pipeline), &bindings.vars);
    const char *key = record_head(cli->arena, tunable, "", kernel->target, conditions);
    Task *task = map_get_text(by_key, key);
    if (!task) {
        const Subst sizes = bindings_sizes(kernel, &bindings);
        const double operations = count_operations(kernel->arena, kernel->original, &sizes);
        task = NEW(cli->arena, Task);
        *task =
            (Task){kernel, tunable, conditions, .operations = isnan(operations) ? 0 : operations};
        map_put_text(cli->arena, by_key, key, task);
        PUSH(cli->arena, session->tasks, task);
    }
    task->weight += weight;
    PUSH(cli->arena, session->functions,
         (TunedFunction){module->items.items[kernel->item].label, kernel->item, weight, task});
    return true;
}

static int compare_work(const void *first, const void *second)
{
    const Task *a = *(Task *const *)first, *b = *(Task *const *)second;
    const double more = a->operations * a->weight - b->operations * b->weight;
    return more > 0 ? -1 : more < 0 ? 1 : a->kernel->item - b->kernel->item;
}

bool tasks_find(Session *session)
{
    Cli *cli = session->cli;
    const Tunable **by_item =
        NEW_ARRAY(cli->arena, const Tunable *, session->pipeline.module->items.count + 1);
    Kernels kernels;
    session->pipeline.describes = true;
    if (!schedule_untuned(session, by_item, &kernels) || !bindings_check(cli, kernels))
        return false;
    const int *weights = kernel_weights(cli->arena, session->pipeline.module);
    Map by_key = {0};
    EACH (i, kernels) {
        Kernel *kernel = kernels.items[i];
        if (kernel->is_chosen && by_item[kernel->item] &&
            !add_function(session, &by_key, kernel, by_item[kernel->item],
                          (int)int_max(1, weights[kernel->item])))
            return false;
    }
    if (!session->tasks.count)
        return !cli_error(cli, "no-function",
                          "there is nothing to tune: no step draws a sample, and no rule takes a "
                          "function; --report says why");
    /* If the time does not even do for the untuned kernels, the largest come first. */
    qsort((void *)session->tasks.items, (size_t)session->tasks.count, sizeof(Task *), compare_work);
    return true;
}
