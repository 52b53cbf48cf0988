// A cluster: blocks that run at the same time on neighbouring multiprocessors and can reach each other's
// shared memory. Ours are pairs that work on two tiles, one above the other, which need the same part of B.
#pragma once

#include "ring.cuh"
#include "schedule.cuh"

namespace matmul::hopper {

constexpr int cluster_blocks = 2;

template <typename T>
using ClusterRing = Ring<T, wide, cluster_blocks>;

inline Schedule cluster_schedule(Shape shape) {
    return {shape, cluster_blocks * tile_rows, wide};
}

// Calls work(corner) for each of this block's tiles. A tile may lie wholly below C: its block still has to
// load its half of B for the other.
template <typename Work>
__device__ void for_each_cluster_tile(const Schedule& schedule, const Work& work) {
    for (unsigned tile = blockIdx.x / cluster_blocks; tile < schedule.tiles();
         tile += gridDim.x / cluster_blocks) {
        Position corner = schedule.corner(tile);
        corner.row += blockIdx.x % cluster_blocks * tile_rows;
        work(corner);
    }
}

// Like load_stage, but each block reads only its share of B's boxes, and delivers them to both.
template <typename T>
__device__ void load_cluster_stage(Stage<T>& stage, const InputMaps& maps, Position corner, int k,
                                   Barrier& landed) {
    constexpr int share = wide / box_width / cluster_blocks;
    landed.arrive_and_expect(sizeof(stage));
    load_box(stage.a, maps.a, {corner.row, k}, landed);
#pragma unroll
    for (int i = 0; i < share; ++i) {
        const int box = blockIdx.x % cluster_blocks * share + i;
        multicast_box<cluster_blocks>(stage.b[box], maps.b, {k, corner.column + box * box_width}, landed);
    }
}

// The <<<>>> syntax has no place for the size of a cluster.
template <typename... Parameters, typename... Arguments>
void launch_clusters(void (*kernel)(Parameters...), unsigned clusters, int shared_bytes,
                     const Arguments&... arguments) {
    cudaLaunchAttribute cluster_size{};
    cluster_size.id = cudaLaunchAttributeClusterDimension;
    cluster_size.val.clusterDim = {cluster_blocks, 1, 1};
    const cudaLaunchConfig_t config = {dim3(clusters * cluster_blocks),
                                       dim3(ring_threads),
                                       static_cast<std::size_t>(shared_bytes),
                                       nullptr,
                                       &cluster_size,
                                       1};
    allow_shared_memory(kernel, shared_bytes);
    CUDA_CHECK(cudaLaunchKernelEx(&config, kernel, arguments...));
}

}  // namespace matmul::hopper
