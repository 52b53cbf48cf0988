// Rung 24: swapped operands, for tiles of any height (Hopper).
// A wgmma has 64 rows, but any multiple of 8 columns. That is the wrong way round for a model, whose columns
// are multiples of 64 while its rows, the tokens or pixels, are any number. So rung 23's tiles rarely divide
// evenly among the multiprocessors: 3136 x 512 makes 100 tiles of 128 x 128 for 132 of them.
// Here wgmma computes the transpose of C, which is B's transpose times A's. Tiles of 96 x 128 are then
// possible, and there are exactly 132. The loads are rung 23's, since wgmma reads either factor either way.
#pragma once

#include "23_wgmma_any_shape.cuh"

namespace matmul::swapped_operands {

using namespace hopper;
using wgmma_any_shape::for_each_part;
using wgmma_any_shape::load_parts;
using wgmma_any_shape::overlaps;

constexpr int row_step = 8;

// The epilogue. A warp's sums are 16 columns of C, which is too narrow to store. So a warpgroup fills four
// boxes of 64 columns together, and each warp then sends one.
template <typename T, int slots>
struct alignas(1024) GroupOutbox {
    static constexpr int warps = group_threads / warp_size;
    static constexpr int slot_rows = warps * row_step;

    T boxes[slots][slot_rows][box_width];

    // `tile` is the warpgroup's part of C, which starts at `corner`. `sent` counts the slots filled so far.
    template <int most_rows>
    __device__ void send(const Sums<most_rows>& sums, Matrix<T> tile, const CUtensorMap& c, Position corner,
                         unsigned& sent) {
        const bool first_lane = threadIdx.x % warp_size == 0;
        const int own_rows = uniform_warp() % warps * row_step;
#pragma unroll
        for (int first = 0; first < most_rows; first += slot_rows) {
            if (first >= tile.rows) break;
            auto& slot = boxes[sent++ % slots];
            if (first_lane) wait_for_stores<slots - 1>();
            sync_group();  // the slot's last content has left
            fill(slot, sums, first);
            publish_shared_writes();
            sync_group();  // the boxes are complete
            const int row = first + own_rows;
            if (tile.pitch % vector_length != 0) {
                write_by_hand(slot[own_rows], window(tile, {row, 0}, row_step, box_width));
            } else if (first_lane) {
                // A box below the tile goes far below C, where the TMA drops it. It still counts for the
                // wait.
                store_box(c, {row < tile.rows ? corner.row + row : INT_MAX - row_step, corner.column},
                          slot[own_rows]);
            }
        }
    }

private:
    // Like __syncthreads(), which is barrier 0, for one warpgroup.
    __device__ static void sync_group() {
        HOPPER_ASM("bar.sync %0, %1;" ::"r"(1 + threadIdx.x / group_threads), "n"(group_threads) : "memory");
    }

    // As in Outbox, but stmatrix transposes each 8 x 8 on the way.
    template <int most_rows>
    __device__ static void fill(T (&slot)[slot_rows][box_width], const Sums<most_rows>& sums, int first) {
        const int lane = threadIdx.x % warp_size;
        [[maybe_unused]] const int column = first_row_of_warp() % box_width + lane / 8 % 2 * vector_length;
#pragma unroll
        for (int top = 0; top < slot_rows && first + top < most_rows; top += 16) {
            [[maybe_unused]] const int row = top + lane / 16 * 8 + lane % 8;
            const float* eight = &sums.value[(first + top) / 2];
            unsigned pairs[4];
#pragma unroll
            for (int i = 0; i < 4; ++i) pairs[i] = round_pair<T>(eight[2 * i], eight[2 * i + 1]);
            HOPPER_ASM("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                           shared_address(&slot[row][swizzled(row, column)])),
                       "r"(pairs[0]), "r"(pairs[1]), "r"(pairs[2]), "r"(pairs[3]) : "memory");
        }
    }

    // For rows that the TMA cannot store, as they are not aligned.
    __device__ static void write_by_hand(const T* box, Matrix<T> target) {
#pragma unroll 1
        for (int i = threadIdx.x % warp_size; i < target.rows * box_width; i += warp_size) {
            const int row = i / box_width;
            const int column = i % box_width;
            if (column < target.columns)
                target.at(row, column) = box[row * box_width + swizzled(row, column)];
        }
    }
};

// One kernel serves all heights from `lowest` to `highest`.
template <int lowest, int highest, int tile_columns, int stage_count, int slots>
struct Layout {
    static constexpr int least_rows = lowest;
    static constexpr int most_rows = highest;
    static constexpr int room = shakedown::round_up(highest, 2 * row_step);  // two blocks may each load half
    static constexpr int columns = tile_columns;
    static constexpr int stages = stage_count;

