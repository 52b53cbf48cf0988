// Rung 23: wgmma for any shape (Hopper).
// Rung 13 has two sizes of tile and gives each tile to one block. Here there are many, with split-K and
// stream-K as in rungs 15 and 16. Blocks may form clusters, which share their loads and add up a split-K
// among themselves (hopper/cluster.cuh). And the prologue, which is much of a short product, runs while the
// kernel before is still ending.
#pragma once

#include "add_parts.cuh"
#include "hopper/cluster.cuh"
#include "hopper/outbox.cuh"
#include "hopper/ring.cuh"

namespace matmul::wgmma_any_shape {

using namespace hopper;

template <int tile_rows, int tile_columns, int stage_count>
struct Layout {
    static constexpr int rows = tile_rows;
    static constexpr int columns = tile_columns;
    static constexpr int stages = stage_count;

    // A consumer warp multiplies each 16 rows, and two more warps are the producers.
    static constexpr int consumers = rows / warp_rows;
    static constexpr int threads = (consumers + 2) * warp_size;

    template <typename T>
    struct Shared {
        Ring<T, columns, rows, stages> ring;
        Outbox<T, rows> outbox;
    };
    static constexpr int shared_bytes = sizeof(Shared<__half>);
    // A multiprocessor has 228 KiB, and keeps 1 KiB of that for each block.
    static constexpr int resident = shared_bytes <= 113 << 10 ? 2 : 1;
};

// Calls visit(part, corner) for each part that falls to this block, with the corner of the block's own tile.
template <typename L, typename Visit>
__device__ void for_each_part(const Work& work, Cluster cluster, const Visit& visit) {
    const Position place = place_in(cluster);
    const int shift = cluster.down / 2;  // divides by 1, 2 or 4
    for (unsigned job = blockIdx.x >> shift; job < work.jobs(); job += gridDim.x >> shift) {
        for (Parts parts(work, job); parts.remain();) {
            Part part = parts.next();
            if (cluster.deep > 1) part = work.slice_of(part, blockIdx.z, cluster.deep);
            visit(part, Position{part.corner.row + place.row * (work.tile.rows >> shift),
                                 part.corner.column + place.column * L::columns});
        }
    }
}

template <int columns>
__device__ void store_in_slot(const Sums<columns>& sums, Matrix<float> slot) {
    sums.for_each_pair([&](int down, int column, float left, float right) {
        const int row = first_row_of_warp() + down;
        if (slot.holds(row, column)) store_pair(&slot.at(row, column), left, right);
    });
}

// Whether to overlap with the kernels before and after. A product of less than one step is all stores, and
// is only slowed by that.
__device__ inline bool overlaps(const Work& work) {
    return work.shape.k >= depth;
}

// The work of a producer warp.
template <typename L, Side side, typename Ring>
__device__ void load_parts(Ring& ring, const ClusterMaps& inputs, const Work& work) {
    const Share<side> share = share_of<side, L::columns>(inputs);
    if (!is_elected()) return;
    Step step;
    bool first = true;
    for_each_part<L>(work, inputs.cluster, [&](const Part& part, Position corner) {
        if (first) {
            // The L2 cache sees every write, so it may be asked for what an earlier kernel still changes.
            if (overlaps(work)) prefetch_stage<L::columns>(share, corner, part.first_k);
            wait_for_earlier_kernels();
            if (overlaps(work)) let_next_kernel_start();
            first = false;
        }
        ring.produce(step, share, corner, part.first_k, part.first_k + part.length);
    });
    ring.wait_until_released(step);
}

// `c_map` is used only if the rows of C are aligned.
template <typename L, typename T>
__global__ void __launch_bounds__(L::threads, L::resident)
    multiply(const GRID_CONSTANT ClusterMaps inputs, const GRID_CONSTANT CUtensorMap c_map, Matrix<T> c,
             Work work, float* slots) {
    if (!in_this_code) return;  // which spares the compiler much time on the other targets
    auto& shared = shared_memory<typename L::template Shared<T>>();
    const Cluster cluster = inputs.cluster;
    const Sharers sharers = {static_cast<unsigned>(cluster.sharers()), rank_of(cluster, {0, 0})};
    const int warp = uniform_warp();
    if (warp == L::consumers && is_elected()) {
        prefetch(inputs.maps.a);
        prefetch(inputs.maps.b);
        if (c.pitch % vector_length == 0) prefetch(c_map);
    }
    shared.ring.initialise(/*producers=*/2, sharers);
    if (sharers.count > 1) publish_barriers();

    if (warp < L::consumers) {
        wait_for_earlier_kernels();
        if (overlaps(work)) let_next_kernel_start();
        Step step;
        unsigned sent = 0;
        for_each_part<L>(work, cluster, [&](const Part& part, Position corner) {
            Sums<L::columns> sums;
            shared.ring.consume(step, steps_along(part.length), sums, sharers);
            if (cluster.deep > 1 && !add_slices(sums, cluster, shared.ring.stages, c.rows - corner.row))
                return;
            if (corner.row + first_row_of_warp() >= c.rows) return;
            if (!part.is_whole()) {
                const Position within = {corner.row - part.corner.row, corner.column - part.corner.column};
                store_in_slot(sums, from(work.tile_in(slots, part.slot, part.corner), within));
            } else if (c.pitch % vector_length == 0) {
                shared.outbox.send(sums, c_map, corner, sent);
            } else {
                shared.outbox.send_by_hand(sums, from(c, corner));
            }
        });
        shared.outbox.wait_until_empty();
    } else {
        if (warp == L::consumers) load_parts<L, Side::a>(shared.ring, inputs, work);
        if (warp == L::consumers + 1) load_parts<L, Side::b>(shared.ring, inputs, work);
        __syncwarp();
        if (cluster.deep > 1) stand_by_for_slices();
    }
}

template <typename L>
void launch(const Operands& operands, const Plan& plan) {
    // A cluster that splits K gives up its stages for that, so it takes only one tile.
    const auto [down, across, deep] = plan.tiling.cluster;
    const unsigned room = workers_for(plan.tiling, operands) * plan.tiling.resident;
    const unsigned clusters = deep > 1 ? plan.work.jobs() : std::min(plan.work.jobs(), room);
    const Launch grid = {dim3(clusters * down, across, deep), L::threads, L::shared_bytes,
                         plan.tiling.cluster};
    with_planned_rows(operands, plan, [&](auto a, auto b, auto c) {
        using T = typename decltype(c)::Element;
        const CUtensorMap c_map = c.pitch % vector_length == 0 ? tensor_map(c, warp_rows) : CUtensorMap{};
        launch_early(operands, grid, multiply<L, T>, cluster_maps(a, b, L::rows, plan.tiling.cluster), c_map,
                     c, plan.work, static_cast<float*>(operands.workspace));
        add_parts<T>(operands, plan);
    });
}

// Adds a size of tile, in each shape of cluster.
template <int rows, int columns, int stages>
void add_size(std::vector<Tiling>& tilings) {
    using L = Layout<rows, columns, stages>;
    constexpr Cluster clusters[] = {{1, 1, 1}, {2, 1, 1}, {1, 2, 1}, {2, 2, 1}, {4, 1, 1}, {1, 1, 2},
                                    {2, 1, 2}, {1, 2, 2}, {1, 1, 3}, {1, 1, 4}, {1, 1, 8}};
    for (const Cluster cluster : clusters) {
        if (inbox_bytes<columns>(L::consumers, cluster.deep) > stages * sizeof(Stage<__half, columns, rows>))
            continue;
        tilings.push_back({Cores::wgmma,
                           {rows, columns, depth},
                           {warp_rows, columns},
                           L::threads,
                           stages,
                           L::shared_bytes,
                           L::resident,
                           Reads::vectors,
                           launch<L>,
                           sixteen_bit,
                           cluster});
    }
}

}  // namespace matmul::wgmma_any_shape
