// Rung 3: tiles in shared memory, the textbook kernel.
// In rung 2 the threads of a block fetch each element of A and B from global memory 32 times over. Here
// they fetch a tile of each once, into the block's fast shared memory, and all read it from there.
#pragma once

#include "tiles.cuh"

namespace matmul::shared_tiles {

constexpr int tile = 32;
constexpr int threads = tile * tile;

__global__ void __launch_bounds__(threads)
    multiply(Matrix<const float> a, Matrix<const float> b, Matrix<float> c) {
    __shared__ float a_tile[tile][tile];
    __shared__ float b_tile[tile][tile];

    const Position corner = tile_corner(c, tile, tile);
    const int x = threadIdx.x;
    const int y = threadIdx.y;
    const int row = corner.row + y;
    const int column = corner.column + x;

    // A thread beyond the edge of C may not leave early: the others need its loads.
    float sum = 0;
    for (int start = 0; start < a.columns; start += tile) {
        a_tile[y][x] = a.at_or_zero(row, start + x);
        b_tile[y][x] = b.at_or_zero(start + y, column);
        __syncthreads();  // no thread reads the tiles until all have written them

#pragma unroll
        for (int k = 0; k < tile; ++k) sum += a_tile[y][k] * b_tile[k][x];
        __syncthreads();  // no thread overwrites the tiles until all have read them
    }
    if (c.holds(row, column)) c.at(row, column) = sum;
}

inline unsigned launch(const Operands& operands) {
    const unsigned blocks = tile_count(operands.shape, tile, tile);
    multiply<<<blocks, dim3(tile, tile)>>>(operands.a(), operands.b(), operands.c());
    CUDA_CHECK_LAUNCH();
    return threads;
}

}  // namespace matmul::shared_tiles
