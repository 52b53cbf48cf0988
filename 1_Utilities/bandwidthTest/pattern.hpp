// The data that is copied, and where it lands. The host and the kernels share these functions.
//
// Each timed copy goes to a slot of its own, so none can hide a bad one by overwriting it:
//
//     source [ pattern ]  ->  destination [ slot 0 ][ slot 1 ][ slot 2 ] ...
#pragma once

#include <cstdint>

#include "common/numbers.hpp"

namespace bandwidth_test {

using Word = unsigned long long;  // the 64-bit type that atomicAdd takes

struct Batch {
    std::uint64_t bytes = 0;  // of one copy
    unsigned copies = 1;

    // The words that one copy touches. It may end part of the way through the last.
    [[nodiscard]] HOST_DEVICE constexpr std::uint64_t words() const {
        return shakedown::ceil_div(bytes, sizeof(Word));
    }

    // Slots start at multiples of 4096 bytes, since a misaligned copy is slower.
    [[nodiscard]] HOST_DEVICE constexpr std::uint64_t slot_words() const {
        return shakedown::round_up(words(), 4096 / sizeof(Word));
    }
};

// Poison differs from the pattern in every bit, so a byte that was not copied cannot look right.
enum class Content : std::uint8_t { pattern, poison };

HOST_DEVICE constexpr Word content_word(Content content, std::uint64_t index) {
    constexpr std::uint64_t seed = 1;
    const Word bits = shakedown::random_bits(seed, index);
    return content == Content::pattern ? bits : ~bits;
}

// What a word of a poisoned slot holds once `bytes` of the pattern have been copied in.
HOST_DEVICE constexpr Word expected_word(std::uint64_t index, std::uint64_t bytes) {
    const std::uint64_t bytes_left = bytes - index * sizeof(Word);
    // CUDA's machines are little-endian, so the bytes past the end of the copy are the high ones.
    const Word still_poisoned = bytes_left < sizeof(Word) ? ~Word{0} << (8 * bytes_left) : 0;
    return content_word(Content::pattern, index) ^ still_poisoned;
}

}  // namespace bandwidth_test
