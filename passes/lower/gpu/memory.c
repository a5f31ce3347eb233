/* Where a kernel's temporaries lie.
 *
 * Shared buffers move to its top. They go into dynamic shared memory if they ask for it, if their
 * size is symbolic, or if they are too much for static memory; there, one may take the place of
 * another that is done with. A private buffer that is large, or of symbolic size, becomes each
 * thread's part of a global one. */
#include "passes/lower/gpu/gpu.h"

#include "targets/limits.h"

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
} Extractor;

static const Stmt *extract_stmt(Rewriter *r, const Stmt *s)
{
    Extractor *x = (Extractor *)r;
    if (s->kind != STMT_ALLOC || !x->is_wanted(r->arena, s->buffer))
        return stmt_map(r, s);
    bool is_new = true; /* the copies of a statement share its buffers */
    EACH (i, x->taken)
        is_new &= x->taken.items[i]->buffer != s->buffer;
    if (is_new)
        PUSH(r->arena, x->taken, s);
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

/* A buffer in dynamic shared memory. */
typedef struct {
    int first, last; /* the parts of the kernel's body that use it */
    int64_t start, end;
} Tenancy;
typedef LIST_OF(Tenancy) Tenancies;

static void note_use(const Map *tenancies, const Buffer *buffer, int first, int last)
{
    Tenancy *own = buffer ? map_get(tenancies, buffer) : NULL;
    if (own)
        *own = (Tenancy){(int)int_min(own->first, first), .last = (int)int_max(own->last, last)};
}

/* By buffer, and not yet placed. */
static Map tenancies_in(Arena *arena, Stmts parts, Stmts allocations)
{
    Map tenancies = {0};
    EACH (i, allocations)
        map_put(arena, &tenancies, allocations.items[i]->buffer,
                arena_copy(arena, &(Tenancy){parts.count, .last = -1}, sizeof(Tenancy)));
    for (int i = 0; i < parts.count && allocations.count; i++) {
        const Stmt *part = parts.items[i];
        const Exprs uses =
            find_exprs(arena, part, (NodeQuery){.kinds = KIND(EXPR_LOAD) | KIND(EXPR_DATA)});
        EACH (k, uses)
            note_use(&tenancies, uses.items[k]->buffer, i, i);
        const Stmts others =
            find_stmts(arena, part,
                       (NodeQuery){.kinds = KIND(STMT_STORE) | KIND(STMT_DECL) | KIND(STMT_BIND)});
        EACH (k, others) {
            const Stmt *s = others.items[k];
            if (s->kind == STMT_STORE)
                note_use(&tenancies, s->store.buffer, i, i);
            else /* a pointer to it may be used anywhere */
                note_use(&tenancies,
                         pointer_target(s->kind == STMT_DECL ? s->buffer->data : s->bind.value), 0,
                         parts.count);
        }
    }
    return tenancies;
}

/* The lowest place that is free while `own` lives. */
static void find_room(Tenancies others, Tenancy *own, int64_t bytes)
{
    for (int i = 0; i < others.count; i++) {
        const Tenancy other = others.items[i];
        if (other.first <= own->last && own->first <= other.last &&
            other.start < own->start + bytes && own->start < other.end) {
            own->start = other.end;
            i = -1;
        }
    }
    own->end = own->start + bytes;
}

static const Stmt *at_offset(Arena *arena, const Stmt *allocation, const Expr *offset)
{
    return stmt_with_annotations(arena, allocation,
                                 attrs_with(arena, (Attrs){0}, ANNOTATION_OFFSET,
                                            attr_new(arena, (Attr){ATTR_EXPR, .expr = offset})));
}

/* All threads must be done with a place before its next tenant moves in. */
static const Stmt *with_handovers(Arena *arena, Stmts parts, Tenancies all)
{
    Stmts body = {0};
    int last_barrier = 0; /* it stands before that part */
    EACH (at, parts) {
        last_barrier = is_barrier(parts.items[at]) ? at : last_barrier;
        EACH (i, all)
            for (int k = 0; all.items[i].first == at && k < all.count; k++) {
                const Tenancy next = all.items[i], old = all.items[k];
                if (old.last < at && old.last >= last_barrier && old.start < next.end &&
                    next.start < old.end) {
                    PUSH(arena, body, stmt_barrier(arena));
                    last_barrier = at;
                }
            }
        PUSH(arena, body, parts.items[at]);
    }
    return stmt_seq(arena, body);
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
    const Map unplaced = tenancies_in(arena, parts, allocations);
    Tenancies tenancies = {0};
    int64_t end = 0;
    EACH (i, allocations) {
        const Buffer *buffer = allocations.items[i]->buffer;
        const Expr *bytes = rounded_up(arena, bytes_of(arena, buffer), ALIGNMENT);
        if (bytes->kind != EXPR_INT || (has_static && buffer->scope.kind == SCOPE_SHARED))
            continue;
        Tenancy own = *(const Tenancy *)map_get(&unplaced, buffer);
        find_room(tenancies, &own, bytes->value);
        PUSH(arena, tenancies, own);
        allocations.items[i] =
            at_offset(arena, allocations.items[i], expr_int(arena, DT_INT64, own.start));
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
    PUSH(arena, allocations, with_handovers(arena, parts, tenancies));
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
