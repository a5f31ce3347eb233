/* Interning: an open-addressed table of all the arena's expressions, keyed by shallow equality. */
#include "ir/expr.h"

#include "ir/base/text.h"

enum { RECENT_INTS = 64 };

struct ExprPool {
    const Expr **slots;
    uint32_t
        *tags; /* of the slots, so that a search reads only the node that it finds; 0 if empty */
    uint32_t count, capacity;
    const Expr *recent_ints[RECENT_INTS]; /* most that are asked for are a few, again and again */
};

static uint32_t mix(uint32_t hash, uint64_t value)
{
    return (uint32_t)((value + hash * (uint64_t)0x100000001B3U + 1) * 0x9E3779B97F4A7C15U >> 32);
}

static Mentions var_mention(uint32_t number)
{
    return (Mentions)1 << number % VAR_BITS;
}

/* In a large function the fields are the digits of the number. Neighbouring nests use buffers that
 * were made together, so the filter of a long run of them still tells the higher digits. */
static Mentions buffer_mention(uint32_t number)
{
    enum { MANY_BUFFERS = 256 };
    const uint32_t middle = number < MANY_BUFFERS ? number : number / THIRD_BUFFER_BITS;
    const uint32_t high = number < MANY_BUFFERS ? number : middle / SECOND_BUFFER_BITS;
    return (Mentions)1 << (FIRST_BUFFER_BIT + high % FIRST_BUFFER_BITS) |
           (Mentions)1 << (SECOND_BUFFER_BIT + middle % SECOND_BUFFER_BITS) |
           (Mentions)1 << (THIRD_BUFFER_BIT + number % THIRD_BUFFER_BITS);
}

static inline void absorb(Expr *e, const Expr *child)
{
    if (!child)
        return;
    e->hash = mix(e->hash, child->hash);
    e->mentions |= child->mentions;
    e->holds |= child->holds;
    e->size = size_sum(e->size, child->size);
    if (child->depth >= e->depth)
        e->depth = child->depth + 1;
}

static bool has_args(ExprKind kind)
{
    return kind >= EXPR_LOAD;
}

static uint32_t hash_seed(ExprKind kind, Op op, DType dtype)
{
    return (uint32_t)kind | (uint32_t)op << 5 | (uint32_t)dtype.bits << 10;
}

static inline void summarize(Expr *e)
{
    e->hash = hash_seed(e->kind, e->op, e->dtype);
    e->depth = e->size = 1;
    e->mentions = 0;
    e->holds = 0;
    if (e->kind == EXPR_INT || e->kind == EXPR_FLOAT) {
        e->hash = mix(e->hash, (uint64_t)e->value);
    } else if (e->kind == EXPR_STRING) {
        e->hash = text_hash(e->string);
    } else if (!has_args(e->kind)) {
        absorb(e, e->a);
        absorb(e, e->b);
        absorb(e, e->c);
        e->holds |= expr_may_divide_by_zero(e) ? HAS_DIVISION : 0;
    } else {
        if (e->kind == EXPR_LOAD || e->kind == EXPR_DATA) {
            e->hash = mix(e->hash, e->buffer->serial);
            e->mentions = e->buffer->mention;
            e->holds = e->kind == EXPR_LOAD ? HAS_LOAD : HAS_DATA;
        } else if (e->kind == EXPR_CALL) {
            e->hash =
                mix(e->hash, e->builtin == BUILTIN_FUNCTION && e->callee ? text_hash(e->callee)
                                                                         : e->builtin);
            e->holds = HAS_CALL | (builtins[e->builtin].effect == EFFECT_PURE ? 0 : HAS_EFFECT);
        }
        EACH (i, e->args)
            absorb(e, e->args.items[i]);
    }
}

static bool same_node(const Expr *a, const Expr *b)
{
    if (a->hash != b->hash || a->kind != b->kind || a->op != b->op ||
        !dtype_equal(a->dtype, b->dtype))
        return false;
    if (a->kind == EXPR_INT || a->kind == EXPR_FLOAT)
        return a->value == b->value; /* by bits, so that -0.0 is not 0.0 and a NaN is itself */
    if (a->kind == EXPR_STRING)
        return same_text(a->string, b->string);
    if (!has_args(a->kind))
        return a->a == b->a && a->b == b->b && a->c == b->c;
    if (a->builtin != b->builtin || a->split != b->split || !exprs_equal(a->args, b->args))
        return false;
    if (a->kind == EXPR_CALL && a->callee && b->callee)
        return same_text(a->callee, b->callee);
    return a->buffer == b->buffer;
}

