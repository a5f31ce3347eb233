/* Running a program.
 *
 * A read of a cell that is unwritten, lost, another thread's or raced for does not stop the run, as
 * correct schedules do fetch cells that they never use. It yields garbage, and the first such read
 * is noted; whoever runs again with other garbage learns whether it mattered. */
#ifndef IR_INTERP_MACHINE_H
#define IR_INTERP_MACHINE_H

#include "ir/interp/program.h"

typedef enum { GARBAGE_NAN, GARBAGE_NOISE } Garbage;

typedef struct {
    Fault fault;   /* what stopped it */
    Fault suspect; /* the first read that yielded garbage */
    int64_t iterations;
} RunResult;

RunResult program_run(Arena *arena, const Program *program, int64_t budget, Garbage garbage);

/* The result of an instruction that has no effect, and at most two operands. */
Cell instruction_fold(Instruction instruction, Cell a, Cell b);

/* The rest is shared by machine.c and memory.c. */

typedef struct Thread {
    const Instruction *pc;
    Cell *registers;
    Owner owner;
    struct Thread *parent, *next;
    int64_t children; /* still running */
} Thread;

typedef struct {
    Arena *arena;
    const Program *program;
    RunResult result;
    int64_t budget;
    Garbage garbage;
    uint64_t garbage_count, clock, kernel_count;
    Thread *spare_threads;
    struct SpillTable *spills;
} Machine;

Cell memory_garbage(Machine *m, const Thread *thread, const Site *site, FaultKind kind,
                    const Watch *watch);
Cell memory_load(Machine *m, const Thread *thread, const Site *site, int64_t offset);
void memory_store(Machine *m, const Thread *thread, const Site *site, int64_t offset, Cell value);
void memory_forget(const Storage *storage);
Fault memory_out_of_bounds(Machine *m, const Thread *thread, const Site *site);
Owner owner_with_axis(Owner owner, int axis, int64_t coordinate);
Owner owner_of_kernel(uint64_t number);

#endif
