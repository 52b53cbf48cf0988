// Facts and readings as text and as measurements. No CUDA calls.
#pragma once

#include "common/report.hpp"
#include "rules/rules.hpp"

namespace cuda_doctor {

// A few rows: the machine, the driver, the toolkit and whether CUDA started.
std::string install_summary(const Facts& facts);

// What someone else would ask for, when no rule fits.
std::string all_facts(const Facts& facts);

void report_gpu(shakedown::Report& report, const Readings& readings);
void report_peers(shakedown::Report& report, const std::vector<PeerReading>& readings);
void report_findings(shakedown::Report& report, const Findings& findings);

}  // namespace cuda_doctor
