// Rung 18: thin products, such as a matrix by a vector (GEMV).
// With a few rows in A, each element of B is used only a few times, so memory is the limit and shared tiles
// have nothing to save. The same goes for A when B has a few columns. Here a thread reads its factors
// straight into registers, many at once, because memory is only busy while many reads are in flight.
#pragma once

#include "../element_types.hpp"
#include "add_parts.cuh"

namespace matmul::thin {

constexpr int threads = 256;

// A thread keeps `rows_of_thread` by `columns_of_thread` sums. `lanes_side_by_side` lanes of a warp lie along
// a row of B and the others along k, so that they read neighbours in whichever matrix is the large one. The
// warps form `bands` with rows of their own, and those of one band lie along k.
template <int rows_of_thread, int columns_of_thread, int lanes_side_by_side, int bands, int reads_along_k>
struct Layout {
    static constexpr int thread_rows = rows_of_thread;
    static constexpr int thread_columns = columns_of_thread;
    static constexpr int lanes_across = lanes_side_by_side;
    static constexpr int band_threads = threads / bands;
    static constexpr int threads_along = band_threads / lanes_across;
    static constexpr int reads = reads_along_k;
    static constexpr int rows = thread_rows * bands;
    static constexpr int columns = thread_columns * lanes_across;
    static constexpr int depth = reads * threads_along;

