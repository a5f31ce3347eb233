#include "passes/directives/route.h"

#include "ir/query.h"
#include "passes/directives/common.h"
#include "passes/directives/compute_with.h"
#include "passes/primitives/nest.h"
#include "targets/target.h"

static bool is_word(Value value, const char *word)
{
    return value.kind == V_STRING && same_text(value.string, word);
}

static Value argument(Values args, int index)
{
    return index < args.count ? args.items[index] : (Value){0};
}

/* The step, on the partial results that rfactor makes for a reduce loop. */
static Value on_partial_results(Schedule *s, InstrId id, Value loop, const Stmt *block)
{
    const int depth = stmts_find(sch_loops(s, block), sch_stmt(s, loop));
    const Value partial = DO(s, rfactor, loop, INT(id == I_parallel ? 0 : -1));
    return sch_do(s, id, VALUES(DO(s, get_loops, partial).list.items[depth]));
}

static Value make_concurrent(Schedule *s, InstrId id, Values args)
{
    const Value handle = args.items[0];
    const Stmt *loop = sch_stmt(s, handle);
    const Stmts children = stmt_child_blocks(s->arena, loop);
    EACH (i, children)
        if (id != I_bind && attrs_find(children.items[i]->annotations, NOTE_ATOMIC) &&
            binds_axis_kind(children.items[i]->block, loop->loop.var, AXIS_REDUCE))
            return on_partial_results(s, id, handle, children.items[i]);
    const Stmts blocks = stmt_blocks(s->arena, loop);
    EACH (i, blocks)
        if (attrs_find(blocks.items[i]->annotations, NOTE_RACES))
            return DO(s, force_loop, handle,
                      id == I_bind ? argument(args, 1) : STR(instrs[id].name));
    return sch_do(s, id, args);
}

Value directive_do(Schedule *s, InstrId id, Values args)
{
    const Value first = argument(args, 0), level = argument(args, 1);
    if (id == I_compute_at && is_word(level, "root"))
        return DO(s, compute_root, first);
    if (id == I_compute_at && is_word(level, "inline"))
        return DO(s, compute_inline, first);
    if (id == I_store_at && is_word(level, "root"))
        return DO(s, store_at, first, NONE);
    if (id != I_compute_at && (is_word(level, "inline") || is_word(level, "root")) &&
        instrs[id].params[1].types & V_LOOP)
        refuse(s, NO_NODES, "the level '%s' is no place for %s", level.string, instrs[id].name);

    if ((id == I_parallel || id == I_vectorize || id == I_bind) && first.kind == V_LOOP)
        return make_concurrent(s, id, args);
    if (id == I_compute_with && first.kind == V_BLOCK && level.kind == V_LOOP &&
        merge_equal_nests(s, first, level, argument(args, 2)))
        return NONE;
    const Value result = sch_do(s, id, args);
    if (id == I_prefetch && s->target && s->target->kind != TARGET_LLVM)
        refuse(s, NO_NODES, "prefetch needs an LLVM target, not %s", s->target->kind_name);
    return result;
}
