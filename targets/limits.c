/* Threads are counted from the loops that are bound to them. A shared buffer is declared at its
 * full shape, but TVM allocates it at the innermost loop around all of its uses, with room only for
 * what one iteration touches; so we sink each buffer the same way, and measure its first tile. */
#include "targets/limits.h"

#include "ir/arith/analyzer.h"
#include "ir/query.h"
#include "ir/visit.h"

#include <inttypes.h>

/* Far beyond any device, and small enough that sums and products of two never overflow. */
#define PLENTY ((int64_t)1 << 31)
#define MOST_BYTES ((int64_t)1 << 61)

static int64_t clamped(int64_t value, int64_t low, int64_t high)
{
    return value < low ? low : value > high ? high : value;
}

static int64_t product(int64_t a, int64_t b)
{
    return a != 0 && b > MOST_BYTES / a ? MOST_BYTES : a * b;
}

static int64_t least_size(const Expr *extent)
{
    return extent->kind == EXPR_INT ? clamped(extent->value, 0, MOST_BYTES) : 1;
}

typedef struct {
    Visitor base;
    int depth;
    int64_t extents[3], most;
    bool has_shared;
} ThreadCount;

static void count_threads(Visitor *v, const Stmt *stmt)
{
    ThreadCount *count = (ThreadCount *)v;
    if (stmt->kind == STMT_BLOCK)
        EACH (i, stmt->block->allocs)
            count->has_shared |= scope_is_shared(stmt->block->allocs.items[i]->scope);
    count->has_shared |= stmt->kind == STMT_ALLOC && scope_is_shared(stmt->buffer->scope);
    if (!stmt_thread_axis(stmt)) {
        stmt_walk(v, stmt);
        return;
    }
    if (count->depth++ == 0)
        count->extents[0] = count->extents[1] = count->extents[2] = 1;
    if (is_thread_axis(stmt->loop.axis)) {
        int64_t *extent = &count->extents[stmt->loop.axis - THREAD_X];
        *extent = clamped(least_size(stmt->loop.extent), *extent, MOST_BYTES);
    }
    stmt_walk(v, stmt);
    if (--count->depth == 0)
        count->most =
            clamped(product(product(count->extents[0], count->extents[1]), count->extents[2]),
                    count->most, MOST_BYTES);
}

static void bind_bounds(Analyzer *an, const Expr *var, Bounds bounds)
{
    Arena *arena = analyzer_arena(an);
    if (bounds.min > -PLENTY && bounds.max < PLENTY - 1 && bounds.min <= bounds.max &&
        dtype_holds(var->dtype, bounds.max - bounds.min + 1))
        analyzer_bind(an, var,
                      (Range){expr_int(arena, var->dtype, bounds.min),
                              expr_int(arena, var->dtype, bounds.max - bounds.min + 1)});
}

/* Binds what a loop or a block defines; a loop's variable stays at its start unless it `ranges`. */
static void enter(Analyzer *an, const Stmt *stmt, bool ranges)
{
    if (stmt->kind == STMT_FOR || stmt->kind == STMT_LAUNCH) {
        const int64_t start = clamped(const_bounds(an, stmt->loop.min).min, 0, PLENTY);
        const int64_t count = ranges ? least_size(stmt->loop.extent) : 1;
        bind_bounds(an, stmt->loop.var, (Bounds){start, start + count - 1});
    } else if (stmt->kind == STMT_BLOCK) {
        EACH (i, stmt->block->axes)
            bind_bounds(an, stmt->block->axes.items[i].var,
                        const_bounds(an, stmt->block->axes.items[i].value));
    }
}

typedef struct {
    Visitor base;
    Analyzer *an;
    const Buffer *buffer;
    Bounds *touched;                /* for each dimension; empty at first */
    int64_t row_multiple, row_rest; /* from storage_align, on the last stride but one */
} Footprint;

