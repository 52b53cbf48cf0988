// Rung 13: an early launch. Between two kernels of a stream the GPU idles for over a microsecond, which is
// much of rung 12's time on a small input. With programmatic dependent launch, from compute capability 9.0,
// the GPU starts a kernel while the one before is still ending, and the kernel itself waits before it touches
// memory. That helps a sum that follows other GPU work, as timed sums do; a lone sum gains nothing.
#pragma once

#include "12_streaming_loads.cuh"

namespace reduction {

template <typename T>
__global__ void __launch_bounds__(most_threads)
    sum_early_launch(const T* input, std::uint64_t count, Sum<T>* block_sums, Sum<T>* total,
                     unsigned* blocks_done) {
#if __CUDA_ARCH__ >= 900
    // The kernel before may be writing our input, or be another sum that is using the counter.
    cudaGridDependencySynchronize();
#endif
    grid_sum(wide_strided_sum(input, count, StreamingLoad{}), block_sums, total, blocks_done);
}

struct EarlyLaunch {
    static constexpr Shape shape = OneLaunch::shape;

    // It is the code that counts, not the GPU: built for an older one, the kernel lacks its wait.
    static bool runs_here() {
        cudaFuncAttributes code{};
        void (*const kernel)(const int*, std::uint64_t, Sum<int>*, Sum<int>*, unsigned*) =
            sum_early_launch<int>;
        CUDA_CHECK(cudaFuncGetAttributes(&code, reinterpret_cast<const void*>(kernel)));
        return code.ptxVersion >= 90;
    }

    // The angle brackets have no place for attributes, so this is the long form of a launch.
    template <typename T>
    static void launch(const Pass<T>& pass) {
        cudaLaunchAttribute early{};
        early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
        early.val.programmaticStreamSerializationAllowed = 1;

        cudaLaunchConfig_t config{};
        config.gridDim = pass.blocks;
        config.blockDim = pass.threads;
        config.attrs = &early;
        config.numAttrs = 1;
        CUDA_CHECK(cudaLaunchKernelEx(&config, sum_early_launch<T>, pass.input, pass.count, pass.block_sums,
                                      pass.total, pass.blocks_done));
    }
};

}  // namespace reduction
