// The test kernel: one thread per element. It is small on purpose. What it proves is that the build has code
// for this GPU, that the driver can launch it, and that data gets there and back.
#pragma once

#include <cstdint>

#include "common/cuda_error.hpp"
#include "common/numbers.hpp"

namespace device_query {

static __global__ void square_plus_index(const std::uint32_t* input, std::uint32_t* output, unsigned count) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    // The grid is a whole number of blocks, so its last threads may have no element.
    if (i < count) output[i] = input[i] * input[i] + i;
}

inline void launch_square_plus_index(const std::uint32_t* input, std::uint32_t* output, unsigned count) {
    constexpr unsigned threads = 256;
    const auto blocks = static_cast<unsigned>(shakedown::ceil_div(count, threads));
    square_plus_index<<<blocks, threads>>>(input, output, count);
    CUDA_CHECK_LAUNCH();
}

}  // namespace device_query
