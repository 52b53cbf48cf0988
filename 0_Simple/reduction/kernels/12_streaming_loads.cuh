// Rung 12: streaming loads. In rung 11 the input flushes everything else out of the cache, the counter and
// the blocks' sums included, though no input is ever read twice. __ldcs marks what it loads as the first
// to be evicted.
#pragma once

#include <cstring>

#include "11_one_launch.cuh"

namespace reduction {

struct StreamingLoad {
    template <typename T>
    __device__ Pack<T> operator()(const Pack<T>* address) const {
        // __ldcs takes only CUDA's own types. The memcpy renames the registers, and costs nothing.
        const int4 bits = __ldcs(reinterpret_cast<const int4*>(address));
        Pack<T> pack;
        std::memcpy(&pack, &bits, sizeof pack);
        return pack;
    }
};

template <typename T>
__global__ void __launch_bounds__(most_threads)
    sum_streaming_loads(const T* input, std::uint64_t count, Sum<T>* block_sums, Sum<T>* total,
                        unsigned* blocks_done) {
    grid_sum(wide_strided_sum(input, count, StreamingLoad{}), block_sums, total, blocks_done);
}

struct StreamingLoads {
    static constexpr Shape shape = OneLaunch::shape;

    template <typename T>
    static void launch(const Pass<T>& pass) {
        sum_streaming_loads<<<pass.blocks, pass.threads>>>(pass.input, pass.count, pass.block_sums,
                                                           pass.total, pass.blocks_done);
        CUDA_CHECK_LAUNCH();
    }
};

}  // namespace reduction
