// Rung 18's tiles. With more than one row or column, 16-bit products are faster on the tensor cores.
#include "kernels/18_thin.cuh"
#include "ladder.hpp"

namespace matmul {

std::vector<Tiling> thin_tilings() {
    using namespace thin;
    using OneRow = Layout<1, 4, warp_size, 1, 8>;
    using NarrowRow = Layout<1, 2, warp_size, 1, 16>;
    using OneColumn = Layout<4, 1, 1, 1, 8>;
    return {fp32_tiling<OneRow>(/*resident=*/3),
            cluster_tiling<OneRow>(/*resident=*/3, /*slices=*/2),
            cluster_tiling<OneRow>(/*resident=*/3, /*slices=*/4),
            cluster_tiling<OneRow>(/*resident=*/3, /*slices=*/8),
            cluster_tiling<NarrowRow>(/*resident=*/3, /*slices=*/4),
            cluster_tiling<NarrowRow>(/*resident=*/3, /*slices=*/8),
            fp32_tiling<OneColumn>(/*resident=*/3),
            fp32_tiling<Layout<8, 4, 1, 1, 4>>(/*resident=*/1),
            fp32_tiling<Layout<8, 4, 1, 8, 4>>(/*resident=*/2),
            sixteen_bit_tiling<OneRow>(/*resident=*/3),
            sixteen_bit_tiling<OneColumn>(/*resident=*/3),
            sixteen_bit_tiling<Layout<4, 1, 1, 8, 8>>(/*resident=*/3)};
}

}  // namespace matmul
