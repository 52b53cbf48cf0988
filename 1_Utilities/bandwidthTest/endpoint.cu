#include "endpoint.hpp"

#include "common/device.hpp"
#include "kernels/slots.cuh"
#include "verify.hpp"

namespace bandwidth_test {

using namespace shakedown;

Endpoint::Endpoint(const Gpu& gpu, std::uint64_t bytes, std::optional<HostMemory> host_memory) : gpu_(gpu) {
    const std::uint64_t words = bytes / sizeof(Word);
    use_gpu(gpu);
    counter_.emplace(1);
    if (!host_memory) {
        data_ = kernel_address_ = device_.emplace(words).data();
    } else if (*host_memory == HostMemory::pageable) {
        pageable_.resize(words);
        data_ = pageable_.data();
    } else {
        // Kernels can reach mapped memory across the link. They check it faster than the CPU would, above all
        // when it is write-combined: such memory bypasses the CPU's caches, and is very slow for it to read.
        const unsigned combining =
            *host_memory == HostMemory::write_combined ? cudaHostAllocWriteCombined : 0;
        data_ = pinned_.emplace(words, cudaHostAllocMapped | combining).data();
        void* mapped = nullptr;
        CUDA_CHECK(cudaHostGetDevicePointer(&mapped, data_, 0));
        kernel_address_ = static_cast<Word*>(mapped);
    }
}

void Endpoint::fill(Batch batch, Content content) {
    use_gpu(gpu_);
    // A source on the host is always the CPU's work, so that the GPU's check has an independent reference.
    if (pageable() || (on_host() && content == Content::pattern)) {
        fill_on_host(data_, batch, content);
    } else {
        launch_fill_slots(kernel_address_, batch, content);
        CUDA_CHECK(cudaDeviceSynchronize());
    }
}

std::uint64_t Endpoint::count_right_words(Batch batch) const {
    use_gpu(gpu_);
    if (pageable()) return count_right_words_on_host(data_, batch);
    Word right = 0;
    CUDA_CHECK(cudaMemset(counter_->data(), 0, sizeof right));
    launch_count_right_words(kernel_address_, batch, counter_->data());
    CUDA_CHECK(cudaMemcpy(&right, counter_->data(), sizeof right, cudaMemcpyDeviceToHost));
    return right;
}

}  // namespace bandwidth_test
