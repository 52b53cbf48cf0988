// The rungs that use tensor cores.
#include "common/owners.hpp"
#include "kernels/08_tensor_cores.cuh"
#include "kernels/09_wgmma.cuh"
#include "kernels/10_tma.cuh"
#include "kernels/11_warp_specialised.cuh"
#include "kernels/12_persistent.cuh"
#include "kernels/13_async_stores.cuh"
#include "kernels/14_split.cuh"
#include "kernels/16_last_wave.cuh"
#include "kernels/20_swizzled.cuh"
#include "kernels/21_deep_pipeline.cuh"
#include "ladder.hpp"

namespace matmul {
namespace {

struct RunningCode {
    int sm;  // that it was compiled for
    bool has_hopper_instructions;
};

__global__ void describe_running_code([[maybe_unused]] RunningCode* code) {
#ifdef __CUDA_ARCH__
    *code = {__CUDA_ARCH__ / 10, hopper::in_this_code};
#endif
}

int count_clusters(unsigned blocks, int shared_bytes) {
    cudaLaunchAttribute size{};
    size.id = cudaLaunchAttributeClusterDimension;
    size.val.clusterDim = {blocks, 1, 1};
    const cudaLaunchConfig_t config = {blocks, 1, static_cast<std::size_t>(shared_bytes), nullptr, &size, 1};
    allow_shared_memory(describe_running_code, shared_bytes);
    int count = 0;
    CUDA_CHECK(cudaOccupancyMaxActiveClusters(&count, describe_running_code, &config));
    return count;
}

std::vector<Tiling> wgmma_tilings() {
    std::vector<Tiling> all;
    for (const auto& some : {large_wgmma_tilings(), medium_wgmma_tilings(), small_wgmma_tilings()})
        all.insert(all.end(), some.begin(), some.end());
    return all;
}

}  // namespace

std::vector<Rung> tensor_rungs() {
    const auto padding = padding_workspace_bytes;
    const std::vector<Split> splits = {split_k, last_wave::stream_k};
    constexpr Features sm_75 = feature::tensor_cores | feature::ldmatrix;
    constexpr Features sm_80 = sm_75 | feature::async_copy;
    constexpr Features sm_90 = feature::tensor_cores | feature::hopper;
    // clang-format off
    return {
        {{8, "tensor-cores", "bf16, fp16: 16x16 fragments through wmma (fp16 needs SM 70, bf16 SM 80)"},
         sixteen_bit, feature::tensor_cores, tensor_cores::launch, padding, {tensor_cores::tiling()}},
        {{9, "wgmma", "bf16, fp16: warpgroups multiply straight from shared memory (SM 90 only)"},
         sixteen_bit, sm_90, warpgroups::launch, padding},
        {{10, "tma", "bf16, fp16: the TMA loads the tiles (SM 90 only)"},
         sixteen_bit, sm_90, tma::launch, padding},
        {{11, "warp-specialised", "bf16, fp16: one thread loads while the others multiply (SM 90 only)"},
         sixteen_bit, sm_90, warp_specialised::launch, padding},
        {{12, "persistent", "bf16, fp16: blocks stay and work through the tiles (SM 90 only)"},
         sixteen_bit, sm_90, persistent::launch, padding},
        {{13, "async-stores", "bf16, fp16: an epilogue in which the TMA stores C in the background (SM 90 only)"},
         sixteen_bit, sm_90, async_stores::launch, padding},
        {{14, "split", "fp32: each operand cut into three bf16 pieces for the tensor cores (SM 90 only)"},
         only_fp32, sm_90, split::launch, split::workspace_bytes},
        {{19, "mma", "bf16, fp16: the instructions beneath wmma (fp16 needs SM 75, bf16 SM 80)"},
         sixteen_bit, sm_75, mma_sync::launch, padding},
        {{20, "swizzled", "bf16, fp16: swizzled rows in shared memory (fp16 needs SM 75, bf16 SM 80)"},
         sixteen_bit, sm_75, swizzled_boxes::launch, padding, {swizzled_boxes::tiling()}},
        {{21, "deep-pipeline", "bf16, fp16: multistage pipeline: copies and fragments run ahead (needs SM 80)"},
         sixteen_bit, sm_80, deep_pipeline::launch, padding},
        {{22, "mma-any-shape", "bf16, fp16: rung 21 with split-K, stream-K and thin tiles (fp16 needs SM 75, bf16 SM 80)"},
         sixteen_bit, sm_75, nullptr, nullptr, mma_tilings(), splits},
        {{23, "wgmma-any-shape", "bf16, fp16: rung 13 with split-K, stream-K, more tiles and clusters (SM 90 only)"},
         sixteen_bit, sm_90, nullptr, nullptr, wgmma_tilings(), splits},
        {{24, "swapped-operands", "bf16, fp16: rung 23 with tiles of any height, as B's transpose times A's (SM 90 only)"},
         sixteen_bit, sm_90, nullptr, nullptr, swapped_tilings()},
    };
    // clang-format on
}

void probe_gpu(Problem& problem) {
    const shakedown::DeviceBuffer<RunningCode> answer(1);
    describe_running_code<<<1, 1>>>(answer.data());
    CUDA_CHECK_LAUNCH();
    RunningCode code{};
    CUDA_CHECK(cudaMemcpy(&code, answer.data(), sizeof(code), cudaMemcpyDeviceToHost));
    problem.features = features_of(code.sm) & (code.has_hopper_instructions ? ~0U : ~feature::hopper);
    if (!code.has_hopper_instructions) return;
    for (int blocks = 2; blocks <= most_cluster_blocks; ++blocks)
        problem.clusters_that_fit[blocks] = count_clusters(blocks, problem.most_shared_bytes);
}

}  // namespace matmul
