// Stratified sampling. Antithetic paths still bunch up and leave gaps by chance. Here the bell curve is cut
// into strata, and each gets exactly two paths, so chance acts only within a stratum, where the payoff
// barely changes. The error falls as 1 / paths^1.5, and the gap between the two paths measures it.
//
// Each half of the curve has m strata. Number k, counted from the tail, spans the probabilities from
// (k/m)^2 / 2 to ((k+1)/m)^2 / 2. With equal strata instead, nearly all the error would come from the
// last one, which reaches to infinity.
#pragma once

#include "path.cuh"

namespace monte_carlo {

struct Stratified {
    static constexpr int paths_per_draw = 4;  // draw k serves stratum k of both halves

    explicit Stratified(std::uint64_t path_count) : paths(path_count) {
        const double m = static_cast<double>(paths) / paths_per_draw;
        unit = 1 / (m * m);
        float_unit = static_cast<float>(unit);
    }

    std::uint64_t paths;
    double unit;  // stratum k has the probability (k + 1/2) * unit
    float float_unit;

    [[nodiscard]] __device__ Sums<float> sample(const Contract& contract, Words words, std::uint64_t draw,
                                                int /*wanted*/) const {
        const auto k = static_cast<float>(draw);
        const float weight = k + 0.5F;
        // Both halves work from the low tail, since a float resolves probabilities near 0 but not near 1.
        const auto low_z = [&](std::uint32_t word) {
            return normcdfinvf((0.5F * k * k + weight * uniform(word)) * float_unit);
        };
        const float low_a = payoff(contract, low_z(words.x));
        const float low_b = payoff(contract, low_z(words.y));
        const float high_a = payoff(contract, -low_z(words.z));
        const float high_b = payoff(contract, -low_z(words.w));
        const float low_gap = weight * (low_a - low_b);
        const float high_gap = weight * (high_a - high_b);
        return {weight * ((low_a + low_b) + (high_a + high_b)), low_gap * low_gap + high_gap * high_gap};
    }

    // A stratum's mean is (a + b) / 2, and ((a - b) / 2)^2 is an unbiased estimate of that mean's variance.
    [[nodiscard]] HOST_DEVICE Estimate estimate(const Sums<double>& sums) const {
        return {sums.values * unit / 2, sqrt(sums.squares) * unit / 2};
    }
};

}  // namespace monte_carlo
