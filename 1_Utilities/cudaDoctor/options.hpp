// The command line. No CUDA calls.
#pragma once

#include <filesystem>
#include <optional>

#include "common/gpu_choice.hpp"

namespace cuda_doctor {

struct Options {
    shakedown::GpuChoice gpus{shakedown::DefaultGpus::all};
    std::filesystem::path root = "/";
    bool thorough = false;
    bool peer = false;
    std::uint64_t burn_seconds = 0;
    std::uint64_t timeout_seconds = 30;  // eight GPUs without a persistence daemon can take 20 s to start
    std::optional<std::uint64_t> expected_gpus;
    double least_link_bytes_per_second = 0;
};

std::vector<shakedown::Flag> option_flags(Options& options);

}  // namespace cuda_doctor
