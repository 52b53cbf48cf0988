// Rung 11: one launch. Rung 10 launches a second time for a few hundred sums, and for a small input the
// launches cost more than the work. Here each block counts itself done, and the one that comes last adds
// the blocks' sums. It adds them in a fixed order, so a float result is the same on every run, which it
// would not be if each block added its sum to the total with atomicAdd.
#pragma once

#include "10_wide_loads.cuh"

namespace reduction {

// Returns how many blocks were counted before. The count wraps to zero at the last, ready for the next
// launch. It also orders memory: what a block wrote before it was counted is seen by those counted after it.
__device__ inline unsigned count_block(unsigned* blocks_done) {
    unsigned before = 0;
#if __CUDA_ARCH__ >= 700
    // The branch below as one instruction ("acquire and release"), which is quicker than two full fences.
    asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;"
                 : "=r"(before)
                 : "l"(blocks_done), "r"(gridDim.x - 1)
                 : "memory");
#else
    __threadfence();
    before = atomicInc(blocks_done, gridDim.x - 1);
    __threadfence();
#endif
    return before;
}

// All threads of the grid must call it, each with the sum of its own inputs.
template <typename S>
__device__ void grid_sum(S value, S* block_sums, S* total, unsigned* blocks_done) {
    __shared__ bool last_block;
    value = block_sum(value);
    if (threadIdx.x == 0) {
        block_sums[blockIdx.x] = value;
        last_block = count_block(blocks_done) == gridDim.x - 1;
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
