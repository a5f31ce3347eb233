/* Questions about one access, and its description in messages. footprint.c finds the accesses. */
#include "ir/analysis/access.h"

#include "ir/print/print.h"
#include "ir/query.h"
#include "ir/subst.h"

Subst access_bindings(Arena *arena, const Access *access)
{
    Subst bindings = {0};
    EACH (i, access->scope_axes)
        subst_add(arena, &bindings, access->scope_axes.items[i].var,
                  access->scope_axes.items[i].value);
    return bindings;
}

Accesses accesses_to(Arena *arena, Accesses list, const Buffer *buffer)
{
    Accesses found = {0};
    EACH (i, list)
        if (list.items[i].buffer == buffer)
            PUSH(arena, found, list.items[i]);
    return found;
}

Buffers accesses_written(Arena *arena, Accesses list)
{
    Buffers written = {0};
    Map seen = {0};
    EACH (i, list) {
        const Buffer *buffer = list.items[i].buffer;
        if (list.items[i].is_write && !map_get(&seen, buffer)) {
            map_put(arena, &seen, buffer, buffer);
            PUSH(arena, written, buffer);
        }
    }
    return written;
}

int access_shared_loops(const Access *a, const Access *b)
{
    int count = 0;
    while (count < a->loops.count && count < b->loops.count &&
           (a->loops.items[count] == b->loops.items[count] ||
            a->domain.items[count].var == b->domain.items[count].var))
        count++;
    return count;
}

Exprs access_conditions(Arena *arena, const Access *access)
{
    Exprs conditions = access->guards;
    PUSH_ALL(arena, conditions, access->first);
    return conditions;
}

bool access_accumulates(const Access *write)
{
    return write->value && expr_uses_buffer(write->value, write->buffer);
}

bool access_depends_on_data(const Access *access)
{
    unsigned holds = 0;
    EACH (i, access->indices)
        holds |= access->indices.items[i]->holds;
    EACH (i, access->guards)
        holds |= access->guards.items[i]->holds;
    EACH (i, access->domain)
        holds |=
            access->domain.items[i].range.min->holds | access->domain.items[i].range.extent->holds;
    return holds & (HAS_LOAD | HAS_EFFECT);
}

Analyzer *access_analyzer(Arena *arena, const Access *access)
{
    Analyzer *an = analyzer_new(arena);
    analyzer_bind_domain(an, access->domain);
    EACH (i, access->guards)
        if (!(access->guards.items[i]->holds & HAS_LOAD))
            analyzer_assume(an, access->guards.items[i]);
    return an;
}

Solution access_solve(Arena *arena, const Access *access, const Expr *condition)
{
    if (expr_is_int(condition, 0))
        return (Solution){.answer = ANSWER_NEVER};
    Exprs conditions = access_conditions(arena, access);
    PUSH(arena, conditions, condition);
    return solve(arena, access->domain, conditions);
}

Exprs access_in_bounds(Arena *arena, const Access *access)
{
    Exprs conditions = {0};
    EACH (i, access->indices) {
        const Expr *index = access->indices.items[i];
        PUSH(arena, conditions, expr_op_int(arena, OP_GE, index, 0));
        PUSH(arena, conditions, expr_lt(arena, index, access->buffer->shape.items[i]));
    }
    return conditions;
}

Solution access_out_of_bounds(Arena *arena, const Access *access)
{
    Analyzer *an = access_analyzer(arena, access);
    const Exprs inside = access_in_bounds(arena, access);
    Solution worst = {.answer = ANSWER_NEVER};
    for (int i = 0; i < inside.count && worst.answer != ANSWER_EXAMPLE; i++) {
        if (can_prove(an, inside.items[i]))
            continue;
        const Solution solution = access_solve(arena, access, expr_not(arena, inside.items[i]));
        worst = solution.answer > worst.answer ? solution : worst;
    }
    return worst;
}

const char *access_text(Arena *arena, const Access *access)
{
    const char *text = arena_printf(arena, "the %s %s", access->is_write ? "write to" : "read of",
                                    expr_text(arena, access->spelled));
    const bool is_in_block = access->block && !same_text(access->block->block->name, "root");
    return is_in_block ? arena_printf(arena, "%s in %s", text, stmt_label(arena, access->block))
                       : text;
}

const char *iteration_text(Arena *arena, Exprs vars, const Solution *solution)
{
    enum { MOST_SHOWN = 6 };
    Text text = {.arena = arena};
    int shown = 0;
    EACH (i, vars) {
        const int64_t value = solution_value(solution, vars.items[i]);
        if (exprs_find(solution->vars, vars.items[i]) >= 0 && (value || vars.count <= MOST_SHOWN))
            text_printf(&text, "%s%s = %lld", shown++ ? ", " : " at ", vars.items[i]->name,
                        (long long)value);
    }
    if (vars.count > MOST_SHOWN && shown < vars.count)
        text_add(&text, shown ? " (other loops at 0)" : " in the first iteration");
    return text_string(&text);
}

bool access_reduces_over(const Access *access, const Expr *var)
{
    EACH (i, access->axes)
        if (access->block->block->axes.items[i].kind == AXIS_REDUCE &&
            expr_uses(access->axes.items[i], var))
            return true;
    return false;
}

Exprs access_loop_vars(Arena *arena, const Access *access)
{
    Exprs vars = {0};
    EACH (i, access->loops)
        PUSH(arena, vars, access->domain.items[i].var);
    return vars;
}

void detach_loops(Arena *arena, Access *access, int shared)
{
    Subst fresh = {0};
    UNSHARE(arena, access->loops);
    UNSHARE(arena, access->domain);
    for (int i = shared; i < access->domain.count; i++) {
        VarRange *loop = &access->domain.items[i];
        const Expr *var = expr_var_with_suffix(arena, loop->var, "");
        subst_add(arena, &fresh, loop->var, var);
        *loop = (VarRange){var, range_subst(arena, loop->range, &fresh)};
        if (i < access->loops.count)
            access->loops.items[i] = stmt_for(arena, var, loop->range.extent, access->stmt);
    }
    access->indices = exprs_subst(arena, access->indices, &fresh);
    access->axes = exprs_subst(arena, access->axes, &fresh);
    access->guards = exprs_subst(arena, access->guards, &fresh);
    access->first = exprs_subst(arena, access->first, &fresh);
}
