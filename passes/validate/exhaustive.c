/* The proof for small functions of constant size: run every instance of both, on symbols.
 *
 * A symbol is a 64-bit hash of the term that a cell holds, so equal symbols mean equal values for
 * all inputs, but for a collision. The terms of a reduction are hashed as a multiset, by adding. */
#include "passes/validate/proof.h"

#include "ir/analysis/lifetime.h"
#include "ir/analysis/reducer.h"
#include "ir/evaluate.h"
#include "ir/query.h"

#include <math.h>

enum { MAX_EXECUTIONS = 1500000, MAX_CELLS = 2000000, NO_OP = -1 };
enum { GARBAGE = 1 }; /* the hash of what an unwritten cell holds */

typedef struct {
    uint64_t hash; /* 0 for zero */
    int8_t op;     /* of a reduction, whose terms `hash` adds up; or NO_OP */
} Symbol;

typedef struct {
    Symbol value;
    bool is_written;
    uint64_t iteration[2]; /* of the loops around its buffer, as written and as built */
} Cell;

/* What is found once for each access. */
typedef struct {
    const Usage *usage;
    Cell *cells;
    bool commutes;
    Symbol loaded; /* by its last execution */
} Site;

typedef struct {
    IntEvaluator base;
    Program *program;
    bool placed;        /* temporaries have the lifetimes of built code */
    bool minds_placing; /* some read would see another value if they had */
    int64_t *values;    /* by a variable's serial */
    Map cells;
    Site *sites; /* by order */
    Axes bound;  /* those that have their values for this iteration */
    struct {
        Op op;
        DType dtype;
        bool exists;
        uint64_t hash;
    } identity; /* the last that was asked for */
} Run;

static uint64_t mix(uint64_t a, uint64_t b)
{
    uint64_t z = (a * 0x9E3779B97F4A7C15U + 0x2545F4914F6CDD1DU) ^ b;
    for (int round = 0; round < 2; round++)
        z = (z ^ z >> 31) * 0xBF58476D1CE4E5B9U + a;
    return z ^ z >> 29;
}

static uint64_t hash_of(Symbol s)
{
    return s.op == NO_OP || !s.hash ? s.hash : mix((uint64_t)s.op, s.hash);
}

static Symbol plain(uint64_t hash)
{
    return (Symbol){hash, NO_OP};
}

static Symbol combine(Symbol node, Symbol operand)
{
    return plain(mix(node.hash, hash_of(operand)));
}

static Symbol integer(int64_t value)
{
    return plain(value ? mix(1, (uint64_t)value) : 0);
}

/* A variable that no loop binds is a scalar parameter, which fails what needs its value. */
static int64_t var_value(IntEvaluator *evaluator, const Expr *var)
{
    const int64_t value = ((Run *)evaluator)->values[var->serial];
    return value == INT64_MIN ? int_evaluator_fail(evaluator) : value;
}

static bool try_evaluate(Run *r, const Expr *e, int64_t *value)
{
    if (r->base.failed || expr_reads_memory(e) || dtype_is_float(e->dtype))
        return false;
    *value = int_evaluate(&r->base, e);
    const bool is_known = !r->base.failed;
    r->base.failed = false;
    return is_known;
}

static Symbol symbol_of(Run *r, const Access *access, const Expr *e);

static bool find_identity(Run *r, Op op, DType dtype)
{
    if (r->identity.op != op || !dtype_equal(r->identity.dtype, dtype)) {
        const Expr *identity = reducer_identity(r->program->arena, op, dtype);
        r->identity.hash = identity ? symbol_of(r, NULL, identity).hash : 0;
        r->identity.exists = identity != NULL;
        r->identity.op = op;
        r->identity.dtype = dtype;
    }
    return r->identity.exists;
}

static uint64_t as_terms(const Run *r, Symbol s)
{
    if (s.op == (int)r->identity.op)
        return s.hash;
    return hash_of(s) == r->identity.hash ? 0 : mix(2, hash_of(s));
}

