/* The proof for state: scans, scatters, calls, and whatever else depends on when it runs.
 *
 * Each access of the old version has a partner in the new one, and a witness gives the old
 * iteration for each new one. If that is one to one, if partners touch the same cells and store the
 * same values, and if no two that conflict change places, then by induction each read sees what it
 * saw. */
#include "passes/validate/proof.h"

#include "ir/arith/iter_map.h"
#include "ir/query.h"

#include <stdlib.h>

typedef struct {
    const Access *old, *new;
    Subst witness; /* each old loop variable, by the new ones */
} Pair;
typedef LIST_OF(Pair) Pairs;

static bool doubt(Proof *proof, const char *code, const Access *access, const char *claim)
{
    PUSH(proof->arena, proof->findings,
         finding_new(proof->arena, FINDING_DOUBT, code, access, NULL,
                     "assuming that %s %s; there is no proof", access_text(proof->arena, access),
                     claim));
    return false;
}

static AccessRefs stateful_accesses(Dataflow *f)
{
    AccessRefs list = {0};
    EACH (i, f->program->usages) {
        const Usage *usage = f->program->usages.items[i];
        for (int k = 0; map_get(f->stateful, usage->buffer) && k < usage->all.count; k++)
            if (usage->all.items[k]->is_write || usage->all.items[k]->stored ||
                reads_current_state(f, usage->all.items[k]))
                PUSH(f->arena, list, usage->all.items[k]);
    }
    return list;
}

typedef struct {
    AccessRefs list;
    int taken;
} Queue;

static int compare_orders(const void *a, const void *b)
{
    return (*(const Access *const *)a)->order - (*(const Access *const *)b)->order;
}

/* A step may put a root around a function that had none. */
static const void *block_key(const Dataflow *f, const Access *access)
{
    const bool is_outermost = !access->block || (access->block == f->program->func->body &&
                                                 same_text(access->block->block->name, "root"));
    return id_key(is_outermost ? UINT32_MAX : access->block->id);
}

/* Blocks keep their ids and the order of their statements. */
static bool pair_up(Proof *proof, Pairs *pairs)
{
    Arena *arena = proof->arena;
    const AccessRefs sides[] = {stateful_accesses(proof->old), stateful_accesses(proof->new)};
    for (int side = 0; side < 2; side++)
        if (sides[side].count)
            qsort(sides[side].items, (size_t)sides[side].count, sizeof *sides[side].items,
                  compare_orders);
    Map queues = {0};
    EACH (i, sides[0]) {
        const void *key = block_key(proof->old, sides[0].items[i]);
        if (!map_get(&queues, key))
            map_put(arena, &queues, key, NEW(arena, Queue));
        PUSH(arena, ((Queue *)map_get(&queues, key))->list, sides[0].items[i]);
    }
    EACH (i, sides[1]) {
        const Access *new = sides[1].items[i];
        Queue *queue = map_get(&queues, block_key(proof->new, new));
        const Access *old =
            queue && queue->taken < queue->list.count ? queue->list.items[queue->taken++] : NULL;
        if (!old || old->is_write != new->is_write || old->is_opaque != new->is_opaque ||
            !old->stored != !new->stored ||
            map_get(proof->old->stateful, old->buffer) !=
                map_get(proof->new->stateful, new->buffer))
            return doubt(proof, "assumes-same-instances", new, "does what the function did before");
        PUSH(arena, *pairs, (Pair){old, new, {{0}, {0}, 0}});
    }
    EACH (i, sides[0]) {
        const Queue *queue = map_get(&queues, block_key(proof->old, sides[0].items[i]));
        if (queue->taken < queue->list.count)
            return doubt(proof, "assumes-same-instances", queue->list.items[queue->taken],
                         "is not needed");
    }
    return true;
}

/* A block that has new loops keeps its axes, whose old bindings then tell the old loops. */
static void witness_by_axes(Proof *proof, Pair *pair, Domain open, const Subst *known)
{
    Arena *arena = proof->arena;
    Exprs bindings = {0}, values = {0};
    EACH (i, pair->old->scope_axes) {
        const Axis *axis = &pair->old->scope_axes.items[i];
        const Expr *value = claimed_value(proof, axis->var, known);
        if (value && expr_uses_domain(axis->value, open)) {
            PUSH(arena, bindings, expr_subst(arena, axis->value, &pair->witness));
            PUSH(arena, values, value);
        }
    }
    Analyzer *an = premises_new(arena, (Domain){0}, proof->old->program->facts).an;
    IterMap map;
    const Expr *padding;
    const bool is_map = iter_map_detect(an, bindings, open, NULL, ITER_MAP_UNCHECKED, false, &map);
    const Exprs inverse =
        is_map ? iter_map_invert(an, map.indices, open, values, &padding) : (Exprs){0};
    EACH (i, open)
        subst_add(arena, &pair->witness, open.items[i].var,
                  is_map && inverse.items[i] ? inverse.items[i] : open.items[i].range.min);
}

/* The round of a `while`, a lane or an offset has no name that lasts; it is known by its position.
 */
