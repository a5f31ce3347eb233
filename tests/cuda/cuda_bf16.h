/* The upper half of a float, rounded to nearest even. */
#pragma once
#include "cuda_runtime.h"

struct __nv_bfloat16 {
    uint16_t bits;
    __nv_bfloat16() = default;
    explicit __nv_bfloat16(float x)
    {
        const uint32_t all = __builtin_bit_cast(uint32_t, x), rest = all & 0xffff;
        bits =
            isnan(x) ? 0x7fff : (all >> 16) + (rest > 0x8000 || (rest == 0x8000 && all >> 16 & 1));
    }
    explicit operator float() const
    {
        return __builtin_bit_cast(float, (uint32_t)bits << 16);
    }
};

inline float __bfloat162float(__nv_bfloat16 x)
{
    return (float)x;
}
inline __nv_bfloat16 __float2bfloat16_rn(float x)
{
    return __nv_bfloat16(x);
}
inline __nv_bfloat16 __ushort_as_bfloat16(unsigned short bits)
{
    return __builtin_bit_cast(__nv_bfloat16, bits);
}
inline __nv_bfloat16 operator+(__nv_bfloat16 a, __nv_bfloat16 b)
{
    return __nv_bfloat16((float)a + (float)b);
}
inline __nv_bfloat16 operator-(__nv_bfloat16 a, __nv_bfloat16 b)
{
    return __nv_bfloat16((float)a - (float)b);
}
inline __nv_bfloat16 operator*(__nv_bfloat16 a, __nv_bfloat16 b)
{
    return __nv_bfloat16((float)a * (float)b);
}
