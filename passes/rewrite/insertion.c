/* Lists the users of a buffer in program order, and finds the point between them where a copy
 * belongs. */
#include "passes/rewrite/insertion.h"

#include "ir/analysis/access.h"
#include "ir/analysis/premises.h"
#include "ir/query.h"
#include "ir/sequence.h"
#include "ir/visit.h"
#include "passes/rewrite/nest.h"

bool is_temporary(const Stmt *scope, const Buffer *buffer)
{
    return buffers_find(scope->block->allocs, buffer) >= 0;
}

static bool needs_its_place(Schedule *s, const Stmt *block, const Expr *load)
{
    if (stmt_really_writes(top_nest(s, block), load->buffer))
        return true;
    const Nest nest = nest_of(s, sch_scope(s, block), block);
    const Access lookup = {
        .buffer = load->buffer, .indices = load->args, .domain = sch_loop_domain(s, block, NULL)};
    return nest_guards(s->arena, &nest).count &&
           access_out_of_bounds(s->arena, &lookup).answer != ANSWER_NEVER;
}

/* The loops that the dividend uses are running, so their extents are positive. */
static bool has_positive_divisor(Schedule *s, const Stmt *block, const Expr *division)
{
    const Expr *claim = expr_op_int(s->arena, OP_GT, division->b, 0);
    if (can_prove(nest_analyzer(s, &(Nest){.block = block}), claim))
        return true;
    const Domain around = sch_loop_domain(s, block, NULL);
    Domain running = {0};
    for (int i = around.count - 1; i >= 0; i--)
        if (expr_uses(division->a, around.items[i].var))
            PUSH(s->arena, running, around.items[i]);
    return premises_imply(premises_new(s->arena, running, func_facts(s->arena, s->state.func)),
                          claim);
}

/* Evaluated outside the block's guards, it could read outside a buffer or divide by 0. */
static bool may_fault(Schedule *s, const Stmt *block, const Expr *end)
{
    if (!end)
        return false;
    const Exprs parts =
        find_subexprs(s->arena, end, (NodeQuery){.kinds = KIND(EXPR_LOAD) | KIND(EXPR_BINARY)});
    EACH (i, parts) {
        const Expr *e = parts.items[i];
        if (e->kind == EXPR_LOAD && e->depth > 1 && needs_its_place(s, block, e))
            return true;
        if (expr_is_division(e) && e->b->depth > 1 && !(e->b->holds & HAS_CALL) &&
            !has_positive_divisor(s, block, e))
            return true;
    }
    return false;
}

Interval outside_guards(Schedule *s, const Stmt *block, Interval span)
{
    return may_fault(s, block, span.min) || may_fault(s, block, span.max) ? INTERVAL_EVERYTHING
                                                                          : span;
}

Domain threads_sharing(Schedule *s, const Stmt *loop, StorageScope scope)
{
    const bool is_warp = scope.kind == SCOPE_WARP;
    Domain threads = {0};
    if (!is_warp && !scope_is_shared(scope))
        return threads;
    for (const Stmt *node = loop; node; node = sch_parent(s, node))
        if (node->kind == STMT_FOR && node->loop.kind == LOOP_THREAD &&
            (is_warp ? node->loop.axis == THREAD_X : !is_block_axis(node->loop.axis)))
            PUSH(s->arena, threads, (VarRange){node->loop.var, loop_range(node)});
    return threads;
}

/* Users */

typedef struct {
    Visitor base;
    Schedule *s;
    const Buffer *buffer;
    Stmts wanted; /* if any, readers that are not among them may be left out */
    Stmts path;
    Users users;
} UserSearch;

static bool may_matter(const UserSearch *search, const Stmt *stmt)
{
    EACH (i, search->wanted)
        if (stmt_may_hold(stmt, search->wanted.items[i]))
            return true;
    return !search->wanted.count || stmt->holds & HAS_DATA ||
           mentions_meet(stmt->outputs, search->buffer->mention);
}

