/* Which kernels there are to tune, and how much each counts. */
#include "cli/tune/tune.h"

#include "cli/bench/bench.h"
#include "ir/analysis/operations.h"
#include "passes/tune/hash.h"
#include "targets/cpu.h"

#include <math.h>
#include <stdlib.h>
#include <sys/utsname.h>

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
    const char *conditions = database_conditions(cli, pipeline_has_fast_math(&session->pipeline),
                                                 kernel->original, &bindings.vars);
    if (steps_have_winograd(tunable->steps))
        conditions = text_concat(cli->arena, conditions,
                                 *conditions ? " " WINOGRAD_CONDITION : WINOGRAD_CONDITION);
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

static bool is_beyond_this_cpu(const Target *target)
{
    const char *triple = target_string(target, "mtriple");
    const Cpu own = cpu_native();
    struct utsname system;
    Cpu named;
    cpu_of_target(target, &named);
    return named.vector_bits > own.vector_bits || named.registers > own.registers ||
           (*triple && uname(&system) == 0 && !starts_with(triple, system.machine));
}

/* Portable C runs anywhere, so nothing else would tell that the times are another CPU's. */
static void warn_of_other_machine(Session *session)
{
    Cli *cli = session->cli;
    for (int i = 0; i < session->tasks.count && !GIVEN(cli, RUNNER); i++) {
        const Target *target = session->tasks.items[i]->kernel->target;
        if (target && target_has_key(target, "cpu") && is_beyond_this_cpu(target)) {
            diag_add(&cli->diags, DIAG_WARNING, "other-machine", (Span){0},
                     "the target has another architecture or wider vectors than this machine, "
                     "whose times say little of it; time the candidates there with --runner");
            return;
        }
    }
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
    warn_of_other_machine(session);
    /* If the time does not even do for the untuned kernels, the largest come first. */
    qsort((void *)session->tasks.items, (size_t)session->tasks.count, sizeof(Task *), compare_work);
    return true;
}
