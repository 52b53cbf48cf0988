// One end of a copy: a buffer on a GPU or on the host, which can be filled and checked where it is.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/gpu.hpp"
#include "common/owners.hpp"
#include "plan.hpp"

namespace bandwidth_test {

class Endpoint {
public:
    // In the memory of `gpu`, or with `host_memory` in host memory that `gpu` will copy.
    Endpoint(const shakedown::Gpu& gpu, std::uint64_t bytes, std::optional<HostMemory> host_memory = {});

    // These two make the buffer's GPU the current one, and return when the work is done.
    void fill(Batch batch, Content content);
    [[nodiscard]] std::uint64_t count_right_words(Batch batch) const;

    [[nodiscard]] Word* data() const { return data_; }
    [[nodiscard]] const shakedown::Gpu& gpu() const { return gpu_; }
    [[nodiscard]] bool on_host() const { return !device_; }
    [[nodiscard]] bool pageable() const { return !pageable_.empty(); }
    [[nodiscard]] std::string place() const { return on_host() ? "the host" : label(gpu_); }

private:
    shakedown::Gpu gpu_;
    // One of these three owns the buffer.
    std::optional<shakedown::DeviceBuffer<Word>> device_;
    std::optional<shakedown::PinnedBuffer<Word>> pinned_;
    std::vector<Word> pageable_;

    Word* data_ = nullptr;
    Word* kernel_address_ = nullptr;  // null for pageable memory, which kernels cannot reach
    std::optional<shakedown::DeviceBuffer<Word>> counter_;
};

}  // namespace bandwidth_test
