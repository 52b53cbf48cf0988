// What is known about a GPU, and what follows from it. No CUDA calls: device.hpp fills the struct.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace shakedown {

struct Gpu {
    int index = 0;
    std::string name;
    std::string uuid;         // "GPU-" and 32 hex digits in five groups, as nvidia-smi -L prints it
    std::string pci_address;  // "0000:3b:00.0", as under /sys/bus/pci/devices
    int major = 0;
    int minor = 0;
    int multiprocessors = 0;
    int clock_khz = 0;
    int memory_clock_khz = 0;
    int memory_bus_bits = 0;
    std::uint64_t memory_bytes = 0;
    std::uint64_t l2_bytes = 0;
    bool integrated = false;
    bool prohibited = false;  // its compute mode admits no process

    // The compute capability as the build names it: 86 for 8.6.
    [[nodiscard]] int sm() const { return major * 10 + minor; }
};

// Nothing where NVIDIA has not published the count; the limit that depends on it is then unknown too.
std::optional<int> fp32_cores_per_multiprocessor(int sm);
std::optional<double> peak_fp32_flops(const Gpu& gpu);

// Nothing for an integrated GPU, whose attributes do not describe the memory that it shares.
std::optional<double> peak_memory_bytes_per_second(const Gpu& gpu);

// `GPU 0 (NVIDIA H100)`, for messages.
std::string label(const Gpu& gpu);

// The `GPU Device 0: "..." with compute capability 9.0` row, and the blank line after it.
std::string device_row(const Gpu& gpu);

}  // namespace shakedown
