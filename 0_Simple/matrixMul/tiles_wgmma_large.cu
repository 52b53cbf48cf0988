// Rung 23's large tiles: rows, columns and stages.
#include "kernels/23_wgmma_any_shape.cuh"
#include "ladder.hpp"

namespace matmul {

std::vector<Tiling> large_wgmma_tilings() {
    using wgmma_any_shape::add_size;
    std::vector<Tiling> all;
    add_size<128, 256, 4>(all);
    add_size<128, 224, 4>(all);
    add_size<192, 128, 4>(all);
    return all;
}

}  // namespace matmul