    using Sums = float[thread_rows][thread_columns];
};

// Adds this thread's terms. `a` and `b` are the tile's rows and columns.
template <typename L, typename T>
__device__ void add_products(typename L::Sums& sums, Matrix<const T> a, Matrix<const T> b) {
    const int row = threadIdx.x / L::band_threads * L::thread_rows;
    const int column = threadIdx.x % L::lanes_across;
#pragma unroll 1
    for (int start = threadIdx.x % L::band_threads / L::lanes_across; start < a.columns; start += L::depth) {
        T from_a[L::reads][L::thread_rows];
        T from_b[L::reads][L::thread_columns];
#pragma unroll
        for (int read = 0; read < L::reads; ++read) {
            const int along = read * L::threads_along;
            const T* b_row = &b.at(start + along, column);
#pragma unroll
            for (int i = 0; i < L::thread_rows; ++i) {
                const T* a_row = &a.at(row + i, start);
                from_a[read][i] = a.holds(row + i, start + along) ? a_row[along] : T{};
            }
#pragma unroll
            for (int j = 0; j < L::thread_columns; ++j) {
                const int across = j * L::lanes_across;
                from_b[read][j] = b.holds(start + along, column + across) ? b_row[across] : T{};
            }
        }
#pragma unroll
        for (int read = 0; read < L::reads; ++read) {
#pragma unroll
            for (int i = 0; i < L::thread_rows; ++i) {
#pragma unroll
                for (int j = 0; j < L::thread_columns; ++j)
                    sums[i][j] += static_cast<float>(from_a[read][i]) * static_cast<float>(from_b[read][j]);
            }
        }
    }
}

// Adds up the sums of all threads along k: first within each warp, then across the warps of a band.
template <typename L, typename T>
__device__ void store_totals(typename L::Sums& sums, Matrix<T> tile) {
    constexpr int band_warps = L::band_threads / warp_size;
    __shared__ float of_warp[band_warps][L::rows][L::columns];
    const int lane = threadIdx.x % warp_size;
    const int top = threadIdx.x / L::band_threads * L::thread_rows;
#pragma unroll
    for (int i = 0; i < L::thread_rows; ++i) {
#pragma unroll
        for (int j = 0; j < L::thread_columns; ++j) {
#pragma unroll
            for (int distance = warp_size / 2; distance >= L::lanes_across; distance /= 2)
                sums[i][j] += __shfl_down_sync(shakedown::all_lanes, sums[i][j], distance);
            if (lane < L::lanes_across)
                of_warp[threadIdx.x / warp_size % band_warps][top + i][lane + j * L::lanes_across] =
                    sums[i][j];
        }
    }
    __syncthreads();  // every warp's sums are there
    for (int element = threadIdx.x; element < L::rows * L::columns; element += threads) {
        const int row = element / L::columns;
        const int column = element % L::columns;
        float total = 0;
        for (const auto& sums_of_warp : of_warp) total += sums_of_warp[row][column];
        if (tile.holds(row, column)) tile.at(row, column) = T(total);
    }
    __syncthreads();  // they may be overwritten
}

template <typename L, typename T>
__global__ void __launch_bounds__(threads)
    multiply(Matrix<const T> a, Matrix<const T> b, Matrix<T> c, Work work, float* slots) {
    Parts parts(work, blockIdx.x);
    wait_for_earlier_kernels();
    if (work.is_short()) let_next_kernel_start();
    do {
        const Part part = parts.next();
        typename L::Sums sums = {};
        add_products<L>(sums, window(a, {part.corner.row, part.first_k}, L::rows, part.length),
                        window(b, {part.first_k, part.corner.column}, part.length, L::columns));
        if (part.is_whole()) {
            store_totals<L>(sums, work.tile_of(c, part.corner));
        } else {
            store_totals<L>(sums, work.tile_in(slots, part.slot, part.corner));
        }
    } while (parts.remain());
}

template <typename L, typename T>
void launch(const Operands& operands, const Plan& plan) {
    launch_early(operands, {plan.work.jobs(), threads, 0}, multiply<L, T>, operands.a<T>(), operands.b<T>(),
                 operands.c<T>(), plan.work, static_cast<float*>(operands.workspace));
    add_parts<T>(operands, plan);
}

// Split-K with no second kernel, which would be a quarter of a short product. From SM 90 the blocks of a
// cluster reach each other's shared memory. Each takes a slice of k, and leaves its sums with the first.
template <typename L>
__global__ void __launch_bounds__(threads)
    multiply_in_clusters([[maybe_unused]] Matrix<const float> a, [[maybe_unused]] Matrix<const float> b,
                         [[maybe_unused]] Matrix<float> c, [[maybe_unused]] Work work) {
#if __CUDA_ARCH__ >= 900
    __shared__ float slices[most_cluster_blocks][L::rows * L::columns];
    const Part part = work.slice_of(Parts(work, blockIdx.x).next(), blockIdx.z, gridDim.z);
    __cluster_barrier_arrive();
    wait_for_earlier_kernels();
    if (work.is_short(gridDim.z)) let_next_kernel_start();
    typename L::Sums sums = {};
    add_products<L>(sums, window(a, {part.corner.row, part.first_k}, L::rows, part.length),
                    window(b, {part.first_k, part.corner.column}, part.length, L::columns));
    __cluster_barrier_wait();  // the first block has started, and so has its shared memory
    auto* const slice = static_cast<float*>(__cluster_map_shared_rank(slices[blockIdx.z], 0));
    store_totals<L>(sums, Matrix<float>{slice, L::rows, L::columns});
    __cluster_barrier_arrive();
    __cluster_barrier_wait();  // all slices are there

    const Matrix<float> tile = work.tile_of(c, part.corner);
    const int row = threadIdx.x / L::columns;
    const int column = threadIdx.x % L::columns;
    if (blockIdx.z > 0 || !tile.holds(row, column)) return;
    float total = 0;
    for (unsigned z = 0; z < gridDim.z; ++z) total += slices[z][threadIdx.x];
    tile.at(row, column) = total;
#endif
}

template <typename L>
void launch_in_clusters(const Operands& operands, const Plan& plan) {
    static_assert(L::rows * L::columns <= threads);
    const Cluster cluster = plan.tiling.cluster;
    launch_early(operands, {dim3(plan.work.jobs(), 1, cluster.deep), threads, 0, cluster},
                 multiply_in_clusters<L>, operands.a(), operands.b(), operands.c(), plan.work);
}

template <typename L>
Tiling fp32_tiling(int resident) {
    return {Cores::fp32,      {L::rows, L::columns, L::depth},
            /*warp_tile=*/{}, threads,
            /*stages=*/1,     /*shared_bytes=*/0,
            resident,         Reads::elements,
            launch<L, float>, only_fp32};
}

template <typename L>
Tiling cluster_tiling(int resident, int slices) {
    Tiling tiling = fp32_tiling<L>(resident);
    tiling.launch = launch_in_clusters<L>;
    tiling.cluster.deep = slices;
    return tiling;
}

template <typename L>
Tiling sixteen_bit_tiling(int resident) {
    const auto launch_for_type = [](const Operands& operands, const Plan& plan) {
        with_16_bit_type(operands.type, [&](auto zero) { launch<L, decltype(zero)>(operands, plan); });
    };
    return {Cores::fp32,      {L::rows, L::columns, L::depth},
            /*warp_tile=*/{}, threads,
            /*stages=*/1,     /*shared_bytes=*/0,
            resident,         Reads::elements,
            launch_for_type,  sixteen_bit};
}

}  // namespace matmul::thin
