// Modelled GPUs: the kernels' own samplers in a serial loop on the host.
#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace monte_carlo {

// CUDA's inverse of the normal distribution, for probabilities up to about a half. Newton's method on the
// logarithm, which is concave, converges from any start.
inline float normcdfinvf(float probability) {
    const double target = std::log(double{probability});
    double z = 1.1774 - std::sqrt(-2 * target);
    double step = 1;
    while (std::abs(step) > 1e-5) {
        const double below = 0.5 * std::erfc(-z * M_SQRT1_2);
        step = (std::log(below) - target) * below * std::sqrt(2 * M_PI) * std::exp(z * z / 2);
        z -= step;
    }
    return static_cast<float>(z);
}

}  // namespace monte_carlo

#include "2_MultiGPU/MonteCarloMultiGPU/kernels/01_plain.cuh"
#include "2_MultiGPU/MonteCarloMultiGPU/kernels/02_antithetic.cuh"
#include "2_MultiGPU/MonteCarloMultiGPU/kernels/03_stratified.cuh"
#include "2_MultiGPU/MonteCarloMultiGPU/pricer.hpp"
#include "ctest/unit/support/fixtures.hpp"

namespace monte_carlo {

using Stream = std::function<Words(std::uint64_t seed, std::uint64_t option, std::uint64_t draw)>;

inline Estimate simulate(std::uint64_t option, const Simulation& simulation,
                         const Stream& stream = random_words) {
    const Contract contract = make_contract(make_option(option));
    const auto with = [&](const auto& sampler) {
        const std::uint64_t per_draw = sampler.paths_per_draw;
        Sums<double> sums;
        for (std::uint64_t draw = 0; draw * per_draw < simulation.paths; ++draw) {
            const auto wanted = static_cast<int>(std::min(per_draw, simulation.paths - draw * per_draw));
            sums.add(sampler.sample(contract, stream(simulation.seed, option, draw), draw, wanted));
        }
        return sampler.estimate(sums);
    };
    if (simulation.sampling == Sampling::plain) return with(Plain{simulation.paths});
    if (simulation.sampling == Sampling::antithetic) return with(Antithetic{simulation.paths});
    return with(Stratified{simulation.paths});
}

inline std::vector<Shard> modelled_shards(int gpus) {
    std::vector<Shard> shards(gpus);
    for (int index = 0; index < gpus; ++index) shards[index].gpu = fixtures::modelled_h100(index);
    return shards;
}

// Each path takes a nanosecond.
struct ModelledPricer : Pricer {
    explicit ModelledPricer(std::vector<Shard> gpus) : shards(std::move(gpus)) {}

    std::vector<Shard> find_gpus() override { return shards; }
    void set_up(const std::vector<Shard>& with_options) override { shards = with_options; }

    Priced price(const Simulation& simulation, Method method) override {
        Priced priced;
        for (const Shard& shard : shards) {
            for (std::uint64_t i = 0; i < shard.count; ++i)
                priced.estimates.push_back(simulate(shard.first + i, simulation));
            priced.seconds =
                std::max(priced.seconds, 1e-9 * static_cast<double>(shard.count * simulation.paths));
        }
        if (tamper) tamper(priced, simulation, method);
        return priced;
    }

    std::vector<Shard> shards;
    std::function<void(Priced&, const Simulation&, Method)> tamper;
};

}  // namespace monte_carlo
