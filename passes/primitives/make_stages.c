/* make_stages: the whole function at once; or else each run of nests that allows it. */
#include "passes/primitives/staging.h"

#include "ir/allocations.h"
#include "ir/query.h"
#include "ir/visit.h"
#include "passes/schedule/scope.h"

/* Each makes a proof start anew, and the validator gives up after a few. */
enum { MOST_KEPT_PARTS = 3 };

typedef struct {
    int from, to;
} Run;

typedef struct {
    Schedule *s;
    Block root;
    Exprs facts;
    Stmts parts; /* of its body, but for the opening and the allocations */
    Map users;   /* a buffer -> the run of parts from the first that touches it to the last */
    Run run;
    Staging staged; /* what has been made of that run */
} Body;

static Accesses accesses_in(const Body *b, Run run)
{
    Arena *arena = b->s->arena;
    return footprint_of(arena, (Stmts){0},
                        stmt_seq(arena, SLICE(Stmts, b->parts, run.from, run.to)), NULL)
        .list;
}

static void note_users(Body *b)
{
    EACH (i, b->parts) {
        const Accesses all = accesses_in(b, (Run){i, i + 1});
        EACH (k, all) {
            const Run *known = map_get(&b->users, all.items[k].buffer);
            const Run users = {known ? known->from : i, i + 1};
            map_put(b->s->arena, &b->users, all.items[k].buffer,
                    arena_copy(b->s->arena, &users, sizeof users));
        }
    }
}

/* The temporaries that the run shares with other parts count as its parameters. */
static void stage_run(Schedule *s, void *context)
{
    Body *b = context;
    Func func = *s->state.func;
    const Accesses all = b->users.count ? accesses_in(b, b->run) : (Accesses){0};
    EACH (i, all) {
        const Run *users = map_get(&b->users, all.items[i].buffer);
        if ((users->from < b->run.from || users->to > b->run.to) &&
            !func_has_param(&func, all.items[i].buffer))
            PUSH(s->arena, func.params, (Param){.buffer = all.items[i].buffer});
    }
    func.body = stmt_block(
        s->arena,
        (Block){"root", .matches = b->root.matches,
                .body = stmt_seq(s->arena, SLICE(Stmts, b->parts, b->run.from, b->run.to))});
    stage_function(&b->staged, func_new(s->arena, func));
}

static bool try_run(Body *b, Run run)
{
    b->run = run;
    b->staged = (Staging){b->s, b->facts, .nests = {0}};
    return sch_try(b->s, stage_run, b);
}

static bool are_stages_already(const Body *b, Run run)
{
    for (int i = run.from; i < run.to; i++) {
        const Stmt *nest = b->parts.items[i];
        while (nest->kind == STMT_FOR)
            nest = nest->loop.body;
        if (nest->kind != STMT_BLOCK || nest->block->body->holds & HAS_BLOCK ||
            !has_own_loops(b->s, nest) ||
            !(is_complete_block(b->s, nest) || is_reduction_block(b->s, nest)))
            return false;
    }
    return true;
}

/* A part stays if it cannot be staged alone, or if it writes a buffer that such a one writes: the
 * stores to that are proved one by one. NULL if too many stay. */
static bool *find_kept_parts(Body *b)
{
    Arena *arena = b->s->arena;
    bool *is_kept = NEW_ARRAY(arena, bool, b->parts.count);
    Map stateful = {0};
    int kept = 0;
    EACH (i, b->parts) {
        is_kept[i] = !try_run(b, (Run){i, i + 1});
        if ((kept += is_kept[i]) > MOST_KEPT_PARTS)
            return NULL;
        const Accesses all = is_kept[i] ? accesses_in(b, (Run){i, i + 1}) : (Accesses){0};
        EACH (k, all)
            if (all.items[k].is_write)
                map_put(arena, &stateful, all.items[k].buffer, b);
    }
    EACH (i, b->parts) {
        const Accesses all = accesses_in(b, (Run){i, i + 1});
        EACH (k, all)
            is_kept[i] |= all.items[k].is_write && map_get(&stateful, all.items[k].buffer);
    }
    return is_kept;
}

/* Leaves all the parts in b->staged, whether they are new or kept. Repeats the refusal of the whole
 * if none is new. */
