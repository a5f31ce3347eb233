/* Each function is lowered and printed in its own arena, on any thread. */
#include "cli/kernels.h"

#include "ir/base/tasks.h"
#include "ir/query.h"
#include "passes/lower/lower.h"
#include "passes/lower/packing.h"
#include "targets/cpu.h"

/* These warnings are about what TVM makes of the text. */
static bool concerns_only_tvm(const Diag *diag)
{
    return diag->kind == DIAG_WARNING &&
           (lists_word(" note-only nested-parallel unbuildable-loop lost-cells vector-temporary"
                       " repeated-in-place falling-index padded-view reused-under-view"
                       " offset-temporary narrow-region assumes-declared-region"
                       " unbuildable-buffer unreduced-threads merged-virtual-threads"
                       " virtual-thread-memory unguarded-result misread-copy missing-barrier ",
                       diag->code) ||
            (same_text(diag->code, "race-allowed") && strstr(diag->message, ANNOTATION_ATOMIC)));
}

bool wants_lowered_text(const Cli *cli)
{
    return GIVEN(cli, LANG) && same_text(option_text(&cli->options, OPT_LANG), "tir");
}

/* The option lists them in the order of the enum. */
static bool language_given(const Cli *cli, Language *language)
{
    *language = (Language)option_number(&cli->options, OPT_LANG, LANG_C);
    return GIVEN(cli, LANG) && !wants_lowered_text(cli);
}

/* Gathers functions with all that they call. */
typedef struct {
    Cli *cli;
    const Module *module;
    const Target *target; /* of those that name none */
    Kernel **by_item;
    Kernels needed;
} Gathering;

static Kernel *unscheduled_kernel(const Gathering *g, int item)
{
    Cli *cli = g->cli;
    Kernel *kernel = NEW(cli->arena, Kernel);
    *kernel = (Kernel){item, .target = g->target};
    kernel->original = kernel->scheduled =
        function_load(cli, g->module, &g->module->items.items[item], &kernel->arena);
    return kernel->original &&
                   target_of_func(kernel->arena, kernel->original, &kernel->target, &cli->diags)
               ? kernel
               : NULL;
}

static bool gather(Gathering *g, int item)
{
    Arena *arena = g->cli->arena;
    const ModuleItem *items = g->module->items.items;
    Kernel *kernel = g->by_item[item] =
        g->by_item[item] ? g->by_item[item] : unscheduled_kernel(g, item);
    if (!kernel || kernel->emitted.name)
        return kernel;
    kernel->emitted.name = items[item].name;
    PUSH(arena, g->needed, kernel);
    const Strings callees = func_callees(arena, kernel->scheduled);
    EACH (i, callees) {
        const ModuleItem *callee =
            module_member(arena, g->module, items[item].class_name, callees.items[i]);
        if (callee && callee->kind == ITEM_PRIM_FUNC && !gather(g, (int)(callee - items)))
            return false;
    }
    return true;
}

static Gathering gathering_new(Cli *cli, const Module *module, const Target *target)
{
    return (Gathering){cli, module, target,
                       .by_item = NEW_ARRAY(cli->arena, Kernel *, module->items.count)};
}

bool kernels_of_function(Cli *cli, const Module *module, Kernel kernel, Kernels *kernels)
{
    Gathering g = gathering_new(cli, module, NULL);
    g.by_item[kernel.item] = arena_copy(cli->arena, &kernel, sizeof kernel);
    const bool is_read = gather(&g, kernel.item);
    *kernels = g.needed;
    return is_read;
}

