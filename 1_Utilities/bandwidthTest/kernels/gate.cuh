// Enqueuing a small copy takes the host longer than the GPU needs to do it, so a plain loop times the host.
// This kernel holds a stream shut until the host has enqueued everything, and the copies run back to back.
#pragma once

#include "common/cuda_error.hpp"

namespace bandwidth_test {

// `open` is in pinned host memory. Being volatile, it is read anew on every turn.
static __global__ void wait_at_gate(const volatile int* open) {
    // The wait must end by itself: under CUDA_LAUNCH_BLOCKING=1 or a debugger, the host waits for this kernel
    // and cannot open the gate. A read crosses the link in about a microsecond, so this is about 10 ms.
    constexpr int most_reads = 10'000;
    for (int read = 0; read < most_reads; ++read) {
        if (*open != 0) return;
    }
}

inline void launch_gate(const volatile int* open, cudaStream_t stream) {
    wait_at_gate<<<1, 1, 0, stream>>>(open);
    CUDA_CHECK_LAUNCH();
}

}  // namespace bandwidth_test
