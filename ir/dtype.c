/* The names of element types, their ranges, and the promotion of two to a common one. */
#include "ir/dtype.h"

#include "ir/base/text.h"

/* `bits` is the width that a name without one stands for. */
static const struct {
    const char *name;
    uint8_t bits;
    bool spells_bits;
} kinds[] = {
    [TYPE_VOID] = {"void", 0, false},
    [TYPE_HANDLE] = {"handle", 64, false},
    [TYPE_BOOL] = {"bool", 8, false},
    [TYPE_INT] = {"int", 32, true},
    [TYPE_UINT] = {"uint", 32, true},
    [TYPE_FLOAT] = {"float", 32, true},
    [TYPE_BFLOAT] = {"bfloat", 16, true},
    [TYPE_FLOAT8_E3M4] = {"float8_e3m4", 8, false},
    [TYPE_FLOAT8_E4M3] = {"float8_e4m3", 8, false},
    [TYPE_FLOAT8_E4M3B11FNUZ] = {"float8_e4m3b11fnuz", 8, false},
    [TYPE_FLOAT8_E4M3FN] = {"float8_e4m3fn", 8, false},
    [TYPE_FLOAT8_E4M3FNUZ] = {"float8_e4m3fnuz", 8, false},
    [TYPE_FLOAT8_E5M2] = {"float8_e5m2", 8, false},
    [TYPE_FLOAT8_E5M2FNUZ] = {"float8_e5m2fnuz", 8, false},
    [TYPE_FLOAT8_E8M0FNU] = {"float8_e8m0fnu", 8, false},
    [TYPE_FLOAT6_E2M3FN] = {"float6_e2m3fn", 6, false},
    [TYPE_FLOAT6_E3M2FN] = {"float6_e3m2fn", 6, false},
    [TYPE_FLOAT4_E2M1FN] = {"float4_e2m1fn", 4, false},
};

bool dtype_holds(DType type, int64_t value)
{
    if (type.code == TYPE_BOOL)
        return value == 0 || value == 1;
    if (type.code == TYPE_UINT)
        return value >= 0 && (type.bits >= 63 || value >> type.bits == 0);
    if (type.code != TYPE_INT || type.bits >= 64)
        return type.code == TYPE_INT;
    const int64_t half = (int64_t)1 << (type.bits - 1);
    return -half <= value && value < half;
}

/* Floats beat integers, which beat booleans; then the wider wins; then unsigned, or IEEE. */
static int rank(DType type)
{
    const int family = dtype_is_float(type) ? 2 : dtype_is_integer(type);
    return family << 16 | type.bits << 1 | (type.code == TYPE_UINT || type.code == TYPE_FLOAT);
}

DType dtype_common(DType a, DType b)
{
    return dtype_with_lanes(rank(b) > rank(a) ? b : a, a.lanes == 1 ? b.lanes : a.lanes);
}

/* A positive number up to `limit`, or 0. */
static int read_number(const char **text, int limit)
{
    int number = 0;
    while (**text >= '0' && **text <= '9' && number <= limit)
        number = number * 10 + *(*text)++ - '0';
    return number <= limit ? number : 0;
}

static bool parse_as(TypeCode code, const char *rest, DType *type)
{
    int bits = kinds[code].bits, lanes = 1;
    if (kinds[code].spells_bits && *rest && *rest != 'x') {
        bits = read_number(&rest, 128);
        if (!bits || (code == TYPE_FLOAT && bits != 16 && bits != 32 && bits != 64) ||
            (code == TYPE_BFLOAT && bits != 16))
            return false;
    }
    if (*rest == 'x') {
        const bool scalable = starts_with(rest, "xvscalex");
        rest += scalable ? strlen("xvscalex") : 1;
        lanes = read_number(&rest, INT16_MAX) * (scalable ? -1 : 1);
    }
    if (*rest || !lanes)
        return false;
    *type = (DType){(uint8_t)code, (uint8_t)bits, (int16_t)lanes};
    return true;
}

bool dtype_parse(const char *name, DType *type)
{
    for (int code = 0; code < COUNT_OF(kinds); code++)
        if (*name == *kinds[code].name && starts_with(name, kinds[code].name) &&
            parse_as((TypeCode)code, name + strlen(kinds[code].name), type))
            return true;
    return false;
}

const char *dtype_format(DType type, char name[DTYPE_NAME_SIZE])
{
    Text text = {.data = name, .capacity = DTYPE_NAME_SIZE};
    text_add(&text, kinds[type.code].name);
    if (kinds[type.code].spells_bits)
        text_add_int(&text, type.bits);
    if (type.lanes < 0 || type.lanes > 1) {
        text_add(&text, type.lanes < 0 ? "xvscalex" : "x");
        text_add_int(&text, type.lanes < 0 ? -type.lanes : type.lanes);
    }
    return text_string(&text);
}
