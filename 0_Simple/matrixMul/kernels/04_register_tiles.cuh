// Rung 4: tiles in registers.
// Rung 3 reads shared memory twice for each multiply-add, and shared memory cannot keep up. Here a thread
// owns 8x8 elements of C. It reads 8 values of A and 8 of B into registers and makes 64 multiply-adds of
// them.
#pragma once

#include "tiles.cuh"

namespace matmul::register_tiles {

constexpr int tile = 128;
constexpr int depth = 16;  // of k, in each step
constexpr int owned = 8;
// The block is a square of threads with this side, and a thread's elements lie this far apart.
constexpr int side = tile / owned;
constexpr int threads = side * side;
static_assert(depth == side, "the loads below give each thread one position along k");

__global__ void __launch_bounds__(threads, 2)
    multiply(Matrix<const float> a, Matrix<const float> b, Matrix<float> c) {
    __shared__ float a_tile[tile][depth];
    __shared__ float b_tile[depth][tile];

    const Position corner = tile_corner(c, tile, tile);
    const int x = threadIdx.x;
    const int y = threadIdx.y;

    // An array stays in registers only if every index is a constant, so all loops over it are unrolled.
    float sums[owned][owned] = {};
    for (int start = 0; start < a.columns; start += depth) {
#pragma unroll
        for (int i = 0; i < tile; i += side) {
            a_tile[y + i][x] = a.at_or_zero(corner.row + y + i, start + x);
            b_tile[y][x + i] = b.at_or_zero(start + y, corner.column + x + i);
        }
        __syncthreads();  // the tiles are complete

#pragma unroll 1
        for (int k = 0; k < depth; ++k) {
#pragma unroll
            for (int i = 0; i < owned; ++i) {
#pragma unroll
                for (int j = 0; j < owned; ++j)
                    sums[i][j] += a_tile[y + i * side][k] * b_tile[k][x + j * side];
            }
        }
        __syncthreads();  // the tiles may be overwritten
    }

#pragma unroll
    for (int i = 0; i < owned; ++i) {
#pragma unroll
        for (int j = 0; j < owned; ++j) {
            const int row = corner.row + y + i * side;
            const int column = corner.column + x + j * side;
            if (c.holds(row, column)) c.at(row, column) = sums[i][j];
        }
    }
}

inline unsigned launch(const Operands& operands) {
    const unsigned blocks = tile_count(operands.shape, tile, tile);
    multiply<<<blocks, dim3(side, side)>>>(operands.a(), operands.b(), operands.c());
    CUDA_CHECK_LAUNCH();
    return threads;
}

}  // namespace matmul::register_tiles
