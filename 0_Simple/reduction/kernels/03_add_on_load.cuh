// Rung 3: add on load. In rung 2 half of the threads load one value and never add. Here each thread loads
// two and adds them on the way in, so half as many blocks, and trees, cover the input.
#pragma once

#include "basics.cuh"

namespace reduction {

// The two are a block apart, so that each load of a warp is still one run of neighbours.
template <typename T>
__device__ Sum<T> load_pair(const T* input, std::uint64_t count, std::uint64_t index) {
    return element_or_zero(input, count, index) + element_or_zero(input, count, index + blockDim.x);
}

template <typename T>
__global__ void sum_add_on_load(const T* input, std::uint64_t count, Sum<T>* block_sums) {
    __shared__ Sum<T> tree[most_threads];
    const unsigned thread = threadIdx.x;
    tree[thread] = load_pair(input, count, first_index(2));
    __syncthreads();

    for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
        if (thread < half) tree[thread] += tree[thread + half];
        __syncthreads();
    }
    if (thread == 0) block_sums[blockIdx.x] = tree[0];
}

struct AddOnLoad {
    static constexpr Shape shape = {/*fewest_threads=*/2, /*loads_per_thread=*/2};

    template <typename T>
    static void launch(const Pass<T>& pass) {
        sum_add_on_load<<<pass.blocks, pass.threads>>>(pass.input, pass.count, pass.block_sums);
        CUDA_CHECK_LAUNCH();
    }
};

}  // namespace reduction
