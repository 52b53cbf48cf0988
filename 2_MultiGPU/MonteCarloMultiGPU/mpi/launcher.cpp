#include "launcher.hpp"

#include <dlfcn.h>

#include <climits>
#include <cstdlib>
#include <optional>

#include "common/outcome.hpp"
#include "common/text.hpp"

namespace monte_carlo {

using namespace shakedown;

namespace {

std::optional<int> number_in(const char* variable) {
    const char* text = std::getenv(variable);
    const auto number = parse_digits(text != nullptr ? text : "");
    return number && *number <= INT_MAX ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

Refusal no_mpi(const Launch& launch, const std::string& evidence) {
    return {
        Outcome::fail,
        {"mpi-unavailable", Severity::error,
         format("A launcher started %d processes, but they cannot reach each other through MPI.",
                launch.size),
         evidence,
         "Build where CMake finds the launcher's own MPI, or add --local to let each process run alone."}};
}

}  // namespace

Launch launch_from_environment() {
    for (const auto& [rank_variable, size_variable] :
         {std::pair("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"), std::pair("PMI_RANK", "PMI_SIZE"),
          std::pair("PMIX_RANK", "SLURM_STEP_NUM_TASKS")}) {
        const auto rank = number_in(rank_variable);
        const auto size = number_in(size_variable);
        if (rank && size && *rank < *size) return {*rank, *size};
    }
    return {};
}

std::filesystem::path module_path() {
    return std::filesystem::read_symlink("/proc/self/exe").replace_filename("MonteCarloMultiGPU_mpi.so");
}

std::unique_ptr<Link> open_link(const Launch& launch, const std::filesystem::path& module) {
    // Global, because MPI's own plug-ins look for its functions among the program's.
    void* library = dlopen(module.c_str(), RTLD_NOW | RTLD_GLOBAL);
    void* entry = library != nullptr ? dlsym(library, "monte_carlo_open_link") : nullptr;
    if (entry == nullptr) throw no_mpi(launch, dlerror());

    std::unique_ptr<Link> link(reinterpret_cast<decltype(&monte_carlo_open_link)>(entry)());
    if (link->size() != launch.size)
        throw no_mpi(launch, format("The MPI that this program was built with counts %d.", link->size()));
    return link;
}

}  // namespace monte_carlo
