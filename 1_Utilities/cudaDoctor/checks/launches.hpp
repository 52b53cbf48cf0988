// The part of running a problem that only nvcc can compile.
#pragma once

#include <cuda_runtime_api.h>

#include "checks/problem.hpp"

namespace cuda_doctor::units {

// Has the GPU fill in what only a kernel knows. `target` is in its memory.
void launch_describe_target(Target* target);

// Each loads one of the problem's two kernels, and lets it have the problem's shared memory.
void load_cases(const Problem& problem);
void load_stream(const Problem& problem);

void launch_cases(const Problem& problem, unsigned blocks, unsigned threads, const Buffers& buffers,
                  cudaStream_t stream);
void launch_stream(const Problem& problem, unsigned blocks, unsigned threads, const Buffers& buffers,
                   const Stretch& stretch);

using PoseChain = Problem (*)(unsigned steps, std::uint64_t seed);

PoseChain fp32_chain();
// The chain that draws the most power from this target.
PoseChain hottest_chain(const Target& target);

}  // namespace cuda_doctor::units
