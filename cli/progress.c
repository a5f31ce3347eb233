/* What a long run is doing. */
#include "cli/cli.h"

#include <stdio.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"

void progress_show(const char *format, ...)
{
    char line[80] = CLEAR_LINE; /* a longer one might wrap */
    if (!isatty(STDERR_FILENO))
        return;
    va_list args;
    va_start(args, format);
    vsnprintf(line + strlen(CLEAR_LINE), sizeof line - strlen(CLEAR_LINE), format, args);
    va_end(args);
    write_all(STDERR_FILENO, line, strlen(line));
}

void progress_clear(void)
{
    progress_show("%s", "");
}
