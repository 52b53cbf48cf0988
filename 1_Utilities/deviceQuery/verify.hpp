// The test kernel's input and the results that it must give. No CUDA calls.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace device_query {

using Words = std::vector<std::uint32_t>;

Words make_input();

// Each input squared, plus its index. Unsigned arithmetic wraps alike on host and GPU, so this is exact.
Words expected_output(const Words& input);

// Differs from `expected` in every bit, so that a result that was never written cannot pass.
Words poisoned(Words expected);

// Nothing if the two, of one length, are equal; otherwise how they differ.
std::optional<std::string> find_fault(const Words& output, const Words& expected);

}  // namespace device_query
