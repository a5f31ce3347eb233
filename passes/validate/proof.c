/* Tries the proofs in turn. At first every buffer is taken for a function of the inputs. One whose
 * value turns out to be unknown is declared stateful, and at last all are. */
#include "passes/validate/proof.h"

enum { MOST_REFINEMENTS = 4, FUEL_A_NODE = 40, LEAST_FUEL = 20000 };

typedef struct {
    Program *old, *new;
    const ClaimIndex *claims;
    Map *stateful;
} Attempt;

static Proof *proof_new(const Attempt *a, bool keeps_time)
{
    Arena *arena = a->old->arena;
    Map *stateful = NEW(arena, Map);
    Proof *proof = NEW(arena, Proof);
    *proof = (Proof){arena, .claims = a->claims, .symbols = func_symbols(arena, a->new->func),
                     .fuel = LEAST_FUEL + FUEL_A_NODE * ((int64_t)a->old->func->body->size +
                                                         a->new->func->body->size)};
    EACH (i, a->old->usages) {
        const Usage *usage = a->old->usages.items[i];
        const Buffer *old = usage->buffer, *new = old == a->old->footprint.world
                                                      ? a->new->footprint.world
                                                      : claimed_buffer(a->claims, a->new, old);
        const Usage *partner = usage_of(a->new, new);
        const bool is_written = usage->writes.count || (partner && partner->writes.count) ||
                                old == a->old->footprint.world;
        if (is_written && (usage->is_irregular ||
                           (partner && (keeps_time || partner->is_irregular ||
                                        map_get(a->stateful, old) || map_get(a->stateful, new))))) {
            StateNames *names = NEW(arena, StateNames);
            *names = (StateNames){buffer_new(arena, *old), buffer_new(arena, *old)};
            map_put(arena, stateful, old, names);
            map_put(arena, stateful, new, names);
        }
    }
    if (!map_get(stateful, a->new->footprint.world))
        map_put(
            arena, stateful, a->new->footprint.world,
            arena_copy(arena, &(StateNames){a->new->footprint.world, NULL}, sizeof(StateNames)));
    proof->old = dataflow_new(a->old, stateful, keeps_time);
    proof->new = dataflow_new(a->new, stateful, keeps_time);
    return proof;
}

static const Expr *output_of(Dataflow *f, const Buffer *param, Exprs cell, Cells cells)
{
    const Usage *usage = usage_of(f->program, param);
    if (!usage || !usage->writes.count)
        return expr_load(f->arena, param, cell);
    const Subst at = subst_of(f->arena, usage->cell, cell);
    return expr_subst(f->arena, resolve_output(f, usage, cells).value, &at);
}

static bool equal_within(Proof *proof, const Usage *param, Cells cells)
{
    Arena *arena = proof->arena;
    Exprs conditions = proof->new->program->facts;
    PUSH_ALL(arena, conditions, cells.conditions);
    const Expr *old = output_of(proof->old, param->buffer, param->cell, cells),
               *new = output_of(proof->new, param->buffer, param->cell, cells);
    return values_equal_under(proof, premises_new(arena, cells.domain, conditions), old, new);
}

/* Where many stores write parts of their own, each part is compared by itself. A cell that is in no
 * part is written by neither version. */
static bool output_equal(Proof *proof, const Usage *param)
{
    Arena *arena = proof->arena;
    Program *const programs[] = {proof->old->program, proof->new->program};
    LIST_OF(Cells) parts = {0};
    Map listed = {0};
    bool is_in_parts = param->writes.count >= MANY_ACCESSES;
    for (int side = 0; side < 2 && is_in_parts; side++) {
        const Usage *usage = usage_of(programs[side], param->buffer);
        for (int i = 0; usage && i < usage->writes.count && is_in_parts; i++) {
            const Cells cells = cells_near(programs[side], usage->writes.items[i], param->cell);
            Exprs ends = cells.conditions;
            EACH (d, cells.domain)
                PUSH_ALL(
                    arena, ends,
                    EXPRS(cells.domain.items[d].range.min, cells.domain.items[d].range.extent));
            const Expr *key = tuple_of(arena, ends);
            if (map_get(&listed, key))
                continue;
            map_put(arena, &listed, key, key);
            PUSH(arena, parts, cells);
            const Access read = read_by_caller(programs[side], usage, cells);
            is_in_parts = writes_near(programs[side], &read).count < MANY_ACCESSES;
        }
    }
    if (!is_in_parts)
        return equal_within(proof, param, all_cells(arena, param->buffer, param->cell));
    EACH (i, parts)
        if (!equal_within(proof, param, parts.items[i]))
            return false;
    return true;
}

