// Wrong data, and the GPU's own record of faults in its memory. Both are always errors.
#include "questions.hpp"

namespace cuda_doctor {
namespace {

std::string check_text(const Check& check, const char* items) {
    const Tally& tally = check.tally;
    if (tally.wrong == 0) {
        return format("Only %llu of %llu %s were checked.", tally.checked,
                      static_cast<unsigned long long>(check.expected), items);
    }
    return format("%llu of %llu %s were wrong; the first is number %llu.", tally.wrong, tally.checked, items,
                  tally.first_wrong);
}

Findings ecc_rule(const Readings& readings) {
    const NvmlGpu& record = readings.after;
    std::vector<std::string> evidence;
    if (readings.failure && readings.failure->status == cudaErrorECCUncorrectable)
        evidence.push_back(failure_text(*readings.failure));
    if (record.ecc_uncorrected > 0U)
        evidence.push_back(std::to_string(*record.ecc_uncorrected) +
                           " uncorrected since the driver was loaded.");
    if (record.repair_pending)
        evidence.emplace_back("A row remapping or page retirement is waiting for a reset.");
    if (record.repair_failed) evidence.emplace_back("A row remapping has failed.");
    if (evidence.empty()) return {};
    return {Finding{"ecc-uncorrectable", Severity::error,
                    "The memory of " + label(readings.gpu) + " has faults that ECC could not correct.",
                    shakedown::join(evidence, "\n"),
                    record.repair_failed
                        ? "Have the GPU replaced: it has no spare rows left there. Do not turn ECC off."
                        : "Stop its jobs and reset it. Replace it if this returns, and do not turn ECC off.\n"
                          "sudo nvidia-smi -i " +
                              readings.gpu.pci_address + " --gpu-reset"}};
}

Finding broken_peers(const Facts& facts, int from, int to, const std::string& evidence) {
    const bool translates = facts.system.kernel.iommu_translates;
    return Finding{
        "p2p-broken", Severity::error, "Direct access between GPUs is offered, but does not work.",
        format("GPU %d to GPU %d: ", from, to) + evidence +
            (translates ? "\nThe IOMMU translates the GPUs' addresses." : ""),
        "On bare metal, boot with iommu=pt and turn ACS off in the firmware; both weaken isolation.\n"
        "This shows where ACS is on:\nsudo lspci -vvv | grep 'ACSCtl.*SrcValid+'"};
}

}  // namespace

Findings data_rules(const Readings& readings) {
    Findings findings = ecc_rule(readings);
    std::vector<std::string> evidence;
    if (!readings.memory.passed()) evidence.push_back("Memory: " + check_text(readings.memory, "words"));
    if (!readings.arithmetic.passed())
        evidence.push_back("Arithmetic: " + check_text(readings.arithmetic, "results"));
    if (!readings.copies.passed()) evidence.push_back("Copies: " + check_text(readings.copies, "words"));
    if (evidence.empty()) return findings;
    findings.push_back(
        Finding{"wrong-result", Severity::error, label(readings.gpu) + " gave wrong data.",
                shakedown::join(evidence, "\n"),
                "Do not trust its results. Undo any overclocking, and check cooling, power and seating.\n"
                "Replace it if this fails again:\ncudaDoctor --thorough --burn=300 --device=" +
                    readings.gpu.uuid});
    return findings;
}

Findings diagnose_peers(const Facts& facts, const PeerReading& reading) {
    if (reading.failure && reading.failure->status == cudaErrorMemoryAllocation)
        return {unexplained(facts, *reading.failure,
                            format(" between GPU %d and GPU %d", reading.from, reading.to))};
    if (reading.failure)
        return {broken_peers(facts, reading.from, reading.to, failure_text(*reading.failure))};
    if (reading.check.passed()) return {};
    return {broken_peers(facts, reading.from, reading.to, check_text(reading.check, "words"))};
}

Finding peer_hang_finding(const Facts& facts, int from, int to, std::uint64_t seconds) {
    return broken_peers(facts, from, to, "the copy did not finish in " + std::to_string(seconds) + " s.");
}

}  // namespace cuda_doctor
