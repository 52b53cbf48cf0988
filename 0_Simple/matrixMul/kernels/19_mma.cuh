// Rung 19: mma.sync and ldmatrix. This and the next three lead from rung 8 to the best that a GPU can do
// without Hopper's instructions.
// wmma hides which lane holds which element, so rung 8's sums leave by way of shared memory, and its tiles
// must be plain arrays. Here the same kernel uses the instructions beneath wmma; mma/instructions.cuh has
// them.
#pragma once

#include "mma/boxes.cuh"
#include "mma/warp_tile.cuh"

namespace matmul::mma_sync {

using Sums = mma::Sums<128, 128, 64, 64>;

template <typename T, typename Stage, int depth>
__global__ void __launch_bounds__(Sums::threads) multiply(Matrix<const T> a, Matrix<const T> b, Matrix<T> c) {
    auto& stages = shared_memory<Stage[2]>();
    const Position corner = tile_corner(c, Sums::rows, Sums::columns);
    const auto start_copies = [&](int step) {
        mma::start_copy<Sums::threads>(stages[step % 2].a, from(a, {corner.row, step * depth}));
        mma::start_copy<Sums::threads>(stages[step % 2].b, from(b, {step * depth, corner.column}));
        __pipeline_commit();
    };

    [[maybe_unused]] Sums sums;  // CUDA 12.0 overlooks its uses in a template
    start_copies(0);
    for (int step = 0; step * depth < a.columns; ++step) {
        __pipeline_wait_prior(0);
        __syncthreads();  // this stage is complete, and every warp has left the other
        if ((step + 1) * depth < a.columns) start_copies(step + 1);
#pragma unroll
        for (int k = 0; k < depth; k += mma::fragment) sums.add_product<T>(Sums::read(stages[step % 2], k));
    }
    sums.store_pairs(window(c, corner, Sums::rows, Sums::columns));
}

template <template <typename, int, int> class Box, int depth>
unsigned launch_with(const Operands& operands) {
    with_aligned_rows(operands, [&](auto a, auto b, auto c) {
        using T = typename decltype(c)::Element;
        using Stage = mma::Stage<Box, T, Sums, depth>;
        auto* kernel = multiply<T, Stage, depth>;
        allow_shared_memory(kernel, sizeof(Stage[2]));
        kernel<<<tile_count(operands.shape, Sums::rows, Sums::columns), Sums::threads, sizeof(Stage[2])>>>(
            a, b, c);
        CUDA_CHECK_LAUNCH();
    });
    return Sums::threads;
}

inline unsigned launch(const Operands& operands) {
    return launch_with<mma::PaddedBox, 32>(operands);
}

}  // namespace matmul::mma_sync
