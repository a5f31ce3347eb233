/* Temporaries in built code: each lives in one iteration of the loop around its uses (lifetime.h),
 * and has room only for the regions that its blocks declare there. */
#include "passes/validate/built.h"

#include "ir/analysis/lifetime.h"
#include "ir/analysis/pipeline.h"
#include "ir/analysis/uncovered.h"

/* The loops whose next iteration finds the buffer empty are among the first so many. */
static int renewing_depth(const Usage *usage)
{
    int depth = usage->depth;
    while (depth > 0 &&
           iterations_share(usage->all.items[0]->loops.items[depth - 1], usage->buffer))
        depth--;
    return depth;
}

/* Across iterations that run at once, the TensorIR itself is wrong. */
static void check_read(Dataflow *f, const Access *read, int depth, Findings *findings)
{
    Arena *arena = f->arena;
    Accesses writes = {0};
    const AccessRefs near = writes_near(f->program, read);
    EACH (i, near)
        PUSH(arena, writes, *near.items[i]);
    const Answer uncovered = read_uncovered(arena, read, writes, depth).answer;
    for (int i = 0; i < writes.count && uncovered != ANSWER_NEVER; i++) {
        Dependence *m = dependence_new(arena, near.items[i], read, read->lifetime);
        Exprs renewing = {0};
        int concurrent = -1;
        for (int d = read->lifetime; d < depth; d++)
            if (!iterations_share(read->loops.items[d], read->buffer)) {
                PUSH(arena, renewing, read->domain.items[d].var);
                concurrent = is_concurrent_at(read, d) ? d : concurrent;
            }
        const Expr *is_earlier = dependence_runs_first(m, 0, depth);
        if (dependence_is_impossible(m,
                                     expr_and(arena, dependence_differs(m, renewing), is_earlier)))
            continue;
        Finding finding =
            finding_new(arena, FINDING_DOUBT, "lost-cells", read, NULL,
                        "%s may need what an earlier iteration of %s stored, but built "
                        "code keeps %s only for one iteration",
                        access_text(arena, read), stmt_label(arena, read->loops.items[depth - 1]),
                        read->buffer->name);
        if (concurrent >= 0 && uncovered == ANSWER_EXAMPLE &&
            read_uncovered(arena, read, writes, concurrent + 1).answer == ANSWER_EXAMPLE &&
            read_uncovered(arena, read, writes, concurrent).answer != ANSWER_EXAMPLE)
            finding = finding_of_dependence(
                arena, m,
                dependence_solve(
                    m, expr_and(arena, is_earlier,
                                dependence_differs(m, EXPRS(read->domain.items[concurrent].var)))),
                "race",
                arena_printf(arena, "the iterations of %s cannot run at once",
                             stmt_label(arena, read->loops.items[concurrent])));
        finding.loop = concurrent >= 0 ? read->loops.items[concurrent]->id : 0;
        findings_add(arena, findings, finding);
        return;
    }
}

void find_lost_cells(Dataflow *f, const Usage *usage, Findings *findings)
{
    const int depth = renewing_depth(usage);
    const bool is_stateful = map_get(f->stateful, usage->buffer);
    EACH (i, usage->all) {
        const Access *read = usage->all.items[i];
        if (read->is_write || read->is_opaque || depth <= read->lifetime)
            continue;
        const Resolution *seen = resolve_read(f, read);
        const bool is_unused = f->is_proved && !seen->writes.count;
        if (is_stateful ||
            (!is_unused && !((seen->is_stable || f->is_proved) && seen->depth >= depth)))
            check_read(f, read, depth, findings);
    }
}

static bool is_spelled_as(const Access *access, Region region)
{
    if (access->spelled->kind != EXPR_LOAD || access->spelled->buffer != region.buffer)
        return false;
    EACH (i, region.ranges)
        if (region.ranges.items[i].min != access->spelled->args.items[i] ||
            !expr_is_int(region.ranges.items[i].extent, 1))
            return false;
    return true;
}

static const Expr *lies_in(Arena *arena, const Access *access, Region region)
{
    const Expr *inside = expr_bool(arena, true);
    EACH (d, region.ranges) {
        const Range range = region.ranges.items[d];
        const Expr *index = access->indices.items[d];
        if (!(expr_is_int(range.min, 0) && range.extent == region.buffer->shape.items[d]))
            inside =
                expr_and(arena, inside,
                         expr_and(arena, expr_ge(arena, index, range.min),
                                  expr_lt(arena, index, expr_add(arena, range.min, range.extent))));
    }
    return inside;
}

/* A block that declares nothing, as loop_partition makes them, leaves it to those inside. */
static bool is_declared(Dataflow *f, const Access *access, int level)
{
    Arena *arena = f->arena;
    const Block *block = access->blocks.items[level]->block;
    Regions regions = block->writes;
    PUSH_ALL(arena, regions, block->reads);
    if (regions_find(regions, access->buffer) < 0)
        return access->spelled->buffer != access->buffer || (!regions.count && !block->axes.count);
    EACH (i, regions)
        if (is_spelled_as(access, regions.items[i]))
            return true;
    Subst bindings = {0};
    for (int outer = 0; outer <= level; outer++) {
        const Axes axes = access->blocks.items[outer]->block->axes;
        EACH (i, axes)
            subst_add(arena, &bindings, axes.items[i].var,
                      expr_subst(arena, axes.items[i].value, &bindings));
    }
    const Expr *in_any = expr_bool(arena, false);
    EACH (i, regions) {
        if (regions.items[i].buffer != access->buffer)
            continue;
        const Expr *inside =
            lies_in(arena, access, region_subst(arena, regions.items[i], &bindings));
        if (premises_imply(premises_at(f->program, access), inside))
            return true;
        in_any = expr_or(arena, in_any, inside);
    }
    return premises_imply(premises_at(f->program, access), in_any);
}

static bool is_pipelined(const Access *access)
{
    EACH (i, access->loops)
        if (is_software_pipeline(access->loops.items[i]))
            return true;
    return false;
}

void find_narrow_regions(Dataflow *f, const Usage *usage, const Func *whole, Findings *findings)
{
    for (int i = 0; i < usage->all.count && !func_has_param(whole, usage->buffer); i++) {
        const Access *access = usage->all.items[i];
        /* There is room for whatever was stored; but a pipeline copies only what it sees read. */
        const bool is_stored = !access->is_write && !is_pipelined(access) && !access->is_opaque &&
                               !map_get(f->stateful, usage->buffer) &&
                               (f->is_proved || resolve_read(f, access)->is_stable);
        int owner = access->is_opaque || is_stored ? -1 : access->blocks.count - 1;
        while (owner >= usage->is_param &&
               buffers_find(access->blocks.items[owner]->block->allocs, usage->buffer) < 0)
            owner--;
        for (int level = owner + 1; owner >= 0 && level < access->blocks.count; level++)
            if (!is_declared(f, access, level))
                findings_add(f->arena, findings,
                             finding_new(f->arena, FINDING_DOUBT, "assumes-declared-region", access,
                                         NULL,
                                         "assuming that %s stays within the regions that %s "
                                         "declares, to which built code shrinks %s",
                                         access_text(f->arena, access),
                                         stmt_label(f->arena, access->blocks.items[level]),
                                         usage->buffer->name));
    }
}
