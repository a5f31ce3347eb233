/* Where a node stands, and who shares buffers with it. */
#include "passes/schedule/scope.h"

#include "ir/query.h"
#include "ir/visit.h"
#include "passes/schedule/internal.h"

const Stmt *sch_scope(Schedule *s, const Stmt *node)
{
    const Stmt *scope = sch_parent(s, node);
    while (scope && scope->kind != STMT_BLOCK)
        scope = sch_parent(s, scope);
    if (!scope)
        refuse(s, NODES(node),
               node->kind == STMT_BLOCK ? "{0} is the root block, which this step cannot work on"
                                        : "{0} is not inside a block");
    return scope;
}

static Stmts ancestors(Schedule *s, const Stmt *node, bool within_scope)
{
    Stmts path = {0};
    for (const Stmt *p = sch_parent(s, node); p && !(within_scope && p->kind == STMT_BLOCK);
         p = sch_parent(s, p))
        path.count++;
    path.items = arena_alloc_raw(s->arena, sizeof *path.items * (size_t)path.count);
    for (int i = path.count - 1; i >= 0; i--)
        path.items[i] = node = sch_parent(s, node);
    return path;
}

Stmts sch_loops(Schedule *s, const Stmt *node)
{
    return ancestors(s, node, true);
}

Stmts sch_path(Schedule *s, const Stmt *node)
{
    return ancestors(s, node, false);
}

int loops_down_to(Schedule *s, const Stmt *node)
{
    int count = 0;
    for (; node; node = sch_parent(s, node))
        count += node->kind == STMT_FOR;
    return count;
}

bool sch_encloses(Schedule *s, const Stmt *outer, const Stmt *node)
{
    while (node && node->id != outer->id)
        node = sch_parent(s, node);
    return node != NULL;
}

const Stmt *sch_common_ancestor(Schedule *s, Stmts nodes)
{
    const Stmt *common = sch_current(s, nodes.items[0]);
    EACH (i, nodes)
        while (common && !sch_encloses(s, common, nodes.items[i]))
            common = sch_parent(s, common);
    return common;
}

Domain sch_loop_domain(Schedule *s, const Stmt *node, const Stmt *top)
{
    Domain domain = {0};
    for (const Stmt *p = sch_parent(s, node); p && !(top && p->id == top->id); p = sch_parent(s, p))
        if (p->kind == STMT_FOR)
            PUSH(s->arena, domain, (VarRange){p->loop.var, loop_range(p)});
    return domain;
}

Exprs sch_sizes(Schedule *s)
{
    const Params params = s->state.func->params;
    struct Facts *facts = s->facts;
    if (facts->symbols_of.items != params.items) {
        facts->symbols_of = scratch_holds(s, params.items) ? (Params){0} : params;
        facts->symbols = (Exprs){0};
        EACH (i, params)
            for (int j = 0; params.items[i].buffer && j < params.items[i].buffer->shape.count; j++)
                expr_collect_vars(s->lasting, params.items[i].buffer->shape.items[j],
                                  &facts->symbols);
    }
    return facts->symbols;
}

Analyzer *sch_analyzer(Schedule *s)
{
    Analyzer *an = analyzer_new(s->arena);
    const Exprs sizes = sch_sizes(s);
    EACH (i, sizes)
        analyzer_assume(an, expr_op_int(s->arena, OP_GE, sizes.items[i], 0));
    return an;
}

Analyzer *sch_analyzer_at(Schedule *s, const Stmt *node)
{
    Analyzer *an = sch_analyzer(s);
    Stmts path = sch_path(s, node);
    PUSH(s->arena, path, node);
    EACH (i, path) {
        const Stmt *p = path.items[i];
        if (p->kind == STMT_FOR)
            analyzer_bind(an, p->loop.var, loop_range(p));
        for (int j = 0; p->kind == STMT_BLOCK && j < p->block->axes.count; j++)
            analyzer_bind(an, p->block->axes.items[j].var, p->block->axes.items[j].domain);
    }
    return an;
}

/* The blocks of a scope that read one of `read` or write one of `written`, between two blocks. */
typedef struct {
    Visitor base;
    Arena *arena;
    Regions read, written;
    const Stmt *after, *before; /* either may be NULL */
    Mentions wanted, wanted_outputs;
    int most; /* that are sought; 0 for all */
    bool done;
    Stmts found;
} Users;

