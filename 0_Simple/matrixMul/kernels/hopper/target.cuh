// Hopper's instructions exist only in code built for the target sm_90a. A build may hold other targets
// too; in those each instruction becomes a trap, which the ladder never reaches.
#pragma once

#include "../async_copy.cuh"
#include "../tiles.cuh"

namespace matmul::hopper {

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
constexpr bool in_this_code = true;
#else
constexpr bool in_this_code = false;
#endif

#define HOPPER_ASM(...)                       \
    do {                                      \
        if constexpr (hopper::in_this_code) { \
            asm volatile(__VA_ARGS__);        \
        } else {                              \
            __trap();                         \
        }                                     \
    } while (false)

// Keeps a kernel's parameter in constant memory, where the copy engine can read it. Unknown before SM 70.
#if __CUDA_ARCH__ >= 700
#define GRID_CONSTANT __grid_constant__
#else
#define GRID_CONSTANT
#endif

// The block's dynamic shared memory. Swizzled tiles must start on a multiple of 1024 bytes.
template <typename Layout>
__device__ Layout& shared_memory() {
    extern __shared__ __align__(1024) unsigned char dynamic_shared[];
    return *reinterpret_cast<Layout*>(dynamic_shared);
}

// A block gets more than 48 KiB of shared memory only if its kernel asks.
template <typename Kernel>
void allow_shared_memory(Kernel* kernel, int bytes) {
    CUDA_CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
}

// The tensor cores and the copy engine read shared memory by a path of their own. This makes the calling
// thread's earlier writes visible on that path.
__device__ inline void publish_shared_writes() {
    HOPPER_ASM("fence.proxy.async.shared::cta;" :: : "memory");
}

// Hands the warpgroup's spare registers back to the multiprocessor, keeping `count` for each thread.
template <int count>
__device__ void give_up_registers() {
    HOPPER_ASM("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(count));
}

// Takes registers that another warpgroup gave up, until each thread has `count`.
template <int count>
__device__ void take_registers() {
    HOPPER_ASM("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(count));
}

}  // namespace matmul::hopper
