/* NumPy's format: a magic word, a version, the length of a header, a Python dictionary, the data.
 */
#include "cli/native/array.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static const char magic[] = "\x93NUMPY";
enum { MAGIC_SIZE = sizeof magic - 1, LONGEST_HEADER = 1 << 16, ALIGNMENT = 64 };

static const char kinds[] = {
    [TYPE_BOOL] = 'b', [TYPE_INT] = 'i', [TYPE_UINT] = 'u', [TYPE_FLOAT] = 'f'};

DType npy_type(DType dtype)
{
    return dtype.code > TYPE_FLOAT ? (DType){TYPE_UINT, dtype.bits, 1} : dtype;
}

/* What follows the key and its colon; "" if it is absent. */
static const char *field(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

static const char *read_header(Arena *arena, const char *header, Array *array)
{
    const char *type = field(header, "descr"), *shape = field(header, "shape");
    const bool is_plain = *type && strchr("<>|=", *type) && type[1];
    /* NumPy saves ml_dtypes' bfloat16 and float8 as raw bytes, or as floats of one byte. */
    const bool holds_bits = is_plain && (type[1] == 'V' || starts_with(type + 1, "f1'"));
    const char *kind = is_plain ? memchr(kinds, holds_bits ? 'u' : type[1], sizeof kinds) : NULL;
    const long bytes = kind ? strtol(type + 2, NULL, 10) : 0;
    if (bytes != 1 && bytes != 2 && bytes != 4 && bytes != 8)
        return "its elements are not booleans, integers or floats";
    if (*type == '>' && bytes > 1)
        return "it is big-endian";
    array->dtype = (DType){(uint8_t)(kind - kinds), (uint8_t)(bytes * 8), 1};
    if (*shape != '(')
        return "its header has no shape";
    for (char *end; *(shape += strspn(shape, "(, L")) != ')'; shape = end) {
        PUSH(arena, array->shape, strtoll(shape, &end, 10));
        if (end == shape)
            return "its header has no shape";
    }
    array->strides = compact_strides(arena, array->shape);
    uint64_t stride = 1;
    for (int d = 0; *field(header, "fortran_order") == 'T' && d < array->shape.count;
         stride *= (uint64_t)array->shape.items[d++])
        array->strides.items[d] = (int64_t)stride;
    return array_measure(array) ? NULL : "its shape is too large";
}

static const char *read_array(Arena *arena, FILE *file, Array *array)
{
    unsigned char start[MAGIC_SIZE + 2];
    uint32_t length = 0;
    struct stat status;
    errno = 0;
    if (fread(start, sizeof start, 1, file) != 1 || memcmp(start, magic, MAGIC_SIZE) != 0 ||
        fread(&length, start[MAGIC_SIZE] == 1 ? 2 : 4, 1, file) != 1 || length > LONGEST_HEADER)
        return ferror(file) ? strerror(errno) : "it is not a .npy file";
    char *header = arena_alloc(arena, length + 1);
    const char *problem = fread(header, 1, length, file) == length
                              ? read_header(arena, header, array)
                              : "it is cut short";
    if (problem)
        return problem;
    if (fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode) &&
        (size_t)status.st_size < array->size)
        return "it is cut short";
    array->data = arena_alloc_raw(arena, array->size + 1);
    return fread(array->data, 1, array->size, file) == array->size ? NULL : "it is cut short";
}

bool npy_read(Cli *cli, const char *path, Array *array)
{
    FILE *file = fopen(path, "rb");
    *array = (Array){.name = path};
    const char *problem = file ? read_array(cli->arena, file, array) : strerror(errno);
    if (file)
        fclose(file);
    PUSH(cli->arena, cli->files_read, path);
    if (problem)
        cli_error(cli, "io", "cannot read '%s': %s", path, problem);
    return !problem;
}

Text npy_bytes(Arena *arena, const Array *array)
{
    const DType type = npy_type(array->dtype);
    Text header = {.arena = arena}, out = {.arena = arena};
    text_printf(&header, "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (",
                type.bits == 8 ? '|' : '<', kinds[type.code], type.bits / 8);
    EACH (d, array->shape)
        text_printf(&header, "%s%" PRId64, d ? ", " : "", array->shape.items[d]);
    text_add(&header, array->shape.count == 1 ? ",), }" : "), }");
    while ((MAGIC_SIZE + 4 + header.length + 1) % ALIGNMENT)
        text_add(&header, " ");
    text_add(&header, "\n");
    text_add(&out, magic);
    text_add_bytes(&out, (const char[]){1, 0, (char)header.length, (char)(header.length >> 8)}, 4);
    text_add_bytes(&out, header.data, header.length);
    Array packed = *array;
    packed.strides = compact_strides(arena, array->shape);
    array_measure(&packed);
    text_reserve(&out, packed.size + 1);
    packed.data = out.data + out.length;
    array_copy(&packed, array);
    out.length += packed.size;
    return out;
}
