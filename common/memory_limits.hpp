// Refusing a size that cannot fit before anything is allocated. Linux grants host memory that it does
// not have and kills the process later, so trying is no test.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "common/gpu.hpp"

namespace shakedown {

struct MemorySpace {
    std::uint64_t free_bytes = 0;
    std::uint64_t total_bytes = 0;
};

// Within the limit of the process's control group, which is what binds in a container or a batch job.
MemorySpace host_memory(const std::filesystem::path& root = "/");

// Of the current GPU, which `gpu` describes.
MemorySpace device_memory(const Gpu& gpu);

// More than the whole memory is bad usage; more than is free now is a failure.
void require_fit(std::uint64_t bytes, MemorySpace space, const std::string& where, const char* full_id);

void require_host_memory(std::uint64_t bytes);
void require_device_memory(const Gpu& gpu, std::uint64_t bytes);

}  // namespace shakedown
