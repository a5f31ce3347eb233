/* Aligned text, an object a line, or CSV. */
#include "cli/table.h"

#include "ir/base/json.h"

#include <math.h>

bool table_format_read(Cli *cli, TableFormat *format)
{
    const char *word = GIVEN(cli, FORMAT) ? option_text(&cli->options, OPT_FORMAT) : "text";
    *format = same_text(word, "json")  ? TABLE_JSON
              : same_text(word, "csv") ? TABLE_CSV
                                       : TABLE_TEXT;
    return !same_text(word, "dot") || !cli_error(cli, "usage", "%s writes text, csv or json",
                                                 command_table[cli->options.command].name);
}

const char *time_text(Arena *arena, double seconds)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    int unit = 0;
    for (; seconds < 0.9995 && unit + 1 < COUNT_OF(units); unit++)
        seconds *= 1000;
    return arena_printf(arena, "%.*f %s", seconds < 9.995 ? 2 : seconds < 99.95, seconds,
                        units[unit]);
}

const char *table_figure(Arena *arena, TableFormat format, double value, const char *readable)
{
    static const char *const unknown[] = {
        [TABLE_TEXT] = "-", [TABLE_JSON] = "null", [TABLE_CSV] = ""};
    return !isfinite(value)       ? unknown[format]
           : format == TABLE_TEXT ? readable
                                  : arena_printf(arena, "%.6g", value);
}

static void add_json(Text *out, const Table *table, TableRow row)
{
    EACH (c, table->headings) {
        text_printf(out, "%s\"%s\": ", c ? ", " : "{", table->headings.items[c]);
        (c < table->first_number ? json_add_string : text_add)(out, row.cells.items[c]);
    }
    text_printf(out, "%s}\n", row.ending ? row.ending : "");
}

static void add_csv(Text *out, const Table *table, TableRow row)
{
    EACH (c, table->headings) {
        const char *quote = strpbrk(row.cells.items[c], ",\"\r\n") ? "\"" : "";
        text_printf(out, "%s%s", c ? "," : "", quote);
        for (const char *at = row.cells.items[c]; *at; at++)
            text_printf(out, "%c%s", *at, *at == '"' ? "\"" : "");
        text_add(out, quote);
    }
    text_add(out, "\n");
}

static void add_aligned(Text *out, const Table *table, TableRow row, const int *widths)
{
    EACH (c, table->headings)
        text_printf(out, "%s%*s", c ? "  " : "", c < table->first_number ? -widths[c] : widths[c],
                    row.cells.items[c]);
    text_printf(out, "%s\n", row.ending ? row.ending : "");
}

void table_write(Text *out, const Table *table)
{
    int *widths = NEW_ARRAY(out->arena, int, table->headings.count);
    EACH (c, table->headings) {
        widths[c] = (int)strlen(table->headings.items[c]);
        EACH (i, table->rows)
            widths[c] =
                (int)int_max(widths[c], (int64_t)strlen(table->rows.items[i].cells.items[c]));
    }
    for (int i = table->format == TABLE_JSON ? 0 : -1; i < table->rows.count; i++) {
        const TableRow row = i < 0 ? (TableRow){table->headings, NULL} : table->rows.items[i];
        if (table->format == TABLE_TEXT)
            add_aligned(out, table, row, widths);
        else
            (table->format == TABLE_JSON ? add_json : add_csv)(out, table, row);
    }
}
