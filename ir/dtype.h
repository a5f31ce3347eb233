/* Element types. */
#ifndef IR_DTYPE_H
#define IR_DTYPE_H

#include "ir/base/arena.h"

typedef enum {
    TYPE_VOID,
    TYPE_HANDLE,
    TYPE_BOOL,
    TYPE_INT,
    TYPE_UINT,
    TYPE_FLOAT, /* this and all that follow are floating-point */
    TYPE_BFLOAT,
    TYPE_FLOAT8_E3M4,
    TYPE_FLOAT8_E4M3,
    TYPE_FLOAT8_E4M3B11FNUZ,
    TYPE_FLOAT8_E4M3FN,
    TYPE_FLOAT8_E4M3FNUZ,
    TYPE_FLOAT8_E5M2,
    TYPE_FLOAT8_E5M2FNUZ,
    TYPE_FLOAT8_E8M0FNU,
    TYPE_FLOAT6_E2M3FN,
    TYPE_FLOAT6_E3M2FN,
    TYPE_FLOAT4_E2M1FN,
} TypeCode;

typedef struct {
    _Alignas(4) uint8_t code;
    uint8_t bits;
    int16_t lanes; /* -n stands for n times vscale */
} DType;

#define DT_VOID ((DType){TYPE_VOID, 0, 1})
#define DT_HANDLE ((DType){TYPE_HANDLE, 64, 1})
#define DT_BOOL ((DType){TYPE_BOOL, 8, 1})
#define DT_INT32 ((DType){TYPE_INT, 32, 1})
#define DT_INT64 ((DType){TYPE_INT, 64, 1})
#define DT_FLOAT16 ((DType){TYPE_FLOAT, 16, 1})
#define DT_FLOAT32 ((DType){TYPE_FLOAT, 32, 1})
#define DT_FLOAT64 ((DType){TYPE_FLOAT, 64, 1})

static inline bool dtype_equal(DType a, DType b)
{
    const union {
        DType type;
        uint32_t word;
    } first = {a}, second = {b};
    return first.word == second.word;
}
static inline bool dtype_is_float(DType type)
{
    return type.code >= TYPE_FLOAT;
}
/* Of 16 bits or fewer. */
static inline bool dtype_is_narrow_float(DType type)
{
    return dtype_is_float(type) && type.bits <= 16;
}
static inline bool dtype_is_integer(DType type)
{
    return type.code == TYPE_INT || type.code == TYPE_UINT;
}
/* A signed scalar integer: what the arithmetic in ir/arith/ reasons about. */
static inline bool dtype_is_index(DType type)
{
    return type.code == TYPE_INT && type.lanes == 1;
}
static inline DType dtype_with_lanes(DType type, int lanes)
{
    return (DType){type.code, type.bits, (int16_t)lanes};
}

/* Whether an integer or boolean type can hold `value`. */
bool dtype_holds(DType type, int64_t value);

/* The type in which an operation on the two is carried out. */
DType dtype_common(DType a, DType b);

bool dtype_parse(const char *name, DType *type);

enum { DTYPE_NAME_SIZE = 40 };
const char *dtype_format(DType type, char name[DTYPE_NAME_SIZE]);
#define DTYPE_NAME(type) dtype_format(type, (char[DTYPE_NAME_SIZE]){0})

#endif
