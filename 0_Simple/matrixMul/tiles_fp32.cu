// Rung 17's tiles. The first is that of rungs 15 and 16.
#include "kernels/17_more_tiles.cuh"
#include "ladder.hpp"

namespace matmul {

std::vector<Tiling> fp32_tilings() {
    return more_tiles::tilings();
}

}  // namespace matmul
