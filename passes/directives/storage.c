/* The directives that are stock steps or annotations on one block: reorder_storage, align_storage,
 * store_in, set_estimate and memoize. */
#include "passes/directives/common.h"
#include "targets/target.h"

Value prim_reorder_storage(Schedule *s, Value *arg)
{
    Arena *arena = s->arena;
    const Buffer *buffer = stored_output(s, sch_stmt(s, arg[0]));
    const Values order = arg[1].list;
    if (order.count != buffer->shape.count)
        refuse(s, NO_NODES, "%s has rank %d, but the order has length %d", buffer->name,
               buffer->shape.count, order.count);
    IndexMap *map = NEW(arena, IndexMap);
    EACH (i, order)
        PUSH(arena, map->params,
             expr_var(arena, text_numbered(arena, "i", i), buffer->shape.items[i]->dtype));
    EACH (i, order) {
        const Expr *index = map->params.items[buffer_axis(s, buffer, order.items[i].integer)];
        if (exprs_find(map->results, index) >= 0)
            refuse(s, NO_NODES, "the order must be a permutation, but lists axis %lld twice",
                   (long long)order.items[i].integer);
        PUSH(arena, map->results, index);
    }

    if (!exprs_equal(map->params, map->results))
        DO(s, transform_layout, arg[0], LIST(STR("write"), INT(0)), INDEX_MAP(map));
    return NONE;
}

Value prim_align_storage(Schedule *s, Value *arg)
{
    const Buffer *buffer = stored_output(s, sch_stmt(s, arg[0]));
    const int axis = buffer_axis(s, buffer, arg[1].integer);
    require_positive(s, "alignment", arg[2].integer);
    if (axis == 0)
        return NONE;
    const Exprs factors = buffer->strides.count == buffer->shape.count
                              ? SLICE(Exprs, buffer->strides, axis, axis + 1)
                              : SLICE(Exprs, buffer->shape, axis + 1, buffer->shape.count);
    int64_t factor = arg[2].integer;
    EACH (i, factors) {
        if (factors.items[i]->kind != EXPR_INT)
            refuse(s, NO_NODES, "the stride of axis %d of %s must be constant, but depends on %s",
                   axis, buffer->name, expr_text(s->arena, factors.items[i]));
        if (__builtin_mul_overflow(factor, factors.items[i]->value, &factor))
            refuse(s, NO_NODES, "the aligned stride of %s overflows", buffer->name);
    }

    const ScheduleState before = s->state;
    const Attr *old = attrs_find(sch_stmt(s, arg[0])->annotations, "buffer_dim_align");
    DO(s, storage_align, arg[0], INT(0), INT(axis - 1), INT(factor), INT(0));
    if (old && same_text(attr_text(s->arena, old),
                         attr_text(s->arena, attrs_find(sch_stmt(s, arg[0])->annotations,
                                                        "buffer_dim_align"))))
        sch_restore(s, before);
    return NONE;
}

Value prim_store_in(Schedule *s, Value *arg)
{
    enum { AUTO, HEAP, STACK, REGISTER, GPU_SHARED, VTCM, GPU_TEXTURE, LOCKED_CACHE };
    static const ScopeKind scopes[] = {[HEAP] = SCOPE_GLOBAL,
                                       [STACK] = SCOPE_LOCAL,
                                       [REGISTER] = SCOPE_LOCAL,
                                       [GPU_SHARED] = SCOPE_SHARED,
                                       [VTCM] = SCOPE_VTCM};
    const char *word = arg[1].string;
    const int memory = word_index(s, "memory", word,
                                  WORDS("auto", "heap", "stack", "register", "gpu_shared", "vtcm",
                                        "gpu_texture", "locked_cache"));
    const Buffer *buffer = stored_output(s, sch_stmt(s, arg[0]));
    EACH (i, buffer->shape)
        if ((memory == STACK || memory == REGISTER) && buffer->shape.items[i]->kind != EXPR_INT)
            refuse(s, NO_NODES, "'%s' needs a constant size, but that of %s depends on %s", word,
                   buffer->name, expr_text(s->arena, buffer->shape.items[i]));
    if (s->target && memory == GPU_SHARED && !target_has_key(s->target, "gpu"))
        refuse(s, NO_NODES, "'gpu_shared' needs a GPU target, not %s", s->target->kind_name);
    if (s->target && memory == VTCM && s->target->kind != TARGET_HEXAGON)
        refuse(s, NO_NODES, "'vtcm' needs a Hexagon target, not %s", s->target->kind_name);

    if (memory == AUTO)
        return NONE;
    set_annotation(s, arg[0], "halide.memory_type", memory >= GPU_TEXTURE ? arg[1] : NONE);
    if (memory < GPU_TEXTURE && !scope_is(buffer->scope, scopes[memory]))
        DO(s, set_scope, arg[0], INT(0), SCOPE(scopes[memory]));
    return NONE;
}

Value prim_set_estimate(Schedule *s, Value *arg)
{
    const int axis = buffer_axis(s, only_output(s, sch_stmt(s, arg[0])), arg[1].integer);
    require_positive(s, "extent", arg[3].integer);

    set_annotation(s, arg[0], text_numbered(s->arena, "halide.estimate.", axis),
                   LIST(arg[2], arg[3]));
    return NONE;
}

static bool names_a_scalar(Schedule *s, Value key)
{
    const Exprs scalars = func_symbols(s->arena, s->state.func);
    EACH (i, scalars)
        if (key.kind == V_STRING && same_text(scalars.items[i]->name, key.string))
            return true;
    return false;
}

Value prim_memoize(Schedule *s, Value *arg)
{
    const Stmt *block = sch_stmt(s, arg[0]);
    stored_output(s, block);
    require_unpinned(s, block);
    Value key = arg[1];
    if (key.kind == V_STRING && same_text(key.string, "none"))
        key = NONE;
    if (key.kind != V_NONE && key.kind != V_INT && !names_a_scalar(s, key))
        refuse(s, NO_NODES,
               "the eviction key must be an integer or the name of a scalar parameter or size");

    set_annotation(s, arg[0], "halide.memoize", INT(1));
    set_annotation(s, arg[0], "halide.eviction_key", key);
    sch_warn(s, "note-only", NODES(block), "nothing is cached: memoize only annotates {0}");
    return NONE;
}
