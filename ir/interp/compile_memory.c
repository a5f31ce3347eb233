/* Buffers and accesses. An index is checked against its own dimension, and that of every buffer
 * that it is matched to. */
#include "ir/interp/compiler.h"

#include "ir/interp/machine.h"

#include <math.h>

/* Matrix fragments belong to a warp, for which the thread block stands in. */
static Reach reach_of_scope(StorageScope scope)
{
    if (scope_is_global(scope) || scope.kind == SCOPE_TEXTURE)
        return REACH_GLOBAL;
    return scope.kind == SCOPE_LOCAL ? REACH_THREAD : REACH_BLOCK;
}

static void refuse_program(Compiler *c, const char *message)
{
    if (!c->program->fault.kind)
        c->program->fault = (Fault){FAULT_TOO_LARGE, message, c->place.stmt, 0};
}

static int lanes_of(const Buffer *buffer)
{
    return buffer->dtype.lanes > 1 ? buffer->dtype.lanes : 1;
}

static View *new_view(Compiler *c, const Buffer *buffer)
{
    View *view = NEW(c->arena, View);
    view->buffer = buffer;
    EACH (i, buffer->shape) {
        const Operand extent = compile_expr(c, buffer->shape.items[i], 0);
        PUSH(c->arena, view->extents, extent);
    }
    map_put(c->arena, &c->views, buffer, view);
    return view;
}

/* Lays the view out compactly, for the largest extents that it can have; gives its cells. */
static double lay_out(Compiler *c, View *view)
{
    const int rank = view->extents.count;
    double size = lanes_of(view->buffer);
    view->strides = (Ints){NEW_ARRAY(c->arena, int64_t, rank), rank, 0};
    for (int i = rank - 1; i >= 0; i--) {
        view->strides.items[i] = size <= CELL_LIMIT ? (int64_t)size : 0;
        size *= fmax(operand_reached(c, view->extents.items[i]).max, 0);
    }
    return size;
}

static Storage *new_storage(Compiler *c, const Buffer *buffer, double size, Reach reach)
{
    Storage *storage = NEW(c->arena, Storage);
    *storage = (Storage){buffer, map_get(&c->homes, buffer), .reach = reach};
    const double copies = pipeline_copies(c, storage->home);
    if (!(fmax(size, 1) * copies <= (double)(CELL_LIMIT - c->program->cell_count)))
        refuse_program(c, arena_printf(c->arena, "with %s, the buffers may hold over %d elements",
                                       buffer->name, CELL_LIMIT));
    if (c->program->fault.kind)
        return storage;
    storage->size = (int64_t)size;
    storage->copies = (int64_t)copies;
    const int64_t count = storage->size * storage->copies;
    c->program->cell_count += count;
    if (c->mode.is_survey)
        return storage;
    storage->cells = arena_alloc_raw(c->arena, sizeof(Cell) * (size_t)count);
    if (reach != REACH_GLOBAL)
        storage->owners = NEW_ARRAY(c->arena, Owner, count);
    if (reach != REACH_GLOBAL || c->mode.reversed || storage->home)
        storage->stamps = NEW_ARRAY(c->arena, uint64_t, count);
    if (storage->home)
        storage->lives = NEW_ARRAY(c->arena, uint32_t, count);
    return storage;
}

static View *allocate(Compiler *c, const Buffer *buffer, Reach reach)
{
    View *view = new_view(c, buffer);
    const double size = lay_out(c, view);
    view->storage = c->place.in_pipeline ? map_get(&c->pipelined, buffer) : NULL;
    if (!view->storage)
        view->storage = new_storage(c, buffer, size, reach);
    if (c->place.in_pipeline)
        map_put(c->arena, &c->pipelined, buffer, view->storage);
    if (buffer->data)
        map_put(c->arena, &c->views, buffer->data, view);
    return view;
}

/* Parameters are stored compactly; a symbolic stride of 0 becomes the real one. */
const View *declare_param(Compiler *c, const Buffer *buffer)
{
    const View *view = allocate(c, buffer, REACH_GLOBAL);
    for (int i = 0; i < buffer->strides.count && i < view->strides.count; i++) {
        const Expr *stride = buffer->strides.items[i];
        if (stride->kind == EXPR_VAR && compile_expr(c, stride, 0).constant == 0)
            bind_scalar(c, stride, CONSTANT(view->strides.items[i]));
    }
    return view;
}

static void declare_alias(Compiler *c, const Buffer *buffer, const View *target)
{
    View *view = new_view(c, buffer);
    lay_out(c, view);
    const DType own = buffer->dtype, other = target ? target->buffer->dtype : DT_VOID;
    if (!target || !target->storage || own.code != other.code || own.bits != other.bits)
        return;
    EACH (i, buffer->strides) {
        const Operand stride = compile_expr(c, buffer->strides.items[i], 0);
        if (!is_constant(stride) || i >= view->strides.count)
            return;
        view->strides.items[i] = stride.constant * lanes_of(buffer);
    }
    view->storage = target->storage;
    view->parent = target;
    if (buffer->elem_offset)
        view->base =
            operand_add(c, view->base, compile_expr(c, buffer->elem_offset, 0), lanes_of(buffer));
}