static void touch(Footprint *f, Regions regions)
{
    EACH (i, regions) {
        if (regions.items[i].buffer != f->buffer)
            continue;
        EACH (k, regions.items[i].ranges) {
            const Range range = regions.items[i].ranges.items[k];
            const Bounds start = const_bounds(f->an, range.min);
            const int64_t last = clamped(start.max, -PLENTY, PLENTY) + least_size(range.extent) - 1;
            f->touched[k].min = clamped(start.min, -PLENTY, f->touched[k].min);
            f->touched[k].max = clamped(last, f->touched[k].max, PLENTY);
        }
    }
}

static void note_alignment(Footprint *f, const Stmt *block)
{
    const Attr *rows = attrs_find(block->annotations, "buffer_dim_align");
    for (int i = 0; rows && rows->kind == ATTR_ARRAY && i < rows->array.count; i++) {
        enum { WRITE, AXIS, FACTOR, OFFSET, FIELDS };
        const Attr *row = rows->array.items[i];
        int64_t field[FIELDS];
        bool valid = row->kind == ATTR_ARRAY && row->array.count == FIELDS;
        for (int k = 0; valid && k < FIELDS; k++)
            valid =
                attr_as_int(row->array.items[k], &field[k]) && field[k] >= 0 && field[k] < PLENTY;
        if (valid && field[WRITE] == regions_find(block->block->writes, f->buffer) &&
            field[AXIS] == f->buffer->shape.count - 2)
            f->row_multiple = field[FACTOR], f->row_rest = field[OFFSET];
    }
}

/* A guarded copy runs past its tile, which the blocks that use the tile then show better. */
static void measure_stmt(Visitor *v, const Stmt *stmt)
{
    Footprint *f = (Footprint *)v;
    if (!mentions_meet(stmt->mentions, f->buffer->mention))
        return;
    const int mark = analyzer_mark(f->an);
    enter(f->an, stmt, true);
    if (stmt->kind == STMT_BLOCK) {
        note_alignment(f, stmt);
        touch(f, stmt->block->reads);
        if (expr_is_int(stmt->block->predicate, 1))
            touch(f, stmt->block->writes);
    }
    stmt_walk(v, stmt);
    analyzer_restore(f->an, mark);
}

/* The bytes that `buffer` needs for the uses in `tree`; all of it if no block declares one. */
static int64_t footprint(Analyzer *an, const Stmt *tree, const Buffer *buffer)
{
    const int rank = buffer->shape.count;
    Footprint f = {
        {measure_stmt, NULL}, an, buffer, NEW_ARRAY(analyzer_arena(an), Bounds, rank), 0, 0};
    for (int i = 0; i < rank; i++)
        f.touched[i] = (Bounds){PLENTY, -PLENTY};
    visit_stmt(&f.base, tree);

    int64_t bytes = element_bytes(buffer->dtype);
    for (int i = 0; i < rank; i++) {
        const int64_t used = f.touched[i].max - f.touched[i].min + 1;
        int64_t size = least_size(buffer->shape.items[i]);
        if (used > 0 && used < (buffer->shape.items[i]->kind == EXPR_INT ? size : PLENTY / 2))
            size = used;
        if (i == rank - 1 && f.row_multiple)
            size += floor_mod(f.row_rest - size, f.row_multiple);
        bytes = product(bytes, size);
    }
    return bytes;
}

static int64_t total(int64_t a, int64_t b)
{
    return clamped(a + b, 0, MOST_BYTES);
}

static int64_t peak_bytes(Analyzer *an, const Stmt *stmt, Buffers sinking);

/* A buffer lives from the first part that uses it to the last; it sinks if that is the same one. */
static int64_t peak_of_sequence(Analyzer *an, const Stmt *stmt, Buffers sinking)
{
    Arena *arena = analyzer_arena(an);
    const Stmts parts = stmt_parts(arena, stmt);
    int64_t *live = NEW_ARRAY(arena, int64_t, parts.count);
    Buffers *inside = NEW_ARRAY(arena, Buffers, parts.count);
    EACH (i, sinking) {
        int first = 0, last = parts.count - 1;
        while (first < last && !stmt_uses_buffer(parts.items[first], sinking.items[i]))
            first++;
        while (last > first && !stmt_uses_buffer(parts.items[last], sinking.items[i]))
            last--;
        if (first == last) {
            PUSH(arena, inside[first], sinking.items[i]);
            continue;
        }
        const int64_t bytes = footprint(an, stmt, sinking.items[i]);
        for (int k = first; k <= last; k++)
            live[k] = total(live[k], bytes);
    }
    int64_t peak = 0, allocated = 0;
    EACH (i, parts) {
        if (parts.items[i]->kind == STMT_ALLOC && scope_is_shared(parts.items[i]->buffer->scope))
            allocated = total(allocated, footprint(an, parts.items[i], parts.items[i]->buffer));
        peak = clamped(total(total(allocated, live[i]), peak_bytes(an, parts.items[i], inside[i])),
                       peak, MOST_BYTES);
    }
    return peak;
}

