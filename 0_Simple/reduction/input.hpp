// The two inputs that every sum is checked on. An element depends on its index alone, so the GPU fills its
// own memory and the host recomputes the values without storing any.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "common/numbers.hpp"
#include "types.hpp"

namespace reduction {

// Non-zero integers of random sign, so small that every type adds them exactly, in any order. One dropped
// element changes the sum, however many there are.
struct SmallIntegers {
    // A float holds every integer up to 2^24. By Hoeffding's inequality, the chance that a given partial
    // sum strays past 12 * largest * sqrt(n) is below 10^-30.
    explicit SmallIntegers(std::uint64_t n)
        : largest(
              static_cast<std::uint64_t>(std::max(0x1p24 / (12 * std::sqrt(static_cast<double>(n))), 1.0))) {}

    template <typename T>
    [[nodiscard]] HOST_DEVICE T at(std::uint64_t index) const {
        const std::uint64_t bits = shakedown::random_bits(/*seed=*/1, index);
        const int magnitude = 1 + static_cast<int>((bits >> 32) * largest >> 32);
        const int sign = static_cast<int>(bits & 2) - 1;
        return static_cast<T>(sign * magnitude);
    }

    std::uint64_t largest;
};

// Values that use every bit of the type: any int, so that a 32-bit sum would wrap, or fractions from 0 to
// 1, so that rounding errors show against a sum in which nothing cancels.
struct RandomValues {
    template <typename T>
    [[nodiscard]] HOST_DEVICE T at(std::uint64_t index) const {
        constexpr std::uint64_t seed = 2;
        if constexpr (std::is_integral_v<T>) {
            return static_cast<T>(shakedown::random_bits(seed, index));
        } else {
            return static_cast<T>(shakedown::random_fraction(seed, index));
        }
    }
};

// Writes the first n values to GPU memory. `Input` is one of the two above.
template <typename T, typename Input>
void fill(T* values, std::uint64_t n, Input input);

}  // namespace reduction