static int unnamed_partner(const Pair *pair, int position)
{
    const Access *old = pair->old, *new = pair->new;
    if (position >= old->loops.count)
        return position - old->loops.count + new->loops.count;
    return old->loops.items[position]->kind == STMT_WHILE
               ? stmts_find(new->loops, old->loops.items[position])
               : -1;
}

static void find_witness(Proof *proof, Pair *pair)
{
    Arena *arena = proof->arena;
    const Access *old = pair->old, *new = pair->new;
    Subst known = access_bindings(arena, new);
    EACH (i, new->domain)
        subst_add(arena, &known, new->domain.items[i].var, new->domain.items[i].var);
    Domain open = {0};
    EACH (i, old->domain) {
        const VarRange loop = old->domain.items[i];
        const int partner = unnamed_partner(pair, i);
        const Expr *value =
            expr_is_int(loop.range.extent, 1) ? expr_subst(arena, loop.range.min, &pair->witness)
            : partner >= 0 && partner < new->domain.count ? new->domain.items[partner].var
                                                          : claimed_value(proof, loop.var, &known);
        if (value)
            subst_add(arena, &pair->witness, loop.var, value);
        else
            PUSH(arena, open, (VarRange){loop.var, range_subst(arena, loop.range, &pair->witness)});
    }
    if (open.count)
        witness_by_axes(proof, pair, open, &known);
}

static Exprs select_conditions(const Program *program, Exprs conditions, bool invariant)
{
    Exprs kept = {0};
    EACH (i, conditions)
        if (is_invariant(program, conditions.items[i]) == invariant)
            PUSH(program->arena, kept, conditions.items[i]);
    return kept;
}

/* Parts of an access, over the new loops, with their loads resolved. */
static Exprs values_of(Dataflow *f, const Access *access, Exprs parts, const Subst *witness)
{
    const Subst bindings = access_bindings(f->arena, access);
    Exprs values = {0};
    EACH (i, parts)
        PUSH(f->arena, values,
             expr_subst(f->arena,
                        expr_subst(f->arena, resolve_loads(f, access, parts.items[i]), &bindings),
                        witness));
    return values;
}

static bool parts_equal(Proof *proof, const Pair *pair, Exprs old, Exprs new)
{
    const Exprs a = values_of(proof->old, pair->old, old, &pair->witness);
    const Exprs b = values_of(proof->new, pair->new, new, &(Subst){0});
    return value_lists_equal(proof, premises_at(proof->new->program, pair->new), a, b);
}

/* A loop whose bounds depend on state must be kept as it is; its `tests` are compared instead. */
static bool stands_in_for(const Proof *proof, const Pair *pair, int position, Range *range)
{
    const Program *program = proof->old->program;
    const bool is_while =
        position < pair->old->loops.count && pair->old->loops.items[position]->kind == STMT_WHILE;
    if (!is_while && is_invariant(program, range->min) && is_invariant(program, range->extent))
        return true;
    const int at = domain_find(pair->new->domain,
                               subst_find(&pair->witness, pair->old->domain.items[position].var));
    if (at < 0 || (is_invariant(program, range->min) &&
                   expr_subst(proof->arena, range->min, &pair->witness) !=
                       pair->new->domain.items[at].range.min))
        return false;
    *range = pair->new->domain.items[at].range;
    return true;
}

static bool runs_same_instances(Proof *proof, const Pair *pair)
{
    Arena *arena = proof->arena;
    Program *old = proof->old->program, *new = proof->new->program;
    Domain domain = pair->old->domain;
    const Exprs guards = select_conditions(old, access_conditions(arena, pair->old), true);
    Exprs witness = {0}, inside = exprs_subst(arena, guards, &pair->witness);
    UNSHARE(arena, domain);
    Subst as_old = {0};
    EACH (i, domain) {
        PUSH(arena, witness, subst_find(&pair->witness, domain.items[i].var));
        Range range = domain.items[i].range;
        if (!stands_in_for(proof, pair, i, &range))
            return false;
        const bool is_kept =
            range.extent != domain.items[i].range.extent || range.min != domain.items[i].range.min;
        domain.items[i].range = is_kept ? range_subst(arena, range, &as_old) : range;
        range = is_kept ? range : range_subst(arena, range, &pair->witness);
        if (LAST(witness)->kind == EXPR_VAR)
            subst_add(arena, &as_old, LAST(witness), domain.items[i].var);
        PUSH(arena, inside, expr_ge(arena, LAST(witness), range.min));
        PUSH(arena, inside,
             expr_lt(arena, LAST(witness), expr_add(arena, range.min, range.extent)));
    }
    const Exprs new_guards = select_conditions(new, access_conditions(arena, pair->new), true);
    return premises_imply_all(premises_at(new, pair->new), inside) &&
           is_bijection(premises_new(arena, (Domain){0}, new->facts),
                        (Pieces){&(Piece){pair->new->domain, new_guards, witness}, 1, 0}, domain,
                        guards) &&
           parts_equal(proof, pair, select_conditions(old, pair->old->tests, false),
                       select_conditions(new, pair->new->tests, false));
}