static int64_t peak_bytes(Analyzer *an, const Stmt *stmt, Buffers sinking)
{
    if (stmt->kind == STMT_SEQ)
        return peak_of_sequence(an, stmt, sinking);
    int64_t bytes = 0;
    const bool is_loop = stmt->kind == STMT_FOR || stmt->kind == STMT_LAUNCH;
    if (!is_loop) {
        EACH (i, sinking)
            if (stmt_uses_buffer(stmt, sinking.items[i]))
                bytes = total(bytes, footprint(an, stmt, sinking.items[i]));
        sinking = (Buffers){0};
    }
    const int mark = analyzer_mark(an);
    enter(an, stmt, stmt_thread_axis(stmt) && !is_block_axis(stmt->loop.axis));
    if (is_loop) {
        bytes = peak_bytes(an, stmt->loop.body, sinking);
    } else if (stmt->kind == STMT_BLOCK) {
        EACH (i, stmt->block->allocs)
            if (scope_is_shared(stmt->block->allocs.items[i]->scope))
                PUSH(analyzer_arena(an), sinking, stmt->block->allocs.items[i]);
        bytes = total(bytes, peak_bytes(an, stmt->block->body, sinking));
    } else if (stmt->kind == STMT_IF || stmt->kind == STMT_WHILE) {
        const int64_t otherwise =
            stmt->branch.otherwise ? peak_bytes(an, stmt->branch.otherwise, sinking) : 0;
        bytes = total(bytes,
                      clamped(peak_bytes(an, stmt->branch.then, sinking), otherwise, MOST_BYTES));
    } else if (stmt->kind == STMT_ATTR) {
        bytes = total(bytes, peak_bytes(an, stmt->attr.body, sinking));
    }
    analyzer_restore(an, mark);
    return bytes;
}

DeviceUse device_use(Arena *arena, const Func *func)
{
    ThreadCount count = {.base = {count_threads, NULL}};
    visit_stmt(&count.base, func->body);
    return (DeviceUse){count.most, count.has_shared
                                       ? peak_bytes(analyzer_new(arena), func->body, (Buffers){0})
                                       : 0};
}

static bool exceeds(int64_t amount, int64_t limit)
{
    return limit > 0 && amount > limit;
}

bool device_use_fits(DeviceUse use, const Target *target)
{
    return !exceeds(use.threads, target_max_threads(target)) &&
           !exceeds(use.shared_bytes, target_max_shared_bytes(target));
}

static void warn_if_over(Diags *diags, const Func *func, const char *code, const char *what,
                         int64_t amount, int64_t limit)
{
    if (exceeds(amount, limit))
        diag_add(diags, DIAG_WARNING, code, func->span,
                 "'%s' asks for %" PRId64 " %s in a thread block, but its target has %" PRId64,
                 func->name, amount, what, limit)
            ->function = arena_strdup(diags->arena, func->name);
}

void warn_of_device_limits(Arena *arena, const Func *func, const Target *target, Diags *diags)
{
    if (!target || !target_max_threads(target))
        return;
    const DeviceUse use = device_use(arena, func);
    warn_if_over(diags, func, "too-many-threads", "threads", use.threads,
                 target_max_threads(target));
    warn_if_over(diags, func, "too-much-shared-memory", "bytes of shared memory", use.shared_bytes,
                 target_max_shared_bytes(target));
}
