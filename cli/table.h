/* Tables of figures, for people and for programs. */
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

#include "cli/cli.h"

typedef enum { TABLE_TEXT, TABLE_JSON, TABLE_CSV } TableFormat;

typedef struct {
    Strings cells;
    const char *ending; /* after the cells of a line of text, or within an object; or NULL */
} TableRow;

typedef struct {
    TableFormat format;
    Strings headings; /* also the keys in JSON; a row's further cells are left out */
    int first_number; /* the columns before it hold text */
    LIST_OF(TableRow) rows;
} Table;

bool table_format_read(Cli *cli, TableFormat *format); /* of --format; or an error */
/* `readable` in a table of text, and otherwise all the digits. NAN is a figure that is not known.
 */
const char *table_figure(Arena *arena, TableFormat format, double value, const char *readable);
void table_write(Text *out, const Table *table);

const char *time_text(Arena *arena, double seconds); /* "1.25 ms" */

#endif