static bool has_same_instances(const Access *a, const Access *b)
{
    return a->stmt == b->stmt && a->domain.items == b->domain.items &&
           a->domain.count == b->domain.count && exprs_equal(a->guards, b->guards);
}

static bool check_pair(Proof *proof, Pair *pair, const Pair *previous)
{
    if (previous && has_same_instances(previous->old, pair->old) &&
        has_same_instances(previous->new, pair->new)) {
        pair->witness = previous->witness;
    } else {
        find_witness(proof, pair);
        if (!runs_same_instances(proof, pair))
            return doubt(proof, "assumes-same-instances", pair->new,
                         "happens once wherever it did");
    }
    if (!parts_equal(proof, pair, pair->old->cell, pair->new->cell) ||
        (pair->old->stored &&
         !parts_equal(proof, pair, EXPRS(pair->old->stored), EXPRS(pair->new->stored))))
        return doubt(proof, "assumes-same-value", pair->new,
                     "has the cell and the value that it had");
    return true;
}

static bool keeps_shared_loops(const Pair *a, const Pair *b)
{
    const int shared = access_shared_loops(a->old, b->old);
    for (int d = 0; d < shared; d++) {
        const Expr *var = a->old->domain.items[d].var;
        if (d >= a->new->domain.count || a->new->domain.items[d].var != var ||
            (!expr_is_int(a->old->domain.items[d].range.extent, 1) &&
             (subst_find(&a->witness, var) != var || subst_find(&b->witness, var) != var)))
            return false;
    }
    return shared == access_shared_loops(a->new, b->new) &&
           (a->old->order < b->old->order) == (a->new->order < b->new->order);
}

/* Can `a` now run before `b` at one cell, where it ran after? */
static bool check_order(Proof *proof, const Pair *a, const Pair *b)
{
    Arena *arena = proof->arena;
    Dependence *m = dependence_new(arena, a->new, b->new, a->new->lifetime);
    Exprs times[2] = {{0}};
    for (int d = 0; d < access_shared_loops(a->old, b->old); d++) {
        const Expr *var = a->old->domain.items[d].var, *now = subst_find(&a->witness, var),
                   *then = subst_find(&b->witness, var);
        PUSH(arena, times[0], now);
        PUSH(arena, times[1],
             now == then && dependence_agrees(m, now) ? now : dependence_in_b(m, then));
    }
    PUSH(arena, times[0], expr_int(arena, DT_INT32, a->old->order));
    PUSH(arena, times[1], expr_int(arena, DT_INT32, b->old->order));
    const Expr *reversed =
        expr_and(arena, dependence_runs_first(m, 0, access_shared_loops(a->new, b->new)),
                 lexically_before(arena, times[1], times[0]));
    const Solution solution = dependence_solve(m, reversed);
    if (solution.answer == ANSWER_NEVER)
        return true;
    const Finding finding = finding_of_dependence(arena, m, solution, "assumes-independent",
                                                  "two accesses would change places");
    findings_add(arena, &proof->findings, finding);
    return finding.kind == FINDING_ASSUMPTION;
}

static bool keeps_dependences(Proof *proof, Pairs pairs)
{
    Map by_buffer = {0};
    EACH (i, pairs) {
        const Pair *a = &pairs.items[i];
        LIST_OF(const Pair *) *earlier = map_get(&by_buffer, a->new->buffer);
        if (!earlier)
            map_put(proof->arena, &by_buffer, a->new->buffer,
                    earlier = arena_alloc(proof->arena, sizeof *earlier));
        PUSH(proof->arena, *earlier, a);
        EACH (j, *earlier) {
            const Pair *b = earlier->items[j];
            if ((a->new->is_write || b->new->is_write) && !keeps_shared_loops(a, b) &&
                !(are_commuting_updates(proof->arena, a->new, b->new) &&
                  are_commuting_updates(proof->arena, a->old, b->old)) &&
                !(check_order(proof, b, a) && (a == b || check_order(proof, a, b))))
                return false;
        }
    }
    return true;
}

bool prove_reordering(Proof *proof)
{
    const Stmts old = proof->old->program->footprint.irregular,
                new = proof->new->program->footprint.irregular;
    for (int i = 0; i < old.count || i < new.count; i++)
        if (i >= old.count || i >= new.count || stmts_find(old, new.items[i]) < 0) {
            Finding finding = finding_new(
                proof->arena, FINDING_DOUBT, "assumes-same-instances", NULL, NULL,
                "assuming that the result is kept where a jump, a while, a barrier or an alias "
                "decides what runs; such code is shown right only if no step changes it");
            if (i < new.count)
                PUSH(proof->arena, finding.culprits, new.items[i]);
            PUSH(proof->arena, proof->findings, finding);
            return false;
        }
    Pairs pairs = {0};
    if (!pair_up(proof, &pairs))
        return false;
    EACH (i, pairs)
        if (!check_pair(proof, &pairs.items[i], i ? &pairs.items[i - 1] : NULL))
            return false;
    return keeps_dependences(proof, pairs);
}