static uint32_t tag_of(uint32_t hash)
{
    return hash | 1U << 31;
}

/* The first slot from `at` on that is empty or has the tag. */
static inline uint32_t probe(const struct ExprPool *pool, uint32_t tag, uint32_t at)
{
    for (at &= pool->capacity - 1; pool->tags[at] && pool->tags[at] != tag;)
        at = (at + 1) & (pool->capacity - 1);
    return at;
}

static __attribute__((noinline)) void grow_pool(Arena *arena)
{
    if (!arena->interned)
        arena->interned = NEW(arena, struct ExprPool);
    struct ExprPool *pool = arena->interned;
    const Expr **const slots = pool->slots;
    const uint32_t *tags = pool->tags, capacity = pool->capacity;
    /* The first size holds most kernels as they are read, and the second as they are scheduled. */
    pool->capacity = capacity ? (uint32_t)int_max(1024, 2 * (int64_t)capacity) : 128;
    pool->slots = arena_alloc_raw(arena, sizeof *slots * pool->capacity);
    pool->tags = NEW_ARRAY(arena, uint32_t, pool->capacity);
    for (uint32_t i = 0; i < capacity; i++) {
        if (!tags[i])
            continue;
        const uint32_t at = probe(pool, 0, tags[i]);
        pool->slots[at] = slots[i];
        pool->tags[at] = tags[i];
    }
}

static inline struct ExprPool *pool_with_room(Arena *home)
{
    if (!home->interned || home->interned->count * 2 >= home->interned->capacity)
        grow_pool(home);
    return home->interned;
}

/* The caller fills in the node. */
static inline Expr *occupy(Arena *home, uint32_t at, uint32_t tag)
{
    Expr *node = arena_alloc_raw(home, sizeof *node);
    home->interned->slots[at] = node;
    home->interned->tags[at] = tag;
    home->interned->count++;
    return node;
}

/* A text that a node points to must last as long as the node, which stands in the home. */
static const char *lasting_text(Arena *arena, const char *text)
{
    return text && arena != arena->home ? arena_strdup(arena->home, text) : text;
}

static const Expr *intern(Arena *arena, Expr *e)
{
    Arena *home = arena->home;
    summarize(e);
    const struct ExprPool *pool = pool_with_room(home);
    const uint32_t tag = tag_of(e->hash);
    uint32_t at = probe(pool, tag, tag);
    for (; pool->tags[at]; at = probe(pool, tag, at + 1))
        if (same_node(pool->slots[at], e))
            return pool->slots[at];
    if (has_args(e->kind))
        UNSHARE(home, e->args);
    if (e->kind == EXPR_STRING)
        e->string = lasting_text(arena, e->string);
    else if (e->kind == EXPR_CALL)
        e->callee = lasting_text(arena, e->callee);
    Expr *node = occupy(home, at, tag);
    *node = *e;
    return node;
}

const Expr *expr_intern(Arena *arena, Expr fields)
{
    return intern(arena, &fields);
}

static void summarize_buffer(Buffer *b)
{
    b->declaration = b->mention;
    b->shape_size = b->shape_holds = 0;
    EACH (i, b->shape) {
        b->declaration |= b->shape.items[i]->mentions;
        b->shape_size = size_sum(b->shape_size, b->shape.items[i]->size);
        b->shape_holds |= b->shape.items[i]->holds;
    }
    EACH (i, b->strides)
        b->declaration |= b->strides.items[i]->mentions;
    b->declaration |=
        (b->elem_offset ? b->elem_offset->mentions : 0) | (b->data ? b->data->mentions : 0);
}

const Buffer *buffer_new(Arena *arena, Buffer fields)
{
    Arena *home = arena->home;
    if (fields.elem_offset && expr_is_int(fields.elem_offset, 0) &&
        dtype_equal(fields.elem_offset->dtype, buffer_index_type(&fields)))
        fields.elem_offset = NULL;
    fields.serial = ++home->last_serial;
    fields.mention = buffer_mention(home->buffer_count++);
    summarize_buffer(&fields);
    fields.name = lasting_text(arena, fields.name);
    fields.scope.name = fields.scope.name ? lasting_text(arena, fields.scope.name)
                                          : scope_kind_name(fields.scope.kind);
    fields.options = lasting_text(arena, fields.options);
    UNSHARE(home, fields.shape);
    UNSHARE(home, fields.strides);
    return arena_copy(home, &fields, sizeof fields);
}

