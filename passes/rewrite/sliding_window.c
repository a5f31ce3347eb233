/* The conditions under which a window may skip what the last one computed, and fit in a ring. */
#include "passes/rewrite/sliding_window.h"

#include "ir/query.h"
#include "passes/rewrite/edit.h"
#include "passes/rewrite/nest.h"

const Stmt *compute_level(const Stmt *scope, Users users)
{
    const Stmt *level = scope;
    const Stmts path = users.count > 1 ? users.items[0].path : (Stmts){0};
    EACH (depth, path) {
        EACH (i, users)
            if (depth >= users.items[i].path.count ||
                users.items[i].path.items[depth] != path.items[depth])
                return level;
        if (path.items[depth]->kind == STMT_FOR)
            level = path.items[depth];
    }
    return level;
}

Window window_of(Schedule *s, const Stmt *block, const Buffer *buffer, bool strict)
{
    Arena *arena = s->arena;
    Window window = {block, sch_scope(s, block), .strict = strict};
    if (require_allocated(s, block, buffer)->id != window.scope->id)
        refuse(s, NODES(block, window.scope), "%s is allocated outside {1}, the scope of {0}",
               buffer->name);
    window.users = scope_users(s, window.scope, buffer);
    window.level = compute_level(window.scope, window.users);

    Analyzer *an = sch_analyzer(s);
    const Subst bindings = subst_bindings(arena, block->block);
    const Domain inner = sch_loop_domain(s, block, window.level);
    const Regions writes = block->block->writes;
    window.cell = region_subst(arena, writes.items[regions_find(writes, buffer)], &bindings);
    window.region = region_whole(arena, buffer);
    EACH (d, window.cell.ranges)
        window.region.ranges.items[d] =
            interval_cover(an, interval_relax(an, window.cell.ranges.items[d], inner),
                           window.region.ranges.items[d]);
    return window;
}

void require_sole_writer(Schedule *s, const Window *window)
{
    EACH (i, window->users) {
        const User user = window->users.items[i];
        if (user.writes && user.stmt != window->block)
            refuse(s, NODES(window->block, user.stmt),
                   "%s must have one writer, but both {0} and {1} write it",
                   window->cell.buffer->name);
    }
}

static bool has_opaque_axis(const Block *block)
{
    EACH (i, block->axes)
        if (block->axes.items[i].kind == AXIS_OPAQUE)
            return true;
    return false;
}

static bool runs_in_order(const Stmt *loop)
{
    return loop->loop.kind == LOOP_SERIAL || loop->loop.kind == LOOP_UNROLLED;
}

void require_serial_down_to_level(Schedule *s, const Window *window, const Stmt *outer)
{
    for (const Stmt *loop = window->level; sch_encloses(s, outer, loop);
         loop = sch_parent(s, loop)) {
        if (!runs_in_order(loop))
            refuse_unsafe(s, NODES(loop), "{0} is not serial, so its iterations cannot share %s",
                          window->cell.buffer->name);
        if (attrs_find(loop->annotations, "software_pipeline_stage"))
            refuse_unsafe(s, NODES(loop), "{0} is pipelined, so its iterations cannot share %s",
                          window->cell.buffer->name);
    }
}

/* Whether the cell that a store writes settles all that the block does there. A ring that a window
 * slides over stands for the buffer that it folds. */
static bool depends_on_cell_alone(Schedule *s, const Stmt *block, const Stmt *store,
                                  const Stmt *level)
{
    Arena *arena = s->arena;
    const Block *b = block->block;
    Exprs indices = store->store.indices;
    UNSHARE(arena, indices);
    EACH (d, indices) {
        const Expr *index = indices.items[d];
        if (has_opaque_axis(b) && expr_is_op(index, OP_FLOORMOD) &&
            can_prove_equal(sch_analyzer(s), index->b, store->store.buffer->shape.items[d]))
            indices.items[d] = index->a;
    }
    Domain used = {0};
    Domain outer = sch_loop_domain(s, level, NULL);
    if (level->kind == STMT_FOR)
        PUSH(arena, outer, (VarRange){level->loop.var, loop_range(level)});
    EACH (i, b->axes) {
        const Axis axis = b->axes.items[i];
        if (axis.kind == AXIS_REDUCE && (!b->init || expr_uses_domain(axis.value, outer)))
            return false;
        if (axis.kind != AXIS_REDUCE &&
            (stmt_uses(b->body, axis.var) || (b->init && stmt_uses(b->init, axis.var))))
            PUSH(arena, used, (VarRange){axis.var, axis.domain});
    }
    return injectivity_of(sch_analyzer(s), indices, used) == MAP_INJECTIVE;
}

