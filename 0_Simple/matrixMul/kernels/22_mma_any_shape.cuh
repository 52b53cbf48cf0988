// Rung 22: mma.sync for any shape.
// Rung 21 has one size of tile, and one block for each tile. Here it gains what rungs 15 to 17 gave to fp32:
// blocks that share tiles, and tiles for thin products. Those are bound by memory, so they also read
// unaligned rows where they lie (mma/unaligned.cuh).
#pragma once

#include "21_deep_pipeline.cuh"
#include "add_parts.cuh"
#include "mma/unaligned.cuh"

namespace matmul::mma_any_shape {

template <typename L, typename T>
__global__ void __launch_bounds__(L::Sums::threads, 1)
    multiply(Matrix<const T> a, Matrix<const T> b, Matrix<T> c, Work work, float* slots) {
    Parts parts(work, blockIdx.x);
    wait_for_earlier_kernels();
    do {
        const Part part = parts.next();
        const auto sums = deep_pipeline::multiply_tile<L>(part.of_a(a), part.of_b(b), part.corner);
        if (!part.is_whole()) {
            sums.store_pairs(work.tile_in(slots, part.slot, part.corner));
        } else if (c.pitch % vector_length == 0) {
            __syncthreads();  // no warp still reads the stages, and no copy still writes them
            sums.store_vectors(work.tile_of(c, part.corner));
        } else if (c.pitch % 2 == 0) {
            sums.store_pairs(work.tile_of(c, part.corner));
        } else {
            sums.store_singly(work.tile_of(c, part.corner));
        }
        __syncthreads();  // the stages may be overwritten
    } while (parts.remain());
}

template <typename L>
void launch(const Operands& operands, const Plan& plan) {
    with_planned_rows(operands, plan, [&](auto a, auto b, auto c) {
        using T = typename decltype(c)::Element;
        launch_early(operands, {plan.work.jobs(), L::Sums::threads, plan.tiling.shared_bytes}, multiply<L, T>,
                     a, b, c, plan.work, static_cast<float*>(operands.workspace));
        add_parts<T>(operands, plan);
    });
}

template <typename L>
Tiling tiling(Reads reads, Pace pace) {
    return {{L::Sums::rows, L::Sums::columns, L::depth},
            L::Sums::threads,
            sizeof(typename L::template Stages<__half>),
            reads,
            pace,
            launch<L>};
}

// Each fits the 64 KiB of an SM 75. They wait for memory, so a step's copies all start at once.
template <typename Sums, int stages>
Tiling small_tiling(Pace pace) {
    return tiling<deep_pipeline::Layout<Sums, 64, stages, 1, mma::ShiftingBox>>(Reads::shifted_vectors, pace);
}

inline std::vector<Tiling> tilings() {
    using mma::Sums;
    return {tiling<deep_pipeline::Large>(Reads::vectors, {2, 980, 150, 7500, 1, 2}),
            tiling<deep_pipeline::Layout<Sums<128, 128, 64, 32>, 32, 4, 2, mma::PairwiseBox>>(
                Reads::pairs, {2, 1050, 100, 6000, 1, 1.3}),
            small_tiling<Sums<64, 128, 32, 64>, 2>({2, 800, 1600, 4600, 1.05, 1.7}),
            small_tiling<Sums<64, 64, 32, 32>, 3>({2, 540, 630, 2700, 1.15, 1.7}),
            small_tiling<Sums<64, 16, 16, 16>, 4>({4, 240, 470, 1900, 1.4}),
            small_tiling<Sums<16, 64, 16, 16>, 4>({2, 330, 290, 1550, 1.25}),
            small_tiling<Sums<16, 32, 16, 16>, 4>({6, 210, 330, 1050, 1.75})};
}

}  // namespace matmul::mma_any_shape