static Symbol binary_symbol(Run *r, const Access *access, const Expr *e, bool reduces)
{
    const Symbol a = symbol_of(r, access, e->a), b = symbol_of(r, access, e->b);
    const bool zeros[] = {!a.hash && a.op <= OP_ADD, !b.hash && b.op <= OP_ADD};
    if (e->op == OP_MUL && (dtype_is_float(e->dtype) ? zeros[0] && zeros[1] : zeros[0] || zeros[1]))
        return plain(0);
    if ((reduces || a.op == (int)e->op || b.op == (int)e->op) && find_identity(r, e->op, e->dtype))
        return (Symbol){as_terms(r, a) + as_terms(r, b), (int8_t)e->op};
    return combine(
        combine(plain(mix(3, e->op << 8 | (dtype_is_index(e->a->dtype) && e->a->dtype.bits >= 32
                                               ? 0
                                               : e->a->dtype.bits))),
                a),
        b);
}

static Symbol loaded_symbol(Run *r, const Access *access, const Expr *e)
{
    const Access *latest = NULL;
    for (int i = access->operands.count - 1; i >= 0; i--) {
        const Access *read = &r->program->footprint.list.items[access->operands.items[i]];
        if (read->buffer != e->buffer || !exprs_equal(read->cell, e->args))
            continue;
        r->base.failed |=
            latest && latest->stmt != read->stmt && usage_of(r->program, e->buffer)->writes.count;
        latest = !latest || r->sites[latest->order].loaded.hash == GARBAGE ? read : latest;
    }
    r->base.failed |= !latest;
    return latest ? r->sites[latest->order].loaded : plain(0);
}

static Symbol symbol_of(Run *r, const Access *access, const Expr *e)
{
    int64_t value;
    const Expr *part[3];
    if (e->kind == EXPR_INT || try_evaluate(r, e, &value))
        return integer(e->kind == EXPR_INT ? e->value : value);
    if (e->kind == EXPR_FLOAT)
        return plain(e->real == 0 ? 0 : mix(e->dtype.bits, (uint64_t)e->value));
    if (e->kind == EXPR_LOAD)
        return loaded_symbol(r, access, e);
    if (e->kind == EXPR_BINARY)
        return binary_symbol(r, access, e, false);
    if (is_choice(e, part) && try_evaluate(r, part[0], &value))
        return symbol_of(r, access, part[value ? 1 : 2]);
    r->base.failed |= e->kind == EXPR_LET || e->dtype.lanes != 1 ||
                      e->holds & (HAS_EFFECT | HAS_DATA) || --r->base.fuel < 0;
    if (r->base.failed || e->kind == EXPR_VAR || e->kind == EXPR_STRING)
        return plain(mix(4, e->kind == EXPR_VAR ? e->serial : e->hash));
    const bool is_call = e->kind == EXPR_CALL;
    Symbol node =
        plain(mix(e->kind << 16 | e->dtype.code << 8 | e->dtype.bits, is_call ? e->builtin : 0));
    const Exprs operands = e->kind >= EXPR_LOAD ? e->args : EXPRS(e->a, e->b, e->c);
    for (int i = 0; i < operands.count && operands.items[i]; i++) {
        const Symbol operand = symbol_of(r, access, operands.items[i]);
        if (e->kind == EXPR_CAST && !hash_of(operand) && operand.op <= OP_ADD)
            return plain(0);
        node = combine(node, operand);
    }
    return node;
}

static int64_t cell_count(const Buffer *buffer)
{
    int64_t count = 1;
    EACH (d, buffer->shape) {
        const Expr *size = buffer->shape.items[d];
        if (size->kind != EXPR_INT || size->value < 0 || size->value > MAX_CELLS ||
            (count *= size->value) > MAX_CELLS)
            return -1;
    }
    return count;
}

static Symbol input_at(const Buffer *buffer, Symbol offset)
{
    return combine(plain(mix(5, buffer->serial)), offset);
}

static uint64_t current_iteration(const Run *r, const Access *access, bool placed)
{
    uint64_t hash = 0;
    for (int d = 0; d < (placed ? r->sites[access->order].usage->depth : access->lifetime); d++)
        if (!iterations_share(access->loops.items[d], access->buffer))
            hash = mix(hash, (uint64_t)r->values[access->domain.items[d].var->serial]);
    return hash;
}

