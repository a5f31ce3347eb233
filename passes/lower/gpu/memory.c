/* Where a kernel's temporaries lie.
 *
 * Shared buffers move to its top. They go into dynamic shared memory if they ask for it, if their
 * size is symbolic, or if they are too much for static memory; there, one may take the place of
 * another that is done with. A private buffer that is large, or of symbolic size, becomes each
 * thread's part of a global one. */
#include "passes/lower/gpu/gpu.h"

#include "ir/analysis/lifetime.h"
#include "targets/limits.h"

#include <stdlib.h>

/* In bytes. Matrix instructions need 32 of the alignment, and the banks repeat after 128. */
enum { MOST_STATIC = 48 << 10, MOST_PRIVATE = 8 << 10, ALIGNMENT = 128 };

static const Expr *rounded_up(Arena *arena, const Expr *count, int64_t unit)
{
    count = expr_op_int(arena, OP_MAX, expr_convert(arena, DT_INT64, count), 1);
    return expr_op_int(arena, OP_MUL, expr_ceildiv(arena, count, expr_int(arena, DT_INT64, unit)),
                       unit);
}

static const Expr *bytes_of(Arena *arena, const Buffer *buffer)
{
    return expr_op_int(arena, OP_MUL, expr_convert(arena, DT_INT64, buffer->shape.items[0]),
                       element_bytes(buffer->dtype));
}

typedef struct {
    Rewriter base;
    bool (*is_wanted)(Arena *, const Buffer *);
    Stmts taken;
    Map seen;
} Extractor;

static const Stmt *extract_stmt(Rewriter *r, const Stmt *s)
{
    Extractor *x = (Extractor *)r;
    if (s->kind != STMT_ALLOC || !x->is_wanted(r->arena, s->buffer))
        return stmt_map(r, s);
    if (!map_get(&x->seen, s->buffer)) /* the copies of a statement share its buffers */
        PUSH(r->arena, x->taken, s);
    map_put(r->arena, &x->seen, s->buffer, s);
    return NULL;
}

/* Takes some allocations out of the launch's body. */
static Stmts extract(Lowering *l, const Stmt *kernel, Launch *launch,
                     bool (*is_wanted)(Arena *, const Buffer *))
{
    Extractor x = {{l->arena, .stmt = extract_stmt}, .is_wanted = is_wanted};
    launch->body = stmt_seq(l->arena, STMTS(extract_stmt(&x.base, launch->body)));
    EACH (i, x.taken)
        if (!is_known_to_host(l->arena, kernel, x.taken.items[i]->buffer->shape.items[0]))
            lowering_fail(l, x.taken.items[i]->offset ? x.taken.items[i] : kernel,
                          "the size of %s is not known when the kernel is launched",
                          x.taken.items[i]->buffer->name);
    return x.taken;
}

static bool is_shared(Arena *arena, const Buffer *buffer)
{
    (void)arena;
    return scope_is_shared(buffer->scope);
}

/* A buffer of constant size in dynamic shared memory. */
typedef struct {
    int allocation;
    Lifespan life; /* among the parts of the kernel's body */
    int64_t start, end;
} Tenancy;
typedef LIST_OF(Tenancy) Tenancies;

static int by_first_use(const void *a, const void *b)
{
    const Tenancy *x = a, *y = b;
    return x->life.first != y->life.first ? x->life.first - y->life.first
                                          : x->allocation - y->allocation;
}

/* Moves `own` to the lowest place that is free, and enters it among the `held` ones, which stay in
 * the order of their starts. True if it takes over from one that has ended. */
static bool move_in(Arena *arena, Tenancies *held, Tenancy *own)
{
    const int64_t bytes = own->end - own->start;
    EACH (i, *held) {
        const Tenancy other = held->items[i];
        if (other.life.last >= own->life.first && other.start < own->start + bytes)
            own->start = int_max(own->start, other.end);
    }
    own->end = own->start + bytes;
    bool takes_over = false;
    EACH (i, *held)
        takes_over |= held->items[i].start < own->end && own->start < held->items[i].end;
    PUSH(arena, *held, *own);
    int at = held->count - 1;
    for (; at > 0 && held->items[at - 1].start > own->start; at--)
        held->items[at] = held->items[at - 1];
    held->items[at] = *own;
    return takes_over;
}

static void forget_ended(Tenancies *held, int before)
{
    int kept = 0;
    EACH (i, *held)
        if (held->items[i].life.last >= before)
            held->items[kept++] = held->items[i];
    TRUNCATE(*held, kept);
}

/* Gives each its place. All threads must be done with a place before its next tenant moves in, for
 * which the parts get barriers. */
