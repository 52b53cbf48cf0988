// The rungs that use the ordinary fp32 cores. They run on every GPU.
#include "kernels/01_naive.cuh"
#include "kernels/02_coalesced.cuh"
#include "kernels/03_shared_tiles.cuh"
#include "kernels/04_register_tiles.cuh"
#include "kernels/05_vector_loads.cuh"
#include "kernels/06_warp_tiles.cuh"
#include "kernels/07_pipelined.cuh"
#include "ladder.hpp"

namespace matmul {

std::vector<Rung> fp32_rungs() {
    constexpr Method method = Method::fp32_cores;
    constexpr TensorCores sm_80 = TensorCores::bf16;  // which also brought asynchronous copies
    return {
        {{1, "naive", "fp32: one thread for each element of C"}, method, naive::launch},
        {{2, "coalesced", "fp32: neighbouring threads read neighbouring floats"}, method, coalesced::launch},
        {{3, "shared-tiles", "fp32: a block shares tiles of A and B"}, method, shared_tiles::launch},
        {{4, "register-tiles", "fp32: a thread keeps 8x8 sums in registers"}, method, register_tiles::launch},
        {{5, "vector-loads", "fp32: four floats for each load"}, method, vector_loads::launch},
        {{6, "warp-tiles", "fp32: a compact tile for each warp"}, method, warp_tiles::launch},
        {{7, "pipelined", "fp32: copies run ahead of the arithmetic"},
         method,
         pipelined::launch,
         nullptr,
         sm_80},
    };
}

}  // namespace matmul
