/* The instruction loop, and the scheduling of GPU threads.
 *
 * Threads that exchange data are coroutines. Those furthest behind in the code always run next, up
 * to their next I_YIELD. As the code is structured, that keeps a thread block in lockstep, and
 * every yield acts as a barrier. */
#include "ir/interp/machine.h"

#include "ir/fold.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { THREAD_LIMIT = 1 << 16 }; /* that one loop may start */

typedef enum { PAUSED, ENDED, STOPPED } Status;

static Status stop(Machine *m, Fault fault)
{
    m->result.fault = fault;
    return STOPPED;
}

static bool pay(Machine *m, int64_t iterations)
{
    if (iterations <= m->budget - m->result.iterations) {
        m->result.iterations += iterations;
        return true;
    }
    m->result.fault.kind = FAULT_BUDGET;
    return false;
}

/* The children follow their parent in the list of threads. */
static Status fork_threads(Machine *m, Thread *parent, const Instruction *fork)
{
    const int64_t count = parent->registers[fork->a].i;
    const size_t size = sizeof(Cell) * (size_t)m->program->registers.count;
    if (count > THREAD_LIMIT)
        return stop(m, (Fault){.kind = FAULT_TOO_LARGE,
                               .message = arena_printf(m->arena, "a block has %" PRId64 " threads",
                                                       count)});
    if (count > 0 && !pay(m, count))
        return STOPPED;
    parent->pc = m->program->code.items + fork->target;
    for (int64_t i = count - 1; i >= 0; i--, parent->children++) {
        Thread *child = m->spare_threads ? m->spare_threads : NEW(m->arena, Thread);
        m->spare_threads = child->next;
        Cell *registers = child->registers ? child->registers : arena_alloc_raw(m->arena, size);
        memcpy(registers, parent->registers, size);
        registers[fork->dst].i = i;
        *child = (Thread){fork + 1, registers, parent->owner, parent, parent->next, 0};
        parent->next = child;
    }
    return PAUSED;
}

static int64_t truncated(double value)
{
    if (value >= 0x1p63)
        return value < 0x1p64 ? (int64_t)(uint64_t)value : INT64_MAX;
    return value >= -0x1p63 ? (int64_t)value : INT64_MIN;
}

#define A (r[in->a])
#define B (r[in->b])
#define OFFSET (A.i + B.i * in->imm)
#define GIVES(opcode, field, value)                                                                \
    case opcode:                                                                                   \
        r[in->dst].field = (value);                                                                \
        continue
#define JUMPS(opcode, condition)                                                                   \
    case opcode:                                                                                   \
        if (condition)                                                                             \
            next = code + in->target;                                                              \
        continue

static inline Cell load(Machine *m, const Thread *thread, const Cell *r, const Instruction *in)
{
    const Cell value = in->cells[OFFSET];
    return value.u != UNWRITTEN ? value
                                : memory_garbage(m, thread, in->site, FAULT_UNWRITTEN, NULL);
}

