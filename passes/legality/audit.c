/* A last look at what the user's steps have made, with the analyses of `check`.
 *
 * Each step answers for itself. But some faults take two steps that are each right alone, such as a
 * copy of cells that hold nothing and the inlining that makes it read outside a buffer. */
#include "passes/legality/check.h"

#include "ir/query.h"
#include "passes/legality/legality.h"

/* The steps of tuners and default rules, whose combinations their own checks are made for. */
static bool is_routine_step(const Instr *instr)
{
    static const InstrId routine[] = {I_split,
                                      I_fuse,
                                      I_reorder,
                                      I_add_unit_loop,
                                      I_parallel,
                                      I_vectorize,
                                      I_unroll,
                                      I_bind,
                                      I_compute_at,
                                      I_reverse_compute_at,
                                      I_compute_inline,
                                      I_reverse_compute_inline,
                                      I_cache_read,
                                      I_cache_write,
                                      I_decompose_reduction,
                                      I_rfactor,
                                      I_set_scope,
                                      I_storage_align,
                                      I_annotate,
                                      I_unannotate};
    for (int i = 0; i < COUNT_OF(routine); i++)
        if (instr == &instrs[routine[i]])
            return true;
    return instr->flags & INSTR_QUERY;
}

/* No guard, and no index that is read from memory. */
static bool is_routine_block(const Block *block)
{
    EACH (i, block->reads)
        EACH (d, block->reads.items[i].ranges)
            if (block->reads.items[i].ranges.items[d].min->holds & HAS_LOAD)
                return false;
    return expr_is_int(block->predicate, 1);
}

/* A look would take as long as the steps did, so it is spared where it never finds anything. */
static bool is_routine(Schedule *s, const Func *original)
{
    EACH (i, s->state.trace)
        if (!is_routine_step(s->state.trace.items[i].instr))
            return false;
    if (s->state.needs_audit || s->state.has_guarded_parts)
        return false;
    const Stmts blocks = stmt_blocks(s->arena, original->body);
    EACH (i, blocks)
        if (!is_routine_block(blocks.items[i]->block))
            return false;
    return true;
}

static Diags findings(Arena *arena, const Func *func)
{
    Diags diags = {.arena = arena};
    check_func(arena, func, DIALECT_0_27, &diags);
    return diags;
}

static bool has_code(const Diags *diags, const char *code)
{
    EACH (i, diags->list)
        if (same_text(diags->list.items[i].code, code))
            return true;
    return false;
}

/* In a file of unknown origin, two findings are only warnings. Here a step must have caused them,
 * unless the user asked for one that limits the sizes. */
static bool is_fault(Schedule *s, const Diag *finding)
{
    if (!same_text(finding->code, "assumes-arguments"))
        return finding->kind == DIAG_REFUSED || same_text(finding->code, "unwritten");
    EACH (i, s->state.warnings)
        if (same_text(s->state.warnings.items[i].code, "assumes-divisible"))
            return false;
    return !asserted_facts(s).count;
}

static bool lives_within(Schedule *s, const Buffer *buffer, const Stmt *loop)
{
    const Accesses uses = sch_accesses_to(s, buffer);
    bool is_read = false;
    EACH (i, uses) {
        if (domain_find(uses.items[i].domain, loop->loop.var) < 0)
            return false;
        is_read |= !uses.items[i].is_write;
    }
    return is_read;
}

/* The TensorIR is right, and TVM accepts it too; but it then gives the lanes one copy between them.
 */
static void warn_of_vector_temporaries(Schedule *s)
{
    const Stmts blocks = stmt_blocks(s->arena, s->state.func->body);
    EACH (i, blocks) {
        const Regions writes = blocks.items[i]->block->writes;
        for (const Stmt *loop = sch_parent(s, blocks.items[i]); loop && loop->kind == STMT_FOR;
             loop = sch_parent(s, loop)) {
            if (loop->loop.kind != LOOP_VECTORIZED || !loop_is_concurrent(&loop->loop) ||
                stmt_outer_blocks(s->arena, loop).count < 2)
                continue;
            EACH (j, writes)
                if (scope_is(writes.items[j].buffer->scope, SCOPE_GLOBAL) &&
                    !func_has_param(s->state.func, writes.items[j].buffer) &&
                    lives_within(s, writes.items[j].buffer, loop))
                    sch_warn(
                        s, "vector-temporary", NODES(loop),
                        "%s is made and used inside the vectorized {0}, for which TVM 0.27 can "
                        "build wrong code; inline it, or compute it outside that loop",
                        writes.items[j].buffer->name);
        }
    }
}

void audit_steps(Schedule *s, const Func *original)
{
    finish_kernels(s);
    warn_of_vector_temporaries(s);
    if (is_routine(s, original))
        return;
    const Diags after = findings(s->arena, s->state.func);
    EACH (i, after.list) {
        const Diag *fault = &after.list.items[i];
        if (s->state.needs_audit && starts_with(fault->code, "assumes-"))
            sch_warn(s, fault->code, NO_NODES, "after the last step, %s", fault->message);
        if (!is_fault(s, fault))
            continue;
        const Diags before = findings(s->arena, original);
        if (!has_code(&before, fault->code) && !has_code(&before, "assumes-arguments"))
            refuse_unsafe(s, NO_NODES, "after the last step, %s", fault->message);
    }
}
