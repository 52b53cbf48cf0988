// Rung 9: multi-warp tiles. Rung 8's tile is tied to the hardware's warp. A tile can span several warps,
// and the library then does the exchange between them. That frees an algorithm to choose its group size;
// a sum, which waits on memory, runs no faster for it.
#pragma once

#include "08_warp_tile.cuh"

namespace reduction {

constexpr unsigned tile_threads = 2 * warp_size;

template <typename T>
__global__ void sum_multi_warp_tile(const T* input, std::uint64_t count, Sum<T>* block_sums) {
    __shared__ Sum<T> tile_sums[most_threads / tile_threads];
    // The warps of a tile meet here. From compute capability 8.0 CUDA reserves the space itself.
    __shared__ cg::block_tile_memory<most_threads> meeting_place;
    const cg::thread_block block = cg::this_thread_block(meeting_place);
    const auto tile = cg::tiled_partition<tile_threads>(block);

    Sum<T> sum = cg::reduce(tile, strided_sum(input, count), cg::plus<Sum<T>>());
    if (tile.thread_rank() == 0) tile_sums[tile.meta_group_rank()] = sum;
    block.sync();

    if (tile.meta_group_rank() != 0) return;
    sum = tile.thread_rank() < tile.meta_group_size() ? tile_sums[tile.thread_rank()] : 0;
    sum = cg::reduce(tile, sum, cg::plus<Sum<T>>());
    if (tile.thread_rank() == 0) block_sums[blockIdx.x] = sum;
}

struct MultiWarpTile {
    static constexpr Shape shape = {/*fewest_threads=*/tile_threads, /*loads_per_thread=*/2, Grid::capped};

    template <typename T>
    static void launch(const Pass<T>& pass) {
        sum_multi_warp_tile<<<pass.blocks, pass.threads>>>(pass.input, pass.count, pass.block_sums);
        CUDA_CHECK_LAUNCH();
    }
};

}  // namespace reduction
