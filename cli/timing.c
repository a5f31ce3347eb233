/* A stopwatch over the phases of a run, and the table that it adds to the remarks. */
#include "cli/timing.h"

#include <time.h>

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

Stopwatch stopwatch_start(Arena *arena, bool is_running)
{
    return (Stopwatch){arena, is_running, is_running ? now() : 0, {0}};
}

void stopwatch_lap(Stopwatch *watch, const char *name)
{
    if (!watch->is_running)
        return;
    const int64_t time = now();
    PUSH(watch->arena, watch->laps, (Timing){name, time - watch->last, 0});
    watch->last = time;
}

static void add_row(Text *out, int indent, Timing timing)
{
    const char *name = same_text(timing.name, "finish") ? "print" : timing.name;
    text_printf(out, "%*s%-*s %9.3f ms", indent, "", 32 - indent, name,
                (double)timing.nanoseconds / 1e6);
    if (timing.count > 0)
        text_printf(out, " %6d", timing.count);
    text_add_char(out, '\n');
}

/* Each rule stands under "rules", whenever it first took a function. */
static void add_parts(Text *out, Timings parts)
{
    EACH (i, parts) {
        if (!starts_with(parts.items[i].name, "rule "))
            add_row(out, 2, parts.items[i]);
        for (int k = 0; same_text(parts.items[i].name, "rules") && k < parts.count; k++)
            if (starts_with(parts.items[k].name, "rule "))
                add_row(out, 4, parts.items[k]);
    }
}

void stopwatch_report(Text *out, const Stopwatch *watch, const PipelineResult *result)
{
    if (!watch->is_running)
        return;
    text_printf(out, "%-32s %12s %6s\n", "phase", "time", "count");
    Timing total = {"total", 0, 0};
    EACH (i, watch->laps) {
        add_row(out, 0, watch->laps.items[i]);
        total.nanoseconds += watch->laps.items[i].nanoseconds;
        if (same_text(watch->laps.items[i].name, "schedule"))
            add_parts(out, result->timings);
    }
    add_row(out, 0, total);
    if (result->threads > 1)
        text_printf(out, "The parts of 'schedule' are sums over %d threads.\n", result->threads);
}
