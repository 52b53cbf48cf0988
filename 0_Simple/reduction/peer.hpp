// The peer: DeviceReduce::Sum of CUB, the library of parallel algorithms that comes with the toolkit.
#pragma once

#include <cstddef>
#include <cstdint>

#include "types.hpp"

namespace reduction {

// The largest n that this toolkit's CUB takes.
std::uint64_t cub_most_elements();

// With a null `workspace` it only sets `workspace_bytes` to what a sum of n elements needs.
template <typename T>
void cub_sum(void* workspace, std::size_t& workspace_bytes, const T* input, std::uint64_t n, Sum<T>* total);

}  // namespace reduction
