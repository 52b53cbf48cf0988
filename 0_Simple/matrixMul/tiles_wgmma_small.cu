// Rung 23's small tiles: rows, columns and stages. With few stages, two blocks fit a multiprocessor.
#include "kernels/23_wgmma_any_shape.cuh"
#include "ladder.hpp"

namespace matmul {

std::vector<Tiling> small_wgmma_tilings() {
    using wgmma_any_shape::add_size;
    std::vector<Tiling> all;
    add_size<64, 128, 8>(all);
    add_size<64, 64, 12>(all);
    add_size<64, 128, 4>(all);
    add_size<64, 64, 6>(all);
    return all;
}

}  // namespace matmul
