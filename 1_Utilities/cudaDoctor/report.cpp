#include "report.hpp"

#include <cstring>

#include "common/cuda_error.hpp"
#include "rules/questions.hpp"

namespace cuda_doctor {

using namespace shakedown;

namespace {

std::string row(const char* name, const std::string& text) {
    return text.empty() ? "" : format("  %-12s%s\n", name, text.c_str());
}

std::string machine_text(const Facts& facts) {
    const System& system = facts.system;
    std::vector<std::string> parts = {trim("Linux " + system.kernel.release)};
    if (system.snapshot) parts.emplace_back("snapshot");
    if (system.wsl) parts.emplace_back("WSL");
    if (system.tegra) parts.emplace_back("Jetson");
    if (in_container(facts)) parts.emplace_back("container");
    if (has_ordinary_driver(facts) && system.bus.devices > 0)
        parts.push_back(counted(system.bus.gpus.size(), "NVIDIA GPU") + " on the PCI bus");
    return join(parts, ", ");
}

std::string module_text(const Facts& facts) {
    const ModuleVersion& module = facts.system.kernel.nvidia;
    if (!facts.system.kernel.nvidia_loaded) return has_ordinary_driver(facts) ? "none seen" : "";
    if (module.number.empty()) return "loaded, version unknown";
    if (module.flavour == Flavour::unknown) return module.number;
    return module.number + (module.flavour == Flavour::open ? ", open" : ", proprietary");
}

std::string libcuda_text(const Facts& facts) {
    if (facts.libcuda.path.empty()) return "does not load";
    const int version = facts.cuda.driver_version;
    return facts.libcuda.path + (version == 0 ? "" : ", for CUDA up to " + cuda_version_text(version));
}

std::string share_text(double rate, std::optional<double> limit) {
    return limit ? format(", %.0f%% of the limit", 100 * rate / *limit) : "";
}

std::string verdict_text(const Check& check) {
    return check.passed() ? "all correct" : "WRONG DATA";
}

std::string load_text(const LoadSample& load) {
    std::vector<std::string> parts;
    if (load.clock_mhz) parts.push_back(format("%u MHz", *load.clock_mhz));
    if (load.celsius) parts.push_back(format("%u C", *load.celsius));
    const std::string limits = clock_limit_text(load);
    if (load.clock_limits) parts.push_back(limits.empty() ? "not throttled" : "held down by " + limits);
    return join(parts, ", ");
}

std::string ecc_text(const NvmlGpu& gpu) {
    std::vector<std::string> parts;
    if (gpu.ecc_corrected) parts.push_back(std::to_string(*gpu.ecc_corrected) + " corrected");
    if (gpu.ecc_uncorrected) parts.push_back(std::to_string(*gpu.ecc_uncorrected) + " uncorrected");
    if (gpu.remapped_rows) parts.push_back(counted(*gpu.remapped_rows, "row") + " remapped");
    return parts.empty() ? "not reported" : join(parts, ", ");
}

std::string gpu_rows(const Readings& readings) {
    const Gpu& gpu = readings.gpu;
    std::string text = "\n" + label(gpu) + " at " + gpu.pci_address + "\n";
    if (const auto rate = readings.flops) {
        text += row("Arithmetic", verdict_text(readings.arithmetic) + format("; %.0f GFlop/s", *rate / 1e9) +
                                      share_text(*rate, peak_fp32_flops(gpu)));
    }
    if (const auto rate = readings.memory_bytes_per_second) {
        text += row("Memory", verdict_text(readings.memory) + " in " + format_bytes(readings.tested_bytes) +
                                  format("; %.1f GB/s", *rate / 1e9) +
                                  share_text(*rate, peak_memory_bytes_per_second(gpu)));
    }
    if (readings.upload_bytes_per_second && readings.download_bytes_per_second) {
        const auto link = believable_link(readings);
        text += row("Copies", verdict_text(readings.copies) +
                                  format("; %.1f GB/s to the GPU, %.1f GB/s from it",
                                         *readings.upload_bytes_per_second / 1e9,
                                         *readings.download_bytes_per_second / 1e9) +
                                  (link ? ", over " + describe(*link) : ""));
    }
    if (readings.burn_seconds > 0) {
        text += row("Burn-in", readings.sound() ? format("all correct for %.0f s", readings.burn_seconds)
                                                : format("stopped after %.0f s", readings.burn_seconds));
    }
    text += row("Under load", load_text(readings.computing));
    return text + (readings.failure ? row("Stopped by", error_line(readings.failure->status))
                                    : row("ECC", ecc_text(readings.after)));
}

void add_measurements(Report& report, const Readings& readings) {
    const auto add = [&](const std::string& name, const auto& value, const char* unit, double scale = 1) {
        if (value)
            report.add_measurement({name, static_cast<double>(*value) / scale, unit, readings.gpu.index});
    };
    const auto add_rate = [&](const std::string& name, std::optional<double> rate, const char* unit,
                              double limit) {
        add(name, rate, unit, 1e9);
        if (limit > 0) add(name + "_share", rate, "%", limit / 100);
    };
    const auto link = believable_link(readings);
    const double link_limit = link ? bytes_per_second(*link) : 0;
    add_rate("fma_rate", readings.flops, "GFlop/s", peak_fp32_flops(readings.gpu).value_or(0));
    add_rate("memory_bandwidth", readings.memory_bytes_per_second, "GB/s",
             peak_memory_bytes_per_second(readings.gpu).value_or(0));
    add_rate("host_to_device", readings.upload_bytes_per_second, "GB/s", link_limit);
    add_rate("device_to_host", readings.download_bytes_per_second, "GB/s", link_limit);
    if (readings.memory_bytes_per_second) add("memory_tested", &readings.tested_bytes, "bytes");
    if (link) add("pcie_generation", &link->generation, "number");
    if (link) add("pcie_width", &link->lanes, "count");
    add("sm_clock", readings.computing.clock_mhz, "MHz");
    add("temperature", readings.computing.celsius, "C");
    add("ecc_corrected", readings.after.ecc_corrected, "count");
    add("ecc_uncorrected", readings.after.ecc_uncorrected, "count");
    add("remapped_rows", readings.after.remapped_rows, "count");
    if (readings.burn_seconds > 0) add("burn_time", &readings.burn_seconds, "s");
}

}  // namespace

std::string install_summary(const Facts& facts) {
    const auto& on_path = facts.toolchain.on_path;
    return "Install\n" + row("Machine", machine_text(facts)) + row("Module", module_text(facts)) +
           row("libcuda", libcuda_text(facts)) +
           row("nvcc", on_path.empty()
                           ? "none on the PATH"
                           : on_path.front().path + ", CUDA " + cuda_version_text(on_path.front().version)) +
           row("This build", describe(facts.build)) +
           row("Start-up", facts.cuda.failure ? error_line(facts.cuda.failure->status)
                                              : "CUDA lists " + counted(facts.cuda.gpus.size(), "GPU"));
}

std::string all_facts(const Facts& facts) {
    const System& system = facts.system;
    const auto list = [](const char* name, const std::vector<std::string>& items) {
        return name + (items.empty() ? "none seen" : join(items, ", ")) + "\n";
    };
    std::vector<std::string> cards;
    std::vector<std::string> modules;
    std::vector<std::string> nodes;
    std::vector<std::string> variables;
    cards.reserve(system.bus.gpus.size());
    for (const BusGpu& gpu : system.bus.gpus)
        cards.push_back(format("%s (10de:%04x, %s)", gpu.address.c_str(), gpu.device_id,
                               gpu.driver.empty() ? "no driver" : gpu.driver.c_str()));
    for (const std::string& module : system.kernel.modules) {
        if (starts_with(module, "nvidia") || module == "nouveau") modules.push_back(module);
    }
    nodes.reserve(system.nodes.size());
    for (const auto& [name, node] : system.nodes)
        nodes.push_back(name + (node.open_errno == 0 ? "" : format(" (%s)", std::strerror(node.open_errno))));
    for (const auto& [name, value] : facts.environment) {
        // Only these, since people paste this output in public and the rest of an environment holds secrets.
        if (starts_with(name, "CUDA_") || name == "NVIDIA_VISIBLE_DEVICES" || name == "LD_LIBRARY_PATH")
            variables.push_back(variable_text(facts, name));
    }
    return "Machine: " + machine_text(facts) + "\n" + list("GPUs on the bus: ", cards) +
           list("Modules: ", modules) + list("Device nodes: ", nodes) + list("Environment: ", variables) +
           "libcuda: " + libcuda_text(facts) + format("\nNVML: status %d, ", facts.nvml.status) +
           counted(facts.nvml.gpus.size(), "GPU");
}

void report_gpu(Report& report, const Readings& readings) {
    report.print(gpu_rows(readings));
    add_measurements(report, readings);
}

void report_peers(Report& report, const std::vector<PeerReading>& readings) {
    report.print(readings.empty() ? "\nPeer access: not tested, since it takes two working GPUs\n"
                                  : "\nPeer access\n");
    for (const PeerReading& reading : readings) {
        report.print(row(format("%d to %d", reading.from, reading.to).c_str(),
                         reading.failure   ? error_line(reading.failure->status)
                         : reading.offered ? verdict_text(reading.check)
                                           : "not offered, so copies go through the host"));
    }
}

void report_findings(Report& report, const Findings& findings) {
    for (const Finding& finding : in_reading_order(findings)) {
        report.print("\n" + describe(finding));
        report.add_finding(finding);
    }
    report.print("\n");
}

}  // namespace cuda_doctor