void declare_buffer(Compiler *c, const Buffer *buffer)
{
    const Expr *data = buffer->data;
    const View *target =
        !data ? NULL
              : map_get(&c->views, data->kind == EXPR_DATA ? (const void *)data->buffer : data);
    if (target || (data && c->place.stmt->kind == STMT_DECL)) {
        declare_alias(c, buffer, target);
        return;
    }
    Reach reach = c->has_threads ? reach_of_scope(buffer->scope) : REACH_GLOBAL;
    if (c->place.in_team && reach == REACH_GLOBAL)
        reach = REACH_THREAD;
    Site *site = NEW(c->arena, Site);
    site->storage = allocate(c, buffer, reach)->storage;
    note_lane_declaration(c, site->storage);
    /* Threads share the one storage, as do the stages of a pipeline, so none may wipe it. */
    if (c->place.in_team || c->place.in_pipeline || (c->place.in_kernel && reach == REACH_BLOCK))
        memory_forget(site->storage);
    else
        emit_code(c, (Instruction){I_FORGET, .site = site});
}

static void bind_if_free(Compiler *c, const Expr *e, Operand value)
{
    if (e && e->kind == EXPR_VAR && !map_get(&c->variables, e))
        bind_scalar(c, e, value);
}

/* The source may have more dimensions than the buffer; the leading ones are then points. */
void declare_match(Compiler *c, Match match)
{
    const View *parent = map_get(&c->views, match.source.buffer);
    const Ranges ranges = match.source.ranges;
    const int skipped = ranges.count - match.buffer->shape.count;
    Operands starts = {0};
    Operand base = parent ? parent->base : CONSTANT(0);
    EACH (i, ranges) {
        const Operand start = compile_expr(c, ranges.items[i].min, 0);
        PUSH(c->arena, starts, start);
        if (i >= skipped)
            bind_if_free(c, match.buffer->shape.items[i - skipped],
                         compile_expr(c, ranges.items[i].extent, 0));
    }
    View *view = new_view(c, match.buffer);
    if (!parent || !parent->storage || skipped < 0 || ranges.count != parent->strides.count ||
        !dtype_equal(match.buffer->dtype, parent->buffer->dtype))
        return;
    EACH (i, starts)
        base = operand_add(c, base, starts.items[i], parent->strides.items[i]);
    *view = (View){match.buffer,
                   view->extents,
                   parent->storage,
                   SLICE(Ints, parent->strides, skipped, ranges.count),
                   base,
                   parent,
                   starts};
    for (int i = 0; i < match.buffer->strides.count && i < view->strides.count; i++)
        bind_if_free(c, match.buffer->strides.items[i], CONSTANT(view->strides.items[i]));
    bind_if_free(c, match.buffer->elem_offset, base);
}

static Site *new_site(Compiler *c, const View *view, Operands indices)
{
    Site *site = NEW(c->arena, Site);
    *site = (Site){{.where = c->place.stmt},
                   view->buffer,
                   indices,
                   view->extents,
                   view->storage,
                   c->place.watch,
                   .reduced = c->place.in_leaf_block ? c->place.reduced : 0};
    EACH (i, indices)
        site->fault.sources |= operand_sources(c, indices.items[i]);
    return site;
}

static void note_index_limit(Compiler *c, ParamSet sources, double extent)
{
    for (int i = 0; sources && i < c->program->params.count; i++) {
        int64_t *limit = &c->program->params.items[i].index_limit;
        if (sources >> i % 64 & 1 && extent >= 1 && extent <= CELL_LIMIT &&
            (!*limit || extent < (double)*limit))
            *limit = (int64_t)extent;
    }
}

static void check_index(Compiler *c, const Site *site, Operand index, Operand extent)
{
    const Reached reached = operand_reached(c, index), room = operand_reached(c, extent);
    if (reached.min >= 0 && reached.max < room.min)
        return;
    note_index_limit(c, operand_sources(c, index), room.max);
    const int a = in_register(c, index), b = in_register(c, extent);
    emit_code(c, (Instruction){I_CHECK, .a = a, .b = b, .site = site});
}

/* Checks `indices` here and in the views beneath; `offset` is the cell that they lead to. */
static void check_access(Compiler *c, const View *view, Operands indices, Operand offset)
{
    Site *site = new_site(c, view, indices);
    EACH (i, indices)
        check_index(c, site, indices.items[i], view->extents.items[i]);
    if (view->starts.count) {
        Operands outer = view->starts;
        UNSHARE(c->arena, outer);
        const int skipped = outer.count - indices.count;
        EACH (i, indices)
            outer.items[skipped + i] =
                operand_add(c, outer.items[skipped + i], indices.items[i], 1);
        check_access(c, view->parent, outer, offset);
    } else if (view->parent) {
        Site *flat = new_site(c, view->parent,
                              (Operands){arena_copy(c->arena, &offset, sizeof offset), 1, 0});
        flat->extents = (Operands){0};
        PUSH(c->arena, flat->extents, CONSTANT(view->storage->size));
        check_index(c, flat, offset, flat->extents.items[0]);
    }
}

