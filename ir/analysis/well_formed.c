/* Checks that names are used only where they are defined, and that blocks keep to their regions. */
#include "ir/analysis/well_formed.h"

#include "ir/base/map.h"
#include "ir/query.h"
#include "ir/visit.h"

typedef struct {
    Visitor base;
    Arena *arena;
    Map in_force, reported;
    LIST_OF(const void *) definitions;
    const Stmt *user;
    Flaws found;
} Names;

static void define(Names *names, const void *entity)
{
    if (map_get(&names->in_force, entity))
        return;
    map_put(names->arena, &names->in_force, entity, entity);
    PUSH(names->arena, names->definitions, entity);
}

static void end_scope(Names *names, int mark)
{
    for (int i = mark; i < names->definitions.count; i++)
        map_put(names->arena, &names->in_force, names->definitions.items[i], NULL);
    TRUNCATE(names->definitions, mark);
}

static void use(Names *names, const void *entity, const char *name)
{
    if (map_get(&names->in_force, entity) || map_get(&names->reported, entity))
        return;
    map_put(names->arena, &names->reported, entity, entity);
    PUSH(names->arena, names->found,
         (Flaw){"undefined-name",
                arena_printf(names->arena, "%s is used, but nothing defines it", name),
                names->user});
}

static void use_indices(Names *names, const Buffer *buffer, Exprs indices)
{
    for (int i = 0; i < indices.count - 1; i++)
        if (indices.items[i]->dtype.lanes != 1)
            PUSH(names->arena, names->found,
                 (Flaw){"malformed",
                        arena_printf(names->arena, "only the last index of %s may be a vector",
                                     buffer->name),
                        names->user});
}

static void use_expr(Visitor *v, const Expr *e)
{
    Names *names = (Names *)v;
    if (e->kind <= EXPR_VAR) {
        if (e->kind == EXPR_VAR)
            use(names, e, e->name);
        return;
    }
    const int mark = names->definitions.count;
    if (e->kind == EXPR_LOAD || e->kind == EXPR_DATA)
        use(names, e->buffer, e->buffer->name);
    if (e->kind == EXPR_LOAD)
        use_indices(names, e->buffer, e->args);
    if (expr_is_call(e, BUILTIN_ADDRESS_OF) && e->args.items[0]->kind != EXPR_LOAD &&
        e->args.items[0]->dtype.code != TYPE_HANDLE && e->args.items[0]->kind != EXPR_VAR)
        PUSH(
            names->arena, names->found,
            (Flaw){"malformed", "T.address_of is given a value that is in no buffer", names->user});
    if (e->kind == EXPR_LET)
        define(names, e->a);
    if (e->mentions && e->kind != EXPR_REDUCER)
        expr_walk(v, e);
    end_scope(names, mark);
}

/* Matching a buffer gives values to the variables in its description. */
static void define_matched(Names *names, const Buffer *buffer)
{
    Exprs parts = buffer->shape, vars = {0};
    PUSH_ALL(names->arena, parts, buffer->strides);
    PUSH(names->arena, parts, buffer->elem_offset);
    PUSH(names->arena, parts, buffer->data);
    EACH (i, parts)
        if (parts.items[i])
            expr_collect_vars(names->arena, parts.items[i], &vars);
    EACH (i, vars)
        define(names, vars.items[i]);
    define(names, buffer);
}

static void use_match(Names *names, Match match)
{
    const Ranges ranges = match.source.ranges;
    const Exprs shape = match.buffer->shape;
    use(names, match.source.buffer, match.source.buffer->name);
    bool fits = shape.count <= ranges.count;
    for (int i = 0, d = shape.count - ranges.count; i < ranges.count && fits; i++, d++)
        fits = ranges.items[i].extent->kind != EXPR_INT ||
               (d >= 0 && shape.items[d]->kind != EXPR_INT) ||
               ranges.items[i].extent->value == (d < 0 ? 1 : shape.items[d]->value);
    if (!fits)
        PUSH(names->arena, names->found,
             (Flaw){"malformed",
                    arena_printf(names->arena,
                                 "%s does not have the shape of the part of %s that it matches",
                                 match.buffer->name, match.source.buffer->name),
                    names->user});
}

static void enter_block(Names *names, const Block *block)
{
    EACH (i, block->axes)
        use_expr(&names->base, block->axes.items[i].value);
    EACH (i, block->axes)
        define(names, block->axes.items[i].var);
    EACH (i, block->allocs)
        define(names, block->allocs.items[i]);
    EACH (i, block->matches) {
        use_match(names, block->matches.items[i]);
        define_matched(names, block->matches.items[i].buffer);
    }
    Regions regions = block->reads;
    PUSH_ALL(names->arena, regions, block->writes);
    EACH (i, regions)
        use(names, regions.items[i].buffer, regions.items[i].buffer->name);
}

