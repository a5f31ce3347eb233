/* Argument checks and look-ups for the directives, which act through traced instructions where they
 * can. */
#include "passes/directives/common.h"

#include "ir/allocations.h"
#include "ir/analysis/uncovered.h"
#include "ir/query.h"
#include "passes/rewrite/accesses.h"
#include "passes/rewrite/edit.h"

int word_index(Schedule *s, const char *key, const char *word, Strings known)
{
    EACH (i, known)
        if (same_text(known.items[i], word))
            return i;
    Text list = {.arena = s->arena};
    EACH (i, known) {
        text_add(&list, i == 0 ? "" : i + 1 < known.count ? ", " : " or ");
        text_add(&list, known.items[i]);
    }
    reject(s, "unknown-word", "'%s' must be %s, not '%s'%s", key, text_string(&list), word,
           text_suggestion(s->arena, word, known));
}

void require_positive(Schedule *s, const char *key, int64_t value)
{
    if (value <= 0)
        refuse(s, NO_NODES, "'%s' must be positive, not %lld", key, (long long)value);
}

const Expr *fitting_int(Schedule *s, const char *key, int64_t value, const Expr *like)
{
    /* A quarter of the range leaves room for the sums that it takes part in. */
    int64_t reach;
    if (__builtin_mul_overflow(value, 4, &reach) || !dtype_holds(like->dtype, reach))
        refuse(s, NO_NODES, "'%s' is %lld, which is too large for indices of type %s", key,
               (long long)value, DTYPE_NAME(like->dtype));
    return expr_int(s->arena, like->dtype, value);
}

void require_writes_declared(Schedule *s, const Stmt *block)
{
    const Accesses accesses = sch_accesses_of(s, block);
    EACH (i, accesses) {
        const Access *write = &accesses.items[i];
        if (write->value && regions_find(block->block->writes, write->buffer) < 0 &&
            (func_has_param(s->state.func, write->buffer) ||
             sch_buffer_owner(s, sch_scope(s, block), write->buffer)))
            refuse_unsafe(s, NODES(block), "{0} stores to %s, which it does not declare",
                          write->buffer->name);
    }
}

const Buffer *only_output(Schedule *s, const Stmt *block)
{
    const Regions writes = block->block->writes;
    if (!writes.count)
        refuse(s, NODES(block), "{0} writes no buffer");
    const Buffer *buffer = writes.items[0].buffer;
    EACH (i, writes)
        if (writes.items[i].buffer != buffer)
            refuse(s, NODES(block), "{0} must write one buffer, but writes both %s and %s",
                   buffer->name, writes.items[i].buffer->name);
    require_writes_declared(s, block);
    return buffer;
}

const Buffer *stored_output(Schedule *s, const Stmt *block)
{
    const Buffer *buffer = only_output(s, block);
    require_allocated(s, block, buffer);
    return buffer;
}

int buffer_axis(Schedule *s, const Buffer *buffer, int64_t axis)
{
    if (axis < 0 || axis >= buffer->shape.count)
        refuse(s, NO_NODES, "%s has rank %d, so there is no axis %lld", buffer->name,
               buffer->shape.count, (long long)axis);
    return (int)axis;
}

static bool uses_axis(const Block *block, const Expr *var)
{
    EACH (i, block->matches)
        EACH (d, block->matches.items[i].source.ranges)
            if (expr_uses(block->matches.items[i].source.ranges.items[d].min, var))
                return true;
    return stmt_uses(block->body, var) || (block->init && stmt_uses(block->init, var));
}

bool is_pinned(const Stmt *block)
{
    const Block *b = block->block;
    EACH (i, b->axes) {
        const Axis axis = b->axes.items[i];
        if (axis.kind == AXIS_OPAQUE && !expr_is_int(axis.domain.extent, 1) &&
            !uses_axis(b, axis.var))
            return true;
    }
    return false;
}

void require_unpinned(Schedule *s, const Stmt *block)
{
    if (is_pinned(block))
        refuse(s, NODES(block),
               "{0} is pinned to its store level; take this step before store_at or store_root");
}

const Buffer *buffer_named(Schedule *s, const char *name)
{
    Buffers buffers = {0};
    const Params params = s->state.func->params;
    EACH (i, params)
        if (params.items[i].buffer)
            PUSH(s->arena, buffers, params.items[i].buffer);
    const Stmts blocks = stmt_blocks(s->arena, sch_root(s));
    EACH (i, blocks) {
        const Buffers allocs = block_allocs(s->arena, blocks.items[i]->block);
        PUSH_ALL(s->arena, buffers, allocs);
    }

    /* Of several with one name, the later ones are printed with a number. */
    Strings printed = {0};
    EACH (i, buffers) {
        const char *own = buffers.items[i]->name, *unique = own;
        for (int n = 1; strings_find(printed, unique) >= 0; n++)
            unique = text_numbered(s->arena, text_concat(s->arena, own, "_"), n);
        if (same_text(unique, name))
            return buffers.items[i];
        PUSH(s->arena, printed, unique);
    }
    const Stmts writers = sch_blocks_named(s, name);
    if (writers.count != 1)
        refuse(s, NO_NODES, "no buffer is named '%s'%s", name,
               text_suggestion(s->arena, name, printed));
    return only_output(s, writers.items[0]);
}

static Value with_id(Values handles, const Stmt *node)
{
    int at = 0;
    while (handles.items[at].id != node->id)
        at++;
    return handles.items[at];
}

Value traced_block(Schedule *s, const Stmt *block)
{
    if (sch_blocks_named(s, block->block->name).count == 1)
        return DO(s, get_sblock, STR(block->block->name));
    return with_id(DO(s, get_child_blocks, traced_block(s, sch_scope(s, block))).list, block);
}

Value traced_loop(Schedule *s, Value block, const Stmt *loop)
{
    return with_id(DO(s, get_loops, block).list, loop);
}

void set_annotation(Schedule *s, Value node, const char *key, Value value)
{
    const Attr *old = attrs_find(sch_stmt(s, node)->annotations, key);
    if (old && value.kind != V_NONE &&
        same_text(attr_text(s->arena, old), attr_text(s->arena, value_to_attr(s->arena, value))))
        return;
    if (old)
        DO(s, unannotate, node, STR(key));
    if (value.kind != V_NONE)
        DO(s, annotate, node, STR(key), value);
}

static bool has_valid_data(Schedule *s, Access read, Accesses all)
{
    read = with_known_sizes(s, read);
    return access_out_of_bounds(s->arena, &read).answer == ANSWER_NEVER &&
           (func_has_param(s->state.func, read.buffer) ||
            read_uncovered(s->arena, &read, all, allocation_depth(&read, all)).answer ==
                ANSWER_NEVER);
}

Exprs invalid_loads(Schedule *s, const Stmt *block, const Expr *condition)
{
    Exprs invalid = {0};
    const Exprs loads = stmt_loads(s->arena, block);
    EACH (i, loads) {
        const Accesses all = sch_accesses_to(s, loads.items[i]->buffer);
        EACH (k, all) {
            Access read = all.items[k];
            PUSH(s->arena, read.guards, condition);
            if (!read.is_write && read.spelled == loads.items[i] && read.block &&
                read.block->id == block->id && !has_valid_data(s, read, all))
                PUSH(s->arena, invalid, read.spelled);
        }
    }
    return invalid;
}