static int recent_slot(DType dtype, int64_t value)
{
    return (int)(((uint32_t)value + dtype.bits * 1021U) * 0x9E3779B1U /
                 (UINT32_MAX / RECENT_INTS + 1));
}

static __attribute__((noinline)) const Expr *intern_int(Arena *arena, DType dtype, int64_t value)
{
    const Expr *e = intern(arena, &(Expr){.kind = EXPR_INT, .dtype = dtype, .value = value});
    return arena->home->interned->recent_ints[recent_slot(dtype, value)] = e;
}

const Expr *expr_int(Arena *arena, DType dtype, int64_t value)
{
    const struct ExprPool *pool = arena->home->interned;
    const Expr *e = pool ? pool->recent_ints[recent_slot(dtype, value)] : NULL;
    return e && e->value == value && dtype_equal(e->dtype, dtype) ? e
                                                                  : intern_int(arena, dtype, value);
}

const Expr *expr_bool(Arena *arena, bool value)
{
    return expr_int(arena, DT_BOOL, value);
}

const Expr *expr_float(Arena *arena, DType dtype, double value)
{
    return intern(arena, &(Expr){.kind = EXPR_FLOAT, .dtype = dtype, .real = value});
}

const Expr *expr_string(Arena *arena, const char *text)
{
    return intern(arena, &(Expr){.kind = EXPR_STRING, .dtype = DT_HANDLE, .string = text});
}

static Expr *new_var(Arena *arena, const char *name, DType dtype)
{
    const uint32_t serial = ++arena->home->last_serial;
    Expr *var = arena_alloc_raw(arena->home, sizeof *var);
    *var = (Expr){.kind = EXPR_VAR,
                  .dtype = dtype,
                  .hash = mix(EXPR_VAR, serial),
                  .depth = 1,
                  .size = 1,
                  .mentions = var_mention(serial - arena->home->buffer_count),
                  .name = lasting_text(arena, name),
                  .serial = serial};
    return var;
}

const Expr *expr_var(Arena *arena, const char *name, DType dtype)
{
    return new_var(arena, name, dtype);
}

const Expr *expr_pointer_var(Arena *arena, const char *name, DType pointee, const char *scope)
{
    Expr *var = new_var(arena, name, DT_HANDLE);
    var->pointee = pointee;
    var->pointer_scope = lasting_text(arena, scope);
    return var;
}

const Expr *expr_var_with_suffix(Arena *arena, const Expr *var, const char *suffix)
{
    Expr *copy =
        new_var(arena, *suffix ? text_concat(arena, var->name, suffix) : var->name, var->dtype);
    copy->pointee = var->pointee;
    copy->pointer_scope = var->pointer_scope;
    return copy;
}

/* As `intern`. Most nodes are these, so none is filled in until it is known to be new. */
const Expr *expr_binary(Arena *arena, Op op, const Expr *a, const Expr *b)
{
    const DType dtype = op >= OP_EQ ? dtype_with_lanes(DT_BOOL, a->dtype.lanes) : a->dtype;
    const struct ExprPool *pool = pool_with_room(arena->home);
    const uint32_t tag = tag_of(mix(mix(hash_seed(EXPR_BINARY, op, dtype), a->hash), b->hash));
    uint32_t at = probe(pool, tag, tag);
    for (; pool->tags[at]; at = probe(pool, tag, at + 1)) {
        const Expr *e = pool->slots[at];
        if (expr_is_op(e, op) && e->a == a && e->b == b && dtype_equal(e->dtype, dtype))
            return e;
    }
    Expr *node = occupy(arena->home, at, tag);
    *node = (Expr){.kind = EXPR_BINARY, .op = op, .dtype = dtype, .a = a, .b = b};
    summarize(node);
    return node;
}

const Expr *expr_unary(Arena *arena, ExprKind kind, const Expr *a)
{
    return intern(arena, &(Expr){.kind = kind, .dtype = a->dtype, .a = a});
}

const Expr *expr_cast(Arena *arena, DType dtype, const Expr *a)
{
    return intern(arena, &(Expr){.kind = EXPR_CAST, .dtype = dtype, .a = a});
}