static bool reads_earlier_results(Schedule *s, const Stmt *block, const Stmt *store)
{
    const Exprs loads = stmt_loads(s->arena, block);
    EACH (i, loads)
        if (loads.items[i]->buffer == store->store.buffer &&
            (!block->block->init || !exprs_equal(loads.items[i]->args, store->store.indices)))
            return true;
    return false;
}

/* A block may run on cells that have no value yet, and be right the next time round. */
static bool reads_ahead(Schedule *s, const Stmt *block, const Buffer *input)
{
    const Accesses uses = sch_accesses_to(s, input);
    EACH (i, uses) {
        const Access read = with_positive_sizes(s, uses.items[i]);
        if (!read.is_write && !read.is_opaque && read.block && read.block->id == block->id &&
            read_uncovered(s->arena, &read, uses, read.lifetime).answer >= ANSWER_DATA)
            return true;
    }
    return false;
}

static void require_stable(Schedule *s, const Stmt *block, const Stmt *level, const Stmt *outer,
                           Stmts *checked)
{
    if (stmts_find(*checked, block) >= 0)
        return;
    PUSH(s->arena, *checked, block);
    const Stmts stores = stmt_stores(s->arena, block);
    bool is_pure = !(block->holds & HAS_EFFECT) && !(block->block->body->holds & HAS_BLOCK);
    EACH (i, stores)
        is_pure = is_pure && depends_on_cell_alone(s, block, stores.items[i], level) &&
                  !reads_earlier_results(s, block, stores.items[i]);
    if (block->block->body->kind != STMT_STORE)
        EACH (i, stores)
            is_pure = is_pure && (has_opaque_axis(block->block) ||
                                  recomputes_same_values(s, stores.items[i]->store.buffer,
                                                         loops_down_to(s, outer) - 1));
    if (!is_pure)
        refuse_unsafe(s, NODES(block, outer),
                      "{0} may overwrite a cell with another value as {1} advances");

    const Exprs loads = stmt_loads(s->arena, block);
    EACH (i, loads) {
        const Buffer *input = loads.items[i]->buffer;
        if (!stmt_really_writes(outer, input) || stmt_really_writes(block, input))
            continue;
        const Stmt *scope = sch_scope(s, block);
        const Users users = scope_users(s, scope, input);
        EACH (u, users)
            if (!is_temporary(scope, input) || users.items[u].writes != (u == 0) ||
                users.items[0].stmt->kind != STMT_BLOCK)
                refuse_unsafe(s, NODES(block, outer),
                              "%s, an input of {0}, is overwritten inside {1}", input->name);
        if (reads_ahead(s, block, input))
            refuse_unsafe(s, NODES(block, outer),
                          "{0} reads cells of %s that a later iteration of {1} writes",
                          input->name);
        require_stable(s, users.items[0].stmt, compute_level(scope, users), outer, checked);
    }
}

void require_repeatable(Schedule *s, const Stmt *block, const Stmt *level, const Stmt *outer)
{
    Stmts checked = {0};
    require_stable(s, block, level, outer, &checked);
}

/* `skipped` is over loop variables; the first `shared` loops hold one window. */
static Answer write_skips_a_new_cell(Arena *arena, Access write, const Expr *var,
                                     const Expr *skipped, int shared)
{
    Subst previous = {0};
    subst_add(arena, &previous, var, expr_op_int(arena, OP_SUB, var, 1));
    write.first = (Exprs){0};
    write.in_init = false;
    Access earlier = write;
    earlier.order = -1;
    earlier.indices = exprs_subst(arena, write.indices, &previous);
    earlier.guards = exprs_subst(arena, write.guards, &previous);
    UNSHARE(arena, earlier.domain);
    EACH (d, earlier.domain) {
        VarRange *loop = &earlier.domain.items[d];
        const Range then = range_subst(arena, loop->range, &previous);
        if (d < shared && (then.min != loop->range.min || then.extent != loop->range.extent)) {
            PUSH(arena, earlier.guards, expr_le(arena, then.min, loop->var));
            PUSH(arena, earlier.guards,
                 expr_lt(arena, loop->var, expr_add(arena, then.min, then.extent)));
        }
        loop->range = then;
    }
    write.is_write = false;
    PUSH(arena, write.guards, skipped);
    detach_loops(arena, &write, shared);
    return read_uncovered(arena, &write, (Accesses){&earlier, 1, 0}, shared).answer;
}

