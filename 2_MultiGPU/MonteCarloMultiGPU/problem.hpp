// What is priced and how, in plain structs that the host and the kernels share.
#pragma once

#include <cstdint>

#include "common/numbers.hpp"

namespace monte_carlo {

// A European call: the right to buy a share for `strike` when `years` have passed.
struct Option {
    float spot;  // the share's price today
    float strike;
    float years;
    float rate;
    float volatility;
};

struct Estimate {
    double price;
    double standard_error;
};

enum class Sampling : std::uint8_t { plain, antithetic, stratified };

struct Simulation {
    Sampling sampling = Sampling::plain;
    std::uint64_t paths = 262144;  // per option; a count that usable_paths leaves as it is
    std::uint64_t seed = 1;
};

// Beyond this the outermost stratum's probabilities are too small for a float.
constexpr std::uint64_t most_paths = 1ULL << 44;

// The next count that the sampling can use. An error estimate takes two samples, an antithetic sample is
// two paths, and strata come in mirrored pairs with two paths in each.
constexpr std::uint64_t usable_paths(Sampling sampling, std::uint64_t paths) {
    if (sampling == Sampling::plain) return paths < 2 ? 2 : paths;
    return paths < 4 ? 4 : shakedown::round_up(paths, sampling == Sampling::antithetic ? 2 : 4);
}

// Option number `index` is the same in every run, so any machine can make up its own share of them.
constexpr Option make_option(std::uint64_t index) {
    const auto between = [index](double least, double most, std::uint64_t field) {
        return static_cast<float>(least + (most - least) * shakedown::random_fraction(field, index));
    };
    return {between(5, 50, 0), between(10, 25, 3), between(1, 5, 7), 0.06F, 0.10F};
}

}  // namespace monte_carlo