static void stage_by_runs(Body *b)
{
    Schedule *s = b->s;
    const StepDiag reason = s->refusal;
    Staging all = {.s = s};
    bool has_names = b->root.matches.count, is_any_new = false;
    EACH (i, b->parts)
        has_names |= b->parts.items[i]->kind == STMT_BIND || b->parts.items[i]->kind == STMT_DECL;
    if (has_names)
        sch_rethrow(s);
    note_users(b);
    const bool *is_kept = find_kept_parts(b);
    for (Run run = {0, 0}; is_kept && run.to < b->parts.count; run.from = run.to) {
        while (run.to < b->parts.count && !is_kept[run.to])
            run.to++;
        if (!are_stages_already(b, run) && try_run(b, run)) {
            PUSH_ALL(s->arena, all.allocs, b->staged.allocs);
            PUSH_ALL(s->arena, all.versions, b->staged.versions);
            PUSH_ALL(s->arena, all.nests, b->staged.nests);
            run.from = run.to;
            is_any_new = true;
        }
        run.to += run.to < b->parts.count;
        PUSH_ALL(s->arena, all.nests, SLICE(Stmts, b->parts, run.from, run.to));
    }
    s->refusal = reason;
    if (!is_any_new)
        sch_rethrow(s);
    b->staged = all;
}

/* What a block allocates lives only in the loops around all its uses. */
static bool root_may_allocate(const Body *b, const Stmt *allocation)
{
    const Run *users = map_get(&b->users, allocation->buffer);
    return users && users->to - users->from > 1 && !allocation->buffer->is_scalar &&
           !allocation->annotations.count;
}

typedef struct {
    Rewriter base;
    Schedule *s;
    Map names;
    Values blocks;
} Namer;

static const Stmt *name_new_blocks(Rewriter *r, const Stmt *node)
{
    Namer *namer = (Namer *)r;
    if (node->id && sch_current(namer->s, node))
        return node;
    if (node->kind != STMT_BLOCK)
        return stmt_map(r, node);
    Block block = *node->block;
    block.name = unused_name(r->arena, &namer->names, block.name);
    PUSH(r->arena, namer->blocks, sch_handle(node));
    return stmt_with_block(r->arena, node, block);
}

Value prim_make_stages(Schedule *s, Value *arg)
{
    (void)arg;
    Arena *arena = s->arena;
    Body b = {s, root_of_plain_loops(s), func_facts(arena, s->state.func), .parts = {0}};
    const Stmts written = stmt_parts(arena, b.root.body);
    Stmts body = {0}, allocations = {0};
    EACH (i, written) {
        const Stmt *part = written.items[i];
        Stmts *list = part->kind == STMT_ASSERT && body.count == i ? &body
                      : part->kind == STMT_ALLOC                   ? &allocations
                                                                   : &b.parts;
        PUSH(arena, *list, part);
    }
    const bool is_whole = try_run(&b, (Run){0, b.parts.count});
    if (!is_whole)
        stage_by_runs(&b);
    if (!b.staged.nests.count)
        refuse(s, NO_NODES, "the function changes none of its parameters");

    Namer namer = {{arena, .stmt = name_new_blocks}, s, .blocks = {0}};
    const Stmt *nests = stmt_seq(arena, b.staged.nests);
    const Stmts blocks = stmt_blocks(arena, nests);
    unused_name(arena, &namer.names, "root");
    EACH (i, blocks)
        if (sch_current(s, blocks.items[i]))
            unused_name(arena, &namer.names, blocks.items[i]->block->name);
    const Buffers allocs = block_allocs(arena, &b.root);
    for (int i = 0; !is_whole && i < allocs.count; i++)
        if (stmt_uses_buffer(nests, allocs.items[i]))
            PUSH(arena, b.staged.allocs, allocs.items[i]);
    for (int i = 0; !is_whole && i < allocations.count; i++) {
        const Stmt *allocation = allocations.items[i];
        if (!stmt_uses_buffer(nests, allocation->buffer))
            continue;
        if (root_may_allocate(&b, allocation))
            PUSH(arena, b.staged.allocs, allocation->buffer);
        else
            PUSH(arena, body, allocation);
    }
    EACH (i, b.staged.versions)
        sch_claim(s, b.staged.versions.items[i].old, b.staged.versions.items[i].new);
    PUSH(arena, body, name_new_blocks(&namer.base, nests));
    set_root(s, (Block){.allocs = b.staged.allocs, .body = stmt_seq(arena, body)});
    return LIST_FROM(namer.blocks);
}
