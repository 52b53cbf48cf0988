// wgmma: four warps (a "warpgroup") multiply 64 rows of A by up to 256 columns of B, straight from shared
// memory and in the background.
#pragma once

#include "../aligned_rows.cuh"
#include "../pairs.cuh"
#include "wgmma_instruction.cuh"

namespace matmul::hopper {

constexpr int group_threads = 4 * warp_size;
constexpr int group_rows = 64;
constexpr int warp_rows = 16;
constexpr int groups = 2;  // that multiply, in each block
constexpr int tile_rows = groups * group_rows;
constexpr int wide = 256;      // the most columns of one wgmma
constexpr int box_width = 64;  // 16-bit elements in a row of 128 bytes, which is what the swizzle spans
constexpr int depth = box_width;

template <int columns>
constexpr int boxes_across = ceil_div(columns, box_width);

// One step along k. B is kept as several boxes side by side, since a row of a box is 128 bytes.
template <typename T, int columns = wide, int rows = tile_rows>
struct alignas(1024) Stage {
    T a[rows][box_width];
    T b[boxes_across<columns>][depth][box_width];
};

// Where a column lies within its row of a box. Without this shuffle of the row's eight vectors, a column
// of the box would lie in the same banks in every row. The tensor cores and the TMA both know it.
__device__ inline int swizzled(int row, int column) {
    return column ^ (row % 8 * vector_length);
}

// A thread's share of its warpgroup's 64 rows of C.
template <int columns = wide>
struct Sums {
    float value[group_rows * columns / group_threads] = {};

    // Calls visit(row, column, left, right) for each pair of neighbours that the thread holds among
    // `count` columns from `first`. Rows count from the top of the warp's 16.
    template <int count = columns, typename Visit>
    __device__ void for_each_pair(const Visit& visit, int first = 0) const {
        const int lane = threadIdx.x % warp_size;
#pragma unroll
        for (int i = 0; i < count / 2; i += 2) {
            const float* pair = &value[first / 2 + i];
            visit(lane / 4 + i % 4 * 4, first + i / 4 * 8 + lane % 4 * 2, pair[0], pair[1]);
        }
    }
};

// The row of the block's tile at which this warp's sums start.
__device__ inline int first_row_of_warp() {
    return static_cast<int>(threadIdx.x) / warp_size * warp_rows;
}

template <typename T, int columns>
__device__ void store_sums(const Sums<columns>& sums, Matrix<T> c, Position corner) {
    sums.for_each_pair([&](int down, int across, float left, float right) {
        const int row = corner.row + first_row_of_warp() + down;
        const int column = corner.column + across;
        if constexpr (std::is_same_v<T, float>) {
            if (c.holds(row, column)) c.at(row, column) = left;
            if (c.holds(row, column + 1)) c.at(row, column + 1) = right;
        } else {
            // These rows are padded, so there is room for a whole pair at an odd width too.
            if (c.holds(row, column)) store_pair(&c.at(row, column), left, right);
        }
    });
}

// Tells wgmma where an operand is. The fields count in units of 16 bytes.
__device__ inline std::uint64_t describe_operand(const void* start) {
    constexpr std::uint64_t between_boxes = depth * 128 / 16;
    constexpr std::uint64_t between_eight_rows = 8 * 128 / 16;
    constexpr std::uint64_t swizzle_128_bytes = 1;
    return (shared_address(start) / 16 & 0x3FFFU) | between_boxes << 16 | between_eight_rows << 32 |
           swizzle_128_bytes << 62;
}

struct Descriptors {
    std::uint64_t a;
    std::uint64_t b;

    [[nodiscard]] __device__ Descriptors moved_by(unsigned bytes) const {
        return {a + bytes / 16, b + bytes / 16};
    }
};

// A warpgroup takes its own rows of A and all of B, or with swapped operands its own box of B and all of A.
template <bool swapped = false, typename T, int columns, int rows>
__device__ Descriptors describe_operands(const Stage<T, columns, rows>& stage,
                                         int group = threadIdx.x / group_threads) {
    if (swapped) return {describe_operand(stage.a), describe_operand(stage.b[group])};
    return {describe_operand(stage.a[group * group_rows]), describe_operand(stage.b)};
}

// For a value that all lanes of the warp have, and all must call. The shuffle shows the compiler that they
// agree, so that what follows from it can stay in the warp's uniform registers, where wgmma and the TMA take
// their operands.
template <typename Value>
__device__ Value uniform(Value value) {
    return __shfl_sync(shakedown::all_lanes, value, 0);
}

__device__ inline int uniform_warp() {
    return uniform(static_cast<int>(threadIdx.x) / warp_size);
}

// Starts adding the stage's product to the first `width` columns of the sums. Neither may be touched until a
// wait has covered it.
template <typename T, int width = wide, bool swapped = false, int columns>
__device__ void start_product(Sums<columns>& sums, Descriptors stage) {
    static_assert(width <= columns);
    HOPPER_ASM("wgmma.fence.sync.aligned;" :: : "memory");
#pragma unroll
    for (int k = 0; k < depth; k += 16) {
        const std::uint64_t a = stage.a + k / vector_length;
        const std::uint64_t b = stage.b + k * box_width / vector_length;
        wgmma<T, width, swapped>(sums.value, swapped ? b : a, swapped ? a : b);
    }
    HOPPER_ASM("wgmma.commit_group.sync.aligned;" :: : "memory");
}

__device__ inline void wait_for_all_but_last_product() {
    HOPPER_ASM("wgmma.wait_group.sync.aligned 1;" :: : "memory");
}

template <int width = wide, int columns>
__device__ void wait_for_products(Sums<columns>& sums) {
    HOPPER_ASM("wgmma.wait_group.sync.aligned 0;" :: : "memory");
    // The compiler cannot see that the sums changed during the wait, and might read them before it.
#pragma unroll
    for (int i = 0; i < width / 2; ++i) HOPPER_ASM("" : "+f"(sums.value[i])::"memory");
}

}  // namespace matmul::hopper
