// The rungs that use the ordinary fp32 cores. They run on every GPU.
#include "kernels/01_naive.cuh"
#include "kernels/02_coalesced.cuh"
#include "kernels/03_shared_tiles.cuh"
#include "kernels/04_register_tiles.cuh"
#include "kernels/05_vector_loads.cuh"
#include "kernels/06_warp_tiles.cuh"
#include "kernels/07_pipelined.cuh"
#include "kernels/15_split_inner.cuh"
#include "kernels/16_last_wave.cuh"
#include "ladder.hpp"

namespace matmul {

std::vector<Rung> fp32_rungs() {
    constexpr Features any_gpu = 0;
    const std::vector<Split> splits = {split_k, last_wave::stream_k};
    const Tiling medium = split_inner::medium_tiling();
    std::vector<Tiling> tilings = more_fp32_tilings();
    tilings.insert(tilings.begin(), medium);
    // clang-format off
    return {
        {{1, "naive", "fp32: one thread for each element of C"},
         only_fp32, any_gpu, naive::launch},
        {{2, "coalesced", "fp32: neighbouring threads read neighbouring floats"},
         only_fp32, any_gpu, coalesced::launch},
        {{3, "shared-tiles", "fp32: a block shares tiles of A and B"},
         only_fp32, any_gpu, shared_tiles::launch},
        {{4, "register-tiles", "fp32: a thread keeps 8x8 sums in registers"},
         only_fp32, any_gpu, register_tiles::launch},
        {{5, "vector-loads", "fp32: four floats for each load"},
         only_fp32, any_gpu, vector_loads::launch},
        {{6, "warp-tiles", "fp32: a compact tile for each warp"},
         only_fp32, any_gpu, warp_tiles::launch, nullptr, {warp_tiles::tiling()}},
        {{7, "pipelined", "fp32: multistage pipeline: copies run ahead of the arithmetic"},
         only_fp32, any_gpu, pipelined::launch, nullptr, {pipelined::large_tiling()}},
        {{15, "split-inner", "fp32: split-K: several blocks share a tile, each taking a slice of k"},
         only_fp32, any_gpu, nullptr, nullptr, {medium}, {split_k}},
        {{16, "last-wave", "fp32: stream-K: every block gets an equal share of the last wave of tiles"},
         only_fp32, any_gpu, nullptr, nullptr, {medium}, splits},
        {{17, "more-tiles", "fp32: eight sizes of tile, against tile and wave quantisation"},
         only_fp32, any_gpu, nullptr, nullptr, tilings, splits},
        {{18, "thin", "any type: GEMV: a few rows or columns, read straight into registers"},
         only_fp32 | sixteen_bit, any_gpu, nullptr, nullptr, thin_tilings(), splits},
    };
    // clang-format on
}

}  // namespace matmul
