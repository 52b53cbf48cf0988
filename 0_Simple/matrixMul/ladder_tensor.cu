// The rungs that use tensor cores.
#include "common/owners.hpp"
#include "kernels/08_tensor_cores.cuh"
#include "kernels/09_wgmma.cuh"
#include "kernels/10_tma.cuh"
#include "kernels/11_warp_specialised.cuh"
#include "kernels/12_persistent.cuh"
#include "kernels/13_async_stores.cuh"
#include "kernels/14_split.cuh"
#include "ladder.hpp"

namespace matmul {
namespace {

__global__ void report_tensor_cores(TensorCores* found) {
#if __CUDA_ARCH__ >= 800
    *found = hopper::in_this_code ? TensorCores::hopper : TensorCores::bf16;
#elif __CUDA_ARCH__ >= 700
    *found = TensorCores::fp16;
#else
    *found = TensorCores::none;
#endif
}

}  // namespace

std::vector<Rung> tensor_rungs() {
    const auto padding = padding_workspace_bytes;
    // clang-format off
    return {
        {{8, "tensor-cores", "bf16, fp16: 16x16 fragments through wmma (fp16 needs SM 70, bf16 SM 80)"},
         Method::tensor_cores, tensor_cores::launch, padding},
        {{9, "wgmma", "bf16, fp16: warpgroups multiply straight from shared memory (SM 90 only)"},
         Method::hopper, warpgroups::launch, padding},
        {{10, "tma", "bf16, fp16: the copy engine loads the tiles (SM 90 only)"},
         Method::hopper, tma::launch, padding},
        {{11, "warp-specialised", "bf16, fp16: one thread loads while the others multiply (SM 90 only)"},
         Method::hopper, warp_specialised::launch, padding},
        {{12, "persistent", "bf16, fp16: blocks stay and work through the tiles (SM 90 only)"},
         Method::hopper, persistent::launch, padding},
        {{13, "async-stores", "bf16, fp16: the copy engine stores C in the background (SM 90 only)"},
         Method::hopper, async_stores::launch, padding},
        {{14, "split", "fp32: each operand cut into three bf16 pieces for the tensor cores (SM 90 only)"},
         Method::split, split::launch, split::workspace_bytes},
    };
    // clang-format on
}

TensorCores probe_tensor_cores() {
    const shakedown::DeviceBuffer<TensorCores> answer(1);
    report_tensor_cores<<<1, 1>>>(answer.data());
    CUDA_CHECK_LAUNCH();
    TensorCores found = TensorCores::none;
    CUDA_CHECK(cudaMemcpy(&found, answer.data(), sizeof(found), cudaMemcpyDeviceToHost));
    return found;
}

}  // namespace matmul
