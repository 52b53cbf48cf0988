// Rung 7: warps first. Rung 6's tree sends every thread's value through shared memory, with a barrier at
// each level. Here each warp first sums its own lanes, and only the warps' sums are shared: one barrier.
// From compute capability 8.0, one instruction sums a warp's integers.
#pragma once

#include "06_grid_stride.cuh"

namespace reduction {

// All 32 lanes must call it. Lane 0 gets the sum.
template <typename S>
__device__ S warp_sum(S value) {
    return shuffle_sum(value);
}

#if __CUDA_ARCH__ >= 800
// The instruction adds 32-bit values. So it is given three pieces of 22 bits, of which 32 cannot overflow.
__device__ inline std::int64_t warp_sum(std::int64_t value) {
    constexpr unsigned piece_bits = 22;
    const auto bits = static_cast<std::uint64_t>(value);
    std::uint64_t sum = 0;
    for (unsigned shift = 0; shift < 64; shift += piece_bits) {
        const auto piece = static_cast<unsigned>(bits >> shift) & ((1U << piece_bits) - 1);
        sum += std::uint64_t{__reduce_add_sync(all_lanes, piece)} << shift;
    }
    return static_cast<std::int64_t>(sum);
}
#endif

// All threads of the block must call it, with a barrier between two calls. Thread 0 gets the sum.
template <typename S>
__device__ S block_sum(S value) {
    __shared__ S warp_sums[most_threads / warp_size];
    const unsigned warp = threadIdx.x / warp_size;
    const unsigned lane = threadIdx.x % warp_size;

    value = warp_sum(value);
    if (lane == 0) warp_sums[warp] = value;
    __syncthreads();

    if (warp != 0) return 0;
    return warp_sum(lane < blockDim.x / warp_size ? warp_sums[lane] : S{0});
}

template <typename T>
__global__ void sum_warps_first(const T* input, std::uint64_t count, Sum<T>* block_sums) {
    const Sum<T> sum = block_sum(strided_sum(input, count));
    if (threadIdx.x == 0) block_sums[blockIdx.x] = sum;
}

struct WarpsFirst {
    static constexpr Shape shape = {/*fewest_threads=*/warp_size, /*loads_per_thread=*/2, Grid::capped};

    template <typename T>
    static void launch(const Pass<T>& pass) {
        sum_warps_first<<<pass.blocks, pass.threads>>>(pass.input, pass.count, pass.block_sums);
        CUDA_CHECK_LAUNCH();
    }
};

}  // namespace reduction
