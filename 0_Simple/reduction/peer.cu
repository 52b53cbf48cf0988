#include <cub/device/device_reduce.cuh>
#include <cub/version.cuh>
#include <limits>

#include "common/cuda_error.hpp"
#include "peer.hpp"

namespace reduction {
namespace {

// CUB counts in 64 bits from version 2.1.
using Count = std::conditional_t<(CUB_VERSION >= 200100), std::int64_t, int>;

}  // namespace

std::uint64_t cub_most_elements() {
    return std::numeric_limits<Count>::max();
}

// CUB adds in the type of the total, so its integer sums are 64-bit like ours.
template <typename T>
void cub_sum(void* workspace, std::size_t& workspace_bytes, const T* input, std::uint64_t n, Sum<T>* total) {
    CUDA_CHECK(cub::DeviceReduce::Sum(workspace, workspace_bytes, input, total, static_cast<Count>(n)));
}

template void cub_sum(void*, std::size_t&, const int*, std::uint64_t, std::int64_t*);
template void cub_sum(void*, std::size_t&, const float*, std::uint64_t, float*);
template void cub_sum(void*, std::size_t&, const double*, std::uint64_t, double*);

}  // namespace reduction
