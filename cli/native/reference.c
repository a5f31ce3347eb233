/* A long sum in plain loops rounds far more than a regrouped one, so a difference may well be the
 * reference's own error. Its twin in float64 tells. */
#include "cli/native/reference.h"

#include "ir/query.h"
#include "passes/lower/float64.h"

#include <math.h>
#include <stdlib.h>

/* That of --rtol, or one that fits the narrowest float of the function. */
static ArrayTolerance tolerance_of(const Cli *cli, const Func *func)
{
    const Exprs nodes = find_exprs(cli->arena, func->body, (NodeQuery){.kinds = ANY_KIND});
    ArrayTolerance tolerance = {0};
    EACH (i, nodes) {
        const Expr *e = nodes.items[i];
        if (dtype_is_float(e->dtype))
            tolerance.relative = fmax(tolerance.relative, e->dtype.bits == 64           ? 1e-9
                                                          : e->dtype.bits == 32         ? 2e-4
                                                          : e->dtype.code == TYPE_FLOAT ? 0.05
                                                                                        : 0.26);
        tolerance.rounds_floats |= e->kind == EXPR_CAST && dtype_is_integer(e->dtype) &&
                                   dtype_is_float(e->a->dtype) && expr_reads_memory(e);
    }
    const char *given = option_text(&cli->options, OPT_RTOL);
    tolerance.relative = given ? strtod(given, NULL) : tolerance.relative;
    return tolerance;
}

/* Its failures are not the run's: without it, a difference stands. */
static Worker *build_twin(const Worker *worker)
{
    Arena *arena = worker->cli->arena;
    const Kernel *kernel = worker->kernel;
    const Func *func = func_in_float64(kernel->arena, kernel->scheduled);
    if (!func)
        return NULL;
    Cli *own = NEW(arena, Cli);
    *own =
        (Cli){arena, worker->cli->options, .diags = {.arena = arena}, .remarks = {.arena = arena}};
    Kernel *wide = NEW(arena, Kernel);
    *wide = (Kernel){kernel->item,
                     kernel->arena,
                     func,
                     func,
                     kernel->target,
                     .is_chosen = true,
                     .emitted = {.name = kernel->emitted.name}};
    const Kernels kernels = {&wide, 1, 0};
    if (!kernels_translate(own, kernels))
        return NULL;
    Worker *twin = worker_new_for(own, worker->shop, kernels, worker->label);
    workers_build_each(worker->shop, (Workers){&twin, 1, 0}, worker->shop->timeout);
    return twin->is_built ? twin : NULL;
}

static Arrays widened_arguments(const Reference *reference)
{
    const Params params = reference->worker->kernel->scheduled->params;
    Arrays arguments = reference->arguments;
    UNSHARE(reference->arena, arguments);
    EACH (i, arguments) {
        const Array *narrow = &reference->arguments.items[i];
        Array *wide = &arguments.items[i];
        if (!dtype_is_float(narrow->dtype) || (i < params.count && params.items[i].var))
            continue;
        wide->dtype = DT_FLOAT64;
        array_measure(wide);
        wide->data = arena_alloc(reference->arena, wide->size + 1);
        for (int64_t k = 0, count = array_count(wide); k < count; k++)
            array_set(wide, k, array_get(narrow, k));
    }
    return arguments;
}

static void seek_precise(Reference *reference)
{
    Worker *worker = reference->worker;
    reference->has_sought_precise = true;
    worker->twin = worker->twin ? worker->twin : build_twin(worker);
    if (!worker->twin)
        return;
    if (worker_run(worker->twin, reference->arena, widened_arguments(reference),
                   worker->shop->timeout, &reference->precise)
            .ending)
        reference->precise = (Arrays){0};
    worker_stop(worker->twin);
}

const char *reference_difference(Reference *reference, Arena *arena, Arrays outputs)
{
    const Cli *cli = reference->worker->cli;
    const ArrayTolerance tolerance = tolerance_of(cli, reference->worker->kernel->scheduled);
    EACH (i, reference->outputs) {
        const Array *expected = &reference->outputs.items[i];
        const char *difference = array_difference(arena, expected, &outputs.items[i], tolerance);
        if (!difference)
            continue;
        if (!reference->has_sought_precise && dtype_is_float(expected->dtype) && !GIVEN(cli, RTOL))
            seek_precise(reference);
        if (!reference->precise.count ||
            !array_is_as_accurate(expected, &outputs.items[i], &reference->precise.items[i],
                                  tolerance.relative))
            return difference;
    }
    return NULL;
}
