// Rung 4: the last warp shuffles. In rung 3 the last five steps keep only one warp busy, yet the whole
// block waits at a barrier after each. The threads of a warp, its lanes, can read each other's registers
// with a shuffle, which needs neither shared memory nor a barrier.
#pragma once

#include "03_add_on_load.cuh"

namespace reduction {

// All 32 lanes must call it. Lane 0 gets the sum.
template <typename S>
__device__ S shuffle_sum(S value) {
    for (unsigned half = warp_size / 2; half > 0; half /= 2)
        value += __shfl_down_sync(all_lanes, value, half);
    return value;
}

// All threads of the block must call it. Thread 0 gets the sum.
template <typename S>
__device__ S tree_sum(S value, unsigned threads) {
    __shared__ S tree[most_threads];
    const unsigned thread = threadIdx.x;
    tree[thread] = value;
    __syncthreads();

    for (unsigned half = threads / 2; half >= warp_size; half /= 2) {
        if (thread < half) tree[thread] += tree[thread + half];
        __syncthreads();
    }
    return thread < warp_size ? shuffle_sum(tree[thread]) : 0;
}

template <typename T>
__global__ void sum_last_warp(const T* input, std::uint64_t count, Sum<T>* block_sums) {
    const Sum<T> sum = tree_sum(load_pair(input, count, first_index(2)), blockDim.x);
    if (threadIdx.x == 0) block_sums[blockIdx.x] = sum;
}

struct LastWarp {
    static constexpr Shape shape = {/*fewest_threads=*/warp_size, /*loads_per_thread=*/2};

    template <typename T>
    static void launch(const Pass<T>& pass) {
        sum_last_warp<<<pass.blocks, pass.threads>>>(pass.input, pass.count, pass.block_sums);
        CUDA_CHECK_LAUNCH();
    }
};

}  // namespace reduction
