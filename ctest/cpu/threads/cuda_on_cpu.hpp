// What nvcc gives a .cu file, for the host compiler. __CUDA_ARCH__ stays undefined, so kernels take their
// portable branches. rewrite.cmake turns launches and shared variables into calls of the cpu:: helpers.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <type_traits>
#include <utility>
#include <vector>

#include "threads.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's
#undef __launch_bounds__
#define __launch_bounds__(...)
#define cudaLaunchKernelEx ::cpu::launch_with

namespace cpu {

// The stand-in runtime supplies this. It refuses `pointers` that the current GPU cannot reach.
cudaError_t enqueue_kernel(const Geometry& geometry, cudaStream_t stream,
                           const std::vector<const void*>& pointers, const std::function<void()>& kernel);

template <typename Argument>
const void* address_in(const Argument& argument) {
    if constexpr (std::is_convertible_v<Argument, const void*>) return argument;
    return nullptr;
}

// kernel<<<grid, block>>>(a, b) becomes launch(kernel, grid, block)(a, b).
template <typename Kernel>
auto launch(Kernel kernel, dim3 grid, dim3 block, std::size_t shared_bytes = 0,
            cudaStream_t stream = nullptr) {
    return [=](auto... arguments) {
        return enqueue_kernel({grid, block, shared_bytes}, stream, {address_in(arguments)...},
                              [=] { kernel(arguments...); });
    };
}

// The long form. Its attributes only let kernels overlap, and here none ever do.
template <typename Kernel, typename... Arguments>
cudaError_t launch_with(const cudaLaunchConfig_t* config, Kernel kernel, Arguments... arguments) {
    return launch(kernel, config->gridDim, config->blockDim, config->dynamicSmemBytes,
                  config->stream)(arguments...);
}

// `Holder` is a local struct around one __shared__ variable, so each variable has its own `identity`.
template <typename Holder>
Holder& shared() {
    static char identity;
    return *static_cast<Holder*>(shared_memory(&identity, sizeof(Holder)));
}

template <typename To, typename From>
To bits_as(From from) {
    To to{};
    std::memcpy(&to, &from, std::min(sizeof to, sizeof from));
    return to;
}

inline unsigned lane() {
    return rank_in_block() % 32;
}

inline Group warp(unsigned lanes) {
    return {rank_in_block() - lane(), 32, lanes};
}

// A source outside the caller's segment of `width` lanes gives the caller its own value back.
template <typename T>
T shuffle(unsigned lanes, T value, unsigned source, unsigned width) {
    static_assert(sizeof(T) <= sizeof(std::uint64_t));
    const std::uint64_t* offers = meet(warp(lanes), bits_as<std::uint64_t>(value));
    if (source / width != lane() / width) return value;
    return bits_as<T>((lanes >> source & 1U) != 0 ? offers[warp(lanes).first + source] : ~0ULL);
}

}  // namespace cpu

constexpr int warpSize = 32;

inline void __syncthreads(int line = __builtin_LINE()) {
    cpu::meet({0, 1024, ~0U, line});
}

inline void __syncwarp(unsigned lanes = ~0U) {
    cpu::meet(cpu::warp(lanes));
}

template <typename T>
T __shfl_sync(unsigned lanes, T value, unsigned source, unsigned width = 32) {
    return cpu::shuffle(lanes, value, cpu::lane() / width * width + source % width, width);
}

template <typename T>
T __shfl_down_sync(unsigned lanes, T value, unsigned distance, unsigned width = 32) {
    return cpu::shuffle(lanes, value, cpu::lane() + distance, width);
}

template <typename T>
T __shfl_xor_sync(unsigned lanes, T value, unsigned flipped_bits, unsigned width = 32) {
    return cpu::shuffle(lanes, value, cpu::lane() ^ flipped_bits, width);
}

template <typename T>
T __ldcs(const T* address) {
    T value;  // kernels load through a vector type that the memory does not have
    std::memcpy(&value, __builtin_assume_aligned(address, alignof(T)), sizeof value);
    return value;
}

// One thread runs at a time, so every access is atomic and every write is seen at once.
inline void __threadfence() {}

template <typename T>
T atomicAdd(T* address, std::common_type_t<T> value) {
    return std::exchange(*address, *address + value);
}

template <typename T>
T atomicMin(T* address, std::common_type_t<T> value) {
    return std::exchange(*address, std::min(*address, value));
}

inline unsigned atomicInc(unsigned* address, unsigned last) {
    return std::exchange(*address, *address >= last ? 0 : *address + 1);
}

// The inverse of the normal distribution function. Its logarithm is concave, so Newton's method on that
// closes in from this start, which is always too low.
inline float normcdfinvf(float probability) {
    const double target = std::log(double{probability});
    double z = -std::sqrt(-2 * target);
    double step = 1;
    while (step > 1e-5) {
        const double below = std::erfc(-z * M_SQRT1_2) / 2;
        step = (target - std::log(below)) * below * std::sqrt(2 * M_PI) * std::exp(z * z / 2);
        z += step;
    }
    return static_cast<float>(z);
}

template <typename Kernel>
cudaError_t cudaFuncSetAttribute(Kernel* kernel, cudaFuncAttribute attribute, int value) {
    return cudaFuncSetAttribute(reinterpret_cast<const void*>(kernel), attribute, value);
}

using std::max;
using std::min;
// NOLINTEND(bugprone-reserved-identifier)