static void use_attr(Names *names, const Attr *attr)
{
    if (attr->kind == ATTR_EXPR)
        use_expr(&names->base, attr->expr);
    for (int i = 0; attr->kind == ATTR_ARRAY && i < attr->array.count; i++)
        use_attr(names, attr->array.items[i]);
    for (int i = 0; attr->kind == ATTR_MAP && i < attr->map.count; i++)
        use_attr(names, attr->map.items[i].value);
}

static void use_stmt(Visitor *v, const Stmt *s)
{
    Names *names = (Names *)v;
    const int mark = names->definitions.count;
    names->user = s;
    if (s->kind == STMT_BLOCK) {
        enter_block(names, s->block);
    } else if (s->kind == STMT_FOR || s->kind == STMT_LAUNCH) {
        use_expr(v, s->loop.min);
        use_expr(v, s->loop.extent);
        define(names, s->loop.var);
    } else if (s->kind == STMT_STORE) {
        use(names, s->store.buffer, s->store.buffer->name);
        use_indices(names, s->store.buffer, s->store.indices);
    }
    EACH (i, s->annotations)
        use_attr(names, s->annotations.items[i].value);
    stmt_walk(v, s);
    end_scope(names, mark);
    if (s->kind == STMT_BIND)
        define(names, s->bind.var);
    if (s->kind == STMT_ALLOC || s->kind == STMT_DECL)
        define(names, s->buffer);
}

Flaws find_flaws(Arena *arena, const Func *func)
{
    Names names = {.base = {use_stmt, use_expr}, .arena = arena};
    EACH (i, func->params)
        if (func->params.items[i].buffer)
            define_matched(&names, func->params.items[i].buffer);
        else
            define(&names, func->params.items[i].var);
    use_stmt(&names.base, func->body);
    return names.found;
}

/* The condition that the access is in none of the regions. */
static const Expr *outside(Arena *arena, const Access *access, Regions regions)
{
    const Expr *in_none = expr_bool(arena, true);
    EACH (i, regions) {
        const Region *region = &regions.items[i];
        if (region->buffer != access->buffer)
            continue;
        const Expr *leaves = expr_bool(arena, false);
        EACH (j, region->ranges) {
            const Range range = region->ranges.items[j];
            const Expr *index = access->indices.items[j];
            if (index != range.min &&
                !(expr_is_int(range.min, 0) && range.extent == region->buffer->shape.items[j]))
                leaves = expr_or(
                    arena, leaves,
                    expr_or(arena, expr_lt(arena, index, range.min),
                            expr_ge(arena, index, expr_add(arena, range.min, range.extent))));
        }
        in_none = expr_and(arena, in_none, leaves);
    }
    return in_none;
}

static Map own_buffers(Arena *arena, const Stmt *tree)
{
    const unsigned kinds = KIND(STMT_ALLOC) | KIND(STMT_DECL) | KIND(STMT_BLOCK);
    const Stmts nodes = find_stmts(arena, tree, (NodeQuery){.kinds = kinds});
    Map own = {0};
    EACH (i, nodes) {
        const Stmt *s = nodes.items[i];
        const Buffers allocs = s->kind == STMT_BLOCK
                                   ? s->block->allocs
                                   : LIST_LITERAL(Buffers, const Buffer *, s->buffer);
        EACH (j, allocs)
            map_put(arena, &own, allocs.items[j], s);
        for (int j = 0; s->kind == STMT_BLOCK && j < s->block->matches.count; j++)
            map_put(arena, &own, s->block->matches.items[j].buffer, s);
    }
    return own;
}

static bool is_undeclared(Arena *arena, const Stmt *node, Access access)
{
    const Block *block = node->block;
    const Expr *escapes = outside(arena, &access, access.is_write ? block->writes : block->reads);
    if (!access.is_write && (block->init || (access.block && access.block->block->init)))
        escapes = expr_and(arena, escapes, outside(arena, &access, block->writes));
    if (access.is_opaque || expr_is_int(escapes, 0))
        return false;

    EACH (i, block->axes)
        PUSH(arena, access.domain,
             (VarRange){block->axes.items[i].var, block->axes.items[i].domain});
    const Exprs inside = access_in_bounds(arena, &access);
    PUSH_ALL(arena, access.guards, inside);
    const Answer answer = access_solve(arena, &access, escapes).answer;
    return answer == ANSWER_EXAMPLE || (answer == ANSWER_DATA && expr_is_int(escapes, 1));
}

Accesses find_undeclared_accesses(Arena *arena, const Stmt *block)
{
    const Stmt *contents = stmt_seq(arena, STMTS(block->block->init, block->block->body));
    const Accesses all = footprint_of(arena, (Stmts){0}, contents, NULL).list;
    Accesses found = {0};
    Map settled = own_buffers(arena, block);
    EACH (i, all)
        if (!map_get(&settled, all.items[i].buffer) && is_undeclared(arena, block, all.items[i])) {
            map_put(arena, &settled, all.items[i].buffer, block);
            PUSH(arena, found, all.items[i]);
        }
    return found;
}