static void add_user(UserSearch *search, bool writes)
{
    const Stmt *stmt = LAST(search->path);
    if (!search->users.count || LAST(search->users).stmt != stmt)
        PUSH(search->s->arena, search->users, (User){stmt, search->path, writes});
}

static void find_use_in_expr(Visitor *v, const Expr *e)
{
    UserSearch *search = (UserSearch *)v;
    if (expr_uses_buffer(e, search->buffer))
        add_user(search, e->holds & HAS_DATA);
}

static void find_users(Visitor *v, const Stmt *stmt)
{
    UserSearch *search = (UserSearch *)v;
    const Buffer *buffer = search->buffer;
    if ((stmt->mentions & buffer->mention) != buffer->mention || !may_matter(search, stmt))
        return;
    const Stmts outer = search->path;
    if (stmt->kind != STMT_SEQ || !outer.count || LAST(outer)->kind != STMT_SEQ) /* no run */
        PUSH(search->s->arena, search->path, stmt);
    if (stmt->kind == STMT_BLOCK) {
        if (stmt_uses_buffer(stmt, buffer))
            add_user(search, regions_find(stmt->block->writes, buffer) >= 0 ||
                                 stmt_really_writes(stmt, buffer));
    } else if (stmt->kind == STMT_STORE && stmt->store.buffer == buffer) {
        add_user(search, true);
    } else if (stmt->kind == STMT_ALLOC || stmt->kind == STMT_DECL) {
        if (stmt->buffer == buffer || stmt_uses_buffer(stmt, buffer))
            add_user(search, true);
    } else {
        stmt_walk_mentioning(v, stmt, &buffer->mention);
    }
    search->path = outer;
}

static Users search_users(Schedule *s, const Stmt *scope, const Buffer *buffer, Stmts wanted)
{
    UserSearch search = {
        .base = {find_users, find_use_in_expr}, .s = s, .buffer = buffer, .wanted = wanted};
    find_users(&search.base, scope->block->body);
    return search.users;
}

Users scope_users(Schedule *s, const Stmt *scope, const Buffer *buffer)
{
    return search_users(s, scope, buffer, (Stmts){0});
}

Users scope_users_for(Schedule *s, const Stmt *scope, const Buffer *buffer, Stmts blocks)
{
    const Users some = search_users(s, scope, buffer, blocks);
    EACH (i, some)
        if (some.items[i].writes)
            return scope_users(s, scope, buffer);
    return some;
}

int users_find(Users users, const Stmt *stmt)
{
    EACH (i, users)
        if (users.items[i].stmt == stmt)
            return i;
    return -1;
}

int only_writer(Schedule *s, Users users, const Buffer *buffer)
{
    int found = -1;
    EACH (i, users) {
        if (!users.items[i].writes || users.items[i].stmt->kind != STMT_BLOCK)
            continue;
        if (found >= 0)
            refuse(s, NODES(users.items[found].stmt, users.items[i].stmt),
                   "buffer %s must have one writer in its scope, but both {0} and {1} write it",
                   buffer->name);
        found = i;
    }
    return found;
}

/* Insertion points */

static InsertionPoint point_at_start(const Stmt *holder)
{
    InsertionPoint point = {holder, stmt_body(holder), 0};
    while (point.sequence->kind == STMT_SEQ && point.at < point.sequence->seq.count &&
           point.sequence->seq.items[point.at]->kind == STMT_ASSERT)
        point.at++;
    return point;
}

static InsertionPoint point_at_end(const Stmt *holder)
{
    return (InsertionPoint){holder, stmt_body(holder), stmt_part_count(stmt_body(holder))};
}

InsertionPoint point_before(Schedule *s, const Stmt *holder, const Stmt *node)
{
    InsertionPoint point = point_at_start(holder);
    const Stmt *child = node;
    while (sch_parent(s, child) && sch_parent(s, child)->id != holder->id)
        child = sch_parent(s, child);
    const int at = seq_find(point.sequence, child);
    if (at >= 0)
        return (InsertionPoint){holder, point.sequence, at};
    const Stmts parts = stmt_parts(s->arena, point.sequence);
    while (point.at < parts.count &&
           (parts.items[point.at]->id ? parts.items[point.at]->id != child->id
                                      : !stmt_find_id(parts.items[point.at], child->id)))
        point.at++;
    if (point.at == parts.count)
        refuse(s, NODES(node, holder), "{0} is in the init of {1}, where no copy can be placed");
    return point;
}

