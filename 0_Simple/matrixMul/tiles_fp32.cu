// The tiles that rung 17 adds.
#include "kernels/17_more_tiles.cuh"
#include "ladder.hpp"

namespace matmul {

std::vector<Tiling> more_fp32_tilings() {
    return more_tiles::tilings();
}

}  // namespace matmul
