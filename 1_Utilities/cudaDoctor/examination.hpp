// One run of cudaDoctor: gather, test, judge and report, with every driver call under a deadline.
#pragma once

#include "health/tests.hpp"
#include "report.hpp"
#include "watchdog.hpp"

namespace cuda_doctor {

class Examination {
public:
    Examination(const Options& options, shakedown::Report& report);

    shakedown::Outcome run();

private:
    void gather_facts();
    void test_gpus();
    void burn_in(std::vector<Readings>& gpus);
    void test_peer_access(const std::vector<Readings>& gpus);
    [[noreturn]] void end_after_hang(const Finding& hang);

    const Options& options_;
    shakedown::Report& report_;
    Facts facts_;
    Findings findings_;
    bool gpus_listed_ = false;
    std::optional<Nvml> nvml_;
    Watchdog watchdog_;
    Step step_;
};

}  // namespace cuda_doctor