bool kernels_schedule(Cli *cli, Pipeline *pipeline, Kernels *kernels)
{
    Arena *arena = cli->arena;
    const Module *module = pipeline->module;
    Diags diags = {.arena = arena};
    pipeline->keep_functions = true;
    const PipelineResult result = pipeline_run(arena, pipeline, &diags);
    PUSH_ALL(arena, cli->arenas, result.arenas);
    if (result.report.length)
        text_add_bytes(&cli->remarks, result.report.data, result.report.length);
    EACH (i, diags.list)
        if (!concerns_only_tvm(&diags.list.items[i]))
            diag_adopt(&cli->diags, &diags.list.items[i]);
    if (diags_have_error(&diags))
        return false;
    Gathering g = gathering_new(cli, module,
                                pipeline->target ? pipeline->target : plan_target(pipeline->plan));
    EACH (i, result.functions) {
        const Scheduled *f = &result.functions.items[i];
        const Kernel kernel = {f->item, f->arena, f->before, f->after, .target = f->target};
        g.by_item[f->item] = arena_copy(arena, &kernel, sizeof kernel);
    }
    EACH (i, module->items) {
        if (module->items.items[i].kind != ITEM_PRIM_FUNC ||
            (pipeline->chosen && !pipeline->chosen[i]))
            continue;
        if (!gather(&g, i))
            return false;
        g.by_item[i]->is_chosen = true;
    }
    *kernels = (Kernels){0};
    EACH (i, module->items)
        if (g.by_item[i] && g.by_item[i]->emitted.name)
            PUSH(arena, *kernels, g.by_item[i]);
    return true;
}

typedef struct {
    Kernels kernels;
    Map by_name;
} Batch;

static void run_batch(Cli *cli, Batch *batch, bool (*run)(void *, int, int, Arena *))
{
    enum { BYTES_PER_NODE = 40 };
    Tasks tasks = {batch->kernels.count, .run = run, .context = batch};
    EACH (i, batch->kernels)
        tasks.bytes += (int64_t)batch->kernels.items[i]->scheduled->body->size * BYTES_PER_NODE;
    tasks_run(cli->arena, &tasks, tasks_threads(&tasks, option_number(&cli->options, OPT_JOBS, 0)),
              &cli->arenas);
}

static Emitted lowered(Kernel *kernel, const Func *func)
{
    const Language language = kernel->emitted.language;
    Cpu cpu = cpu_native();
    if (kernel->target && target_has_key(kernel->target, "cpu"))
        cpu_of_target(kernel->target, &cpu);
    return (Emitted){func->name,
                     lower_for_emission(kernel->arena, func,
                                        (LowerOptions){cpu.vector_bits, language}, &kernel->diags),
                     .language = language};
}

static bool lower_one(void *batch, int task, int thread, Arena *keeper)
{
    (void)thread, (void)keeper;
    Kernel *kernel = ((Batch *)batch)->kernels.items[task];
    const SplitKernel split = kernel->packs_apart
                                  ? split_off_packing(kernel->arena, kernel->scheduled)
                                  : (SplitKernel){.kernel = kernel->scheduled};
    bool is_whole = true;
    kernel->diags = (Diags){.arena = kernel->arena};
    kernel->packers.count = 0;
    EACH (i, split.packings) {
        const Packing *packing = &split.packings.items[i];
        const DType dtype = packing->packed->dtype;
        Packer packer = {packing->param, packing->size * dtype.lanes * ((dtype.bits + 7) / 8),
                         .sizer = lowered(kernel, packing->sizer)};
        packer.pack = lowered(kernel, packing->pack);
        is_whole &= packer.sizer.lowered && packer.pack.lowered;
        PUSH(kernel->arena, kernel->packers, packer);
    }
    kernel->emitted.lowered = is_whole ? lowered(kernel, split.kernel).lowered : NULL;
    return true;
}

/* Commands that compare versions of a function need the one without threads to end, so they leave
 * that to the CPU. */
static Language own_language(const Cli *cli, const Kernel *kernel)
{
    const bool needs_gpu = stmt_has_threads(kernel->scheduled->body);
    const bool compares =
        cli->options.command != COMMAND_EMIT && cli->options.command != COMMAND_RUN;
    Language language;
    if (language_given(cli, &language) && (needs_gpu || !compares))
        return language;
    return !needs_gpu                                              ? LANG_C
           : kernel->target && kernel->target->kind == TARGET_CUDA ? LANG_CUDA
                                                                   : LANG_OPENCL;
}

/* A file has one language, as have functions that call each other. */
static void choose_languages(Cli *cli, Kernels kernels)
{
    Language common = LANG_C;
    bool is_one_file = cli->options.command == COMMAND_EMIT;
    EACH (i, kernels) {
        const Language own = kernels.items[i]->emitted.language =
            own_language(cli, kernels.items[i]);
        common = own == LANG_C || common == LANG_CUDA ? common : own;
    }
    for (int i = 0; common != LANG_C && !is_one_file && i < kernels.count; i++)
        is_one_file = func_callees(cli->arena, kernels.items[i]->scheduled).count > 0;
    for (int i = 0; is_one_file && i < kernels.count; i++)
        kernels.items[i]->emitted.language = common;
}

