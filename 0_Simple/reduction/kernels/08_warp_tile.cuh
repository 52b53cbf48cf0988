// Rung 8: cooperative groups. Rung 7 works out lanes, masks and instructions by hand. Here a warp is an
// object, a tile of 32 threads, and the library picks the instructions for the GPU and the type. The
// gain is in clarity; the speed is the same.
#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "06_grid_stride.cuh"

namespace reduction {

namespace cg = cooperative_groups;

template <typename T>
__global__ void sum_warp_tile(const T* input, std::uint64_t count, Sum<T>* block_sums) {
    __shared__ Sum<T> tile_sums[most_threads / warp_size];
    const cg::thread_block block = cg::this_thread_block();
    const auto tile = cg::tiled_partition<warp_size>(block);

    // A tile's "meta group" is the tiles of its block.
    Sum<T> sum = cg::reduce(tile, strided_sum(input, count), cg::plus<Sum<T>>());
    if (tile.thread_rank() == 0) tile_sums[tile.meta_group_rank()] = sum;
    block.sync();

    if (tile.meta_group_rank() != 0) return;
    sum = tile.thread_rank() < tile.meta_group_size() ? tile_sums[tile.thread_rank()] : 0;
    sum = cg::reduce(tile, sum, cg::plus<Sum<T>>());
    if (tile.thread_rank() == 0) block_sums[blockIdx.x] = sum;
}

struct WarpTile {
    static constexpr Shape shape = {/*fewest_threads=*/warp_size, /*loads_per_thread=*/2, Grid::capped};

    template <typename T>
    static void launch(const Pass<T>& pass) {
        sum_warp_tile<<<pass.blocks, pass.threads>>>(pass.input, pass.count, pass.block_sums);
        CUDA_CHECK_LAUNCH();
    }
};

}  // namespace reduction
