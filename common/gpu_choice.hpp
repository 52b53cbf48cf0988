// Which GPUs --device means. No CUDA calls.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/build.hpp"
#include "common/flags.hpp"
#include "common/gpu.hpp"

namespace shakedown {

enum class DefaultGpus : std::uint8_t { fastest, first, all };

struct GpuChoice {
    DefaultGpus fallback = DefaultGpus::fastest;  // applies only when --device is not given
    bool keep_repeats = false;                    // whether --device=0,0 means the GPU twice
    std::vector<std::string> items = {};          // the comma list of --device
};

Flag device_flag(GpuChoice& choice);

// `present` is not empty. An item that matches no GPU, or several, is refused with the list of GPUs.
std::vector<Gpu> select_gpus(const GpuChoice& choice, const std::vector<Gpu>& present, const Build& build);

// Proportional to the arithmetic rate; good for comparing GPUs, not for printing.
double relative_speed(const Gpu& gpu);

}  // namespace shakedown
