// The tensor-core rungs move 16 bytes at a time, so each row must start on a multiple of 16 bytes. A
// matrix of another width is copied into padded rows first. That is O(n^2) work beside the product's O(n^3),
// and it is part of the launch, so it is timed.
#pragma once

#include <type_traits>

#include "../element_types.hpp"
#include "tiles.cuh"

namespace matmul {

constexpr int vector_length = 8;  // 16-bit elements in 16 bytes
constexpr int copy_threads = 256;

template <typename T>
struct alignas(16) Vector {
    T element[vector_length];
};

inline int aligned_pitch(int columns) {
    return static_cast<int>(shakedown::round_up(columns, vector_length));
}

// Rounded up so that a matrix placed after this one starts on a cache line.
inline std::uint64_t aligned_bytes(int rows, int columns) {
    return shakedown::round_up(2 * element_count(rows, aligned_pitch(columns)), 128);
}

// Takes room for a padded matrix from the front of `workspace`.
template <typename T>
Matrix<T> take_aligned(void*& workspace, int rows, int columns) {
    const Matrix<T> matrix{static_cast<T*>(workspace), rows, columns, aligned_pitch(columns)};
    workspace = static_cast<char*>(workspace) + aligned_bytes(rows, columns);
    return matrix;
}

// The copying kernels give each thread one vector of the target.
template <typename T>
unsigned copy_blocks(Matrix<T> target) {
    return static_cast<unsigned>(
        ceil_div(element_count(target.rows, target.pitch), vector_length * copy_threads));
}

__device__ inline std::int64_t first_element_of_thread() {
    return (static_cast<std::int64_t>(blockIdx.x) * copy_threads + threadIdx.x) * vector_length;
}

// The elements from number `first` on, as they would lie if the rows of `source` were `pitch` apart.
template <typename T>
__device__ Vector<T> gather(Matrix<const T> source, std::int64_t first, int pitch) {
    int row = static_cast<int>(first / pitch);
    int column = static_cast<int>(first % pitch);
    Vector<T> vector;
#pragma unroll
    for (T& element : vector.element) {
        element = source.at_or_zero(row, column);
        if (++column == pitch) {
            column = 0;
            ++row;
        }
    }
    return vector;
}

template <typename T>
__global__ void change_pitch(Matrix<const T> source, Matrix<T> target) {
    const std::int64_t first = first_element_of_thread();
    const std::int64_t left = static_cast<std::int64_t>(target.rows) * target.pitch - first;
    const Vector<T> vector = gather(source, first, target.pitch);
    if (left >= vector_length) {
        *reinterpret_cast<Vector<T>*>(target.data + first) = vector;
        return;
    }
#pragma unroll
    for (int i = 0; i < vector_length; ++i) {
        if (i < left) target.data[first + i] = vector.element[i];
    }
}

template <typename T>
Matrix<const T> read_only(Matrix<T> matrix) {
    return {matrix.data, matrix.rows, matrix.columns, matrix.pitch};
}

template <typename T>
void copy_matrix(Matrix<const T> source, Matrix<T> target) {
    change_pitch<<<copy_blocks(target), copy_threads>>>(source, target);
    CUDA_CHECK_LAUNCH();
}

inline std::uint64_t padding_workspace_bytes(Shape shape) {
    const auto bytes = [](int rows, int columns) {
        return columns % vector_length == 0 ? 0 : aligned_bytes(rows, columns);
    };
    return shakedown::saturating_sum(
        {bytes(shape.m, shape.k), bytes(shape.k, shape.n), bytes(shape.m, shape.n)});
}

// Calls launch(a, b, c) with matrices of the operands' 16-bit type whose rows are all aligned.
template <typename Launch>
void with_aligned_rows(const Operands& operands, const Launch& launch) {
    with_16_bit_type(operands.type, [&](auto zero) {
        using T = decltype(zero);
        void* workspace = operands.workspace;
        const auto aligned = [&](Matrix<const T> input) {
            if (input.columns % vector_length == 0) return input;
            const Matrix<T> padded = take_aligned<T>(workspace, input.rows, input.columns);
            copy_matrix(input, padded);
            return read_only(padded);
        };
        const Matrix<const T> a = aligned(operands.a<T>());
        const Matrix<const T> b = aligned(operands.b<T>());
        const Matrix<T> c = operands.c<T>();
        const bool pad_c = c.columns % vector_length != 0;
        const Matrix<T> result = pad_c ? take_aligned<T>(workspace, c.rows, c.columns) : c;
        launch(a, b, result);
        if (pad_c) copy_matrix(read_only(result), c);
    });
}

}  // namespace matmul
