/* Software pipelines. A statement of stage s runs its iteration i in round i + s, at its place in
 * the pipeline's order. Temporaries of one iteration get a copy for each that is under way. */
#include "passes/validate/built.h"

#include "ir/analysis/pipeline.h"

/* The positions in the annotations at which the access runs. An inner pipeline takes three: its
 * first stage is not in its epilogue, nor its last in its prologue. */
static Ints slots_of(Arena *arena, const SoftwarePipeline *pipeline, const Access *access)
{
    Ints slots = {0};
    const int part = pipeline_part_holding(arena, pipeline->parts, access->stmt);
    if (part == pipeline->parts.count)
        return slots;
    const int64_t first = pipeline->first_slots.items[part];
    SoftwarePipeline inner;
    if (software_pipeline_of(arena, pipeline->parts.items[part], &inner) != PIPELINE_VALID) {
        PUSH(arena, slots,
             first + pipeline_slot_within(arena, pipeline->parts.items[part], access->stmt,
                                          access->is_write));
        return slots;
    }
    const Ints own = slots_of(arena, &inner, access);
    bool in_prologue = false, in_epilogue = false;
    EACH (i, own) {
        in_prologue |= inner.stages.items[own.items[i]] < inner.last_stage;
        in_epilogue |= inner.stages.items[own.items[i]] > 0;
    }
    for (int64_t slot = first + !in_prologue; slot <= first + 1 + in_epilogue; slot++)
        PUSH(arena, slots, slot);
    return slots;
}

/* The condition that `a`, in slot p, ran before `b`, in slot q, but now runs after it. */
static const Expr *overtaken(Arena *arena, const SoftwarePipeline *pipeline, int64_t p, int64_t q,
                             const Expr *distance)
{
    const Expr *was_first = expr_op_int(arena, p < q ? OP_GE : OP_GT, distance, 0);
    const int64_t lead = pipeline->stages.items[p] - pipeline->stages.items[q];
    return expr_and(
        arena, was_first,
        expr_op_int(arena, pipeline->orders.items[q] < pipeline->orders.items[p] ? OP_LE : OP_LT,
                    distance, lead));
}

static void check_pair(Dataflow *f, const Usage *usage, const Access *a, const Access *b, int depth,
                       Findings *findings)
{
    Arena *arena = f->arena;
    const Stmt *loop = a->loops.items[depth];
    SoftwarePipeline pipeline;
    const PipelineStatus status = software_pipeline_of(arena, loop, &pipeline);
    if (status == PIPELINE_MISFIT)
        findings_add(arena, findings,
                     finding_new(arena, FINDING_UNFINISHED, "pipeline-misfit", a, NULL,
                                 "the pipeline of %s does not give each of its statements a stage "
                                 "and a place in the order",
                                 stmt_label(arena, loop)));
    if (status != PIPELINE_VALID)
        return;
    Dependence *m = dependence_new(arena, a, b, depth + (usage->depth > depth));
    const Expr *var = loop->loop.var, *distance = expr_sub(arena, dependence_in_b(m, var), var),
               *any = expr_bool(arena, false);
    distance = dependence_agrees(m, var) ? expr_int(arena, var->dtype, 0) : distance;
    const Ints from = slots_of(arena, &pipeline, a), to = slots_of(arena, &pipeline, b);
    EACH (p, from)
        EACH (q, to)
            if (from.items[p] != to.items[q])
                any = expr_or(arena, any,
                              overtaken(arena, &pipeline, from.items[p], to.items[q], distance));
    const Solution solution = dependence_solve(m, any);
    if (solution.answer != ANSWER_NEVER)
        findings_add(
            arena, findings,
            finding_of_dependence(
                arena, m, solution, "pipeline-order",
                arena_printf(arena, "the pipeline of %s would make two accesses change places",
                             stmt_label(arena, loop))));
}

void find_pipeline_faults(Dataflow *f, const Usage *usage, Findings *findings)
{
    for (int i = 0; i < usage->all.count && usage->writes.count; i++) {
        const Access *a = usage->all.items[i];
        EACH (d, a->loops)
            for (int j = 0; is_software_pipeline(a->loops.items[d]) && j < usage->all.count; j++) {
                const Access *b = usage->all.items[j];
                if ((a->is_write || b->is_write) && access_shared_loops(a, b) > d)
                    check_pair(f, usage, a, b, d, findings);
            }
    }
}
