/* phases FILE: reads every function of a module, schedules each with the default CUDA rules and
 * prints it, on one thread. After each phase it writes the processor time and the peak memory
 * so far, in ms and KB. Unlike tirsched it keeps all functions at once, so that the phases can be
 * told apart. */
#include "parser/module/module.h"
#include "passes/rules/rule.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>

typedef struct {
    Arena *arena;
    const Func *func;
} Kernel;

typedef struct {
    Arena *arena;
    Source source;
    LIST_OF(Kernel) kernels;
} Bench;

static bool phase_read(Bench *bench)
{
    Diags diags = {.arena = bench->arena};
    const Module *module = module_read(bench->arena, &bench->source, NULL, &diags);
    for (int i = 0; module && i < module->items.count; i++) {
        if (module->items.items[i].kind != ITEM_PRIM_FUNC)
            continue;
        Arena *arena = arena_new();
        PUSH(bench->arena, bench->kernels,
             (Kernel){arena, module_read_func(arena, module, &module->items.items[i], &diags)});
    }
    return !diags_have_error(&diags);
}

static bool phase_schedule(Bench *bench)
{
    Diags diags = {.arena = bench->arena};
    const Target *target = target_parse(bench->arena, "cuda", (Span){0}, &diags);
    RuleList rules = {0};
    if (!target || !rules_parse(bench->arena, "default", (Span){0}, &rules, &diags))
        return false;
    EACH (i, bench->kernels) {
        Kernel *kernel = &bench->kernels.items[i];
        Schedule *s = sch_new(kernel->arena, kernel->func);
        s->target = target;
        if (!rules_apply(s, rules).taken_by)
            return false;
        kernel->func = s->state.func;
    }
    return true;
}

static bool phase_print(Bench *bench)
{
    EACH (i, bench->kernels) {
        Text text = {.arena = bench->kernels.items[i].arena};
        print_func(&text, bench->kernels.items[i].func, (PrintStyle){.dialect = DIALECT_0_27});
    }
    return true;
}

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

int main(int argc, char **argv)
{
    /* Called through volatile pointers, so that each keeps the symbol at which callgrind counts. */
    static bool (*const volatile phases[])(Bench *) = {phase_read, phase_schedule, phase_print};
    const int file = argc == 2 ? open(argv[1], O_RDONLY) : -1;
    struct stat status;
    const char *text = file >= 0 && fstat(file, &status) == 0
                           ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0)
                           : MAP_FAILED;
    if (text == MAP_FAILED) {
        fputs("usage: phases FILE\n", stderr);
        return 2;
    }
    Bench bench = {.arena = arena_new()};
    bench.source = (Source){argv[1], arena_strndup(bench.arena, text, (size_t)status.st_size),
                            .length = (size_t)status.st_size};
    for (int i = 0; i < COUNT_OF(phases); i++) {
        const double start = milliseconds();
        if (!phases[i](&bench)) {
            fprintf(stderr, "phases: %s cannot be read, or holds a function that no rule takes\n",
                    argv[1]);
            return 1;
        }
        struct rusage usage;
        getrusage(RUSAGE_SELF, &usage);
        printf("%.2f %ld\n", milliseconds() - start, usage.ru_maxrss);
    }
    return 0;
}
