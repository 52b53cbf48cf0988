// Rung 24's tiles: the least rows and the most, columns, stages, and slots of the epilogue.
#include "kernels/24_swapped_operands.cuh"
#include "ladder.hpp"

namespace matmul {

std::vector<Tiling> swapped_tilings() {
    using namespace swapped_operands;
    std::vector<Tiling> all;
    add_sizes<Layout<128, 200, 192, 4, 2>>(all);
    add_sizes<Layout<136, 160, 128, 5, 4>>(all);
    add_sizes<Layout<72, 128, 128, 6, 4>>(all);
    add_sizes<Layout<72, 104, 64, 8, 4>>(all);
    return all;
}

}  // namespace matmul
