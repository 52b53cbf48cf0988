// The command line. No CUDA calls.
#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>

#include "common/gpu_choice.hpp"

namespace cuda_doctor {

// Without a persistence daemon, the first CUDA call starts every GPU in turn, at several seconds each.
constexpr std::uint64_t default_timeout_seconds(std::uint64_t gpus) {
    return std::max<std::uint64_t>(30, 15 * gpus);
}

struct Options {
    shakedown::GpuChoice gpus{shakedown::DefaultGpus::all};
    std::filesystem::path root = "/";
    bool thorough = false;
    bool peer = false;
    std::uint64_t burn_seconds = 0;
    std::uint64_t timeout_seconds = default_timeout_seconds(1);
    std::optional<std::uint64_t> expected_gpus;
    double least_link_bytes_per_second = 0;
};

std::vector<shakedown::Flag> option_flags(Options& options);

}  // namespace cuda_doctor
