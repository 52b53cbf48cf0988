#include "input.hpp"
#include "kernels/basics.cuh"

namespace reduction {
namespace {

template <typename T, typename Input>
__global__ void write_values(T* values, std::uint64_t n, Input input) {
    for (std::uint64_t index = first_index(1); index < n; index += grid_stride(1)) {
        values[index] = input.template at<T>(index);
    }
}

}  // namespace

template <typename T, typename Input>
void fill(T* values, std::uint64_t n, Input input) {
    constexpr unsigned threads = 256;
    const auto blocks = static_cast<unsigned>(std::min<std::uint64_t>(shakedown::ceil_div(n, threads), 4096));
    write_values<<<blocks, threads>>>(values, n, input);
    CUDA_CHECK_LAUNCH();
}

template void fill(int*, std::uint64_t, SmallIntegers);
template void fill(int*, std::uint64_t, RandomValues);
template void fill(float*, std::uint64_t, SmallIntegers);
template void fill(float*, std::uint64_t, RandomValues);
template void fill(double*, std::uint64_t, SmallIntegers);
template void fill(double*, std::uint64_t, RandomValues);

}  // namespace reduction
