// Rung 9: multi-warp tiles. Rung 8's tile is tied to the hardware's warp. A tile can span several warps and
// be split again, so an algorithm can choose its own hierarchy: here block, tile, warp. A sum, which waits
// on memory, runs no faster for it.
#pragma once

#include "08_warp_tile.cuh"

namespace reduction {

constexpr unsigned tile_threads = 2 * warp_size;

template <typename T>
__global__ void sum_multi_warp_tile(const T* input, std::uint64_t count, Sum<T>* block_sums) {
    __shared__ Sum<T> warp_sums[most_threads / tile_threads][tile_threads / warp_size];
    // Before compute capability 8.0, tiles of several warps need space of their own.
    __shared__ cg::block_tile_memory<most_threads> tile_memory;
    const cg::thread_block block = cg::this_thread_block(tile_memory);
    const auto tile = cg::tiled_partition<tile_threads>(block);
    const auto warp = cg::tiled_partition<warp_size>(tile);

    // cg::reduce also takes the whole tile. Its warps then wait for each other by polling shared memory,
    // which is slower than the block's barrier, and which compute-sanitizer reports as a race.
    Sum<T> sum = cg::reduce(warp, strided_sum(input, count), cg::plus<Sum<T>>());
    if (warp.thread_rank() == 0) warp_sums[tile.meta_group_rank()][warp.meta_group_rank()] = sum;
    block.sync();

    // Each lane of the first warp takes one tile.
    if (block.thread_rank() >= warp_size) return;
    sum = 0;
    if (warp.thread_rank() < tile.meta_group_size()) {
        for (const Sum<T> of_warp : warp_sums[warp.thread_rank()]) sum += of_warp;
    }
    sum = cg::reduce(warp, sum, cg::plus<Sum<T>>());
    if (warp.thread_rank() == 0) block_sums[blockIdx.x] = sum;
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