Answer skips_a_new_cell(Schedule *s, const Window *window, const Stmt *loop, const Expr *skipped)
{
    const Accesses accesses = sch_accesses_to(s, window->cell.buffer);
    if (!cells_decide_values(s->arena, accesses))
        return ANSWER_EXAMPLE; /* a ring may have lost what the previous iteration made */
    Answer worst = ANSWER_NEVER;
    EACH (i, accesses) {
        if (!accesses.items[i].is_write)
            continue;
        const Answer answer = write_skips_a_new_cell(s->arena, accesses.items[i], loop->loop.var,
                                                     in_loop_terms(s, window->scope, skipped),
                                                     loops_down_to(s, window->level));
        worst = answer > worst ? answer : worst;
    }
    return worst;
}

/* If `guard` has the form `position < first + 1 or is_new`, the positions of the outermost and the
 * innermost loop that `position` counts; they differ once the sliding loop is split. */
static bool find_slide(const Access *write, const Expr *guard, int shared, int *outermost,
                       int *innermost)
{
    if (!expr_is_op(guard, OP_OR) || !expr_is_op(guard->a, OP_LT))
        return false;
    *outermost = *innermost = -1;
    for (int i = 0; i < shared; i++)
        if (expr_uses(guard->a, write->domain.items[i].var)) {
            *outermost = *outermost < 0 ? i : *outermost;
            *innermost = i;
        }
    return *outermost >= 0;
}

/* The write as it was before its window slid, if each cell that it skips is shown to be there from
 * the iteration before. Lowers `*depth` to the loops outside those that it slides along. */
static Access without_slides(Arena *arena, Access write, int shared, int *depth)
{
    Access whole = write;
    Exprs slides = {0};
    int outermost, innermost, carrier = *depth;
    whole.guards = (Exprs){0};
    EACH (i, write.guards) {
        if (find_slide(&write, write.guards.items[i], shared, &outermost, &innermost))
            PUSH(arena, slides, write.guards.items[i]);
        else
            PUSH(arena, whole.guards, write.guards.items[i]);
    }
    EACH (i, slides) {
        find_slide(&write, slides.items[i], shared, &outermost, &innermost);
        if (write_skips_a_new_cell(arena, whole, write.domain.items[innermost].var,
                                   expr_not(arena, slides.items[i]), shared) != ANSWER_NEVER)
            return write;
        carrier = outermost < carrier ? outermost : carrier;
    }
    *depth = carrier;
    return whole;
}

bool index_wraps(const Expr *index, const Expr *size)
{
    return expr_is_op(index, OP_FLOORMOD) && size->kind == EXPR_INT &&
           expr_is_int(index->b, size->value);
}

bool may_be_negative(Arena *arena, const Access *access, int dim)
{
    return access_solve(arena, access, expr_op_int(arena, OP_LT, access->indices.items[dim], 0))
               .answer != ANSWER_NEVER;
}

/* Takes `% size` off each index where the read and all writes have it: a place in a ring counts as
 * written only under the index that is read. False if that index may be negative. */
static bool open_rings(Arena *arena, Access *read, Accesses *accesses)
{
    EACH (d, read->indices) {
        const Expr *size = read->buffer->shape.items[d];
        bool is_ring = index_wraps(read->indices.items[d], size);
        EACH (i, *accesses)
            is_ring = is_ring && (!accesses->items[i].is_write ||
                                  index_wraps(accesses->items[i].indices.items[d], size));
        if (!is_ring)
            continue;
        Access open = *read;
        UNSHARE(arena, open.indices);
        open.indices.items[d] = open.indices.items[d]->a;
        if (may_be_negative(arena, &open, d))
            return false;
        open.buffer = buffer_with_extent(arena, read->buffer, d,
                                         expr_op_int(arena, OP_ADD, open.indices.items[d], 1));
        *read = open;
        UNSHARE(arena, *accesses);
        EACH (i, *accesses) {
            Access *write = &accesses->items[i];
            if (!write->is_write)
                continue;
            UNSHARE(arena, write->indices);
            write->indices.items[d] = write->indices.items[d]->a;
            write->buffer = open.buffer;
        }
    }
    return true;
}

static int covering_depth(Arena *arena, const Access *read, Accesses accesses)
{
    int level = read->loops.count;
    EACH (i, accesses) {
        const int shared = access_shared_loops(read, &accesses.items[i]);
        level = shared < level ? shared : level;
    }
    int carrier = level;
    Accesses writes = {0};
    EACH (i, accesses)
        if (accesses.items[i].is_write) {
            const Access write = without_slides(arena, accesses.items[i], level, &carrier);
            PUSH(arena, writes, write);
        }
    while (level >= read->lifetime &&
           read_uncovered(arena, read, writes, level).answer != ANSWER_NEVER)
        level--;
    return level < read->lifetime ? -1 : level < carrier ? level : carrier;
}