static const Stmt *place_tenants(Arena *arena, Stmts parts, Tenancies all)
{
    if (all.count)
        qsort(all.items, (size_t)all.count, sizeof *all.items, by_first_use);
    Stmts body = {0};
    Tenancies held = {0}; /* those in use since the last barrier */
    int next = 0;
    EACH (at, parts) {
        if (is_barrier(parts.items[at]))
            forget_ended(&held, at);
        for (; next < all.count && all.items[next].life.first == at; next++)
            if (move_in(arena, &held, &all.items[next])) {
                PUSH(arena, body, stmt_barrier(arena));
                forget_ended(&held, at);
            }
        PUSH(arena, body, parts.items[at]);
    }
    return stmt_seq(arena, body);
}

static const Stmt *at_offset(Arena *arena, const Stmt *allocation, const Expr *offset)
{
    return stmt_with_annotations(arena, allocation,
                                 attrs_with(arena, (Attrs){0}, ANNOTATION_OFFSET,
                                            attr_new(arena, (Attr){ATTR_EXPR, .expr = offset})));
}

static bool fits_static_memory(Arena *arena, Stmts allocations)
{
    int64_t total = 0;
    EACH (i, allocations) {
        const Buffer *buffer = allocations.items[i]->buffer;
        const Expr *bytes = rounded_up(arena, bytes_of(arena, buffer), ALIGNMENT);
        if (bytes->kind == EXPR_INT && buffer->scope.kind == SCOPE_SHARED)
            total += int_min(bytes->value, MOST_STATIC + 1);
    }
    return total <= MOST_STATIC;
}

static const Stmt *lay_out_kernel(Lowering *l, const Stmt *kernel)
{
    Arena *arena = l->arena;
    Launch launch = launch_of(kernel);
    Stmts allocations = extract(l, kernel, &launch, is_shared);
    const Stmts parts = stmt_parts(arena, launch.body);
    const bool has_static = fits_static_memory(arena, allocations);
    Buffers buffers = {0};
    EACH (i, allocations)
        PUSH(arena, buffers, allocations.items[i]->buffer);
    const Lifespan *lifespans = find_lifespans(arena, parts, buffers);
    Tenancies tenancies = {0};
    EACH (i, buffers) {
        const Expr *bytes = rounded_up(arena, bytes_of(arena, buffers.items[i]), ALIGNMENT);
        if (bytes->kind == EXPR_INT &&
            !(has_static && buffers.items[i]->scope.kind == SCOPE_SHARED))
            PUSH(arena, tenancies, (Tenancy){i, lifespans[i], 0, bytes->value});
    }
    const Stmt *body = place_tenants(arena, parts, tenancies);
    int64_t end = 0;
    EACH (i, tenancies) {
        const Tenancy own = tenancies.items[i];
        allocations.items[own.allocation] = at_offset(arena, allocations.items[own.allocation],
                                                      expr_int(arena, DT_INT64, own.start));
        end = int_max(end, own.end);
    }
    launch.shared_bytes = expr_int(arena, DT_INT64, end);
    EACH (i, allocations) {
        const Expr *bytes =
            rounded_up(arena, bytes_of(arena, allocations.items[i]->buffer), ALIGNMENT);
        if (bytes->kind == EXPR_INT)
            continue;
        allocations.items[i] = at_offset(arena, allocations.items[i], launch.shared_bytes);
        launch.shared_bytes = expr_add(arena, launch.shared_bytes, bytes);
    }
    PUSH(arena, allocations, body);
    launch.body = stmt_seq(arena, allocations);
    return kernel_new(arena, kernel, &launch);
}

const Stmt *lay_out_shared(Lowering *l, const Stmt *body)
{
    return map_kernels(l, body, lay_out_kernel);
}

static bool must_spill(Arena *arena, const Buffer *buffer)
{
    const Expr *bytes = bytes_of(arena, buffer);
    return buffer->scope.kind == SCOPE_LOCAL &&
           (bytes->kind != EXPR_INT || bytes->value > MOST_PRIVATE);
}

static const Stmt *spill_from_kernel(Lowering *l, const Stmt *kernel)
{
    Arena *arena = l->arena;
    Launch launch = launch_of(kernel);
    const Stmts allocations = extract(l, kernel, &launch, must_spill);
    Stmts parts = {0};
    EACH (i, allocations) {
        const Buffer *buffer = allocations.items[i]->buffer;
        const Expr *size = rounded_up(arena, buffer->shape.items[0], WIDEST_COPY);
        const Buffer *all = buffer_new(
            arena,
            (Buffer){buffer->name, buffer->dtype,
                     .shape = EXPRS(expr_mul(arena, thread_count(arena, &launch, ~0U), size))});
        PUSH(arena, parts, stmt_alloc(arena, all));
        launch.body = move_accesses(arena, launch.body, buffer, all,
                                    expr_mul(arena, thread_rank(arena, &launch, ~0U), size));
    }
    PUSH(arena, parts, kernel_new(arena, kernel, &launch));
    return stmt_seq(arena, parts);
}

const Stmt *spill_private(Lowering *l, const Stmt *body)
{
    return map_kernels(l, body, spill_from_kernel);
}
