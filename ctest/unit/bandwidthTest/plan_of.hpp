// Tests say what to run as a user would type it.
#pragma once

#include "1_Utilities/bandwidthTest/plan.hpp"
#include "common/text.hpp"
#include "ctest/unit/support/fixtures.hpp"

inline bandwidth_test::Plan plan_of(const std::string& command_line) {
    bandwidth_test::Options options;
    fixtures::apply_flags(bandwidth_test::make_flags(options), shakedown::split(command_line, ' '));
    return bandwidth_test::make_plan(options);
}
