// Asks the families of rules in the order in which things have to work, and stops asking about a layer when
// the one under it is broken: what would be found there is a consequence, and no further cause.
#include <algorithm>
#include <iterator>

#include "../report.hpp"
#include "questions.hpp"

namespace cuda_doctor {
namespace {

// For a snapshot without /dev: a last look, as if the folder had been left out because it was empty.
Findings without_dev_folder(Facts facts) {
    const cudaError_t status = start_status(facts);
    if (facts.system.dev_exists || (status != cudaErrorNoDevice && status != cudaErrorUnknown)) return {};
    facts.system.dev_listed = true;
    Findings findings = in_container(facts) ? platform_rules(facts) : node_rules(facts);
    for (Finding& finding : findings)
        finding.evidence += "\nThis rests on there being no /dev folder at all.";
    return findings;
}

// The driver's side of start-up: a GPU, a module that serves it, a libcuda and the nodes between the two.
Findings driver_faults(const Facts& facts) {
    Findings findings = platform_rules(facts);
    if (!has_error(findings)) {
        findings = card_rules(facts);
        if (!has_error(findings)) append(findings, module_rules(facts));
        append(findings, libcuda_missing_rules(facts));
    }
    const bool kernel_side_broken = has_error(findings) && findings.back().id != "libcuda-unloadable";
    // The Linux libcuda under WSL is wrong whatever its version.
    if (findings.empty() || findings.front().id != "wsl-wrong-libcuda")
        append(findings, libcuda_choice_rules(facts));
    // libcuda has missing nodes created, so until it works their absence means nothing. A snapshot was taken
    // with another libcuda.
    if (!has_error(findings) || (facts.system.snapshot && !kernel_side_broken))
        append(findings, node_rules(facts));
    return findings;
}

}  // namespace

Diagnosis diagnose_install(const Facts& facts) {
    Findings findings = driver_faults(facts);
    if (!has_error(findings)) append(findings, service_rules(facts));
    const Findings visibility = visibility_rules(facts);
    // UVM is loaded last of all, and two of its rules are only likely, so any other error goes before them.
    if (!has_error(findings) && (!has_error(visibility) || start_status(facts) == cudaErrorUnknown))
        append(findings, uvm_rules(facts));
    // A job that was given no GPU has its CUDA_VISIBLE_DEVICES from the same cause.
    if (!in_batch_job(facts) || findings.empty() || findings.back().id != "device-cgroup-denied")
        append(findings, visibility);

    if (!has_error(findings)) append(findings, version_rules(facts));
    if (!has_error(findings)) append(findings, without_dev_folder(facts));
    if (!has_error(findings) && facts.cuda.failure)
        findings.push_back(unexplained(facts, *facts.cuda.failure, ""));
    const bool blocked = in_doubt(facts) && has_error(findings);
    append(findings, toolkit_rules(facts));
    return {in_reading_order(findings), blocked};
}

Findings diagnose_gpu(const Facts& facts, const Readings& readings, const std::vector<Readings>& all,
                      double least_link_bytes_per_second) {
    Findings findings = data_rules(readings);
    append(findings, failure_rules(facts, readings, all));
    append(findings, speed_rules(facts, readings));
    append(findings, link_rules(facts, readings, least_link_bytes_per_second));
    return findings;
}

Finding unexplained(const Facts& facts, const CudaFailure& failure, const std::string& where) {
    const std::string hint = failure.status == cudaErrorSystemNotReady
                                 ? "If the host has NVSwitches, which a virtual machine may not see, check "
                                   "there:\nsystemctl status nvidia-fabricmanager\n"
                                 : "";
    return Finding{"unexplained", Severity::error,
                   "CUDA failed" + where + ", and no rule fits what can be seen here.",
                   failure_text(failure) + "\n" + all_facts(facts),
                   hint +
                       "The driver may have logged its reason:\nsudo dmesg | grep -E 'NVRM|Xid'\n"
                       "If you ask for help, attach this output and that of sudo nvidia-bug-report.sh."};
}

Finding hang_finding(const std::string& activity, std::uint64_t seconds) {
    return Finding{
        "driver-hang", Severity::error, "The driver does not answer.",
        "No answer came in " + std::to_string(seconds) + " s while " + activity + ".",
        "Look for the driver's reason, then reboot:\nsudo dmesg | grep -E 'NVRM|Xid'\n"
        "If the machine is only slow to start its GPUs, raise --timeout and enable nvidia-persistenced."};
}

Findings in_reading_order(const Findings& findings) {
    Findings merged;
    for (const Finding& finding : findings) {
        const auto twin = std::find_if(merged.begin(), merged.end(), [&](const Finding& earlier) {
            return earlier.id == finding.id && earlier.severity == finding.severity &&
                   earlier.cause == finding.cause && earlier.remedy == finding.remedy;
        });
        if (twin == merged.end()) {
            merged.push_back(finding);
        } else if (!contains(twin->evidence, finding.evidence)) {
            twin->evidence += "\n" + finding.evidence;
        }
    }
    Findings ordered;
    for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
        std::copy_if(merged.begin(), merged.end(), std::back_inserter(ordered),
                     [&](const Finding& finding) { return finding.severity == severity; });
    }
    return ordered;
}

bool has_error(const Findings& findings) {
    return std::any_of(findings.begin(), findings.end(),
                       [](const Finding& finding) { return finding.severity == Severity::error; });
}

void append(Findings& findings, const Findings& more) {
    findings.insert(findings.end(), more.begin(), more.end());
}

}  // namespace cuda_doctor
