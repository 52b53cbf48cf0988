// Sending sums to C through shared memory, so that the copy engine stores them while the warp moves on.
#pragma once

#include "tma.cuh"

namespace matmul::hopper {

// Each warp has slots of its own, so it never waits for another.
template <typename T>
struct alignas(1024) Outbox {
    static constexpr int slots = 2;  // all that fits beside the ring

    T boxes[tile_rows / warp_rows][slots][warp_rows][box_width];

    // `c` is a map with boxes of warp_rows rows. `sent` counts the warp's boxes since the kernel began.
    template <int columns>
    __device__ void send(const Sums<columns>& sums, const CUtensorMap& c, Position corner, unsigned& sent) {
        const bool first_lane = threadIdx.x % warp_size == 0;
#pragma unroll
        for (int first = 0; first < columns; first += box_width) {
            auto& box = boxes[threadIdx.x / warp_size][sent++ % slots];
            if (first_lane) wait_for_stores<slots - 1>();
            __syncwarp();  // the slot's last content has left
            sums.template for_each_pair<box_width>(
                [&](int row, int column, float left, float right) {
                    store_pair(&box[row][swizzled(row, column - first)], left, right);
                },
                first);
            publish_shared_writes();
            __syncwarp();  // the box is complete
            if (first_lane) store_box(c, {corner.row + first_row_of_warp(), corner.column + first}, box);
        }
    }

    // Shared memory goes when its block ends, so the engine must have read it by then.
    __device__ void wait_until_empty() { wait_for_stores<0>(); }
};

}  // namespace matmul::hopper