/* Fills in the address, the site and the cells; false if the access can only fault. */
static bool compile_access(Compiler *c, const Buffer *buffer, Exprs indices, int lane,
                           Instruction *access)
{
    const View *view = map_get(&c->views, buffer);
    if (!view || indices.count != view->extents.count) {
        emit_fault(c, FAULT_UNDEFINED,
                   view ? "%s has another number of dimensions" : "the buffer %s is undefined",
                   buffer->name);
        return false;
    }
    if (!view->storage) {
        emit_fault(c, FAULT_OPAQUE, "%s is a view of unknown memory, or of another type",
                   buffer->name);
        return false;
    }
    Operands values = {0};
    Operand offset = operand_add(c, view->base, CONSTANT(lane % lanes_of(buffer)), 1);
    EACH (i, indices) {
        const Operand index = compile_expr(c, indices.items[i], lane / lanes_of(buffer));
        PUSH(c->arena, values, index);
        offset = operand_add(c, offset, index, view->strides.items[i]);
    }
    check_access(c, view, values, offset);
    Site *site = new_site(c, view, values);
    const OpenLoop *home = open_home(c, view->storage);
    if (home) {
        offset = operand_add(c, offset, home->copy, view->storage->size);
        site->life = compile_life(c, view, indices, values);
    }
    address_operands(c, offset, access);
    access->site = site;
    access->cells = view->storage->cells;
    return true;
}

Operand compile_load(Compiler *c, const Buffer *buffer, Exprs indices, int lane)
{
    Instruction load = {0};
    if (!compile_access(c, buffer, indices, lane, &load))
        return CONSTANT(0);
    const Storage *storage = load.site->storage;
    const Operand value = new_register(c, reached_of_type(buffer->dtype), storage->sources);
    load.op = storage->stamps ? I_LOAD_TRACKED : I_LOAD;
    load.dst = in_register(c, value);
    emit_code(c, load);
    note_lane_access(c, storage, NULL);
    return with_roundoff(c, value, storage->roundoff);
}

static void note_store(Compiler *c, const Site *site, double roundoff)
{
    site->storage->roundoff = fmax(site->storage->roundoff, roundoff);
    for (int i = 0; site->fault.sources && i < c->program->params.count; i++)
        c->program->params.items[i].is_scatter |= site->fault.sources >> i % 64 & 1;
}

void compile_store(Compiler *c, const Buffer *buffer, Exprs indices, Operands lanes)
{
    EACH (lane, lanes) {
        Instruction store = {.dst = in_register(c, lanes.items[lane])};
        if (!compile_access(c, buffer, indices, lane, &store))
            return;
        Storage *storage = store.site->storage;
        if (!dtype_is_float(buffer->dtype))
            storage->sources |= operand_sources(c, lanes.items[lane]);
        store.op = storage->stamps ? I_STORE_TRACKED : I_STORE;
        emit_code(c, store);
        note_store(c, store.site, operand_roundoff(c, lanes.items[lane]));
        note_lane_access(c, storage, &store);
    }
}

static bool is_plain_load(const Compiler *c, const Expr *e)
{
    const View *view = e->kind == EXPR_LOAD ? map_get(&c->views, e->buffer) : NULL;
    return view && view->storage && !view->storage->stamps && !is_lane_temporary(c, view->storage);
}

bool compile_accumulation(Compiler *c, const Stmt *store)
{
    const Expr *sum = store->store.value;
    if (c->mode.rounding != ROUND_ALL || !dtype_equal(sum->dtype, DT_FLOAT32) ||
        !expr_is_op(sum, OP_ADD) || !expr_is_op(sum->b, OP_MUL))
        return false;
    const Expr *loads[] = {sum->a, sum->b->a, sum->b->b};
    Instruction parts[] = {{.op = I_ACCUMULATE32}, {.op = I_LOAD}, {.op = I_LOAD}};
    for (int i = 0; i < COUNT_OF(loads); i++)
        if (!is_plain_load(c, loads[i]))
            return false;
    if (sum->a->buffer != store->store.buffer || !exprs_equal(sum->a->args, store->store.indices))
        return false;
    for (int i = 0; i < COUNT_OF(loads); i++)
        if (!compile_access(c, loads[i]->buffer, loads[i]->args, 0, &parts[i]))
            return true;
    for (int i = 0; i < COUNT_OF(parts); i++) {
        emit_code(c, parts[i]);
        note_store(c, parts[0].site,
                   fmax(parts[i].site->storage->roundoff, float_roundoff(DT_FLOAT32)));
    }
    return true;
}
