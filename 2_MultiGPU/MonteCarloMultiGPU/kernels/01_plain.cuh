// Plain sampling: every path is independent, and the price is the mean payoff.
// The error falls as 1 / sqrt(paths), so one more correct digit costs a hundred times the work.
#pragma once

#include "path.cuh"

namespace monte_carlo {

struct Plain {
    static constexpr int paths_per_draw = 4;

    std::uint64_t paths;

    // `wanted` is below paths_per_draw only in an option's last draw.
    [[nodiscard]] HOST_DEVICE static Sums<float> sample(const Contract& contract, Words words,
                                                        std::uint64_t /*draw*/, int wanted) {
        const NormalPair xy = normal_pair(words.x, words.y);
        const NormalPair zw = normal_pair(words.z, words.w);
        const auto path = [&](int number, float z) { return number < wanted ? payoff(contract, z) : 0.0F; };
        return sums_of(path(0, xy.first), path(1, xy.second), path(2, zw.first), path(3, zw.second));
    }

    [[nodiscard]] HOST_DEVICE Estimate estimate(const Sums<double>& sums) const {
        return mean_of(sums, paths);
    }
};

}  // namespace monte_carlo
