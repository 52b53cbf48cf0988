// The wgmma instruction in each of its widths. It names every register of the sums, and inline assembly has
// no loops, so macros spell them out.
#pragma once

#include "../../element_types.hpp"
#include "target.cuh"

// The assembly's operands 0 and 1 are the factors, and 2 to 5 the sums of the first eight columns. These give
// F the numbers of all further ones.
// clang-format off
#define UP_TO_8(F)
#define UP_TO_16(F) UP_TO_8(F) F(6, 7, 8, 9)
#define UP_TO_24(F) UP_TO_16(F) F(10, 11, 12, 13)
#define UP_TO_32(F) UP_TO_24(F) F(14, 15, 16, 17)
#define UP_TO_40(F) UP_TO_32(F) F(18, 19, 20, 21)
#define UP_TO_48(F) UP_TO_40(F) F(22, 23, 24, 25)
#define UP_TO_56(F) UP_TO_48(F) F(26, 27, 28, 29)
#define UP_TO_64(F) UP_TO_56(F) F(30, 31, 32, 33)
#define UP_TO_72(F) UP_TO_64(F) F(34, 35, 36, 37)
#define UP_TO_80(F) UP_TO_72(F) F(38, 39, 40, 41)
#define UP_TO_88(F) UP_TO_80(F) F(42, 43, 44, 45)
#define UP_TO_96(F) UP_TO_88(F) F(46, 47, 48, 49)
#define UP_TO_104(F) UP_TO_96(F) F(50, 51, 52, 53)
#define UP_TO_112(F) UP_TO_104(F) F(54, 55, 56, 57)
#define UP_TO_120(F) UP_TO_112(F) F(58, 59, 60, 61)
#define UP_TO_128(F) UP_TO_120(F) F(62, 63, 64, 65)
#define UP_TO_136(F) UP_TO_128(F) F(66, 67, 68, 69)
#define UP_TO_144(F) UP_TO_136(F) F(70, 71, 72, 73)
#define UP_TO_152(F) UP_TO_144(F) F(74, 75, 76, 77)
#define UP_TO_160(F) UP_TO_152(F) F(78, 79, 80, 81)
#define UP_TO_168(F) UP_TO_160(F) F(82, 83, 84, 85)
#define UP_TO_176(F) UP_TO_168(F) F(86, 87, 88, 89)
#define UP_TO_184(F) UP_TO_176(F) F(90, 91, 92, 93)
#define UP_TO_192(F) UP_TO_184(F) F(94, 95, 96, 97)
#define UP_TO_200(F) UP_TO_192(F) F(98, 99, 100, 101)
#define UP_TO_208(F) UP_TO_200(F) F(102, 103, 104, 105)
#define UP_TO_216(F) UP_TO_208(F) F(106, 107, 108, 109)
#define UP_TO_224(F) UP_TO_216(F) F(110, 111, 112, 113)
#define UP_TO_232(F) UP_TO_224(F) F(114, 115, 116, 117)
#define UP_TO_240(F) UP_TO_232(F) F(118, 119, 120, 121)
#define UP_TO_248(F) UP_TO_240(F) F(122, 123, 124, 125)
#define UP_TO_256(F) UP_TO_248(F) F(126, 127, 128, 129)
#define NAMES(i, j, k, l) ",%" #i ",%" #j ",%" #k ",%" #l
#define SUMS(i, j, k, l) , "+f"(sums[(i) - 2]), "+f"(sums[(j) - 2]), "+f"(sums[(k) - 2]), "+f"(sums[(l) - 2])

// The closing numbers say: add to the sums, negate neither factor, and which factor's rows run across k.
#define WGMMA_OF(n, types, across_k) HOPPER_ASM( \
    "wgmma.mma_async.sync.aligned.m64n" #n "k16.f32" types " {%2,%3,%4,%5" UP_TO_##n(NAMES) "}, %0, %1, 1, 1, 1, " \
    across_k ";" : "+l"(first), "+l"(second) SUMS(2, 3, 4, 5) UP_TO_##n(SUMS))
#define WGMMA_IN(n, T2, types) \
    if constexpr (std::is_same_v<T, T2> && !swapped) WGMMA_OF(n, types, "0, 1"); \
    if constexpr (std::is_same_v<T, T2> && swapped) WGMMA_OF(n, types, "1, 0")
#define WGMMA(n) if constexpr (width == (n)) { WGMMA_IN(n, __half, ".f16.f16"); WGMMA_IN(n, __nv_bfloat16, ".bf16.bf16"); }

namespace matmul::hopper {

// sums += first x second, for 64 rows, `width` columns and 16 of k. The factors are A and B, or with `swapped`
// the transposes of B and A.
// NOLINTBEGIN(bugprone-branch-clone, readability-function-size): a table, of which one row is compiled
template <typename T, int width, bool swapped>
__device__ void wgmma(float* sums, std::uint64_t first, std::uint64_t second) {
    static_assert(width % 8 == 0 && width <= 256);
    WGMMA(8) WGMMA(16) WGMMA(24) WGMMA(32) WGMMA(40) WGMMA(48) WGMMA(56) WGMMA(64)
    WGMMA(72) WGMMA(80) WGMMA(88) WGMMA(96) WGMMA(104) WGMMA(112) WGMMA(120) WGMMA(128)
    WGMMA(136) WGMMA(144) WGMMA(152) WGMMA(160) WGMMA(168) WGMMA(176) WGMMA(184) WGMMA(192)
    WGMMA(200) WGMMA(208) WGMMA(216) WGMMA(224) WGMMA(232) WGMMA(240) WGMMA(248) WGMMA(256)
}
// NOLINTEND(bugprone-branch-clone, readability-function-size)
// clang-format on

}  // namespace matmul::hopper
