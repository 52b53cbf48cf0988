// A whole run: share out the options, price, judge, time and report.
#pragma once

#include "common/report.hpp"
#include "pricer.hpp"

namespace monte_carlo {

shakedown::Outcome run(const Settings& settings, Pricer& pricer, shakedown::Report& report);

}  // namespace monte_carlo
