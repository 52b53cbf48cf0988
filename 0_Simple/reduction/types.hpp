// The types that are summed, and the types that their sums are kept in.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

namespace reduction {

enum class Type : std::uint8_t { int32, float32, float64 };

constexpr std::uint64_t element_bytes(Type type) {
    return type == Type::float64 ? sizeof(double) : sizeof(float);
}

// Two ints can already overflow an int, so integers are summed in 64 bits.
template <typename T>
using Sum = std::conditional_t<std::is_integral_v<T>, std::int64_t, T>;

constexpr std::uint64_t sum_bytes(Type type) {
    return type == Type::float32 ? sizeof(Sum<float>) : sizeof(Sum<int>);
}

// For adding many values one after another. A float would stop growing at 2^24 times the size of its
// terms, where a tree, which adds values of like size, stays accurate.
template <typename T>
using RunningSum = std::conditional_t<std::is_integral_v<T>, std::int64_t, double>;

// Holds any Sum exactly, so the code that judges and prints results needs no templates.
using Total = long double;
static_assert(std::numeric_limits<Total>::digits >= 63);

}  // namespace reduction