static bool outputs_equal(Proof *proof)
{
    Arena *arena = proof->arena;
    const Params params = proof->old->program->func->params;
    EACH (i, params) {
        const Buffer *param = params.items[i].buffer;
        const Usage *usage = param ? usage_of(proof->new->program, param) : NULL;
        usage =
            !param || (usage && usage->writes.count) ? usage : usage_of(proof->old->program, param);
        if (!usage || !usage->writes.count || map_get(proof->old->stateful, param) ||
            output_equal(proof, usage))
            continue;
        const Definition *unknown = proof->unknown;
        PUSH(arena, proof->findings,
             unknown ? finding_new(arena, FINDING_DOUBT, "assumes-written", unknown->store, NULL,
                                   "assuming that %s; there is no proof", unknown->why)
                     : finding_new(
                           arena, FINDING_DOUBT, "assumes-same-value", LAST(usage->writes), NULL,
                           "assuming that %s gets the values that it got; there is no proof",
                           param->name));
        return false;
    }
    return true;
}

/* A reversed dependence says most, and else the first obstacle. */
static void keep_best_reason(Arena *arena, Findings *reasons, const Proof *failed)
{
    const Finding *worst = findings_worst(failed->findings);
    if (!reasons->count || worst->kind > reasons->items[0].kind) {
        *reasons = (Findings){0};
        PUSH(arena, *reasons, *worst);
    }
}

static bool prove_with_choices(const Attempt *real)
{
    const Attempt attempt = {program_with_choices(real->old), program_with_choices(real->new),
                             real->claims, NEW(real->old->arena, Map)};
    if (attempt.old == real->old && attempt.new == real->new)
        return false;
    Proof *proof = proof_new(&attempt, false);
    return outputs_equal(proof) && prove_reordering(proof) && !proof->findings.count;
}

Equivalence prove_equivalent(Program *old, Program *new, const ClaimIndex *claims,
                             int64_t *allowance)
{
    Arena *arena = old->arena;
    const Attempt attempt = {old, new, claims, NEW(arena, Map)};
    Equivalence result = {0};
    Proof *first = NULL, *proof = NULL;
    for (int round = 0; round <= MOST_REFINEMENTS && !result.is_proved; round++) {
        proof = proof_new(&attempt, round == MOST_REFINEMENTS);
        first = first ? first : proof;
        result.is_proved = outputs_equal(proof) && prove_reordering(proof);
        if (result.is_proved)
            break;
        keep_best_reason(arena, &result.findings, proof);
        const Buffer *culprit = proof->unknown ? proof->unknown->store->buffer : NULL;
        if (culprit && !map_get(attempt.stateful, culprit))
            map_put(arena, attempt.stateful, culprit, culprit);
        else if (round < MOST_REFINEMENTS)
            round = MOST_REFINEMENTS - 1;
    }
    proof = result.is_proved ? proof : first;
    proof->new->is_proved = result.is_proved;
    if (!result.is_proved) {
        result.is_proved = prove_with_choices(&attempt) ||
                           prove_by_running(old, new, allowance, &result.keeps_cells);
        proof->findings = (Findings){0};
    }
    result.flow = proof->new;
    if (result.is_proved) {
        result.findings = proof->findings;
        find_hazards(new, proof, &result.hazards);
    }
    return result;
}
