// Move-only owners of CUDA resources. They wrap ownership alone: copies, launches and waits stay plain
// CUDA calls. A release that fails is ignored, since the failure that caused it is already on its way up.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>

#include "common/cuda_error.hpp"
#include "common/numbers.hpp"

namespace shakedown {

template <auto release>
struct ReleaseWith {
    template <typename Resource>
    void operator()(Resource* resource) const noexcept {
        release(resource);
    }
};

// An uninitialised array.
template <typename T, auto release>
class Buffer {
public:
    [[nodiscard]] T* data() const { return memory_.get(); }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::size_t bytes() const { return saturating_product({size_, sizeof(T)}); }

protected:
    explicit Buffer(std::size_t size) : size_(size) {}
    void own(void* memory) { memory_.reset(static_cast<T*>(memory)); }

private:
    std::size_t size_;
    std::unique_ptr<T, ReleaseWith<release>> memory_;
};

// In the current GPU's memory.
template <typename T>
class DeviceBuffer : public Buffer<T, cudaFree> {
public:
    explicit DeviceBuffer(std::size_t size) : Buffer<T, cudaFree>(size) {
        void* memory = nullptr;
        CUDA_CHECK(cudaMalloc(&memory, this->bytes()));
        this->own(memory);
    }
};

// In host memory that cannot be paged out, so the GPU can copy it without the CPU's help.
template <typename T>
class PinnedBuffer : public Buffer<T, cudaFreeHost> {
public:
    explicit PinnedBuffer(std::size_t size, unsigned flags = cudaHostAllocDefault)
        : Buffer<T, cudaFreeHost>(size) {
        void* memory = nullptr;
        CUDA_CHECK(cudaHostAlloc(&memory, this->bytes(), flags));
        this->own(memory);
    }
};

using Stream = std::unique_ptr<CUstream_st, ReleaseWith<cudaStreamDestroy>>;
using Event = std::unique_ptr<CUevent_st, ReleaseWith<cudaEventDestroy>>;

inline Stream make_stream() {
    cudaStream_t stream = nullptr;
    CUDA_CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return Stream(stream);
}

inline Event make_event() {
    cudaEvent_t event = nullptr;
    CUDA_CHECK(cudaEventCreate(&event));
    return Event(event);
}

}  // namespace shakedown
