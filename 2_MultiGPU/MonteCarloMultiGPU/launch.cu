#include "launch.hpp"

#include "kernels/01_plain.cuh"
#include "kernels/02_antithetic.cuh"
#include "kernels/03_stratified.cuh"
#include "kernels/price.cuh"

namespace monte_carlo {

void enqueue_pricing(const Batch& batch, const Simulation& simulation, cudaStream_t stream) {
    const auto launch = [&](const auto& sampler) { launch_pricing(batch, sampler, simulation.seed, stream); };
    switch (simulation.sampling) {
    case Sampling::plain: return launch(Plain{simulation.paths});
    case Sampling::antithetic: return launch(Antithetic{simulation.paths});
    case Sampling::stratified: return launch(Stratified{simulation.paths});
    }
}

}  // namespace monte_carlo
