/* Halves, by the compiler's own _Float16. */
#pragma once
#include "cuda_runtime.h"

struct __half {
    _Float16 value;
    __half() = default;
    explicit __half(float x) : value((_Float16)x)
    {
    }
    explicit operator float() const
    {
        return (float)value;
    }
};

inline float __half2float(__half x)
{
    return (float)x;
}
inline __half __float2half_rn(float x)
{
    return __half(x);
}
inline __half __ushort_as_half(unsigned short bits)
{
    return __builtin_bit_cast(__half, bits);
}
inline __half operator+(__half a, __half b)
{
    return __half((float)a + (float)b);
}
inline __half operator-(__half a, __half b)
{
    return __half((float)a - (float)b);
}
inline __half operator*(__half a, __half b)
{
    return __half((float)a * (float)b);
}
