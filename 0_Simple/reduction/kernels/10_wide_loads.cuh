// Rung 10: wide loads. Memory answers after hundreds of cycles, so its rate is reached only with megabytes
// on request at once, and rungs 6 to 9 ask for two elements per thread. Here a thread asks for 16 bytes
// with each instruction, the most it can, and makes several such loads before it uses the first.
#pragma once

#include "07_warps_first.cuh"

namespace reduction {

constexpr unsigned loads_in_flight = 4;

// The alignment is what lets the compiler copy it with one instruction.
template <typename T>
struct alignas(wide_load_bytes) Pack {
    static constexpr unsigned size = wide_load_bytes / sizeof(T);
    T elements[size];
};

template <typename T>
__device__ Sum<T> pack_sum(Pack<T> pack) {
    Sum<T> sum = 0;
    for (const T element : pack.elements) sum += element;
    return sum;
}

struct PlainLoad {
    template <typename T>
    __device__ Pack<T> operator()(const Pack<T>* pack) const {
        return *pack;
    }
};

template <typename T, typename Loader = PlainLoad>
__device__ Sum<T> wide_strided_sum(const T* input, std::uint64_t count, Loader load = {}) {
    const auto* packs = reinterpret_cast<const Pack<T>*>(input);
    const std::uint64_t pack_count = count / Pack<T>::size;
    RunningSum<T> sum = 0;

    // Whole trips. No test stands between the loads, so none has to wait for the one before.
    std::uint64_t index = first_index(loads_in_flight);
    for (; index + (loads_in_flight - 1) * blockDim.x < pack_count; index += grid_stride(loads_in_flight)) {
        Sum<T> trip = 0;
#pragma unroll
        for (unsigned i = 0; i < loads_in_flight; ++i) trip += pack_sum(load(packs + index + i * blockDim.x));
        sum += trip;
    }
    // The trip that the end of the input cuts short, then the elements that fill no pack.
    for (; index < pack_count; index += blockDim.x) sum += pack_sum(load(packs + index));
    sum += element_or_zero(input, count, pack_count * Pack<T>::size + first_index(1));
    return static_cast<Sum<T>>(sum);
}

template <typename T>
__global__ void __launch_bounds__(most_threads)
    sum_wide_loads(const T* input, std::uint64_t count, Sum<T>* block_sums) {
    const Sum<T> sum = block_sum(wide_strided_sum(input, count));
    if (threadIdx.x == 0) block_sums[blockIdx.x] = sum;
}

struct WideLoads {
    static constexpr Shape shape = {/*fewest_threads=*/warp_size, loads_in_flight, Grid::capped, Load::wide,
                                    /*default_threads=*/most_threads};

    template <typename T>
    static void launch(const Pass<T>& pass) {
        sum_wide_loads<<<pass.blocks, pass.threads>>>(pass.input, pass.count, pass.block_sums);
        CUDA_CHECK_LAUNCH();
    }
};

}  // namespace reduction
