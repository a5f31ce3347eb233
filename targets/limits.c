/* Threads are counted from the loops that are bound to them. A shared buffer lives where lifetime.h
 * says, with room only for what one iteration touches; we measure its first tile. */
#include "targets/limits.h"

#include "ir/analysis/lifetime.h"
#include "ir/arith/analyzer.h"
#include "ir/query.h"
#include "ir/visit.h"

#include <inttypes.h>
#include <stdlib.h>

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

/* The most that any one kernel of the function takes; symbolic amounts count as their least. */
typedef struct {
    int64_t threads; /* in a thread block */
    int64_t extents[THREAD_Z + 1];
    int64_t shared_bytes;
    bool is_dynamic; /* all of those */
} DeviceUse;

typedef struct {
    Visitor base;
    int depth;
    int64_t extents[3];
    DeviceUse use;
    bool has_shared, has_static;
} ThreadCount;

static void note_scope(ThreadCount *count, StorageScope scope)
{
    count->has_shared |= scope_is_shared(scope);
    count->has_static |= scope.kind == SCOPE_SHARED;
}

static void count_threads(Visitor *v, const Stmt *stmt)
{
    ThreadCount *count = (ThreadCount *)v;
    if (stmt->kind == STMT_BLOCK)
        EACH (i, stmt->block->allocs)
            note_scope(count, stmt->block->allocs.items[i]->scope);
    if (stmt->kind == STMT_ALLOC)
        note_scope(count, stmt->buffer->scope);
    if (!stmt_thread_axis(stmt)) {
        stmt_walk(v, stmt);
        return;
    }
    if (count->depth++ == 0)
        count->extents[0] = count->extents[1] = count->extents[2] = 1;
    if (stmt->loop.axis <= THREAD_Z)
        count->use.extents[stmt->loop.axis] =
            clamped(least_size(stmt->loop.extent), count->use.extents[stmt->loop.axis], MOST_BYTES);
    if (is_thread_axis(stmt->loop.axis)) {
        int64_t *extent = &count->extents[stmt->loop.axis - THREAD_X];
        *extent = clamped(least_size(stmt->loop.extent), *extent, MOST_BYTES);
    }
    stmt_walk(v, stmt);
    if (--count->depth == 0)
        count->use.threads =
            clamped(product(product(count->extents[0], count->extents[1]), count->extents[2]),
                    count->use.threads, MOST_BYTES);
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

typedef struct {
    Analyzer *an;
    Map places;
    Map residents; /* by loop, the shared Buffers of the blocks so far that live in it */
} Peak;

static int64_t peak_bytes(Peak *p, const Stmt *stmt);

/* Each of `own` lives from the first statement of `body` that uses it to the last. */
static int64_t peak_of_body(Peak *p, const Stmt *body, Buffers own)
{
    Arena *arena = analyzer_arena(p->an);
    const Stmts parts = stmt_parts(arena, body);
    int64_t *live = NEW_ARRAY(arena, int64_t, parts.count);
    const Lifespan *lifespans = own.count ? find_lifespans(arena, parts, own) : NULL;
    EACH (i, own) {
        const int64_t bytes = footprint(p->an, body, own.items[i]);
        for (int k = lifespans[i].first; k <= lifespans[i].last; k++)
            live[k] = total(live[k], bytes);
    }
    int64_t peak = 0, allocated = 0;
    EACH (i, parts) {
        if (parts.items[i]->kind == STMT_ALLOC && scope_is_shared(parts.items[i]->buffer->scope))
            allocated = total(allocated, footprint(p->an, parts.items[i], parts.items[i]->buffer));
        peak = clamped(total(total(allocated, live[i]), peak_bytes(p, parts.items[i])), peak,
                       MOST_BYTES);
    }
    return peak;
}

static int64_t peak_bytes(Peak *p, const Stmt *stmt)
{
    Arena *arena = analyzer_arena(p->an);
    const int mark = analyzer_mark(p->an);
    enter(p->an, stmt, stmt_thread_axis(stmt) && !is_block_axis(stmt->loop.axis));
    Buffers own = {0};
    int64_t bytes = 0;
    if (stmt->kind == STMT_FOR || stmt->kind == STMT_LAUNCH) {
        const Buffers *residents = map_get(&p->residents, stmt);
        bytes = peak_of_body(p, stmt->loop.body, residents ? *residents : own);
    } else if (stmt->kind == STMT_BLOCK) {
        EACH (i, stmt->block->allocs) {
            const Buffer *buffer = stmt->block->allocs.items[i];
            if (!scope_is_shared(buffer->scope))
                continue;
            const Stmt *place = map_get(&p->places, buffer);
            Buffers *list =
                place && place->size < stmt->size ? map_get(&p->residents, place) : &own;
            if (!list)
                map_put(arena, &p->residents, place, list = NEW(arena, Buffers));
            PUSH(arena, *list, buffer);
        }
        bytes = peak_of_body(p, stmt->block->body, own);
    } else if (stmt->kind == STMT_IF || stmt->kind == STMT_WHILE) {
        bytes = int_max(peak_of_body(p, stmt->branch.then, own),
                        stmt->branch.otherwise ? peak_of_body(p, stmt->branch.otherwise, own) : 0);
    } else if (stmt->kind == STMT_ATTR) {
        bytes = peak_of_body(p, stmt->attr.body, own);
    }
    analyzer_restore(p->an, mark);
    return bytes;
}

static DeviceUse device_use(Arena *arena, const Func *func)
{
    ThreadCount count = {.base = {count_threads, NULL}};
    visit_stmt(&count.base, func->body);
    if (count.has_shared) {
        Analyzer *an = analyzer_new(arena);
        const Exprs sizes = func_symbols(arena, func);
        EACH (i, sizes)
            if (dtype_is_index(sizes.items[i]->dtype))
                analyzer_assume(an, expr_op_int(arena, OP_GT, sizes.items[i], 0));
        count.use.shared_bytes = peak_of_body(&(Peak){an, place_buffers(arena, func->body), {0}},
                                              func->body, (Buffers){0});
    }
    count.use.is_dynamic = !count.has_static;
    return count.use;
}

/* 0 where there is none but that of the whole block. */
static int64_t axis_limit(const Target *target, ThreadAxis axis)
{
    static const struct {
        TargetKind kind;
        int64_t extents[THREAD_Z + 1];
    } limits[] = {
        {TARGET_CUDA, {[BLOCK_X] = INT32_MAX, 65535, 65535, 1024, 1024, 64}},
        {TARGET_WEBGPU, {[BLOCK_Y] = 65535, 1, 256, 256, 64}}, /* TVM folds blockIdx.x into z */
    };
    static const char *const attributes[] = {"max_block_size_x", "max_block_size_y",
                                             "max_block_size_z"};
    for (int i = 0; i < COUNT_OF(limits); i++)
        if (limits[i].kind == target->kind)
            return limits[i].extents[axis];
    return is_thread_axis(axis) ? target_int(target, attributes[axis - THREAD_X], 0) : 0;
}

/* From sm_70 on, a kernel may ask for more dynamic shared memory than the 48 KiB of any other. */
static int64_t shared_limit(const Target *target, bool is_dynamic)
{
    static const struct {
        int arch, kibibytes;
    } limits[] = {{120, 99}, {90, 227}, {89, 99}, {87, 163},
                  {86, 99},  {80, 163}, {75, 64}, {70, 96}};
    const int64_t stated = target_max_shared_bytes(target);
    const char *arch = target_string(target, "arch");
    for (int i = 0;
         is_dynamic && stated == 49152 && starts_with(arch, "sm_") && i < COUNT_OF(limits); i++)
        if (strtol(arch + strlen("sm_"), NULL, 10) >= limits[i].arch)
            return (int64_t)limits[i].kibibytes * 1024;
    return stated;
}

static void add_if_over(Arena *arena, Misfits *misfits, const char *code, const char *what,
                        int64_t amount, int64_t limit)
{
    if (limit > 0 && amount > limit)
        PUSH(arena, *misfits,
             (Misfit){code,
                      arena_printf(arena, "asks for %" PRId64 " %s, but its target has %" PRId64,
                                   amount, what, limit)});
}

Misfits exceeded_limits(Arena *arena, const Func *func, const Target *target)
{
    Misfits misfits = {0};
    if (!target || !target_max_threads(target))
        return misfits;
    const DeviceUse use = device_use(arena, func);
    add_if_over(arena, &misfits, "too-many-threads", "threads in a thread block", use.threads,
                target_max_threads(target));
    for (ThreadAxis axis = BLOCK_X; axis <= THREAD_Z && !misfits.count; axis++)
        if (use.extents[axis] > 1)
            add_if_over(arena, &misfits, "too-many-threads",
                        text_concat(arena, "iterations along ", thread_axis_name(axis)),
                        use.extents[axis], axis_limit(target, axis));
    add_if_over(arena, &misfits, "too-much-shared-memory",
                "bytes of shared memory in a thread block", use.shared_bytes,
                shared_limit(target, use.is_dynamic));
    const Buffer *growing = find_growing_buffer(arena, func);
    if (growing)
        PUSH(arena, misfits,
             (Misfit){"unbuildable-buffer",
                      arena_printf(arena, "needs more %s memory for %s as a symbolic size grows",
                                   growing->scope.name, growing->name)});
    return misfits;
}
