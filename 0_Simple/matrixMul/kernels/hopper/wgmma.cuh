// wgmma: four warps (a "warpgroup") multiply 64 rows of A by up to 256 columns of B, straight from shared
// memory and in the background.
#pragma once

#include "../aligned_rows.cuh"
#include "target.cuh"

namespace matmul::hopper {

constexpr int group_threads = 4 * warp_size;
constexpr int group_rows = 64;
constexpr int warp_rows = 16;
constexpr int groups = 2;  // that multiply, in each block
constexpr int tile_rows = groups * group_rows;
constexpr int wide = 256;      // the most columns of one wgmma
constexpr int box_width = 64;  // 16-bit elements in a row of 128 bytes, which is what the swizzle spans
constexpr int depth = box_width;

// One step along k. B is kept as several boxes side by side, since a row of a box is 128 bytes.
template <typename T, int columns = wide>
struct alignas(1024) Stage {
    T a[tile_rows][box_width];
    T b[columns / box_width][depth][box_width];
};

// Where a column lies within its row of a box. Without this shuffle of the row's eight vectors, a column
// of the box would lie in the same banks in every row. The tensor cores and the copy engine both know it.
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

// Two neighbours, rounded together by one instruction.
__device__ inline void store_pair(__half* target, float left, float right) {
    *reinterpret_cast<__half2*>(target) = __floats2half2_rn(left, right);
}
__device__ inline void store_pair(__nv_bfloat16* target, float left, float right) {
    *reinterpret_cast<__nv_bfloat162*>(target) = __floats2bfloat162_rn(left, right);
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

// The instruction names every register of the sums, and inline assembly has no loops.
// clang-format off
#define SUMS_4(i) "+f"(sums.value[i]), "+f"(sums.value[(i) + 1]), "+f"(sums.value[(i) + 2]), "+f"(sums.value[(i) + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4((i) + 4), SUMS_4((i) + 8), SUMS_4((i) + 12)
#define SUMS_32(i) SUMS_16(i), SUMS_16((i) + 16)
#define TEN(tens) "%" #tens "0,%" #tens "1,%" #tens "2,%" #tens "3,%" #tens "4,%" \
                  #tens "5,%" #tens "6,%" #tens "7,%" #tens "8,%" #tens "9,"
// The closing numbers say: add to the sums, negate neither A nor B, A's rows run along k, B's across it.
#define WGMMA_64(types) HOPPER_ASM( \
    "wgmma.mma_async.sync.aligned.m64n64k16.f32" types " {" TEN() TEN(1) TEN(2) "%30,%31}," \
    "%32, %33, 1, 1, 1, 0, 1;" : SUMS_32(0) : "l"(a), "l"(b))
#define WGMMA_256(types) HOPPER_ASM( \
    "wgmma.mma_async.sync.aligned.m64n256k16.f32" types " {" TEN() TEN(1) TEN(2) TEN(3) TEN(4) TEN(5) \
    TEN(6) TEN(7) TEN(8) TEN(9) TEN(10) TEN(11) "%120,%121,%122,%123,%124,%125,%126,%127}," \
    "%128, %129, 1, 1, 1, 0, 1;" : SUMS_32(0), SUMS_32(32), SUMS_32(64), SUMS_32(96) : "l"(a), "l"(b))
// clang-format on

// sums += a x b, over 16 of k.
template <typename T, int columns>
__device__ void wgmma(Sums<columns>& sums, std::uint64_t a, std::uint64_t b) {
    static_assert(columns == wide || columns == box_width);
    constexpr bool fp16 = std::is_same_v<T, __half>;
    if constexpr (columns == wide && fp16) WGMMA_256(".f16.f16");
    if constexpr (columns == wide && !fp16) WGMMA_256(".bf16.bf16");
    if constexpr (columns == box_width && fp16) WGMMA_64(".f16.f16");
    if constexpr (columns == box_width && !fp16) WGMMA_64(".bf16.bf16");
}

// Starts adding the stage's product to the sums. Neither may be touched until a wait has covered it.
template <typename T, int columns>
__device__ void start_product(Sums<columns>& sums, const Stage<T, columns>& stage) {
    const int group = threadIdx.x / group_threads;
    HOPPER_ASM("wgmma.fence.sync.aligned;" :: : "memory");
#pragma unroll
    for (int k = 0; k < depth; k += 16) {
        wgmma<T>(sums, describe_operand(&stage.a[group * group_rows][k]), describe_operand(&stage.b[0][k]));
    }
    HOPPER_ASM("wgmma.commit_group.sync.aligned;" :: : "memory");
}

__device__ inline void wait_for_all_but_last_product() {
    HOPPER_ASM("wgmma.wait_group.sync.aligned 1;" :: : "memory");
}

template <int columns>
__device__ void wait_for_products(Sums<columns>& sums) {
    HOPPER_ASM("wgmma.wait_group.sync.aligned 0;" :: : "memory");
    // The compiler cannot see that the sums changed during the wait, and might read them before it.
#pragma unroll
    for (float& value : sums.value) HOPPER_ASM("" : "+f"(value)::"memory");
}

}  // namespace matmul::hopper
