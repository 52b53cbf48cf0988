#include "common/gpu.hpp"

#include <algorithm>
#include <array>

#include "common/text.hpp"

namespace shakedown {

std::optional<int> fp32_cores_per_multiprocessor(int sm) {
    constexpr std::array with_64 = {60, 70, 72, 75, 80};
    constexpr std::array with_128 = {50, 52, 53, 61, 62, 86, 87, 89, 90, 100, 101, 103, 110, 120, 121};
    if (std::binary_search(with_64.begin(), with_64.end(), sm)) return 64;
    if (std::binary_search(with_128.begin(), with_128.end(), sm)) return 128;
    return std::nullopt;
}

std::optional<double> peak_fp32_flops(const Gpu& gpu) {
    const auto cores = fp32_cores_per_multiprocessor(gpu.sm());
    if (!cores || gpu.clock_khz <= 0) return std::nullopt;
    // A core finishes one multiply-add, which is two operations, per cycle.
    return 2.0 * *cores * gpu.multiprocessors * gpu.clock_khz * 1e3;
}

std::optional<double> peak_memory_bytes_per_second(const Gpu& gpu) {
    if (gpu.integrated || gpu.memory_clock_khz <= 0 || gpu.memory_bus_bits <= 0) return std::nullopt;
    // The bus moves data on both edges of the clock that CUDA reports.
    return 2.0 * gpu.memory_clock_khz * 1e3 * gpu.memory_bus_bits / 8;
}

std::string label(const Gpu& gpu) {
    return format("GPU %d (%s)", gpu.index, gpu.name.c_str());
}

std::string device_row(const Gpu& gpu) {
    return format("GPU Device %d: \"%s\" with compute capability %d.%d\n\n", gpu.index, gpu.name.c_str(),
                  gpu.major, gpu.minor);
}

}  // namespace shakedown
