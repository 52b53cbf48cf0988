// What a run will copy, and how much memory that takes. No CUDA calls.
#pragma once

#include <cstdint>
#include <vector>

#include "options.hpp"
#include "pattern.hpp"

namespace bandwidth_test {

enum class Direction : std::uint8_t { to_gpu, from_gpu, within_gpu, both_ways };
enum class HostMemory : std::uint8_t { pinned, write_combined, pageable };

struct Plan {
    shakedown::GpuChoice gpus;
    std::vector<Direction> directions;
    bool between_gpus = false;
    Mode mode = Mode::quick;
    std::vector<std::uint64_t> sizes;  // ascending, and never empty
    HostMemory host_memory = HostMemory::pinned;
    bool csv = false;
    bool cpu_timing = false;
    bool classic = false;
};

// Refuses flags that contradict each other.
Plan make_plan(const Options& options);

// For each size, the copies that are timed together. With `spare_bytes` to hold them, large sizes get more.
std::vector<Batch> plan_batches(const std::vector<std::uint64_t>& sizes, std::uint64_t spare_bytes = 0);

// A source holds one copy of the largest size, and a destination the largest batch.
std::uint64_t source_bytes(const std::vector<Batch>& batches);
std::uint64_t destination_bytes(const std::vector<Batch>& batches);

struct MemoryNeed {
    std::uint64_t host = 0;
    std::uint64_t each_gpu = 0;
};

// The least that the run can do with.
MemoryNeed memory_need(const Plan& plan);

}  // namespace bandwidth_test
