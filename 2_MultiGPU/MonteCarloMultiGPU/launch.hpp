// The way from host code into the kernels.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "kernels/path.cuh"
#include "problem.hpp"

namespace monte_carlo {

// No launch has more warps than this, so no launch needs more scratch.
constexpr std::uint64_t most_warps = 1 << 18;

// Consecutive options. The pointers are to the current GPU's memory.
struct Batch {
    std::uint64_t first;  // the number of options[0] in the whole run, which selects its random numbers
    std::uint64_t count;
    const Option* options;
    Estimate* estimates;
    Sums<double>* scratch;  // most_warps elements
};

void enqueue_pricing(const Batch& batch, const Simulation& simulation, cudaStream_t stream);

}  // namespace monte_carlo
