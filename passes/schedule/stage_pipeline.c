/* Whether a scope is a pipeline of stages, going by its declared regions.
 *
 * Steps keep a pipeline a pipeline, though it soon becomes too intricate to prove one. So a scope
 * is judged once, as it was when the schedule first saw it. */
#include "passes/schedule/scope.h"

#include "ir/analysis/regions.h"
#include "ir/subst.h"
#include "ir/visit.h"
#include "passes/schedule/internal.h"

typedef struct {
    const Stmt *block;
    Stmts loops;
} Stage;

typedef struct {
    LIST_OF(Stage) writers;
    const Stmt *reader;
} BufferUses;

typedef struct {
    const char *flaw; /* names the two blocks; NULL for a pipeline */
    const Stmt *earlier, *later;
} Verdict;

typedef struct {
    Visitor base;
    Schedule *s;
    Stmts loops;
    Map uses;
    Verdict verdict;
} Survey;

static int shared_loops(Stmts a, Stmts b)
{
    int count = 0;
    while (count < a.count && count < b.count && a.items[count] == b.items[count])
        count++;
    return count;
}

static bool writes_everything(Stage stage, Region region)
{
    const Block *block = stage.block->block;
    if (!expr_is_int(block->predicate, 1) || stage.loops.count != block->axes.count)
        return false;
    int next = 0;
    EACH (i, region.ranges) {
        const Expr *index = region.ranges.items[i].min, *size = region.buffer->shape.items[i];
        if (expr_is_int(index, 0) && region.ranges.items[i].extent == size)
            continue;
        while (next < block->axes.count && block->axes.items[next].var != index)
            next++;
        if (next == block->axes.count)
            return false;
        const Loop *loop = &stage.loops.items[next]->loop;
        if (block->axes.items[next++].value != loop->var || loop->extent != size ||
            !expr_is_int(loop->min, 0))
            return false;
    }
    return true;
}

/* What the stage's region spans as the loops below `level` run. */
static Intervals span_of(Analyzer *an, Stage stage, Region region, int level, bool at_least)
{
    Arena *arena = analyzer_arena(an);
    Domain inner = {0};
    for (int i = stage.loops.count - 1; i >= level; i--)
        PUSH(arena, inner,
             (VarRange){stage.loops.items[i]->loop.var, loop_range(stage.loops.items[i])});
    const Subst bindings = subst_bindings(arena, stage.block->block);
    return (at_least ? region_lower_bound : region_upper_bound)(
        an, region_subst(arena, region, &bindings), inner, stage.block->block->predicate);
}

static bool covers(Analyzer *an, const Intervals *produced, Intervals consumed,
                   const Buffer *buffer)
{
    Arena *arena = analyzer_arena(an);
    EACH (i, consumed) {
        const Interval whole =
            interval_of_range(arena, range_from_zero(arena, buffer->shape.items[i]));
        const Interval made = interval_join_touching(an, produced[i]);
        if (!interval_contains(an, made, whole) &&
            !interval_contains(an, made, consumed.items[i]) &&
            !interval_contains(an, made, interval_intersect(an, consumed.items[i], whole)))
            return false;
    }
    return true;
}

/* Do the writers that share exactly `level` loops with the reader make all that it reads there? */
static bool is_covered(Schedule *s, const BufferUses *uses, Stage reader, Region read, int level)
{
    Analyzer *an = NULL;
    Intervals *produced = NULL;
    EACH (i, uses->writers) {
        const Stage writer = uses->writers.items[i];
        if (shared_loops(writer.loops, reader.loops) != level)
            continue;
        EACH (j, writer.block->block->writes) {
            const Region region = writer.block->block->writes.items[j];
            if (region.buffer != read.buffer)
                continue;
            if (!level && writes_everything(writer, region))
                return true;
            if (!an) {
                an = sch_analyzer(s);
                for (int k = 0; k < level; k++)
                    analyzer_bind(an, reader.loops.items[k]->loop.var,
                                  loop_range(reader.loops.items[k]));
                produced = NEW_ARRAY(s->arena, Intervals, read.ranges.count);
            }
            const Intervals span = span_of(an, writer, region, level, true);
            EACH (k, span)
                PUSH(s->arena, produced[k], span.items[k]);
        }
    }
    return !an || covers(an, produced, span_of(an, reader, read, level, false), read.buffer);
}

static BufferUses *uses_of(Survey *survey, const Buffer *buffer)
{
    BufferUses *uses = map_get(&survey->uses, buffer);
    if (!uses)
        map_put(survey->s->arena, &survey->uses, buffer, uses = NEW(survey->s->arena, BufferUses));
    return uses;
}

static void note_flaw(Survey *survey, const Stmt *earlier, Stage later, const char *flaw)
{
    survey->verdict = (Verdict){arena_strdup(survey->s->lasting, flaw), earlier, later.block};
}

static void survey_stage(Survey *survey, Stage stage)
{
    const Block *block = stage.block->block;
    EACH (i, block->reads) {
        const Region read = block->reads.items[i];
        const BufferUses *uses = uses_of(survey, read.buffer);
        for (int j = 0, asked = -1, is_fine = true; j < uses->writers.count; j++) {
            const Stage writer = uses->writers.items[j];
            const int level = shared_loops(writer.loops, stage.loops);
            is_fine = level == asked ? is_fine : is_covered(survey->s, uses, stage, read, level);
            asked = level;
            if (!is_fine)
                note_flaw(survey, writer.block, stage,
                          arena_printf(survey->s->arena, "{1} may read more of %s than {0} writes",
                                       read.buffer->name));
        }
    }
    EACH (i, block->writes) {
        BufferUses *uses = uses_of(survey, block->writes.items[i].buffer);
        if (uses->reader)
            note_flaw(survey, uses->reader, stage,
                      arena_printf(survey->s->arena, "{1} overwrites %s after {0} has read it",
                                   block->writes.items[i].buffer->name));
        PUSH(survey->s->arena, uses->writers, stage);
    }
    EACH (i, block->reads)
        uses_of(survey, block->reads.items[i].buffer)->reader = stage.block;
}

static void survey_node(Visitor *v, const Stmt *node)
{
    Survey *survey = (Survey *)v;
    const Stmts outer = survey->loops;
    if (survey->verdict.flaw || !(node->holds & HAS_BLOCK))
        return;
    if (node->kind == STMT_BLOCK) {
        survey_stage(survey, (Stage){node, outer});
        return;
    }
    if (node->kind == STMT_FOR)
        PUSH(survey->s->arena, survey->loops, node);
    stmt_walk(v, node);
    survey->loops = outer;
}

const Stmt *require_stage_pipeline(Schedule *s, const Stmt *node)
{
    const Stmt *scope = sch_scope(s, node), *first = sch_first_version(s, scope);
    if (s->state.is_restaged)
        return scope;
    const Verdict *known = map_get(&s->facts->pipelines, first);
    Survey survey = {.base.stmt = survey_node, .s = s};
    if (!known) {
        stmt_walk(&survey.base, first);
        known = &survey.verdict;
        if (!scratch_holds(s, first))
            map_put(s->lasting, &s->facts->pipelines, first,
                    arena_copy(s->lasting, known, sizeof *known));
    }
    if (known->flaw)
        refuse(s, NODES(known->earlier, known->later),
               "the blocks of %s are not a pipeline of stages: %s", stmt_label(s->arena, scope),
               known->flaw);
    return scope;
}
