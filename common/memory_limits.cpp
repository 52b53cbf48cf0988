#include "common/memory_limits.hpp"

#include <algorithm>

#include "common/cuda_error.hpp"
#include "common/numbers.hpp"
#include "common/text.hpp"

namespace shakedown {
namespace {

// A row such as "MemTotal:  16000 kB". What cannot be read sets no limit.
std::uint64_t meminfo_bytes(const std::string& meminfo, const std::string& key) {
    for (const std::string& row : split(meminfo, '\n')) {
        if (!starts_with(row, key)) continue;
        const auto kibibytes = parse_digits(split(trim(row.substr(key.size())), ' ')[0]);
        return saturating_product({kibibytes.value_or(saturated), 1024});
    }
    return saturated;
}

// The tightest limit of the process's group and the groups above it, in either version of cgroups.
std::uint64_t cgroup_limit(const std::filesystem::path& root) {
    std::uint64_t limit = saturated;
    for (const std::string& row : split(read_file(root / "proc/self/cgroup").value_or(""), '\n')) {
        const std::vector<std::string> fields = split(row, ':');  // number, controllers, path
        if (fields.size() < 3 || !(fields[1].empty() || fields[1] == "memory")) continue;
        const char* file = fields[1].empty() ? "memory.max" : "memory.limit_in_bytes";
        std::filesystem::path folder = root / "sys/fs/cgroup" / fields[1];
        for (const std::string& level : split(row.substr(row.find(':', row.find(':') + 1) + 1), '/')) {
            folder /= level;
            limit = std::min(limit,
                             parse_digits(trim(read_file(folder / file).value_or(""))).value_or(saturated));
        }
    }
    return limit;
}

}  // namespace

MemorySpace host_memory(const std::filesystem::path& root) {
    const std::string meminfo = read_file(root / "proc/meminfo").value_or("");
    const std::uint64_t limit = cgroup_limit(root);
    return {std::min(meminfo_bytes(meminfo, "MemAvailable:"), limit),
            std::min(meminfo_bytes(meminfo, "MemTotal:"), limit)};
}

MemorySpace device_memory(const Gpu& gpu) {
    // CUDA counts the file cache as taken, though an integrated GPU can have that memory back.
    if (gpu.integrated) return host_memory();
    std::size_t free_bytes = 0;
    std::size_t total_bytes = 0;
    CUDA_CHECK(cudaMemGetInfo(&free_bytes, &total_bytes));
    return {free_bytes, total_bytes};
}

void require_fit(std::uint64_t bytes, MemorySpace space, const std::string& where, const char* full_id) {
    if (bytes <= space.free_bytes && bytes != saturated) return;
    const std::string cause =
        format("This run needs %s%s of memory on %s, and %s of %s is free.",
               bytes == saturated ? "over " : "", format_bytes(bytes).c_str(), where.c_str(),
               format_bytes(space.free_bytes).c_str(), format_bytes(space.total_bytes).c_str());
    if (bytes >= space.total_bytes) {
        throw Refusal(Outcome::bad_usage,
                      {"size-too-large", Severity::error, cause, "", "Use a smaller size."});
    }
    throw Refusal(Outcome::fail, {full_id, Severity::error, cause, "",
                                  "Use a smaller size, or stop the processes that hold the memory."});
}

void require_host_memory(std::uint64_t bytes) {
    require_fit(bytes, host_memory(), "the host", "host-memory-full");
}

void require_device_memory(const Gpu& gpu, std::uint64_t bytes) {
    require_fit(bytes, device_memory(gpu), label(gpu), "device-memory-full");
}

}  // namespace shakedown
