#include "examination.hpp"

#include <unistd.h>

#include <cstdlib>

#include "common/text.hpp"
#include "facts/toolchain.hpp"

namespace cuda_doctor {

using namespace shakedown;

namespace {

std::map<std::string, std::string> read_environment() {
    std::map<std::string, std::string> environment;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string setting = *entry;
        const std::size_t equals = setting.find('=');
        environment.emplace(setting.substr(0, equals), setting.substr(equals + 1));
    }
    return environment;
}

}  // namespace

Examination::Examination(const Options& options, Report& report)
    : options_(options),
      report_(report),
      watchdog_(std::chrono::seconds(options.timeout_seconds),
                [this](const Finding& hang) { end_after_hang(hang); }),
      step_([this](const std::string& activity, const std::function<void()>& work) {
          report_.working_on(activity);
          watchdog_.watch(hang_finding(activity, options_.timeout_seconds), work);
      }) {}

Outcome Examination::run() {
    gather_facts();
    report_.print(install_summary(facts_));
    const Diagnosis diagnosis = diagnose_install(facts_);
    findings_ = diagnosis.findings;
    if (!diagnosis.blocked && !facts_.cuda.failure) {
        append(findings_, diagnose_count(facts_, options_.expected_gpus));
        test_gpus();
    }
    step_("closing NVML", [&] { nvml_.reset(); });
    report_findings(report_, findings_);
    if (diagnosis.blocked) return Outcome::no_gpu;
    return has_error(findings_) ? Outcome::fail : Outcome::pass;
}

void Examination::gather_facts() {
    facts_.build = this_build();
    facts_.environment = read_environment();
    // CUDA goes first, because it creates missing device nodes and loads missing modules if it can.
    step_("starting CUDA", [&] {
        facts_.cuda = start_cuda();
        facts_.libcuda = find_library("libcuda.so.1");
    });
    gpus_listed_ = !facts_.cuda.gpus.empty();
    step_("asking NVML", [&] { facts_.nvml = nvml_.emplace().facts(); });
    step_("reading the driver's files", [&] { facts_.system = read_system(options_.root); });
    report_.working_on("asking the toolkits");
    watchdog_.watch(toolkit_hang_finding(options_.timeout_seconds),
                    [&] { facts_.toolchain = read_toolchain(facts_.environment); });
}

void Examination::test_gpus() {
    const std::vector<Gpu> chosen = select_gpus(options_.gpus, facts_.cuda.gpus, facts_.build);
    for (const Gpu& gpu : chosen) report_.add_gpu(gpu);

    std::vector<Readings> gpus;
    const bool burning = options_.burn_seconds > 0;
    for (const Gpu& gpu : chosen) {
        gpus.push_back(test_gpu(gpu, options_, *nvml_, step_));
        if (!burning) report_gpu(report_, gpus.back());
    }
    if (burning) burn_in(gpus);
    for (const Readings& readings : gpus)
        append(findings_, diagnose_gpu(facts_, readings, gpus, options_.least_link_bytes_per_second));
    if (options_.peer) test_peer_access(gpus);
}

// Progress is ten rows of output, so that a batch job's log shows it too.
void Examination::burn_in(std::vector<Readings>& gpus) {
    const auto total = static_cast<double>(options_.burn_seconds);
    const double interval = std::max(total / 10, 1.0);
    double next_row = interval;
    report_.print(format("\nBurning in for %.0f s\n", total));
    burn(gpus, options_, *nvml_, step_, [&](double seconds) {
        if (seconds < next_row) return;
        next_row += interval;
        const auto sound =
            std::count_if(gpus.begin(), gpus.end(), [](const Readings& gpu) { return gpu.sound(); });
        report_.print(format("  %.0f s: GPUs correct so far: %td of %zu\n", seconds, sound, gpus.size()));
    });
    for (const Readings& readings : gpus) report_gpu(report_, readings);
}

void Examination::test_peer_access(const std::vector<Readings>& gpus) {
    std::vector<PeerReading> pairs;
    report_.working_on("testing peer access");
    for (const Readings& from : gpus) {
        for (const Readings& to : gpus) {
            // A failed call can spoil a GPU's context, and the later pairs would then be blamed in vain.
            const bool spoilt = !pairs.empty() && pairs.back().failure;
            if (&from == &to || !from.sound() || !to.sound() || spoilt) continue;
            watchdog_.watch(peer_hang_finding(facts_, from.gpu.index, to.gpu.index, options_.timeout_seconds),
                            [&] { pairs.push_back(test_peers(from.gpu, to.gpu)); });
            append(findings_, diagnose_peers(facts_, pairs.back()));
        }
    }
    report_peers(report_, pairs);
}

// An ordinary exit would have the CUDA runtime clean up, and so wait for the driver again.
void Examination::end_after_hang(const Finding& hang) {
    findings_.push_back(hang);
    report_findings(report_, findings_);
    std::_Exit(
        static_cast<int>(report_.finish("cudaDoctor", gpus_listed_ ? Outcome::fail : Outcome::no_gpu)));
}

}  // namespace cuda_doctor