static bool share_a_buffer(Regions a, Regions b)
{
    EACH (i, a)
        if (regions_find(b, a.items[i].buffer) >= 0)
            return true;
    return false;
}

static inline bool may_be_user(const Users *users, const Stmt *node)
{
    return mentions_meet(node->mentions, users->wanted) ||
           mentions_meet(node->outputs, users->wanted_outputs);
}

static void find_users(Visitor *v, const Stmt *node)
{
    Users *users = (Users *)v;
    if (users->done || !may_be_user(users, node))
        return;
    while (node->kind == STMT_FOR)
        node = node->loop.body;
    if (node->kind == STMT_SEQ) {
        const Stmts parts = node->seq;
        EACH (i, parts)
            if (may_be_user(users, parts.items[i]))
                find_users(v, parts.items[i]);
    } else if (node->kind != STMT_BLOCK) {
        stmt_walk(v, node);
    } else if (users->after) {
        users->after = node->id == users->after->id ? NULL : users->after;
    } else if (users->before && node->id == users->before->id) {
        users->done = true;
    } else if (share_a_buffer(users->read, node->block->reads) ||
               share_a_buffer(users->written, node->block->writes)) {
        PUSH(users->arena, users->found, node);
        users->done = users->found.count == users->most;
    }
}

static Stmts scope_users(Schedule *s, const Stmt *scope, Users users)
{
    users.base.stmt = find_users;
    users.arena = s->arena;
    EACH (i, users.read)
        users.wanted |= users.read.items[i].buffer->mention;
    EACH (i, users.written)
        users.wanted_outputs |= users.written.items[i].buffer->mention;
    /* That block ends the search, so it must be met. */
    const Stmt *last = users.before ? sch_current(s, users.before) : NULL;
    if (last && last->outputs)
        users.wanted_outputs |= last->outputs;
    else if (last)
        users.wanted |= last->mentions;
    const Stmt *current = sch_current(s, scope);
    stmt_walk(&users.base, current ? current : scope);
    return users.found;
}

#define ONLY(wanted) LIST_LITERAL(Regions, Region, {.buffer = (wanted)})

Stmts scope_writers(Schedule *s, const Stmt *scope, const Buffer *buffer)
{
    return scope_users(s, scope, (Users){.written = ONLY(buffer)});
}

bool has_several_writers(Schedule *s, const Stmt *scope, const Buffer *buffer)
{
    return scope_users(s, scope, (Users){.written = ONLY(buffer), .most = 2}).count == 2;
}

Stmts scope_readers(Schedule *s, const Stmt *scope, const Buffer *buffer)
{
    return scope_users(s, scope, (Users){.read = ONLY(buffer)});
}

/* In the order of the block's regions, as TVM lists them. */
Stmts sch_producers(Schedule *s, const Stmt *block)
{
    const Stmt *scope = sch_scope(s, block);
    Regions used = block->block->reads;
    PUSH_ALL(s->arena, used, block->block->writes);
    Stmts producers = {0};
    EACH (i, used) {
        const Stmts writers =
            scope_users(s, scope, (Users){.written = ONLY(used.items[i].buffer), .before = block});
        const Stmts earlier = producers;
        EACH (j, writers)
            if (stmts_find(earlier, writers.items[j]) < 0)
                PUSH(s->arena, producers, writers.items[j]);
    }
    return producers;
}

Stmts sch_consumers(Schedule *s, const Stmt *block)
{
    const Regions writes = block->block->writes;
    return scope_users(s, sch_scope(s, block),
                       (Users){.read = writes, .written = writes, .after = block});
}

const Stmt *sch_buffer_owner(Schedule *s, const Stmt *node, const Buffer *buffer)
{
    for (node = sch_current(s, node); node; node = sch_parent(s, node)) {
        if (node->kind != STMT_BLOCK)
            continue;
        if (buffers_find(node->block->allocs, buffer) >= 0)
            return node;
        EACH (i, node->block->matches)
            if (node->block->matches.items[i].buffer == buffer)
                return node;
    }
    return NULL;
}

typedef struct {
    Map entries;
    int count;
} KeyIndex;

/* A list that grows in place keeps its index, which may also know of entries past this copy's end.
 */