/* -1 if it is outside the buffer, which is for hazards.c to judge. */
static int64_t offset_of(Run *r, const Access *access)
{
    int64_t offset = 0;
    EACH (d, access->indices) {
        const int64_t index = int_evaluate(&r->base, access->indices.items[d]);
        const int64_t size = int_evaluate(&r->base, access->buffer->shape.items[d]);
        if (index < 0 || index >= size)
            return -1;
        offset = offset * size + index;
    }
    return offset;
}

static Symbol read_cell(Run *r, const Access *access, const Usage *usage)
{
    if (usage->is_param && !usage->writes.count) {
        Symbol value = plain(mix(6, usage->buffer->serial));
        EACH (d, access->cell)
            value = combine(value, symbol_of(r, access, access->cell.items[d]));
        return value;
    }
    const int64_t offset = offset_of(r, access);
    const Cell *cell = offset < 0 || r->base.failed ? NULL : r->sites[access->order].cells + offset;
    if (cell && cell->is_written) {
        const bool is_alive[] = {cell->iteration[0] == current_iteration(r, access, false),
                                 cell->iteration[1] == current_iteration(r, access, true)};
        r->minds_placing |= is_alive[0] != is_alive[1];
        if (is_alive[r->placed])
            return cell->value;
    }
    return cell && usage->is_param ? input_at(usage->buffer, integer(offset)) : plain(GARBAGE);
}

/* A store under a test of the data chooses between its value and the old one. */
static void write_cell(Run *r, const Access *access, const Usage *usage)
{
    const Expr *e = access->stored;
    Symbol value = e->kind == EXPR_BINARY
                       ? binary_symbol(r, access, e, r->sites[access->order].commutes)
                       : symbol_of(r, access, e);
    int64_t constant;
    value = try_evaluate(r, e, &constant) ? integer(constant) : value;
    EACH (i, access->tests)
        value =
            combine(combine(combine(plain(7), symbol_of(r, access, access->tests.items[i])), value),
                    read_cell(r, access, usage));
    const int64_t offset = offset_of(r, access);
    if (offset >= 0 && !r->base.failed)
        r->sites[access->order].cells[offset] = (Cell){
            value, true, {current_iteration(r, access, false), current_iteration(r, access, true)}};
    r->base.failed |= offset < 0;
}

static bool all_hold(Run *r, Exprs conditions)
{
    EACH (i, conditions)
        if (!expr_reads_memory(conditions.items[i]) && !int_evaluate(&r->base, conditions.items[i]))
            return false;
    return true;
}

static void bind_axes(Run *r, Axes axes)
{
    if (axes.items == r->bound.items && axes.count == r->bound.count)
        return;
    EACH (i, axes)
        r->values[axes.items[i].var->serial] = int_evaluate(&r->base, axes.items[i].value);
    r->bound = axes;
}

static void execute(Run *r, const Access *access)
{
    Site *site = &r->sites[access->order];
    const Usage *usage = site->usage;
    site->loaded = plain(GARBAGE);
    if (!usage || !all_hold(r, access->guards) || !all_hold(r, access->first))
        return;
    if (access->is_write || (usage->is_param && !usage->writes.count))
        bind_axes(r, access->scope_axes);
    if (access->is_write)
        write_cell(r, access, usage);
    else
        site->loaded = read_cell(r, access, usage);
}

/* Accesses [from, to), which share their first `depth` loops. */
static void run_accesses(Run *r, int from, int to, int depth)
{
    const Access *list = r->program->footprint.list.items;
    for (int i = from, end; i < to && !r->base.failed; i = end) {
        end = i + 1;
        if (list[i].loops.count == depth) {
            execute(r, &list[i]);
            continue;
        }
        const VarRange loop = list[i].domain.items[depth];
        while (end < to && list[end].loops.count > depth &&
               list[end].domain.items[depth].var == loop.var)
            end++;
        const int64_t start = int_evaluate(&r->base, loop.range.min),
                      stop = start + int_evaluate(&r->base, loop.range.extent);
        for (int64_t value = start; value < stop && !r->base.failed; value++) {
            r->values[loop.var->serial] = value;
            r->bound = (Axes){0};
            run_accesses(r, i, end, depth + 1);
        }
    }
}

