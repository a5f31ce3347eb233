/* The table at the end of a run: a row for each function, and for a module their weighted total. */
#include "cli/tune/tune.h"

#include <math.h>

typedef struct {
    const char *label;
    int64_t calls, trials, failures;
    double before, after; /* of one call */
} Figures;

static Figures figures_of(const TunedFunction *function)
{
    const Task *task = function->task;
    const bool is_first = function->item == task->kernel->item;
    return (Figures){function->label,
                     function->weight,
                     is_first ? task->trials : 0,
                     is_first ? task->failures : 0,
                     task->leader ? task->untuned_seconds : NAN,
                     task->leader ? task->untuned_seconds * task->leader->ratio : NAN};
}

/* The names of fused kernels run to hundreds of characters, and differ at their ends. */
static const char *shortened(Arena *arena, const char *name)
{
    enum { KEPT = 20, CONTINUATION = 0x80, CONTINUATION_MASK = 0xC0 };
    if (strlen(name) <= KEPT + KEPT + strlen("..."))
        return name;
    const char *cuts[] = {name + KEPT, name + strlen(name) - KEPT};
    for (int i = 0; i < COUNT_OF(cuts); i++)
        while ((*cuts[i] & CONTINUATION_MASK) == CONTINUATION)
            cuts[i]++;
    return arena_printf(arena, "%.*s...%s", (int)(cuts[0] - name), name, cuts[1]);
}

static void add_row(Arena *arena, Table *table, Figures f, double share)
{
    const TableFormat format = table->format;
    TableRow row = {
        .cells = LIST_LITERAL(
            Strings, const char *, format == TABLE_TEXT ? shortened(arena, f.label) : f.label,
            arena_printf(arena, "%lld", (long long)f.calls),
            arena_printf(arena, "%lld", (long long)f.trials),
            arena_printf(arena, "%lld", (long long)f.failures),
            table_figure(arena, format, f.before, time_text(arena, f.before)),
            table_figure(arena, format, f.after, time_text(arena, f.after)),
            table_figure(arena, format, f.before / f.after,
                         arena_printf(arena, "%.2f", f.before / f.after)),
            table_figure(arena, format, share, arena_printf(arena, "%.1f%%", share * 100)))};
    UNSHARE(arena, row.cells);
    PUSH(arena, table->rows, row);
}

void summary_write(Text *out, const Session *session, TableFormat format)
{
    Table table = {format,
                   LIST_LITERAL(Strings, const char *, "function", "calls", "trials", "failed",
                                "before", "after", "speedup", "share"),
                   .first_number = 1};
    Figures total = {.label = "total"};
    EACH (i, session->functions) {
        const Figures f = figures_of(&session->functions.items[i]);
        total.calls += f.calls;
        total.trials += f.trials;
        total.failures += f.failures;
        total.before += isnan(f.before) ? 0 : f.before * (double)f.calls;
        total.after += isnan(f.after) ? 0 : f.after * (double)f.calls;
    }
    EACH (i, session->functions) {
        const Figures f = figures_of(&session->functions.items[i]);
        add_row(out->arena, &table, f, f.after * (double)f.calls / total.after);
    }
    if (format == TABLE_TEXT && session->functions.count > 1)
        add_row(out->arena, &table, total, 1);
    table_write(out, &table);
}
