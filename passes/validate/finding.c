/* Words findings, and sorts the solver's answers into faults, doubts and assumptions. */
#include "passes/validate/finding.h"

Finding finding_new(Arena *arena, FindingKind kind, const char *code, const Access *a,
                    const Access *b, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    Finding finding = {kind, code, arena_vprintf(arena, format, args),
                       .buffer = a ? a->buffer : NULL};
    va_end(args);
    const Access *const sides[] = {a, b};
    for (int i = 0; i < 2 && sides[i]; i++) {
        finding.blocks[i] = sides[i]->block ? sides[i]->block->id : 0;
        if (sides[i]->stmt && stmts_find(finding.culprits, sides[i]->stmt) < 0)
            PUSH(arena, finding.culprits, sides[i]->stmt);
    }
    return finding;
}

static bool read_memory(Exprs list)
{
    EACH (i, list)
        if (expr_reads_memory(list.items[i]))
            return true;
    return false;
}

/* Two stores that meet only for some data are a scatter, which is taken on trust. A store and a
 * load that do are an update, `B[X[i]] += ...`, which is written so because X has repeats. */
Finding finding_of_dependence(Arena *arena, Dependence *dependence, Solution solution,
                              const char *code, const char *problem)
{
    const Access *a = dependence_side(dependence, 0), *b = dependence_side(dependence, 1);
    const Access *write = a->is_write ? a : b;
    const bool both_write = a->is_write && b->is_write;
    const char *what = access_text(arena, write);
    if (!write->buffer->shape.count && write->is_opaque)
        return finding_new(
            arena, FINDING_ASSUMPTION, "assumes-opaque", write, NULL,
            "assuming that an opaque call touches only what its block declares, and that the "
            "order of its calls does not matter");
    if (a->is_opaque || b->is_opaque)
        return finding_new(arena, FINDING_ASSUMPTION, "assumes-opaque", a, b,
                           "assuming that the order of the calls that are given %s does not matter",
                           write->buffer->name);
    if (solution.answer == ANSWER_EXAMPLE || (solution.answer == ANSWER_DATA && !both_write))
        return finding_new(arena, FINDING_FAULT, code, a, b, "%s: %s", problem,
                           dependence_text(dependence, &solution));
    if (both_write && read_memory(write->indices))
        return finding_new(
            arena, FINDING_ASSUMPTION, "assumes-distinct-indices", a, b,
            "assuming that the indices of %s, which are read from memory, have no repeats", what);
    if (both_write && write->tests.count)
        return finding_new(
            arena, FINDING_ASSUMPTION, "assumes-single-writer", a, b,
            "assuming that for each cell at most one iteration passes the guard of %s, which "
            "depends on data",
            what);
    return finding_new(
        arena, FINDING_DOUBT, "assumes-independent", a, b,
        "assuming that %s and %s do not conflict; no conflict was found, but there is no proof",
        what, a == b ? "its other executions" : access_text(arena, write == a ? b : a));
}

bool findings_include(Findings list, const Finding *finding)
{
    EACH (i, list) {
        const Finding *other = &list.items[i];
        if (same_text(other->code, finding->code) && other->blocks[0] == finding->blocks[0] &&
            other->blocks[1] == finding->blocks[1] && other->loop == finding->loop &&
            (other->buffer && finding->buffer
                 ? same_text(other->buffer->name, finding->buffer->name)
                 : finding->loop != 0))
            return true;
    }
    return false;
}

void findings_add(Arena *arena, Findings *list, Finding finding)
{
    if (!findings_include(*list, &finding))
        PUSH(arena, *list, finding);
}

const Finding *findings_worst(Findings list)
{
    const Finding *worst = NULL;
    EACH (i, list)
        if (!worst || list.items[i].kind > worst->kind)
            worst = &list.items[i];
    return worst;
}

void finding_report(const Finding *finding, const Func *func, Dialect dialect, Diags *diags)
{
    const Stmts culprits = finding->culprits;
    const bool is_error = finding->kind == FINDING_FAULT || finding->kind == FINDING_UNFINISHED;
    const Span span = culprits.count && culprits.items[0]->offset
                          ? (Span){func->span.source, culprits.items[0]->offset, 1}
                          : func->span;
    Diag *diag = diag_add(diags, is_error ? DIAG_REFUSED : DIAG_WARNING, finding->code, span, "%s",
                          finding->message);
    diag->function = arena_strdup(diags->arena, func->name);
    if (culprits.count > 1)
        diag->excerpt = print_excerpt(diags->arena, func, culprits, dialect);
}