/* A function that another calls keeps its parameters. Our own programs pack only on the CPU. */
static void choose_packing(Cli *cli, Kernels kernels)
{
    Map called = {0};
    EACH (i, kernels) {
        const Strings callees = func_callees(cli->arena, kernels.items[i]->scheduled);
        EACH (k, callees)
            map_put_text(cli->arena, &called, callees.items[k], &called);
    }
    EACH (i, kernels) {
        const Emitted *emitted = &kernels.items[i]->emitted;
        kernels.items[i]->packs_apart =
            !map_get_text(&called, emitted->name) &&
            (emitted->language == LANG_C || cli->options.command == COMMAND_EMIT);
    }
}

void kernels_lower(Cli *cli, Kernels kernels)
{
    choose_languages(cli, kernels);
    if (GIVEN(cli, PREPACK) && !wants_lowered_text(cli))
        choose_packing(cli, kernels);
    run_batch(cli, &(Batch){.kernels = kernels}, lower_one);
}

static void add_emitted(Arena *arena, EmittedList *list, Kernel *kernel)
{
    if (!kernel->emitted.lowered)
        return;
    EACH (i, kernel->packers) {
        PUSH(arena, *list, &kernel->packers.items[i].sizer);
        PUSH(arena, *list, &kernel->packers.items[i].pack);
    }
    PUSH(arena, *list, &kernel->emitted);
}

static bool print_one(void *context, int task, int thread, Arena *keeper)
{
    (void)thread, (void)keeper;
    const Batch *batch = context;
    Kernel *kernel = batch->kernels.items[task];
    EmittedList funcs = {0};
    add_emitted(kernel->arena, &funcs, kernel);
    EACH (i, funcs)
        if (!emit_func(kernel->arena, funcs.items[i], &batch->by_name, &kernel->diags)) {
            kernel->emitted.code = NULL;
            break;
        }
    return true;
}

EmittedList kernels_emitted(Arena *arena, Kernels kernels)
{
    EmittedList list = {0};
    EACH (i, kernels)
        add_emitted(arena, &list, kernels.items[i]);
    return list;
}

void kernels_print(Cli *cli, Kernels kernels)
{
    const char *prefix = option_text(&cli->options, OPT_PREFIX);
    Batch batch = {kernels, emit_name_funcs(cli->arena, kernels_emitted(cli->arena, kernels),
                                            prefix ? prefix : "tir_")};
    run_batch(cli, &batch, print_one);
}

bool kernels_report(Cli *cli, Kernels kernels)
{
    bool has_error = false;
    EACH (i, kernels) {
        Diags *own = &kernels.items[i]->diags;
        has_error |= diags_have_error(own);
        EACH (k, own->list)
            diag_adopt(&cli->diags, &own->list.items[k]);
        own->list.count = 0;
    }
    return !has_error;
}

bool kernels_translate(Cli *cli, Kernels kernels)
{
    kernels_lower(cli, kernels);
    if (!kernels_report(cli, kernels))
        return false;
    kernels_print(cli, kernels);
    return kernels_report(cli, kernels);
}

bool language_is_buildable(Cli *cli)
{
    return !wants_lowered_text(cli) || !cli_error(cli, "usage", "--lang tir is only for emit");
}

Kernels kernel_with_callees(Arena *arena, Kernels all, Kernel *kernel)
{
    Kernels needed = {0};
    Map seen = {0};
    PUSH(arena, needed, kernel);
    map_put(arena, &seen, kernel, kernel);
    EACH (i, needed) {
        const Strings callees = func_callees(arena, needed.items[i]->scheduled);
        for (int k = 0; callees.count && k < all.count; k++)
            if (!map_get(&seen, all.items[k]) &&
                strings_find(callees, all.items[k]->emitted.name) >= 0) {
                map_put(arena, &seen, all.items[k], kernel);
                PUSH(arena, needed, all.items[k]);
            }
    }
    return needed;
}
