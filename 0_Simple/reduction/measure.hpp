// Verifying and timing rungs, and CUB beside them, on the current GPU.
#pragma once

#include <cstdint>
#include <vector>

#include "report.hpp"

namespace reduction {

// Refuses a size that does not fit before it allocates anything.
Result measure(const std::vector<Rung>& rungs, std::uint64_t n, const Options& options,
               const shakedown::Gpu& gpu);

}  // namespace reduction