InsertionPoint point_after(Schedule *s, const Stmt *holder, const Stmt *node)
{
    InsertionPoint point = point_before(s, holder, node);
    point.at++;
    return point;
}

const Stmt *top_nest(Schedule *s, const Stmt *node)
{
    const InsertionPoint point = point_before(s, sch_scope(s, node), node);
    return stmt_part(point.sequence, point.at);
}

/* Just before `later`, in the innermost sequence that also holds `earlier`. */
static InsertionPoint point_between(Schedule *s, const Stmt *scope, User earlier, User later)
{
    InsertionPoint point = {.holder = scope};
    int depth = 0;
    for (; depth < earlier.path.count && depth < later.path.count &&
           earlier.path.items[depth] == later.path.items[depth];
         depth++) {
        point.sequence = later.path.items[depth];
        if (point.sequence->kind == STMT_FOR)
            point.holder = point.sequence;
    }
    if (!point.sequence || point.sequence->kind != STMT_SEQ)
        refuse(s, NODES(earlier.stmt, later.stmt),
               "{0} and {1} do not follow one another, so no copy fits between them");
    point.at = seq_find(point.sequence, later.path.items[depth]);
    return point;
}

int user_position(Schedule *s, Users users, const Stmt *block)
{
    const int at = users_find(users, block);
    if (at < 0)
        refuse(s, NODES(block), "{0} is in an init, where no copy can be placed");
    return at;
}

Version version_seen_by(Schedule *s, Users users, const Stmt *block)
{
    const int at = user_position(s, users, block);
    Version version = {at + 1, at + 1};
    while (version.from > 0 && !users.items[version.from - 1].writes)
        version.from--;
    while (version.to < users.count && !users.items[version.to].writes)
        version.to++;
    return version;
}

static bool comes_before(User a, User b)
{
    int depth = 1;
    while (depth < a.path.count && depth < b.path.count &&
           a.path.items[depth] == b.path.items[depth])
        depth++;
    const Stmt *fork = a.path.items[depth - 1];
    return fork->kind == STMT_SEQ &&
           seq_find(fork, a.path.items[depth]) < seq_find(fork, b.path.items[depth]);
}

User first_dependent(Schedule *s, const Stmt *scope, User writer, User first, Stmts ignored)
{
    if (writer.stmt->kind != STMT_BLOCK || writer.stmt->block->writes.count < 2)
        return first;
    EACH (i, writer.stmt->block->writes) {
        const Users users = scope_users(s, scope, writer.stmt->block->writes.items[i].buffer);
        EACH (j, users) {
            const User user = users.items[j];
            if (comes_before(writer, user) && stmts_find(ignored, user.stmt) < 0 &&
                (!first.stmt || comes_before(user, first)))
                first = user;
        }
    }
    return first;
}

InsertionPoint point_for_version(Schedule *s, const Stmt *scope, Users users, Version version,
                                 Users readers)
{
    if (!readers.count)
        return version.from ? point_at_end(scope) : point_at_start(scope);
    return version.from ? point_between(s, scope, users.items[version.from - 1], readers.items[0])
                        : point_at_start(scope);
}

InsertionPoint point_for_copy_back(Schedule *s, const Stmt *scope, Users users, int writer,
                                   Stmts cached)
{
    const User source = users.items[writer];
    int next = writer + 1;
    while (next < users.count && stmts_find(cached, users.items[next].stmt) >= 0)
        next++;
    const User waiting = first_dependent(
        s, scope, source, next < users.count ? users.items[next] : (User){0}, cached);
    return waiting.stmt ? point_between(s, scope, source, waiting) : point_at_end(scope);
}

