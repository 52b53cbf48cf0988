// Judging what the GPU printed. No CUDA calls.
#pragma once

#include <optional>
#include <string>

namespace simple_printf {

// Nothing if `printed` is exactly one row from each thread, in any order; otherwise what is wrong with it.
std::optional<std::string> find_fault(const std::string& printed, int blocks, int threads_per_block,
                                      int value);

}  // namespace simple_printf
