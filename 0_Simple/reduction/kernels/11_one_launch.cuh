// Rung 11: one launch. Rung 10 launches a second time for a few hundred sums, and for a small input the
// launches cost more than the work. Here each block counts itself done, and the one that comes last adds
// the blocks' sums. It adds them in a fixed order, so a float result is the same on every run, which it
// would not be if each block added its sum to the total with atomicAdd.
#pragma once

#include "10_wide_loads.cuh"

namespace reduction {

// All threads of the grid must call it, each with the sum of its own inputs.
template <typename S>
__device__ void grid_sum(S value, S* block_sums, S* total, unsigned* blocks_done) {
    __shared__ bool last_block;
    value = block_sum(value);
    if (threadIdx.x == 0) {
        block_sums[blockIdx.x] = value;
        // The fences order memory around the count: a block's sum is written before the block is counted,
        // and read only after that. atomicInc wraps to zero at the last block, ready for the next launch.
        __threadfence();
        last_block = atomicInc(blocks_done, gridDim.x - 1) == gridDim.x - 1;
        if (last_block) __threadfence();
    }
    __syncthreads();
    if (!last_block) return;

    RunningSum<S> sum = 0;
    for (unsigned block = threadIdx.x; block < gridDim.x; block += blockDim.x) sum += block_sums[block];
    value = block_sum(static_cast<S>(sum));
    if (threadIdx.x == 0) *total = value;
}

template <typename T>
__global__ void __launch_bounds__(most_threads)
    sum_one_launch(const T* input, std::uint64_t count, Sum<T>* block_sums, Sum<T>* total,
                   unsigned* blocks_done) {
    grid_sum(wide_strided_sum(input, count), block_sums, total, blocks_done);
}

struct OneLaunch {
    static constexpr Shape shape = {/*fewest_threads=*/warp_size, loads_in_flight, Grid::finishes_itself,
                                    Load::wide, /*default_threads=*/most_threads};

    template <typename T>
    static void launch(const Pass<T>& pass) {
        sum_one_launch<<<pass.blocks, pass.threads>>>(pass.input, pass.count, pass.block_sums, pass.total,
                                                      pass.blocks_done);
        CUDA_CHECK_LAUNCH();
    }
};

}  // namespace reduction
