/* add_blocks: a block around the body of each bare nest, which keeps all loops as they are. */
#include "ir/analysis/dependence.h"
#include "ir/analysis/regions.h"
#include "ir/query.h"
#include "ir/visit.h"
#include "passes/primitives/plain_loops.h"
#include "passes/validate/program.h"

typedef struct {
    Rewriter base;
    Map carriers; /* the loops whose iterations may depend on each other */
    Map names;
    Values blocks;
} Wrapper;

static void note_carriers(Wrapper *w, const Usage *usage, const Access *write, const Access *other)
{
    Arena *scratch = arena_scratch(w->base.arena);
    for (int d = usage->depth, shared = access_shared_loops(write, other); d < shared; d++) {
        const Stmt *loop = write->loops.items[d];
        if (map_get(&w->carriers, loop))
            continue;
        const ArenaMark mark = arena_mark(scratch, 0);
        Dependence *m = dependence_new(scratch, write, other, d);
        const Expr *var = write->domain.items[d].var;
        const bool carries = !dependence_agrees(m, var) &&
                             !dependence_is_impossible(m, dependence_differs(m, EXPRS(var)));
        arena_release(scratch, &mark);
        if (carries)
            map_put(w->base.arena, &w->carriers, loop, loop);
    }
}

static void find_carriers(Wrapper *w, const Func *func)
{
    Program *program = program_new(w->base.arena, func, func_facts(w->base.arena, func));
    EACH (i, program->usages) {
        const Usage *usage = program->usages.items[i];
        EACH (j, usage->writes) {
            const AccessRefs near = accesses_near(program, usage->writes.items[j]);
            EACH (k, near)
                note_carriers(w, usage, usage->writes.items[j], near.items[k]);
        }
    }
}

/* Whether a jump in `body` leads out of it. */
static bool escapes(Arena *arena, const Stmt *body)
{
    return stmt_jumps_out(arena, body, KIND(STMT_BREAK) | KIND(STMT_CONTINUE)) ||
           find_stmts(arena, body, (NodeQuery){KIND(STMT_RETURN), .holds = HAS_JUMP}).count;
}

/* The range of an axis can depend neither on data nor on the block's other axes. */
static bool can_be_axis(Arena *arena, const Stmt *node, Exprs outer)
{
    return node->kind == STMT_FOR && !node->loop.step && !escapes(arena, node->loop.body) &&
           !expr_reads_memory(node->loop.min) && !expr_reads_memory(node->loop.extent) &&
           !expr_uses_any(node->loop.min, outer) && !expr_uses_any(node->loop.extent, outer);
}

static const Stmt *wrap(Rewriter *r, const Stmt *node)
{
    Wrapper *w = (Wrapper *)r;
    Arena *arena = r->arena;
    if (node->kind == STMT_BLOCK)
        return node;
    Stmts loops = {0};
    Exprs vars = {0};
    const Stmt *body = node;
    for (; can_be_axis(arena, body, vars); body = body->loop.body) {
        PUSH(arena, loops, body);
        PUSH(arena, vars, body->loop.var);
    }
    const Stmts stores = stmt_stores(arena, body);
    if (!loops.count || body->holds & HAS_BLOCK || !stores.count)
        return stmt_map(r, node);

    const int place = w->blocks.count;
    PUSH(arena, w->blocks, NONE);
    Block block = {.name = unused_name(arena, &w->names, LAST(stores)->store.buffer->name)};
    EACH (i, loops) {
        const Expr *var = vars.items[i];
        if (!stmt_uses(body, var)) /* an unused opaque axis would pin the block, as store_at does */
            continue;
        PUSH(arena, block.axes,
             (Axis){axis_for_loop(arena, var->name, var->dtype),
                    map_get(&w->carriers, loops.items[i]) ? AXIS_OPAQUE : AXIS_SPATIAL,
                    loop_range(loops.items[i]), var});
    }
    const Subst by_axes = subst_of(arena, block_values(arena, &block), block_vars(arena, &block));
    block.body = stmt_subst(arena, wrap(r, body), &by_axes);
    block_infer_regions(arena, &block, &block.reads, &block.writes);
    const Stmt *nest = stmt_block(arena, block);
    w->blocks.items[place] = sch_handle(nest);
    for (int i = loops.count - 1; i >= 0; i--)
        nest = stmt_with_body(arena, loops.items[i], nest);
    return nest;
}

Value prim_add_blocks(Schedule *s, Value *arg)
{
    (void)arg;
    Arena *arena = s->arena;
    const Stmt *body = s->state.func->body;
    Block root = root_of_plain_loops(s);
    Wrapper w = {.base = {arena, .stmt = wrap}};
    const Stmts blocks = stmt_blocks(arena, body);
    unused_name(arena, &w.names, "root");
    EACH (i, blocks)
        unused_name(arena, &w.names, blocks.items[i]->block->name);
    find_carriers(&w, s->state.func);
    root.body = wrap(&w.base, root.body);
    if (!w.blocks.count)
        refuse(s, NO_NODES, "the function has no loop without a block");
    set_root(s, root);
    return LIST_FROM(w.blocks);
}
