// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011): random numbers with no state.
// It scrambles a counter under a key, so any thread on any GPU can compute any draw of any option.
#pragma once

#include <cstdint>

#include "common/numbers.hpp"

namespace monte_carlo {

struct Words {
    std::uint32_t x, y, z, w;
};

HOST_DEVICE constexpr std::uint32_t low_half(std::uint64_t value) {
    return static_cast<std::uint32_t>(value);
}

HOST_DEVICE constexpr std::uint32_t high_half(std::uint64_t value) {
    return static_cast<std::uint32_t>(value >> 32);
}

HOST_DEVICE constexpr Words philox(Words words, std::uint64_t key) {
    std::uint32_t key_low = low_half(key);
    std::uint32_t key_high = high_half(key);
    for (int round = 0; round < 10; ++round) {
        const std::uint64_t from_x = 0xD2511F53ULL * words.x;
        const std::uint64_t from_z = 0xCD9E8D57ULL * words.z;
        words = {high_half(from_z) ^ words.y ^ key_low, low_half(from_z),
                 high_half(from_x) ^ words.w ^ key_high, low_half(from_x)};
        key_low += 0x9E3779B9U;
        key_high += 0xBB67AE85U;
    }
    return words;
}

// The word that changes from one draw to the next goes in y, which the first round does not multiply.
// Four of the twenty multiplications then stay the same, and the compiler moves them out of the loop.
HOST_DEVICE constexpr Words random_words(std::uint64_t seed, std::uint64_t option, std::uint64_t draw) {
    return philox({high_half(draw), low_half(draw), high_half(option), low_half(option)}, seed);
}

}  // namespace monte_carlo
