// From facts to findings. Every rule is a pure function, and each family has a file of its own.
//
// A rule decides from evidence, since one error code has many causes. Where CUDA starts, what the files
// suggest cannot be what stops it, so most rules stay silent; a snapshot is judged by its files regardless.
#pragma once

#include "../facts/facts.hpp"
#include "../health/readings.hpp"
#include "common/outcome.hpp"

namespace cuda_doctor {

using shakedown::Finding;
using shakedown::Severity;
using Findings = std::vector<Finding>;

struct Diagnosis {
    Findings findings;     // the root cause first
    bool blocked = false;  // no GPU can be used
};

Diagnosis diagnose_install(const Facts& facts);

// `all` has the readings of every GPU tested, so that a remedy can name the ones that work.
Findings diagnose_gpu(const Facts& facts, const Readings& readings, const std::vector<Readings>& all,
                      double least_link_bytes_per_second);

// Whether it is worth measuring the copies again before they are judged.
bool copies_look_slow(const Readings& readings, double least_bytes_per_second);

Findings diagnose_peers(const Facts& facts, const PeerReading& reading);
Findings diagnose_count(const Facts& facts, std::optional<std::uint64_t> expected);

// What to report if a driver call, a look at the toolkits or a peer test does not return.
Finding hang_finding(const std::string& activity, std::uint64_t seconds);
Finding toolkit_hang_finding(std::uint64_t seconds);
Finding peer_hang_finding(const Facts& facts, int from, int to, std::uint64_t seconds);

// Errors first, in their order. Findings that differ only in their evidence become one.
Findings in_reading_order(const Findings& findings);

bool has_error(const Findings& findings);
void append(Findings& findings, const Findings& more);

// The families, in the order in which diagnose_install asks them.
Findings platform_rules(const Facts& facts);
Findings card_rules(const Facts& facts);
Findings module_rules(const Facts& facts);
Findings libcuda_missing_rules(const Facts& facts);
Findings libcuda_choice_rules(const Facts& facts);
Findings version_rules(const Facts& facts);
Findings node_rules(const Facts& facts);
Findings uvm_rules(const Facts& facts);
Findings visibility_rules(const Facts& facts);
Findings service_rules(const Facts& facts);
Findings toolkit_rules(const Facts& facts);

// Those of diagnose_gpu. The last two apply to a failure at start-up as well.
Findings failure_rules(const Facts& facts, const Readings& readings, const std::vector<Readings>& all);
Findings data_rules(const Readings& readings);
Findings speed_rules(const Facts& facts, const Readings& readings);
Findings link_rules(const Facts& facts, const Readings& readings, double least_bytes_per_second);
Findings sharing_rules(const Facts& facts, const CudaFailure& failure, const std::vector<NvmlGpu>& gpus);
Finding unexplained(const Facts& facts, const CudaFailure& failure, const std::string& where);

}  // namespace cuda_doctor
