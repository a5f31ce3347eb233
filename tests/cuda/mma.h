/* wmma. The first lane of a warp holds each whole matrix. Every lane must make each call with the
 * same pointer, and that must be aligned as the hardware asks. */
#pragma once
#include "cuda_runtime.h"

#include <type_traits>

namespace nvcuda::wmma
{
struct matrix_a;
struct matrix_b;
struct accumulator;
enum layout_t { mem_row_major, mem_col_major };
struct row_major {
    static constexpr layout_t layout = mem_row_major;
};
struct col_major {
    static constexpr layout_t layout = mem_col_major;
};

template <typename Use, int M, int N, int K, typename T, typename Layout = void> struct fragment {
    enum {
        ROWS = std::is_same_v<Use, matrix_b> ? K : M,
        COLUMNS = std::is_same_v<Use, matrix_a> ? K : N
    };
    typedef T Element;
    typedef Layout Order;
    T cells[ROWS][COLUMNS];
};

inline bool leads(const void *pointer = nullptr, size_t row_bytes = 0)
{
    emulator::require((uintptr_t)pointer % 32 == 0 && row_bytes % 16 == 0,
                      "a matrix is not aligned");
    emulator::require(emulator::exchange(~0U, pointer, 0) == pointer,
                      "the lanes of a warp name different matrices");
    return emulator::lane() == 0;
}

template <typename F> void fill_fragment(F &to, typename F::Element value)
{
    if (leads())
        for (auto &row : to.cells)
            for (auto &cell : row)
                cell = value;
}

template <typename F>
void load_matrix_sync(F &to, const typename F::Element *from, unsigned stride,
                      layout_t layout = F::Order::layout)
{
    if (leads(from, stride * sizeof *from))
        for (int i = 0; i < F::ROWS; i++)
            for (int j = 0; j < F::COLUMNS; j++)
                to.cells[i][j] = from[layout == mem_row_major ? i * stride + j : j * stride + i];
}

template <typename F>
void store_matrix_sync(typename F::Element *to, const F &from, unsigned stride, layout_t layout)
{
    if (leads(to, stride * sizeof *to))
        for (int i = 0; i < F::ROWS; i++)
            for (int j = 0; j < F::COLUMNS; j++)
                to[layout == mem_row_major ? i * stride + j : j * stride + i] = from.cells[i][j];
}

template <typename C, typename A, typename B>
void mma_sync(C &to, const A &a, const B &b, const C &c)
{
    typedef std::conditional_t<std::is_integral_v<typename C::Element>, int, float> Sum;
    if (leads())
        for (int i = 0; i < C::ROWS; i++)
            for (int j = 0; j < C::COLUMNS; j++) {
                Sum sum = (Sum)c.cells[i][j];
                for (int k = 0; k < A::COLUMNS; k++)
                    sum += (Sum)a.cells[i][k] * (Sum)b.cells[k][j];
                to.cells[i][j] = (typename C::Element)sum;
            }
}
} // namespace nvcuda::wmma