    // A consumer warp multiplies each 16 columns, and two more warps are the producers.
    static constexpr int consumers = columns / warp_rows;
    static constexpr int threads = (consumers + 2) * warp_size;

    template <typename T>
    struct Shared {
        Ring<T, columns, room, stages, /*swapped=*/true> ring;
        GroupOutbox<T, slots> outboxes[columns / box_width];
    };
    static constexpr int shared_bytes = sizeof(Shared<__half>);
};

// The tile's rows are wgmma's columns. Their number is part of the instruction, so each height has a mainloop
// of its own, and this picks it.
template <typename L, int rows = L::most_rows, typename Ring>
__device__ void consume(Ring& ring, int tile_rows, Step& step, int count, Sums<L::room>& sums,
                        Sharers sharers) {
    if constexpr (rows > L::least_rows) {
        if (tile_rows < rows) return consume<L, rows - row_step>(ring, tile_rows, step, count, sums, sharers);
    }
    ring.template consume<rows>(step, count, sums, sharers);
}

template <typename L, typename T>
__global__ void __launch_bounds__(L::threads, 1)
    multiply(const GRID_CONSTANT ClusterMaps inputs, const GRID_CONSTANT CUtensorMap c_map, Matrix<T> c,
             Work work, int tile_rows) {
    if (!in_this_code) return;
    auto& shared = shared_memory<typename L::template Shared<T>>();
    const Sharers sharers = {static_cast<unsigned>(inputs.cluster.sharers()), 0};
    const int warp = uniform_warp();
    if (warp == L::consumers && is_elected()) {
        prefetch(inputs.maps.a);
        prefetch(inputs.maps.b);
        if (c.pitch % vector_length == 0) prefetch(c_map);
    }
    shared.ring.initialise(/*producers=*/2, sharers);
    if (sharers.count > 1) publish_barriers();

    if (warp == L::consumers) load_parts<L, Side::a>(shared.ring, inputs, work);
    if (warp == L::consumers + 1) load_parts<L, Side::b>(shared.ring, inputs, work);
    if (warp >= L::consumers) return;

    wait_for_earlier_kernels();
    if (overlaps(work)) let_next_kernel_start();
    const int group = warp * warp_size / group_threads;
    Step step;
    unsigned sent = 0;
    for_each_part<L>(work, inputs.cluster, [&](const Part& part, Position corner) {
        Sums<L::room> sums;
        consume<L>(shared.ring, tile_rows, step, steps_along(part.length), sums, sharers);
        corner.column += group * box_width;
        shared.outboxes[group].send(sums, window(c, corner, tile_rows, box_width), c_map, corner, sent);
    });
    wait_for_stores<0>();  // shared memory goes when its block ends
}

template <typename L>
void launch(const Operands& operands, const Plan& plan) {
    const Cluster cluster = plan.tiling.cluster;
    const int rows = plan.tiling.tile.rows;
    const unsigned clusters = plan.work.schedule.workers(workers_for(plan.tiling, operands));
    const Launch grid = {dim3(clusters * cluster.down, cluster.across), L::threads, L::shared_bytes, cluster};
    with_planned_rows(operands, plan, [&](auto a, auto b, auto c) {
        using T = typename decltype(c)::Element;
        const CUtensorMap c_map = c.pitch % vector_length == 0 ? tensor_map(c, row_step) : CUtensorMap{};
        launch_early(operands, grid, multiply<L, T>, cluster_maps(a, b, rows, cluster), c_map, c, plan.work,
                     rows);
    });
}

// Adds a range of heights, in each shape of cluster. The plan picks the height.
template <typename L>
void add_sizes(std::vector<Tiling>& tilings) {
    constexpr Cluster clusters[] = {{1, 1}, {2, 1}, {1, 2}, {2, 2}};
    for (const Cluster cluster : clusters) {
        tilings.push_back({Cores::wgmma,
                           {L::most_rows, L::columns, depth},
                           {L::most_rows, warp_rows},
                           L::threads,
                           L::stages,
                           L::shared_bytes,
                           /*resident=*/1,
                           Reads::vectors,
                           launch<L>,
                           sixteen_bit,
                           cluster,
                           L::least_rows});
    }
}

}  // namespace matmul::swapped_operands
