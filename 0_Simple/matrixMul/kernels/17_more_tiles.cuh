// Rung 17: more sizes of tile.
// A product with 16 rows fills a quarter of rung 16's tile, and the rest of the arithmetic is wasted. With an
// inner side of 5, so is most of its only step. Here the same kernel comes in other sizes. A smaller tile
// reuses less of what it loads, and the cost model weighs that against the waste.
#pragma once

#include "15_split_inner.cuh"

namespace matmul::more_tiles {

inline std::vector<Tiling> tilings() {
    using split_inner::tiling;
    return {tiling<WarpLayout<64, 128, 8, 8>, 8>(/*resident=*/3),
            tiling<WarpLayout<64, 64, 8, 8>, 8>(/*resident=*/6),
            tiling<WarpLayout<32, 128, 8, 8>, 16>(/*resident=*/6),
            tiling<WarpLayout<64, 32, 4, 4>, 32>(/*resident=*/4),
            tiling<WarpLayout<16, 128, 4, 4>, 16>(/*resident=*/5),
            tiling<WarpLayout<16, 32, 4, 4>, 32>(/*resident=*/8),
            tiling<WarpLayout<32, 16, 4, 4, 8>, 32>(/*resident=*/8)};
}

}  // namespace matmul::more_tiles
