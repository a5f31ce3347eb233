/* From proofs to findings.
 *
 * All the steps are first proved at once. Failing that the history is halved, down to single steps,
 * since a chain of proofs is one too. Only for what remains is a counterexample sought, by running
 * the two versions; and a run never counts as a proof. */
#include "passes/validate/validate.h"

#include "ir/interp/verify.h"
#include "ir/visit.h"
#include "passes/validate/built.h"
#include "passes/validate/proof.h"
#include "passes/validate/slice.h"

enum { SEARCH_BUDGET = 5000000, SYMBOLIC_EXECUTIONS = 6000000 };

typedef struct {
    Equivalence equivalence;
    Findings built; /* those that the older version has not */
} Comparison;

typedef struct {
    Arena *arena;
    const History *history;
    Exprs facts;
    const Func **described;
    const Comparison **from_first; /* by version */
    int64_t allowance;             /* for proofs by running */
    ClaimIndex claims;
} Validator;

static const Func *version(Validator *v, int index)
{
    const History *h = v->history;
    if (!v->described[index])
        v->described[index] = intrinsics_describe_named(v->arena, h->own_intrinsics, h->intrinsics,
                                                        h->versions.items[index].func);
    return v->described[index];
}

static void resolve_accumulators(Dataflow *f, const Usage *usage)
{
    EACH (k, usage->writes)
        if (!map_get(f->stateful, usage->buffer) && usage->writes.items[k]->stored &&
            !usage->writes.items[k]->is_opaque)
            definition_of(f, usage->writes.items[k]);
}

/* Without `scheduled`, the whole function that steps made, it is taken to be written for threads.
 */
static Findings built_findings(Dataflow *f, const Func *scheduled, bool keeps_cells)
{
    const bool has_barriers = !scheduled;
    Findings findings = {0};
    EACH (i, f->program->usages) {
        const Usage *usage = f->program->usages.items[i];
        resolve_accumulators(f, usage);
        find_nested_threads(f, usage, &findings);
        find_races(f, usage, has_barriers, &findings);
        find_foreign_reads(f, usage, &findings);
        find_pipeline_faults(f, usage, &findings);
        if (!keeps_cells)
            find_lost_cells(f, usage, &findings);
        find_miscompiled(f, usage, scheduled ? scheduled : f->program->func, &findings);
        if (scheduled)
            find_narrow_regions(f, usage, scheduled, &findings);
    }
    find_jumps(f->program, &findings);
    find_unequal_extents(f->program, &findings);
    return findings;
}

static Program *program_of(const Validator *v, const Func *func)
{
    return program_new(v->arena, func, v->facts);
}

static Equivalence prove_versions(Validator *v, int from, int to, bool may_slice,
                                  Program **old_program)
{
    const Func *old = version(v, from), *new = version(v, to), *old_part = old, *new_part = new;
    const bool is_sliced = may_slice && slice_changes(v->arena, &old_part, &new_part);
    if (runs_alike(v->arena, old->body, new->body)) {
        *old_program = program_of(v, is_sliced ? old_part : old);
        return (Equivalence){true,
                             .flow = plain_dataflow(program_of(v, is_sliced ? new_part : new))};
    }
    Equivalence result = {0};
    for (int is_whole = !is_sliced; is_whole < 2 && !result.is_proved; is_whole++) {
        *old_program = program_of(v, is_whole ? old : old_part);
        result = prove_equivalent(*old_program, program_of(v, is_whole ? new : new_part),
                                  &v->claims, &v->allowance);
    }
    return result;
}

/* The version from which a proof of this one starts. */
static int proof_start(const Validator *v, int index)
{
    const FuncVersion *versions = v->history->versions.items;
    int start = index;
    while (start && !versions[start].is_trusted && !(start < index && versions[start].is_rebuilt))
        start--;
    return start;
}

static const Comparison *compare_with_first(Validator *v, int index)
{
    if (v->from_first[index])
        return v->from_first[index];
    Comparison *c = NEW(v->arena, Comparison);
    Program *old;
    const int start = proof_start(v, index);
    c->equivalence = prove_versions(v, start, index, !start, &old);
    const Findings now =
        built_findings(c->equivalence.flow, version(v, index), c->equivalence.keeps_cells);
    const Findings before =
        now.count ? built_findings(plain_dataflow(start ? program_of(v, version(v, 0)) : old),
                                   version(v, 0), false)
                  : now;
    EACH (i, now)
        if (!findings_include(before, &now.items[i]) &&
            !(v->history->will_be_protected && same_text(now.items[i].code, "repeated-in-place")) &&
            (v->history->is_final || now.items[i].kind != FINDING_UNFINISHED))
            PUSH(v->arena, c->built, now.items[i]);
    return v->from_first[index] = c;
}