/* Takes its executions from `*allowance`. */
static bool is_affordable(const Program *program, int64_t *allowance)
{
    double executions = 0, cells = 0;
    EACH (i, program->usages) {
        const Usage *usage = program->usages.items[i];
        const int64_t count =
            usage->writes.count || !usage->is_param ? cell_count(usage->buffer) : 0;
        if (usage->is_irregular || count < 0 || (cells += (double)count) > MAX_CELLS)
            return false;
        EACH (k, usage->all) {
            double times = 1;
            EACH (d, usage->all.items[k]->domain) {
                const Expr *extent = usage->all.items[k]->domain.items[d].range.extent;
                times *= extent->kind == EXPR_INT ? fabs((double)extent->value) : 1;
            }
            executions += times;
        }
    }
    if (executions > (double)int_min(MAX_EXECUTIONS, *allowance) ||
        program->footprint.irregular.count)
        return false;
    *allowance -= (int64_t)executions;
    return true;
}

static Run run(Arena *arena, Program *program, bool placed)
{
    enum { NODES_AN_EXECUTION = 100 };
    const Accesses list = program->footprint.list;
    const uint32_t serials = program->arena->home->last_serial + 1;
    Run r = {{var_value, .fuel = (int64_t)MAX_EXECUTIONS * NODES_AN_EXECUTION},
             program,
             placed,
             .values = NEW_ARRAY(arena, int64_t, serials),
             .sites = NEW_ARRAY(arena, Site, list.count)};
    for (uint32_t i = 0; i < serials; i++)
        r.values[i] = INT64_MIN;
    EACH (i, program->usages) {
        const Usage *usage = program->usages.items[i];
        if (usage->writes.count || !usage->is_param)
            map_put(arena, &r.cells, usage->buffer,
                    NEW_ARRAY(arena, Cell, cell_count(usage->buffer) + 1));
    }
    EACH (i, list) {
        const Access *access = &list.items[i];
        r.sites[i] = (Site){usage_of(program, access->buffer), map_get(&r.cells, access->buffer),
                            .commutes = access->is_write &&
                                        are_commuting_updates(program->arena, access, access)};
    }
    run_accesses(&r, 0, list.count, 0);
    return r;
}

static bool leave_same_cells(const Run *old, const Run *new, const Buffer *param)
{
    const Cell *const cells[] = {map_get(&old->cells, param), map_get(&new->cells, param)};
    for (int64_t i = 0; (cells[0] || cells[1]) && i < cell_count(param); i++) {
        Symbol sides[2];
        for (int side = 0; side < 2; side++)
            sides[side] = cells[side] && cells[side][i].is_written ? cells[side][i].value
                                                                   : input_at(param, integer(i));
        if (hash_of(sides[0]) != hash_of(sides[1]))
            return false;
    }
    return true;
}

static bool leave_same_params(const Run *old, const Run *new)
{
    const Params params = old->program->func->params;
    bool is_same = !new->base.failed;
    for (int i = 0; is_same && i < params.count; i++)
        is_same = !params.items[i].buffer || leave_same_cells(old, new, params.items[i].buffer);
    return is_same;
}

bool prove_by_running(Program *old, Program *new, int64_t *allowance, bool *keeps_cells)
{
    if (!is_affordable(old, allowance) || !is_affordable(new, allowance))
        return false;
    Arena *arena = arena_new();
    const Run before = run(arena, old, false),
              as_written = before.base.failed ? before : run(arena, new, false);
    const bool is_same = leave_same_params(&before, &as_written);
    if (is_same) {
        const Run as_built = as_written.minds_placing ? run(arena, new, true) : as_written;
        *keeps_cells = leave_same_params(&before, &as_built);
    }
    arena_free(arena);
    return is_same;
}