static Status execute(Machine *m, Thread *thread)
{
    Cell *const r = thread->registers;
    const Instruction *const code = m->program->code.items, *next = thread->pc;
    for (;;) {
        const Instruction *const in = next++;
        switch (in->op) {
            GIVES(I_MULADD, u, A.u + B.u * (uint64_t)in->imm);
            GIVES(I_MUL, u, A.u * B.u);
            GIVES(I_FLOORDIV, i, B.i == -1 ? (int64_t)-A.u : floor_div(A.i, B.i));
            GIVES(I_FLOORMOD, i, floor_mod(A.i, B.i));
            GIVES(I_DIV, i, B.i == -1 ? (int64_t)-A.u : A.i / B.i);
            GIVES(I_MOD, i, B.i == -1 ? 0 : A.i % B.i);
            GIVES(I_UDIV, u, A.u / B.u);
            GIVES(I_UMOD, u, A.u % B.u);
            GIVES(I_MIN, i, A.i < B.i ? A.i : B.i);
            GIVES(I_MAX, i, A.i > B.i ? A.i : B.i);
            GIVES(I_SHL, u, A.u << (B.u & 63));
            GIVES(I_SHR, i, A.i >> (B.u & 63));
            GIVES(I_USHR, u, A.u >> (B.u & 63));
            GIVES(I_AND, u, A.u & B.u);
            GIVES(I_OR, u, A.u | B.u);
            GIVES(I_XOR, u, A.u ^ B.u);
            GIVES(I_EQ, i, A.i == B.i);
            GIVES(I_NE, i, A.i != B.i);
            GIVES(I_LT, i, A.i < B.i);
            GIVES(I_LE, i, A.i <= B.i);
            GIVES(I_WRAP, i, int_wrap(A.i, in->dtype));
            GIVES(I_POPCOUNT, i, __builtin_popcountll(A.u));
            GIVES(I_CLZ, i, A.u ? __builtin_clzll(A.u) : 64);
            GIVES(I_MOVE, u, A.u);
            GIVES(I_FADD, f, A.f + B.f);
            GIVES(I_FSUB, f, A.f - B.f);
            GIVES(I_FMUL, f, A.f * B.f);
            GIVES(I_FDIV, f, A.f / B.f);
            GIVES(I_FADD32, f, (float)(A.f + B.f));
            GIVES(I_FSUB32, f, (float)(A.f - B.f));
            GIVES(I_FMUL32, f, (float)(A.f * B.f));
            GIVES(I_FMULADD32, f, (float)((float)(A.f * B.f) + r[in->c].f));
            GIVES(I_ROUND32, f, (float)A.f);
            GIVES(I_ROUND, f, float_round(A.f, in->format));
            GIVES(I_FEQ, i, A.f == B.f);
            GIVES(I_FNE, i, A.f != B.f);
            GIVES(I_FLT, i, A.f < B.f);
            GIVES(I_FLE, i, A.f <= B.f);
            GIVES(I_UNARY, f, in->unary(A.f));
            GIVES(I_BINARY, f, in->binary(A.f, B.f));
            GIVES(I_FROM_INT, f, (double)A.i);
            GIVES(I_FROM_UINT, f, (double)A.u);
            GIVES(I_TO_INT, i, truncated(A.f));
            GIVES(I_FROM_BITS, f, float_from_bits(A.u, in->dtype));
            GIVES(I_TO_BITS, u, float_to_bits(A.f, in->dtype));
            GIVES(I_LOAD, u, load(m, thread, r, in).u);
            GIVES(I_LOAD_TRACKED, u, memory_load(m, thread, in->site, OFFSET).u);
            JUMPS(I_JUMP, true);
            JUMPS(I_JUMP_EQ, A.i == B.i);
            JUMPS(I_JUMP_NE, A.i != B.i);
            JUMPS(I_JUMP_LE, A.i <= B.i);
            JUMPS(I_NEXT, ++r[in->dst].i < A.i);
        case I_ACCUMULATE32: {
            const float product =
                (float)(load(m, thread, r, in + 1).f * load(m, thread, r, in + 2).f);
            in->cells[OFFSET].f = (float)(load(m, thread, r, in).f + product);
            next += 2;
            continue;
        }
        case I_STORE:
            in->cells[OFFSET] = r[in->dst];
            continue;
        case I_STORE_TRACKED:
            memory_store(m, thread, in->site, OFFSET, r[in->dst]);
            continue;
        case I_FORGET:
            if (!pay(m, in->site->storage->size / CELLS_PER_ITERATION))
                return STOPPED;
            memory_forget(in->site->storage);
            continue;
        case I_CHECK:
            if (A.i < 0 || A.i >= B.i)
                return stop(m, memory_out_of_bounds(m, thread, in->site));
            continue;
        case I_CHECK_DIVISOR:
            if (A.i == 0)
                return stop(m, in->site->fault);
            continue;
        case I_FAULT:
            return stop(m, in->site->fault);
        case I_LOOP:
            r[in->dst].i = 0;
            if (A.i <= 0)
                next = code + in->target;
            else if (!pay(m, A.i))
                return STOPPED;
            continue;
        case I_FORK:
            return fork_threads(m, thread, in);
        case I_LABEL:
        case I_YIELD:
            thread->pc = next;
            return PAUSED;
        case I_END:
            return ENDED;
        case I_RETURN:
            return STOPPED;
        case I_NEW_KERNEL:
            thread->owner = owner_of_kernel(++m->kernel_count);
            continue;
        case I_END_KERNEL:
            thread->owner = owner_of_kernel(0);
            continue;
        case I_SET_AXIS:
            thread->owner = owner_with_axis(thread->owner, (int)in->imm, A.i);
            continue;
        case I_WATCH_LOOP:
            in->watch->loop_start = m->clock;
            continue;
        case I_WATCH_ITERATION:
            in->watch->iteration_start = m->clock;
            continue;
        }
    }
}

/* Runs the threads that are furthest behind; false once the program is over. */
static bool advance(Machine *m, Thread **threads)
{
    const Instruction *hindmost = NULL;
    for (const Thread *t = *threads; t; t = t->next)
        if (!t->children && (!hindmost || t->pc < hindmost))
            hindmost = t->pc;
    for (Thread **link = threads; *link;) {
        Thread *t = *link;
        const Status status = !t->children && t->pc == hindmost ? execute(m, t) : PAUSED;
        if (status == STOPPED || (status == ENDED && !t->parent))
            return false;
        if (status == PAUSED) {
            link = &t->next;
            continue;
        }
        t->parent->children--;
        *link = t->next;
        t->next = m->spare_threads;
        m->spare_threads = t;
    }
    return true;
}

RunResult program_run(Arena *arena, const Program *program, int64_t budget, Garbage garbage)
{
    if (program->fault.kind)
        return (RunResult){.fault = program->fault};
    if (program->least_iterations > (double)budget)
        return (RunResult){.fault = {.kind = FAULT_BUDGET}};
    Machine m = {.arena = arena, .program = program, .budget = budget, .garbage = garbage};
    const size_t size = sizeof(Cell) * (size_t)program->registers.count;
    Thread first = {.pc = program->code.items,
                    .registers = arena_copy(arena, program->registers.items, size)};
    Thread *threads = &first;
    while (advance(&m, &threads))
        continue;
    return m.result;
}

Cell instruction_fold(Instruction instruction, Cell a, Cell b)
{
    Cell registers[] = {{0}, a, b};
    instruction.dst = 0;
    instruction.a = 1;
    instruction.b = 2;
    Instruction code[] = {instruction, {.op = I_END}};
    const Program program = {.code = {code, COUNT_OF(code), 0}};
    execute(&(Machine){.program = &program}, &(Thread){.pc = code, .registers = registers});
    return registers[0];
}