int producing_depth(Arena *arena, const Access *read, Accesses accesses)
{
    Access open = *read;
    return open_rings(arena, &open, &accesses) ? covering_depth(arena, &open, accesses) : -1;
}

/* The number of outer loops whose iterations pass no value of the buffer on to one another. */
static int independent_loops(Schedule *s, const Window *window, Accesses accesses)
{
    int depth = loops_down_to(s, window->level);
    EACH (i, accesses) {
        if (accesses.items[i].is_write)
            continue;
        const Access read = with_positive_sizes(s, accesses.items[i]);
        const int own = producing_depth(s->arena, &read, accesses);
        if (own < depth)
            depth = own < 0 ? read.lifetime : own;
    }
    return depth;
}

/* Can `first` happen before `second`, at an index that is at least `size` beyond it in `dim`, or
 * with `ahead` false that far behind it, and equal in the other dimensions? */
static Answer laps(Arena *arena, Access first, Access second, int shared, int dim, const Expr *size,
                   bool ahead)
{
    const Expr *first_index = first.indices.items[dim], *second_index = second.indices.items[dim];
    UNSHARE(arena, first.indices);
    UNSHARE(arena, second.indices);
    first.indices.items[dim] = second.indices.items[dim] = expr_int(arena, first_index->dtype, 0);
    Dependence *m = dependence_new(arena, &first, &second, shared);
    Exprs first_time = {0}, second_time = {0};
    for (int i = shared; i < access_shared_loops(&first, &second); i++) {
        PUSH(arena, first_time, first.domain.items[i].var);
        PUSH(arena, second_time, dependence_in_b(m, second.domain.items[i].var));
    }
    PUSH(arena, first_time, expr_int(arena, DT_INT32, first.order));
    PUSH(arena, second_time, expr_int(arena, DT_INT32, second.order));
    second_index = dependence_in_b(m, second_index);
    const Expr *distance = ahead ? expr_sub(arena, first_index, second_index)
                                 : expr_sub(arena, second_index, first_index);
    return dependence_solve(m, expr_and(arena, lexically_before(arena, first_time, second_time),
                                        expr_ge(arena, distance, size)))
        .answer;
}

/* A value is lost only if a cell a whole ring away is written between its write and its read. One
 * ahead would be written before that read; one behind, after that write. */
void require_ring_fits(Schedule *s, const Window *window, int dim, const Expr *size, bool forward)
{
    const Buffer *buffer = window->cell.buffer;
    const Accesses accesses = sch_accesses_to(s, buffer);
    EACH (i, window->users) {
        const Stmt *user = window->users.items[i].stmt;
        bool is_matched = false;
        const Stmts blocks = stmt_blocks(s->arena, user);
        EACH (b, blocks)
            EACH (m, blocks.items[b]->block->matches)
                is_matched |= blocks.items[b]->block->matches.items[m].source.buffer == buffer;
        if (is_matched || stmt_takes_address(user, buffer))
            refuse_unsafe(
                s, NODES(user),
                "{0} uses %s through its address or a match-buffer, which cannot wrap around",
                buffer->name);
    }
    const int shared = independent_loops(s, window, accesses);
    EACH (w, accesses)
        EACH (i, accesses) {
            const Access *write = &accesses.items[w], *later = &accesses.items[i];
            if (!write->is_write)
                continue;
            const Answer answer = laps(s->arena, *write, *later, shared, dim, size, forward);
            if (answer == ANSWER_UNDECIDED && !window->strict)
                sch_warn(s, "assumes-in-region", NODES(later->stmt),
                         "assuming that a ring of %s holds all that is live of %s",
                         expr_text(s->arena, size), buffer->name);
            else if (answer != ANSWER_NEVER && later->is_write)
                refuse_unsafe(s, NODES(window->block),
                              "the window of {0} %s along axis %d, by more than a ring of %s holds",
                              forward ? "falls back" : "rises", dim, expr_text(s->arena, size));
            else if (answer != ANSWER_NEVER)
                refuse_unsafe(s, NODES(window->block, later->stmt),
                              "the live window of %s may exceed %s along axis %d: {0} would "
                              "overwrite a cell before %s",
                              buffer->name, expr_text(s->arena, size), dim,
                              access_text(s->arena, later));
        }
}

const Buffer *buffer_with_extent(Arena *arena, const Buffer *buffer, int dim, const Expr *size)
{
    Buffer fields = *buffer;
    UNSHARE(arena, fields.shape);
    fields.shape.items[dim] = expr_convert(arena, fields.shape.items[dim]->dtype, size);
    return buffer_new(arena, fields);
}
