#include "verify.hpp"

#include <algorithm>

#include "common/numbers.hpp"
#include "common/text.hpp"

namespace device_query {

Words make_input() {
    constexpr std::uint64_t seed = 1;
    Words input(4099);  // a prime, so the last block has threads to spare
    for (std::size_t i = 0; i < input.size(); ++i)
        input[i] = static_cast<std::uint32_t>(shakedown::random_bits(seed, i));
    return input;
}

Words expected_output(const Words& input) {
    Words expected(input.size());
    for (std::uint32_t i = 0; i < input.size(); ++i) expected[i] = input[i] * input[i] + i;
    return expected;
}

Words poisoned(Words expected) {
    for (std::uint32_t& word : expected) word = ~word;
    return expected;
}

std::optional<std::string> find_fault(const Words& output, const Words& expected) {
    const auto [got, wanted] = std::mismatch(output.begin(), output.end(), expected.begin());
    if (got == output.end()) return std::nullopt;
    if (output == poisoned(expected)) return "The kernel wrote nothing.";
    return shakedown::format("Result %td is 0x%08x, and the host computes 0x%08x.", got - output.begin(),
                             *got, *wanted);
}

}  // namespace device_query
