// Rung 8: tensor cores.
// The fp32 rungs end at one multiply-add per core and cycle. A tensor core multiplies whole small matrices
// of 16-bit numbers, many times faster, and adds the products up in fp32. Through the portable wmma
// interface a warp holds 16x16 "fragments" in its registers, so rung 7's sums become fragments.
#pragma once

#include <mma.h>

#include "aligned_rows.cuh"
#include "async_copy.cuh"

namespace matmul::tensor_cores {

constexpr int tile = 128;
constexpr int depth = 32;
constexpr int warp_tile = 64;
constexpr int fragment = 16;
constexpr int fragments = warp_tile / fragment;  // along each side of a warp's tile
constexpr int warps = 4;
constexpr int threads = warps * warp_size;

// The extra vector in each row moves the next row to other banks.
template <typename T>
struct alignas(32) Stage {
    T a[tile][depth + vector_length];
    T b[depth][tile + vector_length];
};

template <typename T, int rows, int pitch>
__device__ void start_copy(T (&target)[rows][pitch], Matrix<const T> source, Position corner) {
    constexpr int vectors_across = pitch / vector_length - 1;
#pragma unroll
    for (int first = 0; first < rows * vectors_across; first += threads) {
        const int row = (first + threadIdx.x) / vectors_across;
        const int column = (first + threadIdx.x) % vectors_across * vector_length;
        copy_async_or_zero<16>(&target[row][column], &source.at(corner.row + row, corner.column + column),
                               source.holds(corner.row + row, corner.column + column));
    }
}

template <typename T>
__global__ void __launch_bounds__(threads) multiply(Matrix<const T> a, Matrix<const T> b, Matrix<T> c) {
// Tensor cores came with SM 70, and learnt bf16 with SM 80. The ladder never launches an empty version.
#if __CUDA_ARCH__ >= 700
    if constexpr (__CUDA_ARCH__ >= 800 || std::is_same_v<T, __half>) {
        namespace wmma = nvcuda::wmma;
        __shared__ Stage<T> stages[2];
        __shared__ __align__(32) float staging[warps][fragment][fragment];

        const Position corner = tile_corner(c, tile, tile);
        const int warp = threadIdx.x / warp_size;
        const Position mine = {warp / 2 * warp_tile, warp % 2 * warp_tile};
        const auto start_copies = [&](Stage<T>& stage, int k) {
            start_copy(stage.a, a, {corner.row, k});
            start_copy(stage.b, b, {k, corner.column});
            __pipeline_commit();
        };

        wmma::fragment<wmma::accumulator, fragment, fragment, fragment, float> sums[fragments][fragments];
#pragma unroll
        for (int i = 0; i < fragments * fragments; ++i)
            wmma::fill_fragment(sums[i / fragments][i % fragments], 0);

        start_copies(stages[0], 0);
        for (int step = 0; step * depth < a.columns; ++step) {
            __pipeline_wait_prior(0);
            __syncthreads();  // this stage is complete, and every warp has left the other
            if ((step + 1) * depth < a.columns) start_copies(stages[(step + 1) % 2], (step + 1) * depth);

            const Stage<T>& stage = stages[step % 2];
#pragma unroll
            for (int k = 0; k < depth; k += fragment) {
                wmma::fragment<wmma::matrix_a, fragment, fragment, fragment, T, wmma::row_major>
                    from_a[fragments];
                wmma::fragment<wmma::matrix_b, fragment, fragment, fragment, T, wmma::row_major>
                    from_b[fragments];
#pragma unroll
                for (int i = 0; i < fragments; ++i) {
                    wmma::load_matrix_sync(from_a[i], &stage.a[mine.row + i * fragment][k],
                                           depth + vector_length);
                    wmma::load_matrix_sync(from_b[i], &stage.b[k][mine.column + i * fragment],
                                           tile + vector_length);
                }
#pragma unroll
                for (int i = 0; i < fragments; ++i) {
#pragma unroll
                    for (int j = 0; j < fragments; ++j)
                        wmma::mma_sync(sums[i][j], from_a[i], from_b[j], sums[i][j]);
                }
            }
        }

        // wmma does not say which lane holds which sum, so each fragment leaves by way of shared memory.
        const int lane = threadIdx.x % warp_size;
        const Position piece = {lane / 2, lane % 2 * vector_length};
#pragma unroll
        for (int i = 0; i < fragments * fragments; ++i) {
            wmma::store_matrix_sync(staging[warp][0], sums[i / fragments][i % fragments], fragment,
                                    wmma::mem_row_major);
            __syncwarp();
            Vector<T> rounded;
#pragma unroll
            for (int e = 0; e < vector_length; ++e)
                rounded.element[e] = T(staging[warp][piece.row][piece.column + e]);
            __syncwarp();
            const int row = corner.row + mine.row + i / fragments * fragment + piece.row;
            const int column = corner.column + mine.column + i % fragments * fragment + piece.column;
            if (c.holds(row, column)) *reinterpret_cast<Vector<T>*>(&c.at(row, column)) = rounded;
        }
    }
#endif
}

inline unsigned launch(const Operands& operands) {
    with_aligned_rows(operands, [&](auto a, auto b, auto c) {
        multiply<<<tile_count(operands.shape, tile, tile), threads>>>(a, b, c);
        CUDA_CHECK_LAUNCH();
    });
    return threads;
}

}  // namespace matmul::tensor_cores
