// Rung 1: the definition of the product, with one thread for each element of C.
#pragma once

#include "tiles.cuh"

namespace matmul::naive {

constexpr int tile = 32;
constexpr int threads = tile * tile;

__global__ void __launch_bounds__(threads)
    multiply(Matrix<const float> a, Matrix<const float> b, Matrix<float> c) {
    const Position corner = tile_corner(c, tile, tile);
    const int row = corner.row + threadIdx.x;
    const int column = corner.column + threadIdx.y;
    if (!c.holds(row, column)) return;  // the last tiles may hang over the edges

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

}  // namespace matmul::naive
