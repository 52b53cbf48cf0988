// From random bits to the payoff of one path.
// The build passes --use_fast_math, which makes each of log2f, sqrtf, sinf, cosf and exp2f a single
// instruction of the special-function unit. verify.cpp allows for their last two bits.
#pragma once

#include <cmath>

#include "../problem.hpp"
#include "philox.cuh"

namespace monte_carlo {

// What all paths of an option have in common, in today's money. For a standard normal z, the share ends
// at median * 2^(spread * z).
struct Contract {
    float median;
    float spread;
    float strike;
};

HOST_DEVICE inline Contract make_contract(const Option& option) {
    constexpr float log2_e = 1.44269504F;
    const float variance = option.volatility * option.volatility * option.years;
    return {option.spot * expf(-0.5F * variance), log2_e * sqrtf(variance),
            option.strike * expf(-option.rate * option.years)};
}

HOST_DEVICE inline float payoff(const Contract& contract, float z) {
    return fmaxf(contract.median * exp2f(contract.spread * z) - contract.strike, 0.0F);
}

// In (0, 1]: never 0, whose logarithm is infinite.
HOST_DEVICE inline float uniform(std::uint32_t word) {
    return static_cast<float>(word) * 0x1p-32F + 0x1p-33F;
}

struct NormalPair {
    float first, second;
};

// Box-Muller: a point at a random radius and angle has two independent normal coordinates.
HOST_DEVICE inline NormalPair normal_pair(std::uint32_t radius_word, std::uint32_t angle_word) {
    constexpr float two_ln_2 = 1.38629436F;
    constexpr float two_pi = 6.28318531F;
    // fabsf, not a minus sign: just below 1 the fast logarithm may land on the wrong side of 0.
    const float radius = sqrtf(two_ln_2 * fabsf(log2f(uniform(radius_word))));
    // Read as signed, the word gives -pi to pi, where the fast sine is at its best.
    const float angle = static_cast<float>(static_cast<std::int32_t>(angle_word)) * (two_pi * 0x1p-32F);
    return {radius * cosf(angle), radius * sinf(angle)};
}

// The two sums from which a price and its standard error follow.
template <typename Real>
struct Sums {
    Real values = 0;
    Real squares = 0;

    template <typename Other>
    HOST_DEVICE void add(const Sums<Other>& other) {
        values += other.values;
        squares += other.squares;
    }
};

HOST_DEVICE inline Sums<float> sums_of(float a, float b, float c, float d) {
    return {(a + b) + (c + d), a * a + b * b + c * c + d * d};
}

// The mean of independent samples, and its standard error.
HOST_DEVICE inline Estimate mean_of(const Sums<double>& sums, std::uint64_t samples) {
    const auto count = static_cast<double>(samples);
    const double mean = sums.values / count;
    const double variance = fmax(sums.squares - count * mean * mean, 0.0) / (count - 1);
    return {mean, sqrt(variance / count)};
}

}  // namespace monte_carlo
