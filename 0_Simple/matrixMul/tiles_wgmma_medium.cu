// Rung 23's medium tiles: rows, columns and stages.
#include "kernels/23_wgmma_any_shape.cuh"
#include "ladder.hpp"

namespace matmul {

std::vector<Tiling> medium_wgmma_tilings() {
    using wgmma_any_shape::add_size;
    std::vector<Tiling> all;
    add_size<128, 160, 4>(all);
    add_size<128, 128, 6>(all);
    add_size<128, 64, 8>(all);
    add_size<64, 192, 6>(all);
    return all;
}

}  // namespace matmul
