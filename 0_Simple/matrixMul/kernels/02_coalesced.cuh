// Rung 2: coalesced reads.
// The 32 threads of a warp differ in threadIdx.x and read memory together. In rung 1 they read 32 different
// rows of A, which takes 32 transfers. With x and y swapped they read one element of A and 32 neighbours
// in B, which takes two.
#pragma once

#include "tiles.cuh"

namespace matmul::coalesced {

constexpr int tile = 32;
constexpr int threads = tile * tile;

__global__ void __launch_bounds__(threads)
    multiply(Matrix<const float> a, Matrix<const float> b, Matrix<float> c) {
    const Position corner = tile_corner(c, tile, tile);
    const int row = corner.row + threadIdx.y;
    const int column = corner.column + threadIdx.x;
    if (!c.holds(row, column)) return;

    float sum = 0;
    for (int k = 0; k < a.columns; ++k) sum += a.at(row, k) * b.at(k, column);
    c.at(row, column) = sum;
}

inline unsigned launch(const Operands& operands) {
    const unsigned blocks = tile_count(operands.shape, tile, tile);
    multiply<<<blocks, dim3(tile, tile)>>>(operands.a(), operands.b(), operands.c());
    CUDA_CHECK_LAUNCH();
    return threads;
}

}  // namespace matmul::coalesced
