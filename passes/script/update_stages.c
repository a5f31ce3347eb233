/* The stages of a buffer are its writers in program order, an init counting as one of its own. */
#include "ir/query.h"
#include "passes/script/runner.h"

typedef struct {
    const Stmt *block; /* as it was before the first step */
    bool is_scheduled, is_excused;
    Span span; /* of the step that scheduled it */
} Writer;

typedef struct {
    const Buffer *buffer;
    LIST_OF(Writer *) writers;
} Written;

struct Stages {
    LIST_OF(Written *) buffers; /* those with several writers */
    Map writers;                /* by id */
};

/* A block around others only repeats what they declare. */
static Stmts leaf_blocks(Runner *r)
{
    const Stmts blocks = stmt_blocks(r->arena, r->s->state.func->body);
    Stmts leaves = {0};
    EACH (i, blocks)
        if (!(blocks.items[i]->block->body->holds & HAS_BLOCK))
            PUSH(r->arena, leaves, blocks.items[i]);
    return leaves;
}

StageList stages_of(Runner *r, const char *buffer_name)
{
    const Stmts leaves = leaf_blocks(r);
    StageList stages = {0};
    EACH (i, leaves) {
        const Block *block = leaves.items[i]->block;
        bool writes = false;
        EACH (k, block->writes)
            writes |= same_text(block->writes.items[k].buffer->name, buffer_name);
        if (writes && block->init)
            PUSH(r->arena, stages, (Stage){leaves.items[i], true});
        if (writes)
            PUSH(r->arena, stages, (Stage){leaves.items[i], false});
    }
    return stages;
}

void stages_watch(Runner *r)
{
    if (r->stages)
        return;
    r->stages = NEW(r->arena, struct Stages);
    const Stmts leaves = leaf_blocks(r);
    Map by_buffer = {0};
    EACH (i, leaves) {
        Writer *writer = NEW(r->arena, Writer);
        writer->block = leaves.items[i];
        map_put(r->arena, &r->stages->writers, id_key(writer->block->id), writer);
        EACH (k, writer->block->block->writes) {
            const Buffer *buffer = writer->block->block->writes.items[k].buffer;
            Written *written = map_get(&by_buffer, buffer);
            if (!written) {
                written = arena_copy(r->arena, &(Written){.buffer = buffer}, sizeof *written);
                map_put(r->arena, &by_buffer, buffer, written);
            }
            PUSH(r->arena, written->writers, writer);
            if (written->writers.count == 2)
                PUSH(r->arena, r->stages->buffers, written);
        }
    }
}

/* These say something of a buffer, and so of all its writers alike. */
static bool is_about_storage(InstrId id)
{
    switch (id) {
    case I_reorder_storage:
    case I_align_storage:
    case I_fold_storage:
    case I_store_in:
    case I_set_estimate:
    case I_memoize:
    case I_wrap:
    case I_transform_layout:
    case I_storage_align:
    case I_set_scope:
        return true;
    default:
        return false;
    }
}

static void add_blocks_under(Runner *r, Value argument, Stmts *blocks)
{
    if (argument.kind == V_LIST)
        EACH (i, argument.list)
            add_blocks_under(r, argument.list.items[i], blocks);
    if (!(argument.kind & (V_BLOCK | V_LOOP)) || !sch_is_alive(r->s, argument))
        return;
    const Stmts under = stmt_blocks(r->arena, sch_stmt(r->s, argument));
    PUSH_ALL(r->arena, *blocks, under);
}

Stmts stages_touched(Runner *r, InstrId id, Values args)
{
    Stmts blocks = {0};
    if (!r->stages || !r->stages->buffers.count || instrs[id].flags & INSTR_QUERY ||
        is_about_storage(id))
        return blocks;
    const bool only_visits_loop =
        id == I_compute_at || id == I_reverse_compute_at || id == I_store_at;
    add_blocks_under(r, only_visits_loop ? args.items[0] : LIST_FROM(args), &blocks);
    return blocks;
}

void stages_mark(Runner *r, Stmts blocks, bool is_scheduled)
{
    if (!r->stages)
        return;
    EACH (i, blocks) {
        Writer *writer = map_get(&r->stages->writers, id_key(blocks.items[i]->id));
        if (writer && is_scheduled && !writer->is_scheduled)
            writer->span = r->s->span;
        if (writer)
            *(is_scheduled ? &writer->is_scheduled : &writer->is_excused) = true;
    }
}

static void warn_of_buffer(Runner *r, const Written *written)
{
    const Writer *scheduled = NULL;
    EACH (i, written->writers)
        if (!scheduled && written->writers.items[i]->is_scheduled)
            scheduled = written->writers.items[i];
    int stage = -1;
    for (int i = 0; scheduled && i < written->writers.count; i++) {
        const Writer *writer = written->writers.items[i];
        const Stmt *block = sch_current(r->s, writer->block);
        stage += writer->block->block->init ? 2 : 1;
        if (!block || writer->is_scheduled || writer->is_excused)
            continue;
        r->s->span = scheduled->span;
        sch_warn(
            r->s, "unscheduled-stage", NODES(block),
            "another writer of %s is scheduled, but {0} is not; if that is meant, add the step "
            "`unscheduled: %s.s%d`",
            written->buffer->name, written->buffer->name, stage);
    }
}

void runner_warn_of_stages(Runner *r)
{
    for (int i = 0; r->stages && i < r->stages->buffers.count; i++)
        warn_of_buffer(r, r->stages->buffers.items[i]);
}
