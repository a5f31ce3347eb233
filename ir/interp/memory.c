/* Tracked memory: who wrote each cell and when, and so who may read it.
 *
 * TensorIR declares a local buffer once, at its full logical size, though every thread has its own.
 * One copy serves all: a cell holds the last thread's value, and when another thread of the same
 * block overwrites it, the old value moves to a spill table, where its owner can still find it. */
#include "ir/interp/machine.h"

#include "ir/base/text.h"

#include <math.h>

enum { BLOCK_BITS = 21, THREAD_BITS = 12, KERNEL_SHIFT = 3 * THREAD_BITS };

typedef struct {
    const Cell *cell;
    uint64_t thread, stamp, generation;
    Cell value;
    uint32_t life;
} Spill;

/* A hash table for the threads of one block; entries of an older generation count as empty. */
typedef struct SpillTable {
    Spill *slots;
    size_t count, capacity;
    uint64_t generation, block, kernel;
} SpillTable;

static int axis_shift(int axis)
{
    return axis < FIRST_THREAD_AXIS ? axis * BLOCK_BITS : (axis - FIRST_THREAD_AXIS) * THREAD_BITS;
}

static uint64_t axis_field(int axis)
{
    const int bits = axis < FIRST_THREAD_AXIS ? BLOCK_BITS : THREAD_BITS;
    return ((UINT64_C(1) << bits) - 1) << axis_shift(axis);
}

Owner owner_with_axis(Owner owner, int axis, int64_t coordinate)
{
    uint64_t *word = axis < FIRST_THREAD_AXIS ? &owner.block : &owner.thread;
    const uint64_t largest = axis_field(axis) >> axis_shift(axis);
    const uint64_t field = coordinate < 0 ? 0 : (uint64_t)coordinate % largest + 1;
    *word = (*word & ~axis_field(axis)) | field << axis_shift(axis);
    return owner;
}

Owner owner_of_kernel(uint64_t number)
{
    return (Owner){0, number << KERNEL_SHIFT};
}

static uint64_t kernel_of(Owner owner)
{
    return owner.thread >> KERNEL_SHIFT;
}

static bool includes(Owner writer, Owner reader)
{
    if (writer.block == reader.block && writer.thread == reader.thread)
        return true;
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        const bool is_block = axis < FIRST_THREAD_AXIS;
        const uint64_t wrote = (is_block ? writer.block : writer.thread) & axis_field(axis);
        if (wrote && wrote != ((is_block ? reader.block : reader.thread) & axis_field(axis)))
            return false;
    }
    return kernel_of(writer) == kernel_of(reader);
}

/* `owner`, with all the threads along the thread axes in `axes`. */
static Owner widened(Owner owner, unsigned axes)
{
    for (int axis = FIRST_THREAD_AXIS; axes && axis < AXIS_COUNT; axis++)
        if (axes >> axis & 1)
            owner.thread &= ~axis_field(axis);
    return owner;
}

static Spill *spill_slot(const SpillTable *spills, const Cell *cell, uint64_t thread)
{
    const uint64_t mix = UINT64_C(0x9e3779b97f4a7c15);
    size_t at = (size_t)(((uintptr_t)cell + thread * mix) * mix >> 32);
    for (;; at++) {
        Spill *slot = &spills->slots[at & (spills->capacity - 1)];
        if (slot->generation != spills->generation ||
            (slot->cell == cell && slot->thread == thread))
            return slot;
    }
}

static void spills_grow(Arena *arena, SpillTable *spills)
{
    const SpillTable old = *spills;
    spills->capacity = old.capacity ? old.capacity * 2 : 256;
    spills->slots = NEW_ARRAY(arena, Spill, spills->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].generation == old.generation)
            *spill_slot(spills, old.slots[i].cell, old.slots[i].thread) = old.slots[i];
}

static void spill(Machine *m, const Storage *storage, int64_t offset)
{
    const Owner owner = storage->owners[offset];
    SpillTable *spills = m->spills ? m->spills : (m->spills = NEW(m->arena, SpillTable));
    if (!spills->generation || spills->block != owner.block || spills->kernel != kernel_of(owner))
        *spills = (SpillTable){spills->slots,          0,           spills->capacity,
                               spills->generation + 1, owner.block, kernel_of(owner)};
    if (spills->count * 2 >= spills->capacity)
        spills_grow(m->arena, spills);
    const Cell *cell = &storage->cells[offset];
    Spill *slot = spill_slot(spills, cell, owner.thread);
    spills->count += slot->generation != spills->generation;
    *slot = (Spill){cell,
                    owner.thread,
                    storage->stamps[offset],
                    spills->generation,
                    *cell,
                    storage->lives ? storage->lives[offset] : 0};
}

/* The latest spilled value that `reader` wrote, alone or together with other threads; or NULL. */
static const Spill *unshelve(const SpillTable *spills, const Cell *cell, Owner reader)
{
    const Spill *latest = NULL;
    if (!spills || !includes((Owner){.block = spills->block}, (Owner){.block = reader.block}))
        return NULL;
    for (unsigned axes = 0; axes < 1U << AXIS_COUNT; axes += 1U << FIRST_THREAD_AXIS) {
        const Spill *slot = spill_slot(spills, cell, widened(reader, axes).thread);
        if (slot->generation == spills->generation && (!latest || slot->stamp > latest->stamp))
            latest = slot;
    }
    return latest;
}

