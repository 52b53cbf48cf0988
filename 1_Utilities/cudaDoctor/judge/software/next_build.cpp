// What a program that is yet to be built will meet. It may never be built, so these are notes.
// Only a variable that was set for Numba shows that a program is there.
#include "judge/install/questions.hpp"
#include "judge/install/remedies.hpp"
#include "judge/software/rules.hpp"
#include "support/cuda_releases.hpp"
#include "support/known_packages.hpp"

namespace cuda_doctor {

using shakedown::cuda_version_text;

namespace {

std::string select_toolkit(const std::string& folder) {
    return "export CUDA_HOME=" + shell_word(folder) + "; export PATH=\"$CUDA_HOME/bin:$PATH\"";
}

}  // namespace

// PyTorch takes the toolkit from CUDA_HOME, then from the PATH, and then from /usr/local/cuda. It refuses
// another major version than its own, and only warns of another minor one.
Findings extension_compiler_rule(const Candidate& pytorch) {
    const Toolchain& toolchain = pytorch.facts.toolchain;
    std::optional<Toolkit> nvcc = toolchain.home;
    if (!nvcc && !toolchain.on_path.empty()) nvcc = toolchain.on_path.front();
    if (!nvcc && !toolchain.installed.empty()) nvcc = toolchain.installed.front();
    const std::string& release = pytorch.program.cuda_release;
    if (!nvcc || release_number(release) == 0) return {};

    const bool other_major = nvcc->version / 1000 != release_major(release);
    std::string too_old_for;
    for (const Target& gpu : pytorch.gpus) {
        if (nvcc->version < first_release_for_sm(gpu.sm))
            too_old_for = gpu.label + format(", which is SM %d", gpu.sm);
    }
    if (!other_major && (too_old_for.empty() || nvcc->version >= release_number(release))) return {};
    const std::string wanted = cuda_version_text(release_number(release));
    std::string folder = "/usr/local/cuda-" + wanted;
    std::string remedy = "Install the CUDA " + wanted + " toolkit, without its driver, and name it:\n";
    for (const Toolkit& other : toolchain.installed) {
        if (other.version / 1000 != release_major(release) || other.version == nvcc->version) continue;
        folder = std::filesystem::path(other.path).parent_path().parent_path();
        remedy = "Name the CUDA " + cuda_version_text(other.version) + " that is installed:\n";
    }
    return {Finding{"nvcc-unfit-for-pytorch", Severity::note,
                    nvcc->version < release_number(release)
                        ? "nvcc is too old to build extensions for the PyTorch here."
                        : "nvcc is too new to build extensions for the PyTorch here.",
                    nvcc->path + " is CUDA " + cuda_version_text(nvcc->version) + ", and " +
                        pytorch.description() + " was built with CUDA " + release + "." +
                        (too_old_for.empty() ? "" : "\nNor can it build for " + too_old_for + "."),
                    remedy + select_toolkit(folder)}};
}

// Most environments need no nvcc, so something must show that this one does.
Findings missing_nvcc_rule(const Candidate& subject) {
    const Toolchain& toolchain = subject.facts.toolchain;
    const Program& package = subject.program;
    const bool compiles = family_of(package.name).has(Family::runs_nvcc) && package.code.empty();
    if ((!compiles && package.failed_extensions.empty()) || subject.gpus.empty() || !toolchain.observed ||
        toolchain.home || !toolchain.on_path.empty() || !toolchain.installed.empty())
        return {};
    const Program* const pytorch = package_named(subject.facts, "torch");
    const int built = pytorch == nullptr ? 0 : release_number(pytorch->cuda_release);
    const std::string release =
        built == 0 ? std::to_string(fitting_major(subject)) : cuda_version_text(built);
    return {Finding{"nvcc-missing", Severity::note,
                    "Kernels that are compiled on first use need nvcc, and none was found.",
                    compiles ? subject.description() + " compiles such kernels."
                             : "PyTorch has failed to build " + package.failed_extensions.front() + ".",
                    "Install the CUDA " + release +
                        " toolkit, without its driver, and name it. conda's cudatoolkit has no nvcc.\n" +
                        select_toolkit("/usr/local/cuda-" + release)}};
}

Findings extension_cache_rule(const Program& pytorch) {
    Findings findings;
    const auto add = [&](const std::string& folder, const char* fault) {
        findings.push_back(
            Finding{"extension-cache-stale", Severity::note,
                    "An extension in PyTorch's cache will stop the program that uses it.", folder + fault,
                    "Unless it is being built now, remove it. PyTorch then builds it anew:\nrm -r " +
                        shell_word(folder)});
    };
    for (const std::string& folder : pytorch.locked_extensions)
        add(folder, " has been locked for over an hour, and PyTorch waits for that lock without end.");
    for (const std::string& folder : pytorch.stale_extensions)
        add(folder, " was built for another PyTorch or CUDA, and looks up to date.");
    return findings;
}

Findings next_build_rules(const Facts& facts) {
    Findings findings;
    if (const auto& runtime = facts.software.toolkit_runtime; runtime && runtime->path.empty()) {
        findings.push_back(
            Finding{"toolkit-off-loader-path", Severity::note,
                    "Programs that link the toolkit's shared libraries will not find them.",
                    runtime->other_copy + " is in neither LD_LIBRARY_PATH nor the loader's cache.",
                    runtime->cache_is_stale ? "sudo ldconfig" : add_to_loader_path(runtime->other_copy)});
    }
    const Toolchain& toolchain = facts.toolchain;
    // These two releases accept gcc 11, and a kernel without C++'s headers compiles.
    const int release = toolchain.on_path.empty() ? 0 : toolchain.on_path.front().version;
    if ((release == 11040 || release == 11050) && toolchain.gcc == 11 && !variable(facts, "CUDAHOSTCXX")) {
        const std::string older = installed_compiler(facts, "10");
        findings.push_back(Finding{
            "nvcc-unfit-for-gcc", Severity::note,
            "This nvcc cannot compile <functional> from gcc 11.3 or 11.4.",
            toolchain.on_path.front().path + " is CUDA " + cuda_version_text(release) +
                ", and gcc is 11. Builds stop in std_function.h: parameter packs not expanded.",
            "Use CUDA 11.7 or later, or gcc 10:\n" + install_compiler(facts, "10") +
                "\nexport CUDAHOSTCXX=" + older + " NVCC_PREPEND_FLAGS=" + shell_word("-ccbin " + older)});
    }
    const std::vector<Toolkit>& toolkits =
        toolchain.on_path.empty() ? toolchain.installed : toolchain.on_path;
    for (const auto& [name, fault] : facts.software.stray_variables) {
        std::string remedy = "unset " + shell_word(name);
        if (shakedown::starts_with(name, "NUMBA")) {
            findings.push_back(
                Finding{"variable-names-no-driver", Severity::warning,
                        name + " does not name the driver's library, so a Numba that reads it finds no GPU.",
                        fault, remedy});
            continue;
        }
        if (!toolkits.empty()) {
            const std::filesystem::path nvcc = toolkits.front().path;
            const std::string value = name == "CUDACXX" ? nvcc : nvcc.parent_path().parent_path();
            remedy = "export " + shell_word(name) + "=" + shell_word(value);
        }
        findings.push_back(Finding{"variable-names-no-toolkit", Severity::note,
                                   name + " names no CUDA toolkit, so builds that trust it will fail.", fault,
                                   remedy});
    }
    return findings;
}

}  // namespace cuda_doctor