bool sch_has_annotation(Schedule *s, const Stmt *node, const char *key)
{
    enum { LONG_LIST = 64 };
    const Attrs attrs = node->annotations;
    if (attrs.count < LONG_LIST || scratch_holds(s, attrs.items))
        return attrs_find(attrs, key) != NULL;
    KeyIndex *index = map_get(&s->facts->keys, attrs.items);
    if (!index)
        map_put(s->lasting, &s->facts->keys, attrs.items, index = NEW(s->lasting, KeyIndex));
    for (; index->count < attrs.count; index->count++) {
        const AttrEntry *entry = &attrs.items[index->count];
        map_put_text(s->lasting, &index->entries, arena_strdup(s->lasting, entry->key), entry);
    }
    const AttrEntry *found = map_get_text(&index->entries, key);
    return found && found < attrs.items + attrs.count;
}

static int find_by_name(Regions regions, const char *name, Arena *arena, Strings *names)
{
    EACH (i, regions) {
        if (same_text(regions.items[i].buffer->name, name))
            return i;
        PUSH(arena, *names, regions.items[i].buffer->name);
    }
    return -1;
}

int sch_region_index(Schedule *s, const Stmt *block, bool is_write, Value index_or_name)
{
    const Regions regions = is_write ? block->block->writes : block->block->reads;
    const char *verb = is_write ? "write" : "read";
    if (index_or_name.kind == V_STRING) {
        Strings names = {0};
        const int index = find_by_name(regions, index_or_name.string, s->arena, &names);
        if (index < 0)
            refuse(s, NODES(block), "{0} does not %s a buffer '%s'%s", verb, index_or_name.string,
                   text_suggestion(s->arena, index_or_name.string, names));
        return index;
    }
    if (index_or_name.integer < 0 || index_or_name.integer >= regions.count)
        refuse(s, NODES(block), "{0} %ss %d region%s, so it has no %s buffer at index %lld", verb,
               regions.count, regions.count == 1 ? "" : "s", verb,
               (long long)index_or_name.integer);
    return (int)index_or_name.integer;
}

static BufferChoice choose_by_name(Schedule *s, const Stmt *block, const char *name)
{
    Strings names = {0};
    const int write = find_by_name(block->block->writes, name, s->arena, &names);
    const int read = find_by_name(block->block->reads, name, s->arena, &names);
    if (read < 0 && write < 0)
        refuse(s, NODES(block), "{0} neither reads nor writes a buffer '%s'%s", name,
               text_suggestion(s->arena, name, names));
    if (read >= 0 && write >= 0 &&
        block->block->reads.items[read].buffer != block->block->writes.items[write].buffer)
        refuse(s, NODES(block), "{0} uses two buffers named '%s'; choose one by position", name);
    return (BufferChoice){.is_write = write >= 0, .index = write >= 0 ? write : read};
}

BufferChoice sch_choose_buffer(Schedule *s, const Stmt *block, Value *selector)
{
    BufferChoice choice;
    const Block *b = block->block;
    if (selector->kind == V_STRING) {
        choice = choose_by_name(s, block, selector->string);
    } else if (selector->kind == V_INT) {
        choice.is_write = selector->integer >= b->reads.count;
        choice.index =
            sch_region_index(s, block, choice.is_write,
                             INT(selector->integer - (choice.is_write ? b->reads.count : 0)));
    } else {
        const Values pair = selector->list;
        if (pair.count != 2 || pair.items[0].kind != V_STRING || pair.items[1].kind != V_INT)
            reject(s, "wrong-type",
                   "a buffer is chosen by its name, or as (\"read\", INDEX) or (\"write\", INDEX)");
        choice.is_write = same_text(pair.items[0].string, "write");
        if (!choice.is_write && !same_text(pair.items[0].string, "read"))
            refuse(s, NO_NODES, "a buffer is either 'read' or 'write', not '%s'",
                   pair.items[0].string);
        choice.index = sch_region_index(s, block, choice.is_write, pair.items[1]);
    }
    choice.buffer = (choice.is_write ? b->writes : b->reads).items[choice.index].buffer;
    *selector =
        value_copy(s->arena, LIST(STR(choice.is_write ? "write" : "read"), INT(choice.index)));
    return choice;
}
