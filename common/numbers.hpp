// Arithmetic that kernels and host code share.
#pragma once

#include <cstdint>
#include <initializer_list>

#ifdef __CUDACC__
#define HOST_DEVICE __host__ __device__
#else
#define HOST_DEVICE
#endif

namespace shakedown {

constexpr int warp_size = 32;
constexpr unsigned all_lanes = 0xFFFFFFFFU;

// How many groups of `group` it takes to hold `count`.
HOST_DEVICE constexpr std::uint64_t ceil_div(std::uint64_t count, std::uint64_t group) {
    return count / group + (count % group != 0 ? 1 : 0);
}

HOST_DEVICE constexpr std::uint64_t round_up(std::uint64_t count, std::uint64_t multiple) {
    return ceil_div(count, multiple) * multiple;
}

// Byte counts stick at the largest value instead of wrapping, so a huge request can never look small.
constexpr std::uint64_t saturated = UINT64_MAX;

inline std::uint64_t saturating_product(std::initializer_list<std::uint64_t> factors) {
    std::uint64_t product = 1;
    for (const std::uint64_t factor : factors) {
        product = factor != 0 && product > saturated / factor ? saturated : product * factor;
    }
    return product;
}

inline std::uint64_t saturating_sum(std::initializer_list<std::uint64_t> terms) {
    std::uint64_t sum = 0;
    for (const std::uint64_t term : terms) sum = sum > saturated - term ? saturated : sum + term;
    return sum;
}

// Value number `index` of the SplitMix64 sequence. It needs no state, so any thread, on the GPU or the
// host, can compute any element of a seeded input by itself.
HOST_DEVICE constexpr std::uint64_t random_bits(std::uint64_t seed, std::uint64_t index) {
    std::uint64_t bits = seed + (index + 1) * 0x9E3779B97F4A7C15ULL;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL;
    return bits ^ (bits >> 31);
}

// Uniform in [0, 1).
HOST_DEVICE constexpr double random_fraction(std::uint64_t seed, std::uint64_t index) {
    return static_cast<double>(random_bits(seed, index) >> 11) * 0x1p-53;
}

}  // namespace shakedown