static const char *operands_text(Arena *arena, Operands list, const Cell *registers)
{
    Text text = {.arena = arena};
    EACH (i, list) {
        const Operand operand = list.items[i];
        Cell value = {operand.constant};
        EACH (j, operand.addends)
            value.u += registers[operand.addends.items[j].reg].u *
                       (uint64_t)operand.addends.items[j].scale;
        text_add(&text, i ? ", " : "");
        text_add_int(&text, value.i);
    }
    return list.count ? text_string(&text) : "()";
}

static Fault access_fault(Machine *m, const Thread *thread, const Site *site, FaultKind kind,
                          const char *diag)
{
    Fault fault = site->fault;
    fault.kind = kind;
    fault.message = arena_printf(m->arena, "%s[%s] %s", site->buffer->name,
                                 operands_text(m->arena, site->indices, thread->registers), diag);
    return fault;
}

Fault memory_out_of_bounds(Machine *m, const Thread *thread, const Site *site)
{
    const char *shape = operands_text(m->arena, site->extents, thread->registers);
    return access_fault(m, thread, site, FAULT_OUT_OF_BOUNDS,
                        arena_printf(m->arena, "is out of bounds: the shape is (%s%s)", shape,
                                     site->extents.count == 1 ? "," : ""));
}

static const char *complaint_of(Arena *arena, const Site *site, FaultKind kind, const Watch *watch)
{
    if (kind == FAULT_RACE)
        return arena_printf(
            arena, "is in a race: one iteration of loop %s reads it, and another writes it",
            watch->loop->loop.var->name);
    if (kind == FAULT_LOST)
        return arena_printf(arena,
                            "was written in another iteration, but built code keeps %s only for "
                            "one iteration of loop %s",
                            site->storage->buffer->name, site->storage->home->loop.var->name);
    if (kind == FAULT_UNDECLARED)
        return "lies outside the declared regions, to which built code shrinks the buffer";
    if (kind == FAULT_UNWRITTEN)
        return "is read but was never written";
    return site->storage->reach == REACH_THREAD
               ? "is read from another thread's local memory"
               : "is read from another thread block's shared memory";
}

Cell memory_garbage(Machine *m, const Thread *thread, const Site *site, FaultKind kind,
                    const Watch *watch)
{
    /* A tile that is computed again reads unwritten cells first, harmlessly, and lost ones later.
     */
    const FaultKind first = m->result.suspect.kind;
    if (!first || (first == FAULT_UNWRITTEN && kind == FAULT_LOST))
        m->result.suspect =
            access_fault(m, thread, site, kind, complaint_of(m->arena, site, kind, watch));
    const DType dtype = site->buffer->dtype;
    const uint64_t noise = ++m->garbage_count * UINT64_C(0x9e3779b97f4a7c15) >> 54;
    if (dtype_is_float(dtype))
        return (Cell){.f = m->garbage == GARBAGE_NAN ? NAN : 777.0 - 1.5 * (double)noise};
    return (Cell){int_wrap(m->garbage == GARBAGE_NAN ? 0x5a5a5a5b : (int64_t)noise * -2, dtype)};
}

static bool is_exempt(const Site *site, const Watch *watch)
{
    return watch->exempt == REACH_THREAD
               ? site->storage->owners != NULL
               : watch->exempt == REACH_BLOCK && scope_is_shared(site->buffer->scope);
}

Cell memory_load(Machine *m, const Thread *thread, const Site *site, int64_t offset)
{
    const Storage *storage = site->storage;
    Cell value = storage->cells[offset];
    if (value.u == UNWRITTEN)
        return memory_garbage(m, thread, site, FAULT_UNWRITTEN, NULL);
    uint64_t stamp = storage->stamps[offset];
    uint32_t life = storage->lives ? storage->lives[offset] : 0;
    if (storage->owners && !includes(storage->owners[offset], thread->owner)) {
        const Spill *own = unshelve(m->spills, &storage->cells[offset], thread->owner);
        if (!own)
            return memory_garbage(m, thread, site, FAULT_FOREIGN, NULL);
        value = own->value;
        stamp = own->stamp;
        life = own->life;
    }
    const uint32_t now = (uint32_t)thread->registers[site->life].u;
    if (life >> 1 != now >> 1)
        return memory_garbage(m, thread, site, FAULT_LOST, NULL);
    if (site->life && !((life | now) & 1))
        return memory_garbage(m, thread, site, FAULT_UNDECLARED, NULL);
    for (const Watch *w = site->watch; w && stamp <= w->iteration_start; w = w->outer)
        if (stamp > w->loop_start && !is_exempt(site, w))
            return memory_garbage(m, thread, site, FAULT_RACE, w);
    return value;
}

void memory_store(Machine *m, const Thread *thread, const Site *site, int64_t offset, Cell value)
{
    const Storage *storage = site->storage;
    if (storage->owners) {
        const Owner owner =
            widened(thread->owner, storage->reach == REACH_BLOCK ? ~0U : site->reduced);
        const Owner old = storage->owners[offset];
        if (old.thread != owner.thread && old.block == owner.block &&
            kernel_of(old) == kernel_of(owner) && storage->cells[offset].u != UNWRITTEN)
            spill(m, storage, offset);
        storage->owners[offset] = owner;
    }
    storage->cells[offset] = value;
    storage->stamps[offset] = ++m->clock;
    if (storage->lives)
        storage->lives[offset] = (uint32_t)thread->registers[site->life].u;
}

void memory_forget(const Storage *storage)
{
    for (int64_t i = 0; storage->cells && i < storage->size * storage->copies; i++)
        storage->cells[i].u = UNWRITTEN;
}