const Expr *expr_select(Arena *arena, const Expr *condition, const Expr *yes, const Expr *no)
{
    return intern(
        arena,
        &(Expr){.kind = EXPR_SELECT, .dtype = yes->dtype, .a = condition, .b = yes, .c = no});
}

/* `lanes` is a constant, or a constant times T.vscale(). */
static DType vector_of(DType element, const Expr *lanes)
{
    if (lanes->kind == EXPR_INT)
        return dtype_with_lanes(element, (int)lanes->value);
    const Expr *factor = !expr_is_op(lanes, OP_MUL)   ? lanes
                         : lanes->a->kind == EXPR_INT ? lanes->a
                                                      : lanes->b;
    return dtype_with_lanes(element, factor->kind == EXPR_INT ? -(int)factor->value : -1);
}

const Expr *expr_ramp(Arena *arena, const Expr *base, const Expr *stride, const Expr *lanes)
{
    return intern(arena, &(Expr){.kind = EXPR_RAMP,
                                 .dtype = vector_of(base->dtype, lanes),
                                 .a = base,
                                 .b = stride,
                                 .c = lanes});
}

const Expr *expr_broadcast(Arena *arena, const Expr *value, const Expr *lanes)
{
    return intern(arena, &(Expr){.kind = EXPR_BROADCAST,
                                 .dtype = vector_of(value->dtype, lanes),
                                 .a = value,
                                 .b = lanes});
}

const Expr *expr_let(Arena *arena, const Expr *var, const Expr *value, const Expr *body)
{
    return intern(arena,
                  &(Expr){.kind = EXPR_LET, .dtype = body->dtype, .a = var, .b = value, .c = body});
}

const Expr *expr_load(Arena *arena, const Buffer *buffer, Exprs indices)
{
    const int lanes = buffer->dtype.lanes * (indices.count ? LAST(indices)->dtype.lanes : 1);
    return intern(arena, &(Expr){.kind = EXPR_LOAD,
                                 .dtype = dtype_with_lanes(buffer->dtype, lanes),
                                 .args = indices,
                                 .buffer = buffer});
}

const Expr *expr_data(Arena *arena, const Buffer *buffer)
{
    return intern(arena, &(Expr){.kind = EXPR_DATA, .dtype = DT_HANDLE, .buffer = buffer});
}

const Expr *expr_call(Arena *arena, DType dtype, Builtin builtin, Exprs args)
{
    return intern(arena,
                  &(Expr){.kind = EXPR_CALL, .dtype = dtype, .args = args, .builtin = builtin});
}

bool exprs_equal(Exprs a, Exprs b)
{
    if (a.count != b.count)
        return false;
    EACH (i, a)
        if (a.items[i] != b.items[i])
            return false;
    return true;
}

int exprs_find(Exprs list, const Expr *e)
{
    EACH (i, list)
        if (list.items[i] == e)
            return i;
    return -1;
}

/* A long list is mostly in the order in which its buffers were made, and holds none twice. */
int buffers_find(Buffers list, const Buffer *b)
{
    enum { LONG_LIST = 64 };
    for (int low = 0, high = list.count; list.count >= LONG_LIST && b && low < high;) {
        const int middle = low + (high - low) / 2;
        if (list.items[middle] == b)
            return middle;
        if (list.items[middle]->serial < b->serial)
            low = middle + 1;
        else
            high = middle;
    }
    EACH (i, list)
        if (list.items[i] == b)
            return i;
    return -1;
}

int regions_find(Regions list, const Buffer *b)
{
    EACH (i, list)
        if (list.items[i].buffer == b)
            return i;
    return -1;
}

Range range_from_zero(Arena *arena, const Expr *extent)
{
    return (Range){expr_int(arena, extent->dtype, 0), extent};
}

Region region_whole(Arena *arena, const Buffer *buffer)
{
    Region region = {.buffer = buffer};
    EACH (i, buffer->shape)
        PUSH(arena, region.ranges, range_from_zero(arena, buffer->shape.items[i]));
    return region;
}

Region region_point(Arena *arena, const Buffer *buffer, Exprs indices)
{
    Region region = {.buffer = buffer};
    EACH (i, indices)
        PUSH(arena, region.ranges,
             (Range){indices.items[i],
                     expr_int(arena, dtype_with_lanes(indices.items[i]->dtype, 1), 1)});
    return region;
}
