#include "checks/launches.hpp"

#include "common/cuda_error.hpp"
#include "kernels/02_fma_chains.cuh"
#include "kernels/03_tensor_chains.cuh"

namespace cuda_doctor::units {
namespace {

// The driver chooses among the build's machine code and PTX, so only a kernel knows what it got.
__global__ void describe_target(Target* target) {
    *target = {sm_id_limit()};
#ifdef __CUDA_ARCH__
    target->sm = __CUDA_ARCH__ / 10;
#endif
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    target->has_wgmma = 1;
#endif
}

}  // namespace

void launch_describe_target(Target* target) {
    describe_target<<<1, 1>>>(target);
    CUDA_CHECK_LAUNCH();
}

void load_cases(const Problem& problem) {
    CUDA_CHECK(cudaFuncSetAttribute(problem.kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    static_cast<int>(problem.shared_bytes)));
}

void load_stream(const Problem& problem) {
    CUDA_CHECK(cudaFuncSetAttribute(problem.stream, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    static_cast<int>(problem.shared_bytes)));
}

void launch_cases(const Problem& problem, unsigned blocks, unsigned threads, const Buffers& buffers,
                  cudaStream_t stream) {
    const auto kernel = problem.kernel;
    kernel<<<blocks, threads, problem.shared_bytes, stream>>>(buffers);
    CUDA_CHECK_LAUNCH();
}

void launch_stream(const Problem& problem, unsigned blocks, unsigned threads, const Buffers& buffers,
                   const Stretch& stretch) {
    const auto kernel = problem.stream;
    kernel<<<blocks, threads, problem.shared_bytes>>>(buffers, stretch);
    CUDA_CHECK_LAUNCH();
}

PoseChain fp32_chain() {
    return pose_fma_chains;
}

PoseChain hottest_chain(const Target& target) {
    if (target.has_wgmma != 0) return pose_tensor_chains<1>;  // a second group would only slow the checks
    return target.sm >= 75 ? pose_tensor_chains<2> : pose_fma_chains;
}

}  // namespace cuda_doctor::units
