/* Sketches as TVMScript. */
#include "targets/intrinsics/sketch.h"

#include <stdio.h>

enum { LONGEST_NAME = 80 };

bool catalog_offer(Catalog *catalog, const char *format, ...)
{
    if (catalog->wanted && strncmp(catalog->wanted, format, strcspn(format, "%")) != 0)
        return false;
    char name[LONGEST_NAME];
    va_list args;
    va_start(args, format);
    vsnprintf(name, sizeof name, format, args);
    va_end(args);
    if (catalog->wanted)
        return same_text(name, catalog->wanted);
    PUSH(catalog->arena, catalog->names, arena_strdup(catalog->arena, name));
    return false;
}

const char *operand_tile_index(Arena *arena, const Operand *operand, int rows, int columns)
{
    const char *n = operand->name;
    return arena_printf(arena,
                        "%s.elem_offset // %s.strides[0] // %d * (%s.strides[0] // %d) + "
                        "%s.elem_offset %% %s.strides[0] // %d",
                        n, n, rows, n, columns, n, n, columns);
}

const char *operand_pointer(Arena *arena, const Operand *operand, bool writes)
{
    const char *n = operand->name;
    return arena_printf(arena,
                        "T.tvm_access_ptr(T.type_annotation(\"%s\"), %s.data, %s.elem_offset, "
                        "%s.strides[0] * %d, %d)",
                        operand->dtype, n, n, n, operand->rows, writes ? 2 : 1);
}

static int operand_count(const Sketch *sketch)
{
    return sketch->kind == SKETCH_FILL ? 1 : sketch->kind == SKETCH_COPY ? 2 : 3;
}

static void add_parameter(Text *out, const Operand *operand, bool with_strides)
{
    text_printf(out, "%s: T.Buffer((%d,", operand->name, operand->rows);
    if (operand->columns)
        text_printf(out, " %d", operand->columns);
    text_printf(out, "), \"%s\", scope=\"%s\", offset_factor=%d", operand->dtype,
                scope_kind_name(operand->scope), operand->offset_factor);
    if (with_strides && operand->strides)
        text_printf(out, ", strides=(%s)", operand->strides);
    if (operand->align)
        text_printf(out, ", align=%d", operand->align);
    text_add(out, "), ");
}

static void add_region(Text *out, const Operand *operand)
{
    text_printf(out, "%s[0:%d", operand->name, operand->rows);
    if (operand->columns)
        text_printf(out, ", 0:%d", operand->columns);
    text_add(out, "], ");
}

static void add_head(Text *out, const Sketch *sketch, bool is_implementation)
{
    text_printf(out, "@T.prim_func(private=True, s_tir=True)\ndef %s(",
                is_implementation ? "implementation" : "description");
    for (int i = 0; i < operand_count(sketch); i++)
        add_parameter(out, &sketch->operands[i], is_implementation);
    text_add(out, "):\n with T.sblock(\"root\"):\n  T.reads(");
    if (sketch->kind == SKETCH_ACCUMULATE)
        add_region(out, &sketch->operands[sketch->output]);
    for (int i = 0; i < operand_count(sketch); i++)
        if (i != sketch->output)
            add_region(out, &sketch->operands[i]);
    text_add(out, ")\n  T.writes(");
    add_region(out, &sketch->operands[sketch->output]);
    text_add(out, ")\n");
}

/* An operand's cell, in the type of the output. */
static void add_cell(Text *out, const Sketch *sketch, int operand)
{
    const char *dtype = sketch->operands[sketch->output].dtype;
    const bool casts = !same_text(sketch->operands[operand].dtype, dtype);
    if (casts)
        text_printf(out, "T.Cast(\"%s\", ", dtype);
    text_printf(out, "%s[%s]%s", sketch->operands[operand].name, sketch->indices[operand],
                casts ? ")" : "");
}

static void add_loops(Text *out, const Sketch *sketch)
{
    int rank = 0;
    while (rank < COUNT_OF(sketch->extents) && sketch->extents[rank])
        rank++;
    for (int i = 0; i < rank; i++)
        text_printf(out, "%*sfor %c in range(%d):\n", i + 2, "", 'i' + i, sketch->extents[i]);
    static const char *const names[] = {"init", "copy", "update"};
    text_printf(out, "%*swith T.sblock(\"%s\"):\n", rank + 2, "", names[sketch->kind]);
    for (int i = 0; i < rank; i++)
        text_printf(out, "%*sv%c = T.axis.%s(%d, %c)\n", rank + 3, "", 'i' + i,
                    sketch->kind == SKETCH_ACCUMULATE && i == rank - 1 ? "reduce" : "spatial",
                    sketch->extents[i], 'i' + i);
    text_printf(out, "%*s", rank + 3, "");
    add_cell(out, sketch, sketch->output);
    text_add(out, " = ");
    if (sketch->kind == SKETCH_FILL) {
        text_printf(out, "T.%s(0)", sketch->operands[0].dtype);
    } else if (sketch->kind == SKETCH_COPY) {
        add_cell(out, sketch, 1 - sketch->output);
    } else {
        add_cell(out, sketch, 2);
        text_add(out, " + ");
        add_cell(out, sketch, 0);
        text_add(out, " * ");
        add_cell(out, sketch, 1);
    }
    text_add(out, "\n");
}

const char *sketch_description(Arena *arena, const Sketch *sketch)
{
    Text out = {.arena = arena};
    add_head(&out, sketch, false);
    add_loops(&out, sketch);
    return text_string(&out);
}

const char *sketch_implementation(Arena *arena, const Sketch *sketch)
{
    Text out = {.arena = arena};
    add_head(&out, sketch, true);
    for (const char *line = sketch->code; *line;) {
        const size_t length = strcspn(line, "\n");
        text_printf(&out, "  %.*s\n", (int)length, line);
        line += length + (line[length] != '\0');
    }
    return text_string(&out);
}
