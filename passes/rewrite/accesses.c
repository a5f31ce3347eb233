/* Puts the collector of accesses to the schedule's current function. */
#include "passes/rewrite/accesses.h"

#include "passes/schedule/scope.h"

Accesses sch_accesses_of(Schedule *s, const Stmt *node)
{
    return footprint_of(s->arena, sch_path(s, node), sch_current(s, node), NULL).list;
}

Accesses sch_accesses_to(Schedule *s, const Buffer *buffer)
{
    return footprint_of(s->arena, (Stmts){0}, s->state.func->body, buffer).list;
}

Access with_known_sizes(Schedule *s, Access access)
{
    const Exprs facts = func_facts(s->arena, s->state.func);
    PUSH_ALL(s->arena, access.guards, facts);
    return access;
}
