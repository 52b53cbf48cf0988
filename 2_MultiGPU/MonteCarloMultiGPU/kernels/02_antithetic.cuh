// Antithetic sampling. Most of plain sampling's error is the luck of drawing more high z than low ones.
// Here every z is used again as -z, which cancels that luck and halves the random numbers per path.
// The two paths are not independent, so the error estimate treats the pair as one sample.
#pragma once

#include "path.cuh"

namespace monte_carlo {

struct Antithetic {
    static constexpr int paths_per_draw = 8;

    std::uint64_t paths;

    [[nodiscard]] HOST_DEVICE static Sums<float> sample(const Contract& contract, Words words,
                                                        std::uint64_t /*draw*/, int wanted) {
        const NormalPair xy = normal_pair(words.x, words.y);
        const NormalPair zw = normal_pair(words.z, words.w);
        const auto pair = [&](int number, float z) {
            return 2 * number < wanted ? payoff(contract, z) + payoff(contract, -z) : 0.0F;
        };
        return sums_of(pair(0, xy.first), pair(1, xy.second), pair(2, zw.first), pair(3, zw.second));
    }

    [[nodiscard]] HOST_DEVICE Estimate estimate(const Sums<double>& sums) const {
        const Estimate of_pair = mean_of(sums, paths / 2);
        return {of_pair.price / 2, of_pair.standard_error / 2};
    }
};

}  // namespace monte_carlo
