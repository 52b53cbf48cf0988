// Pricing on the GPUs of this machine.
#pragma once

#include <memory>

#include "common/report.hpp"
#include "pricer.hpp"

namespace monte_carlo {

// It adds its GPUs to the report, which can then name one that fails.
std::unique_ptr<Pricer> make_local_pricer(const shakedown::GpuChoice& choice, shakedown::Report& report);

}  // namespace monte_carlo
