/* The results of `bench`, for people and for programs. */
#include "cli/bench/bench.h"

#include <math.h>

enum { LONGEST_BAR = 24 };

static double share_of(BenchRows rows, const BenchRow *row)
{
    double total = 0;
    EACH (i, rows)
        total += rows.items[i].variant == row->variant
                     ? rows.items[i].seconds * rows.items[i].weight
                     : 0;
    return row->seconds * row->weight / total;
}

static Strings cells_of(Arena *arena, BenchRows rows, const BenchRow *row, TableFormat format)
{
    const double spread = row->is_stopped ? NAN : row->spread, share = share_of(rows, row);
    const double gflops = row->is_stopped ? NAN : row->operations / row->seconds * 1e-9;
    const char *bound = row->is_stopped == row->has_stopped_base ? ""
                        : row->is_stopped                        ? "< "
                                                                 : "> ";
    Strings cells = LIST_LITERAL(
        Strings, const char *, row->function, row->variant->label,
        table_figure(
            arena, format, row->seconds,
            text_concat(arena, row->is_stopped ? "> " : "", time_text(arena, row->seconds))),
        table_figure(arena, format, spread, arena_printf(arena, "%.1f%%", spread * 100)),
        table_figure(arena, format, gflops, arena_printf(arena, "%.1f", gflops)),
        table_figure(arena, format, row->speedup,
                     arena_printf(arena, "%s%.2f", bound, row->speedup)),
        table_figure(arena, format, share, arena_printf(arena, "%.1f%%", share * 100)));
    UNSHARE(arena, cells);
    return cells;
}

/* As long as its time, beside the slowest of its function that ran to the end. */
static void add_bar(Text *out, BenchRows rows, const BenchRow *row)
{
    double longest = 0;
    EACH (i, rows)
        if (!rows.items[i].is_stopped && (rows.items[i].function == row->function ||
                                          rows.items[0].variant == LAST(rows).variant))
            longest = fmax(longest, rows.items[i].seconds);
    text_add(out, "  ");
    for (int i = 0; i < fmin(1, row->seconds / longest) * LONGEST_BAR; i++)
        text_add(out, row->is_stopped ? "\xe2\x96\x91" : "\xe2\x96\x88");
}

/* It follows the function and the variant. */
static Strings with_device(Arena *arena, Strings cells, const char *device)
{
    Strings all = SLICE(Strings, cells, 0, 2);
    const Strings figures = SLICE(Strings, cells, 2, cells.count);
    PUSH(arena, all, device);
    PUSH_ALL(arena, all, figures);
    return all;
}

void table_add(Text *out, BenchRows rows, TableFormat format, bool has_bars)
{
    Table table = {format,
                   LIST_LITERAL(Strings, const char *, "function", "variant", "seconds", "spread",
                                "gflops", "speedup", "share"),
                   .first_number = 2};
    table.headings.count -= !rows.count || rows.items[0].function == LAST(rows).function;
    bool has_device = false;
    EACH (i, rows)
        has_device |= rows.items[i].device != NULL;
    if (has_device) {
        table.headings = with_device(out->arena, table.headings, "device");
        table.first_number++;
    }
    EACH (i, rows) {
        Strings cells = cells_of(out->arena, rows, &rows.items[i], format);
        if (has_device)
            cells = with_device(out->arena, cells,
                                rows.items[i].device ? rows.items[i].device : "host");
        Text ending = {.arena = out->arena};
        if (format == TABLE_TEXT && has_bars)
            add_bar(&ending, rows, &rows.items[i]);
        else if (format == TABLE_JSON && rows.items[i].is_stopped)
            text_add(&ending, ", \"stopped\": true");
        PUSH(out->arena, table.rows, (TableRow){cells, text_string(&ending)});
    }
    table_write(out, &table);
}
