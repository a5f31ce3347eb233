/* A candidate is a run of the whole pipeline on one function, so it is validated as any result is.
 */
#include "cli/tune/tune.h"

#include "passes/tune/hash.h"

#include <math.h>

const Diag *candidate_error(const Candidate *c)
{
    EACH (i, c->cli.diags.list)
        if (c->cli.diags.list.items[i].kind > DIAG_WARNING)
            return &c->cli.diags.list.items[i];
    return NULL;
}

static bool has_code(const Diags *diags, const char *code)
{
    EACH (i, diags->list)
        if (same_text(diags->list.items[i].code, code))
            return true;
    return false;
}

/* It may rest on no assumption, and break no limit, that the untuned one does not. */
static bool has_new_warning(const Candidate *c, const Candidate *untuned)
{
    EACH (i, c->cli.diags.list) {
        const char *code = c->cli.diags.list.items[i].code;
        if (!same_text(code, "optional-skipped") && !has_code(&untuned->cli.diags, code))
            return true;
    }
    return false;
}

static void lower(Candidate *c, const Module *module, const Scheduled *f)
{
    const Kernel kernel = {f->item, f->arena, f->before, f->after, f->target, .is_chosen = true};
    if (!kernels_of_function(&c->cli, module, kernel, &c->kernels))
        return;
    c->tunable = f->tunable;
    kernels_lower(&c->cli, c->kernels);
    const Func *lowered = c->kernels.items[0]->emitted.lowered;
    c->code = func_hash(lowered ? lowered : f->after);
}

Candidate *candidate_new(Session *session, const Task *task, const Guide *guide,
                         const Record *record)
{
    Arena *arena = arena_new();
    Candidate *c = NEW(arena, Candidate);
    *c = (Candidate){
        {arena, session->cli->options, .diags = {.arena = arena}, .remarks = {.arena = arena}},
        .first_call = INFINITY,
        .best_call = INFINITY,
        .batch = 1};
    Pipeline pipeline = session->pipeline;
    pipeline.only = &pipeline.module->items.items[task->kernel->item];
    pipeline.guide = guide;
    pipeline.lookup = (Lookup){.only = record};
    pipeline.keep_functions = true;
    pipeline.report = pipeline.require_scheduled = false;
    Arena *jobs = arena_new(); /* as large as the module, so not kept */
    const PipelineResult result = pipeline_run(jobs, &pipeline, &c->cli.diags);
    PUSH_ALL(arena, c->cli.arenas, result.arenas);
    if (!candidate_error(c) && result.functions.count && result.functions.items[0].tunable &&
        !(guide && has_new_warning(c, task->untuned)))
        lower(c, pipeline.module, result.functions.items);
    arena_free(jobs);
    return c;
}

void candidate_print(Session *session, const Task *task, Candidate *c)
{
    if (!kernels_report(&c->cli, c->kernels))
        return;
    kernels_print(&c->cli, c->kernels);
    if (kernels_report(&c->cli, c->kernels))
        c->worker = worker_new_for(&c->cli, &session->shop, c->kernels, task->kernel->emitted.name);
}

void candidate_free(Candidate *c)
{
    if (!c)
        return;
    if (c->worker)
        worker_remove(c->worker);
    EACH (i, c->cli.arenas)
        arena_free(c->cli.arenas.items[i]);
    arena_free(c->cli.arena);
}
