// Turning results into rows, measurements and findings. No CUDA calls.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/report.hpp"
#include "options.hpp"
#include "plan.hpp"

namespace reduction {

struct Trial {
    std::optional<std::string> fault;
    std::optional<double> seconds;  // per sum; only what was verified has one
};

struct RungResult {
    shakedown::RungName id;
    Plan plan;
    Total total = 0;  // of the random values
    Trial trial;
};

// For one size.
struct Result {
    std::uint64_t n = 0;
    Total reference = 0;
    std::vector<RungResult> rungs;
    Trial cub;  // empty if this toolkit's CUB cannot take n
    bool cache_figure = false;
};

shakedown::Finding waived_rung(const Rung& rung, const shakedown::Gpu& gpu);

// One result for each size, and at least one. Returns whether all were right.
bool report_results(const std::vector<Result>& results, const Options& options, const shakedown::Gpu& gpu,
                    shakedown::Report& report);

}  // namespace reduction