static const Finding *same_matter(const Comparison *c, const Finding *finding)
{
    const Findings lists[] = {c->built, c->equivalence.findings, c->equivalence.hazards};
    for (int k = 0; k < COUNT_OF(lists); k++)
        EACH (i, lists[k])
            if (findings_include((Findings){&lists[k].items[i], 1, 0}, finding))
                return &lists[k].items[i];
    return NULL;
}

/* The finding as it is in a version that has it, after one that has not. */
static Finding blamed(Validator *v, Finding finding)
{
    int without = 0;
    finding.version = v->history->versions.count - 1;
    while (!v->history->wants_proof_only && finding.version - without > 1) {
        const int middle = (without + finding.version) / 2;
        const Finding *earlier = same_matter(compare_with_first(v, middle), &finding);
        if (earlier && earlier->kind == finding.kind)
            finding = *earlier, finding.version = middle;
        else
            without = middle;
    }
    return finding;
}

static bool is_settled(const Equivalence *e)
{
    return e->is_proved && !e->hazards.count;
}

/* Adds the assumptions of the proved stretches, and the doubts about single steps. */
static void prove_stretch(Validator *v, int from, int to, const Equivalence *known,
                          Findings *assumptions, Findings *doubts)
{
    Program *old;
    const Equivalence e = known ? *known : prove_versions(v, from, to, true, &old);
    if (!is_settled(&e) && to - from > 1) {
        prove_stretch(v, from, (from + to) / 2, NULL, assumptions, doubts);
        prove_stretch(v, (from + to) / 2, to, NULL, assumptions, doubts);
        return;
    }
    const Findings lists[] = {e.findings, e.hazards};
    for (int k = 0; k < COUNT_OF(lists); k++)
        EACH (i, lists[k]) {
            Finding finding = lists[k].items[i];
            finding.version = to;
            if (finding.kind != FINDING_ASSUMPTION)
                PUSH(v->arena, *doubts, finding); /* even a repeat, whose step may be to blame */
            else
                findings_add(v->arena, assumptions, known ? blamed(v, finding) : finding);
        }
}

static const Stmt *in_order(Rewriter *r, const Stmt *s)
{
    s = stmt_map(r, s);
    if (s->kind != STMT_FOR || s->loop.kind == LOOP_SERIAL || s->loop.kind == LOOP_VECTORIZED)
        return s;
    Loop loop = s->loop;
    loop.kind = LOOP_SERIAL;
    loop.axis = NO_THREAD;
    return stmt_with_loop(r->arena, s, loop);
}

static Verdict run_versions(Validator *v, int from, int to, Findings assumptions)
{
    const Func *sides[] = {version(v, from), version(v, to)};
    for (int i = 0; i < 2; i++)
        sides[i] = func_with_body(
            v->arena, sides[i], in_order(&(Rewriter){v->arena, .stmt = in_order}, sides[i]->body));
    VerifyOptions options = {.budget = SEARCH_BUDGET, .as_written = true, .is_step = true};
    EACH (i, assumptions)
        options.distinct_scatters |=
            same_text(assumptions.items[i].code, "assumes-distinct-indices");
    Verdict verdict = verify_funcs(v->arena, sides[0], sides[1], &options);
    const bool is_too_long =
        same_text(verdict.code, "budget") || same_text(verdict.code, "too-large");
    if ((verdict.culprit == sides[0] && !is_too_long) || same_text(verdict.code, "assertion"))
        verdict.outcome =
            VERIFY_SAME; /* the input's own fault, or a limit on the sizes that was asked for */
    return verdict;
}

/* An access that leaves its buffer, or that takes an unwritten cell into a parameter. */
static const Finding *invalid_access(Program *program)
{
    Findings findings = {0};
    find_hazards(program, NULL, &findings);
    const Finding *worst = findings_worst(findings);
    if (worst && worst->kind == FINDING_FAULT)
        return worst;
    findings = (Findings){0};
    find_uninitialized(program, &findings);
    return findings_worst(findings);
}

/* A run tells that the result changes; the solver can often tell which accesses are to blame. */
static Finding explained(Validator *v, int from, Finding doubt, Verdict verdict)
{
    Program *program = program_of(v, version(v, doubt.version));
    const Finding *invalid =
        invalid_access(program_of(v, version(v, from))) ? NULL : invalid_access(program);
    Dataflow *f = plain_dataflow(program);
    const char *lap = NULL;
    for (int i = 0; i < program->usages.count && !lap && !invalid; i++)
        lap = describe_lap(f, program->usages.items[i]);
    if (invalid) {
        doubt.message = invalid->message;
        doubt.culprits = invalid->culprits;
    } else if (lap || verdict.outcome == VERIFY_DIFFERENT) {
        doubt.message =
            lap ? lap : arena_printf(v->arena, "the result would change: %s", verdict.message);
    }
    doubt.kind = invalid || lap || verdict.outcome == VERIFY_DIFFERENT ? FINDING_FAULT : doubt.kind;
    return doubt;
}

