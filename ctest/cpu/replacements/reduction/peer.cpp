// In place of CUB, which only nvcc can compile: one thread that adds in order.
#include "peer.hpp"

#include <numeric>

#include "common/cuda_error.hpp"
#include "cuda_on_cpu.hpp"

namespace reduction {

std::uint64_t cub_most_elements() {
    return INT64_MAX;
}

template <typename T>
void cub_sum(void* workspace, std::size_t& workspace_bytes, const T* input, std::uint64_t n, Sum<T>* total) {
    workspace_bytes = 1;
    if (workspace == nullptr) return;
    cpu::launch([=] { *total = static_cast<Sum<T>>(std::accumulate(input, input + n, RunningSum<T>{0})); }, 1,
                1)();
    CUDA_CHECK_LAUNCH();
}

template void cub_sum(void*, std::size_t&, const int*, std::uint64_t, std::int64_t*);
template void cub_sum(void*, std::size_t&, const float*, std::uint64_t, float*);
template void cub_sum(void*, std::size_t&, const double*, std::uint64_t, double*);

}  // namespace reduction
