// Rung 2: the lower half adds the upper half. Shared memory has 32 banks, each serving one word at a time,
// and rung 1's strides of 2, 4, 8... send a warp's threads to the same few banks. Here neighbouring threads
// read neighbouring values, which lie in different banks.
#pragma once

#include "basics.cuh"

namespace reduction {

template <typename T>
__global__ void sum_halves(const T* input, std::uint64_t count, Sum<T>* block_sums) {
    __shared__ Sum<T> tree[most_threads];
    const unsigned thread = threadIdx.x;
    tree[thread] = element_or_zero(input, count, first_index(1));
    __syncthreads();

    for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
        if (thread < half) tree[thread] += tree[thread + half];
        __syncthreads();
    }
    if (thread == 0) block_sums[blockIdx.x] = tree[0];
}

struct Halves {
    static constexpr Shape shape = {/*fewest_threads=*/2, /*loads_per_thread=*/1};

    template <typename T>
    static void launch(const Pass<T>& pass) {
        sum_halves<<<pass.blocks, pass.threads>>>(pass.input, pass.count, pass.block_sums);
        CUDA_CHECK_LAUNCH();
    }
};

}  // namespace reduction