/* Edits */

void edit_insert(Schedule *s, ScopeEdit *edit, InsertionPoint point, const Stmt *stmt)
{
    PUSH(s->arena, edit->points, point);
    PUSH(s->arena, edit->inserted, stmt);
}

void edit_replace(Schedule *s, ScopeEdit *edit, const Stmt *old, const Stmt *replacement)
{
    PUSH(s->arena, edit->old, old);
    PUSH(s->arena, edit->replacements, replacement);
}

typedef struct {
    Rewriter base;
    const ScopeEdit *edit;
} Editor;

static const Stmt *edit_inside(Editor *editor, const Stmt *stmt)
{
    const ScopeEdit *edit = editor->edit;
    const int replaced = stmts_find(edit->old, stmt);
    if (replaced >= 0)
        return edit->replacements.items[replaced];
    bool affected = false;
    EACH (i, edit->points)
        affected |= stmt_may_hold(stmt, edit->points.items[i].sequence);
    EACH (i, edit->old)
        affected |= stmt_may_hold(stmt, edit->old.items[i]);
    return affected && stmt->kind != STMT_BLOCK ? stmt_map(&editor->base, stmt) : stmt;
}

static const Stmt *edit_stmt(Rewriter *r, const Stmt *stmt)
{
    Editor *editor = (Editor *)r;
    const ScopeEdit *edit = editor->edit;
    const Stmt *grown = stmt;
    Ints gaps = {0};
    EACH (i, edit->points) {
        const InsertionPoint point = edit->points.items[i];
        if (point.sequence != stmt)
            continue;
        int at = point.at;
        EACH (j, gaps)
            at += gaps.items[j] <= point.at;
        PUSH(r->arena, gaps, point.at);
        grown = seq_insert(r->arena, grown, at, edit->inserted.items[i]);
    }
    if (grown == stmt)
        return edit_inside(editor, stmt);
    if (stmt->kind == STMT_SEQ)
        return stmt_map(r, grown);
    return seq_replace(r->arena, grown, stmt, edit_inside(editor, stmt));
}

/* Covers the variables that the statement uses but does not define, sizes aside. */
static Mentions free_mentions(Schedule *s, const Stmt *stmt)
{
    Arena *arena = s->arena;
    const Exprs used = find_exprs(arena, stmt, (NodeQuery){.kinds = KIND(EXPR_VAR)});
    const Exprs defined = stmt_defined_vars(arena, stmt);
    Mentions mentions = 0;
    EACH (i, used)
        if (exprs_find(defined, used.items[i]) < 0 && exprs_find(sch_sizes(s), used.items[i]) < 0)
            mentions |= used.items[i]->mentions;
    return mentions;
}

static void require_bound_vars(Schedule *s, InsertionPoint point, const Stmt *inserted)
{
    const Mentions needed = free_mentions(s, inserted);
    const Stmts parts = needed ? stmt_parts(s->arena, point.sequence) : (Stmts){0};
    EACH (i, parts) {
        if (!(parts.items[i]->mentions & needed) ||
            (i < point.at && parts.items[i]->kind == STMT_BIND))
            continue;
        const Exprs vars = stmt_defined_vars(s->arena, parts.items[i]);
        EACH (v, vars)
            if (stmt_uses(inserted, vars.items[v]))
                refuse(s, NODES(parts.items[i]),
                       "the copy depends on %s, which is defined only in {0}", vars.items[v]->name);
    }
}

const Stmt *edit_apply(Schedule *s, const Stmt *scope, const ScopeEdit *edit)
{
    EACH (i, edit->points)
        require_bound_vars(s, edit->points.items[i], edit->inserted.items[i]);
    Editor editor = {{.arena = s->arena, .stmt = edit_stmt}, edit};
    Block block = *scope->block;
    block.body = edit_stmt(&editor.base, block.body);
    PUSH_ALL(s->arena, block.allocs, edit->allocs);
    sch_replace(s, scope, stmt_with_block(s->arena, scope, block));
    return sch_current(s, scope);
}
