// Rung 5: vector loads.
// Rung 4 spends one instruction in five on loading a single float, and a multiprocessor issues only so
// many instructions. Here every load and store moves four floats; quads.cuh has the details.
#pragma once

#include "quads.cuh"

namespace matmul::vector_loads {

constexpr int tile = 128;
constexpr int depth = 16;
constexpr int owned = 8;
constexpr int side = tile / owned;
constexpr int threads = side * side;

using Sums = ThreadTile<owned, owned, side * quad, side * quad>;

__global__ void __launch_bounds__(threads, 2)
    multiply(Matrix<const float> a, Matrix<const float> b, Matrix<float> c) {
    __shared__ __align__(16) float a_tile[depth][tile + quad];
    __shared__ __align__(16) float b_tile[depth][tile];

    const Position corner = tile_corner(c, tile, tile);
    const int thread = threadIdx.x;
    const Position mine = {thread / side * quad, thread % side * quad};

    Sums sums;
    for (int start = 0; start < a.columns; start += depth) {
        load_transposed<threads>(a_tile, a, {corner.row, start});
        load_upright<threads>(b_tile, b, {start, corner.column});
        __syncthreads();  // the tiles are complete

#pragma unroll
        for (int k = 0; k < depth; ++k)
            sums.add_product(Sums::read(&a_tile[k][mine.row], &b_tile[k][mine.column]));
        __syncthreads();  // the tiles may be overwritten
    }
    sums.store(c, {corner.row + mine.row, corner.column + mine.column});
}

inline unsigned launch(const Operands& operands) {
    multiply<<<tile_count(operands.shape, tile, tile), threads>>>(operands.a(), operands.b(), operands.c());
    CUDA_CHECK_LAUNCH();
    return threads;
}

}  // namespace matmul::vector_loads
