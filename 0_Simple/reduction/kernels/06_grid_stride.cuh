// Rung 6: a capped grid. So far every few hundred inputs pay for a block and its tree, and memory idles
// while the tree is climbed. Here the grid has a size that suits the GPU, whatever the input's. Each thread
// strides through the input, adding in a register, and the tree runs once at the end. It then matters so
// little that rung 4's will do.
#pragma once

#include "04_last_warp.cuh"

namespace reduction {

template <typename T>
__device__ Sum<T> strided_sum(const T* input, std::uint64_t count) {
    RunningSum<T> sum = 0;
    for (std::uint64_t index = first_index(2); index < count; index += grid_stride(2)) {
        sum += load_pair(input, count, index);
    }
    return static_cast<Sum<T>>(sum);
}

template <typename T>
__global__ void sum_grid_stride(const T* input, std::uint64_t count, Sum<T>* block_sums) {
    const Sum<T> sum = tree_sum(strided_sum(input, count), blockDim.x);
    if (threadIdx.x == 0) block_sums[blockIdx.x] = sum;
}

struct GridStride {
    static constexpr Shape shape = {/*fewest_threads=*/warp_size, /*loads_per_thread=*/2, Grid::capped};

    template <typename T>
    static void launch(const Pass<T>& pass) {
        sum_grid_stride<<<pass.blocks, pass.threads>>>(pass.input, pass.count, pass.block_sums);
        CUDA_CHECK_LAUNCH();
    }
};

}  // namespace reduction
