// What the tests of one GPU found, as plain data.
#pragma once

#include <algorithm>

#include "../facts/system.hpp"
#include "common/memory_limits.hpp"
#include "tally.hpp"

namespace cuda_doctor {

// A check is sound only if nothing was wrong and everything was looked at.
struct Check {
    std::uint64_t expected = 0;
    Tally tally;

    [[nodiscard]] bool passed() const { return tally.wrong == 0 && tally.checked == expected; }

    void add(std::uint64_t asked, const Tally& counted) {
        expected += asked;
        tally = {tally.checked + counted.checked, tally.wrong + counted.wrong,
                 std::min(tally.first_wrong, counted.first_wrong)};
    }
};

// The bits of NVML's "clocks event reasons".
enum ClockLimit : std::uint8_t {
    clocks_set_by_user = 0x02,
    power_cap = 0x04,
    hardware_slowdown = 0x08,
    thermal_slowdown = 0x20,
    hardware_thermal_slowdown = 0x40,
    power_brake = 0x80,
};

struct LoadSample {
    std::optional<std::uint64_t> clock_limits;
    std::optional<unsigned> clock_mhz;
    std::optional<unsigned> celsius;
    std::size_t processes = 0;  // this one included
    std::optional<shakedown::PcieLink> link;
    std::optional<shakedown::PcieLink> best_link;
};

// A figure is empty if a CUDA call failed before it was measured.
struct Readings {
    shakedown::Gpu gpu;
    int compute_mode = cudaComputeModeDefault;
    bool kernel_time_limit = false;
    NvmlGpu before;  // read before this process has a context there
    NvmlGpu after;

    std::optional<CudaFailure> failure;
    bool failed_pinning = false;
    std::string jit_library_error;
    shakedown::MemorySpace device_memory;
    shakedown::MemorySpace host_memory;

    std::uint64_t tested_bytes = 0;
    Check memory;
    Check arithmetic;
    Check copies;
    std::optional<double> memory_bytes_per_second;
    std::optional<double> flops;
    std::optional<double> upload_bytes_per_second;
    std::optional<double> download_bytes_per_second;
    LoadSample computing;
    LoadSample copying;
    Placement placement;  // read during a copy
    double burn_seconds = 0;

    [[nodiscard]] double best_copy_rate() const {
        return std::max(upload_bytes_per_second, download_bytes_per_second).value_or(0);
    }
    [[nodiscard]] double worst_copy_rate() const {
        return std::min(upload_bytes_per_second, download_bytes_per_second).value_or(0);
    }
    [[nodiscard]] bool sound() const {
        return !failure && memory.passed() && arithmetic.passed() && copies.passed();
    }
};

// One direction between two GPUs.
struct PeerReading {
    int from = 0;
    int to = 0;
    bool offered = false;
    Check check;
    std::optional<CudaFailure> failure;
};

}  // namespace cuda_doctor
