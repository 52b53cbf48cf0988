// Allocations and copies. Each allocation is a heap block of exactly its size, so AddressSanitizer sees any
// access past its end.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <optional>

#include "runtime.hpp"

using namespace stand_in;

namespace {

constexpr int pinned_on_host = -1;

struct Allocation {
    std::size_t bytes;
    int owner;  // a GPU, or pinned_on_host
};

std::map<const char*, Allocation> allocations;
std::uint64_t copies = 0;

// Nothing for ordinary host memory.
std::optional<int> owner_of(const void* pointer) {
    const char* address = static_cast<const char*>(pointer);
    const auto after = allocations.upper_bound(address);
    if (after == allocations.begin()) return std::nullopt;
    const auto& [start, allocation] = *std::prev(after);
    return address <= start + allocation.bytes ? std::optional(allocation.owner) : std::nullopt;
}

bool on_a_gpu(const void* pointer) {
    return owner_of(pointer).value_or(pinned_on_host) != pinned_on_host;
}

std::size_t free_bytes(int device) {
    std::size_t left = gpu(device).defect == Defect::full ? 0 : gpu_memory_bytes;
    for (const auto& [start, allocation] : allocations)
        left -= allocation.owner == device ? allocation.bytes : 0;
    return left;
}

void* allocate(std::size_t bytes, int owner) {
    if (bytes == 0) return nullptr;
    void* memory = nullptr;
    require(posix_memalign(&memory, 256, bytes) == 0, cudaErrorMemoryAllocation);
    allocations[static_cast<const char*>(memory)] = {bytes, owner};
    count_resources(1);
    return std::memset(memory, 0xA5, bytes);  // new memory is often zero on a GPU, but need not be
}

// Like the real calls, this first waits for the work that may be using the memory.
void deallocate(void* memory, bool pinned) {
    if (memory == nullptr) return;
    const auto found = allocations.find(static_cast<const char*>(memory));
    require(found != allocations.end() && on_a_gpu(memory) != pinned, cudaErrorInvalidValue);
    for (int device = 0; device < static_cast<int>(machine().gpus.size()); ++device) {
        if (pinned || device == found->second.owner) finish_all_streams(device);
    }
    allocations.erase(found);
    count_resources(-1);
    std::free(memory);
}

void enqueue_copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
    if (bytes == 0) return;
    const int true_kind = (on_a_gpu(from) ? 2 : 0) + (on_a_gpu(to) ? 1 : 0);  // as cudaMemcpyKind counts
    require(kind == cudaMemcpyDefault || kind == true_kind, cudaErrorInvalidValue);
    if (!owner_of(from) && on_a_gpu(to)) {
        // Pageable memory is read inside the call, but even cudaMemcpy may return before the bytes arrive.
        const std::string staged(static_cast<const char*>(from), bytes);
        return enqueue(stream, [=] { std::memcpy(to, staged.data(), bytes); });
    }
    const bool corrupt = on_a_gpu(from) && gpu(*owner_of(from)).defect == Defect::corrupting;
    const bool lost = ++copies == machine().lost_copy;
    if (lost) std::fputs("stand-in loses a copy\n", stderr);
    enqueue(stream, [=] {
        if (!lost) std::memcpy(to, from, bytes);
        if (corrupt) static_cast<unsigned char*>(to)[bytes - 1] ^= 0x40U;
    });
    if (!owner_of(to)) finish(stream);
}

void enqueue_fill(void* memory, int value, std::size_t bytes, cudaStream_t stream) {
    if (bytes == 0) return;
    require(reachable(memory), cudaErrorInvalidValue);
    enqueue(stream, [=] { std::memset(memory, value, bytes); });
}

}  // namespace

bool stand_in::reachable(const void* pointer) {
    const std::optional<int> owner = owner_of(pointer);
    if (!owner) return pointer == nullptr;
    return *owner == pinned_on_host || *owner == current_device() ||
           peer_access_enabled(current_device(), *owner);
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
    return call(__func__, [&] {
        *free = free_bytes(current_device());
        *total = gpu_memory_bytes;
    });
}

cudaError_t cudaMalloc(void** devPtr, size_t size) {
    return call(__func__, [&] {
        require(size <= free_bytes(current_device()), cudaErrorMemoryAllocation);
        *devPtr = allocate(size, current_device());
    });
}

cudaError_t cudaHostAlloc(void** pHost, size_t size, unsigned /*flags*/) {
    return call(__func__, [&] {
        current_device();
        *pHost = allocate(size, pinned_on_host);
    });
}

cudaError_t cudaHostGetDevicePointer(void** pDevice, void* pHost, unsigned /*flags*/) {
    return call(__func__, [&] {
        require(owner_of(pHost) == pinned_on_host, cudaErrorInvalidValue);
        *pDevice = pHost;
    });
}

cudaError_t cudaFree(void* devPtr) {
    return release(__func__, [&] { deallocate(devPtr, false); });
}

cudaError_t cudaFreeHost(void* ptr) {
    return release(__func__, [&] { deallocate(ptr, true); });
}

cudaError_t cudaMemcpy(void* dst, const void* src, size_t count, cudaMemcpyKind kind) {
    return call(__func__, [&] {
        enqueue_copy(dst, src, count, kind, nullptr);
        if (!on_a_gpu(dst) || owner_of(src) == pinned_on_host) finish(nullptr);
    });
}

cudaError_t cudaMemcpyAsync(void* dst, const void* src, size_t count, cudaMemcpyKind kind,
                            cudaStream_t stream) {
    return call(__func__, [&] { enqueue_copy(dst, src, count, kind, stream); });
}

cudaError_t cudaMemcpyPeer(void* dst, int dstDevice, const void* src, int srcDevice, size_t count) {
    return cudaMemcpyPeerAsync(dst, dstDevice, src, srcDevice, count, nullptr);
}

cudaError_t cudaMemcpyPeerAsync(void* dst, int dstDevice, const void* src, int srcDevice, size_t count,
                                cudaStream_t stream) {
    return call(__func__, [&] {
        require(owner_of(dst) == dstDevice && owner_of(src) == srcDevice, cudaErrorInvalidValue);
        if (gpu(dstDevice).defect != Defect::cut_off)
            enqueue_copy(dst, src, count, cudaMemcpyDeviceToDevice, stream);
    });
}

// It returns before the memory is set, and a non-blocking stream does not wait for it.
cudaError_t cudaMemset(void* devPtr, int value, size_t count) {
    return call(__func__, [&] { enqueue_fill(devPtr, value, count, nullptr); });
}

cudaError_t cudaMemsetAsync(void* devPtr, int value, size_t count, cudaStream_t stream) {
    return call(__func__, [&] { enqueue_fill(devPtr, value, count, stream); });
}