/* The solver's example of a reversed dependence stands for a run that would take too long. */
static void settle_doubts(Validator *v, int from, int to, Findings doubts, Findings *findings)
{
    const Verdict whole = run_versions(v, from, to, *findings);
    if (whole.outcome == VERIFY_DIFFERENT) {
        int at = doubts.count - 1;
        for (int harmless = -1; at - harmless > 1;) {
            const int middle = (harmless + at) / 2;
            const Verdict part = run_versions(v, from, doubts.items[middle].version, *findings);
            *(part.outcome == VERIFY_DIFFERENT ? &at : &harmless) = middle;
        }
        const Finding doubt = doubts.items[at];
        PUSH(v->arena, *findings,
             doubt.kind == FINDING_FAULT ? doubt : explained(v, from, doubt, whole));
        return;
    }
    EACH (i, doubts) {
        Finding doubt = doubts.items[i];
        if (findings_include(SLICE(Findings, doubts, 0, i), &doubt))
            continue;
        const bool is_shown = whole.outcome == VERIFY_UNDECIDED && doubt.buffer &&
                              func_has_param(version(v, from), doubt.buffer);
        if (doubt.kind == FINDING_FAULT && !is_shown) {
            doubt.kind = FINDING_DOUBT;
            doubt.message =
                arena_printf(v->arena, "assuming that this does no harm: %s", doubt.message);
        }
        if (whole.outcome == VERIFY_UNDECIDED && doubt.kind != FINDING_FAULT && doubt.version == to)
            doubt = explained(v, from, doubt, whole);
        PUSH(v->arena, *findings, doubt);
    }
}

/* The fault of the first version that has one, unless that is the very first. */
static Findings new_flaws(Arena *arena, const History *history,
                          Findings (*find)(Arena *, const Func *))
{
    Findings found = find(arena, LAST(history->versions).func);
    if (!found.count || find(arena, history->versions.items[0].func).count)
        return (Findings){0};
    int index = 1;
    while (!(found = find(arena, history->versions.items[index].func)).count)
        index++;
    found.items[0].version = index;
    return SLICE(Findings, found, 0, 1);
}

Findings validate(Arena *arena, const History *history)
{
    const int count = history->versions.count;
    Validator v = {arena,
                   history,
                   func_facts(arena, LAST(history->versions).func),
                   NEW_ARRAY(arena, const Func *, count),
                   NEW_ARRAY(arena, const Comparison *, count),
                   SYMBOLIC_EXECUTIONS,
                   claims_index(arena, history->claims)};
    Findings findings = new_flaws(arena, history, find_malformed); /* of which no proof speaks */
    if (findings.count)
        return findings;
    const Comparison *whole = compare_with_first(&v, count - 1);
    for (int to = count - 1, from; to > 0; to = from - history->versions.items[from].is_trusted) {
        Findings doubts = {0};
        from = proof_start(&v, to);
        if (from < to)
            prove_stretch(&v, from, to, to == count - 1 ? &whole->equivalence : NULL, &findings,
                          &doubts);
        if (history->wants_proof_only)
            PUSH_ALL(arena, findings, doubts);
        else if (doubts.count)
            settle_doubts(&v, from, to, doubts, &findings);
    }
    const Finding *worst = findings_worst(whole->built);
    if (worst && worst->kind == FINDING_FAULT)
        PUSH(arena, findings, blamed(&v, *worst));
    for (int i = 0; i < whole->built.count && worst->kind != FINDING_FAULT; i++)
        PUSH(arena, findings, blamed(&v, whole->built.items[i]));
    const Findings unreadable = findings.count && !history->wants_proof_only
                                    ? new_flaws(arena, history, find_unreadable)
                                    : (Findings){0};
    return unreadable.count ? unreadable : findings;
}

Findings validate_alone(Arena *arena, const Func *func)
{
    Findings findings = find_malformed(arena, func);
    if (findings.count)
        return findings;
    Program *program = program_new(arena, func, func_facts(arena, func));
    findings = built_findings(plain_dataflow(program), NULL, false);
    find_hazards(program, NULL, &findings);
    find_uninitialized(program, &findings);
    find_dropped_guards(program, &findings);
    const Findings undeclared = find_undeclared(arena, func);
    PUSH_ALL(arena, findings, undeclared);
    return findings;
}

Outlivings find_outliving(Arena *arena, const Func *func)
{
    Dataflow *f = plain_dataflow(program_new(arena, func, func_facts(arena, func)));
    Outlivings list = {0};
    EACH (i, f->program->usages) {
        const Usage *usage = f->program->usages.items[i];
        if (usage->is_param || !usage->depth)
            continue;
        resolve_accumulators(f, usage);
        Usage moved = *usage;
        for (;; moved.depth--) {
            Findings lost = {0};
            find_lost_cells(f, &moved, &lost);
            if (!lost.count)
                break;
        }
        if (moved.depth < usage->depth)
            PUSH(arena, list,
                 (Outliving){usage->buffer,
                             SLICE(Stmts, usage->all.items[0]->loops, 0, usage->depth),
                             moved.depth});
    }
    return list;
}
