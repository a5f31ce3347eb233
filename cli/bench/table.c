/* The results of `bench`, for people and for programs. */
#include "cli/bench/bench.h"

#include "ir/base/json.h"

#include <math.h>

enum { COLUMNS = 7, FIRST_NUMBER = 2, LONGEST_BAR = 24 };
static const char *const headings[COLUMNS] = {"function", "variant", "seconds", "spread",
                                              "gflops",   "speedup", "share"};

typedef struct {
    const char *cells[COLUMNS];
} Line;

static double share_of(BenchRows rows, const BenchRow *row)
{
    double total = 0;
    EACH (i, rows)
        total += rows.items[i].variant == row->variant
                     ? rows.items[i].seconds * rows.items[i].weight
                     : 0;
    return row->seconds * row->weight / total;
}

static const char *time_text(Arena *arena, double seconds)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    int unit = 0;
    for (; seconds < 0.9995 && unit + 1 < COUNT_OF(units); unit++)
        seconds *= 1000;
    return arena_printf(arena, "%.*f %s", seconds < 9.995 ? 2 : seconds < 99.95, seconds,
                        units[unit]);
}

static Line line_of(Arena *arena, BenchRows rows, const BenchRow *row, TableFormat format)
{
    const double figures[COLUMNS] = {[FIRST_NUMBER] = row->seconds,
                                     row->is_stopped ? NAN : row->spread,
                                     row->is_stopped ? NAN : row->operations / row->seconds * 1e-9,
                                     row->speedup,
                                     share_of(rows, row)};
    Line line = {{row->function, row->variant->label}};
    for (int c = FIRST_NUMBER; c < COLUMNS; c++)
        line.cells[c] = isfinite(figures[c])   ? arena_printf(arena, "%.6g", figures[c])
                        : format == TABLE_JSON ? "null"
                                               : "";
    if (format != TABLE_TEXT)
        return line;
    const char *const readable[COLUMNS] = {
        [FIRST_NUMBER] =
            text_concat(arena, row->is_stopped ? "> " : "", time_text(arena, row->seconds)),
        arena_printf(arena, "%.1f%%", figures[3] * 100),
        arena_printf(arena, "%.1f", figures[4]),
        arena_printf(arena, "%s%.2f",
                     row->is_stopped == row->has_stopped_base ? ""
                     : row->is_stopped                        ? "< "
                                                              : "> ",
                     figures[5]),
        arena_printf(arena, "%.1f%%", figures[6] * 100)};
    for (int c = FIRST_NUMBER; c < COLUMNS; c++)
        line.cells[c] = *line.cells[c] ? readable[c] : "-";
    return line;
}

static void add_json(Text *out, const BenchRow *row, Line line, int columns)
{
    for (int c = 0; c < columns; c++) {
        text_printf(out, "%s\"%s\": ", c ? ", " : "{", headings[c]);
        (c < FIRST_NUMBER ? json_add_string : text_add)(out, line.cells[c]);
    }
    text_add(out, row->is_stopped ? ", \"stopped\": true}\n" : "}\n");
}

static void add_csv(Text *out, Line line, int columns)
{
    for (int c = 0; c < columns; c++) {
        const char *quote = strpbrk(line.cells[c], ",\"\r\n") ? "\"" : "";
        text_printf(out, "%s%s", c ? "," : "", quote);
        for (const char *at = line.cells[c]; *at; at++)
            text_printf(out, "%c%s", *at, *at == '"' ? "\"" : "");
        text_add(out, quote);
    }
    text_add(out, "\n");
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

static void add_aligned(Text *out, BenchRows rows, const Line *lines, int columns, bool has_bars)
{
    int widths[COLUMNS] = {0};
    for (int i = 0; i <= rows.count; i++)
        for (int c = 0; c < columns; c++)
            widths[c] = (int)int_max(widths[c], (int64_t)strlen(lines[i].cells[c]));
    for (int i = 0; i <= rows.count; i++) {
        for (int c = 0; c < columns; c++)
            text_printf(out, "%s%*s", c ? "  " : "", c < FIRST_NUMBER ? -widths[c] : widths[c],
                        lines[i].cells[c]);
        if (i && has_bars)
            add_bar(out, rows, &rows.items[i - 1]);
        text_add(out, "\n");
    }
}

void table_add(Text *out, BenchRows rows, TableFormat format, bool has_bars)
{
    const int columns = COLUMNS - (!rows.count || rows.items[0].function == LAST(rows).function);
    Line *lines = NEW_ARRAY(out->arena, Line, rows.count + 1);
    memcpy(lines[0].cells, headings, sizeof headings);
    EACH (i, rows)
        lines[i + 1] = line_of(out->arena, rows, &rows.items[i], format);
    if (format == TABLE_TEXT)
        add_aligned(out, rows, lines, columns, has_bars);
    for (int i = 0; format == TABLE_CSV && i <= rows.count; i++)
        add_csv(out, lines[i], columns);
    for (int i = 0; format == TABLE_JSON && i < rows.count; i++)
        add_json(out, &rows.items[i], lines[i + 1], columns);
}
