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

// The high half of a * b. On the GPU, this and the low half come out of one instruction.
HOST_DEVICE inline std::uint32_t high_product(std::uint32_t a, std::uint32_t b) {
#ifdef __CUDA_ARCH__
    return __umulhi(a, b);
#else
    return high_half(std::uint64_t{a} * b);
#endif
}

HOST_DEVICE inline Words philox(Words words, std::uint64_t key) {
    constexpr std::uint32_t x_factor = 0xD2511F53U;
    constexpr std::uint32_t z_factor = 0xCD9E8D57U;
    std::uint32_t key_low = low_half(key);
    std::uint32_t key_high = high_half(key);
    for (int round = 0; round < 10; ++round) {
        words = {high_product(z_factor, words.z) ^ words.y ^ key_low, z_factor * words.z,
                 high_product(x_factor, words.x) ^ words.w ^ key_high, x_factor * words.x};
        key_low += 0x9E3779B9U;
        key_high += 0xBB67AE85U;
    }
    return words;
}

// The word that changes from one draw to the next goes in y, which the first round does not multiply.
// Four of the twenty multiplications then stay the same, and the compiler moves them out of the loop.
HOST_DEVICE inline Words random_words(std::uint64_t seed, std::uint64_t option, std::uint64_t draw) {
    return philox({high_half(draw), low_half(draw), high_half(option), low_half(option)}, seed);
}

}  // namespace monte_carlo
