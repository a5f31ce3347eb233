/* Cases as files, for build_with_tvm.py: SEED.py, and SEED.yaml, whose first line is the ending. */
#include "tests/soak/soak.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static void write_file(const char *path, const char *heading, const char *text)
{
    FILE *file = fopen(path, "w");
    if (!file || fprintf(file, "%s\n%s", heading, text) < 0 || fclose(file) != 0) {
        perror(path);
        exit(2);
    }
}

static const char imports[] = "from __future__ import annotations\n"
                              "from typing import TypeVar\n"
                              "from tvm.script import tirx as T";

void export_intrinsics(const char *folder)
{
    Arena *arena = arena_new();
    mkdir(folder, 0777); /* if it fails and matters, so does the write */
    write_file(arena_printf(arena, "%s/intrinsics.py", folder), imports,
               soak_intrinsics_text(arena));
    arena_free(arena);
}

void export_case(const char *folder, uint64_t seed, const Report *report)
{
    static const char *const endings[] = {
        [ENDS_SILENT] = "# silent", [ENDS_WARNED] = "# warned", [ENDS_REFUSED] = "# refused"};
    Arena *arena = arena_new();
    const char *stem = arena_printf(arena, "%s/%llu", folder, (unsigned long long)seed);
    write_file(arena_printf(arena, "%s.py", stem), imports, report->kernel);
    write_file(arena_printf(arena, "%s.yaml", stem), endings[report->ending], report->recipe);
    arena_free(arena);
}
