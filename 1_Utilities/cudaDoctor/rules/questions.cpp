#include "questions.hpp"

#include "../facts/parse.hpp"
#include "common/cuda_error.hpp"

namespace cuda_doctor {

using namespace shakedown;

std::string counted(std::uint64_t count, const std::string& noun) {
    return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

std::optional<std::string> variable(const Facts& facts, const std::string& name) {
    const auto found = facts.environment.find(name);
    return found == facts.environment.end() ? std::nullopt : std::optional(found->second);
}

std::string variable_text(const Facts& facts, const std::string& name) {
    const auto value = variable(facts, name);
    return value ? name + "=" + shell_word(*value) : name + " is not set";
}

std::string container_sign(const Facts& facts) {
    if (!facts.system.container_marker.empty()) return facts.system.container_marker + " exists";
    for (const std::string name :
         {"KUBERNETES_SERVICE_HOST", "APPTAINER_CONTAINER", "SINGULARITY_CONTAINER"}) {
        if (variable(facts, name)) return name + " is set";
    }
    return "";
}

bool in_container(const Facts& facts) {
    return !container_sign(facts).empty();
}

bool in_batch_job(const Facts& facts) {
    return variable(facts, "SLURM_JOB_ID") || variable(facts, "PBS_JOBID") || variable(facts, "LSB_JOBID");
}

bool cuda_failed(const Facts& facts) {
    return facts.cuda.failure && !facts.cuda.counted_before_failing;
}

cudaError_t start_status(const Facts& facts) {
    return cuda_failed(facts) ? facts.cuda.failure->status : cudaSuccess;
}

bool in_doubt(const Facts& facts) {
    return cuda_failed(facts) || facts.system.snapshot;
}

bool has_ordinary_driver(const Facts& facts) {
    return !facts.system.wsl && !facts.system.tegra;
}

bool is_stub(const Facts& facts) {
    // CUDA 12.0 answers a stub with 35, so the path is evidence too.
    return start_status(facts) == cudaErrorStubLibrary ||
           (cuda_failed(facts) && contains(facts.libcuda.found_as + facts.libcuda.path, "/stubs/"));
}

bool libcuda_missing(const Facts& facts) {
    // Error 35 is named for an old driver, but with a driver version of 0 it means none that can be used.
    return start_status(facts) == cudaErrorInsufficientDriver && facts.cuda.driver_version == 0 &&
           !is_stub(facts);
}

std::vector<std::string> gpu_nodes(const Facts& facts) {
    std::vector<std::string> names;
    for (const auto& [name, node] : facts.system.nodes) {
        if (is_gpu_node(name)) names.push_back(name);
    }
    return names;
}

std::string sharing_reason(const Facts& facts, const Readings& readings) {
    constexpr unsigned desktop_percent = 10;  // what drawing a desktop may take
    const NvmlGpu& gpu = readings.before;
    if (!gpu.processes.empty() || readings.computing.processes > 1 || readings.copying.processes > 1)
        return "other processes are using it";
    if (gpu.busy_percent > desktop_percent) return format("it was already %u%% busy", gpu.busy_percent);
    if (gpu.mig_instances) return "it is a MIG slice of a GPU";
    if (gpu.vgpu) return "it is a virtual GPU";
    if (variable(facts, "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE")) return "MPS grants only a share of it";
    if (readings.gpu.integrated) return "it shares memory and power with the CPU";
    return "";
}

std::optional<PcieLink> believable_link(const Readings& readings) {
    std::optional<PcieLink> link = readings.copying.link;
    if (!link && !readings.placement.hops.empty()) link = readings.placement.hops.front().current;
    if (!link || !readings.upload_bytes_per_second || readings.gpu.integrated) return std::nullopt;
    return readings.best_copy_rate() <= bytes_per_second(*link) ? link : std::nullopt;
}

std::string clock_limit_text(const LoadSample& sample) {
    const std::uint64_t limits = sample.clock_limits.value_or(0);
    std::vector<std::string> names;
    if ((limits & hardware_slowdown) != 0) names.emplace_back("hardware slowdown");
    if ((limits & (thermal_slowdown | hardware_thermal_slowdown)) != 0) names.emplace_back("heat");
    if ((limits & power_brake) != 0) names.emplace_back("the power brake");
    if ((limits & power_cap) != 0) names.emplace_back("the power limit");
    if ((limits & clocks_set_by_user) != 0) names.emplace_back("a clock setting");
    return join(names, ", ");
}

std::string failure_text(const CudaFailure& failure) {
    return error_line(failure.status) + " from " + failure.call + ".";
}

std::string process_text(const NvmlGpu& gpu) {
    std::string text;
    for (const unsigned pid : gpu.processes) text += format(" %u", pid);
    return text.empty() ? "NVML shows no process on it." : "Processes on it:" + text + ".";
}

}  // namespace cuda_doctor
