// Rung 5: the tree unrolled at compile time. Rung 4 spends instructions on counting its loop, because the
// block size is known only at run time. As a template argument it is a constant, and the compiler turns
// the loop into straight code with fixed addresses. The price is one kernel for each block size.
#pragma once

#include "04_last_warp.cuh"

namespace reduction {

template <unsigned threads, typename T>
__global__ void sum_unrolled(const T* input, std::uint64_t count, Sum<T>* block_sums) {
    const Sum<T> sum = tree_sum(load_pair(input, count, first_index(2)), threads);
    if (threadIdx.x == 0) block_sums[blockIdx.x] = sum;
}

struct Unrolled {
    static constexpr Shape shape = {/*fewest_threads=*/warp_size, /*loads_per_thread=*/2};

    // Halves the constant until it is the block size that was asked for.
    template <typename T, unsigned threads = most_threads>
    static void launch(const Pass<T>& pass) {
        if constexpr (threads > warp_size) {
            if (pass.threads < threads) return launch<T, threads / 2>(pass);
        }
        sum_unrolled<threads><<<pass.blocks, threads>>>(pass.input, pass.count, pass.block_sums);
        CUDA_CHECK_LAUNCH();
    }
};

}  // namespace reduction
